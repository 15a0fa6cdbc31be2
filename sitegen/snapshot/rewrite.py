"""The files that an editor's changes make. All else in a table or the settings stays as the user wrote it."""

import codecs
import csv
import datetime
import gzip
import io
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import tomlkit

from sitegen.common import limits
from sitegen.common.tables import Header, column_name, open_table, read_table, split_table
from sitegen.snapshot.columns import DATE, PAIR_TABLE, schema_of
from sitegen.snapshot.edited import ByChain, EditedTable
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.journal import files_in
from sitegen.snapshot.kinds import PAIRS, ChainFile, StoredPairs, suffix_of
from sitegen.snapshot.layout import Layout, as_part, part_of
from sitegen.snapshot.settings import SETTINGS_FILE

Lines = Iterable[list[str]]  # the cells of each


def stage_changes(editor: Editor, stage: Path) -> Layout:
    """Writes the files that change into the stage. Returns every file of the result, wherever it lies."""
    before, paths = editor.before, dict(editor.before.layout.paths)
    if editor.in_parts:  # a whole table becomes the first part, as it is
        paths = {as_part(file, before.settings.date): path for file, path in paths.items()}
    old = Layout(dict(paths))
    if editor.settings != before.settings or not paths:
        was, now = msgspec.to_builtins([before.settings, editor.settings], builtin_types=[datetime.date], enc_hook=dict)
        document = tomlkit.parse(paths[SETTINGS_FILE].read_bytes().decode("utf-8-sig") if paths else "")
        _change_keys(document, was if paths else {}, now)
        (stage / SETTINGS_FILE).write_bytes(tomlkit.dumps(document).encode())
    for values in editor.to_write:
        if isinstance(values, EditedTable) or values.name.startswith(f"{PAIRS.folder}/"):
            _write_table(values, editor, old, stage)
        else:
            files = old.chain_files(values.name)
            for chain in values.outdated:
                del paths[files.pop(chain)]
            _write_coordinates(values.changes, files.values(), stage / values.name)
    return Layout(paths | {path.relative_to(stage).as_posix(): path for path in files_in(stage)})


def _change_keys(section: MutableMapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    for key in before.keys() - after.keys():
        section.pop(key, None)
    for key, value in after.items():
        if value == before.get(key):
            continue
        if isinstance(value, dict) and key in section:
            _change_keys(section[key], before.get(key, {}), value)
        else:
            section[key] = value


def _write_coordinates(files: Mapping[str, ChainFile], kept: Iterable[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    taken = {file.rpartition("/")[2].rsplit(".", 2)[0].casefold() for file in kept}
    for chain, file in sorted(files.items()):
        taken.add((stem := _file_stem(chain, taken)).casefold())
        (folder / f"{stem}{suffix_of(file)}").write_bytes(file.read_bytes())


def _file_stem(chain: str, taken: Container[str]) -> str:
    """The id, percent-encoded as a file's name needs it, and until it differs from those taken in more than case."""
    for plain in range(len(chain), -1, -1):
        stem = quote(chain[:plain], safe="") + "".join(f"%{byte:02X}" for byte in chain[plain:].encode())
        if (stem := re.sub(r"^\.", "%2E", stem)).casefold() not in taken:
            break
    return stem


def _write_table(table: ByChain[Any], editor: Editor, old: Layout, stage: Path) -> None:
    """Rewrites the files that hold an outdated row. New rows go to the end of the table, or of its newest part."""
    present, outdated = old.files_of(table.name), table.outdated
    part = str(editor.settings.date) if editor.in_parts or any(map(part_of, present)) else ""
    new = f"{table.name}/{part}.tsv" if part else f"{table.name}.tsv"
    last = next((file for file in present if part_of(file) == part), new)
    added = table.added if isinstance(table, EditedTable) else sorted(table.changes)
    files = {file for file in present if outdated and not outdated.isdisjoint(_chains_in(old.paths[file], file))}
    if added or not present:
        files.add(last)
    required = schema_of(table.name).required(editor.settings.format)
    for file in files:
        _rewrite(old.paths.get(file), stage / file, required, table, added if file == last else ())


def _chains_in(path: Path, file: str) -> Iterator[str]:
    for rows in read_table(path, file, ("chain",), lambda problem: None, limits.PAIRS):
        yield from map(str.strip, rows.columns["chain"])


def _rewrite(
    source: Path | None, target: Path, required: Sequence[str], table: ByChain[Any], added: Collection[str]
) -> None:
    """The title lines, separator, line ends and byte-order mark stay."""
    header, encoding, line_end = Header([], "\t", list(required)), "utf-8", "\n"
    rows: Lines = ()
    target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack, target.open("wb") as plain:
        if source:
            text = stack.enter_context(open_table(source, source.name))
            if text.buffer.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
                encoding = "utf-8-sig"  # by which Excel knows UTF-8
            header, numbered = split_table(text, source.name, required)
            rows = ([] if cells == [""] else cells for _, cells in numbered)
            line_end = "\r\n" if text.newlines == "\r\n" else "\n"
        stream = gzip.GzipFile("", "wb", 6, plain, mtime=0) if target.suffix.lower() == ".gz" else plain
        with io.TextIOWrapper(stream, encoding, newline="") as written:
            written.writelines(line + line_end for line in header.title)
            writer = csv.writer(written, delimiter=header.separator, lineterminator=line_end)
            edited: Callable[..., Lines] = _edited_rows if isinstance(table, EditedTable) else _edited_contacts
            writer.writerows(edited(table, added, header.headings, rows))


def _edited_rows(table: EditedTable, added: Collection[str], headings: list[str], rows: Lines) -> Lines:
    names = [column_name(heading) for heading in headings]
    new = [name for name in table.filled_columns if name not in names]
    names += new
    yield headings + new
    # 03/04/2001 is clear only beside its column's other dates, so it is spelled out where some of those may go.
    edited = {name for chain, cells in table.changes.items() if chain in table.before for name in cells}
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


def _edited_contacts(table: ByChain[StoredPairs], added: Collection[str], headings: list[str], rows: Lines) -> Lines:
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
