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
    present = model.present
    modelled, atoms = np.flatnonzero(present.any(axis=1)), np.flatnonzero(present)
    if not len(modelled):
        return math.nan
    following = np.full(len(model.letters), -1)  # the residue that a peptide bond may lead to
    following[modelled[:-1]] = modelled[1:]
    if chains is not None:
        following[chains != chains[following]] = -1
    points = model.positions.reshape(-1, 3).take(atoms, axis=0)
    order, runs = neighbours_within(_FARTHEST_CLASH, points)
    clashes = _clashes(model.letters.copy(), following, atoms[order], points.take(order, axis=0), runs)
    return 100 * np.count_nonzero(clashes) / len(modelled)


@compiled()
def _clashes(letters: Codes, following: Integers, atoms: Integers, points: Floats, runs: Indices) -> Flags:
    """For each residue, whether it has a clash. `atoms` are numbered by residue and place."""
    clashes = np.zeros(len(letters), np.bool_)
    for i in range(len(atoms)):
        for column in range(OWN_COLUMN, runs.shape[1]):
            for j in range(max(runs[i, column, 0], i + 1), runs[i, column, 1]):
                dx, dy, dz = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1], points[i, 2] - points[j, 2]
                square = dx * dx + dy * dy + dz * dz
                if square >= _FARTHEST_CLASH**2:
                    continue
                first, place = divmod(min(atoms[i], atoms[j]), PLACES)
                second, other = divmod(max(atoms[i], atoms[j]), PLACES)
                limit = _RADIUS_OF[letters[first], place] + _RADIUS_OF[letters[second], other] - OVERLAP
                if place == other == _SG and letters[first] == letters[second] == _CYSTEINE:
                    limit = SHORTEST_DISULPHIDE
                is_peptide_bond = following[first] == second and place == _C and other == _N
                if square < limit**2 and first != second and not is_peptide_bond:
                    clashes[first] = clashes[second] = True
    return clashes
