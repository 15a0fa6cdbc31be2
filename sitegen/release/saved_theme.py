"""A copy of a site's own templates and content, kept with it for later builds and for publishing."""

from pathlib import Path

from sitegen.release.hosts.base import STATE
from sitegen.release.hosts.folder import Folder
from sitegen.site.theme import Theme

_FOLDER = f"{STATE}/theme"


def saved_theme(site: Folder) -> Theme:
    templates, content = (site.root / _FOLDER / name for name in ("templates", "content"))
    return Theme(None, templates if templates.is_dir() else None, content if content.is_dir() else None)


def save_theme(site: Folder, theme: Theme) -> None:
    files: dict[str, Path] = {}
    for kind, folder in (("templates", theme.templates), ("content", theme.content)):
        if folder:
            visible = (name for name in Folder(folder).files() if "/." not in f"/{name}")
            files |= {f"{_FOLDER}/{kind}/{name}": folder / name for name in visible if (folder / name).is_file()}
    for path, file in files.items():
        site.write_aside(path, file.read_bytes())
    site.remove(set(site.files(_FOLDER)) - files.keys())
