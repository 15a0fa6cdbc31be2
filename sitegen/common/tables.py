"""Delimited tables as people and spreadsheets save them, read in batches of rows."""

import csv
import gzip
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from sitegen.common import limits
from sitegen.common.errors import InputError, Problem, quoted

SEPARATORS = "\t,;|"
TITLE_LINES = 50
BATCH_CHARACTERS = 1_000_000

OnProblem = Callable[[Problem], None]
_Numbered = Iterator[tuple[int, str]]  # lines


class Rows(NamedTuple):
    """Consecutive rows by column, under names from `column_name`. Cells are not stripped: a space can be a state."""

    file: str
    lines: Sequence[int]
    columns: dict[str, Sequence[str]]


class Header(NamedTuple):
    title: list[str]  # the lines above it
    separator: str
    headings: list[str]


def column_name(heading: str) -> str:
    return "_".join(heading.lower().replace("-", " ").split())


@contextmanager
def open_table(path: Path, file: str) -> Iterator[TextIO]:
    """The text of a plain or gzipped table, called `file` in messages."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError:
        raise InputError.at(file, None, "this is not UTF-8 text.", "Save it as tab-separated UTF-8 text.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError.at(file, None, f"it cannot be read ({error}).", "Restore it, or save it again.") from None


def read_table(
    path: Path, file: str, required: Sequence[str], report: OnProblem, most_rows: int = limits.CHAINS
) -> Iterator[Rows]:
    with open_table(path, file) as text:
        yield from parse_table(text, file, required, report, most_rows)


def split_table(
    text: TextIO, file: str, required: Sequence[str], most_rows: int = limits.PAIRS
) -> tuple[Header, Iterator[tuple[int, list[str]]]]:
    """The header, and the number and cells of each line below it, empty ones too."""
    lines = _numbered_lines(text, file, most_rows)
    header = _find_header(lines, file, required)
    separator, width = header.separator, len(header.headings)
    return header, ((number, _cells(line, lines, separator, file, number, width)) for number, line in lines)


def parse_table(
    text: TextIO, file: str, required: Sequence[str], report: OnProblem, most_rows: int = limits.CHAINS
) -> Iterator[Rows]:
    """The rows under the first line that names all `required` columns, whatever their separator and case.

    A row with too many cells goes to `report` and is left out. A fault that ends the reading is raised.
    """
    header, rows = split_table(text, file, required, most_rows)
    named = {column_name(heading): index for index, heading in enumerate(header.headings) if heading.strip()}
    width, remedy = len(header.headings), f"Put quotes around any cell that holds {header.separator!r}."
    while True:
        numbers, cells, size = [], [], 0  # the cells of all rows in one list, which spares the garbage collector
        for number, row in rows:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    cause = f"the row for {quoted(row[0])} has {len(row)} cells but the header has {width}."
                    report(Problem(file, number, cause, remedy))
                    continue
                row = (row + [""] * width)[:width]
            if content := "".join(row).strip():
                numbers.append(number)
                cells += row
                if (size := size + len(content) + width) > BATCH_CHARACTERS:
                    break
        if not numbers:
            return
        yield Rows(file, numbers, {name: cells[index::width] for name, index in named.items()})


def _numbered_lines(text: TextIO, file: str, most_rows: int) -> _Numbered:
    """Within the limits, and without their line breaks."""
    size, most_lines = 0, 2 * most_rows + TITLE_LINES  # twice, as some save an empty line after each row
    for number, line in enumerate(iter(partial(text.readline, limits.LINE_LENGTH + 1), ""), 1):
        if len(line) > limits.LINE_LENGTH:
            cause = f"the line is longer than the limit of {limits.LINE_LENGTH:,} characters."
            raise InputError.at(file, number, cause, "Check that it is a table with one row to a line.")
        if (size := size + len(line)) > limits.FILE_SIZE:
            cause = f"it holds more than the limit of {limits.FILE_SIZE:,} bytes."
            raise InputError.at(file, None, cause, "Split the data.")
        if number >= most_lines:
            cause = f"the table is longer than the limit of {most_rows:,} rows."
            raise InputError.at(file, None, cause, "Split the data.")
        yield number, line.rstrip("\r\n")


def _cells(line: str, rest: _Numbered, separator: str, file: str, number: int, width: int) -> list[str]:
    """A quoted cell that holds a line break goes on in `rest`."""
    if '"' not in line:
        return line.split(separator)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))
    record = (part + "\n" for part in chain([line], (following for _, following in rest)))
    try:
        cells = next(csv.reader(record, delimiter=separator, strict=True))
        if any("\n" in cell and cell.count(separator) >= max(1, width - 1) for cell in cells):
            raise csv.Error("the quoted text runs over whole rows")  # as between two ditto marks
        return cells
    except csv.Error as error:
        cause = f"a quotation mark is out of place ({error})."
        raise InputError.at(file, number, cause, 'Close the quotes, and write a " inside a cell as "".') from None


def _find_header(lines: _Numbered, file: str, required: Sequence[str]) -> Header:
    title: list[str] = []
    nearest, lacking = None, required  # the line that comes closest to a header, and the columns that it lacks
    for number, line in islice(lines, TITLE_LINES):
        for separator in SEPARATORS:
            headings = [heading.strip().strip('"') for heading in line.split(separator, limits.COLUMNS)]
            if '"' in line and set(required) <= set(map(column_name, headings)):  # a title's quotes need not pair
                headings = _cells(line, lines, separator, file, number, len(headings))
            names = Counter(column_name(heading) for heading in headings if heading.strip())
            if missing := [name for name in required if name not in names]:
                if len(missing) < len(lacking):
                    nearest, lacking = number, missing
            elif len(headings) > limits.COLUMNS:
                cause = f"the table has more than the limit of {limits.COLUMNS:,} columns."
                raise InputError.at(file, number, cause, "Remove the columns that are not needed.")
            elif twice := next((name for name, count in names.items() if count > 1), ""):
                raise InputError.at(file, number, f"two columns are called {quoted(twice)}.", "Rename or remove one.")
            else:
                return Header(title, separator, headings)
        title.append(line)
    remedy = f"Start the table with a row that names {', '.join(required)}, separated by tabs."
    raise InputError.at(file, nearest, f"no header row has the column {' or '.join(lacking)}.", remedy)
