"""--training, and the rankings on unseen chains and on blind predictions."""

import datetime
import io
import json
import re

import pandas as pd
import pytest

import sitegen
from collect.lab import relative, sequence
from sitegen.api.reading import record_training
from sitegen.cli import main
from sitegen.common.errors import SitegenError
from sitegen.importing.import_report import ImportReport
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.snapshot.subunits import subunit_cells
from support import evaluated, write_snapshot

CHAINS = {f"c{number:02}": sequence(number, 60) for number in range(40)}
SEEN = list(CHAINS)[:8]


def table(states):
    return "id,sequence,states\n" + "".join(f"{chain},{CHAINS[chain]},{text}\n" for chain, text in states.items())


@pytest.fixture
def files(tmp_path, monkeypatch):
    """`leaky` is perfect on what it has seen, and gets 50% elsewhere. `honest` gets 55% throughout."""
    monkeypatch.chdir(tmp_path)
    right = {"observed": dict.fromkeys(CHAINS, 60), "honest": dict.fromkeys(CHAINS, 33)}
    right["leaky"] = dict.fromkeys(CHAINS, 30) | dict.fromkeys(SEEN, 60)
    for name, counts in right.items():
        (tmp_path / f"{name}.csv").write_text(table({chain: ("H" * n).ljust(60, "E") for chain, n in counts.items()}))
    training = {f"same{chain}": CHAINS[chain] for chain in SEEN[:4]} | {"c39": sequence("another", 60)}
    training |= {f"like{chain}": relative(CHAINS[chain]) for chain in SEEN[4:]}
    (tmp_path / "train.fasta").write_text("".join(f">{name}\n{text}\n" for name, text in training.items()))
    (tmp_path / "other.fasta").write_text(f">other\n{sequence('other', 60)}\n")
    return tmp_path


def score(capsys, *options):
    assert main(["score", "observed.csv", "leaky.csv", "honest.csv", *options]) == 0
    return capsys.readouterr()


def test_score_ranks_on_unseen_chains_first_and_on_all_beside(files, capsys):
    printed = score(capsys, "--training", "leaky=train.fasta", "--format", "csv")
    rows = pd.read_csv(io.StringIO(printed.out))[["method", "chains", "q3", "seen_chains", "headline"]].fillna(-1)
    assert rows.values.tolist() == [
        ["honest", 32, 55, -1, True],
        ["leaky", 32, 50, 0, True],
        ["leaky", 40, 60, 8, False],
        ["honest", 40, 55, -1, False],
    ]
    assert "leaky has seen 8 of its 40 chains, by train.fasta." in printed.err
    text = score(capsys, "--training", "leaky=train.fasta").out
    assert re.search(r"(?s)^Unseen chains.*honest +32 .*All chains.*leaky +40 +8 .*honest +40 +unknown", text)


def test_each_chains_match_whatever_the_ids(files, capsys):
    options = ("--training", "train.fasta", "--training", "honest=other.fasta", "--per-chain", "--format", "json")
    rows = json.loads(score(capsys, *options).out)
    assert len(rows) == 80
    assert {(row["method"], row["chain"]): row["training_match"] for row in rows if row["training_match"]} == {
        ("leaky", chain): ("same" if chain in SEEN[:4] else "like") + chain for chain in SEEN
    }


def test_when_every_chain_was_seen_the_ranking_says_so(files, capsys):
    (files / "all.fasta").write_text("".join(f">{chain}\n{text}\n" for chain, text in CHAINS.items()))
    assert "No chain is unseen" in score(capsys, "--training", "all.fasta").out


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("nobody=train.fasta", "'nobody', which is no method"),
        ("missing.fasta", "missing.fasta: it cannot be read"),
        ("states.fasta", "it holds states, not proteins"),
        ("leaky.csv", "holds no protein sequence"),
    ],
)
def test_what_cannot_be_a_training_set(files, capsys, option, cause):
    (files / "states.fasta").write_text(">a\nCCHHHHEEC\n")
    assert main(["score", "observed.csv", "leaky.csv", "--training", option]) == 1
    assert cause in capsys.readouterr().err


def test_chains_with_no_sequence_cannot_pass_for_unseen(files):
    (files / "bare.csv").write_text("id,states\nc00,HHHHEEEE\n")
    with pytest.raises(SitegenError, match="such as c00, came with none"):
        sitegen.score_files("bare.csv", {"mine": "bare.csv"}, training="train.fasta")


def test_a_site_keeps_the_whole_set_as_its_headline(files):
    sitegen.add("2025_01_01", "observed.csv", observed=True)
    assert main(["add", "2025_01_01", "--method", "leaky", "leaky.csv", "--training", "train.fasta"]) == 0
    sitegen.add("2025_01_01", "honest.csv", method="honest", training="other.fasta")
    sitegen.add("2025_01_01", "honest.csv", method="silent")
    stored = pd.read_csv("2025_01_01/training/leaky.tsv", sep="\t")
    assert (list(stored.columns), list(stored["chain"])) == (["chain", "match", "identity", "hssp_distance"], SEEN)
    sitegen.freeze("2025_01_01")
    sitegen.build("2025_01_01", site="site")
    assert sitegen.verify("site").ok
    summary = pd.read_csv("site/2025_01_01/data/summary.csv").fillna({"seen_chains": -1})
    assert {
        key: dict(zip(rows["method"], rows["seen_chains"], strict=True))
        for key, rows in summary.groupby(["set", "headline"])
    } == {
        ("set_40", True): {"leaky": 8, "honest": 0, "silent": -1},
        ("unseen_set_32", False): {"leaky": 0, "honest": 0, "silent": -1},
    }
    page = (files / "site/2025_01_01/index.html").read_text()
    assert re.search(r"(?s)>Seen<.*leaky</a></th><td[^>]*>8<.*silent</a></th><td[^>]*>unknown<.*Unseen chains", page)


def test_new_predictions_may_not_outdate_the_table(files):
    lines = (files / "leaky.csv").read_text().splitlines(keepends=True)
    (files / "some.csv").write_text("".join(lines[:3]))
    sitegen.add("draft", "observed.csv", observed=True)
    sitegen.add("draft", "some.csv", method="leaky", training="train.fasta")
    sitegen.add("draft", "some.csv", method="leaky", label="The same chains")
    with pytest.raises(SitegenError, match="would pass for unseen"):
        sitegen.add("draft", "leaky.csv", method="leaky")
    assert len(sitegen.load("draft").methods["leaky"].facts) == 2
    sitegen.add("draft", "leaky.csv", method="leaky", training="train.fasta")
    assert len(sitegen.load("draft").methods["leaky"].training) == 8
    sitegen.add("draft", "leaky.csv", method="leaky", training="other.fasta")
    assert len(sitegen.load("draft").methods["leaky"].training) == 0


def blind_snapshot(folder, blind_chains):
    chains = "chain|sequence|dssp\n" + "".join(f"{chain}|{text}|{'H' * 60}\n" for chain, text in CHAINS.items())
    tables = {
        name: "chain|states|blind\n"
        + "".join(f"{chain}|{'H' * 60}|{str(n in numbers).lower()}\n" for n, chain in enumerate(CHAINS))
        for name, numbers in blind_chains.items()
    }
    return write_snapshot(folder / "2001_02_22", chains, tables)


@pytest.mark.parametrize(("shared", "headline"), [(29, (["a", "b", "c"], 40)), (30, (["a", "b"], 30))])
def test_the_headline_turns_blind_once_two_methods_share_30_chains(tmp_path, shared, headline):
    snapshot = sitegen.load(blind_snapshot(tmp_path, {"a": range(35), "b": range(35 - shared, 40), "c": ()}))
    evaluation = evaluated(snapshot)
    assert (evaluation.headline.names, evaluation.headline.size) == headline
    assert [one.headline.name for one in evaluation.others] == (["overall_set_40"] if shared == 30 else [])


def test_a_snapshot_that_was_frozen_under_the_old_rule_keeps_its_headline(tmp_path, monkeypatch):
    folder = blind_snapshot(tmp_path, {"a": range(35), "b": range(35), "c": ()})
    with monkeypatch.context() as old_rule:
        old_rule.setattr("sitegen.ranking.selection.FEWEST_CHAINS", 1000)
        sitegen.freeze(folder)
    evaluation = evaluated(sitegen.load(folder))
    assert (evaluation.headline.names, evaluation.headline.size, evaluation.others) == (["a", "b", "c"], 40, [])
    assert sitegen.verify(folder).ok


def test_score_ranks_a_newcomer_with_a_snapshots_blind_methods(files):
    folder = blind_snapshot(files, {"a": range(35), "b": range(35)})
    assert sitegen.score_files(folder, "honest.csv").ranking.names == ["a", "b", "honest"]


def test_a_method_that_is_there_gets_its_training_set_with_no_files(files):
    sitegen.add("draft", "observed.csv", observed=True)
    sitegen.add("draft", "honest.csv", method="honest")
    for run in (1, 2):
        sitegen.add("draft", "leaky.csv", method="leaky", run=run)
    for method in ("honest", "leaky"):
        assert main(["add", "draft", "--method", method, "--training", "train.fasta"]) == 0
    seen = {name: len(method.training) for name, method in sitegen.load("draft").methods.items()}
    assert seen == {"honest": 8, "leaky-1": 8, "leaky-2": 8}
    with pytest.raises(SitegenError, match="has no method absent"):
        sitegen.add("draft", method="absent", training="train.fasta")


def test_a_target_of_several_chains_is_seen_only_if_all_are(files):
    editor, report = Editor.empty(datetime.date(2025, 1, 1)), ImportReport()
    for name, chains in {"both": ("c00", "c05"), "one": ("c00", "c20")}.items():
        editor.chains[name] = subunit_cells({chain: CHAINS[chain] for chain in chains})
        editor.of(ASSEMBLIES, "mine")[name] = files / "model.cif.gz"
    record_training("train.fasta", ["mine"], editor, report)
    assert {name: row["match"] for name, row in editor.training("mine").items()} == {"both": "likec05"}
