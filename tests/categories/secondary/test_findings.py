"""The paper's analyses against plain loops over the same strings."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import obvious
import sitegen
from simulated import simulate
from sitegen.categories.secondary.findings import classes, kinds, small_sets
from sitegen.categories.secondary.tallies import majority
from sitegen.ranking import method_profiles
from sitegen.ranking.weeks import Weeks
from sitegen.site import words
from sitegen.site.report import Report
from sitegen.snapshot.read import read_snapshot
from support import evaluated, write_snapshot

METHOD = "simulated-01"


@pytest.fixture(scope="module")
def evaluation(tmp_path_factory):
    folder = simulate(tmp_path_factory.mktemp("snapshot"), 90, 4, uneven=True)
    table = pd.read_csv(folder / "chains.tsv", sep="\t", dtype=str)
    table["dssp"] = [states[:10] + "???" + states[13:] for states in table["dssp"]]
    table.to_csv(folder / "chains.tsv", sep="\t", index=False)
    return evaluated(sitegen.load(folder), detailed=True)


def published(snapshot, site):
    """The tables of a build by name, before they are rounded."""
    tables, data = {}, Report.data

    def record(report, name, description, table):
        tables[report.folder + name] = table
        return data(report, name, description, table)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Report, "data", record)
        sitegen.build(snapshot, site=site)
    return tables


@pytest.fixture(scope="module")
def tables(evaluation, tmp_path_factory):
    return published(evaluation.snapshot.folder, tmp_path_factory.mktemp("site"))


def strings(evaluation, method=METHOD):
    snapshot = evaluation.snapshot
    return [(snapshot.chains.dssp.text(c), snapshot.methods[method].states.text(c)) for c in evaluation.headline_chains]


def of_method(table):
    return table[table["method"] == METHOD]


def test_reliability_curves(evaluation, tables):
    digits = [evaluation.snapshot.methods[METHOD].reliability[chain] for chain in evaluation.headline_chains]
    rows = [
        (digit, obvious.three(a) == b)
        for pair, own in zip(strings(evaluation), digits, strict=True)
        for a, b, digit in zip(*pair, own, strict=True)
        if a != "?"
    ]
    curve = of_method(tables["reliability"])
    assert len(curve) == 10
    for row in curve.itertuples():
        right = [is_right for digit, is_right in rows if digit >= row.reliability]
        assert (row.residue_percent, row.q3_pooled) == pytest.approx(
            (100 * len(right) / len(rows), 100 * np.mean(right))
        )


@pytest.mark.parametrize(("letter", "state"), [("H", "helix"), ("E", "strand")])
def test_segment_numbers_lengths_and_ends(evaluation, tables, letter, state):
    seen, called, missed, spurious, right_number, ends = [], [], 0, 0, 0, Counter()
    for observed, predicted in strings(evaluation):
        own, other = (
            [at for kind, at in obvious.segments(states, observed) if kind == letter]
            for states in (observed, predicted)
        )
        seen, called, right_number = seen + own, called + other, right_number + (len(own) == len(other))
        spurious += sum(not any(segment & at for at in own) for segment in other)
        for segment in own:
            if overlapping := set().union(*(at for at in other if at & segment)):
                ends["N", np.clip(min(segment) - min(overlapping), -5, 5)] += 1
                ends["C", np.clip(max(overlapping) - max(segment), -5, 5)] += 1
            missed += not overlapping
    row = of_method(tables["segments"]).set_index("state").loc[state]
    expected = {
        "observed_segments": len(seen),
        "predicted_segments": len(called),
        "right_number_percent": 100 * right_number / len(evaluation.headline_chains),
        "missed_percent": 100 * missed / len(seen),
        "spurious_percent": 100 * spurious / len(called),
        "predicted_length": np.mean([len(at) for at in called]),
        "exact_end_percent": 100 * (ends["N", 0] + ends["C", 0]) / ends.total(),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    table = of_method(tables["segment_ends"]).query("state == @state and observed_segments > 0")
    assert table.set_index(["end", "overshoot"])["observed_segments"].to_dict() == ends
    table = of_method(tables["segment_lengths"]).query("state == @state and predicted_segments > 0")
    assert table.set_index("length")["predicted_segments"].to_dict() == Counter(min(len(at), 30) for at in called)


def test_the_lenient_reduction(evaluation, tables):
    lenient = str.maketrans("GIB", "LLL")
    expected = np.mean([obvious.measures(a.translate(lenient), b)["q3"] for a, b in strings(evaluation)])
    assert of_method(tables["reduction"])["q3_lenient"].item() == pytest.approx(expected)


def test_the_majority_vote(evaluation, tables):
    scores = []
    for pairs in zip(*(strings(evaluation, name) for name in evaluation.headline.names), strict=True):
        vote = "".join(max("LHE", key=letters.count) for letters in zip(*(pair[1] for pair in pairs), strict=True))
        scores.append(obvious.measures(pairs[0][0], vote))
    row = of_method(tables["vote"]).iloc[0]
    assert (row["vote_q3"], row["vote_sov"]) == pytest.approx(
        [np.mean([s[name] for s in scores]) for name in ("q3", "sov")]
    )
    assert row["difference"] == pytest.approx(row["vote_q3"] - row["q3"])


def test_a_vote_of_hundreds_of_methods():
    votes = [np.frombuffer(b"HEL", np.uint8)] * 260 + [np.frombuffer(b"ELH", np.uint8)] * 40
    assert majority(votes).tobytes() == b"HEL"


def test_best_worst_and_mean_for_each_chain(evaluation, tables):
    q3 = np.array(
        [[obvious.measures(*pair)["q3"] for pair in strings(evaluation, name)] for name in evaluation.headline.names]
    )
    extremes = tables["difficulty"]
    np.testing.assert_allclose(extremes["q3_mean"], np.sort(q3.mean(axis=0)))
    expected = [100 * np.mean(pick(q3, axis=0) > 80) for pick in (np.max, np.mean, np.min)]
    assert tables["difficulty_shares"]["above_80"].tolist() == pytest.approx(expected)


def test_classes_content_and_a_methods_profile(evaluation, tables):
    counts, excess = Counter(), []
    for pair in strings(evaluation):
        n, seen, called = obvious.totals(obvious.confusion(*pair))
        counts[obvious.structural_class(seen, n), obvious.structural_class(called, n)] += 1
        excess.append(100 * (called["H"] - seen["H"]) / n)
    confusion, content = of_method(tables["classes"]), of_method(tables["content_errors"])
    names = confusion["observed_class"].tolist()
    assert confusion[list(classes.CLASS_COLUMNS)].values.tolist() == [[counts[a, b] for b in names] for a in names]
    assert content["excess_h"].item() == pytest.approx(np.mean(excess))
    q3 = evaluation.scores.values["q3"][1, method_profiles.own_chains(evaluation, 1)]
    assert (
        method_profiles.distributions(evaluation, 1)["q3_chains"].tolist()
        == np.histogram(q3, np.arange(0, 101, 5))[0].tolist()
    )
    assert method_profiles.best_and_worst(evaluation, 1)["q3"].tolist() == [*np.sort(q3)[:-6:-1], *np.sort(q3)[4::-1]]


def test_correlation_quartiles_and_contrast_agree_with_scipy():
    generator = np.random.default_rng(0)
    resolution = generator.uniform(1, 3, 100)
    q3 = 80 - 2 * resolution + generator.normal(0, 4, 100)
    r, p = stats.pearsonr(resolution, q3)
    assert f"is {words.number(r, '+.2f')} over 100 chains ({words.p_phrase(p)})" in kinds.correlation(
        resolution, q3, ""
    )
    first, *others = groups = kinds.quartiles(resolution, q3).values()
    assert list(map(len, groups)) == [25] * 4
    assert sorted(first) == sorted(q3[resolution.argsort()[:25]])
    for other in others:  # a hundred times the scores, so that the words show two more digits
        test = stats.ttest_ind(100 * first, 100 * other, equal_var=False)
        said = kinds.difference(100 * first, 100 * other).replace("\u2212", "-")
        low, high = map(float, re.search(r"interval (\S+) to (\S+):", said).groups())
        expected = test.confidence_interval()
        assert (low + high) / 2 == pytest.approx(np.mean(expected), abs=0.05)
        assert high - low == pytest.approx(np.ptp(expected), rel=1e-3)
        assert ("not significant" in said) == (test.pvalue > 0.05)


def test_small_sets_vary_as_sampling_theory_says():
    generator = np.random.default_rng(0)
    q3 = generator.normal(70, 10, 99) + generator.normal([[0], [1]], 2, (2, 99))
    common, differing = small_sets.compare_designs(small_sets.drawn_means(q3), q3.mean(axis=1)).to_dict("records")

    def error(values, size):
        return values.std(ddof=1) * np.sqrt(1 / size - 1 / 99)

    assert common["gap_sd"] == pytest.approx(error(q3[0] - q3[1], 11), rel=0.05)
    assert differing["gap_sd"] == pytest.approx(np.hypot(error(q3[0], 29), error(q3[1], 29)), rel=0.05)
    assert common["upset_percent"] < differing["upset_percent"]
    draws = small_sets.draw_chains(generator, 30, 29, 3000)
    assert all(len(set(draw)) == 29 for draw in draws) and np.ptp(np.bincount(draws.ravel())) < 70


def test_cherry_picking_pays_only_with_a_telling_index():
    generator = np.random.default_rng(0)
    q3 = generator.normal(70, 10, 300) + np.array([[0], [0], [3]])
    reliability = np.array([q3[0], -q3[1], np.full(300, np.nan)])
    won = small_sets.cherry_picking(q3, reliability, "abc").set_index(["method", "submitted"])["first_percent"]
    assert (won["a", 29], won["a", 5], won["b", 5]) == (0, 100, 0) and "c" not in won


def test_each_week_equals_the_snapshot_cut_at_that_week(evaluation, tmp_path):
    weeks, folder = Weeks(evaluation), evaluation.snapshot.folder
    chains = pd.read_csv(folder / "chains.tsv", sep="\t", dtype=str)
    assert len(weeks.ends) == 6
    for end, ranking in zip(weeks.ends, weeks.cumulative, strict=True):
        kept = chains[chains["released"] <= end]
        tables = {path.stem: pd.read_csv(path, sep="\t", dtype=str) for path in folder.glob("predictions/*")}
        predictions = {
            name: table[table["chain"].isin(kept["chain"])].to_csv(index=False) for name, table in tables.items()
        }
        expected = evaluated(
            sitegen.load(write_snapshot(tmp_path / end, kept.to_csv(index=False), predictions, date=end))
        ).headline
        pd.testing.assert_frame_equal(ranking.table, expected.table[ranking.table.columns])
        assert ranking.delta == pytest.approx(expected.delta)


def test_a_week_is_the_seven_days_that_end_on_the_snapshots_weekday(tmp_path):
    dates = ["2001-02-22", "2001-02-16", "2001-02-15", "2001-01-30", "", "9999-12-31"]
    chains = "chain|sequence|dssp|released\n" + "".join(f"c{n}|X|H|{date}\n" for n, date in enumerate(dates))
    folder = write_snapshot(tmp_path, chains, {"m": "chain|states\nc0|H\n"})
    weeks = Weeks(evaluated(read_snapshot(folder)))  # unchecked: only a frozen snapshot may hold the last date
    assert (weeks.ends, weeks.calendar.of_chain.tolist()) == (
        ["2001-02-01", "2001-02-15", "2001-02-22"],
        [2, 2, 1, 0, -1, -1],
    )
    assert weeks.means[["chains", "missing"]].values.tolist() == [[0, 1], [0, 1], [1, 1]]


def test_accessibility_is_ranked_only_among_methods_with_one_threshold(tmp_path):
    chains = "chain|sequence|dssp|accessibility\na|GG|HH|0 84\n"
    percent, letters = "chain|states|accessibility\na|HH|5 50\n", "chain|states|accessibility\na|HH|be\n"
    methods = {"p": percent, "q": letters, "r": letters, "s": "chain|states\na|HH\n"}
    snapshot = write_snapshot(tmp_path, chains, methods, "[methods.q]\nburied_below=16\n[methods.r]\nburied_below=25")
    summary = sitegen.rank(snapshot)
    assert summary[["q2_chains", "buried_below"]].fillna(0).values.tolist() == [[1, 16], [1, 16], [1, 25], [0, 0]]
    assert sitegen.compare(snapshot, by="q2").query("chains > 0")[["method", "opponent"]].values.tolist() == [
        ["p", "q"]
    ]
    rankings = evaluated(sitegen.load(snapshot), "accessibility").rankings
    assert [(ranking.summary["buried_below"][0], ranking.names) for ranking in rankings] == [
        (16, ["p", "q"]),
        (25, ["r"]),
    ]


def test_the_findings_give_a_method_the_mean_of_its_runs(tmp_path, tmp_path_factory):
    chains = "chain|sequence|dssp\na|AAAAAA|HHGGEE\n"
    calls = {"one": "HHHHEE|999999", "two": "HHLLLL|990000"}
    tables = {name: f"chain|states|reliability\na|{cells}\n" for name, cells in calls.items()}
    settings = "".join(f'[methods.{name}]\nruns_of = "net"\n' for name in calls)
    write_snapshot(tmp_path, chains, tables)
    (tmp_path / "snapshot.toml").write_text(f"format = 2\ndate = 2001-02-22\n{settings}")
    tables = published(tmp_path, tmp_path_factory.mktemp("site"))
    lenient = tables["reduction"].set_index("method").loc["net"]
    assert (lenient["q3"], lenient["q3_lenient"]) == pytest.approx((400 / 6, 400 / 6))
    segments = tables["segments"].query("method == 'net'")
    assert segments["predicted_segments"].tolist() == [1, 0.5]
    assert tables["reliability"].query("method == 'net' and reliability == 9")["residues"].item() == 4
    assert tables["content_errors"].set_index("method").loc["net", "excess_e"] == pytest.approx(-100 / 6)
