"""Structural class and secondary-structure content, observed against predicted, on the headline subset."""

import numpy as np
import pandas as pd

from sitegen.categories.secondary.catalogue import MEASURES
from sitegen.categories.secondary.measures.confusion import CLASSES, structural_class
from sitegen.categories.secondary.scoring import details
from sitegen.categories.secondary.states import HELIX, STRAND
from sitegen.common.arrays import Floats
from sitegen.ranking.evaluation import Evaluation

CLASS_COLUMNS = ("as_alpha", "as_beta", "as_alpha_beta", "as_other")


def _contents(evaluation: Evaluation) -> tuple[Floats, Floats]:
    """Observed and predicted residues, each as (state, method, chain)."""
    confusion = (
        details(evaluation).confusion[:, :, evaluation.headline_methods].take(evaluation.headline_chains, axis=-1)
    )
    return confusion.sum(axis=1, dtype=float), confusion.sum(axis=0, dtype=float)


def class_tables(evaluation: Evaluation) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Chains by observed and predicted class, and the errors in content; both by method."""
    observed, predicted = _contents(evaluation)
    names, kinds = evaluation.names(evaluation.headline_methods), len(CLASSES)
    cells = structural_class(observed) * kinds + structural_class(predicted)
    counts = np.concatenate([np.bincount(row, minlength=kinds**2).reshape(kinds, kinds) for row in cells])
    rows = {"method": np.repeat(np.array(names, object), kinds), "observed_class": CLASSES * len(names)}
    confusion = pd.DataFrame(rows | {"chains": counts.sum(axis=1)} | dict(zip(CLASS_COLUMNS, counts.T, strict=True)))
    excess = (100 * (predicted - observed) / observed.sum(axis=0)).mean(axis=-1)
    errors = "class_correct", "delta_h", "delta_e"
    means = evaluation.means(
        evaluation.headline_methods, evaluation.headline_chains, [MEASURES[name] for name in errors]
    )
    content = means[["method", *errors]].assign(excess_h=excess[HELIX], excess_e=excess[STRAND])
    return confusion, content


def content_by_chain(evaluation: Evaluation, method: int) -> pd.DataFrame:
    confusion = details(evaluation).confusion[:, :, method].take(evaluation.headline_chains, axis=-1)
    percent = 100 * confusion / confusion.sum(axis=(0, 1))
    observed, predicted = percent.sum(axis=1), percent.sum(axis=0)
    return pd.DataFrame(
        {
            "chain": evaluation.facts.index[evaluation.headline_chains],
            "helix_percent": observed[HELIX],
            "predicted_helix_percent": predicted[HELIX],
            "strand_percent": observed[STRAND],
            "predicted_strand_percent": predicted[STRAND],
        }
    )
