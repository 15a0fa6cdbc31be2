"""What a draft may not hold, and a frozen snapshot may."""

import gzip
import shutil
import subprocess
import sys

import pytest

import sitegen
from sitegen.categories import evaluate
from sitegen.common.errors import InputError
from sitegen.release.sealed_results import seal_of
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.seal import write_seal
from specimens import write_files
from support import BUNDLED, rows_of, write_snapshot
from support import sitegen as command

TABLE = "chain|states\na|HH\n"


def draft(folder, columns="", cells="", settings="", chain="a"):
    chains = f"chain|sequence|dssp|{columns}\n{chain}|MK|HH|{cells}\n"
    return write_snapshot(folder, chains, {"m": f"chain|states\n{chain}|HH\n"}, settings)


def refused_unless_frozen(folder, message):
    (problem,) = sitegen.check(folder)
    assert message in str(problem)
    for use in (sitegen.freeze, sitegen.load, lambda folder: sitegen.build(folder, folder.parent / "site")):
        with pytest.raises(InputError):
            use(folder)
    snapshot = read_snapshot(folder)
    write_seal(snapshot, seal_of(evaluate(snapshot)))  # as an earlier version would have
    assert sitegen.check(folder) == []
    return problem


@pytest.mark.parametrize(
    ("columns", "cells", "message"),
    [
        ("homologue|hssp_distance|novel", "1abc_A|12.5|", "novel is empty"),
        ("homologue|novel", "1abc_A|NA", "novel is empty"),
        ("hssp_distance", "0.1", "novel is empty"),
        ("Novel?", "no", "novel?"),
        ("is_novel", "FALSE", "is_novel"),
        ("Has homolog", "yes", "has_homolog"),
        ("released", "2001-02-23", "after the snapshot's"),
        ("Release date", "23 Feb 2001", "release_date"),
    ],
)
def test_chains_that_would_be_ranked_wrongly(tmp_path, columns, cells, message):
    assert refused_unless_frozen(draft(tmp_path / "s", columns, cells), message).line == 2


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("homologue|hssp_distance", "1abc_A|-3"),
        ("homologue", "none"),
        ("homologue|novel|is_novel", "1abc_A|true|no"),
        ("novelty_note|n_homologs", "a new fold|120"),
        ("released|link|ratio", "2/22/2001|https://example.org/a/b?id=3&monkey=1|H/E/C and/or 3 /4"),
    ],
)
def test_harmless_cells(tmp_path, columns, cells):
    settings = 'description = "See [this](/docs/page), by me@example.org. A token: one residue."\n'
    assert sitegen.check(draft(tmp_path / "s", columns, cells, settings)) == []


def test_score_and_add_refuse_such_chains_too(tmp_path):
    for heading, cell in (("homologue", "1abc_A"), ("Novel?", "no")):
        write_files(tmp_path, {"o.csv": f"id,dssp,{heading}\na,HH,{cell}\n", "p.csv": "id,ss\na,HH\n"})
        with pytest.raises(InputError, match="novel is empty"):
            sitegen.score_files(tmp_path / "o.csv", tmp_path / "p.csv")
        with pytest.raises(InputError, match="novel is empty"):
            sitegen.add(tmp_path / "s", tmp_path / "o.csv", observed=True)


def test_an_earlier_copy_leaves_later_chains_out(tmp_path):
    notes = []
    copy = sitegen.new(tmp_path / "s", BUNDLED, date="2000-09-01", notify=notes.append)
    before = rows_of(BUNDLED).chains
    assert rows_of(copy).chains == {chain: row for chain, row in before.items() if row["released"] <= "2000-09-01"}
    assert sitegen.check(copy) == [] and "released after 2000-09-01" in notes[0]


@pytest.mark.parametrize("file", ["m0.txt", "bob.fasta", "m.xlsx", "old/m.tsv", "x/2001-02-22.tsv", "m0.tsv.zip"])
def test_a_file_that_would_not_be_read(tmp_path, file):
    write_files(draft(tmp_path / "s") / "predictions", {file: TABLE, ".DS_Store": "", "~$m.tsv": ""})
    assert refused_unless_frozen(tmp_path / "s", "would not be read").file == f"predictions/{file}"


def test_a_file_that_comes_into_a_subfolder_after_freezing(tmp_path):
    sitegen.freeze(draft(tmp_path / "s"))
    write_files(tmp_path / "s/predictions", {"new/m.tsv": TABLE})
    assert "added after the snapshot was frozen" in sitegen.check(tmp_path / "s")[0].cause


@pytest.mark.parametrize(
    "name", ["m - Copy", "m - Kopie (2)", "m copy", "Copy of m", "m (1)", "m 2", "m.bak", "m (Jo's conflicted copy)"]
)
def test_a_copied_file_is_no_method_unless_declared(tmp_path, name):
    folder = draft(tmp_path / "s", settings=f'[methods."{name}"]\n')
    shutil.copy(folder / "predictions/m.tsv", folder / f"predictions/{name}.tsv")
    assert sitegen.check(folder) == []
    (folder / "snapshot.toml").write_text("format = 1\ndate = 2001-02-22\n")
    refused_unless_frozen(folder, "seems to be a copy")


@pytest.mark.parametrize("name", ["20200109", "2020.01.09"])
def test_other_spellings_of_a_date_in_a_folders_name(tmp_path, name):
    refused_unless_frozen(draft(tmp_path / name), f"the folder is called {name}")
    assert str(sitegen.load(sitegen.new(tmp_path / "new" / name, tmp_path / name)).settings.date) == "2020-01-09"


def test_a_misspelt_column_in_format_2(tmp_path):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dsp\na|MK|HH\n", {"m": TABLE, "n": "chain|state\na|HH\n"})
    (folder / "snapshot.toml").write_text("format = 2\ndate = 2001-02-22\n")
    assert [problem.file for problem in sitegen.check(folder)] == ["predictions/n.tsv", "chains.tsv"]


@pytest.mark.parametrize(
    "settings",
    [
        'base_url = "https://me:hunter2@example.org"',
        'base_url = "https://example.org/?access_token=hunter2"',
        'methods.m.url = "https://hunter2@example.org/x.git"',
        'methods.m.url = "https://example.org/x?a=1&X-Amz-Signature=hunter2"',
        'methods.m.citation = "ftp://me:hunter2@example.org"',
        "# password: hunter2",
        "# api_key = hunter2hunter2",
        'description = "Run in /home/hunter2/work."',
        "methods.m.factors.database = 'C:\\Users\\hunter2'",
    ],
)
def test_credentials_and_paths_in_the_settings(tmp_path, settings):
    problem = refused_unless_frozen(draft(tmp_path / "s", settings=settings), "the file is published")
    assert problem.line == 3 and "hunter2" not in str(problem)


@pytest.mark.parametrize("cell", ["/scratch/jo/a.pdb", "~/a.pdb", "D:/data", "\\\\server\\jo", "file:///a"])
def test_paths_in_a_table(tmp_path, cell):
    folder = draft(tmp_path / "s", "", cell)
    (folder / "chains.tsv.gz").write_bytes(gzip.compress((folder / "chains.tsv").read_bytes()))
    (folder / "chains.tsv").unlink()
    assert refused_unless_frozen(folder, "a path on your own computer")[:2] == ("chains.tsv.gz", 2)


def test_add_does_not_write_a_credential(tmp_path):
    write_files(tmp_path, {"p.csv": "id,ss\na,HH\n"})
    with pytest.raises(InputError, match="password or token"):
        sitegen.add(draft(tmp_path / "s"), tmp_path / "p.csv", method="n", url="https://example.org/?key=abc")


def test_freeze_lists_what_is_the_users_own(tmp_path):
    credits = 'authors = ["Jo"]\nlicense = "MIT"\n'
    settings = f'title = "No. #1"  # ask Jo\n{credits}'
    folder = write_snapshot(tmp_path / "s", "Not final\nchain|sequence|dssp|Grade|\na|MK|HH|poor|x\n", {}, settings)
    assert command("freeze", folder).stderr.splitlines()[1:] == [
        "  snapshot.toml, line 3: the comment '# ask Jo'",
        "  chains.tsv: the title 'Not final'",
        "  chains.tsv: the column 'Grade'",
        "  chains.tsv: a column with no heading",
    ]
    plain = draft(tmp_path / "plain", "novel", "true", settings=f'title = "T"\n{credits}')
    assert command("freeze", plain).stderr == ""


@pytest.mark.parametrize("name", ["2001_03_01", "2001-03-01", "2001_02_22_r2"])
def test_a_folder_named_for_another_release(tmp_path, name):
    refused_unless_frozen(draft(tmp_path / name), "the release 2001_02_22")


@pytest.mark.parametrize("chain", ["1.00E+10", "1E+10", "2,00E+05", "01-Dec", "1-Mar", "Dec-01", "12/1/2024", "#NAME?"])
def test_ids_that_a_spreadsheet_changed(tmp_path, chain):
    refused_unless_frozen(draft(tmp_path / "s", chain=chain), "a spreadsheet turned")


@pytest.mark.parametrize("chain", ["1e10", "1E10", "1dec", "1DEC_A", "sep2", "2e-1"])
def test_ids_that_only_look_so(tmp_path, chain):
    assert sitegen.check(draft(tmp_path / "s", chain=chain)) == []


@pytest.mark.parametrize(
    ("digits", "unobserved", "is_rounded"),
    [
        ("999999998888999" + "0" * 40, 0, True),
        ("987654321987654" + "0" * 6, 0, True),
        ("98765432198765432" + "0" * 30, 0, True),
        (f"{float('9876543219' * 5):.0f}", 0, True),
        ("987654321987654" + "0" * 10, 10, False),
        ("9876543219" * 3 + "0" * 20, 0, False),
        ("0" * 40, 0, False),
    ],
)
def test_rounded_reliability(tmp_path, digits, unobserved, is_rounded):
    states = "H" * len(digits)
    chains = f"chain|sequence|dssp\n0|M|H\na|{states}|{states[unobserved:]}{'?' * unobserved}\n"
    folder = write_snapshot(tmp_path / "s", chains, {"m": f"chain|states|reliability\na|{states}|{digits}\n"})
    if is_rounded:
        assert refused_unless_frozen(folder, "rounded as a number").line == 2
    else:
        assert sitegen.check(folder) == []


COPYING = """
import contextlib, sys
from sitegen import SitegenError, new

print(flush=True)
for line in sys.stdin:
    with contextlib.suppress(SitegenError):
        new(line.strip(), sys.argv[1])
    print(flush=True)
"""


def test_two_copies_at_once_do_not_mix(tmp_path):
    sources = [write_snapshot(tmp_path / name, "chain|sequence|dssp\na|MK|HH\n", {name: TABLE}) for name in "xy"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with (
        subprocess.Popen([sys.executable, "-c", COPYING, sources[0]], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", COPYING, sources[1]], **pipes) as other,
    ):
        for attempt in range(12):
            assert one.stdout.readline() and other.stdout.readline()
            for process in (one, other):
                print(tmp_path / f"n{attempt}", file=process.stdin)
        assert one.stdout.readline() and other.stdout.readline()
    assert all(len(sitegen.load(tmp_path / f"n{attempt}").methods) == 1 for attempt in range(12))


KILLED = """
import os, sys, sitegen
steps = iter(range(int(sys.argv[1])))

def dying(function):
    return lambda *arguments, **options: os._exit(9) if next(steps, None) is None else function(*arguments, **options)

os.rename, os.replace = dying(os.rename), dying(os.replace)
getattr(sitegen, sys.argv[2])(*sys.argv[3:])
"""


def killed(*arguments):
    return subprocess.run([sys.executable, "-c", KILLED, *map(str, arguments)], check=False).returncode == 9


@pytest.mark.parametrize("steps", [0, 2])
def test_a_killed_copy_is_whole_or_can_be_made_again(tmp_path, steps):
    (tmp_path / "n").mkdir()
    assert killed(steps, "new", tmp_path / "n", draft(tmp_path / "s"))
    if not steps:
        sitegen.new(tmp_path / "n", tmp_path / "s")
    assert list(sitegen.load(tmp_path / "n").methods) == ["m"] and not list(tmp_path.rglob(".*"))


def test_the_next_command_clears_what_a_killed_one_left(tmp_path):
    folder = draft(tmp_path / "s")
    assert killed(1, "freeze", folder)
    assert list(folder.glob(".sitegen-*"))
    sitegen.freeze(folder)
    assert not list(folder.glob(".sitegen-*"))


def test_an_old_problem_does_not_hide_the_same_one_in_another_file(tmp_path):
    folder = draft(tmp_path / "s", "source", "/home/jo/a.pdb")
    write_files(tmp_path, {"p.csv": "id,ss\na,HH\n"})
    with pytest.raises(InputError, match=r"snapshot\.toml.*a path on your own computer"):
        sitegen.add(folder, tmp_path / "p.csv", method="n", description="Run in /home/jo/work.")
    sitegen.add(folder, tmp_path / "p.csv", method="n")
    assert [problem.file for problem in sitegen.check(folder)] == ["chains.tsv"]
