"""FASTA-style strings: states, a sequence and its states, sequences alone, or SCRATCH's accessibility."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.headings import says_predicted
from sitegen.categories.secondary.readers.masks import BIOTRAINER
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.readers.values import as_masks, mask_signs, share_of_states, signs_in
from sitegen.categories.secondary.states import has_loop_sign, without_blanks
from sitegen.common.sequences import STATE_LETTERS, fasta_entries, first_word
from sitegen.common.tables import column_name
from sitegen.importing.inputs import PACKED_SUFFIX
from sitegen.importing.text_file import TextFile

_ACCPRO_BURIED_BELOW = 25
_ATTRIBUTE = re.compile(r"\s(\w{1,50})=(\S+)")
_MASK_ROW = re.compile(r"(?:[01](?:\.0)?[,\s]*)++|-*\+[-+\s]*")
_NUMBERS = re.compile(r"\s*-?[0-9][-+0-9.,e\s]*")
_BARE_STATES = re.compile(rf"[-{STATE_LETTERS}C]{{2,}}\s*")


class _Entry(NamedTuple):
    id: str
    line: int
    letters: list[str]  # rows
    numbers: list[str]
    attributes: dict[str, str]  # such as SET=test in its heading, by name in lower case


def is_fasta(source: TextFile) -> bool:
    head = [line for line in source.head if not line.startswith(";")]
    return bool(head) and (head[0].startswith(">") or (len(head) <= 3 and bool(_BARE_STATES.fullmatch(head[-1]))))


def read_fasta(source: TextFile) -> Iterator[Tracks]:
    entries = list(_entries(source))
    bodies = ["".join(entry.numbers + entry.letters) for entry in entries]
    if all(map(_MASK_ROW.fullmatch, bodies)):  # a file of masks, as FLIP has
        for entry, mask in zip(entries, as_masks(bodies), strict=True):
            yield Tracks(id=entry.id, line=entry.line, masks={column_name(source.stem): mask})
    else:
        yield from _records(entries, source)


def _add_attributes(record: Tracks, attributes: dict[str, str], source: TextFile) -> None:
    """Those that FLIP and biotrainer write in a heading: SET=test VALIDATION=False MASK=0011 TARGET=CCHH."""
    if "set" in attributes or "target" in attributes:
        is_held_out = attributes.get("validation", "").lower() == "true"
        record.form, record.split = BIOTRAINER, "validation" if is_held_out else attributes.get("set", "")
    others = []  # that may hold a prediction
    for name, text in attributes.items():
        fits_states = name not in ("set", "target") and len(text) == len(record.sequence) and _mostly_states(text)
        if name.endswith("mask") or (name != "target" and len(text) > 9 and mask_signs([signs_in(text)])):
            record.masks = {**record.masks, name: as_masks([text])[0]}
        elif says_predicted(name) or fits_states:
            others.append(name)
    if record.sequence and source.options.role == "observed":
        record.states = attributes.get("target", record.states)
    elif record.sequence and not record.states:  # TARGET is the prediction only where nothing else could be
        if len(others) > 1 or not all(map(says_predicted, others)):
            cause = f"its heading has {others[-1].upper()}=, and does not say which states are predicted."
            raise source.fault(record.line, cause, "Write them as PREDICTION=, or on a row below the sequence.")
        record.states = attributes.get(others[0] if others else "target", "")


def _records(entries: list[_Entry], source: TextFile) -> Iterator[Tracks]:
    """The whole file decides if rows are sequences or states, since a peptide can be spelt in states' letters."""
    parts = [_split(entry.letters) for entry in entries]
    if not (paired := 2 * sum(_looks_paired(*part) for part in parts) >= len(entries)):
        parts = [("", "".join(entry.letters)) for entry in entries]
    strings = "".join(text for _, text in parts)
    letters = set(strings) - {" "}
    extension = PACKED_SUFFIX.sub("", source.file).rpartition(".")[2].lower()
    is_burial = extension == "acc" or (letters <= set("be-") and letters != {"-"} and not extension.startswith("ss"))
    are_states = paired or (_mostly_states(strings) and not any("target" in entry.attributes for entry in entries))
    blanks_are_loops = not any(has_loop_sign(text) for _, text in parts if _mostly_states(text))
    seen: set[str] = set()
    for row, (entry, (sequence, text)) in enumerate(zip(entries, parts, strict=True), 1):
        record = Tracks(id=entry.id, sequence=sequence, line=entry.line, in_eight=".ss8" in source.file[-20:].lower())
        record.row, bare = row, "".join(text.split())
        if is_burial and bare:
            record.role, record.burial = "predicted", bare.lower().replace("-", "b")
            record.buried_below = _ACCPRO_BURIED_BELOW if "b" not in strings.lower() else None
        elif are_states or (entry.id in seen and _mostly_states(text)):
            residues = len(text) if len(text) == len(sequence) else len(sequence.removesuffix("*"))
            record.states = without_blanks(text, residues, blanks_are_loops=blanks_are_loops)
        else:
            record.sequence = bare
        if source.options.role == "observed" and _MASK_ROW.fullmatch(digits := "".join(entry.numbers)):
            record.masks = {"mask": as_masks([digits])[0]}
        elif entry.numbers:
            _add_numbers(record, entry.numbers, source)
        if entry.attributes:
            _add_attributes(record, entry.attributes, source)
        seen.add(entry.id)
        yield record


def _entries(source: TextFile) -> Iterator[_Entry]:
    if not any(line.startswith(">") for line in source.head):  # SSpro 4 writes the name with no >
        if len(source.head) > 3:
            raise source.fault(1, "it has no heading that starts with >.")
        if len(source.head) == 3 or len({len(row.strip()) for row in source.head}) == len(source.head) == 2:
            yield _Entry(first_word(source.head[0]), 1, source.head[1:], [], {})
        else:
            yield _Entry("", 1, source.head, [], {})
    for line, heading, body in fasta_entries(source.text):
        attributes = {name.lower(): text for name, text in _ATTRIBUTE.findall(heading)} if "=" in heading else {}
        entry = _Entry(first_word(heading), line, [], [], attributes)
        for row in body.split("\n"):
            if row and not row.startswith(("#", ";")):
                (entry.numbers if _NUMBERS.fullmatch(row) else entry.letters).append(row)
        yield entry


def _mostly_states(text: str) -> bool:
    return share_of_states(text) >= 0.9


def _looks_paired(sequence: str, states: str) -> bool:
    """Whether these are a sequence and its states. No program has both L and C for loop."""
    fits = len(states.strip()) > 11 or _are_as_long(sequence, states)
    return bool(sequence and states) and fits and (not _mostly_states(sequence) or {"L", "C"} <= set(sequence))


def _are_as_long(sequence: str, states: str) -> bool:
    lengths = {len(states), len(states.strip()), len(states.replace(" ", ""))}
    return len(sequence) in lengths or len(sequence.removesuffix("*")) in lengths


def _split(rows: list[str]) -> tuple[str, str]:
    """A sequence and the states below it, wrapped one after the other or row by row."""
    half = len(rows) // 2
    for above, below in ((rows[:half], rows[half:]), (rows[::2], rows[1::2])):
        sequence, states = "".join("".join(above).split()), "".join(below)
        if _are_as_long(sequence, states) and _mostly_states(states):
            return sequence, states
    start = len(rows)
    while start > 1 and _mostly_states(rows[start - 1]):
        start -= 1
    return "".join("".join(rows[:start]).split()), "".join(rows[start:])


def _add_numbers(record: Tracks, rows: list[str], source: TextFile) -> None:
    """Reliability digits, S4PRED's three rows of outputs, or ACCpro20's percentages."""
    record.role = "predicted"
    words = [row.split() for row in rows]
    if record.states and all(len(row) == 1 and row[0].isdigit() for row in words):
        record.reliability = "".join(row[0] for row in words)
        return
    numbers = values.parse([word for row in words for word in row])
    if not record.states and not np.isnan(numbers).any():
        if not (numbers % 5).any():
            numbers = numbers + 2.5  # ACCpro20 names each class of 5% by its lower end
        record.accessibility, record.provisional = values.percentages(numbers), True  # coarser than ACCpro's own
    elif [len(row) for row in words] == [len(record.states)] * 3 and values.are_probabilities(numbers):
        record.reliability = values.reliability_of(numbers.reshape(3, -1))
    else:
        raise source.fault(record.line, "the numbers under this heading are not three outputs for each residue.")
