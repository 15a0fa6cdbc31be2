"""A FASTA file as BLAST databases: one as it is, and one with misleading regions masked."""

import functools
import re
from pathlib import Path

from sitegen.collect.alignment.programs import blast_version, fasta, run, sequences_in
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.files import sha256_of
from sitegen.common.parallel import batched, in_threads, usable_cores
from sitegen.homology.proteins import fasta_records

NAME = "db"
SEQUENCES_PER_BATCH = 5000


def prepare_database(source: Path, cache: Path, *, masked: bool) -> Path:
    """The folder of the BLAST database made from `source`, which is made only once."""

    def make(folder: Path) -> None:
        # Numbers replace the names, which may repeat or be too long for BLAST.
        records = ((f"protein_{number}", sequence) for number, (_, _, sequence) in enumerate(fasta_records(source)))
        batches = batched(records, SEQUENCES_PER_BATCH)
        copy = folder / "sequences.fasta"
        with copy.open("w") as output:
            output.writelines(map(fasta, in_threads(mask, batches, usable_cores()) if masked else batches))
        run("makeblastdb", "-in", copy.name, "-dbtype", "prot", "-parse_seqids", "-out", NAME, folder=folder)
        copy.unlink()

    status = source.stat()
    digest = _digest(source, status.st_size, status.st_mtime_ns)
    return Cache(cache / "databases").files(fingerprint(digest, masked, blast_version()), make)


def mask(batch: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Replace by X what SEG calls low complexity and what COILS calls a coiled coil."""
    text = fasta(batch)
    by_seg = sequences_in(run("segmasker", "-outfmt", "fasta", text=text))
    by_coils = sequences_in(run("ncoils", "-f", text=text))
    masked = []
    for name, sequence in batch:
        # Both programs mark a residue by printing it in lower case.
        letters = list(sequence)
        for marked in by_seg[name], by_coils[name]:
            for region in re.finditer("[a-z]+", marked):
                letters[region.start() : region.end()] = "X" * len(region[0])
        masked.append((name, "".join(letters)))
    return masked


@functools.cache
def _digest(source: Path, _size: int, _modified: int) -> str:
    """The variants of a grid share a file, which is read again only if its size or time has changed."""
    return sha256_of(source)
