"""What is particular to complexes: their measures, and their table of interfaces."""

from types import MappingProxyType

import numpy as np
import pandas as pd

from sitegen.categories.models.category import CLASHING, Modelling
from sitegen.common.arrays import Flags, Integers
from sitegen.ranking.category import Category
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.snapshot.model import Chains

_DOCKQ = r"\frac{1}{3} (f_\text{nat} + \frac{1}{1 + (\text{iRMSD} / 1.5)^2} + \frac{1}{1 + (\text{LRMSD} / 8.5)^2})"
_LDDT = Modelling().by_name["lddt"].formula
MEASURES = (
    Measure(
        "dockq",
        "DockQ",
        "How well the model's chains meet, from 0 to 1, as the mean over the structure's interfaces. "
        "An interface whose chain the model lacks gets 0.",
        _DOCKQ,
        unit="",
        decimals=3,
    ),
    Measure(
        "dockq_modelled",
        "DockQ_modelled",
        "The mean over only those interfaces whose chains the model has. The program DockQ prints this.",
        _DOCKQ,
        unit="",
        decimals=3,
    ),
    Measure(
        "acceptable",
        "Acceptable",
        "The share of the interfaces that are about right, which means a DockQ of 0.23 or more.",
        r"100 \frac{\text{interfaces with DockQ} \geq 0.23}{\text{interfaces}}",
    ),
    Measure(
        "ilddt",
        "Interface lDDT",
        "The local distance difference test on only the distances between atoms of different chains.",
        _LDDT,
    ),
    Measure(
        "lddt",
        "lDDT",
        "The local distance difference test: how well the model keeps all the short distances between the structure's "
        "atoms. Most lie within a chain, so a model with the wrong interface can still score well.",
        _LDDT,
    ),
    Measure(
        "qs",
        "QS",
        "The quaternary structure score: how far the model and the structure agree on the residues that face each "
        "other between chains, from 0 to 1. Missing and extra chains both lower it.",
        r"\frac{\sum_\text{shared} w \, (1 - |d_1 - d_2| / 12)}{\sum_\text{all} w}",
        unit="",
        decimals=3,
    ),
    Measure(
        "ics",
        "ICS",
        "The interface contact similarity: the F1 score of the contacts between chains, from 0 to 1.",
        r"\frac{2 \times \text{shared contacts}}{\text{contacts of the structure} + \text{contacts of the model}}",
        unit="",
        decimals=3,
    ),
    Measure(
        "ips",
        "IPS",
        "The interface patch similarity: whether the right residues touch another chain, from 0 to 1.",
        r"\frac{\text{residues with a contact in both}}{\text{residues with a contact in either}}",
        unit="",
        decimals=3,
    ),
    CLASHING,
)


class Complexes(Category):
    name = "complexes"
    title = "Complexes"
    question = "How do the chains of a protein complex fit together?"
    achievement = "a mean DockQ of {}"
    suggestion = "To judge how their chains fit together, pass --category complexes."
    kind = ASSEMBLIES
    target = "complex"
    rank_rule = "paired"
    measures = MEASURES
    in_tables = ("dockq", "acceptable", "ilddt", "lddt", "qs", "ics", "ips", "clashing")
    counts = ("incorrect_interfaces", "acceptable_interfaces", "medium_interfaces", "high_interfaces")
    counts_file = "interface_classes"
    further_tables = MappingProxyType({"interfaces": "Each method's DockQ and its terms on each interface."})

    def about(self, chains: Chains) -> Flags:
        return chains.has_subunits

    def score(self, evaluation: Evaluation) -> Scores:
        if not evaluation.has_predictions:
            return evaluation.blank_scores(np.zeros(evaluation.shape[1], np.int64))
        from sitegen.categories.complexes.scoring import score_complexes  # it loads the compiler

        return score_complexes(evaluation)

    def further_table(self, name: str, evaluation: Evaluation, targets: Integers) -> pd.DataFrame:
        from sitegen.categories.complexes.scoring import interface_table

        return interface_table(evaluation, targets)
