"""Which targets and predictions count: named sets, blind predictions, unseen targets, copies and weeks."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from sitegen.common.arrays import Flags, Integers
from sitegen.homology.copies import Target, find_originals
from sitegen.snapshot.model import Chains, Snapshot
from sitegen.snapshot.settings import NamedSet


@dataclass(frozen=True, eq=False)
class Selection:
    """The targets and predictions on which methods are ranked; by default, all. `a & b` has those that both have."""

    name: str = ""  # it starts the names of its subsets
    title: str = ""
    description: str = ""  # Markdown
    targets: Flags | None = None
    predictions: Flags | None = None  # (method, target)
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
            _both(self.targets, other.targets),
            _both(self.predictions, other.predictions),
            self.set_title or other.set_title,
            self.is_blind or other.is_blind,
            self.is_unseen or other.is_unseen,
        )


def _both(one: Flags | None, other: Flags | None) -> Flags | None:
    if one is None or other is None:
        return other if one is None else one
    return one & other


def free_name(name: str, chains: Chains) -> str:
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
    return Selection(free_name("overall", chains), "All predictions", description)


def blind_predictions(blind: Flags, targets: Flags) -> Selection:
    description = (
        "Only blind predictions count here: those made before the structure was released, or by a method whose "
        "training had ended by then."
    )
    return Selection("", "Blind predictions", description, targets, blind, is_blind=True)


def unseen_targets(unseen: Flags, noun: str, unknown: int) -> Selection:
    """`noun` is the plural for targets, and `unknown` counts the methods that named no training set."""
    description = f"Unseen {noun} are in no method's training set, and have no homologue there."
    if unknown:
        description += f" That is as far as is known: {unknown:,} of the methods named no training set."
    return Selection("unseen", f"Unseen {noun}", description, unseen, is_unseen=True)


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


class Calendar:
    """The week of each chain. Weeks are counted back from the snapshot's date; those with no chain are passed over."""

    def __init__(self, released: "pd.Series[Any]", date: datetime.date) -> None:
        days = released.to_numpy("datetime64[D]")
        dated = days <= np.datetime64(date)
        days_left = (np.datetime64(date) - days[dated]).astype(int) % 7
        ends, numbers = np.unique(days[dated] + days_left, return_inverse=True)
        self.ends: list[str] = np.datetime_as_string(ends).tolist()
        self.of_chain = np.full(len(days), -1)  # -1 without a date up to the snapshot's
        self.of_chain[dated] = numbers

    def grouped(self, chosen: Flags) -> list[Integers]:
        """The chosen chains of each week."""
        chains = np.flatnonzero(chosen & (self.of_chain >= 0))
        chains = chains[np.argsort(self.of_chain[chains], kind="stable")]
        return np.split(chains, self.of_chain[chains].searchsorted(np.arange(len(self.ends))))[1:]

    def count(self, chosen: Flags) -> Integers:
        return np.bincount(self.of_chain[chosen & (self.of_chain >= 0)], minlength=len(self.ends))

    def from_first_week(self, predicted: Flags) -> Flags:
        """For each method, the chains since the week of its first prediction, and those that have no week."""
        dated = self.of_chain >= 0
        first = np.array([self.of_chain[row & dated].min(initial=len(self.ends)) for row in predicted], int)
        first[first == len(self.ends)] = 0
        return (self.of_chain >= first[:, None]) | ~dated
