"""Scores of chains that arrive in batches, as in a training loop."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sitegen.categories.secondary import measures
from sitegen.categories.secondary.array_input import BatchReader
from sitegen.categories.secondary.catalogue import CONFUSION_COLUMNS, MEASURES
from sitegen.categories.secondary.measures import ObservedSegments, StateComparison
from sitegen.categories.secondary.states import EIGHT_LETTERS, EIGHT_STATES, STATES, has_eight, s_may_be_strand
from sitegen.common.arrays import Integers, block_bounds, ratio
from sitegen.common.errors import SitegenError

States: TypeAlias = "str | Sequence[Any] | Mapping[Any, Any] | pd.Series[Any] | ArrayLike"
_Arrays = dict[str, NDArray[Any]]  # the last axis of each is the chain


class Accumulator:
    """Scores batch after batch, with results that do not depend on how the chains were batched.

    `states` spells the labels: with "HEL" or ["H", "E", "L"], 0 is helix. Observed labels that are negative, or equal
    `ignore_index`, are not scored. Accumulators can be pickled, and added with `+` or `sum`.
    """

    def __init__(self, states: str | Sequence[str] | None = None, *, ignore_index: int | None = None) -> None:
        self._reader = BatchReader(states, ignore_index)
        self.reset()

    def reset(self) -> None:
        """Forget all chains, as between two epochs."""
        # The letters are kept, since only all chains together show whether there are eight states.
        self._observed, self._predicted = bytearray(), bytearray()
        self._lengths: list[int] = []
        self._ids: list[Any] = []
        self._scores: _Arrays = {}

    def update(
        self,
        observed: States,
        predicted: States,
        *,
        mask: "States | None" = None,
        ids: Iterable[Any] | None = None,
    ) -> None:
        """Add a batch, in any form that `score` takes. Only residues where `mask` is true are scored.

        With `ids`, a chain that comes twice, as from a distributed sampler, counts once.
        """
        if isinstance(observed, Mapping | pd.Series) and isinstance(predicted, Mapping | pd.Series):
            if ids is not None:
                raise SitegenError("These chains come by id already. Leave out `ids`.")
            ids = list(predicted.keys())
            observed, predicted = _in_order(observed, ids), _in_order(predicted, ids)
            mask = _in_order(mask, ids) if isinstance(mask, Mapping | pd.Series) else mask
        names = None if ids is None else list(ids.tolist() if hasattr(ids, "tolist") else ids)
        self._add(*self._reader.read(_listed(observed), _listed(predicted), _listed(mask), names), names or [])

    def __len__(self) -> int:
        return len(self._lengths)

    def __add__(self, other: "Accumulator") -> Self:
        if not isinstance(other, Accumulator):
            return NotImplemented
        if self._reader.order != other._reader.order:
            raise SitegenError("The two accumulators have different `states`, so they cannot be added.")
        total = type(self)(self._reader.states, ignore_index=self._reader.ignore_index)
        for part in (self, other):
            total._add(part._observed, part._predicted, part._lengths, part._ids)
        return total

    def __radd__(self, other: int) -> Self:
        """So that `sum` can start from 0."""
        return self + type(self)(self._reader.states) if other == 0 else NotImplemented

    def per_chain(self) -> pd.DataFrame:
        """A row for each chain, in the order given: its scored residues, every measure, and its confusion counts."""
        arrays = self._arrays()
        counts = arrays["confusion"].reshape(9, -1).astype(np.int64)
        columns = {"residues": counts.sum(axis=0)} | {name: arrays[name] for name in MEASURES}
        index = pd.Index(list(dict.fromkeys(self._ids)), tupleize_cols=False) if self._ids else None
        return pd.DataFrame(columns | dict(zip(CONFUSION_COLUMNS, counts, strict=True)), index)

    def summary(self) -> dict[str, float]:
        """Each measure over all chains, averaged or pooled as on a site; `q3_pooled` and `q8_pooled` among them."""
        arrays = self._arrays()
        residues = arrays["confusion"].sum(axis=(0, 1))
        pooled = measures.pooled_measures(arrays["confusion"].sum(axis=-1))
        eight = arrays["confusion8"].sum(axis=-1) if "confusion8" in arrays else np.zeros((8, 8))
        pooled["q8"] = ratio(100 * np.trace(eight), eight.sum())
        summary: dict[str, float] = {"chains": int(np.count_nonzero(residues)), "residues": int(residues.sum())}
        for name, measure in MEASURES.items():
            defined = np.sort(arrays[name][~np.isnan(arrays[name])])  # so that the chains' order moves no digit
            summary[name] = float(pooled[name] if measure.averaged == "pooled" else ratio(defined.sum(), len(defined)))
            if measure.averaged == "mean" and name in pooled:
                summary[f"{name}_pooled"] = float(pooled[name])
        return summary

    def per_state(self, states: int = 3) -> pd.DataFrame:
        """Precision, recall and F1 in percent of each of 3 or 8 states, over all residues."""
        confusion = self._arrays().get({3: "confusion", 8: "confusion8"}.get(states, ""))
        if confusion is None:
            raise SitegenError("Ask for 3 states, or for 8 if both the observed and the predicted are in eight.")
        matrix = confusion.sum(axis=-1).astype(np.int64)
        right, seen, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        columns: _Arrays = {
            "observed": seen,
            "predicted": called,
            "precision": ratio(100 * right, called),
            "recall": ratio(100 * right, seen),
            "f1": ratio(200 * right, seen + called),
        }
        return pd.DataFrame(columns, pd.Index(list(STATES if states == 3 else EIGHT_LETTERS), name="state"))

    def _add(
        self, observed: bytes | bytearray, predicted: bytes | bytearray, lengths: list[int], ids: list[Any]
    ) -> None:
        if len(self._ids) + len(ids) not in (0, len(self) + len(lengths)):
            raise SitegenError("Give ids with every batch, or with none.")
        self._observed += observed
        self._predicted += predicted
        self._lengths += lengths
        self._ids += ids

    def _arrays(self) -> _Arrays:
        """The scores of all chains, with a repeated id's only once."""
        arrays = self._scores = self._with_new_chains()
        first_rows: dict[Any, int] = {}
        firsts = [first_rows.setdefault(name, row) for row, name in enumerate(self._ids)]
        if len(first_rows) == len(self._ids):
            return arrays
        differs = (arrays["confusion"] != arrays["confusion"][..., firsts]).any(axis=(0, 1))
        if differs.any():
            name = self._ids[differs.argmax()]
            raise SitegenError(f"Chain {name} came twice, with different states. Give each its own id.")
        return {name: values[..., list(first_rows.values())] for name, values in arrays.items()}

    def _with_new_chains(self) -> _Arrays:
        """Earlier chains are scored again only once: when eight states first show."""
        seen, called, order = self._observed.decode(), self._predicted.decode(), self._reader.order
        is_unclear = s_may_be_strand(seen, is_predicted=False) or s_may_be_strand(called, is_predicted=True)
        if is_unclear and "S" not in order:
            raise SitegenError(
                "There is a state S and no E, so S may be strand or bend. "
                'Pass states="HSC" if it is strand, or states="HGIEBTSC" if it is DSSP\'s bend.'
            )
        in_eight = has_eight(order) or (has_eight(seen) and has_eight(called))
        parts = [self._scores] if self._scores and in_eight == ("confusion8" in self._scores) else []
        scored = len(self._scores["q3"]) if parts else 0
        offsets = np.cumsum([0, *self._lengths])[scored:]
        for first, last in list(block_bounds(offsets - offsets[0])) or [(0, 0)]:  # blocks fit the processor's cache
            block, lengths = slice(offsets[first], offsets[last]), np.diff(offsets[first : last + 1])
            parts.append(_score(seen[block], called[block], lengths, in_eight=in_eight))
        return {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}


def _score(seen: str, called: str, lengths: Integers, *, in_eight: bool) -> _Arrays:
    observed, predicted = (np.frombuffer(letters.encode(), np.uint8) for letters in (seen, called))
    three = StateComparison(ObservedSegments(observed, lengths), predicted)
    scores = measures.three_state_measures(three) | {"confusion": three.confusion}
    if not in_eight:
        return scores | dict.fromkeys(("q8", "sov8"), np.full(len(lengths), np.nan))
    eight = StateComparison(ObservedSegments(observed, lengths, reduction=EIGHT_STATES), predicted)
    q8, sov8 = eight.accuracy_and_sov()
    return scores | {"q8": q8, "sov8": sov8, "confusion8": eight.confusion}


def _in_order(chains: "Mapping[Any, Any] | pd.Series[Any]", ids: list[Any]) -> list[Any]:
    by_id = dict(chains.items())
    if len(by_id) < len(chains):
        raise SitegenError("A chain id occurs twice. Give each chain an id of its own, or pass lists.")
    if unknown := [chain for chain in ids if chain not in by_id]:
        raise SitegenError(f"Chain {unknown[0]} was predicted but is not among the observed chains, or has no mask.")
    return [by_id[chain] for chain in ids]


def _listed(chains: Any) -> Any:
    if isinstance(chains, Mapping):
        raise SitegenError("Give both the observed and the predicted states by chain id, or neither.")
    if isinstance(chains, np.ndarray) and chains.dtype.kind in "UOT":  # of strings, or of rows of unequal length
        return np.ma.filled(chains, "?").tolist()
    return chains.tolist() if isinstance(chains, pd.Series | pd.Index | pd.api.extensions.ExtensionArray) else chains
