"""Which files of a folder make up a snapshot."""

import datetime
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from sitegen.common import limits
from sitegen.common.errors import InputError, Problem, SitegenError, quoted
from sitegen.snapshot.journal import finish_pending
from sitegen.snapshot.kinds import KINDS, TRACKS
from sitegen.snapshot.settings import FORMATS, SETTINGS_FILE

CHAINS, STRUCTURES, TRAINING = "chains", "structures", "training"
PREDICTIONS = TRACKS.folder  # whose tables also hold what is known of a prediction of any kind, such as its date
_SINCE = {CHAINS: 2, STRUCTURES: 2, **{kind.folder: kind.format for kind in KINDS}, TRAINING: 2}
FOLDERS = {number: tuple(name for name, first in _SINCE.items() if first <= number) for number in FORMATS}

_OF_TABLES = "|".join([TRAINING, *(kind.folder for kind in KINDS if not kind.in_files)])
_OF_FILES = "|".join(kind.folder for kind in KINDS if kind.in_files)
_TABLE = re.compile(
    rf"(?P<name>(?i:{CHAINS})|(?:{_OF_TABLES})/[^/]+?)"
    r"(?:/(?P<part>[0-9]{4}-[0-9]{2}-[0-9]{2}))?(?P<suffix>(?i:\.(?:tsv|csv)(?:\.gz)?))"
)
_CHAIN_FILE = re.compile(rf"(?P<name>{STRUCTURES}|(?:{_OF_FILES})/[^/]+)/(?P<chain>[^/]+)\.(?:pdb|cif)\.gz")
_RELEASE = re.compile(r"([0-9]{4})[-_.]([0-9]{2})[-_.]([0-9]{2})(?:[-_]r([1-9][0-9]{0,5}))?")
_RUN_TOGETHER = re.compile(r"^((?:19|20)[0-9]{2})(0[1-9]|1[0-2])([0-3][0-9])")
_UNPORTABLE = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
_LITTER = re.compile(r"\..*|~\$.*|.*~|Thumbs\.db|desktop\.ini", re.DOTALL)  # of editors and file managers


@dataclass(frozen=True)
class Layout:
    """The format's files, by their names within the snapshot, with forward slashes."""

    paths: Mapping[str, Path] = field(default_factory=dict)
    strays: tuple[str, ...] = ()  # files in the format's folders that are none of its own
    problems: tuple[Problem, ...] = ()  # with the names of the files

    def files_of(self, name: str) -> list[str]:
        """A table's file or parts, or a folder's coordinates: `name` is like chains, contacts/NAME or models/NAME."""
        return self._groups.get(name, [])

    def chain_files(self, name: str) -> dict[str, str]:
        """The files in structures or models/NAME, by chain."""
        return {_chain_of(file): file for file in self.files_of(name)}

    def names_in(self, *folders: str) -> list[str]:
        """The methods that have files there, in alphabetical order."""
        places = (name.partition("/") for name in self._groups)
        return sorted({method for folder, _, method in places if folder in folders}, key=alphabetical)

    @cached_property
    def methods(self) -> list[str]:
        return self.names_in(*(kind.folder for kind in KINDS))

    @property
    def in_parts(self) -> bool:
        return any(map(part_of, self.files_of(CHAINS)))

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for file in self.paths:
            groups.setdefault(table_or_folder(file), []).append(file)
        return groups


def table_or_folder(file: str) -> str:
    """The name of what a file belongs to, such as chains or models/NAME; empty if it is none of the format's."""
    if not (match := _TABLE.fullmatch(file) or _CHAIN_FILE.fullmatch(file)):
        return ""
    return match["name"] if "/" in file else CHAINS


def _chain_of(file: str) -> str:
    return unquote(match["chain"]) if (match := _CHAIN_FILE.fullmatch(file)) else ""


def part_of(file: str) -> str:
    """The day that a table's part is named for; empty for any other file."""
    return (match["part"] or "") if (match := _TABLE.fullmatch(file)) else ""


def as_part(file: str, day: datetime.date) -> str:
    """The name that a whole table gets as a part."""
    match = _TABLE.fullmatch(file)
    return f"{table_or_folder(file)}/{day}{match['suffix']}" if match and not match["part"] else file


def alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name


def release_named(folder: Path) -> tuple[datetime.date | None, int]:
    """The date and revision in a folder's name such as 2001_02_22_r2; no date if it is another kind of name."""
    if not (match := _RELEASE.fullmatch(_RUN_TOGETHER.sub(r"\1_\2_\3", folder.resolve().name))):
        return None, 1
    try:
        return datetime.date(int(match[1]), int(match[2]), int(match[3])), int(match[4] or 1)
    except ValueError:
        raise SitegenError(f"{folder} is named for a day that does not exist. Write it as YYYY_MM_DD.") from None


def is_snapshot(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file()


def find_snapshots(path: Path) -> list[Path]:
    """The snapshot at `path`, or those directly inside it."""
    if is_snapshot(path):
        return [path]
    visible = sorted(child for child in path.iterdir() if not child.name.startswith(".")) if path.is_dir() else []
    # A folder with tables but no settings is taken too, so that it is refused rather than passed over.
    found = [child for child in visible if is_snapshot(child) or (child / PREDICTIONS).is_dir()]
    return found or [snapshot_at(path)]


def snapshot_at(path: Path) -> Path:
    """Raises InputError unless it is a snapshot's folder."""
    if not is_snapshot(path):
        cause = f"it has no {SETTINGS_FILE}." if path.is_dir() else "there is no such folder."
        raise InputError.at(path, None, cause, "Name a snapshot's folder, or start one with `sitegen new`.")
    return path


def check_method_name(name: str) -> None:
    """Refuse a name that cannot be its table's file name."""
    is_hidden = name.startswith((".", "~$"))
    if not 0 < len(name) <= 100 or name != name.strip() or is_hidden or "/" in name or _UNPORTABLE.search(name):
        remedy = "Use up to 100 characters, with no slash, control character or leading dot."
        raise InputError.at(PREDICTIONS, None, f"{quoted(name)} cannot be a method's name.", remedy)


def read_layout(folder: Path) -> Layout:
    """Finishes a change that was cut short, and lists the files."""
    finish_pending(folder)
    with (snapshot_at(folder) / SETTINGS_FILE).open("rb") as stream:
        file_format = _format_in(stream.read(limits.SETTINGS_SIZE))
    names = [path.name for path in sorted(folder.iterdir()) if table_or_folder(path.name) and path.is_file()]
    names += [file for name in FOLDERS[file_format] for file in files_below(folder, name)]
    paths, strays, problems = {SETTINGS_FILE: folder / SETTINGS_FILE}, [], []
    earlier: dict[object, str] = {}
    for file in names:
        if not table_or_folder(file) or (part_of(file) and file_format == 1):
            strays.append(file)
        elif _UNPORTABLE.search(file):
            cause = "the name has a backslash or control character."
            problems.append(Problem(ascii(file), None, cause, "Rename the file."))
        elif (other := _namesake(file, earlier)) != file:
            cause = f"it has the same name as {other}, so it is unclear which to read."
            problems.append(Problem(file, None, cause, "Remove or rename one of them."))
        else:
            paths[file] = folder / file
    layout = Layout(paths, tuple(strays), tuple(problems))
    if len(layout.methods) > limits.METHODS:
        cause = f"it holds {len(layout.methods):,} methods; the limit is {limits.METHODS}."
        raise InputError.at(PREDICTIONS, None, cause, "Move some to another snapshot.")
    return layout


def _namesake(file: str, earlier: dict[object, str]) -> str:
    """An earlier file that this one clashes with, or else the file itself."""
    group = table_or_folder(file).casefold()
    if (other := earlier.setdefault(file.casefold(), file)) != file:  # some file systems ignore case
        return other
    if bool(part_of(first := earlier.setdefault(group, file))) != bool(part_of(file)):  # both whole and in parts
        return first
    return earlier.setdefault((group, part_of(file) or _chain_of(file)), file)  # such as .tsv and .csv


@lru_cache(256)  # a build asks several times for each release of a site
def _format_in(settings: bytes) -> int:
    """Faulty settings are left to their reader."""
    try:
        written = tomllib.loads(settings.decode("utf-8-sig")).get("format", 1)
    except (ValueError, RecursionError):
        return 1
    return next((number for number in FORMATS if number == written), FORMATS[-1])


def files_below(folder: Path, name: str, depth: int = 3) -> Iterator[str]:
    """In order of name. A folder that lies deeper than any of the format's is given in place of its files."""
    if (folder / name).is_dir():
        with os.scandir(folder / name) as entries:
            found = sorted((alphabetical(entry.name), entry.is_dir(), entry.is_file()) for entry in entries)
        for (_, child), is_folder, is_file in found:
            if _LITTER.fullmatch(child):
                continue
            if is_folder and depth > 1:
                yield from files_below(folder, f"{name}/{child}", depth - 1)
            else:
                yield f"{name}/{child}" if is_file else f"{name}/{child}/"
