"""Files into records. Many files of coordinates are read on all cores."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sitegen.common.errors import InputError
from sitegen.common.messages import tracked
from sitegen.common.parallel import in_processes, usable_processes
from sitegen.importing.inputs import Files, NamedContent
from sitegen.importing.options import Options
from sitegen.importing.readers import Reader
from sitegen.importing.records import Record
from sitegen.importing.text_file import what_it_is
from sitegen.structures.read import holds_coordinates

_BYTES_FOR_PROCESSES = 200_000_000  # fewer do not repay their start
_BYTES_IN_A_BATCH = 1_000_000
_MOST_PROCESSES = 8  # more would wait for the one that places the predictions

ReadFile = tuple[str, list[Record] | InputError]  # by the file's name


def read_files(files: Files, names: Collection[str], reader: Reader[Any], inputs: int) -> Iterator[ReadFile]:
    """Those with these names, in order. `inputs` is how many such sets of files the command reads."""
    contents = tracked(files.contents(names), "Reading", len(names))
    # The first file is the guess at what the others hold, and at their size.
    for _, first in files.peek(names, 1) if len(names) > 1 else ():
        if inputs * len(names) * len(first) >= _BYTES_FOR_PROCESSES and holds_coordinates(first):
            return _in_processes(reader, contents, max(1, _BYTES_IN_A_BATCH // len(first)))
    return ((file, _records(reader, file, content)) for file, content in contents)


def _records(reader: Reader[Any], file: str, content: bytes | InputError) -> list[Record] | InputError:
    if isinstance(content, InputError):
        return content
    try:
        return list(reader.read(file, content))
    except InputError as error:
        # JSON and arrays can hold values for residues, and then their reader knows best what is wrong.
        if what := what_it_is(file, content, data_too=reader.kind.in_files):
            return InputError.at(file, None, f"this is {what}.", "Leave it out, or pass --skip-bad.")
        return error


def _in_processes(reader: Reader[Any], contents: Iterable[NamedContent], batch: int) -> Iterator[ReadFile]:
    work = partial(_read_in_worker, type(reader), replace(reader.options, sequences=None, notes=[], headings_met=set()))
    for file, options in in_processes(work, contents, usable_processes(_MOST_PROCESSES), batch):
        reader.options.notes.extend(options.notes)
        reader.options.headings_met.update(options.headings_met)
        yield file


def _read_in_worker(kind: type[Reader[Any]], options: Options, content: NamedContent) -> tuple[ReadFile, Options]:
    """With the options, in which a reader leaves its notes."""
    reader = kind(replace(options, notes=[]))
    return (content[0], _records(reader, *content)), reader.options
