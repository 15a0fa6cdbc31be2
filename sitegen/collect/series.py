"""A collection's snapshots: their lock and their order, and the corrections that are carried forward."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from sitegen.common.errors import InputError, SitegenError, refuse
from sitegen.common.messages import Notify
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.journal import finish_pending
from sitegen.snapshot.layout import is_snapshot
from sitegen.snapshot.seal import current_checksums
from sitegen.snapshot.settings import Settings, read_settings

Value = TypeVar("Value")


def locked(folder: Path) -> AbstractContextManager[object]:
    """The system releases the lock when its holder ends, in whatever way."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / ".collect.lock").acquire(timeout=0)
    except Timeout:
        raise SitegenError(f"Another `sitegen collect` is already running on {folder}. Wait for it to end.") from None


def load(snapshot: Path, read: Callable[[Path], Value]) -> Value:
    """`read(snapshot)`, whose problems then name the snapshot too, since here there are many."""
    try:
        return read(snapshot)
    except InputError as error:
        raise InputError(problem._replace(file=str(snapshot / problem.file)) for problem in error.problems) from None


def list_snapshots(folder: Path) -> list[tuple[Path, Settings]]:
    """From the oldest to the newest, by date and then revision."""
    found = []
    for path in sorted(folder.glob("[!.]*")):
        finish_pending(path)
        if is_snapshot(path) and (settings := load(path, lambda snapshot: read_settings(snapshot, refuse))):
            found.append((path, settings))
    return sorted(found, key=lambda item: (item[1].date, item[1].revision, item[0].name == item[1].name))


def keep_corrections(draft: Editor, snapshots: Sequence[tuple[Path, Settings]], notify: Notify) -> None:
    """The draft may descend from a release that was corrected since.

    The chains that a correction left out then leave the draft too. Of any other change, the user is told.
    """
    folders = {(settings.date, settings.revision): folder for folder, settings in snapshots}
    for folder, settings in snapshots:
        if settings.revision == 1:
            continue
        if chains := sorted({*settings.left_out} - {*draft.settings.left_out}):
            draft.remove_chains(chains)
            draft.describe({"left_out": tuple(sorted([*draft.settings.left_out, *chains]))})
            notify(f"{folder.name} left out {' '.join(chains)}, so this snapshot does too.")
        elif original := folders.get((settings.date, settings.revision - 1)):
            faulty = current_checksums(original).items() - current_checksums(folder).items()
            if files := sorted(file for file, _ in faulty & draft.before.checksums.items()):
                notify(f"{folder.name} corrected {', '.join(files)}, but this snapshot lacks that. Correct it too.")
