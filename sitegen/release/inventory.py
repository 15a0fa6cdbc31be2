"""What a site holds, and which of it sitegen wrote.

The `SHA256SUMS` at a site's root lists the pages above the releases, and each release's own `SHA256SUMS`. While a site
is being changed, `sitegen-pending.txt` lists the old and the new checksum of every file that changes; either is right.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import msgspec

from sitegen.common.errors import SitegenError
from sitegen.common.files import SUMS_FILE, Sums, parse_sums, sha256
from sitegen.release.hosts.base import ReadableSite, WritableSite, release_of
from sitegen.site.entry import ENTRY_FILE, INDEX_FILE, Entry, Index
from sitegen.site.store import STORE, STORED_FILE, store_paths

PENDING_FILE = "sitegen-pending.txt"
Model = TypeVar("Model")


@dataclass(frozen=True)
class BuiltRelease:
    """A release in a site."""

    entry: Entry
    checksum: str  # of its SHA256SUMS
    sums: Sums | None  # what that lists, if it was read and is sound
    stored: Sums = field(default_factory=dict)  # for one that arrives: what it needs of the store, from the site's root

    def paths(self) -> Sums:
        """Its files, from the site's root."""
        files = {**(self.sums or {}), SUMS_FILE: self.checksum}
        return {f"{self.entry.name}/{path}": checksum for path, checksum in files.items()}


def sums_in(content: bytes | None) -> list[tuple[str, str]]:
    """The (path, checksum) pairs of a list; none if it is missing or malformed."""
    with suppress(ValueError):
        return parse_sums(content or b"")
    return []


def decoded(content: bytes | None, model: type[Model]) -> Model | None:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(content or b"", type=model)
    return None


def read_release(source: ReadableSite, name: str) -> tuple[str, Sums, Entry | None]:
    """The checksum of a release's list, the list, and its entry if that is as listed."""
    listed, described = source.read(f"{name}/{SUMS_FILE}"), source.read(f"{name}/{ENTRY_FILE}")
    sums = dict(sums_in(listed))
    entry = decoded(described, Entry) if sha256(described or b"") == sums.get(ENTRY_FILE) else None
    return sha256(listed or b""), sums, entry if entry and entry.name == name else None


def stored_files(source: ReadableSite, start: str, sums: Sums | None) -> Sums | None:
    """What the release at `start` keeps in the store, by its own paths. None if a list is missing or was changed."""
    if not sums:
        return None
    if STORED_FILE not in sums:
        return {}
    listed = source.read(start + STORED_FILE)
    return dict(sums_in(listed)) if sha256(listed or b"") == sums[STORED_FILE] else None


class Manifest:
    """A site's root: its checksums and its index. All are empty where there is no site."""

    def __init__(self, source: ReadableSite) -> None:
        self.listed = source.read(SUMS_FILE)
        self.pending = sums_in(source.read(PENDING_FILE))
        self.sums = dict(sums_in(self.listed))
        if INDEX_FILE not in self.sums:
            self.sums = {}
        self.allowed: defaultdict[str, set[str]] = defaultdict(set)
        for path, checksum in (*self.sums.items(), *self.pending):
            self.allowed[path].add(checksum)
        content = source.read(INDEX_FILE) if INDEX_FILE in self.allowed else None
        has_index = content is not None and sha256(content) in self.allowed[INDEX_FILE]
        index = decoded(content, Index) if has_index else Index()
        if index is None:
            raise SitegenError(f"{source.label}: {INDEX_FILE} cannot be read.\nIf a later sitegen wrote it, upgrade.")
        self.index = index


class Inventory(Manifest):
    """A host's manifest, and the releases that are in fact there."""

    def __init__(self, host: WritableSite) -> None:
        super().__init__(host)
        self.host, self.names = host, set(host.names())
        if SUMS_FILE in self.names and not self.sums:
            raise self.in_the_way(SUMS_FILE)
        listed = {entry.name: entry for entry in self.index.releases}
        found = {name: self._built(name, listed.get(name)) for name in sorted(filter(release_of, self.names))}
        self.releases = {name: built for name, built in found.items() if built}
        for name, built in self.releases.items():
            host.offer(name, built.sums or {}, built.entry.frozen)

    def _built(self, name: str, listed: Entry | None) -> BuiltRelease | None:
        """The release in a folder: as the folder describes it if that can be trusted, or else as the index does."""
        path = f"{name}/{SUMS_FILE}"
        known = BuiltRelease(listed, self.sums[path], None) if listed and path in self.sums else None
        if known and known.entry.frozen and not self.pending and not self.host.is_local:
            return known  # it cannot have been replaced, and reading from afar is slow
        checksum, sums, entry = read_release(self.host, name)
        as_recorded = checksum in self.allowed.get(path, ())
        if entry and (as_recorded or not known or (entry.frozen and not known.entry.frozen)):
            doi = listed.doi if listed and listed.digest == entry.digest else ""
            return BuiltRelease(entry.with_doi(doi), checksum, sums)
        return replace(known, sums=sums) if known and checksum == known.checksum else known

    @cached_property
    def in_store(self) -> set[str]:
        return set(self.host.files(STORE)) if STORE in self.names else set()

    def stored_by(self, name: str) -> Sums | None:
        """The files of the store that a release needs. These lists can be long, so none is kept."""
        sums = self.releases[name].sums
        if sums is None:
            checksum, listed, _ = read_release(self.host, name)
            sums = listed if checksum == self.releases[name].checksum else None
        stored = stored_files(self.host, f"{name}/", sums)
        return None if stored is None else store_paths(stored)

    def in_the_way(self, path: str) -> SitegenError:
        return SitegenError(
            f"{self.host.label} already has {path}, which sitegen did not write and will not overwrite.\n"
            "Move it away, or choose another place for the site."
        )

    def refuse_other_digest(self, name: str, digest: str) -> None:
        built = self.releases.get(name)
        if built and built.entry.frozen and built.entry.digest != digest:
            raise SitegenError(
                f"{self.host.label} already has the frozen release {name}, with other data: its digest is "
                f"{built.entry.digest[:12]}, not {digest[:12]}. A frozen release is never replaced.\n"
                "For a correction, raise `revision` in snapshot.toml and give a `reason`. "
                "For a set of your own, choose another date or another site."
            )
