"""Freezing a snapshot, citing it, and comparing it with another."""

import tempfile
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from sitegen.api.build import build
from sitegen.common.cache import Cache
from sitegen.common.errors import InputError, Problem, SitegenError, quoted
from sitegen.common.memory import release_unused
from sitegen.common.progress import Notify, ignore
from sitegen.ranking.by_part import evaluations_of
from sitegen.release.changes import Changes, changes_between
from sitegen.release.deposit import write_deposit
from sitegen.release.doi import read_doi, write_doi
from sitegen.release.hosts.folder import Folder
from sitegen.release.inventory import Manifest
from sitegen.release.outline import Outline
from sitegen.release.release_files import is_release, snapshot_in
from sitegen.release.sealed_results import seal_of
from sitegen.site.citation import FORMATS, Citation, citation_of
from sitegen.snapshot.drafts import read_checked
from sitegen.snapshot.journal import PRIVATE_ATOMS, locked
from sitegen.snapshot.layout import is_snapshot, not_a_snapshot
from sitegen.snapshot.leaks import own_content
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.seal import read_seal, read_sealed, write_seal
from sitegen.snapshot.settings import read_settings


def freeze(snapshot: str | PathLike[str], *, notify: Notify = ignore) -> str:
    """Seal a snapshot with its checksums and headline results, and give its digest. A frozen one stays as it is.

    `notify` gets a list of your own columns, titles and comments, since they are published with it.
    """
    folder = Path(snapshot)
    if not is_snapshot(folder):
        raise not_a_snapshot(folder)
    with locked(folder):
        cache = Cache()
        loaded = read_checked(folder, cache, coordinates=True)
        if loaded.seal:
            return loaded.seal.digest
        seal = seal_of(evaluations_of(loaded, cache))
        write_seal(loaded, seal)
    if own := list(own_content(loaded)):
        notify("\n  ".join(["Beside the data, these will be published:", *own]))
    if (folder / PRIVATE_ATOMS).is_dir():
        notify(f"The atoms in {PRIVATE_ATOMS}/ are not sealed or published. Delete them if you hand out this folder.")
    return seal.digest


def cite(snapshot: str | PathLike[str], format: str = "text") -> str:
    """The citation of a frozen snapshot, or of its release's folder, as text, bibtex, ris or cff."""
    if format not in FORMATS:
        raise SitegenError(f"The format {quoted(format)} is unknown.\nUse one of: {', '.join(FORMATS)}.")
    return FORMATS[format].write(_citation(Path(snapshot)))


def record_doi(snapshot: str | PathLike[str], doi: str) -> None:
    """Note a DOI beside a frozen snapshot's seal. The next build lists it; no frozen byte changes."""
    folder = Path(snapshot)
    if is_release(folder) or is_release(folder.resolve().parent):
        raise SitegenError(f"{folder} is in a release, which never changes.\nRecord the DOI with its snapshot.")
    write_doi(folder, _digest(folder), doi)


def deposit(snapshot: str | PathLike[str], archive: str | PathLike[str]) -> Path:
    """Write a ZIP archive of a frozen release with its metadata for Zenodo. A snapshot is first built aside."""
    folder, name = Path(snapshot), _citation(Path(snapshot)).version
    with TemporaryDirectory(prefix="sitegen-") as scratch:
        write_deposit(folder if is_release(folder) else build(folder, site=scratch)[0], name, Path(archive))
    return Path(archive)


def _digest(snapshot: Path) -> str:
    if not is_snapshot(snapshot):
        raise not_a_snapshot(snapshot)
    if not (seal := read_seal(snapshot)):
        raise SitegenError(f"{snapshot} is a draft, which may change and cannot be cited.\nRun `sitegen freeze` first.")
    return seal.digest


def _citation(folder: Path) -> Citation:
    with snapshot_in(folder) as snapshot:
        digest, problems = _digest(snapshot), list[Problem]()
        settings, recorded = read_settings(snapshot, problems.append), read_doi(snapshot, digest)
    if problems or not settings:
        raise InputError(problems)
    around = Manifest(Folder(folder.resolve().parent)).index.releases if is_release(folder) else []
    listed = next((entry.doi for entry in around if entry.digest == digest), "")
    return citation_of(settings, digest, listed or recorded)


def diff(before: str | PathLike[str], after: str | PathLike[str]) -> Changes:
    """The settings, chains, methods, scores and ranks that differ between two snapshots, or two releases' raw data."""
    with tempfile.TemporaryDirectory() as scratch:
        return changes_between(_outline(before, Path(scratch, "before")), _outline(after, Path(scratch, "after")))


def _outline(path: str | PathLike[str], scratch: Path) -> Outline:
    with snapshot_in(path) as folder:
        outline = Outline(_read(folder), scratch)
    release_unused(len(outline.ids))  # a snapshot's evaluations refer to each other, and would keep it
    return outline


def _read(folder: Path) -> Snapshot:
    try:
        return read_sealed(folder)[0]
    except InputError:  # a broken seal is no obstacle, so that this can show what an edit did to a frozen snapshot
        return read_snapshot(folder)
