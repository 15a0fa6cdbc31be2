"""Sequences with what is known of their residues, and where the unbroken pieces of a chain fit letter for letter.

The letters decide, and the residues' numbers settle what they leave open.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sitegen.common.arrays import Codes, Flags, Integers
from sitegen.common.sequences import ONE_LETTER

ANY = ord("X")

_NON_STANDARD = re.compile(f"[^{''.join(ONE_LETTER.values())}]")
_MOST_PLACES = 1_000_000  # residues of pieces, over all their places
_FIRST_LOOK = 8  # residues of a piece that are compared at every position
_IMPOSSIBLE = -(1 << 40)


class Piece(NamedTuple):
    """A stretch of a chain with no residue missing."""

    start: int
    letters: str
    gap: int | None  # how many residues lie between it and the piece before, if the chain tells
    number: int | None  # its first residue's

    @property
    def stop(self) -> int:
        return self.start + len(self.letters)


@dataclass(frozen=True, eq=False)
class Alignable:
    """A sequence, with what is known of its residues."""

    letters: str  # X for all that are not standard, which match any
    breaks: Sequence[int]  # positions, from 1, after which residues may be missing
    numbers: Integers
    is_numbered: Flags  # in a structure, the residues that were observed

    @classmethod
    def of(cls, sequence: str, breaks: Sequence[int] = ()) -> "Alignable":
        size = len(sequence)
        return cls(_NON_STANDARD.sub("X", sequence), breaks, np.zeros(size, np.int64), np.zeros(size, np.bool_))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignable) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    @cached_property
    def _content(self) -> object:
        return self.letters, tuple(self.breaks), self.numbers.tobytes(), self.is_numbered.tobytes()

    @cached_property
    def codes(self) -> Codes:
        return _codes(self.letters)

    @cached_property
    def is_unknown(self) -> Flags:
        """Neither its letter nor its atoms are known."""
        return np.asarray((self.codes == ANY) & ~self.is_numbered)

    @cached_property
    def is_filler(self) -> Flags:
        """An X that a structure has for a number that it skips. How many residues are missing there is not certain."""
        return self.is_unknown & self.is_numbered.any()

    def pieces(self, wanted: Flags, breaks: Sequence[int]) -> list[Piece]:
        """The runs of the wanted residues, cut at these breaks."""
        edges = (np.flatnonzero(wanted[1:] != wanted[:-1]) + 1).tolist()
        pieces: list[Piece] = []
        for start, stop in pairwise(sorted({0, *edges, *breaks, len(wanted)})):
            if wanted[start]:
                gap = (start - pieces[-1].stop or self.skipped_before(start) or None) if pieces else None
                number = int(self.numbers[start]) if self.is_numbered[start] else None
                pieces.append(Piece(start, self.letters[start:stop], gap, number))
        return pieces

    def skipped_before(self, position: int) -> int:
        """How many numbers are skipped between this residue and the one before."""
        if not (self.is_numbered[position - 1] and self.is_numbered[position]):
            return 0
        return max(0, int(self.numbers[position] - self.numbers[position - 1]) - 1)


class TooManyPlacesError(ValueError):
    def __init__(self, piece: Piece, places: list[int]) -> None:
        super().__init__("a repeat fits in too many places")
        self.piece, self.places = piece, places


def agree(one: Codes, other: Codes) -> Flags:
    return np.asarray((one == other) | (one == ANY) | (other == ANY))


def _codes(letters: str) -> Codes:
    return np.frombuffer(letters.encode(), np.uint8)


def exact_places(pieces: Sequence[Piece], letters: str) -> list[list[int]]:
    """For each piece, where it may start if all are to fit in order, in the ways that agree best with their numbers.

    The list ends before the first piece that has no place. Raises TooManyPlacesError.
    """
    places: list[list[int]] = []
    searches, cursor = [], 0
    for piece in pieces:
        searches.append(_occurrences(piece.letters, letters, cursor))
        if (first := next(searches[-1], None)) is None:
            return places
        places.append([first])
        cursor = first + len(piece.letters)
    budget, stop = _MOST_PLACES, len(letters)
    for piece, search, found in zip(pieces[::-1], searches[::-1], places[::-1], strict=True):
        size = len(piece.letters)
        for at in search:
            if at + size > stop:
                break
            found.append(at)
            if (budget := budget - size) < 0:
                raise TooManyPlacesError(piece, found)
        stop = found[-1]
    return places if budget == _MOST_PLACES else _best_by_numbers(pieces, list(map(np.array, places)))


def _occurrences(piece: str, letters: str, start: int) -> Iterator[int]:
    if "X" not in piece and "X" not in letters:
        while (start := letters.find(piece, start) + 1) > 0:
            yield start - 1
    elif len(piece) <= len(letters) - start:
        wanted, windows = _codes(piece), sliding_window_view(_codes(letters), len(piece))
        may_fit = agree(windows[start:, :_FIRST_LOOK], wanted[:_FIRST_LOOK]).all(axis=1)
        for at in (start + np.flatnonzero(may_fit)).tolist():
            if agree(windows[at], wanted).all() and "-" not in letters[at : at + len(piece)]:
                yield at


def _best_by_numbers(pieces: Sequence[Piece], candidates: list[Integers]) -> list[list[int]]:
    """A gap as long as the numbers say counts most; then a piece whose number is its position.

    A place is kept if the best points before it and after it add up to the best of all.
    """
    sizes, gaps = [len(piece.letters) for piece in pieces], [piece.gap for piece in pieces[1:]]
    points = [np.where(places + 1 == piece.number, 1, 0) for piece, places in zip(pieces, candidates, strict=True)]
    forwards = _best_up_to(candidates, sizes, gaps, points)
    mirrored = [-(places + size)[::-1] for places, size in zip(candidates, sizes, strict=True)]
    backwards = _best_up_to(mirrored[::-1], sizes[::-1], gaps[::-1], [own[::-1] for own in points[::-1]])[::-1]
    best = forwards[-1].max()
    return [
        places[before + after[::-1] - own == best].tolist()
        for places, before, after, own in zip(candidates, forwards, backwards, points, strict=True)
    ]


def _best_up_to(
    candidates: list[Integers], sizes: list[int], gaps: Sequence[int | None], points: list[Integers]
) -> list[Integers]:
    """For each place of each piece, the most points that it and the pieces before it can have."""
    totals, for_a_gap = [points[0]], len(candidates) + 1
    for piece, gap in enumerate(gaps):
        ends, places, last = candidates[piece] + sizes[piece], candidates[piece + 1], totals[-1]
        best = np.append(_IMPOSSIBLE, np.maximum.accumulate(last))[np.searchsorted(ends, places, "right")]
        if gap is not None:
            at = np.searchsorted(ends, places - gap).clip(max=len(ends) - 1)
            best = np.where(ends[at] == places - gap, np.maximum(best, last[at] + for_a_gap), best)
        totals.append(best + points[piece + 1])
    return totals
