"""Reads entries' coordinate files on the workers, each only once. Workers need not see the files or the archive."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from sitegen.collect.listing import Listing
from sitegen.collect.settings import Collection
from sitegen.common import package
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import InputError, Problem
from sitegen.common.messages import Notify, tracked
from sitegen.common.parallel import Workers
from sitegen.structures.dssp import Dssp, assigned_by
from sitegen.structures.entry import EntryRows, read_entry
from sitegen.structures.sites import EntryHeader


class _Options(NamedTuple):
    dssp: Dssp
    assigned_by: str  # that program with its version, on this machine
    since: str
    worst_resolution: float
    with_atoms: bool

    def needs_states(self, header: EntryHeader) -> bool:
        """Only a target does. Entries of low resolution are among the largest."""
        return header.resolution <= self.worst_resolution and not "" < header.released < self.since


class _Task(NamedTuple):
    entry: str
    file: str
    content: bytes


def read_entries(
    entries: set[str], listing: Listing, collection: Collection, workers: Workers, notify: Notify
) -> Mapping[str, EntryRows | Problem]:
    """The rows of each of these entries, or why it cannot be read."""
    settings, cache = collection.settings, Cache(collection.cache / "structures")
    with_atoms = any(method.needs_structures for method in settings.methods.values())
    since = str(listing.since or "")
    options = _Options(settings.dssp, assigned_by(settings.dssp), since, settings.worst_resolution, with_atoms)

    def key(entry: str) -> str:
        file = listing.files[entry]
        return fingerprint(ascii(file.name), file.version, repr(options), package.VERSION)

    def tasks() -> Iterator[_Task]:
        for entry in unread:
            try:
                yield _Task(entry, listing.files[entry].name, listing.files[entry].fetch())
            except InputError as error:
                results[entry] = error.problems[0]

    results: dict[str, EntryRows | Problem] = {
        entry: rows for entry in entries if (rows := cache.get(key(entry), EntryRows))
    }
    if unread := sorted(entries - results.keys()):
        notify(f"Reading {len(unread):,} structures.")
    read = workers.run(partial(_read, options), tasks(), _lost)
    for task, result in tracked(read, "Reading structures", len(unread)):
        results[task.entry] = result
        if isinstance(result, EntryRows):
            cache.put(key(task.entry), result)
    return results


def _read(options: _Options, task: _Task) -> EntryRows | Problem:
    if (here := assigned_by(options.dssp)) != options.assigned_by:
        cause = f"it has {here}, where this machine has {options.assigned_by}."
        raise InputError.at("a worker", None, cause, "Install the same versions on every machine.")
    try:
        return read_entry(
            task.content, task.file, options.dssp, structures=options.with_atoms, needs_states=options.needs_states
        )
    except InputError as error:
        return error.problems[0]


def _lost(task: _Task) -> EntryRows | Problem:
    return Problem(task.file, None, "the worker that read it died.", "Check the file, or run with fewer --jobs.")
