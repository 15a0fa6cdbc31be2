"""Runs what docs/weekly.md and docs/example tell a user to run."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import yaml

from collect.lab import EXAMPLE, contents, sequence
from sitegen.cli import main
from sitegen.collect.settings import CollectionSettings, Predictor, read_collection
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.seal import read_seal, write_seal
from sitegen.snapshot.settings import Method
from support import ROOT, needs, rows_of

PAGE = (ROOT / "docs" / "weekly.md").read_text("utf-8")


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def shell(script, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "LOKY_MAX_CPU_COUNT": "1"} | variables
    run = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.fixture
def example(tmp_path):
    made = shutil.ignore_patterns("snapshots", "site", ".*")
    folder = shutil.copytree(EXAMPLE, tmp_path / "docs" / "example", ignore=made)
    (folder / "announced.tsv").write_text(f"1ABC\t1\t{sequence(1)}\n")
    (folder / "collect.toml").write_text('prerelease = "announced.tsv"\n' + (folder / "collect.toml").read_text())
    return folder


def test_the_example_and_then_the_cron_line(example, tmp_path):
    shell(block("sh"), tmp_path)
    assert len(rows_of(example / "snapshots" / "2025_01_08").chains) == 4
    draft = rows_of(example / "snapshots" / "2025_01_15")
    assert [row["novel"] for row in draft.chains.values()].count("true") == 7
    blind = {name: [row["blind"] == "true" for row in rows.values()] for name, rows in draft.predictions.items()}
    assert blind == {"toy-residue": [True] * 8, "toy-window": [False] * 4 + [True] * 4}
    assert "toy-window" in (example / "site" / "2025_01_15" / "data" / "summary.csv").read_text()
    for line in (example / "crontab").read_text().splitlines()[-2:]:
        shell(line.split(None, 5)[5].replace("/srv/eva", ".").replace("/var/www/eva", "../www"), example)
    assert main(["verify", str(example.parent / "www")]) == 0
    assert len(list(example.parent.glob("www/2*"))) == 1  # the two drafts stop nothing, and are not sent
    assert "2025_01_15" not in (example.parent / "www" / "releases.json").read_text()


def test_the_workflows_steps(example, tmp_path):
    needs("git")
    shell("git init -q --bare ../origin && git init -q && git remote add origin ../origin", example)
    shell("git config push.default current", example)
    steps = yaml.safe_load((example / "weekly.yml").read_text())["jobs"]["release"]["steps"]
    target = f"git+{(example.parent / 'origin').as_uri()}#gh-pages"
    for step in steps:
        if "run" in step and not step["name"].startswith("Install"):
            shell(step["run"], example, TARGET=target)
    assert all(part in shell("git ls-files", example) for part in ("/seal.json", "/settings/", "/announced.tsv"))
    [snapshot] = example.glob("snapshots/2*")
    sealed_by_another_version = msgspec.structs.replace(read_seal(snapshot), results={"toy-window": {"q3": 1.0}})
    write_seal(read_snapshot(snapshot), sealed_by_another_version)
    shutil.rmtree(example / "site")
    assert "up to date" in shell(steps[-3]["run"], example, TARGET=target)
    assert "index.html" in shell("git -C ../origin ls-tree --name-only gh-pages", example)
    assert (example / "_site" / "index.html").is_file()


def test_the_structures_are_what_their_script_generates(example):
    before = contents(example)
    runpy.run_path(str(example / "make_structures.py"), run_name="__main__")
    assert contents(example) == before


def test_the_page_shows_valid_settings_and_names_every_key(tmp_path):
    (tmp_path / "collect.toml").write_text(block("toml"))
    assert list(read_collection(tmp_path / "collect.toml").variants) == ["reprof", "ours"]
    keys = {*CollectionSettings.__struct_fields__, *Predictor.__struct_fields__} - {*Method.__struct_fields__}
    assert [key for key in keys if not re.search(rf"[`\[.]{key}\b", PAGE)] == []
