"""From hits to the members of a family: one row of letters each, under the query's residues."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sitegen.collect.alignment.search import BlastHit
from sitegen.homology.search import hssp_distance

GAP = "-"
MAX_IDENTITY_PERCENT = 80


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
