"""A structure's interfaces, and their DockQ in a model (Basu & Wallner 2016; Mirabello & Wallner 2024)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sitegen.categories.models.atoms import CA
from sitegen.categories.models.neighbours import ResiduePairs, nearest_atoms, pairs_within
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

    dockq: Floats
    fnat: Floats
    irmsd: Floats
    lrmsd: Floats

    @property
    def columns(self) -> dict[str, Floats]:
        return self._asdict()


class Interfaces(NamedTuple):
    """The pairs of a structure's chains that have a contact."""

    positions: Floats
    chain_of: Integers  # by residue
    sizes: Integers  # by chain, in observed residues
    chains: Integers  # (interface, 2)
    near: ResiduePairs  # interface after interface
    starts: Integers  # of each interface's pairs, and then their end

    @classmethod
    def of(cls, positions: Floats, lengths: Sequence[int], chosen: Sequence[Sequence[int]]) -> "Interfaces":
        """With `chosen` pairs of chains, only those."""
        chain_of = np.repeat(np.arange(len(lengths)), lengths)
        sizes = np.bincount(chain_of[~np.isnan(positions[:, CA, 0])], minlength=len(lengths))
        near = pairs_within(INTERFACE, positions, chain_of)
        codes = chain_of[near.first] * len(lengths) + chain_of[near.second]
        touching = np.unique(codes[near.distances < CONTACT])
        if chosen:
            touching = np.intersect1d(touching, [min(pair) * len(lengths) + max(pair) for pair in chosen])
        kept = np.flatnonzero(np.isin(codes, touching))
        kept = kept[np.argsort(codes[kept], kind="stable")]
        starts = np.append(np.searchsorted(codes[kept], touching), len(kept))
        chains = np.column_stack(np.divmod(touching, len(lengths)))
        return cls(positions, chain_of, sizes, chains, near.only(kept), starts)


@compiled()
def dockq_terms(interfaces: Interfaces, model: Floats, partners: Integers, tried: Integers) -> Floats:
    """The `Terms` of each row of `tried`, which names an interface and a row of `partners` for each of its chains.

    Each row of `partners` gives every residue of the structure one of the `model`, or -1.
    """
    observed, _, sizes, chains, (first, second, distances), starts = interfaces
    of_chains = _chain_sums(interfaces, model, partners)
    terms, sums, motion = np.empty((4, len(tried))), np.empty(_SUMS), np.empty(12)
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
                kept += is_paired and nearest_atoms(model[own_i], model[own_j], model[own_j, CA], np.inf) < CONTACT
            for residue, own in ((i, own_i), (j, own_j)):
                if is_paired and last_added[residue] != row:
                    last_added[residue] = row
                    _add_backbone(sums, observed, residue, model, own)
        fit_sums(sums, motion)
        fnat, irmsd = kept / contacts, _rmsd(sums, motion)
        a, b = chains[interface, 0], chains[interface, 1]
        larger, smaller = of_chains[b, y], of_chains[a, x]
        if sizes[a] > sizes[b]:
            larger, smaller = smaller, larger
        fit_sums(larger, motion)
        lrmsd = _rmsd(smaller, motion)
        shares = fnat, 1 / (1 + (irmsd / IRMSD_SCALE) ** 2), 1 / (1 + (lrmsd / LRMSD_SCALE) ** 2)
        terms[:, row] = np.nansum(np.array(shares)) / 3, fnat, irmsd, lrmsd
    return terms


@compiled()
def _chain_sums(interfaces: Interfaces, model: Floats, partners: Integers) -> Floats:
    """With these, fitting one chain and measuring another costs the same however long they are."""
    sums = np.zeros((len(interfaces.sizes), len(partners), _SUMS))
    for row, own in enumerate(partners):
        for residue, chain in enumerate(interfaces.chain_of):
            if own[residue] >= 0:
                _add_backbone(sums[chain, row], interfaces.positions, residue, model, own[residue])
    return sums


@compiled()
def chain_rmsds(interfaces: Interfaces, model: Floats, partners: Integers) -> Floats:
    """(chain, row of `partners`): the RMSD of that chain's own fit; NaN where the row pairs none of it."""
    sums = _chain_sums(interfaces, model, partners)
    rmsds, motion = np.empty(sums.shape[:2]), np.empty(12)
    for index in np.ndindex(rmsds.shape):
        fit_sums(sums[index], motion)
        rmsds[index] = _rmsd(sums[index], motion)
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
