"""Building a site."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory

from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify, ignore
from sitegen.release.archive import unpack_snapshot
from sitegen.release.building import SiteOptions, build_site
from sitegen.release.hosts.folder import Folder
from sitegen.release.release_files import snapshot_in
from sitegen.site.entry import MIRROR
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
    addresses = None if mirrors is None else list(dict.fromkeys(map(_mirror_address, filter(None, mirrors))))
    own_templates, own_content = (None if folder is None else fspath(folder) for folder in (templates, content))
    options = SiteOptions(title, own_templates, own_content, addresses)
    with ExitStack() as scratch:
        folders = {folder.resolve(): folder for path in snapshots for folder in _snapshots_at(Path(path), scratch)}
        names = build_site(list(folders.values()), Folder(Path(site), notify), options)
    return [Path(site) / name for name in names]


def _snapshots_at(path: Path, scratch: ExitStack) -> Iterator[Path]:
    if path.is_file() and path.name.endswith((".gz", ".tgz")):
        archive, path = path, Path(scratch.enter_context(TemporaryDirectory(prefix="sitegen-")))
        unpack_snapshot(archive, path)
    yield from find_snapshots(scratch.enter_context(snapshot_in(path)))


def _mirror_address(url: str) -> str:
    address = url.strip().rstrip("/") + "/"
    if not re.fullmatch(MIRROR, address):
        raise SitegenError("A mirror's address is public.\nWrite it as https://host/folder/, with no user or query.")
    return address
