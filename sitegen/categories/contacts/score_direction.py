"""Tells distances from scores. Ranked as scores, distances would put the farthest pairs first."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.contacts.pairs import LEAST_SEPARATIONS, Pairs

MAY_BE_DISTANCES = "its values may be distances, of which the lowest is the best, rather than scores."

_NEAREST = 2.0  # Å: no two residues are nearer, though some score in any real list is lower
_NEIGHBOURS = (3.0, 7.5)  # Å between consecutive residues, on Cα or Cβ
_SAMPLE = 3_000  # rows that stand for a whole list
_CLASHING = 0.01  # the share of pairs that a poor prediction may put nearer still
_FEWEST_STEPS = 10  # all upwards, that are no chance
_SEPARATIONS = (6, 9, 12, 24)  # the diagonals that stand for a whole matrix


def holds_distances(matrix: NDArray[Any]) -> bool:
    """Whether it has the shape that only a chain gives: neighbours a bond apart, and later residues farther."""
    near, far = _diagonals(matrix, [1]), _diagonals(matrix, _SEPARATIONS)
    if not _are_lengths(near) or not _are_lengths(far) or 2 * np.count_nonzero(near > 0) < len(near):
        return False
    near, far = near[near > 0], far[far > 0]
    step = np.median(near)
    return bool(_NEIGHBOURS[0] <= step <= _NEIGHBOURS[1] and np.median(far) > 1.3 * step)


def may_hold_distances(matrix: NDArray[Any]) -> bool:
    """Whether it could be distances in another unit, or with the neighbours blanked."""
    near, far = _diagonals(matrix, [1]), _diagonals(matrix, _SEPARATIONS)
    if not _are_lengths(far) or far.min() == far.max():
        return False
    far = far[far > 0]
    if 2 * np.count_nonzero(near > 0) <= len(near):
        return bool(far.min() >= _NEAREST)
    low, high = np.percentile(near[near > 0], [10, 90])
    is_cut_off = _NEAREST <= far.min() < far.max() and _NEIGHBOURS[0] <= low <= high <= _NEIGHBOURS[1]
    return bool(is_cut_off or (high < 3 * low and np.median(far) > 1.3 * high))


def _are_lengths(values: NDArray[np.float64]) -> bool:
    """Some are positive, and so are all but a mark for no value: 0, or one number such as -1."""
    return bool((values > 0).any() and len(np.unique(values[values < 0])) < 2)


def _diagonals(matrix: NDArray[Any], separations: Sequence[int]) -> NDArray[np.float64]:
    values = np.concatenate([matrix.diagonal(step) for step in separations], dtype=np.float64)
    return np.where(np.isinf(values), 0, values)[~np.isnan(values)]  # infinity too says "too far"


def may_list_distances(pairs: Pairs) -> bool:
    """Whether hardly a value is too low for a distance, and they are unsorted or grow with separation.

    The top of a real list of scores can be as high, but it comes best first and has no such trend.
    """
    if pairs.score.max() <= 1:
        return False
    step = 1 + len(pairs.score) // _SAMPLE
    scores, separations = pairs.score[::step], np.abs(pairs.j[::step] - pairs.i[::step])
    is_stated = (separations > 0) & (scores > 0)
    values, is_near = scores[is_stated], separations[is_stated] < LEAST_SEPARATIONS[1]
    if not _are_lengths(scores[separations > 0]) or values.min() == values.max():
        return False
    may_be_angstroms, may_be_nanometres = (np.mean(values < least) <= _CLASHING for least in (_NEAREST, _NEAREST / 10))
    is_unsorted = may_be_nanometres and (np.diff(pairs.score[pairs.i != pairs.j]) > 0).any()
    if is_unsorted and np.median(values) > 1:
        return True
    if not may_be_angstroms and not is_unsorted:
        return False
    if min(np.count_nonzero(is_near), np.count_nonzero(~is_near)) < 50:
        return False
    return bool(np.median(values[~is_near]) > 1.2 * np.median(values[is_near]))


def lists_lowest_first(pairs: Pairs) -> bool:
    """Programs list their best pairs first, so these values may be ranks, energies or p-values."""
    if pairs.score[0] >= pairs.score[-1]:
        return False
    steps = np.diff(pairs.score)
    return bool(steps.min() >= 0 and np.count_nonzero(steps) >= _FEWEST_STEPS)
