"""A structure's interfaces, and their DockQ in a model (Basu & Wallner 2016; Mirabello & Wallner 2024)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sitegen.categories.complexes.residue_pairs import nearest_atoms, pairs_within
from sitegen.categories.models.atoms import CA
from sitegen.categories.models.superposition import fit_sums
from sitegen.common.arrays import Floats, Integers
from sitegen.common.compiling import compiled
from sitegen.common.sequences import BACKBONE

CONTACT = 5.0  # Å between heavy atoms
INTERFACE = 10.0  # Å; residues this near to the other chain are fitted for iRMSD
IRMSD_SCALE, LRMSD_SCALE = 1.5, 8.5  # Å
CLASSES = {"incorrect": 0.0, "acceptable": 0.23, "medium": 0.49, "high": 0.80}  # each with its lowest DockQ

_BACKBONE = len(BACKBONE)
_COUNT, _SQUARES, _SUMS = 15, 16, 17  # after the sums that `fit_sums` takes come those of the squared coordinates


class Terms(NamedTuple):
    """For each interface. A term is NaN where the model lacks what it measures, and then adds nothing to DockQ."""

    fnat: Floats
    irmsd: Floats
    lrmsd: Floats

    @property
    def dockq(self) -> Floats:
        shares = 1 / (1 + (self.irmsd / IRMSD_SCALE) ** 2), 1 / (1 + (self.lrmsd / LRMSD_SCALE) ** 2)
        dockq: Floats = np.nansum([self.fnat, *shares], axis=0) / 3
        return dockq

    @property
    def columns(self) -> dict[str, Floats]:
        return {"dockq": self.dockq, "fnat": self.fnat, "irmsd": self.irmsd, "lrmsd": self.lrmsd}


class Interfaces:
    """The pairs of a structure's chains that have a contact, or the `chosen` ones among them."""

    def __init__(self, positions: Floats, lengths: Sequence[int], chosen: Sequence[Sequence[int]] = ()) -> None:
        self.positions, self.bounds = positions, np.cumsum([0, *lengths])
        self.chain_of = np.repeat(np.arange(len(lengths)), lengths)
        self.sizes = np.bincount(
            self.chain_of[~np.isnan(positions[:, CA, 0])], minlength=len(lengths)
        )  # in observed residues
        near = pairs_within(INTERFACE, positions, self.chain_of)
        codes = self.chain_of[near.first] * len(lengths) + self.chain_of[near.second]
        touching = np.unique(codes[near.distances < CONTACT])
        if chosen:
            touching = np.intersect1d(touching, [min(pair) * len(lengths) + max(pair) for pair in chosen])
        self.chains = np.column_stack(np.divmod(touching, len(lengths)))  # (interface, 2)
        kept = np.flatnonzero(np.isin(codes, touching))
        kept = kept[np.argsort(codes[kept], kind="stable")]
        self.near = near.only(kept)  # interface after interface
        self._starts = np.append(np.searchsorted(codes[kept], touching), len(kept))

    def __len__(self) -> int:
        return len(self.chains)

    def terms(self, model: Floats, partners: Integers, tried: Integers) -> Terms:
        """Each row of `partners` gives every residue of the structure one of the `model`, or -1.

        Each row of `tried` names an interface, and the row of `partners` for each of its two chains.
        """
        layout = self.bounds, self.sizes, self.chains, self._starts
        return Terms(*_terms(self.positions, model, partners, tried, *layout, *self.near))

    def chain_rmsds(self, model: Floats, partners: Integers) -> Floats:
        """(chain, row of `partners`): the RMSD of that chain's own fit; NaN where the row pairs none of it."""
        return _chain_rmsds(_chain_sums(self.positions, model, partners, self.bounds))


@compiled()
def _terms(
    observed: Floats,
    model: Floats,
    partners: Integers,
    tried: Integers,
    bounds: Integers,
    sizes: Integers,
    chains: Integers,
    starts: Integers,
    first: Integers,
    second: Integers,
    distances: Floats,
) -> Floats:
    of_chains = _chain_sums(observed, model, partners, bounds)
    terms, sums, motion = np.empty((3, len(tried))), np.empty(_SUMS), np.empty(12)
    last_added = np.full(len(observed), -1)
    for row in range(len(tried)):
        interface, x, y = tried[row, 0], tried[row, 1], tried[row, 2]
        sums[:] = 0
        contacts = kept = 0
        for pair in range(starts[interface], starts[interface + 1]):
            i, j = first[pair], second[pair]
            own_i, own_j = partners[x, i], partners[y, j]
            is_paired = own_i >= 0 and own_j >= 0
            if distances[pair] < CONTACT:
                contacts += 1
                kept += is_paired and nearest_atoms(model, own_i, own_j) < CONTACT
            for residue, own in ((i, own_i), (j, own_j)):
                if is_paired and last_added[residue] != row:
                    last_added[residue] = row
                    _add_backbone(sums, observed, residue, model, own)
        fit_sums(sums, motion)
        terms[0, row], terms[1, row] = kept / contacts, _rmsd(sums, motion)
        a, b = chains[interface, 0], chains[interface, 1]
        larger, smaller = of_chains[b, y], of_chains[a, x]
        if sizes[a] > sizes[b]:
            larger, smaller = smaller, larger
        fit_sums(larger, motion)
        terms[2, row] = _rmsd(smaller, motion)
    return terms


@compiled()
def _chain_sums(observed: Floats, model: Floats, partners: Integers, bounds: Integers) -> Floats:
    """With these, fitting one chain and measuring another costs the same however long they are."""
    sums = np.zeros((len(bounds) - 1, len(partners), _SUMS))
    for chain in range(len(bounds) - 1):
        for row in range(len(partners)):
            own = sums[chain, row]
            for residue in range(bounds[chain], bounds[chain + 1]):
                if partners[row, residue] >= 0:
                    _add_backbone(own, observed, residue, model, partners[row, residue])
    return sums


@compiled()
def _chain_rmsds(sums: Floats) -> Floats:
    rmsds, motion = np.empty(sums.shape[:2]), np.empty(12)
    for chain in range(sums.shape[0]):
        for row in range(sums.shape[1]):
            fit_sums(sums[chain, row], motion)
            rmsds[chain, row] = _rmsd(sums[chain, row], motion)
    return rmsds


@compiled(leaf=True)
def _add_backbone(sums: Floats, observed: Floats, residue: int, model: Floats, own: int) -> None:
    for atom in range(_BACKBONE):
        if np.isnan(observed[residue, atom, 0] + model[own, atom, 0]):
            continue
        for a in range(3):
            predicted, true = model[own, atom, a], observed[residue, atom, a]
            for b in range(3):
                sums[3 * a + b] += predicted * observed[residue, atom, b]
            sums[9 + a] += predicted
            sums[12 + a] += true
            sums[_SQUARES] += predicted * predicted + true * true
        sums[_COUNT] += 1


@compiled(leaf=True)
def _rmsd(sums: Floats, motion: Floats) -> float:
    """Of the summed atoms, once the model has been moved: the square of R p + t - q, multiplied out."""
    total = sums[_SQUARES]
    for a in range(3):
        shift = motion[9 + a]
        total += sums[_COUNT] * shift * shift - 2 * shift * sums[12 + a]
        for b in range(3):
            total += 2 * motion[3 * a + b] * (shift * sums[9 + b] - sums[3 * b + a])
    return float(np.sqrt(abs(total) / sums[_COUNT]))
