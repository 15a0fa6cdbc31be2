"""The sequences to search among, from FASTA."""

import gzip
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from sitegen.common import limits
from sitegen.common.errors import InputError, quoted
from sitegen.common.sequences import fasta_entries, first_word

_NOT_A_RESIDUE = re.compile(r"[^A-Za-z]")
_LAYOUT = re.compile(r"[\s*.0-9-]+")
_REMEDY = "Give protein sequences in FASTA, plain or gzipped."


class Proteins(NamedTuple):
    sequences: dict[str, str]  # by name
    from_wwpdb: bool  # all its headings are like those of pdb_seqres.txt


def read_proteins(path: Path) -> Proteins:
    """The nucleic acids of pdb_seqres.txt are left out."""
    known: dict[str, str] = {}
    from_wwpdb = True
    for line, header, body in fasta_entries(_read(path)):
        if " mol:na" in header:
            continue
        from_wwpdb = from_wwpdb and " mol:protein" in header
        sequence = body.replace("\n", "")
        if not (sequence.isascii() and sequence.isalpha()):
            sequence = _LAYOUT.sub("", body)
            if wrong := _NOT_A_RESIDUE.search(sequence):
                raise InputError.at(path, line, f"this sequence has the unknown letter {quoted(wrong[0])}.", _REMEDY)
        if len(sequence) > limits.CHAIN_LENGTH or len(known) == limits.CHAINS:
            cause = f"the limits are {limits.CHAINS:,} sequences, of {limits.CHAIN_LENGTH:,} residues each."
            raise InputError.at(path, line, cause, "Keep one record for each protein chain.")
        name = first_word(header)[: limits.ID_LENGTH]
        if not (name.isprintable() and name[:1].isalnum()):
            name = f"line {line}"
        if sequence:
            known[f"{name}|line {line}" if name in known else name] = sequence.upper()
    if not known:
        raise InputError.at(path, None, "it holds no protein sequence.", _REMEDY)
    return Proteins(known, from_wwpdb)


def _read(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
            text = "".join(piece for _ in range(limits.FILE_SIZE // 2**24 + 1) if (piece := stream.read(2**24)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError.at(path, None, f"it cannot be read ({error}).", _REMEDY) from None
    if len(text) > limits.FILE_SIZE:
        raise InputError.at(path, None, f"it holds more than the limit of {limits.FILE_SIZE:,} bytes.", _REMEDY)
    return text
