"""Building a site."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify, ignore
from sitegen.release.archive import unpack_snapshot
from sitegen.release.building import Build
from sitegen.release.hosts.folder import Folder
from sitegen.release.release_files import snapshot_in
from sitegen.site.entry import site_address
from sitegen.snapshot.layout import find_snapshots


def build(
    *snapshots: str | PathLike[str],
    site: str | PathLike[str] = "site",
    title: str | None = None,
    templates: str | PathLike[str] | None = None,
    content: str | PathLike[str] | None = None,
    mirrors: Iterable[str] | None = None,
    notify: Notify = ignore,
) -> list[Path]:
    """Render each snapshot, folder of snapshots or raw archive into the site. Gives the releases' folders.

    A release that is frozen or up to date stays as it is. The site remembers `title`, `templates`, `content` and
    `mirrors` until they are given again; an empty one clears it.
    """
    if not snapshots:
        raise SitegenError("Name at least one snapshot.")
    addresses = None if mirrors is None else list(dict.fromkeys(map(site_address, filter(None, mirrors))))
    with ExitStack() as scratch:
        folders = {folder.resolve(): folder for path in snapshots for folder in _snapshots_at(Path(path), scratch)}
        with Folder(Path(site), notify).locked() as host:
            names = Build(host, title, templates, content, addresses).run(folders.values())
    return [Path(site) / name for name in names]


def _snapshots_at(path: Path, scratch: ExitStack) -> Iterator[Path]:
    if path.is_file() and path.name.endswith((".gz", ".tgz")):
        archive, path = path, Path(scratch.enter_context(TemporaryDirectory(prefix="sitegen-")))
        unpack_snapshot(archive, path)
    yield from find_snapshots(scratch.enter_context(snapshot_in(path)))
