"""Measures of a confusion matrix: (observed state, predicted state, ...), for chains or for pooled sets alike."""

import numpy as np

from sitegen.categories.secondary.states import HELIX, LOOP, STRAND
from sitegen.common.arrays import Floats, Integers, ratio

CLASSES = ("all-alpha", "all-beta", "alpha/beta", "other")


def pooled_measures(matrix: Floats) -> dict[str, Floats]:
    """The measures that a set of chains takes from its summed matrix."""
    observed, predicted = matrix.sum(axis=1), matrix.sum(axis=0)
    total = observed.sum(axis=0)
    values = {"q3": ratio(100 * np.trace(matrix), total)}
    for state, letter in enumerate("hel"):
        right, seen, called = matrix[state, state], observed[state], predicted[state]
        values[f"q{letter}_obs"] = ratio(100 * right, seen)
        values[f"q{letter}_prd"] = ratio(100 * right, called)
        values[f"f1_{letter}"] = ratio(200 * right, seen + called)
        spread = np.sqrt(seen * called * (total - seen) * (total - called))
        values[f"c_{letter}"] = ratio(total * right - seen * called, spread)
    whole = _x_log_x(total)
    observed_entropy = whole - _x_log_x(observed).sum(axis=0)
    predicted_entropy = whole - _x_log_x(predicted).sum(axis=0)
    joint_entropy = whole - _x_log_x(matrix).sum(axis=0).sum(axis=0)  # an axis at a time rounds alike in any batch
    shared = np.maximum(observed_entropy + predicted_entropy - joint_entropy, 0)
    return values | {"info": ratio(shared, observed_entropy), "info_prd": ratio(shared, predicted_entropy)}


def _x_log_x(counts: Floats) -> Floats:
    product: Floats = counts * np.log(np.maximum(counts, 1))
    return product


def chain_measures(matrix: Floats) -> dict[str, Floats]:
    """The measures that a set of chains averages."""
    observed, predicted = matrix.sum(axis=1), matrix.sum(axis=0)
    total = observed.sum(axis=0)
    counts = {
        "bad": matrix[HELIX, STRAND] + matrix[STRAND, HELIX],
        "over": matrix[LOOP, HELIX] + matrix[LOOP, STRAND],
        "under": matrix[HELIX, LOOP] + matrix[STRAND, LOOP],
        "delta_h": abs(observed[HELIX] - predicted[HELIX]),
        "delta_e": abs(observed[STRAND] - predicted[STRAND]),
        "class_correct": np.where(structural_class(observed) == structural_class(predicted), total, 0),
    }
    return {name: ratio(100 * count, total) for name, count in counts.items()}


def structural_class(content: Floats) -> Integers:
    """An index into CLASSES from the residues in each state. Counts are compared, so no rounding moves a chain."""
    total = content.sum(axis=0)
    helix, strand = 100 * content[HELIX], 100 * content[STRAND]
    rules = [
        (helix > 45 * total) & (strand < 5 * total),
        (helix < 5 * total) & (strand > 45 * total),
        (helix > 30 * total) & (strand > 20 * total),
    ]
    alpha, beta, mixed = (rule & (total > 60) for rule in rules)
    return np.where(alpha, 0, np.where(beta, 1, np.where(mixed, 2, 3)))
