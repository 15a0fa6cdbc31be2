"""Batches of rows, from files or from memory, as a snapshot's tables. Each faulty cell is reported."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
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
from sitegen.snapshot.columns import DATE, SCHEMAS, Fact, PerResidue, PredictedAccessibility, parse_numbers
from sitegen.snapshot.kinds import PAIR, StoredPairs
from sitegen.snapshot.layout import CHAINS, PREDICTIONS, TRAINING
from sitegen.snapshot.model import Chains, ParsedTable, Predictions, Track
from sitegen.snapshot.settings import SETTINGS_FILE, Method
from sitegen.snapshot.subunits import subunit_lengths

_HIGHEST_PERCENT = 150  # a little over 100 is usual, since programs differ in their maxima
_HIGHEST_SCORE = float(np.finfo(PAIR["score"]).max)


def parse_chains(batches: Iterable[Rows], file_format: int, report: OnProblem) -> Chains:
    table = _Parser(CHAINS, file_format, report)
    for rows in batches:
        table.add(rows, np.zeros(len(rows.lines), np.int64))
    for name in table.schema.required(file_format)[1:]:
        for row, length in enumerate(table.lengths[name]):
            if not length and row not in table.faulty_rows:
                empty = "observed states" if name == "dssp" else name
                table.fault(row, f"no {empty}.", "Fill the cell in, or remove the row.")
            elif length > limits.CHAIN_LENGTH and name == "sequence":
                has = f"{length:,} residues; the limit is {limits.CHAIN_LENGTH:,}."
                table.fault(row, has, "Give each chain a row of its own.")
    order = np.array(sorted(range(len(table.ids)), key=table.ids.__getitem__), np.int64)
    ids, parsed = tuple(sorted(table.ids)), table.finish(np.argsort(order), len(order))
    facts = parsed.facts.set_axis(pd.Index(ids, dtype=object, name="chain"))
    chains = Chains(parsed.tracks, facts, parsed.own_columns, parsed.origins, ids)
    for number, has, remedy in _contradictions(chains):
        if order[number] not in table.faulty_rows:
            table.fault(order[number], has, remedy)
    return chains


def _contradictions(chains: Chains) -> Iterator[tuple[int, str, str]]:
    """Cells that do not fit one another: the chain's number, what it has, and the remedy."""
    for number, original in zip(np.flatnonzero(chains.copies).tolist(), chains.added("copy_of").dropna(), strict=True):
        if chains.copies[chains.numbers.get(original, number)]:
            has = f"the copy_of {quoted(original)}, which is no chain or is itself a copy."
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
    table = _Parser(PREDICTIONS, file_format, report)
    numbers = table.add_for_chains(batches, chains)
    parsed = table.finish(numbers, len(chains or ()))
    for row in np.argsort(numbers)[parsed.facts["failure"].notna()].tolist():
        if table.lengths["states"][row] or table.lengths["states8"][row]:
            table.fault(row, "both predicted states and a failure.", "Empty one of the two cells.")
    if len(table.forms) > 1:
        cause = "its accessibility is in percent for some chains and in b and e for others."
        report(Problem(table.files[0], None, cause, "Use one form for the whole table."))
    elif "letters" in table.forms and about.buried_below is None:
        remedy = f"Set buried_below, the percent that its program uses, under [methods.{name}] in {SETTINGS_FILE}."
        report(Problem(table.files[0], None, "its b and e cannot be scored without their threshold.", remedy))
    values = parsed.tracks["accessibility"].values
    if (highest := values.max(initial=0)) > _HIGHEST_PERCENT or (highest <= 1 and (values % 1).any()):
        cause = f"its accessibility reaches {highest:g}, so it seems to be {'in Å²' if highest > 1 else 'a fraction'}."
        report(Problem(table.files[0], None, cause, "Give it in percent of the residue's maximum."))
    return Predictions(parsed.tracks, parsed.facts, parsed.own_columns, parsed.origins, name, about, chains)


def parse_training(batches: Iterable[Rows], chains: Chains | None, report: OnProblem) -> ParsedTable:
    table = _Parser(TRAINING, 2, report)
    return table.finish(table.add_for_chains(batches, chains), len(chains or ()))


def _extended(values: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    """Grown in place. Many small arrays would leave as much again in holes that are never given back."""
    values, start = values.astype(np.result_type(values, more), copy=False), len(values)
    values.resize(start + len(more), refcheck=False)
    values[start:] = more
    return values


class _Parser:
    """Parses residues batch by batch, so that their text is never held whole, and the facts at the end."""

    def __init__(self, table: str, file_format: int, report: OnProblem) -> None:
        self.schema, self.columns, self.report = SCHEMAS[table], SCHEMAS[table].in_format(file_format), report
        self.ids: list[str] = []
        self.files: list[str] = []
        self.lines: list[int] = []
        self.first_rows: dict[str, int] = {}
        per_residue = [name for name, column in self.schema.columns.items() if isinstance(column, PerResidue)]
        self.values = {name: np.empty(0, np.uint8) for name in per_residue}
        self.lengths: dict[str, list[int]] = {name: [] for name in per_residue}
        self.texts: dict[str, list[str]] = {}
        self.forms: set[str] = set()
        self.faulty_rows: set[int] = set()

    def add_for_chains(self, batches: Iterable[Rows], chains: Chains | None) -> Integers:
        """Returns each row's chain number, or -1."""
        known = chains.numbers if chains else {}
        lengths = np.append(chains.sequence.lengths if chains else [], 0).astype(np.int64)
        numbers: list[int] = []
        for rows in batches:
            numbers += (found := [known.get(cell.strip(), -1) for cell in rows.columns["chain"]])
            self.add(rows, lengths[found])
        for row, number in enumerate(numbers):
            if number < 0 and chains is not None and self.ids[row]:
                remedy = "Spell its id exactly as there, case included; or add the chain, or remove this row."
                self.fault(row, "no row in chains.tsv: it is an unknown chain.", remedy)
        return np.array(numbers, np.int64)

    def add(self, rows: Rows, expected: Integers) -> None:
        start, count = len(self.ids), len(rows.lines)
        self._add_ids(rows)
        for name, lengths in self.lengths.items():
            if not isinstance(column := self.columns.get(name), PerResidue) or name not in rows.columns:
                lengths += [0] * count
                continue
            batch = column.parse(rows.columns[name], expected, lambda row, *why: self.fault(start + row, *why))
            self.values[name] = _extended(self.values[name], batch.values)
            lengths += batch.lengths.tolist()
            if isinstance(column, PredictedAccessibility):
                self.forms |= column.forms(rows.columns[name])
            elif name == "sequence":
                expected = batch.lengths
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

    def finish(self, numbers: Integers, chains: int) -> ParsedTable:
        """The rows in the order of their chains' `numbers`. One that is numbered -1 has no residues."""
        order, own = np.argsort(numbers), tuple(name for name in self.texts if name not in self.columns)
        facts = {
            name: self._fact(name, column)
            for name, column in self.columns.items()
            if isinstance(column, Fact) and (column.format == 1 or name in self.texts)
        }
        facts |= {name: pd.Series(self.texts[name], dtype=object) for name in own}
        files = pd.Categorical(np.array(self.files, object))
        origins = pd.DataFrame({"file": files[order], "line": np.array(self.lines, np.int32)[order]})
        tracks = {name: self._track(name, numbers, chains) for name in self.lengths}
        for name, values in zip(tracks, moved_to_disk([track.values for track in tracks.values()]), strict=True):
            tracks[name] = Track(values, tracks[name].offsets, name == "accessibility" and "letters" in self.forms)
        return ParsedTable(MappingProxyType(tracks), pd.DataFrame(facts).set_axis(numbers).take(order), own, origins)

    def _track(self, name: str, numbers: Integers, chains: int) -> Track:
        by_row = Track.of(self.values.pop(name), np.array(self.lengths[name], np.int64))
        rows = np.flatnonzero((numbers >= 0) & by_row.present)
        rows = rows[np.unique(numbers[rows], return_index=True)[1]]
        lengths = np.zeros(chains, np.int64)
        lengths[numbers[rows]] = by_row.lengths[rows]
        is_in_order = np.array_equal(rows, np.flatnonzero(by_row.present))
        return Track.of(by_row.values if is_in_order else by_row.take(rows).values, lengths)

    def _fact(self, name: str, fact: Fact) -> "pd.Series[Any]":
        """Each distinct cell is parsed once for each file, whose own dates tell whether 03/04 starts with the day."""
        values: list[Any] = [None]
        codes, start = np.zeros(len(self.ids), np.int64), 0
        for size in Counter(self.files).values() if name in self.texts else ():
            in_file, distinct = pd.factorize(np.array(self.texts[name][start : start + size], object))
            codes[start : start + size] = in_file + len(values)
            options = {"day_first": day_comes_first(distinct)} if fact is DATE else {}
            for code, cell in enumerate(distinct):
                try:
                    values.append(fact.value(cell, **options))
                except ValueError as error:
                    values.append(None)
                    for row in np.flatnonzero(in_file == code).tolist():
                        self.fault(start + row, f"{quoted(cell)} in the column {name}.", str(error))
            start += size
        return pd.Series(values, dtype=fact.dtype).take(codes).reset_index(drop=True)


def parse_pairs(batches: Iterable[Rows], chains: Chains, report: OnProblem) -> dict[str, StoredPairs]:
    """Each chain's pairs, in the order of their rows."""
    lengths = np.append(chains.sequence.lengths, 0)  # the last is that of an unknown chain
    found: dict[str, list[StoredPairs]] = defaultdict(list)
    for rows in batches:
        chain, i, j, score = (rows.columns[name] for name in ("chain", "i", "j", "score"))
        codes, spellings = pd.factorize(np.array(chain, object))
        numbers = np.array([chains.numbers.get(spelling.strip(), -1) for spelling in spellings])[codes]
        first, second = parse_numbers(i, int, parse_count), parse_numbers(j, int, parse_count)
        scores, last = parse_numbers(score, float, parse_number), lengths[numbers]
        fits = (first != second) & (np.minimum(first, second) >= 1) & (np.maximum(first, second) <= last)
        is_sound = fits & (np.abs(scores) <= _HIGHEST_SCORE)
        for row in np.flatnonzero(~is_sound).tolist():
            if not last[row]:
                remedy = "Spell the chain's id exactly as in chains.tsv."
            elif not fits[row]:
                remedy = f"Give two different positions, as whole numbers from 1 to {last[row]}."
            else:
                remedy = f"Write a number such as 0.85 as its score, of at most {_HIGHEST_SCORE:.0e}."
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
