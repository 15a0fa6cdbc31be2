"""What both formats of coordinates are read into, before any residue is put in a chain."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.structures.symmetry import Assemblies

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


class UnreadableError(ValueError):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class Sites(NamedTuple):
    """One model's atoms in the file's order. Consecutive atoms that are labelled alike share a label."""

    labels: Labels
    owners: Integers  # each atom's label
    names: NDArray[np.bytes_]  # S4
    altlocs: NDArray[np.bytes_]  # S1; empty for an atom with one location
    xyz: Floats  # NaN for an atom that was not observed, but written at the origin with occupancy 0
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
    assemblies: Callable[[], Assemblies] = dict  # read only if needed; their chains are named as in `sequences`

    def key_of(self, labels: Labels) -> str:
        """What it calls the chain of these residues."""
        return str(labels[self.sequences_by][0].decode("ascii", "replace"))

    @property
    def facts(self) -> dict[str, str]:
        """Its cells of chains.tsv."""
        resolution = f"{self.resolution:.4g}" if 0.1 < self.resolution < 1000 else ""
        return {"released": self.released, "experiment": self.experiment, "resolution": resolution}


Parsed = tuple[EntryHeader, Iterator[Sites]]  # each model is read when it is reached


def changes(*columns: NDArray[Any]) -> Flags:
    """True for the first row, and for each that differs from the one before in any column."""
    changed = np.zeros(len(columns[0]), np.bool_)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def groups(values: NDArray[Any]) -> list[Integers]:
    """The rows of each distinct value, in the order in which the values first appear."""
    order = values.argsort(kind="stable")
    bounds = pairwise([*np.flatnonzero(changes(values[order])).tolist(), len(order)])
    return sorted((order[start:stop] for start, stop in bounds), key=lambda rows: rows[0])
