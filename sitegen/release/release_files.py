"""One release's files, wherever they stand: in its folder, or in the site's store."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from sitegen.common.files import SUMS_FILE, Sums, format_sums, sha256
from sitegen.release.hosts.base import ReadableSite
from sitegen.release.hosts.folder import Folder
from sitegen.release.inventory import decoded, stored_files, sums_in
from sitegen.site.entry import ENTRY_FILE, Entry
from sitegen.site.outputs import Checked, Output, write_each, write_output
from sitegen.site.store import PARTS_INDEX, RAW, STORE_PATH, STORED_FILE, store_path
from sitegen.snapshot.layout import is_snapshot
from sitegen.snapshot.seal import SEAL_FILES, digest_of

_LINK_TO_THE_STORE = re.compile(rf"\.\./({STORE_PATH})".encode())


def raw_digest(files: Sums, name: str) -> str:
    """The digest that a release's raw data come to."""
    raw = {path.removeprefix(f"{RAW}/"): checksum for path, checksum in files.items() if path.startswith(f"{RAW}/")}
    return digest_of({file: checksum for file, checksum in raw.items() if file not in (*SEAL_FILES, f"{name}.tar.gz")})


class ReleaseFiles:
    """`start` leads to the release: its name and a slash in a site, or nothing if `source` is the release itself."""

    def __init__(self, source: ReadableSite, start: str = "") -> None:
        self.source, self.start = source, start
        self.own = dict(sums_in(source.read(start + SUMS_FILE)))
        stored = stored_files(source, start, self.own)
        if not self.own or stored is None:
            raise source.not_whole(f"{start}{STORED_FILE if self.own else SUMS_FILE} is missing or was changed")
        self.sums = {**stored, **self.own}

    def address(self, path: str) -> str:
        """Where a file is, from the release's folder."""
        return path if path in self.own or path not in self.sums else f"../{store_path(path, self.sums[path])}"

    def output(self, path: str) -> Output:
        place = posixpath.normpath(self.start + self.address(path))
        return replace(self.source.output(place, self.sums[path]), path=path)

    def read(self, path: str) -> bytes:
        return b"".join(Checked(self.output(path)))

    def entry(self) -> Entry:
        entry = decoded(self.read(ENTRY_FILE), Entry) if ENTRY_FILE in self.own else None
        if not entry or raw_digest(self.sums, entry.name) != entry.digest:
            raise self.source.not_whole(f"{self.start}{ENTRY_FILE} is missing or was changed")
        return entry

    def standalone(self) -> list[Output]:
        """The release as a folder that needs nothing else. Its pages then link to its own files."""
        inside = {store_path(path, self.sums[path]): path for path in sorted(self.sums.keys() - self.own.keys())}

        def relinked(link: re.Match[bytes]) -> bytes:
            path = inside.get(link[1].decode())
            return quote(path).encode() if path else link[0]

        outputs = []
        for path in sorted(self.sums.keys() - {STORED_FILE}):
            if inside and path in self.own and path.endswith((".html", ".js", PARTS_INDEX)):
                content = _LINK_TO_THE_STORE.sub(relinked, self.read(path))
                outputs.append(Output(path, content, sha256(content)))
            else:
                outputs.append(self.output(path))
        listed = format_sums((output.path, output.sha256 or "") for output in outputs)
        return [*outputs, Output(SUMS_FILE, listed, sha256(listed))]


class RawCopy:
    """A scratch folder that holds one release's snapshot after another. What they share is fetched once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held: Sums = {}

    def of(self, release: ReleaseFiles) -> Path:
        wanted = {
            path: checksum
            for path, checksum in release.sums.items()
            if path.startswith(f"{RAW}/") and not path.endswith(".tar.gz")
        }
        stale = [path for path, checksum in self._held.items() if wanted.get(path) != checksum]
        for path in stale:
            del self._held[path]
        Folder(self.folder).remove(stale)
        missing = map(release.output, wanted.keys() - self._held.keys())
        self._held |= write_all(missing, self.folder, release.source)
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
