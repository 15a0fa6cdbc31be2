"""Structural class and secondary-structure content, observed against predicted, on the headline subset."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.secondary.catalogue import MEASURES
from sitegen.categories.secondary.measures import CLASSES, structural_class
from sitegen.categories.secondary.scoring import confusion_of
from sitegen.categories.secondary.states import HELIX, STRAND
from sitegen.figures.theme import (
    Style,
    axis,
    chain_points,
    diagonal,
    figure,
)
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Plot
from sitegen.site.report import Report

CLASS_COLUMNS = ("as_alpha", "as_beta", "as_alpha_beta", "as_other")


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    confusion, content = class_tables(report.evaluation)
    name, _ = headline.best_first[0]
    label, best = report.label(name), content.set_index("method").to_dict("index")[name]
    yield Finding(
        "Content",
        "The best methods missed the content of helix and of strand by under 6 points, about as spectroscopy does.",
        f"{label}, with the highest Q3, misses helix content by {words.number(best['delta_h'])} points and strand "
        f"content by {words.number(best['delta_e'])}.",
    )
    caption = (
        f"Errors in class and content on {report.chains_in(headline)}. An excess below zero means that too little is "
        "predicted."
    )
    yield report.table("content_errors", caption, content)
    yield _content_plot(report, name)
    yield Heading("Class", "class")
    observed = confusion[confusion["method"] == name]
    commonest = observed.iloc[observed["chains"].argmax()]
    yield Finding(
        "Class",
        "Predicted structure gave the class better than amino-acid composition does, whose limit was put at about 60%.",
        f"The methods sort {words.span(content['class_correct'].tolist(), '.0f')}% of chains into the right class. "
        f"Always answering “{commonest['observed_class']}” would get "
        f"{words.percent(100 * observed['chains'].max() / headline.size)}.",
    )
    caption = "Chains by observed class, and the class that each method's prediction gives them."
    yield report.table("classes", caption, confusion, grouped_by="method")


def class_tables(evaluation: Evaluation) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Chains by observed and predicted class, and the errors in content; both by method."""
    methods, chains = evaluation.headline_methods, evaluation.headline_chains
    matrices = np.stack([confusion_of(evaluation, method, chains) for method in methods], axis=2)
    observed, predicted = (matrices.sum(axis, dtype=float) for axis in (1, 0))  # (state, method, chain)
    names, kinds = evaluation.names(methods), len(CLASSES)
    cells = structural_class(observed) * kinds + structural_class(predicted)
    counts = np.concatenate([np.bincount(row, minlength=kinds**2).reshape(kinds, kinds) for row in cells])
    rows = {"method": np.repeat(np.array(names, object), kinds), "observed_class": CLASSES * len(names)}
    confusion = pd.DataFrame(rows | {"chains": counts.sum(axis=1)} | dict(zip(CLASS_COLUMNS, counts.T, strict=True)))
    excess = (100 * (predicted - observed) / observed.sum(axis=0)).mean(axis=-1)
    errors = "class_correct", "delta_h", "delta_e"
    means = evaluation.means(methods, chains, [MEASURES[name] for name in errors])
    content = means[["method", *errors]].assign(excess_h=excess[HELIX], excess_e=excess[STRAND])
    return confusion, content


def _content_plot(report: Report, method: str) -> Plot:
    evaluation, chains = report.evaluation, report.evaluation.headline_chains
    confusion = confusion_of(evaluation, evaluation.scores.methods.index(method), chains)
    percent = 100 * confusion / confusion.sum(axis=(0, 1))
    table, points = pd.DataFrame({"chain": evaluation.facts.index[chains]}), []
    for state, name, symbol in ((HELIX, "helix", "circle"), (STRAND, "strand", "square")):
        observed, predicted = percent[state].sum(axis=0), percent[:, state].sum(axis=0)
        table[f"{name}_percent"], table[f"predicted_{name}_percent"] = observed, predicted
        points.append(chain_points(Style(name.title(), f"var(--{name})"), table["chain"], observed, predicted, symbol))
    x, y = (axis(f"{side} content (%)", range=[-2, 102]) for side in ("Observed", "Predicted"))
    caption = (
        f"Helix and strand content of each chain, observed and as {report.label(method)} predicts it. The diagonal is "
        "right, and a point leads to its chain."
    )
    return report.plot("content", caption, figure(points, x, y, shapes=[diagonal(0, 100)], height=460), table)
