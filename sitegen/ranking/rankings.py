"""Ranked tables, and the two rank rules. Under both, methods that the data cannot tell apart share a rank."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sitegen.common.arrays import Flags, Floats, Integers, ratio
from sitegen.ranking.bootstrap import scale_of, sums_by_group
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import TIE, Entries, PairedTests
from sitegen.ranking.scores import Groups, summarise
from sitegen.ranking.subsets import FEWEST_CHAINS, Subset, is_partial

RankRule = Literal["gaps", "paired"]  # EVA's ΔQ between neighbours, or 1 plus the methods that win a paired test

WHY_UNRANKED = (
    f"No ranks are given on fewer than {FEWEST_CHAINS} chains: "
    "Rost and Eyrich found that 11 and 29 were too few to tell methods apart."
)


def significant_difference(sigma: float, chains: float) -> float:
    """ΔQ, the paper's Equation 1."""
    return float(sigma / np.sqrt(chains))


def eva_ranks(means: ArrayLike, delta: float) -> Integers:
    """Dense ranks along the last axis, highest mean first; a new one starts where neighbours differ by over `delta`."""
    values = np.asarray(means, float)
    order = np.argsort(-values, axis=-1, kind="stable")
    descending = np.take_along_axis(values, order, axis=-1)
    gaps = -np.diff(descending, axis=-1, prepend=descending[..., :1])
    ranks = np.empty(values.shape, np.int64)
    np.put_along_axis(ranks, order, 1 + np.cumsum(gaps > delta + TIE * scale_of(values), axis=-1), axis=-1)
    return ranks


@dataclass(frozen=True, eq=False)
class Ranking:
    """A common subset's summary with its ranks. Its arrays are in the order of `names`."""

    name: str
    subset: Subset
    names: Sequence[str]  # of its methods, alphabetically
    targets: Integers
    observations: int  # its targets, with each group of copies as one
    summary: dict[str, Floats]  # by column, in that order
    measure: Measure
    sigma: float
    delta: float
    ranks: Integers
    beats: Flags  # (method, method): whether the one is significantly ahead of the other

    @property
    def size(self) -> int:
        return self.subset.size

    @property
    def is_ranked(self) -> bool:
        return self.observations >= FEWEST_CHAINS

    @property
    def best_first(self) -> list[tuple[str, float]]:
        means = self.summary[self.measure.name]
        return [(self.names[row], float(means[row])) for row in np.argsort(-self.measure.sign * means, kind="stable")]

    @cached_property
    def columns(self) -> dict[str, Sequence[Any]]:
        """By rank, and alphabetical within a rank."""
        order = np.argsort(self.ranks, kind="stable") if self.is_ranked else np.arange(len(self.names))
        return {
            "set": [self.name] * len(order),
            "method": [self.names[row] for row in order],
            "chains": [self.size] * len(order),
            "rank": self.ranks[order].tolist() if self.is_ranked else [None] * len(order),
            **{name: values[order].tolist() for name, values in self.summary.items() if name != "chains"},
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        return stacked([self])

    def beats_by_test(self, entries: Entries, measure: Measure) -> Flags:
        """Like `beats`, but by the paired test of this measure on its targets, whatever the rank rule."""
        methods = list(self.subset.methods)
        return entries.tests_among(methods, measure, entries.common_to(methods)).beats()[np.ix_(methods, methods)]


def stacked(rankings: Sequence[Ranking]) -> pd.DataFrame:
    """Several rankings of the same measures as one table."""
    names = rankings[0].columns if rankings else ("set", "method", "chains", "rank")
    table = pd.DataFrame({name: [cell for ranking in rankings for cell in ranking.columns[name]] for name in names})
    table["rank"] = table["rank"].astype("Int64")
    return table


class Ranker:
    """Ranks subsets by the first measure, at the end of each period. σ comes from all the targets so far."""

    def __init__(self, entries: Entries, measures: Sequence[Measure], rule: RankRule, periods: list[Integers]) -> None:
        self.entries, self.measures, self.measure, self.rule = entries, measures, measures[0], rule
        self._all = Groups(range(len(entries.counted)), periods, cumulative=True)
        self._deviations = summarise(entries.scores, self._all, [self.measure])[f"{self.measure.name}_sd"]
        self._missing = self._all.total(self._all.chosen(entries.left_out)).astype(int)
        self.partial = is_partial(self._all.total(self._all.chosen(entries.counted)), self._missing)  # (method, period)
        # A subset is the headline of many weeks, and is summed and tested for all of them at once.
        self._known: dict[tuple[int, ...], tuple[Groups, dict[str, Floats], PairedTests]] = {}

    def rank(self, subset: Subset, period: int = 0, name: str = "") -> Ranking:
        name, methods = name or f"set_{subset.size}", list(subset.methods)
        if subset.methods not in self._known:
            common = self.entries.common_to(methods)
            groups = self._all.of(methods, common)
            tests = self.entries.tests_among(methods, self.measure, common, self._all.groups)
            self._known[subset.methods] = groups, summarise(self.entries.scores, groups, self.measures), tests
        groups, by_period, tests = self._known[subset.methods]
        targets = groups.chains[: subset.size]
        summary = {column: values[:, period] for column, values in by_period.items()}
        summary["missing"] = self._missing[methods, period]
        if self.entries.copies is not None:
            summary[f"{self.measure.name}_se"] = self._error_with_copies(groups, self.entries.copies[targets])
        sigma, observations = float(self._deviations[methods, period].mean()), self.entries.observations(targets)
        delta = significant_difference(sigma, observations)
        if self.rule == "paired":
            beats = tests.beats(period)[np.ix_(methods, methods)]
            ranks = 1 + beats.sum(axis=0)
        else:
            means = self.measure.sign * summary[self.measure.name]
            ranks = eva_ranks(means, delta)
            order = np.argsort(-means, kind="stable")
            for place in np.flatnonzero(np.diff(ranks[order])):
                above, *below = (methods[row] for row in order[place:])
                if not self._gap_holds(tests, above, below, sigma, period):
                    ranks[order[place + 1 :]] -= 1
            beats = ranks[:, None] < ranks
        names = [self.entries.scores.methods[number] for number in methods]
        return Ranking(name, subset, names, targets, observations, summary, self.measure, sigma, delta, ranks, beats)

    def _gap_holds(self, tests: PairedTests, above: int, below: list[int], sigma: float, period: int) -> bool:
        """It does not if the method above owes it to what it left out, to copies, or to chance in its runs."""
        # All below the gap count, or a method could lead by entering a weaker twin that left out the same targets.
        if (self.entries.penalises_left_out and self.partial[above, period]) or self.entries.copies is not None:
            leads = tests.differences([(above, one) for one in below], with_left_out=True)
            if (self.measure.sign * leads.mean[:, period] <= sigma / np.sqrt(leads.size[:, period])).any():
                return False
        if self.entries.has_runs((above, below[0])):
            pair = tests.pairs.index((min(above, below[0]), max(above, below[0])))
            return bool(tests.on_common[pair, period] == (1 if above < below[0] else -1))
        return True

    def _error_with_copies(self, groups: Groups, copies: Integers) -> Floats:
        """The standard error of a mean that keeps its copies, with each group of them as one observation."""
        values = groups.chosen(self.entries.scores.values[self.measure.name])
        residuals = sums_by_group(values - values.mean(axis=1, keepdims=True), copies)
        count = residuals.shape[1]
        return ratio(np.sqrt((residuals**2).sum(axis=1) * ratio(count, count - 1)), values.shape[1])
