"""The paper's Figure 3: how accurate the residues are that a method is surest of."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import LIMIT, Q3, grid
from sitegen.categories.secondary.scoring import details, headline_means, tallies_of
from sitegen.common.arrays import Floats, ratio
from sitegen.figures.methods import by_method, lines
from sitegen.figures.theme import axis, figure, level
from sitegen.ranking.bootstrap import percentile_interval, replicate_means
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, needs
from sitegen.site.report import Report


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    tallies = {name: tally for name, tally in tallies_of(report.evaluation, "reliability").items() if tally.any()}
    if not tallies:
        yield needs("the column reliability in the table of a method of the headline subset")
        return
    residues, share, q3 = np.hstack([_curve(tally.sum(axis=0)) for tally in tallies.values()])
    curves = grid(method=tallies, reliability=range(10))
    curves = curves.assign(residues=residues.astype(int), residue_percent=share, q3_pooled=q3)[residues >= 1]
    given = ~np.isnan(headline_means(report.evaluation, details(report.evaluation).mean_reliability))
    chains = dict(zip(headline.names, given.sum(axis=1), strict=True))
    surest = pd.DataFrame([{"method": name, "chains": chains[name], **_surest(tallies[name])} for name in tallies])
    telling = surest[surest["chains"] == headline.size].dropna(subset="q3_surest_40")
    if telling.empty:
        yield needs("a method whose reliability covers every headline chain and singles out 40% of residues or fewer")
    else:
        yield Finding(
            "The surest residues",
            "Every method got 90% of its surest 40% of residues right.",
            f"Across {words.counted(len(telling), 'method')} with a reliability index, "
            f"{words.span(telling['q3_surest_40'].tolist())}% of the surest 40% of residues are right, against "
            f"{words.span(telling['q3_pooled'].tolist())}% of all.",
        )
        yield Finding(
            "As good as a homologue's structure",
            f"About 60% of residues were predicted as well as homologous structures agree, at {LIMIT}%.",
            f"Depending on the method, the share of residues that it can pick out and get {LIMIT}% right is "
            f"{words.span(telling['percent_at_limit'].tolist(), '.0f')}%.",
        )
    caption = (
        f"Accuracy against the share of residues at or above each reliability, on {report.chains_in(headline)}. Each "
        "point is one digit, from 9 on the left to 0 on the right; a line that rises to the left is an index worth "
        "heeding. The limit is how well the structures of homologues agree."
    )
    data = lines(curves, report.styles, "residue_percent", "q3_pooled")
    for trace, (_, rows) in zip(data, by_method(curves), strict=True):
        hover = trace["name"] + "<br>reliability ≥ %{text}: %{x:.0f}% of residues, %{y:.1f}% right<extra></extra>"
        trace.update(text=rows["reliability"].astype(str).tolist(), hovertemplate=hover)
    x, limit = axis("Residues at or above a reliability (%)", range=[0, 102]), level(LIMIT, f"{LIMIT}% limit", "end")
    yield report.plot("reliability", caption, figure(data, x, axis(Q3), shapes=[limit], height=440), curves)
    caption = (
        "Read off those curves, on the chains with a reliability. Between two digits, a value is interpolated. "
        "The intervals come from resampling chains."
    )
    show = "method chains q3_pooled q3_surest_40 q3_surest_40_interval q3_surest_50 q3_surest_50_interval"
    yield report.table("reliability_surest", caption, surest, f"{show} percent_at_limit percent_at_limit_interval")


def _curve(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """From (reliability, right or not, ...): the residues at or above each digit, their share, and their Q3."""
    at_least = counts[::-1].cumsum(axis=0)[::-1]
    residues = at_least.sum(axis=1)
    return residues, ratio(100 * residues, residues[0]), ratio(100 * at_least[:, 1], residues)


def _surest(tally: Floats) -> dict[str, float]:
    """What is read off one method's curve, with intervals from resampling its groups of chains."""
    groups = tally[tally.any(axis=(1, 2))].astype(float)
    replicates = replicate_means(list(groups.reshape(-1, 20).T)).reshape(10, 2, -1)
    row: dict[str, float] = {}
    for name, values in _read_off(np.dstack([groups.sum(axis=0), replicates])).items():
        low, high = percentile_interval(values[1:], len(groups)) if not np.isnan(values[0]) else (np.nan, np.nan)
        row |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
    return row


def _read_off(counts: Floats) -> dict[str, Floats]:
    """Q3 of all and of the surest residues, and the share at the limit. Between two digits the curve is straight."""
    _, share, q3 = _curve(counts)
    values = {"q3_pooled": q3[0]}
    for percent in (40, 50):
        step = ratio(percent - share[1:], share[:-1] - share[1:])
        on_line = np.where((step >= 0) & (step <= 1), q3[1:] + step * (q3[:-1] - q3[1:]), np.nan)
        values[f"q3_surest_{percent}"] = np.fmax.reduce(on_line, axis=0)
    step = ratio(q3[1:] - LIMIT, q3[1:] - q3[:-1])
    crossings = np.where((step >= 0) & (step <= 1), share[1:] + step * (share[:-1] - share[1:]), 0)
    return values | {"percent_at_limit": np.maximum(crossings.max(axis=0), np.where(q3 >= LIMIT, share, 0).max(axis=0))}
