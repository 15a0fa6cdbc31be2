"""An observed complex as chains with names: mapping a model's chains on it, and scoring the mapped model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from sitegen.categories.complexes.comparison import Comparison, MappedModel, Reference
from sitegen.categories.complexes.mapping import MOST_MAPPINGS, best_mapping
from sitegen.categories.models.atoms import Chain, joined, laid_out
from sitegen.common.arrays import Integers
from sitegen.structures.assembly import PairedChain, assembly_in
from sitegen.structures.chain import ProteinChain
from sitegen.structures.placing import place
from sitegen.structures.write import Readable

ChainPair = tuple[str, str]


class Complex:
    """With `chosen` pairs of chains, only those interfaces count."""

    def __init__(self, chains: Sequence[ProteinChain], chosen: Sequence[Sequence[str]] = ()) -> None:
        self.chains, self.chosen, self.names = chains, chosen, [chain.name for chain in chains]

    @classmethod
    def stored(cls, file: Readable, subunits: Mapping[str, str], chosen: Sequence[Sequence[str]]) -> "Complex":
        by_name = {one.subunit: one for one in assembly_in(file, subunits)}
        return cls([by_name[name].on(sequence) for name, sequence in subunits.items()], chosen)

    def with_only(self, chosen: Sequence[Sequence[str]]) -> "Complex":
        """The target that these interfaces and their chains make."""
        return Complex([chain for chain in self.chains if any(chain.name in pair for pair in chosen)], chosen)

    @cached_property
    def structure(self) -> Chain:
        return joined(map(laid_out, self.chains))

    @cached_property
    def reference(self) -> Reference:
        pairs = [[self.names.index(name) for name in pair] for pair in self.chosen]
        return Reference(self.structure, [len(chain.sequence) for chain in self.chains], pairs)

    @property
    def interfaces(self) -> list[ChainPair]:
        if len(self.chains) < 2:
            return []
        return [(self.names[first], self.names[second]) for first, second in self.reference.interfaces.chains]

    def mapped(self, model: Sequence[ProteinChain], most: int = MOST_MAPPINGS) -> list[PairedChain]:
        """The model's chains under the best mapping. `most` is the number of mappings up to which all are tried."""
        places = self.pairings(model)
        subunit_of = {own: subunit for subunit, own in places}
        if len(set(subunit_of.values())) < len(places):  # some chain has a choice
            mapping = best_mapping(self.reference.interfaces, model, places, most).tolist()
            subunit_of = {own: subunit for subunit, own in enumerate(mapping)}
        return [
            PairedChain(chain, self.names[subunit_of[own]], places[subunit_of[own], own])
            if own in subunit_of
            else PairedChain(chain, "", np.full(len(chain.sequence), -1))
            for own, chain in enumerate(model)
        ]

    def pairings(self, model: Sequence[ProteinChain]) -> dict[tuple[int, int], Integers]:
        """The residue pairing of each two chains that are the same protein. Copies are aligned once."""
        places: dict[tuple[int, int], Integers] = {}
        for subunits in _copies(self.chains):
            for own in _copies(model):
                if (placement := place(model[own[0]], self.chains[subunits[0]])).same_protein:
                    places |= {(subunit, chain): placement.places for subunit in subunits for chain in own}
        return places

    def lay_out(self, model: Sequence[PairedChain]) -> MappedModel:
        ends = accumulate((len(chain.sequence) for chain in self.chains), initial=0)
        starts = dict(zip(self.names, ends, strict=False))
        places = [np.where(one.places >= 0, starts.get(one.subunit, 0) + one.places, -1) for one in model]
        chain_of = np.repeat(np.arange(len(model)), [len(one.places) for one in model])
        atoms = joined(laid_out(one.chain) for one in model)
        return MappedModel(atoms, chain_of, np.concatenate(places))

    def compare(self, model: Sequence[PairedChain]) -> Comparison:
        return self.reference.compare(self.lay_out(model))


def _copies(chains: Sequence[ProteinChain]) -> list[list[int]]:
    groups: dict[object, list[int]] = {}
    for number, chain in enumerate(chains):
        groups.setdefault((chain.sequence, chain.breaks, chain.numbers.tobytes()), []).append(number)
    return list(groups.values())
