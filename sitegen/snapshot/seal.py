"""The seal of a frozen snapshot.

`SHA256SUMS` lists the format's files, and its own checksum is the snapshot's digest. `seal.json` holds that digest and
the headline results, and its presence is what makes a snapshot frozen.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.files import SUMS_FILE, Sums, format_sums, parse_sums, sha256, sha256_of
from sitegen.snapshot.journal import finish_pending, staged
from sitegen.snapshot.layout import read_layout
from sitegen.snapshot.model import Seal, Snapshot
from sitegen.snapshot.read import read_snapshot

SEAL_FILE = "seal.json"
SEAL_FILES = (SUMS_FILE, SEAL_FILE)
GIT_ATTRIBUTES = ".gitattributes"
_KEEP_LINE_ENDS = b"* -text\n"
_EDITED = "changed: it was edited after the snapshot was frozen."
_RESTORE = "Restore it. To change the data, make a copy with `sitegen new COPY --from SNAPSHOT`."


def digest_of(checksums: Mapping[str, str]) -> str:
    return sha256(format_sums(checksums.items()))


def format_files(folder: Path) -> list[str]:
    """The files that a seal covers. Faults of the layout are left to the reader."""
    return list(read_layout(folder).paths)


def current_checksums(folder: Path) -> Sums:
    return {file: sha256_of(folder / file) for file in format_files(folder)}


def is_frozen(folder: Path) -> bool:
    finish_pending(folder)
    return (folder / SEAL_FILE).exists()


def read_seal(folder: Path, checksums: Mapping[str, str] | None = None) -> Seal | None:
    """None for a draft. Raises an InputError that names each file that differs from what was frozen."""
    if not is_frozen(folder):
        return None
    try:
        seal = msgspec.json.decode((folder / SEAL_FILE).read_bytes(), type=Seal)
    except (ValueError, RecursionError):
        seal = None
    if seal is None or seal.check != seal.computed_check():
        raise InputError.at(folder / SEAL_FILE, None, _EDITED, _RESTORE)
    checksums = current_checksums(folder) if checksums is None else checksums
    listed = (folder / SUMS_FILE).read_bytes() if (folder / SUMS_FILE).is_file() else b""
    if sha256(listed) != seal.digest:
        raise InputError([_difference(folder, SUMS_FILE, seal.digest)])
    strays = read_layout(folder).strays if seal.closed else ()
    frozen, current = dict(parse_sums(listed)), {**checksums, **dict.fromkeys(strays, "")}
    if differing := sorted({file for file, _ in frozen.items() ^ current.items()}):
        raise InputError(_difference(folder, file, frozen.get(file)) for file in differing)
    return seal


def read_sealed(folder: Path) -> Snapshot:
    """A snapshot with its seal, if it has one. Edits to a frozen one come first among its problems."""
    try:
        snapshot = read_snapshot(folder)
    except InputError as error:
        try:
            read_seal(folder)
        except InputError as edits:
            raise InputError(dict.fromkeys([*edits.problems, *error.problems])) from None
        raise
    return replace(snapshot, seal=read_seal(folder, snapshot.checksums))


def write_seal(snapshot: Snapshot, seal: Seal) -> None:
    """Under the snapshot's lock."""
    folder, listed = snapshot.folder, format_sums(snapshot.checksums.items())
    if (folder / SUMS_FILE).exists() and (folder / SUMS_FILE).read_bytes() != listed:
        raise SitegenError(f"{folder / SUMS_FILE} is in the way of the seal.\nMove or remove it, and freeze again.")
    if current_checksums(folder) != snapshot.checksums:
        raise SitegenError(f"{folder} changed while it was being frozen.\nFreeze it again.")
    attributes = (folder / GIT_ATTRIBUTES).read_bytes() if (folder / GIT_ATTRIBUTES).exists() else b""
    for file in snapshot.checksums:
        os.utime(folder / file)  # or git would keep the copy whose line ends it converted while this was a draft
    checked = msgspec.structs.replace(seal, check=seal.computed_check(), closed=not snapshot.layout.strays)
    with staged(folder) as stage:
        if not attributes.endswith(_KEEP_LINE_ENDS):
            (stage / GIT_ATTRIBUTES).write_bytes((attributes.rstrip() + b"\n").lstrip() + _KEEP_LINE_ENDS)
        (stage / SUMS_FILE).write_bytes(listed)
        (stage / SEAL_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(checked)) + b"\n")


def _difference(folder: Path, file: str, frozen: str | None) -> Problem:
    """For a file that does not have the checksum with which it was `frozen`, or was not frozen at all."""
    path = folder / file
    if frozen is None:
        remedy = "Move it out. To add a method, make a copy with `sitegen new COPY --from SNAPSHOT`."
        return Problem(str(path), None, "extra: it was added after the snapshot was frozen.", remedy)
    if not path.is_file():
        return Problem(str(path), None, "missing: it was removed after the snapshot was frozen.", _RESTORE)
    if sha256(path.read_bytes().replace(b"\r\n", b"\n")) == frozen != sha256_of(path):
        remedy = f"Commit a {GIT_ATTRIBUTES} with the line `* -text` in the snapshot's folder, and check it out anew."
        return Problem(str(path), None, "changed: its line ends were converted, as git does.", remedy)
    return Problem(str(path), None, _EDITED, _RESTORE)
