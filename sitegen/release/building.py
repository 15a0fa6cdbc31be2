"""Building snapshots into a site. Nothing in the site changes until every release of the run has been written aside."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

from sitegen.categories import categories, evaluate, reports
from sitegen.common.cache import Cache, key_of
from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.files import SUMS_FILE, Sums, format_sums
from sitegen.common.messages import tracked
from sitegen.release.citing import read_doi, sound_settings
from sitegen.release.hosts.base import STAGING, STATE
from sitegen.release.hosts.folder import Folder, KnownChecksums
from sitegen.release.inventory import BuiltRelease, Inventory
from sitegen.release.release_files import ReleaseFiles
from sitegen.release.sealed_results import other_results, refuse_other_results
from sitegen.release.site_change import SiteChange
from sitegen.site.citation import title_of
from sitegen.site.entry import Index
from sitegen.site.outputs import Output
from sitegen.site.release import Release, installed_versions, recipe_of
from sitegen.site.render import raw_outputs, render_release
from sitegen.site.site_index import newest_first, render_top, top_assets
from sitegen.site.store import STORED_FILE, Layout, in_store, store_path
from sitegen.site.theme import Theme
from sitegen.snapshot.drafts import read_checked
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.seal import digest_of, format_files, is_frozen, read_seal, read_sealed

_THEME = f"{STATE}/theme"  # a copy of the site's own templates and content, for later builds and for publishing
_OwnFolder = str | PathLike[str] | None


def _in_folder(folder: Path, problem: Problem) -> Problem:
    """With the snapshot's folder before its file's name."""
    is_inside = (folder / problem.file).exists() or problem.file == "chains.tsv"
    return problem._replace(file=str(folder / problem.file)) if is_inside else problem


def saved_theme(site: Folder) -> Theme:
    templates, content = (site.root / _THEME / name for name in ("templates", "content"))
    return Theme(None, templates if templates.is_dir() else None, content if content.is_dir() else None)


def _save_theme(site: Folder, theme: Theme) -> None:
    files: dict[str, Path] = {}
    for kind, folder in (("templates", theme.templates), ("content", theme.content)):
        if folder:
            visible = (name for name in Folder(folder).files() if "/." not in f"/{name}")
            files |= {f"{_THEME}/{kind}/{name}": folder / name for name in visible if (folder / name).is_file()}
    for path, file in files.items():
        site.write_aside(path, file.read_bytes())
    site.remove(set(site.files(_THEME)) - files.keys())


class Build:
    """One run on a locked site. Of the options, None keeps what the site remembers, and an empty value clears it."""

    def __init__(
        self, site: Folder, title: str | None, templates: _OwnFolder, content: _OwnFolder, mirrors: list[str] | None
    ) -> None:
        self.site, self.inventory, self.cache = site, Inventory(site), Cache()
        if "index.html" in self.inventory.names and "index.html" not in self.inventory.allowed:
            raise self.inventory.in_the_way("index.html")  # before the work, in the commonest case
        self.theme_before = before = replace(saved_theme(site), title=self.inventory.index.title)
        self.theme = Theme(
            before.title if title is None else title or None,
            self._chosen("templates", templates, before.templates),
            self._chosen("content", content, before.content),
        )
        self.mirrors = self.inventory.index.mirrors if mirrors is None else mirrors
        self.recipe = recipe_of(self.theme)
        self.sources: dict[str, Path] = {}  # the snapshots, by the names of their releases
        self.arriving: dict[str, BuiltRelease] = {}
        self.new_in_store: Sums = {}

    def _chosen(self, kind: str, given: _OwnFolder, saved: Path | None) -> Path | None:
        if given is None and saved:
            self.site.notify(f'The site keeps its own {kind}. Give --{kind} again after an edit, or --{kind} "".')
            return saved
        return Path(given) if given else None

    def run(self, snapshots: Collection[Path]) -> list[str]:
        """Gives the names of the snapshots' releases."""
        for warning in self.theme.warnings([name for category in categories().values() for name in category.by_name]):
            self.site.notify(warning)
        self.site.clear_staging()
        try:
            for folder in tracked(snapshots, "Building"):
                try:
                    self._add(folder)
                except InputError as error:
                    if len(snapshots) == 1:
                        raise
                    raise InputError(_in_folder(folder, problem) for problem in error.problems) from None
            self._finish()
        finally:
            self.site.clear_staging()
        return list(self.sources)

    def _add(self, folder: Path) -> None:
        built = self.inventory.releases.get(folder.name)  # sooner than reading the settings of each week of a series
        if not built and (settings := sound_settings(folder)):
            built = self.inventory.releases.get(settings.name)
        if built and self._stays(built, folder):
            self._enter(built.entry.name, folder)
            return
        snapshot = read_checked(folder)
        self._enter(snapshot.name, folder)
        self.inventory.refuse_other_digest(snapshot.name, digest_of(snapshot.checksums))
        self.arriving[snapshot.name] = self._stage(snapshot)

    def _enter(self, name: str, folder: Path) -> None:
        if name in self.sources:
            raise SitegenError(
                f"{self.sources[name]} and {folder} would both be the release {name}.\n"
                "Give one another `date` or `revision` in its snapshot.toml, or build them into different sites."
            )
        self.sources[name] = folder

    def _stays(self, built: BuiltRelease, folder: Path) -> bool:
        """Whether the site's release is of this very snapshot, and is frozen or up to date."""
        entry, known = built.entry, KnownChecksums(folder)
        checksums = {file: known.of(file) or "" for file in format_files(folder)}
        known.keep()
        if digest_of(checksums) != entry.digest:
            return False
        seal = read_seal(folder, checksums)
        files = built.paths() | (built.stored() or {})
        damaged = [path for path, checksum in files.items() if self._checksum(path) != checksum]
        if not entry.frozen:
            settings = sound_settings(folder)
            title = self.theme.title or (settings and title_of(settings))
            made_with = title, self.recipe, replace(self.theme, title=None).fingerprint
            return not seal and not damaged and (entry.title, entry.recipe, entry.theme) == made_with
        if damaged:
            raise SitegenError(
                f"{self.site.root / damaged[0]} is missing or was changed, and a frozen release is never rewritten.\n"
                f"Restore it from a mirror, or remove {self.site.root / entry.name} and build again."
            )
        key = key_of("results compared", seal)  # once after each upgrade
        if seal and entry.versions != installed_versions() and self.cache.get(key) is None:
            if differences := other_results(evaluate(read_sealed(folder), cache=self.cache)):
                self.site.notify(f"{differences}\nThe release stays as it is; these can appear only as a new revision.")
            self.cache.put(key, {})
        return True

    def _checksum(self, path: str) -> str | None:
        """Of a file of the site, or of one that is staged for its store."""
        return self.new_in_store.get(path) or self.site.known.of(path)

    def _stage(self, snapshot: Snapshot) -> BuiltRelease:
        layout = Layout(snapshot, self.cache, lambda path, sha256: self._checksum(store_path(path, sha256)) == sha256)
        name, frozen = snapshot.name, snapshot.seal is not None
        outputs = chain(raw_outputs(snapshot, layout), self._rendered(snapshot, layout))
        staged = self.site.stage(self._in_release(name, outputs), frozen)
        sums = {path.partition("/")[2]: checksum for path, checksum in staged.items()}
        self.site.stage([Output(f"{name}/{SUMS_FILE}", format_sums(sums.items()))], frozen)
        files = ReleaseFiles(self.site, f"{STAGING}/{name}/")
        return BuiltRelease(files.checked_entry(), files.checksum, files)

    def _rendered(self, snapshot: Snapshot, layout: Layout) -> Iterator[Output]:
        """A generator, so that the snapshot is scored while its raw data are being written."""
        evaluations = evaluate(snapshot, detailed=True, cache=self.cache)
        refuse_other_results(evaluations)
        yield from render_release(Release(evaluations, reports(), self.theme, layout))

    def _in_release(self, name: str, outputs: Iterable[Output]) -> Iterator[Output]:
        """The files of a release's folder. Those of the store are staged on the way, if it lacks them."""
        for output in outputs:
            if not output.stored:
                yield replace(output, path=f"{name}/{output.path}")
            elif self._checksum((file := in_store(output)).path) != file.sha256:
                self.new_in_store |= self.site.stage([file], frozen=True)

    def _finish(self) -> None:
        releases = {**self.inventory.releases, **self.arriving}
        entries = {name: built.entry for name, built in releases.items()}
        for name, folder in self.sources.items():
            if is_frozen(folder):
                entries[name] = entries[name].with_doi(read_doi(folder, entries[name].digest))
        index = Index(title=self.theme.title, mirrors=self.mirrors, releases=newest_first(entries.values()))
        uses_store = any(STORED_FILE in built.files.own for built in releases.values())
        top = [*top_assets(self.theme, uses_store=uses_store), *render_top(index, self.theme, categories().values())]
        SiteChange(self.inventory, self.arriving, top, self.new_in_store).apply()
        has_frozen = any(built.entry.frozen for built in self.inventory.releases.values())
        if has_frozen and self.theme.fingerprint != self.theme_before.fingerprint:
            self.site.notify(
                "A frozen release keeps the title and look that it was built with; the new ones apply to drafts, later "
                "releases and the top page.\nIf one is not yet published, remove its folder and build it again."
            )
        _save_theme(self.site, self.theme)
