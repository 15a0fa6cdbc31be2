"""The measures of EVA's contact pages, for one chain, and the distances between its residues."""

from collections.abc import Callable, Iterator, Sequence
from math import nan
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.contacts.pairs import RANGES, Pairs, range_of, upper_triangle
from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.errors import InputError

if TYPE_CHECKING:  # arrays are scored without gemmi
    from sitegen.structures.chain import ProteinChain

# Takes two arrays of positions that broadcast against each other.
Distances: TypeAlias = Callable[[Integers, Integers], Floats]

CONTACT = 8.0  # Å
LONGEST_CHAIN = 10_000  # residues; the work grows with the square
TENTHS = np.arange(1, 11)  # the lengths of list at which precision is taken, in tenths of L
LISTS = {"l5": 2, "l2": 5, "l": 10}  # those that are measures
NAMES = [*(f"{name}_{length}" for name in RANGES for length in LISTS), "long_cov", "long_imp", "long_xd"]

_BIN_WIDTH = 4.0  # Å
_BIN_WEIGHTS = np.array([0, *(1 / np.arange(1, 16)), 0])  # Xd's, between a distance of 0 and those above 60 Å
_CONTACT_BINS = int(CONTACT / _BIN_WIDTH) + 1
_ROWS = 64  # of the distance matrix at once


class ContactMap:
    """One observed chain, against which any number of predictions are scored."""

    def __init__(self, observed: Flags, distances: Distances) -> None:
        self.observed, self.distances = observed, distances
        self.residues = int(np.count_nonzero(observed))
        self.list_lengths: Integers = np.maximum(1, (self.residues * TENTHS + 5) // 10)
        counts = np.zeros((len(RANGES) + 1, len(_BIN_WEIGHTS)), np.int64)
        positions = np.flatnonzero(observed)
        for start in range(0, len(positions), _ROWS):
            i, j = positions[start : start + _ROWS, None], positions[start:]
            cells = _bins(distances(i, j)) + range_of(j - i) * np.int8(len(_BIN_WEIGHTS))
            counts += np.bincount(cells.ravel(), minlength=counts.size).reshape(counts.shape)
        self.pairs: Integers = counts[:-1].sum(axis=1)  # by range
        self.contacts: Integers = counts[:-1, :_CONTACT_BINS].sum(axis=1)
        self._long_closeness = float((counts[0] * _BIN_WEIGHTS).sum())

    def score(self, best: Sequence[Pairs]) -> tuple[list[float], Floats]:
        """The measures in the order of NAMES, and the precision by range and TENTHS. `best` is from `best_of`."""
        distances = [self.distances(pairs.i, pairs.j) for pairs in best]
        hits = np.array([np.searchsorted(np.flatnonzero(one <= CONTACT), self.list_lengths) for one in distances])
        precision = 100 * hits / self.list_lengths
        precision[self.contacts == 0] = nan
        values = [row[tenths - 1] for row in precision.tolist() for tenths in LISTS.values()]
        contacts, pairs = int(self.contacts[0]), int(self.pairs[0])
        if not contacts:
            return [*values, nan, nan, nan], precision
        fifth = LISTS["l5"] - 1
        length = int(self.list_lengths[fifth])
        coverage = 100 * int(hits[0, fifth]) / contacts
        improvement = values[0] / (100 * contacts / pairs)
        closeness = float(_BIN_WEIGHTS[_bins(distances[0][:length])].sum())
        return [*values, coverage, improvement, 100 * (closeness / length - self._long_closeness / pairs)], precision


def _bins(distances: Floats) -> NDArray[np.int8]:
    """Bin b holds the distances above 4(b − 1) and at most 4b Å."""
    bins = np.minimum(distances / _BIN_WIDTH, len(_BIN_WEIGHTS) - 1)
    return np.ceil(bins, out=bins).astype(np.int8)


def check_structure(file: str, name: str, chain: "ProteinChain") -> None:
    if len(chain.sequence) > LONGEST_CHAIN:
        cause = f"chain {name} has {len(chain.sequence):,} residues; the limit for contacts is {LONGEST_CHAIN:,}."
        raise InputError.at(file, None, cause, "Split its structure into domains.")
    if len(chain.xyz) < 2 * np.count_nonzero(chain.observed):
        cause = f"the structure of {name} has little but Cα atoms, and contacts are between Cβ atoms."
        raise InputError.at(file, None, cause, "Give a structure with its backbone.")


def residue_points(chain: "ProteinChain") -> Floats:
    """By position; NaN where the residue was not observed."""
    is_glycine = np.frombuffer(chain.sequence.encode(), np.uint8) == ord("G")
    return beta_carbons(chain.atom("N"), chain.atom("CA"), chain.atom("C"), chain.atom("CB"), is_glycine)


def beta_carbons(n: Floats, ca: Floats, c: Floats, cb: Floats, is_glycine: Flags) -> Floats:
    """Each residue's Cβ, from atoms that are NaN where absent. Cα stands in for glycine's, and with no backbone."""
    points = np.where((is_glycine | np.isnan(ca[:, 0]))[:, None], ca, cb)
    missing = np.isnan(points[:, 0]) & ~np.isnan(ca[:, 0])
    if missing.any():
        n, ca, c = n[missing], ca[missing], c[missing]
        # The weights are trRosetta's (Yang et al. 2020), which most contact predictors were trained with.
        built = ca - 0.58273431 * np.cross(ca - n, c - ca) + 0.56802827 * (ca - n) - 0.54067466 * (c - ca)
        points[missing] = np.where(np.isnan(built), ca, built)
    return points


def pairs_by_nearness(distances: Distances, length: int) -> Iterator[Pairs]:
    """Those whose distance is known, which is their score once it is negated."""
    every = np.arange(length)
    return upper_triangle(length, lambda start, stop: -distances(every[start:stop, None], every))


def distances_between(points: Floats) -> Distances:
    x, y, z = np.ascontiguousarray(points.T)

    def distances(i: Integers, j: Integers) -> Floats:
        squares = np.square(x[i] - x[j])
        squares += np.square(y[i] - y[j])
        squares += np.square(z[i] - z[j])
        lengths: Floats = np.sqrt(squares, out=squares)
        return lengths

    return distances
