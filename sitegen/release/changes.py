"""What differs between two snapshots: settings, targets, methods, scores and ranks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from sitegen.categories import evaluate
from sitegen.common.csv_text import DECIMALS
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.evaluations import Evaluations
from sitegen.snapshot.kinds import KINDS, TRACKS, unpacked
from sitegen.snapshot.model import Chains, Predictions, Snapshot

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


def changes_between(before: Snapshot, after: Snapshot) -> Changes:
    old, new = evaluate(before), evaluate(after)
    common = pd.Index(sorted(set(before.chains.ids) & set(after.chains.ids)), dtype=object)
    names = dict.fromkeys(one.category.name for one in (*old.present, *new.present))
    scores = [table for name in names for table in _scores(old[name], new[name], common)]
    changed = pd.concat(scores) if scores else pd.DataFrame(columns=["chain", "method", "measure", "before", "after"])
    methods = _methods(before, after, _predicted(old), _predicted(new), common)
    return Changes(
        settings=pd.DataFrame(_settings(before, after), columns=["setting", "before", "after"], dtype=object),
        chains=pd.DataFrame(_chains(before.chains, after.chains, common), columns=["chain", "change", "columns"]),
        methods=pd.DataFrame(methods, columns=["method", "change", "added", "removed", "changed"]),
        scores=changed.drop_duplicates().sort_values(["chain", "method"], kind="stable", ignore_index=True),
        ranks=pd.concat([_ranks(old[name], new[name]) for name in names], ignore_index=True),
    )


def _settings(before: Snapshot, after: Snapshot) -> list[tuple[str, Any, Any]]:
    old, new = (dict(_flat(msgspec.to_builtins(side.settings, enc_hook=dict))) for side in (before, after))
    return [(key, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]


def _flat(values: Mapping[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{start}{key}.")
        elif value not in ("", None, (), []):
            yield start + key, value


def _other_facts(before: pd.DataFrame, after: pd.DataFrame, common: "pd.Index[str]") -> pd.DataFrame:
    """Which cells differ, of two tables by target. A cell that a table lacks is empty."""
    columns = before.columns.union(after.columns, sort=False)
    old, new = (side.astype(object).reindex(common, columns=columns) for side in (before, after))
    return old.where(old.notna(), "") != new.where(new.notna(), "")


def _other_values(
    before: Mapping[str, Any], after: Mapping[str, Any], common: "pd.Index[str]", content: Callable[[Any], bytes]
) -> list[bool]:
    """For which targets the content of two values differs."""

    def content_of(value: Any) -> bytes | None:
        try:
            return None if value is None else content(value)
        except ValueError:  # a damaged file; scoring says so, if it is needed
            return bytes(value.read_bytes())

    return [content_of(before.get(target)) != content_of(after.get(target)) for target in common]


def _chains(before: Chains, after: Chains, common: "pd.Index[str]") -> Iterator[tuple[str, str, str]]:
    def cells(side: Chains, name: str) -> dict[str, object]:
        track = side.tracks[name]
        return {side.ids[number]: {name: track[number]} for number in np.flatnonzero(track.present).tolist()}

    differs = _other_facts(before.facts, after.facts, common)
    for at, name in enumerate(before.tracks):
        differs.insert(at, name, _other_values(cells(before, name), cells(after, name), common, TRACKS.content))
    differs["structure"] = _other_values(before.structures, after.structures, common, unpacked)
    for chain, row in differs[differs.any(axis=1)].iterrows():
        yield str(chain), "changed", " ".join(row.index[row])
    for change, side in (("removed", before), ("added", after)):
        yield from ((chain, change, "") for chain in side.ids if chain not in common)


def _predicted(evaluations: Evaluations) -> pd.DataFrame:
    """By target and method: whether any category has a prediction."""
    flags = np.any([one.predicted for one in evaluations.values()], axis=0)
    return pd.DataFrame(flags.T, list(evaluations.snapshot.chains.ids), list(evaluations.snapshot.methods))


def _methods(
    before: Snapshot, after: Snapshot, was: pd.DataFrame, is_now: pd.DataFrame, common: "pd.Index[str]"
) -> Iterator[tuple[str, str, int, int, int]]:
    def facts(method: Predictions, chains: Chains) -> pd.DataFrame:
        return method.facts.rename(index=chains.ids.__getitem__)

    for name in {**before.methods, **after.methods}:
        had, has = (int(side[name].sum()) if name in side else 0 for side in (was, is_now))
        old, new = before.methods.get(name), after.methods.get(name)
        if not old or not new:
            yield name, "added" if new else "removed", has, had, 0
            continue
        differs = _other_facts(facts(old, before.chains), facts(new, after.chains), common).any(axis=1)
        for kind in KINDS:
            differs |= np.array(_other_values(old.of(kind), new.of(kind), common, kind.content), bool)
        both = int((was[name][common] & is_now[name][common]).sum())
        changed = int((differs & (was[name][common] == is_now[name][common])).sum())  # a failure can change too
        if changed or not had == has == both:
            yield name, "changed", has - both, had - both, changed


def _scores(old: Evaluation, new: Evaluation, common: "pd.Index[str]") -> Iterator[pd.DataFrame]:
    methods = pd.Index(old.scores.methods).intersection(pd.Index(new.scores.methods), sort=False)
    cells = [
        np.ix_(pd.Index(one.scores.methods).get_indexer(methods), pd.Index(one.snapshot.chains.ids).get_indexer(common))
        for one in (old, new)
    ]
    both = old.scores.covered[cells[0]] & new.scores.covered[cells[1]]
    for measure in old.scores.values if both.any() else ():
        before, after = old.scores.values[measure][cells[0]], new.scores.values[measure][cells[1]]
        differs = both & ~np.isclose(before, after, rtol=0, atol=_TOLERANCE, equal_nan=True)
        method, chain = np.nonzero(differs)
        names = {"chain": common[chain], "method": methods[method], "measure": measure}
        yield pd.DataFrame({**names, "before": before[differs], "after": after[differs]})


def _headline(evaluation: Evaluation) -> pd.DataFrame:
    """By method: its rank, and the chief measures."""
    headline, chief = evaluation.category.headline, evaluation.category.brief[:2]
    columns = ["rank", "chains", *(measure.name for measure in chief)]
    if ranking := evaluation.quick_headline([headline, *(one for one in chief if one is not headline)]):
        return ranking.table.set_index("method")[columns].astype(float).round(DECIMALS)
    return pd.DataFrame(columns=columns, dtype=float)


def _ranks(before: Evaluation, after: Evaluation) -> pd.DataFrame:
    old, new = _headline(before), _headline(after)
    methods = new.index.union(old.index, sort=False)
    old, new = old.reindex(methods), new.reindex(methods)
    differs = ~np.isclose(old, new, rtol=0, atol=_TOLERANCE, equal_nan=True).all(axis=1)
    table = pd.DataFrame(
        {f"{name}_{when}": side[name] for name in old for when, side in (("before", old), ("after", new))}
    )
    table = table.loc[np.asarray(differs), :].astype(dict.fromkeys(table.columns[:4], "Int64"))
    return table.rename_axis("method").reset_index().assign(category=before.category.name)
