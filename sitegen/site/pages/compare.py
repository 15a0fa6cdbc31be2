"""Head to head: every pair of methods on the targets that both predicted."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

import numpy as np
import pandas as pd
from markupsafe import Markup

from sitegen.figures.methods import chain_against_chain
from sitegen.figures.theme import MOST_POINTS, axis_title, text
from sitegen.ranking.bootstrap import ALPHA
from sitegen.ranking.paired import POWER, TIE
from sitegen.site import words
from sitegen.site.blocks import Page, Table, needs, script_json
from sitegen.site.chain_data import packed, score_lists, whole
from sitegen.site.html_tables import columns_of
from sitegen.site.outputs import Output
from sitegen.site.report import Report
from sitegen.site.verdicts import duel

_EXTREMES = 5
_TITLE = "Head to head"


def pair_path(report: Report, method: str, opponent: str) -> str:
    return f"{report.folder}compare.html#{quote(method, safe='')}/{quote(opponent, safe='')}"


def pairs_table(report: Report, caption: str, pairs: pd.DataFrame, page: str, leading: list[str]) -> Table:
    links = [
        Markup('<a href="{}{}">plot</a>').format("../" * page.count("/"), pair_path(report, method, opponent))
        for method, opponent in zip(pairs["method"], pairs["opponent"], strict=True)
    ]
    show = [*leading, "chains", "difference", "difference_interval", "p_holm", "wins", "ties", "losses"]
    if (pairs["p_holm"] < ALPHA).sum() > pairs["winner"].fillna("").astype(bool).sum():  # a lead that does not hold
        show.insert(show.index("wins"), "winner")
    columns = {**columns_of(pairs), "scatter": links}
    return Table(caption, columns, [*show, "chains_needed", "scatter"], report.csv("pairs"), grouped_by="method")


def _duels(report: Report) -> dict[str, dict[str, object]]:
    """For each pair from both sides: the result in words, and the chains that each wins by most."""
    evaluation, measure = report.evaluation, report.category.headline
    values = np.where(evaluation.eligible, evaluation.scores.values[measure.name], np.nan)
    rows = dict(zip(evaluation.scores.methods, values, strict=True))

    def largest(method: str, opponent: str) -> list[tuple[int, int]]:
        lead = np.nan_to_num(measure.sign * (rows[method] - rows[opponent]))
        won = np.flatnonzero((lead > TIE) & (lead >= np.partition(lead, -min(_EXTREMES, len(lead)))[-_EXTREMES:].min()))
        chains = won[np.argsort(-lead[won], kind="stable")][:_EXTREMES]
        return list(zip(chains.tolist(), whole(measure.sign * lead[chains]).tolist(), strict=True))

    pairs = report.evaluation.duels.to_dict("records")
    wins = {
        (pair["method"], pair["opponent"]): largest(pair["method"], pair["opponent"])
        for pair in pairs
        if pair["chains"]
    }
    return {
        f"{pair['method']}/{pair['opponent']}": {
            "words": duel(report.evaluation, pair),
            "wins": wins.get((pair["method"], pair["opponent"]), []),
            "losses": [(chain, -gap) for chain, gap in wins.get((pair["opponent"], pair["method"]), [])],
        }
        for pair in pairs
    }


def pages(report: Report) -> Iterator[Page]:
    evaluation, pairs, measure = report.evaluation, report.pairs, report.category.headline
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
    duels = report.evaluation.duels.assign(
        place=report.evaluation.duels["method"].map(places), lead=measure.sign * report.evaluation.duels["difference"]
    )
    ahead = duels[(duels["lead"] > 0) | (~(duels["lead"].abs() > 0) & (duels.index < len(pairs)))]
    caption = (
        f"Each pair on its own common {targets}, with the method that is ahead first. The p-value is that of a paired "
        f"t-test, with Holm's correction for {words.counted(tested, 'pair')}. “{targets.capitalize()} needed” would "
        f"let one such test, uncorrected, find a true difference of this size {POWER:.0%} of the time."
    )
    table = pairs_table(
        report, caption, ahead.sort_values(["place", "lead"], kind="stable"), path, ["method", "opponent"]
    )
    verdicts = _duels(report)
    data = f"{report.category.name}-duels"
    report.release.outputs.append(Output(f"chains/{data}.js", partial(packed, data, verdicts, {})))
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
        "duels": data,
    }
    context = {"methods": methods, "scatter": scatter, "config": script_json(config)}
    yield Page(path, _TITLE, [table], lead, "compare.html", context)
