"""The paired test with runs, copies and targets that were left out, against SciPy and in seeded simulations."""

import numpy as np
import pytest
from scipy import stats

from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import Entries, PairedTests
from sitegen.ranking.scores import Scores

MEASURE = Measure("x", "x")
TRIALS = 600
MOST_PARTED = 0.05 + 2 * np.sqrt(0.05 * 0.95 / TRIALS)


def paired(first, second, copies=None, measure=MEASURE, periods=None):
    """Each method is (run, target), with NaN where it left a target out."""
    first, second = np.atleast_2d(first), np.atleast_2d(second)
    values = np.vstack([first.mean(axis=0), second.mean(axis=0), first, second])
    rows = np.split(np.arange(2, len(values)), [len(first)])
    runs = {method: own.tolist() for method, own in enumerate(rows) if len(own) > 1}
    scores = Scores([], [f"m{row}" for row in range(len(values))], np.ones(values.shape[1]), {"x": values}, {}, dict)
    entries = Entries(scores, ~np.isnan(values), np.isnan(values), runs, copies)
    return PairedTests(entries, measure, [(0, 1)], periods=periods)


def satterthwaite(first, second):
    difference = first.mean(axis=0) - second.mean(axis=0)
    terms = [(difference.var(ddof=1) / len(difference), len(difference) - 1)]
    terms += [(runs.mean(axis=1).var(ddof=1) / len(runs), len(runs) - 1) for runs in (first, second) if len(runs) > 1]
    variance = sum(term for term, _ in terms)
    degrees = variance**2 / sum(term**2 / own for term, own in terms)
    return np.sqrt(variance), 2 * stats.t.sf(abs(difference.mean()) / np.sqrt(variance), degrees)


def runs_of(generator, difficulty, runs, spread=3):
    return difficulty + generator.normal(0, spread, (runs, 1)) + generator.normal(0, 3, (runs, len(difficulty)))


@pytest.mark.parametrize("runs", [(3, 3), (2, 5), (4, 1)])
def test_runs_add_to_the_error_with_satterthwaites_degrees_in_every_period(runs):
    generator = np.random.default_rng(sum(runs))
    difficulty = generator.normal(70, 8, 60)
    first, second = (runs_of(generator, difficulty, count) for count in runs)
    row = paired(first, second).table().iloc[0]
    assert (row["difference_se"], row["p"]) == pytest.approx(satterthwaite(first, second))
    assert (row["difference_low"] * row["difference_high"] > 0) == (row["p"] < 0.05)
    weekly = paired(first, second, periods=np.split(np.arange(60), [25]))
    expected = [satterthwaite(first[:, :end], second[:, :end])[1] for end in (25, 60)]
    assert weekly.p_values(weekly.common)[0] == pytest.approx(expected)


def test_each_group_of_copies_is_one_observation():
    generator = np.random.default_rng(0)
    copies = generator.integers(0, 20, 70)
    first, second = generator.normal(70, 8, (2, 70))
    means = [[values[copies == group].mean() for group in set(copies)] for values in (first, second)]
    row = paired(first, second, copies).table().iloc[0]
    assert (row["chains"], row["p"]) == pytest.approx((len(set(copies)), stats.ttest_rel(*means).pvalue))


@pytest.mark.parametrize("sides", [1, -1])
def test_the_larger_set_has_0_for_what_the_one_ahead_left_out(sides):
    generator = np.random.default_rng(1)
    behind = runs_of(generator, generator.normal(60, 8, 50), 3, spread=1)
    ahead = behind + generator.normal(10, 2, (3, 50)) + generator.normal(0, 1, (3, 1))
    ahead[:, :5], behind[:, 4:7] = np.nan, np.nan
    tests = paired(*[ahead, behind][::sides])
    larger = np.r_[0:4, 7:50]
    expected = satterthwaite(np.nan_to_num(ahead[:, larger]), behind[:, larger])[1]
    assert tests.p_values(tests.with_left_out)[0, 0] == pytest.approx(expected)
    assert (tests.on_common[0, 0], tests.outcomes[0, 0]) == (sides, 0)
    assert tests.table()[["missing", "opponent_missing"]].values.tolist() == [[4, 2][::sides]]


def test_where_lower_is_better_a_left_out_target_gets_the_worst_value():
    other = np.random.default_rng(2).uniform(1, 9, 40)
    picky = np.where(other < 6, other - 0.2, np.nan)
    tests = paired(picky, other, measure=Measure("x", "x", better="low"))
    assert tests.with_left_out.mean[0, 0] == pytest.approx((np.nan_to_num(picky, nan=other.max()) - other).mean())
    assert (tests.on_common[0, 0], tests.outcomes[0, 0]) == (1, 0)


@pytest.mark.parametrize(("runs", "with_copies"), [(1, False), (3, False), (1, True), (3, True)])
def test_equally_good_methods_are_parted_in_at_most_5_percent_of_trials(runs, with_copies):
    generator, parted, naive = np.random.default_rng(runs), 0, 0
    for _ in range(TRIALS):
        difficulty = generator.normal(70, 8, 40)
        copies = np.repeat(np.arange(40), generator.geometric(0.3, 40) if with_copies else 1)
        first, second = (runs_of(generator, difficulty, runs, spread=2 * (runs > 1))[:, copies] for _ in range(2))
        parted += paired(first, second, copies if with_copies else None).outcomes[0, 0] != 0
        difference = first.mean(axis=0) - second.mean(axis=0)
        naive += abs(difference.mean()) > 2.02 * difference.std(ddof=1) / np.sqrt(len(difference))
    assert parted / TRIALS <= MOST_PARTED
    assert naive / TRIALS > 0.2 or (runs, with_copies) == (1, False)


def test_leaving_out_its_worst_targets_gives_no_method_a_lead_that_it_lacks_with_all():
    generator, tempted = np.random.default_rng(0), 0
    for _ in range(200):
        difficulty = generator.uniform(0.5, 0.9, 50)
        ours, theirs = np.clip(
            difficulty + generator.normal([[generator.uniform(-0.03, 0.04)], [0]], 0.06, (2, 50)), 0, 1
        )
        if paired(ours, theirs).outcomes[0, 0] == 1:
            continue
        for worst_first in (np.argsort(ours), np.argsort(ours - theirs)):
            picky = ours.copy()
            picky[worst_first[: generator.integers(1, 20)]] = np.nan
            tests = paired(picky, theirs)
            assert tests.outcomes[0, 0] != 1
            tempted += tests.on_common[0, 0] == 1
    assert tempted > 100
