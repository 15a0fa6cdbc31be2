"""A text of pairs or of a matrix: its first lines one by one, and its rows of numbers in blocks."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.common import limits
from sitegen.common.arrays import Flags
from sitegen.common.errors import InputError, quoted
from sitegen.importing.text_file import WHOLE

Kinds = Sequence[type[float] | type[str] | None]  # what each column holds; None if it is not used

_LINES_ABOVE = 3_000  # headers, and a sequence at 50 letters a line
_BLOCK_BYTES = 2_000_000
_LINE = re.compile(rb"[^\r\n]{1,%d}" % limits.LINE_LENGTH)
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|na|[-+]?inf", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    start: int
    end: int
    text: str

    @property
    def separator(self) -> str:
        """A space stands for any run of spaces and tabs. Between those, or semicolons, a comma is a decimal mark."""
        for separator in ";|":
            if separator in self.text:
                return separator
        if "\t" in self.text and not re.search("[0-9] +[-0-9\t]", self.text):
            return "\t"
        words = self.text.split(maxsplit=3)
        if "," in self.text and (
            len(words) < 3 or "," in (words[0][-1], words[1][0]) or re.search('[a-zA-Z"],', words[0])
        ):
            return ","
        return " "

    def cells(self, separator: str = "") -> list[str]:
        """Without the empty ones at its end."""
        separator = separator or self.separator
        if separator == " ":
            cells = [word.strip('"') for word in self.text.split()]
        elif '"' in self.text and len(self.text) < csv.field_size_limit():
            cells = next(csv.reader([self.text], delimiter=separator, skipinitialspace=True))
        else:
            cells = self.text.split(separator)
        while cells and not cells[-1].strip():
            cells.pop()
        return [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return len(cell) < 400 and bool(_NUMBER.fullmatch(cell))


@dataclass(frozen=True)
class RawText:
    """A file's bytes, which are never decoded as a whole."""

    file: str
    content: bytes

    def lines(self, start: int = 0) -> Iterator[Line]:
        """The first lines from this offset on, without the empty ones."""
        return islice(self._lines(start, len(self.content)), _LINES_ABOVE)

    def _lines(self, start: int, stop: int) -> Iterator[Line]:
        for match in _LINE.finditer(self.content, start, stop):
            if (text := match[0].decode(errors="replace")).strip(" \t,;"):
                yield Line(match.start(), match.end(), text)

    def rows(self, start: int, stop: int) -> Iterator[Line]:
        return (line for line in self._lines(start, stop) if not line.text.lstrip().startswith("#"))

    def fault(self, offset: int | None, cause: str, remedy: str = WHOLE) -> InputError:
        above = self.content.count(b"\n", 0, offset) or self.content.count(b"\r", 0, offset)
        return InputError.at(self.file, None if offset is None else above + 1, cause, remedy)

    def row_fault(self, start: int, row: int, cause: str, remedy: str) -> InputError:
        """In this row, counted from 0 at the offset `start`."""
        line = next(islice(self.rows(start, len(self.content)), row, None), None)
        return self.fault(line.start if line else None, cause, remedy)

    def blocks(self, start: int, stop: int, separator: str, kinds: Kinds) -> Iterator["RowBlock"]:
        """The rows between two offsets. Any that are irregular are read line by line, which finds their faults."""
        while first := next(self.rows(start, stop), None):
            end = _LINE.search(self.content, min(first.start + _BLOCK_BYTES, stop), stop)
            start = end.end() if end else stop
            try:
                columns = _regular_columns(self.content[first.start : start], separator, kinds)
            except ValueError:
                rows = [self._values(line, separator, kinds) for line in self.rows(first.start, start)]
                columns = [np.array(column) for column in zip(*rows, strict=True)]
            yield RowBlock(self, first.start, range(len(columns[0])), columns)

    def _values(self, line: Line, separator: str, kinds: Kinds) -> list[float | str]:
        """As spreadsheets write them too, with decimal commas and empty cells."""
        cells = line.cells(separator)
        is_short = len(cells) < len(kinds) and (separator == " " or any(kinds[line.text.count(separator) + 1 :]))
        if is_short or len(cells) > len(kinds):
            raise self.fault(line.start, f"the row has {len(cells)} cells, where the first has {len(kinds)}.")
        values: list[float | str] = []
        for cell, kind in zip_longest(cells, kinds, fillvalue=""):
            if kind is not float:
                values.append(cell[: limits.ID_LENGTH + 1])
            elif cell and not is_number(cell):
                raise self.fault(line.start, f"{quoted(cell)} is not a number.")
            else:
                values.append(np.nan if cell.upper() in ("", "NA") else float(cell.replace(",", ".")))
        return values


def _regular_columns(content: bytes, separator: str, kinds: Kinds) -> Any:
    """Those of rows as programs write them. Raises ValueError for anything else."""
    from sitegen.categories.contacts.plain_rows import fill_columns  # numba loads only once it is needed

    text = np.frombuffer(content + b"\n" * (not content.endswith(b"\n")), np.uint8)
    if (count := np.count_nonzero(text == ord("\n"))) * len(kinds) <= len(text) and str not in kinds:
        numbers = np.empty((len(kinds), count))
        if fill_columns(text, ord(separator), numbers):
            return numbers
    ending = separator if kinds[-1] is float else ""  # CCMpred ends its rows with a tab
    lines = [line.removesuffix(ending) for line in content.decode().splitlines() if not line.lstrip().startswith("#")]
    types = {float: "f8", str: f"U{min(max(map(len, lines)), limits.ID_LENGTH + 1)}", None: "U1"}
    dtype = np.dtype([("", types[kind]) for kind in kinds])
    table: Any = np.loadtxt(lines, dtype, delimiter=separator.strip(" ") or None, comments=None, quotechar='"', ndmin=1)
    return [np.strings.strip(table[f"f{at}"]) if kind is str else table[f"f{at}"] for at, kind in enumerate(kinds)]


@dataclass(frozen=True)
class RowBlock:
    text: RawText
    start: int  # the offset of its first row
    rows: range | NDArray[np.intp]  # counted from there
    columns: Sequence[NDArray[Any]]

    def refuse(self, wrong: Flags, cause: str, remedy: str = WHOLE) -> None:
        """Raises InputError at the first row that is wrong, if any is."""
        if wrong.any():
            raise self.text.row_fault(self.start, self.rows[wrong.argmax()], cause, remedy)
