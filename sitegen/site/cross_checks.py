"""Checking a ranking's leaders against every other ranking of the same methods."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

import numpy as np

from sitegen.common.arrays import Flags
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.rankings import Ranking
from sitegen.site import words

Wins = set[tuple[str, str]]  # each is a winner and a loser, by name


def _wins(names: Sequence[str], beats: Flags) -> Wins:
    return {(names[winner], names[loser]) for winner, loser in np.argwhere(beats)}


def targets_in(evaluation: Evaluation, ranking: Ranking) -> str:
    """Such as: the 159 novel chains that all six predicted."""
    evaluation = evaluation.of(ranking)
    selection, targets = evaluation.selection, words.counted(ranking.size, evaluation.noun)
    if selection.is_named:
        return f"the {targets} of {selection.set_title}" + (" that none has seen" if selection.is_unseen else "")
    phrase = f"the {targets} that {words.all_of(len(ranking.names))} predicted"
    return phrase + (" blind" if selection.is_blind else "") + (" and none has seen" if selection.is_unseen else "")


class CrossCheck:
    """Wins are those of the category's rank rule or, `by_test`, those of the paired test, as in a paper's table."""

    def __init__(self, evaluation: Evaluation, ranking: Ranking, *, by_test: bool = False) -> None:
        self.evaluation, self.ranking, self.by_test = evaluation, ranking, by_test
        self.labels, self.wins = evaluation.evaluations.labels, self._wins_in(evaluation, ranking)
        names, beaten = [name for name, _ in ranking.best_first], {loser for _, loser in self.wins}
        self.leaders = [name for name in names if name not in beaten]
        self.pairs = list(product(self.leaders, names))

    def disagreements(self) -> list[str]:
        """A sentence for the ranking's own selection, one for each that is related to it, and one for all the rest."""
        findings: dict[str, tuple[str, str]] = {}
        for relation, where, what in self._findings():
            if what and not (relation == "unrelated" and any(what in said for _, said in findings.values())):
                findings.setdefault(relation, (where, what))
        return [f"{'And' if at else 'But'} {where}, {what}." for at, (where, what) in enumerate(findings.values())]

    def _findings(self) -> Iterator[tuple[str, str, str]]:
        """For each other ranking: how it is related to ours, its targets, and how it differs, if it does.

        A larger set of our selection must show the same, and so must our set with or without its seen or non-blind
        predictions. Any other has other targets or less power, so it counts only if it has a leader beaten.
        """
        yield "own", *self._head_to_head()
        ours, main = self.evaluation, self.evaluation.main
        others = dict.fromkeys(filter(None, [ours, ours.unseen, main, *main.others]))
        for other in sorted(others, key=lambda one: self._relation(one) == "unrelated"):
            relation, also = self._relation(other), ""
            if ours.selection.is_blind and not other.selection.is_blind:
                also = ", blind or not"
            elif ours.selection.is_unseen and not other.selection.is_unseen:
                also = ", seen or not"
            for rival in sorted(other.rankings, key=lambda one: -one.size):
                must_agree = rival.size > self.ranking.size if relation == "own" else relation != "unrelated"
                where = f"on {targets_in(other, rival)}{also}"
                if rival.is_ranked:
                    difference = self._difference(rival.names, self._wins_in(other, rival), must_agree=must_agree)
                    yield relation, where, difference[0] if difference else ""
                elif must_agree:
                    yield relation, f"{where} (too few for ranks)", self._reversed_means(rival)

    def _wins_in(self, evaluation: Evaluation, ranking: Ranking) -> Wins:
        beats = ranking.beats_by_test(evaluation.entries, ranking.measure) if self.by_test else ranking.beats
        return _wins(ranking.names, beats)

    def _relation(self, evaluation: Evaluation) -> str:
        own, other = self.evaluation.selection, evaluation.selection
        if other.set_title != own.set_title:
            return "unrelated"
        if (other.is_blind, other.is_unseen) == (own.is_blind, own.is_unseen):
            return "own"
        return "blind" if other.is_blind else "unseen" if other.is_unseen else "all"

    def _difference(self, names: Collection[str], wins: Wins, *, must_agree: bool) -> tuple[str, str, str] | None:
        """A leader's defeat among these methods or else, if they must agree, a win that it lacks; and who they are."""
        pairs = [(leader, other) for leader, other in self.pairs if leader in names and other in names]
        for leader, other in pairs:
            if (other, leader) in wins:
                return f"{self.labels[other]} is significantly ahead of {self.labels[leader]}", leader, other
        for leader, other in pairs:
            if must_agree and (leader, other) in self.wins and (leader, other) not in wins:
                return f"{self.labels[leader]} is not significantly ahead of {self.labels[other]}", leader, other
        return None

    def _reversed_means(self, rival: Ranking) -> str:
        means = {name: rival.measure.sign * mean for name, mean in rival.best_first}
        for leader, other in self.pairs:
            if (leader, other) in self.wins and means.get(other, -np.inf) > means.get(leader, np.inf):
                return f"{self.labels[other]} has a better mean than {self.labels[leader]}"
        return ""

    def _head_to_head(self) -> tuple[str, str]:
        """Where and how the paired test on a pair's own common targets differs, if it does."""
        tests, names, category = self.evaluation.head_to_head, self.evaluation.scores.methods, self.evaluation.category
        # Under EVA's rule, the sentence on a single leader itself says whether the paired test finds the lead.
        is_said = category.rank_rule == "gaps" and not self.by_test and len(self.leaders) == 1
        if not (difference := self._difference(names, _wins(names, tests.beats()), must_agree=not is_said)):
            return "", ""
        first, second = sorted(map(names.index, difference[1:]))
        pair = tests.pairs.index((first, second))
        why = words.p_phrase(tests.corrected(tests.common)[pair, 0])
        if tests.on_common[pair, 0] != tests.outcomes[pair, 0]:
            why = f"counting the {category.targets} that were left out"
        common = words.counted(tests.common.size[pair, 0], f"common {category.target}")
        return f"by the paired test on their {common}", f"{difference[0]} ({why})"
