"""What is particular to fold recognition and to comparative modelling. They differ in their chains and headline."""

from typing import TYPE_CHECKING

import numpy as np

from sitegen.categories.models.catalogue import measures_led_by
from sitegen.categories.models.caveats import about_lddt
from sitegen.common.arrays import Flags
from sitegen.ranking.evaluation import HOMOLOGOUS, NOVEL, Category, Evaluation
from sitegen.ranking.scores import Scores
from sitegen.snapshot.model import Chains, Predictions

if TYPE_CHECKING:
    from sitegen.importing.reader import Reader
    from sitegen.site.report import Report


class Models(Category):
    rank_rule = "paired"
    residue_measure: str  # the lDDT that the viewer draws along the sequence

    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        """Nothing, for a method whose models are all of the other category's chains."""
        if method.models:
            modelled = np.array([chain in method.models for chain in chains.ids], bool)
            novel = self.ranks.novel
            if (chains.facts["novel"].to_numpy(bool, na_value=novel)[modelled] == novel).any():
                return modelled
        return np.zeros(len(chains), bool)

    def score(self, evaluation: Evaluation) -> Scores:
        if not evaluation.has_predictions:
            return evaluation.blank_scores(np.zeros(len(evaluation.snapshot.chains), np.int64))
        from sitegen.categories.models.scoring import score_models_in

        return score_models_in(evaluation)

    def caveats(self, evaluation: Evaluation) -> list[str]:
        methods = [method for method in evaluation.entered if evaluation.predicted[method].any()]
        return about_lddt(evaluation, methods) if methods else []

    def reader(self) -> "Reader":
        from sitegen.categories.models.reader import ModelReader

        return ModelReader()

    def report(self) -> type["Report"]:
        from sitegen.categories.models.pages import ModelReport

        return ModelReport


class Folds(Models):
    name = "folds"
    title = "Fold recognition"
    question = "What overall shape does a protein take when no relative's structure is known?"
    achievement = "a mean TM-score of {}"
    ranks = NOVEL
    measures = measures_led_by("tm")
    in_tables = ("tm", "gdt_ts", "lddt_ca", "lddt", "maxsub", "fold_correct", "rmsd", "coverage", "clashing")
    residue_measure = "lddt_ca"


class Modelling(Models):
    name = "modelling"
    title = "Comparative modelling"
    question = "Where does each atom of a protein lie, given the known structure of a relative?"
    achievement = "a mean lDDT of {}"
    ranks = HOMOLOGOUS
    measures = measures_led_by("lddt")
    in_tables = ("lddt", "tm", "gdt_ts", "gdt_ha", "lddt_ca", "maxsub", "rmsd", "coverage", "clashing")
    residue_measure = "lddt"
