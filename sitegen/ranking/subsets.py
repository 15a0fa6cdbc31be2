"""Common subsets: for each number of methods, those that share the most chains."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers

EXACT_UP_TO = 20
FEWEST_CHAINS = 30  # for ranks
MOST_LACKING = 5  # percent of the chains that it was offered, above which a method is partial


class Subset(NamedTuple):
    methods: tuple[int, ...]  # rows of the coverage table
    size: int  # chains in common


def is_partial(predicted: NDArray[Any], lacking: NDArray[Any]) -> Flags:
    partial: Flags = 100 * lacking > MOST_LACKING * (predicted + lacking)
    return partial


def cohorts_of(conditions: Floats) -> list[Flags]:
    """The groups of methods that can be compared: those that were scored under one condition, such as a threshold."""
    distinct, cohort = np.unique(conditions, return_inverse=True)
    return [cohort == number for number in range(len(distinct))]


def choose_headline(
    covered: Flags, cohorts: Sequence[Flags], partial: Flags, sealed: Sequence[int] = ()
) -> Subset | None:
    """Partial methods have no say, or one of them could move everyone to the chains that suit it."""
    if sealed and (kept := _subset_of(sealed, covered)).size:
        return kept
    candidates: list[Subset] = []
    for cohort in cohorts:
        complete = common_subsets(covered & (cohort & ~partial)[:, None])
        is_enough = complete and len(complete[0].methods) > 1
        candidates += complete if is_enough else common_subsets(covered & cohort[:, None])
    # The one with the most predictions; of equals, the one with more methods, which comes first.
    return max(candidates, key=lambda subset: len(subset.methods) * subset.size, default=None)


def choose_subsets(
    covered: Flags,
    cohorts: Sequence[Flags],
    partial: Flags,
    sealed: Sequence[int] = (),
    name: str = "set_{size}",
    fewest: int = FEWEST_CHAINS,
) -> dict[str, Subset]:
    """By name: the common subsets, each cohort's headline, and one for each method in none of `fewest` chains."""
    taken: Counter[str] = Counter()
    named: dict[str, Subset] = {}
    for cohort in cohorts:
        found = common_subsets(covered & cohort[:, None])
        if headline := choose_headline(covered, [cohort], partial, [method for method in sealed if cohort[method]]):
            found.append(headline)
            for method in np.flatnonzero(cohort & covered.any(axis=1)).tolist():
                largest = max((one.size for one in found if method in one.methods), default=0)
                if largest < fewest and (own := _ranked_with(method, headline, covered)):
                    found.append(own)
                elif not largest:
                    found.append(_subset_of([*headline.methods, method], covered))
        own_names = {}
        for subset in dict.fromkeys(one for one in found if one.size):
            label = name.replace("{size}", str(subset.size))
            taken[label] += 1
            own_names[f"{label}_{taken[label]}" if taken[label] > 1 else label] = subset
        named |= sorted(own_names.items(), key=lambda item: -len(item[1].methods))
    return named


def _subset_of(methods: Sequence[int], covered: Flags) -> Subset:
    return Subset(tuple(sorted(methods)), int(covered[list(methods)].all(axis=0).sum()))


def _ranked_with(method: int, headline: Subset, covered: Flags) -> Subset | None:
    """The method with as many of the headline's as leave enough chains for ranks."""
    rivals = np.array([rival for rival in headline.methods if rival != method], int)
    shared = covered[rivals] & covered[method]
    if shared.sum(axis=1).max(initial=0) < FEWEST_CHAINS:
        return None
    enough = [list(one.methods) for one in common_subsets(shared) if one.size >= FEWEST_CHAINS]
    chosen = enough[0] if enough else [int(shared.sum(axis=1).argmax())]
    return _subset_of([method, *rivals[chosen].tolist()], covered)


def common_subsets(covered: Flags) -> list[Subset]:
    """From most methods to fewest. `covered` is (method, chain), with the methods in alphabetical order."""
    active = np.flatnonzero(covered.any(axis=1))
    search = _exact if len(active) <= EXACT_UP_TO else _greedy
    kept: list[Subset] = []
    for members, size in search(covered[active]):
        if size > (kept[-1].size if kept else 0) and (len(members) > 1 or len(active) == 1):
            kept.append(Subset(tuple(active[members].tolist()), size))
    return kept


def _exact(covered: Flags) -> Iterator[tuple[Integers, int]]:
    methods = len(covered)
    # The first method is the highest bit, so that the largest mask is the alphabetically first set.
    bits, masks = 1 << np.arange(methods)[::-1], np.arange(1 << methods)
    in_common = np.bincount(bits @ covered, minlength=len(masks))
    for bit in bits:  # each set of methods also gets the chains of every larger set
        halves = in_common.reshape(-1, 2, bit)
        halves[:, 0] += halves[:, 1]
    best = np.zeros(methods + 1, np.int64)  # by number of methods: the most chains, with their mask in the low bits
    np.maximum.at(best, np.bitwise_count(masks), in_common << methods | masks)
    return ((np.flatnonzero(one & bits), int(one >> methods)) for one in best[:0:-1])


def _greedy(covered: Flags) -> Iterator[tuple[Integers, int]]:
    members = np.arange(len(covered))
    coverage = covered.sum(axis=1)
    missing = len(covered) - covered.sum(axis=0)
    while len(members):
        yield members, int(np.count_nonzero(missing == 0))
        gains = (~covered[:, missing == 1][members]).sum(axis=1)
        # Where no single removal gains a chain, as when two methods joined together, the sparsest one goes.
        merit = gains if gains.any() else -coverage[members]
        leaving = members[::-1][merit[::-1].argmax()]
        missing -= ~covered[leaving]
        members = members[members != leaving]
