"""Finds related sequences by the words, or k-mers, that they share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Integers

LONGEST_WORD = 8  # residues, so that a word is one 64-bit number
_HASH_BITS = 23
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 1 << 16  # words that are hashed at once


def words_in(text: str, length: int = LONGEST_WORD) -> NDArray[np.uint64]:
    """The word that starts at each position, as a number."""
    padded = text.encode("ascii", "replace") + bytes(LONGEST_WORD)
    overlapping = np.ndarray(max(0, len(text) - length + 1), "<u8", padded, strides=(1,))
    return np.asarray(overlapping & np.uint64(256**length - 1))


def word_places(words: NDArray[np.uint64], text: str) -> Integers:
    """Where any of these words of the longest length starts in a text, which may hold millions of residues."""

    def hashes(values: NDArray[np.uint64]) -> Integers:
        return (values * _HASH_FACTOR >> np.uint64(64 - _HASH_BITS)).view(np.int64)

    is_wanted = np.zeros(1 << _HASH_BITS, np.bool_)
    is_wanted[hashes(words)] = True
    places, found = [np.empty(0, np.int64)], [words[:0]]
    for start in range(0, len(text), _BLOCK):
        block = words_in(text[start : start + _BLOCK + LONGEST_WORD - 1])
        likely = np.flatnonzero(is_wanted.take(hashes(block)))
        places.append(start + likely)
        found.append(block[likely])
    return np.concatenate(places)[np.isin(np.concatenate(found), words)]


class WordIndex:
    """Each sequence is cut into words, end to end. Words with an X or a space are left out."""

    def __init__(self, sequences: Sequence[str], length: int = LONGEST_WORD) -> None:
        self._length = length
        stretches = [
            (number, stretch[: len(stretch) // length * length])
            for number, sequence in enumerate(sequences)
            for stretch in sequence.replace("X", " ").split()
        ]
        words = words_in("".join(stretch for _, stretch in stretches), length)[::length]
        counts = np.array([len(stretch) // length for _, stretch in stretches], np.int64)
        order = np.argsort(words)
        self._words = words[order]
        self._owners = np.repeat(np.array([number for number, _ in stretches], np.int32), counts)[order]

    def sharing(self, sequence: str) -> list[int]:
        """The numbers of the sequences that have a word in this one. Those with the most come first."""
        words = np.unique(words_in(sequence, self._length))
        starts = np.searchsorted(self._words, words)
        counts = np.searchsorted(self._words, words, "right") - starts
        rows = np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)
        owners, shared = np.unique(self._owners[rows], return_counts=True)
        return list(owners[np.argsort(-shared, kind="stable")].tolist())
