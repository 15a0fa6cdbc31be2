"""Outside files into a snapshot's editor, for `add` and `score` alike."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from sitegen.common import limits
from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.messages import plural
from sitegen.common.on_disk import Spill
from sitegen.importing.file_stream import read_files
from sitegen.importing.ids import entry_of, identity
from sitegen.importing.import_report import LISTED, ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.matching import Matcher
from sitegen.importing.observed import Observations
from sitegen.importing.options import Options
from sitegen.importing.readers import Destination, Match, Reader, Source
from sitegen.importing.records import Record
from sitegen.importing.text_file import what_it_is
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.kinds import ASSEMBLIES, COORDINATES
from sitegen.snapshot.settings import Method

RecordsByMethod = dict[str, list[Record]]  # those whose files name no method are under the empty name


class Sample(NamedTuple):
    """One of a method's several predictions for a target."""

    target: str
    method: str
    file: str
    rank: int | None
    stored_as: str  # each sample after the first is stored as a method of its own


class Importer:
    def __init__(self, editor: Editor, options: Options, report: ImportReport) -> None:
        self.editor, self.options, self.report = editor, options, report
        self.into = Destination(editor, report, options)
        self.observations = Observations(self.into)
        self.samples: list[Sample] = []  # under `every_model`
        self.has_split_entries = False  # whether a method predicted several chains of one entry, each on its own
        self._matcher: Matcher | None = None
        self._spill = Spill()

    def read(self, reader: Reader[Any], files: Files, inputs: int = 1) -> RecordsByMethod:
        """Takes in the observations, and returns the predictions for `store`. The files are one of so many `inputs`."""
        role, records = reader.options.role, self._records(reader, files, inputs)
        for record in records if role is None else ():
            if record.role is None or (record.role == "predicted" and not record.method):
                cause = "it does not say whose states it holds."
                raise InputError.at(record.file, None, cause, "Pass --observed, or --method with the method's name.")
        if role != "predicted":
            self._spell_ids([record for record in records if record.role != "predicted"])
            self.observations.add(reader.targets(records, self.report))
        groups: RecordsByMethod = {}
        if any((record.role or role) == "predicted" for record in records):
            for record in reader.predictions(records, self._matching(reader).targets, self.report):
                groups.setdefault(record.method, []).append(record)
        return groups

    def finish(self) -> None:
        """Raises InputError for whatever was found that must stop the import."""
        report = self.report
        report.notes += self.options.notes
        self._refuse_faults()
        self.options.refuse_unmet_columns()
        empty = [method for method in report.methods.values() if not method.chains]
        if empty and (self.options.only_scoring or len(empty) == len(report.methods)):
            raise InputError([*(problem for method in empty for problem in method.unmatched), *report.skipped])
        if report.skipped and not report.methods and not report.observed:
            raise InputError(dict.fromkeys(report.skipped))
        if self.into.clashes:
            raise InputError(self.into.clashes)
        self._matcher = None  # its memory is needed for scoring

    def _refuse_faults(self, at_least: int = 1) -> None:
        if not self.options.skip_bad and len(self.report.skipped) >= at_least:
            raise InputError(dict.fromkeys(self.report.skipped))

    def _records(self, reader: Reader[Any], files: Files, inputs: int) -> list[Record]:
        """Faults go to the report. Raises InputError if no file can be read."""
        earlier_faults, records = len(self.report.skipped), []
        sources = reader.choose(files, self.report)
        for file, found in read_files(files, sources, reader, inputs):
            if isinstance(found, InputError):
                self.report.skip(found)
                self._refuse_faults(at_least=limits.PROBLEMS)
            else:
                self._take(found, sources.get(file, Source()), reader)
                records += found
        if not records:
            raise InputError(self.report.skipped[earlier_faults:] or [_nothing_in(files)])
        return records

    def _take(self, records: list[Record], source: Source, reader: Reader[Any]) -> None:
        """Give one file's records what its name tells, and set aside what is too large to hold."""
        is_one_target = len({record.id for record in records}) == 1
        for record in records:
            record.method, record.rank = source.method or record.method, source.rank or None
            if source.target and record.id == record.stem:
                record.id = source.target
            if is_one_target:
                record.alias = record.alias or source.target or record.stem
            if record.structure:
                record.structure = record.structure.kept_in(self._spill)
            if record.content is not None and reader.options.role == "predicted":
                self._matching(reader).place_now(record)

    def _spell_ids(self, records: list[Record]) -> None:
        """As the snapshot spells them, or else as they are first seen."""
        known = self.editor.chains
        spellings = {identity(name): name for name in known}
        for record in records:
            is_named_for_a_chain = record.alias in known and not known[record.alias]["subunits"]
            if record.structure and record.id not in known and is_named_for_a_chain:
                record.id = record.alias  # the file holds no other chain, so the chain's own letter does not matter
            if record.id not in known:
                record.id = spellings.setdefault(identity(record.id), record.id)

    def _matching(self, reader: Reader[Any]) -> Matcher:
        if not self._matcher:
            if reader.kind.needs_structures and self.options.only_scoring:
                self.observations.publish(self.editor.private_atoms)  # so that what a method leaves out is counted
            every = self.observations.targets(with_private_atoms=reader.kind.needs_structures)
            targets = {name: one for name, one in every.items() if bool(one.subunits) == (reader.kind is ASSEMBLIES)}
            if not targets:
                self._refuse_faults()
                reasons = dict.fromkeys([*self.report.notes, *self.options.notes, *map(str, self.report.skipped)])
                has_others = every or self.options.only_scoring
                remedy = "Check --category." if has_others else "Add them first, with --observed."
                cause = f"There are no observed {plural(2, self.report.noun)}. {remedy}"
                raise SitegenError("\n".join([cause, *list(reasons)[:LISTED]]))
            self._matcher = Matcher(targets, reader)
        return self._matcher

    def store(self, reader: Reader[Any], method: str, records: list[Record], confidence: str | None) -> None:
        if confidence:  # first, so that the reader can hold the models against it
            self.editor.describe({"confidence": confidence}, method)
        matcher = self._matching(reader)
        matches, self.report.methods[method] = matcher.match(records, self.report)
        if self.options.every_model:
            stored = self._store_samples(reader, method, matches)
        else:
            stored = set(reader.store(method, matches, self.into) if matches else ())
        self.report.methods[method].count(stored, matcher.targets)
        if reader.kind is COORDINATES:
            entries = [entry for name in stored if (entry := entry_of(name, matcher.targets[name].chain))]
            self.has_split_entries |= len(set(entries)) < len(entries)
        if reader.kind.needs_structures:
            self.observations.publish(sorted(stored))
        notices = (notice for name in sorted(stored) for match in matches[name] for notice in match.record.notices)
        if new := tuple(notices):
            self.editor.describe({"notices": tuple(dict.fromkeys(self._about(method).notices + new))}, method)

    def _store_samples(self, reader: Reader[Any], method: str, matches: Mapping[str, list[Match]]) -> set[str]:
        layers: dict[str, dict[str, list[Match]]] = {}  # each target's first sample, its second, and so on
        for target, some in matches.items():
            in_order = sorted(some, key=lambda match: (match.record.rank is None, match.record.rank, match.record.file))
            by_file = [(file, list(own)) for file, own in groupby(in_order, lambda match: match.record.file)]
            are_ranked = len({own[0].record.rank for _, own in by_file}) == len(by_file)
            for number, (file, own) in enumerate(by_file):
                name = f"sample {number} of {len(self.report.methods)}" if number else method
                layers.setdefault(name, {})[target] = own
                self.samples.append(Sample(target, method, file, own[0].record.rank if are_ranked else None, name))
        stored: set[str] = set()
        for name, layer in layers.items():
            self.editor.describe(msgspec.structs.asdict(self._about(method)), name)
            stored.update(reader.store(name, layer, self.into))
        return stored

    def _about(self, method: str) -> Method:
        return self.editor.settings.methods.get(method, Method())


def _nothing_in(files: Files) -> Problem:
    file, content = next(files.peek(files.names, 1), (files.on_disk[0], b""))
    what = f"this is {what}, and " if (what := what_it_is(file, content)) else ""
    return Problem(file, None, f"{what}there is nothing here to read.", "Check the path, and --category.")
