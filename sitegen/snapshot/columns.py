"""The columns of a snapshot's tables: how a cell of each is read, and how its value is spelled."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_uppercase, digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.common import limits
from sitegen.common.arrays import Floats, Integers
from sitegen.common.cells import MISSING, parse_count, parse_date, parse_flag, parse_number
from sitegen.common.errors import quoted
from sitegen.common.sequences import EVERY_SPELLING, plain_states
from sitegen.snapshot.kinds import PAIRS
from sitegen.snapshot.layout import CHAINS, PREDICTIONS, TRAINING
from sitegen.snapshot.model import FAILURES, Track
from sitegen.snapshot.subunits import interface_pairs, subunit_lengths

AS_TEXT = "Restore the column from the original, and have the spreadsheet import it as text."
_INVALID = 255
_AREA_LIMIT = 10_000
_TOUCHES_UNKNOWN = re.compile(r"\?(\S|(?<=\S.))")  # a ? with no space on one side
_SUBUNIT = r"[^\s:]{1,50}"  # its name
_EXPERIMENTS = {
    "X-ray": re.compile(r"x[- ]?ray( diffraction| crystallography)?", re.IGNORECASE),
    "NMR": re.compile(r"(solution )?nmr", re.IGNORECASE),
    "EM": re.compile(r"(cryo[- ]?)?(em|electron microscopy)", re.IGNORECASE),
}


@dataclass(frozen=True)
class Fact:
    """A column with one value for each row. `parse` raises ValueError with the remedy."""

    parse: Callable[[str], Any]
    dtype: str  # of pandas
    format: int = 1  # under an earlier one, a column of this name is the user's own

    def value(self, text: str, **options: Any) -> Any:
        is_missing = not text or (self.parse is not str and text.lower() in MISSING)
        return None if is_missing else self.parse(text, **options)

    def spell(self, value: Any) -> str:
        if value is None:
            return ""
        if self.dtype == "float64":
            return f"{value:.12g}"
        if self is DATE:
            return f"{value:%Y-%m-%d}"
        return str(value).lower() if self.dtype == "boolean" else str(value)


class CellFault(Exception):
    """Its arguments are what the chain has, and the remedy."""


class PerResidue:
    """A column with one value for each residue. A cell's `expected` length is 0 where that is unknown."""

    noun: str  # for its values, in messages
    length_remedy = "Give one per residue, or leave the cell empty."
    format = 1  # under an earlier one, a column of this name is the user's own

    def parse(self, cells: Sequence[str], expected: Integers, fault: Callable[[int, str, str], None]) -> Track:
        """All cells at once if they are sound and of the usual form, or else one by one. A faulty one is empty."""
        whole = self.parse_at_once(cells)
        if whole is not None and ((whole.lengths == expected) | ~whole.present | (expected == 0)).all():
            return whole
        rows = [np.empty(0, np.uint8)] * len(cells)
        for row, cell in enumerate(cells):
            try:
                rows[row] = self.parse_cell(cell, expected[row]) if cell else rows[row]
            except CellFault as error:
                fault(row, *error.args)
        return Track.of(np.concatenate(rows), _lengths(rows))

    def parse_at_once(self, cells: Sequence[str]) -> Track | None:
        return None

    def parse_cell(self, cell: str, expected: int) -> NDArray[Any]:
        raise NotImplementedError

    def check_length(self, found: int, expected: int) -> None:
        if found and expected and found != expected:
            raise CellFault(f"{found} {self.noun} but {expected} residues.", self.length_remedy)

    def spell(self, track: Track, chain: int) -> str:
        return " ".join(f"{value:g}" for value in track[chain].tolist()).replace("nan", "?")


def _lengths(cells: Sequence[Any]) -> Integers:
    return np.fromiter(map(len, cells), np.int64, len(cells))


class Letters(PerResidue):
    """Each of the `letters`, in either case, is held as its code."""

    def __init__(self, noun: str, allowed: str, letters: str, codes: bytes, length_remedy: str = "", format: int = 1):
        self.noun, self.allowed, self.letters, self.format = noun, allowed, letters, format
        self.length_remedy = length_remedy or self.length_remedy
        self.table = bytearray([_INVALID]) * 256
        for letter, code in zip(letters, codes, strict=True):
            self.table[ord(letter)] = self.table[ord(letter.lower())] = code

    def parse_at_once(self, cells: Sequence[str]) -> Track | None:
        codes = "".join(cells).encode().translate(self.table)
        return None if _INVALID in codes else Track.of(np.frombuffer(codes, np.uint8), _lengths(cells))

    def parse_cell(self, cell: str, expected: int) -> NDArray[Any]:
        # Where a space is a loop, those at the ends count unless the cell fits without them.
        if " " not in self.letters or (len(cell) != expected and len(cell.strip()) in (0, expected)):
            cell = cell.strip()
        codes = cell.encode().translate(self.table)
        if (at := codes.find(_INVALID)) >= 0:
            has = f"the unknown letter {quoted(cell[at])} at position {at + 1} of its {self.noun}."
            raise CellFault(has, f"Use {self.allowed}.")
        self.check_length(len(codes), expected)
        return np.frombuffer(codes, np.uint8)

    def spell(self, track: Track, chain: int) -> str:
        return track.text(chain)


class Digits(Letters):
    def parse_cell(self, cell: str, expected: int) -> NDArray[Any]:
        cell = cell.strip().removeprefix("'")  # which marks text in a spreadsheet
        if re.fullmatch(r"[0-9]([.,][0-9]+)?[Ee]\+[0-9]+", cell):
            raise CellFault(f"the reliability {cell[:30]}: a spreadsheet turned its digits into a number.", AS_TEXT)
        return super().parse_cell(cell, expected)

    def spell(self, track: Track, chain: int) -> str:
        return bytes(track[chain] + np.uint8(ord("0"))).decode()


_PLAIN = plain_states(EVERY_SPELLING).encode()
_PREDICTED = "predicted states", "H, E and L, or DSSP's eight states", EVERY_SPELLING, _PLAIN
_PREDICT_IT = "Predict the sequence in chains.tsv, or remove the row."
_MARK_UNOBSERVED = "Give one state per residue, with ? for those that were not observed."
_KEEP_ZEROS = "Give one digit per residue. A spreadsheet drops leading zeros unless the column is text."
_DSSP_LETTERS = "HGIEBTSP, L for loop and ? for not observed"

SEQUENCE = Letters("residues", "one letter per residue", ascii_uppercase, ascii_uppercase.encode())
OBSERVED = Letters("observed states", _DSSP_LETTERS, f"{EVERY_SPELLING}?", _PLAIN + b"?", _MARK_UNOBSERVED)
THREE_STATES = Letters("three states", "H, E and L or C, and ? for not observed", "HELC?", b"HELL?", format=2)
PREDICTED = Letters(*_PREDICTED, _PREDICT_IT)
EIGHT_STATES = Letters(*_PREDICTED, _PREDICT_IT, format=2)
RELIABILITY = Digits("reliability digits", "one digit per residue", digits, bytes(range(10)), _KEEP_ZEROS)
_BURIAL = Letters("accessibility letters", "b for buried and e for exposed, or percentages", "BE", bytes([0, 100]))


def parse_numbers(cells: Sequence[str], plain: Callable[[str], float], parse: Callable[[str], float]) -> Floats:
    """By the `plain` and quick function, or else as people type them. NaN stands for what is no number."""
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(plain, cells), float, len(cells))
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        with suppress(ValueError):
            values[row] = parse(cell.strip())
    return values


class Areas(PerResidue):
    """Numbers separated by spaces. Whole ones keep a small integer type, to save memory."""

    noun = "accessibility values"
    unknown = "?"  # read as NaN

    def parse_at_once(self, cells: Sequence[str]) -> Track | None:
        """Whole numbers only. For NumPy's parser, -1 marks the end of each cell and -2 an unknown value."""
        text = " ".join(cells)
        if text.encode().translate(None, f"{digits} {self.unknown}".encode()) or _TOUCHES_UNKNOWN.search(text):
            return None
        numbers = np.fromstring(" -1 ".join([*cells, ""]).replace("?", "-2"), np.int64, sep=" ")
        values, ends = numbers[numbers != -1], np.flatnonzero(numbers == -1)
        if (highest := values.max(initial=0)) >= _AREA_LIMIT:
            return None
        lengths = np.diff(ends, prepend=-1) - 1
        if "?" in text:
            return Track.of(np.where(values < 0, np.nan, values).astype(np.float32), lengths)
        return Track.of(values.astype(np.min_scalar_type(highest)), lengths)

    def parse_cell(self, cell: str, expected: int) -> NDArray[Any]:
        plain, words = cell.replace(",", ".").replace("?", "nan"), cell.split()
        values = parse_numbers(plain.split(), parse_number if "_" in cell else float, parse_number)  # float takes 1_0
        for at in np.flatnonzero(~((values >= 0) & (values < _AREA_LIMIT))).tolist():
            if words[at] != self.unknown:
                has = f"the accessibility {quoted(words[at])} at position {at + 1}."
                raise CellFault(has, "Give one number per residue, from 0 up, separated by spaces.")
        self.check_length(len(values), expected)
        return values.astype(np.float32)


class PredictedAccessibility(Areas):
    """Percentages, or b and e."""

    unknown = ""

    def forms(self, cells: Sequence[str]) -> set[str]:
        starts = {cell.lstrip()[:1] for cell in cells}
        return {"letters" if start.isalpha() else "percent" for start in starts if start}

    def parse(self, cells: Sequence[str], expected: Integers, fault: Callable[[int, str, str], None]) -> Track:
        if self.forms(cells) == {"letters"}:
            return _BURIAL.parse([cell.replace(" ", "") for cell in cells], expected, fault)
        return super().parse(cells, expected, fault)

    def spell(self, track: Track, chain: int) -> str:
        if track.in_letters:
            return "".join("e" if value else "b" for value in track[chain].tolist())
        return super().spell(track, chain)


class Breaks(PerResidue):
    def parse_cell(self, cell: str, expected: int) -> NDArray[Any]:
        words = cell.removesuffix(".0").replace(",", " ").replace(";", " ").split()
        positions = sorted({int(word) if word.isdecimal() and len(word) < 9 else 0 for word in words})
        if positions and (positions[0] < 1 or 0 < expected < positions[-1]):
            has = f"the breaks {quoted(cell)}, which are not all positions in its sequence."
            raise CellFault(has, "Give positions from 1 to the chain's length, separated by spaces.")
        return np.array(positions, np.int32)


@dataclass(frozen=True)
class Schema:
    """A table's columns."""

    columns: Mapping[str, Fact | PerResidue]  # beside `chain`, in the order in which they are written
    always_required: tuple[str, ...]
    required_in_format_1: tuple[str, ...] = ()
    most_rows: int = limits.CHAINS

    def required(self, number: int) -> tuple[str, ...]:
        return self.always_required + (self.required_in_format_1 if number == 1 else ())

    def in_format(self, number: int) -> dict[str, Fact | PerResidue]:
        return {name: column for name, column in self.columns.items() if column.format <= number}


def _experiment(text: str) -> str:
    return next((name for name, spellings in _EXPERIMENTS.items() if spellings.fullmatch(text)), text)


def _resolution(text: str) -> float | None:
    value = parse_number(text)
    if value > 1000:
        raise ValueError("Give the resolution in Å.")
    return value if value > 0 else None  # the PDB's own lists write 0 or -1 for NMR


def _percent(text: str) -> float:
    if not 0 <= (value := parse_number(text.removesuffix("%").strip())) <= 100:
        raise ValueError("Give a percent from 0 to 100.")
    return value


def set_names(text: str) -> str:
    """A cell of the column sets as it is stored: sorted, with spaces between."""
    return " ".join(sorted(set(re.findall(r"[^\s,;]+", text))))


def _sets(text: str) -> str:
    if not (names := set_names(text)).isprintable() or re.search(r"[/\\]|(^| )\.", names):
        raise ValueError("Give names with no slash, control character or leading dot.")
    return names


def _failure(text: str) -> str:
    if text.lower() not in FAILURES:
        raise ValueError(f"Write one of {', '.join(FAILURES)}; a program's own message may hold paths or secrets.")
    return text.lower()


def _subunits(text: str) -> str:
    words = text.split()
    are_sound = text.isprintable() and all(re.fullmatch(f"{_SUBUNIT}:[1-9][0-9]{{0,8}}", word) for word in words)
    if not are_sound or len(subunit_lengths(text)) != len(words) or len(words) < 2:
        raise ValueError("Give two or more chains, each once, with its name and length: A:120 B:131.")
    return " ".join(words)


def _interfaces(text: str) -> str:
    words, pairs = text.split(), {frozenset(pair) for pair in interface_pairs(text) if pair[0] != pair[1]}
    if len(pairs) != len(words) or not all(re.fullmatch(f"{_SUBUNIT}:{_SUBUNIT}", word) for word in words):
        raise ValueError("Give pairs of different chains, each once: A:B A:C.")
    return " ".join(words)


DATE = Fact(parse_date, "datetime64[s]")
NUMBER = Fact(parse_number, "float64")
TEXT = Fact(str, "object")

CHAIN_TABLE = Schema(
    {
        "sequence": SEQUENCE,
        "dssp": OBSERVED,
        "states": THREE_STATES,
        "breaks": Breaks(),
        "accessibility": Areas(),
        "released": DATE,
        "experiment": Fact(_experiment, "object"),
        "resolution": Fact(_resolution, "float64"),
        "novel": Fact(parse_flag, "boolean"),
        "homologue": TEXT,
        "identity": Fact(_percent, "float64", format=2),
        "hssp_distance": NUMBER,
        "copy_of": Fact(str, "object", format=2),
        "sets": Fact(_sets, "object", format=2),
        "subunits": Fact(_subunits, "object", format=3),
        "assembly": Fact(str, "object", format=3),
        "interfaces": Fact(_interfaces, "object", format=3),
    },
    ("chain", "sequence"),
    ("dssp",),
)
PREDICTION_TABLE = Schema(
    {
        "states": PREDICTED,
        "states8": EIGHT_STATES,
        "reliability": RELIABILITY,
        "accessibility": PredictedAccessibility(),
        "family_size": Fact(parse_count, "float64"),
        "predicted": DATE,
        "blind": Fact(parse_flag, "boolean"),
        "failure": Fact(_failure, "object"),
    },
    ("chain",),
    ("states",),
)
TRAINING_TABLE = Schema(
    {"match": TEXT, "identity": Fact(_percent, "float64"), "hssp_distance": NUMBER}, ("chain", "match")
)
PAIR_TABLE = Schema({"i": NUMBER, "j": NUMBER, "score": NUMBER}, ("chain", "i", "j", "score"), most_rows=limits.PAIRS)
SCHEMAS = {CHAINS: CHAIN_TABLE, PREDICTIONS: PREDICTION_TABLE, TRAINING: TRAINING_TABLE, PAIRS.folder: PAIR_TABLE}


def schema_of(table: str) -> Schema:
    """For a name such as chains or contacts/METHOD."""
    return SCHEMAS[table.partition("/")[0]]
