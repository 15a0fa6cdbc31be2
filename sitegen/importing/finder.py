"""The targets that a prediction may belong to: by its id, its file's name or its sequence."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cached_property

from sitegen.homology.words import LONGEST_WORD, WordIndex
from sitegen.importing.ids import entry_of, parse_id
from sitegen.importing.records import Record, Target
from sitegen.structures.alignment import Alignable


class Evidence(IntEnum):
    """From the strongest to the weakest."""

    ID = 0
    SPELLING = 1  # the same entry and chain, written another way
    ENTRY = 2  # one of the two names no chain, or names it in another case
    OTHER_CHAIN = 3  # the same entry, under the number of an entity or the name of another chain
    SEQUENCE = 4


class Finder:
    def __init__(self, targets: Mapping[str, Target]) -> None:
        self.targets = targets
        self._entries: dict[str, dict[str, list[str]]] = {}  # by entry and chain
        self._files: dict[str, list[str]] = {}  # by a file's name that is more than an entry's, such as 1abc_clean
        self._sequences: dict[str, list[str]] = {}
        for name, target in targets.items():
            entry, letter = parse_id(name)
            self._entries.setdefault(entry, {}).setdefault(letter, []).append(name)
            self._files.setdefault(name.rpartition("_")[0], []).append(name)
            self._sequences.setdefault(target.sequence, []).append(name)

    def by_name(self, record: Record) -> Iterator[tuple[Evidence, list[str]]]:
        texts = list(dict.fromkeys(filter(None, (record.id, record.alias))))
        for text in texts:
            if text in self.targets:
                yield Evidence.ID, [text]
            entry, letter = parse_id(text)
            # RCSB's 1ABC_1 is an entity, whose sequence need not be that of a chain called 1.
            if (same := self._entries.get(entry, {}).get(letter)) and not (letter.isdigit() and record.sequence):
                yield Evidence.SPELLING, same
        for text in texts:
            if parse_id(text).chain and text in self._files:
                yield Evidence.ENTRY, self._files[text]
        for entry, letter in map(parse_id, texts):
            letters = self._entries.get(entry, {})
            every = [name for names in letters.values() for name in names]
            if near := (letters.get(letter.swapcase()) or letters.get("")) if letter else every:
                yield Evidence.ENTRY, near
            if letter and record.sequence:
                others = self._long_enough(every, record.sequence) if letter.isalpha() else every
                if others := [name for name in others if self.targets[name].sequence.strip("X")]:
                    yield Evidence.OTHER_CHAIN, others

    def by_sequence(self, sequence: str) -> list[str]:
        """Targets of this very sequence, or else those that share a stretch with it and are half its length or more."""
        if sequence in self._sequences and sequence.strip("X"):
            return self._sequences[sequence]
        names, index = self._anchors
        return self._long_enough(sorted(names[number] for number in index.sharing(sequence)), sequence)

    def _long_enough(self, names: list[str], sequence: str) -> list[str]:
        """A peptide may occur in a chain without being it."""
        return [name for name in names if 2 * self.targets[name].length >= len(sequence)]

    @cached_property
    def copies(self) -> dict[str, list[str]]:
        """For each chain that has copies in its entry, all of them, itself included."""
        groups: dict[tuple[str, str], list[str]] = {}
        for name, target in self.targets.items():
            entry = entry_of(name, target.chain or (name.rpartition("_")[2] if target.copy_of else ""))
            original = self.targets.get(target.copy_of, target)
            if entry and not target.subunits and original.sequence.strip("X"):
                groups.setdefault((entry, original.sequence), []).append(name)
        return {name: group for group in groups.values() if len(group) > 1 for name in group}

    @cached_property
    def _anchors(self) -> tuple[list[str], WordIndex]:
        return list(self.targets), WordIndex([_anchors_of(target) for target in self.targets.values()])


def _anchors_of(target: Target) -> str:
    """Words from the thirds of the longest stretch that any prediction of the target must hold."""
    pieces = Alignable.of(target.sequence).pieces(target.observed, target.breaks)
    longest = max((stretch for piece in pieces for stretch in piece.letters.split("X")), key=len, default="")
    room = len(longest) - LONGEST_WORD
    return " ".join(longest[at : at + LONGEST_WORD] for at in (room // 3, 2 * room // 3)) if room >= 0 else ""
