"""Changing several of a snapshot's files in one step.

New files are gathered in a hidden folder. One rename of that folder commits them; they are then moved into place, and
if that is cut short, whoever next reads or changes the snapshot finishes it.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sitegen.common.files import clear_abandoned, is_safe_path

# Observed atoms wait here, unsealed and unpublished, until contacts or models need them.
PRIVATE_ATOMS = ".sitegen-atoms"
_STAGED = ".sitegen-staged"
REMOVED = ".removed"  # in the stage: the files that go, a line each
_COMMITTED = ".sitegen-committed"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for other writers, and clear up after any that was killed. The lock ends with its process."""
    with _exclusive(folder):
        shutil.rmtree(folder / _STAGED, ignore_errors=True)
        clear_abandoned(folder)
        _move_into_place(folder)
        yield


def finish_pending(folder: Path) -> None:
    """Completes a change that was cut short, so that a reader never sees half of it."""
    if (folder / _COMMITTED).exists():
        with locked(folder):
            pass


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder. Its files replace the snapshot's when the block ends without error. Hold the lock."""
    stage = folder / _STAGED
    stage.mkdir()
    try:
        yield stage
        for file in files_in(stage):
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
        if any(stage.iterdir()):
            stage.rename(folder / _COMMITTED)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        _move_into_place(folder)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _move_into_place(folder: Path) -> None:
    if (committed := folder / _COMMITTED).exists():
        if (listed := committed / REMOVED).exists():
            for name in listed.read_bytes().decode().split("\n"):
                is_ours = is_safe_path(name.removeprefix(f"{PRIVATE_ATOMS}/")) or name == f"{PRIVATE_ATOMS}/.gitignore"
                if is_ours and (folder / name).parent.resolve().is_relative_to(folder.resolve()):
                    (folder / name).unlink(missing_ok=True)
            listed.unlink()
        for file in files_in(committed):
            target = folder / file.relative_to(committed)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
        with suppress(OSError):
            (folder / PRIVATE_ATOMS).rmdir()  # if it is empty
        shutil.rmtree(committed)


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """Where it can be, the folder itself is locked: a lock file would stay among data that is published."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder / ".sitegen-lock"):  # which filelock removes there, and only there
            yield
    else:
        import fcntl

        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            yield
        finally:
            os.close(handle)
