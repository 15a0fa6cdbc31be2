"""Runs a reader of the former interface as one of the present."""

from collections.abc import Mapping
from typing import Any

from sitegen.importing import reader as former
from sitegen.importing.finder import Evidence, Finder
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
        _ADAPTED[type(old)] = type("Adapted", (_Adapter,), about)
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
