"""What a category declares. Subsets, ranks, tests, weeks, pages, downloads and the seal all ask it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.plurals import plural
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.model import Chains, Predictions, Snapshot

if TYPE_CHECKING:
    from sitegen.importing.reader import Reader
    from sitegen.importing.record import Record
    from sitegen.ranking.evaluation import Evaluation
    from sitegen.site.report import Report

RankRule = Literal["gaps", "paired"]  # EVA's ΔQ between neighbours, or 1 plus the methods that win a paired test


class ChainKind(NamedTuple):
    """The chains that a category ranks: all but those known to be of the other kind."""

    novel: bool
    noun: str
    others: str
    why_apart: str


NOVEL = ChainKind(True, "novel chain", "with a known homologue", "A method may have learnt from their relatives")
HOMOLOGOUS = ChainKind(False, "homologous chain", "with no known homologue", "There is no template to build them on")


class Scorable(NamedTuple):
    residues: Integers  # by chain
    predictions: Flags  # (method, chain): those that get a headline value


class Category(ABC):
    name: str
    title: str
    question: str  # what is predicted, in one plain sentence
    measures: Sequence[Measure]  # the first is the headline, and is a mean
    achievement: str  # follows "gets"; {} stands for the headline's value with its unit
    in_tables: Sequence[str] = ()  # the measures of a ranked table, if not all
    in_brief: Sequence[str] = ()  # the few for weeks and lists, if not the first three of those
    counts: Sequence[str] = ()  # the columns of `Scores.counts`
    rank_rule: RankRule = "gaps"
    ranks: ChainKind = NOVEL
    target = "chain"  # what it calls a target, in sentences and as the first column of scores.csv
    counts_file = "counts"  # the name under which `counts` are published
    further_tables: Mapping[str, str] = {}  # published beside scores.csv: a description for each name
    is_default = False  # it is meant where no category is named, and its pages and results stand at the top

    @abstractmethod
    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        """The chains for which the method has a prediction of this kind. This must be quick."""

    @abstractmethod
    def score(self, evaluation: "Evaluation") -> Scores:
        """Every measure of every prediction; start from `evaluation.blank_scores`.

        It may be given a part of a snapshot, so it takes what depends on other chains from `evaluation.context`.
        """

    def about(self, chains: Chains) -> Flags:
        """The targets that it asks its question of."""
        return np.ones(len(chains), bool)

    def adapted(self, snapshot: Snapshot) -> "Category":
        """The category as this snapshot calls for it, say under another title."""
        return self

    def further_table(self, name: str, evaluation: "Evaluation", targets: Integers) -> pd.DataFrame:
        """These targets' rows of one of its `further_tables`. The first two columns are the target and the method."""
        raise NotImplementedError(name)

    def context(self, evaluation: "Evaluation") -> Mapping[str, NDArray[Any]]:
        """What scoring needs to know of the whole snapshot: single values, or arrays of (method, chain)."""
        return {}

    def caveats(self, evaluation: "Evaluation") -> list[str]:
        """Sentences that must stand beside its scores, lest they be misread."""
        return []

    def pool(self, counts: Mapping[str, Floats]) -> dict[str, Floats]:
        """The pooled measures, from counts that were summed over a set."""
        return {}

    def scorable(self, evaluation: "Evaluation") -> Scorable:
        """A category that can tell this without scoring may use the headline subset while it scores."""
        scores = evaluation.scores
        return Scorable(scores.residues, ~np.isnan(scores.values[self.headline.name]))

    def reader(self) -> "Reader | None":
        """How `score` and `add` read other programs' predictions. It is imported only when they run."""
        return None

    def takes_without_states(self, record: "Record") -> bool:
        """Whether `collect` takes this record as an answer, from a program that gave no states."""
        return False

    def report(self) -> type["Report"]:
        """Its part of a release. Pages are imported only when a site is built."""
        from sitegen.site.report import Report

        return Report

    @property
    def targets(self) -> str:
        return plural(2, self.target)

    @property
    def folder(self) -> str:
        """Of its pages, and of its files under data/."""
        return "" if self.is_default else f"{self.name}/"

    @property
    def headline(self) -> Measure:
        return self.measures[0]

    @cached_property
    def by_name(self) -> dict[str, Measure]:
        return {measure.name: measure for measure in self.measures}

    @property
    def shown(self) -> list[Measure]:
        return [self.by_name[name] for name in self.in_tables or self.by_name]

    @property
    def brief(self) -> list[Measure]:
        return [self.by_name[name] for name in self.in_brief] or self.shown[:3]
