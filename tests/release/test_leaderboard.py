"""Runs docs/leaderboard.md and its workflows' steps, with git in GitHub's place."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from release.making import git
from support import ROOT, needs

WORKFLOWS = ROOT / "docs/leaderboard/.github/workflows"
MINE = "snapshot/predictions/mine.tsv"


def shell(script, folder, **variables):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)


def run_job(workflow, job, folder):
    steps = yaml.safe_load((WORKFLOWS / workflow).read_text())["jobs"][job]["steps"]
    script = "\n".join(step["run"] for step in steps if "run" in step and step["name"] != "Install sitegen")
    return shell(script, folder, GITHUB_SHA=git("-C", folder, "rev-parse", "HEAD").strip())


def commit(folder):
    git("-C", folder, "add", "--all")
    git("-C", folder, "commit", "--allow-empty", "-m", "A change")


@pytest.fixture(scope="module")
def set_up(tmp_path_factory):
    needs("git")
    checkout = tmp_path_factory.mktemp("board") / "sitegen"
    shutil.copytree(ROOT / "docs/leaderboard", checkout / "docs/leaderboard")
    (checkout / "snapshots").symlink_to(ROOT / "snapshots")
    git("init", checkout)
    git("-C", checkout, "remote", "add", "origin", "https://example.org/sitegen.git")
    commit(checkout)
    done = shell(re.search("```sh\n(.*?)```", (ROOT / "docs/leaderboard.md").read_text(), re.DOTALL)[1], checkout)
    assert done.returncode == 0, done.stderr
    board = checkout.parent / "leaderboard"
    git("init", "--initial-branch=main", board)
    commit(board)
    return board


@pytest.fixture
def board(set_up, tmp_path):
    """An entrant's branch, with a table that predicts loop throughout."""
    git("clone", set_up, tmp_path / "board")
    git("-C", tmp_path / "board", "switch", "-c", "entry")
    chains = pd.read_csv(set_up / "snapshot/chains.tsv", sep="\t")
    table = chains[["chain"]].assign(states=["L" * len(sequence) for sequence in chains["sequence"]])
    table.to_csv(tmp_path / "board" / MINE, sep="\t", index=False)
    return tmp_path / "board"


def pull_request(board):
    commit(board)
    git("-C", board, "switch", "main")
    git("-C", board, "merge", "--no-ff", "-m", "Merge", "entry")
    return run_job("entry.yml", "check", board)


def test_a_sound_entry_passes_and_its_merge_ranks_it(board):
    done = pull_request(board)
    assert done.returncode == 0 and "can be merged" in done.stdout, done.stderr
    git("-C", board, "switch", "main")
    assert run_job("publish.yml", "build", board).returncode == 0
    [summary] = map(pd.read_csv, board.glob("_site/*/data/summary.csv"))
    assert summary.query("headline")["method"].iloc[-1] == "mine"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (f"sed -i '3s/L$//' {MINE}", "predictions/mine.tsv, line 3"),
        (f"sed -i 3d {MINE}", "lacks 1 of the chains"),
        (f"sed -i '1s/$/\\tblind/; 2,$s/$/\\ttrue/' {MINE}", "calls predictions blind"),
        ("echo 'print(\"can be merged\")' > .github/check_entry.py", "this changes 2"),
        (f"mv {MINE} snapshot/chains.tsv", "Name the file"),
        (f"mv {MINE} snapshot/predictions/reprof-single.tsv", "is entered already"),
        (f"mv {MINE} snapshot/predictions/Reprof-Single.csv", "is taken"),
        (f"ln -sf reprof-single.tsv {MINE}", "is a link"),
        (f"truncate -s 21M {MINE}", "larger than the limit"),
    ],
)
def test_any_other_pull_request_is_told_what_is_wrong(board, change, said):
    assert shell(change, board).returncode == 0
    done = pull_request(board)
    assert done.returncode == 1 and said in done.stderr and "Traceback" not in done.stderr, done.stderr
    assert "can be merged" not in done.stdout


def test_a_pull_request_gets_no_rights_and_puts_no_text_into_a_script():
    text = (WORKFLOWS / "entry.yml").read_text()
    workflow = yaml.safe_load(text)
    assert workflow[True] == "pull_request"  # YAML reads `on` as true
    assert workflow["permissions"] == {"contents": "read"} and "permissions" not in workflow["jobs"]["check"]
    assert "${{" not in text


def test_the_weekly_workflow_stops_before_it_publishes_too_large_a_site(made, tmp_path):
    steps = yaml.safe_load((ROOT / "docs/example/weekly.yml").read_text())["jobs"]["release"]["steps"]
    [script] = (step["run"] for step in steps if step.get("name") == "Build and publish")
    shutil.copytree(made / "snapshots", tmp_path / "snapshots")
    git("init", tmp_path)
    done = shell(script, tmp_path, TARGET=str(tmp_path / "host"), PAGES_LIMIT="5")
    assert done.returncode == 1 and "GitHub Pages allows 1 GB. Copy the branch" in done.stdout
    assert not (tmp_path / "host").exists()
