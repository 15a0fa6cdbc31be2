"""Moves a value for each predicted residue onto a chain's, if every way that the two fit gives the same."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from sitegen.common.arrays import Flags
from sitegen.common.errors import InputError
from sitegen.importing.records import Record, Target
from sitegen.structures.alignment import Alignable, Piece, TooManyPlacesError, exact_places

Placed = tuple[Piece, list[int]]  # a piece of the chain, and where it may start in the prediction

_ANCHOR = 6  # residues that locate a piece, to find where it first differs
_ANCHORS_TRIED = 200
_REMEDY = (
    "Predict the chain's own sequence, or a longer one that holds it. "
    "Where the observed sequence leaves residues out, it needs its breaks."
)


class TrackPlaces:
    """Raises InputError unless the predicted sequence holds each observed residue, in order."""

    def __init__(self, record: Record, target: Target) -> None:
        self._record, self._target = record, target
        self._placed: list[Placed] | None = None  # None where the two run side by side
        if record.sequence == target.sequence:
            return
        if record.sequence and target.sequence.strip("X"):
            self._placed = self._by_sequence()
        elif record.length != target.length:
            self._placed = self._by_length()

    def moved(self, track: Sequence[str], filler: str) -> Sequence[str]:
        """On the target's residues. One that was neither observed nor predicted gets the filler."""
        if self._placed is None or not track:
            return track
        if unsettled := self._unsettled(track):
            raise self._ambiguous(*unsettled)
        values = [filler] * self._target.length
        for piece, (at, *_) in self._placed:
            values[piece.start : piece.stop] = track[at : at + len(piece.letters)]
        return values

    def is_settled(self, track: Sequence[str]) -> bool:
        return not self._unsettled(track)

    def _unsettled(self, track: Sequence[str]) -> Placed | None:
        """The first piece whose observed residues get other values in one of its places than in another."""
        for piece, places in self._placed or ():
            if len(places) > 1:
                for run in re.finditer(b"\1+", self._target.observed[piece.start : piece.stop].tobytes()):
                    if len({tuple(track[at + run.start() : at + run.end()]) for at in places}) > 1:
                        return piece, places
        return None

    def _by_sequence(self) -> list[Placed]:
        predicted = Alignable.of(self._record.sequence).letters
        for pieces in self._ways_to_cut():
            try:
                places = exact_places(pieces, predicted)
            except TooManyPlacesError as error:
                raise self._ambiguous(error.piece, error.places) from None
            if len(places) == len(pieces):
                return list(zip(pieces, places, strict=True))
        cursor = places[-1][0] + len(pieces[len(places) - 1].letters) if places else 0
        raise self._difference(pieces[len(places)], predicted, cursor)

    def _ways_to_cut(self) -> Iterator[list[Piece]]:
        """The whole chain; then without unobserved ends, such as a tag; then without any unobserved residue."""
        target = self._target
        chain = Alignable.of(target.sequence)
        for position, number in target.numbers.items():
            chain.numbers[position], chain.is_numbered[position] = number, True
        yield chain.pieces(np.ones(target.length, np.bool_), target.breaks)
        if (observed := target.observed).any() and not observed.all():
            yield chain.pieces(_from_first_to_last(observed), target.breaks)
            yield chain.pieces(observed, target.breaks)

    def _by_length(self) -> list[Placed]:
        """With no sequence, a prediction is for the whole chain, or for all but the X that fill its gaps."""
        record, target = self._record, self._target
        chain = replace(Alignable.of(target.sequence), is_numbered=target.observed)
        wanted = ~(chain.is_unknown & _from_first_to_last(~chain.is_unknown))  # an X at an end fills no gap
        if record.length != np.count_nonzero(wanted) or not target.sequence.strip("X"):
            cause = f"has {record.length} predicted states but {target.id} has {target.length} residues."
            raise record.fault(cause, "With no sequence to map by, they must be equal. Add the sequences as FASTA.")
        pieces = chain.pieces(wanted, ())
        starts = accumulate((len(piece.letters) for piece in pieces), initial=0)
        return [(piece, [at]) for piece, at in zip(pieces, starts, strict=False)]

    def _ambiguous(self, piece: Piece, places: list[int]) -> InputError:
        fits = f"fits both {places[0] + 1} and {places[-1] + 1}"
        cause = f"is ambiguous: position {piece.start + 1} of {self._target.id} {fits}."
        return self._record.fault(cause, "Predict the observed sequence, or give the chain's full sequence.")

    def _difference(self, piece: Piece, predicted: str, cursor: int) -> InputError:
        """For a piece that has no place from `cursor` on."""
        anchors = range(min(len(piece.letters) - _ANCHOR + 1, _ANCHORS_TRIED))
        hits = ((at, predicted.find(piece.letters[at : at + _ANCHOR], cursor)) for at in anchors)
        start = next((hit - at for at, hit in hits if hit >= 0), cursor)
        for at, ours in enumerate(piece.letters):
            theirs = predicted[start + at] if cursor <= start + at < len(predicted) else "nothing"
            if theirs == "nothing" or (ours != theirs and "X" not in (ours, theirs)):
                break
        where = f"{self._target.id} at position {piece.start + at + 1}"
        return self._record.fault(
            f"differs in sequence from {where}: {ours} was observed, and it has {theirs}.", _REMEDY
        )


def _from_first_to_last(flags: Flags) -> Flags:
    return np.asarray(np.maximum.accumulate(flags) & np.maximum.accumulate(flags[::-1])[::-1])
