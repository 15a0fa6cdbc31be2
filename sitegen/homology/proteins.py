"""The sequences to search among, from FASTA."""

import gzip
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sitegen.common import limits
from sitegen.common.errors import InputError, quoted
from sitegen.common.sequences import first_word

_LAYOUT = str.maketrans("", "", "*.-0123456789")
_REMEDY = "Give protein sequences in FASTA, plain or gzipped. `blastdbcmd -entry all` makes it from a BLAST database."


class Proteins(NamedTuple):
    sequences: dict[str, str]  # by name
    from_wwpdb: bool  # all its headings are like those of pdb_seqres.txt


def read_proteins(path: Path) -> Proteins:
    """The nucleic acids of pdb_seqres.txt are left out."""
    known: dict[str, str] = {}
    from_wwpdb = True
    for line, header, sequence in fasta_records(path, limits.FILE_SIZE):
        if " mol:na" in header:
            continue
        from_wwpdb = from_wwpdb and " mol:protein" in header
        if len(sequence) > limits.CHAIN_LENGTH or len(known) == limits.CHAINS:
            cause = f"the limits are {limits.CHAINS:,} sequences, of {limits.CHAIN_LENGTH:,} residues each."
            raise InputError.at(path, line, cause, "Keep one record for each protein chain.")
        name = first_word(header)[: limits.ID_LENGTH]
        if not (name.isprintable() and name[:1].isalnum()):
            name = f"line {line}"
        known[f"{name}|line {line}" if name in known else name] = sequence
    if not known:
        raise InputError.at(path, None, "it holds no protein sequence.", _REMEDY)
    return Proteins(known, from_wwpdb)


def fasta_records(path: Path, most_bytes: float = math.inf) -> Iterator[tuple[int, str, str]]:
    """Each sequence in capitals, after its heading's line and text. One at a time: a database may exceed memory."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    start, heading, sequence, size = 0, "", "", 0
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(limits.LINE_LENGTH), ""), 1):
                if (size := size + len(line)) > most_bytes:
                    raise InputError.at(path, None, f"it holds more than the limit of {most_bytes:,} bytes.", _REMEDY)
                if line.startswith(">"):
                    if sequence:
                        yield start, heading, sequence
                    start, heading, sequence = number, line[1:], ""
                elif start and (letters := "".join(line.split()).translate(_LAYOUT)):
                    if not (letters.isascii() and letters.isalpha()):
                        raise InputError.at(path, number, f"{quoted(line.strip())} is not a sequence.", _REMEDY)
                    sequence += letters.upper()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError.at(path, None, f"it cannot be read ({error}).", _REMEDY) from None
    if sequence:
        yield start, heading, sequence
