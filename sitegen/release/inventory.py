"""What a site holds, and which of it sitegen wrote.

The `SHA256SUMS` at a site's root lists the pages above the releases, and each release's own `SHA256SUMS`. While a site
is being changed, `sitegen-pending.txt` lists the old and the new checksum of every file that changes; either is right.
"""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from sitegen.common.errors import SitegenError
from sitegen.common.files import SUMS_FILE, Sums, sha256
from sitegen.release.hosts.base import ReadableSite, WritableSite, release_of
from sitegen.release.hosts.folder import Folder
from sitegen.release.release_files import ReleaseFiles, decoded, sums_in
from sitegen.site.entry import INDEX_FILE, Entry, Index
from sitegen.site.store import STORE, store_paths

PENDING_FILE = "sitegen-pending.txt"


class BuiltRelease(NamedTuple):
    """A release in a site."""

    entry: Entry
    checksum: str  # that its SHA256SUMS should have
    files: ReleaseFiles

    @property
    def has_list(self) -> bool:
        return self.files.checksum == self.checksum

    def paths(self) -> Sums:
        """The files in its folder, from the site's root."""
        files = {**(self.files.own if self.has_list else {}), SUMS_FILE: self.checksum}
        return {f"{self.entry.name}/{path}": checksum for path, checksum in files.items()}

    def stored(self) -> Sums | None:
        """The files of the store that it needs, if that can be told. These lists can be long, so none is kept."""
        stored = self.files.read_stored() if self.has_list else None
        return None if stored is None else store_paths(stored)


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
        if isinstance(host, Folder):
            host.offer(built.paths() for built in self.releases.values() if built.entry.frozen)

    def _built(self, name: str, listed: Entry | None) -> BuiltRelease | None:
        """The release in a folder: as the folder describes it if that can be trusted, or else as the index does."""
        path, files = f"{name}/{SUMS_FILE}", ReleaseFiles(self.host, f"{name}/")
        known = BuiltRelease(listed, self.sums[path], files) if listed and path in self.sums else None
        is_frozen = known and known.entry.frozen
        if is_frozen and not self.pending and not isinstance(self.host, Folder):
            return known  # it cannot have been replaced, and reading from afar is slow
        entry, as_recorded = files.entry, files.checksum in self.allowed.get(path, ())
        if entry and entry.name == name and (as_recorded or not known or (entry.frozen and not is_frozen)):
            doi = listed.doi if listed and listed.digest == entry.digest else ""
            return BuiltRelease(entry.with_doi(doi), files.checksum, files)
        return known

    @cached_property
    def in_store(self) -> set[str]:
        return set(self.host.files(STORE)) if STORE in self.names else set()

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
