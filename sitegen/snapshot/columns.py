"""The columns of a snapshot's tables: how a cell of each is read, and how its value is spelled."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sitegen.common import limits
from sitegen.common.cells import MISSING, parse_count, parse_date, parse_flag, parse_number
from sitegen.snapshot import residues
from sitegen.snapshot.kinds import PAIRS
from sitegen.snapshot.layout import CHAINS, PREDICTIONS, TRAINING
from sitegen.snapshot.model import FAILURES, Track
from sitegen.snapshot.residues import Alphabet, Lengths, OnFault, Values
from sitegen.snapshot.subunits import parse_interfaces, parse_subunits

_EXPERIMENTS = {
    "X-ray": re.compile(r"x[- ]?ray( diffraction| crystallography)?", re.IGNORECASE),
    "NMR": re.compile(r"(solution )?nmr", re.IGNORECASE),
    "EM": re.compile(r"(cryo[- ]?)?(em|electron microscopy)", re.IGNORECASE),
}


@dataclass(frozen=True)
class Fact:
    """One value a row. `parse` raises ValueError with the remedy."""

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


@dataclass(frozen=True)
class PerResidue:
    """One value a residue."""

    parse: Callable[[Sequence[str], Lengths, OnFault], Values]
    spell: Callable[[Track, int], str]
    format: int = 1


@dataclass(frozen=True)
class Schema:
    columns: Mapping[str, Fact | PerResidue]  # beside `chain`, in the order in which they are written
    always_required: tuple[str, ...]
    required_in_format_1: tuple[str, ...] = ()
    most_rows: int = limits.CHAINS

    def required(self, number: int) -> tuple[str, ...]:
        return self.always_required + (self.required_in_format_1 if number == 1 else ())

    def in_format(self, number: int) -> dict[str, Fact | PerResidue]:
        return {name: column for name, column in self.columns.items() if column.format <= number}


def _letters(alphabet: Alphabet, since: int = 1) -> PerResidue:
    return PerResidue(
        lambda cells, lengths, fault: residues.parse_letters(cells, lengths, alphabet, fault), Track.text, since
    )


def _spell_digits(track: Track, chain: int) -> str:
    return bytes(track[chain] + np.uint8(ord("0"))).decode()


def _spell_numbers(track: Track, chain: int) -> str:
    if not len(track.values):
        return ""
    if track.in_letters:
        return "".join("e" if value else "b" for value in track[chain].tolist())
    return " ".join(f"{value:g}" for value in track[chain].tolist()).replace("nan", "?")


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
    """In order, with spaces between."""
    return " ".join(sorted(set(re.findall(r"[^\s,;]+", text))))


def _sets(text: str) -> str:
    if not (names := set_names(text)).isprintable() or re.search(r"[/\\]|(^| )\.", names):
        raise ValueError("Give names with no slash, control character or leading dot.")
    return names


def _failure(text: str) -> str:
    if text.lower() not in FAILURES:
        raise ValueError(f"Write one of {', '.join(FAILURES)}; a program's own message may hold paths or secrets.")
    return text.lower()


DATE = Fact(parse_date, "datetime64[s]")
NUMBER = Fact(parse_number, "float64")
TEXT = Fact(str, "object")

CHAIN_TABLE = Schema(
    {
        "sequence": _letters(residues.SEQUENCE),
        "dssp": _letters(residues.OBSERVED),
        "states": _letters(residues.THREE_STATES, since=2),
        "breaks": PerResidue(residues.parse_breaks, _spell_numbers),
        "accessibility": PerResidue(residues.parse_areas, _spell_numbers),
        "released": DATE,
        "experiment": Fact(_experiment, "object"),
        "resolution": Fact(_resolution, "float64"),
        "novel": Fact(parse_flag, "boolean"),
        "homologue": TEXT,
        "identity": Fact(_percent, "float64", format=2),
        "hssp_distance": NUMBER,
        "copy_of": Fact(str, "object", format=2),
        "sets": Fact(_sets, "object", format=2),
        "subunits": Fact(parse_subunits, "object", format=3),
        "assembly": Fact(str, "object", format=3),
        "interfaces": Fact(parse_interfaces, "object", format=3),
    },
    ("chain", "sequence"),
    ("dssp",),
)
PREDICTION_TABLE = Schema(
    {
        "states": _letters(residues.PREDICTED),
        "states8": _letters(residues.PREDICTED, since=2),
        "reliability": replace(_letters(residues.RELIABILITY), spell=_spell_digits),
        "accessibility": PerResidue(residues.parse_predicted_accessibility, _spell_numbers),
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
