"""What every kind of host can do. Paths lead from the site's root, with forward slashes."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence

from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import SitegenError
from sitegen.common.files import SUMS_FILE
from sitegen.site.entry import INDEX_FILE, RELEASE_NAME
from sitegen.site.outputs import Output
from sitegen.site.store import STORE
from sitegen.snapshot.seal import GIT_ATTRIBUTES

STATE = ".sitegen"  # sitegen's own notes and scratch files; no part of the site
STAGING = f"{STATE}/staging"
LARGEST_INDEX = 50_000_000  # bytes
LARGEST_LIST = 600_000_000  # bytes of a list of checksums, which has a line for each structure and model
STORE_ATTRIBUTES = f"{STORE}/.gitattributes"  # its own, since a site's may be older than its store
_TOP_FILES = "assets/** cite/** latest/** index.html releases.* trends.csv feed.xml sitemap.xml SHA256SUMS"
_ENTRANCES = ("releases.js", "feed.xml", "sitemap.xml", "index.html", "latest/index.html", INDEX_FILE, SUMS_FILE)


class ReadableSite(ABC):
    """A site that can be read."""

    label: str  # for messages: it holds no secret
    readers = 4  # how many files can be read at once

    @abstractmethod
    def stream(self, path: str) -> Iterator[bytes]:
        """Raises FileNotFoundError if there is no such file."""

    def files(self, folder: str = "") -> list[str] | None:
        """Every file below a folder, or None if the host does not tell."""
        return None

    def output(self, path: str, checksum: str) -> Output:
        """A file that one of the site's lists names, to be copied."""

        def chunks() -> Iterator[bytes]:
            try:
                yield from self.stream(path)
            except FileNotFoundError:
                raise self.not_whole(f"{path} is missing") from None

        return Output(path, chunks, checksum)

    def not_whole(self, cause: str) -> SitegenError:
        return SitegenError(
            f"{self.label} is not whole: {cause}.\n"
            "If its build or publication was interrupted, run that again. A release of a series needs its site's "
            "store. `sitegen verify` tells more."
        )

    def read(self, path: str) -> bytes | None:
        """An index or a list of checksums, or None if it is missing."""
        content, limit = bytearray(), LARGEST_INDEX if path.endswith(".json") else LARGEST_LIST
        try:
            for chunk in self.stream(path):
                content += chunk
                if len(content) > limit:
                    raise SitegenError(f"{self.label}: {path} is larger than the limit of {limit:,} bytes.")
        except FileNotFoundError:
            return None
        return bytes(content)

    def checksum(self, path: str) -> str | None:
        digest = hashlib.sha256()
        try:
            for chunk in self.stream(path):
                digest.update(chunk)
        except FileNotFoundError:
            return None
        return digest.hexdigest()


class WritableSite(ReadableSite):
    """A site that can be changed. Files are first staged, where no visitor sees them, and then placed."""

    @abstractmethod
    def names(self, folder: str = "") -> Collection[str]:
        """The files and folders directly in a folder, which need not exist."""

    @abstractmethod
    def files(self, folder: str = "") -> list[str]: ...

    @abstractmethod
    def stage(self, outputs: Iterable[Output], frozen: bool = False) -> object:
        """Each output has its checksum. `frozen` files will never change."""

    @abstractmethod
    def place(self, paths: Sequence[str]) -> None:
        """Each file appears whole and checked, and all are there on return."""

    @abstractmethod
    def remove(self, paths: Collection[str]) -> None:
        """They need not exist. A folder that this leaves empty goes too."""

    def damaged(self, files: Sequence[Output], listed_in: str) -> list[str]:
        """The files that are missing or changed. They were right when the list `listed_in` was written."""
        return [file.path for file in files if self.checksum(file.path) != file.sha256]

    def place_folder(self, start: str, paths: Collection[str]) -> None:
        """The files of a release, or with no `start` those above the releases, each after those that it needs."""
        last = [start + name for name in _ENTRANCES if start + name in paths]
        self.place([path for path in paths if not path.endswith(".html") and path not in last])
        self.place([path for path in paths if path.endswith(".html") and path not in last])
        for path in last:
            self.place([path])

    def finish(self) -> None:
        """After the last change."""


class ListedSite(WritableSite):
    """A host that lists all its files at once, each with a hash of its own kind, and has no place to stage them."""

    def __init__(self, label: str, listing: dict[str, str]) -> None:
        self.label, self.listing = label, listing
        self.staged: dict[str, Output] = {}
        # The host's hashes by SHA-256, kept between runs so that old releases need not be read to compare them.
        self._key = fingerprint("hashes", type(self).__name__, label)
        self._hashes = Cache().get(self._key, dict[str, str]) or {}

    @abstractmethod
    def hash_of(self, content: bytes) -> str:
        """The hash under which the host would list a file."""

    def expected_hash(self, file: Output) -> str:
        assert file.sha256
        if file.sha256 not in self._hashes:
            self._hashes[file.sha256] = self.hash_of(b"".join(file.chunks()))
        return self._hashes[file.sha256]

    def files(self, folder: str = "") -> list[str]:
        start = f"{folder}/".lstrip("/")
        return [path for path in self.listing if path.startswith(start) and not path.endswith("/") and path]

    def names(self, folder: str = "") -> Collection[str]:
        return {path.removeprefix(f"{folder}/").partition("/")[0] for path in self.files(folder)}

    def damaged(self, files: Sequence[Output], listed_in: str) -> list[str]:
        doubtful = [file for file in files if self.listing.get(file.path) != self.expected_hash(file)]
        return super().damaged(doubtful, listed_in)

    def stage(self, outputs: Iterable[Output], frozen: bool = False) -> None:
        self.staged |= {output.path: output for output in outputs}

    def finish(self) -> None:
        for output in self.staged.values():
            self.expected_hash(output)
        Cache().put(self._key, self._hashes)


def git_attributes(*, has_store: bool) -> dict[str, bytes]:
    """The files that stop git from changing a site's line ends, by path."""
    site = "".join(f"/{pattern} -text\n" for pattern in ("[0-9]*_[0-9]*_[0-9]*/**", *_TOP_FILES.split())).encode()
    return {GIT_ATTRIBUTES: site} | ({STORE_ATTRIBUTES: b"* -text\n"} if has_store else {})


def release_of(path: str) -> str | None:
    """The name of the release that holds a path, if one does."""
    folder = path.partition("/")[0]
    return folder if re.fullmatch(RELEASE_NAME, folder) else None


def folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def folders_of(paths: Iterable[str]) -> list[str]:
    """Each comes before the folder that holds it."""
    return sorted({folder for path in paths for folder in folders_above(path)}, reverse=True)


def not_arrived(host: WritableSite, path: str) -> SitegenError:
    return SitegenError(f"{host.label}: {path} did not arrive intact.\nCheck the host's free space, and publish again.")
