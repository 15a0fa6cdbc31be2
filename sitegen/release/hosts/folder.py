"""A site in a local folder."""

import os
import shutil
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from filelock import FileLock, Timeout

from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.files import Sums, is_safe_path, sha256_of
from sitegen.common.messages import Notify, ignore
from sitegen.release.hosts.base import STAGING, STATE, WritableSite, folders_of, git_attributes
from sitegen.site.outputs import Output, read_chunks, write_each, write_output
from sitegen.site.store import STORE, is_in_store

_COARSEST_CLOCK = 2  # seconds, on FAT


class KnownChecksums:
    """The checksums of a folder's files. As in git's index, a file is read again only if it was touched."""

    def __init__(self, root: Path) -> None:
        self._root, self._key = str(root), fingerprint("checksums", os.fsencode(root.resolve()))
        self._before = Cache().get(self._key, dict[bytes, str]) or {}
        self._now: dict[bytes, str] = {}

    def of(self, path: str) -> str | None:
        try:
            found = os.stat(f"{self._root}/{path}")  # noqa: PTH116 (pathlib takes longer than the call)
        except OSError:
            return None
        name = os.fsencode(path) if found.st_nlink < 2 else b""  # a file with several names is read once
        state = b"%d %d %d %d %s" % (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns, name)
        checksum = self._now.get(state) or self._before.get(state)
        if not checksum and stat.S_ISREG(found.st_mode):
            checksum = sha256_of(Path(self._root, path))
        if checksum and found.st_ctime < time.time() - _COARSEST_CLOCK:  # or the next edit might leave the same times
            self._now[state] = checksum
        return checksum

    def keep(self) -> None:
        """For the next run."""
        if not self._now.keys() <= self._before.keys():
            Cache().put(self._key, self._now)


class Folder(WritableSite):
    """Identical frozen files are read-only hard links. No edit to any other file can reach them."""

    def __init__(self, root: Path, notify: Notify = ignore) -> None:
        self.root, self.label, self.notify = root, str(root), notify
        self.staging = root / STAGING
        self._frozen: dict[str, str] = {}  # paths, by checksum

    @cached_property
    def known(self) -> KnownChecksums:
        return KnownChecksums(self.root)

    @contextmanager
    def locked(self) -> Iterator["Folder"]:
        """Hold the site for a change. Whoever comes second waits."""
        if self.root.exists() and not self.root.is_dir():
            raise SitegenError(f"{self.root} is a file.\nName a folder for the site.")
        state = self.root / STATE
        made = [folder for folder in (state, *state.parents) if not folder.exists()]
        lock = FileLock(state / "lock")
        try:
            state.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                self.notify(f"Waiting for another sitegen to finish with {self.root}.")
                lock.acquire()
            yield self
            made = []
        except OSError as error:
            if lock.is_locked:
                self.clear_staging()  # the disk may be full
            cause = f"{error.filename or self.root}: {error.strerror or error}."
            raise SitegenError(f"{cause}\nThe site is still whole. Mend that, and run the command again.") from None
        finally:
            with suppress(OSError):  # a first attempt that came to nothing leaves nothing
                if lock.is_locked and made and self.names(STATE) == ["lock"]:
                    (state / "lock").unlink()
                    for folder in made:
                        folder.rmdir()
            lock.release()

    def stream(self, path: str) -> Iterator[bytes]:
        if not (self.root / path).is_file():
            raise FileNotFoundError(2, "there is no such file", str(self.root / path))
        return read_chunks(self.root / path)

    def names(self, folder: str = "") -> Collection[str]:
        return [path.name for path in (self.root / folder).iterdir()] if (self.root / folder).is_dir() else []

    def files(self, folder: str = "") -> list[str]:
        return list(_walk(self.root, folder))

    def damaged(self, files: Sequence[Output], listed_in: str) -> list[str]:
        return [file.path for file in files if self.known.of(file.path) != file.sha256]

    def offer(self, releases: Iterable[Sums]) -> None:
        """Name the files of its frozen releases, so that identical new ones can be links to them."""
        self._frozen |= {checksum: path for sums in releases for path, checksum in sums.items()}

    def stage(self, outputs: Iterable[Output], frozen: bool = False) -> Sums:
        sums = write_each(outputs, partial(self._stage, frozen=frozen))
        self._frozen |= {checksum: f"{STAGING}/{path}" for path, checksum in sums.items() if frozen}
        return sums

    def _stage(self, output: Output, frozen: bool) -> str:
        if not is_safe_path(output.path):
            raise SitegenError(f"{quoted(output.path, 100)} cannot be a file of a site.\nRename it.")
        path, checksum = self.staging / output.path, output.sha256
        if not (checksum and (_is_own_copy(path, checksum) or self._link(path, checksum, frozen))):
            path.unlink(missing_ok=True)
            checksum = write_output(output, path)
            self._link(path, checksum, frozen)
        if frozen and os.name == "posix":  # on Windows, a read-only file cannot even be moved out of the way
            with suppress(OSError):
                path.chmod(path.stat().st_mode & ~0o222)
        return checksum

    def _link(self, path: Path, checksum: str, frozen: bool) -> bool:
        """Make `path` a hard link to an identical file, if there is one."""
        twin = self._frozen.get(checksum) if frozen else None
        if not twin or (self.root / twin).is_symlink() or self.checksum(twin) != checksum:
            return False
        link = self.staging / f".{id(path)}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(self.root / twin)
        except OSError:  # not every file system has hard links
            return False
        link.replace(path)
        link.unlink(missing_ok=True)
        return True

    def place(self, paths: Sequence[str]) -> None:
        for path in paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / path).replace(self.root / path)

    def place_folder(self, start: str, paths: Collection[str]) -> None:
        """A new release appears in one step."""
        if os.path.lexists(self.root / start):
            super().place_folder(start, paths)
            return
        for path in set(_walk(self.staging, start.rstrip("/"))).difference(paths):  # left by an attempt at other data
            (self.staging / path).unlink()
        (self.staging / start).rename(self.root / start)

    def remove(self, paths: Collection[str]) -> None:
        for path in paths:
            if not (self.root / path).is_dir():
                (self.root / path).unlink(missing_ok=True)
        for folder in folders_of(paths):
            with suppress(OSError):  # it still holds something
                (self.root / folder).rmdir()

    def keep_edits(self, paths: Iterable[str], written: Collection[tuple[str, str]]) -> None:
        """Copy aside each of these files that has none of the checksums with which it was written."""
        for path in sorted(paths):
            if (checksum := self.checksum(path)) and (path, checksum) not in written:
                copy = self.root / STATE / "edited" / checksum[:12] / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.root / path, copy)
                self.notify(f"{self.root / path} was edited. It is replaced, and the edited file is kept as {copy}.")

    def clear_staging(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)

    def write_aside(self, path: str, content: bytes) -> None:
        """Create or replace, in one step, a hidden file that is no part of the site."""
        if self.read(path) != content:
            (self.staging / path).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / path).write_bytes(content)
            self.place([path])

    def finish(self) -> None:
        for path, content in git_attributes(has_store=any(map(is_in_store, _walk(self.root, STORE)))).items():
            if not os.path.lexists(self.root / path):
                self.write_aside(path, content)
        self.clear_staging()
        self.known.keep()


def _is_own_copy(path: Path, checksum: str) -> bool:
    """Whether an interrupted attempt has staged this file already."""
    return path.is_file() and not path.is_symlink() and path.stat().st_nlink == 1 and sha256_of(path) == checksum


def _walk(root: Path, folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(root / folder) as entries:
        for entry in entries:
            path = f"{folder}/{entry.name}".lstrip("/")
            if not entry.is_dir(follow_symlinks=False):
                yield path
            elif path not in (STATE, ".git"):
                yield from _walk(root, path)
