"""Fold recognition and comparative modelling, which rank the same models on other chains and by other measures."""

from collections.abc import Sequence
from copy import copy
from typing import Self, cast

import numpy as np

from sitegen.common.arrays import Flags
from sitegen.ranking.category import HOMOLOGOUS, NOVEL, Category
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import COORDINATES
from sitegen.snapshot.model import Chains, Predictions, Snapshot

_LDDT = (
    r"\frac{100}{4} \sum_{t = 0.5, 1, 2, 4} \frac{\text{distances right to within t Å}}{\text{distances up to 15 Å}}"
)
CLASHING = Measure(
    "clashing",
    "Clashing",
    "The model's residues that run into another: two atoms are nearer than the sum of their radii, less 1.5 Å. "
    "lDDT does not see this.",
    r"100 \frac{\text{residues with a clash}}{\text{residues of the model}}",
    better="low",
)
_MEASURES = (
    Measure(
        "lddt",
        "lDDT",
        "The local distance difference test: how well the model keeps the short distances between the structure's "
        "atoms, from 0 to 100. It needs no superposition, so a domain that is right but swung aside still "
        "scores well.",
        _LDDT,
    ),
    Measure("lddt_ca", "lDDT_Cα", "lDDT on the Cα atoms alone, which judges the course of the chain.", _LDDT),
    Measure(
        "tm",
        "TM-score",
        "The template modelling score: how closely the whole model can be laid on the structure, from 0 to 1, on a "
        "scale that suits the chain's length. Unrelated chains get about 0.17, and above 0.5 the fold is usually the "
        "same.",
        r"\max \frac{1}{L} \sum_i \frac{1}{1 + (d_i / d_0)^2}",
        unit="",
        decimals=3,
    ),
    Measure(
        "gdt_ts",
        "GDT_TS",
        "The most residues that can be laid within 1, 2, 4 and 8 Å of their places, averaged over the four.",
        r"\frac{100}{4 L} (n_1 + n_2 + n_4 + n_8)",
    ),
    Measure(
        "gdt_ha",
        "GDT_HA",
        "The same at 0.5, 1, 2 and 4 Å, which tells very good models apart.",
        r"\frac{100}{4 L} (n_{0.5} + n_1 + n_2 + n_4)",
    ),
    Measure(
        "maxsub",
        "MaxSub",
        "The size and closeness of the largest part that can be laid within 3.5 Å, from 0 to 1.",
        r"\max \frac{1}{L} \sum_{d_i < 3.5} \frac{1}{1 + (d_i / 3.5)^2}",
        unit="",
        decimals=3,
    ),
    Measure(
        "equivalent",
        "Equivalent",
        "The most residues that can be laid within 3.5 Å of their places.",
        r"100 \frac{n_{3.5}}{L}",
    ),
    Measure(
        "fold_correct",
        "Right folds",
        "The share of chains whose model has the right fold, which means that at least 30% of the residues are "
        "equivalent. One chain has 100 or 0.",
        r"100 \quad \text{if} \quad \frac{n_{3.5}}{L} \geq 0.3",
    ),
    Measure(
        "confidence_auc",
        "Confidence AUC",
        "How well the method knows where it is right: the chance that it is surer of a right residue (Cα lDDT of 60 "
        "or more) than of a wrong one. Guessing gives 0.5.",
        r"P(c_\text{right} > c_\text{wrong}) + \frac{1}{2} P(c_\text{right} = c_\text{wrong})",
        averaged="pooled",
        sparse=True,
        unit="",
        decimals=3,
    ),
    Measure(
        "rmsd",
        "RMSD",
        "The root mean square distance of the model's Cα atoms from their places, after one fit of them all. A model "
        "can lower it by leaving residues out, so read it with the coverage.",
        r"\min \sqrt{\frac{1}{n} \sum_i d_i^2}",
        better="low",
        unit="Å",
        decimals=2,
    ),
    Measure("coverage", "Coverage", "The observed residues that the model includes.", r"100 \frac{n}{L}"),
    CLASHING,
)


def _led_by(headline: str) -> list[Measure]:
    return sorted(_MEASURES, key=lambda measure: measure.name != headline)


class Models(Category):
    kind = COORDINATES
    rank_rule = "paired"
    residue_measure: str  # the lDDT that the viewer draws along the sequence
    is_plain = False  # it claims nothing about relatives, since it ranks chains whose novelty is unknown
    _takes_unknown = True  # whether such chains are its own

    def adapted(self, snapshot: Snapshot, asked: str) -> Self:
        """Chains of unknown novelty go to one category: the one asked for, or that for which the models were added."""
        chains, methods = snapshot.chains, snapshot.methods.values()
        unknown = chains.facts["novel"].isna().to_numpy()
        if snapshot.seal and snapshot.seal.rules == 1:  # it was frozen with such chains in both
            return self
        if not any((method.has(COORDINATES) & unknown).any() for method in methods):
            return self
        if asked not in (Folds.name, Modelling.name):
            were_folds = any(method.about.category == Folds.name for method in methods)
            asked = Folds.name if were_folds else Modelling.name
        adapted = copy(self)
        adapted.is_plain = adapted._takes_unknown = self.name == asked
        if adapted.is_plain:
            adapted.title, adapted.question = "3D structure", "What shape does a protein take?"
        return adapted

    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        """Nothing, for a method whose models are all of the other category's chains."""
        modelled = method.has(COORDINATES)
        if modelled.any():
            novel = chains.facts["novel"]
            if not self._takes_unknown:
                modelled &= novel.notna().to_numpy()
            if (novel.to_numpy(bool, na_value=self.ranks.novel)[modelled] == self.ranks.novel).any():
                return modelled
        return np.zeros(len(chains), bool)

    def score(self, evaluation: Evaluation) -> Scores:
        if not evaluation.has_predictions:
            return evaluation.blank_scores(np.zeros(len(evaluation.snapshot.chains), np.int64))
        from sitegen.categories.models.scoring import score_models_in  # only snapshots with models load the compiler

        return score_models_in(evaluation)

    def caveats(self, evaluation: Evaluation) -> list[str]:
        return lddt_caveats(evaluation, evaluation.entered) if evaluation.predicted.any() else []


class Folds(Models):
    name = "folds"
    title = "Fold recognition"
    question = "What overall shape does a protein take when no relative's structure is known?"
    achievement = "a mean TM-score of {}"
    ranks = NOVEL
    measures = _led_by("tm")
    in_tables = ("tm", "gdt_ts", "lddt_ca", "lddt", "maxsub", "fold_correct", "rmsd", "coverage", "clashing")
    residue_measure = "lddt_ca"


class Modelling(Models):
    name = "modelling"
    title = "Comparative modelling"
    question = "Where does each atom of a protein lie, given the known structure of a relative?"
    achievement = "a mean lDDT of {}"
    ranks = HOMOLOGOUS
    measures = _led_by("lddt")
    in_tables = ("lddt", "tm", "gdt_ts", "gdt_ha", "lddt_ca", "maxsub", "rmsd", "coverage", "clashing")
    residue_measure = "lddt"


def lddt_caveats(evaluation: Evaluation, methods: Sequence[int]) -> list[str]:
    """What lDDT covers where these methods' models, or their structures, lack side chains."""
    from sitegen.categories.models.scoring import WITH_ALPHAS, WITH_BACKBONE, ModelScores

    scores, sentences = cast(ModelScores, evaluation.scores), []
    levels = scores.atom_levels()
    modelled = levels[evaluation.predicted[list(methods)].any(axis=0)]
    for level, lack in (
        (WITH_BACKBONE, "no side chains, so lDDT there covers only the backbone (N, Cα, C and O) and any Cβ"),
        (WITH_ALPHAS, "only Cα atoms, so lDDT there is the same as Cα lDDT"),
    ):
        count = np.count_nonzero(modelled == level)
        if count == len(modelled):
            sentences.append(f"The structures have {lack}.")
        elif count:
            verb = "has" if count == 1 else "have"
            sentences.append(f"Of the {len(modelled):,} structures, {count:,} {verb} {lack}.")
    if sentences:
        sentences.append("It cannot be compared with the all-atom lDDT that is published elsewhere.")
    sparser = [one for one in methods if (scores.atom_levels(one) < levels)[evaluation.predicted[one]].any()]
    if labels := ", ".join(evaluation.methods[method].label for method in sparser):
        sentences.append(
            f"Some or all models by {labels} lack side chains or backbone atoms that the structures have. "
            "lDDT counts those as wrong, and they cannot clash; the other measures use Cα alone."
        )
    return sentences
