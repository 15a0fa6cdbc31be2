"""The paired test: differences between two methods, target by target."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sitegen.common.arrays import Flags, Floats, Integers, ratio
from sitegen.ranking import bootstrap
from sitegen.ranking.bootstrap import ALPHA, FEWEST_FOR_INTERVAL, sums_by_group
from sitegen.ranking.measure import Measure
from sitegen.ranking.runs import Runs
from sitegen.ranking.scores import Groups, Scores, shares, standard_deviation, summarise

POWER = 0.8
TIE = 1e-9  # a difference that only rounding made
_Z_CRITICAL, _Z_POWER = NormalDist().inv_cdf(1 - ALPHA / 2), NormalDist().inv_cdf(POWER)
_VALUES_AT_ONCE = 1_000_000
_SIZES_TRIED = np.geomspace(2, 1e9, 1000).round()  # in steps of 2%

Pair = tuple[int, int]  # rows of the scores


def t_test(mean: ArrayLike, error: ArrayLike, degrees: ArrayLike) -> Floats:
    """The two-sided p-value of a mean with its standard error."""
    from scipy.special import stdtr  # slow to import, and many commands need no test

    t = np.where(np.greater(error, TIE), np.abs(mean) / np.maximum(error, TIE), np.inf)
    return np.where(np.abs(mean) < TIE, 1, 2 * stdtr(np.where(np.greater(degrees, 0), degrees, np.nan), -t))


def holm(p_values: Floats) -> Floats:
    """Corrected for the number of tests made; NaN marks a test that was not."""
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def chains_needed(difference: float, deviation: float) -> float:
    """For one paired test at ALPHA to find this difference with probability POWER (Guenther's approximation)."""
    if abs(difference) < 1e-6 or math.isnan(deviation):
        return math.nan
    return math.ceil(((_Z_CRITICAL + _Z_POWER) * deviation / difference) ** 2 + _Z_CRITICAL**2 / 2)


@dataclass(frozen=True, eq=False)
class Entries:
    """The predictions that are compared, and what a fair test must know about them."""

    scores: Scores
    counted: Flags  # (method, target)
    left_out: Flags  # (method, target): the method was offered the target, and has no prediction that counts
    runs: Runs = field(default_factory=dict)
    copies: Integers | None = None  # a label for each target; those that share one are one observation
    penalises_left_out: bool = True

    def observations(self, targets: Integers) -> int:
        return len(targets if self.copies is None else np.unique(self.copies[targets]))

    def has_runs(self, methods: Sequence[int]) -> bool:
        return any(len(self.runs.get(method, ())) > 1 for method in methods)

    def common_to(self, methods: Sequence[int]) -> Flags:
        return np.asarray(self.counted[list(methods)].all(axis=0))

    def tests_among(
        self, methods: Sequence[int], measure: Measure, within: Flags | None = None, periods: Sequence[Integers] = ()
    ) -> "PairedTests":
        """Of each two that were scored under the same condition, if the measure has one."""
        conditions = np.nan_to_num(self.scores.conditions.get(measure.condition, np.zeros(len(self.counted))))
        pairs = [pair for pair in combinations(methods, 2) if conditions[pair[0]] == conditions[pair[1]]]
        return PairedTests(self, measure, pairs, within, periods)


class Differences(NamedTuple):
    """The first method of a pair minus the second. Each field is (pair, period)."""

    size: Floats  # the number of observations
    mean: Floats
    variance: Floats  # s², over the observations
    run_variance: Floats  # the sum of v/r over the two methods, where a method's r runs have means with the variance v
    run_squares: Floats  # the sum of (v/r)² / (r − 1)

    @property
    def error(self) -> Floats:
        return np.sqrt(ratio(self.variance, self.size) + self.run_variance)

    @property
    def degrees(self) -> Floats:
        """Satterthwaite's, where runs differ."""
        squares = ratio(ratio(self.variance, self.size) ** 2, self.size - 1) + self.run_squares
        return np.where(self.run_variance > 0, ratio(self.error**4, squares), self.size - 1)

    def needed_with_runs(self) -> float:
        """`chains_needed` for one pair. More targets leave the spread of the runs as it is, so none may be enough."""
        from scipy.special import stdtrit

        tried = self._replace(size=_SIZES_TRIED)
        reach = (stdtrit(tried.degrees, 1 - ALPHA / 2) + stdtrit(tried.degrees, POWER)) * tried.error
        return float(min(_SIZES_TRIED[reach < abs(self.mean)], default=math.nan))


class PairedTests:
    """Pairs of methods, each on the targets that both predicted, or on those of them that are `within` a subset.

    Targets may come in periods, and each period's test then takes the targets up to its end.
    """

    def __init__(
        self,
        entries: Entries,
        measure: Measure,
        pairs: Sequence[Pair],
        within: Flags | None = None,
        periods: Sequence[Integers] | None = None,
    ) -> None:
        self.entries, self.measure, self.pairs = entries, measure, pairs
        self._periods = Groups([], periods or [np.flatnonzero(entries.counted.any(axis=0))], cumulative=True)
        self._targets = self._periods.chains
        self._within = np.ones(entries.counted.shape[1], bool) if within is None else within
        self._scale = bootstrap.scale_of(entries.scores.values[measure.name])

    @cached_property
    def common(self) -> Differences:
        return self.differences(self.pairs, with_left_out=False)

    @cached_property
    def with_left_out(self) -> Differences:
        """The one that is ahead minus the other, on the larger set that also has the targets that it left out."""
        forward = self.differences(self.pairs, with_left_out=True)
        backward = self.differences([(second, first) for first, second in self.pairs], with_left_out=True)
        return Differences(*np.where(self.measure.sign * self.common.mean > 0, forward, backward))

    def p_values(self, differences: Differences) -> Floats:
        p_values = t_test(differences.mean / self._scale, differences.error / self._scale, differences.degrees)
        return np.where(differences.size < FEWEST_FOR_INTERVAL, np.nan, p_values)

    def corrected(self, differences: Differences) -> Floats:
        """The p-values after Holm's correction for the number of pairs, period by period."""
        return np.array([holm(period) for period in self.p_values(differences).T]).T

    @cached_property
    def on_common(self) -> Integers:
        """(pair, period): 1 where the first is significantly better, -1 where the second is, and else 0."""
        return np.where(self.measure.sign * self.common.mean > 0, 1, -1) * (self.corrected(self.common) < ALPHA)

    @cached_property
    def outcomes(self) -> Integers:
        """The same, but a method beats another only if it also does so with the targets that it left out."""
        methods = sorted({method for pair in self.pairs for method in pair})
        if not (self.entries.penalises_left_out and self.entries.left_out[methods].any() and self.on_common.any()):
            return self.on_common
        larger = self.with_left_out
        return np.where((self.corrected(larger) < ALPHA) & (self.measure.sign * larger.mean > 0), self.on_common, 0)

    def beats(self, period: int = 0) -> Flags:
        """(method, method): whether the one beats the other."""
        beats = np.zeros((len(self.entries.counted),) * 2, bool)
        if self.pairs:
            first, second = np.array(self.pairs).T
            beats[first, second], beats[second, first] = self.outcomes[:, period] > 0, self.outcomes[:, period] < 0
        return beats

    def _batches(self, pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
        step = max(1, _VALUES_AT_ONCE // max(1, len(self._targets)))
        return (pairs[start : start + step] for start in range(0, len(pairs), step))

    def _values(self, methods: Sequence[int]) -> Floats:
        """(method, target), NaN where a prediction does not count."""
        rows, place = np.unique(methods, return_inverse=True)
        values = np.where(self.entries.counted[rows], self.entries.scores.values[self.measure.name][rows], np.nan)
        return values.take(self._targets, axis=1)[place]

    def _by_target(self, pairs: Sequence[Pair], *, pool: bool = True) -> Floats:
        """(pair, target): the difference, or NaN. A pooled measure gives each target's share in that of the pools."""
        first, second = zip(*pairs, strict=True)
        differences = self._values(first) - self._values(second)
        differences[:, ~self._within[self._targets]] = np.nan
        if pool and self.measure.averaged == "pooled":
            for row, pair in zip(differences, pairs, strict=True):
                common = self._within & self.entries.common_to(pair)
                ours, theirs = shares(self.entries.scores, self._periods.of(pair, common), self.measure)
                row[common[self._targets]] = ours - theirs
        return differences

    def _observations(self, differences: Floats) -> Floats:
        """With the mean of each group of copies in place of its targets."""
        if self.entries.copies is None:
            return differences
        groups = self.entries.copies[self._targets]
        return ratio(sums_by_group(np.nan_to_num(differences), groups), sums_by_group(~np.isnan(differences), groups))

    def _run_means(self, method: int, differences: Floats) -> Floats:
        """(run, period): each run's mean on the targets of a pair's row of differences, with 0 for those it lacks."""
        tested = np.zeros(len(self._within), bool)
        tested[self._targets] = ~np.isnan(differences)
        own = self._periods.of(self.entries.runs[method], tested & self.entries.counted[method])
        means = summarise(self.entries.scores, own, [self.measure])[self.measure.name]
        return means * ratio(own.sizes.cumsum(), self._periods.total(~np.isnan(differences)))

    def differences(self, pairs: Sequence[Pair], *, with_left_out: bool) -> Differences:
        """`with_left_out` adds the targets that the first of a pair left out, with the worst value for it there."""
        found = [np.empty((len(Differences._fields), 0, len(self._periods.sizes)))]
        for batch in self._batches(pairs):
            differences = self._by_target(batch)
            if with_left_out:
                first, second = zip(*batch, strict=True)
                left_out = self.entries.left_out[list(first)].take(self._targets, axis=1)
                differences = np.where(left_out, self._worst - self._values(second), differences)
            found.append(np.array(self._summary(batch, differences)))
        return Differences(*np.concatenate(found, axis=1))

    @cached_property
    def _worst(self) -> float:
        """What a target that was left out counts as: 0, or the worst value of any prediction if that is worse."""
        sign = self.measure.sign
        return sign * float(np.nanmin(sign * self.entries.scores.values[self.measure.name], initial=0))

    def _summary(self, pairs: Sequence[Pair], differences: Floats) -> Differences:
        observed = self._observations(differences)
        # Copies are kept only in named sets, which have one period.
        periods = self._periods if self.entries.copies is None else Groups([], [np.arange(observed.shape[1])])
        defined = ~np.isnan(observed)
        observed = np.where(defined, observed, 0)
        size, sums, squares = map(periods.total, (defined, observed, observed * observed))
        run_variance, run_squares = np.zeros((2, *size.shape))
        for row, pair in enumerate(pairs):
            for method in (method for method in pair if self.entries.has_runs([method])):
                means = self._run_means(method, differences[row])
                term = means.var(axis=0, ddof=1) / len(means)
                run_variance[row] += term
                run_squares[row] += term**2 / (len(means) - 1)
        variance = standard_deviation(size, sums, squares) ** 2
        return Differences(size, ratio(sums, size), variance, run_variance, run_squares)

    def table(self) -> pd.DataFrame:
        """pairs.csv. `missing` counts the targets that the method left out and its opponent predicted."""
        common = Differences(*np.array(self.common)[..., 0])
        size, mean, error = common.size, common.mean, common.error
        ends, tallies = [np.empty((0, 2))], [np.empty((3, 0), int)]
        for batch in self._batches(self.pairs):
            samples = [row[~np.isnan(row)] for row in self._observations(self._by_target(batch))]
            ends.append(bootstrap.mean_intervals(samples))
            lead = self.measure.sign * self._by_target(batch, pool=False) / self._scale
            tallies.append(np.count_nonzero([lead > TIE, abs(lead) <= TIE, lead < -TIE], axis=-1))
        low, high = np.concatenate(ends).T
        needed = list(map(chains_needed, mean / self._scale, np.sqrt(common.variance) / self._scale))
        for row, pair in enumerate(self.pairs):
            if self.entries.has_runs(pair) and size[row] >= FEWEST_FOR_INTERVAL:
                own = Differences(*(values[row] for values in common))
                # Resampling a few runs gives far too narrow an interval, which would contradict the test.
                reach = bootstrap.t_critical(float(own.degrees)) * error[row]
                low[row], high[row], needed[row] = mean[row] - reach, mean[row] + reach, own.needed_with_runs()
        names, counted, left_out = self.entries.scores.methods, self.entries.counted, self.entries.left_out
        methods, opponents = ([names[pair[side]] for pair in self.pairs] for side in (0, 1))
        return pd.DataFrame(
            {
                "method": methods,
                "opponent": opponents,
                "chains": size.astype(int),
                "difference": mean,
                "difference_se": error,
                "difference_low": low,
                "difference_high": high,
                "p": self.p_values(self.common)[:, 0],
                "p_holm": self.corrected(self.common)[:, 0],
                **dict(zip(("wins", "ties", "losses"), np.concatenate(tallies, axis=1), strict=True)),
                "chains_needed": pd.array(np.where(size < FEWEST_FOR_INTERVAL, np.nan, needed), "Int64"),
                "missing": [int((left_out[first] & counted[second]).sum()) for first, second in self.pairs],
                "opponent_missing": [int((left_out[second] & counted[first]).sum()) for first, second in self.pairs],
                "winner": np.select([self.outcomes[:, 0] > 0, self.outcomes[:, 0] < 0], [methods, opponents], ""),
            }
        )


def paired_tests(values: Floats, pairs: Sequence[Pair]) -> pd.DataFrame:
    """For each pair of rows of (method, chain): the first minus the second, on the chains where neither is NaN."""
    scores = Scores((), [""] * len(values), np.ones(values.shape[1], np.int64), {"value": values}, {}, dict)
    entries = Entries(scores, ~np.isnan(values), np.zeros(values.shape, bool))
    return PairedTests(entries, Measure("value", "value"), pairs).table().loc[:, "chains":"chains_needed"]


def from_both_sides(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each row of pairs.csv, and the same as its opponent sees it."""
    swaps = {"method": "opponent", "wins": "losses", "difference_low": "difference_high", "missing": "opponent_missing"}
    mirrored = pairs.rename(columns=swaps | {second: first for first, second in swaps.items()})
    signed = ["difference", "difference_low", "difference_high"]
    mirrored[signed] = -mirrored[signed]
    return pd.concat([pairs, mirrored], ignore_index=True)
