"""A snapshot scored and ranked in one category: what every table of a release starts from."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.ranking import selection as selections
from sitegen.ranking.bootstrap import Estimate, intervals
from sitegen.ranking.category import Category, Scorable
from sitegen.ranking.columns import SEEN
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import Entries, PairedTests, from_both_sides
from sitegen.ranking.rankings import Ranker, Ranking, stacked
from sitegen.ranking.runs import Runs, average_runs, in_every_run
from sitegen.ranking.scores import Groups, Scores, summarise
from sitegen.ranking.selection import Selection
from sitegen.ranking.subsets import FEWEST_CHAINS, Subset, choose_headline, choose_subsets, cohorts_of, is_partial

if TYPE_CHECKING:
    from sitegen.ranking.evaluations import Evaluations


class Evaluation:
    """A category on one selection of targets and predictions: by default, the one that gives the headline."""

    def __init__(self, category: Category, evaluations: "Evaluations", selection: Selection | None = None) -> None:
        self.category: Category = category
        self.evaluations, self._selection = evaluations, selection
        self.snapshot, self.facts, self.calendar = evaluations.snapshot, evaluations.facts, evaluations.calendar
        self.methods = list(self.snapshot.methods.values())
        self.shape = len(self.methods), len(self.snapshot.chains)

    @property
    def main(self) -> "Evaluation":
        """The category on its headline's selection. It holds the scores that all its selections share."""
        return self.evaluations[self.category.name]

    @property
    def name(self) -> str:
        return self.category.name if self is self.main else f"{self.category.name}/{self.selection.name}"

    def names(self, methods: Sequence[int]) -> list[str]:
        return [self.methods[number].name for number in methods]

    # Predictions and their scores

    @cached_property
    def about(self) -> Flags:
        return self.category.about(self.snapshot.chains)

    @cached_property
    def _predicted_alone(self) -> Flags:
        rows = [self.category.predicted(self.snapshot.chains, method) for method in self.methods]
        predicted: Flags = np.array(rows, bool).reshape(self.shape) & self.about
        return predicted

    @cached_property
    def runs(self) -> Runs:
        """A run that has no prediction in this category is not one of its method's runs here."""
        if self.evaluations.rules == 1:
            return self.evaluations.runs
        return {
            method: [run for run in runs if self._predicted_alone[run].any()] or runs
            for method, runs in self.evaluations.runs.items()
        }

    def runs_of(self, method: int) -> list[int]:
        """The rows of its runs, or its own."""
        return self.runs.get(method, [method])

    @cached_property
    def predicted(self) -> Flags:
        """(method, target)."""
        return in_every_run(self._predicted_alone, self.runs) if self is self.main else self.main.predicted

    @cached_property
    def has_predictions(self) -> bool:
        """Anywhere in the snapshot, even while one of its parts is scored."""
        return bool(self.predicted.any())

    @cached_property
    def entered(self) -> list[int]:
        """Its methods. One that has no prediction of any kind is listed in the snapshot's main category."""
        entered = self.predicted.any(axis=1)
        if self.main is self.evaluations.main:
            entered = entered | ~np.any([other.predicted.any(axis=1) for other in self.evaluations.present], axis=0)
        return list(map(int, np.flatnonzero(entered)))

    @cached_property
    def ranked(self) -> list[int]:
        return [number for number in self.entered if self.methods[number].about.ranked]

    @cached_property
    def blind(self) -> Flags:
        """The predictions that the snapshot says were blind."""
        blind = np.zeros(self.shape, bool)
        for number in self.entered:
            stated = self.methods[number].facts["blind"]
            blind[number, stated.index] = stated.to_numpy(bool, na_value=False)
        return in_every_run(blind, self.runs) & self.predicted

    @cached_property
    def seen(self) -> dict[int, Flags]:
        """For each method whose training set is known, the targets that are in it or have a homologue there."""
        seen = {}
        for number in self.entered:
            tables = (self.methods[run].training for run in self.runs_of(number))
            if known := [table.index for table in tables if table is not None]:
                seen[number] = np.isin(np.arange(self.shape[1]), np.concatenate(known))
        return seen

    @cached_property
    def context(self) -> Mapping[str, NDArray[Any]]:
        return self.category.context(self)

    def blank_scores(self, residues: Integers) -> Scores:
        """For the category to fill in."""
        values = {name: np.full(self.shape, np.nan) for name in self.category.by_name}
        counts = {name: np.zeros(self.shape, np.int32) for name in self.category.counts}
        names = list(self.snapshot.methods)
        return Scores(self.snapshot.chains.ids, names, residues, values, counts, self.category.pool)

    @cached_property
    def scores(self) -> Scores:
        if self is not self.main:
            return self.main.scores
        scores = self.evaluations.score(self)
        average_runs(scores, self.category.measures, self.runs, self.predicted)
        return scores

    @cached_property
    def scorable(self) -> Scorable:
        return self.category.scorable(self) if self is self.main else self.main.scorable

    @property
    def tables(self) -> dict[str, str]:
        """Its tables with rows for each target and method: a description for each name."""
        each, category = f"for each {self.category.target} and method", self.category
        counts = {category.counts_file: f"The counts behind the pooled measures, {each}."} if category.counts else {}
        return {"scores": f"Every measure, {each}.", **counts, **category.further_tables}

    def table(self, name: str, targets: Integers | None = None) -> pd.DataFrame:
        """The rows of one of its `tables`, for these targets or for all."""
        targets = np.arange(self.shape[1]) if targets is None else targets
        if name in self.category.further_tables:
            return self.category.further_table(name, self, targets)
        columns: dict[str, NDArray[Any]] = dict(self.scores.values if name == "scores" else self.scores.counts)
        if name == "scores" and self.blind.any():
            columns["blind"] = self.blind
        return self.scores.table(columns, targets, self.category.target)

    # Selections

    def on(self, selection: Selection) -> "Evaluation":
        return Evaluation(self.category, self.evaluations, selection)

    @cached_property
    def selection(self) -> Selection:
        return self._selection or selections.for_headline(self)

    @cached_property
    def unseen(self) -> "Evaluation | None":
        """The same on the unseen targets, if any was seen. There, every prediction counts, blind or not."""
        if not self.seen or self.selection.is_unseen:
            return None
        selection = selections.unseen_part(self.on(Selection()) if self.selection.is_blind else self)
        return self.on(selection) if selection else None

    @cached_property
    def others(self) -> list["Evaluation"]:
        """The selections that are ranked as well as the headline's: all predictions, unseen targets, named sets."""
        if self is not self.main:
            return []
        others = [self.on(selections.all_predictions(self.snapshot.chains))] if self.selection.is_blind else []
        others += [self.unseen] if self.unseen else []
        for named in map(self.on, selections.named_sets(self.snapshot)):
            if (self.predicted & named.selection.targets).any():
                others += [named, named.unseen] if self.evaluations.rules > 1 and named.unseen else [named]
        return others

    def of(self, ranking: Ranking) -> "Evaluation":
        """The one of its selections that a ranking belongs to."""
        return next((other for other in self.others if ranking in other.rankings), self)

    # What counts for ranks

    @cached_property
    def of_other_kind(self) -> Flags:
        """The targets that are reported apart."""
        novel = self.category.ranks.novel
        other: Flags = self.facts["novel"].to_numpy(bool, na_value=novel) != novel
        return other & self.about & ~self.snapshot.chains.copies

    @cached_property
    def _has_value(self) -> Flags:
        """The targets that were observed, but for those on which no prediction gets a headline value."""
        residues, scored = self.scorable
        has_value: Flags = self.about & (residues > 0) & (scored.any(axis=0) | ~self.predicted.any(axis=0))
        return has_value

    @cached_property
    def copies(self) -> Flags:
        """The targets in whose place another is ranked, except in named sets."""
        named = self.snapshot.chains.copies
        candidates, groups = self._has_value & ~self.of_other_kind & ~named, self.evaluations.copy_groups
        predicted = np.logical_or.reduce(self.predicted[self.ranked])
        ranked = selections.one_of_each(self.snapshot, groups, candidates, predicted, self.scorable.residues)
        return named | (candidates & ~ranked)

    @cached_property
    def rankable(self) -> Flags:
        """The targets that count."""
        rankable = self._has_value if self.selection.is_named else self._has_value & ~self.of_other_kind & ~self.copies
        return rankable & self.selection.targets

    @cached_property
    def noun(self) -> str:
        """Ranked targets are called novel, say, only if every one of them was checked."""
        kind, target = self.category.ranks, self.category.target
        checked = self.facts["novel"].to_numpy(bool, na_value=not kind.novel) == kind.novel
        return f"{kind.adjective} {target}" if self.rankable.any() and checked[self.rankable].all() else target

    @cached_property
    def eligible(self) -> Flags:
        """The predictions that count."""
        eligible = np.zeros(self.shape, bool)
        eligible[self.ranked] = self.scorable.predictions[self.ranked] & self.rankable
        eligible &= self.selection.predictions
        if self.selection.is_named:
            eligible[(eligible != self.rankable).any(axis=1)] = False
        return eligible

    @cached_property
    def left_out(self) -> Flags:
        """The ranked targets that each method was offered, from its first week on, and did not predict."""
        offered = self.calendar.from_first_week(self.blind if self.selection.is_blind else self.predicted)
        return offered & self.rankable & ~self.eligible

    @cached_property
    def partial(self) -> Flags:
        """The methods that left out too much to have a say in the headline. One with nothing that counts is absent."""
        counted = self.eligible.sum(axis=1)
        partial: Flags = is_partial(counted, self.left_out.sum(axis=1)) & (counted > 0)
        return partial

    @cached_property
    def entries(self) -> Entries:
        if self.evaluations.rules == 1:
            return Entries(self.scores, self.eligible, self.left_out, penalises_left_out=False)
        groups = self.evaluations.copy_groups
        has_copies = self.selection.is_named and len(np.unique(groups[self.rankable])) < self.rankable.sum()
        return Entries(self.scores, self.eligible, self.left_out, self.runs, groups if has_copies else None)

    @cached_property
    def cohorts(self) -> list[Flags]:
        """The groups of methods whose headline values can be compared."""
        condition = self.category.headline.condition
        return cohorts_of(self.scores.conditions[condition] if condition else np.zeros(len(self.methods)))

    # Rankings

    @cached_property
    def sealed_methods(self) -> tuple[int, ...]:
        """A frozen snapshot keeps its headline, whatever rule chose it."""
        sealed = self.evaluations.sealed.get(self.name, {})
        return tuple(number for number, method in enumerate(self.methods) if method.name in sealed)

    @cached_property
    def _headline_subset(self) -> Subset | None:
        return choose_headline(self.eligible, self.cohorts, self.partial, self.sealed_methods)

    def _ranker(self, measures: Sequence[Measure]) -> Ranker:
        return Ranker(self.entries, measures, self.category.rank_rule, [np.flatnonzero(self.rankable)])

    def quick_headline(self, measures: Sequence[Measure]) -> Ranking | None:
        """With only these measures, the headline's first, and without intervals, which take longer than the scores."""
        return self._ranker(measures).rank(self._headline_subset) if self._headline_subset else None

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One for each common subset, from most methods to fewest."""
        name, fewest = self.selection.name, FEWEST_CHAINS if self.evaluations.rules > 1 else 0
        if not self.selection.is_named:
            name = f"{name}_set_{{size}}" if name else "set_{size}"
        subsets = choose_subsets(self.eligible, self.cohorts, self.partial, self.sealed_methods, name, fewest)
        ranker = self._ranker(self.category.measures)
        return [self.completed(ranker.rank(subset, name=name)) for name, subset in subsets.items()]

    def completed(self, ranking: Ranking, *, with_interval: bool = True) -> Ranking:
        """With its measure's interval, the number and spread of any runs, and the targets that each method has seen."""
        measure, summary = ranking.measure, ranking.summary
        estimates = self.estimates(ranking, measure)
        if with_interval:
            summary[f"{measure.name}_low"], summary[f"{measure.name}_high"] = intervals(self.scores, estimates).T
        if self.runs:
            summary["runs"] = np.array([len(estimate.runs) for estimate in estimates])
            summary["run_sd"] = np.array([estimate.spread_of_runs(self.scores) for estimate in estimates])
        if self.seen:
            counts = {method: seen[ranking.targets].sum() for method, seen in self.seen.items()}
            summary[SEEN] = np.array([counts.get(method, np.nan) for method in ranking.subset.methods], float)
        summary["missing"] = summary.pop("missing")  # it stays the last column
        return ranking

    def estimates(self, ranking: Ranking, measure: Measure) -> list[Estimate]:
        """One for each of a ranking's methods."""
        runs = map(self.runs_of, ranking.subset.methods)
        return [Estimate(measure, own, ranking.targets, self.entries.copies) for own in runs]

    @property
    def headline(self) -> Ranking | None:
        return next((ranking for ranking in self.rankings if ranking.subset == self._headline_subset), None)

    @cached_property
    def leading(self) -> list[Ranking]:
        """The headline, and then as few others as give every method a place and, where it can have one, a rank."""
        shown = [self.headline] if self.headline else []
        for ranking in self.rankings:
            placed = {name for other in shown if other.is_ranked or not ranking.is_ranked for name in other.names}
            if not placed.issuperset(ranking.names):
                shown.append(ranking)
        return shown

    @cached_property
    def headline_methods(self) -> list[int]:
        return list(self._headline_subset.methods) if self._headline_subset else []

    @cached_property
    def headline_chains(self) -> Integers:
        return np.flatnonzero(self.eligible[self.headline_methods].all(axis=0) if self.headline_methods else [])

    def on_headline(self, values: Floats) -> Floats:
        """A (method, target) array, cut down to the headline subset."""
        return values[self.headline_methods][:, self.headline_chains]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each common subset and method; then the same for the other selections."""
        rankings = [ranking for evaluation in (self, *self.others) for ranking in evaluation.rankings]
        table = stacked(rankings)
        if not rankings:
            table = table.reindex(columns=[*table.columns, *self.own_means.columns[2:]])
        in_headline = [ranking is self.headline for ranking in rankings for _ in ranking.names]
        return table.assign(headline=np.array(in_headline, bool))

    @cached_property
    def own_means(self) -> pd.DataFrame:
        """Each method on all the rankable targets that it predicted. These rows cannot be compared."""
        return self.means(self.entered, np.flatnonzero(self.rankable), self.category.measures)

    def means(self, methods: Sequence[int], targets: Integers, measures: Sequence[Measure]) -> pd.DataFrame:
        summary = summarise(self.scores, Groups(methods, [targets]), measures)
        return pd.DataFrame({"method": self.names(methods)} | {name: values[:, 0] for name, values in summary.items()})

    @cached_property
    def head_to_head(self) -> PairedTests:
        """Each pair of ranked methods, in the headline measure, on its own common targets."""
        return self.entries.tests_among(self.ranked, self.category.headline)

    @cached_property
    def duels(self) -> pd.DataFrame:
        """The rows of pairs.csv, and then the same from the opponents' side."""
        return from_both_sides(self.head_to_head.table())

    def pairs(self, measure: Measure | None = None) -> pd.DataFrame:
        """pairs.csv, or the like for another measure."""
        if not measure or measure is self.category.headline:
            return self.duels[: len(self.head_to_head.pairs)]
        return self.entries.tests_among(self.ranked, measure).table()
