"""Verdicts that cannot be gamed or misread. Every chain and prediction here is made up."""

import io
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sitegen
from pages import Page
from ranking.chosen_scores import snapshot_with
from sitegen import categories
from sitegen.cli import main
from sitegen.ranking import evaluations
from sitegen.ranking.columns import spell
from sitegen.ranking.selection import Selection, one_of_each
from sitegen.site import words
from sitegen.site.verdicts import headline_verdict, who_leads, why_absent
from support import ROOT, evaluated


def noisy(mean, count, spread=4, seed=0):
    """Whole numbers with just this mean, where that is whole."""
    half = np.random.default_rng(seed).normal(0, spread, count // 2).round()
    return mean + np.column_stack([half, -half]).ravel()


def ranks(folder, name=None):
    summary = sitegen.rank(folder)
    rows = summary[summary["set"] == name] if name else summary[summary["headline"]]
    return rows.set_index("method")["rank"].to_dict()


def verdict(folder):
    return headline_verdict(evaluated(sitegen.load(folder))).sentence


@pytest.fixture
def paired_rule(monkeypatch):
    monkeypatch.setattr(categories.category_named("secondary"), "rank_rule", "paired", raising=False)


def picky(tmp_path):
    """One method is far worse on all 80 chains, but sends only its best 30."""
    return snapshot_with(tmp_path / "s", {"honest": noisy(84, 80), "picky": np.r_[noisy(92, 30, 2), [np.nan] * 50]})


@pytest.mark.parametrize("rule", ["gaps", "paired"])
def test_a_method_does_not_lead_by_sending_only_its_best_chains(tmp_path, request, rule):
    if rule == "paired":
        request.getfixturevalue("paired_rule")
    folder = picky(tmp_path)
    summary = sitegen.rank(folder)
    assert summary[["method", "rank", "missing", "q3"]].values.tolist() == [["honest", 1, 0, 84], ["picky", 1, 50, 92]]
    assert verdict(folder).startswith("No method leads significantly") and "picky left out 50 chains." in verdict(
        folder
    )
    assert sitegen.compare(folder)[["opponent_missing", "winner"]].values.tolist() == [[50, ""]]
    assert sitegen.table(folder, measures="q3").rows["best"].all()


def test_the_command_the_table_and_the_page_say_what_a_leader_left_out(tmp_path, capsys):
    folder = picky(tmp_path)
    assert main(["score", str(folder), f"again={folder / 'predictions/picky.tsv'}", "--all-subsets"]) == 0
    printed = capsys.readouterr().out
    assert printed.split()[:5] == ["Rank", "Method", "Chains", "Missing", "Q3"]
    assert "again left out 50 chains. picky left out 50 chains." in printed
    assert "picky left out 50 chains. A method's lead counts only if" in sitegen.table(folder).formatted("latex")
    [release] = sitegen.build(folder, site=tmp_path / "site")
    assert "picky left out 50 chains." in Page(release / "index.html").text


def test_of_many_leaders_that_left_chains_out_the_last_are_summed_up(tmp_path):
    q3 = {name: np.r_[[np.nan] * count, noisy(80, 200)[count:]] for count, name in enumerate("abcdefg")}
    ending = "d left out 3 chains. Each of 2 others left out at most 2 chains."
    assert verdict(snapshot_with(tmp_path / "s", q3)).endswith(ending)


def test_a_few_failures_cost_a_lead_under_the_paired_test_but_not_under_evas_rule(tmp_path, request):
    q3 = {"other": noisy(80, 60), "server": np.r_[[np.nan] * 2, noisy(83, 58, seed=1)]}
    folder = snapshot_with(tmp_path / "s", q3)
    assert ranks(folder) == {"server": 1, "other": 2}
    assert "but not by the paired test. server left out 2 chains." in verdict(folder)
    request.getfixturevalue("paired_rule")
    assert ranks(folder) == {"other": 1, "server": 1}


def test_a_partial_method_keeps_a_lead_that_holds_with_0_for_what_it_left_out(tmp_path):
    q3 = {"other": noisy(50, 60), "partial": np.r_[[np.nan] * 10, noisy(90, 50)]}
    assert ranks(snapshot_with(tmp_path / "s", q3)) == {"partial": 1, "other": 2}


def test_a_partial_method_does_not_lead_through_a_weaker_twin(tmp_path):
    q3 = {name: np.r_[noisy(mean, 30, 2), [np.nan] * 50] for name, mean in {"picky": 92, "twin": 88}.items()}
    assert ranks(snapshot_with(tmp_path / "s", q3 | {"honest": noisy(84, 80)})) == {"honest": 1, "picky": 1, "twin": 1}


def test_a_better_mean_outside_the_headline_comes_with_what_was_left_out(tmp_path):
    q3 = {"a": noisy(84, 80), "b": noisy(70, 80), "picky": np.r_[noisy(92, 30, 2), [np.nan] * 50]}
    assert "on the 30 chains that all three predicted. picky left out 50 chains." in verdict(
        snapshot_with(tmp_path, q3)
    )


def test_a_win_on_a_subset_that_a_twin_chose_is_owned_up_to(tmp_path, paired_rule):
    whole = np.r_[[10, 10], noisy(83, 58, 2, seed=1)]
    q3 = {"other": noisy(80, 60), "whole": whole, "twin": np.where(whole > 10, whole, np.nan)}
    folder = snapshot_with(tmp_path / "s", q3)
    assert ranks(folder) == {"twin": 1, "whole": 1, "other": 2}
    warning = "But by the paired test on their 60 common chains, whole is not significantly ahead of other"
    assert warning in verdict(folder) and warning in sitegen.table(folder).caption()


def test_one_protein_in_many_copies_gives_no_lead_on_a_named_set(tmp_path):
    proteins, shared = [*range(40), *[0] * 60], noisy(75, 40)
    q3 = {"a": np.r_[95, shared[1:]][proteins], "b": np.r_[60, shared[1:] + 1][proteins]}
    assert ranks(snapshot_with(tmp_path / "s", q3, proteins=proteins, sets="X"), "X") == {"a": 1, "b": 1}


def with_runs(tmp_path, spread):
    means = {"a": 70, "b": 72}
    q3 = {
        f"{name}-{run}": noisy(mean + spread * (run - 2), 60, seed=run + mean)
        for name, mean in means.items()
        for run in (1, 2, 3)
    }
    return snapshot_with(tmp_path / "s", q3)


@pytest.mark.parametrize(("spread", "expected"), [(10, {"a": 1, "b": 1}), (0, {"a": 2, "b": 1})])
def test_a_gap_counts_only_beyond_the_spread_of_the_runs(tmp_path, spread, expected):
    folder = with_runs(tmp_path, spread)
    assert ranks(folder) == expected
    assert (sitegen.compare(folder)["p"][0] > 0.5) == bool(spread)
    assert sitegen.table(folder, measures="q3").rows["best"].tolist() == [bool(spread), True]


def test_no_number_of_chains_makes_up_for_the_spread_of_the_runs(tmp_path):
    assert sitegen.compare(with_runs(tmp_path, 10))["chains_needed"].isna().all()


def test_the_chains_needed_give_80_percent_power_with_runs_too(tmp_path):
    q3 = {f"a-{run}": noisy(70, 60, 10) + run - 3 for run in range(1, 6)} | {"b": noisy(73, 60, 10, seed=1)}
    [needed] = sitegen.compare(snapshot_with(tmp_path / "s", q3))["chains_needed"]
    generator, deviation = np.random.default_rng(0), np.std(q3["b"] - q3["a-3"], ddof=1)
    chains = generator.normal(3, deviation, (4000, needed))
    runs = generator.normal(0, np.std(range(5), ddof=1), (4000, 5))
    assert (stats.ttest_ind(chains, runs, axis=1, equal_var=False).pvalue < 0.05).mean() == pytest.approx(0.8, abs=0.03)


def test_a_weeks_table_has_the_columns_of_the_main_one_but_for_the_interval(tmp_path):
    q3 = {f"a-{run}": noisy(70 + run, 80, seed=run) for run in (1, 2, 3)} | {"b": noisy(60, 80)}
    released = ["2001-02-20", "2001-02-13"] * 40
    folder = snapshot_with(tmp_path / "s", q3, released=released, seen={"b": range(10)})
    [release] = sitegen.build(folder, site=tmp_path / "site")
    main, first, last = (
        pd.DataFrame(rows, columns=head).set_index("Method")
        for path in ("index.html", "weeks/2001-02-15.html", "weeks/2001-02-22.html")
        for head, *rows in Page(release / path).tables[:1]
    )
    pd.testing.assert_frame_equal(last.drop(columns="Since last week"), main.drop(columns="95% interval"))
    assert list(first) == [name for name in main if name != "95% interval"]
    assert first[["Seen", "Runs"]].values.tolist() == [["unknown", "3"], ["5", "1"]]
    assert main["SD over runs"].tolist() == ["1.0", "–"]
    html = (release / "weeks/2001-02-15.html").read_text("utf-8")
    assert "up to 15 February 2001" in html and "&amp; Runs &amp; SD over runs" in html


def test_a_seal_records_its_rules_and_one_without_keeps_its_ranks(tmp_path, monkeypatch):
    old = with_runs(tmp_path, 10)
    new = sitegen.new(tmp_path / "new", old)
    with monkeypatch.context() as earlier:
        earlier.setattr(evaluations, "RULES", 1)
        sitegen.freeze(old)
    sitegen.freeze(new)
    assert [json.loads((folder / "seal.json").read_text()).get("rules") for folder in (old, new)] == [None, 2]
    assert (ranks(old), ranks(new)) == ({"a": 2, "b": 1}, {"a": 1, "b": 1})
    assert "ignores the spread" in sitegen.table(old).caption() and "allows for" in sitegen.table(new).caption()
    assert sitegen.verify(old) and sitegen.verify(new)


def test_a_protein_counts_once_and_a_named_set_keeps_its_copies_only_in_its_means(tmp_path):
    proteins = [0] * 18 + [1] * 12 + [2] * 6
    q3 = {"a": np.array([60, 70, 90])[proteins], "b": np.array([70, 82, 95])[proteins]}
    folder = snapshot_with(tmp_path / "s", q3, proteins=proteins, sets="all")
    summary = sitegen.rank(folder).query("method == 'a'").set_index("set")
    assert summary["chains"].to_dict() == {"set_3": 3, "all": 36}
    assert summary["q3"].tolist() == pytest.approx([220 / 3, q3["a"].mean()])
    assert summary["rank"].isna().all() and summary["q3_low"].isna().all()
    assert not sitegen.table(folder).rows["best"].any()
    evaluation = evaluated(sitegen.load(folder))
    assert (
        "The 36 chains of all (3 if copies count once) are too few"
        in who_leads(evaluation, evaluation.others[0].headline).lead
    )


def test_the_error_and_interval_of_a_set_with_copies_are_those_of_its_proteins(tmp_path):
    proteins, values = np.repeat(np.arange(40), 4).tolist(), noisy(70, 40)
    folder = snapshot_with(tmp_path / "s", {"a": values[proteins]}, proteins=proteins, sets="all")
    distinct, named = sitegen.rank(folder).to_dict("records")
    assert (named["chains"], named["q3_se"]) == pytest.approx((160, stats.sem(values)))
    assert (named["q3_low"], named["q3_high"]) == pytest.approx((distinct["q3_low"], distinct["q3_high"]))


def test_of_copies_the_one_with_most_observed_residues_is_ranked(tmp_path):
    observed = ["?" * 10 + "H" * 90, "H" * 100, "H" * 100]
    folder = snapshot_with(tmp_path / "s", {"a": np.array([50, 60, 70])}, proteins=[0, 0, 0], dssp=observed)
    assert sitegen.rank(folder)[["chains", "q3"]].values.tolist() == [[1, 60]]
    folder = snapshot_with(tmp_path / "t", {"a": np.array([50, np.nan, 70])}, proteins=[0, 0, 0], dssp=observed)
    assert sitegen.rank(folder)[["chains", "q3", "missing"]].values.tolist() == [[1, 70, 0]]


def test_in_a_series_the_copy_that_is_ranked_already_stays():
    series = SimpleNamespace(parts={"2001-02-22": np.array([0, 2]), "2001-02-15": np.array([1])})
    everything = np.ones(3, bool)
    ranked = one_of_each(series, np.array([0, 0, 2]), everything, everything, np.array([100, 90, 50]))
    assert ranked.tolist() == [False, True, True]


@pytest.fixture
def leaky(tmp_path):
    """One method leads on the whole set, but only through the 40 chains that it was trained on."""
    q3 = {"fair": noisy(81, 80), "leaky": np.r_[noisy(92, 40, 2, 1), noisy(76, 40, 2, 2)]}
    return snapshot_with(tmp_path / "s", q3, sets="CB", seen={"fair": [], "leaky": range(40)})


def test_a_named_set_is_also_ranked_on_its_unseen_chains(leaky, tmp_path):
    assert (ranks(leaky, "CB"), ranks(leaky, "CB_unseen")) == ({"leaky": 1, "fair": 2}, {"fair": 1, "leaky": 2})
    [release] = sitegen.build(leaky, site=tmp_path / "site")
    warning = "But on the 40 chains of CB that none has seen, fair is significantly ahead of leaky."
    assert warning in Page(release / "sets/CB.html").text
    assert verdict(leaky).count("fair is significantly ahead of leaky") == 1
    assert "76.0" in Page(release / "sets/CB_unseen.html").text
    assert "and none has seen, fair is significantly ahead of leaky." in Page(release / "index.html").text


@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
def test_every_format_of_the_table_has_the_unseen_values_and_the_warning(leaky, form):
    text = sitegen.table(leaky, measures="q3").formatted(form)
    for phrase in ("84.0", "76.0", "CB, unseen chains (40 chains)", "leaky has seen 40 of the 80 chains"):
        assert phrase in text
    assert "that none has seen, fair is significantly ahead of leaky." in text and "Secondary structure." in text


def test_the_tables_csv_has_the_unseen_values(leaky):
    rows = pd.read_csv(io.StringIO(sitegen.table(leaky, measures="q3").formatted("csv")))
    assert rows[["set", "method", "value", "best", "seen_chains"]].values.tolist() == [
        ["CB", "fair", 81, False, 0],
        ["CB", "leaky", 84, True, 40],
        ["CB_unseen", "fair", 81, True, 0],
        ["CB_unseen", "leaky", 76, False, 0],
    ]


def test_a_better_mean_on_a_few_unseen_chains_is_reported_too(tmp_path, capsys):
    q3 = {"fair": noisy(81, 60), "leaky": np.r_[noisy(92, 50, 2), noisy(76, 10, 2)]}
    folder = snapshot_with(tmp_path / "s", q3, seen={"leaky": range(50)})
    assert "none has seen (too few for ranks), fair has a better mean than leaky." in verdict(folder)
    assert main(["score", str(folder), f"again={folder / 'predictions/fair.tsv'}"]) == 0
    assert "(too few for ranks), again has a better mean than leaky." in capsys.readouterr().out


def test_a_chain_that_was_not_searched_for_does_not_pass_for_unseen(leaky):
    (leaky / "training/fair.tsv").write_text("chain\tmatch\nc079\t?\n")
    assert sitegen.rank(leaky).query("set == 'CB_unseen'")["chains"].tolist() == [39, 39]


def test_selections_combine():
    named = Selection("CB", "CB", targets=np.array([True, True, False]), set_title="CB")
    both = named & Selection("unseen", "Unseen", targets=np.array([False, True, True]), is_unseen=True)
    assert (both.name, both.title, both.targets.tolist()) == ("CB_unseen", "CB, unseen", [False, True, False])
    assert both.is_named and both.is_unseen and (Selection() & named).name == "CB"


def test_a_method_in_no_subset_of_30_gets_one_with_as_many_rivals_as_leave_30(tmp_path):
    q3 = {name: noisy(70, 200, seed=seed) for seed, name in enumerate(["a", "b", "c", "new"])}
    q3["new"][36:], q3["a"][:9], q3["b"][9:12], q3["c"][12:14] = np.nan, np.nan, np.nan, np.nan
    evaluation = evaluated(sitegen.load(snapshot_with(tmp_path / "s", q3)))
    shown = [(ranking.names, ranking.size, ranking.is_ranked) for ranking in evaluation.leading]
    assert shown == [(["a", "b", "c"], 186, True), (["a", "b", "c", "new"], 22, False), (["b", "c", "new"], 31, True)]


def test_a_tie_says_that_the_pairs_larger_set_parts_it():
    evaluation = evaluated(sitegen.load(ROOT / "snapshots/2001_03_01"), "modelling")
    sentence = headline_verdict(evaluation).sentence
    assert "share the lead" in sentence and "by the paired test on their 66 common chains" in sentence
    assert "(p = 0.039)" in sentence


def test_a_blind_verdict_names_who_is_left_out_and_what_all_predictions_show(tmp_path):
    late = np.arange(80) >= 40
    q3 = {"a": noisy(80, 80), "b": np.r_[noisy(98, 40, 1), noisy(74, 40, seed=1)], "old": noisy(60, 80)}
    folder = snapshot_with(tmp_path / "s", q3, blind={"a": late, "b": late, "old": late & False})
    sentence = verdict(folder)
    assert sentence.startswith("a leads with 80.0% of residues right on the 40 chains that both predicted blind.")
    assert "all three predicted, blind or not, b is significantly ahead of a." in sentence
    assert sentence.endswith("This leaves out old, which made too few blind predictions.")
    scores = sitegen.chain_scores(folder)
    assert scores.groupby("method")["blind"].sum().to_dict() == {"a": 40, "b": 40, "old": 0}
    [release] = sitegen.build(folder, site=tmp_path / "site")
    assert pd.read_csv(release / "data/scores.csv")["blind"].tolist() == scores["blind"].tolist()


@pytest.mark.parametrize("rule", ["gaps", "paired"])
def test_tied_leaders_are_said_to_be_ahead_of_the_rest_and_agreement_adds_nothing(tmp_path, request, rule):
    if rule == "paired":
        request.getfixturevalue("paired_rule")
    q3 = {"a": noisy(80, 40), "b": noisy(80, 40, seed=1), "c": noisy(60, 40, seed=2)}
    assert verdict(snapshot_with(tmp_path / "s", q3)).endswith("sets one of them apart. Both are ahead of the rest.")


def test_tied_leaders_are_not_ahead_of_one_whom_only_one_of_them_beats(tmp_path, paired_rule):
    q3 = {"a": noisy(80, 40, 1), "b": noisy(79, 40, 8, seed=1), "c": noisy(78, 40, 1, seed=2)}
    assert verdict(snapshot_with(tmp_path / "s", q3)).endswith("No significant gap sets one of them apart.")


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (0.895472, ".3f", "0.895"),
        (72.25, ".1f", "72.3"),
        (2.675, ".2f", "2.68"),
        (-0.25, ".1f", "-0.3"),
        (-0.01, "+.1f", "0.0"),
    ],
)
def test_a_number_is_rounded_once(value, form, text):
    assert spell(value, form) == text
    assert words.number(value, form).replace("−", "-") == text


def test_a_table_marks_no_method_on_too_few_chains_for_a_test(tmp_path):
    text = str(sitegen.table(snapshot_with(tmp_path / "s", {"a": [70], "b": [80]})))
    assert "*" not in text and "t-test" not in text and "methods are not tested" in text


def test_medians_have_a_bootstrap_interval_and_the_spread_of_the_runs(tmp_path):
    runs = np.random.default_rng(0).beta(6, 1.5, (3, 90)).round(2) * 100
    q3 = {"a": runs[0].round()} | {f"b-{run}": runs[run].round() for run in (1, 2)}
    single, averaged = sitegen.table(snapshot_with(tmp_path / "s", q3), measures="q3_median").rows.to_dict("records")
    reference = stats.bootstrap([runs[0]], np.median, method="percentile", rng=0).confidence_interval
    assert single["value"] == pytest.approx(np.median(runs[0]))
    assert (single["low"], single["high"]) == pytest.approx(reference, abs=1)
    expected = np.median(runs[1:].mean(axis=0)), np.median(runs[1:], axis=1).std(ddof=1)
    assert (averaged["value"], averaged["run_sd"]) == pytest.approx(expected)


def test_a_run_with_no_prediction_in_a_category_is_no_run_there(tmp_path):
    q3 = {"a-1": noisy(70, 4) * np.nan, "a-2": noisy(70, 4), "b": noisy(60, 4)}
    summary = sitegen.rank(snapshot_with(tmp_path / "s", q3))
    assert summary[["method", "runs", "q3"]].values.tolist() == [["a", 1, 70], ["b", 1, 60]]


def test_it_is_said_why_a_method_is_in_no_table(tmp_path):
    q3 = {"a-1": [70, np.nan, 70], "a-2": [np.nan, 70, np.nan], "b": [60, 60, np.nan], "c": [np.nan, np.nan, 50]}
    folder = snapshot_with(tmp_path / "s", q3, novel=["true", "true", "false"])
    reasons = [
        "a is not ranked: it had no chain that every run predicted.",
        "c is not ranked: it predicted no chain that counts for ranks.",
    ]
    assert why_absent(evaluated(sitegen.load(folder))) == sitegen.table(folder).notes == reasons


def test_nothing_but_the_navigation_depends_on_the_order_of_the_categories(monkeypatch):
    known = categories.categories()
    monkeypatch.setattr(categories, "categories", lambda: {"contacts": known["contacts"]} | known)
    assert next(iter(categories.evaluate(sitegen.load(ROOT / "snapshots/2001_02_15")))) == "contacts"
    assert sitegen.verify(ROOT / "snapshots/2001_02_15")
    assert "q3" in sitegen.rank(ROOT / "snapshots/2001_03_01")
