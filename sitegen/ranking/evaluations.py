"""A snapshot in all its categories, with what they share."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from sitegen.common.arrays import Integers
from sitegen.common.cache import Cache
from sitegen.ranking import selection as selections
from sitegen.ranking.category import Category
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.runs import Runs
from sitegen.ranking.scores import Scores
from sitegen.ranking.weeks import Calendar
from sitegen.snapshot.model import Results, Snapshot

# The version of the ranking rules, which a seal records. In version 1, ranks took no account of runs, of targets that
# a method left out, or of copies that chains.tsv did not name; and named sets had no ranking on unseen targets.
RULES = 2


class Evaluations(dict[str, Evaluation]):
    """A snapshot in each category, by name. Nothing is scored until it is asked for.

    With `detailed`, a category also gathers what only its pages need.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        categories: Iterable[Category],
        runs: Runs,
        *,
        detailed: bool = False,
        cache: Cache | None = None,
    ) -> None:
        self.snapshot, self.runs, self.detailed, self.cache = snapshot, runs, detailed, cache
        self.rules = snapshot.seal.rules if snapshot.seal else RULES
        self.facts, self.categories = snapshot.chains.facts, list(categories)
        self.calendar = Calendar(self.facts["released"], snapshot.settings.date)
        super().__init__({category.name: Evaluation(category, self) for category in self.categories})

    def score(self, evaluation: Evaluation) -> Scores:
        return evaluation.category.score(evaluation)

    @cached_property
    def present(self) -> list[Evaluation]:
        """The categories that have predictions; with none, the default one."""
        return [evaluation for evaluation in self.values() if evaluation.has_predictions] or [self.default]

    @property
    def default(self) -> Evaluation:
        return next(evaluation for evaluation in self.values() if evaluation.category.is_default)

    @property
    def main(self) -> Evaluation:
        """The category that stands for the snapshot: the default one if it is present, else the first by name."""
        return min(self.present, key=lambda evaluation: (evaluation is not self.default, evaluation.category.name))

    @property
    def sealed(self) -> dict[str, Results]:
        """The headline tables in the snapshot's seal, by `Evaluation.name`."""
        seal = self.snapshot.seal
        return {self.default.name: seal.results, **seal.categories} if seal else {}

    @cached_property
    def labels(self) -> dict[str, str]:
        """By method. A label that several methods share is told apart by their names."""
        labels = {name: method.label for name, method in self.snapshot.methods.items()}
        uses = Counter(labels.values())
        return {name: f"{label} ({name})" if uses[label] > 1 else label for name, label in labels.items()}

    @cached_property
    def copy_groups(self) -> Integers:
        chains = self.snapshot.chains
        return selections.copy_groups(chains) if self.rules > 1 else np.arange(len(chains))
