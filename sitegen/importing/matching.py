"""Which target each prediction belongs to."""

import pickle
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from sitegen.common.errors import InputError
from sitegen.common.on_disk import Spill, Spilled
from sitegen.importing.finder import Evidence, Finder
from sitegen.importing.ids import parse_id
from sitegen.importing.import_report import ImportReport, Matched
from sitegen.importing.readers import Match, Reader
from sitegen.importing.records import Record, Target

MOST_CANDIDATES = 1_000

Matches = dict[str, list[Match]]  # by target


class _Unmatched(InputError):
    """A prediction for a target that is not there, which is no fault in the file."""


class _Found(NamedTuple):
    evidence: Evidence
    placed: dict[str, Any]  # the prediction on each target that gets it; None where it is known to be a duplicate
    content: Spilled[bytes] | None = None  # the record's, pickled, if a copy may come to need it


class Matcher:
    def __init__(self, targets: Mapping[str, Target], reader: Reader[Any]) -> None:
        self.targets, self.finder, self.reader = targets, Finder(targets), reader
        self._spill = Spill()
        self._alike: dict[object, list[list[str]]] = {}  # for models of the same sequences, the targets that each got

    def place_now(self, record: Record) -> None:
        """Put the outcome in place of the record's content, so that this need not be held until all files are read."""
        try:
            found = self._find(record)
        except InputError as error:
            record.content = type(error)(error.problems)  # its traceback would hold the content
            return
        if any(copy not in found.placed for name in found.placed for copy in self.finder.copies.get(name, ())):
            content = pickle.dumps(record.content, pickle.HIGHEST_PROTOCOL)
            found = found._replace(content=self._spill.keep(content, len(content)))
        record.content = found

    def match(self, records: Iterable[Record], report: ImportReport) -> tuple[Matches, Matched]:
        """One method's best matches for each target, and an account of the others."""
        self._alike.clear()
        matched, found = Matched(), []
        for record in records:
            try:
                if isinstance(record.content, InputError):
                    raise record.content
                found.append((record, record.content or self._find(record)))
            except _Unmatched as error:
                matched.unmatched += error.problems
            except InputError as error:
                report.skip(error)
        matches: Matches = {}
        best: dict[str, Evidence] = {}
        for record, (evidence, placed, _) in sorted(found, key=lambda pair: pair[1].evidence):
            served = [name for name in placed if best.setdefault(name, evidence) == evidence]
            if not served:
                cause = f"fits only {max(placed)}, which has a prediction under its own id."
                matched.unmatched += record.fault(cause, "Add its observed structure.").problems
            elif placed[served[0]] is None:
                cause = f"is a duplicate: its name leads to no structure, and other files fit {served[0]} as well."
                report.skip(record.fault(cause, "Name each file for its structure, or pass --every-model to score."))
                continue
            elif len(served) > 1 and record.content is None:
                report.notes.append(f"{record.file}: {record.id} is used for each of {', '.join(served)}.")
            for name in served:
                matches.setdefault(name, []).append(Match(record, placed[name]))
        matched.found_by_sequence = {name for name, evidence in best.items() if evidence == Evidence.SEQUENCE}
        return matches | self._for_copies(matches, report), matched

    def _for_copies(self, matches: Matches, report: ImportReport) -> Matches:
        """A chain that has no prediction of its own takes that of a copy in its entry, if it fits."""
        shared = {}
        for name, copies in self.finder.copies.items():
            for own in (matches[copy] for copy in copies if copy in matches and name not in matches):
                with suppress(InputError):
                    shared[name] = [Match(record, self._place(_whole(record), name)) for record, _ in own]
                    report.notes.append(f"{own[0].record.file}: {own[0].record.id} is also used for its copy {name}.")
                    break
        return shared

    def _find(self, record: Record) -> _Found:
        if (sequences := self.reader.options.sequences) and not record.sequence:
            record.sequence = sequences.named(record.id, record.alias)
        near_miss: InputError | None = None
        is_fault = False
        for evidence, names in self.finder.by_name(record):
            if len(names) > 1 and not (record.sequence and all(self.targets[one].sequence.strip("X") for one in names)):
                cause = f"is ambiguous: it may be any of {', '.join(names[:10])}, and no sequence tells which."
                raise record.fault(cause, "Name the chain in its id, as in 1abc_A.")
            placed, near_miss = self._fitting(record, names)
            if placed:
                return _Found(evidence, placed)
            if near_miss and evidence < Evidence.ENTRY:
                raise near_miss
            is_fault = not parse_id(record.id).chain  # 1abc_B may simply be absent; 1abc should fit one of its chains
        placed, miss = self._by_sequence(record)
        if placed:
            return _Found(Evidence.SEQUENCE, placed)
        near_miss = near_miss or miss
        if near_miss and is_fault:
            raise near_miss
        cause = f"matches no observed {record.noun} by {'id or sequence' if record.sequence else 'id'}."
        remedy = f"Give it its {record.noun}'s id, or add that {record.noun}."
        raise _Unmatched((near_miss or record.fault(cause, remedy)).problems)

    def _by_sequence(self, record: Record) -> tuple[dict[str, Any], InputError | None]:
        """Two models of the same sequences show which targets they contest, so any more are not placed."""
        earlier: list[list[str]] = []
        if self.reader.kind.in_files and not self.reader.options.every_model:
            earlier = self._alike.setdefault((record.method, *(chain.sequence for chain in record.content)), [])
        if len(earlier) > 1 and earlier[0] and earlier[0] == earlier[1]:
            return dict.fromkeys(earlier[0]), None
        placed, miss = self._fitting(record, self.reader.candidates(record, self.finder))
        earlier.append(list(placed))
        return placed, miss

    def _fitting(self, record: Record, names: list[str]) -> tuple[dict[str, Any], InputError | None]:
        """The record on each of those targets that it fits, and why it does not fit the nearest of the others."""
        if len(names) > MOST_CANDIDATES:
            cause = f"is ambiguous: it may be any of more than {MOST_CANDIDATES:,} targets."
            raise record.fault(cause, f"Give it its {record.noun}'s id.")
        placed, misses = {}, {}
        for name in names:
            try:
                placed[name] = self._place(record, name)
            except InputError as error:
                misses[name] = error
        if len(placed) > 1:
            placed = self.reader.among(record, placed, self.targets)
        nearest = min(misses, key=lambda name: abs(self.targets[name].length - record.length), default="")
        return placed, misses.get(nearest)

    def _place(self, record: Record, name: str) -> Any:
        if (sequences := self.reader.options.sequences) and not record.sequence:
            record = replace(record, sequence=sequences.named(name) or sequences.only)
        return self.reader.place(record, self.targets[name])


def _whole(record: Record) -> Record:
    """As it was before `place_now`, which alone wrote what is unpickled here."""
    return record if record.content is None else replace(record, content=pickle.loads(record.content.content.get()))
