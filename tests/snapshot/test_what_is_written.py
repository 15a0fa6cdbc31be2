"""Whatever a command writes passes `check`, and a killed one leaves nothing behind for good."""

import os
import random
import subprocess
import sys

import pytest

import sitegen
from sitegen.common.errors import SitegenError
from specimens import files_of
from support import write_snapshot

NAMES = [
    "m",
    "M",
    "m 2",
    "m (1)",
    "m.bak",
    "m.tsv",
    "Template copy",
    "Copy of m",
    "2001-02-22",
    "m~",
    "é",
    "a:b",
    "m-2",
]
IDS = ["a", "A", "1abc_A", "1E+05", "2001-02-22", "/home/me/x", "=1", 'q"', "token=abcd12345678"]
TEXTS = ["", "Trained on ~1/3 of the PDB", "split 80 /10/10", "in ~/models", "https://me:pw@example.org", 'a\n"b"']


def fasta(path, ids, *lines):
    path.write_text("".join(f">{name}\n" + "".join(f"{line}\n" for line in lines) for name in ids))
    return path


@pytest.mark.parametrize("seed", range(12))
def test_add_either_refuses_or_writes_what_passes_check(tmp_path, seed):
    rng, folder = random.Random(seed), tmp_path / "2001_02_22"
    sitegen.new(folder)
    sitegen.add(folder, fasta(tmp_path / "first.fasta", ["a"], "MKVLAAGIVG", "CHHHHTEEEC"), observed=True)
    for _ in range(8):
        before, ids = files_of(folder), rng.sample(IDS, 1)
        if rng.random() < 0.3:
            file, options = fasta(tmp_path / "in.fasta", ids, "MKVLAAGIVG", "CHHHHTEEEC"), {"observed": True}
        else:
            file = fasta(tmp_path / "in.fasta", rng.choice([["a"], ids]), "MKVLAAGIVG", "CHHHHCCEEC")
            options = {"method": rng.choice(NAMES), "description": rng.choice(TEXTS), "run": rng.choice([None, "2"])}
        try:
            sitegen.add(folder, file, **options)
        except SitegenError:
            assert files_of(folder) == before
        assert sitegen.check(folder) == [], options


@pytest.mark.parametrize("name", ["Template copy", "m (1)", "m 2"])
def test_honest_names_and_descriptions_are_taken(tmp_path, name):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dssp\na|MKVLA|CHHHC\n")
    for method, text in (name, TEXTS[1]), ("m", TEXTS[2]):
        sitegen.add(folder, fasta(tmp_path / "in.fasta", ["a"], "MKVLA", "CHHCC"), method=method, description=text)
    assert sitegen.check(folder) == [] and set(sitegen.load(folder).methods) == {"m", name}


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_killed_freeze_leaves_nothing_once_it_is_run_again(tmp_path, step):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dssp\na|MKV|CHH\n", {"m": "chain|states\na|CCH\n"})
    code = f"import os, sys, sitegen; os.{step} = lambda *paths: os._exit(9); sitegen.freeze(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", code, folder]).returncode == 9
    assert list(folder.glob(".sitegen*"))
    assert sitegen.freeze(folder) == sitegen.load(folder).seal.digest and not list(folder.glob(".sitegen*"))


def test_freeze_removes_the_scratch_of_a_command_that_was_killed_earlier(tmp_path):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dssp\na|MKV|CHH\n", {"m": "chain|states\na|CCH\n"})
    for _ in "draft", "frozen":
        (left := folder / ".sitegen-0123.tmp").touch()
        os.utime(left, (0, 0))
        sitegen.freeze(folder)
        assert not left.exists()


@pytest.mark.parametrize("text", ["One.\n\nTwo.\n", "\n  a\r\nb\tc", 'a \\n """\n"b"', "é\\\n'''"])
def test_a_description_of_several_lines_reads_back_the_same(tmp_path, text):
    folder = sitegen.new(tmp_path / "s", description=text)
    sitegen.add(folder, fasta(tmp_path / "in.fasta", ["a"], "MKVLA", "CHHHC"), observed=True)
    sitegen.add(folder, tmp_path / "in.fasta", method="m", description=text)
    settings = sitegen.load(folder).settings
    assert settings.description == settings.methods["m"].description == text
    sitegen.add(folder, method="m", description=text * 2)
    assert sitegen.load(folder).methods["m"].about.description == text * 2
