"""The week of each target; each week's own means, and the cumulative ranking at its end."""

import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.common.arrays import Flags, Integers
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.rankings import Ranker, Ranking, stacked
from sitegen.ranking.scores import Groups, summarise
from sitegen.ranking.subsets import choose_headline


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

    def from_first_week(self, predicted: Flags) -> Flags:
        """For each method, the chains since the week of its first prediction, and those that have no week."""
        dated = self.of_chain >= 0
        first = np.array([self.of_chain[row & dated].min(initial=len(self.ends)) for row in predicted], int)
        first[first == len(self.ends)] = 0
        return (self.of_chain >= first[:, None]) | ~dated


class Weeks:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.calendar, self.ends = evaluation, evaluation.calendar, evaluation.calendar.ends
        self._rankable = self.calendar.grouped(evaluation.rankable)

    @cached_property
    def cumulative(self) -> list[Ranking | None]:
        """For each week, the headline ranking on the chains released by its end."""
        evaluation, category = self.evaluation, self.evaluation.category
        ranker = Ranker(evaluation.entries, category.shown, category.rank_rule, self._rankable)
        eligible = evaluation.eligible.take(Groups([], self._rankable).chains, axis=1)
        rankings: list[Ranking | None] = []
        for week, so_far in enumerate(np.cumsum(list(map(len, self._rankable)))):
            sealed = evaluation.sealed_methods if week == len(self.ends) - 1 else ()
            subset = choose_headline(eligible[:, :so_far], evaluation.cohorts, ranker.partial[:, week], sealed)
            # Drawing intervals for every week would take a time that grows with the square of their number.
            rankings.append(evaluation.completed(ranker.rank(subset, week), with_interval=False) if subset else None)
        return rankings

    @cached_property
    def cumulative_table(self) -> pd.DataFrame:
        weeks = [end for end, ranking in zip(self.ends, self.cumulative, strict=True) if ranking for _ in ranking.names]
        table = stacked([ranking for ranking in self.cumulative if ranking])
        table.insert(0, "week", weeks)
        return table

    @cached_property
    def counts(self) -> pd.DataFrame:
        def count(chosen: Flags) -> Integers:
            return np.array([len(chains) for chains in self.calendar.grouped(chosen)], int)

        novel, about = self.evaluation.facts["novel"], self.evaluation.about
        new = count(about)
        return pd.DataFrame(
            {
                "week": self.ends,
                "new_chains": new,
                "novel_chains": count(about & novel.to_numpy(bool, na_value=False)),
                "homologous_chains": count(about & ~novel.to_numpy(bool, na_value=True)),
                "all_chains": new.cumsum(),
                "ranked_chains": count(self.evaluation.rankable).cumsum(),
                "headline_chains": [ranking.size if ranking else 0 for ranking in self.cumulative],
            }
        )

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each ranked method in each week, on the week's rankable chains that it predicted."""
        evaluation, groups = self.evaluation, Groups(self.evaluation.ranked, self._rankable)
        summary = summarise(evaluation.scores, groups, evaluation.category.brief)
        predicted = summary.pop("chains")
        return pd.DataFrame(
            {
                "week": np.repeat(np.array(self.ends, object), len(evaluation.ranked)),
                "method": evaluation.names(evaluation.ranked) * len(self.ends),
                "chains": predicted.T.ravel(),
                "missing": (groups.sizes - predicted).T.ravel(),
                **{name: values.T.ravel() for name, values in summary.items() if not name.endswith("_sd")},
            }
        )
