"""Solvent accessibility: two-state accuracy, and the correlation of percentages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Codes, Floats, Integers, ratio, run_sums
from sitegen.common.sequences import MAXIMUM_AREA

BURIED_BELOW = 16.0

_MAXIMUM_BY_LETTER = np.array([MAXIMUM_AREA.get(chr(letter), MAXIMUM_AREA["X"]) for letter in range(256)], float)


def relative_accessibility(area: NDArray[Any], sequence: Codes) -> Floats:
    # Rounded, so that the error of a stored float32 cannot carry a residue across a threshold.
    percent: Floats = np.round(100 * area.astype(float) / _MAXIMUM_BY_LETTER.take(sequence), 4)
    return np.minimum(percent, 100)


class Exposure:
    """A block's observed percentages, NaN where unknown. Made once, and compared with each method."""

    def __init__(self, percent: Floats, lengths: Integers) -> None:
        known = ~np.isnan(percent)
        self._known = slice(None) if known.all() else known
        self._percent = percent[self._known]
        self.counts = run_sums(known, lengths, np.int64)
        self._sum, self._spread = self._moments(self._percent)

    def _moments(self, values: Floats) -> tuple[Floats, Floats]:
        total, squares = run_sums(values, self.counts), self.counts * run_sums(values * values, self.counts)
        spread = squares - total**2
        return total, np.where(spread > 1e-11 * squares, spread, 0)  # of a constant string, only rounding is left

    def q2(self, predicted: NDArray[Any], buried_below: float) -> Floats:
        same = (self._percent < buried_below) == (predicted[self._known] < buried_below)
        return ratio(100 * run_sums(same, self.counts, np.int32), self.counts)

    def correlation(self, predicted: NDArray[Any]) -> Floats:
        values = predicted[self._known].astype(float)
        total, spread = self._moments(values)
        covariation = self.counts * run_sums(values * self._percent, self.counts) - total * self._sum
        return ratio(covariation, np.sqrt(spread * self._spread))
