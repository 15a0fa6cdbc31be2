"""No entrant chooses the headline by leaving chains out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

import sitegen
from pages import Page
from simulated import simulate
from sitegen.ranking import evaluation
from sitegen.ranking.subsets import choose_headline, choose_subsets, common_subsets


def keep_only(folder, method, chosen):
    path = folder / "predictions" / f"{method}.tsv"
    table = pd.read_csv(path, sep="\t")
    table[table["chain"].isin(chosen)].to_csv(path, sep="\t", index=False)


def headline(summary):
    rows = summary[summary["headline"]]
    return rows["set"].iloc[0], sorted(rows["method"])


@pytest.fixture
def folder(tmp_path):
    return simulate(tmp_path / "2001_02_22", 115, 3, full=False, weeks=4)


def best_chains(folder, count):
    return sitegen.chain_scores(folder).query("method == 'simulated-02'").nlargest(count, "q3")["chain"]


@pytest.mark.parametrize("kept", [100, 57])
def test_a_method_that_gives_only_its_best_chains_is_ranked_beside_the_headline(folder, tmp_path, kept):
    keep_only(folder, "simulated-02", best_chains(folder, kept))
    summary = sitegen.rank(folder)
    assert headline(summary) == ("set_115", ["simulated-00", "simulated-01"])
    assert summary.query("method == 'simulated-02'")[["set"]].values.tolist() == [[f"set_{kept}"]]
    assert summary["rank"].notna().all()
    [release] = sitegen.build(folder, site=tmp_path / "site")
    assert pd.read_csv(release / "data/methods.csv")["partial"].tolist() == [False, False, True]
    assert "of the chains: simulated-02." in Page(release / "index.html").text
    assert pd.read_csv(release / "data/weeks/cumulative.csv")["set"].iloc[-1] == "set_115"


def test_a_few_failures_or_a_late_start_make_no_method_partial(folder):
    released = sitegen.load(folder).chains.facts["released"]
    late = released.index[released > "2001-02-01"]
    keep_only(folder, "simulated-01", late)
    keep_only(folder, "simulated-02", released.index.drop(late[:5]))
    assert headline(sitegen.rank(folder))[1] == ["simulated-00", "simulated-01", "simulated-02"]


def test_a_snapshot_frozen_without_the_rule_keeps_its_headline(folder, monkeypatch):
    keep_only(folder, "simulated-02", best_chains(folder, 100))
    with monkeypatch.context() as earlier:
        earlier.setattr(evaluation, "is_partial", lambda predicted, lacking: predicted < 0)
        sitegen.freeze(folder)
    assert headline(sitegen.rank(folder))[0] == "set_100"
    assert sitegen.verify(folder)


@given(arrays.arrays(bool, (5, 8)), arrays.arrays(bool, 5))
def test_every_method_that_shares_a_chain_with_the_headline_gets_a_subset(covered, partial):
    coverage = covered, [np.ones(5, bool)], partial
    subsets, chosen = choose_subsets(*coverage), choose_headline(*coverage)
    assert all(subsets[f"set_{one.size}"] == one for one in common_subsets(covered))
    assert chosen is None or list(subsets.values()).count(chosen) == 1
    for method in range(5):
        if chosen and covered[[*chosen.methods, method]].all(axis=0).any():
            assert any(method in subset.methods for subset in subsets.values())
