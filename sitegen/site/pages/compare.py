"""Head to head: every pair of methods on the targets that both predicted."""

from collections.abc import Iterator
from urllib.parse import quote

import pandas as pd

from sitegen.figures.methods import chain_against_chain
from sitegen.figures.theme import MOST_POINTS, axis_title, text
from sitegen.ranking.bootstrap import ALPHA
from sitegen.ranking.paired import POWER
from sitegen.site import words
from sitegen.site.blocks import Link, Page, Table, needs, script_json
from sitegen.site.chain_data import score_lists
from sitegen.site.html_tables import columns_of
from sitegen.site.report import Report
from sitegen.site.verdicts import duel

_TITLE = "Head to head"


def pair_path(report: Report, method: str, opponent: str) -> str:
    return f"{report.folder}compare.html#{quote(method, safe='')}/{quote(opponent, safe='')}"


def pairs_table(report: Report, caption: str, pairs: pd.DataFrame, leading: list[str]) -> Table:
    links = [Link("plot", pair_path(report, *pair)) for pair in zip(pairs["method"], pairs["opponent"], strict=True)]
    show = [*leading, "chains", "difference", "difference_interval", "p_holm", "wins", "ties", "losses"]
    if (pairs["p_holm"] < ALPHA).sum() > pairs["winner"].fillna("").astype(bool).sum():  # a lead that does not hold
        show.insert(show.index("wins"), "winner")
        caption += (
            f" A method is the winner only if its lead holds when the {report.targets} that it left out count as 0."
        )
    columns = {**columns_of(pairs), "scatter": links}
    return Table(caption, columns, [*show, "chains_needed", "scatter"], report.csv("pairs"), grouped_by="method")


def pages(report: Report) -> Iterator[Page]:
    evaluation, measure, pairs = report.evaluation, report.category.headline, report.evaluation.pairs()
    path, target, targets = f"{report.folder}compare.html", report.target, report.targets
    report.data("pairs", f"Each pair of ranked methods, on its own common {targets}.", pairs)
    if pairs.empty:
        yield Page(path, _TITLE, [needs("at least two ranked methods that can be compared")])
        return
    tested, significant = pairs["p_holm"].count(), (pairs["p_holm"] < ALPHA).sum()
    lead = f"No two methods have enough {targets} in common for a test."
    if tested:
        lead = (
            f"{target.capitalize()} by {target}, {significant:,} of {words.counted(tested, 'tested pair')} of methods "
            f"differ significantly in {measure.plain}."
        )
    if evaluation.selection.is_blind:
        lead += " Only blind predictions count here."
    places = (-measure.sign * evaluation.own_means.set_index("method")[measure.name]).rank(method="first")
    duels = evaluation.duels  # each pair from one side, and then each from the other
    duels = duels.assign(place=duels["method"].map(places), lead=measure.sign * duels["difference"])
    is_level = duels["lead"].fillna(0) == 0
    ahead = duels[(duels["lead"] > 0) | (is_level & (duels.index < len(pairs)))]
    caption = (
        f"Each pair on its own common {targets}, with the method that is ahead first. The p-value is that of a paired "
        f"t-test, with Holm's correction for {words.counted(tested, 'pair')}. “{targets.capitalize()} needed” would "
        f"let one such test, uncorrected, find a true difference of this size {POWER:.0%} of the time."
    )
    if evaluation.entries.has_runs(evaluation.ranked):
        caption += " It has a dash where the spread of the runs leaves no number enough."
    table = pairs_table(report, caption, ahead.sort_values(["place", "lead"], kind="stable"), ["method", "opponent"])
    side = "Above" if measure.better == "high" else "Below"
    caption = (
        f"{measure.plain} of the two methods on each of their common {targets}. {side} the diagonal, the first is "
        f"better. A point leads to its {target}; of more than {MOST_POINTS:,}, an even sample is drawn."
    )
    scatter = report.plot("head-to-head", caption, chain_against_chain([], [], [], ("", "")), report.csv("scores"))
    methods = [
        {"name": name, "number": number, "label": report.label(name), "axis": text(report.label(name), 32)}
        for number, name in zip(evaluation.ranked, evaluation.names(evaluation.ranked), strict=True)
    ]
    best = [name for name, _ in evaluation.headline.best_first[:2]] if evaluation.headline else []
    config = {
        "methods": methods,
        "pair": best if len(best) == 2 else [pairs["method"][0], pairs["opponent"][0]],
        "mostPoints": MOST_POINTS,
        "decimals": measure.decimals,
        "axis": axis_title(measure),
        "scores": score_lists(report)[measure.name],
        "sign": measure.sign,
        "duels": {f"{one['method']}/{one['opponent']}": duel(evaluation, one) for one in duels.to_dict("records")},
    }
    context = {"methods": methods, "scatter": scatter, "config": script_json(config)}
    yield Page(path, _TITLE, [table], lead, "compare.html", context)
