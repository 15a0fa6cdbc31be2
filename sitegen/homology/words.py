"""Finds related sequences by the words, or k-mers, that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Integers

LONGEST_WORD = 8  # residues, so that a word is one 64-bit number
_HASH_BITS = 23
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 1 << 16  # words that are hashed at once


def words_in(text: str) -> NDArray[np.uint64]:
    """The word of the longest length that starts at each position, as a number."""
    return np.ndarray(max(0, len(text) - LONGEST_WORD + 1), "<u8", text.encode("ascii", "replace"), strides=(1,))


def word_places(words: NDArray[np.uint64], text: str) -> Integers:
    """Where any of these words starts in a text, which may hold millions of residues."""

    def hashes(values: NDArray[np.uint64]) -> Integers:
        return (values * _HASH_FACTOR >> np.uint64(64 - _HASH_BITS)).view(np.int64)

    is_wanted = np.zeros(1 << _HASH_BITS, np.bool_)
    is_wanted[hashes(words)] = True
    every = words_in(text)
    blocks = (every[start : start + _BLOCK] for start in range(0, len(every) + 1, _BLOCK))
    likely = np.flatnonzero(np.concatenate([is_wanted.take(hashes(block)) for block in blocks]))
    return likely[np.isin(every[likely], words)]


class WordIndex:
    """Each sequence is cut into words, end to end. Words with an X or a space are left out."""

    def __init__(self, sequences: Sequence[str], length: int = LONGEST_WORD) -> None:
        self._length = length
        self._owners: dict[str, list[int]] = defaultdict(list)
        for number, sequence in enumerate(sequences):
            for word in re.findall(rf"[^X\s]{{{length}}}", sequence):
                self._owners[word].append(number)

    def sharing(self, sequence: str) -> list[int]:
        """The numbers of the sequences that have a word in this one. Those with the most come first."""
        words = {sequence[at : at + self._length] for at in range(len(sequence))}
        shared = Counter(number for word in words for number in self._owners.get(word, ()))
        return sorted(shared, key=lambda number: (-shared[number], number))
