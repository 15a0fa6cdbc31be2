"""Structural class and secondary-structure content, observed against predicted, on the headline subset."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import grid
from sitegen.categories.secondary.measures import CLASSES, structural_class
from sitegen.categories.secondary.scoring import confusion_of
from sitegen.categories.secondary.states import HELIX, STRAND
from sitegen.common.arrays import Floats
from sitegen.figures.theme import Style, axis, chain_points, diagonal, figure
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading
from sitegen.site.report import Report

CLASS_COLUMNS = ("as_alpha", "as_beta", "as_alpha_beta", "as_other")


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    methods, chains = report.evaluation.headline_methods, report.evaluation.headline_chains
    matrices = np.stack([confusion_of(report.evaluation, method, chains) for method in methods], axis=2)
    observed, predicted = (matrices.sum(axis, dtype=float) for axis in (1, 0))  # (state, method, chain)
    yield from _content(report, headline, *(100 * side / observed.sum(axis=0) for side in (observed, predicted)))
    yield Heading("Class", "class")
    kinds = len(CLASSES)
    cells = structural_class(observed) * kinds + structural_class(predicted)
    counts = np.concatenate([np.bincount(row, minlength=kinds**2).reshape(kinds, kinds) for row in cells])
    table = grid(method=headline.names, observed_class=CLASSES).assign(chains=counts.sum(axis=1))
    table[list(CLASS_COLUMNS)] = counts
    commonest = table.iloc[table["chains"].argmax()]
    yield Finding(
        "Class",
        "Predicted structure gave the class better than amino-acid composition does, whose limit was put at about 60%.",
        f"The methods sort {words.span(headline.summary['class_correct'].tolist(), '.0f')}% of chains into the right "
        f"class. Always answering “{commonest['observed_class']}” would get "
        f"{words.percent(100 * commonest['chains'] / headline.size)}.",
    )
    caption = "Chains by observed class, and the class that each method's prediction gives them."
    yield report.table("classes", caption, table, grouped_by="method")


def _content(report: Report, headline: Ranking, observed: Floats, predicted: Floats) -> Iterator[Block]:
    """From the percent of residues in each (state, method, chain)."""
    errors = {name: headline.summary[name] for name in ("class_correct", "delta_h", "delta_e")}
    excess = (predicted - observed).mean(axis=-1)
    content = pd.DataFrame({"method": headline.names, **errors, "excess_h": excess[HELIX], "excess_e": excess[STRAND]})
    method, _ = headline.best_first[0]
    label, best = report.label(method), headline.names.index(method)
    yield Finding(
        "Content",
        "The best methods missed the content of helix and of strand by under 6 points, about as spectroscopy does.",
        f"{label}, with the highest Q3, misses helix content by {words.number(errors['delta_h'][best])} points and "
        f"strand content by {words.number(errors['delta_e'][best])}.",
    )
    caption = (
        f"Errors in class and content on {report.chains_in(headline)}. An excess below zero means that too little is "
        "predicted."
    )
    yield report.table("content_errors", caption, content)
    table, points = pd.DataFrame({"chain": report.evaluation.facts.index[report.evaluation.headline_chains]}), []
    for state, name, symbol in ((HELIX, "helix", "circle"), (STRAND, "strand", "square")):
        seen, called = observed[state, best], predicted[state, best]
        table[f"{name}_percent"], table[f"predicted_{name}_percent"] = seen, called
        points.append(chain_points(Style(name.title(), f"var(--{name})"), table["chain"], seen, called, symbol))
    x, y = (axis(f"{side} content (%)", range=[-2, 102]) for side in ("Observed", "Predicted"))
    caption = (
        f"Helix and strand content of each chain, observed and as {label} predicts it. The diagonal is right, and a "
        "point leads to its chain."
    )
    yield report.plot("content", caption, figure(points, x, y, shapes=[diagonal(0, 100)], height=460), table)
