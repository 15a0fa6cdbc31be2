"""What differs between two snapshots: settings, targets, methods, scores and ranks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from sitegen.categories import evaluate
from sitegen.common.arrays import Integers
from sitegen.common.csv_text import DECIMALS
from sitegen.common.on_disk import Spill
from sitegen.ranking.evaluation import Evaluation
from sitegen.snapshot.kinds import KINDS, TRACKS, unpacked
from sitegen.snapshot.model import Chains, ParsedTable, Predictions, Snapshot

_TOLERANCE = 10.0 ** -(DECIMALS + 2)


@dataclass(frozen=True, eq=False)
class Changes:
    """From an earlier snapshot to a later one. Each table has only the rows that differ."""

    settings: pd.DataFrame  # setting, before, after
    chains: pd.DataFrame  # chain, change (added, removed or changed), columns
    methods: pd.DataFrame  # method, change, and how many of its predictions were added, removed and changed
    scores: pd.DataFrame  # chain, method, measure, before, after: of the predictions that both snapshots have
    ranks: pd.DataFrame  # method; the headline's rank, chains and chief measures, before and after; category

    def __bool__(self) -> bool:
        return any(len(getattr(self, table.name)) for table in fields(self))


class Outline:
    """As much of a snapshot as comparing needs, so that two large ones are never in memory together.

    Its data are hashes, one for each target, which are 0 where there is nothing.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        chains, evaluations, spill = snapshot.chains, evaluate(snapshot), Spill()
        self.settings = dict(_flat(msgspec.to_builtins(snapshot.settings, enc_hook=dict)))
        self.ids = chains.ids
        self.columns = _chain_hashes(chains)
        self.methods = {name: _method_hashes(method, chains) for name, method in snapshot.methods.items()}
        predicted = np.any([one.predicted for one in evaluations.values()], axis=0)
        self.predicted = dict(zip(evaluations.snapshot.methods, predicted, strict=True))  # with a row for runs
        self.results = {one.category.name: _Results(one, spill) for one in evaluations.present}


class _Results:
    """A category's scores, and its headline with the chief measures."""

    def __init__(self, evaluation: Evaluation, spill: Spill) -> None:
        scores, category = evaluation.scores, evaluation.category
        self.methods, self.covered = scores.methods, scores.covered
        self.values = {name: spill.keep(values, values.nbytes) for name, values in scores.values.items()}
        columns = ["rank", "chains", *(measure.name for measure in category.brief[:2])]
        self.ranks = pd.DataFrame(columns=columns, dtype=float)
        measures = [category.headline, *(one for one in category.brief[:2] if one is not category.headline)]
        if ranking := evaluation.quick_headline(measures):
            self.ranks = ranking.table.set_index("method")[columns].astype(float).round(DECIMALS)


def _flat(values: Mapping[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{start}{key}.")
        elif value not in ("", None, (), []):
            yield start + key, value


def _chain_hashes(chains: Chains) -> dict[str, Integers]:
    """By column."""
    columns = {}
    for name, track in chains.tracks.items():
        cells = {chains.ids[number]: {name: track[number]} for number in np.flatnonzero(track.present).tolist()}
        columns[name] = _hashed(cells, chains, TRACKS.content)
    columns |= _fact_hashes(chains, np.arange(len(chains)), len(chains))
    return columns | {"structure": _hashed(chains.structures, chains, unpacked)}


def _method_hashes(method: Predictions, chains: Chains) -> Integers:
    columns = _fact_hashes(method, method.facts.index.to_numpy(), len(chains))
    columns |= {f"{kind.folder}/": _hashed(method.of(kind), chains, kind.content) for kind in KINDS}
    combined: Integers = np.sum([hashes * (hash(name) | 1) for name, hashes in columns.items()], axis=0)
    return combined


def _fact_hashes(table: ParsedTable, targets: Integers, size: int) -> dict[str, Integers]:
    """By column. `targets` has the number of each row's target."""
    columns = {}
    for name, cells in table.facts.items():
        filled = (cells.notna() & (cells.astype(object) != "")).to_numpy()
        hashes = columns[str(name)] = np.zeros(size, np.int64)
        hashes[targets[filled]] = pd.util.hash_pandas_object(cells[filled], index=False).to_numpy().view(np.int64)
    return columns


def _hashed(by_id: Mapping[str, Any], chains: Chains, content: Callable[[Any], bytes]) -> Integers:
    hashes = np.zeros(len(chains), np.int64)
    for target, value in by_id.items():
        try:
            hashes[chains.numbers[target]] = hash(content(value))
        except ValueError:  # a damaged file; scoring says so, if it is needed
            hashes[chains.numbers[target]] = hash(value.read_bytes())
    return hashes


def changes_between(before: Outline, after: Outline) -> Changes:
    sides = {name: (before.results.get(name), after.results.get(name)) for name in before.results | after.results}
    common = sorted(set(before.ids) & set(after.ids))
    rows = tuple(pd.Index(side.ids).get_indexer(pd.Index(common)) for side in (before, after))
    ids = np.array(common, object)
    scores = [table for old, new in sides.values() if old and new for table in _scores(old, new, ids, rows)]
    changed = pd.concat(scores) if scores else pd.DataFrame(columns=["chain", "method", "measure", "before", "after"])
    methods = pd.DataFrame(_methods(before, after, rows), columns=["method", "change", "added", "removed", "changed"])
    settings = [(key, before.settings.get(key), after.settings.get(key)) for key in before.settings | after.settings]
    return Changes(
        settings=pd.DataFrame(
            [row for row in settings if row[1] != row[2]], columns=["setting", "before", "after"], dtype=object
        ),
        chains=pd.DataFrame(_chains(before, after, common, rows), columns=["chain", "change", "columns"]),
        methods=methods,
        scores=changed.drop_duplicates().sort_values(["chain", "method"], kind="stable", ignore_index=True),
        ranks=pd.concat([_ranks(name, *side) for name, side in sides.items()], ignore_index=True),
    )


def _chains(
    before: Outline, after: Outline, common: list[str], rows: Sequence[Integers]
) -> Iterator[tuple[str, str, str]]:
    def hashes(side: Outline, column: str, numbers: Integers) -> Integers:
        return side.columns[column][numbers] if column in side.columns else np.zeros_like(numbers)

    differing = {
        name: hashes(before, name, rows[0]) != hashes(after, name, rows[1]) for name in before.columns | after.columns
    }
    for row in np.flatnonzero(np.any(list(differing.values()), axis=0)):
        yield common[row], "changed", " ".join(name for name, differs in differing.items() if differs[row])
    for change, side in (("removed", before), ("added", after)):
        yield from ((chain, change, "") for chain in sorted(set(side.ids).difference(common)))


def _methods(before: Outline, after: Outline, rows: Sequence[Integers]) -> Iterator[tuple[str, str, int, int, int]]:
    for name in before.methods | after.methods:
        had, has = (int(np.sum(side.predicted.get(name, 0))) for side in (before, after))
        if name not in before.methods or name not in after.methods:
            yield name, "added" if name in after.methods else "removed", has, had, 0
            continue
        was, is_now = before.predicted[name][rows[0]], after.predicted[name][rows[1]]
        both = int((was & is_now).sum())
        differs = before.methods[name][rows[0]] != after.methods[name][rows[1]]
        changed = int((differs & (was == is_now)).sum())  # a failure can change too
        if changed or not had == has == both:
            yield name, "changed", has - both, had - both, changed


def _scores(old: _Results, new: _Results, common: Any, rows: Sequence[Integers]) -> Iterator[pd.DataFrame]:
    methods = [name for name in old.methods if name in new.methods]
    cells = [
        np.ix_(np.array([one.methods.index(name) for name in methods], np.int64), chains)
        for one, chains in zip((old, new), rows, strict=True)
    ]
    both = old.covered[cells[0]] & new.covered[cells[1]]
    for measure in old.values:
        before, after = old.values[measure].get()[cells[0]], new.values[measure].get()[cells[1]]
        differs = both & ~np.isclose(before, after, rtol=0, atol=_TOLERANCE, equal_nan=True)
        method, chain = np.nonzero(differs)
        names = {"chain": common[chain], "method": np.array(methods, object)[method], "measure": measure}
        yield pd.DataFrame({**names, "before": before[differs], "after": after[differs]})


def _ranks(category: str, before: _Results | None, after: _Results | None) -> pd.DataFrame:
    none = next(side.ranks for side in (before, after) if side).iloc[:0]
    old, new, columns = before.ranks if before else none, after.ranks if after else none, none.columns
    methods = new.index.union(old.index, sort=False)
    old, new = old.reindex(methods), new.reindex(methods)
    differs = ~np.isclose(old, new, rtol=0, atol=_TOLERANCE, equal_nan=True).all(axis=1)
    table = pd.DataFrame(
        {f"{name}_{when}": side[name] for name in columns for when, side in (("before", old), ("after", new))}
    )
    whole = dict.fromkeys(table.columns[:4], "Int64")
    return table.loc[np.asarray(differs), :].astype(whole).rename_axis("method").reset_index().assign(category=category)
