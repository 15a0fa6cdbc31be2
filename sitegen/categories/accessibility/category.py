"""What is particular to solvent accessibility."""

import numpy as np

from sitegen.categories.accessibility.measures import BURIED_BELOW, Exposure, relative_accessibility
from sitegen.common.arrays import Flags, Floats, run_sums
from sitegen.ranking.chain_range import ChainRange, for_each_range
from sitegen.ranking.evaluation import Category, Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.model import Chains, Predictions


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
    areas = chains.spread(chains.chains.accessibility, np.nan)
    percent = relative_accessibility(areas, chains.values_in(chains.chains.sequence))
    unobserved = chains.values_in(chains.chains.dssp) == ord("?")
    if unobserved.any():
        has_states = run_sums(unobserved, chains.lengths, np.int32) < chains.lengths
        percent[unobserved & np.repeat(has_states, chains.lengths)] = np.nan
    return percent
