"""Reads a PDB or mmCIF file, plain or gzipped, into its protein chains."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from sitegen.common import limits
from sitegen.common.errors import InputError
from sitegen.common.files import gunzipped
from sitegen.structures.chain import ProteinChain, breaks_between
from sitegen.structures.mmcif_format import parse_mmcif
from sitegen.structures.pdb_format import parse_pdb
from sitegen.structures.residues import Residues, is_named, residues_of
from sitegen.structures.sites import EntryHeader, Parsed, Sites, UnreadableError
from sitegen.structures.splitting import Sequenced, Strand, sequenced, strands_of
from sitegen.structures.symmetry import Assemblies

_MMCIF = re.compile(rb"(?:\s|#[^\n]*\n)*+data_", re.IGNORECASE)
_WATERS = {b"HOH", b"DOD", b"WAT", b"SOL", b"TIP", b"TIP3"}
_ATOM = re.compile(rb"(?:^|[\r\n])(?:(?:ATOM |HETATM).{24,25}[ 0-9-]{2}[ 0-9.-]{5}|[ \t]*_atom_site\.)")


@dataclass(frozen=True)
class Coordinates:
    """Every amino-acid residue of the first model is in one of the `chains`, or named in `left_out` with the reason."""

    chains: list[ProteinChain]
    left_out: list[str]
    facts: dict[str, str]  # those of the cells released, experiment and resolution that it fills
    target: str  # as CASP's format names it
    notices: tuple[str, ...]  # what it says of its licence
    label_ids: dict[str, str]  # each chain's label_asym_id, by its name; empty for a PDB file
    other_chains: list[str]  # the ids of those with no protein: nucleic acids and ligands, but not water
    assemblies: Assemblies  # only on request; they name only `chains`


def holds_coordinates(content: bytes) -> bool:
    return bool(_ATOM.search(content))


def read_coordinates(content: bytes, file: str, *, assemblies: bool = False) -> Coordinates:
    """Raises InputError, which names the `file`."""
    with refusing(file):
        header, models = parse(content, assemblies=assemblies)
        sites = first_sites(models)
        residues, strands, left_out = arranged(sites, header)
        chains = [protein_chain(strand, residues, sequenced(strand, residues, header)) for strand in strands]
    firsts = residues.labels.take([strand.residues[0] for strand in strands])
    keys = [key.decode("ascii", "replace") for key in firsts[header.sequences_by].tolist()]
    ids = {chain.name: key for chain, key in zip(chains, keys, strict=True)}
    of_proteins = {b"", *firsts["chain"].tolist()}
    labelled = zip(sites.labels["chain"].tolist(), sites.labels["name"].tolist(), strict=True)
    others = dict.fromkeys(chain for chain, name in labelled if chain not in of_proteins and name not in _WATERS)
    return Coordinates(
        chains,
        left_out,
        {column: cell for column, cell in header.facts.items() if cell},
        header.target,
        tuple(header.notices),
        ids if header.sequences_by == "segment" else {},
        [name.decode("ascii", "replace") for name in others],
        _with_chain_names(header.assemblies, ids),
    )


def _with_chain_names(assemblies: Assemblies, ids: dict[str, str]) -> Assemblies:
    """`ids` are what the assemblies call the protein chains, by name."""
    names: dict[str, list[str]] = {}
    for name, key in ids.items():
        names.setdefault(key, []).append(name)
    return {
        assembly: [
            replace(generator, chains=[name for key in dict.fromkeys(generator.chains) for name in names.get(key, [])])
            for generator in generators
        ]
        for assembly, generators in assemblies.items()
    }


@contextmanager
def refusing(file: str, remedy: str = "Replace it with a whole PDB or mmCIF file.") -> Iterator[None]:
    """Turns the errors of gemmi and of this package into one for the user."""
    try:
        yield
    except (ValueError, RuntimeError, IndexError, OSError) as error:
        line = error.line if isinstance(error, UnreadableError) else None
        cause = f"the structure cannot be read ({str(error).removeprefix('string:').strip()[:300]})."
        raise InputError.at(file, line, cause, remedy) from None


def parse(content: bytes, *, assemblies: bool = False) -> Parsed:
    if content.startswith(b"\x1f\x8b"):
        content = gunzipped(content)
    if len(content) > limits.FILE_SIZE:
        raise UnreadableError(f"it holds more than the limit of {limits.FILE_SIZE:,} bytes")
    content = content.removeprefix(codecs.BOM_UTF8)
    parser = parse_mmcif if _MMCIF.match(content) else parse_pdb
    return parser(content, assemblies=assemblies)


def first_sites(models: Iterator[Sites]) -> Sites:
    if (sites := next(models, None)) is None:
        raise UnreadableError("it has no atoms")
    return sites


def arranged(sites: Sites, header: EntryHeader) -> tuple[Residues, list[Strand], list[str]]:
    """A model's residues, its chains, and what was left out."""
    left_out = list(header.notes)
    residues = residues_of(sites, header.parents, left_out)
    return residues, strands_of(residues, header, left_out), left_out


def protein_chain(strand: Strand, residues: Residues, placed: Sequenced) -> ProteinChain:
    sequence, places = placed
    atoms, owners = residues.atoms_of(strand.residues)
    kept = ~is_named(residues.names[atoms], b"OXT")
    atoms, positions = atoms[kept], places[owners[kept]]
    numbers = np.zeros(len(sequence), np.int64)
    numbers[places] = residues.labels["number"][strand.residues]
    return ProteinChain(
        strand.name,
        sequence,
        numbers,
        breaks_between(places, strand.bonded),
        positions,
        residues.names[atoms],
        residues.xyz.take(atoms, axis=0),
        residues.b_factors[atoms],
    )
