"""Comparing a snapshot, a release or a site with its checksums, and its results with its raw data."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from sitegen.categories import evaluate
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.files import SUMS_FILE, Sums, sha256
from sitegen.common.messages import tracked
from sitegen.common.parallel import in_threads
from sitegen.release.citing import DOI_FILE
from sitegen.release.hosts.base import STORE_ATTRIBUTES, ReadableSite, release_of
from sitegen.release.hosts.folder import Folder
from sitegen.release.inventory import PENDING_FILE, Manifest
from sitegen.release.recomputing import NOT_LISTED, Comparison, Recomputer
from sitegen.release.release_files import ReleaseFiles, decoded, sums_in
from sitegen.release.sealed_results import other_results
from sitegen.site.entry import ENTRY_FILE, INDEX_FILE, Entry
from sitegen.site.store import RAW, STORE, STORED_FILE, is_in_store, store_paths
from sitegen.snapshot.layout import is_snapshot
from sitegen.snapshot.model import Seal
from sitegen.snapshot.seal import GIT_ATTRIBUTES, SEAL_FILE, SEAL_FILES, digest_of, format_files, read_sealed
from sitegen.snapshot.settings import SETTINGS_FILE

_BESIDE_A_SITE = {SUMS_FILE, PENDING_FILE, GIT_ATTRIBUTES, STORE_ATTRIBUTES, ".nojekyll", ".git", "CNAME"}
_UNFINISHED = "a build or publication has not finished"
_Allowed = Mapping[str, Collection[str]]  # the checksums that an unfinished change allows too, by path


class Fault(NamedTuple):
    kind: Literal["missing", "changed", "extra"]
    path: str


@dataclass
class Verification:
    kind: Literal["snapshot", "release", "site"]
    files: int = 0  # that were compared with their checksums
    recomputed: list[str] = field(default_factory=list)  # the files that the raw data give again
    unchecked: dict[str, str] = field(default_factory=dict)  # why, for each file that only its checksum vouches for
    faults: list[Fault] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of the frozen releases, to compare with a citation
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok


def verify_source(source: ReadableSite, scratch: Path) -> Verification:
    listed = source.read(SUMS_FILE)
    sums = dict(sums_in(listed))
    if INDEX_FILE in sums or source.read(PENDING_FILE):
        return _Verifier(source, "site", scratch).site()
    if source.read(SEAL_FILE) is not None or SETTINGS_FILE in sums:
        return _Verifier(source, "snapshot", scratch).snapshot(listed)
    if ENTRY_FILE in sums or source.read(ENTRY_FILE) is not None:
        return _Verifier(source, "release", scratch).lone_release()
    if source.read(INDEX_FILE) is not None:
        return Verification("site", faults=[Fault("missing" if listed is None else "changed", SUMS_FILE)])
    if source.read(SETTINGS_FILE) is not None:
        raise SitegenError(f"{source.label} is a draft, so it has no checksums.\nSeal it with `sitegen freeze`.")
    raise SitegenError(f"{source.label} is no snapshot, release or site.\nName the folder that holds {SUMS_FILE}.")


class _Verifier:
    def __init__(self, source: ReadableSite, kind: Literal["snapshot", "release", "site"], scratch: Path) -> None:
        self.source, self.result = source, Verification(kind)
        self.known: set[str] = set()  # the files that some list names
        self.recomputer = Recomputer(scratch)

    def snapshot(self, listed: bytes | None) -> Verification:
        sealed = self.source.read(SEAL_FILE)
        seal = decoded(sealed, Seal)
        if not seal or seal.check != seal.computed_check():
            self._fault(SEAL_FILE, sealed)
        elif sha256(listed or b"") != seal.digest:
            self._fault(SUMS_FILE, listed)
        else:
            self.result.digests[self.source.label] = seal.digest
        self._compare(dict(sums_in(listed)), {})
        if isinstance(self.source, Folder) and is_snapshot(self.source.root):
            self._snapshot_folder(self.source.root)
        else:
            self.result.unchecked[SEAL_FILE] = "a snapshot is scored again only in a folder"
        return self.result

    def _snapshot_folder(self, folder: Path) -> None:
        tables = set(format_files(folder))
        self.result.faults += [Fault("extra", file) for file in sorted(tables - self.known) if self.known]
        expected = {*tables, *self.known, *SEAL_FILES, DOI_FILE, GIT_ATTRIBUTES}
        for file in sorted(set(self.source.files() or ()) - expected):
            self.result.notes.append(f"{file} is extra, but no part of the format: it is neither sealed nor published.")
        if self.result.ok and (differences := other_results(evaluate(read_sealed(folder)))):
            raise SitegenError(f"{differences}\nThe files are as they were frozen.")
        self.result.recomputed += [SEAL_FILE] if self.result.ok else []

    def lone_release(self) -> Verification:
        self._release("", None, {})
        return self._with_extras({SUMS_FILE})

    def site(self) -> Verification:
        manifest = Manifest(self.source)
        if not manifest.sums:
            raise SitegenError(f"The first build or publication of {self.source.label} did not finish.\nRun it again.")
        pending = dict(manifest.allowed) if manifest.pending else {}
        if pending:
            self.result.notes.append("A build or publication is under way or was cut short. Run it again to finish.")
        self._compare(manifest.sums, pending)
        listed = {entry.name: entry for entry in manifest.index.releases}
        for name in tracked(sorted({*filter(None, map(release_of, manifest.sums)), *listed}), "Verifying"):
            self._release(f"{name}/", None if pending else listed.get(name), pending)
        top = {path: checksum for path, checksum in manifest.sums.items() if not release_of(path)}
        if pending or not listed:
            self.result.unchecked |= dict.fromkeys(top, _UNFINISHED)
        elif self.result.ok:
            self._record("", self.recomputer.top(manifest.index, top, lambda path: self.source.read(path) or b""))
        return self._with_extras({*_BESIDE_A_SITE, *pending})

    def _release(self, start: str, listed: Entry | None, pending: _Allowed) -> None:
        files = ReleaseFiles(self.source, start)
        if not files.own:
            self._fault(start + SUMS_FILE, files.listed)
            self.known |= set(self.source.files(start.rstrip("/")) or ())  # with no list, none can be called extra
            return
        entry, stored = files.entry, files.read_stored()
        if entry and entry.frozen:
            pending = {}  # only a draft is ever replaced
        own = {start + path: checksum for path, checksum in files.own.items()}
        in_store = {("" if start else "../") + path: checksum for path, checksum in store_paths(stored or {}).items()}
        self._compare(own | {path: checksum for path, checksum in in_store.items() if path not in self.known}, pending)
        if pending:
            self.result.unchecked |= dict.fromkeys(own, _UNFINISHED)
        elif not entry or (listed and listed != entry.with_doi(listed.doi)):
            self._fault(start + ENTRY_FILE, self.source.read(start + ENTRY_FILE))
        elif stored is None:
            self._fault(start + STORED_FILE, self.source.read(start + STORED_FILE))
        else:
            self._raw_data(files, entry)
            if not any(path.startswith(start) or path in in_store for _, path in self.result.faults):
                self._recompute(files, entry)

    def _raw_data(self, files: ReleaseFiles, entry: Entry) -> None:
        """Lists can be made anew to suit edited data, but then they no longer come to the cited digest."""
        data, folder = files.data(entry.name), f"{files.start}{RAW}/"
        if not entry.frozen:
            if digest_of(data) != entry.digest:
                self._fault(files.start + SUMS_FILE, files.listed)
        elif sha256((sealed := self.source.read(folder + SUMS_FILE)) or b"") != entry.digest:
            self._fault(folder + SUMS_FILE, sealed)
        else:
            self.result.digests[entry.name] = entry.digest
            for file, _ in data.items() ^ set(sums_in(sealed)):
                self._fault(folder + file, data.get(file))

    def _recompute(self, files: ReleaseFiles, entry: Entry) -> None:
        try:
            comparison = self.recomputer.release(files, entry)
        except InputError as error:
            comparison = Comparison({RAW: error.problems[0].cause.rstrip(".")}, {RAW}, "")
        self._record(files.start, comparison)

    def _record(self, start: str, comparison: Comparison) -> None:
        for path, difference in comparison.differences.items():
            if not difference:
                self.result.recomputed.append(start + path)
            elif path in comparison.must_agree:
                self._fault(start + path, difference)
                self.result.notes.append(f"{start}{path}: {difference}.")
            elif difference != NOT_LISTED:
                self.result.unchecked[start + path] = comparison.excuse

    def _compare(self, sums: Sums, pending: _Allowed) -> None:
        for path, found in zip(sums, in_threads(self.source.checksum, sums, self.source.readers), strict=True):
            if found != sums[path] and found not in pending.get(path, ()):
                self._fault(path, found)
        self.known |= sums.keys()
        self.result.files += len(sums)

    def _fault(self, path: str, found: object) -> None:
        """`found` is what stands in the file's place, or None."""
        self.result.faults.append(Fault("missing" if found is None else "changed", path))

    def _with_extras(self, expected: Iterable[str]) -> Verification:
        present = self.source.files()
        if present is None:
            self.result.notes.append("A web server does not list its files, so extra ones cannot be seen.")
        unknown = set(present or ()).difference(self.known, expected)
        if unused := set(filter(is_in_store, unknown)):
            self.result.notes.append(f"No listed release needs {len(unused):,} of the files in {STORE}/.")
        extras = [Fault("extra", path) for path in unknown - unused]
        self.result.faults = sorted({*self.result.faults, *extras}, key=lambda fault: fault.path)
        return self.result
