"""The paper's open problems: segments, the reduction to three states, and a vote of the methods."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import LIMIT, grid
from sitegen.categories.secondary.scoring import FEWEST_VOTERS, details, headline_means, tallies_of
from sitegen.categories.secondary.tallies import FARTHEST_END, LONGEST_SEGMENT
from sitegen.common.arrays import Floats, ratio
from sitegen.figures.methods import lines
from sitegen.figures.theme import INK, Style, axis, figure, series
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
    yield from _reduction(report, headline)
    yield Heading("A majority vote", "vote")
    yield from _vote(report, headline)


def _segments(report: Report, headline: Ranking) -> Iterator[Block]:
    def counts(kind: str) -> Floats:
        """With a row for each method and state."""
        return np.concatenate(list(tallies_of(report.evaluation, kind).values()))

    observed, predicted, ends = counts("observed_lengths"), counts("predicted_lengths"), counts("ends")
    seen, called, both_ends = observed.sum(axis=1), predicted.sum(axis=1), ends.sum(axis=1)
    errors = grid(method=headline.names, state=_PLURALS).assign(
        observed_segments=seen,
        predicted_segments=called,
        right_number_percent=100 * counts("right_number") / headline.size,
        missed_percent=100 - ratio(100 * ends[:, 0].sum(axis=1), seen),
        spurious_percent=100 - ratio(100 * counts("real"), called),
        observed_length=ratio(counts("observed_residues"), seen),
        predicted_length=ratio(counts("predicted_residues"), called),
        exact_end_percent=ratio(100 * both_ends[:, FARTHEST_END], both_ends.sum(axis=1)),
    )
    errors = errors.sort_values("state", kind="stable", ignore_index=True)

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
    yield Pair([*_length_plots(report, headline, observed, predicted), *_end_plots(report, headline, ends)])


def _length_plots(report: Report, headline: Ranking, seen: Floats, called: Floats) -> Iterator[Block]:
    table = grid(method=headline.names, state=_PLURALS, length=range(1, LONGEST_SEGMENT + 1))
    table = table.assign(observed_segments=seen.ravel(), predicted_segments=called.ravel())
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


def _end_plots(report: Report, headline: Ranking, ends: Floats) -> Iterator[Block]:
    table = grid(method=headline.names, state=_PLURALS, end="NC", overshoot=range(-FARTHEST_END, FARTHEST_END + 1))
    percent = ratio(100 * ends, ends.sum(axis=-1, keepdims=True))
    table = table.assign(observed_segments=ends.ravel(), end_percent=percent.ravel())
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


def _reduction(report: Report, headline: Ranking) -> Iterator[Block]:
    lenient = headline_means(report.evaluation, details(report.evaluation).lenient_q3).mean(axis=1)
    if np.isnan(lenient).any():
        yield needs("DSSP's eight states in the column dssp of chains.tsv")
        return
    q3 = headline.summary["q3"]
    table = pd.DataFrame({"method": headline.names, "q3": q3, "q3_lenient": lenient, "q3_change": lenient - q3})
    yield Finding(
        "G, I and B as loop",
        "Counting 3₁₀ helices, π helices and bridges as loop makes accuracy seem higher.",
        f"Counting them as loop changes Q3 by {words.span(table['q3_change'].tolist(), '+.1f')} points.",
    )
    caption = (
        "Q3 with EVA's reduction, and with G, I and B counted as loop. Figures made the two ways cannot be compared."
    )
    yield report.table("reduction", caption, table)


def _vote(report: Report, headline: Ranking) -> Iterator[Block]:
    vote_q3, vote_sov = details(report.evaluation).vote[:, report.evaluation.headline_chains]
    if np.isnan(vote_q3).any():
        yield needs(f"at least {FEWEST_VOTERS} methods in the headline subset")
        return
    q3 = report.evaluation.on_headline(report.evaluation.scores.values["q3"])
    tests = paired_tests(np.vstack([q3, vote_q3]), [(-1, voter) for voter in range(len(q3))])
    table = pd.DataFrame({"method": headline.names, "q3": q3.mean(axis=1), "sov": headline.summary["sov"]})
    table = table.assign(vote_q3=vote_q3.mean(), vote_sov=vote_sov.mean()).join(tests.drop(columns="chains_needed"))
    best = table.to_dict("records")[table["q3"].argmax()]
    limits = ""
    if not np.isnan(best["p"]):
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
