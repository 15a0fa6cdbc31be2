"""DSSP's classic fixed columns, from the 1980s to version 4."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.importing.ids import named_after_file
from sitegen.importing.text_file import TextFile

_HEADER = "  #  RESIDUE AA STRUCTURE"
_TOTAL = re.compile(r"^ *([0-9]{1,5})[ 0-9]{12} TOTAL NUMBER OF RESIDUES", re.MULTILINE)
_WIDTH = 38  # up to the end of ACC
_NUMBER, _INSERTION, _CHAIN, _RESIDUE, _BREAK, _STATE, _AREA = 5, 10, 11, 13, 14, 16, 34
_COLUMNS = np.dtype({"names": ["number", "area"], "formats": ["S6", "S4"], "offsets": [_NUMBER, _AREA]})
_RUN = re.compile(r"([^\0])\1*")
_DIGITS = re.compile("[0-9]*")
_COORDINATES = 115  # of the alpha carbon, seven columns for each
_SAME_PLACE = 2.0  # Å
_AFTER_COORDINATES = 136  # where versions 2.2 to 3.1 add CHAIN and AUTHCHAIN, for ids of several letters


def is_dssp(source: TextFile) -> bool:
    return "definition by the program dssp" in source.text[:200].lower() or source.text.find(_HEADER, 0, 8000) >= 0


def read_dssp(source: TextFile) -> Iterator[Tracks]:
    start = source.text.find(_HEADER)
    if start < 0:
        raise source.fault(None, "it is truncated, or not DSSP's: it has no table of residues.")
    first_line = source.line_at(start) + 1
    header, *lines = source.text[start:].split("\n")
    rows = [line for line in lines if line and not line.isspace()]
    block = _block(rows)
    if any(map(str.isdigit, set(block[_INSERTION::_WIDTH]))):
        rows = list(map(_unshifted, rows))
        block = _block(rows)
    if len(block) != _WIDTH * len(rows):
        short = next(number for number, line in enumerate(lines, first_line) if line.strip() and len(line) < _WIDTH)
        raise source.fault(short, "the row is truncated.")
    found, total = len(rows) - block[_RESIDUE::_WIDTH].count("!"), _TOTAL.search(source.text, 0, start)
    if total and found < int(total[1]):
        raise source.fault(None, f"it is truncated: it has {found} of its {total[1]} residues.")
    columns = np.frombuffer(block.encode("ascii", "replace"), _COLUMNS)
    cells = np.strings.lstrip(columns["area"])
    if not (are_numbers := np.strings.isdigit(cells)).all():
        raise source.fault(first_line + int(are_numbers.argmin()), "the row is not in DSSP's columns.")
    areas = b" ".join(cells.tolist()).decode().split()

    records = []
    for chain, runs in _chains(rows, block, has_long_ids="AUTHCHAIN" in header).items():
        pieces = _without_alternatives(rows, columns["number"], runs)
        ends = list(accumulate(sum(part.stop - part.start for part in piece) for piece in pieces))
        record = Tracks(chain=chain, role="observed", breaks=ends[:-1], line=first_line + runs[0].start)
        kept = [part for piece in pieces for part in piece]
        own = "".join(block[_WIDTH * part.start : _WIDTH * part.stop] for part in kept)
        record.sequence, record.states = re.sub("[a-z]", "C", own[_RESIDUE::_WIDTH]), own[_STATE::_WIDTH]
        record.accessibility = [area for part in kept for area in areas[part]]
        for position in {0, *ends[:-1], *(end - 1 for end in ends)}:
            with suppress(ValueError):
                record.numbers[position] = int(own[_WIDTH * position + _NUMBER : _WIDTH * position + _INSERTION])
        records.append(record)
    yield from named_after_file(records, source.stem)


def _block(rows: list[str]) -> str:
    return "".join([row[:_WIDTH] for row in rows])


def _unshifted(row: str) -> str:
    """A number of six digits or more pushes the rest of its row to the right. Its first digits are dropped."""
    extra = _DIGITS.match(row, _INSERTION)
    return row[:_NUMBER] + row[_NUMBER + len(extra[0]) :] if extra else row


def _chains(rows: list[str], block: str, *, has_long_ids: bool) -> dict[str, list[slice]]:
    """Each chain's unbroken runs of rows. mkdssp 4 cuts ids to one letter; chains that share one become A, A2, A3."""
    letters, marks = block[_CHAIN::_WIDTH], block[_BREAK::_WIDTH]
    chains: dict[str, list[slice]] = {}
    counts: Counter[str] = Counter()
    last_name, last_stop = None, 0
    for stretch in re.finditer("[^!]+", block[_RESIDUE::_WIDTH]):
        for run in _RUN.finditer(letters, *stretch.span()):
            names = rows[run.start()][_AFTER_COORDINATES:].split() if has_long_ids else []
            name = names[1] if len(names) > 1 else run[1].strip()
            if len(names) < 2 and (name != last_name or "*" in marks[last_stop : run.start()]):
                counts[name] += 1
            chains.setdefault(f"{name}{counts[name]}" if counts[name] > 1 else name, []).append(slice(*run.span()))
            last_name, last_stop = name, run.end()
    return chains


def _without_alternatives(rows: list[str], numbers: NDArray[np.bytes_], runs: list[slice]) -> list[list[slice]]:
    """The rows of each stretch between breaks. Of residues that share a number and a place, the first is kept."""
    own = np.concatenate([numbers[run] for run in runs])
    if (own[1:] != own[:-1]).all():
        return [[run] for run in runs]
    pieces: list[list[slice]] = []
    last = ""
    for run in runs:
        for at in range(run.start, run.stop):
            if rows[at][_NUMBER:_CHAIN] == last[_NUMBER:_CHAIN] and _in_one_place(rows[at], last):
                continue
            if at == run.start:
                pieces.append([])
            pieces[-1].append(slice(at, at + 1))
            last = rows[at]
    return pieces


def _in_one_place(row: str, other: str) -> bool:
    try:
        points = [
            [float(text[at : at + 7]) for at in range(_COORDINATES, _AFTER_COORDINATES, 7)] for text in (row, other)
        ]
    except ValueError:  # nothing shows that either should go
        return False
    return math.dist(*points) < _SAME_PLACE
