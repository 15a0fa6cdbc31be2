"""Array types, the operations that every measure needs, and arrays from outside: tensors and .npy files."""

import io
import tokenize
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from sitegen.common.files import DAMAGE

Codes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

BLOCK_RESIDUES = 250_000  # small enough to stay in the processor's cache
_LONGEST_HEADER = 1_000  # bytes; that of an array of numbers has 118

# What a damaged .npy or .npz can raise: its header is parsed as Python.
NUMPY_DAMAGE = (*DAMAGE, TypeError, IndexError, SyntaxError, tokenize.TokenError)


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


def read_npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the order is Fortran's, and the type. The stream is left at the first value."""
    is_first_version = npy.read_magic(stream) == (1, 0)
    length = stream.read(2 if is_first_version else 4)
    if (size := int.from_bytes(length, "little")) > _LONGEST_HEADER:  # NumPy would unpack all of it to see that
        raise ValueError(f"its header has {size:,} bytes")
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    return read_header(io.BytesIO(length + stream.read(size)))
