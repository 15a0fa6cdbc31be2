"""What a predictor is given, and what is kept of its output. That is read as `add` reads it."""

import datetime
import gzip
import re
from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import msgspec

from sitegen.collect.settings import Predictor
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.process import Failed
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.readers import Destination, Match, Reader
from sitegen.importing.records import Record, Target
from sitegen.snapshot.editor import Cells, Editor

BURIED_BELOW = "buried_below"  # travels in a row until it reaches the method's settings
_CELLS = ("states", "states8", "reliability", "accessibility")  # nothing else of a program's reaches the snapshot
_STATES_OPTION = re.compile(r"--states ([A-Z]+)")  # which here is a key of the settings
_QUERY = re.compile(r"query[0-9]+")
_FAULTS_SHOWN = 10


class Content(msgspec.Struct, omit_defaults=True):
    """A prediction as a row's cells or, if it can be placed only on a structure that is yet to come, as a file."""

    cells: Cells = {}
    file: str = ""
    packed: bytes = b""
    record: int = 0  # which of the file's predictions


class Answer(msgspec.Struct):
    came: Annotated[datetime.datetime, msgspec.Meta(tz=True)]
    version: str  # of the method
    content: Content


Outcome = Content | Failed


def _named(sequences: Sequence[str]) -> dict[str, str]:
    """The queries go by numbers, since a chain's id would let a predictor look its structure up."""
    return {f"query{number}": sequence for number, sequence in enumerate(sequences, 1)}


def as_fasta(sequences: Sequence[str]) -> str:
    return "".join(f">{name}\n{sequence}\n" for name, sequence in _named(sequences).items())


def read_answers(output: Path, sequences: Sequence[str], predictor: Predictor) -> list[Outcome]:
    """An outcome for each sequence, from a file or folder. Logs and the like matter only where nothing answers."""
    if output.is_dir() and not any(path.is_file() for path in output.rglob("*")):
        return [Failed("invalid", "It wrote no output.")] * len(sequences)
    report, queries = ImportReport(), _named(sequences)
    try:
        contents = _contents(output, queries, predictor, report)
    except SitegenError as error:
        return [_invalid([error, *report.skipped])] * len(sequences)
    return [contents.get(name) or _invalid(report.skipped) for name in queries]


def _invalid(faults: Sequence[object]) -> Failed:
    message = "\n".join(map(str, faults[:_FAULTS_SHOWN])) or "Its output has no prediction for this sequence."
    return Failed("invalid", _STATES_OPTION.sub(r'states = "\1"', message))


def _contents(
    output: Path, queries: Mapping[str, str], predictor: Predictor, report: ImportReport
) -> dict[str, Content]:
    """What is kept of the output, by query."""
    reader, files = predictor.reader(), Files([output])
    read: dict[str, tuple[bytes, list[Record]]] = {}  # by file
    for path, content in files.contents(reader.choose(files, report)):
        file = Path(path).relative_to(output.parent).as_posix()
        try:
            if isinstance(content, InputError):
                raise content
            read[file] = content, list(reader.read(file, content))
        except InputError as error:
            report.skip(error)
    by_query: dict[str, list[Record]] = {}
    by_sequence = {sequence: name for name, sequence in queries.items()}
    for record in reader.predictions([record for _, own in read.values() for record in own], {}, report):
        names = list(queries) if len(queries) == 1 else _QUERY.findall(f"{record.id} {record.file}")
        if (name := by_sequence.get(record.sequence) or next(iter(names), "")) in queries:
            by_query.setdefault(name, []).append(record)
    if not predictor.needs_structures:
        return _rows(by_query, queries, predictor, report)
    contents = {}
    for name, (record, *rivals) in by_query.items():
        if rivals:
            cause = f"is one of {len(rivals) + 1} predictions; another is in {rivals[0].file}."
            report.skip(record.fault(cause, "Have the program write one."))
        else:
            content, own = read[record.file]
            number = list(map(id, own)).index(id(record))
            contents[name] = Content(file=record.file, packed=gzip.compress(content, 6, mtime=0), record=number)
    return contents


def _rows(
    records: Mapping[str, list[Record]], queries: Mapping[str, str], predictor: Predictor, report: ImportReport
) -> dict[str, Content]:
    """The cells that `add` would store, in a snapshot that holds only the queries."""
    scratch, method = Editor.empty(datetime.date.min), "the method"
    scratch.method(method)
    for name, sequence in queries.items():
        scratch.chains[name] = {"sequence": sequence}
    _store(records, scratch, method, predictor.reader(only_scoring=True), report)
    snapshot, contents = scratch.snapshot(), {}
    threshold = snapshot.methods[method].about.buried_below
    for name in compress(snapshot.chains.ids, predictor.predicts.predicted(snapshot.chains, snapshot.methods[method])):
        row = scratch.method(method).changes[name]
        cells = {column: row[column] for column in _CELLS if column in row}
        if "states" not in cells and "states8" in cells:  # as in the rows that other batches gave
            cells["states"] = cells.pop("states8")
        contents[name] = Content(cells | ({BURIED_BELOW: str(threshold)} if threshold else {}))
    return contents


def _store(
    records: Mapping[str, list[Record]], editor: Editor, method: str, reader: Reader[Any], report: ImportReport
) -> set[str]:
    """Place the records on their chains, and store them. Returns the chains that got a prediction."""
    matches = {}
    for chain, some in records.items():
        try:
            matches[chain] = [Match(record, reader.place(record, Target.of(editor, chain))) for record in some]
        except InputError as error:
            report.skip(error)
    return set(reader.store(method, matches, Destination(editor, report, reader.options)) if matches else ())


def place_files(contents: Mapping[str, Content], draft: Editor, method: str, predictor: Predictor) -> dict[str, Failed]:
    """Store the answers that are files, now that the chains' structures are there.

    Returns the failures of those that do not fit their chains.
    """
    reader, report, records = predictor.reader(), ImportReport(), {}
    for chain, content in contents.items():
        try:
            record = list(reader.read(f"{chain}: {content.file}", gzip.decompress(content.packed)))[content.record]
        except InputError as error:
            report.skip(error)
        else:
            record.id, record.sequence = chain, record.sequence or draft.chains[chain]["sequence"]
            records[chain] = [record]
    draft.describe({"confidence": predictor.confidence}, method)
    try:
        stored = _store(records, draft, method, reader, report)
    except InputError as error:  # a fault of them all, such as B-factors that cannot be the declared confidence
        return dict.fromkeys(contents, _invalid([error]))
    known = draft.settings.methods[method].notices
    notices = [notice for chain in sorted(stored) for notice in records[chain][0].notices]
    draft.describe({"notices": tuple(dict.fromkeys([*known, *notices]))}, method)
    return {
        chain: _invalid([problem for problem in report.skipped if problem.file.startswith(f"{chain}: ")])
        for chain in contents.keys() - stored
    }
