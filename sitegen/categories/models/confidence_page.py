"""How well the confidence that methods write into their models foretells each residue's lDDT."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from sitegen.categories.models.accuracy_page import compared, others_apart
from sitegen.categories.models.confidence import RIGHT_RESIDUE
from sitegen.common.arrays import Integers, ratio
from sitegen.figures.methods import lines
from sitegen.figures.theme import axis, diagonal, figure
from sitegen.ranking.method_profiles import own_chains
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Page, Text, needs

if TYPE_CHECKING:
    from sitegen.categories.models.pages import ModelReport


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


def page(report: "ModelReport") -> Page:
    methods, chains = compared(report)
    declaring = [method for method in methods if report.evaluation.methods[method].about.confidence]
    blocks = list(report.release.content("models/confidence.md"))
    if declaring and len(chains):
        measures = [report.category.headline, report.category.by_name["confidence_auc"]]
        caption = (
            f"How well confidence tells right residues from wrong ones, on the same {report.chains(len(chains))}. "
            "Guessing gives 0.5, and 1 is perfect. A dash means that all residues were right, or all wrong."
        )
        table = report.evaluation.means(declaring, chains, measures)[["method", "chains", "confidence_auc"]]
        blocks.append(report.table("confidence", caption, table))
        blocks += _calibration(report, declaring, chains, "calibration")
    else:
        blocks.append(needs('a method in the headline ranking that declares confidence = "plddt" or "angstrom"'))
    blocks += others_apart(report, methods)
    return Page(f"{report.folder}confidence.html", "Confidence", blocks, "Do the methods know where they are wrong?")


def of_method(report: "ModelReport", method: int) -> Iterator[Block]:
    if report.evaluation.methods[method].about.confidence:
        own = report.evaluation.own_means.set_index("method")["confidence_auc"]
        area = words.number(own[report.scores.methods[method]], ".3f")
        yield Heading("Its confidence", "confidence")
        yield Text(
            f"On its own ranked chains, its confidence AUC is {area}.",
            ("What that means", f"{report.folder}confidence.html"),
        )
        stem = report.method_pages[report.scores.methods[method]].removeprefix(report.folder).removesuffix(".html")
        yield from _calibration(report, [method], own_chains(report.evaluation, method), f"{stem}/calibration")


def _calibration(report: "ModelReport", methods: Sequence[int], chains: Integers, name: str) -> Iterator[Block]:
    for kind, scale in SCALES.items():
        declaring = [method for method in methods if report.evaluation.methods[method].about.confidence == kind]
        if not declaring:
            continue
        table = pd.concat([_binned(report, method, chains, scale) for method in declaring])
        data = lines(table, report.styles, "stated_confidence", "residue_lddt_ca")
        x, y = axis(scale.title, rangemode="tozero"), axis("Mean Cα lDDT of those residues", range=[0, 102])
        drawn = figure(data, x, y, shapes=[diagonal(0, 100)] if kind == "plddt" else [], showlegend=len(methods) > 1)
        caption = (
            f"Residues grouped by the confidence that their model states, against their true lDDT. {scale.reading}"
        )
        yield report.plot(f"{name}_{kind}", caption, drawn, table)


def _binned(report: "ModelReport", method: int, chains: Integers, scale: Scale) -> pd.DataFrame:
    confidence, lddt_ca, _ = report.scores.confidences(method, chains)
    known = ~np.isnan(confidence) & ~np.isnan(lddt_ca)
    stated, true = np.abs(confidence[known]), lddt_ca[known]
    bins = np.searchsorted(scale.edges, stated, "right")
    residues = np.bincount(bins)
    table = pd.DataFrame(
        {
            "method": report.scores.methods[method],
            "residues": residues,
            "stated_confidence": ratio(np.bincount(bins, stated), residues),
            "residue_lddt_ca": ratio(np.bincount(bins, true), residues),
            "right_residues": ratio(100 * np.bincount(bins, true >= RIGHT_RESIDUE), residues),
        }
    )
    return table[residues > 0]
