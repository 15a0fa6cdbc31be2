"""Files into records. Many files of coordinates are read on all cores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from sitegen.common.errors import InputError
from sitegen.common.messages import tracked
from sitegen.common.parallel import in_processes, usable_processes
from sitegen.importing.inputs import Files, contents_of, is_archive
from sitegen.importing.options import Options
from sitegen.importing.readers import Reader
from sitegen.importing.records import Record
from sitegen.importing.text_file import what_it_is

_BYTES_FOR_PROCESSES = 60_000_000  # fewer are read before the processes have started
_BYTES_IN_A_BATCH = 3_000_000
_MOST_PROCESSES = 8  # more would wait for the one that places the predictions


class ReadFile(NamedTuple):
    input: int  # which of the inputs holds it
    name: str
    records: Iterable[Record]  # going through them may raise InputError


_Task = tuple[int, str, bytes | InputError | None]  # with no content where the file is simply opened by its name


def read_files(inputs: Sequence[tuple[Files, Mapping[str, object]]], reader: Reader[Any]) -> Iterable[ReadFile]:
    """The chosen files of each input, in order. All inputs are one stream, so that no core waits between two."""
    count = sum(len(names) for _, names in inputs)
    tasks = (task for number, (files, names) in enumerate(inputs) for task in _tasks(number, files, names))
    # The first file is the guess at what the others hold, and at their size.
    for _, first in inputs[0][0].peek(inputs[0][1], 1) if count > 1 else ():
        if count * len(first) >= _BYTES_FOR_PROCESSES:
            from sitegen.structures.read import holds_coordinates

            if holds_coordinates(first):
                return tracked(_in_processes(reader, tasks, max(1, _BYTES_IN_A_BATCH // len(first))), "Reading", count)
    return tracked((file for task in tasks for file in _read(reader, task)), "Reading", count)


def _tasks(number: int, files: Files, names: Mapping[str, object]) -> Iterator[_Task]:
    for file in files.on_disk:
        if is_archive(file):
            yield from ((number, *member) for member in contents_of(file, names.__contains__))
        elif file in names:
            yield number, file, None


def _read(reader: Reader[Any], task: _Task) -> Iterator[ReadFile]:
    number, file, held = task
    for name, content in contents_of(file) if held is None else [(file, held)]:
        yield ReadFile(number, name, _records(reader, name, content))


def _records(reader: Reader[Any], file: str, content: bytes | InputError) -> Iterator[Record]:
    if isinstance(content, InputError):
        raise content
    try:
        yield from reader.read(file, content)
    except InputError:
        # JSON and arrays can hold values for residues, and then their reader knows best what is wrong.
        if what := what_it_is(file, content, data_too=reader.kind.in_files):
            raise InputError.at(file, None, f"this is {what}.", "Leave it out, or pass --skip-bad.") from None
        raise


def _in_processes(reader: Reader[Any], tasks: Iterable[_Task], batch: int) -> Iterator[ReadFile]:
    work = partial(_read_in_worker, type(reader), replace(reader.options, sequences=None, notes=[], headings_met=set()))
    for files, notes, headings in in_processes(work, tasks, usable_processes(_MOST_PROCESSES), batch):
        reader.options.notes.extend(notes)
        reader.options.headings_met.update(headings)
        for number, name, outcome in files:
            yield ReadFile(
                number, name, _records(reader, name, outcome) if isinstance(outcome, InputError) else outcome
            )


def _read_in_worker(
    kind: type[Reader[Any]], options: Options, task: _Task
) -> tuple[list[tuple[int, str, list[Record] | InputError]], list[str], set[str]]:
    """Each file's records or its error, with what the reader left in its options."""
    reader = kind(replace(options, notes=[], headings_met=set()))
    files: list[tuple[int, str, list[Record] | InputError]] = []
    for number, name, records in _read(reader, task):
        try:
            files.append((number, name, list(records)))
        except InputError as error:
            files.append((number, name, error))
    return files, reader.options.notes, reader.options.headings_met
