"""The files of a site, each described as an `Output` before it is written."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
from isal import isal_zlib

from sitegen.common.csv_text import to_csv
from sitegen.common.errors import SitegenError
from sitegen.common.files import Sums
from sitegen.common.parallel import THREADS, in_threads

CHUNK = 1 << 20
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,79}(?<!\.)")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Output:
    path: str  # with forward slashes
    content: bytes | Callable[[], Iterable[bytes]]  # a large file is made in pieces, while it is written
    sha256: str | None = None  # what a copy must come to
    stored: bool = False  # it stands in the site's store, not in its release

    def chunks(self) -> Iterable[bytes]:
        return [self.content] if isinstance(self.content, bytes) else self.content()


def with_checksum(output: Output) -> Output:
    if output.sha256:
        return output
    content = b"".join(output.chunks())
    return replace(output, content=content, sha256=hashlib.sha256(content).hexdigest())


class Checked:
    """An output's chunks. After the last comes an error, unless they are what the output promised."""

    def __init__(self, output: Output) -> None:
        self.output, self.digest = output, hashlib.sha256()

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self.output.chunks():
            self.digest.update(chunk)
            yield chunk
        if self.output.sha256 not in (None, self.digest.hexdigest()):
            raise SitegenError(
                f"{self.output.path} does not match its checksum.\n"
                "If it was being changed, run the command again; if not, restore it."
            )


def write_output(output: Output, path: Path) -> str:
    """Write a new file, whole or not at all, and give its SHA-256."""
    chunks = Checked(output)
    path.parent.mkdir(parents=True, exist_ok=True)
    stream = path.open("xb")
    try:
        with stream:
            stream.writelines(chunks)
    except BaseException:
        path.unlink()
        raise
    return chunks.digest.hexdigest()


def write_each(outputs: Iterable[Output], write: Callable[[Output], str], threads: int = THREADS) -> Sums:
    """Call `write` on several threads, and gather the checksums that it gives."""
    # Many are taken ahead, so that pages are rendered while a large file is being written.
    written = list(in_threads(lambda output: (output.path, write(output)), outputs, threads, ahead=1000))
    assert len(dict(written)) == len(written), "two outputs have one path, so the last one written would stand"
    return dict(written)


def read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        yield from iter(partial(stream.read, CHUNK), b"")


def gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """With no name or time in the header. ISA-L is five times as fast as zlib."""
    compressor = isal_zlib.compressobj(1, wbits=31)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def csv_output(path: str, pieces: Callable[[], Iterable[pd.DataFrame]]) -> Output:
    """A table that is made piece by piece while it is written. It is gzipped if its path says so."""

    def chunks() -> Iterator[bytes]:
        texts = (to_csv(piece, header=not number) for number, piece in enumerate(pieces()))
        return gzipped(texts) if path.endswith(".gz") else texts

    return Output(path, chunks)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each of the user's names, one that is safe in a URL and distinct on any file system."""
    chosen: dict[str, str] = {}
    for name in names:
        taken = name.lower() in map(str.lower, chosen.values())
        if _PLAIN_NAME.fullmatch(name) and not _WINDOWS_DEVICE.fullmatch(name) and not taken:
            chosen[name] = name
        else:
            words = re.findall(r"[A-Za-z0-9]+", name[:40])
            chosen[name] = "-".join([*words, hashlib.sha256(name.encode()).hexdigest()[:8]])
    return chosen
