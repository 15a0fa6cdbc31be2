"""Ranking and comparing methods."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd

from sitegen.api.snapshots import load
from sitegen.categories import categories, category_named, default_category, evaluate
from sitegen.common.errors import SitegenError, quoted
from sitegen.importing.import_report import ImportReport
from sitegen.ranking.category import Category
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import Entries
from sitegen.ranking.rankings import Ranker, Ranking, RankRule, stacked
from sitegen.ranking.scores import Scores
from sitegen.ranking.selection import Selection
from sitegen.ranking.subsets import choose_headline, choose_subsets, cohorts_of
from sitegen.snapshot.layout import alphabetical
from sitegen.snapshot.model import Snapshot

SnapshotLike: TypeAlias = Snapshot | str | PathLike[str]


def chain_scores(snapshot: SnapshotLike, *, category: str | None = None) -> pd.DataFrame:
    """A release's `scores.csv`, one row for each chain and method, and then the counts behind its pooled measures."""
    evaluation = evaluation_of(snapshot, category, None)
    scores, target = evaluation.scores, evaluation.category.target
    conditions = {name: np.broadcast_to(row[:, None], evaluation.shape) for name, row in scores.conditions.items()}
    further = scores.table(scores.counts | conditions, np.arange(len(scores.chains)), target).iloc[:, 3:]
    return pd.concat([evaluation.table("scores"), further], axis=1).astype({target: str, "method": str})


def rank(data: SnapshotLike | pd.DataFrame, *, by: str | None = None, category: str | None = None) -> pd.DataFrame:
    """The ranks on each common subset; none on fewer than 30 chains.

    A snapshot gives its release's `summary.csv`, or a like table for another measure. Any table with the columns
    `chain`, `method` and `by` is ranked on all its rows. A measure of sitegen's keeps its direction, its way of being
    averaged and its category's rank rule; of any other column, a higher mean is better.
    """
    if isinstance(data, pd.DataFrame):
        return _ranks(*_read(data, category, by))
    evaluation = evaluation_of(data, category, by)
    measure, entries = _measure(evaluation.category, by), evaluation.entries
    if measure is evaluation.category.headline:
        return evaluation.summary
    if measure.averaged == "mean":
        entries = replace(entries, counted=entries.counted & ~np.isnan(entries.scores.values[measure.name]))
    return _ranks(entries, measure, evaluation.category.rank_rule)


def compare(data: SnapshotLike | pd.DataFrame, *, by: str | None = None, category: str | None = None) -> pd.DataFrame:
    """Each pair of methods on its own common chains: `method` minus `opponent`, its interval and p-values.

    `wins` counts the chains on which `method` is better. Of a snapshot, the ranked methods and chains are taken; of a
    table as for `rank`, all rows.
    """
    if isinstance(data, pd.DataFrame):
        entries, measure, _ = _read(data, category, by)
        return entries.tests_among(range(len(entries.counted)), measure).table()
    evaluation = evaluation_of(data, category, by)
    return evaluation.pairs(_measure(evaluation.category, by))


def evaluation_of(snapshot: SnapshotLike, category: str | None, by: str | None) -> Evaluation:
    """With no category named, the one that suits the measure best, or else the snapshot's main one."""
    asked = category_named(category).name if category else ""
    evaluations = evaluate(snapshot if isinstance(snapshot, Snapshot) else load(snapshot), asked=asked)
    if asked:
        return evaluations[asked]
    having = [one for one in evaluations.values() if by in one.category.by_name]
    present = [one for one in having if one in evaluations.present]
    suited = _suited_to(by, [one.category for one in present or having])
    return evaluations[suited.name] if suited else evaluations.main


def _suited_to(measure: str | None, having: list[Category]) -> Category | None:
    """Of the categories that have a measure, the one that is ranked by it; else the default; else the first by name."""
    return min(having, key=lambda one: (one.headline.name != measure, not one.is_default, one.name), default=None)


def _measure(category: Category, by: str | None) -> Measure:
    if by and by not in category.by_name:
        raise SitegenError(f"There is no measure {by!r}. Choose one of: {', '.join(category.by_name)}.")
    measure = category.by_name[by] if by else category.headline
    if measure.averaged == "pooled" and not category.counts:
        raise SitegenError(f"{by} has no value for single chains, so methods cannot be tested on it.")
    return measure


def _ranks(entries: Entries, measure: Measure, rule: RankRule) -> pd.DataFrame:
    cohorts = cohorts_of(entries.scores.conditions.get(measure.condition, np.zeros(len(entries.counted))))
    ranker = Ranker(entries, [measure], rule, [np.flatnonzero((entries.counted | entries.left_out).any(axis=0))])
    coverage = entries.counted, cohorts, ranker.partial[:, 0]
    subsets, headline = choose_subsets(*coverage), choose_headline(*coverage)
    ranks = stacked([ranker.rank(subset, name=name) for name, subset in subsets.items()])
    return ranks.assign(headline=ranks["set"].isin([name for name in subsets if subsets[name] == headline]))


def _read(table: pd.DataFrame, name: str | None, by: str | None) -> tuple[Entries, Measure, RankRule]:
    """A user's table of scores. A column that is no measure of ours is taken as a mean of which more is better."""
    category = category_named(name) if name else None
    if not category:
        fitting = [one for one in categories().values() if one.target in table] or list(categories().values())
        led = _suited_to(None, [one for one in fitting if one.headline.name in table]) or default_category()
        by = by or led.headline.name
        category = _suited_to(by, [one for one in fitting if by in one.by_name])
    measure = _measure(category, by) if category else Measure(str(by), str(by))
    scores = _scores_in(table, measure, category)
    entries = Entries(scores, scores.covered, scores.covered.any(axis=0) & ~scores.covered)
    return entries, measure, category.rank_rule if category else "gaps"


def _scores_in(table: pd.DataFrame, measure: Measure, category: Category | None) -> Scores:
    nouns = [one.target for one in (category or default_category(), *categories().values())]
    target, value = next((noun for noun in nouns if noun in table), nouns[0]), measure.name
    counts = list(category.counts) if category and measure.averaged == "pooled" else []
    if missing := [name for name in (target, "method", value) if name not in table]:
        raise SitegenError(f"The table has no column {missing[0]!r}. It needs {target}, method and {value}.")
    if not set(counts) <= set(table):
        raise SitegenError(
            f"{value} is pooled over a set, so the table needs the counts behind it: {', '.join(counts)}.\n"
            "Take its rows from sitegen.chain_scores or sitegen.score, which have them."
        )
    numeric = [value, *counts, *([measure.condition] if measure.condition in table else [])]
    for name in numeric:
        if not pd.api.types.is_numeric_dtype(table[name]):
            raise SitegenError(f"The column {name!r} does not hold numbers.")
    rows = table[[target, "method", *numeric]].astype({target: str, "method": str} | dict.fromkeys(numeric, float))
    if (repeated := rows.duplicated([target, "method"])).any():
        chain, method = rows[repeated].iloc[0][[target, "method"]]
        raise SitegenError(f"{target.capitalize()} {chain} has two rows for the method {method}. Remove one.")
    methods, chains = sorted(set(rows["method"]), key=alphabetical), sorted(set(rows[target]))
    cells = pd.Index(methods).get_indexer(rows["method"]), pd.Index(chains).get_indexer(rows[target])
    wide = {name: np.full((len(methods), len(chains)), np.nan) for name in numeric}
    for name in numeric:
        wide[name][cells] = rows[name]
    conditions = {}
    if measure.condition in wide:
        conditions[measure.condition] = np.fmax.reduce(wide.pop(measure.condition), axis=1)
    pool = category.pool if category else dict
    summed = {name: np.nan_to_num(wide[name]) for name in counts}
    return Scores(chains, methods, np.ones(len(chains), np.int64), wide, summed, pool, conditions)


@dataclass(frozen=True)
class FileScores:
    """The tables that a site would hold for the same data, and what was matched."""

    evaluation: Evaluation
    report: ImportReport
    with_seen: Evaluation | None = None  # on all chains, where `evaluation` is on those that no method has seen

    @property
    def evaluations(self) -> list[Evaluation]:
        return [self.evaluation, self.with_seen] if self.with_seen else [self.evaluation]

    @property
    def rankings(self) -> list[Ranking]:
        """Every common subset of every selection."""
        others = [one for one in self.evaluations[-1].others if one not in self.evaluations]
        return [ranking for evaluation in (*self.evaluations, *others) for ranking in evaluation.rankings]

    @property
    def ranking(self) -> Ranking:
        """The headline: as a rule, all methods on the chains common to them."""
        if not self.evaluation.headline:
            raise SitegenError(
                "No two methods predicted the same chain, so they cannot be compared.\n"
                "Each path is one method: give a method's folder, not its files. --per-chain needs no common chains."
            )
        return self.evaluation.headline

    @property
    def ranked(self) -> pd.DataFrame:
        """The headline's rows of summary.csv, then those of a subset for any method that it leaves out.

        Where the headline is on unseen chains, the rows for all chains follow. `rank` is empty on fewer than 30 chains.
        """
        return self._stacked([ranking for evaluation in self.evaluations for ranking in evaluation.leading])

    def _stacked(self, rankings: list[Ranking]) -> pd.DataFrame:
        table = stacked(rankings)
        return table.assign(headline=table["set"] == self.ranking.name)

    @property
    def summary(self) -> pd.DataFrame:
        """summary.csv: a row for each common subset and method."""
        return self._stacked(self.rankings) if self.with_seen else self.evaluation.summary

    @property
    def per_chain(self) -> pd.DataFrame:
        """scores.csv: a row for each chain and method."""
        evaluation = self.evaluation
        table = evaluation.table("scores")
        if evaluation.seen:
            seen = {one.name: one.training["match"].to_dict() for one in evaluation.methods if one.training is not None}
            rows = zip(table["method"], table[evaluation.category.target].cat.codes, strict=True)
            found = [seen.get(method, {}).get(number) for method, number in rows]
            table["training_match"] = pd.Series(found, table.index, object)
        return table

    def further_table(self, name: str) -> pd.DataFrame:
        """One of the category's tables beyond scores.csv."""
        category = self.evaluation.category
        if name not in category.further_tables:
            having = " or ".join(other.name for other in categories().values() if name in other.further_tables)
            remedy = f"\nGive --category {having}." if having else ""
            raise SitegenError(f"The category {category.name} has no table of {name}.{remedy}")
        return self.evaluation.table(name)


def evaluation_of_files(snapshot: Snapshot, report: ImportReport, category: str | None, told: str) -> Evaluation:
    """Of the methods that were just read. `category` is the user's choice, and `told` what the files looked like."""
    evaluations = evaluate(snapshot, asked=category or "")
    given = [number for number, name in enumerate(evaluations.snapshot.methods) if name in report.methods]
    evaluation = evaluations[told]
    if not category and not evaluation.predicted[given].any():  # the same files may serve several categories
        serving = [one.category for one in evaluations.values() if one.predicted[given].any()]
        evaluation = evaluations[(_suited_to(None, serving) or evaluation.category).name]
    report.notes += [
        f"{name} is not shown: it has no prediction that counts in the category {evaluation.category.name}."
        for name in evaluation.names([number for number in given if not evaluation.predicted[number].any()])
    ]
    return evaluation


def file_scores(evaluation: Evaluation, report: ImportReport, test_set: str | None) -> FileScores:
    """On a named set if one is given, and first on the unseen targets if there are any."""
    if test_set:
        named = {one.selection.name.casefold(): one for one in evaluation.others if one.selection.is_named}
        if test_set.casefold() not in named:
            sets = ", ".join(evaluation.snapshot.chains.sets) or "none"
            unknown = f"No chain of a test set {quoted(test_set)} was predicted."
            raise SitegenError(f"{unknown} The snapshot's sets are: {sets}.")
        evaluation = named[test_set.casefold()]
        if not evaluation.headline:
            raise SitegenError(f"No method predicts every chain of {test_set}, so none can be ranked on it.")
    elif evaluation.selection.is_blind:  # nothing says that the files' predictions are blind
        evaluation = evaluation.on(Selection())
    if evaluation.unseen and evaluation.unseen.headline:
        return FileScores(evaluation.unseen, report, evaluation)
    return FileScores(evaluation, report)
