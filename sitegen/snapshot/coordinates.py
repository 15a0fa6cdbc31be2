"""Checks a snapshot's structures and models. Loading leaves them unread, since most commands need few of them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from sitegen.common.cache import Cache
from sitegen.common.errors import InputError, Problem
from sitegen.common.progress import tracked
from sitegen.snapshot.kinds import ASSEMBLIES, COORDINATES, KINDS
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
    from sitegen.structures.assembly import read_stored_assembly
    from sitegen.structures.write import read_stored

    layout, chains = snapshot.layout, snapshot.chains
    for chain, file in tracked(files, "Checking coordinates"):
        content, number = layout.paths[file].read_bytes(), chains.numbers[chain]
        is_observed = file.startswith(f"{STRUCTURES}/")
        if not is_observed and chains.has_subunits[number] != file.startswith(f"{ASSEMBLIES.folder}/"):
            folder, has = (
                (ASSEMBLIES.folder, "several chains")
                if chains.has_subunits[number]
                else (COORDINATES.folder, "one chain")
            )
            yield Problem(file, None, f"{chain} has {has}.", f"Move its model to {folder}/.")
            continue
        try:
            if not chains.has_subunits[number]:
                read_stored(content, file, chains.sequence.text(number))
                continue
            held = {one.subunit for one in read_stored_assembly(content, file, chains.subunits(number))}
            if is_observed and (absent := sorted(chains.subunits(number).keys() - held)):
                yield Problem(file, None, f"it lacks the chain {absent[0]}.", "Store each of the target's subunits.")
        except InputError as error:
            yield from error.problems
