"""Scoring strings and arrays of secondary structure, at once or batch by batch."""

from collections.abc import Sequence

import pandas as pd

from sitegen.categories.secondary.accumulator import Accumulator as Accumulator
from sitegen.categories.secondary.accumulator import States


def score(
    observed: States,
    predicted: States,
    *,
    states: str | Sequence[str] | None = None,
    mask: "States | None" = None,
    ignore_index: int | None = None,
) -> pd.DataFrame:
    """Every measure of secondary structure, with one row for each predicted chain.

    Each side is a string, a list of strings, or chains by id (a dict or Series, matched by id). `?` marks a residue
    that was not observed.

    Or a side is labels, as an array of (chains, residues) or a list with one row for each chain, and `states` spells
    them: with "HEL", 0 is helix. `predicted` may instead hold a score for each state, on the axis before or after the
    residues. A residue is not scored where its observed label is negative or `ignore_index`, or where `mask` is false.
    A chain with no residue to score gets NaN.
    """
    accumulator = Accumulator(states, ignore_index=ignore_index)
    accumulator.update(observed, predicted, mask=mask)
    return accumulator.per_chain()
