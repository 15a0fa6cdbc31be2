"""Batches of rows, from files or from memory, as a snapshot's tables. Each faulty cell is reported."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common import limits
from sitegen.common.arrays import Integers
from sitegen.common.cells import day_comes_first, parse_count, parse_number
from sitegen.common.errors import InputError, Problem, quoted
from sitegen.common.on_disk import moved_to_disk
from sitegen.common.tables import OnProblem, Rows
from sitegen.snapshot.columns import (
    CHAIN_TABLE,
    DATE,
    PAIR_TABLE,
    PREDICTION_TABLE,
    TRAINING_TABLE,
    Fact,
    PerResidue,
    Schema,
)
from sitegen.snapshot.kinds import PAIR, StoredPairs
from sitegen.snapshot.model import Chains, ParsedTable, Predictions, Track
from sitegen.snapshot.residues import UNKNOWN_LENGTH, Values, accessibility_forms, parse_predicted_accessibility
from sitegen.snapshot.settings import SETTINGS_FILE, Method
from sitegen.snapshot.subunits import subunit_lengths

_HIGHEST_PERCENT = 150  # a little over 100 is usual, since programs differ in their maxima

_HIGHEST = float(np.finfo(PAIR["score"]).max)


def parse_chains(batches: Iterable[Rows], file_format: int, report: OnProblem) -> Chains:
    table = _Parser(CHAIN_TABLE, file_format, report)
    for rows in batches:
        table.add(rows, np.full(len(rows.lines), UNKNOWN_LENGTH))
    lengths = table.lengths("sequence")
    for name in CHAIN_TABLE.required(file_format)[1:]:
        for row in sorted(set(np.flatnonzero(table.lengths(name) == 0).tolist()) - table.faulty_rows):
            empty = "observed states" if name == "dssp" else name
            table.fault(row, f"no {empty}.", "Fill the cell in, or remove the row.")
    for row in np.flatnonzero(lengths > limits.CHAIN_LENGTH).tolist():
        cause = f"{lengths[row]:,} residues; the limit is {limits.CHAIN_LENGTH:,}."
        table.fault(row, cause, "Give each chain a row of its own.")
    order = np.array(sorted(range(len(table.ids)), key=table.ids.__getitem__), np.int64)
    ids = tuple(sorted(table.ids))
    facts = table.facts().take(order).set_axis(pd.Index(ids, dtype=object, name="chain"))
    chains = Chains(table.tracks(np.argsort(order), len(ids)), facts, table.own_columns, table.origins(order), ids)
    for number, has, remedy in _contradictions(chains):
        if order[number] not in table.faulty_rows:
            table.fault(order[number], has, remedy)
    return chains


def _contradictions(chains: Chains) -> Iterator[tuple[int, str, str]]:
    if chains.copies.any():
        originals = chains.facts["copy_of"].tolist()
        for number in np.flatnonzero(chains.copies).tolist():
            if chains.copies[chains.numbers.get(originals[number], number)]:
                has = f"the copy_of {quoted(originals[number])}, which is no chain or is itself a copy."
                yield number, has, "Name the chain that is ranked in its place, or empty the cell."
    if len(chains.tracks["states"].values) and np.array_equal(chains.states.offsets, chains.dssp.offsets):
        differing = np.flatnonzero((chains.states.values == ord("?")) != (chains.dssp.values == ord("?")))
        for number in np.unique(chains.dssp.offsets.searchsorted(differing, "right") - 1).tolist():
            yield number, "other residues observed in states than in dssp.", "Write ? at the same positions in both."
    for number in np.flatnonzero(chains.added("subunits").notna() | chains.added("interfaces").notna()).tolist():
        lengths = subunit_lengths(chains.added("subunits").iloc[number] if chains.has_subunits[number] else "")
        if unknown := sorted({name for pair in chains.interfaces(number) for name in pair} - lengths.keys()):
            yield number, f"an interface of {quoted(unknown[0])}, which is none of its subunits.", "Correct the name."
        elif (total := sum(lengths.values())) != len(chains.sequence[number]):
            has = f"subunits of {total:,} residues, but a sequence of {len(chains.sequence[number]):,}."
            yield number, has, "Give the sequences of its chains end to end, in the order of its subunits."


def parse_predictions(
    batches: Iterable[Rows], file_format: int, name: str, about: Method, chains: Chains | None, report: OnProblem
) -> Predictions:
    """Where the chains could not be read, only what needs no chain is checked."""
    table = _Parser(PREDICTION_TABLE, file_format, report)
    numbers = table.add_for_chains(batches, chains)
    facts = table.facts()
    has_states = table.lengths("states") + table.lengths("states8") > 0
    for row in np.flatnonzero(has_states & facts["failure"].notna().to_numpy()).tolist():
        table.fault(row, "both predicted states and a failure.", "Empty one of the two cells.")
    tracks = table.tracks(numbers, len(chains or ()))
    if len(table.forms) > 1:
        cause = "its accessibility is in percent for some chains and in b and e for others."
        report(Problem(table.files[0], None, cause, "Use one form for the whole table."))
    elif "letters" in table.forms and about.buried_below is None:
        remedy = f"Set buried_below, the percent that its program uses, under [methods.{name}] in {SETTINGS_FILE}."
        report(Problem(table.files[0], None, "its b and e cannot be scored without their threshold.", remedy))
    if doubt := _not_in_percent(tracks["accessibility"].values):
        remedy = "Give it in percent of the residue's maximum."
        report(Problem(table.files[0], None, f"its accessibility {doubt}.", remedy))
    order = np.argsort(numbers)
    return Predictions(
        tracks, facts.set_axis(numbers).take(order), table.own_columns, table.origins(order), name, about, chains
    )


def parse_training(batches: Iterable[Rows], chains: Chains | None, report: OnProblem) -> ParsedTable:
    table = _Parser(TRAINING_TABLE, 2, report)
    order = np.argsort(numbers := table.add_for_chains(batches, chains))
    return ParsedTable({}, table.facts().set_axis(numbers).take(order), table.own_columns, table.origins(order))


def _not_in_percent(values: NDArray[Any]) -> str | None:
    highest = values.max(initial=0)
    if highest > _HIGHEST_PERCENT:
        return f"reaches {highest:g}, so it seems to be in Å²"
    return "stays within 0 and 1, so it seems to be a fraction" if highest <= 1 and (values % 1).any() else None


class _GrowingTrack:
    """One array that grows in place. Many small ones would leave as much again in holes that are never given back."""

    def __init__(self) -> None:
        self.values: NDArray[Any] = np.empty(0, np.uint8)
        self.lengths: list[Integers] = [np.empty(0, np.int64)]

    def append(self, batch: Values) -> None:
        self.values, start = self.values.astype(np.result_type(self.values, batch.values), copy=False), len(self.values)
        self.values.resize(start + len(batch.values), refcheck=False)
        self.values[start:] = batch.values
        self.lengths.append(batch.lengths)


class _Parser:
    """Parses residues batch by batch, so that their text is never held whole, and the facts at the end."""

    def __init__(self, schema: Schema, file_format: int, report: OnProblem) -> None:
        self.schema, self.columns, self.report = schema, schema.in_format(file_format), report
        self.ids: list[str] = []
        self.files: list[str] = []
        self.lines: list[int] = []
        self.first_rows: dict[str, int] = {}
        self.values: dict[str, _GrowingTrack] = {
            name: _GrowingTrack() for name, column in schema.columns.items() if isinstance(column, PerResidue)
        }
        self.texts: dict[str, list[str]] = {}
        self.forms: set[str] = set()
        self.faulty_rows: set[int] = set()

    def add_for_chains(self, batches: Iterable[Rows], chains: Chains | None) -> Integers:
        """Returns each row's chain number, or -1."""
        known = chains.numbers if chains else {}
        lengths = np.append(chains.sequence.lengths if chains else [], 0).astype(np.int64)
        lengths[lengths == 0] = UNKNOWN_LENGTH
        numbers: list[int] = []
        for rows in batches:
            numbers += (found := [known.get(cell.strip(), -1) for cell in rows.columns["chain"]])
            self.add(rows, lengths[found])
        placed = np.array(numbers, np.int64)
        for row in np.flatnonzero(placed < 0).tolist():
            if chains is not None and self.ids[row]:
                remedy = "Spell its id exactly as there, case included; or add the chain, or remove this row."
                self.fault(row, "no row in chains.tsv: it is an unknown chain.", remedy)
        return placed

    def add(self, rows: Rows, expected: Integers) -> None:
        start, count = len(self.ids), len(rows.lines)
        self._add_ids(rows)
        for name, track in self.values.items():
            if isinstance(column := self.columns.get(name), PerResidue) and name in rows.columns:
                track.append(
                    column.parse(rows.columns[name], expected, lambda row, *why: self.fault(start + row, *why))
                )
                if column.parse is parse_predicted_accessibility:
                    self.forms |= accessibility_forms(rows.columns[name])
            else:
                track.append(Values(np.empty(0, np.uint8), np.zeros(count, np.int64)))
            if name == "sequence":
                expected = np.where(track.lengths[-1] > 0, track.lengths[-1], UNKNOWN_LENGTH)
        for name in {**self.texts, **rows.columns}:
            if name != "chain" and not isinstance(self.columns.get(name), PerResidue):
                if name not in self.texts:
                    self.texts[name] = [""] * start
                self.texts[name] += map(str.strip, rows.columns.get(name, [""] * count))

    def _add_ids(self, rows: Rows) -> None:
        start = len(self.ids)
        self.ids += map(str.strip, rows.columns["chain"])
        self.files += [rows.file] * len(rows.lines)
        self.lines += rows.lines
        if len(self.ids) > limits.CHAINS:
            cause = f"the table is longer than the limit of {limits.CHAINS:,} rows."
            raise InputError.at(rows.file, None, cause, "Split the data.")
        for row, chain in enumerate(self.ids[start:], start):
            if not chain or len(chain) > limits.ID_LENGTH or not chain.isprintable():
                remedy = f"Give each row an id of 1 to {limits.ID_LENGTH} visible characters."
                self._problem(row, f"the chain id {quoted(chain)} cannot be used.", remedy)
            elif (first := self.first_rows.setdefault(chain, row)) != row:
                elsewhere = "" if self.files[first] == rows.file else f" of {self.files[first]}"
                cause = f"chain {chain} is a duplicate of line {self.lines[first]}{elsewhere}."
                self._problem(row, cause, "Remove one of the rows, or correct its id.")

    def _problem(self, row: int, cause: str, remedy: str) -> None:
        self.report(Problem(self.files[row], self.lines[row] or None, cause, remedy))

    def fault(self, row: int, has: str, remedy: str) -> None:
        self.faulty_rows.add(row)
        chain = self.ids[row] if self.ids[row].isprintable() else quoted(self.ids[row])
        self._problem(row, f"chain {chain[: limits.ID_LENGTH]} has {has}", remedy)

    def lengths(self, name: str) -> Integers:
        return np.concatenate(self.values[name].lengths)

    def tracks(self, numbers: Integers, chains: int) -> MappingProxyType[str, Track]:
        """In the order of the chains' numbers; rows numbered -1 are left out."""
        tracks = {name: self._track(name, numbers, chains) for name in list(self.values)}
        moved = zip(tracks.items(), moved_to_disk([track.values for track in tracks.values()]), strict=True)
        return MappingProxyType({name: Track(values, one.offsets, one.in_letters) for (name, one), values in moved})

    def _track(self, name: str, numbers: Integers, chains: int) -> Track:
        lengths, values = self.lengths(name), self.values.pop(name).values
        rows = np.flatnonzero((numbers >= 0) & (lengths > 0))
        rows = rows[np.unique(numbers[rows], return_index=True)[1]]
        if len(rows) < np.count_nonzero(lengths) or (np.diff(rows) < 0).any():
            values = Track(values, np.cumsum(np.append(0, lengths))).take(rows).values
        placed = np.zeros(chains + 1, np.int64)
        placed[numbers[rows] + 1] = lengths[rows]
        return Track(values, np.cumsum(placed), name == "accessibility" and "letters" in self.forms)

    def origins(self, order: Integers) -> pd.DataFrame:
        files = pd.Categorical(np.array(self.files, object))
        return pd.DataFrame({"file": files[order], "line": np.array(self.lines, np.int32)[order]})

    @property
    def own_columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.texts if name not in self.columns)

    def facts(self) -> pd.DataFrame:
        """The declared columns, typed, then the user's own as text."""
        typed = {
            name: self._fact(name, column)
            for name, column in self.columns.items()
            if isinstance(column, Fact) and (column.format == 1 or name in self.texts)
        }
        return pd.DataFrame(typed | {name: pd.Series(self.texts[name], dtype=object) for name in self.own_columns})

    def _fact(self, name: str, fact: Fact) -> "pd.Series[Any]":
        if not self.texts.get(name):
            return pd.Series(
                pd.Series([None], dtype=fact.dtype).array.repeat(len(self.ids)), dtype=fact.dtype, copy=False
            )
        # Whether 03/04/2001 starts with the day is told by its own file, since parts come from different hands.
        sizes = Counter(self.files).values() if fact is DATE else [len(self.ids)]
        spans = pairwise(accumulate(sizes, initial=0))
        return pd.concat([self._parsed(name, fact, *span) for span in spans], ignore_index=True)

    def _parsed(self, name: str, fact: Fact, start: int, stop: int) -> "pd.Series[Any]":
        codes, distinct = pd.factorize(np.array(self.texts[name][start:stop], object))
        options = {"day_first": day_comes_first(distinct)} if fact is DATE else {}
        values: list[Any] = []
        remedies: dict[int, str] = {}
        for code, text in enumerate(distinct):
            try:
                values.append(fact.value(text, **options))
            except ValueError as error:
                values.append(None)
                remedies[code] = str(error)
        for row in np.flatnonzero(np.isin(codes, list(remedies))).tolist():
            self.fault(start + row, f"{quoted(distinct[codes[row]])} in the column {name}.", remedies[codes[row]])
        return pd.Series(values, dtype=fact.dtype).take(codes)


def parse_pairs(batches: Iterable[Rows], chains: Chains, report: OnProblem) -> dict[str, StoredPairs]:
    """Each chain's pairs, in the order of their rows."""
    lengths = np.append(chains.sequence.lengths, 0)  # the last is that of an unknown chain
    found: dict[str, list[StoredPairs]] = defaultdict(list)
    for rows in batches:
        chain, i, j, score = (rows.columns[name] for name in PAIR_TABLE.always_required)
        codes, spellings = pd.factorize(np.array(chain, object))
        numbers = np.array([chains.numbers.get(spelling.strip(), -1) for spelling in spellings])[codes]
        first, second = _numbers(i, int, parse_count), _numbers(j, int, parse_count)
        scores, last = _numbers(score, float, parse_number), lengths[numbers]
        fits = (first != second) & (np.minimum(first, second) >= 1) & (np.maximum(first, second) <= last)
        is_sound = fits & (np.abs(scores) <= _HIGHEST)
        for row in np.flatnonzero(~is_sound).tolist():
            if not last[row]:
                remedy = "Spell the chain's id exactly as in chains.tsv."
            elif not fits[row]:
                remedy = f"Give two different positions, as whole numbers from 1 to {last[row]}."
            else:
                remedy = f"Write a number such as 0.85 as its score, of at most {_HIGHEST:.0e}."
            pair = " ".join(cells[row].strip() for cells in (i, j, score))
            cause = f"the pair {quoted(pair)} of chain {quoted(chain[row].strip())} cannot be used."
            report(Problem(rows.file, rows.lines[row], cause, remedy))
        kept = np.flatnonzero(is_sound)[np.argsort(numbers[is_sound], kind="stable")]
        pairs = np.empty(len(kept), PAIR)
        pairs["i"], pairs["j"], pairs["score"] = first[kept], second[kept], scores[kept]
        present, starts = np.unique(numbers[kept], return_index=True)
        for number, run in zip(present.tolist(), np.split(pairs, starts)[1:], strict=True):
            found[chains.ids[number]].append(run)
    return {chain: runs[0] if len(runs) == 1 else np.concatenate(runs) for chain, runs in found.items()}


def _numbers(cells: Sequence[str], plain: Callable[[str], float], parse: Callable[[str], float]) -> NDArray[np.float64]:
    """By the `plain` and quick function, or else as people type them. NaN stands for what is no number."""
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(plain, cells), float, len(cells))
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        with suppress(ValueError):
            values[row] = parse(cell.strip())
    return values
