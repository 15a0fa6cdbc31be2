"""Stored rows and files with the changes to them. What is stored is read only when it is needed."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypeVar

from sitegen.common.tables import Rows
from sitegen.snapshot.columns import CHAIN_TABLE, TEXT, Fact, PerResidue, Schema
from sitegen.snapshot.model import ParsedTable

Value = TypeVar("Value")
Cells = dict[str, str]  # by column, without `chain`
_BATCH = 2_000  # rows


class Row(MutableMapping[str, str]):
    """A row's filled cells. Any other is the empty string, and setting one records the change."""

    def __init__(self, table: "EditedTable", chain: str) -> None:
        self.table, self.chain = table, chain

    def __getitem__(self, column: str) -> str:
        changed = self.table.changes.get(self.chain, {}).get(column)
        return self.table.stored_cell(self.chain, column) if changed is None else changed

    def __setitem__(self, column: str, cell: str) -> None:
        stored = self.table.stored_cell(self.chain, column)
        if cell != stored and not (stored and stored == self.table.respelled(column, cell)):
            self.table.changes.setdefault(self.chain, {})[column] = cell
        else:
            self.table.changes.get(self.chain, {}).pop(column, None)

    def __delitem__(self, column: str) -> None:
        self[column] = ""

    def __iter__(self) -> Iterator[str]:
        return filter(self.get, dict.fromkeys([*self.table.columns, *self.table.changes.get(self.chain, ())]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class EditedTable(MutableMapping[str, Row]):
    """Rows by chain. Stored cells are spelled from their parsed values, so `NA` is empty here, and `yes` is `true`."""

    def __init__(self, name: str, schema: Schema, ids: tuple[str, ...], read: Callable[[], ParsedTable | None]) -> None:
        self.name, self.schema, self._ids, self._read = name, schema, ids, read
        self.changes: dict[str, Cells] = {}
        self.removed: set[str] = set()
        self._spelled: dict[str, dict[int, str]] = {}

    @cached_property
    def stored(self) -> ParsedTable | None:
        return self._read()

    @cached_property
    def stored_rows(self) -> dict[str, int]:
        """Chain numbers, by id."""
        if self.stored is None:
            return {}
        numbers = range(len(self._ids)) if self.schema is CHAIN_TABLE else self.stored.facts.index.tolist()
        return {self._ids[number]: number for number in numbers}

    @cached_property
    def columns(self) -> dict[str, Fact | PerResidue]:
        return {**self.schema.columns, **dict.fromkeys(() if self.stored is None else self.stored.own_columns, TEXT)}

    def declares(self, name: str) -> bool:
        """Whether a column is the format's here, and not the user's own."""
        return self.columns[name] is self.schema.columns[name]

    def stored_cell(self, chain: str, name: str) -> str:
        if self.stored is None or (number := self.stored_rows.get(chain)) is None or name not in self.columns:
            return ""
        if isinstance(column := self.columns[name], PerResidue):
            return column.spell(self.stored.tracks[name], number)
        if name not in self._spelled:
            values = self.stored.facts.reindex(columns=[name])[name].set_axis(list(self.stored_rows.values())).dropna()
            spellings = {value: column.spell(value) for value in values.drop_duplicates().tolist()}
            self._spelled[name] = dict(zip(values.index.tolist(), map(spellings.__getitem__, values), strict=True))
        return self._spelled[name].get(number, "")

    def __contains__(self, chain: object) -> bool:
        return chain in self.changes or (chain in self.stored_rows and chain not in self.removed)

    def __getitem__(self, chain: str) -> Row:
        if chain not in self:
            raise KeyError(chain)
        return Row(self, chain)

    def __setitem__(self, chain: str, cells: Mapping[str, str]) -> None:
        """Replace the format's cells. The user's own stay."""
        self.removed.discard(chain)
        if chain in self:
            self[chain].update(dict.fromkeys(filter(self.declares, self.schema.columns), "") | dict(cells))
        else:
            self.changes[chain] = {column: cell for column, cell in cells.items() if cell}

    def __delitem__(self, chain: str) -> None:
        self.changes.pop(chain, None)
        if chain in self.stored_rows:
            self.removed.add(chain)

    def __iter__(self) -> Iterator[str]:
        return iter([chain for chain in {**self.stored_rows, **self.changes} if chain not in self.removed])

    def __len__(self) -> int:
        return len(self.stored_rows.keys() | self.changes.keys()) - len(self.removed)

    def clear(self) -> None:
        self.changes, self.removed = {}, set(self.stored_rows)

    @property
    def added(self) -> list[str]:
        return sorted(chain for chain in self.changes if chain not in self.stored_rows)

    @property
    def is_changed(self) -> bool:
        return bool(self.removed or any(self.changes.values()) or self.added)

    def files_to_change(self) -> set[str]:
        """Those that hold a row that changes or goes."""
        chains = self.removed | {chain for chain, cells in self.changes.items() if cells}
        if not chains or self.stored is None:
            return set()
        files = zip(self.stored_rows, self.stored.origins["file"], strict=True)
        return {file for chain, file in files if chain in chains}

    @property
    def filled_columns(self) -> list[str]:
        """Those that the changes fill: the format's in their order, then the others."""
        filled = dict.fromkeys(name for cells in self.changes.values() for name, cell in cells.items() if cell)
        return list(dict.fromkeys([*filter(filled.__contains__, self.schema.columns), *filled]))

    def format_needed(self) -> int:
        return max((self.schema.columns.get(name, TEXT).format for name in self.filled_columns), default=1)

    def difference(self, chain: str, cells: Mapping[str, str]) -> str:
        """The first column in which the chain's row and these cells both say something, and not the same."""
        if chain in self:
            for name, cell in cells.items():
                if cell and self[chain][name] not in ("", cell, self.respelled(name, cell)):
                    return name
        return ""

    def respelled(self, name: str, cell: str) -> str:
        """As it would be spelled once it is stored: 100.0 becomes 100."""
        with suppress(ValueError):
            if isinstance(column := self.columns.get(name), Fact):
                return column.spell(column.value(cell))
        return cell

    def batches(self) -> Iterator[Rows]:
        names, chains = dict.fromkeys([*(self.columns if self.stored_rows else ()), *self.filled_columns]), iter(self)
        while ids := list(islice(chains, _BATCH)):
            rows = [self[chain] for chain in ids]
            columns = {"chain": ids} | {name: [row[name] for row in rows] for name in names}
            for name in names.keys() & self.schema.columns.keys():
                if not self.declares(name):  # the user's own, which would be taken for a later format's
                    columns[name] = [self.changes.get(chain, {}).get(name, "") for chain in ids]
            yield Rows(f"{self.name}.tsv", [0] * len(ids), dict(columns), {})


class ByChain(MutableMapping[str, Value]):
    """Values by the target's id: structures, or a method's predictions of one kind."""

    def __init__(self, name: str, read: Callable[[], Mapping[str, Value]]) -> None:
        self.name, self._read = name, read
        self.changes: dict[str, Value] = {}
        self.removed: set[str] = set()

    @cached_property
    def stored(self) -> Mapping[str, Value]:
        return self._read()

    @property
    def is_changed(self) -> bool:
        return bool(self.changes or self.removed)

    @property
    def outdated(self) -> set[str]:
        """The chains whose stored value goes."""
        return self.removed | {chain for chain in self.changes if chain in self.stored}

    @property
    def result(self) -> Mapping[str, Value]:
        return self if self.is_changed else self.stored

    def __contains__(self, chain: object) -> bool:
        return chain in self.changes or (chain in self.stored and chain not in self.removed)

    def __getitem__(self, chain: str) -> Value:
        if chain not in self:
            raise KeyError(chain)
        return self.changes[chain] if chain in self.changes else self.stored[chain]

    def __setitem__(self, chain: str, value: Value) -> None:
        self.removed.discard(chain)
        self.changes[chain] = value

    def __delitem__(self, chain: str) -> None:
        self.changes.pop(chain, None)
        if chain in self.stored:
            self.removed.add(chain)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*self.stored, *self.changes} - self.removed))

    def __len__(self) -> int:
        return sum(1 for _ in self)
