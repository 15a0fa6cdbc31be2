"""The numbers of the table for a paper: methods by test sets, with intervals, and a mark on each that none beats."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sitegen.common.arrays import Flags, Floats, ratio
from sitegen.ranking.bootstrap import FEWEST_FOR_INTERVAL, Estimate, intervals, median_interval
from sitegen.ranking.columns import SEEN
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import Entries, PairedTests
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.scores import Scores

COLUMNS = ("set", "method", "measure", "chains", "runs", "value", "low", "high", "run_sd", "best", "missing", SEEN)
MEDIAN, POOLED = "_median", "_pooled"


def table_measures(evaluation: Evaluation) -> dict[str, Measure]:
    """By column. A mean is also offered as NAME_median, and some, over all residues, as NAME_pooled."""
    category, offered = evaluation.category, {}
    from_counts = category.pool(dict.fromkeys(category.counts, np.zeros(1))) if category.counts else {}
    for measure in category.measures:
        if measure.averaged == "mean" or measure.name in from_counts:
            offered[measure.name] = measure
        if measure.name + POOLED in evaluation.own_means:
            offered[measure.name + POOLED] = replace(measure, averaged="pooled", label=f"{measure.label} pooled")
        if measure.averaged == "mean":
            offered[measure.name + MEDIAN] = replace(measure, label=f"{measure.label} median")
    return offered


def tabled_sets(evaluation: Evaluation) -> list[Evaluation]:
    """The named sets, each followed by its unseen targets. With no named set, the common subsets stand in."""
    named = [one for one in evaluation.others if one.selection.is_named and not one.selection.is_unseen]
    return [one for whole in named for one in (whole, whole.unseen) if one] or [evaluation, *evaluation.others]


def set_name(evaluation: Evaluation, ranking: Ranking) -> str:
    """A named set has the same targets for every cohort of methods, so it is one set here."""
    return evaluation.selection.name if evaluation.selection.is_named else ranking.name


def table_rows(evaluation: Evaluation, measures: Mapping[str, Measure]) -> pd.DataFrame:
    """A row for each test set, method and measure. A measure's condition, such as a threshold, has its own column."""
    rows = [
        row
        for one in tabled_sets(evaluation)
        for ranking in one.leading
        for column, measure in measures.items()
        for row in _rows(one, ranking, column, measure)
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    for condition in dict.fromkeys(measure.condition for measure in measures.values() if measure.condition):
        by_method = dict(zip(evaluation.scores.methods, evaluation.scores.conditions[condition], strict=True))
        applies = [measures[column].condition == condition for column in table["measure"]]
        table.insert(len(table.columns) - 2, condition, table["method"].map(by_method).where(np.array(applies, bool)))
    return table.astype({SEEN: "Int64"}) if evaluation.seen else table.drop(columns=SEEN)


def beats_by_test(entries: Entries, ranking: Ranking, measure: Measure) -> Flags:
    """(method, method): which of a ranking's methods beat which in the paired test on its targets."""
    methods = list(ranking.subset.methods)
    tests = PairedTests(entries, measure, entries.pairs_among(methods, measure), entries.common_to(methods))
    return tests.beats()[np.ix_(methods, methods)]


def _over_residues(scores: Scores, name: str) -> Scores:
    """Scores in which this measure is pooled, by weighing each target with its residues."""
    residues = np.where(np.isnan(scores.values[name]), 0, scores.residues)
    counts = {"sum": np.nan_to_num(scores.values[name]) * residues, "residues": residues}

    def pool(totals: Mapping[str, Floats]) -> dict[str, Floats]:
        return {name: ratio(totals["sum"], totals["residues"])}

    return Scores(scores.chains, scores.methods, scores.residues, {name: scores.values[name]}, counts, pool)


def _rows(evaluation: Evaluation, ranking: Ranking, column: str, measure: Measure) -> Iterator[tuple[Any, ...]]:
    scores = _over_residues(evaluation.scores, measure.name) if column.endswith(POOLED) else evaluation.scores
    entries, estimates = replace(evaluation.entries, scores=scores), evaluation.estimates(ranking, measure)
    is_best = ~np.logical_or.reduce(beats_by_test(entries, ranking, measure))
    if column.endswith(MEDIAN):
        figures = [_median(scores, *one) for one in zip(ranking.subset.methods, estimates, strict=True)]
    else:
        averages = zip(ranking.summary[column], intervals(scores, estimates), estimates, strict=True)
        figures = [(value, *ends, estimate.spread_of_runs(scores)) for value, ends, estimate in averages]
    seen = ranking.summary.get(SEEN, np.full(len(is_best), np.nan))
    for row, method in enumerate(ranking.subset.methods):
        if np.isnan(figures[row][0]):
            continue
        defined = ranking.targets[~np.isnan(scores.values[measure.name][method, ranking.targets])]
        is_tested = (
            entries.observations(defined if measure.averaged == "mean" else ranking.targets) >= FEWEST_FOR_INTERVAL
        )
        size = len(defined) if measure.sparse else ranking.size
        names = set_name(evaluation, ranking), ranking.names[row], column
        facts = bool(is_tested and is_best[row]), ranking.summary["missing"][row], seen[row]
        yield *names, size, len(estimates[row].runs), *figures[row], *facts


def _median(scores: Scores, method: int, estimate: Estimate) -> tuple[float, ...]:
    """A method's median, the ends of its interval, and the SD of its runs' medians."""
    values = pd.DataFrame(scores.values[estimate.measure.name][[method, *estimate.runs]][:, estimate.targets])
    medians = values.median(axis=1)
    return medians[0], *median_interval(scores, estimate), medians[1:].std()
