"""Reads a PDB or mmCIF file, plain or gzipped, into its protein chains."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from sitegen.common import limits
from sitegen.common.errors import InputError
from sitegen.common.files import gunzipped
from sitegen.structures.chain import ProteinChain, breaks_between
from sitegen.structures.mmcif_format import parse_mmcif
from sitegen.structures.pdb_format import parse_pdb
from sitegen.structures.residues import Residues, is_named, residues_of
from sitegen.structures.sites import EntryHeader, Sites, UnreadableError
from sitegen.structures.splitting import Sequenced, Strand, sequenced, strands_of

_MMCIF = re.compile(rb"(?:\s|#[^\n]*\n)*+data_", re.IGNORECASE)
_ATOM = re.compile(rb"(?:^|[\r\n])(?:(?:ATOM |HETATM).{24,25}[ 0-9-]{2}[ 0-9.-]{5}|[ \t]*_atom_site\.)")


class Coordinates(NamedTuple):
    """Every amino-acid residue of the first model is in one of the `chains`, or named in `left_out` with the reason."""

    chains: list[ProteinChain]
    left_out: list[str]
    target: str  # as CASP's format names it
    notices: tuple[str, ...]  # what it says of its licence


def holds_coordinates(content: bytes) -> bool:
    return bool(_ATOM.search(content))


def read_coordinates(content: bytes, file: str) -> Coordinates:
    """Raises InputError, which names the `file`."""
    with refusing(file):
        header, sites, _ = parse(content)
        residues, strands, left_out = arranged(sites, header)
        chains = [protein_chain(strand, residues, sequenced(strand, residues, header)) for strand in strands]
    return Coordinates(chains, left_out, header.target, tuple(header.notices))


@contextmanager
def refusing(file: str, remedy: str = "Replace it with a whole PDB or mmCIF file.") -> Iterator[None]:
    """Turns the errors of gemmi and of this package into one for the user."""
    try:
        yield
    except (ValueError, RuntimeError, IndexError, OSError) as error:
        line = error.line if isinstance(error, UnreadableError) else None
        cause = f"the structure cannot be read ({str(error).removeprefix('string:').strip()[:300]})."
        raise InputError.at(file, line, cause, remedy) from None


def parse(content: bytes) -> tuple[EntryHeader, Sites, Iterator[Sites]]:
    """The header, the first model, and the other models."""
    if content.startswith(b"\x1f\x8b"):
        content = gunzipped(content)
    if len(content) > limits.FILE_SIZE:
        raise UnreadableError(f"it holds more than the limit of {limits.FILE_SIZE:,} bytes")
    content = content.removeprefix(codecs.BOM_UTF8)
    header, models = parse_mmcif(content) if _MMCIF.match(content) else parse_pdb(content)
    if (first := next(models, None)) is None:
        raise UnreadableError("it has no atoms")
    return header, first, models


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
