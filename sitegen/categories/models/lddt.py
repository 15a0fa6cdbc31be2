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
        return float(ratio(100 * self.kept.sum(), len(TOLERANCES) * self.pairs.sum()))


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
        both = observed, predicted
        pairs, kept = _count(np.arange(len(self.places)), both, both, self.groups, self.runs, True)
        return Distances(self._by_residue(pairs[:-LANES]), self._by_residue(kept[:-LANES]))

    def _choose_names(self, observed: Points, predicted: Points, model: Chain) -> None:
        """A residue's symmetric atoms swap names if that keeps more distances to the unambiguous atoms of others."""
        atoms, unambiguous = self.symmetric, (_without(observed, self.symmetric), predicted)
        swapped = _points(model.positions, self.twin_places, self.counted)
        _, as_named = _count(atoms, (observed, predicted), unambiguous, self.groups, self.runs, False)
        _, as_swapped = _count(atoms, (observed, swapped), unambiguous, self.groups, self.runs, False)
        gains = as_swapped[atoms] - as_named[atoms]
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


@compiled()
def _count(
    atoms: Integers,
    own: tuple[Points, Points],
    others: tuple[Points, Points],
    groups: Indices,
    runs: Indices,
    once: bool,
) -> tuple[Counts, Counts]:
    """For each atom, its pairs and the tolerances that they keep, once each of `atoms` is paired with the `others`.

    Both come as observed and as predicted. With `once`, an atom meets only those after it. Every number is cast to 32
    bits, or the compiler would widen it and halve the speed.
    """
    observed, predicted = others
    pairs, kept = np.zeros(len(groups), np.int32), np.zeros(len(groups), np.int32)
    for i in atoms:
        x, y, z, group = own[0][0, i], own[0][1, i], own[0][2, i], groups[i]
        u, v, w = own[1][0, i], own[1][1, i], own[1][2, i]
        own_pairs = own_kept = np.int32(0)
        for column in range(OWN_COLUMN if once else 0, runs.shape[1]):
            start, stop = max(runs[i, column, 0], i + 1 if once else 0), runs[i, column, 1]
            # The run is lengthened to whole vectors, or its last atoms would be taken one by one.
            for j in range(np.uint32(start), np.uint32(stop + (start - stop) % LANES)):
                dx, dy, dz = observed[0, j] - x, observed[1, j] - y, observed[2, j] - z
                du, dv, dw = predicted[0, j] - u, predicted[1, j] - v, predicted[2, j] - w
                square = dx * dx + dy * dy + dz * dz
                error = abs(math.sqrt(square) - math.sqrt(du * du + dv * dv + dw * dw))
                is_pair = (square <= np.float32(RADIUS**2)) & (groups[j] != group) & (np.int32(j) < stop)
                passed = np.int32(1) if error <= np.float32(TOLERANCES[3]) else np.int32(0)
                passed = np.int32(2) if error <= np.float32(TOLERANCES[2]) else passed
                passed = np.int32(3) if error <= np.float32(TOLERANCES[1]) else passed
                passed = np.int32(4) if error <= np.float32(TOLERANCES[0]) else passed
                passed = passed if is_pair else np.int32(0)
                own_pairs, own_kept = np.int32(own_pairs + np.int32(is_pair)), np.int32(own_kept + passed)
                pairs[j] += np.int32(is_pair)
                kept[j] += passed
        pairs[i] += own_pairs
        kept[i] += own_kept
    return pairs, kept
