"""How well a model's own confidence foretells which of its residues are right."""

import numpy as np
from numpy.typing import ArrayLike

from sitegen.common.arrays import Floats, Integers, ratio

RIGHT_RESIDUE = 60  # Cα lDDT


class Ranked:
    """Residues by the rank of their confidence, in consecutive runs such as chains. Any run may be empty."""

    def __init__(self, confidence: Floats, lddt_ca: Floats, lengths: Integers) -> None:
        known = ~np.isnan(confidence) & ~np.isnan(lddt_ca)
        levels, self.ranks = np.unique(confidence[known], return_inverse=True)
        self.levels, self.count = len(levels), len(lengths)
        self.is_right = lddt_ca[known] >= RIGHT_RESIDUE
        self.runs = np.repeat(np.arange(self.count), lengths)[known]

    def areas(self, *, cumulative: bool = False) -> Floats:
        """For each run, the area under the ROC curve; with `cumulative`, of all runs up to it.

        That is the chance that a right residue has a higher confidence than a wrong one, with a tie as half. It is
        undefined where all residues are right, or all wrong.
        """
        if not cumulative:
            right, wrong = self._by_run(self.is_right), self._by_run(~self.is_right)
            return ratio(self._wins_within(), right * wrong)
        areas = np.empty(self.count)
        tallies = np.zeros(2 * self.levels, np.int64)
        bounds = np.searchsorted(self.runs, np.arange(self.count + 1))
        for run in range(self.count):
            span = slice(bounds[run], bounds[run + 1])
            tallies += np.bincount(2 * self.ranks[span] + self.is_right[span], minlength=len(tallies))
            wrong_at, right_at = tallies[::2], tallies[1::2]
            areas[run] = ratio((right_at * _below(wrong_at)).sum(), right_at.sum() * wrong_at.sum())
        return areas

    def _wins_within(self) -> Floats:
        keys = self.runs * self.levels + self.ranks
        wrong = np.sort(keys[~self.is_right])
        below = (np.searchsorted(wrong, keys, "left") + np.searchsorted(wrong, keys, "right")) / 2
        return self._by_run(np.where(self.is_right, below - np.searchsorted(wrong, keys - self.ranks), 0))

    def _by_run(self, weights: ArrayLike) -> Floats:
        return np.bincount(self.runs, np.asarray(weights, float), self.count).astype(np.float64)


def _below(tallies: Integers) -> Floats:
    """For each level, the residues under it, and half of those at it."""
    below: Floats = np.cumsum(tallies) - tallies / 2
    return below
