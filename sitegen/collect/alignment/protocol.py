"""The protocol from end to end: check, prepare the databases, and build a sequence's family."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sitegen.collect.alignment import realign
from sitegen.collect.alignment.database import database_problems, prepare_database
from sitegen.collect.alignment.members import GAP, Member, is_above_curve, members_of, without_redundancy
from sitegen.collect.alignment.programs import ProgramError, blast_version, fasta, missing_programs, sequences_in
from sitegen.collect.alignment.search import Search, ascii_profile, scoring_options
from sitegen.collect.alignment.settings import USUAL_GAP_COSTS, Variant
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import SitegenError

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
            folder = Cache(self.cache / "realigned").files(
                fingerprint(self.key, sequence),
                lambda to: (to / ALIGNMENT_FILE).write_text(self._realigned(search, members)),
            )
            rows |= sequences_in((folder / ALIGNMENT_FILE).read_text())
        return self._written({"query": sequence} | rows)

    def _realigned(self, search: Search, members: list[Member]) -> str:
        sequence, method = search.sequence, self.variant.realign
        regions = realign.matching_regions(sequence, members, self.database)
        if method == "smith-waterman":
            rows = realign.by_smith_waterman(sequence, regions, self.variant)
        elif method == "psiblast-profile":
            profile = search.frozen_profile(self.iterated_database, self.variant.iterations + 1)
            rows = realign.by_profile(sequence, regions, self.variant, profile) if profile else {}
        else:
            rows = realign.by_clustalw(sequence, regions, gradually=method == "clustalw-profile")
        return fasta((protein, row) for protein, row in rows.items() if row.strip(GAP))

    def _written(self, rows: dict[str, str]) -> Family:
        alignment = fasta(rows.items())

        def make(folder: Path) -> None:
            (folder / ALIGNMENT_FILE).write_text(alignment)
            (folder / PROFILE_FILE).write_text(ascii_profile(list(rows.values())))

        folder = Cache(self.cache / "families").files(fingerprint(alignment, blast_version()), make)
        as_sequence = len(rows) == 1 and self.variant.no_hits == "sequence"
        return Family(len(rows), folder / (ALIGNMENT_FILE if as_sequence else PROFILE_FILE), folder / ALIGNMENT_FILE)


def check_variants(variants: Iterable[Variant]) -> None:
    """Raise one error that lists every missing program, unusable database and impossible gap cost."""
    variants = list(variants)
    problems = missing_programs(program for variant in variants for program in _programs_of(variant))
    if not problems:
        by_scoring = {(variant.matrix, variant.gap_open, variant.gap_extend): variant for variant in variants}
        problems += [problem for variant in by_scoring.values() for problem in _scoring_problems(variant)]
    for database in dict.fromkeys(variant.database for variant in variants):
        problems += database_problems(database)
    if problems:
        raise SitegenError("\n".join(problems))


def prepare_protocol(variant: Variant, cache: Path) -> Protocol:
    """Format the variant's database in `cache`, and mask it if need be. Only the first call takes long."""
    cache = cache.absolute()
    plain = prepare_database(variant.database, cache, masked=False)
    iterated = prepare_database(variant.database, cache, masked=True) if _uses_masking(variant) else plain
    return Protocol(variant, cache, plain, iterated)


def _uses_masking(variant: Variant) -> bool:
    return variant.mask and (variant.iterations > 1 or variant.realign == "psiblast-profile")


def _programs_of(variant: Variant) -> list[str]:
    programs = ["psiblast", "makeblastdb", "blastdbcmd"]
    if _uses_masking(variant):
        programs += ["segmasker", "ncoils"]
    if variant.realign.startswith("clustalw"):
        programs.append("clustalw")
    return programs


def _scoring_problems(variant: Variant) -> list[str]:
    try:
        ascii_profile(["MKLWEF"], *scoring_options(variant))
    except ProgramError as error:
        gap_open, gap_extend = USUAL_GAP_COSTS[variant.matrix]
        return [
            f"BLAST cannot use {variant.matrix} with gap_open = {variant.gap_open} and gap_extend = "
            f"{variant.gap_extend}. Leave both out for {gap_open} and {gap_extend}, or see what it offers:\n{error}"
        ]
    return []
