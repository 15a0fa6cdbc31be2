"""Scoring matrices of predicted contacts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sitegen.categories.contacts.measures import LONGEST_CHAIN, NAMES, ContactMap, distances_between
from sitegen.categories.contacts.pairs import filled_side_up, upper_triangle
from sitegen.categories.contacts.score_direction import holds_distances
from sitegen.categories.contacts.shortlist import best_of
from sitegen.common.arrays import Flags, from_tensor
from sitegen.common.errors import SitegenError

_COUNTS = ["residues", "long_contacts"]
# Å between consecutive residues. Below are nanometres and maps of 0 and 1; above, picometres and maps of 0 and 255.
_LEAST_STEP, _LONGEST_STEP = 1.2, 20


def score_contacts(observed: ArrayLike, predicted: ArrayLike, *, mask: ArrayLike | None = None) -> pd.DataFrame:
    """Every measure of contact prediction, with one row for each chain.

    `predicted` is an (L, L) matrix in which a higher score is a surer contact. `observed` is the coordinates of each
    residue's Cβ (Cα for glycine) in Å, (L, 3), or the distances between them, (L, L). `mask` is false for padding and
    for residues that were not observed; NaN in `observed` says the same.

    For a batch, give each a first axis of chains, or make it a list. A chain that is wholly masked gets NaN.
    """
    chains = _by_chain(predicted)
    if len(chains) and _array(chains[0]).ndim < 2:
        chains, truths, masks = [chains], [observed], [mask]
    else:
        truths, masks = _by_chain(observed), [None] * len(chains) if mask is None else _by_chain(mask)
    if not len(chains) == len(truths) == len(masks):
        raise SitegenError(f"{len(chains)} chains were predicted. Give as many observed chains, and as many masks.")
    rows = []
    for number, (truth, scores, flags) in enumerate(zip(truths, chains, masks, strict=True)):
        try:
            rows.append(_score_matrix(_array(truth), _array(scores), None if flags is None else _array(flags)))
        except ValueError as error:
            raise SitegenError(f"In chain {number}, {error}") from None
    values = np.array(rows, np.float64).reshape(len(rows), len(_COUNTS) + len(NAMES))
    columns = dict(zip([*_COUNTS, *NAMES], values.T, strict=True))
    return pd.DataFrame(columns | {name: columns[name].astype(np.int64) for name in _COUNTS})


def _by_chain(values: Any) -> Any:
    return values if isinstance(values, Sequence) else np.atleast_1d(_array(values))


def _array(values: Any) -> NDArray[Any]:
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(from_tensor(values))
    except (ValueError, TypeError, RuntimeError) as error:
        raise SitegenError(f"An argument is not an array ({error}). Give arrays of numbers.") from None
    if array.dtype.kind not in "fiub":
        raise SitegenError(f"An argument holds values of the type {array.dtype}. Give arrays of numbers.")
    return array


def _score_matrix(observed: NDArray[Any], predicted: NDArray[Any], mask: NDArray[Any] | None) -> list[float]:
    """L, the number of long-range contacts, and the measures. Raises ValueError with the cause and the remedy."""
    size = len(predicted) if predicted.ndim else 0
    if predicted.shape != (size, size) or size > LONGEST_CHAIN:
        raise ValueError(
            f"the prediction has the shape {predicted.shape}. "
            f"Give a score for each pair, as a square matrix of up to {LONGEST_CHAIN:,} residues."
        )
    if observed.shape not in ((size, 3), (size, size)):
        raise ValueError(
            f"the observed array has the shape {observed.shape}. "
            f"Give Cβ coordinates, ({size}, 3), or their distances, ({size}, {size}), for the predicted residues."
        )
    if mask is not None and (mask.shape != (size,) or not ((mask == 0) | (mask == 1)).all()):
        raise ValueError(f"the mask is not {size} values of true or false. Give one for each residue.")
    truth = _contact_map(observed, np.ones(size, bool) if mask is None else mask.astype(bool))
    end = int(np.flatnonzero(truth.observed).max(initial=-1)) + 1  # padding costs nothing
    scores = filled_side_up(predicted[:end, :end])
    if holds_distances(scores):
        raise ValueError("the prediction holds distances. Negate them, so that the nearest pairs score highest.")
    best = best_of(upper_triangle(end, lambda start, stop: scores[start:stop]), truth.observed)
    return [truth.residues, int(truth.contacts[0]), *truth.score(best)[0]]


def _contact_map(observed: NDArray[Any], mask: Flags) -> ContactMap:
    if observed.shape[1] == 3:
        present = mask & np.isfinite(observed).all(axis=1)
        distances = distances_between(observed.astype(np.float64))
    else:
        is_known = observed >= 0
        np.fill_diagonal(is_known, False)
        present = mask & is_known[:, mask].any(axis=1)
        kept = np.ix_(present, present) if not present.all() else ...
        is_symmetric = np.allclose(observed[kept], observed[kept].T, rtol=0.02, atol=0.05, equal_nan=True)
        if np.count_nonzero(is_known[kept]) < present.sum() * (present.sum() - 1) or not is_symmetric:
            raise ValueError("the observed distances have holes or are not symmetric. Give those of all pairs.")

        def distances(i: Any, j: Any) -> Any:
            return np.nan_to_num(observed[i, j].clip(0).astype(np.float64), copy=False, posinf=np.inf)

    positions = np.flatnonzero(present)
    steps = distances(positions[:-1], positions[1:])
    if (is_next := (np.diff(positions) == 1) & (steps > 0)).any():
        step = np.median(steps[is_next])
        if not _LEAST_STEP <= step <= _LONGEST_STEP:
            raise ValueError(
                f"consecutive residues are {step:.3g} apart, too {'near' if step < _LEAST_STEP else 'far'}. "
                "Give coordinates or distances in Å, not a contact map."
            )
    if (steps == 0).any():
        raise ValueError("two residues are in the same place. If they are padding, pass a mask or fill them with NaN.")
    return ContactMap(present, distances)
