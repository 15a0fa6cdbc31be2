"""Checks a snapshot's structures and models. Loading leaves them unread, since most commands need few of them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from sitegen.common.cache import Cache
from sitegen.common.errors import InputError, Problem
from sitegen.common.progress import tracked
from sitegen.snapshot.kinds import KINDS
from sitegen.snapshot.layout import STRUCTURES
from sitegen.snapshot.model import Snapshot


def coordinate_problems(snapshot: Snapshot, cache: Cache | None = None) -> Iterator[Problem]:
    """With a cache, the files of a part are passed over if they were found sound before."""
    layout, chains = snapshot.layout, snapshot.chains
    folders = [STRUCTURES, *(kind.place(name) for kind in KINDS if kind.in_files for name in snapshot.methods)]
    files = [(chain, file) for folder in folders for chain, file in layout.chain_files(folder).items()]
    if not (cache and snapshot.parts):
        yield from _problems(snapshot, files)
        return
    by_part, origins = defaultdict(list), chains.origins["file"].tolist()
    for chain, file in files:
        by_part[origins[chains.numbers[chain]]].append((chain, file))
    for part, own in by_part.items():
        checksums = [(file, snapshot.checksums[file]) for _, file in own]
        yield from cache.problems(partial(_problems, snapshot, own), "coordinates", snapshot.checksums[part], checksums)


def _problems(snapshot: Snapshot, files: list[tuple[str, str]]) -> Iterator[Problem]:
    if not files:
        return
    from sitegen.structures.write import read_stored

    layout, chains = snapshot.layout, snapshot.chains
    for chain, file in tracked(files, "Checking coordinates"):
        try:
            read_stored(layout.paths[file].read_bytes(), file, chains.sequence.text(chains.numbers[chain]))
        except InputError as error:
            yield from error.problems
