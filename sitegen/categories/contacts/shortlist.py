"""Cuts a prediction of any size down to its best pairs, in one pass."""

import heapq
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.contacts.pairs import RANGE_BY_SEPARATION, RANGES, Pairs, joined, range_of
from sitegen.common.arrays import Flags, Floats
from sitegen.common.compiling import compiled

Positions = NDArray[np.int32]


def best_of(blocks: Iterable[Pairs], observed: Flags) -> list[Pairs]:
    """The top L pairs of each range, best first, ties as given, and i before j. L is the number of observed residues.

    Pairs with a residue that was not observed, or is at -1, are dropped. So are repeats, whichever way round.
    """
    seen, parts = np.zeros((len(observed), len(observed)), bool), []
    lowest = np.full(len(RANGES), -np.inf)  # in each range, a score that L pairs have reached
    for block in blocks:
        i, j = (np.ascontiguousarray(positions, np.int32) for positions in (block.i, block.j))
        parts.append(block.take(_contenders(i, j, np.ascontiguousarray(block.score), observed.copy(), seen, lowest)))
    kept = joined(parts)
    kept = Pairs(np.minimum(kept.i, kept.j), np.maximum(kept.i, kept.j), kept.score)
    order = np.argsort(-kept.score, kind="stable")
    ranges = range_of(kept.j - kept.i)[order]
    return [kept.take(order[ranges == index][: np.count_nonzero(observed)]) for index in range(len(RANGES))]


@compiled()
def _contenders(i: Positions, j: Positions, scores: Floats, observed: Flags, seen: Flags, lowest: Floats) -> Positions:
    """The rows of the pairs that were not `seen` before, and may be in their range's top L."""
    heaps = [[score] * observed.sum() for score in lowest]  # `lowest` follows them, and is quicker to look into
    rows, found = np.empty(len(i), np.int32), 0
    for row in range(len(i)):
        first, second = min(i[row], j[row]), max(i[row], j[row])
        if first < 0 or seen[first, second] or not (observed[first] and observed[second]):
            continue
        seen[first, second] = True
        index = RANGE_BY_SEPARATION[min(second - first, len(RANGE_BY_SEPARATION) - 1)]
        if index < len(RANGES) and (scores[row] > lowest[index] or lowest[index] == -np.inf):
            heapq.heapreplace(heaps[index], scores[row])
            lowest[index], rows[found] = heaps[index][0], row
            found += 1
    return rows[:found]
