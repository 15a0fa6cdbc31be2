"""From hits to the members of a family: one row of letters each, under the query's residues, as found or realigned."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyopal

from sitegen.collect.alignment.database import NAME
from sitegen.collect.alignment.programs import fasta, run, sequences_in
from sitegen.collect.alignment.search import HIT_COLUMNS, BlastHit, Search, parse_hits
from sitegen.collect.alignment.settings import Variant
from sitegen.homology.search import hssp_distance, scorable

GAP = "-"
MAX_IDENTITY_PERCENT = 80
MARGIN = 20  # residues


class Member(NamedTuple):
    """`row` has one letter or gap per query residue. `best` is the protein's strongest hit."""

    row: str
    best: BlastHit


def anchored_row(length: int, start: int, query: str, subject: str) -> str:
    """The subject's side of a pairwise alignment that begins at `start`, without its insertions."""
    letters = "".join(letter for above, letter in zip(query, subject, strict=True) if above != GAP)
    return (GAP * start + letters).ljust(length, GAP)


def members_of(sequence: str, hits: Iterable[BlastHit]) -> list[Member]:
    """One member per protein. Its weaker hits fill the stretches that stronger ones left empty."""
    members: dict[str, Member] = {}
    for hit in hits:
        row = anchored_row(len(sequence), hit.query_start, hit.query, hit.subject)
        if earlier := members.get(hit.protein):
            first, end = len(sequence) - len(earlier.row.lstrip(GAP)), len(earlier.row.rstrip(GAP))
            members[hit.protein] = Member(row[:first] + earlier.row[first:end] + row[end:], earlier.best)
        else:
            members[hit.protein] = Member(row, hit)
    return list(members.values())


def is_above_curve(sequence: str, member: Member) -> bool:
    """Whether the member is a homologue by the HSSP curve."""
    matches = [ours == theirs for ours, theirs in zip(sequence, member.row, strict=True) if theirs != GAP]
    return hssp_distance(100 * sum(matches) / len(matches), len(matches)) > 0


def without_redundancy(sequence: str, members: Sequence[Member]) -> list[Member]:
    """Drop each member that shares over 80% of its aligned residues with the query or a member already taken."""
    taken = np.empty((len(members) + 1, len(sequence)), np.uint8)
    taken[0] = np.frombuffer(sequence.encode(), np.uint8)
    kept: list[Member] = []
    for member in members:
        # Its gaps become a byte that matches nothing, not even another gap.
        letters = np.frombuffer(member.row.replace(GAP, "\0").encode(), np.uint8)
        identical = np.count_nonzero(taken[: len(kept) + 1] == letters, axis=1).max()
        if 100 * identical <= MAX_IDENTITY_PERCENT * np.count_nonzero(letters):
            kept.append(member)
            taken[len(kept)] = np.frombuffer(member.row.encode(), np.uint8)
    return kept


def realigned(members: Sequence[Member], search: Search, database: Path, iterated_database: Path) -> dict[str, str]:
    """The rows that the variant's aligner gives the members, where it aligns any residue."""
    sequence, variant = search.sequence, search.variant
    regions = _matching_regions(sequence, members, database)
    if variant.realign == "smith-waterman":
        rows = by_smith_waterman(sequence, regions, variant)
    elif variant.realign == "psiblast-profile":
        profile = search.frozen_profile(iterated_database, variant.iterations + 1)
        rows = _by_profile(sequence, regions, variant, profile) if profile else {}
    else:
        rows = by_clustalw(sequence, regions, gradually=variant.realign == "clustalw-profile")
    return {protein: row for protein, row in rows.items() if row.strip(GAP)}


def _matching_regions(sequence: str, members: Sequence[Member], database: Path) -> dict[str, str]:
    """Each member's residues around its best hit: enough to cover the whole query, plus a margin.

    The other domains of a long protein would only mislead a global aligner, and slow it.
    """
    names = "\n".join(member.best.protein for member in members)
    proteins = run("blastdbcmd", "-db", NAME, "-entry_batch", "-", "-outfmt", "%s", folder=database, text=names)
    regions = {}
    for (_, hit), protein in zip(members, proteins.split(), strict=True):
        after = len(sequence) - hit.query_start - len(hit.query.replace(GAP, ""))
        end = hit.subject_start + len(hit.subject.replace(GAP, "")) + after + MARGIN
        regions[hit.protein] = scorable(protein[max(0, hit.subject_start - hit.query_start - MARGIN) : end])
    return regions


def by_smith_waterman(sequence: str, regions: Mapping[str, str], variant: Variant) -> dict[str, str]:
    """The optimal local alignment of each member with the query."""
    # BLAST charges the opening on top of a gap's first residue; Opal's opening includes that residue.
    opening = variant.gap_open + variant.gap_extend
    aligner = pyopal.Aligner(variant.matrix, gap_open=opening, gap_extend=variant.gap_extend)
    targets = pyopal.Database(list(regions.values()), aligner.alphabet)
    results = aligner.align(scorable(sequence), targets, mode="full", algorithm="sw")
    rows = {}
    for (protein, region), result in zip(regions.items(), results, strict=True):
        residues = iter(region[result.target_start :])
        subject = "".join(GAP if step == "D" else next(residues) for step in result.alignment)
        rows[protein] = anchored_row(len(sequence), result.query_start, result.alignment.replace("I", GAP), subject)
    return rows


def by_clustalw(sequence: str, regions: Mapping[str, str], *, gradually: bool) -> dict[str, str]:
    """ClustalW with its defaults: along its guide tree or, `gradually`, adding one member at a time to the query."""
    query, others = fasta([("query", scorable(sequence))]), fasta(regions.items())
    task = ["-profile1=query", "-profile2=members", "-sequences"] if gradually else ["-infile=all", "-align"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in {"query": query, "members": others, "all": query + others}.items():
            (folder / name).write_text(text)
        run("clustalw", *task, "-type=protein", "-output=fasta", "-outfile=aligned", "-quiet", folder=folder)
        aligned = sequences_in((folder / "aligned").read_text())
    return {protein: anchored_row(len(sequence), 0, aligned["query"], aligned[protein]) for protein in regions}


def _by_profile(sequence: str, regions: Mapping[str, str], variant: Variant, profile: Path) -> dict[str, str]:
    """Each member's alignment with a PSI-BLAST profile, where psiblast finds one."""
    options = [*variant.scoring, "-max_target_seqs", len(regions), "-max_hsps", 1, "-outfmt", HIT_COLUMNS]
    search = ["psiblast", "-in_pssm", profile.name, "-subject", "-", *options]
    table = run(*search, folder=profile.parent, text=fasta(regions.items()))
    return {member.best.protein: member.row for member in members_of(sequence, parse_hits(table))}
