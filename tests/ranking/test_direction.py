"""A measure keeps its direction and its way of being averaged wherever it is ranked or tested."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import obvious
import sitegen
from simulated import simulate
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import Entries
from sitegen.ranking.rankings import Ranker
from sitegen.ranking.scores import Scores
from sitegen.ranking.subsets import Subset


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return sitegen.load(simulate(tmp_path_factory.mktemp("direction"), 60, 3, full=False))


def pooled_c_h(snapshot, method, chains):
    strings = ("".join(track.text(chain) for chain in chains) for track in (snapshot.chains.dssp, method.states))
    return obvious.pooled(obvious.confusion(*strings))["c_h"]


def test_fewer_errors_win(snapshot):
    rows = sitegen.chain_scores(snapshot)
    bad = rows.pivot(index="chain", columns="method", values="bad")
    for data in (snapshot, rows):
        pair = sitegen.compare(data, by="bad").iloc[1]
        assert pair["wins"] == (bad[pair["method"]] < bad[pair["opponent"]]).sum() > pair["losses"]
        ranks = sitegen.rank(data, by="bad").set_index("method")["rank"]
        assert ranks[bad.mean().idxmin()] == 1 < ranks[bad.mean().idxmax()]


def test_a_pooled_measure_is_pooled_and_has_the_jackknifes_error(snapshot):
    everything, method = range(60), snapshot.methods["simulated-01"]
    without = [pooled_c_h(snapshot, method, [other for other in everything if other != chain]) for chain in everything]
    summary = sitegen.rank(snapshot).set_index("method")["c_h"]
    for data in (snapshot, sitegen.chain_scores(snapshot)):
        row = sitegen.rank(data, by="c_h").set_index("method").loc[method.name]
        assert row["c_h"] == pytest.approx(pooled_c_h(snapshot, method, everything))
        assert row["c_h_se"] == pytest.approx(np.sqrt(59 * np.var(without)))
        pair = sitegen.compare(data, by="c_h").iloc[0]
        assert pair["difference"] == pytest.approx(summary[pair["method"]] - summary[pair["opponent"]])


def test_a_pooled_measure_is_never_averaged_for_want_of_counts(snapshot):
    with pytest.raises(sitegen.SitegenError, match="c_h is pooled over a set"):
        sitegen.rank(sitegen.chain_scores(snapshot)[["chain", "method", "c_h"]], by="c_h")


def test_rows_scored_at_two_thresholds_are_not_compared():
    rows = pd.DataFrame({"chain": ["a"] * 3, "method": list("xyz"), "q2": [70, 71, 72], "buried_below": [16, 25, 16]})
    assert sitegen.compare(rows, by="q2")[["method", "opponent"]].values.tolist() == [["x", "z"]]


@pytest.mark.parametrize("seed", range(5))
def test_paired_ranks_count_the_methods_that_win_after_holms_correction(seed):
    generator = np.random.default_rng(seed)
    values = generator.normal(50, 20, 90) + generator.normal(generator.uniform(0, 3, (5, 1)), 3, (5, 90))
    scores, everything = Scores([], list("abcde"), np.ones(90), {"x": values}, {}, dict), np.ones((5, 90), bool)
    ranker = Ranker(
        Entries(scores, everything, ~everything), [Measure("x", "x")], "paired", np.split(np.arange(90), [40])
    )
    for period, end in enumerate((40, 90)):
        ranks = ranker.rank(Subset(tuple(range(5)), end), period).ranks
        tests = [(stats.ttest_rel(*values[list(pair), :end]), pair) for pair in combinations(range(5), 2)]
        expected = [1] * 5
        for done, (test, pair) in enumerate(sorted(tests, key=lambda item: item[0].pvalue)):
            if test.pvalue >= 0.05 / (len(tests) - done):
                break
            expected[pair[1] if test.statistic > 0 else pair[0]] += 1
        assert ranks.tolist() == expected
