"""What is particular to secondary structure."""

from collections.abc import Mapping

import numpy as np

from sitegen.categories.accessibility.category import Accessibility
from sitegen.categories.secondary.catalogue import CONFUSION_COLUMNS, MEASURES, PAPER_MEASURES
from sitegen.categories.secondary.measures import pooled_measures
from sitegen.categories.secondary.scoring import StateScores, score_states, scored_residues, scoring_context
from sitegen.common.arrays import Flags, Floats
from sitegen.ranking.evaluation import Category, Evaluation, Scorable
from sitegen.snapshot.model import Chains, Predictions


class Secondary(Category):
    name = "secondary"
    title = "Secondary structure"
    question = "Which residues form helices, strands and loops?"
    achievement = "{} of residues right"
    measures = (*MEASURES.values(), *Accessibility.measures)  # as in the papers' tables, Q2 stands beside Q3
    in_tables = PAPER_MEASURES
    in_brief = ("q3", "sov", "bad")
    counts = CONFUSION_COLUMNS
    counts_file = "confusion"
    is_default = True

    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        return method.states.present

    def scorable(self, evaluation: Evaluation) -> Scorable:
        residues = scored_residues(evaluation.snapshot.chains)
        return Scorable(residues, evaluation.predicted & (residues > 0))

    def context(self, evaluation: Evaluation) -> Mapping[str, Flags]:
        return scoring_context(evaluation)

    def score(self, evaluation: Evaluation) -> StateScores:
        scores, exposure = score_states(evaluation), evaluation.evaluations[Accessibility.name].scores
        for name, values in exposure.values.items():
            np.copyto(scores.values[name], values, where=evaluation.scorable.predictions)
        scores.conditions = exposure.conditions
        return scores

    def pool(self, counts: Mapping[str, Floats]) -> dict[str, Floats]:
        matrix = np.array([counts[name] for name in CONFUSION_COLUMNS])
        return pooled_measures(matrix.reshape(3, 3, *matrix.shape[1:]))
