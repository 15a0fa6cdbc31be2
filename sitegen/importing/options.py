"""How the user asks for files to be read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sitegen.common.cells import Names, as_names
from sitegen.common.errors import InputError, SitegenError, quoted
from sitegen.common.sequences import fasta_entries, first_word
from sitegen.common.tables import column_name
from sitegen.importing.ids import parse_id
from sitegen.importing.inputs import Files, stem_of
from sitegen.importing.records import Role

Observation = Literal["states", "structures"]


@dataclass(frozen=True)
class Choices:
    """What the user says of a test set's files: which split, which masks, and which state each number is."""

    test_set: str = ""  # the split to take
    names_test_set: bool = False  # `test_set` is stored with the chains, and need not be a split's name
    masks: dict[str, str] = field(default_factory=dict)  # by column: 1 to score where it is true, 0 where false
    no_mask: bool = False
    state_order: str = ""  # the letter for each number


def checked_choices(
    test_set: str | None, mask: Names, mask_out: Names, states: str | None, *, no_mask: bool, names_test_set: bool
) -> Choices:
    scored, left_out = set(map(column_name, as_names(mask))), set(map(column_name, as_names(mask_out)))
    if both := scored & left_out:
        raise SitegenError(f"{min(both)} is named for both --mask and --mask-out, which leaves no residue.")
    if no_mask and (scored or left_out):
        raise SitegenError("--no-mask scores every residue. Leave out either it, or --mask and --mask-out.")
    if names_test_set and test_set is not None and not re.fullmatch(r"[^\W_][\w.+-]{0,59}", test_set):
        raise SitegenError(f"A test set cannot be called {quoted(test_set)}. Use letters, digits, _, . and -.")
    masks = dict.fromkeys(sorted(scored), "1") | dict.fromkeys(sorted(left_out), "0")
    return Choices(test_set or "", names_test_set, masks, no_mask, (states or "").replace(",", ""))


class Sequences:
    """The sequences that were predicted, for predictions that hold only positions."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_name: dict[object, set[str]] = {}
        self._as_written: dict[str, str] = {}
        files = Files(paths)
        for file, content in files.contents(files.names):
            if isinstance(content, InputError):
                raise content
            entries = list(fasta_entries(re.sub("\r\n?", "\n", content.decode("utf-8-sig", "replace"))))
            if not entries:
                raise InputError.at(file, None, "it has no heading that starts with >.", "Give the sequences as FASTA.")
            for line, heading, body in entries:
                name, written = first_word(heading), "".join(body.split()).removesuffix("*").upper().replace(".", "-")
                sequence = written.replace("-", "")
                if not re.fullmatch("[A-Z]+", sequence):
                    cause = f"what stands under {quoted(name)} is not a sequence."
                    raise InputError.at(file, line, cause, "Give one letter per residue.")
                self._as_written.setdefault(sequence, written)
                for known_as in (name, stem_of(file)) if len(entries) == 1 else (name,):
                    for key in (known_as, parse_id(known_as)):
                        self._by_name.setdefault(key, set()).add(sequence)

    def named(self, *names: str) -> str:
        """Under the first of the names that has just one, as it is written or in another spelling; or else empty."""
        keys = (key for name in names if name for key in (name, parse_id(name)))
        return next((min(found) for key in keys if len(found := self._by_name.get(key, ())) == 1), "")

    def with_gaps(self, sequence: str) -> str:
        """As its file has it, which may be as a row of an alignment."""
        return self._as_written.get(sequence, sequence)

    @property
    def only(self) -> str:
        """Empty unless there is just one."""
        return min(self._as_written) if len(self._as_written) == 1 else ""


@dataclass(frozen=True, kw_only=True)
class Options:
    role: Role | None = None  # None takes each file for what it says it is
    format: str | None = None  # None recognises each file by its content
    columns: Mapping[str, str] = field(default_factory=dict)  # a table's heading, by what its column holds
    choices: Choices = field(default_factory=Choices)
    sequences: Sequences | None = None
    needs: tuple[Observation, ...] = ()  # what is taken from coordinates; if nothing, they are refused
    assembly: str | None = None  # to take from each structure, in place of its first
    interfaces: Path | None = None  # a table of those that count
    every_model: bool = False  # all of a method's samples are read, not only the first
    skip_bad: bool = False
    only_scoring: bool = False  # nothing is stored, so what cannot be scored may be dropped
    private_atoms: bool = False  # observed atoms are kept out of the snapshot until a prediction needs them
    replace: bool = False
    blind: bool | None = None
    buried_below: float | None = None
    # Filled as files are read:
    notes: list[str] = field(default_factory=list)  # for the report
    headings_met: set[str] = field(default_factory=set)

    def refuse_unmet_columns(self) -> None:
        """Once all is read, since a column may be named for only one of the tables. States are checked in each."""
        for role, heading in self.columns.items():
            if role not in ("observed", "predicted") and column_name(heading) not in self.headings_met:
                raise SitegenError(f"No table has a column called {quoted(heading)}. Check --{role}-column.")
