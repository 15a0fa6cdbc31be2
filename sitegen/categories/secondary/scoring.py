"""Takes a snapshot through the measures of secondary structure, a range of chains at a time."""

import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary import tallies
from sitegen.categories.secondary.catalogue import CONFUSION_COLUMNS
from sitegen.categories.secondary.measures import ObservedSegments, StateComparison, three_state_measures
from sitegen.categories.secondary.states import EIGHT_STATES, LENIENT_REDUCTION, UNOBSERVED, translated
from sitegen.common.arrays import Codes, Flags, Floats, Integers, ratio, run_sums
from sitegen.ranking.chain_range import ChainRange, for_each_range
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.scores import Groups, Scores

FEWEST_VOTERS = 3

Tallies = dict[tuple[int, str], NDArray[Any]]  # by method and kind


@dataclass(eq=False, kw_only=True)
class StateScores(Scores):
    """The scores, with what the findings need. The last four fields cover only the headline subset."""

    content: Integers  # observed residues: (state, chain)
    mean_reliability: Floats  # (method, chain)
    lenient_q3: Floats  # (method, chain), with G, I and B as loop
    vote: Floats  # of the methods' majority: (Q3 or SOV, chain)
    tallies: Tallies

    def pooled(self, groups: Groups) -> dict[str, Floats]:
        q8 = groups.chosen(self.values["q8"])
        residues = np.where(np.isnan(q8), 0, self.residues.take(groups.chains))
        right = groups.total(np.nan_to_num(q8) * residues)
        return super().pooled(groups) | {"q8": ratio(right, groups.total(residues))}


def details(evaluation: Evaluation) -> StateScores:
    """Its scores, as the class that has the findings' fields."""
    assert isinstance(evaluation.scores, StateScores)
    return evaluation.scores


def confusion_of(evaluation: Evaluation, method: int, chains: Integers) -> Floats:
    """(observed state, predicted state, chain)."""
    counts = [evaluation.scores.counts[name][method].take(chains) for name in CONFUSION_COLUMNS]
    return np.array(counts).reshape(3, 3, -1)


def headline_means(evaluation: Evaluation, values: Floats) -> Floats:
    """A (method, chain) array, cut down to the headline subset, with the mean of each method's runs."""
    rows = [values[evaluation.runs_of(method)].mean(axis=0) for method in evaluation.headline_methods]
    return np.array(rows)[:, evaluation.headline_chains]


def tallies_of(evaluation: Evaluation, kind: str) -> dict[str, NDArray[Any]]:
    """The counts of one kind, by the name of each headline method whose runs all have them; their mean, if several."""
    every, found = details(evaluation).tallies, {}
    for method in evaluation.headline_methods:
        runs = [every[run, kind] for run in evaluation.runs_of(method) if (run, kind) in every]
        if len(runs) == len(evaluation.runs_of(method)):
            found[evaluation.scores.methods[method]] = np.mean(runs, axis=0) if len(runs) > 1 else runs[0]
    return found


def observed_letters(part: ChainRange) -> Codes:
    """DSSP's letters, but a source's own state wherever they would reduce to another."""
    dssp, states = part.values_in(part.chains.dssp), part.values_in(part.chains.states)
    if not part.lengths_in(part.chains.tracks["states"]).any():
        return dssp
    return np.where((translated(dssp) == translated(states)) & (dssp != UNOBSERVED), dssp, states)


def score_states(evaluation: Evaluation) -> StateScores:
    scorer = _Scorer(evaluation)
    for found in for_each_range(evaluation.snapshot.chains, scorer.score_range):
        for key, counts in found.items():
            scorer.scores.tallies[key] = scorer.scores.tallies.get(key, 0) + counts
    return scorer.scores


class _Scorer:
    def __init__(self, evaluation: Evaluation) -> None:
        self.chains, self.methods, shape = evaluation.snapshot.chains, evaluation.methods, evaluation.shape
        self.observed_in_eight, self.in_headline = evaluation.context["in_eight"], evaluation.context["in_headline"]
        self.groups = np.array([zlib.crc32(chain.encode()) for chain in self.chains.ids], int) % tallies.CHAIN_GROUPS
        self.scores = StateScores(
            **vars(evaluation.blank_scores(evaluation.scorable.residues)),
            content=np.zeros((3, len(self.chains)), np.int64),
            mean_reliability=np.full(shape, np.nan),
            lenient_q3=np.full(shape, np.nan),
            vote=np.full((2, len(self.chains)), np.nan),
            tallies={},
        )

    def score_range(self, part: ChainRange) -> Tallies:
        firsts = np.repeat(np.cumsum(part.lengths) - part.lengths, part.lengths_in(self.chains.breaks))
        breaks = firsts + part.values_in(self.chains.breaks)
        observed = ObservedSegments(part.values_in(self.chains.states), part.lengths, breaks)
        observed_in_eight = cache(lambda: ObservedSegments(self._dssp(part), part.lengths, breaks, EIGHT_STATES))
        self.scores.content[:, part.span] = observed.by_state(observed.cell, observed.length)
        found: Tallies = {}
        votes: list[Codes] = []
        for number, method in enumerate(self.methods):
            predicted = part.lengths_in(method.states) > 0
            if not predicted.any():
                continue
            letters = part.spread(method.states, ord("L"))
            comparison = StateComparison(observed, letters)
            values = three_state_measures(comparison)
            if self.observed_in_eight and (in_eight := part.lengths_in(method.eight_states) > 0).any():
                eight = StateComparison(observed_in_eight(), part.spread(method.eight_states, ord("L")))
                values["q8"], values["sov8"] = np.where(in_eight, eight.accuracy_and_sov(), np.nan)
            for name, column in values.items():
                np.copyto(self.scores.values[name][number, part.span], column, where=predicted)
            for name, column in zip(CONFUSION_COLUMNS, comparison.confusion.reshape(9, -1), strict=True):
                self.scores.counts[name][number, part.span] = np.where(predicted, column, 0)
            if (chosen := self.in_headline[number, part.span]).any():
                if not method.about.runs_of:  # a method has one vote, which its first run casts
                    votes.append(letters)
                found |= self._gather_details(part, number, comparison, letters, chosen)
        if len(votes) >= FEWEST_VOTERS:
            self.scores.vote[:, part.span] = StateComparison(observed, tallies.majority(votes)).accuracy_and_sov()
        return found

    def _dssp(self, part: ChainRange) -> Codes:
        """The eight observed states, with ? throughout a chain whose source gives only three."""
        dssp, has_own = part.values_in(self.chains.dssp), part.lengths_in(self.chains.tracks["states"]) > 0
        differing = run_sums(dssp != part.values_in(self.chains.states), part.lengths, np.int32)
        return np.where(np.repeat(has_own & (differing == 0), part.lengths), np.uint8(UNOBSERVED), dssp)

    def _gather_details(
        self, part: ChainRange, number: int, comparison: StateComparison, letters: Codes, chosen: Flags
    ) -> Tallies:
        track, observed = self.methods[number].reliability, comparison.observed
        found = tallies.segment_tallies(comparison, chosen)
        if self.observed_in_eight:
            same = translated(observed_letters(part), LENIENT_REDUCTION) == translated(letters, LENIENT_REDUCTION)
            right = run_sums(observed.scored(same), observed.residues, np.int32)
            self.scores.lenient_q3[number, part.span] = ratio(100 * right, observed.residues)
        if (lengths := part.lengths_in(track)).any():
            # Over all residues, observed or not: a method that picks its chains does not know the structure.
            total = run_sums(part.values_in(track), lengths, np.int32)
            self.scores.mean_reliability[number, part.span] = ratio(total, lengths)
            digits = observed.scored(part.spread(track, tallies.NO_RELIABILITY))
            found["reliability"] = tallies.reliability_counts(comparison, digits, chosen, self.groups[part.span])
        return {(number, kind): counts for kind, counts in found.items()}
