"""Ranks where runs, copies and left-out chains meet, against the rules written out plainly."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy import stats

import sitegen
from ranking.chosen_scores import snapshot_with
from sitegen import categories

CHAINS = 70


def made_up(seed):
    """Each method's Q3 as (run, chain), and each chain's protein."""
    generator = np.random.default_rng(seed)
    difficulty, methods = generator.normal(65, 6, CHAINS), {}
    for name in "abcd":
        runs = generator.choice([1, 1, 3])
        means = generator.uniform(0, 25) + generator.normal(0, 1, (runs, 1))
        methods[name] = np.clip(difficulty + means + generator.normal(0, 3, (runs, CHAINS)), 0, 100).round()
        methods[name][0, generator.choice(CHAINS, generator.choice([0, 0, 1, 5, 12]), replace=False)] = np.nan
    return methods, np.r_[np.arange(55), generator.integers(0, 4, CHAINS - 55)]


def difference(ours, theirs, chains, proteins):
    """The mean, the number of proteins and the p-value, with 0 in all our runs where one lacks a chain."""
    ours, theirs = np.where(np.isnan(ours).any(axis=0), 0, ours)[:, chains], theirs[:, chains]
    by_chain = ours.mean(axis=0) - theirs.mean(axis=0)
    values = [by_chain[proteins[chains] == protein].mean() for protein in set(proteins[chains])]
    terms = [(np.var(values, ddof=1) / len(values), len(values) - 1)]
    terms += [(runs.mean(axis=1).var(ddof=1) / len(runs), len(runs) - 1) for runs in (ours, theirs) if len(runs) > 1]
    variance = sum(term for term, _ in terms)
    degrees = variance**2 / sum(term**2 / own for term, own in terms)
    return np.mean(values), len(values), 2 * stats.t.sf(abs(np.mean(values)) / variance**0.5, degrees)


def significant(p_values):
    """Holm's procedure."""
    passed = []
    for pair in sorted(p_values, key=p_values.get):
        if p_values[pair] * (len(p_values) - len(passed)) >= 0.05:
            break
        passed.append(pair)
    return set(passed)


def plain_ranks(methods, counted, proteins, rule):
    has = {name: counted & ~np.isnan(runs).any(axis=0) for name, runs in methods.items()}
    common = np.all(list(has.values()), axis=0)

    def on_common(a, b):
        return difference(methods[a], methods[b], common, proteins)

    def on_larger(a, b):
        return difference(methods[a], methods[b], common | (~has[a] & has[b]), proteins)

    pairs = [(a, b) if on_common(a, b)[0] > 0 else (b, a) for a, b in combinations(methods, 2)]
    wins = significant({pair: on_common(*pair)[2] for pair in pairs})
    if rule == "paired":
        wins &= significant({pair: on_larger(*pair)[2] for pair in pairs})
        return {name: 1 + sum(b == name and on_larger(a, b)[0] > 0 for a, b in wins) for name in methods}

    sigma = np.mean([runs.mean(axis=0)[has[name]].std(ddof=1) for name, runs in methods.items()])
    means = {name: runs[:, common].mean() for name, runs in methods.items()}
    order, distinct = sorted(means, key=means.get, reverse=True), len(set(proteins[common]))
    ranks = {order[0]: 1}
    for place, (a, b) in enumerate(pairwise(order), 1):
        is_gap = means[a] - means[b] > sigma / distinct**0.5
        if has[a].sum() < 0.95 * counted.sum() or distinct < common.sum():
            is_gap &= all(mean > sigma / size**0.5 for mean, size, _ in (on_larger(a, one) for one in order[place:]))
        if len(methods[a]) > 1 or len(methods[b]) > 1:
            is_gap &= (a, b) in wins
        ranks[b] = ranks[a] + is_gap
    return ranks


@pytest.mark.parametrize("seed", range(16))
def test_every_subset_and_named_set_has_the_ranks_of_the_plain_rules(tmp_path, monkeypatch, seed):
    methods, proteins = made_up(seed)
    q3 = {
        f"{name}-{number}" if len(runs) > 1 else name: run
        for name, runs in methods.items()
        for number, run in enumerate(runs)
    }
    snapshot = sitegen.load(snapshot_with(tmp_path / "s", q3, proteins=proteins.tolist(), sets="named"))
    for rule in ("gaps", "paired"):
        monkeypatch.setattr(categories.category_named("secondary"), "rank_rule", rule, raising=False)
        summary = sitegen.rank(snapshot).dropna(subset="rank")
        assert len(summary)
        for name, rows in summary.groupby("set"):
            counted = np.arange(CHAINS) < (CHAINS if name == "named" else 55)
            expected = plain_ranks({method: methods[method] for method in rows["method"]}, counted, proteins, rule)
            assert dict(zip(rows["method"], rows["rank"], strict=True)) == expected
