"""Solvent accessibility as a category: two-state accuracy, and the correlation of percentages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers, ratio, run_sums
from sitegen.common.sequences import MAXIMUM_AREA
from sitegen.ranking.category import Category
from sitegen.ranking.chain_range import ChainRange, for_each_range
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.model import Chains, Predictions

BURIED_BELOW = 16.0

_MAXIMUM_BY_LETTER = np.array([MAXIMUM_AREA.get(chr(letter), MAXIMUM_AREA["X"]) for letter in range(256)], float)


class Accessibility(Category):
    name = "accessibility"
    title = "Solvent accessibility"
    question = "Which residues are buried in the protein, and which are exposed to water?"
    achievement = "{} of residues right as buried or exposed"
    measures = (
        Measure(
            "q2",
            "Q_2",
            "Residues rightly called buried or exposed. Buried is under 16%, or under a two-state method's own "
            "threshold.",
            r"100 \frac{\text{residues rightly called}}{\text{residues of known accessibility}}",
            sparse=True,
            condition="buried_below",
        ),
        Measure(
            "acc_r",
            "r_acc",
            "Pearson's correlation of a chain's observed and predicted relative accessibilities.",
            r"\frac{\text{cov}(x, y)}{\sigma_x \sigma_y}",
            unit="",
            decimals=2,
        ),
    )

    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        return method.accessibility.present

    def score(self, evaluation: Evaluation) -> Scores:
        scores = evaluation.blank_scores(np.zeros(len(evaluation.snapshot.chains), np.int64))
        scores.conditions["buried_below"] = np.array([buried_below(method) for method in evaluation.methods], float)

        def score_range(chains: ChainRange) -> None:
            exposure = Exposure(observed_percent(chains), chains.lengths)
            scores.residues[chains.span] = exposure.counts
            for number, method in enumerate(evaluation.methods):
                given = evaluation.predicted[number, chains.span]
                if not given.any():
                    continue
                percent = chains.spread(method.accessibility, 0)
                values = {"q2": exposure.q2(percent, buried_below(method))}
                if not method.two_state_accessibility:
                    values["acc_r"] = exposure.correlation(percent)
                for name, column in values.items():
                    np.copyto(scores.values[name][number, chains.span], column, where=given)

        if evaluation.has_predictions:
            list(for_each_range(evaluation.snapshot.chains, score_range))
        return scores


def buried_below(method: Predictions) -> float:
    """The threshold at which a method is scored."""
    if method.two_state_accessibility and method.about.buried_below:
        return method.about.buried_below
    return BURIED_BELOW


def observed_percent(chains: ChainRange) -> Floats:
    """NaN where the area is unknown, or where the chain's states say that the residue was not observed."""
    areas = chains.spread(chains.chains.accessibility, np.nan).astype(float)
    maxima = _MAXIMUM_BY_LETTER.take(chains.values_in(chains.chains.sequence))
    # Rounded, so that the error of a stored float32 cannot carry a residue across a threshold.
    percent: Floats = np.minimum(np.round(100 * areas / maxima, 4), 100)
    unobserved = chains.values_in(chains.chains.dssp) == ord("?")
    if unobserved.any():
        has_states = run_sums(unobserved, chains.lengths, np.int32) < chains.lengths
        percent[unobserved & np.repeat(has_states, chains.lengths)] = np.nan
    return percent


class Exposure:
    """The observed percentages of a range of chains, NaN where unknown. Made once, and compared with each method."""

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
