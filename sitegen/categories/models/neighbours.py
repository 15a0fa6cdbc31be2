"""Finds the atoms and residues that lie near one another, in time that grows with their number and not its square."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.compiling import compiled

Indices = NDArray[np.int32]
Spheres = tuple[Floats, Floats, Integers, Indices]  # each residue's centre and radius; an order of them, and its runs

OWN_COLUMN = 4  # among an atom's nine runs; the later ones hold only atoms that come after it in the order


def neighbours_within(reach: float, points: Floats) -> tuple[Integers, Indices]:
    """An order of the points, and for each in that order nine runs (start, stop) that hold all within its reach.

    Space is cut into square columns, and the order is by column and then by height. One run is in the point's own
    column, and one in each of those around it. `points` is (at least one, 3), with no NaN.
    """
    x, y, z = points.T / (1.001 * reach)  # a little more, so that rounding loses no pair
    height = math.ceil(z.max() - z.min()) + 2.0
    row = height * (math.ceil(y.max() - y.min()) + 3)
    keys = np.floor(x) * row + np.floor(y) * height + z  # rises by 1 over the height of `reach`
    order, to_columns = keys.argsort(), [a * row + b * height for a in (-1, 0, 1) for b in (-1, 0, 1)]
    return order, _runs(keys[order], np.array(to_columns))


@compiled()
def _runs(keys: Floats, shifts: Floats) -> Indices:
    runs = np.empty((len(keys), len(shifts), 2), np.int32)
    for column, shift in enumerate(shifts):
        start = stop = 0
        for atom, key in enumerate(keys):
            while start < len(keys) and keys[start] < key + shift - 1:
                start += 1
            while stop < len(keys) and keys[stop] <= key + shift + 1:
                stop += 1
            runs[atom, column, 0], runs[atom, column, 1] = start, stop
    return runs


class ResiduePairs(NamedTuple):
    first: Integers  # the lower of the two indices
    second: Integers
    distances: Floats  # between their nearest atoms, in Å

    def only(self, chosen: Flags | Integers) -> "ResiduePairs":
        return ResiduePairs(self.first[chosen], self.second[chosen], self.distances[chosen])


def pairs_within(cutoff: float, positions: Floats, groups: Integers) -> ResiduePairs:
    """Those in different `groups`, such as chains. `positions` is (residues, atoms, 3), with NaN for an absent atom."""
    if np.isnan(positions).all():
        return ResiduePairs(np.arange(0), np.arange(0), np.empty(0))
    first, second, distances = _pairs(cutoff, positions, groups, spheres_within(cutoff, positions)).T.copy()
    return ResiduePairs(first.astype(np.int64), second.astype(np.int64), distances)


def spheres_within(cutoff: float, positions: Floats) -> Spheres:
    """For residues with at least one atom among them. The runs hold all those that may have atoms this near."""
    centres, radii = np.empty((len(positions), 3)), np.full(len(positions), -1.0)
    _fill_spheres(positions, centres, radii)
    residues = np.flatnonzero(radii >= 0)
    order, runs = neighbours_within(cutoff + 2 * radii.max(), centres[residues])
    return centres, radii, residues[order], runs


@compiled(leaf=True)
def _fill_spheres(positions: Floats, centres: Floats, radii: Floats) -> None:
    """A sphere around each residue's atoms. The radius stays as it is where there are none."""
    for residue, atoms in enumerate(positions):
        x = y = z = count = 0.0
        for atom in atoms:
            if not np.isnan(atom[0]):
                x, y, z, count = x + atom[0], y + atom[1], z + atom[2], count + 1
        centres[residue, 0], centres[residue, 1], centres[residue, 2] = x / count, y / count, z / count
        for atom in atoms:
            radii[residue] = np.fmax(radii[residue], np.sqrt(square_between(atom, centres[residue])))


@compiled()
def _pairs(cutoff: float, positions: Floats, groups: Integers, spheres: Spheres) -> Floats:
    centres, radii, order, runs = spheres
    found = [(0.0, 0.0, 0.0)]  # numba makes no array of an empty list
    for at, i in enumerate(order):
        for column in range(OWN_COLUMN, runs.shape[1]):
            for other in range(max(runs[at, column, 0], at + 1), runs[at, column, 1]):
                j = order[other]
                reach = cutoff + radii[j]
                if groups[i] != groups[j] and square_between(centres[i], centres[j]) <= (reach + radii[i]) ** 2:
                    distance = nearest_atoms(positions[i], positions[j], centres[j], reach)
                    if distance < cutoff:
                        found.append((float(min(i, j)), float(max(i, j)), distance))
    return np.array(found)[1:]


@compiled(leaf=True)
def nearest_atoms(one: Floats, other: Floats, centre: Floats, reach: float) -> float:
    """The distance to the `other` residue from those atoms of `one` that are within `reach` of the `centre`, if any."""
    least = np.inf
    for atom in one:
        if square_between(atom, centre) <= reach * reach:
            for place in range(len(other)):
                square = square_between(atom, other[place])
                least = square if square < least else least
    return float(np.sqrt(least))


@compiled(leaf=True)
def square_between(one: Floats, other: Floats) -> float:
    return float((one[0] - other[0]) ** 2 + (one[1] - other[1]) ** 2 + (one[2] - other[2]) ** 2)
