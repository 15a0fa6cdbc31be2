"""Every measure of one model of a complex against its structure."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sitegen.categories.complexes.dockq import CLASSES, CONTACT, Interfaces, Terms, dockq_terms
from sitegen.categories.models.atoms import CA, Chain, atom_names
from sitegen.categories.models.clashes import clashing
from sitegen.categories.models.comparison import Target
from sitegen.categories.models.lddt import RADIUS, Distances, DistanceTest
from sitegen.categories.models.neighbours import ResiduePairs, pairs_within
from sitegen.categories.models.superposition import superpose
from sitegen.common.arrays import Flags, Floats, Integers

QS_REACH = 12.0  # Å between Cβ atoms
_N, _C, _CB = map(atom_names("A").index, ("N", "C", "CB"))


class MappedModel(NamedTuple):
    atoms: Chain  # all its chains, end to end
    chain_of: Integers  # by residue
    places: Integers  # by residue: the structure's residue that it is paired with, or -1

    def along(self, structure: Chain) -> Chain:
        """Its residues that have a Cα and a place in the structure, each in that place."""
        own = np.flatnonzero((self.places >= 0) & self.atoms.present[:, CA])
        along = Chain(structure.letters.copy(), np.full_like(structure.positions, np.nan))
        along.letters[self.places[own]] = self.atoms.letters[own]
        along.positions[self.places[own]] = self.atoms.positions[own]
        return along


class Comparison(NamedTuple):
    values: dict[str, float]  # by measure
    terms: Terms  # with NaN for an interface whose chain the model lacks
    lddt: Floats  # by residue of the structure
    paired: Chain  # the model along the structure's residues


class Reference:
    """An observed complex, made ready once for all its models. With `chosen` pairs of chains, only those count."""

    def __init__(self, structure: Chain, lengths: Sequence[int], chosen: Sequence[Sequence[int]] = ()) -> None:
        observed = structure.present[:, CA]
        self.structure = Chain(structure.letters, np.where(observed[:, None, None], structure.positions, np.nan))
        self.whole, self.is_chosen = Target(self.structure), bool(chosen)
        self.interfaces = Interfaces.of(self.structure.positions, lengths, chosen)

    @cached_property
    def _distances_between_chains(self) -> list[DistanceTest]:
        chain_of, present = self.interfaces.chain_of, self.structure.present
        near = pairs_within(RADIUS + 0.01, self.structure.positions, chain_of)  # the others only cost time
        present &= np.isin(np.arange(len(present)), [near.first, near.second])[:, None]
        if not self.is_chosen:
            return [DistanceTest(self.structure, present, chain_of)]
        of_pairs = (np.isin(chain_of, pair)[:, None] for pair in self.interfaces.chains)
        return [DistanceTest(self.structure, present & of_pair, chain_of) for of_pair in of_pairs]

    @cached_property
    def _observed_pairs(self) -> tuple[ResiduePairs, ResiduePairs]:
        """None in a structure without Cβ atoms, whose glycines alone would be no fair sample."""
        structure = MappedModel(self.structure, self.interfaces.chain_of, np.arange(len(self.structure.letters)))
        contacts, betas = self._pairs(structure)
        if not self.structure.present[self.structure.letters != ord("G"), _CB].any():
            return contacts.only(np.arange(0)), betas.only(np.arange(0))
        return contacts, betas

    def compare(self, model: MappedModel) -> Comparison:
        interfaces, paired = self.interfaces, model.along(self.structure)
        partners = np.where(paired.present[:, CA], np.arange(len(paired.letters)), -1)
        tried = np.outer(np.arange(len(interfaces.chains)), [1, 0, 0])  # each interface, with the one row of partners
        dockq, *terms = dockq_terms(interfaces, paired.positions, partners[None], tried)
        is_modelled = np.isin(interfaces.chains, interfaces.chain_of[partners >= 0]).all(axis=1)
        distances = self.whole.all_atoms.of(paired)
        between = Distances(*np.sum([test.of(paired) for test in self._distances_between_chains], axis=0))
        (true_contacts, true_betas), (contacts, betas) = self._observed_pairs, self._pairs(model)
        values = {
            "dockq": float(dockq.mean()),
            "dockq_modelled": float(dockq[is_modelled].mean()) if is_modelled.any() else math.nan,
            "acceptable": 100 * float((dockq >= CLASSES["acceptable"]).mean()),
            "ilddt": between.pooled,
            "lddt": distances.pooled,
            "qs": _qs_score(true_betas, betas),
            **_contact_scores(true_contacts, contacts),
            "clashing": float(clashing(model.atoms, model.chain_of)),
        }
        return Comparison(values, Terms(dockq, *np.where(is_modelled, terms, np.nan)), distances.by_residue, paired)

    def superposition(self, comparison: Comparison) -> Floats:
        """The rotation and shift that lay the model's largest chain on the structure's, as DockQ's LRMSD does."""
        chain_of, model = self.interfaces.chain_of, comparison.paired.positions[:, CA]
        common = ~np.isnan(model[:, 0] + self.structure.positions[:, CA, 0])
        counts = np.bincount(chain_of[common], minlength=len(self.interfaces.sizes))
        fitted = common & (chain_of == len(counts) - 1 - counts[::-1].argmax())
        return superpose(self.structure.positions[fitted, CA], model[fitted], int(fitted.sum())).motion

    def _pairs(self, model: MappedModel) -> tuple[ResiduePairs, ResiduePairs]:
        """Its contacts and its near Cβ atoms, in the structure's numbers. Unpaired residues come after those."""
        letters, positions = model.atoms
        betas = np.where(letters == ord("G"), CA, _CB)
        beta_positions = positions[np.arange(len(letters)), betas]
        is_whole = model.atoms.present[:, [_N, CA, _C]].all(axis=1) & ~np.isnan(beta_positions[:, 0])
        whole = np.flatnonzero(is_whole)
        extra = len(self.structure.letters) + whole
        numbers = np.where(model.places[whole] >= 0, model.places[whole], extra)
        found = []
        for cutoff, atoms in ((CONTACT, positions[whole]), (QS_REACH, beta_positions[whole, None])):
            pairs = pairs_within(cutoff, atoms, model.chain_of[whole])
            if self.is_chosen:
                pairs = pairs.only(self._in_chosen(model, whole[pairs.first], whole[pairs.second]))
            ends = numbers[pairs.first], numbers[pairs.second]
            found.append(ResiduePairs(np.minimum(*ends), np.maximum(*ends), pairs.distances))
        return found[0], found[1]

    def _in_chosen(self, model: MappedModel, first: Integers, second: Integers) -> Flags:
        """Whether these pairs of the model's residues lie between the two chains of a chosen interface."""
        count, is_paired = len(self.interfaces.sizes), model.places >= 0
        mapped_to = np.full(model.chain_of[-1] + 1, count)
        mapped_to[model.chain_of[is_paired]] = self.interfaces.chain_of[model.places[is_paired]]
        chosen = np.zeros((count + 1, count + 1), bool)
        chosen[tuple(self.interfaces.chains.T)] = True
        counts: Flags = (chosen | chosen.T)[mapped_to[model.chain_of[first]], mapped_to[model.chain_of[second]]]
        return counts


def _shared(true: ResiduePairs, predicted: ResiduePairs) -> tuple[Integers, Integers]:
    """Where the pairs that both have stand in each."""
    one, other = (pairs.first * 2**32 + pairs.second for pairs in (true, predicted))
    _, in_true, in_predicted = np.intersect1d(one, other, assume_unique=True, return_indices=True)
    return in_true, in_predicted


def _qs_score(true: ResiduePairs, predicted: ResiduePairs) -> float:
    """QS-global (Bertoni et al. 2017)."""

    def weights(distances: Floats) -> Floats:
        return np.exp(-2 * (np.maximum(distances - 5, 0) / 4.28) ** 2)

    if not len(true.distances):
        return math.nan
    in_true, in_predicted = _shared(true, predicted)
    one, other = true.distances[in_true], predicted.distances[in_predicted]
    shared = weights(np.minimum(one, other))
    unshared = np.append(np.delete(true.distances, in_true), np.delete(predicted.distances, in_predicted))
    return float((shared * (1 - np.abs(one - other) / QS_REACH)).sum() / (shared.sum() + weights(unshared).sum()))


def _contact_scores(true: ResiduePairs, predicted: ResiduePairs) -> dict[str, float]:
    """CASP's interface contact and patch similarities (Lafita et al. 2018)."""
    if not len(true.distances):
        return {"ics": math.nan, "ips": math.nan}
    true_patch, patch = ({*pairs.first.tolist(), *pairs.second.tolist()} for pairs in (true, predicted))
    return {
        "ics": 2 * len(_shared(true, predicted)[0]) / (len(true.distances) + len(predicted.distances)),
        "ips": len(true_patch & patch) / len(true_patch | patch),
    }
