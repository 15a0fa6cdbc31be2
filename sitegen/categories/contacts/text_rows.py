"""A text of pairs or of a matrix: its first lines one by one, and its rows of numbers in blocks."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.common import limits
from sitegen.common.arrays import Flags
from sitegen.common.errors import InputError, quoted
from sitegen.importing.text_file import WHOLE

NUMBER, WHOLE_NUMBER, LETTER, NAME, UNUSED = "f8", "i4", "S2", f"U{limits.ID_LENGTH + 1}", "S1"  # what a column holds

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
        if not start and self.content.startswith(codecs.BOM_UTF8):
            start = len(codecs.BOM_UTF8)
        return islice(self._lines(start, len(self.content)), _LINES_ABOVE)

    def _lines(self, start: int, stop: int) -> Iterator[Line]:
        for match in _LINE.finditer(self.content, start, stop):
            if (text := match[0].decode(errors="replace")).strip(" \t,;"):
                yield Line(match.start(), match.end(), text)

    def rows(self, start: int, stop: int) -> Iterator[Line]:
        return (line for line in self._lines(start, stop) if not line.text.lstrip().startswith("#"))

    def fault(self, offset: int | None, cause: str, remedy: str = WHOLE) -> InputError:
        if offset is None:
            return InputError.at(self.file, None, cause, remedy)
        line = (self.content.count(b"\n", 0, offset) or self.content.count(b"\r", 0, offset)) + 1
        return InputError.at(self.file, line, cause, remedy)

    def row_fault(self, start: int, row: int, cause: str, remedy: str = WHOLE) -> InputError:
        """In this row, counted from 0 at the offset `start`."""
        line = next(islice(self.rows(start, len(self.content)), row, None), None)
        return self.fault(line.start if line else None, cause, remedy)

    def blocks(
        self, start: int, stop: int, separator: str, width: int, kinds: Mapping[int, str]
    ) -> Iterator["RowBlock"]:
        """The rows between two offsets, whose columns hold these kinds of value."""
        columns = [kinds.get(column, UNUSED) for column in range(width)]
        while first := next(self.rows(start, stop), None):
            end = _LINE.search(self.content, min(first.start + _BLOCK_BYTES, stop), stop)
            start = end.end() if end else stop
            try:
                table = self._regular(first, start, separator, columns)
            except ValueError:
                table = self._irregular(first.start, start, separator, columns)
            yield RowBlock(self, first.start, table)

    def _regular(self, first: Line, stop: int, separator: str, columns: list[str]) -> NDArray[Any]:
        """Rows as programs write them. Raises ValueError for anything else."""
        text = self.content[first.start : stop].decode()
        if first.text.endswith(separator) and first.text.count(separator) == len(columns):  # as CCMpred ends its rows
            text = text.replace(f"{separator}\n", "\n")
        if NAME in columns and "#" in text:
            raise ValueError("a name may hold the mark of a comment")
        delimiter = separator.strip(" ") or None
        return np.loadtxt(io.StringIO(text), ",".join(columns), delimiter=delimiter, quotechar='"', ndmin=1)

    def _irregular(self, start: int, stop: int, separator: str, columns: list[str]) -> NDArray[Any]:
        """Rows as spreadsheets write them, with decimal commas and empty cells. Raises InputError at a faulty one."""
        columns = [NUMBER if kind == WHOLE_NUMBER else kind for kind in columns]
        rows = []
        for line in self.rows(start, stop):
            cells = line.cells(separator)
            is_short = len(cells) < len(columns) and (
                separator == " " or set(columns[line.text.count(separator) + 1 :]) - {UNUSED}
            )
            if is_short or len(cells) > len(columns):
                raise self.fault(line.start, f"the row has {len(cells)} cells, where the first has {len(columns)}.")
            cells += [""] * (len(columns) - len(cells))
            rows.append(tuple(self._value(line, cell, kind) for cell, kind in zip(cells, columns, strict=True)))
        return np.array(rows, ",".join(columns))

    def _value(self, line: Line, cell: str, kind: str) -> float | str | bytes:
        if kind != NUMBER:
            return cell if kind == NAME else cell.encode()
        if cell and not is_number(cell):
            raise self.fault(line.start, f"{quoted(cell)} is not a number.")
        return np.nan if cell.upper() in ("", "NA") else float(cell.replace(",", "."))


@dataclass(frozen=True)
class RowBlock:
    text: RawText
    start: int  # the offset of its first row
    table: NDArray[Any]  # with a field for each column

    def __getitem__(self, column: int) -> NDArray[Any]:
        return self.table[f"f{column}"]

    def refuse(self, wrong: Flags, cause: str, remedy: str = WHOLE) -> None:
        """Raises InputError at the first row that is wrong, if any is."""
        if wrong.any():
            raise self.text.row_fault(self.start, int(wrong.argmax()), cause, remedy)
