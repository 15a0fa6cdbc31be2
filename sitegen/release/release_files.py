"""One release's files, wherever they stand: in its folder, or in the site's store."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from urllib.parse import quote

import msgspec

from sitegen.common.files import SUMS_FILE, Sums, format_sums, parse_sums, sha256
from sitegen.release.hosts.base import ReadableSite
from sitegen.release.hosts.folder import Folder
from sitegen.site.entry import ENTRY_FILE, Entry
from sitegen.site.outputs import Checked, Output, with_checksum, write_each, write_output
from sitegen.site.store import PARTS_INDEX, RAW, STORE_PATH, STORED_FILE, store_path, store_paths
from sitegen.snapshot.layout import is_snapshot
from sitegen.snapshot.seal import SEAL_FILES, digest_of

_LINK_TO_THE_STORE = re.compile(rf"\.\./({STORE_PATH})".encode())
Model = TypeVar("Model")


def sums_in(content: bytes | None) -> list[tuple[str, str]]:
    """The (path, checksum) pairs of a list; none if it is missing or malformed."""
    with suppress(ValueError):
        return parse_sums(content or b"")
    return []


def decoded(content: bytes | None, model: type[Model]) -> Model | None:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(content or b"", type=model)
    return None


class ReleaseFiles:
    """A release as its own lists describe it. Nothing is read until it is needed, since reading from afar is slow.

    `start` leads to the release: its name and a slash in a site, or nothing if `source` is the release itself.
    """

    def __init__(self, source: ReadableSite, start: str = "") -> None:
        self.source, self.start = source, start

    @cached_property
    def listed(self) -> bytes | None:
        """Its SHA256SUMS."""
        return self.source.read(self.start + SUMS_FILE)

    @cached_property
    def checksum(self) -> str:
        return sha256(self.listed or b"")

    @cached_property
    def own(self) -> Sums:
        """The files in its folder."""
        return dict(sums_in(self.listed))

    @cached_property
    def entry(self) -> Entry | None:
        return decoded(self._if_unchanged(ENTRY_FILE), Entry)

    def read_stored(self) -> Sums | None:
        """What it keeps in the store, by its own paths. None if a list is missing or was changed."""
        if self.own and STORED_FILE not in self.own:
            return {}
        return dict(sums_in(self._if_unchanged(STORED_FILE))) or None

    def _if_unchanged(self, path: str) -> bytes | None:
        content = self.source.read(self.start + path) if path in self.own else None
        return content if content and sha256(content) == self.own[path] else None

    @cached_property
    def sums(self) -> Sums:
        """All its files."""
        if (stored := self.read_stored()) is None:
            damaged = STORED_FILE if self.own else SUMS_FILE
            raise self.source.not_whole(f"{self.start}{damaged} is missing or was changed")
        return stored | self.own

    def in_store(self) -> Sums:
        """From the site's root."""
        return store_paths({path: checksum for path, checksum in self.sums.items() if path not in self.own})

    def data(self, name: str) -> Sums:
        """The raw files that the digest covers, by their paths in the snapshot."""
        raw = {path.removeprefix(f"{RAW}/"): sha for path, sha in self.sums.items() if path.startswith(f"{RAW}/")}
        return {file: checksum for file, checksum in raw.items() if file not in (*SEAL_FILES, f"{name}.tar.gz")}

    def checked_entry(self) -> Entry:
        if not self.entry:
            raise self.source.not_whole(f"{self.start}{ENTRY_FILE} is missing or was changed")
        if digest_of(self.data(self.entry.name)) != self.entry.digest:
            raise self.source.not_whole(f"the raw data of {self.entry.name} do not come to its digest")
        return self.entry

    def address(self, path: str) -> str:
        """Where a file is, from the release's folder."""
        return path if path in self.own or path not in self.sums else f"../{store_path(path, self.sums[path])}"

    def output(self, path: str) -> Output:
        place = posixpath.normpath(self.start + self.address(path))
        return replace(self.source.output(place, self.sums[path]), path=path)

    def read(self, path: str) -> bytes:
        return b"".join(Checked(self.output(path)))

    def standalone(self) -> list[Output]:
        """The release as a folder that needs nothing else. Its pages then link to its own files."""
        inside = {store_path(path, self.sums[path]): path for path in sorted(self.sums.keys() - self.own.keys())}

        def relinked(link: re.Match[bytes]) -> bytes:
            path = inside.get(link[1].decode())
            return quote(path).encode() if path else link[0]

        outputs = []
        for path in sorted(self.sums.keys() - {STORED_FILE}):
            if inside and path in self.own and path.endswith((".html", ".js", PARTS_INDEX)):
                outputs.append(with_checksum(Output(path, _LINK_TO_THE_STORE.sub(relinked, self.read(path)))))
            else:
                outputs.append(self.output(path))
        listed = format_sums((output.path, output.sha256 or "") for output in outputs)
        return [*outputs, Output(SUMS_FILE, listed, sha256(listed))]


class RawCopy:
    """A scratch folder that holds one release's snapshot after another. What they share is fetched once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held: set[tuple[str, str]] = set()  # paths and checksums

    def of(self, release: ReleaseFiles) -> Path:
        raw = (path for path in release.sums if path.startswith(f"{RAW}/") and not path.endswith(".tar.gz"))
        wanted = {(path, release.sums[path]) for path in raw}
        Folder(self.folder).remove([path for path, _ in self._held - wanted])
        write_all((release.output(path) for path, _ in wanted - self._held), self.folder, release.source)
        self._held = wanted
        return self.folder / RAW


def write_all(outputs: Iterable[Output], folder: Path, source: ReadableSite) -> Sums:
    return write_each(outputs, lambda output: write_output(output, folder / output.path), source.readers)


def is_release(folder: Path) -> bool:
    return (folder / ENTRY_FILE).is_file() and is_snapshot(folder / RAW)


@contextmanager
def snapshot_in(path: str | PathLike[str]) -> Iterator[Path]:
    """A release stands for its raw data, which may have to be gathered from its site's store."""
    folder = Path(path)
    release = folder.parent if folder.name == RAW else folder
    if not is_release(release):
        yield folder
    elif not (release / STORED_FILE).exists():
        yield release / RAW
    else:
        with TemporaryDirectory(prefix="sitegen-") as scratch:
            yield RawCopy(Path(scratch)).of(ReleaseFiles(Folder(release)))
