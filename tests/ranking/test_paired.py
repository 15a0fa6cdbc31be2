import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sitegen
from sitegen.ranking.bootstrap import mean_intervals
from sitegen.ranking.paired import chains_needed, from_both_sides, holm, t_test


def head_to_head(values, names):
    table = pd.DataFrame(values, pd.Index(list(names), name="method")).rename(columns="{:03}".format)
    return sitegen.compare(table.reset_index().melt("method", var_name="chain"), by="value")


def test_students_t_takes_arrays_with_gaps():
    p_values = t_test([[2, -1, 0, 1, np.nan]], [[1], [0]], [9, 30, 9, 0, 9])
    expected = [[*(2 * stats.t.sf([2, 1], [9, 30])), 1, np.nan, np.nan], [0, 0, 1, np.nan, 0]]
    np.testing.assert_allclose(p_values, expected)


def test_holm_steps_down_and_passes_over_missing_tests():
    np.testing.assert_allclose(holm(np.array([0.01, np.nan, 0.04, 0.03, 0.005])), [0.03, np.nan, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("chains", [12, 30, 200])
def test_95_percent_intervals_cover_95_percent(chains):
    generator, covered = np.random.default_rng(chains), []
    for seed in range(10):
        # Long-tailed, as differences between methods are, around a true difference of 1.5.
        low, high = mean_intervals(list(1.5 + 4 * generator.standard_t(5, (200, chains))), seed).T
        covered += list((low <= 1.5) & (high >= 1.5))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)  # three standard errors of 2,000 trials


def test_pairs_use_their_own_chains_and_agree_with_scipy():
    generator = np.random.default_rng(3)
    values = generator.normal(70, 8, 400) + generator.normal([[0], [1], [3]], 4, (3, 400))
    values[generator.random(values.shape) < 0.2] = np.nan
    pairs = head_to_head(values, "abc")
    for row, (first, second) in zip(pairs.to_dict("records"), [(0, 1), (0, 2), (1, 2)], strict=True):
        both = values[[first, second]][:, ~np.isnan(values[[first, second]]).any(axis=0)]
        difference = both[0] - both[1]
        assert (row["chains"], row["wins"]) == (len(difference), (difference > 0).sum())
        assert row["p"] == pytest.approx(stats.ttest_rel(*both).pvalue)
        reference = stats.bootstrap([difference], np.mean, method="percentile", rng=0).confidence_interval
        assert (row["difference_low"], row["difference_high"]) == pytest.approx(reference, abs=0.07)
    assert head_to_head(values[:2], "ab")["difference_low"][0] == pairs["difference_low"][0]
    mirrored = from_both_sides(pairs).iloc[3]
    assert (mirrored["method"], mirrored["difference_low"]) == ("b", -pairs["difference_high"][0])


def test_identical_disjoint_and_barely_overlapping_methods():
    values = np.full((4, 20), np.nan)
    values[:2, :15], values[2, 15:], values[3, 12:] = np.arange(15), 1, 2
    same, disjoint, few = head_to_head(values, "abcd").to_dict("records")[:3]
    assert (same["p"], same["ties"], same["chains_needed"]) == (1, 15, None)
    assert disjoint["chains"] == 0 and np.isnan(disjoint["difference"])
    assert few["difference"] == 11 and np.isnan(few["p"]) and np.isnan(few["difference_low"])


def test_the_chains_needed_give_80_percent_power():
    samples = np.random.default_rng(0).normal(1, 4, (4000, chains_needed(1, 4)))
    assert (stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05).mean() == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("scale", [1e-7, 1e-12])
def test_tiny_values_are_compared_as_ordinary_ones_are(scale):
    values = np.random.default_rng(0).normal([[5], [6]], 1, (2, 50))
    usual, tiny = (head_to_head(values * factor, "ab").iloc[0] for factor in (1, scale))
    for name in ("difference", "difference_low", "difference_high"):
        assert tiny[name] / scale == pytest.approx(usual[name], abs=1e-4)
    assert tiny["p"] == pytest.approx(usual["p"])
    assert (tiny["wins"], tiny["chains_needed"], tiny["winner"]) == (usual["wins"], usual["chains_needed"], "b")
