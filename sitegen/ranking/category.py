"""What a category of prediction declares."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.messages import plural
from sitegen.ranking.measure import Measure
from sitegen.ranking.rankings import RankRule
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import TRACKS, Kind
from sitegen.snapshot.model import Chains, Predictions, Snapshot

if TYPE_CHECKING:
    from sitegen.ranking.evaluation import Evaluation


class ChainKind(NamedTuple):
    """The chains that a category ranks: all but those known to be of the other kind."""

    novel: bool
    adjective: str
    others: str
    why_apart: str


NOVEL = ChainKind(True, "novel", "with a known homologue", "A method may have learnt from their relatives")
HOMOLOGOUS = ChainKind(False, "homologous", "with no known homologue", "There is no template to build them on")


class Scorable(NamedTuple):
    residues: Integers  # by chain
    predictions: Flags  # (method, chain): those that get a headline value


class Category(ABC):
    """A question that is asked of one kind of prediction. Ranks, pages, downloads and the seal all follow from it."""

    name: str
    title: str
    question: str  # what is predicted, in one plain sentence
    measures: Sequence[Measure]  # the first is the headline, and is a mean
    achievement: str  # follows "gets"; {} stands for the headline's value with its unit
    in_tables: Sequence[str] = ()  # the measures of a ranked table, if not all
    in_brief: Sequence[str] = ()  # the few for weeks and lists, if not the first three of those
    counts: Sequence[str] = ()  # the columns of `Scores.counts`
    kind: Kind[Any] = TRACKS
    rank_rule: RankRule = "gaps"
    ranks: ChainKind = NOVEL
    target = "chain"  # what it calls a target, in sentences and as the first column of scores.csv
    counts_file = "counts"  # the name under which `counts` are published
    further_tables: Mapping[str, str] = {}  # published beside scores.csv: a description for each name
    suggestion = ""  # what `score` says where its targets were scored in another category
    is_default = False  # it is meant where no category is named, and its pages and results stand at the top

    def predicted(self, chains: Chains, method: Predictions) -> Flags:
        """The targets for which the method has a prediction that it can score. This must be quick."""
        return method.has(self.kind)

    @abstractmethod
    def score(self, evaluation: "Evaluation") -> Scores:
        """Every measure of every prediction; start from `evaluation.blank_scores`.

        It may be given a part of a snapshot, so it takes what depends on other chains from `evaluation.context`.
        """

    def about(self, chains: Chains) -> Flags:
        """The targets that it asks its question of."""
        return ~chains.has_subunits

    def adapted(self, snapshot: Snapshot, asked: str) -> "Category":
        """The category as this snapshot calls for it, say under another title. `asked` is the user's choice, if any."""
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
