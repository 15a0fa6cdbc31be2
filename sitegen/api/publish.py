"""Publishing, mirroring and verifying a site."""

from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory

from sitegen.common.cells import is_url
from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify, ignore
from sitegen.release.building import saved_theme
from sitegen.release.hosts import open_host
from sitegen.release.hosts.folder import Folder
from sitegen.release.hosts.web import MOST_BYTES, WebSite
from sitegen.release.release_files import ReleaseFiles
from sitegen.release.transfer import SourceSite, Transfer, copy_release, transfer
from sitegen.release.verification import Verification, verify_source
from sitegen.site.entry import ENTRY_FILE
from sitegen.site.theme import Theme
from sitegen.site.words import listed


def publish(
    site: str | PathLike[str],
    *targets: str | PathLike[str],
    drafts: bool = False,
    dry_run: bool = False,
    notify: Notify = ignore,
    done: Callable[[Transfer], object] = lambda transfer: None,
) -> list[Transfer]:
    """Send each target what it lacks of the site. A target is a folder, `HOST:PATH`, `s3://...` or `git+URL#BRANCH`.

    `done` is called as each succeeds. One that fails does not stop the others; its error is raised at the end.
    """
    source = Folder(Path(site))
    origin = SourceSite(source)
    unfrozen = [entry.name for entry in origin.index.releases if not entry.frozen]
    if unfrozen and not drafts:
        remedy = "Freeze the snapshot and build again, or publish it as a draft with --drafts."
        if not origin.index.releases[0].frozen:
            raise SitegenError(f"{site} holds a draft, and nothing was sent: {listed(unfrozen)}.\n{remedy}")
        notify(f"Drafts are not sent: {listed(unfrozen)}.\n{remedy}")  # an old one must not stop every later week
    transfers, errors = [], []
    for target in targets:
        try:
            if Path(target).resolve().is_relative_to(source.root.resolve()) and ":" not in str(target):
                raise SitegenError(f"{target} is the site itself, or inside it.\nChoose another folder.")
            with open_host(target if isinstance(target, str) else Path(target), notify, to_change=not dry_run) as host:
                transfers.append(transfer(origin, host, saved_theme(source), drafts=drafts, dry_run=dry_run))
        except SitegenError as error:
            errors.append(str(error))
        else:
            done(transfers[-1])
    if errors:
        raise SitegenError("\n\n".join(errors))
    return transfers


def mirror(
    url: str | PathLike[str], folder: str | PathLike[str], *, max_bytes: int = MOST_BYTES, notify: Notify = ignore
) -> Transfer:
    """Fetch what a folder lacks of the site at `url`, checking every file. Frozen releases that it has lost are kept.

    The address or folder of one release gives that release alone, as a folder that needs nothing else.
    """
    url = fspath(url)
    source = Folder(Path(url)) if not is_url(url) and Path(url).is_dir() else WebSite(url, max_bytes)
    if ENTRY_FILE in (release := ReleaseFiles(source)).own:
        return copy_release(release, Path(folder))
    origin = SourceSite(source)
    with Folder(Path(folder), notify).locked() as copy:
        return transfer(origin, copy, Theme())


def verify(place: str | PathLike[str], *, max_bytes: int = MOST_BYTES) -> Verification:
    """Compare a folder or a URL with its checksums, and each release's tables and pages with its raw data.

    The result is false if a file is missing, changed or extra.
    """
    name = fspath(place)
    with TemporaryDirectory(prefix="sitegen-") as scratch:
        return verify_source(WebSite(name, max_bytes) if is_url(name) else Folder(Path(name)), Path(scratch))
