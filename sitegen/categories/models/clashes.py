"""The share of a model's residues that run into another residue."""

import math

import numpy as np

from sitegen.categories.models.atoms import PLACES, Chain, atom_names
from sitegen.categories.models.neighbours import OWN_COLUMN, Indices, neighbours_within
from sitegen.common.arrays import Codes, Flags, Floats, Integers
from sitegen.common.compiling import compiled
from sitegen.common.sequences import BACKBONE

RADII = {"C": 1.70, "N": 1.55, "O": 1.52, "S": 1.80}  # Å
OVERLAP = 1.5  # Å that two atoms may overlap
SHORTEST_DISULPHIDE = 1.03  # Å

_N, _C, _SG = BACKBONE.index("N"), BACKBONE.index("C"), atom_names("C").index("SG")
_CYSTEINE = ord("C")
_FARTHEST_CLASH = 2 * max(RADII.values()) - OVERLAP


def _radii() -> Floats:
    """By a residue's letter and an atom's place."""
    radii = np.zeros((256, PLACES))
    for code, row in enumerate(radii):
        names = atom_names(chr(code))
        row[: len(names)] = [RADII[name[0]] for name in names]
    return radii


_RADIUS_OF = _radii()


def clashing(model: Chain, chains: Integers | None = None) -> float:
    """In percent. For a complex, `chains` numbers each residue's chain, since no peptide bond joins two chains."""
    modelled, centres, sizes = _spheres(model.positions)
    if not len(modelled):
        return math.nan
    following = np.full(len(model.letters), -1)  # the residue that a peptide bond may lead to
    following[modelled[:-1]] = modelled[1:]
    if chains is not None:
        following[chains != chains[following]] = -1
    order, runs = neighbours_within(2 * sizes.max() + _FARTHEST_CLASH, centres)
    clashes = _clashes(
        model.letters.copy(), model.positions, following, modelled[order], centres[order], sizes[order], runs
    )
    return 100 * np.count_nonzero(clashes) / len(modelled)


@compiled(leaf=True)
def _square(one: Floats, other: Floats) -> float:
    square: float = (one[0] - other[0]) ** 2 + (one[1] - other[1]) ** 2 + (one[2] - other[2]) ** 2
    return square


@compiled()
def _spheres(positions: Floats) -> tuple[Integers, Floats, Floats]:
    """The residues that have atoms, each with the centre and the radius of a sphere that holds them."""
    centres, sizes = np.zeros((len(positions), 3)), np.full(len(positions), -1.0)
    for residue, atoms in enumerate(positions):
        count = 0
        for atom in atoms:
            if not math.isnan(atom[0]):
                count += 1
                for axis in range(3):
                    centres[residue, axis] += (atom[axis] - centres[residue, axis]) / count
        for atom in atoms:
            if not math.isnan(atom[0]):
                sizes[residue] = max(sizes[residue], math.sqrt(_square(atom, centres[residue])))
    modelled = np.flatnonzero(sizes >= 0)
    return modelled, centres[modelled], sizes[modelled]


@compiled()
def _clashes(
    letters: Codes,
    positions: Floats,
    following: Integers,
    residues: Integers,
    centres: Floats,
    sizes: Floats,
    runs: Indices,
) -> Flags:
    """For each of `residues`, whether it has a clash. Only those whose spheres come near are compared."""
    clashes = np.zeros(len(residues), np.bool_)
    for i in range(len(residues)):
        for column in range(OWN_COLUMN, runs.shape[1]):
            for j in range(max(runs[i, column, 0], i + 1), runs[i, column, 1]):
                if _square(centres[i], centres[j]) < (sizes[i] + sizes[j] + _FARTHEST_CLASH) ** 2:
                    first, second = min(residues[i], residues[j]), max(residues[i], residues[j])
                    if _collide(letters, positions, first, second, following[first] == second):
                        clashes[i] = clashes[j] = True
    return clashes


@compiled(leaf=True)
def _collide(letters: Codes, positions: Floats, first: int, second: int, bonded: bool) -> bool:
    for place in range(PLACES):
        if math.isnan(positions[first, place, 0]):
            continue
        for other in range(PLACES):
            square = _square(positions[first, place], positions[second, other])
            if not square < _FARTHEST_CLASH**2 or (bonded and place == _C and other == _N):
                continue
            limit = _RADIUS_OF[letters[first], place] + _RADIUS_OF[letters[second], other] - OVERLAP
            if place == other == _SG and letters[first] == letters[second] == _CYSTEINE:
                limit = SHORTEST_DISULPHIDE
            if square < limit**2:
                return True
    return False
