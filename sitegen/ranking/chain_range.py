"""A range of a snapshot's chains, whose residues lie end to end."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Integers, block_bounds
from sitegen.common.parallel import in_threads
from sitegen.snapshot.model import Chains, Track

Result = TypeVar("Result")


class ChainRange:
    def __init__(self, chains: Chains, start: int, stop: int) -> None:
        self.chains, self.start, self.stop = chains, start, stop
        self.span: slice | Integers = slice(start, stop)
        self.numbers: Sequence[int] = range(start, stop)
        self.lengths = self.lengths_in(chains.sequence)

    def lengths_in(self, track: Track) -> Integers:
        return np.diff(track.offsets[self.start : self.stop + 1])

    def values_in(self, track: Track) -> NDArray[Any]:
        return track.span(self.start, self.stop)

    def spread(self, track: Track, fill: float) -> NDArray[Any]:
        """A value for every residue, with `fill` in the chains that the track lacks."""
        values, present = self.values_in(track), self.lengths_in(track) > 0
        if present.all():
            return values
        laid = np.full(self.lengths.sum(), fill, np.result_type(values, fill))
        laid[np.repeat(present, self.lengths)] = values
        return laid


class ChainChoice(ChainRange):
    """Any chains, whose residues are laid end to end on request."""

    def __init__(self, chains: Chains, numbers: Integers) -> None:
        self.chains, self.span, self.numbers, self._chosen = chains, numbers, numbers.tolist(), numbers
        self.lengths = self.lengths_in(chains.sequence)

    def lengths_in(self, track: Track) -> Integers:
        return track.offsets[self._chosen + 1] - track.offsets[self._chosen]

    def values_in(self, track: Track) -> NDArray[Any]:
        return track.take(self._chosen).values


def for_each_range(chains: Chains, work: Callable[[ChainRange], Result]) -> Iterator[Result]:
    """On several threads, which may share arrays, since each range writes to columns of its own."""
    return in_threads(work, (ChainRange(chains, *bounds) for bounds in block_bounds(chains.sequence.offsets)))
