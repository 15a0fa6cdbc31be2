"""Runs, thresholds, blind flags, training sets and named sets in one snapshot. All data are simulated."""

import numpy as np
import pandas as pd
import pytest

import sitegen
from pages import Page
from simulated import random_chains
from sitegen.cli import main
from support import write_snapshot

CHAINS, BLIND_FROM = 70, 30
ERRORS = {"alpha": 0.3, "beta": 0.4, "open": 0.5, "picky": 0.1, "mine-1": 0.1, "mine-2": 0.4}
TWO_STATE = ("beta", "mine-1", "mine-2")
THREE = str.maketrans("GIBTS", "HHELL")


def write(folder, *, sets=False):
    generator = np.random.default_rng(0)
    chains = random_chains(generator, CHAINS, 50)
    observed = "chain|sequence|dssp|accessibility|sets\n"
    for number, (sequence, dssp) in enumerate(chains):
        areas = " ".join(map(str, generator.integers(0, 90, len(dssp))))
        observed += f"c{number}|{sequence}|{dssp}|{areas}|{'first' if sets and number < 40 else ''}\n"
    tables, settings = {}, ""
    for method, error in ERRORS.items():
        tables[method] = "chain|states|reliability|accessibility|blind\n"
        for number, (_, dssp) in enumerate(chains[: 60 if method == "picky" else None]):
            size = len(dssp)
            guesses = generator.choice(list("HEL"), size)
            states = "".join(np.where(generator.random(size) < error, guesses, list(dssp.translate(THREE))))
            percent = generator.integers(0, 60, size)
            exposure = "".join(np.where(percent < 25, "b", "e")) if method in TWO_STATE else " ".join(map(str, percent))
            blind = "" if method in ("open", "picky") else method == "mine-1" or number >= BLIND_FROM
            digits = "".join(map(str, generator.integers(0, 10, size)))
            tables[method] += f"c{number}|{states}|{digits}|{exposure}|{blind}\n"
        settings += f"[methods.{method}]\n"
        if method in TWO_STATE:
            settings += "buried_below = 25\n"
        if method.startswith("mine"):
            settings += 'runs_of = "mine"\n'
    write_snapshot(folder, observed, tables, settings)
    edit_settings(folder, "format = 1", "format = 2")
    return folder


def edit_settings(folder, old, new):
    file = folder / "snapshot.toml"
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("together")
    return sitegen.build(write(folder / "s", sets=True), site=folder / "site")[0]


def test_a_method_is_ranked_at_the_threshold_of_its_runs(release):
    summary = pd.read_csv(release / "data/accessibility/summary.csv")
    assert set(summary.query("method == 'mine'")["buried_below"]) == {25}
    assert {*summary.query("headline")["method"]} == {"beta", "mine"}


def test_a_verdict_says_at_which_threshold_and_for_which_runs_it_holds(release):
    text = Page(release / "accessibility/index.html").text
    assert "only the methods scored with buried below 25%; others are ranked separately." in text
    assert "Scored with buried below 16%" in text and "allows for the spread of the runs" in text


def test_runs_at_two_thresholds_are_refused(tmp_path):
    folder = write(tmp_path / "s")
    edit_settings(folder, "[methods.mine-2]\nburied_below = 25", "[methods.mine-2]\nburied_below = 20")
    [problem] = sitegen.check(folder)
    assert "differ in buried_below" in str(problem)


def test_what_only_one_run_predicts_is_not_the_methods(tmp_path):
    folder = write(tmp_path / "s")
    file = folder / "predictions/mine-2.tsv"
    pd.read_csv(file, sep="\t", dtype=str).drop(columns="accessibility").to_csv(file, sep="\t", index=False)
    scores = sitegen.chain_scores(folder).groupby("method")["q2"].count()
    assert (scores["mine-1"], scores["mine"]) == (CHAINS, 0)


def test_tables_of_residues_are_means_over_the_runs(release):
    counts = pd.read_csv(release / "data/methods/confusion.csv", index_col=["method", "observed_state"])["as_helix"]
    assert counts["mine"].tolist() == ((counts["mine-1"] + counts["mine-2"]) / 2).tolist()
    pooled = pd.read_csv(release / "data/summary.csv").query("headline").set_index("method")["q3_pooled"]
    whole = pd.read_csv(release / "data/reliability.csv").query("reliability == 0").set_index("method")["q3_pooled"]
    assert whole["mine"] == pytest.approx(pooled["mine"], abs=1e-3)
    assert "first run drawn" in (release / "chain.html").read_text("utf-8")


def test_the_viewer_has_a_heading_for_the_sets_of_a_chain(release):
    assert '"sets":"Test sets"' in (release / "chain.html").read_text("utf-8")


def test_a_method_is_blind_only_where_all_its_runs_are(release):
    methods = pd.read_csv(release / "data/methods.csv", index_col="method")
    assert methods.loc["mine", ["blind_chains", "not_blind_chains"]].tolist() == [CHAINS - BLIND_FROM, BLIND_FROM]


def test_a_method_that_is_not_blind_is_not_said_to_have_left_chains_out(release):
    own, front = Page(release / "methods/open.html").text, Page(release / "secondary/index.html").text
    assert "Partial" not in own and f"On the {CHAINS} chains that all four predicted" in own
    assert "leaves out open and picky, which made too few blind predictions" in front
    assert "picky left out 10 chains." in front.partition("All predictions")[2]


def test_the_front_page_has_the_papers_table_and_a_methods_page_its_scores_by_set(release):
    paper = sitegen.table(release / "raw")
    [shown] = [table for table in Page(release / "secondary/index.html").tables if table[0][1:] == paper.headings]
    assert {row[0]: row[1:] for row in shown[1:]} == paper.cells("{}")
    assert (release / "data/test_sets.tex").read_text("utf-8") == paper.formatted("latex")
    summary = pd.read_csv(release / "data/summary.csv").set_index(["set", "method"])
    head, *rows = Page(release / "methods/beta.html").tables[0]
    [row] = [dict(zip(head, row, strict=True)) for row in rows if row[0] == "On the 40 chains of first"]
    assert float(row["Q3"]) == pytest.approx(summary["q3"]["first", "beta"], abs=0.0501)
    assert int(row["Rank"]) == summary["rank"]["first", "beta"]


def test_the_papers_table_states_thresholds_and_what_was_seen(tmp_path):
    folder = write(tmp_path / "s", sets=True)
    (folder / "training").mkdir()
    (folder / "training/mine-1.tsv").write_text("chain\tmatch\tidentity\thssp_distance\nc1\tt\t100\t50\n")
    table = sitegen.table(folder, measures="q2", category="accessibility")
    assert set(table.rows["set"]) == {"first", "first_unseen"}
    assert table.rows.set_index("method")["buried_below"].to_dict()["mine"] == 25
    for form in ("table", "markdown", "latex"):
        assert "mine (buried below 25)" in table.formatted(form) and "alpha (buried below 16)" in table.formatted(form)
    assert "mine has seen 1 of the 40 chains, or their homologues, in training." in table.formatted("latex")


def test_a_method_that_lacks_one_chain_of_a_named_set_is_absent_but_not_partial(tmp_path, capsys):
    folder = write(tmp_path / "s", sets=True)
    table = pd.read_csv(folder / "predictions/open.tsv", sep="\t", dtype=str)
    table[1:].to_csv(tmp_path / "nearly.tsv", sep="\t", index=False)
    assert main(["score", str(folder), str(tmp_path / "nearly.tsv"), "--set", "first"]) == 0
    printed = "".join(capsys.readouterr())
    assert (
        "nearly lacks 1 of the 40 chains of first, so it is not ranked there." in printed and "Partial" not in printed
    )


def test_a_set_that_no_method_predicts_is_named_below_the_table(tmp_path):
    folder = write(tmp_path / "s", sets=True)
    (tmp_path / "more.csv").write_text("id,sequence,states\nother,MKTAYIAKQR,CCHHHHHHCC\n")
    sitegen.add(folder, tmp_path / "more.csv", observed=True, test_set="second")
    assert sitegen.table(folder).notes == ["No method predicts any chain of second."]
    [release] = sitegen.build(folder, site=tmp_path / "site")
    assert f"The {CHAINS} that have a score in secondary structure come first" in Page(release / "chains.html").text
    assert "(buried below 25%)" in Page(release / "accessibility/index.html").text


def test_the_papers_table_sets_blind_predictions_beside_all(tmp_path):
    text = str(sitegen.table(write(tmp_path / "s")))
    assert "Blind predictions (40 chains)" in text and f"All predictions ({CHAINS} chains)" in text
