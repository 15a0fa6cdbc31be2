"""Contact prediction as a category: its measures, and their values for a snapshot."""

from dataclasses import dataclass

import numpy as np

from sitegen.categories.contacts import measures
from sitegen.categories.contacts.measures import NAMES, TENTHS, ContactMap
from sitegen.categories.contacts.pairs import RANGES, Pairs
from sitegen.common.arrays import Floats, Integers
from sitegen.ranking.category import Category
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import PAIRS
from sitegen.snapshot.layout import STRUCTURES
from sitegen.snapshot.model import Chains

SEPARATIONS = {"long": "24 or more", "medium": "12 to 23", "short": "6 to 11"}
_LISTS = {"l5": "L/5", "l2": "L/2", "l": "L"}


def _precision(name: str, suffix: str) -> Measure:
    length = _LISTS[suffix]
    return Measure(
        f"{name}_{suffix}",
        f"{name.title()} {length}",
        f"The share of a method's {length} surest pairs of residues that do touch, L being the chain's length. "
        f"Only pairs that lie {SEPARATIONS[name]} positions apart in the sequence count.",
        rf"100 \frac{{\text{{contacts among the top }} {length}}}{{{length}}}",
        sparse=name != "long",
    )


MEASURES = (
    *(_precision(name, suffix) for name in SEPARATIONS for suffix in _LISTS),
    Measure(
        "long_cov",
        "Contacts found",
        "Coverage: of the structure's long-range contacts, those among the method's L/5 surest pairs. "
        "Most chains have far more than L/5, so even a perfect method stays low.",
        r"100 \frac{\text{contacts among the top } L/5}{\text{all long-range contacts}}",
    ),
    Measure(
        "long_imp",
        "Times chance",
        "Improvement: how many times as precise the L/5 surest long-range pairs are as pairs picked at random.",
        r"\frac{\text{contacts among the top } L/5}{L/5} "
        r"\Big/ \frac{\text{long-range contacts}}{\text{long-range pairs}}",
        unit="",
    ),
    Measure(
        "long_xd",
        "X_d",
        "How much nearer in space the L/5 surest long-range pairs are than all long-range pairs. "
        "A near miss earns some credit, and chance gets 0.",
        r"\sum_{b=1}^{15} \frac{P_b - A_b}{b}",
        unit="",
    ),
)


@dataclass(eq=False, kw_only=True)
class ContactScores(Scores):
    precision: Floats  # (range, length of list, method, chain)
    list_lengths: Integers  # (length of list, chain)
    pairs: Integers  # of observed residues: (range, chain)
    contacts: Integers  # (range, chain)


class Contacts(Category):
    name = "contacts"
    kind = PAIRS
    title = "Contacts"
    question = "Which residues touch each other in the folded protein?"
    achievement = "{} of its surest long-range contacts right"
    measures = MEASURES
    in_tables = ("long_l5", "long_l2", "long_l", "medium_l5", "short_l5", "long_cov", "long_imp", "long_xd")
    in_brief = ("long_l5", "long_l", "long_xd")
    rank_rule = "paired"

    def score(self, evaluation: Evaluation) -> ContactScores:
        chains = evaluation.snapshot.chains
        scores = ContactScores(
            **vars(evaluation.blank_scores(np.zeros(len(chains), np.int64))),
            precision=np.full((len(RANGES), len(TENTHS), *evaluation.shape), np.nan),
            list_lengths=np.zeros((len(TENTHS), len(chains)), np.int64),
            pairs=np.zeros((len(RANGES), len(chains)), np.int64),
            contacts=np.zeros((len(RANGES), len(chains)), np.int64),
        )
        for chain in np.flatnonzero(evaluation.predicted.any(axis=0)).tolist():
            if (truth := contact_map(chains, chain)) is None:
                continue
            scores.residues[chain], scores.list_lengths[:, chain] = truth.residues, truth.list_lengths
            scores.pairs[:, chain], scores.contacts[:, chain] = truth.pairs, truth.contacts
            for method in np.flatnonzero(evaluation.predicted[:, chain]).tolist():
                best = stored_best(evaluation, method, chain, truth)
                values, scores.precision[:, :, method, chain] = truth.score(best)
                for name, value in zip(NAMES, values, strict=True):
                    scores.values[name][method, chain] = value
        return scores


def contact_map(chains: Chains, number: int) -> ContactMap | None:
    from sitegen.structures.write import chain_in  # gemmi loads only once it is needed

    name = chains.ids[number]
    if name not in chains.structures:
        return None
    structure = chain_in(chains.structures[name], chains.sequence.text(number))
    measures.check_structure(STRUCTURES, name, structure)
    return ContactMap(structure.observed, measures.distances_between(measures.residue_points(structure)))


def stored_best(evaluation: Evaluation, method: int, chain: int, truth: ContactMap) -> list[Pairs]:
    """A table that was written by hand may be unsorted, and may hold any pairs."""
    from sitegen.categories.contacts.shortlist import best_of  # numba loads only once it is needed

    stored = evaluation.methods[method].of(PAIRS)[evaluation.snapshot.chains.ids[chain]]
    return best_of([Pairs(stored["i"] - 1, stored["j"] - 1, stored["score"].astype(np.float64))], truth.observed)
