"""Bootstrap intervals for means over chains.

Each replicate takes each chain a Poisson number of times, so samples of different sizes share one set of draws, and
thousands of pairs of methods cost one matrix product.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sitegen.common.arrays import Codes, Floats, Integers, ratio, run_sums
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Groups, Scores, summarise

ALPHA = 0.05
REPLICATES = 2000
FEWEST_FOR_INTERVAL = 10
SEED = 20010222
_CHAINS_AT_ONCE = 256
_CHAINS_REMEMBERED = 1 << 14  # drawing costs more than summing, and a release asks many times; this takes 33 MB
_UNITS = 1e6  # values are summed as whole millionths: exact, so no BLAS build or thread count changes a digit
_POISSON_CDF = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(12)])
_COUNT_BY_DRAW = _POISSON_CDF.searchsorted((np.arange(1 << 16) + 0.5) / (1 << 16)).astype(np.uint8)


def scale_of(values: Floats) -> float:
    """A power of ten to divide by, so that tiny values are not taken for rounding errors. It is 1 for ordinary ones."""
    largest = float(np.fmax.reduce(np.abs(values), axis=None, initial=0))
    return 10.0 ** math.ceil(math.log10(largest)) if 0 < largest < 0.01 else 1.0


def t_critical(degrees: float) -> float:
    """The t that a two-sided test at ALPHA must pass."""
    from scipy.special import stdtrit  # slow to import, and many commands need no test

    return float(stdtrit(degrees, 1 - ALPHA / 2))


def _draw(seed: int, start: int) -> Codes:
    """How often each replicate takes each of some chains, as (chain, replicate)."""
    generator = np.random.PCG64(seed).advance(start * REPLICATES // 4)
    draws = generator.random_raw(_CHAINS_AT_ONCE * REPLICATES // 4).view("<u2")
    return _COUNT_BY_DRAW.take(draws).reshape(-1, REPLICATES)


_remembered_draw = lru_cache(_CHAINS_REMEMBERED // _CHAINS_AT_ONCE)(_draw)


def replicate_means(samples: Sequence[Floats], seed: int = SEED) -> Floats:
    """(sample, replicate). A sample's replicates do not depend on which other samples are given."""
    sizes = np.array([len(sample) for sample in samples], np.int64)
    whole = np.zeros((len(samples), sizes.max(initial=0)))
    units = np.array([_UNITS / scale_of(sample) for sample in samples])
    for row, sample, unit in zip(whole, samples, units, strict=True):
        row[: len(sample)] = np.rint(sample * unit)
    sums, counts = np.zeros((2, len(samples), REPLICATES))
    for start in range(0, whole.shape[1], _CHAINS_AT_ONCE):
        part = whole[:, start : start + _CHAINS_AT_ONCE]
        draw = _remembered_draw if start < _CHAINS_REMEMBERED else _draw
        weights = draw(seed, start)[: part.shape[1]].astype(float)
        sums += part @ weights
        # A sample takes only the draws of its own chains, which may end within this block.
        ends, which = np.unique(np.clip(sizes - start, 0, len(weights)), return_inverse=True)
        counts += ((np.arange(len(weights)) < ends[:, None]) @ weights)[which]
    return ratio(sums, counts * units[:, None])


def percentile_interval(replicates: Floats, chains: int) -> tuple[float, float]:
    """95%. On few chains the plain percentiles cover too seldom, so they are set wider (Hesterberg 2015)."""
    defined = replicates[~np.isnan(replicates)]
    if chains < FEWEST_FOR_INTERVAL or not len(defined):
        return math.nan, math.nan
    tail = NormalDist().cdf(-math.sqrt(chains / (chains - 1)) * t_critical(chains - 1))
    low, high = np.quantile(defined, [tail, 1 - tail])
    return float(low), float(high)


def mean_intervals(samples: Sequence[Floats], seed: int = SEED) -> Floats:
    """(sample, low and high); NaN for a sample that is too small."""
    replicates = replicate_means(samples, seed)
    ends = [percentile_interval(row, len(sample)) for row, sample in zip(replicates, samples, strict=True)]
    return np.array(ends).reshape(-1, 2)


def _run_draws(runs: int) -> Integers:
    """How often each replicate takes each run, as (run, replicate)."""
    return np.random.default_rng(SEED).multinomial(runs, np.full(runs, 1 / runs), REPLICATES).T


def sums_by_group(values: Floats, groups: Integers) -> Floats:
    """Along the last axis, with one sum for each distinct label in `groups`."""
    order = np.argsort(groups, kind="stable")
    return run_sums(values[..., order], np.unique(groups, return_counts=True)[1])


class Estimate(NamedTuple):
    """A method's value of a measure on a set."""

    measure: Measure
    runs: Sequence[int]  # rows of the scores: the method's runs, or the method alone
    targets: Integers
    copies: Integers | None = None  # a label for each of the snapshot's targets; those that share one are drawn as one

    def spread_of_runs(self, scores: Scores) -> float:
        """The SD of the runs' own values; NaN for a single run."""
        by_run = summarise(scores, Groups(self.runs, [self.targets]), [self.measure])[self.measure.name]
        return float(by_run.std(ddof=1)) if len(self.runs) > 1 else math.nan


def intervals(scores: Scores, estimates: Sequence[Estimate]) -> Floats:
    """(estimate, low and high), from resampling targets and, independently, runs.

    Ask for many at once: they share the draws, which are most of the cost.
    """
    samples = [_sample(scores, estimate) for estimate in estimates]
    replicates = iter(replicate_means([row for sample in samples for run in sample for row in run]))
    ends = []
    for estimate, sample in zip(estimates, samples, strict=True):
        runs, rows, observations = sample.shape
        by_run = np.array([[next(replicates) for _ in range(rows)] for _ in range(runs)])
        means = (by_run * _run_draws(runs)[:, None]).sum(axis=0) / runs
        if estimate.measure.averaged == "pooled":
            values = scores.pool(dict(zip(scores.counts, means * observations, strict=True)))[estimate.measure.name]
        elif estimate.copies is None:
            values = means[0]
        else:
            values = ratio(*means)
        ends.append(percentile_interval(values, observations))
    return np.array(ends).reshape(-1, 2)


def _sample(scores: Scores, estimate: Estimate) -> Floats:
    """(run, row, observation), on the targets where every run has a value.

    The rows are a pooled measure's counts, or a mean's values. For groups of copies they are sums, and a mean gets the
    groups' sizes as a second row.
    """
    measure, runs, targets, copies = estimate
    arrays = scores.counts.values() if measure.averaged == "pooled" else [scores.values[measure.name]]
    sample = np.array([[array[run, targets] for array in arrays] for run in runs], float)
    defined = ~np.isnan(sample).any(axis=(0, 1))
    sample = sample[..., defined]
    if copies is None:
        return sample
    if measure.averaged == "mean":
        sample = np.concatenate([sample, np.ones_like(sample)], axis=1)
    return sums_by_group(sample, copies[targets[defined]])


def median_interval(scores: Scores, estimate: Estimate) -> tuple[float, float]:
    """Of the median over targets of the mean over runs."""
    measure, runs, targets, copies = estimate
    values = scores.values[measure.name][list(runs)][:, targets]
    defined = ~np.isnan(values).any(axis=0)
    values, targets = values[:, defined], targets[defined]
    labels, group = np.unique(targets if copies is None else copies[targets], return_inverse=True)
    if len(labels) < FEWEST_FOR_INTERVAL:
        return math.nan, math.nan
    generator, medians = np.random.default_rng(SEED + 1), []
    for drawn in _run_draws(len(runs)).T:
        times = np.bincount(generator.integers(len(labels), size=len(labels)), minlength=len(labels))
        medians.append(np.median(np.repeat((values * drawn[:, None]).sum(axis=0) / len(runs), times[group])))
    return percentile_interval(np.array(medians), len(labels))
