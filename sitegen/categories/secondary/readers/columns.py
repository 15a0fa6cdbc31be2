"""Finding a table's header below a program's preamble, and taking letters and numbers from its columns."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from sitegen.categories.secondary.readers import values
from sitegen.common import limits
from sitegen.common.errors import InputError, quoted, refuse
from sitegen.common.tables import SEPARATORS, column_name, parse_table
from sitegen.importing.text_file import TextFile

UNNAMED = "(first)"  # the column with no heading in which pandas and R number their rows
_LINES_ABOVE_HEADER = 300  # PROF explains each of its columns there
_LINE = re.compile(r".*\n")
_SEPARATOR = re.compile(f"[{re.escape(SEPARATORS)}]")
_DECIMAL = re.compile(r"[\s,;]-?[0-9]+\.[0-9]+[\s,;]")  # a sign of data, not of a header
_SPACES = re.compile(r"[ \t]+")
_NO_HEADING = re.compile(r'([,;\t])(?:"")?(?=\1|$)')
_UNHEADED = "(unheaded_"
_MOST_UNHEADED = 20  # a spreadsheet may write hundreds of empty columns
_RDB_TYPE = re.compile(r"[0-9]*[NSF]?")


class HeaderLine(NamedTuple):
    line: int
    offset: int
    names: list[str]
    spaced: bool  # rather than delimited


@dataclass(frozen=True)
class Columns:
    """A table's cells by column, with the line of each row for messages."""

    source: TextFile
    lines: Sequence[int | None]
    cells: Mapping[str, Sequence[str]]

    def __contains__(self, name: object) -> bool:
        return name in self.cells

    def fault(self, name: str, row: int, expected: str) -> InputError:
        cause = f"the column {name} has {quoted(self.cells[name][row])} where {expected} belongs."
        return self.source.fault(self.lines[row], cause)

    def letters(self, *names: str) -> str:
        """One character a row, where a space counts as one, from the first of these columns; empty if none is there."""
        name = self.first_of(*names)
        letters = [cell.strip() or cell[:1] for cell in self.cells.get(name, ())]
        if set(map(len, letters)) - {1}:
            raise self.fault(name, next(row for row, cell in enumerate(letters) if len(cell) != 1), "one character")
        return "".join(letters)

    def numbers(self, name: str) -> values.Numbers:
        numbers = values.parse(self.cells[name])
        if (faulty := np.isnan(numbers)).any():
            raise self.fault(name, int(faulty.argmax()), "a number")
        return numbers

    def take(self, rows: Sequence[int]) -> "Columns":
        cells = {name: [column[row] for row in rows] for name, column in self.cells.items()}
        return Columns(self.source, [self.lines[row] for row in rows], cells)

    def likeliest(self, outputs: Mapping[str, str]) -> tuple[str, str]:
        """States and their reliability, from the column of each state's probability; empty unless all are there."""
        if not outputs or not all(name in self for name in outputs.values()):
            return "", ""
        return values.from_outputs(np.array([self.numbers(name) for name in outputs.values()]), "".join(outputs))

    def first_of(self, *names: str) -> str:
        """The first of these names that the table has; empty if it has none."""
        return next((name for name in names if name in self), "")


def possible_headers(source: TextFile) -> Iterator[HeaderLine]:
    """Each early line that holds no decimal number, with its cells as `column_name` spells them."""
    for spaced in (False, True):  # delimited first, so that a title's words do not pass for headings
        for number, line in enumerate(islice(_LINE.finditer(source.text), _LINES_ABOVE_HEADER), 1):
            if not _DECIMAL.search(line[0]):
                names = [column_name(cell) for cell in cells_of(line[0], spaced=spaced)]
                yield HeaderLine(number, line.start(), names, spaced)


def cells_of(line: str, *, spaced: bool) -> list[str]:
    cells = line.split(None, limits.COLUMNS) if spaced else _SEPARATOR.split(line, limits.COLUMNS)
    return [cell.strip().strip('"') for cell in cells]


def read_under(header: HeaderLine, source: TextFile, required: Sequence[str]) -> Columns:
    """The rows under a header, less comments and RDB's row of column types."""
    text = source.text[header.offset :]
    if header.spaced:
        text = "\n".join(_SPACES.sub("\t", line.strip()) for line in text.split("\n"))
    text = re.sub(r'^("")?(?=[,;\t])', UNNAMED, re.sub(r"\n#.*", "\n", text), count=1)
    headings, _, body = text.partition("\n")
    text = f"{_NO_HEADING.sub(_stand_in, headings, count=_MOST_UNHEADED)}\n{body}"
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # a StringIO would take four bytes a letter
    try:
        batches = list(parse_table(stream, source.file, required, refuse))
    except InputError as error:
        problem = error.problems[0]
        raise source.fault(problem.line and problem.line + header.line - 1, problem.cause, problem.remedy) from None
    lines = [line + header.line - 1 for rows in batches for line in rows.lines]
    names = batches[0].columns if batches else ()
    cells = {name: [cell for rows in batches for cell in rows.columns[name]] for name in names}
    cells = {name: column for name, column in cells.items() if not name.startswith(_UNHEADED) or any(column)}
    first = [column[0].strip() for column in cells.values()]
    if first and all(map(_RDB_TYPE.fullmatch, first)) and first[0].endswith("N"):
        lines, cells = lines[1:], {name: column[1:] for name, column in cells.items()}
    if not lines:
        raise source.fault(header.line, "there are no rows under the header.")
    return Columns(source, lines, cells)


def _stand_in(gap: re.Match[str]) -> str:
    """A name for a column with no heading, which may still number the residues, or hold the states."""
    return f"{gap[1]}{_UNHEADED}{gap.string.count(gap[1], 0, gap.end()) + 1})"
