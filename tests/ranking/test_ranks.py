from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

import obvious
import sitegen
from simulated import simulate
from sitegen.ranking.rankings import eva_ranks, significant_difference
from sitegen.ranking.subsets import Subset, choose_headline, common_subsets
from support import evaluated, shared, write_snapshot


def test_the_papers_worked_example():
    assert significant_difference(10, 16) == 2.5
    assert eva_ranks([75, 73, 71, 68], 2.5).tolist() == [1, 1, 1, 2]
    assert eva_ranks([68, 75, 71, 73], 2.5).tolist() == [2, 1, 1, 1]


def test_a_gap_of_exactly_delta_starts_no_rank():
    assert eva_ranks([0.4, 0.1], 0.3).tolist() == [1, 1]


def test_rs126_gives_its_published_table():
    headline = evaluated(sitegen.load(shared("sets/rs126/1999_03_01"))).headline
    assert (round(headline.sigma, 4), round(headline.delta, 4)) == (9.2373, 0.8262)
    assert headline.table[["rank", "method", "q3", "sov"]].round(4).values.tolist() == [
        [1, "PSIPRED", 81.5595, 76.0085],
        [2, "Consensus", 74.9707, 68.4395],
        [3, "NNSSP", 72.8236, 63.8064],
        [3, "PHD", 73.6419, 68.2955],
        [4, "DSC", 71.2058, 63.8769],
        [5, "PREDATOR", 70.3702, 60.8345],
        [6, "MULPRED", 67.5100, 57.2064],
        [7, "ZPRED", 62.8042, 58.4824],
    ]


@given(arrays.arrays(bool, arrays.array_shapes(min_dims=2, max_dims=2, max_side=7)))
def test_subsets_equal_a_search_of_every_combination(covered):
    active = [method for method, row in enumerate(covered) if row.any()]
    expected, most = [], 0
    for size in range(len(active), 1 if len(active) > 1 else 0, -1):
        best = max(combinations(active, size), key=lambda methods: covered[list(methods)].all(axis=0).sum())
        if (count := covered[list(best)].all(axis=0).sum()) > most:
            expected.append(Subset(best, most := count))
    assert common_subsets(covered) == expected


def test_above_twenty_methods_one_is_removed_at_a_time():
    covered = np.random.default_rng(0).random((25, 3000)) < 0.95
    members, expected = list(range(25)), []
    while len(members) > 1:
        count = covered[members].all(axis=0).sum()
        if not expected or count > expected[-1].size:
            expected.append(Subset(tuple(members), count))
        members = list(
            max(combinations(members, len(members) - 1), key=lambda rest: covered[list(rest)].all(axis=0).sum())
        )
    assert common_subsets(covered) == expected


def test_two_methods_that_join_together_do_not_erase_the_ranking():
    covered = np.ones((21, 100), bool)
    covered[:2, 10:] = False
    assert common_subsets(covered) == [Subset(tuple(range(21)), 10), Subset(tuple(range(2, 21)), 100)]


def test_sparse_methods_do_not_hide_a_large_subset_from_the_greedy_search():
    covered = np.ones((30, 100), bool)
    covered[:3] = np.eye(3, 100, dtype=bool)
    assert choose_headline(covered, [np.ones(30, bool)], np.zeros(30, bool)) == Subset(tuple(range(3, 30)), 100)


@pytest.mark.parametrize(("chains", "ranked"), [(29, False), (30, True)])
def test_no_ranks_on_fewer_than_thirty_chains(tmp_path, chains, ranked):
    assert sitegen.rank(simulate(tmp_path, chains, 2, full=False))["rank"].notna().all() == ranked


def test_a_summary_equals_means_and_pooled_counts_on_the_common_novel_chains(tmp_path):
    snapshot = sitegen.load(simulate(tmp_path, 120, 3, uneven=True))
    novel = np.flatnonzero(snapshot.chains.facts["novel"])
    evaluation = evaluated(snapshot)
    assert len(evaluation.rankings) == 2
    for ranking in evaluation.rankings:
        methods = [snapshot.methods[name] for name in ranking.names]
        common = [chain for chain in novel if all(len(method.states[chain]) for method in methods)]
        deviations = []
        for method in methods:
            pairs = {
                chain: (snapshot.chains.dssp.text(chain), method.states.text(chain))
                for chain in novel
                if len(method.states[chain])
            }
            scores = {chain: obvious.measures(*pair) for chain, pair in pairs.items()}
            deviations.append(np.std([row["q3"] for row in scores.values()], ddof=1))
            expected = {name: np.nanmean([scores[chain][name] for chain in common]) for name in scores[common[0]]}
            pooled = obvious.pooled(
                obvious.confusion(*("".join(pairs[chain][side] for chain in common) for side in (0, 1)))
            )
            sd = np.std([scores[chain]["q3"] for chain in common], ddof=1)
            expected |= {"q3_pooled": pooled.pop("q3"), **pooled, "q3_sd": sd, "q3_se": sd / len(common) ** 0.5}
            row = ranking.table.set_index("method").loc[method.name]
            assert {name: row[name] for name in expected} == pytest.approx(expected)
        assert ranking.name == f"set_{len(common)}"
        assert ranking.delta == pytest.approx(np.mean(deviations) / len(common) ** 0.5)


def test_homologues_unobserved_chains_and_unranked_methods_stay_out(tmp_path):
    chains = "chain|sequence|dssp|novel\na|AA|HH|true\nb|CC|HH|\nc|DD|HH|false\nd|EE|??|true\n"
    table = "chain|states\na|HH\nb|HL\nc|LL\nd|LL\n"
    snapshot = write_snapshot(tmp_path, chains, {"in": table, "out": table}, "[methods.out]\nranked = false")
    assert sitegen.rank(snapshot)[["set", "method", "q3"]].values.tolist() == [["set_2", "in", 75]]
    assert sitegen.rank(snapshot, by="under")[["set", "method", "under"]].values.tolist() == [["set_2", "in", 25]]
