"""Array types, and the operations that every measure needs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Codes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

BLOCK_RESIDUES = 250_000  # small enough to stay in the processor's cache


def block_bounds(offsets: Integers, residues: int = BLOCK_RESIDUES) -> Iterator[tuple[int, int]]:
    """Ranges of chains that hold about a block of residues each."""
    cuts = offsets.searchsorted(np.arange(0, offsets[-1], residues))
    return pairwise(np.unique([0, *cuts, len(offsets) - 1]).tolist())


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """A zero denominator makes a value undefined: NaN, never 0 or 1."""
    quotient: Floats = np.true_divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))
    return quotient


def run_sums(values: NDArray[Any], lengths: Integers, dtype: type[Any] = np.float64) -> NDArray[Any]:
    """Sums of consecutive runs along the last axis. Unlike `reduceat` alone, an empty run gives 0."""
    sums = np.zeros((*values.shape[:-1], len(lengths)), dtype)
    filled = lengths > 0
    if filled.any():
        sums[..., filled] = np.add.reduceat(values, (np.cumsum(lengths) - lengths)[filled], axis=-1, dtype=dtype)
    return sums


def from_tensor(values: Any) -> Any:
    """A tensor may be on a GPU, carry a gradient, or have a type that NumPy lacks. Anything else stays as it is."""
    return values.detach().cpu().double() if hasattr(values, "detach") else values
