"""Reads a snapshot's folder, finding every problem in one pass."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

import msgspec

from sitegen.common import limits
from sitegen.common.errors import InputError, Problem, quoted
from sitegen.common.files import sha256_of
from sitegen.common.parallel import in_threads
from sitegen.common.tables import OnProblem, Rows, read_table
from sitegen.snapshot.columns import schema_of
from sitegen.snapshot.kinds import KINDS, TRACKS, Kind
from sitegen.snapshot.layout import CHAINS, PREDICTIONS, STRUCTURES, TRAINING, Layout, read_layout
from sitegen.snapshot.model import Chains, Predictions, Snapshot
from sitegen.snapshot.parsing import parse_chains, parse_pairs, parse_predictions, parse_training
from sitegen.snapshot.settings import FORMATS, SETTINGS_FILE, Method, Section, Settings, read_settings, study_problems

Result = TypeVar("Result")


def read_snapshot(folder: Path) -> Snapshot:
    """Raises an InputError that holds every problem, by file and line."""
    layout = read_layout(folder)
    checksums = dict(zip(layout.paths, in_threads(sha256_of, layout.paths.values()), strict=True))
    return replace(read_tables(folder, layout, layout.methods), checksums=MappingProxyType(checksums))


def read_tables(folder: Path, layout: Layout, methods: Collection[str], chains: Chains | None = None) -> Snapshot:
    """The settings, the chains unless they are given, and these methods alone."""
    found = list(layout.problems)
    settings = _attempt(partial(read_settings, layout.paths[SETTINGS_FILE].parent), found)
    described, file_format = (settings.methods, settings.format) if settings else ({}, FORMATS[-1])

    def batches(table: str, report: OnProblem) -> Iterator[Rows]:
        schema = schema_of(table)
        for file in layout.files_of(table):
            yield from read_table(layout.paths[file], file, schema.required(file_format), report, schema.most_rows)

    def read_chains(report: OnProblem) -> Chains:
        parsed = parse_chains(batches(CHAINS, report), file_format, report)
        return replace(parsed, structures=_chain_files(layout, STRUCTURES, parsed, report))

    def read_method(name: str, report: OnProblem) -> Predictions:
        rows, about = batches(f"{PREDICTIONS}/{name}", report), described.get(name, Method())
        method = parse_predictions(rows, file_format, name, _read_only(about), chains, report)
        if chains is None:
            return method
        training = None
        if layout.files_of(f"{TRAINING}/{name}"):
            training = parse_training(batches(f"{TRAINING}/{name}", report), chains, report)
        placed = {kind: read_placed(kind, name, chains, report) for kind in KINDS if kind is not TRACKS}
        return replace(method, placed=placed, training_table=training)

    def read_placed(kind: Kind[Any], method: str, chains: Chains, report: OnProblem) -> Mapping[str, Any]:
        if kind.in_files:
            return _chain_files(layout, kind.place(method), chains, report)
        return parse_pairs(batches(kind.place(method), report), chains, report)

    if not layout.files_of(CHAINS):
        found.append(Problem("chains.tsv", None, "the file is missing.", "Add a table with chain, sequence and dssp."))
    elif chains is None:
        chains = _attempt(read_chains, found)
    tables = in_threads(lambda name: _attempt(partial(read_method, name), found), methods)
    by_name = {method.name: method for method in tables if method}
    if settings:
        found += [*study_problems(settings, set(layout.methods)), *_misnamed(layout, settings)]
    if found or settings is None or chains is None:
        order = {file: position for position, file in enumerate(layout.paths)}
        raise InputError(sorted(found, key=lambda problem: (order.get(problem.file, -1), problem.line or 0)))
    return Snapshot(folder, layout, _read_only(settings), chains, MappingProxyType(by_name), {})


def _chain_files(layout: Layout, name: str, chains: Chains, report: OnProblem) -> Mapping[str, Path]:
    files = layout.chain_files(name)
    for chain in files.keys() - chains.numbers.keys():
        remedy = "Name the file for its chain's id, case included; or add the chain, or remove the file."
        report(Problem(files[chain], None, f"there is no chain {quoted(chain)}.", remedy))
    return MappingProxyType({chain: layout.paths[file] for chain, file in files.items()})


def _misnamed(layout: Layout, settings: Settings) -> Iterator[Problem]:
    """Names of methods that clash, or that name none."""
    spelled = {name.casefold(): name for name in layout.methods}
    for name in dict.fromkeys([*settings.methods, *layout.methods]):
        if (other := spelled.get(name.casefold(), name)) != name:
            place = f"[methods.{name}]" if name in settings.methods else f"the files of {name}"
            cause = f"{place} would not apply to the method {other}."
            yield Problem(SETTINGS_FILE, None, cause, "Spell both names in the same letter case.")
    for name in sorted({about.runs_of for run, about in settings.methods.items() if run in layout.methods} - {""}):
        if other := spelled.get(name.casefold(), ""):
            cause = f"{quoted(name)} has runs, but there are also predictions under the name {other}."
            yield Problem(SETTINGS_FILE, None, cause, "Add all its predictions as runs, with --run, or use two names.")
        spelled[name.casefold()] = name
    for name in set(layout.names_in(TRAINING)).difference(layout.methods):
        file = layout.files_of(f"{TRAINING}/{name}")[0]
        yield Problem(file, None, f"there is no method {quoted(name)}.", "Name the file for its method, or remove it.")


def _read_only(value: Any) -> Any:
    """Settings, or a part of them, with mappings that cannot be changed."""
    if isinstance(value, Section):
        return type(value)(**_read_only(msgspec.structs.asdict(value)))
    return MappingProxyType({key: _read_only(item) for key, item in value.items()}) if type(value) is dict else value


def _attempt(read: Callable[[OnProblem], Result], problems: list[Problem]) -> Result | None:
    """Read one file, adding its problems; None if one of them ended the reading."""
    count = itertools.count(1)

    def report(problem: Problem) -> None:
        problems.append(problem)
        if next(count) == limits.PROBLEMS:
            cause = f"the check stopped after {limits.PROBLEMS:,} problems in this file."
            raise InputError.at(problem.file, problem.line, cause, "Mend these, and check again.")

    try:
        return read(report)
    except InputError as error:
        problems += error.problems
        return None
