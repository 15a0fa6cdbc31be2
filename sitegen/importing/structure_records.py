"""The chains of PDB and mmCIF files as records, and such a chain beside another account of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sitegen.common.package import require_extra
from sitegen.importing.records import Record
from sitegen.importing.text_file import TextFile
from sitegen.structures.alignment import Alignable
from sitegen.structures.chain import ProteinChain
from sitegen.structures.dssp import assigned_by
from sitegen.structures.entry import read_observed
from sitegen.structures.placing import on_sequence, place
from sitegen.structures.write import ChainInMemory

ASSIGNED_BY = "assigned_by"  # travels in a record's cells until it reaches the snapshot's settings
# The columns that have a value for each residue, with the value of a residue that is put in.
OBSERVED_FILLERS = {"dssp": "?", "states": "?", "accessibility": "?"}
PREDICTED_FILLERS = {"states": "L", "states8": "L", "reliability": "0", "accessibility": "100"}


def coordinate_records(source: TextFile) -> list[Record]:
    """Each protein chain of a file, with its states, its structure or both, as the options need them."""
    options = source.options
    if not options.needs:
        raise source.fault(None, "it holds coordinates, not states.", "Give the predicted states.")
    is_prediction = options.role == "predicted"
    with_atoms = "structures" in options.needs and not is_prediction
    if with_states := "states" in options.needs or is_prediction:
        require_extra("collect", f"{source.file} holds coordinates. Assigning their secondary structure")
    chains, left_out, _ = read_observed(
        source.text.encode(),
        source.file,
        "embedded" if with_states else None,
        fill_gaps=with_atoms and not options.private_atoms,
        also_with_gaps=with_atoms and options.private_atoms,
    )
    if not chains:
        cause = f"it holds no protein chain that can be used. {'; '.join(left_out[:3])}".strip()
        if options.private_atoms and "whole backbone" in cause:
            raise source.fault(None, cause, "To score models against Cα atoms alone, pass their --category.")
        raise source.fault(None, cause)
    if left_out:
        options.notes.append(f"{source.file}, left out: {'; '.join(left_out)}.")
    records = []
    for chain, row, with_gaps in chains:
        record = Record(role=options.role or "observed", chain=chain.name, sequence=row.pop("sequence"))
        if is_prediction:  # only its states: its areas are in Å², where a predicted accessibility is in percent
            record.cells = {"dssp": row["dssp"]}
        else:
            record.cells = {column: cell for column, cell in row.items() if cell}
            record.cells |= {ASSIGNED_BY: assigned_by("embedded")} if "dssp" in row else {}
        ends = {0, record.length - 1, *(at for end in breaks_in(row) for at in (end - 1, end))}
        record.numbers = {at: int(chain.numbers[at]) for at in ends if chain.observed[at]}
        record.structure = ChainInMemory(chain, with_gaps) if with_atoms else None
        records.append(record)
    return records


def breaks_in(cells: Mapping[str, str]) -> list[int]:
    return [int(word) for word in cells.get("breaks", "").split()]


def moved_onto(record: Record, sequence: str, breaks: Sequence[int] = ()) -> Record | None:
    """A record that has a structure, on another sequence. None unless each of its residues has one place there."""
    if record.sequence == sequence:
        return record
    if not sequence.strip("X") or "subunits" in record.cells:
        return None
    chain = record.atoms()
    placement = place(chain, Alignable.of(sequence, breaks))
    old = np.flatnonzero(chain.observed).tolist()
    new = placement.places[old].tolist()
    if not placement.is_unique or placement.identity < 1 or min(new) < 0:
        return None
    gaps = {new[at + 1] for at, (before, after) in enumerate(pairwise(old)) if after > before + 1}
    gaps |= {int(placement.places[position]) for position in breaks_in(record.cells)}
    cells = record.cells | spread(record.cells, OBSERVED_FILLERS, dict(zip(new, old, strict=True)), len(sequence))
    cells["breaks"] = " ".join(map(str, sorted(gaps & {at + 1 for at in new})))
    structure = ChainInMemory(on_sequence(chain, sequence, placement))
    return replace(record, sequence=sequence, cells=cells, numbers={}, structure=structure)


def gap_places(sequence: str, structure: ProteinChain) -> dict[int, int]:
    """A row's positions by the structure's, if the structure has an X for each residue of a gap and the row has none.

    A file with no full sequence gives a row in which each gap is a mere break. Contacts and models count positions, so
    the row's gaps are opened before its structure is published.
    """
    places = np.unique(structure.positions).tolist()
    seen = "".join(structure.sequence[at] for at in places)
    only_lacks_x = seen == sequence and seen.replace("X", "") == structure.sequence.replace("X", "")
    return {new: old for old, new in enumerate(places)} if only_lacks_x and seen != structure.sequence else {}


def with_gaps_opened(cells: Mapping[str, str], structure: ProteinChain) -> dict[str, str]:
    """The cells of an observed row that change when it gets the structure's X in its gaps. There may be none."""
    if not (places := gap_places(cells["sequence"], structure)):
        return {}
    new, sequence = list(places), structure.sequence
    breaks = " ".join(str(new[at]) for at in breaks_in(cells) if new[at] == new[at - 1] + 1)
    return {"sequence": sequence, "breaks": breaks} | spread(cells, OBSERVED_FILLERS, places, len(sequence))


def spread(
    cells: Mapping[str, str], fillers: Mapping[str, str], places: Mapping[int, int], length: int
) -> dict[str, str]:
    """The cells that have a value for each residue, on a sequence of `length`. `places` has old positions by new."""
    moved = {}
    for column, filler in fillers.items():
        if cell := cells.get(column):
            separator = " " if column == "accessibility" and not cell.isalpha() else ""
            values = cell.split() if separator else cell
            if column == "accessibility" and not separator:
                filler = "e"
            moved[column] = separator.join(values[places[at]] if at in places else filler for at in range(length))
    return moved
