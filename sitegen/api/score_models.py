"""Scoring 3D models that are given as arrays."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sitegen.categories.models.arrays import AtomLayout, ModelPairs, pairs_of
from sitegen.categories.models.atoms import Chain
from sitegen.categories.models.comparison import Target
from sitegen.common.arrays import Floats
from sitegen.common.parallel import in_threads, usable_cores

Result = TypeVar("Result")

_MEASURES = "lddt lddt_ca tm gdt_ts gdt_ha maxsub equivalent fold_correct rmsd coverage clashing"
_COLUMNS = pd.Index(["residues", *_MEASURES.split()])


def score_models(
    observed: ArrayLike,
    predicted: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    predicted_mask: ArrayLike | None = None,
    atoms: str | Sequence[str] | None = None,
    sequence: ArrayLike | None = None,
) -> pd.DataFrame:
    """lDDT, TM-score, GDT and the other measures of a 3D model, with one row for each model.

    Both hold Cα coordinates in Å, (residues, 3), with the same residue in the same row. A batch is (models, residues,
    3), (items, samples, residues, 3) or a list of arrays; one structure may serve all models, or an item's samples.
    For more atoms, (residues, atoms, 3), name them with `atoms`: "atom14", "atom37", or a list such as ["N", "CA",
    "C", "O"]. Side chains also need `sequence`, as letters or as AlphaFold's `aatype`.

    `mask` is true for the residues, or atoms, that were observed; the others, and padding, are ignored. An item of a
    batch that is wholly masked gets NaN. `predicted_mask` is true for what the model has; the rest counts against it.
    """
    pairs = pairs_of(observed, predicted, mask, predicted_mask, AtomLayout.named(atoms), sequence)
    rows = _for_each(pairs, _measures)
    table = pd.DataFrame(np.array(rows), None, _COLUMNS.view())
    if len(pairs.shape) == 2:
        table.index = pd.MultiIndex.from_product([range(size) for size in pairs.shape], names=["item", "sample"])
    table.isetitem(0, np.array([row[0] for row in rows]))  # as whole numbers
    return table


def residue_lddt(
    observed: ArrayLike,
    predicted: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    predicted_mask: ArrayLike | None = None,
    atoms: str | Sequence[str] | None = None,
    sequence: ArrayLike | None = None,
) -> Floats:
    """Each residue's lDDT, from 0 to 100, over the atoms given: (residues), after the axes of a batch.

    The arguments are those of `score_models`. A residue that was not observed, and padding, is NaN.
    """
    pairs = pairs_of(observed, predicted, mask, predicted_mask, AtomLayout.named(atoms), sequence)
    rows = _for_each(pairs, _lddt_by_residue)
    block = np.full((len(rows), max(map(len, rows))), np.nan)
    for padded, row in zip(block, rows, strict=True):
        padded[: len(row)] = row
    return block.reshape(*pairs.shape, -1)


def _measures(target: Target, model: Chain) -> list[float]:
    values = target.compare(model).values if target.residues else {}
    return [target.residues, *(values.get(name, math.nan) for name in _MEASURES.split())]


def _lddt_by_residue(target: Target, model: Chain) -> Floats:
    return target.all_atoms.of(model).by_residue if target.residues else np.full(len(model.letters), np.nan)


def _for_each(pairs: ModelPairs, measure: Callable[[Target, Chain], Result]) -> list[Result]:
    targets = map(Target, pairs.structures)
    both = ((target, model) for target, models in zip(targets, pairs.models, strict=True) for model in models)
    return list(in_threads(lambda pair: measure(*pair), both, min(usable_cores(), math.prod(pairs.shape))))
