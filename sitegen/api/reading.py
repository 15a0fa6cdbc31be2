"""What `add` and `score_files` share: their paths, the reader for their files, and what they say of a method."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from sitegen.categories import COLUMN_ROLES, categories, category_named, default_category, reader_of
from sitegen.common.errors import SitegenError, quoted
from sitegen.importing.inputs import Files
from sitegen.importing.options import Options, Sequences
from sitegen.importing.readers import Reader
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.kinds import ASSEMBLIES

StrPath = str | PathLike[str]
Paths = StrPath | Iterable[StrPath]
Confidence = str | Mapping[str, str] | None  # for all the methods that are read, or by method
Training = StrPath | Mapping[str, StrPath] | None  # FASTA for all the methods that are read, or by method
ReaderClass = type[Reader[Any]]

ONLY_FOR_MODELS = "--confidence describes a method's 3D models. Give it with those."
_FILES_TO_TELL = 5


def as_paths(paths: Paths) -> list[Path]:
    found = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
    if not found:
        raise SitegenError("No files were given. Name a file, a folder or an archive.")
    return found


def reader_for(category: str | None, methods: Sequence[Files] = ()) -> tuple[str, ReaderClass]:
    """The category that is named, or else one that reads what the methods' files hold, or else the default."""
    name = category or _category_told(methods)
    if not (reader := reader_of(category_named(name).name)):
        raise SitegenError(f"No files can be read for the category {name}.")
    return name, reader


def _category_told(methods: Sequence[Files]) -> str:
    default = default_category().name
    if not methods:
        return default
    readers = {name: reader() for name in categories() if (reader := reader_of(name))}
    others = {name: reader for name, reader in readers.items() if reader.kind is not readers[default].kind}
    told: dict[str, str] = {}
    untold = []
    for files in methods:
        # Beside its models, a program leaves files of other kinds, such as the contacts that it built them from.
        for file, content in files.peek(files.coordinates or files.names, _FILES_TO_TELL):
            if name := next((name for name, reader in others.items() if reader.recognises(file, content)), ""):
                told.setdefault(name, file)
            else:
                untold.append((file, content))
    if told and (file := next((file for file, content in untold if readers[default].recognises(file, content)), "")):
        told[default] = file
    if len(told) > 1:
        kinds = " and ".join(f"{readers[name].holds} ({file})" for name, file in told.items())
        raise SitegenError(f"These predictions are of several kinds: {kinds}.\nGive one kind, or name its --category.")
    return next(iter(told), default)


def observed_reader(reader: ReaderClass, options: Options) -> Reader[Any]:
    """For the observed files that go with a reader's predictions."""
    return (reader if reader.reads_observed else reader_for(None)[1])(options)


def checked_options(
    reader: ReaderClass,
    columns: Mapping[str, str] | None,
    sequences: Paths | None,
    interfaces: StrPath | None,
    **others: Any,
) -> Options:
    for role in columns or ():
        if role not in COLUMN_ROLES:
            raise SitegenError(f"No column can be named for {quoted(role)}. Use one of: {', '.join(COLUMN_ROLES)}.")
    options = Options(
        columns=columns or {},
        sequences=None if sequences is None else Sequences(as_paths(sequences)),
        interfaces=None if interfaces is None else Path(interfaces),
        needs=("structures",) if reader.kind.needs_structures else ("states",),
        **others,
    )
    if reader.kind is not ASSEMBLIES and (options.interfaces or options.assembly is not None):
        raise SitegenError("--assembly and --interfaces make targets of several chains. Name their --category.")
    return options


def declare_confidence(confidence: Confidence, method: str, given_as: str, editor: Editor) -> None:
    """Before its models are stored, so that their reader can hold them against it."""
    if kind := confidence.get(method) or confidence.get(given_as) if isinstance(confidence, Mapping) else confidence:
        if kind not in ("plddt", "angstrom"):
            raise SitegenError(f"The confidence {quoted(kind)} is unknown. Use plddt or angstrom.")
        editor.describe({"confidence": kind}, method)
