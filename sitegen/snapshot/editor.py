"""All the pending changes to a snapshot. `Editor.snapshot` applies them in memory, and `write` to a folder."""

import datetime
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

import msgspec

from sitegen.common.errors import SitegenError, refuse
from sitegen.common.files import sha256
from sitegen.snapshot.columns import TEXT
from sitegen.snapshot.drafts import refuse_new_problems, row_problems
from sitegen.snapshot.edited import ByChain
from sitegen.snapshot.edited import Cells as Cells
from sitegen.snapshot.edited import EditedTable as EditedTable
from sitegen.snapshot.journal import PRIVATE_ATOMS
from sitegen.snapshot.kinds import KINDS, TRACKS, ChainFile, Kind, suffix_of
from sitegen.snapshot.layout import CHAINS, STRUCTURES, TRAINING, Layout, alphabetical, check_method_name
from sitegen.snapshot.model import Predictions, Snapshot
from sitegen.snapshot.parsing import parse_chains, parse_predictions, parse_training
from sitegen.snapshot.read import read_tables
from sitegen.snapshot.settings import FORMATS, Method, Settings


class Editor:
    """`before` need not hold all its methods: they are read as they are asked for."""

    def __init__(self, before: Snapshot) -> None:
        self.before, self.settings = before, before.settings
        self.in_parts = before.layout.in_parts  # if so, new rows are written to a part named for the snapshot's date
        self.chains = EditedTable(CHAINS, before.chains.ids, lambda: before.chains)
        self.structures: ByChain[ChainFile] = ByChain(STRUCTURES, lambda: before.chains.structures)
        self.private_atoms: ByChain[ChainFile] = ByChain(PRIVATE_ATOMS, self._stored_atoms)
        self.predictions: dict[str, EditedTable] = {}
        self.trainings: dict[str, EditedTable] = {}
        self.placed: dict[tuple[Kind[Any], str], ByChain[Any]] = {}  # by kind and method: all but tracks
        self._stored = cache(self._read_method)
        for name in before.layout.methods:
            self._add_method(name)
        for name in before.layout.names_in(TRAINING):
            self.training(name)

    @classmethod
    def empty(cls, date: datetime.date) -> "Editor":
        return cls(Snapshot(Path(), Layout(), Settings(format=2, date=date), parse_chains((), 2, refuse), {}, {}))

    def method(self, name: str) -> EditedTable:
        """Its predictions. A method that is not there is made."""
        if name not in self.predictions:
            check_method_name(name)
            for other in self.predictions:
                if other.casefold() == name.casefold():
                    raise SitegenError(f"The snapshot has the method {other}. Spell it so, or choose another name.")
            self._add_method(name)
        return self.predictions[name]

    def of(self, kind: Kind[Any], method: str) -> ByChain[Any]:
        """A method's predictions of one kind, by the target's id. Tracks are the rows of its table."""
        table = self.method(method)
        return table if kind is TRACKS else self.placed[kind, method]

    def training(self, method: str) -> EditedTable:
        """A table that is not there is made, and is written even if it stays empty."""
        self.method(method)
        table = EditedTable(f"{TRAINING}/{method}", self.before.chains.ids, lambda: self._stored(method).training_table)
        return self.trainings.setdefault(method, table)

    def _add_method(self, name: str) -> None:
        def edits_of(kind: Kind[Any]) -> ByChain[Any]:
            return ByChain(kind.place(name), lambda: self._stored(name).of(kind))

        self.predictions[name] = EditedTable(TRACKS.place(name), self.before.chains.ids, lambda: self._stored(name))
        self.placed |= {(kind, name): edits_of(kind) for kind in KINDS if kind is not TRACKS}

    def _read_method(self, name: str) -> Predictions:
        before = self.before
        if name in before.methods:
            return before.methods[name]
        if name in before.layout.methods:
            return read_tables(before.folder, before.layout, [name], before.chains).methods[name]
        return parse_predictions((), FORMATS[-1], name, Method(), before.chains, refuse)

    def describe(self, values: Mapping[str, Any], method: str | None = None) -> None:
        """Set keys of snapshot.toml, at its top or under a method."""
        if method and values:
            about = msgspec.structs.replace(self.settings.methods.get(method, Method()), **values)
            values = {"methods": {**self.settings.methods, method: about}}
        self.settings = msgspec.structs.replace(self.settings, **values)

    def remove_chains(self, chains: Collection[str]) -> None:
        """With all that refers to them. Of the copies of one that goes, the first takes its place."""
        for values in self._tables_and_folders:
            for chain in chains:
                del values[chain]
        gone = set(chains)
        successors: dict[str, str] = {}
        for chain, row in self.chains.items() if gone else ():
            if row["copy_of"] in gone:
                successor = successors.setdefault(row["copy_of"], chain)
                row["copy_of"] = "" if successor == chain else successor

    @property
    def new_methods(self) -> set[str]:
        return self.predictions.keys() - set(self.before.layout.methods)

    @property
    def tables(self) -> list[EditedTable]:
        return [self.chains, *self.predictions.values(), *self.trainings.values()]

    @property
    def _tables_and_folders(self) -> list[ByChain[Any]]:
        return [*self.tables, self.structures, *self.placed.values()]

    @property
    def to_write(self) -> list[ByChain[Any]]:
        """The tables and folders that changed, and the new tables, which are written even if they are empty."""
        wanted = [self.chains, *map(self.method, self.new_methods), *self.trainings.values()]
        new = {table.name for table in wanted if not self.before.layout.files_of(table.name)}
        return [values for values in self._tables_and_folders if values.is_changed or values.name in new]

    def format_needed(self) -> int:
        """Data are written as format 2, or 3 if they need it. A copy, or a new title, leaves a snapshot's format."""
        columns = [table.columns.get(name, TEXT).format for table in self.tables for name in table.filled_columns]
        kinds = [kind.format for (kind, _), values in self.placed.items() if values.changes]
        least = 2 if self.in_parts or self.to_write else 1
        return max(self.settings.format, least, *columns, *kinds)

    def snapshot(self) -> Snapshot:
        """The result, in memory. Tables that did not change are shared with `before`; new rows are checked."""
        chains = self.before.chains
        if self.chains.is_changed:
            chains = parse_chains(self.chains.batches(), FORMATS[-1], refuse)
        chains = replace(chains, structures=dict(sorted(self.structures.items())))
        methods = {}
        for name in sorted(self.predictions, key=alphabetical):
            table, about = self.predictions[name], self.settings.methods.get(name, Method())
            method, training = self._stored(name), None
            if table.is_changed or chains.ids != self.before.chains.ids:
                method = parse_predictions(table.batches(), FORMATS[-1], name, about, chains, refuse)
            if name in self.trainings:
                training = parse_training(self.trainings[name].batches(), chains, refuse)
            placed = {kind: dict(sorted(self.of(kind, name).items())) for kind in KINDS if kind is not TRACKS}
            methods[name] = replace(method, about=about, chains=chains, placed=placed, training_table=training)
        result = replace(self.before, settings=self.settings, chains=chains, methods=MappingProxyType(methods))
        refuse_new_problems(row_problems(result), lambda: row_problems(self.before))
        return replace(result, seal=None)

    def private_atom_files(self) -> dict[str, ChainFile]:
        """By their names in the result. A stored file whose row has changed is left out."""
        files = {}
        for chain, file in self.private_atoms.items():
            if (row := self.chains.get(chain)) is not None:
                name = _atoms_stem(chain, row["sequence"], row["dssp"]) + suffix_of(file)
                if chain in self.private_atoms.changes or name == file.name:
                    files[f"{PRIVATE_ATOMS}/{name}"] = file
        return files

    def _stored_atoms(self) -> dict[str, Path]:
        chains = self.before.chains
        files = (self.before.folder / PRIVATE_ATOMS).glob("*.gz") if self.before.layout.paths else ()
        by_stem = {file.name.partition(".")[0]: file for file in sorted(files)}
        rows = enumerate(chains.ids if by_stem else ())
        stems = {name: _atoms_stem(name, chains.sequence.text(at), chains.tracks["dssp"].text(at)) for at, name in rows}
        return {name: by_stem[stem] for name, stem in stems.items() if stem in by_stem}


def _atoms_stem(chain: str, sequence: str, states: str) -> str:
    """A file of private atoms is named for its row, so that a row that changes never gets another structure's."""
    return sha256(f"{chain}\t{sequence}\t{states}".encode())[:32]
