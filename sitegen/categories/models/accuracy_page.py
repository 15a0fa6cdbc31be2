"""The share of right folds, accuracy against the identity to a known structure, and coverage against RMSD."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from sitegen.common.arrays import Floats, Integers
from sitegen.figures.methods import dots, lines
from sitegen.figures.theme import Figure, axis, axis_title, chain_points, figure, text
from sitegen.ranking.method_profiles import own_chains
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Page, Pair, Text, needs

if TYPE_CHECKING:
    from sitegen.categories.models.pages import ModelReport

IDENTITY_EDGES = (0, 30, 40, 50, 70, 90, 100)  # percent


def page(report: "ModelReport") -> Page:
    methods, chains = compared(report)
    blocks: list[Block] = [needs("a ranked chain that the methods have in common")]
    if len(chains):
        blocks = [
            *_right_folds(report, methods, chains),
            *_by_identity(report, methods),
            *_coverage(report, methods, chains),
            *report.front_notes(),
            *others_apart(report, methods),
        ]
    lead = (
        "How often the models have the right shape, how much they gain from a close relative, and what they leave out."
    )
    return Page(f"{report.folder}accuracy.html", "Accuracy", blocks, lead)


def compared(report: "ModelReport") -> tuple[list[int], Integers]:
    """The headline's methods, best first, and its chains."""
    evaluation = report.evaluation
    order = [name for name, _ in evaluation.headline.best_first] if evaluation.headline else []
    return [report.scores.methods.index(name) for name in order], evaluation.headline_chains


def others_apart(report: "ModelReport", methods: Sequence[int]) -> Iterator[Block]:
    if others := [number for number in report.evaluation.entered if number not in methods]:
        names = words.listed([report.label(name) for name in report.evaluation.names(others)])
        link = "the methods' pages", f"{report.folder}methods.html"
        yield Text(
            f"This page compares the methods of the headline ranking, on the same chains. For {names}, see", link
        )


def of_method(report: "ModelReport", method: int) -> Iterator[Block]:
    chains = own_chains(report.evaluation, method)
    right = int((report.scores.values["fold_correct"][method, chains] > 0).sum())
    yield Heading("Its models", "models")
    yield Text(f"It has the right fold for {right:,} of its {report.chains(len(chains))}.")
    caption = "Coverage against RMSD, with a point for each ranked chain. The best models are at the lower right."
    plots = [report.plot("coverage", caption, _coverage_figure(report, [method], chains), report.scores_path)]
    if len(known := chains[~np.isnan(report.snapshot.chains.identity[chains])]):
        caption = f"{report.category.headline.plain} against the identity to the nearest known structure."
        plots.append(report.plot("identity", caption, _identity_figure(report, [method], known), _identities(report)))
    yield Pair(plots)


def _right_folds(report: "ModelReport", methods: list[int], chains: Integers) -> Iterator[Block]:
    right, total = (report.scores.values["fold_correct"][methods][:, chains] > 0).sum(axis=1), len(chains)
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


def _by_identity(report: "ModelReport", methods: list[int]) -> Iterator[Block]:
    """On the chains that all these methods modelled, whether ranked here or not."""
    chains, headline = report.snapshot.chains, report.category.headline
    common = report.evaluation.scorable.predictions[methods].all(axis=0) & ~chains.copies
    known = np.flatnonzero(common & ~np.isnan(chains.identity))
    yield Heading("How much does a close relative help?", "identity")
    unrelated = common & np.isnan(chains.identity) & chains.facts["novel"].to_numpy(bool, na_value=False)
    if unrelated.sum() == common.sum():
        yield Text("These methods modelled only chains with no known relative, so there is nothing to compare.")
        return
    if not len(known):
        yield needs("modelled chains with a known relative, and their percent identity to it in the column identity")
        return
    yield Text(
        "Identity is the share of aligned residues that a chain has in common with the nearest protein whose structure "
        "was known before. That protein need not be the template that a method used."
    )
    bins = np.searchsorted(IDENTITY_EDGES[1:-1], chains.identity[known], "right")
    groups = {f"{low}–{high}": known[bins == at] for at, (low, high) in enumerate(pairwise(IDENTITY_EDGES))}
    groups = {"None": np.flatnonzero(unrelated), **groups}
    table = pd.concat(
        report.evaluation.means(methods, members, [headline]).assign(identity_range=name)
        for name, members in groups.items()
        if len(members)
    )[["identity_range", "method", "chains", headline.name, f"{headline.name}_se"]]
    ticks = {name: f"{name}<br>({len(members):,})" for name, members in groups.items() if len(members)}
    x = axis("Identity (%), and number of chains", type="category", tickvals=list(ticks), ticktext=list(ticks.values()))
    data = lines(table, report.styles, "identity_range", headline.name)
    for trace in data:
        trace["hovertemplate"] = f"{trace['name']}: %{{y:{headline.form}}}<extra></extra>"
    means = figure(data, x | {"tickangle": 0}, axis(f"Mean {axis_title(headline)}", range=_scale(report)))
    scope = (
        "They include chains that this category does not rank. " if report.evaluation.of_other_kind[known].any() else ""
    )
    by_range = f"Mean {headline.plain} by identity, on the chains that all these methods modelled. {scope}".strip()
    by_chain = "The same, with a point for each model of a chain that has a known relative. Choose one to see it."
    yield Pair(
        [
            report.plot("by_identity", by_range, means, table),
            report.plot("identity", by_chain, _identity_figure(report, methods, known), _identities(report)),
        ]
    )


def _coverage(report: "ModelReport", methods: list[int], chains: Integers) -> Iterator[Block]:
    yield Heading("Complete, or accurate?", "coverage")
    yield Text(
        "A method can make its models look accurate by leaving out the hard parts. Coverage is the share of the chain "
        "that a model includes, and RMSD is the typical error of that part alone. The best models are at the "
        "lower right."
    )
    caption = f"Coverage against RMSD, with a point for each model of the same {report.chains(len(chains))}."
    yield report.plot(
        "coverage", f"{caption} Choose one to see it.", _coverage_figure(report, methods, chains), report.scores_path
    )


def _identities(report: "ModelReport") -> str:
    """The path of the numbers behind the figures of single chains' identities."""
    if report.csv("identity") not in report.release.data_files:
        name, identity = report.category.headline.name, report.snapshot.chains.identity
        columns = {"identity": np.broadcast_to(identity, report.evaluation.shape), name: report.scores.values[name]}
        table = report.scores.table(columns, np.flatnonzero(~np.isnan(identity)))
        report.data("identity", "Each model's headline score, and its chain's identity to a known structure.", table)
    return report.csv("identity")


def _scale(report: "ModelReport") -> list[float]:
    return [-2, 102] if report.category.headline.unit == "%" else [-0.02, 1.02]


def _identity_figure(report: "ModelReport", methods: list[int], chains: Integers) -> Figure:
    headline = report.category.headline
    identity = np.broadcast_to(report.snapshot.chains.identity, report.evaluation.shape)
    x, y = axis("Identity to the nearest known structure (%)"), axis(axis_title(headline), range=_scale(report))
    return _scatter(report, methods, chains, (identity, x), (report.scores.values[headline.name], y))


def _coverage_figure(report: "ModelReport", methods: list[int], chains: Integers) -> Figure:
    values = report.scores.values
    x, y = axis("Coverage (%)", range=[0, 102]), axis("RMSD (Å)", rangemode="tozero")
    return _scatter(report, methods, chains, (values["coverage"], x), (values["rmsd"], y))


def _scatter(
    report: "ModelReport",
    methods: list[int],
    chains: Integers,
    x: tuple[Floats, dict[str, object]],
    y: tuple[Floats, dict[str, object]],
) -> Figure:
    """Each axis comes with its values by method and chain."""
    ids = [report.scores.chains[chain] for chain in chains]
    data = []
    for method in methods:
        style = report.styles[report.scores.methods[method]]
        trace = chain_points(style, ids, x[0][method, chains], y[0][method, chains])
        trace["hovertemplate"] = f"<b>%{{text}}</b><br>{text(style.label)}<br>%{{x:.1f}}, %{{y:.3~g}}<extra></extra>"
        data.append(trace)
    return figure(data, x[1], y[1], showlegend=len(methods) > 1)
