"""A study (Przybylski & Rost 2002): variants of one predictor against a baseline, on the chains common to them all."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings.kinds import FAMILY_EDGES, binned, family_sizes, standard_error
from sitegen.common.arrays import Floats, ratio
from sitegen.ranking.bootstrap import (
    FEWEST_FOR_INTERVAL,
    REPLICATES,
    mean_intervals,
    percentile_interval,
    replicate_means,
)
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import paired_tests
from sitegen.snapshot.settings import Factor, Split, Study

STEPS = {"details": "Alignment details", "database": "Database", "iteration": "Iteration"}
_OF_ITERATING = {"iterations", "h", "mask"}  # the last two have no effect on a single search


class StudyResults:
    def __init__(self, evaluation: Evaluation, study: Study) -> None:
        self.evaluation, self.study = evaluation, study
        self.variants = [name for name in dict.fromkeys(study.methods) if name != study.baseline]
        self.names = [study.baseline, *self.variants]
        self.numbers = [evaluation.scores.methods.index(name) for name in self.names]
        self.chains = np.flatnonzero(evaluation.scores.covered[self.numbers].all(axis=0) & evaluation.rankable)
        self.factors = {name: evaluation.snapshot.methods[name].about.factors for name in self.names}
        self.q3 = evaluation.scores.values["q3"][self.numbers][:, self.chains]
        self.gain = dict(zip(self.names, self.q3 - self.q3[0], strict=True))

    @cached_property
    def q2(self) -> Floats:
        """Q2 on the chains common to the methods that have it; NaN for one at another threshold than the baseline."""
        q2 = self.evaluation.scores.values["q2"][self.numbers][:, self.chains]
        thresholds = self.evaluation.scores.conditions["buried_below"][self.numbers]
        q2[thresholds != thresholds[0]] = np.nan
        given = ~np.isnan(q2).all(axis=1)
        q2[:, np.isnan(q2[given]).any(axis=0)] = np.nan
        return q2

    @cached_property
    def sizes(self) -> dict[str, Floats]:
        """Family sizes by chain, of the variants that give them."""
        sizes = (family_sizes(self.evaluation, name)[self.chains] for name in self.variants)
        return {name: size for name, size in zip(self.variants, sizes, strict=True) if (size >= 1).any()}

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Each method's Q3 and Q2 with its gain over the baseline, which comes first."""
        columns: dict[str, Any] = {"method": self.names, "chains": len(self.chains), "q3_gain": None, "q2_gain": None}
        for name, values in (("q3", self.q3), ("q2", self.q2)):
            tests = paired_tests(values, [(row, 0) for row in range(1, len(values))])
            samples = [row[~np.isnan(row)] for row in values]
            columns[name] = [sample.mean() if len(sample) else math.nan for sample in samples]
            columns[f"{name}_se"] = [standard_error(sample) for sample in samples]
            zero = 0 if len(samples[0]) else math.nan
            for suffix, of_baseline in (("", zero), ("_se", zero), ("_low", math.nan), ("_high", math.nan)):
                columns[f"{name}_gain{suffix}"] = np.append(of_baseline, tests[f"difference{suffix}"].to_numpy())
            low, high = columns[f"{name}_gain_low"], columns[f"{name}_gain_high"]
            columns[f"{name}_gain_significant"] = pd.arrays.BooleanArray((low > 0) | (high < 0), np.isnan(low))
        columns["q2_chains"] = (~np.isnan(self.q2)).sum(axis=1)
        medians = {name: np.nanmedian(sizes) for name, sizes in self.sizes.items()}
        columns["median_family_size"] = [medians.get(name, math.nan) for name in self.names]
        return pd.DataFrame(columns)

    @cached_property
    def varied_factors(self) -> list[str]:
        keys = dict.fromkeys(key for name in self.variants for key in self.factors[name])
        return [key for key in keys if len({self.factors[name].get(key) for name in self.variants}) > 1]

    @cached_property
    def neighbours(self) -> pd.DataFrame:
        """Each variant against the earlier one nearest in its factors, and the better of the two for each chain."""
        pairs = []
        for row in range(2, len(self.names)):
            distances = [len(changed(self.factors[self.names[row]], self.factors[name])) for name in self.names[1:row]]
            pairs.append((row, 1 + int(np.argmin(distances))))
        means = self.q3.mean(axis=1)
        better = [self.q3[list(pair)].max(axis=0).mean() - means[list(pair)].max() for pair in pairs]
        names = pd.DataFrame(
            [(self.names[one], self.names[other]) for one, other in pairs], columns=["method", "opponent"]
        )
        tests = paired_tests(self.q3, pairs).drop(columns="chains_needed")
        return pd.concat([names, tests], axis=1).assign(better_of_two=np.array(better, float))

    @cached_property
    def reference(self) -> str | None:
        return self.study.reference if self.study.reference in self.sizes else next(iter(self.sizes), None)

    def gain_by_size(self, *, own: bool) -> pd.DataFrame:
        """Mean gain in ranges of family size: each variant's own, or the reference variant's."""
        rows, samples = [], []
        for name in self.sizes if own else self.variants:
            sizes = self.sizes[name if own else str(self.reference)]
            for label, group in binned(sizes, FAMILY_EDGES).items():
                if group.any():
                    samples.append(self.gain[name][group])
                    rows.append((name, label, group.sum(), np.exp(np.log(sizes[group]).mean()), samples[-1].mean()))
        low, high = mean_intervals(samples).T
        table = pd.DataFrame(rows, columns=["method", "group", "chains", "typical_size", "q3_gain"])
        return table.assign(q3_gain_low=low, q3_gain_high=high)

    def logarithmic_fits(self, *, own: bool) -> pd.DataFrame:
        """Least squares over chains: gain = intercept + slope × log10(family size)."""
        moments = {}
        for name in self.sizes if own else self.variants:
            sizes = self.sizes[name if own else str(self.reference)]
            x, y = np.log10(sizes[sizes >= 1]), self.gain[name][sizes >= 1]
            if len(x) >= FEWEST_FOR_INTERVAL and np.ptp(x):
                moments[name] = np.array([x, y, x * x, x * y])
        rows, replicates = [], replicate_means([row for four in moments.values() for row in four])
        for (name, four), resampled in zip(moments.items(), replicates.reshape(-1, 4, REPLICATES), strict=True):
            means, chains = four.mean(axis=1), four.shape[1]
            slope = float(_slope(means))
            rows.append(
                (name, chains, means[1] - slope * means[0], slope, *percentile_interval(_slope(resampled), chains))
            )
        return pd.DataFrame(rows, columns=["method", "chains", "intercept", "slope", "slope_low", "slope_high"])

    def size_distribution(self) -> pd.DataFrame:
        rows = [
            (name, label, group.sum(), 100 * group.sum() / (sizes >= 1).sum())
            for name, sizes in self.sizes.items()
            for label, group in binned(sizes, FAMILY_EDGES).items()
        ]
        return pd.DataFrame(rows, columns=["method", "group", "chains", "chain_percent"])

    @cached_property
    def split(self) -> pd.DataFrame | None:
        """The total gain from the path's start to its end, step by step; None if no path is stated or evident."""
        path = self.study.split
        # Beside a stated path, a guessed one would only offer a second answer to pick from.
        if not any(study.split for study in self.evaluation.snapshot.settings.studies.values()):
            path = path or evident_split({name: self.factors[name] for name in self.variants})
        steps = {label: name for key, label in STEPS.items() if (name := getattr(path, key, None))}
        if not path or not steps:
            return None
        visited = [path.start, *steps.values()]
        moves = [*zip(steps, visited[:-1], visited[1:], strict=True), ("Total", path.start, visited[-1])]
        samples = [self.gain[after] - self.gain[before] for _, before, after in moves]
        replicates, means = replicate_means(samples), np.mean(samples, axis=1)
        gain_low, gain_high = np.array([percentile_interval(row, len(self.chains)) for row in replicates]).T
        # A share of a total that may be zero has no bounds, and no meaning.
        firm = gain_low[-1] > 0 or gain_high[-1] < 0
        shares = ratio(100 * replicates, replicates[-1] if firm else 0)
        share_low, share_high = np.array([percentile_interval(row, len(self.chains)) for row in shares]).T
        share_low[-1] = share_high[-1] = np.nan  # the total is 100 by definition
        return pd.DataFrame(moves, columns=["step", "before", "after"]).assign(
            q3_gain=means,
            q3_gain_low=gain_low,
            q3_gain_high=gain_high,
            share=ratio(100 * means, means[-1] if firm else 0),
            share_low=share_low,
            share_high=share_high,
        )


def _slope(moments: Floats) -> Floats:
    x, y, xx, xy = moments
    variance = xx - x * x
    return ratio(xy - x * y, np.where(variance > 1e-5, variance, 0))


def changed(first: Mapping[str, Factor], second: Mapping[str, Factor]) -> set[str]:
    return {key for key in {*first, *second} if first.get(key) != second.get(key)}


def evident_split(factors: Mapping[str, Mapping[str, Factor]]) -> Split | None:
    """From the first variant, each step goes to the first one listed that changes only that step's factors."""
    if not factors:
        return None
    start = current = next(iter(factors))
    path = {}
    for step in STEPS:
        for name in factors:
            keys = changed(factors[current], factors[name])
            fits = {
                "details": bool(keys) and not keys & {"database", "iterations"},
                "database": keys == {"database"},
                "iteration": "iterations" in keys and keys <= _OF_ITERATING,
            }
            if fits[step]:
                path[step] = current = name
                break
    return Split(start=start, **path) if len(path) > 1 else None
