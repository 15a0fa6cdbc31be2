"""Every method's scores on every chain, and their means over groups of chains."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sitegen.common.arrays import Flags, Floats, Integers, ratio, run_sums
from sitegen.ranking.measure import Measure


class Groups:
    """Some methods on some groups of chains. With `cumulative`, each group includes those before it."""

    def __init__(self, methods: Sequence[int], groups: Sequence[Integers], *, cumulative: bool = False) -> None:
        self.methods, self.groups, self.cumulative = list(methods), groups, cumulative
        self.chains = np.concatenate([np.empty(0, np.int64), *groups])
        self.sizes = np.array([len(group) for group in groups], np.int64)

    def chosen(self, values: NDArray[Any]) -> NDArray[Any]:
        """A copy of a (method, chain) array, cut down to these."""
        if self.methods != list(range(len(values))):
            values = values.take(self.methods, axis=0)
        return values.take(self.chains, axis=1)

    def total(self, chosen: NDArray[Any]) -> Floats:
        """(method, group)."""
        sums = run_sums(chosen, self.sizes)
        return sums.cumsum(axis=-1) if self.cumulative else sums

    def of(self, methods: Sequence[int], chosen: Flags) -> "Groups":
        """These methods on the chosen chains of each group. `chosen` has a flag for each of the snapshot's chains."""
        return Groups(methods, [group[chosen[group]] for group in self.groups], cumulative=self.cumulative)


@dataclass(eq=False)
class Scores:
    """Every measure of every prediction.

    A subclass may add arrays that end in (chain) or (method, chain), Tracks, and dicts of those; and `tallies`, counts
    by method and kind that add up over chains. Only such fields can be joined from the parts of a weekly snapshot.
    """

    chains: Sequence[str]
    methods: Sequence[str]
    residues: Integers  # scored, by chain
    values: dict[str, Floats]  # by measure: (method, chain), NaN where undefined or not predicted
    counts: dict[str, NDArray[Any]]  # (method, chain), 0 where not predicted: what pooled measures are made from
    pool: Callable[[Mapping[str, Floats]], dict[str, Floats]]
    conditions: dict[str, Floats] = field(default_factory=dict)  # by method; see `Measure.condition`

    @cached_property
    def covered(self) -> Flags:
        """The predictions that have any value."""
        undefined = np.ones((len(self.methods), len(self.chains)), bool)
        for values in self.values.values():
            undefined &= np.isnan(values)
        return ~undefined

    def pooled(self, groups: Groups) -> dict[str, Floats]:
        """Each as (method, group). A subclass may add what no sum of counts gives."""
        return self.pool({name: groups.total(groups.chosen(counts)) for name, counts in self.counts.items()})

    def table(self, columns: Mapping[str, NDArray[Any]], targets: Integers, noun: str = "chain") -> pd.DataFrame:
        """One row for each prediction of these targets, with these (method, target) arrays as columns."""
        row, method = np.nonzero(self.covered[:, targets].T)
        target = targets[row]
        return pd.DataFrame(
            {
                noun: pd.Categorical.from_codes(row, pd.Index([self.chains[number] for number in targets.tolist()])),
                "method": pd.Categorical.from_codes(method, pd.Index(list(self.methods))),
                "residues": self.residues[target],
                **{name: values[method, target] for name, values in columns.items()},
            },
            copy=False,
        )


def standard_deviation(count: ArrayLike, total: ArrayLike, squares: ArrayLike) -> Floats:
    """With n − 1, from sums, so that it can be had for every week at once."""
    spread = np.maximum(np.subtract(squares, ratio(np.square(total), count)), 0)
    return np.sqrt(ratio(spread, np.maximum(np.subtract(count, 1), 0)))


def summarise(scores: Scores, groups: Groups, measures: Sequence[Measure]) -> dict[str, Floats]:
    """Each measure as (method, group), over those of a group's chains that the method predicted.

    The first measure leads: `chains` counts where it is defined, and its SD and standard error follow it.
    """
    pooled = scores.pooled(groups) if any(measure.averaged == "pooled" for measure in measures[1:]) else {}
    summary: dict[str, Floats] = {}
    for measure in measures:
        name, leads = measure.name, measure is measures[0]
        if measure.averaged == "pooled" and not leads:
            summary[name] = pooled[name]
            continue
        values = shares(scores, groups, measure)
        undefined = np.isnan(values)
        values[undefined] = 0
        count, sums = groups.total(~undefined), groups.total(values)
        if leads:
            deviation = standard_deviation(count, sums, groups.total(values * values))
            summary |= {"chains": count.astype(int), name: ratio(sums, count), f"{name}_sd": deviation}
            summary[f"{name}_se"] = ratio(deviation, np.sqrt(count))
        else:
            summary[name] = ratio(sums, count)
        if name in pooled and measure.averaged == "mean":
            summary[f"{name}_pooled"] = pooled[name]
        if measure.sparse and not leads:
            summary[f"{name}_chains"] = count.astype(int)
    for measure in measures:
        if measure.condition in scores.conditions:
            condition = scores.conditions[measure.condition][groups.methods, None]
            summary[measure.condition] = np.where(np.isnan(summary[measure.name]), np.nan, condition)
    return summary


def shares(scores: Scores, groups: Groups, measure: Measure) -> Floats:
    """A value for each method and chain, whose mean is the group's value and whose spread gives its error.

    For a pooled measure these are the jackknife's pseudo-values, which tell how far each chain moves the whole.
    """
    if measure.averaged == "mean":
        return groups.chosen(scores.values[measure.name])

    def for_each_chain(by_group: Floats) -> Floats:
        return np.repeat(by_group, groups.sizes, axis=1)

    whole = for_each_chain(scores.pooled(groups)[measure.name])
    counts = {name: groups.chosen(values) for name, values in scores.counts.items()}
    without = scores.pool({name: for_each_chain(groups.total(own)) - own for name, own in counts.items()})[measure.name]
    covered = groups.chosen(scores.covered)
    shift = np.where(covered, np.nan_to_num(whole - without), 0)
    chains = for_each_chain(groups.total(covered))
    centred = shift - ratio(for_each_chain(groups.total(shift)), chains)
    return np.where(covered, whole + (chains - 1) * centred, np.nan)
