"""PSI-BLAST, one cached pass at a time, so that a longer search continues a shorter one."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sitegen.collect.alignment.database import NAME
from sitegen.collect.alignment.programs import fasta, run
from sitegen.collect.alignment.settings import Variant
from sitegen.common.cache import Cache, fingerprint

# Every pass reports at least this far, so that all stricter cuts share it.
REPORTED_EVALUE = 10.0
# A pass that is run only for its hits still needs some threshold; this one is the default.
USUAL_H = 1e-4
HIT_COLUMNS = "6 sseqid evalue qstart sstart qseq sseq"


class BlastHit(NamedTuple):
    """A local alignment of the query with a protein; positions count from 0."""

    protein: str
    evalue: float
    query_start: int
    subject_start: int
    query: str
    subject: str


def scoring_options(variant: Variant) -> list[object]:
    """The matrix and gap costs, as psiblast takes them."""
    return ["-matrix", variant.matrix, "-gapopen", variant.gap_open, "-gapextend", variant.gap_extend]


def parse_hits(table: str) -> list[BlastHit]:
    """The rows of psiblast's output in `HIT_COLUMNS`, best protein first."""
    rows = (line.split("\t") for line in table.splitlines() if "\t" in line)
    return [
        BlastHit(protein, float(evalue), int(query_start) - 1, int(subject_start) - 1, query, subject)
        for protein, evalue, query_start, subject_start, query, subject in rows
    ]


@dataclass(frozen=True)
class Search:
    """The searches for one sequence under one variant's scoring."""

    sequence: str
    variant: Variant
    cache: Path

    def frozen_profile(self, database: Path, iterations: int) -> Path | None:
        """The profile with which pass number `iterations` searches; None for the bare sequence.

        Like PSI-BLAST itself, this stops early when a pass includes no new protein.
        """
        profile = None
        included: set[str] = set()
        for _ in range(iterations - 1):
            done = self._run_pass(database, profile, self.variant.h, REPORTED_EVALUE)
            found = {hit.protein for hit in _hits_of(done) if hit.evalue < self.variant.h}
            if found <= included:
                break
            profile, included = done / "profile.asn", found
        return profile

    def hits(self, database: Path, profile: Path | None) -> list[BlastHit]:
        """What one pass with `profile` finds, up to the variant's E-value."""
        # Without masking, this pass is also the next iteration of a longer search.
        h = self.variant.h if profile and not self.variant.mask else USUAL_H
        done = self._run_pass(database, profile, h, self.variant.evalue)
        return [hit for hit in _hits_of(done) if hit.evalue <= self.variant.evalue]

    def _run_pass(self, database: Path, profile: Path | None, h: float, evalue: float) -> Path:
        query = profile.read_text() if profile else fasta([("query", self.sequence)])
        options = [
            *("-in_pssm" if profile else "-query", "-"),
            *scoring_options(self.variant),
            *("-inclusion_ethresh", h, "-evalue", max(evalue, h, REPORTED_EVALUE)),
            *("-max_target_seqs", self.variant.max_hits, "-outfmt", HIT_COLUMNS),
        ]

        def make(folder: Path) -> None:
            save = ["-save_pssm_after_last_round", "-out_pssm", folder / "profile.asn"]
            table = run("psiblast", "-db", NAME, *options, *save, folder=database, text=query)
            (folder / "hits.tsv.gz").write_bytes(gzip.compress(table.encode(), compresslevel=1))

        return Cache(self.cache / "searches").files(fingerprint(database.name, query, options), make)


def _hits_of(done: Path) -> list[BlastHit]:
    return parse_hits(gzip.decompress((done / "hits.tsv.gz").read_bytes()).decode())
