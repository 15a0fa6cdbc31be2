"""Reads the entries on offer, each only once."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sitegen.collect.structures.listing import Offer
from sitegen.common import package
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import InputError, Problem
from sitegen.common.messages import Notify, tracked
from sitegen.common.parallel import Workers
from sitegen.structures.dssp import Dssp, assigned_by
from sitegen.structures.entry import EntryRows, read_entry
from sitegen.structures.sites import EntryHeader


class Reading(NamedTuple):
    dssp: Dssp
    since: str
    worst_resolution: float
    structures: bool  # whether the coordinates are wanted too

    def needs_states(self, header: EntryHeader) -> bool:
        """Only a target does. Entries of low resolution are among the largest."""
        return header.resolution <= self.worst_resolution and not "" < header.released < self.since


class _Task(NamedTuple):
    entry: str
    file: str
    content: bytes
    reading: Reading
    assigned_by: str


def read_entries(
    offers: Mapping[str, Offer], reading: Reading, cache: Path, workers: Workers, notify: Notify
) -> tuple[dict[str, EntryRows], dict[str, Problem]]:
    """The entries that can be read, and the problems of the others. Workers need not see the files or the archive."""
    store, program = Cache(cache / "structures"), assigned_by(reading.dssp)
    keys = {
        entry: fingerprint(ascii(offer.file), offer.version, program, repr(reading), package.VERSION)
        for entry, offer in offers.items()
    }
    entries = {entry: found for entry, key in keys.items() if (found := store.get(key, EntryRows))}
    unread = sorted(offers.keys() - entries.keys())
    problems: dict[str, Problem] = {}
    if unread:
        notify(f"Reading {len(unread):,} structures.")

    def tasks() -> Iterator[_Task]:
        for entry in unread:
            try:
                content = offers[entry].fetch()
            except InputError as error:
                problems[entry] = error.problems[0]
            else:
                yield _Task(entry, offers[entry].file, content, reading, program)

    for task, result in tracked(workers.run(_read, tasks(), _lost), "Reading structures", len(unread)):
        if isinstance(result, Problem):
            problems[task.entry] = result
        else:
            store.put(keys[task.entry], result)
            entries[task.entry] = result
    return entries, dict(sorted(problems.items()))


def _read(task: _Task) -> EntryRows | Problem:
    if (here := assigned_by(task.reading.dssp)) != task.assigned_by:
        cause = f"it has {here}, where this machine has {task.assigned_by}."
        raise InputError.at("a worker", None, cause, "Install the same versions on every machine.")
    try:
        dssp, _, _, structures = task.reading
        return read_entry(task.content, task.file, dssp, structures=structures, needs_states=task.reading.needs_states)
    except InputError as error:
        return error.problems[0]


def _lost(task: _Task) -> EntryRows | Problem:
    return Problem(task.file, None, "the worker that read it died.", "Check the file, or run with fewer --jobs.")
