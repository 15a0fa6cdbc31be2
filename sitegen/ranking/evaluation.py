"""A snapshot, scored and ranked: what every table of a release starts from."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.categories import categories
from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.ranking.blind_and_unseen import SEEN_CHAINS, blind_set, seen_by_method, seen_counts, sets_beside
from sitegen.ranking.calendar import Calendar
from sitegen.ranking.category import Category, Scorable
from sitegen.ranking.chain_sets import TestSet, named_sets
from sitegen.ranking.intervals import Estimate, intervals, run_spread
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import compare_methods
from sitegen.ranking.rankings import Ranker, Ranking, stacked
from sitegen.ranking.runs import Runs, average_runs, in_every_run, with_a_row_for_runs
from sitegen.ranking.scores import Groups, Scores
from sitegen.ranking.subsets import Subsets, chains_of, choose_subsets, is_partial, leagues_of
from sitegen.ranking.summary import summarise
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.seal import Results, Seal


def sealed_results(seal: Seal) -> dict[str, Results]:
    """The headline tables in a seal, by category."""
    return {next(iter(categories())): seal.results, **seal.categories}


class Evaluations(dict[str, "Evaluation"]):
    """A snapshot in each category, by name. Nothing is scored until it is asked for.

    With `detailed`, a category also gathers what only its pages need.
    """

    def __init__(self, snapshot: Snapshot, *, detailed: bool = False) -> None:
        self.snapshot, self.runs = self._with_runs(snapshot)
        self.detailed = detailed
        self.facts = snapshot.chains.facts
        self.calendar = Calendar(self.facts["released"], snapshot.settings.date)
        super().__init__(
            {name: Evaluation(category.adapted(snapshot), self) for name, category in categories().items()}
        )

    def _with_runs(self, snapshot: Snapshot) -> tuple[Snapshot, Runs]:
        return with_a_row_for_runs(snapshot)

    @cached_property
    def present(self) -> list["Evaluation"]:
        """The categories that have predictions; with none, the first."""
        return [evaluation for evaluation in self.values() if evaluation.predicted.any()] or [self.default]

    @property
    def default(self) -> "Evaluation":
        return max(self.values(), key=lambda evaluation: evaluation.category.is_default)

    @property
    def main(self) -> "Evaluation":
        """The category that stands for the snapshot: the default one if it is present, else the first by name."""
        return min(self.present, key=lambda evaluation: (evaluation is not self.default, evaluation.category.name))

    @property
    def categories(self) -> list[Category]:
        return [evaluation.category for evaluation in self.values()]

    def score(self, evaluation: "Evaluation") -> Scores:
        return evaluation.category.score(evaluation)


class Evaluation:
    """A category's scores on one test set: by default, the one that gives the headline."""

    def __init__(self, category: Category, evaluations: Evaluations, test_set: TestSet | None = None) -> None:
        self.category, self.evaluations, self._test_set = category, evaluations, test_set
        self.snapshot, self.facts, self.calendar = evaluations.snapshot, evaluations.facts, evaluations.calendar
        self.methods = list(self.snapshot.methods.values())
        self.shape = len(self.methods), len(self.snapshot.chains)

    @property
    def main(self) -> "Evaluation":
        """The category on its headline set. It holds the scores that all its test sets share."""
        return self.evaluations[self.category.name]

    @property
    def name(self) -> str:
        return self.category.name if self is self.main else f"{self.category.name}/{self.test_set.name}"

    def on(self, test_set: TestSet) -> "Evaluation":
        return Evaluation(self.category, self.evaluations, test_set)

    @cached_property
    def test_set(self) -> TestSet:
        return self._test_set or blind_set(self) or TestSet()

    @property
    def is_blind(self) -> bool:
        """Whether only blind predictions count."""
        return self.test_set.predictions is not None

    @cached_property
    def beside(self) -> list["Evaluation"]:
        if self is not self.main:
            return []
        return [self.on(test_set) for test_set in (*sets_beside(self), *named_sets(self))]

    @cached_property
    def seen(self) -> dict[int, Integers]:
        return seen_by_method(self)

    @cached_property
    def scores(self) -> Scores:
        if self is not self.main:
            return self.main.scores
        scores = self.evaluations.score(self)
        average_runs(scores, self.category.measures, self.evaluations.runs, self.predicted)
        return scores

    @property
    def has_predictions(self) -> bool:
        """Anywhere in the snapshot, even while one of its parts is scored."""
        return bool(self.predicted.any())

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
    def predicted(self) -> Flags:
        rows = [self.category.predicted(self.snapshot.chains, method) for method in self.methods]
        return in_every_run(np.array(rows, bool).reshape(self.shape), self.evaluations.runs)

    @cached_property
    def entered(self) -> list[int]:
        """Its methods. One that has no prediction of any kind is listed in the first category that appears."""
        entered = self.predicted.any(axis=1)
        if self.main is self.evaluations.main:
            entered = entered | ~np.any([other.predicted.any(axis=1) for other in self.evaluations.present], axis=0)
        return list(map(int, np.flatnonzero(entered)))

    @cached_property
    def ranked(self) -> list[int]:
        return [number for number in self.entered if self.methods[number].about.ranked]

    @cached_property
    def scorable(self) -> Scorable:
        return self.category.scorable(self) if self is self.main else self.main.scorable

    @cached_property
    def of_other_kind(self) -> Flags:
        """The chains that are reported apart."""
        novel = self.category.ranks.novel
        other: Flags = self.facts["novel"].to_numpy(bool, na_value=novel) != novel
        other &= ~self.snapshot.chains.copies
        return other

    @cached_property
    def rankable(self) -> Flags:
        """The chains that count. One on which no prediction gets a headline value does not."""
        residues, scored = self.scorable
        undefined = self.predicted.any(axis=0) & ~scored.any(axis=0)
        given = self.test_set.given
        chosen = ~self.of_other_kind & ~self.snapshot.chains.copies if given is None else given
        if self.test_set.within is not None:
            chosen = chosen & self.test_set.within
        rankable: Flags = chosen & (residues > 0) & ~undefined
        return rankable

    @cached_property
    def eligible(self) -> Flags:
        """The predictions that count for ranks."""
        eligible = np.zeros(self.shape, bool)
        eligible[self.ranked] = self.scorable.predictions[self.ranked] & self.rankable
        if self.test_set.predictions is not None:
            eligible &= self.test_set.predictions
        if self.test_set.given is not None:
            eligible[(eligible != self.rankable).any(axis=1)] = False
        return eligible

    @cached_property
    def lacking(self) -> Flags:
        """The ranked chains that each method was offered, from its first week on, and did not predict."""
        counted = self.predicted if self.test_set.predictions is None else self.predicted & self.test_set.predictions
        lacking: Flags = self.calendar.from_first_week(counted) & self.rankable & ~self.eligible
        return lacking

    @cached_property
    def partial(self) -> Flags:
        """The methods that left out too much to have a say in the headline. One with nothing that counts is absent."""
        counted = self.eligible.sum(axis=1)
        partial: Flags = is_partial(counted, self.lacking.sum(axis=1)) & (counted > 0)
        return partial

    @cached_property
    def leagues(self) -> list[Flags]:
        """The groups of methods whose headline values can be compared."""
        condition = self.category.headline.condition
        return leagues_of(self.scores.conditions[condition] if condition else np.zeros(len(self.methods)))

    @cached_property
    def sealed_methods(self) -> tuple[int, ...]:
        """A frozen snapshot keeps its headline, whatever rule chose it."""
        sealed = sealed_results(self.snapshot.seal).get(self.name, {}) if self.snapshot.seal else {}
        return tuple(number for number, method in enumerate(self.methods) if method.name in sealed)

    @cached_property
    def subsets(self) -> Subsets:
        name = self.test_set.name
        if self.test_set.given is None:
            name = f"{name}_set_{{size}}" if name else "set_{size}"
        return choose_subsets(self.eligible, self.leagues, self.partial, self.sealed_methods, name)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One for each common subset, from most methods to fewest."""
        ranker = Ranker(self.scores, self.category.measures, self.category.rank_rule, [np.flatnonzero(self.rankable)])
        rankings = [ranker.rank(subset, self.eligible) for subset in self.subsets.all]
        headline = self.category.headline
        estimates = [
            [self.estimate(headline, method, chains_of(subset.methods, self.eligible)) for method in subset.methods]
            for subset in self.subsets.all
        ]
        ends = iter(intervals(self.scores, [estimate for own in estimates for estimate in own]))
        for ranking, own in zip(rankings, estimates, strict=True):
            low, high = np.array([next(ends) for _ in own]).T
            ranking.summary.update({f"{headline.name}_low": low, f"{headline.name}_high": high})
            if self.evaluations.runs:
                ranking.summary["runs"] = np.array([len(estimate.runs) for estimate in own])
                ranking.summary["run_sd"] = np.array([run_spread(self.scores, estimate) for estimate in own])
            if self.seen:
                ranking.summary[SEEN_CHAINS] = seen_counts(self.seen, ranking.subset.methods, own[0].chains)
        return rankings

    def runs_of(self, method: int) -> list[int]:
        """The rows of its runs, or its own."""
        return self.evaluations.runs.get(method, [method])

    def estimate(self, measure: Measure, method: int, chains: Integers) -> Estimate:
        return Estimate(measure, self.runs_of(method), chains)

    @cached_property
    def leading(self) -> list[Ranking]:
        """The headline, and then as few others as give every method a place."""
        shown = [self.headline] if self.headline else []
        for ranking in self.rankings:
            if not {name for other in shown for name in other.names}.issuperset(ranking.names):
                shown.append(ranking)
        return shown

    @property
    def headline(self) -> Ranking | None:
        return next((ranking for ranking in self.rankings if ranking.subset == self.subsets.headline), None)

    @cached_property
    def headline_methods(self) -> list[int]:
        return list(self.subsets.headline.methods) if self.subsets.headline else []

    @cached_property
    def headline_chains(self) -> Integers:
        return chains_of(self.headline_methods, self.eligible) if self.headline_methods else np.empty(0, np.int64)

    def on_headline(self, values: Floats) -> Floats:
        """A (method, chain) array, cut down to the headline subset."""
        return values[self.headline_methods][:, self.headline_chains]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each common subset and method; then the same for the test sets beside it."""
        rankings = [ranking for evaluation in (self, *self.beside) for ranking in evaluation.rankings]
        table = stacked(rankings)
        if not rankings:
            table = table.reindex(columns=[*table.columns, *self.own_means.columns[2:]])
        in_headline = [ranking is self.headline for ranking in rankings for _ in ranking.names]
        return table.assign(headline=np.array(in_headline, bool))

    @cached_property
    def own_means(self) -> pd.DataFrame:
        """Each method on all the rankable chains that it predicted. These rows cannot be compared."""
        return self.means(self.entered, np.flatnonzero(self.rankable), self.category.measures)

    def means(self, methods: Sequence[int], chains: Integers, measures: Sequence[Measure]) -> pd.DataFrame:
        summary = summarise(self.scores, Groups(methods, [chains]), measures)
        return pd.DataFrame({"method": self.names(methods)} | {name: values[:, 0] for name, values in summary.items()})

    def pairs(self, measure: Measure) -> pd.DataFrame:
        """The ranked methods head to head."""
        return compare_methods(self.scores, measure, self.ranked, self.eligible)

    def names(self, methods: Sequence[int]) -> list[str]:
        return [self.methods[number].name for number in methods]

    @cached_property
    def chain_noun(self) -> str:
        """Ranked chains are called novel, say, only if every one of them was checked."""
        novel = self.category.ranks.novel
        checked = (
            self.rankable.any()
            and (self.facts["novel"].to_numpy(bool, na_value=not novel) == novel)[self.rankable].all()
        )
        return self.category.ranks.noun if checked else "chain"
