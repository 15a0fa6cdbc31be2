"""The local distance difference test (Mariani et al. 2013), without its checks of stereochemistry."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.models.atoms import PLACES, SIDE_CHAINS, TWINS, Chain
from sitegen.categories.models.neighbours import OWN_COLUMN, Indices, neighbours_within
from sitegen.common.arrays import Flags, Floats, Integers, ratio
from sitegen.common.compiling import compiled
from sitegen.common.sequences import BACKBONE

RADIUS = 15.0  # Å
TOLERANCES = (0.5, 1.0, 2.0, 4.0)  # Å
LANES = 16  # atoms that the widest vector units take at once

# Single precision holds a distance to 0.00001 Å, a hundredth of what a file gives, and is twice as fast.
Points = NDArray[np.float32]  # (3, atoms), and then LANES of NaN
Counts = NDArray[np.int32]

_IS_STANDARD = np.isin(np.arange(256), [ord(letter) for letter in SIDE_CHAINS])


class Distances(NamedTuple):
    """For each residue: the distances that its atoms take part in, and how many tolerances those keep in all."""

    pairs: Floats
    kept: Floats

    @property
    def by_residue(self) -> Floats:
        return ratio(100 * self.kept, len(TOLERANCES) * self.pairs)

    @property
    def pooled(self) -> float:
        pairs = float(self.pairs.sum())
        return 100 * float(self.kept.sum()) / (len(TOLERANCES) * pairs) if pairs else math.nan


class DistanceTest:
    """Some atoms of a structure, made ready once for all its models."""

    def __init__(self, structure: Chain, counted: Flags, groups: Integers | None = None) -> None:
        """`counted` is (residues, PLACES), and picks at least one atom.

        Pairs within a residue never count. `groups` gives each residue a number from 0, such as its chain's, and
        then pairs within a group do not count either.
        """
        self.letters = structure.letters
        self.counted = np.flatnonzero(counted)
        order, self.runs = neighbours_within(RADIUS, structure.positions.reshape(-1, 3).take(self.counted, axis=0))
        self.places = self.counted[order]
        self.residues, within = np.divmod(self.places, PLACES)
        self.twin_places = self.residues * PLACES + TWINS[self.letters[self.residues], within]
        self.symmetric = np.flatnonzero(self.twin_places != self.places)
        self.in_side_chain = within >= len(BACKBONE)
        self.groups = np.zeros(len(order) + LANES, np.int32)
        self.groups[:-LANES] = self.residues if groups is None else groups[self.residues]
        self.observed = _points(structure.positions, self.places, self.counted)

    def of(self, model: Chain) -> Distances:
        """An atom that the model lacks keeps no distance. Where it has another amino acid, no side chain counts."""
        observed = self.observed
        differs = (model.letters != self.letters) & _IS_STANDARD[model.letters]
        if differs.any():
            observed = _without(observed, np.flatnonzero(differs[self.residues] & self.in_side_chain))
        predicted = _points(model.positions, self.places, self.counted)
        if len(self.symmetric):
            self._choose_names(observed, predicted, model)
        pairs, kept = _count_all(observed, predicted, self.groups, self.runs)
        return Distances(self._by_residue(pairs[:-LANES]), self._by_residue(kept[:-LANES]))

    def _choose_names(self, observed: Points, predicted: Points, model: Chain) -> None:
        """A residue's symmetric atoms swap names if that keeps more distances to the unambiguous atoms of others."""
        atoms, unambiguous = self.symmetric, _without(observed, self.symmetric)
        swapped = _points(model.positions, self.twin_places, self.counted)
        gains = _gains(atoms, observed, unambiguous, predicted, swapped, self.groups, self.runs)
        renamed = atoms[np.bincount(self.residues[atoms], gains)[self.residues[atoms]] > 0]
        predicted[:, renamed] = swapped[:, renamed]

    def _by_residue(self, counts: Counts) -> Floats:
        return np.bincount(self.residues, counts, len(self.letters)).astype(np.float64)


def _without(points: Points, atoms: Integers) -> Points:
    points = points.copy()
    points[:, atoms] = np.nan
    return points


@compiled()
def _points(positions: Floats, places: Integers, counted: Integers) -> Points:
    """Measured from the first of the `counted` that is there, which keeps their precision wherever they lie."""
    atoms = positions.reshape(-1, 3)
    first = 0
    while first < len(counted) - 1 and math.isnan(atoms[counted[first], 0]):
        first += 1
    points = np.full((3, len(places) + LANES), np.nan, np.float32)
    for axis in range(3):
        origin = np.rint(atoms[counted[first], axis])
        for atom, place in enumerate(places):
            points[axis, atom] = atoms[place, axis] - origin
    return points


# In the loops below every number is cast to 32 bits, or the compiler would widen it and halve the speed.


@compiled(leaf=True)
def _square(points: Points, j: int, x: float, y: float, z: float) -> float:
    dx, dy, dz = points[0, j] - x, points[1, j] - y, points[2, j] - z
    square: float = dx * dx + dy * dy + dz * dz
    return square


@compiled(leaf=True)
def _passed(square: float, model_square: float) -> np.int32:
    """At how many of the tolerances a distance is kept."""
    error = abs(math.sqrt(square) - math.sqrt(model_square))
    passed = np.int32(1) if error <= np.float32(TOLERANCES[3]) else np.int32(0)
    passed = np.int32(2) if error <= np.float32(TOLERANCES[2]) else passed
    passed = np.int32(3) if error <= np.float32(TOLERANCES[1]) else passed
    return np.int32(4) if error <= np.float32(TOLERANCES[0]) else passed


@compiled(leaf=True)
def _in_lanes(start: int, stop: int) -> tuple[np.uint32, np.uint32]:
    """A run, lengthened to whole vectors. Its last atoms would otherwise be taken one by one."""
    return np.uint32(start), np.uint32(start + (stop - start + LANES - 1) // LANES * LANES)


@compiled()
def _count_all(observed: Points, predicted: Points, groups: Indices, runs: Indices) -> tuple[Counts, Counts]:
    """For each atom, its pairs and the tolerances that they keep. A pair is met once, and credited to both."""
    pairs, kept = np.zeros(len(groups), np.int32), np.zeros(len(groups), np.int32)
    for i in range(len(runs)):
        x, y, z, group = observed[0, i], observed[1, i], observed[2, i], groups[i]
        u, v, w = predicted[0, i], predicted[1, i], predicted[2, i]
        own_pairs = own_kept = np.int32(0)
        for column in range(OWN_COLUMN, runs.shape[1]):
            stop = runs[i, column, 1]
            first, last = _in_lanes(max(runs[i, column, 0], i + 1), stop)
            for j in range(first, last):
                square = _square(observed, j, x, y, z)
                is_pair = (square <= np.float32(RADIUS**2)) & (groups[j] != group) & (np.int32(j) < stop)
                passed = _passed(square, _square(predicted, j, u, v, w))
                passed = passed if is_pair else np.int32(0)
                own_pairs, own_kept = np.int32(own_pairs + np.int32(is_pair)), np.int32(own_kept + passed)
                pairs[j] += np.int32(is_pair)
                kept[j] += passed
        pairs[i] += own_pairs
        kept[i] += own_kept
    return pairs, kept


@compiled()
def _gains(
    atoms: Integers, observed: Points, others: Points, named: Points, swapped: Points, groups: Indices, runs: Indices
) -> Counts:
    """For each of `atoms`, how many more tolerances its distances to `others` keep with its twin's name."""
    gains = np.zeros(len(atoms), np.int32)
    for index, i in enumerate(atoms):
        x, y, z, group = observed[0, i], observed[1, i], observed[2, i], groups[i]
        u, v, w, p, q, r = named[0, i], named[1, i], named[2, i], swapped[0, i], swapped[1, i], swapped[2, i]
        gain = np.int32(0)
        for column in range(runs.shape[1]):
            stop = runs[i, column, 1]
            first, last = _in_lanes(runs[i, column, 0], stop)
            for j in range(first, last):
                square = _square(others, j, x, y, z)
                is_pair = (square <= np.float32(RADIUS**2)) & (groups[j] != group) & (np.int32(j) < stop)
                as_named = _passed(square, _square(named, j, u, v, w))
                more = np.int32(_passed(square, _square(named, j, p, q, r)) - as_named)
                gain = np.int32(gain + (more if is_pair else np.int32(0)))
        gains[index] = gain
    return gains
