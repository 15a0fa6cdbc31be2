"""The protocol from end to end: check, prepare the databases, and build a sequence's family."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sitegen.collect.alignment.database import prepare_database
from sitegen.collect.alignment.members import is_above_curve, members_of, realigned, without_redundancy
from sitegen.collect.alignment.programs import blast_version, fasta
from sitegen.collect.alignment.search import Search, ascii_profile
from sitegen.collect.alignment.settings import USUAL_GAP_COSTS, Variant
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import InputError, SitegenError
from sitegen.homology.proteins import fasta_records

ALIGNMENT_FILE = "family.fasta"
PROFILE_FILE = "family.pssm"


class Family(NamedTuple):
    """What a predictor gets. The files belong to the cache, and equal families share them."""

    size: int  # the query counts, so a sequence with no hits is a family of one
    profile: Path  # PSI-BLAST's ASCII matrix; for a family of one under `no_hits = "sequence"`, FASTA
    alignment: Path  # FASTA, the query first, one column per query residue


@dataclass(frozen=True)
class Protocol:
    """A variant with its databases ready. Any number of processes may use it at once."""

    variant: Variant
    cache: Path
    database: Path
    iterated_database: Path

    @property
    def key(self) -> str:
        """Changes with the settings, the database's content and BLAST's version; not with where files lie."""
        return fingerprint(self.variant.factors | {"database": self.database.name})

    def family(self, sequence: str) -> Family:
        """Search, filter, thin out and realign. Each step that runs a program is cached."""
        if not sequence.strip("X"):  # BLAST refuses a chain with no known residue
            return self._written({"query": sequence})
        variant = self.variant
        search = Search(sequence, variant, self.cache)
        hits = search.hits(self.database, search.frozen_profile(self.iterated_database, variant.iterations))
        if variant.remote_only:
            close = {hit.protein for hit in search.hits(self.database, None)}
            hits = [hit for hit in hits if hit.protein not in close]
        members = members_of(sequence, hits)
        if variant.filter == "hssp":
            members = [member for member in members if is_above_curve(sequence, member)]
        members = without_redundancy(sequence, members)

        rows = {member.best.protein: member.row for member in members}
        if members and variant.realign != "none":
            cache, key = Cache(self.cache / "realignments", expires=False), fingerprint(self.key, sequence)
            if (better := cache.get(key, dict[str, str])) is None:
                cache.put(key, better := realigned(members, search, self.database, self.iterated_database))
            rows |= better
        return self._written({"query": sequence} | rows)

    def _written(self, rows: dict[str, str]) -> Family:
        alignment = fasta(rows.items())

        def make(folder: Path) -> None:
            (folder / ALIGNMENT_FILE).write_text(alignment)
            (folder / PROFILE_FILE).write_text(ascii_profile(list(rows.values())))

        folder = Cache(self.cache / "families").files(fingerprint(alignment, blast_version()), make)
        as_sequence = len(rows) == 1 and self.variant.no_hits == "sequence"
        return Family(len(rows), folder / (ALIGNMENT_FILE if as_sequence else PROFILE_FILE), folder / ALIGNMENT_FILE)


def prepare_protocol(variant: Variant, cache: Path) -> Protocol:
    """Format the variant's database in `cache`, and mask it if need be. Only the first call takes long."""
    source, cache = Path(variant.database), cache.absolute()
    plain = prepare_database(source, cache, masked=False)
    iterated = prepare_database(source, cache, masked=True) if variant.uses_masking else plain
    return Protocol(variant, cache, plain, iterated)


def alignment_problems(variants: Collection[Variant]) -> Iterator[str]:
    """A message for each missing program, unusable database and impossible gap cost."""
    programs = {"psiblast", "makeblastdb", "blastdbcmd"} if variants else set()
    if any(variant.uses_masking for variant in variants):
        programs |= {"segmasker", "ncoils"}
    if any(variant.realign.startswith("clustalw") for variant in variants):
        programs.add("clustalw")
    missing = sorted(program for program in programs if not shutil.which(program))
    for program in missing:
        package = program if program in ("ncoils", "clustalw") else "ncbi-blast+"
        yield f"The alignment protocol needs {program} on the PATH. On Debian or Ubuntu: apt install {package}"
    for database in dict.fromkeys(variant.database for variant in variants):
        try:
            if not next(fasta_records(Path(database)), None):
                yield f"{database}: it holds no sequence. Give a FASTA file of proteins, such as Swiss-Prot."
        except InputError as error:
            yield str(error)
    for options, variant in {variant.scoring: variant for variant in variants if not missing}.items():
        try:
            ascii_profile(["MKLWEF"], *options)
        except SitegenError as error:
            gap_open, gap_extend = USUAL_GAP_COSTS[variant.matrix]
            yield (
                f"BLAST cannot use {variant.matrix} with gap_open = {variant.gap_open} and gap_extend = "
                f"{variant.gap_extend}. Leave both out for {gap_open} and {gap_extend}, or see what it offers:\n{error}"
            )
