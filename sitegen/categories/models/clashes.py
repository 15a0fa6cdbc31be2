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
    modelled, spheres = _spheres(model.positions)
    if not len(modelled):
        return math.nan
    following = np.full(len(model.letters), -1)  # the residue that a peptide bond may lead to
    following[modelled[:-1]] = modelled[1:]
    if chains is not None:
        following[chains != chains[following]] = -1
    order, runs = neighbours_within(2 * spheres[:, 3].max() + _FARTHEST_CLASH, spheres[modelled, :3].copy())
    clashes = _clashes(model.letters.copy(), model.positions, following, spheres, modelled[order], runs)
    return 100 * np.count_nonzero(clashes) / len(modelled)


@compiled(leaf=True)
def _square(one: Floats, i: int, other: Floats, j: int) -> float:
    dx, dy, dz = one[i, 0] - other[j, 0], one[i, 1] - other[j, 1], one[i, 2] - other[j, 2]
    square: float = dx * dx + dy * dy + dz * dz
    return square


@compiled()
def _spheres(positions: Floats) -> tuple[Integers, Floats]:
    """The residues that have atoms; and for every residue the centre and the radius of a sphere that holds them."""
    spheres, counts = np.zeros((len(positions), 4)), np.zeros(len(positions))
    for residue, atoms in enumerate(positions):
        for place in range(PLACES):
            if not math.isnan(atoms[place, 0]):
                counts[residue] += 1
                for axis in range(3):
                    spheres[residue, axis] += atoms[place, axis]
        for axis in range(3):
            spheres[residue, axis] /= counts[residue]
        for place in range(PLACES):
            if not math.isnan(atoms[place, 0]):
                spheres[residue, 3] = max(spheres[residue, 3], math.sqrt(_square(atoms, place, spheres, residue)))
    return np.flatnonzero(counts), spheres


@compiled()
def _clashes(
    letters: Codes, positions: Floats, following: Integers, spheres: Floats, residues: Integers, runs: Indices
) -> Flags:
    """For each residue, whether it has a clash. Only those whose spheres come near are compared."""
    clashes, atoms = np.zeros(len(letters), np.bool_), positions.reshape(-1, 3)
    for i in range(len(residues)):
        for column in range(OWN_COLUMN, runs.shape[1]):
            for j in range(max(runs[i, column, 0], i + 1), runs[i, column, 1]):
                first, second = min(residues[i], residues[j]), max(residues[i], residues[j])
                reach = spheres[second, 3] + _FARTHEST_CLASH
                if _square(spheres, first, spheres, second) >= (spheres[first, 3] + reach) ** 2:
                    continue
                for place in range(PLACES):
                    is_near = _square(atoms, first * PLACES + place, spheres, second) < reach**2
                    if is_near and _collides(letters, atoms, first, place, second, following[first] == second):
                        clashes[first] = clashes[second] = True
    return clashes


@compiled(leaf=True)
def _collides(letters: Codes, atoms: Floats, first: int, place: int, second: int, bonded: bool) -> bool:
    """Whether an atom of the first residue is too near to any of the second, which comes later in the sequence."""
    for other in range(PLACES):
        square = _square(atoms, first * PLACES + place, atoms, second * PLACES + other)
        if square < _FARTHEST_CLASH**2 and not (bonded and place == _C and other == _N):
            limit = _RADIUS_OF[letters[first], place] + _RADIUS_OF[letters[second], other] - OVERLAP
            if place == other == _SG and letters[first] == letters[second] == _CYSTEINE:
                limit = SHORTEST_DISULPHIDE
            if square < limit**2:
                return True
    return False
