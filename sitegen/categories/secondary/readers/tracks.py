"""What every format is read into: one chain's states, reliability and accessibility, a value for each residue."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sitegen.categories.secondary.states import has_eight
from sitegen.common import limits
from sitegen.common.errors import quoted
from sitegen.common.sequences import LOOP_MARKS, STATE_LETTERS, plain_states
from sitegen.importing.records import Record

TRACKS = ("sequence", "states", "reliability", "accessibility", "burial")  # one value per residue, or empty

_LOOP_MARK = re.compile(f"[{LOOP_MARKS}]")
_LOOP_NAME = re.compile("[CLcl]")
_ALPHABETS = (  # a track, what it is called, a letter that it cannot hold, and what it can
    ("sequence", "sequence", re.compile("[^A-Za-z]"), "one letter per residue"),
    ("states", "states", re.compile(f"[^{STATE_LETTERS}?]"), "H, E and L or C, or DSSP's eight states"),
    ("reliability", "reliability", re.compile("[^0-9]"), "one digit per residue"),
    ("burial", "accessibility", re.compile("[^be]"), "b and e, or percentages"),
)


@dataclass(slots=True, kw_only=True)
class Tracks(Record):
    """A record with no states completes another of the same id: with its sequence, mask or accessibility."""

    states: str = ""
    reliability: str = ""
    accessibility: Sequence[str] = ()  # numbers: Å² or ? if observed, percent if predicted
    burial: str = ""  # b or e
    buried_below: float | None = None  # the percent behind `burial`, where its program documents one
    breaks: Sequence[int] = ()  # positions, from 1, after which residues are missing
    provisional: bool = False  # a program's first pass, which gives way to its final output
    in_eight: bool = False  # from a column of eight states, whichever of them it uses
    masks: Mapping[str, str] = field(default_factory=dict)  # by name: 1 or 0 for each residue
    split: str = ""  # such as train or test
    form: str = ""  # the published layout of test sets that its file has, if any
    row: int = 0  # its place among its file's chains, from 1, where the format keeps an order
    is_numbered: bool = False  # its id is made from that place, since the file gives none

    @property
    def length(self) -> int:
        return len(self.values or self.sequence or next(iter(self.masks.values()), ""))

    @property
    def values(self) -> Sequence[str]:
        """What is scored; empty for a mere sequence or mask."""
        return self.states or self.accessibility or self.burial

    @property
    def has_eight_states(self) -> bool:
        return self.in_eight or ".ss8" in self.file[-8:].lower() or has_eight(self.states)  # also before .gz or .bz2

    def with_eight(self, states: str) -> list["Tracks"]:
        """This record, and a second for the eight states that its file gives beside three, if it does."""
        if not states:
            return [self]
        eight = Tracks(id=self.id, role=self.role, method=self.method, sequence=self.sequence, line=self.line)
        eight.states, eight.in_eight, eight.row, eight.is_numbered = states, True, self.row, self.is_numbered
        return [self, eight]

    def check(self) -> None:
        """Spell the letters as a snapshot does. Raises InputError if the record is unsound."""
        if self.sequence.endswith("*"):  # the stop of a translated sequence, which a predictor may have given a state
            for track in [track for track in TRACKS if len(getattr(self, track)) == len(self.sequence)]:
                setattr(self, track, getattr(self, track)[:-1])
        if not 0 < self.length <= limits.CHAIN_LENGTH:
            cause = f"has {self.length:,} residues; a chain may have 1 to {limits.CHAIN_LENGTH:,}."
            raise self.fault(cause, "Check that the file is complete, and that each chain has its own id.")
        if (padding := self.states.find("NoSeq")) >= 0:
            cause = f"is padded with NoSeq from position {padding + 1}."
            raise self.fault(cause, "Cut each prediction to its chain's length.")
        if (mark := _LOOP_MARK.search(self.states)) and (letter := _LOOP_NAME.search(self.states)):
            cause = f"has both '{letter[0]}' and, at position {mark.end()}, '{mark[0]}'; only one can be loop."
            raise self.fault(cause, "Write ? for a residue that was not observed, and remove an alignment's gaps.")
        self.states = plain_states(self.states)
        for track, noun, wrong, allowed in _ALPHABETS:
            if match := wrong.search(getattr(self, track)):
                cause = f"has the unknown letter {quoted(match[0])} at position {match.end()} of its {noun}."
                raise self.fault(cause, f"Use {allowed}.")
        self.sequence = self.sequence.upper()
        residues = len(self.sequence) or self.length
        for track in TRACKS:
            if len(values := getattr(self, track)) not in (0, residues):
                noun = track if track == "states" else f"{track} values"
                raise self.fault(f"has {len(values)} {noun} but {residues} residues.", "Check that the file is whole.")
        if self.breaks and self.breaks[-1] > residues:
            raise self.fault("has a break past its last residue.", "Give positions from 1 to the chain's length.")


def with_cysteines(sequence: str) -> str:
    """DSSP, and programs that copy from it, mark the two halves of each disulphide with a lower-case letter."""
    return sequence if sequence.islower() else re.sub("[a-z]", "C", sequence)
