"""A structure's biological assembly, and the file in which a snapshot keeps several chains.

In that mmCIF file, auth_asym_id and auth_seq_id are a chain's own name and positions. label_asym_id and label_seq_id
are the target's chain and position that a residue is paired with; label_seq_id is empty where there is none.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sitegen.common import limits
from sitegen.common.arrays import Integers
from sitegen.common.errors import InputError, quoted
from sitegen.common.messages import plural
from sitegen.common.on_disk import Spill, Spilled
from sitegen.structures.chain import ProteinChain
from sitegen.structures.read import arranged, parse, protein_chain, refusing
from sitegen.structures.residues import residues_of
from sitegen.structures.sites import EntryHeader, UnreadableError, changes
from sitegen.structures.splitting import Sequenced, Strand, sequenced
from sitegen.structures.symmetry import Generator
from sitegen.structures.write import Readable, check_places, mmcif_file

MOST_CHAINS = 300  # a ribosome has about 80 proteins
MOST_ATOMS = 800_000  # and 100,000 atoms in them
FILES_OWN = "none"  # in place of an assembly's id
_WATERS = {b"HOH", b"DOD", b"WAT", b"SOL", b"TIP", b"TIP3"}
_OVERLAP = 2.0  # Å; no two atoms of different chains are this near
_SAME_PLACE = 10.0  # Å between the centres of two copies that may overlap


class Assembly(NamedTuple):
    id: str
    left_out: list[str]  # what the file holds beside the protein chains, with the reason
    chains: list[ProteinChain]  # the second copy of A is A-2, as in the PDB's files of assemblies
    label_ids: dict[str, str]  # by the chain's name; empty for a PDB file


def read_assembly(content: bytes, file: str, wanted: str | None = None) -> tuple[Assembly, EntryHeader]:
    """The `wanted` assembly, or else the first, or the file's own chains where it names none. Raises InputError."""
    if re.search(r"\.pdb[0-9]+(\.gz)?$", file) and content.count(b"\nMODEL ") > 1:
        cause = "it spreads an assembly over several MODELs, of which only the first would be read."
        raise InputError.at(file, None, cause, "Give the entry's own file, or the assembly as mmCIF.")
    wanted = FILES_OWN if wanted and wanted.lower() == FILES_OWN else wanted
    with refusing(file):
        header, sites, _ = parse(content)
        residues, strands, notes = arranged(sites, header)
        every = [protein_chain(strand, residues, sequenced(strand, residues, header)) for strand in strands]
        assemblies = {} if wanted == FILES_OWN else header.assemblies()
    firsts = residues.labels.take([strand.residues[0] for strand in strands])
    keys = {chain: header.key_of(firsts[at:]) for at, chain in enumerate(every) if _is_known(chain)}
    assemblies[FILES_OWN] = []
    if (name := wanted or next(iter(assemblies))) not in assemblies:
        remedy = f"Give --assembly one of: {', '.join(assemblies)}."
        raise InputError.at(file, None, f"it has no assembly {quoted(name)}.", remedy)
    parts = [
        (generator, [chain for key in dict.fromkeys(generator.chains) for chain in keys if keys[chain] == key])
        for generator in assemblies[name]
    ] or [(Generator([], [np.eye(4)[None]]), list(keys))]
    counts: Counter[ProteinChain] = Counter()
    for generator, own in parts:
        counts.update(dict.fromkeys(own, generator.count))
    refuse_too_large(counts, "it" if name == FILES_OWN else f"its assembly {name}", file)
    copies = [(chain, move) for generator, own in parts if own for move in generator.operators() for chain in own]
    chains: dict[str, ProteinChain] = {}
    label_ids, overlapping = {}, {}
    for chain, move in copies:
        moved = replace(chain, xyz=(chain.xyz @ move[:, :3].T + move[:, 3]).round(3))  # as it will be stored
        if name != FILES_OWN and _lies_on_a_copy(moved, chains.values()):
            overlapping[chain.name] = chain
            continue
        plain, suffix, copy = re.sub(r"[\s:]", "_", chain.name) or "_", "", 1
        while plain + suffix in chains:
            copy += 1
            suffix = f"-{copy}"
        chains[plain + suffix] = replace(moved, name=plain + suffix)
        if header.sequences_by == "segment":
            label_ids[plain + suffix] = keys[chain] + suffix
    labelled, of_proteins = sites.labels[["chain", "name"]].tolist(), {b"", *firsts["chain"].tolist()}
    others = dict.fromkeys(own for own, residue in labelled if own not in of_proteins and residue not in _WATERS)
    reasons = {
        "not protein": [own.decode("ascii", "replace") for own in others],
        "mostly unknown residues": [chain.name for chain in every if chain not in keys],
        "where an operator lays it on a copy": list(overlapping),
        f"not in assembly {name}": [chain.name for chain in keys if chain not in counts],
    }
    left_out = [f"{plural(len(own), 'chain')} {', '.join(own)} ({why})" for why, own in reasons.items() if own]
    return Assembly(name, left_out + notes, list(chains.values()), label_ids), header


def _lies_on_a_copy(chain: ProteinChain, others: Iterable[ProteinChain]) -> bool:
    """As a chain on an axis of symmetry does, or one of an assembly that was saved with its operators."""
    centre = chain.xyz.mean(axis=0)
    for other in others:
        if other.sequence == chain.sequence and np.linalg.norm(other.xyz.mean(axis=0) - centre) < _SAME_PLACE:
            from scipy.spatial import KDTree

            if np.median(KDTree(other.xyz).query(chain.xyz)[0]) < _OVERLAP:
                return True
    return False


def _is_known(chain: ProteinChain) -> bool:
    """Whether enough of its observed residues are named for a model to be paired with them."""
    is_unknown = np.frombuffer(chain.sequence.encode(), "S1")[chain.observed] == b"X"
    return bool(2 * is_unknown.sum() < len(is_unknown))


def refuse_too_large(copies: Mapping[ProteinChain, int], what: str, file: str) -> None:
    for noun, size, most in (
        ("protein chains", sum(copies.values()), MOST_CHAINS),
        ("residues", sum(len(chain.sequence) * count for chain, count in copies.items()), limits.CHAIN_LENGTH),
        ("atoms", sum(len(chain.xyz) * count for chain, count in copies.items()), MOST_ATOMS),
    ):
        if size > most:
            remedy = "Give a file with fewer chains or, for a structure, choose a smaller --assembly."
            raise InputError.at(file, None, f"{what} has {size:,} {noun}; the limit is {most:,}.", remedy)


class PairedChain(NamedTuple):
    chain: ProteinChain
    subunit: str  # the target's chain that it stands for; empty for an extra chain
    places: Integers  # for each of its positions, that in the target's chain, or -1

    @classmethod
    def observed(cls, chain: ProteinChain) -> "PairedChain":
        return cls(chain, chain.name, np.arange(len(chain.sequence)))

    def on(self, sequence: str) -> ProteinChain:
        """An observed chain, with a position for each residue of its full sequence."""
        numbers = np.zeros(len(sequence), np.int64)
        numbers[self.places] = self.chain.numbers
        breaks = tuple(int(self.places[at]) for at in self.chain.breaks if self.places[at] == self.places[at - 1] + 1)
        positions = self.places[self.chain.positions]
        return replace(self.chain, sequence=sequence, numbers=numbers, breaks=breaks, positions=positions)


@dataclass(frozen=True, eq=False)
class AssemblyInMemory:
    """Stands for a stored file, which is spelled only if it is saved."""

    held: list[PairedChain] | Spilled[list[PairedChain]]
    name = "assembly.cif.gz"

    @property
    def chains(self) -> list[PairedChain]:
        return self.held if isinstance(self.held, list) else self.held.get()

    def kept_in(self, spill: Spill) -> "AssemblyInMemory":
        return AssemblyInMemory(spill.keep(self.chains, sum(2 * one.chain.xyz.nbytes for one in self.chains)))

    def read_bytes(self) -> bytes:
        return mmcif_file((one.chain, one.subunit or f"extra_{one.chain.name}", one.places) for one in self.chains)


def assembly_in(file: Readable, subunits: Mapping[str, str]) -> list[PairedChain]:
    """A snapshot's structure or model of a target with these sequences. Raises InputError."""
    if isinstance(file, AssemblyInMemory):
        return file.chains
    return read_stored_assembly(file.read_bytes(), str(file), subunits)


def read_stored_assembly(content: bytes, file: str, subunits: Mapping[str, str]) -> list[PairedChain]:
    """Raises InputError unless the file's labels put it on the target's sequences."""
    with refusing(file, "Store it as `sitegen add` does."):
        header, sites, _ = parse(content)
        residues = residues_of(sites, header.parents, [])
        labels, chains = residues.labels, []
        for own in np.split(np.arange(len(labels)), np.flatnonzero(changes(labels["segment"]))[1:]):
            name, subunit = (labels[field][own[0]].decode() for field in ("chain", "segment"))
            letters, places = residues.letters[own].tobytes().decode(), labels["position"][own] - 1
            chain = protein_chain(Strand(name, own, residues.bonded(own)), residues, Sequenced(letters, own - own[0]))
            if (is_paired := places >= 0).any():
                check_places(residues, own[is_paired], places[is_paired], subunits.get(subunit, ""))
            chains.append(PairedChain(chain, subunit if is_paired.any() else "", places))
        mapped = [one.subunit for one in chains if one.subunit]
        if not mapped or len(set(mapped)) < len(mapped):
            raise UnreadableError("its label_asym_id must name some of the target's chains, each once")
    return chains
