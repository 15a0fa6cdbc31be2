"""Published test sets: the split to take, its name in a snapshot, and predictions for rows that have no ids."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common.errors import InputError, quoted
from sitegen.importing.options import Options
from sitegen.importing.records import Target

_NOT_FOR_TESTING = re.compile(r"train(ing)?|val(id|idation)?|dev|pred")
_NUMBERED = re.compile(r"(.*)#([0-9]{1,9})")
_TestSets = dict[str, dict[int, Target]]  # each one's chains by row


def in_split(records: list[Tracks], options: Options) -> list[Tracks]:
    """The records of the split that was named, or else of the one that is neither for training nor validation."""
    sizes, file = Counter(record.split for record in records), records[0].file
    listed = ", ".join(f"{name or 'none'} ({size:,})" for name, size in sizes.most_common(20))
    wanted = [name for name in sizes if name and name.casefold() == options.choices.test_set.casefold()]
    if options.choices.test_set and not wanted and not options.choices.names_test_set:
        remedy = f"Name one of: {listed}." if any(sizes) else "It has no splits, so leave out --set."
        raise InputError.at(file, None, f"it has no split called {quoted(options.choices.test_set)}.", remedy)
    if not wanted:
        wanted = [name for name in sizes if not _NOT_FOR_TESTING.fullmatch(name.lower())]
        if len(sizes) == 1 or len(wanted) == len(sizes):
            return records
        if len(wanted) != 1:
            raise InputError.at(file, None, f"it has the splits {listed}.", "Pick one with --set.")
    if len(wanted) < len(sizes):
        options.notes.append(f"Of the splits {listed}, only {wanted[0] or 'none'} is taken. --set picks another.")
    return [record for record in records if record.split in wanted]


def name_test_set(records: list[Tracks], test_set: str) -> None:
    """Keep a test set's own three states, and name after the set those records that are known by their rows."""
    has_only_three = not any(record.has_eight_states for record in records)
    for record in records:
        if has_only_three and record.states and (test_set or record.form):
            record.cells["states"] = record.states  # so that it gets no Q8 beside a set that has eight states
        if test_set and record.is_numbered:
            record.id = f"{test_set}#{record.row}"


def paired_by_row(records: list[Tracks], chains: Mapping[str, Target]) -> list[Tracks]:
    """A file that repeats a test set row for row gets its ids, so that rows of one sequence stay apart."""
    test_sets: _TestSets = {}
    for name, chain in chains.items():
        if "#" in name and (match := _NUMBERED.fullmatch(name)):
            test_sets.setdefault(match[1], {})[int(match[2])] = chain
    files: dict[tuple[str, str], list[Tracks]] = {}
    for record in records:
        files.setdefault((record.file, record.method), []).append(record)
    return [record for group in files.values() for record in _named(group, test_sets, chains)]


def _named(records: list[Tracks], test_sets: _TestSets, chains: Mapping[str, Target]) -> list[Tracks]:
    """One file's records, under the ids of each test set that it repeats."""
    first, rows, repeated = records[0], {record.row: record for record in records}, []
    if not first.row or any(record.id in chains and not record.is_numbered for record in records):
        return records
    for name, test_set in test_sets.items():
        # Without sequences, equal lengths show the same order if they vary, or if the two files have one name.
        can_tell = first.sequence or name == first.stem or len({chain.length for chain in test_set.values()}) > 1
        if can_tell and all(_is_same(rows.get(row), chain) for row, chain in test_set.items()):
            repeated.append(test_set)
    if first.is_numbered and not first.sequence and len(repeated) != 1:
        cause = "has neither an id nor a sequence, and the rows' lengths are not those of one test set in its order."
        raise first.fault(cause, "Add a column of ids or of sequences.")
    named = []
    for record in records:
        ids = [test_set[record.row].id for test_set in repeated if record.row in test_set]
        if not ids and record.is_numbered:
            ids = [f"in row {record.row}"]  # so that it is matched by its sequence alone
        named += [replace(record, id=name) for name in ids] or [record]
    return named


def _is_same(record: Tracks | None, chain: Target) -> bool:
    if record and record.sequence and chain.sequence.strip("X"):
        return record.sequence == chain.sequence
    return record is not None and record.length == chain.length
