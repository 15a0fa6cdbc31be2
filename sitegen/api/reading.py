"""What `add` and `score_files` share: their paths, the reader for their files, and what they say of a method."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from sitegen.categories import COLUMN_ROLES, categories, category_named, default_category, reader_of
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.messages import counted
from sitegen.common.package import require_extra
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.options import Choices, Options, Sequences
from sitegen.importing.readers import Reader
from sitegen.importing.records import Target
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.kinds import ASSEMBLIES, COORDINATES

StrPath = str | PathLike[str]
Paths = StrPath | Iterable[StrPath]
Training = StrPath | Mapping[str, StrPath] | None  # FASTA for all the methods that are read, or by method
ReaderClass = type[Reader[Any]]
Value = TypeVar("Value", bound=StrPath)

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
    format: str | None,
    columns: Mapping[str, str] | None,
    choices: Choices,
    sequences: Paths | None,
    assembly: str | None,
    interfaces: StrPath | None,
) -> Options:
    """For reading predictions."""
    for role in columns or ():
        if role not in COLUMN_ROLES:
            raise SitegenError(f"No column can be named for {quoted(role)}. Use one of: {', '.join(COLUMN_ROLES)}.")
    if reader.kind is not ASSEMBLIES and (interfaces is not None or assembly is not None):
        raise SitegenError("--assembly and --interfaces make targets of several chains. Name their --category.")
    return Options(
        role="predicted",
        format=format,
        columns=columns or {},
        choices=choices,
        sequences=None if sequences is None else Sequences(as_paths(sequences)),
        needs=("structures",) if reader.kind.needs_structures else ("states",),
        assembly=assembly,
        interfaces=None if interfaces is None else Path(interfaces),
    )


def by_method(given: Value | Mapping[str, Value] | None, methods: Iterable[str]) -> dict[str, Value]:
    """A value that has no name, or the empty one, is for those of the `methods` that are not named."""
    named = dict(given) if isinstance(given, Mapping) else {"": given} if given else {}
    return dict.fromkeys(methods, named.pop("")) | named if "" in named else named


def check_confidence(kinds: Iterable[str | None], reader: ReaderClass) -> None:
    for kind in filter(None, kinds):
        if reader.kind is not COORDINATES:
            raise SitegenError("--confidence describes a method's 3D models of single chains. Give it with those.")
        if kind not in ("plddt", "angstrom"):
            raise SitegenError(f"The confidence {quoted(kind)} is unknown. Use plddt or angstrom.")


def record_training(training: Training, given: Collection[str], editor: Editor, report: ImportReport) -> None:
    """Record which targets each method's training set holds. A file that names no method is for those `given`."""
    files = _for_each_run(by_method(training, given), editor)
    for method in editor.trainings.keys() & report.methods.keys() - files.keys():
        if _has_new_targets(editor, method):
            raise SitegenError(
                f"{method}'s training set was searched for earlier chains, and the new ones would pass for unseen.\n"
                f"Give --training again, or delete training/{method}.tsv."
            )
    for file in dict.fromkeys(files.values()):
        predicted = {method: _predicted(editor, method) for method in files if files[method] == file}
        matches = _search(sorted(set().union(*predicted.values())), editor, Path(file))
        for method, targets in predicted.items():
            table, seen = editor.training(method), sorted(targets & matches.keys())
            for name in table.keys() - seen:
                del table[name]
            for name in seen:
                table[name] = matches[name]
            noun = "target" if any(editor.chains[name]["subunits"] for name in targets) else report.noun
            report.notes.append(f"{method} has seen {len(seen):,} of its {counted(len(targets), noun)}, by {file}.")


def _for_each_run(named: Mapping[str, StrPath], editor: Editor) -> dict[str, StrPath]:
    """A method that has runs stands for all of them."""
    files: dict[str, StrPath] = {}
    for name, file in named.items():
        runs = [run for run, about in editor.settings.methods.items() if about.runs_of == name]
        if not runs and name not in editor.predictions:
            known = ", ".join(editor.predictions)
            raise SitegenError(f"--training names {quoted(name)}, which is no method here. Use one of: {known}.")
        files |= {method: named.get(method, file) for method in runs or [name]}
    return files


def _predicted(editor: Editor, method: str) -> set[str]:
    rows = {name for name, row in editor.method(method).items() if not row["failure"]}
    return rows.union(*(values for (_, owner), values in editor.placed.items() if owner == method))


def _has_new_targets(editor: Editor, method: str) -> bool:
    table = editor.method(method)
    retried = any("failure" in cells for cells in table.changes.values())
    placed = any(values.changes for (_, owner), values in editor.placed.items() if owner == method)
    return bool(table.added or retried or placed)


def _search(names: list[str], editor: Editor, file: Path) -> dict[str, dict[str, str]]:
    """The row for each target that was seen. One of several chains is seen if all are, and names its weakest match."""
    require_extra("collect", "--training", ["pyopal"])
    from sitegen.homology.nearest import training_matches

    targets = (Target.of(editor, name) for name in names)
    chains = {target.id: list(target.subunits.values()) or [target.sequence] for target in targets}
    if unknown := [name for name, sequences in chains.items() if not all(one.strip("X") for one in sequences)]:
        raise SitegenError(
            f"--training compares sequences, but {counted(len(unknown), 'observed chain')}, such as {unknown[0]}, "
            "came with none.\nGive the observed states together with their sequences."
        )
    rows = training_matches({sequence: sequence for sequences in chains.values() for sequence in sequences}, file)
    return {
        name: min((rows[sequence] for sequence in sequences), key=lambda row: float(row["hssp_distance"]))
        for name, sequences in chains.items()
        if all(sequence in rows for sequence in sequences)
    }
