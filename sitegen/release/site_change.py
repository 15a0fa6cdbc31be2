"""One change to a site, made so that the site verifies wherever it is cut short."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from sitegen.common.errors import SitegenError
from sitegen.common.files import SUMS_FILE, Sums, format_sums
from sitegen.release.hosts.base import folders_above, folders_of, release_of
from sitegen.release.hosts.folder import Folder
from sitegen.release.inventory import PENDING_FILE, BuiltRelease, Inventory
from sitegen.site.outputs import Output, with_checksum
from sitegen.site.store import STORE, is_in_store


class SiteChange:
    """Releases that arrive, drafts that leave, and the pages above them.

    Creating it only plans the change, and refuses someone else's file that is in the way. `top` is every file above the
    releases, and `stored` what the store lacks or has damaged.
    """

    def __init__(
        self,
        inventory: Inventory,
        arriving: Mapping[str, BuiltRelease],
        top: Iterable[Output],
        stored: Sums,
        leaving: Collection[str] = (),
    ) -> None:
        self.inventory, self.host, self.arriving, self.stored = inventory, inventory.host, arriving, stored
        releases = {name: built for name, built in {**inventory.releases, **arriving}.items() if name not in leaving}
        pages = list(map(with_checksum, top))
        self.sums: Sums = {page.path: page.sha256 or "" for page in pages}  # the site's new list
        self.sums |= {f"{name}/{SUMS_FILE}": built.checksum for name, built in releases.items()}
        self.new = stored | {path: checksum for built in arriving.values() for path, checksum in built.paths().items()}
        # What sitegen wrote before, and so may replace. A path has several checksums after an interrupted change.
        self.old = {*inventory.sums.items(), *inventory.pending, *self._replaced({*arriving, *leaving})}
        self.ours = {path for path, _ in self.old}
        present = self._present({*self.new, *(page.path for page in pages)})
        pages = [page for page in pages if page.path not in stored]
        there = [page for page in pages if page.path in present]
        settled = [page for page in there if inventory.allowed[page.path] == {page.sha256} or is_in_store(page.path)]
        current = {page.path for page in settled}.difference(self.host.damaged(settled, SUMS_FILE))
        self.pages = {page.path: page for page in pages if page.path not in current}
        self.is_empty = not (self.new or leaving or self.pages or inventory.pending) and self.sums == inventory.sums
        # Of a release that is not replaced, only what an unfinished attempt left is cleared away.
        staying = {*inventory.releases, *filter(None, map(release_of, inventory.sums))} - {*arriving, *leaving}
        unlisted = self.ours - self.sums.keys() - self.new.keys()
        obsolete = {path for path in unlisted if release_of(path) not in staying}
        self.obsolete = sorted(obsolete - self._still_needed(set(filter(is_in_store, obsolete)), staying))

    def _still_needed(self, stored: set[str], staying: Collection[str]) -> set[str]:
        """Those of these files of the store that a release needs, or may need."""
        unneeded = stored
        for built in (*self.arriving.values(), *map(self.inventory.releases.get, sorted(staying, reverse=True))):
            if unneeded:
                needed = built.stored() if built else None
                unneeded = set() if needed is None else unneeded - needed.keys()
        return stored - unneeded

    def _replaced(self, names: set[str]) -> Iterator[tuple[str, str]]:
        """The files of the releases that leave or are replaced, with their checksums."""
        for name in names & self.inventory.releases.keys():
            built = self.inventory.releases[name]
            yield from (built.paths() | (built.stored() or {})).items()
            if name in self.arriving and not built.has_list:  # whatever has the name of its files is taken for them
                yield from self.arriving[name].paths().items()

    def _present(self, paths: set[str]) -> set[str]:
        """The files that the host has at or beside these paths. Refuses any of someone else's that is in the way."""
        present, folders = self.inventory.names & paths, set(folders_of(paths))
        for folder in sorted(self.inventory.names & folders):
            inside = self.inventory.in_store if folder == STORE else self.host.files(folder)
            is_unknown_release = folder in self.arriving and f"{folder}/{SUMS_FILE}" not in self.ours
            if is_unknown_release if inside else folder in self.host.files():  # a file, or an empty folder
                raise self.inventory.in_the_way(folder)
            present.update(inside)
        for path in sorted(path for path in present - self.ours if not is_in_store(path)):
            if path in folders or not paths.isdisjoint([path, *folders_above(path)]):
                raise self.inventory.in_the_way(path)
        return present

    def apply(self) -> None:
        """Make the change. The arriving releases and the new files of the store must have been staged."""
        host = self.host
        if not self.is_empty:
            pending = format_sums({*self.old, *self.sums.items(), *self.new.items()})
            lists = [Output(PENDING_FILE, pending), Output(SUMS_FILE, format_sums(self.sums.items()))]
            host.stage([*self.pages.values(), *map(with_checksum, lists)])
            if isinstance(host, Folder):
                host.keep_edits(self.ours & {*self.pages, *self.new, *self.obsolete}, self.old)
            self._refuse_if_overtaken()
            host.place([PENDING_FILE])
            host.place(list(self.stored))
            for name, built in self.arriving.items():
                host.place_folder(f"{name}/", built.paths())
            self._refuse_if_overtaken()
            host.place_folder("", [*self.pages, SUMS_FILE])
            host.remove(self.obsolete)
            host.remove([PENDING_FILE])
        host.finish()

    def _refuse_if_overtaken(self) -> None:
        if self.host.read(SUMS_FILE) != self.inventory.listed:
            raise SitegenError(f"{self.host.label} was changed by someone else meanwhile.\nRun the command again.")
