"""`--training`: records which of a method's targets its training set holds."""

from collections.abc import Collection, Mapping
from pathlib import Path

from sitegen.api.reading import StrPath, Training
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.messages import counted
from sitegen.common.package import require_extra
from sitegen.importing.import_report import ImportReport
from sitegen.importing.records import Target
from sitegen.snapshot.editor import Editor


def record_training(training: Training, given: Collection[str], editor: Editor, report: ImportReport) -> None:
    """`given` are the methods that a file with no method's name is for."""
    files = _files_by_method(training, given, editor)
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
            report.notes.append(
                f"{method} has seen {len(seen):,} of its {counted(len(targets), report.noun)}, by {file}."
            )


def _files_by_method(training: Training, given: Collection[str], editor: Editor) -> dict[str, StrPath]:
    """A method that has runs stands for all of them."""
    named = dict(training) if isinstance(training, Mapping) else {"": training} if training else {}
    if "" in named:
        named = dict.fromkeys(given, named.pop("")) | named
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
