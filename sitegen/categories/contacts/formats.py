"""Tells the formats of contact predictions apart by their content, and reads any of them."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from sitegen.categories.contacts import lists, matrices
from sitegen.categories.contacts.prediction import Prediction
from sitegen.categories.contacts.text_rows import Line, RawText, is_number
from sitegen.importing.text_file import what_it_is

_HEAD = 200_000  # bytes within which a format must show itself
_CASP = re.compile(r"\s*PFRMAT\s+RR\b")
_END = re.compile(rb"END\s*\Z")  # CASP's, which is often there without its headers
_CASP_KEYWORDS = frozenset({"PFRMAT", "TARGET", "AUTHOR", "REMARK", "METHOD", "RMODE", "MODEL", "END"})


def recognises(content: bytes) -> bool:
    if content.startswith((matrices.NPY, matrices.NPZ)):
        return matrices.holds_square_array(content)
    if matrices.is_confidences(content):
        return True
    text = RawText("", content.removeprefix(BOM_UTF8))
    first = next(filter(_shows_format, takewhile(lambda line: line.start <= _HEAD, text.lines())), None)
    return first is not None and (not _is_row(first) or _starts_rows(text, first))


def read_predictions(file: str, content: bytes) -> list[Prediction]:
    if content.startswith((matrices.NPY, matrices.NPZ)):
        return [matrices.read_array(file, content)]
    if matrices.is_confidences(content):
        return matrices.read_confidences(file, content)
    text = RawText(file, content.removeprefix(BOM_UTF8))
    if b"\0" in content[:4096]:
        remedy = "Save it as UTF-8 text (not UTF-16 or a workbook), or with numpy.save. Pickles are never opened."
        raise text.fault(None, f"this is {what_it_is(file, content) or 'a binary file'}, not .npy or .npz.", remedy)
    if (first := next(filter(_shows_format, text.lines()), None)) is None:
        cause = "holds no contacts in any format that sitegen knows."
        other = what_it_is(file, content)
        remedy = "Give rows of `i j score`, a square matrix, or the output of a program that the manual lists."
        raise text.fault(None, f"this is {other}, and {cause}" if other else f"it {cause}", remedy)
    if _CASP.match(first.text):
        return list(_read_casp(text))
    if lists.is_header(first):
        return lists.read_with_header(text, first)
    if lists.columns_of(first) is None and matrices.is_row(first):
        return [matrices.read_text(text, first)]
    end = _END.search(text.content, max(len(text.content) - 100, 0))
    above = takewhile(lambda line: line != first, text.lines())
    return [lists.read_plain(text, above, first, end.start() if end else len(text.content))]


def _shows_format(line: Line) -> bool:
    return bool(_CASP.match(line.text)) or lists.is_header(line) or _is_row(line)


def _starts_rows(text: RawText, first: Line) -> bool:
    """Formats of other categories have lines of numbers too, such as a ruler, but not many in a row."""
    rows = (line for line in text.lines(first.start) if not line.text.startswith(("#", "END")))
    sample = list(islice(rows, matrices.LEAST_SIZE))
    is_list = 2 * sum(lists.columns_of(line) is not None for line in sample) > len(sample)
    return is_list or sum(map(matrices.is_row, sample)) == matrices.LEAST_SIZE


def _is_row(line: Line) -> bool:
    """A title may start with a number, but is mostly words."""
    cells = [cell for cell in line.cells()[:20] if cell]
    numbers = sum(map(is_number, cells))
    return numbers >= 2 and is_number(cells[0]) and 2 * numbers >= len(cells)


def _read_casp(text: RawText) -> Iterator[Prediction]:
    """Headers, MODEL, perhaps the sequence, the rows, and END. Only each target's first model was assessed."""
    start, target = 0, ""
    targets: set[str] = set()
    while True:
        sequence: list[Line] = []
        for line in text.lines(start):
            keyword, *rest = line.text.split(maxsplit=2) or ["REMARK"]
            if keyword[0].isdigit():
                break
            if keyword == "TARGET":
                target = "".join(rest[:1])
            elif keyword == "MODEL":
                sequence = []
            elif keyword not in _CASP_KEYWORDS:
                sequence.append(line)
        else:
            if not targets:
                raise text.fault(None, *lists.NO_PAIRS)
            return
        # One letter is found far faster than three, and no row of numbers holds a D.
        if (start := text.content.find(b"D", line.start) - 2) < 0 or text.content[start : start + 3] != b"END":
            start = text.content.find(b"END", line.start)
        if start < 0:
            raise text.fault(None, "it is truncated: its model has no END.", "If it is whole, add the line END.")
        if target not in targets:
            targets.add(target)
            yield replace(lists.read_plain(text, sequence, line, start), id=target)
