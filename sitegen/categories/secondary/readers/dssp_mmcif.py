"""mmCIF that DSSP annotated: a row for each residue from version 4.4 on, and only ranges before that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common import limits
from sitegen.common.sequences import ONE_LETTER
from sitegen.importing.ids import named_after_file
from sitegen.importing.text_file import TextFile

if TYPE_CHECKING:
    from gemmi.cif import Block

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
    residues = {key: residue for key, residue in modelled.items() if residue.is_whole}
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
            if residue := residues.get((chain, number)):
                residue.state = _RANGES[kind]
    return residues
