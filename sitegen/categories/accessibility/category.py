"""Solvent accessibility as a category: two-state accuracy, and the correlation of percentages."""

import numpy as np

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
            percent = observed_percent(chains)
            known = ~np.isnan(percent)
            observed, counts = percent[known], run_sums(known, chains.lengths, np.int64)
            scores.residues[chains.span] = counts
            for number, method in enumerate(evaluation.methods):
                given = evaluation.predicted[number, chains.span]
                if not given.any():
                    continue
                predicted, threshold = chains.spread(method.accessibility, 0)[known], buried_below(method)
                right = run_sums((observed < threshold) == (predicted < threshold), counts, np.int32)
                np.copyto(scores.values["q2"][number, chains.span], ratio(100 * right, counts), where=given)
                if not method.two_state_accessibility:
                    correlation = _correlation(observed, predicted.astype(float), counts)
                    np.copyto(scores.values["acc_r"][number, chains.span], correlation, where=given)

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


def _correlation(x: Floats, y: Floats, counts: Integers) -> Floats:
    """Pearson's r for each chain, whose values lie end to end."""
    sums = np.array([run_sums(x, counts), run_sums(y, counts)])
    squares = counts * np.array([run_sums(x * x, counts), run_sums(y * y, counts)])
    spreads = squares - sums**2
    spreads[spreads <= 1e-11 * squares] = 0  # of a constant string, only rounding is left
    return ratio(counts * run_sums(x * y, counts) - sums.prod(axis=0), np.sqrt(spreads.prod(axis=0)))
