"""Observations into a snapshot's rows and structures, and those as targets."""

from collections.abc import Iterable, Mapping, MutableMapping
from dataclasses import replace

import numpy as np

from sitegen.common import limits
from sitegen.common.errors import InputError
from sitegen.common.sequences import TO_THREE_STATES
from sitegen.homology import copies
from sitegen.importing.ids import entry_of
from sitegen.importing.readers import REPLACE, Destination, is_same_file
from sitegen.importing.records import Record, Target
from sitegen.importing.structure_records import (
    ASSIGNED_BY,
    PREDICTED_FILLERS,
    breaks_in,
    gap_places,
    moved_onto,
    spread,
    with_gaps_opened,
)
from sitegen.snapshot.columns import set_names
from sitegen.snapshot.edited import Cells, Row
from sitegen.snapshot.journal import PRIVATE_ATOMS
from sitegen.snapshot.kinds import ASSEMBLIES, ChainFile
from sitegen.structures.chain import ProteinChain
from sitegen.structures.write import gaps_opened, read_stored

_SAME_STATES = 0.9  # the share on which two assignments of one structure agree; two versions of DSSP reach 0.99
_OF_THE_SEQUENCE = ("novel", "homologue", "hssp_distance", "identity", "states")
_OF_THE_STATES = ("dssp", "accessibility", "breaks")
_OF_SEVERAL_CHAINS = ("subunits", "interfaces")  # an empty cell says something too: one chain, or all interfaces


class Observations:
    """The targets of the snapshot that an import changes."""

    def __init__(self, into: Destination) -> None:
        self.into, self.editor, self.report, self.options = into, into.editor, into.report, into.options
        self.opened: list[str] = []  # the chains whose rows got an X for each missing residue
        self._read: dict[str, Record] = {}  # the targets that came from files

    def targets(self, *, with_private_atoms: bool) -> dict[str, Target]:
        targets = map(self._target, self.editor.chains)
        return {one.id: self._as_if_published(one) if with_private_atoms else one for one in targets}

    def _target(self, name: str) -> Target:
        target = Target.of(self.editor, name)
        if read := self._read.get(name):
            target.chain, target.numbers = read.chain, read.numbers if read.sequence == target.sequence else {}
        return target

    def _as_if_published(self, target: Target) -> Target:
        if target.structure or target.id not in self.editor.private_atoms:
            return target
        row = self.editor.chains[target.id]
        if not target.subunits and (cells := with_gaps_opened(row, self._private_atoms(target.id))):
            target = replace(target, sequence=cells["sequence"], states=cells.get("dssp", ""), breaks=breaks_in(cells))
        return replace(target, structure=self.editor.private_atoms[target.id])

    def _private_atoms(self, name: str) -> ProteinChain:
        """Raises InputError. The file is numbered by the row's sequence, or by that with its gaps opened."""
        file, length = self.editor.private_atoms[name], len(self.editor.chains[name]["sequence"])
        remedy = "Delete it, and add the chain's coordinates again with --observed."
        chain = read_stored(file.read_bytes(), f"{PRIVATE_ATOMS}/{file.name}", "X" * limits.CHAIN_LENGTH, remedy)
        return replace(chain, sequence=chain.sequence[: max(length, chain.positions[-1] + 1)])

    def publish(self, names: Iterable[str]) -> None:
        """Move these chains' private atoms among the snapshot's structures."""
        for name in (name for name in names if name in self.editor.private_atoms):
            if name not in self.editor.structures:
                if not self.editor.chains[name]["subunits"]:  # whose gaps are open from the start
                    self._open_gaps(name, self._private_atoms(name))
                self.editor.structures[name] = self.editor.private_atoms[name]
            del self.editor.private_atoms[name]

    def _open_gaps(self, name: str, atoms: ProteinChain) -> None:
        row = self.editor.chains[name]
        if places := gap_places(row["sequence"], atoms):
            row.update(with_gaps_opened(row, atoms))
            for predicted in (table[name] for table in self.editor.predictions.values() if name in table):
                predicted.update(spread(predicted, PREDICTED_FILLERS, places, len(atoms.sequence)))
            self.opened.append(name)

    def add(self, records: Iterable[Record]) -> None:
        """Of the records with one id, the first gives the row, and any may give the structure."""
        versions: dict[str, list[Record]] = {}
        for record in records:
            versions.setdefault(record.id, []).append(record)
        added, changed = [], []
        for some in versions.values():
            try:
                record = self._fitted(_with_structure(some))
            except InputError as error:
                self.report.skip(error)
                continue
            if (choices := self.options.choices).names_test_set and choices.test_set:
                record.cells["sets"] = set_names(f"{record.cells.get('sets', '')} {choices.test_set}")
            self.report.observed += 1
            self.report.residues += len(states := some[0].cells.get("dssp", ""))
            self.report.unscored += states.count("?")
            self._read[record.id] = record
            added.append(record)
            if self._put_row(record):
                changed.append(record)
            self._put_structure(record)
        self._mark_copies({entry_of(record.id, record.chain) for record in changed} - {""})
        self._settle_copies_in_sets(added)
        self._name_programs(added)
        if unknown := sum(not record.sequence.strip("X") for record in added):
            self.report.notes.append(f"Chains with no sequence ({unknown:,}) got X for each residue.")

    def _atoms_for(self, name: str) -> MutableMapping[str, ChainFile]:
        is_private = self.options.private_atoms and name not in self.editor.structures
        return self.editor.private_atoms if is_private else self.editor.structures

    def _fitted(self, record: Record) -> Record:
        """A structure takes the sequence that its chain has in the snapshot, or else in --sequences, if it fits."""
        if not record.structure or "subunits" in record.cells:
            return record
        breaks, sequences = breaks_in(record.cells), self.options.sequences
        if record.id not in self.editor.chains:
            given = sequences.named(record.id) or sequences.only if sequences else ""
            moved = moved_onto(record, given) if breaks or "X" in record.sequence else None
            # A sequence of only the observed residues would close gaps whose length is known.
            return moved if moved and len(breaks_in(moved.cells)) <= len(breaks) else record
        record = self._ready_to_join(record)
        row, states = self.editor.chains[record.id], record.cells.get("dssp")
        if self.options.replace and states and not breaks and "X" not in record.sequence:
            return record  # it is whole, so the old sequence can add nothing
        if not (moved := moved_onto(record, row["sequence"], breaks_in(row))):
            return record
        only_adds_atoms = not self.options.replace and record.id not in self._atoms_for(record.id)
        if row["dssp"] and (not states or (only_adds_atoms and _agree(row["dssp"], moved.cells["dssp"]))):
            return replace(moved, cells={key: cell for key, cell in moved.cells.items() if key not in _OF_THE_STATES})
        return moved

    def _ready_to_join(self, record: Record) -> Record:
        """Where the structure is or will be published, both the row and the record have their gaps opened."""
        name = record.id
        if name in self.editor.structures:
            record = replace(record, structure=gaps_opened(record.structure))
            return _opened(record, record.atoms())
        if not self.options.private_atoms:
            if self.options.replace:
                del self.editor.private_atoms[name]
            self.publish([name])
            self._open_gaps(name, record.atoms())
        return record

    def _put_row(self, record: Record) -> bool:
        """Returns whether the row is new, or differs from the one that was there."""
        table = self.editor.chains
        cells = {"sequence": record.sequence} | dict.fromkeys(_OF_THE_STATES, "") | record.cells
        cells.pop(ASSIGNED_BY, None)
        if record.id not in table:
            table[record.id] = cells
            return True
        row = table[record.id]
        if "sets" in cells:
            row["sets"] = set_names(f"{row['sets']} {cells.pop('sets')}")
        if not (column := table.difference(record.id, cells) or _other_chains(row, cells)):
            row.update({name: cell for name, cell in cells.items() if not row[name]})
        elif self.options.replace:
            self._replace_row(row, record, cells)
        else:
            other = "other" if column.endswith("s") else "another"
            self.into.clashes += record.fault(f"is already in the snapshot, with {other} {column}.", REPLACE).problems
        return bool(column)

    def _replace_row(self, row: Row, record: Record, cells: Cells) -> None:
        editor, name = self.editor, record.id
        is_other = row["sequence"] != record.sequence or bool(_other_chains(row, cells))
        users = [method for (_, method), values in editor.placed.items() if is_other and name in values]
        if not _keeps_tracks(row, cells):
            rows = {method: table[name] for method, table in editor.predictions.items() if name in table}
            users += [method for method, row in rows.items() if any(map(row.get, PREDICTED_FILLERS))]
        if users:
            cause = f"would gain or change residues, which {', '.join(sorted(set(users)))} did not predict."
            self.into.clashes += record.fault(cause, "Remove its predictions first.").problems
        if is_other:
            row.update(dict.fromkeys(_OF_THE_SEQUENCE + _OF_SEVERAL_CHAINS, ""))
            if not record.structure:
                editor.structures.pop(name, None)
        elif not cells["dssp"]:  # a structure alone says nothing against the states that are there
            cells = {column: cell for column, cell in cells.items() if cell or column not in _OF_THE_STATES}
        elif row["dssp"] != cells["dssp"]:
            row["states"] = ""
        row.update(cells)

    def _put_structure(self, record: Record) -> None:
        if not record.structure:
            return
        atoms = self._atoms_for(record.id)
        old, new = atoms.get(record.id), gaps_opened(record.structure)
        if old and is_same_file(old, new):
            if atoms is self.editor.structures or not self.editor.chains.changes.get(record.id):
                return  # but a private file is named for its row, so it is stored anew when that changes
        elif old and not self.options.replace:
            self.into.clashes += record.fault("is already in the snapshot, with another structure.", REPLACE).problems
        elif old:
            for (kind, method), table in self.editor.placed.items():
                if kind is ASSEMBLIES and record.id in table:
                    cause = f"has a model by {method}, whose chains were mapped on its old structure."
                    self.into.clashes += record.fault(cause, "Remove its predictions first.").problems
                elif not kind.in_files and record.id in table:  # it keeps only what counted on the old structure
                    del table[record.id]
                    self.report.notes.append(f"{table.name}: {record.id} has a new structure, so add its pairs again.")
        atoms[record.id] = new

    def _mark_copies(self, entries: set[str]) -> None:
        table = self.editor.chains
        members: dict[str, list[str]] = {}
        for name in table if entries else ():
            entry = entry_of(name, self._read[name].chain if name in self._read else "")
            if entry in entries and not table[name]["subunits"]:
                members.setdefault(entry, []).append(name)
        found = 0
        for names in (names for names in members.values() if len(names) > 1):
            whole = (one if one.states else self._as_if_published(one) for one in map(self._target, names))
            chains = [copies.Target(one.sequence, one.observed.sum(), one.breaks) for one in whole]
            for name, number in zip(names, copies.find_originals(chains), strict=True):
                table[name]["copy_of"] = "" if names[number] == name else names[number]
                found += names[number] != name and name in self._read
        if found:
            self.report.notes.append(f"Copies of another chain of their entry ({found:,}) are scored, but not ranked.")

    def _settle_copies_in_sets(self, records: Iterable[Record]) -> None:
        """A copy is in a named set only if a list names it, and not merely because its entry's file holds it."""
        table, listed = self.editor.chains, 0
        for record in records:
            row = table[record.id]
            if "sets" not in record.cells or not row["copy_of"]:
                continue
            shared = set(record.cells["sets"].split()) & set(table[row["copy_of"]]["sets"].split())
            if record.chain:
                row["sets"] = " ".join(name for name in row["sets"].split() if name not in shared)
            elif shared:
                listed += 1
        if listed:
            self.report.notes.append(f"A named set is ranked as it was listed, so its copies ({listed:,}) count there.")

    def _name_programs(self, records: Iterable[Record]) -> None:
        """The one that assigned the new states joins those that the settings name already."""
        changes, recorded = self.editor.chains.changes, self.editor.settings.assigned_by
        programs = {record.cells.get(ASSIGNED_BY, "") for record in records if "dssp" in changes.get(record.id, ())}
        if new := sorted(program for program in programs if program not in recorded):
            others = recorded or ("unrecorded" if len(self.editor.before.chains) else "")
            self.editor.describe({"assigned_by": "; ".join(filter(None, (others, *new)))})


def _other_chains(row: Row, cells: Cells) -> str:
    """The column, if any, in which the cells give the target other chains or interfaces."""
    return next((column for column in _OF_SEVERAL_CHAINS if row[column] != cells.get(column, "")), "")


def _with_structure(versions: list[Record]) -> Record:
    """The first, with the one structure that any of them has. Raises InputError if they have several."""
    best, structures = versions[0], [record for record in versions if record.structure]
    if not structures:
        return best
    first, *others = structures
    for other in others:
        if not _have_same_trace(first, other):
            raise other.fault(f"is a duplicate: it differs from {first.id} in {first.file}.", "Leave one of them out.")
    if first.sequence != best.sequence and "subunits" not in first.cells:
        best = _opened(best, first.atoms())
    if not (moved := moved_onto(first, best.sequence, breaks_in(best.cells))):
        raise first.fault(f"has another sequence than in {best.file}.", "Leave one of the files out.")
    return replace(best, structure=moved.structure)


def _opened(record: Record, atoms: ProteinChain) -> Record:
    """With an X for each residue of a gap, where the atoms have them."""
    if cells := with_gaps_opened(record.cells | {"sequence": record.sequence}, atoms):
        return replace(record, sequence=cells.pop("sequence"), cells=record.cells | cells, numbers={})
    return record


def _have_same_trace(one: Record, other: Record) -> bool:
    if "subunits" in one.cells:
        return is_same_file(one.structure, other.structure)
    first, second = one.atoms(), other.atoms()
    return np.array_equal(first.atom("CA")[first.observed], second.atom("CA")[second.observed])


def _agree(states: str, others: str) -> bool:
    pairs = zip(states.translate(TO_THREE_STATES), others.translate(TO_THREE_STATES), strict=True)
    compared = [first == second for first, second in pairs if "?" not in (first, second)]
    return sum(compared) >= _SAME_STATES * len(compared)


def _keeps_tracks(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    """Whether predictions for the old row hold for the new. Where a residue was not observed, they may be filling."""
    if old["sequence"] not in (new["sequence"], "X" * len(new["sequence"])):
        return False
    return all(now == "?" for was, now in zip(old["dssp"], new["dssp"], strict=False) if was == "?")
