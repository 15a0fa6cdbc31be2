"""What counts for ranks: named sets, blind predictions, unseen targets, and one of each group of copies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

import numpy as np

from sitegen.common.arrays import Flags, Integers
from sitegen.homology.copies import Target, find_originals
from sitegen.ranking.subsets import FEWEST_CHAINS
from sitegen.snapshot.model import Chains, Snapshot
from sitegen.snapshot.settings import NamedSet

if TYPE_CHECKING:
    from sitegen.ranking.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class Selection:
    """The targets and predictions on which methods are ranked; by default, all. `a & b` has those that both have."""

    name: str = ""  # it starts the names of its subsets
    title: str = ""
    description: str = ""  # Markdown
    targets: Flags | bool = True
    predictions: Flags | bool = True  # (method, target)
    set_title: str = ""  # of its named set, which is ranked as it was given, among the methods that predict all of it
    is_blind: bool = False
    is_unseen: bool = False

    @property
    def is_named(self) -> bool:
        return bool(self.set_title)

    def __and__(self, other: "Selection") -> "Selection":
        return Selection(
            "_".join(filter(None, [self.name, other.name])),
            f"{self.title}, {other.title.lower()}" if self.title and other.title else self.title or other.title,
            other.description or self.description,
            self.targets & other.targets,
            self.predictions & other.predictions,
            self.set_title or other.set_title,
            self.is_blind or other.is_blind,
            self.is_unseen or other.is_unseen,
        )


def _free_name(name: str, chains: Chains) -> str:
    """One that no named set has."""
    while name in chains.sets:
        name += "_"
    return name


def named_sets(snapshot: Snapshot) -> Iterator[Selection]:
    for name, targets in snapshot.chains.sets.items():
        about = snapshot.settings.sets.get(name, NamedSet())
        title, description = about.title or name, f"{about.description}\n\n{about.citation}".strip()
        yield Selection(name, title, description, targets, set_title=title)


def all_predictions(chains: Chains) -> Selection:
    """What is ranked too where the headline takes only blind predictions."""
    description = "Here every prediction counts, though a method may have known some of these structures."
    return Selection(_free_name("overall", chains), "All predictions", description)


def for_headline(main: "Evaluation") -> Selection:
    """Only the blind predictions, once two methods share enough of them for ranks; until then, all."""
    if not main.blind.any():
        return Selection()
    overall = main.on(all_predictions(main.snapshot.chains))
    if main.snapshot.seal and overall.name not in main.evaluations.sealed:
        return Selection()  # it was frozen with every prediction in its headline
    counted = main.blind & overall.eligible
    pairs = (pair for cohort in main.cohorts for pair in combinations(counted[cohort], 2))
    if not any((first & second).sum() >= FEWEST_CHAINS for first, second in pairs):
        return Selection()
    description = (
        "Only blind predictions count here: those made before the structure was released, or by a method whose "
        "training had ended by then."
    )
    return Selection("", "Blind predictions", description, np.logical_or.reduce(counted), main.blind, is_blind=True)


def unseen_part(evaluation: "Evaluation") -> Selection | None:
    """Its targets that no ranked method is known to have seen, unless that is all of them."""
    methods, whole, noun = evaluation.ranked, Selection(), evaluation.category.targets
    if evaluation.selection.is_named:  # the methods are those that are ranked on the whole set
        methods = [number for number in methods if evaluation.eligible[number].any()]
        whole = evaluation.selection & Selection(predictions=evaluation.eligible)
    unseen = np.ones(evaluation.shape[1], bool)
    for number in evaluation.seen.keys() & methods:
        unseen[evaluation.seen[number]] = False
        for run in evaluation.runs_of(number):  # what was never searched for may have been seen
            unseen[evaluation.methods[run].not_searched] = False
    if unseen[evaluation.rankable].all():
        return None
    description = f"Unseen {noun} are in no method's training set, and have no homologue there."
    if unknown := len(methods - evaluation.seen.keys()):
        description += f" That is as far as is known: {unknown:,} of the methods named no training set."
    both = whole & Selection("unseen", f"Unseen {noun}", description, unseen, is_unseen=True)
    return replace(both, name=_free_name(both.name, evaluation.snapshot.chains))


def copy_groups(chains: Chains) -> Integers:
    """A label for each target, which it shares with its copies: those that chains.tsv names, and any others."""
    letters = chains.sequence.values.tobytes().decode()
    targets = [Target(letters[start:end], end - start) for start, end in pairwise(chains.sequence.offsets.tolist())]
    for number in np.flatnonzero(chains.breaks.present | chains.has_subunits).tolist():
        subunits = list(map(len, chains.subunits(number).values())) if chains.has_subunits[number] else []
        targets[number] = targets[number]._replace(breaks=chains.breaks[number].tolist(), subunits=subunits)
    groups = np.array(find_originals(targets), np.int64)
    for number, original in zip(np.flatnonzero(chains.copies).tolist(), chains.added("copy_of").dropna(), strict=True):
        if groups[number] != (joined := groups[chains.numbers.get(original, number)]):
            groups[groups == groups[number]] = joined
    return groups


def one_of_each(snapshot: Snapshot, groups: Integers, candidates: Flags, predicted: Flags, residues: Integers) -> Flags:
    """Of each group's candidates, the first with the most observed residues; in a series, from its earliest week.

    One that no method predicted comes last, or the whole group would drop out of the ranking.
    """
    week = np.zeros(len(groups), np.int64)
    for number, part in enumerate(sorted(snapshot.parts)):
        week[snapshot.parts[part]] = number
    order = np.lexsort((-residues, week, ~predicted))
    order = order[candidates[order]]
    chosen = np.zeros(len(groups), bool)
    chosen[order[np.unique(groups[order], return_index=True)[1]]] = True
    return chosen
