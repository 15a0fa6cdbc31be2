"""Changes to a snapshot, which can be applied in memory or written to a folder."""

import datetime
from collections.abc import Collection, Mapping, MutableMapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, overload

import msgspec

from sitegen.common.errors import InputError, SitegenError, refuse
from sitegen.snapshot.columns import CHAIN_TABLE, PREDICTION_TABLE, TRAINING_TABLE
from sitegen.snapshot.drafts import row_problems
from sitegen.snapshot.edited import ByChain
from sitegen.snapshot.edited import Cells as Cells
from sitegen.snapshot.edited import EditedTable as EditedTable
from sitegen.snapshot.journal import PRIVATE_ATOMS
from sitegen.snapshot.kinds import KINDS, TRACKS, ChainFile, Kind, ResidueValues, Value
from sitegen.snapshot.layout import (
    CHAINS,
    PREDICTIONS,
    STRUCTURES,
    TRAINING,
    Layout,
    alphabetical,
    check_method_name,
)
from sitegen.snapshot.model import Predictions, Snapshot
from sitegen.snapshot.parsing import parse_chains, parse_predictions, parse_training
from sitegen.snapshot.private_atoms import stored_atoms
from sitegen.snapshot.read import read_tables
from sitegen.snapshot.settings import FORMATS, Method, Settings, keys_of_format_2


class Editor:
    """`before` need not hold all its methods: they are read as they are asked for."""

    def __init__(self, before: Snapshot) -> None:
        self.before, self.settings = before, before.settings
        self.in_parts = before.layout.in_parts  # if so, new rows are written to a part named for the snapshot's date
        self.chains = EditedTable(CHAINS, CHAIN_TABLE, before.chains.ids, lambda: before.chains)
        self.structures = ByChain(STRUCTURES, lambda: before.chains.structures)
        self.private_atoms: ByChain[ChainFile] = ByChain(PRIVATE_ATOMS, lambda: stored_atoms(before))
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

    @overload
    def of(self, kind: Kind[ResidueValues], method: str) -> EditedTable: ...  # type: ignore[overload-overlap]
    @overload
    def of(self, kind: Kind[Value], method: str) -> ByChain[Value]: ...
    def of(self, kind: Kind[Any], method: str) -> EditedTable | ByChain[Any]:
        """A method's predictions of one kind, by the target's id. Tracks are the rows of its table."""
        table = self.method(method)
        return table if kind is TRACKS else self.placed[kind, method]

    def training(self, method: str) -> EditedTable:
        """A table that is not there is made, and is written even if it stays empty."""
        self.method(method)
        name, ids = f"{TRAINING}/{method}", self.before.chains.ids
        table = EditedTable(name, TRAINING_TABLE, ids, lambda: self._stored(method).training_table)
        return self.trainings.setdefault(method, table)

    def _add_method(self, name: str) -> None:
        ids = self.before.chains.ids
        self.predictions[name] = EditedTable(f"{PREDICTIONS}/{name}", PREDICTION_TABLE, ids, lambda: self._stored(name))
        for kind in KINDS:
            if kind is not TRACKS:
                self.placed[kind, name] = ByChain(kind.place(name), partial(self._stored_of, kind, name))

    def _stored_of(self, kind: Kind[Value], method: str) -> Mapping[str, Value]:
        return self._stored(method).of(kind)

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
        holders: list[MutableMapping[str, Any]] = [*self.tables, self.structures, *self.placed.values()]
        for holder in holders:
            for chain in chains:
                del holder[chain]
        gone = set(chains)
        successors: dict[str, str] = {}
        if gone and self.chains.declares("copy_of"):
            for chain, row in self.chains.items():
                if row["copy_of"] in gone:
                    successor = successors.setdefault(row["copy_of"], chain)
                    row["copy_of"] = "" if successor == chain else successor

    @property
    def new_methods(self) -> set[str]:
        return self.predictions.keys() - set(self.before.layout.methods)

    @property
    def tables(self) -> list[EditedTable]:
        return [self.chains, *self.predictions.values(), *self.trainings.values()]

    def format_needed(self) -> int:
        """Data are written as format 2, or 3 if they need it. A copy, or a new title, leaves a snapshot's format."""
        needed = [self.settings.format]
        needed += [max(2, table.format_needed()) for table in self.tables if table.is_changed]
        needed += [kind.format for (kind, _), values in self.placed.items() if values.changes]
        if self.in_parts or self.trainings or self.structures.changes or keys_of_format_2(self.settings):
            needed.append(2)
        return max(needed)

    def snapshot(self) -> Snapshot:
        """The result, in memory. Tables that did not change are shared with `before`; new rows are checked."""
        chains = self.before.chains
        if self.chains.is_changed:
            chains = parse_chains(self.chains.batches(), FORMATS[-1], refuse)
        chains = replace(chains, structures=self.structures.result)
        methods = {}
        for name in sorted(self.predictions, key=alphabetical):
            table, about = self.predictions[name], self.settings.methods.get(name, Method())
            method = self._stored(name)
            if table.is_changed or chains.ids != self.before.chains.ids:
                method = parse_predictions(table.batches(), FORMATS[-1], name, about, chains, refuse)
            training = (
                parse_training(self.trainings[name].batches(), chains, refuse) if name in self.trainings else None
            )
            placed = {kind: self.of(kind, name).result for kind in KINDS if kind is not TRACKS}
            methods[name] = replace(method, about=about, chains=chains, placed=placed, training_table=training)
        result = replace(
            self.before, settings=self.settings, chains=chains, methods=MappingProxyType(methods), seal=None
        )
        if problems := list(row_problems(result, {table.name: set(table.added) for table in self.tables})):
            raise InputError(problems)
        return result
