"""The pairs of residues in different chains that lie near each other."""

from typing import NamedTuple

import numpy as np

from sitegen.categories.models.neighbours import OWN_COLUMN, Indices, neighbours_within
from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.compiling import compiled


class ResiduePairs(NamedTuple):
    first: Integers  # the lower of the two indices
    second: Integers
    distances: Floats  # between their nearest atoms, in Å

    def only(self, chosen: Flags | Integers) -> "ResiduePairs":
        return ResiduePairs(self.first[chosen], self.second[chosen], self.distances[chosen])


def pairs_within(cutoff: float, positions: Floats, chains: Integers) -> ResiduePairs:
    """`positions` is (residues, atoms, 3), with NaN for an atom that is not there. `chains` is by residue."""
    centres, radii = _spheres(positions)
    residues = np.flatnonzero(radii >= 0)
    if not len(residues):
        return ResiduePairs(residues, residues, np.empty(0))
    order, runs = neighbours_within(cutoff + 2 * radii.max(), centres[residues])
    return ResiduePairs(*_pairs(cutoff, positions, chains, centres, radii, residues[order], runs))


@compiled()
def _spheres(positions: Floats) -> tuple[Floats, Floats]:
    """A sphere around each residue's atoms. The radius is -1 where it has none."""
    centres, radii = np.zeros((len(positions), 3)), np.full(len(positions), -1.0)
    for residue, atoms in enumerate(positions):
        x = y = z = count = 0.0
        for atom in range(len(atoms)):
            if not np.isnan(atoms[atom, 0]):
                x, y, z, count = x + atoms[atom, 0], y + atoms[atom, 1], z + atoms[atom, 2], count + 1
        if count:
            x, y, z, farthest = x / count, y / count, z / count, 0.0
            for atom in range(len(atoms)):
                square = (atoms[atom, 0] - x) ** 2 + (atoms[atom, 1] - y) ** 2 + (atoms[atom, 2] - z) ** 2
                if square > farthest:
                    farthest = square
            centres[residue, 0], centres[residue, 1], centres[residue, 2] = x, y, z
            radii[residue] = np.sqrt(farthest)
    return centres, radii


@compiled()
def _pairs(
    cutoff: float, positions: Floats, chains: Integers, centres: Floats, radii: Floats, order: Integers, runs: Indices
) -> tuple[Integers, Integers, Floats]:
    found = []
    for at in range(len(order)):
        i = order[at]
        for column in range(OWN_COLUMN, runs.shape[1]):
            for other in range(max(runs[at, column, 0], at + 1), runs[at, column, 1]):
                j = order[other]
                if chains[i] == chains[j]:
                    continue
                dx, dy, dz = centres[i, 0] - centres[j, 0], centres[i, 1] - centres[j, 1], centres[i, 2] - centres[j, 2]
                if dx * dx + dy * dy + dz * dz > (cutoff + radii[i] + radii[j]) ** 2:
                    continue
                distance = nearest_atoms(positions, i, j)
                if distance < cutoff:
                    found.append((min(i, j), max(i, j), distance))
    first, second, distances = np.empty(len(found), np.int64), np.empty(len(found), np.int64), np.empty(len(found))
    for row in range(len(found)):
        first[row], second[row], distances[row] = found[row]
    return first, second, distances


@compiled()
def nearest_atoms(positions: Floats, i: int, j: int) -> float:
    """The distance between two residues; infinite if one of them has no atom."""
    least = np.inf
    for a in range(positions.shape[1]):
        x, y, z = positions[i, a, 0], positions[i, a, 1], positions[i, a, 2]
        if not np.isnan(x):
            for b in range(positions.shape[1]):
                square = (positions[j, b, 0] - x) ** 2 + (positions[j, b, 1] - y) ** 2 + (positions[j, b, 2] - z) ** 2
                if square < least:
                    least = square
    return float(np.sqrt(least))
