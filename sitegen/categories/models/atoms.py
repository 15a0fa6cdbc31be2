"""A chain as one block of coordinates: 14 places for each residue, in the order that AlphaFold calls atom14."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Codes, Flags, Floats, Integers
from sitegen.common.sequences import BACKBONE

if TYPE_CHECKING:  # scoring arrays need not load the readers of files
    from sitegen.structures.chain import ProteinChain

SIDE_CHAINS = {
    "A": "CB",
    "C": "CB SG",
    "D": "CB CG OD1 OD2",
    "E": "CB CG CD OE1 OE2",
    "F": "CB CG CD1 CD2 CE1 CE2 CZ",
    "G": "",
    "H": "CB CG ND1 CD2 CE1 NE2",
    "I": "CB CG1 CG2 CD1",
    "K": "CB CG CD CE NZ",
    "L": "CB CG CD1 CD2",
    "M": "CB CG SD CE",
    "N": "CB CG OD1 ND2",
    "P": "CB CG CD",
    "Q": "CB CG CD OE1 NE2",
    "R": "CB CG CD NE CZ NH1 NH2",
    "S": "CB OG",
    "T": "CB OG1 CG2",
    "V": "CB CG1 CG2",
    "W": "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2",
    "Y": "CB CG CD1 CD2 CE1 CE2 CZ OH",
}
# Neighbours in the lists above whose names a file may give either way round.
SYMMETRIC = {
    "D": "OD1 OD2",
    "E": "OE1 OE2",
    "F": "CD1 CD2 CE1 CE2",
    "L": "CD1 CD2",
    "R": "NH1 NH2",
    "V": "CG1 CG2",
    "Y": "CD1 CD2 CE1 CE2",
}
PLACES = 14
CA = BACKBONE.index("CA")
ALPHA_STEP = 3.8  # Å between neighbouring Cα


def atom_names(letter: str) -> list[str]:
    """A residue that is none of the twenty has only its backbone."""
    return [*BACKBONE, *SIDE_CHAINS.get(letter, "").split()]


def _tables() -> tuple[NDArray[np.bytes_], Integers]:
    """By a residue's letter and an atom's place: its name, if it has one; and the place that it may be swapped with."""
    names, twins = np.zeros((256, PLACES), "S4"), np.tile(np.arange(PLACES), (256, 1))
    for code in range(256):
        own = atom_names(chr(code))
        names[code, : len(own)] = own
        for first in map(own.index, SYMMETRIC.get(chr(code), "").split()[::2]):
            twins[code, first : first + 2] = first + 1, first
    return names, twins


NAMES, TWINS = _tables()


class Chain(NamedTuple):
    """A structure or a model, laid along the structure's sequence. The chains of a complex lie end to end."""

    letters: Codes  # ASCII
    positions: Floats  # (residues, PLACES, 3), with NaN for an atom that is not there

    @property
    def present(self) -> Flags:
        """(residues, PLACES): the atoms that are there."""
        return ~np.isnan(self.positions[:, :, 0])


def lay_out(letters: Codes, residues: Integers, names: NDArray[np.bytes_], positions: Floats) -> Chain:
    """From a list of atoms, each with its residue's index. Those that the standard residue lacks are left out."""
    wanted, given = NAMES.view(np.uint32).take(letters[residues], axis=0), names.astype("S4").view(np.uint32)
    atoms, places = np.divmod(np.flatnonzero((wanted == given[:, None]) & (wanted > 0)), PLACES)
    sources = np.full((len(letters), PLACES), -1)  # which leads to a last row of NaN
    sources[residues[atoms], places] = atoms
    return Chain(letters, np.append(positions, [[np.nan] * 3], axis=0).take(sources, axis=0))


def laid_out(chain: "ProteinChain") -> Chain:
    return lay_out(np.frombuffer(chain.sequence.encode(), np.uint8), chain.positions, chain.atom_names, chain.xyz)


def joined(chains: Iterable[Chain]) -> Chain:
    """End to end."""
    return Chain(*map(np.concatenate, zip(*chains, strict=True)))


def steps_between(alphas: Floats) -> Floats:
    steps: Floats = np.linalg.norm(np.diff(alphas, axis=0), axis=1)
    return steps[~np.isnan(steps)]


def other_unit(alphas: Floats) -> str:
    """Its name, if they are not in Å. An untrained network's chain may be of any size, but its steps are uneven."""
    steps = steps_between(alphas)
    for unit, size in (("nanometres", 10), ("picometres", 0.01)):
        if len(steps) >= 10 and np.mean(np.abs(steps * size - ALPHA_STEP) < 0.5) > 0.75:
            return unit
    return ""
