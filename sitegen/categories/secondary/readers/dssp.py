"""DSSP's output: its classic fixed columns, from the 1980s to version 4, and the mmCIF that it annotates."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common import limits
from sitegen.common.sequences import ONE_LETTER
from sitegen.importing.ids import named_after_file
from sitegen.importing.text_file import TextFile

if TYPE_CHECKING:
    from gemmi.cif import Block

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
    """The rows at one width, end to end, so that a column is a slice. A loop over rows is several times slower."""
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
    """False if either has no coordinates, since nothing then shows that one should go."""
    cells = [slice(at, at + 7) for at in range(_COORDINATES, _AFTER_COORDINATES, 7)]
    return math.dist(*(values.parse([text[cell] for cell in cells]) for text in (row, other))) < _SAME_PLACE


@dataclass
class _Residue:
    name: str
    chain: str  # the author's, which the PDB's ids and DSSP's classic format use
    number: int = 0  # the author's
    is_whole: bool = True  # it has the backbone that DSSP needs
    after_break: bool = False
    state: str = "L"
    area: str = "?"


_ResidueByPlace = dict[tuple[str, int], _Residue]  # by label_asym_id and label_seq_id


def is_dssp_mmcif(source: TextFile) -> bool:
    return bool(source.head and source.head[0].startswith("data_") and _BY_DSSP.search(source.text))


def read_dssp_mmcif(source: TextFile) -> Iterator[Tracks]:
    """A row for each residue from version 4.4 on, and only ranges before that."""
    from gemmi import cif

    try:
        block = cif.read_string(source.text).sole_block()
        residues = _modelled(block)
        residues = _from_summary(block, residues) or _from_ranges(block, residues)
    except (ValueError, RuntimeError, IndexError) as error:
        raise source.fault(None, f"it is truncated, or not DSSP's mmCIF ({str(error)[:200]}).") from None
    records, is_from_wwpdb = [], bool(block.find_values("_pdbx_audit_revision_history.ordinal"))
    for chain, run in groupby(residues.items(), lambda item: item[1].chain):
        keys, members = zip(*run, strict=True)
        record = Tracks(chain=chain, role="observed")
        record.breaks = [
            at for at in range(1, len(keys)) if keys[at][1] != keys[at - 1][1] + 1 or members[at].after_break
        ]
        record.numbers = {at: key[1] for at, key in enumerate(keys)}
        # For a PDB file, mkdssp makes up label_seq_id, and takes the first copy of any repeat.
        steps = ((members[at].number - members[at - 1].number, keys[at][1] - keys[at - 1][1]) for at in record.breaks)
        if not is_from_wwpdb and any(1 < authors != labelled for authors, labelled in steps):
            record.numbers = {at: member.number for at, member in enumerate(members)}
        record.sequence = "".join(ONE_LETTER.get(residue.name, "X") for residue in members)
        record.states = "".join(residue.state for residue in members)
        if any(residue.area != "?" for residue in members):
            record.accessibility = [residue.area for residue in members]
        records.append(record)
    yield from named_after_file(records, source.stem)


def _modelled(block: "Block") -> _ResidueByPlace:
    """The polymer's residues in the first model."""
    from sitegen.structures.mmcif_format import first_model_of
    from sitegen.structures.residues import residues_of

    found = residues_of(first_model_of(block), {}, [])
    labels = found.labels[["name", "chain", "number", "segment", "position"]].tolist()
    are_whole = (found.backbone.min(axis=1) >= 0).tolist()
    after_break = [False, *(~found.bonded(np.arange(len(labels)))).tolist()]
    return {
        (segment.decode(), position): _Residue(name.decode(), chain.decode(), number, are_whole[at], after_break[at])
        for at, (name, chain, number, segment, position) in enumerate(labels)
        if position > 0
    }


def _from_summary(block: "Block", modelled: _ResidueByPlace) -> _ResidueByPlace:
    tags = ["label_asym_id", "label_seq_id", "label_comp_id", "secondary_structure", "?accessibility"]
    residues: _ResidueByPlace = {}
    for row in block.find("_dssp_struct_summary.", tags):
        if (key := (row[0], int(row[1]))) in residues:  # an alternative to the residue before
            continue
        residue = residues[key] = modelled.get(key) or _Residue(row[2], row[0])
        residue.state = row[3]
        if row.has(4) and row.str(4) and 0 <= float(row[4]) < 10_000:
            residue.area = f"{float(row[4]):g}"
    if residues and modelled and not residues.keys() <= modelled.keys():
        raise ValueError("some residues have no coordinates")
    return residues


def _from_ranges(block: "Block", modelled: _ResidueByPlace) -> _ResidueByPlace:
    ranges = block.find("_struct_conf.", ["conf_type_id", "beg_label_asym_id", "beg_label_seq_id", "end_label_seq_id"])
    if not ranges:
        raise ValueError("it assigns no states")
    covered = 0
    for kind, chain, first, last in map(list, ranges):
        if kind not in _RANGES or not {(chain, int(first)), (chain, int(last))} <= modelled.keys():
            raise ValueError(f"the range {kind} {chain} {first} to {last} is not on its residues")
        if (covered := covered + abs(int(last) - int(first))) > len(modelled) + limits.CHAIN_LENGTH:
            raise ValueError("its ranges overlap")
        for number in range(int(first), int(last) + 1):
            if residue := modelled.get((chain, number)):
                residue.state = _RANGES[kind]
    return {key: residue for key, residue in modelled.items() if residue.is_whole}
