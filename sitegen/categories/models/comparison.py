"""Every measure of one model against its structure."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sitegen.categories.models.atoms import CA, PLACES, Chain
from sitegen.categories.models.clashes import clashing
from sitegen.categories.models.lddt import DistanceTest
from sitegen.categories.models.superposition import superpose
from sitegen.common.arrays import Floats

EQUIVALENT_CUTOFF = 3.5  # Å
RIGHT_FOLD = 30  # percent of equivalent residues


class Comparison(NamedTuple):
    values: dict[str, float]  # by measure
    lddt: Floats  # by position, with NaN where there is nothing to say
    lddt_ca: Floats
    motion: Floats  # of the TM-score's superposition


class Target:
    """An observed structure with at least one Cα, made ready once for all its models."""

    def __init__(self, structure: Chain) -> None:
        self.structure = structure
        self.alphas = structure.positions[:, CA]
        self.observed = ~np.isnan(self.alphas[:, 0])
        self.residues = int(self.observed.sum())
        self.atoms = structure.present & self.observed[:, None]
        self.is_trace = np.count_nonzero(self.atoms) == self.residues

    @cached_property
    def all_atoms(self) -> DistanceTest:
        return DistanceTest(self.structure, self.atoms)

    @cached_property
    def _alpha_carbons(self) -> DistanceTest:
        return DistanceTest(self.structure, self.atoms & (np.arange(PLACES) == CA))

    def compare(self, model: Chain) -> Comparison:
        alpha_distances = self._alpha_carbons.of(model)
        distances = alpha_distances if self.is_trace else self.all_atoms.of(model)
        common = self.observed & ~np.isnan(model.positions[:, CA, 0])
        best = superpose(self.alphas[common], model.positions[common, CA], self.residues)
        percent = {cutoff: 100 * count / self.residues for cutoff, count in best.within.items()}
        values = {
            "lddt": distances.pooled,
            "lddt_ca": alpha_distances.pooled,
            "tm": best.tm / self.residues,
            "gdt_ts": math.fsum(percent[cutoff] for cutoff in (1, 2, 4, 8)) / 4,
            "gdt_ha": math.fsum(percent[cutoff] for cutoff in (0.5, 1, 2, 4)) / 4,
            "maxsub": best.maxsub / self.residues,
            "equivalent": percent[EQUIVALENT_CUTOFF],
            "fold_correct": 100.0 if percent[EQUIVALENT_CUTOFF] >= RIGHT_FOLD else 0.0,
            "rmsd": best.rmsd,
            "coverage": 100 * np.count_nonzero(common) / self.residues,
            "clashing": clashing(model),
        }
        return Comparison(values, distances.by_residue, alpha_distances.by_residue, best.motion)
