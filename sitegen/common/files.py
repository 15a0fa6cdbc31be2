"""Files: lists of checksums as `sha256sum -c` reads them, bounded reads, and writes that appear whole or not at all."""

import gzip
import hashlib
import io
import os
import re
import shutil
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from sitegen.common import limits

SUMS_FILE = "SHA256SUMS"
SHA256 = "[0-9a-f]{64}"
Sums = dict[str, str]  # by path, with forward slashes

# No part is empty or hidden, so a path stays inside its folder; none needs the escapes of `sha256sum`.
_PART = r"(?!\.)[^/\\\x00-\x1f\x7f\ud800-\udfff" + (":" if os.name == "nt" else "") + "]{1,255}"
_PATH = re.compile(f"{_PART}(?:/{_PART}){{0,15}}")
_LINE = re.compile(f"^({SHA256})  ({_PATH.pattern})\n", re.MULTILINE)

# What a damaged file can raise as it is unpacked.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile)

_CHUNK = 1 << 20
_DAY = 24 * 3600  # seconds


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_safe_path(path: str) -> bool:
    return bool(_PATH.fullmatch(path))


def format_sums(sums: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{checksum}  {path}\n" for path, checksum in sorted(sums)).encode()


def parse_sums(content: bytes) -> list[tuple[str, str]]:
    """(path, checksum) for each line. Raises ValueError unless every line is well formed and its path is safe."""
    text = content.decode()
    lines = _LINE.findall(text)
    if len(lines) != text.count("\n") or not text.endswith("\n"):
        raise ValueError("a line is not a checksum followed by a path inside the folder")
    return [(path, checksum) for checksum, path in lines]


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def gunzipped(content: bytes) -> bytes:
    """Raises ValueError, with the cause, if it is damaged or beyond the limit of size."""
    packed, plain = gzip.GzipFile(fileobj=io.BytesIO(content)), io.BytesIO()
    try:
        while chunk := packed.read(_CHUNK):  # asking for the limit would reserve all of it at once
            if plain.tell() + len(chunk) > limits.FILE_SIZE:
                raise ValueError(f"unpacked, it is larger than the limit of {limits.FILE_SIZE:,} bytes")
            plain.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"it cannot be unpacked: {error}") from None
    return plain.getvalue()


def check_packing(member: zipfile.ZipInfo) -> None:
    """Raises ValueError for the other ways of packing, which Python unpacks without a bound."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("only plain and deflated zip members are read")


def clear_abandoned(folder: Path) -> None:
    """Remove the scratch that killed commands left. What is under a day old may still be in use."""
    for path in folder.glob(".sitegen-*.tmp"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _DAY:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


_clear_once = cache(clear_abandoned)  # since a cache's folder is large, and is written often


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A hidden folder that can be renamed to `beside`; whatever is left of it goes on exit."""
    # Not tempfile: what it makes is private to its owner, and would stay so after the rename.
    scratch = beside.with_name(f".sitegen-{uuid.uuid4().hex}.tmp")
    scratch.mkdir(parents=True)
    try:
        _clear_once(scratch.parent.absolute())
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_whole(path: Path, content: bytes) -> None:
    """Create or replace a file in one step."""
    with scratch_folder(path) as scratch:
        (scratch / "part").write_bytes(content)
        (scratch / "part").replace(path)
