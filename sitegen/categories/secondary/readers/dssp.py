"""DSSP's output: its classic fixed columns, from the 1980s to version 4, and the mmCIF that it annotates."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common import limits
from sitegen.common.arrays import Flags, Integers
from sitegen.common.sequences import ONE_LETTER
from sitegen.importing.ids import named_after_file
from sitegen.importing.text_file import TextFile

if TYPE_CHECKING:
    from gemmi.cif import Block

_HEADER = "  #  RESIDUE AA STRUCTURE"
_TOTAL = re.compile(r"^ *([0-9]{1,5})[ 0-9]{12} TOTAL NUMBER OF RESIDUES", re.MULTILINE)
_WIDTH = 38  # up to the end of ACC
_NUMBER, _INSERTION, _CHAIN, _RESIDUE, _BREAK, _STATE, _AREA = 5, 10, 11, 13, 14, 16, 34
_FIELDS: Any = {"number": ("S6", _NUMBER), "residue": ("S1", _RESIDUE), "state": ("S1", _STATE), "area": ("S4", _AREA)}
_RUN = re.compile(r"([^\0])\1*")
_LONG_NUMBER = re.compile("(?<=^.{5}).{5}[0-9]+")  # of six digits or more, which pushes the rest of its row right
_COORDINATES = 115  # of the alpha carbon, seven columns for each
_SAME_PLACE = 2.0  # Å
_AFTER_COORDINATES = 136  # where versions 2.2 to 3.1 add CHAIN and AUTHCHAIN, for ids of several letters
_BY_DSSP = re.compile(r"_dssp_struct_summary\.|\n[A-Z_1-3]+ +DSSP\s|_struct_conf_type\.criteria +DSSP")
_RANGES = {
    "HELX_RH_AL_P": "H",
    "HELX_RH_3T_P": "G",
    "HELX_RH_PI_P": "I",
    "HELX_LH_PP_P": "P",
    "STRN": "E",
    "TURN_TY1_P": "T",
    "TURN_P": "T",
    "BEND": "S",
    "OTHER": "L",
}

_Rows = dict[tuple[str, int], int]  # among the residues that have coordinates, by label_asym_id and label_seq_id
_Assigned = dict[int, tuple[str, str]]  # a residue's state and area, by that row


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
        rows = [_LONG_NUMBER.sub(lambda number: number[0][-5:], row) for row in rows]
        block = _block(rows)
    if len(block) != _WIDTH * len(rows):
        short = next(number for number, line in enumerate(lines, first_line) if line.strip() and len(line) < _WIDTH)
        raise source.fault(short, "the row is truncated.")
    found, total = len(rows) - block[_RESIDUE::_WIDTH].count("!"), _TOTAL.search(source.text, 0, start)
    if total and found < int(total[1]):
        raise source.fault(None, f"it is truncated: it has {found} of its {total[1]} residues.")
    columns = np.frombuffer(block.encode("ascii", "replace"), _FIELDS)
    areas = np.strings.lstrip(columns["area"])
    if not (are_numbers := np.strings.isdigit(areas)).all():
        raise source.fault(first_line + int(are_numbers.argmin()), "the row is not in DSSP's columns.")

    records = []
    for chain, runs in _chains(rows, block, has_long_ids="AUTHCHAIN" in header).items():
        own, breaks = _without_alternatives(rows, columns["number"], np.concatenate(runs))
        record = Tracks(chain=chain, role="observed", breaks=breaks, line=first_line + int(own[0]))
        record.sequence = re.sub("[a-z]", "C", columns["residue"][own].tobytes().decode())
        record.states = columns["state"][own].tobytes().decode()
        record.accessibility = b" ".join(areas[own].tolist()).decode().split()
        for position in {0, len(own) - 1, *breaks, *(at - 1 for at in breaks)}:
            with suppress(ValueError):
                record.numbers[position] = int(rows[own[position]][_NUMBER:_INSERTION])
        records.append(record)
    yield from named_after_file(records, source.stem)


def _block(rows: list[str]) -> str:
    """The rows at one width, end to end, so that a column is a slice. A loop over rows is several times slower."""
    return "".join([row[:_WIDTH] for row in rows])


def _chains(rows: list[str], block: str, *, has_long_ids: bool) -> dict[str, list[Integers]]:
    """Each chain's unbroken runs of rows. mkdssp 4 cuts ids to one letter; chains that share one become A, A2, A3."""
    letters, marks = block[_CHAIN::_WIDTH], block[_BREAK::_WIDTH]
    chains: dict[str, list[Integers]] = {}
    counts: Counter[str] = Counter()
    last_name, last_stop = None, 0
    for stretch in re.finditer("[^!]+", block[_RESIDUE::_WIDTH]):
        for run in _RUN.finditer(letters, *stretch.span()):
            names = rows[run.start()][_AFTER_COORDINATES:].split() if has_long_ids else []
            name = names[1] if len(names) > 1 else run[1].strip()
            if len(names) < 2 and (name != last_name or "*" in marks[last_stop : run.start()]):
                counts[name] += 1
            chains.setdefault(f"{name}{counts[name]}" if counts[name] > 1 else name, []).append(np.arange(*run.span()))
            last_name, last_stop = name, run.end()
    return chains


def _without_alternatives(rows: list[str], numbers: NDArray[np.bytes_], own: Integers) -> tuple[Integers, list[int]]:
    """A chain's own rows, and its breaks. Of residues that share a number and a place, the first is kept."""
    is_kept, follows_break = np.ones(len(own), bool), np.append(False, np.diff(own) > 1)
    for at in np.flatnonzero(numbers[own[1:]] == numbers[own[:-1]]):
        is_kept[at + 1] = not _in_one_place(rows[own[at]], rows[own[at + 1]])
    return own[is_kept], np.flatnonzero(follows_break[is_kept]).tolist()


def _in_one_place(row: str, other: str) -> bool:
    """False if either has no coordinates, since nothing then shows that one should go."""
    cells = [slice(at, at + 7) for at in range(_COORDINATES, _AFTER_COORDINATES, 7)]
    return math.dist(*(values.parse([text[cell] for cell in cells]) for text in (row, other))) < _SAME_PLACE


def is_dssp_mmcif(source: TextFile) -> bool:
    return bool(source.head and source.head[0].startswith("data_") and _BY_DSSP.search(source.text))


def read_dssp_mmcif(source: TextFile) -> Iterator[Tracks]:
    """A row for each residue from version 4.4 on, and only ranges before that."""
    from gemmi import cif

    from sitegen.structures.mmcif_format import first_model_of
    from sitegen.structures.residues import residues_of

    try:
        block = cif.read_string(source.text).sole_block()
        residues = residues_of(first_model_of(block), {}, [])
        places = residues.labels[["segment", "position"]].tolist()
        rows = {(segment.decode(), position): row for row, (segment, position) in enumerate(places) if position > 0}
        assigned = _from_summary(block, rows) or _from_ranges(block, rows, residues.backbone.min(axis=1) >= 0)
    except (ValueError, RuntimeError, IndexError) as error:
        raise source.fault(None, f"it is truncated, or not DSSP's mmCIF ({str(error)[:200]}).") from None
    records, is_from_wwpdb = [], bool(block.find_values("_pdbx_audit_revision_history.ordinal"))
    for chain, run in groupby(assigned, lambda row: residues.labels["chain"][row]):  # the author's, as in the PDB's ids
        own = np.array(list(run))
        labels, (states, areas) = residues.labels[own], zip(*(assigned[row] for row in own), strict=True)
        labelled, authors = np.diff(labels["position"]), np.diff(labels["number"])
        is_break = (labelled != 1) | ~residues.bonded(own)
        record = Tracks(chain=chain.decode(), role="observed", breaks=(np.flatnonzero(is_break) + 1).tolist())
        # For a PDB file, mkdssp makes up label_seq_id, and takes the first copy of any repeat.
        is_made_up = not is_from_wwpdb and (is_break & (authors > 1) & (authors != labelled)).any()
        record.numbers = dict(enumerate(labels["number" if is_made_up else "position"].tolist()))
        record.sequence = "".join(ONE_LETTER.get(name.decode(), "X") for name in labels["name"])
        record.states, record.accessibility = "".join(states), list(areas) if set(areas) != {"?"} else ()
        records.append(record)
    yield from named_after_file(records, source.stem)


def _from_summary(block: "Block", rows: _Rows) -> _Assigned:
    tags = ["label_asym_id", "label_seq_id", "secondary_structure", "?accessibility"]
    assigned: _Assigned = {}
    for cells in block.find("_dssp_struct_summary.", tags):
        if (place := (cells[0], int(cells[1]))) not in rows:
            raise ValueError("some residues have no coordinates")
        has_area = cells.has(3) and cells.str(3) and 0 <= float(cells[3]) < 10_000
        # A second row for one place is an alternative to the first.
        assigned.setdefault(rows[place], (cells[2], f"{float(cells[3]):g}" if has_area else "?"))
    return assigned


def _from_ranges(block: "Block", rows: _Rows, is_whole: Flags) -> _Assigned:
    """Only for the residues that have the whole backbone, which DSSP needs."""
    ranges = block.find("_struct_conf.", ["conf_type_id", "beg_label_asym_id", "beg_label_seq_id", "end_label_seq_id"])
    if not ranges:
        raise ValueError("it assigns no states")
    states: dict[tuple[str, int], str] = {}
    covered = 0
    for kind, chain, first, last in map(list, ranges):
        if kind not in _RANGES or not {(chain, int(first)), (chain, int(last))} <= rows.keys():
            raise ValueError(f"the range {kind} {chain} {first} to {last} is not on its residues")
        if (covered := covered + abs(int(last) - int(first))) > len(rows) + limits.CHAIN_LENGTH:
            raise ValueError("its ranges overlap")
        states |= {(chain, number): _RANGES[kind] for number in range(int(first), int(last) + 1)}
    return {row: (states.get(place, "L"), "?") for place, row in rows.items() if is_whole[row]}
