"""What readers yield, and what predictions are matched against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from sitegen.common import limits
from sitegen.common.arrays import Flags
from sitegen.common.errors import InputError, quoted
from sitegen.importing.inputs import stem_of
from sitegen.snapshot.subunits import interface_pairs, split_subunits
from sitegen.structures.chain import ProteinChain
from sitegen.structures.write import chain_in

if TYPE_CHECKING:  # a process that only reads files needs none of their libraries
    from sitegen.snapshot.editor import Editor

Role = Literal["observed", "predicted"]


@dataclass(slots=True, kw_only=True)
class _Protein:
    id: str = ""
    chain: str = ""  # its letter in the structure's file, if that was just read
    sequence: str = ""
    structure: Any = None  # observed: a `ChainFile`; a record's has `kept_in(spill)`, the same in little memory
    numbers: dict[int, int] = field(default_factory=dict)  # the structure's, by position from 0, at breaks and ends

    @property
    def length(self) -> int:
        return len(self.sequence)

    def atoms(self) -> ProteinChain:
        """The structure, if it is of one chain. Raises InputError if its stored file is faulty."""
        return chain_in(self.structure, self.sequence)


@dataclass(slots=True, kw_only=True)
class Record(_Protein):
    """One observation or prediction, as its file gives it. A kind of prediction may add fields in a subclass."""

    noun: ClassVar[str] = "chain"  # what messages call its target

    role: Role | None = None  # None where the format may hold either
    cells: dict[str, str] = field(default_factory=dict)  # of its row in a snapshot
    file: str = ""
    line: int | None = None
    stem: str = ""  # the file's name without extensions
    alias: str = ""  # that name, if the file holds no other target
    # Of a prediction:
    method: str = ""  # only where the files hold several
    rank: int | None = 1  # among the method's samples of this target, if its program tells
    content: Any = None  # what is too large to hold until all files are read, in its reader's own form
    notices: tuple[str, ...] = ()  # what the file says of its licence

    def named(self, file: str) -> Self:
        """With its full id: its own or else the file's name, then its chain. Raises InputError if that is unfit."""
        self.file, self.stem = file, stem_of(file)
        self.id = self.id.strip() or self.stem
        if self.chain:
            self.id += f"_{self.chain}"
        if not self.id or len(self.id) > limits.ID_LENGTH or not self.id.isprintable():
            remedy = f"Give each chain an id of 1 to {limits.ID_LENGTH} visible characters."
            raise InputError.at(file, self.line, f"the chain id {quoted(self.id)} cannot be used.", remedy)
        return self

    def fault(self, has: str, remedy: str) -> InputError:
        return InputError.at(self.file, self.line, f"{self.noun} {self.id} {has}", remedy)


@dataclass(kw_only=True)
class Target(_Protein):
    """A row of chains.tsv, with as much as it takes to place a prediction on it."""

    states: str = ""  # DSSP's, with ? for a residue that was not observed; empty if none were assigned
    breaks: Sequence[int] = ()  # positions, from 1, after which residues are missing
    subunits: Mapping[str, str] = field(default_factory=dict)  # sequences by name; empty for one chain
    interfaces: Sequence[tuple[str, str]] = ()  # the pairs of subunits that count, if not all
    copy_of: str = ""

    @classmethod
    def of(cls, editor: "Editor", name: str) -> Self:
        row = editor.chains[name]
        return cls(
            id=name,
            sequence=row["sequence"],
            states=row["dssp"],
            breaks=tuple(map(int, row["breaks"].split())),
            structure=editor.structures.get(name),
            subunits=split_subunits(row["subunits"], row["sequence"]),
            interfaces=interface_pairs(row["interfaces"]),
            copy_of=row["copy_of"],
        )

    @cached_property
    def observed(self) -> Flags:
        """For each position, whether its residue was observed. With neither states nor atoms, all were."""
        if self.states:
            return np.not_equal(np.frombuffer(self.states.encode(), np.uint8), ord("?"))
        if self.structure and not self.subunits:
            return self.atoms().observed
        return np.ones(self.length, np.bool_)
