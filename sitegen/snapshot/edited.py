"""Pending changes to one of a snapshot's tables or folders. What is stored is read only when it is needed."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from sitegen.common.parallel import batched
from sitegen.common.tables import Rows
from sitegen.snapshot.columns import CHAIN_TABLE, TEXT, Fact, PerResidue, schema_of
from sitegen.snapshot.model import ParsedTable

Value = TypeVar("Value")
Cells = dict[str, str]  # by column, without `chain`
_BATCH = 2_000  # rows


class ByChain(MutableMapping[str, Value]):
    """Values by the target's id, such as structures: the stored ones, with `changes` and without the `removed`."""

    def __init__(self, name: str, read: Callable[[], Mapping[str, Any]]) -> None:
        self.name, self._read = name, read
        self.changes: dict[str, Any] = {}
        self.removed: set[str] = set()

    @cached_property
    def before(self) -> Mapping[str, Any]:
        return self._read()

    @property
    def is_changed(self) -> bool:
        return bool(self.changes or self.removed)

    @property
    def added(self) -> list[str]:
        return sorted(chain for chain in self.changes if chain not in self.before)

    @property
    def outdated(self) -> set[str]:
        """The chains whose stored value changes or goes."""
        return self.removed | {chain for chain in self.changes if chain in self.before}

    def __contains__(self, chain: object) -> bool:
        return chain not in self.removed and (chain in self.changes or chain in self.before)

    def __getitem__(self, chain: str) -> Value:
        if chain in self.removed:
            raise KeyError(chain)
        value: Value = self.changes[chain] if chain in self.changes else self.before[chain]
        return value

    def __setitem__(self, chain: str, value: Value) -> None:
        self.removed.discard(chain)
        self.changes[chain] = value

    def __delitem__(self, chain: str) -> None:
        self.changes.pop(chain, None)
        if chain in self.before:
            self.removed.add(chain)

    def __iter__(self) -> Iterator[str]:
        return iter([chain for chain in {**self.before, **self.changes} if chain not in self.removed])

    def __len__(self) -> int:
        return len(self.before.keys() | self.changes.keys()) - len(self.removed)


class Row(MutableMapping[str, str]):
    """A row's filled cells. Any other is the empty string, and setting one records the change."""

    def __init__(self, table: "EditedTable", chain: str) -> None:
        self.table, self.chain = table, chain

    def __getitem__(self, column: str) -> str:
        changed = self.table.changes.get(self.chain, {}).get(column)
        return self.table.stored_cell(self.chain, column) if changed is None else changed

    def __setitem__(self, column: str, cell: str) -> None:
        table, stored = self.table, self.table.stored_cell(self.chain, column)
        changed = table.changes.setdefault(self.chain, {})
        changed[column] = cell
        if cell == stored or (stored and stored == table.respelled(column, cell)):
            del changed[column]
        if not changed and self.chain in table.before:
            del table.changes[self.chain]

    def __delitem__(self, column: str) -> None:
        self[column] = ""

    def __iter__(self) -> Iterator[str]:
        return filter(self.get, dict.fromkeys([*self.table.columns, *self.table.changes.get(self.chain, ())]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class EditedTable(ByChain[Row]):
    """Rows by chain. Stored cells are spelled from their parsed values, so `NA` is empty here, and `yes` is `true`.

    A user's own column is empty here if a later format gives its name a meaning.
    """

    changes: dict[str, Cells]  # of a stored row, only the cells that differ

    def __init__(self, name: str, ids: tuple[str, ...], read: Callable[[], ParsedTable | None]) -> None:
        super().__init__(name, self._chain_numbers)
        self.schema, self._ids, self._read_table = schema_of(name), ids, read
        self._facts: dict[str, dict[Any, Any]] = {}  # by column and chain number

    @cached_property
    def stored(self) -> ParsedTable | None:
        return self._read_table()

    def _chain_numbers(self) -> dict[str, int]:
        if self.stored is None:
            return {}
        numbers = range(len(self._ids)) if self.schema is CHAIN_TABLE else self.stored.facts.index.tolist()
        return {self._ids[number]: number for number in numbers}

    @cached_property
    def columns(self) -> dict[str, Fact | PerResidue]:
        own = self.stored.own_columns if self.stored is not None else ()
        return {name: self.schema.columns.get(name, TEXT) for name in (*self.schema.columns, *own)}

    def stored_cell(self, chain: str, name: str) -> str:
        if self.stored is None or (number := self.before.get(chain)) is None or name not in self.columns:
            return ""
        if isinstance(column := self.columns[name], PerResidue):
            return column.spell(self.stored.tracks[name], number)
        if name not in self._facts:
            values = self.stored.added(name) if name in self.schema.columns else self.stored.facts[name]
            self._facts[name] = values.set_axis(list(self.before.values())).dropna().to_dict()
        return column.spell(self._facts[name].get(number))

    def __getitem__(self, chain: str) -> Row:
        super().__getitem__(chain)  # raises KeyError if there is no such row
        return Row(self, chain)

    def __setitem__(self, chain: str, cells: Mapping[str, str]) -> None:
        """Replace the format's cells. The user's own stay."""
        self.removed.discard(chain)
        if chain in self:
            self[chain].update(dict.fromkeys(self.schema.columns, "") | dict(cells))
        else:
            self.changes[chain] = {column: cell for column, cell in cells.items() if cell}

    @property
    def filled_columns(self) -> list[str]:
        """Those that the changes fill: the format's in their order, then the others."""
        filled = dict.fromkeys(name for cells in self.changes.values() for name, cell in cells.items() if cell)
        return list(dict.fromkeys([*filter(filled.__contains__, self.schema.columns), *filled]))

    def difference(self, chain: str, cells: Mapping[str, str]) -> str:
        """The first column in which the chain's row and these cells both say something, and not the same."""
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
        """Every row, as if read from a file of the latest format."""
        names = dict.fromkeys([*(self.columns if self.before else ()), *self.filled_columns])
        for ids in batched(self, _BATCH):
            rows = [self[chain] for chain in ids]
            columns = {"chain": ids} | {name: [row[name] for row in rows] for name in names}
            yield Rows(f"{self.name}.tsv", [0] * len(ids), dict(columns))
