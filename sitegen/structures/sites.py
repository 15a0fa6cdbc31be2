"""What both formats of coordinates are read into, before any residue is put in a chain."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags
from sitegen.common.cells import parse_date
from sitegen.structures.symmetry import Assemblies

Indices = NDArray[np.intp]

MOST_ATOMS = 10_000_000  # in one file; the PDB's largest entries have 4 million

# What a file says of a residue.
LABEL = np.dtype(
    [
        ("name", "S8"),
        ("chain", "S32"),
        ("segment", "S32"),  # PDB's segid, or mmCIF's label_asym_id
        ("part", np.int32),  # how many TER and END records come before it
        ("number", np.int64),
        ("insertion", "S1"),
        ("hetero", np.bool_),
        ("position", np.int64),  # mmCIF's label_seq_id, or 0
    ]
)
Labels = NDArray[Any]

_LICENCE_WORDS = ("license", "licence", "terms of use", "non-commercial", "noncommercial", "cc-by", "cc by ")
_EXPERIMENTS = {"X-RAY DIFFRACTION": "X-ray", "ELECTRON MICROSCOPY": "EM", "THEORETICAL MODEL": "model"}


class UnreadableError(ValueError):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class Sites(NamedTuple):
    """One model's atoms in the file's order. Consecutive atoms that are labelled alike share a label."""

    labels: Labels
    owners: Indices  # each atom's label
    names: NDArray[np.bytes_]  # S4
    altlocs: NDArray[np.bytes_]  # S1; empty for an atom with one location
    xyz: NDArray[np.float64]  # NaN for an atom that was not observed, but written at the origin with occupancy 0
    b_factors: NDArray[np.float32]


@dataclass
class EntryHeader:
    """What a file says of itself."""

    # Residues' names, by chain in a PDB file and by label_asym_id in mmCIF.
    sequences: dict[str, list[str]] = field(default_factory=dict)
    sequences_by: str = "chain"  # that field of a label
    missing: dict[str, list[tuple[int, bytes]]] = field(default_factory=dict)  # numbers and insertion codes, by chain
    parents: dict[str, str] = field(default_factory=dict)  # of modified residues
    released: str = ""
    experiment: str = ""
    resolution: float = 0.0
    supersedes: list[str] = field(default_factory=list)  # PDB ids
    target: str = ""  # in CASP's format
    notices: list[str] = field(default_factory=list)  # of its licence
    notes: list[str] = field(default_factory=list)
    assemblies: Assemblies = field(default_factory=dict)  # only on request; their chains are named as in `sequences`

    @property
    def facts(self) -> dict[str, str]:
        """Its cells of chains.tsv."""
        resolution = f"{self.resolution:.4g}" if 0.1 < self.resolution < 1000 else ""
        return {"released": self.released, "experiment": self.experiment, "resolution": resolution}


Parsed = tuple[EntryHeader, Iterator[Sites]]  # each model is read when it is reached


def earliest(dates: Iterable[str]) -> str:
    """In ISO's form. Empty if none is a date."""
    days = []
    for text in dates:
        with suppress(ValueError):
            days.append(parse_date(text).isoformat())
    return min(days, default="")


def speaks_of_licence(text: str) -> bool:
    return any(map(text.lower().__contains__, _LICENCE_WORDS))


def licence_notices(paragraphs: Iterable[str]) -> list[str]:
    """Those of a file's remarks that speak of its licence, each on one line."""
    lines = dict.fromkeys(" ".join(paragraph.split()) for paragraph in paragraphs)
    return ["".join(filter(str.isprintable, line)) for line in lines if speaks_of_licence(line)]


def changes(*columns: NDArray[Any]) -> Flags:
    """True for the first row, and for each that differs from the one before in any column."""
    changed = np.zeros(len(columns[0]), np.bool_)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def groups(values: NDArray[Any]) -> list[Indices]:
    """The rows of each distinct value, in the order in which the values first appear."""
    order = values.argsort(kind="stable")
    bounds = pairwise([*np.flatnonzero(changes(values[order])).tolist(), len(order)])
    return sorted((order[start:stop] for start, stop in bounds), key=lambda rows: rows[0])


def experiment_of(methods: str) -> str:
    first = methods.upper().replace(",", ";").partition(";")[0].strip()
    if "NMR" in first:
        return "NMR"
    plain = "".join(letter for letter in first if "A" <= letter <= "Z" or letter in " -")
    return _EXPERIMENTS.get(first, plain.strip("- ").lower())
