"""What every reader yields: one chain's observation or prediction, as its file gives it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sitegen.common import limits
from sitegen.common.errors import InputError, quoted
from sitegen.common.sequences import LOOP_MARKS, STATE_LETTERS, plain_states
from sitegen.importing import records
from sitegen.importing.records import Role as Role

_NOT_A_STATE = re.compile(f"[^{STATE_LETTERS}?]")
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z]")
_NOT_A_DIGIT = re.compile(r"[^0-9]")
_NOT_BURIAL = re.compile(r"[^be]")
_LOOP_MARK = re.compile(f"[{LOOP_MARKS}]")
_LOOP_NAME = re.compile(r"[CLcl]")
_BEYOND_THREE_STATES = "TSGBIP"

TRACKS = ("sequence", "states", "reliability", "accessibility", "burial")  # one value per residue, or empty


@dataclass(slots=True, kw_only=True)
class Record(records.Record):
    """A record with no states completes another of the same id: with its sequence, or its accessibility."""

    states: str = ""
    reliability: str = ""
    accessibility: Sequence[str] = ()  # numbers: Å² or ? if observed, percent if predicted
    burial: str = ""  # b or e
    buried_below: float | None = None  # the percent behind `burial`, where its program documents one
    breaks: Sequence[int] = ()  # positions, from 1, after which residues are missing
    facts: dict[str, str] = field(default_factory=dict)  # a snapshot's other columns, such as family_size
    provisional: bool = False  # a program's first pass, which gives way to its final output
    in_eight: bool = False  # from a column of eight states, whichever of them it uses
    masks: Mapping[str, str] = field(default_factory=dict)  # by name: 1 or 0 for each residue
    split: str = ""  # such as train or test
    form: str = ""  # the published layout of test sets that its file has, if any
    row: int = 0  # its place among its file's chains, from 1, where the format keeps an order
    is_numbered: bool = False  # its id is made from that place, since the file gives none

    @property
    def length(self) -> int:
        return len(
            self.states or self.sequence or self.accessibility or self.burial or next(iter(self.masks.values()), "")
        )

    @property
    def has_eight_states(self) -> bool:
        is_named_so = self.file.lower().removesuffix(".gz").endswith(".ss8")
        return self.in_eight or is_named_so or self.shows_eight_states

    @property
    def shows_eight_states(self) -> bool:
        return any(map(self.states.__contains__, _BEYOND_THREE_STATES))

    def with_eight(self, states: str) -> list["Record"]:
        """This record, and a second for the eight states that its file gives beside three, if it does."""
        if not states:
            return [self]
        eight = Record(id=self.id, role=self.role, method=self.method, sequence=self.sequence, line=self.line)
        eight.states, eight.in_eight, eight.row, eight.is_numbered = states, True, self.row, self.is_numbered
        return [self, eight]

    def fits(self, sequence: str) -> bool:
        """Whether the sequence, if there is one, has a residue for each of the record's values."""
        return len(sequence) in (0, len(self.states or self.accessibility or self.burial))

    def fault(self, has: str, remedy: str) -> InputError:
        return InputError.at(self.file, self.line, f"chain {self.id} {has}", remedy)


def normalised(record: Record, file: str, stem: str) -> Record:
    """Name a reader's record, spell its letters as a snapshot does, and refuse it if it is unsound."""
    record.file, record.stem = file, stem
    record.id = record.id.strip() or stem
    if record.chain:
        record.id += f"_{record.chain}"
    if not record.id or len(record.id) > limits.ID_LENGTH or not record.id.isprintable():
        remedy = f"Give each chain an id of 1 to {limits.ID_LENGTH} visible characters."
        raise InputError.at(file, record.line, f"the chain id {quoted(record.id)} cannot be used.", remedy)
    if record.length > limits.CHAIN_LENGTH or (not record.length and record.content is None):
        cause = f"has {record.length:,} residues; a chain may have 1 to {limits.CHAIN_LENGTH:,}."
        raise record.fault(cause, "Check that the file is complete, and that each chain has its own id.")
    if (padding := record.states.find("NoSeq")) >= 0:
        cause = f"is padded with NoSeq from position {padding + 1}."
        raise record.fault(cause, "Cut each prediction to its chain's length.")
    if (mark := _LOOP_MARK.search(record.states)) and (letter := _LOOP_NAME.search(record.states)):
        cause = f"has both {quoted(letter[0])} and, at position {mark.end()}, {quoted(mark[0])}; only one can be loop."
        raise record.fault(cause, "Write ? for a residue that was not observed, and remove an alignment's gaps.")
    record.states = plain_states(record.states)
    for text, wrong, noun, allowed in (
        (record.sequence, _NOT_A_RESIDUE, "sequence", "one letter per residue"),
        (record.states, _NOT_A_STATE, "states", "H, E and L or C, or DSSP's eight states"),
        (record.reliability, _NOT_A_DIGIT, "reliability", "one digit per residue"),
        (record.burial, _NOT_BURIAL, "accessibility", "b and e, or percentages"),
    ):
        if text and (match := wrong.search(text)):
            cause = f"has the unknown letter {quoted(match[0])} at position {match.end()} of its {noun}."
            raise record.fault(cause, f"Use {allowed}.")
    record.sequence = record.sequence.upper()
    residues = len(record.sequence) or record.length
    for track in TRACKS:
        if len(values := getattr(record, track)) not in (0, residues):
            noun = track if track == "states" else f"{track} values"
            raise record.fault(f"has {len(values)} {noun} but {residues} residues.", "Check that the file is whole.")
    if record.breaks and record.breaks[-1] > residues:
        raise record.fault("has a break past its last residue.", "Give positions from 1 to the chain's length.")
    return record


def with_cysteines(sequence: str) -> str:
    """DSSP, and programs that copy from it, mark the two halves of each disulphide with a lower-case letter."""
    return sequence if sequence.islower() else re.sub("[a-z]", "C", sequence)
