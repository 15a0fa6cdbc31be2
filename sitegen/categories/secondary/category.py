"""What is particular to secondary structure."""

from collections.abc import Mapping

import numpy as np

from sitegen.categories.accessibility.category import Accessibility
from sitegen.categories.secondary.catalogue import CONFUSION_COLUMNS, MEASURES, PAPER_MEASURES
from sitegen.categories.secondary.measures import pooled_measures
from sitegen.categories.secondary.scoring import StateScores, score_states
from sitegen.categories.secondary.states import UNOBSERVED, has_eight
from sitegen.common.arrays import Flags, Floats, Integers, run_sums
from sitegen.ranking.category import Category, Scorable
from sitegen.ranking.chain_range import ChainRange, for_each_range
from sitegen.ranking.evaluation import Evaluation
from sitegen.snapshot.model import Chains, Predictions


class Secondary(Category):
    name = "secondary"
    title = "Secondary structure"
    question = "Which residues form helices, strands and loops?"
    achievement = "{} of residues right"
    measures = (*MEASURES.values(), *Accessibility.measures)  # as in the papers' tables, Q2 is shown with Q3
    in_tables = PAPER_MEASURES
    in_brief = ("q3", "sov", "bad")
    counts = CONFUSION_COLUMNS
    counts_file = "confusion"
    is_default = True

    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        return method.states.present

    def scorable(self, evaluation: Evaluation) -> Scorable:
        def count(part: ChainRange) -> Integers:
            return run_sums(part.values_in(part.chains.states) != UNOBSERVED, part.lengths, np.int32)

        residues = np.concatenate([np.empty(0, np.int64), *for_each_range(evaluation.snapshot.chains, count)])
        return Scorable(residues, evaluation.predicted & (residues > 0))

    def context(self, evaluation: Evaluation) -> Mapping[str, Flags]:
        """Whether the chains are given in eight states, and which predictions the findings need details of."""
        in_headline = np.zeros(evaluation.shape, bool)
        for number in evaluation.headline_methods if evaluation.evaluations.detailed else ():
            for row in (number, *evaluation.runs_of(number)):
                in_headline[row, evaluation.headline_chains] = True
        in_eight = has_eight(evaluation.snapshot.chains.dssp.values.tobytes().decode())
        return {"in_eight": np.array(in_eight), "in_headline": in_headline}

    def score(self, evaluation: Evaluation) -> StateScores:
        scores, exposure = score_states(evaluation), evaluation.evaluations[Accessibility.name].scores
        for name, values in exposure.values.items():
            np.copyto(scores.values[name], values, where=evaluation.scorable.predictions)
        scores.conditions = exposure.conditions
        return scores

    def pool(self, counts: Mapping[str, Floats]) -> dict[str, Floats]:
        matrix = np.array([counts[name] for name in CONFUSION_COLUMNS])
        return pooled_measures(matrix.reshape(3, 3, *matrix.shape[1:]))
