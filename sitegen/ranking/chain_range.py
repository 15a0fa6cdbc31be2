"""Some of a snapshot's chains, with their residues end to end."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Integers, block_bounds
from sitegen.common.parallel import in_threads
from sitegen.snapshot.model import Chains, Track

Result = TypeVar("Result")


class ChainRange:
    def __init__(self, chains: Chains, numbers: Integers) -> None:
        self.chains, self.numbers, self._chosen = chains, numbers.tolist(), numbers
        is_unbroken = len(numbers) and (np.diff(numbers) == 1).all()  # then no residue need be copied
        self.span: slice | Integers = slice(numbers[0], numbers[-1] + 1) if is_unbroken else numbers
        self.lengths = self.lengths_in(chains.sequence)

    def lengths_in(self, track: Track) -> Integers:
        return track.offsets[self._chosen + 1] - track.offsets[self._chosen]

    def values_in(self, track: Track) -> NDArray[Any]:
        if isinstance(self.span, slice):
            return track.span(self.span.start, self.span.stop)
        return track.take(self.span).values

    def spread(self, track: Track, fill: float) -> NDArray[Any]:
        """A value for every residue, with `fill` in the chains that the track lacks."""
        values, present = self.values_in(track), self.lengths_in(track) > 0
        if present.all():
            return values
        laid = np.full(self.lengths.sum(), fill, np.result_type(values, fill))
        laid[np.repeat(present, self.lengths)] = values
        return laid


def for_each_range(chains: Chains, work: Callable[[ChainRange], Result]) -> Iterator[Result]:
    """On several threads, which may share arrays, since each range writes to columns of its own."""
    bounds = block_bounds(chains.sequence.offsets)
    return in_threads(work, (ChainRange(chains, np.arange(start, stop)) for start, stop in bounds))
