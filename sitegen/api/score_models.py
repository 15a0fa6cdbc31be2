"""Scoring 3D models that are given as arrays."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sitegen.categories.models.arrays import AtomLayout, ModelPairs, pairs_of
from sitegen.categories.models.atoms import Chain
from sitegen.categories.models.comparison import MEASURES, Target
from sitegen.common.arrays import Floats
from sitegen.common.cores import on_all_cores

Result = TypeVar("Result")

_COLUMNS = pd.Index(["residues", *MEASURES])


def score_models(
    observed: ArrayLike,
    predicted: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    predicted_mask: ArrayLike | None = None,
    atoms: str | Sequence[str] | None = None,
    sequence: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """lDDT, TM-score, GDT and the other measures of a 3D model, with one row for each model.

    Both hold Cα coordinates in Å, (residues, 3), with the same residue in the same row. A batch is (models, residues,
    3) or a list of arrays; one structure may serve a whole batch of models. For more atoms, (residues, atoms, 3), name
    them with `atoms`: "atom14", "atom37", or a list such as ["N", "CA", "C", "O"]. Side chains also need `sequence`.

    `mask` is true for the residues, or atoms, that were observed; the others, and padding, are ignored.
    `predicted_mask` is true for those that the model has; the others count against it.
    """
    pairs = pairs_of(observed, predicted, mask, predicted_mask, AtomLayout.named(atoms), sequence)
    rows = _for_each(pairs, lambda target, model: (target.residues, target.compare(model).values))
    table = pd.DataFrame(
        np.array([[residues, *map(values.get, MEASURES)] for residues, values in rows]), None, _COLUMNS.view()
    )
    table.isetitem(0, np.array([residues for residues, _ in rows]))  # as whole numbers
    return table


def residue_lddt(
    observed: ArrayLike,
    predicted: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    predicted_mask: ArrayLike | None = None,
    atoms: str | Sequence[str] | None = None,
    sequence: str | Sequence[str] | None = None,
) -> Floats:
    """Each residue's lDDT, from 0 to 100, over the atoms given: (residues), or (models, residues) for a batch.

    The arguments are those of `score_models`. A residue that was not observed, and padding, is NaN.
    """
    pairs = pairs_of(observed, predicted, mask, predicted_mask, AtomLayout.named(atoms), sequence)
    rows = _for_each(pairs, lambda target, model: target.all_atoms.of(model).by_residue)
    block = np.full((len(rows), max(map(len, rows))), np.nan)
    for padded, row in zip(block, rows, strict=True):
        padded[: len(row)] = row
    return block if pairs.is_batch else block[0]


def _for_each(pairs: ModelPairs, measure: Callable[[Target, Chain], Result]) -> list[Result]:
    if len(pairs.structures) == 1:
        target = Target(pairs.structures[0])
        return list(on_all_cores(lambda model: measure(target, model), pairs.models))
    both = list(zip(pairs.structures, pairs.models, strict=True))
    return list(on_all_cores(lambda pair: measure(Target(pair[0]), pair[1]), both))
