"""Runs a reader of the former interface as one of the present."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sitegen.common.errors import InputError
from sitegen.importing import reader as former
from sitegen.importing import records as plain
from sitegen.importing.finder import Evidence, Finder
from sitegen.importing.ids import parse_id
from sitegen.importing.importer import Importer
from sitegen.importing.inputs import Files
from sitegen.importing.readers import Destination, Match, Reader, Source
from sitegen.importing.record import Record
from sitegen.importing.records import Target
from sitegen.importing.report import ImportReport
from sitegen.snapshot.kinds import COORDINATES, PAIRS, TRACKS


def adapted(old: Any) -> type[Reader[Any]]:
    if isinstance(old, type):
        return old
    if isinstance(old, Reader):
        return type(old)
    if type(old) not in _ADAPTED:
        kinds: dict[str, Any] = {"StatesReader": TRACKS, "ModelReader": COORDINATES}
        kind = kinds.get(type(old).__name__, PAIRS)
        about = {"former": type(old), "kind": kind, "holds": kind.folder, "reads_observed": kind is TRACKS}
        _ADAPTED[type(old)] = type("Adapted", (_Tracks if kind is TRACKS else _Adapter,), about)
    return _ADAPTED[type(old)]


_ADAPTED: dict[type, type[Reader[Any]]] = {}


def _chain(target: Target) -> Record:
    return Record(
        id=target.id,
        chain=target.chain,
        sequence=target.sequence,
        states=target.states or "L" * target.length,
        breaks=target.breaks,
        numbers=dict(target.numbers),
        structure=target.structure,
    )


class _Adapter(Reader[Record]):
    former: Any

    def __init__(self, options: Any = None) -> None:
        super().__init__(options)
        self.old = self.former()

    def recognises(self, file: str, content: bytes) -> bool:
        return b"\nATOM" in content if self.kind is COORDINATES else bool(self.old.recognises(file, content))

    def choose(self, files: Files, report: ImportReport) -> Mapping[str, Source]:
        chosen = self.old.choose(files.names, report)
        return {file: Source(chosen[file] if isinstance(chosen, dict) else "") for file in chosen}

    def read(self, file: str, content: bytes) -> Any:
        return self.old.read(file, content, self.options)

    def candidates(self, record: Record, finder: Finder) -> Any:
        self.old._options = self.options
        return self.old.candidates(record, finder)

    def place(self, record: Record, target: Target) -> Any:
        if record.content is None and not record.fits(record.sequence):
            cause = f"has {record.length} values, but its sequence in --sequences has {len(record.sequence)} residues."
            raise record.fault(cause, "Give the sequence that was predicted.")
        return self.old.place(record, _chain(target))

    def among(self, record: Record, placed: dict[str, Any], targets: Mapping[str, Target]) -> Any:
        return self.old.among(placed, targets)

    def store(self, method: str, matches: Mapping[str, list[Match]], into: Destination) -> Any:
        claims = {name: [former.Claim(Evidence.ID, *match) for match in some] for name, some in matches.items()}
        return self.old.store(Importer(into.editor, into), method, claims)


class _Tracks(_Adapter):
    _settled: tuple[object, list[Record]] = (None, [])

    def _settle(self, records: list[Record], report: ImportReport, role: str) -> list[Record]:
        if self._settled[0] is not records:
            settled = self.old.settle(records, self.options)
            if all(map(_is_bare, settled)):
                cause = "it holds only sequences, not secondary structure."
                remedy = "Give it with the files that hold the states."
                files = dict.fromkeys(record.file for record in settled)
                raise InputError(
                    [*report.skipped, *(InputError.at(file, None, cause, remedy).problems[0] for file in files)]
                )
            self._settled = records, _with_sequences(settled, report)
        return [record for record in self._settled[1] if (record.role or self.options.role) == role]

    def targets(self, records: list[Record], report: ImportReport) -> Iterable[plain.Record]:
        by_id: dict[str, list[Record]] = {}
        for record in self._settle(records, report, "observed"):
            by_id.setdefault(record.id, []).append(record)
        for versions in by_id.values():
            try:
                best, *others = best_first(versions)
                if not best.states and not best.structure:
                    raise best.fault(
                        "has accessibility but no secondary structure.", "Give the file of its states too."
                    )
            except InputError as error:
                report.skip(error)
                continue
            sequence = next((one.sequence for one in (best, *versions) if len(one.sequence) == best.length), None)
            for one in (replace(best, sequence=sequence or "X" * best.length), *others):
                tracks = {"dssp": one.states, "breaks": " ".join(map(str, one.breaks))}
                one.cells = tracks | {"accessibility": " ".join(one.accessibility)} | one.facts
                yield one

    def predictions(self, records: list[Record], targets: Mapping[str, Target], report: ImportReport) -> Any:
        by_method: dict[str, list[Record]] = {}
        for record in self._settle(records, report, "predicted"):
            by_method.setdefault(record.method, []).append(record)
        chains = {name: _chain(target) for name, target in targets.items()}
        return [record for some in by_method.values() for record in self.old.identify(some, chains)]


def from_coordinates(source: Any) -> Iterable[Record]:
    from sitegen.importing.coordinates import coordinate_records

    for one in coordinate_records(source):
        record = Record(role=one.role, chain=one.chain, sequence=one.sequence, states=one.cells.pop("dssp", ""))
        if one.role == "observed":
            record.accessibility = one.cells.pop("accessibility", "").split()
            record.breaks = [int(word) for word in one.cells.pop("breaks", "").split()]
            record.facts, record.numbers, record.structure = one.cells, one.numbers, one.structure
        yield record


def _is_bare(record: Record) -> bool:
    return record.content is None and not (record.states or record.accessibility or record.burial or record.structure)


def _with_sequences(records: list[Record], report: ImportReport) -> list[Record]:
    def keys(record: Record) -> list[object]:
        return [(record.stem, record.id), *filter(None, [record.alias]), (record.id,), parse_id(record.id)]

    bare = [record for record in records if _is_bare(record)]
    if not bare:
        return records
    sequences: dict[object, set[str]] = {}
    for record in bare:
        for key in keys(record):
            sequences.setdefault(key, set()).add(record.sequence)
    kept, known = [], set()
    for record in (record for record in records if not _is_bare(record)):
        known.update(own := keys(record))
        if not record.sequence:
            record.sequence = next((min(sequences[key]) for key in own if len(sequences.get(key, ())) == 1), "")
        if record.content is not None or record.structure or record.fits(record.sequence):
            kept.append(record)
        else:
            cause = f"is not as long as its sequence in another file, which has {len(record.sequence)} residues."
            report.skip(record.fault(cause, "Check that both files are whole."))
    report.notes += [
        f"{record.file}: {record.id} has a sequence but no states, so it is left out."
        for record in bare
        if known.isdisjoint(keys(record))
    ]
    return kept


def best_first(records: Sequence[Record]) -> list[Record]:
    """One chain's records, led by the one whose states count. Raises InputError if two rivals disagree.

    Files that differ only in extension are one program's outputs: its final pass counts, and its eight states.
    """

    def standing(record: Record) -> tuple[bool, bool, bool]:
        return not record.states, record.provisional, not record.has_eight_states

    if len(records) < 2:
        return list(records)
    best, *others = ordered = sorted(records, key=standing)
    for other in others:
        is_companion = other.stem == best.stem and other.file != best.file and standing(other) != standing(best)
        sequences = {best.sequence, other.sequence} - {""}
        if other.states and not is_companion and (other.states != best.states or len(sequences) > 1):
            place = best.file if best.line is None else f"{best.file}, line {best.line}"
            raise other.fault(f"is a duplicate: it differs from {best.id} in {place}.", "Leave one of them out.")
    return ordered
