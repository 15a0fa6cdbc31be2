"""Copies: targets whose sequences are the same, apart from residues that one of them lacks."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from sitegen.homology.words import LONGEST_WORD, word_places, words_in

_SHORTEST_OVERLAP = LONGEST_WORD
_MOST_BREAKS = 0.1  # for each residue; more show poor geometry, and not missing residues
_LONGEST_LOOP = 25  # residues
_NEIGHBOURS = 12  # pieces on each side in the alphabet; the bound keeps the time linear among thousands of mutants


class Target(NamedTuple):
    sequence: str
    observed: int  # residues
    breaks: Sequence[int] = ()  # positions, from 1, after which residues are missing
    subunits: Sequence[int] = ()  # the lengths of its chains, if it has several
    precedence: int = 0  # the lowest is ranked, whatever the others observed: in a series, the earliest week


def find_originals(targets: Sequence[Target]) -> list[int]:
    """For each target, the number of the one that is ranked in its place, which may be its own.

    That is the first of the copies with the most observed residues. Targets of several chains are copies if their
    chains are, in the same numbers. An unknown sequence is no one's copy.
    """
    order = sorted(range(len(targets)), key=lambda number: (targets[number].precedence, -targets[number].observed))
    chains = {number: _chains(targets[number]) for number in order}
    groups = _group([chain for own in chains.values() for chain in own])
    originals = list(range(len(targets)))
    firsts: dict[tuple[int, ...], int] = {}
    for number, own in chains.items():
        if all(chain.strip("X ") for chain in own):
            originals[number] = firsts.setdefault(tuple(sorted(map(groups.__getitem__, own))), number)
    return originals


def _chains(target: Target) -> list[str]:
    """The sequence of each, with a space at each break."""
    breaks = target.breaks if len(target.breaks) <= _MOST_BREAKS * len(target.sequence) else ()
    if not (target.subunits or breaks):
        return [target.sequence]
    chains = []
    for start, stop in pairwise(accumulate(target.subunits or [len(target.sequence)], initial=0)):
        cuts = [start, *(at for at in breaks if start < at < stop), stop]
        chains.append(" ".join(target.sequence[before:after] for before, after in pairwise(cuts)))
    return chains


def _group(chains: list[str]) -> dict[str, int]:
    """A number for each chain, which it shares with the first earlier chain of which it is a copy."""
    distinct = list(dict.fromkeys(chains))
    gapped = [chain.replace("X", " ") for chain in distinct]  # a chain lacks the residues that it does not name
    earlier: dict[int, set[int]] = {}
    for one, other in _overlapping(gapped):
        earlier.setdefault(max(one, other), set()).add(min(one, other))
    groups: list[int] = []
    by_letters: dict[str, int] = {}
    for number, chain in enumerate(distinct):
        candidates = sorted({groups[other] for other in earlier[number]}) if number in earlier else ()
        group = next((other for other in candidates if _are_copies(gapped[number], gapped[other])), number)
        groups.append(by_letters.setdefault(chain.replace(" ", ""), group))
    return dict(zip(distinct, groups, strict=True))


def _overlapping(chains: list[str]) -> Iterator[tuple[int, int]]:
    """Pairs of chains in which a piece of one starts within a piece of the other, and they agree until either ends."""
    pieces = sorted(
        (piece, number)
        for number, chain in enumerate(chains)
        for piece in chain.split()
        if len(piece) >= _SHORTEST_OVERLAP
    )
    text = "".join(f"{piece} " for piece, _ in pieces)
    bounds = np.cumsum([0, *(len(piece) + 1 for piece, _ in pieces)])
    heads = words_in("".join(piece[:LONGEST_WORD] for piece, _ in pieces))[::LONGEST_WORD]
    places = word_places(heads, text)
    holders = np.searchsorted(bounds, places, "right") - 1
    # Each piece is found at its own start. That tells nothing, unless the next in the alphabet starts alike.
    is_telling = (places > bounds[holders]) | np.append(heads[1:] == heads[:-1], False)[holders]
    for place, holder in zip(places[is_telling].tolist(), holders[is_telling].tolist(), strict=True):
        rest, own = text[place : bounds[holder + 1] - 1], pieces[holder][1]
        at = bisect_left(pieces, (rest, own))
        for piece, number in pieces[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]:
            if number != own and (piece.startswith(rest) or rest.startswith(piece)):
                yield own, number


def _are_copies(one: str, other: str) -> bool:
    """Goes from one overlap of two pieces to the next. What lies between them must be lacking in the other chain."""
    longest = max(len(chain) - chain.count(" ") for chain in (one, other))
    one, other, shared = f" {one} ", f" {other} ", 0
    while overlap := _first_overlap(one, other):
        start, other_start = one.index(overlap), other.index(overlap)
        if not _may_be_lacking(one[:start], other[:other_start]):
            return False
        one, other, shared = one[start + len(overlap) :], other[other_start + len(overlap) :], shared + len(overlap)
    # A peptide is no copy of the chain that it was cut from.
    return _may_be_lacking(one, other) and 2 * shared >= longest


def _first_overlap(one: str, other: str) -> str:
    """The first stretch on which a piece of each agree, from where the later starts to where the earlier ends."""
    for ours in one.split():
        for theirs in other.split():
            overlap = max(_overlap(ours, theirs), _overlap(theirs, ours), key=len)
            if len(overlap) >= _SHORTEST_OVERLAP:
                return overlap
    return ""


def _overlap(earlier: str, later: str) -> str:
    at = -1
    while (at := earlier.find(later[:_SHORTEST_OVERLAP], at + 1)) >= 0:
        if later.startswith(overlap := earlier[at : at + len(later)]):
            return overlap
    return ""


def _may_be_lacking(ours: str, theirs: str) -> bool:
    """Whether two stretches, with a space for each gap, can stand in the same place."""
    if " " not in ours or " " not in theirs:
        whole, gapped = (theirs, ours) if " " in ours else (ours, theirs)
        return all(piece in whole for piece in gapped.split())
    # Each may have a little that the other lacks. More is another domain, and a shared word shows a mutant.
    if min(len(ours), len(theirs)) > _LONGEST_LOOP:
        return False
    return not np.isin(words_in(ours), words_in(theirs.replace(" ", "-"))).any()
