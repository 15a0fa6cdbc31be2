"""Freezing a snapshot, citing it, and comparing it with another."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from sitegen.api.build import build
from sitegen.categories import evaluate
from sitegen.common.cache import Cache
from sitegen.common.errors import InputError, Problem, SitegenError, quoted
from sitegen.common.messages import Notify, ignore
from sitegen.release.changes import Changes, changes_between
from sitegen.release.citing import read_doi, revisions_beside, write_deposit, write_doi
from sitegen.release.hosts.folder import Folder
from sitegen.release.inventory import Manifest
from sitegen.release.release_files import is_release, snapshot_in
from sitegen.release.sealed_results import before_sealing, seal_of
from sitegen.site.citation import FORMATS, Citation, citation_of
from sitegen.snapshot.drafts import read_checked
from sitegen.snapshot.journal import locked
from sitegen.snapshot.layout import snapshot_at
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.seal import read_seal, read_sealed, write_seal
from sitegen.snapshot.settings import read_settings


def freeze(
    snapshot: str | PathLike[str], *, notify: Notify = ignore, confirm: Callable[[], bool] = lambda: True
) -> str:
    """Seal a snapshot with its checksums and headline results, and give its digest. A frozen one stays as it is.

    `notify` is first told what else will be published, and what the citation lacks. If it lacks anything, the snapshot
    is sealed only if `confirm` gives true.
    """
    folder = snapshot_at(Path(snapshot))
    with locked(folder):
        loaded = read_checked(folder, coordinates=True)
        if loaded.seal:
            return loaded.seal.digest
        if not before_sealing(loaded, notify) and not confirm():
            raise SitegenError(f"{folder} is still a draft.")
        seal = seal_of(evaluate(loaded, cache=Cache()))
        write_seal(loaded, seal)
    return seal.digest


def cite(snapshot: str | PathLike[str], format: str = "text", *, notify: Notify = ignore) -> str:
    """The citation of a frozen snapshot, or of its release's folder, as text, bibtex, ris or cff.

    `notify` is told of each later correction that lies in the same folder or site.
    """
    if format not in FORMATS:
        raise SitegenError(f"The format {quoted(format)} is unknown.\nUse one of: {', '.join(FORMATS)}.")
    return FORMATS[format].write(_citation(Path(snapshot), notify))


def record_doi(snapshot: str | PathLike[str], doi: str) -> None:
    """Note a DOI beside a frozen snapshot's seal. The next build lists it; no frozen byte changes."""
    folder = Path(snapshot)
    if is_release(folder) or is_release(folder.resolve().parent):
        raise SitegenError(f"{folder} is in a release, which never changes.\nRecord the DOI with its snapshot.")
    write_doi(folder, _digest(folder), doi)


def deposit(snapshot: str | PathLike[str], archive: str | PathLike[str], *, notify: Notify = ignore) -> Path:
    """Write a frozen release as NAME.zip, and NAME.zenodo.json for Zenodo's API. A snapshot is first built aside.

    `notify` is told what to enter in Zenodo's form.
    """
    folder, name = Path(snapshot), _citation(Path(snapshot), notify).version
    with TemporaryDirectory(prefix="sitegen-") as scratch:
        notify(write_deposit(folder if is_release(folder) else build(folder, site=scratch)[0], name, Path(archive)))
    return Path(archive)


def _digest(snapshot: Path) -> str:
    if not (seal := read_seal(snapshot_at(snapshot))):
        raise SitegenError(f"{snapshot} is a draft, which may change and cannot be cited.\nRun `sitegen freeze` first.")
    return seal.digest


def _citation(folder: Path, notify: Notify) -> Citation:
    with snapshot_in(folder) as snapshot:
        digest, problems = _digest(snapshot), list[Problem]()
        settings, recorded = read_settings(snapshot, problems.append), read_doi(snapshot, digest)
    if problems or not settings:
        raise InputError(problems)
    in_site = Manifest(Folder(folder.resolve().parent)).index.releases if is_release(folder) else []
    others = [entry for entry in in_site if entry.date == settings.date] or revisions_beside(folder, settings)
    for revision, name, reason in sorted((one.revision, one.name, one.reason) for one in others):
        if revision > settings.revision:
            notify(f"{settings.name} was corrected by {name}: {reason}")
    listed = next((entry.doi for entry in in_site if entry.digest == digest), "")
    return citation_of(settings, digest, listed or recorded)


def diff(before: str | PathLike[str], after: str | PathLike[str]) -> Changes:
    """The settings, chains, methods, scores and ranks that differ between two snapshots, or two releases' raw data."""
    with snapshot_in(before) as earlier, snapshot_in(after) as later:
        return changes_between(_as_it_stands(earlier), _as_it_stands(later))


def _as_it_stands(folder: Path) -> Snapshot:
    try:
        return read_sealed(folder)
    except InputError:  # a broken seal is no obstacle, so that `diff` can show what an edit did to a frozen snapshot
        return read_snapshot(folder)
