"""How a release is laid out in files. This is the only code that tells a whole snapshot from one in parts.

The weekly snapshots of a series share all but their newest part. So what a release has for a part stands in the site's
folder `store/`, once, named by its checksum, and the release lists it in `stored.txt` under its own path. A whole
snapshot is a single part that no other release shares, so its files stay in the release.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from sitegen.common.arrays import Integers
from sitegen.common.cache import Cache, key_of
from sitegen.common.files import SHA256, Sums
from sitegen.common.parallel import in_threads
from sitegen.site.outputs import Output, with_checksum
from sitegen.site.theme import PLOTLY
from sitegen.snapshot.model import Snapshot

RAW = "raw"  # a release's folder of the snapshot's own files
STORE = "store"
STORED_FILE = "stored.txt"
STORE_PATH = rf"{STORE}/[0-9a-f]{{2}}/{SHA256}(?:\.[a-z]{{1,4}})?(?:\.gz)?"
PARTS_INDEX = "-parts.csv"  # ends the name of the list of a table's parts
_LOADS_PLOTLY = "assets/site.js"
_SUFFIX = re.compile(r"(?:\.[a-z]{1,4})?(?:\.gz)?\Z")
_MOST_PLAIN_ROWS = 50_000  # about 10 MB

MakePart = Callable[[str, Integers], Iterable[Output]]  # from a part's name and the numbers of its targets
PartInputs = Callable[[str, Integers], object]  # all that those outputs depend on


def store_path(path: str, checksum: str) -> str:
    """From the site's root. The suffix is kept, since web servers take the media type from it."""
    suffix = _SUFFIX.search(path)
    return f"{STORE}/{checksum[:2]}/{checksum}{suffix[0] if suffix else ''}"


def store_paths(stored: Sums) -> Sums:
    return {store_path(path, checksum): checksum for path, checksum in stored.items()}


def is_in_store(path: str) -> bool:
    return bool(re.fullmatch(STORE_PATH, path))


def in_store(output: Output) -> Output:
    output = with_checksum(output)
    return replace(output, path=store_path(output.path, output.sha256 or ""))


def with_plotly_at(assets: Iterable[Output], move: Callable[[Output], tuple[Output, str]]) -> Iterator[Output]:
    """`move` gives plotly's new output and address, which the script that loads it is told. No other asset is large."""
    by_path = {asset.path: asset for asset in assets}
    by_path[PLOTLY], address = move(by_path[PLOTLY])
    script = b"".join(by_path[_LOADS_PLOTLY].chunks())
    by_path[_LOADS_PLOTLY] = Output(_LOADS_PLOTLY, script.replace(PLOTLY.encode(), address.encode()))
    yield from by_path.values()


class Layout:
    """Where one release's files go.

    `holds(path, checksum)` tells whether a shared file is there already. To make an existing release again,
    `published_at` gives the addresses that its files have.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        cache: Cache,
        holds: Callable[[str, str], bool],
        published_at: Callable[[str], str] | None = None,
    ) -> None:
        self._in_parts, self._cache, self._holds, self._published_at = bool(snapshot.parts), cache, holds, published_at
        self.parts = snapshot.parts or {"all": np.arange(len(snapshot.chains))}
        self.archive = "" if self._in_parts else f"{RAW}/{snapshot.name}.tar.gz"  # which would repeat every part
        self.stored: Sums = {}  # what was shared so far, by its path in the release

    def shared(self, output: Output) -> Output:
        """A file that the other releases of a series may have too."""
        if self._in_parts:
            output = replace(with_checksum(output), stored=True)
            self.stored[output.path] = output.sha256 or ""
        return output

    def address(self, path: str) -> str:
        """Where a page at the release's root finds a file."""
        if self._published_at:
            return self._published_at(path)
        return f"../{store_path(path, self.stored[path])}" if path in self.stored else path

    def assets(self, assets: Iterable[Output]) -> Iterator[Output]:
        return with_plotly_at(assets, lambda plotly: (self.shared(plotly), self.address(plotly.path)))

    def table_paths(self, name: str, rows: int) -> tuple[str, dict[str, str]]:
        """The path of a table of targets, and that of each part's file. Of several, the first lists the others."""
        if self._in_parts:
            return f"data/{name}{PARTS_INDEX}", {part: f"data/{name}/{part}.csv.gz" for part in self.parts}
        path = f"data/{name}.csv" + (".gz" if rows > _MOST_PLAIN_ROWS else "")
        return path, dict.fromkeys(self.parts, path)

    def for_each_part(self, make: MakePart, inputs: PartInputs) -> Iterator[Output]:
        """The files of all parts. Those that the store has already are not made again, and come with no content."""

        def unless_stored(part: str) -> list[Output]:
            known = self._cache.get(keys[part], Sums)
            if known is not None and all(self._holds(path, checksum) for path, checksum in known.items()):
                return [Output(path, b"", checksum) for path, checksum in known.items()]
            outputs = list(map(with_checksum, make(part, self.parts[part])))
            self._cache.put(keys[part], {output.path: output.sha256 for output in outputs})
            return outputs

        if self._in_parts:
            keys = {part: key_of(part, inputs(part, targets)) for part, targets in self.parts.items()}
            for outputs in in_threads(unless_stored, self.parts):
                yield from map(self.shared, outputs)
        else:
            yield from make(*next(iter(self.parts.items())))
