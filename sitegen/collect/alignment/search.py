"""PSI-BLAST: searches, one cached pass at a time so that a longer one continues a shorter, and families' profiles."""

import gzip
import tempfile
from collections.abc import Sequence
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

HEADING_LINES = 3
DNA_LIKE_SHARE = 0.8


class BlastHit(NamedTuple):
    """A local alignment of the query with a protein; positions count from 0."""

    protein: str
    evalue: float
    query_start: int
    subject_start: int
    query: str
    subject: str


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
            hits, following = self._run_pass(database, profile, self.variant.h, REPORTED_EVALUE)
            found = {hit.protein for hit in hits if hit.evalue < self.variant.h}
            if found <= included:
                break
            profile, included = following, found
        return profile

    def hits(self, database: Path, profile: Path | None) -> list[BlastHit]:
        """What one pass with `profile` finds, up to the variant's E-value."""
        # Without masking, this pass is also the next iteration of a longer search.
        h = self.variant.h if profile and not self.variant.mask else USUAL_H
        hits, _ = self._run_pass(database, profile, h, self.variant.evalue)
        return [hit for hit in hits if hit.evalue <= self.variant.evalue]

    def _run_pass(self, database: Path, profile: Path | None, h: float, evalue: float) -> tuple[list[BlastHit], Path]:
        """Its hits, and the profile for the next pass."""
        query = profile.read_text() if profile else fasta([("query", self.sequence)])
        options = [
            *("-in_pssm" if profile else "-query", "-"),
            *self.variant.scoring,
            *("-inclusion_ethresh", h, "-evalue", max(evalue, h, REPORTED_EVALUE)),
            *("-max_target_seqs", self.variant.max_hits, "-outfmt", HIT_COLUMNS),
        ]

        def make(folder: Path) -> None:
            save = ["-save_pssm_after_last_round", "-out_pssm", folder / "profile.asn"]
            table = run("psiblast", "-db", NAME, *options, *save, folder=database, text=query)
            (folder / "hits.tsv.gz").write_bytes(gzip.compress(table.encode(), compresslevel=1))

        done = Cache(self.cache / "searches").files(fingerprint(database.name, query, options), make)
        return parse_hits(gzip.decompress((done / "hits.tsv.gz").read_bytes()).decode()), done / "profile.asn"


def ascii_profile(rows: Sequence[str], *scoring: object) -> str:
    """PSI-BLAST's ASCII matrix for an alignment whose first row is the query, with no gaps.

    Predictors get it with the default `scoring`, BLOSUM62, whichever matrix found the family. They were trained on
    that scale: on PAM250's, the same families cost reprof four points of Q3.
    """
    query, *others = rows
    others = others or [query]  # psiblast refuses a single row, and gives a copy of the query no weight
    # It also takes a poly-alanine trace for DNA. A tail of leucines prevents that, and is cut off below.
    tail = len(query) if sum(map(query.count, "ACGTUNX")) > DNA_LIKE_SHARE * len(query) else 0
    padded = [query + "L" * tail, *(row + "-" * tail for row in others)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "rows").write_text(fasta((f"row_{number}", row) for number, row in enumerate(padded)))
        # It makes a profile only on its way to a search, hence the token subject.
        search = ["psiblast", "-in_msa", "rows", "-subject", "-", *scoring, "-out_ascii_pssm", "profile"]
        run(*search, folder=folder, text=fasta([("token", "MKLWEF")]))
        lines = (folder / "profile").read_text().splitlines(keepends=True)
    end = HEADING_LINES + len(query)
    return "".join(lines[:end] + lines[end + tail :])
