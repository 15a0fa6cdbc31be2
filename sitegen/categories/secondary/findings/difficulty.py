"""The paper's Figure 2: the best, worst and mean method for each chain of the headline subset."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import LIMIT, Q3
from sitegen.figures.theme import ACCENT, INK, MUTED, Style, axis, chain_points, figure, level
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Table
from sitegen.site.html_tables import columns_of
from sitegen.site.report import Report

_TAKING = {  # by column: its label, colour and symbol
    "q3_best": ("Best method", ACCENT, "triangle-up"),
    "q3_mean": ("Mean of the methods", INK, "circle"),
    "q3_worst": ("Worst method", MUTED, "triangle-down"),
}


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    evaluation = report.evaluation
    q3 = evaluation.on_headline(evaluation.scores.values["q3"])
    chains = evaluation.facts.assign(residues=evaluation.scores.residues).iloc[evaluation.headline_chains]
    extremes = chains[["residues", "experiment"]].reset_index()
    extremes = extremes.assign(q3_worst=q3.min(axis=0), q3_mean=q3.mean(axis=0), q3_best=q3.max(axis=0))
    extremes = extremes.sort_values("q3_mean", kind="stable", ignore_index=True)
    extremes["percentile"] = 100 * np.arange(1, len(extremes) + 1) / len(extremes)
    taken = extremes[list(_TAKING)].to_numpy()
    above = {f"above_{percent}": 100 * (taken > percent + 1e-9).mean(axis=0) for percent in (70, 80)}
    shares = pd.DataFrame({"taking": [label for label, *_ in _TAKING.values()], "q3": taken.mean(axis=0), **above})
    best, mean, worst = shares.to_dict("records")
    yield Finding(
        "Chains above 70% and 80%",
        "For the seven best methods, the mean was above 70% on about four chains in five. At least one passed "
        "80% on 66 of 99 chains, and all passed 70% on 48.",
        f"The mean of the {words.counted(len(headline.names), 'method')} is above 70% on "
        f"{words.percent(mean['above_70'])} of chains. At least one method, not always the same, passes 80% on "
        f"{words.percent(best['above_80'])} of chains, and all of them pass 70% on {words.percent(worst['above_70'])}.",
    )
    caption = (
        f"The best, mean and worst Q3 of the methods on each chain of {report.chains_in(headline)}. Chains are sorted "
        "by the mean, and a point leads to its chain. The limit is how well the structures of homologues agree."
    )
    points = [
        chain_points(Style(label, colour), extremes["chain"], extremes["percentile"], extremes[column], symbol)
        for column, (label, colour, symbol) in _TAKING.items()
    ]
    x, limit = axis("Chains, hardest first (%)", range=[-1, 101]), level(LIMIT, f"{LIMIT}% limit")
    plot = report.plot("difficulty", caption, figure(points, x, axis(Q3), shapes=[limit], height=460), extremes)
    yield plot
    caption = "The share of chains above 70% and 80%. The best and the worst method are chosen anew for each chain."
    yield report.table("difficulty_shares", caption, shares)
    yield Heading("The hardest chains", "hardest")
    hardest = extremes.sort_values("q3_best", kind="stable").head(10)
    yield Finding(
        "The hardest chains",
        "On only 2 of 99 chains did every method stay below 68%.",
        f"Every method stays below 68% on {(extremes['q3_best'] < 68).sum():,} of "
        f"{words.counted(len(extremes), 'chain')}. On {hardest['chain'].iloc[0]}, the highest score is "
        f"{words.number(hardest['q3_best'].iloc[0])}%.",
    )
    show = [name for name in hardest.columns if name != "percentile" and hardest[name].notna().any()]
    yield Table("The chains on which even the best method does worst.", columns_of(hardest), show, plot.csv)
