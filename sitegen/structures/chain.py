"""One protein chain's heavy atoms, by position in its full sequence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.structures.alignment import Alignable
from sitegen.structures.residues import is_named

_MOST_BREAKS = 0.1  # for each residue


@dataclass(frozen=True, eq=False)
class ProteinChain:
    """The first model and first conformation, without OXT. Selenomethionine's SE is named SD."""

    name: str
    sequence: str
    numbers: NDArray[np.int64]  # for each position, the file's number; 0 where the residue has no atoms
    breaks: tuple[int, ...]  # positions, from 1, of residues that are not bonded to the next, though both have atoms
    # One row for each atom, in the order of the positions:
    positions: Integers  # from 0
    atom_names: NDArray[np.bytes_]  # S4
    xyz: Floats
    b_factors: NDArray[np.float32]

    def atom(self, name: str) -> Floats:
        """For each position, where its atom of this name is, or NaN."""
        found = np.flatnonzero(is_named(self.atom_names, name.encode()))
        xyz = np.full((len(self.sequence), 3), np.nan)
        xyz[self.positions[found]] = self.xyz[found]
        return xyz

    @cached_property
    def observed(self) -> Flags:
        """For each position, whether it has an alpha carbon."""
        observed = np.zeros(len(self.sequence), np.bool_)
        observed[self.positions[is_named(self.atom_names, b"CA")]] = True
        return observed

    @cached_property
    def alignable(self) -> Alignable:
        breaks = self.breaks
        if len(breaks) > _MOST_BREAKS * len(self.sequence):  # with such poor geometry, only the numbers tell of gaps
            breaks = tuple(at for at in breaks if self.numbers[at] != self.numbers[at - 1] + 1)
        return replace(Alignable.of(self.sequence, breaks), numbers=self.numbers, is_numbered=self.observed)


def breaks_between(places: Integers, bonded: Flags) -> tuple[int, ...]:
    """A chain's `breaks`, from its residues' positions. Elsewhere, the positions show the gap."""
    return tuple(int(places[at + 1]) for at in (~bonded).nonzero()[0].tolist() if places[at + 1] == places[at] + 1)
