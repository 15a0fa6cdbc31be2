"""A snapshot cut down to some of its chains and methods."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from sitegen.common.arrays import Integers
from sitegen.snapshot.model import Chains, Predictions, Snapshot

Value = TypeVar("Value")


def subset_of(snapshot: Snapshot, numbers: Integers, methods: Iterable[str]) -> Snapshot:
    """For scoring. `numbers` are in rising order."""
    whole = snapshot.chains
    ids = tuple(whole.ids[number] for number in numbers.tolist())
    chains = replace(
        whole,
        tracks={name: track.take(numbers) for name, track in whole.tracks.items()},
        _facts=whole._facts.take(numbers),
        origins=whole.origins.take(numbers),
        ids=ids,
        structures=_of(ids, whole.structures),
    )
    chosen = {name: _predictions(snapshot.methods[name], chains, numbers) for name in methods}
    return replace(snapshot, chains=chains, methods=chosen, seal=None)


def _predictions(whole: Predictions, chains: Chains, numbers: Integers) -> Predictions:
    rows = whole._facts.index.get_indexer(pd.Index(numbers))
    given = np.flatnonzero(rows >= 0)
    method = replace(
        whole,
        tracks={name: track.take(numbers) for name, track in whole.tracks.items()},
        _facts=whole._facts.take(rows[given]).set_axis(given),
        origins=whole.origins.take(rows[given]),
        chains=chains,
        placed={kind: _of(chains.ids, values) for kind, values in whole.placed.items()},
        training_table=None,
    )
    vars(method)["eight_states"] = whole.eight_states.take(numbers)  # which is decided for a table as a whole
    return method


def _of(ids: Iterable[str], by_chain: Mapping[str, Value]) -> dict[str, Value]:
    return {chain: by_chain[chain] for chain in ids if chain in by_chain} if by_chain else {}
