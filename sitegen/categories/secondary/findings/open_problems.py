"""The paper's open problems: segments, the reduction to three states, and a vote of the methods."""

import math
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import LIMIT
from sitegen.categories.secondary.scoring import FEWEST_VOTERS, details, headline_means, tallies_of
from sitegen.categories.secondary.tallies import FARTHEST_END, LONGEST_SEGMENT, SEGMENT_COUNTS
from sitegen.common.arrays import ratio
from sitegen.figures.methods import lines
from sitegen.figures.theme import (
    INK,
    Style,
    axis,
    figure,
    series,
)
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import paired_tests
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Pair, needs
from sitegen.site.report import Report

_PLURALS = {"helix": "helices", "strand": "strands"}


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    yield Heading("The number, lengths and ends of segments", "segments")
    yield from _segments(report, headline)
    yield Heading("What counts as helix and strand", "reduction")
    yield from _reduction(report)
    yield Heading("A majority vote", "vote")
    yield from _vote(report)


def _segments(report: Report, headline: Ranking) -> Iterator[Block]:
    errors = segment_errors(report.evaluation)

    def across_methods(column: str, state: str) -> str:
        values = errors.loc[errors["state"] == state, column].dropna()
        return words.span(values.tolist(), ".0f") + "%" if len(values) else "none"

    yield Finding(
        "The number of segments",
        "Methods often got the number of helices and strands wrong.",
        f"Depending on the method, {across_methods('right_number_percent', 'helix')} of chains get the right number "
        f"of helices, and {across_methods('right_number_percent', 'strand')} the right number of strands.",
    )
    yield Finding(
        "The ends of segments",
        "All methods had trouble with the exact ends of segments.",
        f"Among the segments that a method finds, it places {across_methods('exact_end_percent', 'helix')} of helix "
        f"ends and {across_methods('exact_end_percent', 'strand')} of strand ends on the very residue.",
    )
    caption = (
        f"Helices and strands on {report.chains_in(headline)}. A segment is missed, or spurious, if it overlaps none "
        "of its state in the other string."
    )
    yield report.table("segments", caption, errors, " ".join(["state", *errors.columns.drop("state")]), "state")
    yield Pair([*_length_plots(report), *_end_plots(report)])


def _length_plots(report: Report) -> Iterator[Block]:
    table = segment_lengths(report.evaluation)
    csv = report.data("segment_lengths", "Observed and predicted segments, by length.", table)
    for state, plural in _PLURALS.items():
        rows = table[table["state"] == state]
        first = rows[:LONGEST_SEGMENT]  # every method's rows have the same observed segments
        observed = series(Style("Observed", INK, "dot"), first["length"].tolist(), first["observed_segments"])
        data = [*lines(rows, report.styles, "length", "predicted_segments", "lines"), observed]
        drawn = figure(data, axis("Length (residues)"), axis(plural.title(), rangemode="tozero"), height=340)
        for trace in data:  # these are counts, which the usual three digits would round
            trace["hovertemplate"] = trace["name"] + "<br>%{x}: %{y:,.0f}<extra></extra>"
        caption = (
            f"Lengths of predicted {plural}, and of the observed (dotted). The last point holds all of "
            f"{LONGEST_SEGMENT} or more."
        )
        yield report.plot(f"{state}-lengths", caption, drawn, csv)


def _end_plots(report: Report) -> Iterator[Block]:
    table = segment_ends(report.evaluation)
    csv = report.data("segment_ends", "How far predicted segments go past each end of the observed ones.", table)
    both = table.groupby(["state", "method", "overshoot"], sort=False, as_index=False)[["end_percent"]].mean()
    for state, plural in _PLURALS.items():
        data = lines(both[both["state"] == state], report.styles, "overshoot", "end_percent")
        drawn = figure(data, axis("Residues past the observed end", dtick=1), axis(f"Ends of {plural} (%)"), height=340)
        caption = (
            f"Both ends of the {plural} that were found. Left of zero, the prediction falls short; right of it, it "
            f"goes too far. The outer points hold all of {FARTHEST_END} or more."
        )
        yield report.plot(f"{state}-ends", caption, drawn, csv)


def _reduction(report: Report) -> Iterator[Block]:
    table = lenient_reduction(report.evaluation)
    if table["q3_lenient"].isna().any():
        yield needs("DSSP's eight states in the column dssp of chains.tsv")
        return
    yield Finding(
        "G, I and B as loop",
        "Counting 3₁₀ helices, π helices and bridges as loop makes accuracy seem higher.",
        f"Counting them as loop changes Q3 by {words.span(table['q3_change'].tolist(), '+.1f')} points.",
    )
    caption = (
        "Q3 with EVA's reduction, and with G, I and B counted as loop. Figures made the two ways cannot be compared."
    )
    yield report.table("reduction", caption, table)


def _vote(report: Report) -> Iterator[Block]:
    if np.isnan(details(report.evaluation).vote["q3"][report.evaluation.headline_chains]).any():
        yield needs(f"at least {FEWEST_VOTERS} methods in the headline subset")
        return
    table = majority_vote(report.evaluation)
    best = table.sort_values("q3", ascending=False, kind="stable").to_dict("records")[0]
    limits = ""
    if not math.isnan(best["p"]):
        limits = f" (95% interval {words.interval(best['difference_low'], best['difference_high'])})"
    yield Finding(
        "A majority vote",
        f"It tried no vote, but on most chains some method beat the best mean. It put the limit at {LIMIT}%.",
        f"A vote of the {len(table)} methods gets Q3 {words.number(best['vote_q3'])}% and SOV "
        f"{words.number(best['vote_sov'])}%. Against the best voter, {report.label(best['method'])}, that is "
        f"{words.number(best['difference'], '+.1f')} points of Q3{limits}.",
    )
    caption = (
        "The vote minus each voter, in Q3. Each residue takes the state with most votes; a tie goes to loop, or else "
        "to helix."
    )
    show = "method q3 vote_q3 difference difference_interval p_holm wins ties losses"
    yield report.table("vote", caption, table, show)


def _grid(**levels: Iterable[object]) -> pd.DataFrame:
    """A row for each combination of the levels."""
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def segment_errors(evaluation: Evaluation) -> pd.DataFrame:
    tallies = tallies_of(evaluation, "counts")
    count = dict(zip(SEGMENT_COUNTS, np.concatenate(list(tallies.values())).T, strict=True))
    ends = np.concatenate(list(tallies_of(evaluation, "ends").values())).sum(axis=1)
    table = _grid(method=list(tallies), state=_PLURALS).assign(
        observed_segments=count["observed"],
        predicted_segments=count["predicted"],
        right_number_percent=100 * count["right_number"] / len(evaluation.headline_chains),
        missed_percent=100 - ratio(100 * count["found"], count["observed"]),
        spurious_percent=100 - ratio(100 * count["real"], count["predicted"]),
        observed_length=ratio(count["observed_residues"], count["observed"]),
        predicted_length=ratio(count["predicted_residues"], count["predicted"]),
        exact_end_percent=ratio(100 * ends[:, FARTHEST_END], ends.sum(axis=1)),
    )
    return table.sort_values("state", kind="stable", ignore_index=True)


def segment_lengths(evaluation: Evaluation) -> pd.DataFrame:
    observed, predicted = (tallies_of(evaluation, f"{side}_lengths") for side in ("observed", "predicted"))
    return _grid(method=list(observed), state=_PLURALS, length=range(1, LONGEST_SEGMENT + 1)).assign(
        observed_segments=np.ravel(list(observed.values())), predicted_segments=np.ravel(list(predicted.values()))
    )


def segment_ends(evaluation: Evaluation) -> pd.DataFrame:
    tallies = tallies_of(evaluation, "ends")
    counts = np.array(list(tallies.values()))
    shifts = range(-FARTHEST_END, FARTHEST_END + 1)
    return _grid(method=list(tallies), state=_PLURALS, end=("N", "C"), overshoot=shifts).assign(
        observed_segments=counts.ravel(), end_percent=ratio(100 * counts, counts.sum(axis=-1, keepdims=True)).ravel()
    )


def lenient_reduction(evaluation: Evaluation) -> pd.DataFrame:
    """Q3 with G, I and B counted as loop; NaN if the chains are given in three states."""
    lenient = headline_means(evaluation, details(evaluation).lenient_q3).mean(axis=1)
    q3 = evaluation.on_headline(evaluation.scores.values["q3"]).mean(axis=1)
    names = evaluation.names(evaluation.headline_methods)
    return pd.DataFrame({"method": names, "q3": q3, "q3_lenient": lenient, "q3_change": lenient - q3})


def majority_vote(evaluation: Evaluation) -> pd.DataFrame:
    """The vote against each of its voters."""
    vote = {name: values[evaluation.headline_chains] for name, values in details(evaluation).vote.items()}
    own = {name: evaluation.on_headline(evaluation.scores.values[name]) for name in vote}
    tests = paired_tests(np.vstack([own["q3"], vote["q3"]]), [(-1, voter) for voter in range(len(own["q3"]))])
    means = {"method": evaluation.names(evaluation.headline_methods)} | {name: own[name].mean(axis=1) for name in vote}
    means |= {f"vote_{name}": values.mean() for name, values in vote.items()}
    return pd.concat([pd.DataFrame(means), tests.drop(columns="chains_needed")], axis=1)
