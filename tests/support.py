"""What tests of every package use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sitegen.categories import evaluate
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.read import read_snapshot

ROOT = Path(__file__).resolve().parent.parent
BUNDLED = ROOT / "snapshots" / "2001_02_22"


def shared(path):
    """Other people's sample files are not part of the project. SITEGEN_SAMPLES names their folder."""
    folder = os.environ.get("SITEGEN_SAMPLES")
    if not folder or not Path(folder, path).exists():
        pytest.skip(f"{path} is not in the folder that SITEGEN_SAMPLES names")
    return Path(folder, path).absolute()


def needs(*programs):
    """Skip without these programs. CI installs them all, so there their absence is a failure."""
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    missing = [program for program in programs if not shutil.which(program, path=search)]
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")


def sitegen(*arguments, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "sitegen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def write_snapshot(folder, chains, predictions=None, settings="", date="2001-02-22"):
    """A snapshot from tables given as text, with | for a tab."""
    (folder / "predictions").mkdir(parents=True)
    (folder / "snapshot.toml").write_text(f"format = 1\ndate = {date}\n{settings}", "utf-8")
    (folder / "chains.tsv").write_text(chains.replace("|", "\t"), "utf-8")
    for name, table in (predictions or {}).items():
        (folder / "predictions" / f"{name}.tsv").write_text(table.replace("|", "\t"), "utf-8")
    return folder


class Filled(dict):
    def __missing__(self, column):
        return ""


def rows_of(folder):
    """A snapshot's settings, and the filled cells of its chains and predictions."""
    editor = Editor(read_snapshot(folder))
    chains, *tables = (
        {chain: Filled(row) for chain, row in table.items()} for table in (editor.chains, *editor.predictions.values())
    )
    return SimpleNamespace(
        settings=editor.settings, chains=chains, predictions=dict(zip(editor.predictions, tables, strict=True))
    )


def evaluated(snapshot, category="secondary", *, detailed=False):
    return evaluate(snapshot, detailed=detailed)[category]
