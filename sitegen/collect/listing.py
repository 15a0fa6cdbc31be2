"""The entries that a source of structures offers, and how a folder is listed. Entries go by their extended ids."""

import datetime
import gzip
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sitegen.common import limits
from sitegen.common.cells import parse_date
from sitegen.common.errors import InputError, Problem
from sitegen.common.pdb_ids import COORDINATE_SUFFIX, PDB_ID, entry_id, extended

_LISTED = re.compile(rf"^(?:OBSLTE +(\S+) +)?\s*?({PDB_ID})(?![^\s,])", re.IGNORECASE | re.MULTILINE)
_OBSOLETE = re.compile(rb"\n(?:OBSLTE |_pdbx_database_status\.status_code +OBS\s)")


class EntryFile(NamedTuple):
    name: str  # as messages call it; its last part gives the entry's id
    version: str  # changes when the content may have
    fetch: Callable[[], bytes]  # raises InputError
    released: str = ""  # for a file that does not say


@dataclass
class Listing:
    since: datetime.date | None = None  # an entry that turns out to be older is passed over
    files: dict[str, EntryFile] = field(default_factory=dict)
    obsolete: set[str] = field(default_factory=set)
    later: set[str] = field(default_factory=set)  # released after the snapshot's date
    problems: list[Problem] = field(default_factory=list)


def listed_ids(content: bytes, until: datetime.date = datetime.date.max) -> list[str]:
    """From a list with an id on each line, or from obsolete.dat, whose lines are dated."""
    ids = []
    for day, entry in _LISTED.findall(content.decode("utf-8-sig", "replace")):
        with suppress(ValueError):
            if parse_date(day) > until:
                continue
        ids.append(entry.lower())
    return ids


def list_folder(folder: Path, since: datetime.date | None, date: datetime.date) -> Listing:
    """The coordinate files at any depth, and the entries that were obsolete by `date`."""
    if not folder.is_dir():
        remedy = "Set structures to a folder of PDB or mmCIF files, or to the https:// URL of a wwPDB archive."
        raise InputError.at(folder, None, "there is no such folder.", remedy)
    listing = Listing(since)
    visible = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    # mmCIF first: of an entry in both formats, it is the one that the wwPDB keeps up.
    for path in sorted(visible, key=lambda path: ("cif" not in "".join(path.suffixes).lower(), path)):
        if path.name.lower() in ("obsolete.dat", "obsolete.pdb"):
            is_of_a_later_week = path.parent.name.isdigit() and path.parent.name > f"{date:%Y%m%d}"
            if not is_of_a_later_week:
                listing.obsolete.update(map(extended, listed_ids(read_file(path), date)))
        elif COORDINATE_SUFFIX.search(path.name) and path.name not in ("added.pdb", "modified.pdb"):
            entry = extended(entry_id(path.name))
            if _says_obsolete(path):
                listing.obsolete.add(entry)
            if entry not in listing.files:
                status = path.stat() if path.exists() else path.lstat()
                version = f"{status.st_size} {status.st_mtime_ns}"
                listing.files[entry] = EntryFile(str(path), version, partial(read_file, path))
            elif not re.fullmatch(PDB_ID, entry):
                cause = f"its chains would have the same ids as those of {listing.files[entry].name}."
                listing.problems.append(Problem(str(path), None, cause, "Rename or remove one of the files."))
    return listing


def _says_obsolete(path: Path) -> bool:
    """From the top of the file alone, as those that were collected long ago are looked at too."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with suppress(OSError, EOFError, zlib.error):  # reported when the file is read
        if path.is_file():
            with opener(path, "rb") as stream:
                return bool(_OBSOLETE.search(stream.read(16_384)))
    return False


def read_file(path: Path) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= limits.FILE_SIZE:
            return path.read_bytes()
        cause = f"it is not a file of at most {limits.FILE_SIZE:,} bytes."
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})."
    raise InputError.at(path, None, cause, "Replace or remove it.")
