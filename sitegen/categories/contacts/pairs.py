"""Scored pairs of residues, and the best of them in each range of separation."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats

RANGES = ("long", "medium", "short")
LEAST_SEPARATIONS = (24, 12, 6)
BLOCK = 250_000  # pairs that are handled at once

RANGE_BY_SEPARATION = np.array([sum(step < least for least in LEAST_SEPARATIONS) for step in range(25)], np.int8)


class Pairs(NamedTuple):
    """Positions count from 0, and a higher score is a surer contact."""

    i: NDArray[np.signedinteger[Any]]
    j: NDArray[np.signedinteger[Any]]
    score: Floats

    def take(self, which: NDArray[np.signedinteger[Any]] | Flags | slice) -> "Pairs":
        return Pairs(self.i[which], self.j[which], self.score[which])


NO_PAIRS = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))


def joined(parts: Sequence[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(NO_PAIRS, *parts, strict=True)))


def range_of(separations: NDArray[np.signedinteger[Any]]) -> NDArray[np.int8]:
    """Indices into RANGES; one past its end for residues that are too near in sequence to count."""
    return RANGE_BY_SEPARATION.take(separations, mode="clip")


def filled_side_up(matrix: NDArray[Any]) -> NDArray[Any]:
    """The matrix, or its transpose if only the lower triangle was filled in."""

    def is_blank(side: NDArray[Any]) -> bool:
        blank = side[0, -1]
        diagonals = (side.diagonal(step) for step in range(LEAST_SEPARATIONS[-1], len(side)))
        return all(((values == blank) | np.isnan(values)).all() for values in diagonals)

    return matrix.T if matrix.size and is_blank(matrix) and not is_blank(matrix.T) else matrix


def upper_triangle(size: int, rows: Callable[[int, int], NDArray[Any]]) -> Iterator[Pairs]:
    """A matrix's pairs, row by row, without those that are NaN. `rows(start, stop)` is asked for each row once."""
    step = max(1, BLOCK // max(1, size))
    for start in range(0, size, step):
        scores = rows(start, min(start + step, size))
        wanted = ~np.tri(len(scores), size, start, bool) & ~np.isnan(scores)
        i, j = np.nonzero(wanted)
        yield Pairs(i + start, j, scores[wanted].astype(np.float64, copy=False))


def best_by_range(pairs: Pairs, observed: Flags) -> list[Pairs]:
    """The top L pairs of each range, best first, ties as given, and i before j. L is the number of observed residues.

    Pairs with a residue that was not observed are dropped, and so are repeats, whichever way round they are written.
    """
    pairs = Pairs(np.minimum(pairs.i, pairs.j), np.maximum(pairs.i, pairs.j), pairs.score)
    is_kept = observed[pairs.i] & observed[pairs.j]
    keys = pairs.i.astype(np.int32, copy=False) * len(observed) + pairs.j
    in_order = np.sort(keys)
    if (in_order[1:] == in_order[:-1]).any():
        is_kept &= np.isin(np.arange(len(keys)), np.unique(keys, return_index=True)[1])
    order = np.argsort(-pairs.score, kind="stable")
    ranges = np.where(is_kept, range_of(pairs.j - pairs.i), len(RANGES))[order]
    return [pairs.take(order[ranges == index][: np.count_nonzero(observed)]) for index in range(len(RANGES))]
