"""Scored pairs of residues, and their ranges of separation."""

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


def joined(parts: Sequence[Pairs]) -> Pairs:
    none = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    return Pairs(*map(np.concatenate, zip(none, *parts, strict=True)))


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
