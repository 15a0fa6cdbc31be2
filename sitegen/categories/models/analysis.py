"""The pages of analysis: right folds, identity and coverage; and how well confidence foretells lDDT."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv

from sitegen.categories.models.confidence import RIGHT_RESIDUE
from sitegen.categories.models.scoring import ModelScores
from sitegen.common.arrays import Floats, Integers, ratio
from sitegen.figures import theme
from sitegen.figures.methods import by_method, dots, lines
from sitegen.figures.theme import Figure, axis, axis_title, figure
from sitegen.ranking.method_profiles import own_chains
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Page, Pair, Text
from sitegen.site.report import Report
from sitegen.snapshot.model import Predictions

IDENTITY_EDGES = (0, 30, 40, 50, 70, 90, 100)  # percent
_CONFIDENCE_AXES: dict[str, tuple[str, Sequence[float]]] = {  # the title, and the edges between the bins
    "plddt": ("pLDDT", range(10, 100, 10)),
    "angstrom": ("Expected error (Å)", (0.5, 1, 1.5, 2, 3, 4, 6, 8, 12)),
}


def accuracy_pages(report: Report) -> Iterator[Page]:
    """None, unless there is a headline ranking, whose methods and chains it shows."""
    evaluation, chains = report.evaluation, report.evaluation.headline_chains
    if not evaluation.headline or not len(chains):
        return
    methods = [evaluation.scores.methods.index(name) for name, _ in evaluation.headline.best_first]
    blocks = [
        *_right_folds(report, methods, chains),
        *_by_identity(report, methods),
        Heading("Complete, or accurate?", "coverage"),
        Text(
            "A method can make its models look accurate by leaving out the hard parts. Coverage is the share of the "
            "chain that a model includes, and RMSD is the typical error of that part alone."
        ),
        _coverage(report, methods, chains),
        *report.caveats(),
    ]
    if others := [evaluation.methods[number].label for number in evaluation.entered if number not in methods]:
        sentence = f"This page compares the methods of the headline ranking. For {words.listed(others)}, see"
        blocks.append(Text(sentence, ("the methods' pages", f"{report.folder}methods.html")))
    lead = "How often the models have the right shape, and what they leave out."
    yield Page(f"{report.folder}accuracy.html", "Accuracy", blocks, lead, menu=("Analysis", "Accuracy"))


def of_method(report: Report, method: int) -> Iterator[Block]:
    chains = own_chains(report.evaluation, method)
    right = int((report.evaluation.scores.values["fold_correct"][method, chains] > 0).sum())
    yield Heading("Its models", "models")
    yield Text(f"It has the right fold for {right:,} of its {report.chains(len(chains))}.")
    yield _coverage(report, [method], chains)
    if report.evaluation.methods[method].about.confidence:
        yield Text("Its models state their", ("confidence", f"{report.folder}confidence.html"))


def _right_folds(report: Report, methods: list[int], chains: Integers) -> Iterator[Block]:
    right, total = (report.evaluation.scores.values["fold_correct"][methods][:, chains] > 0).sum(axis=1), len(chains)
    # Clopper and Pearson's interval, since a bootstrap would call a share of 0 or 100 certain.
    low = np.where(right > 0, betaincinv(right, total - right + 1, 0.025), 0)
    high = np.where(right < total, betaincinv(right + 1, total - right, 0.975), 1)
    names = report.evaluation.names(methods)
    table = pd.DataFrame({"method": names, "chains": total, "right_folds": right, "fold_correct": 100 * right / total})
    table = table.assign(share_from=100 * low, share_to=100 * high)
    yield Heading("How often is the fold right?", "folds")
    yield Text(
        "A model has the right fold if at least 30% of the chain's residues can be laid within 3.5 Å of their true "
        "places. That is a low bar: the core of the protein is recognisable, and the rest may be wrong."
    )
    styles = [report.styles[name] for name in names]
    drawn = dots(styles, table["fold_correct"], table["share_from"], table["share_to"], "Right folds (%)")
    drawn["layout"]["xaxis"]["range"] = [-2, 102]
    caption = f"The share of right folds among the same {report.chains(total)}. Each bar is an exact 95% interval."
    yield report.plot("right_folds", caption, drawn, table)


def _by_identity(report: Report, methods: list[int]) -> Iterator[Block]:
    """On the chains that all these methods modelled, whether ranked here or not."""
    evaluation, chains, headline = report.evaluation, report.snapshot.chains, report.category.headline
    common = np.flatnonzero(evaluation.scorable.predictions[methods].all(axis=0) & ~evaluation.copies)
    identity = np.full(evaluation.shape, np.nan)
    for method in methods:
        identity[method] = pd.to_numeric(own_column(evaluation.methods[method], "template_identity"), errors="coerce")
    of_templates = (~np.isnan(identity[methods][:, common])).any(axis=1).all()
    if not of_templates:
        identity[:] = chains.identity
    known = common[~np.isnan(identity[methods][:, common]).all(axis=0)]
    if not len(known):
        return
    relative = "template" if of_templates else "nearest known structure"
    yield Heading(f"Accuracy and the {relative}", "identity")
    text = f"Identity is the share of aligned residues that a chain has in common with its {relative}."
    if not of_templates:
        text += " That need not be the template, so these figures cannot show how much a close template helps."
    yield Text(text)
    name, labels = headline.name, [f"{low}–{high}" for low, high in pairwise(IDENTITY_EDGES)]
    bins = np.where(np.isnan(identity), -1, np.digitize(identity, IDENTITY_EDGES[1:-1]))
    table = pd.concat(
        evaluation.means([method], members, [headline]).assign(identity_range=label)
        for method in methods
        for number, label in enumerate(labels)
        if len(members := known[bins[method, known] == number])
    )[["identity_range", "method", "chains", name, f"{name}_se"]]
    by_range = (
        f"Mean {headline.plain} by identity, on the chains that all these methods modelled. Each bar is one standard "
        "error either way, and a pale point is a single chain."
    )
    if evaluation.of_other_kind[known].any():
        by_range += " Some of the chains are not ranked here."
    points = evaluation.scores.table({"identity": identity, name: evaluation.scores.values[name]}, known)
    points = points[points["method"].isin(evaluation.names(methods))]
    title, scale = f"Identity to the {relative} (%)", [-2, 102] if headline.unit == "%" else [-0.02, 1.02]
    scatter = _scatter(report, methods, known, identity, evaluation.scores.values[name])
    scattered = figure(scatter, axis(title), axis(axis_title(headline), range=scale))
    means = report.plot("by_identity", by_range, _means_figure(report, table, labels, title, scale), table)
    yield Pair([means, report.plot("identity", "The same, model by model. Choose one to see it.", scattered, points)])


def own_column(method: Predictions, name: str) -> NDArray[np.object_]:
    """The text of one of the user's columns in a method's table, for each chain of the snapshot."""
    assert method.chains is not None
    cells = np.full(len(method.chains), "", object)
    if name in method.own_columns:
        cells[method.facts.index] = method.facts[name].fillna("")
    return cells


def _means_figure(report: Report, table: pd.DataFrame, labels: list[str], title: str, scale: Sequence[float]) -> Figure:
    """Points side by side within each range. No line joins them, since a range may hold a single chain."""
    headline, methods, data = report.category.headline, list(by_method(table)), []
    for number, (name, rows) in enumerate(methods):
        style, mean, error = report.styles[name], rows[headline.name], rows[f"{headline.name}_se"]
        aside = 0.7 * ((number + 0.5) / len(methods) - 0.5)
        x = theme.numbers([labels.index(label) + aside for label in rows["identity_range"]])
        bars = theme.error_bars(mean, mean - error, mean + error, style.colour)
        trace = theme.series(style, x, mean, "markers", error_y=bars)
        trace["marker"]["opacity"] = [1 if count > 1 else 0.35 for count in rows["chains"]]
        trace["text"] = [words.counted(count, "chain") for count in rows["chains"]]
        trace["hovertemplate"] = f"{theme.text(style.label)}: %{{y:{headline.form}}} on %{{text}}<extra></extra>"
        data.append(trace)
    x_axis = axis(title, tickvals=list(range(len(labels))), ticktext=labels, range=[-0.5, len(labels) - 0.5])
    return figure(data, x_axis, axis(f"Mean {axis_title(headline)}", range=scale))


def _coverage(report: Report, methods: list[int], chains: Integers) -> Block:
    values = report.evaluation.scores.values
    points = _scatter(report, methods, chains, values["coverage"], values["rmsd"])
    x, y = axis("Coverage (%)", range=[0, 102]), axis("RMSD (Å)", rangemode="tozero")
    caption = (
        f"Coverage against RMSD, with a point for each model of {report.chains(len(chains))}. The best are at the "
        "lower right. Choose one to see it."
    )
    return report.plot("coverage", caption, figure(points, x, y, showlegend=len(methods) > 1), report.csv("scores"))


def _scatter(report: Report, methods: list[int], chains: Integers, x: Floats, y: Floats) -> list[theme.Trace]:
    """Both are by method and chain."""
    ids, data = [report.snapshot.chains.ids[chain] for chain in chains], []
    for method, name in zip(methods, report.evaluation.names(methods), strict=True):
        data.append(theme.chain_points(report.styles[name], ids, x[method, chains], y[method, chains]))
        label = theme.text(report.label(name))
        data[-1]["hovertemplate"] = f"<b>%{{text}}</b><br>{label}<br>%{{x:.1f}}, %{{y:.3~g}}<extra></extra>"
    return data


def confidence_pages(report: Report) -> Iterator[Page]:
    """None, unless a method that states a confidence has modelled a ranked chain."""
    evaluation, kinds = report.evaluation, [method.about.confidence for method in report.evaluation.methods]
    chains = {one: own for one in evaluation.entered if kinds[one] and len(own := own_chains(evaluation, one))}
    if not chains:
        return
    means = evaluation.own_means.sort_values("confidence_auc", ascending=False, kind="stable")
    table = means.loc[means["method"].isin(evaluation.names(list(chains))), ["method", "chains", "confidence_auc"]]
    caption = (
        "How well confidence tells right residues from wrong ones, on the ranked chains that each method modelled. "
        "Guessing gives 0.5, and 1 is perfect. A dash means that all residues were right, or all wrong."
    )
    if len({own.tobytes() for own in chains.values()}) > 1:
        caption += " The methods modelled different chains, so compare them with care."
    blocks = [*report.release.content("models/confidence.md"), report.table("confidence", caption, table)]
    for kind, (title, edges) in _CONFIDENCE_AXES.items():
        if binned := [_binned(report, method, own, edges) for method, own in chains.items() if kinds[method] == kind]:
            blocks.append(_calibration(report, kind, title, pd.concat(binned)))
    lead = "Do the methods know where they are wrong?"
    yield Page(f"{report.folder}confidence.html", "Confidence", blocks, lead, menu=("Analysis", "Confidence"))


def _calibration(report: Report, kind: str, title: str, table: pd.DataFrame) -> Block:
    data = lines(table, report.styles, "stated_confidence", "residue_lddt_ca")
    drawn = figure(data, axis(title, rangemode="tozero"), axis("Mean Cα lDDT of those residues", range=[0, 102]))
    caption = "Residues grouped by the confidence that their model states, against their true lDDT. "
    if kind == "plddt":
        drawn["layout"]["shapes"] = [theme.diagonal(0, 100)]
        caption += "On the dotted line a method is as sure as it should be; under it, too sure."
    else:
        caption += "The more steeply a line falls, the more the method's estimate tells."
    return report.plot(f"calibration_{kind}", caption, drawn, table)


def _binned(report: Report, method: int, chains: Integers, edges: Sequence[float]) -> pd.DataFrame:
    scores = cast(ModelScores, report.evaluation.scores)
    confidence, lddt_ca, _ = scores.confidences(method, chains)
    known = ~np.isnan(confidence) & ~np.isnan(lddt_ca)
    stated, true = np.abs(confidence[known]), lddt_ca[known]
    bins = np.searchsorted(edges, stated, "right")
    residues = np.bincount(bins)
    table = pd.DataFrame(
        {
            "method": scores.methods[method],
            "residues": residues,
            "stated_confidence": ratio(np.bincount(bins, stated), residues),
            "residue_lddt_ca": ratio(np.bincount(bins, true), residues),
            "right_residues": ratio(100 * np.bincount(bins, true >= RIGHT_RESIDUE), residues),
        }
    )
    return table[residues > 0]
