import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sitegen
from simulated import STUDY, simulate
from sitegen.categories.secondary.findings.kinds import by_family_size
from sitegen.categories.secondary.findings.studies import StudyResults
from sitegen.snapshot.settings import Split, Study
from support import evaluated

BASELINE, START, DETAILS, DATABASE, ITERATED = (f"simulated-0{number}" for number in (4, 3, 2, 1, 0))


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return sitegen.load(simulate(tmp_path_factory.mktemp("study"), 200, 5, uneven=True, settings=STUDY))


@pytest.fixture(scope="module")
def results(snapshot):
    return StudyResults(evaluated(snapshot), snapshot.settings.studies["search"])


@pytest.fixture(scope="module")
def wide(snapshot):
    scores = sitegen.chain_scores(snapshot).pivot(index="chain", columns="method", values=["q3", "q2"]).dropna()
    return scores[snapshot.chains.facts["novel"][scores.index].to_numpy(bool)]


@pytest.mark.parametrize("measure", ["q3", "q2"])
def test_gains_and_errors_on_the_common_novel_chains(results, wide, measure):
    gains = wide[measure].sub(wide[measure][BASELINE], axis=0)
    table = results.gains.set_index("method").sort_index()
    assert set(table["chains"]) == {len(wide)}
    np.testing.assert_allclose(table[f"{measure}_gain"], gains.mean())
    np.testing.assert_allclose(table[f"{measure}_gain_se"], gains.sem())
    np.testing.assert_allclose(table[f"{measure}_se"], wide[measure].sem())


def test_the_split_follows_the_factors_and_adds_up(results, wide):
    split, means = results.split(), wide["q3"].mean()
    assert split["after"].tolist() == [DETAILS, DATABASE, ITERATED, ITERATED]
    assert split["q3_gain"][1] == pytest.approx(means[DATABASE] - means[DETAILS])
    assert split["q3_gain"][3] == pytest.approx(means[ITERATED] - means[START])
    assert split["share"][:3].sum() == pytest.approx(100)
    assert split["share"].between(split["share_low"], split["share_high"])[:3].all()


def test_a_total_that_may_be_zero_has_no_shares(snapshot):
    there_and_back = Split(start=START, details=DETAILS, database=START)
    split = StudyResults(
        evaluated(snapshot), Study(baseline=BASELINE, methods=(START, DETAILS), split=there_and_back)
    ).split()
    assert split["share"].isna().all() and split["q3_gain"].iloc[-1] == 0


def test_choosing_the_better_variant_for_each_chain(results, wide):
    pair, both = results.neighbours().iloc[1], wide["q3"][[DATABASE, DETAILS]]
    assert (pair["method"], pair["opponent"]) == (DATABASE, DETAILS)
    assert pair["better_of_two"] == pytest.approx(both.max(axis=1).mean() - both.mean().max())


@pytest.mark.parametrize(("own", "sized_by"), [(True, ITERATED), (False, START)])
def test_the_logarithmic_fit_agrees_with_scipy(snapshot, results, wide, own, sized_by):
    sizes = pd.read_csv(snapshot.folder / f"predictions/{sized_by}.tsv", sep="\t", index_col=0)["family_size"][
        wide.index
    ]
    gain = wide["q3"][ITERATED] - wide["q3"][BASELINE]
    given = results.sizes if own else dict.fromkeys(results.variants, results.sizes[START])
    line, fit = stats.linregress(np.log10(sizes), gain), results.logarithmic_fits(given).iloc[-1]
    assert (fit["slope"], fit["intercept"]) == pytest.approx((line.slope, line.intercept))
    assert fit["slope_high"] - fit["slope_low"] == pytest.approx(3.92 * line.stderr, rel=0.2)
    ranges = by_family_size(given, results.gain, "q3_gain").set_index(["method", "group"])
    assert ranges.loc[(ITERATED, "10–19"), "q3_gain"] == pytest.approx(gain[sizes.between(10, 19)].mean())
