"""A collection's snapshots: their lock and their order, and what is carried from each to the next."""

import datetime
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sitegen.collect.methods import Runnable
from sitegen.collect.predictions import ANSWERED
from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.messages import Notify
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.journal import finish_pending
from sitegen.snapshot.kinds import KINDS
from sitegen.snapshot.layout import is_snapshot
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.settings import Settings, read_settings


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system releases the lock when its holder ends, in whatever way."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".collect.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise SitegenError(f"Another `sitegen collect` is already running on {folder}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def load_settings(snapshot: Path) -> Settings:
    problems: list[Problem] = []
    with naming(snapshot):
        settings = read_settings(snapshot, problems.append)
        if problems or not settings:
            raise InputError(problems)
    return settings


def list_snapshots(folder: Path) -> list[tuple[Path, Settings]]:
    """From the oldest to the newest, by date and then revision."""
    visible = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    for path in visible:
        finish_pending(path)
    found = [(path, load_settings(path)) for path in visible if is_snapshot(path)]
    return sorted(found, key=lambda item: (item[1].date, item[1].revision, item[0].name == item[1].name))


def load(snapshot: Path) -> Snapshot:
    with naming(snapshot):
        return read_snapshot(snapshot)


def newest(folder: Path) -> Snapshot | None:
    snapshots = list_snapshots(folder)
    return load(snapshots[-1][0]) if snapshots else None


@contextmanager
def naming(snapshot: Path) -> Iterator[None]:
    """Problems name a file within a snapshot; here there are many snapshots."""
    try:
        yield
    except InputError as error:
        raise InputError(problem._replace(file=str(snapshot / problem.file)) for problem in error.problems) from None


def carried_forward(earlier: Snapshot | None, date: datetime.date) -> Editor:
    """The new snapshot is no correction, though the earlier may be."""
    draft = Editor(earlier) if earlier else Editor.empty(date)
    draft.describe({"date": date, "revision": 1, "reason": ""})
    draft.in_parts = True
    return draft


def keep_corrections(draft: Editor, snapshots: Sequence[tuple[Path, Settings]], notify: Notify) -> None:
    """What any correction in the series left out stays out, though the snapshot that is carried on may hold it."""
    for folder, settings in snapshots:
        if settings.revision > 1 and (chains := sorted({*settings.left_out} - {*draft.settings.left_out})):
            draft.remove_chains(chains)
            draft.describe({"left_out": tuple(sorted([*draft.settings.left_out, *chains]))})
            notify(f"{folder.name} left out {' '.join(chains)}, so this snapshot does too.")


def with_program(draft: Editor, program: str, *, mix: bool) -> str:
    """`assigned_by` once this DSSP program has added chains. Only a new version may join without being asked for."""
    recorded = [part.strip() for part in draft.settings.assigned_by.split(";") if part.strip()]
    if not draft.chains:
        return program
    if recorded and not mix and program.split()[0].lower() not in draft.settings.assigned_by.lower():
        raise SitegenError(
            f"This collection's states were assigned by {draft.settings.assigned_by}, but its settings ask for "
            f"{program}.\nSet dssp back, or start a new folder of snapshots, or set mix_dssp = true to use both."
        )
    return "; ".join(dict.fromkeys([*(recorded or ["unrecorded"]), program]))


def drop_outdated(
    draft: Editor, earlier: Editor | None, methods: Sequence[Runnable], changed: Collection[str], notify: Notify
) -> None:
    """Forget the predictions that no longer are what their method's name says.

    Another version or other factors make another method. With other `changed` settings, such as a program that has
    moved, what earlier snapshots hold stands. An answer to an announcement always does: it cannot be made again.
    """
    for method in methods:
        table, before = draft.predictions.get(method.name), draft.settings.methods.get(method.name)
        if not table:
            continue
        outdated = []
        if before and (
            (before.version != method.about.version and (before.version != "" or method.name in changed))
            or (method.protocol and dict(before.factors) != method.about.factors)
        ):
            notify(
                f"{method.name} has another version or alignment, so it predicts every chain again. "
                "Its answers to announcements stay; to rank the new one apart from them, give it a name of its own."
            )
            outdated = list(table)
            if earlier:
                earlier.predictions.pop(method.name, None)
        elif method.name in changed:
            notify(f"{method.name} has changed. Earlier snapshots' predictions stay; a new version would redo them.")
            published: Mapping[str, Mapping[str, str]] = earlier.predictions.get(method.name, {}) if earlier else {}
            outdated = [chain for chain in table if chain not in published or published[chain]["failure"]]
        for chain in outdated:
            if not table[chain][ANSWERED]:
                for kind in KINDS:
                    del draft.of(kind, method.name)[chain]


def drop_unfounded_blindness(draft: Editor, methods: Sequence[Runnable], notify: Notify) -> None:
    """A row that says `true` with no evidence behind it must not decide the headline."""
    for method in methods:
        if method.predictor.trained_until is None:
            rows = [row for row in draft.method(method.name).values() if row["blind"] == "true" and not row[ANSWERED]]
            for row in rows:
                row["blind"] = ""
            if rows:
                notify(f"{len(rows):,} of {method.name}'s predictions no longer count as blind: set trained_until.")
