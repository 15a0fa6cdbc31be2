"""The contents of files, folders and archives. Nothing is unpacked to disk, so no member can land anywhere."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from sitegen.common import limits
from sitegen.common.errors import InputError
from sitegen.common.files import DAMAGE, check_packing
from sitegen.common.pdb_ids import COORDINATE_SUFFIX

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FILE_SIZE = 500_000_000  # bytes, unpacked; RCSB's ss_dis.txt of the whole PDB fits
ARCHIVE_SIZE = 50_000_000_000  # bytes, unpacked
EXPANSION = 200  # times its size that a packed file may grow to; real ones grow up to 20 times
ANY_EXPANSION = 50_000_000  # bytes to which every packed file may grow

NamedContent = tuple[str, bytes | InputError]  # by the file's name in messages

_CHUNK = 1 << 20
_PACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
    b"\x28\xb5\x2f": zstd.open,
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (*DAMAGE, lzma.LZMAError, zstd.ZstdError, tarfile.TarError)
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz|zst))$", re.IGNORECASE)
_BINARY = re.compile(r"\.(np[yz]|xlsx|docx|pth?)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)  # zipped, but no archives
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_INNER_EXTENSION = re.compile(r"cif|dssp|ent|fa|faa|fas|fasta|netsurfp|out|pdb|seq|ss|ss2|ss[38](_simp)?|tar")


class Files:
    """Files, folders and archives as one list of names."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.on_disk = list(dict.fromkeys(file for path in paths for file in _files_at(path)))

    @cached_property
    def names(self) -> list[str]:
        """With each archive's members in its place."""
        return [name for file in self.on_disk for name in self._members.get(file, [file])]

    @property
    def coordinates(self) -> list[str]:
        """The names of PDB and mmCIF files."""
        return [name for name in self.names if COORDINATE_SUFFIX.search(PACKED_SUFFIX.sub("", name))]

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        """By archive. A damaged one is among its own members, so that reading them reports it."""
        members: dict[str, list[str]] = {}
        for archive in filter(_ARCHIVE.search, self.on_disk):
            names = members[archive] = []
            # Each name is noted as it is offered, and is not wanted; so only what is faulty comes back.
            names += [name for name, _ in contents_of(archive, wanted=names.append)]
        return members

    def contents(self, names: Collection[str]) -> Iterator[NamedContent]:
        """Of the files with these names, in the order in which they are stored."""
        wanted = set(names)
        for file in self.on_disk:
            if not wanted.isdisjoint(self._members.get(file, [file])):
                yield from contents_of(file, wanted.__contains__ if file in self._members else bool)

    def peek(self, names: Collection[str], count: int) -> Iterator[tuple[str, bytes]]:
        """The first few of those files that can be read. A pipe is left alone, since it can be read only once."""
        first = [name for name in islice(names, count) if Path(name).is_file() or not Path(name).exists()]
        return ((name, content) for name, content in islice(self.contents(first), count) if isinstance(content, bytes))


def stem_of(file: str) -> str:
    """A file's name without its extensions: 1abc.A for 1abc.A.fasta.ss2.gz."""
    parts = PACKED_SUFFIX.sub("", file.replace("\\", "/").rpartition("/")[2]).split(".")
    if len(parts) > 1 and len(parts[-1]) > 1 and not parts[-1].isdigit():
        parts.pop()
    while len(parts) > 1 and _INNER_EXTENSION.fullmatch(parts[-1].lower()):
        parts.pop()
    return ".".join(parts).strip()


def _files_at(path: Path) -> list[str]:
    """The file, or those in the folder at any depth, in order of name. Hidden ones are passed over."""
    if not path.exists():
        raise InputError.at(path, None, "there is no such file or folder.", "Check the path.")
    if not (files := list(_walk(str(path), set())) if path.is_dir() else [str(path)]):
        raise InputError.at(path, None, "the folder holds no files.", "Check the path.")
    return files


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    seen.add(os.path.realpath(folder))
    with os.scandir(folder) as entries:
        visible = sorted((entry for entry in entries if not _is_hidden(entry.name)), key=lambda entry: entry.name)
    for entry in visible:
        if entry.is_dir():
            if os.path.realpath(entry) not in seen:
                yield from _walk(entry.path, seen)
        elif entry.is_file() or not Path(entry).exists():  # a dead link is reported; a pipe would never end
            yield entry.path


def _is_hidden(name: str) -> bool:
    return (name.startswith((".", "~$")) and name.strip(".") != "") or name in _LITTER


@dataclass
class _Budget:
    """The bytes that a packed file may expand to, with all that it holds."""

    file: str
    limit: int
    spent: int = 0


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], budget: _Budget) -> None:
        self.stream, self.budget = stream, budget

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.stream.read(min(len(buffer), _CHUNK))
        self.budget.spent += len(chunk)
        if self.budget.spent > self.budget.limit:
            cause = f"it expands past its limit of {self.budget.limit:,} bytes."
            raise InputError.at(self.budget.file, None, cause, "If it is sound, unpack it and give the folder.")
        buffer[: len(chunk)] = chunk
        return len(chunk)


def contents_of(file: str, wanted: Callable[[str], object] = bool) -> Iterator[NamedContent]:
    """The file's content, or each member's, if its name is `wanted`; an error stands in for what cannot be read."""
    try:
        with open(file, "rb") as stream:  # noqa: PTH123 (a Path for each of many small files is a tenth of the time)
            size = os.fstat(stream.fileno()).st_size
            start, budget = stream.peek(512), _Budget(file, min(max(ANY_EXPANSION, EXPANSION * size), ARCHIVE_SIZE))
            if start.startswith(_ZIP) and not _BINARY.search(file):
                yield from _members(file, _in_zip(stream, budget), budget, wanted)
                return
            plain = _unpacked(stream, start, budget)
            if plain.peek(512)[257:262] == b"ustar":
                yield from _members(file, _in_tar(plain), budget, wanted)
            elif wanted(file):
                yield file, _whole(file, plain, size)
    except InputError as error:
        yield file, error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            yield file, InputError.at(file, None, f"it cannot be read ({error.strerror}).", "Check the path.")
        else:
            cause = f"it is truncated or damaged, and cannot be unpacked ({str(error)[:200]})."
            yield file, InputError.at(file, None, cause, "Pack or download it again.")


def _unpacked(stream: Any, start: bytes, budget: _Budget) -> Any:
    unpack = _PACKERS.get(start[:3])
    return io.BufferedReader(_Metered(unpack(stream), budget)) if unpack else stream


def _whole(file: str, stream: IO[bytes], known_size: int) -> bytes:
    content = io.BytesIO()
    while max(content.tell(), known_size) <= FILE_SIZE:
        if not (chunk := stream.read(min(max(known_size + 1, 1 << 16), _CHUNK))):
            return content.getvalue()
        if b"\0" in chunk and not _BINARY.search(file):
            return chunk  # enough to be refused as binary
        content.write(chunk)
    raise InputError.at(file, None, f"it holds more than the limit of {FILE_SIZE:,} bytes.", "Split it.")


def _in_zip(stream: IO[bytes], budget: _Budget) -> Iterator[tuple[str, IO[bytes] | None]]:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if member.filename and not member.is_dir():
                check_packing(member)
                with archive.open(member) as content:
                    is_link = member.external_attr >> 28 == 0o12
                    yield member.filename, None if is_link else io.BufferedReader(_Metered(content, budget))


def _in_tar(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if not member.isdir():
                yield member.name, archive.extractfile(member) if member.isreg() and not member.issparse() else None
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError("it ends early")  # tarfile takes a cut between two members for the end
    while stream.read(_CHUNK):  # a packer's checksum comes last
        pass


def _members(
    archive: str, members: Iterator[tuple[str, IO[bytes] | None]], budget: _Budget, wanted: Callable[[str], object]
) -> Iterator[NamedContent]:
    count = 0
    for count, (name, stream) in enumerate(members, 1):
        path, file = PureWindowsPath(name), f"{archive}/{name if name.isprintable() else ascii(name)}"
        if count > limits.CHAINS:
            raise InputError.at(archive, None, f"it has more than the limit of {limits.CHAINS:,} files.", "Split it.")
        if path.anchor or ".." in path.parts:
            cause = "this member's name points outside its archive."
            yield file, InputError.at(file, None, cause, "Pack the files under relative names.")
        elif any(map(_is_hidden, path.parts)) or not wanted(file):
            continue
        elif stream is None:
            yield file, InputError.at(file, None, "this member is a link, not a file.", "Pack the file itself.")
        else:
            yield file, _whole(file, _unpacked(stream, stream.peek(3), budget), 0)  # type: ignore[attr-defined]
    if not count:
        raise InputError.at(archive, None, "the archive is empty.", "Pack the files again.")
