"""Copying a site to a host. Publishing does that from a folder, and mirroring from a web server."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sitegen.categories import categories
from sitegen.common.errors import SitegenError
from sitegen.common.files import SUMS_FILE, Sums, scratch_folder
from sitegen.common.messages import tracked
from sitegen.release.hosts.base import ReadableSite, WritableSite, release_of
from sitegen.release.hosts.folder import Folder
from sitegen.release.inventory import PENDING_FILE, BuiltRelease, Inventory, Manifest
from sitegen.release.release_files import ReleaseFiles, write_all
from sitegen.release.site_change import SiteChange
from sitegen.site.entry import Entry, Index
from sitegen.site.outputs import Output
from sitegen.site.site_index import newest_first, render_top
from sitegen.site.store import STORE, store_path
from sitegen.site.theme import Theme

MOST_FILES = 5_000_000  # in one release, or above the releases
MOST_RELEASES = 10_000


@dataclass(frozen=True)
class Transfer:
    """What was done to one target, or what a dry run would do."""

    target: str
    sent: list[str]  # releases
    skipped: list[str]  # releases that it already had
    kept: list[str]  # frozen releases that only it has, and drafts that are not sent
    files: list[str]  # all that were sent, the index pages last
    removed: list[str]  # of a draft that was replaced or has left the site, or index pages that are no longer made
    mended: list[str] = field(default_factory=list)  # files of its releases that were missing or changed


class SourceSite(Manifest):
    """The site that is copied. It may be anyone's, so its lists are checked before they are used."""

    def __init__(self, source: ReadableSite) -> None:
        super().__init__(source)
        self.source = source
        if not self.sums:
            raise SitegenError(
                f"{source.label} is not a site: its {SUMS_FILE} is missing, malformed or lists no index.\n"
                "Name the folder that `sitegen build` wrote, above the releases."
            )
        self.top = {path: checksum for path, checksum in self.sums.items() if not release_of(path)}
        names = [entry.name for entry in self.index.releases]
        below = sorted(self.sums.keys() - self.top.keys())
        if len(self.top) > MOST_FILES or len(names) > MOST_RELEASES:
            raise source.not_whole(f"it lists more than {MOST_FILES:,} files or {MOST_RELEASES:,} releases")
        if not names or below != sorted(f"{name}/{SUMS_FILE}" for name in names):
            raise source.not_whole(f"its index and its {SUMS_FILE} disagree")
        if {path.partition("/")[0].casefold() for path in self.top} & {SUMS_FILE.casefold(), PENDING_FILE}:
            raise source.not_whole(f"its {SUMS_FILE} lists a name that sitegen keeps for itself")
        for path, checksum in self.top.items():
            if path.casefold().startswith(f"{STORE}/") and path != store_path(path, checksum):
                raise source.not_whole(f"its {SUMS_FILE} lists a file of the store that is not named by its content")

    def release(self, listed: Entry) -> BuiltRelease:
        files = ReleaseFiles(self.source, f"{listed.name}/")
        built = BuiltRelease(listed, self.sums[files.start + SUMS_FILE], files)
        if not built.has_list or files.checked_entry().with_doi(listed.doi) != listed:
            raise self.source.not_whole(f"{listed.name} is not as its index and checksums describe it")
        if len(files.sums) > MOST_FILES or SUMS_FILE in files.sums:
            raise self.source.not_whole(f"{listed.name} lists more than {MOST_FILES:,} files, or its own list")
        return built

    def outputs(self, sums: Sums) -> list[Output]:
        return [self.source.output(path, checksum) for path, checksum in sums.items()]


def transfer(
    origin: SourceSite, host: WritableSite, theme: Theme, *, drafts: bool = True, dry_run: bool = False
) -> Transfer:
    """Send the releases that the host lacks or has damaged, and take away the drafts that have left the site."""
    inventory = Inventory(host)
    offered = {entry.name: entry for entry in origin.index.releases if drafts or entry.frozen}
    for entry in offered.values():
        inventory.refuse_other_digest(entry.name, entry.digest)
    needs = _Needs(origin, inventory, reversed(offered.values()))
    in_site = {entry.name for entry in origin.index.releases}
    leaving = [name for name, built in inventory.releases.items() if name not in in_site and not built.entry.frozen]
    index = _merged(origin.index, offered.values(), inventory, needs.arriving, leaving)
    if index == origin.index:
        top = origin.outputs(origin.top)
    else:
        assets = {path: checksum for path, checksum in origin.top.items() if path.startswith(("assets/", f"{STORE}/"))}
        top = [*origin.outputs(assets), *render_top(index, theme, categories().values())]
    change = SiteChange(inventory, needs.arriving, top, needs.stored, leaving)
    if not dry_run:
        host.stage(origin.outputs(needs.stored), frozen=True)
        for built in tracked(needs.arriving.values(), f"Sending to {host.label}"):
            host.stage(origin.outputs(built.paths()), built.entry.frozen)
        change.apply()
    for name, path in needs.beyond_repair.items():
        raise SitegenError(
            f"{host.label}: {path} is missing or was changed. The host has another build of {name} than "
            "this site, so it cannot be mended from here. The other releases are not held up.\n"
            f"Restore it from a mirror, or remove the folder {name} from the host and run the command again."
        )
    return Transfer(
        target=host.label,
        sent=list(needs.arriving),
        skipped=sorted(offered.keys() - needs.arriving.keys()),
        kept=sorted(inventory.releases.keys() - {*offered, *leaving}),
        files=[] if change.is_empty else [*change.new, *change.pages, SUMS_FILE],
        removed=change.obsolete,
        mended=sorted(needs.mended),
    )


def copy_release(release: ReleaseFiles, folder: Path) -> Transfer:
    """One release alone, into a folder that is new or empty, or holds it already."""
    name, outputs, copy = release.checked_entry().name, release.standalone(), Folder(folder)
    if folder.is_file() or copy.names():
        if copy.damaged(outputs, SUMS_FILE):
            raise SitegenError(f"{folder} holds something else than the release {name}.\nName a new folder.")
        return Transfer(copy.label, [], [name], [], [], [])
    with scratch_folder(folder.absolute()) as scratch:
        write_all(outputs, scratch, release.source)
        scratch.replace(folder)
    return Transfer(copy.label, [name], [], [], [output.path for output in outputs], [])


class _Needs:
    """What a host lacks of some releases, or has damaged."""

    def __init__(self, origin: SourceSite, inventory: Inventory, releases: Iterable[Entry]) -> None:
        self.origin, self.inventory, self.host = origin, inventory, inventory.host
        self.arriving: dict[str, BuiltRelease] = {}
        self.stored: Sums = {}  # the files that its store needs
        self.mended: list[str] = []
        self.beyond_repair: dict[str, str] = {}  # a damaged file, by release
        self._seen: set[str] = set()  # in the store, which releases share
        for entry in releases:
            there = inventory.releases.get(entry.name)
            if there and there.checksum == origin.sums[f"{entry.name}/{SUMS_FILE}"]:
                self._check_same_build(entry, there)
            elif there and there.entry.frozen:
                self._check_other_build(there)
            else:
                self.arriving[entry.name] = origin.release(entry)
                self._check_store(entry.name, self.arriving[entry.name].files.in_store())

    def _damaged(self, name: str, files: Sums) -> list[str]:
        return self.host.damaged(self.origin.outputs(files), f"{name}/{SUMS_FILE}")

    def _check_store(self, name: str, stored: Sums) -> list[str]:
        new = sorted(stored.keys() - self._seen)
        self._seen.update(new)
        there = {path: stored[path] for path in new if path in self.inventory.in_store}
        lacking = [*(path for path in new if path not in there), *self._damaged(name, there)]
        self.stored |= {path: stored[path] for path in lacking}
        return lacking

    def _check_same_build(self, entry: Entry, built: BuiltRelease) -> None:
        stored = built.stored() if isinstance(self.host, Folder) else None  # the nearer of two equal lists
        if stored is None:
            built = self.origin.release(entry)
            stored = built.files.in_store()
        damaged = self._damaged(entry.name, built.paths())
        self.mended += [*damaged, *self._check_store(entry.name, stored)]
        if damaged or (self.inventory.pending and not entry.frozen):  # another draft may have half replaced it
            self.arriving[entry.name] = built

    def _check_other_build(self, there: BuiltRelease) -> None:
        name, paths = there.entry.name, there.paths() | (there.stored() or {})
        if isinstance(self.host, Folder):
            damaged = self._damaged(name, paths)
        else:  # with no copy to compare with, only fetching it all could show a change
            damaged = sorted(paths.keys() - self.host.files(name) - self.inventory.in_store)
        if damaged:
            self.beyond_repair[name] = damaged[0]


def _merged(
    index: Index, offered: Iterable[Entry], inventory: Inventory, arriving: Container[str], leaving: Container[str]
) -> Index:
    """The host's new index. A release that it keeps is described as it was, but for a DOI that it has gained."""
    entries = {name: built.entry for name, built in inventory.releases.items() if name not in leaving}
    for entry in offered:
        there = entries.get(entry.name, entry)
        doi = entry.doi or (there.doi if there.digest == entry.digest else "")
        entries[entry.name] = (entry if entry.name in arriving else there).with_doi(doi)
    mirrors = index.mirrors or inventory.index.mirrors
    return msgspec.structs.replace(index, mirrors=mirrors, releases=newest_first(entries.values()))
