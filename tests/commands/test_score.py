import io
import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

import specimens
from categories.secondary.readers import test_test_sets as test_sets
from sitegen.api.add import add
from sitegen.api.score_files import score_files
from sitegen.api.snapshots import load
from sitegen.categories.secondary.readers.names import NAMES
from sitegen.cli import main
from sitegen.common.csv_text import to_csv
from sitegen.common.errors import InputError, SitegenError
from specimens import CHAIN, random_chain, write_files
from support import ROOT, evaluated, shared

CHAINS = {f"1a{number:02}": random_chain(number) for number in range(32)}
MANUAL = (ROOT / "docs" / "input-formats.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """One method is perfect; the other says loop throughout, and lacks a chain."""
    monkeypatch.chdir(tmp_path)
    for name, chain in CHAINS.items():
        loops = specimens.horiz(chain._replace(states="L" * 60))
        write_files(tmp_path, {f"dssp/{name}.dssp": specimens.dssp(chain), f"mine/{name}A.ss2": specimens.ss2(chain)})
        write_files(tmp_path, {f"theirs/{name}.horiz": loops} if name != "1a00" else {})


@pytest.fixture
def score(capsys):
    def run(*arguments):
        assert main(["score", *arguments]) == 0
        return capsys.readouterr()

    return run


def test_the_table_is_on_the_common_subset(score):
    output = score("dssp", "theirs", "mine")
    loop = sum(chain.states.count("L") for chain in list(CHAINS.values())[1:]) / 31 / 60
    rows = [line.split()[:5] for line in output.out.splitlines()[:3]]
    assert rows[1:] == [["1", "mine", "31", "0", "100.0"], ["2", "theirs", "31", "1", f"{100 * loop:.1f}"]]
    assert "theirs: matched 31 of 32 chains" in output.err and "1a00_A" in output.err


def test_csv_is_the_sites_and_json_the_same(score):
    add("s", "dssp", observed=True)
    for method in ("mine", "theirs"):
        add("s", method, method=method)
    evaluation = evaluated(load("s"))
    for flags, table in (
        ([], evaluation.summary),
        (["--per-chain"], evaluation.table("scores")),
    ):
        text = score("dssp", "mine", "theirs", "--format", "csv", *flags).out
        assert text == to_csv(table).decode()
        records = json.loads(score("dssp", "mine", "theirs", "--format", "json", *flags).out)
        assert [row["q3"] for row in records] == pytest.approx(pd.read_csv(io.StringIO(text)).q3.tolist())
    assert list(score_files("s", {"again": "mine"}).ranked.method) == ["again", "mine", "theirs"]


def test_q3_is_the_programs_own_and_q8_that_of_its_eight_states(tmp_path, score):
    """Chain b's eight states use only letters that three have too."""
    texts = {"o.fa": ">a\nGGGTEEEE\n>b\nHHCC\n", "p/a.ss": ">a\nHHHCEEEE\n", "p/a.ss8": ">a\nTTTTEEEE\n"}
    write_files(tmp_path, texts | {"p/b.ss": ">b\nHHCC\n", "p/b.ss8": ">b\nHCCC\n"})
    lines = score("o.fa", "p").out.splitlines()
    assert lines[1].split()[:3] == ["p", "2", "100.0"]
    assert score_files("o.fa", "p").per_chain["q8"].tolist() == [62.5, 75]


def test_chains_left_out_for_a_homologue_are_counted(tmp_path, score):
    write_files(tmp_path, {"o.csv": "id,dssp,novel\na,HH,true\nb,EE,false\n", "p.csv": "id,ss\na,HH\nb,HH\n"})
    assert "known homologue (1) are left out" in score("o.csv", "p.csv").out


def test_a_named_column_must_be_in_one_of_the_tables(tmp_path):
    write_files(tmp_path, {"o.csv": "id,dssp\na,HH\n", "p.csv": "id,ss,Sure\na,HE,12\n"})
    assert score_files("o.csv", "p.csv", columns={"reliability": "sure"}).per_chain.q3.tolist() == [50]
    with pytest.raises(SitegenError, match="No table has a column called 'Sur'"):
        score_files("o.csv", "p.csv", columns={"reliability": "Sur"})
    with pytest.raises(SitegenError, match="--sequence-column"):
        add("s", "o.csv", observed=True, columns={"sequence": "Residues"})


def test_too_few_chains_get_no_ranks(score):
    output = score("dssp/1a01.dssp", "mine").out
    assert "Rank" not in output and "fewer than 30 chains" in output
    assert json.loads(score("dssp/1a01.dssp", "mine", "--format", "json").out)[0]["rank"] is None


def test_files_with_no_sequence_are_scored_by_id(tmp_path, score):
    write_files(tmp_path, {"o.fa": ">NA\nHHHHCCEE\n>=1e10\nCCCC\n", "p.csv": "id,states\n=1e10,CCHH\nNA,HHHCCCEE\n"})
    scores = score_files("o.fa", "p.csv").per_chain
    assert dict(zip(scores.chain, scores.q3, strict=True)) == {"NA": 87.5, "=1e10": 50}
    assert "\n'=1e10," in score("o.fa", "p.csv", "--per-chain", "--format", "csv").out


def test_methods_are_named_apart(tmp_path, score):
    for run in ("a", "b"):
        shutil.copytree("mine", tmp_path / run / "out")
    rows = json.loads(score("dssp", "a/out", "b/out", "Named=mine", "--format", "json").out)
    assert [row["method"] for row in rows] == ["a-out", "b-out", "Named"]
    rows = json.loads(score("dssp", "out=mine", "a/out", "--format", "json").out)
    assert [row["method"] for row in rows] == ["a-out", "out"]
    with pytest.raises(SitegenError, match=r"Two methods are called .*mine\. Give each path once"):
        score_files("dssp", ["mine", "mine"])


def test_methods_with_nothing_in_common_are_explained(tmp_path):
    with pytest.raises(SitegenError, match="Each path is one method"):
        _ = score_files("dssp", ["mine/1a01A.ss2", "mine/1a02A.ss2"]).ranked
    with pytest.raises(InputError, match="matches no observed chain"):
        score_files("dssp", ["mine", write_files(tmp_path / "stray", {"x.ss2": specimens.ss2(CHAIN)})])


def test_rs126():
    concise = shared("sets/rs126/concise")
    scores = score_files(concise, [concise, shared("sets/rs126/1999_03_01/predictions/PSIPRED.tsv")], skip_bad=True)
    rows = re.findall(r"\| (\d) \| ([A-Za-z]+) \| ([\d.]+) \| ([\d.]+) \|", shared("sets/README.md").read_text("utf-8"))
    ours = [(str(row.rank), row.method, f"{row.q3:.4f}", f"{row.sov:.4f}") for row in scores.ranked.itertuples()]
    assert ours == rows and scores.ranking.delta == pytest.approx(0.8262, abs=5e-5)


def test_cb513():
    observed = shared("sets/cb513/observed_cb513.npy.csv")
    scores = score_files(observed, {n: observed.with_name(f"cb513_test_{n}.csv") for n in "1356"})
    assert set(scores.ranked["chains"]) == {513}  # one of the 514 rows is another's copy
    table = scores.per_chain.groupby("method")[["q3", "q8"]].mean()
    assert table.q3.tolist() == pytest.approx([79.908, 78.998, 80.743, 79.865], abs=5e-4)
    assert table.q8.tolist() == pytest.approx([68.093, 67.774, 68.430, 67.761], abs=5e-4)
    for number, cause in ((2, "conflict"), (4, "NoSeq")):
        with pytest.raises(InputError, match=cause):
            score_files(observed, observed.with_name(f"cb513_test_{number}.csv"))


def test_the_manuals_examples_run(tmp_path):
    shutil.make_archive("theirs", "gztar", "theirs")
    rows = "".join(f"{name},{chain.states}\n" for name, chain in CHAINS.items())
    write_files(tmp_path, {"results.csv": "Code,Guess\n" + rows})
    write_files(tmp_path, {"CB513_HHblits.csv": test_sets.netsurfp_csv()["set.csv"], "mine.csv": test_sets.MINE})
    shutil.make_archive("flip-splits", "zip", write_files(tmp_path / "flip", test_sets.flip()))
    np.savez("mine.npz", ids=test_sets.IDS, logits=test_sets.LOGITS, sequences=test_sets.SEQUENCES)
    scripts = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL))
    commands = re.findall(r"^sitegen (.*)", scripts, re.MULTILINE)
    assert [main(shlex.split(command, comments=True)) for command in commands] == [0] * len(commands) != []
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert all(f"`{name}`" in MANUAL for name in NAMES)


def test_a_snapshots_runs_do_not_decide_the_category_of_the_files(tmp_path):
    files = {
        "observed.csv": f"id,sequence,observed,accessibility\na,ACDEFGHIKL,HHHHHLLEEE,{'0 90 ' * 5}\n",
        "run.csv": "id,predicted\na,HHHHLLLEEE\n",
        "zeta.csv": f"id,accessibility\na,{'5 80 ' * 5}\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    add(tmp_path / "snapshot", tmp_path / "observed.csv", observed=True)
    add(tmp_path / "snapshot", tmp_path / "run.csv", method="alpha", run=1)
    scores = score_files(tmp_path / "snapshot", tmp_path / "zeta.csv")
    assert scores.ranked[["method", "q2"]].to_numpy().tolist() == [["zeta", 100]]
