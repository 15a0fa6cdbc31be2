"""An observed complex as chains with names: mapping a model's chains on it, and scoring the mapped model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, compress, product

import numpy as np

from sitegen.categories.complexes.comparison import Comparison, MappedModel, Reference
from sitegen.categories.complexes.interface_list import ChainPair
from sitegen.categories.complexes.mapping import MOST_MAPPINGS, best_mapping
from sitegen.categories.models.atoms import Chain, joined, laid_out
from sitegen.common.arrays import Flags, Integers
from sitegen.common.errors import InputError
from sitegen.structures.assembly import PairedChain, assembly_in
from sitegen.structures.chain import ProteinChain
from sitegen.structures.placing import place
from sitegen.structures.write import Readable

_FEWEST_JOINED = 30  # residues that show a chain to be part of another; a tag has fewer


class Complex:
    """With `chosen` pairs of chains, only those interfaces count."""

    def __init__(self, chains: Sequence[ProteinChain], chosen: Sequence[Sequence[str]] = ()) -> None:
        self.chains, self.chosen, self.names = chains, chosen, [chain.name for chain in chains]

    @classmethod
    def stored(cls, file: Readable, subunits: Mapping[str, str], chosen: Sequence[Sequence[str]]) -> "Complex":
        by_name = {one.subunit: one for one in assembly_in(file, subunits)}
        if absent := subunits.keys() - by_name.keys():
            cause = f"it lacks the chain {min(absent)}."
            raise InputError.at(str(file), None, cause, "Store each of the target's subunits.")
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
        """The residue pairing of each two chains that are the same protein."""
        places: dict[tuple[int, int], Integers] = {}
        overlaps = np.zeros((len(self.chains), len(model)))
        for (subunit, observed), (own, predicted) in product(enumerate(self.chains), enumerate(model)):
            if (placement := place(predicted, observed)).same_protein:
                places[subunit, own], longer = placement.places, max(len(observed.sequence), len(predicted.sequence))
                overlaps[subunit, own] = np.count_nonzero(placement.places >= 0) / longer
        # A peptide does not stand for the chain that it occurs in, where each has a partner of its own size.
        has_better = 2 * overlaps < np.minimum.outer(overlaps.max(axis=1), overlaps.max(axis=0))
        return {pair: own for pair, own in places.items() if not has_better[pair]}

    def check(self, model: Sequence[PairedChain], fault: Callable[[str, str], InputError]) -> None:
        """Refuse a mapped model of other proteins, or one whose chains are joined or cut otherwise than these."""
        mapped = {one.subunit: one for one in model if one.subunit}
        if not mapped:
            cause = "is a model of other proteins: none of its chains is one of the structure's."
            raise fault(cause, "Check that it belongs to this structure.")
        missing = [chain for chain in self.chains if chain.name not in mapped]
        extra = [one.chain for one in model if not one.subunit]
        unpaired = ((one.chain, one.places < 0) for one in mapped.values())
        if missing and (found := _part_of_another(missing, unpaired)):
            cause = f"is modelled with chains joined: {found[1]} also holds the structure's chain {found[0]}."
            raise fault(cause, "Give each of the model's chains a name of its own.")
        unmodelled = (
            (chain, ~np.isin(np.arange(len(chain.sequence)), one.places[one.chain.observed]))
            for chain in self.chains
            if (one := mapped.get(chain.name))
        )
        if extra and (found := _part_of_another(extra, unmodelled)):
            cause = f"is modelled with a chain cut: {found[0]} is a further part of the structure's chain {found[1]}."
            raise fault(cause, "Join the parts in the model, or name them apart in the structure.")

    def lay_out(self, model: Sequence[PairedChain]) -> MappedModel:
        ends = accumulate((len(chain.sequence) for chain in self.chains), initial=0)
        starts = dict(zip(self.names, ends, strict=False))
        places = [np.where(one.places >= 0, starts.get(one.subunit, 0) + one.places, -1) for one in model]
        chain_of = np.repeat(np.arange(len(model)), [len(one.places) for one in model])
        atoms = joined(laid_out(one.chain) for one in model)
        return MappedModel(atoms, chain_of, np.concatenate(places))

    def compare(self, model: Sequence[PairedChain]) -> Comparison:
        return self.reference.compare(self.lay_out(model))


def _part_of_another(
    chains: Iterable[ProteinChain], left_over: Iterable[tuple[ProteinChain, Flags]]
) -> ChainPair | None:
    """The names of one of the `chains`, and of another among whose left-over residues it is found."""
    rests = {"".join(compress(other.sequence, is_left & other.observed)): other.name for other, is_left in left_over}
    for chain, rest in product({chain.sequence: chain for chain in chains}.values(), rests):
        fewest = min(_FEWEST_JOINED, 0.8 * np.count_nonzero(chain.observed))
        if len(rest) >= fewest and (placement := place(chain, rest)).same_protein and placement.paired >= fewest:
            return chain.name, rests[rest]
    return None
