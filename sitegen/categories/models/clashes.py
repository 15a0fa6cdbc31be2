"""The share of a model's residues that run into another residue."""

import math

import numpy as np

from sitegen.categories.models.atoms import NAMES, PLACES, Chain, atom_names
from sitegen.categories.models.neighbours import OWN_COLUMN, Spheres, spheres_within, square_between
from sitegen.common.arrays import Codes, Flags, Floats, Integers
from sitegen.common.compiling import compiled
from sitegen.common.sequences import BACKBONE

RADII = {"C": 1.70, "N": 1.55, "O": 1.52, "S": 1.80}  # Å
OVERLAP = 1.5  # Å that two atoms may overlap
SHORTEST_DISULPHIDE = 1.03  # Å

_N, _C, _SG = BACKBONE.index("N"), BACKBONE.index("C"), atom_names("C").index("SG")
_CYSTEINE = ord("C")
_FARTHEST_CLASH = 2 * max(RADII.values()) - OVERLAP
_RADIUS_OF = np.array([[RADII.get(name[:1].decode(), 0.0) for name in names] for names in NAMES.tolist()])


def clashing(model: Chain, chains: Integers | None = None) -> float:
    """In percent. For a complex, `chains` numbers each residue's chain, since no peptide bond joins two chains."""
    if not len(modelled := np.flatnonzero(model.present.any(axis=1))):
        return math.nan
    following = np.full(len(model.letters), -1)  # the residue that a peptide bond may lead to
    following[modelled[:-1]] = modelled[1:]
    if chains is not None:
        following[chains != chains[following]] = -1
    spheres = spheres_within(_FARTHEST_CLASH, model.positions)
    return 100 * np.count_nonzero(_clashes(model.letters.copy(), model.positions, following, spheres)) / len(modelled)


@compiled()
def _clashes(letters: Codes, positions: Floats, following: Integers, spheres: Spheres) -> Flags:
    """For each residue, whether it has one. The pairs are not listed, since in a collapsed model they are all near."""
    centres, radii, order, runs = spheres
    clashes = np.zeros(len(letters), np.bool_)
    for at in range(len(order)):
        for column in range(OWN_COLUMN, runs.shape[1]):
            for other in range(max(runs[at, column, 0], at + 1), runs[at, column, 1]):
                i, j = min(order[at], order[other]), max(order[at], order[other])
                reach = _FARTHEST_CLASH + radii[j]
                if square_between(centres[i], centres[j]) > (reach + radii[i]) ** 2:
                    continue
                for a in range(PLACES):
                    for b in range(PLACES if square_between(positions[i, a], centres[j]) <= reach**2 else 0):
                        limit = _RADIUS_OF[letters[i], a] + _RADIUS_OF[letters[j], b] - OVERLAP
                        if a == b == _SG and letters[i] == letters[j] == _CYSTEINE:
                            limit = SHORTEST_DISULPHIDE
                        is_peptide_bond = following[i] == j and a == _C and b == _N
                        if square_between(positions[i, a], positions[j, b]) < limit**2 and not is_peptide_bond:
                            clashes[i] = clashes[j] = True
    return clashes
