"""A table's or the settings' text with changes made, and everything else as the user wrote it."""

import codecs
import csv
import datetime
import gzip
import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

import msgspec
import tomlkit

from sitegen.common.tables import Header, column_name, open_table, split_table
from sitegen.snapshot.columns import DATE, PAIR_TABLE
from sitegen.snapshot.edited import ByChain, EditedTable
from sitegen.snapshot.kinds import StoredPairs
from sitegen.snapshot.settings import Settings

CellsByLine = Iterable[list[str]]  # the cells of each
Edit = Callable[[list[str], CellsByLine], CellsByLine]  # from the headings and the rows below them, to both


def settings_text(path: Path | None, old: Settings, new: Settings) -> bytes:
    def plain(settings: Settings) -> Any:
        return msgspec.to_builtins(settings, builtin_types=[datetime.date], enc_hook=dict)

    before, after = plain(old) if path else {}, plain(new)
    text = path.read_bytes() if path else b""
    if before == after:
        return text
    document = tomlkit.parse(text.decode("utf-8-sig"))
    _change_keys(document, before, after)
    return tomlkit.dumps(document).encode()


def _change_keys(section: MutableMapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    for key in before.keys() - after.keys():
        section.pop(key, None)
    for key, value in after.items():
        if value == before.get(key):
            continue
        if isinstance(value, dict) and key in section:
            _change_keys(section[key], before.get(key, {}), value)
        else:
            section[key] = _readable(value)


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _readable(item) for key, item in value.items()}
    if isinstance(value, str) and "\n" in value.strip("\n") and value[0] != "\n":
        return tomlkit.string(value, multiline=True)
    return value


def rewrite_table(source: Path | None, target: Path, required: Sequence[str], edit: Edit) -> None:
    """The title lines, separator, line ends and byte-order mark stay."""
    with ExitStack() as stack:
        header = Header([], "\t", list(required))
        records: Iterable[tuple[int, list[str]]] = ()
        encoding, line_end = "utf-8", "\n"
        if source:
            text = stack.enter_context(open_table(source, source.name))
            if text.buffer.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
                encoding = "utf-8-sig"  # by which Excel knows UTF-8
            header, records = split_table(text, source.name, required)
            line_end = "\r\n" if text.newlines == "\r\n" else "\n"
        written = stack.enter_context(_created(target, encoding))
        written.writelines(line + line_end for line in header.title)
        writer = csv.writer(written, delimiter=header.separator, lineterminator=line_end)
        writer.writerows(edit(header.headings, ([] if cells == [""] else cells for _, cells in records)))


def edited_rows(table: EditedTable, added: Collection[str], headings: list[str], rows: CellsByLine) -> CellsByLine:
    names = [column_name(heading) for heading in headings]
    new = [name for name in table.filled_columns if name not in names]
    names += new
    yield headings + new
    # 03/04/2001 is clear only beside its column's other dates, so it is spelled out where some of those may go.
    edited = {name for chain, cells in table.changes.items() if chain in table.stored_rows for name in cells}
    dates = [name for name in names if table.schema.columns.get(name) is DATE and (table.removed or name in edited)]
    for cells in rows:
        if (chain := _chain_in(cells, names)) in table.removed:
            continue
        if chain:
            cells += [""] * (len(names) - len(cells))
            for name, cell in ({name: table[chain][name] for name in dates} | table.changes.get(chain, {})).items():
                if name in names:
                    cells[names.index(name)] = cell
        yield cells
    for chain in added:
        filled = table.changes[chain] | {"chain": chain}
        yield [filled.get(name, "") for name in names]


def edited_contacts(
    table: ByChain[StoredPairs], added: Collection[str], headings: list[str], rows: CellsByLine
) -> CellsByLine:
    names, outdated = [column_name(heading) for heading in headings], table.outdated
    yield headings
    yield from (cells for cells in rows if _chain_in(cells, names) not in outdated)
    known = PAIR_TABLE.always_required
    places = [known.index(name) if name in known else -1 for name in names]
    for chain in added:
        for i, j, score in table[chain].tolist():
            filled = (chain, str(i), str(j), f"{score:.6g}", "")  # six digits will do: equal scores keep their order
            yield [filled[place] for place in places]


def _chain_in(cells: list[str], names: list[str]) -> str:
    at = names.index("chain")
    return cells[at].strip() if at < len(cells) else ""


@contextmanager
def _created(path: Path, encoding: str) -> Iterator[TextIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as plain:
        stream = gzip.GzipFile("", "wb", 6, plain, mtime=0) if path.suffix.lower() == ".gz" else plain
        with io.TextIOWrapper(stream, encoding, newline="") as text:
            yield text
