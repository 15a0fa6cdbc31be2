"""How well the confidence that methods write into their models foretells each residue's lDDT."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from sitegen.categories.models.confidence import RIGHT_RESIDUE
from sitegen.categories.models.scoring import ModelScores
from sitegen.common.arrays import ratio
from sitegen.figures.methods import lines
from sitegen.figures.theme import axis, diagonal, figure
from sitegen.ranking.method_profiles import own_chains
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Page, Text
from sitegen.site.report import Report


class Scale(NamedTuple):
    title: str
    edges: Sequence[float]  # between the bins
    reading: str


SCALES = {
    "plddt": Scale(
        "pLDDT",
        range(10, 100, 10),
        "On the dotted line a method is as sure as it should be; under it, too sure.",
    ),
    "angstrom": Scale(
        "Expected error (Å)",
        (0.5, 1, 1.5, 2, 3, 4, 6, 8, 12),
        "The more steeply a line falls, the more the method's estimate tells.",
    ),
}


def pages(report: Report) -> Iterator[Page]:
    """None, unless a method that states a confidence has modelled a ranked chain."""
    evaluation = report.evaluation
    methods = [
        one
        for one in evaluation.entered
        if evaluation.methods[one].about.confidence and len(own_chains(evaluation, one))
    ]
    if not methods:
        return
    means = evaluation.own_means
    table = means.loc[means["method"].isin(evaluation.names(methods)), ["method", "chains", "confidence_auc"]]
    caption = (
        "How well confidence tells right residues from wrong ones, on the ranked chains that each method modelled. "
        "Guessing gives 0.5, and 1 is perfect. A dash means that all residues were right, or all wrong."
    )
    if len({own_chains(evaluation, method).tobytes() for method in methods}) > 1:
        caption += " The methods modelled different chains, so compare them with care."
    blocks = [
        *report.release.content("models/confidence.md"),
        report.table("confidence", caption, table.sort_values("confidence_auc", ascending=False, kind="stable")),
        *_calibration(report, methods, "calibration"),
    ]
    lead = "Do the methods know where they are wrong?"
    yield Page(f"{report.folder}confidence.html", "Confidence", blocks, lead, menu=("Analysis", "Confidence"))


def of_method(report: Report, method: int) -> Iterator[Block]:
    if report.evaluation.methods[method].about.confidence:
        name = report.evaluation.methods[method].name
        area = words.number(report.evaluation.own_means.set_index("method")["confidence_auc"][name], ".3f")
        yield Heading("Its confidence", "confidence")
        yield Text(
            f"On its own ranked chains, its confidence AUC is {area}.",
            ("What that means", f"{report.folder}confidence.html"),
        )
        stem = report.method_pages[name].removeprefix(report.folder).removesuffix(".html")
        yield from _calibration(report, [method], f"{stem}/calibration")


def _calibration(report: Report, methods: Sequence[int], name: str) -> Iterator[Block]:
    for kind, scale in SCALES.items():
        declaring = [method for method in methods if report.evaluation.methods[method].about.confidence == kind]
        if not declaring:
            continue
        table = pd.concat([_binned(report, method, scale) for method in declaring])
        data = lines(table, report.styles, "stated_confidence", "residue_lddt_ca")
        x, y = axis(scale.title, rangemode="tozero"), axis("Mean Cα lDDT of those residues", range=[0, 102])
        drawn = figure(data, x, y, shapes=[diagonal(0, 100)] if kind == "plddt" else [], showlegend=len(methods) > 1)
        caption = (
            f"Residues grouped by the confidence that their model states, against their true lDDT. {scale.reading}"
        )
        yield report.plot(f"{name}_{kind}", caption, drawn, table)


def _binned(report: Report, method: int, scale: Scale) -> pd.DataFrame:
    scores = cast(ModelScores, report.evaluation.scores)
    confidence, lddt_ca, _ = scores.confidences(method, own_chains(report.evaluation, method))
    known = ~np.isnan(confidence) & ~np.isnan(lddt_ca)
    stated, true = np.abs(confidence[known]), lddt_ca[known]
    bins = np.searchsorted(scale.edges, stated, "right")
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
