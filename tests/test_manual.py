"""Runs the manual's examples: its named files are written, its shell commands run, and its Python sessions replayed."""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import sitegen
import support
from sitegen.cli import main
from support import ROOT
from test_every_category import LENGTH, assemblies, coordinates, pairs, tracks

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "snapshots/recipe/README.md"]
FILE = re.compile(r"^`([\w./-]+)`:\n\n```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHELL = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
CONSOLE = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "snapshots").symlink_to(ROOT / "snapshots")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", ["snapshot-format.md", "site.md", "publishing.md", "commands.md", "training-sets.md"])
def test_console_examples_print_what_they_show(checkout, page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    for name, content in FILE.findall(text):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(content, "utf-8")
    examples = [example for block in CONSOLE.findall(text) for example in block.split("$ sitegen ")[1:]]
    assert examples
    for example in examples:
        command, _, shown = example.partition("\n")
        done = support.sitegen(*shlex.split(command))
        assert done.returncode == 0, done.stderr
        assert doctest.OutputChecker().check_output(shown or "...", done.stdout, doctest.ELLIPSIS), done.stdout


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def made_up(maker, observed, methods, name="target"):
    """One target's files, each under a name with {} for the target's. Returns its sequences as FASTA."""
    sequences, text, predict = maker(np.random.default_rng(0), name)
    write({observed.format(name): text} | {method.format(name): predict(0.3) for method in methods})
    return "".join(f">{name}\n{sequence}\n" for sequence in sequences)


def files_of_contacts():
    fasta = made_up(pairs, "natives/{}.pdb", ["mine/{}.rr"], "native")
    shutil.copy("natives/native.pdb", "native.pdb")
    shutil.copy("mine/native.rr", "mine.rr")
    scores = np.random.default_rng(0).random((len(fasta.split()[1]),) * 2)
    np.savetxt("theirs.mat", scores + scores.T)
    write({"target.fasta": fasta, "targets.fasta": fasta})


def files_of_states():
    made_up(tracks, "dssp/{}.tsv", ["mine/{}.tsv", "theirs/{}.tsv"])
    shutil.make_archive("theirs", "gztar", "theirs")
    sequence, states = "MKVLAAGIVG", "CHHHHCEEEC"
    write(
        {
            "CB513_HHblits.csv": f"input,dssp3,dssp8,disorder\n{sequence},{states},{states},{'1' * 10}\n",
            "mine.csv": f"sequence,prediction\n{sequence},{states}\n",
            "flip/sequences.fasta": f">one\n{sequence}\n",
            "flip/mask.fasta": f">one\n{'1' * 10}\n",
            "flip/sampled.fasta": f">one SET=test VALIDATION=False\n{states}\n",
            "results.csv": f"Code,Guess\ntarget,{'H' * LENGTH}\n",
        }
    )
    shutil.make_archive("flip-splits", "zip", "flip")
    np.savez("mine.npz", one=np.array(["CEH".index(state) for state in states]))


def files_of_training():
    write({"train.fasta": made_up(tracks, "{}.tsv", ["mine.tsv"])})
    sitegen.add("my-snapshot", "target.tsv", observed=True)
    sitegen.add("my-snapshot", "mine.tsv", method="mine")


FILES_OF = {
    "commands.md": lambda: None,
    "complexes.md": lambda: made_up(assemblies, "natives/{}.pdb", ["af3/{}.pdb", "boltz/{}.pdb"]),
    "contacts.md": files_of_contacts,
    "input-formats.md": files_of_states,
    "models.md": lambda: made_up(coordinates, "natives/{}.pdb", ["alphafold/{}.pdb", "mine/{}.pdb"]),
    "training-sets.md": files_of_training,
}
# The tests of their features run the first three; the last starts the benchmarks.
RUN_ELSEWHERE = {"leaderboard.md", "studies.md", "weekly.md", "speed.md"}


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_shell_examples_run(checkout, page):
    blocks = SHELL.findall(page.read_text("utf-8"))
    assert bool(blocks) == (page.name in FILES_OF.keys() | RUN_ELSEWHERE)
    if page.name in FILES_OF:
        FILES_OF[page.name]()
        for command in "".join(blocks).splitlines():
            if command.startswith("sitegen "):
                assert main(shlex.split(command)[1:]) == 0, command
            else:
                subprocess.run(command, shell=True, check=True)


def test_the_readme_shows_what_the_docking_set_gives(checkout, capsys):
    shutil.unpack_archive(support.shared("complexes/docking.tar.xz"), filter="data")
    command, _, shown = CONSOLE.search((ROOT / "README.md").read_text("utf-8"))[1].partition("\n")
    assert main(shlex.split(command)[2:]) == 0
    assert doctest.OutputChecker().check_output(shown, capsys.readouterr().out, doctest.ELLIPSIS)


@pytest.mark.parametrize("page", ["api.md", "contacts.md", "models.md"])
def test_python_examples(checkout, page):
    results = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def anchors(page):
    """The fragments that GitHub gives to a page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_a_link_needs_its_page_and_its_heading(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `chains.tsv` table\n\n```sh\n# comment\n```\n", "utf-8")
    links = ["page.md", "#the-chainstsv-table", "page.md#the-chainstsv-table", "page.md#comment", "#gone", "gone.md"]
    assert [link for link in links if leads_somewhere(link, page)] == links[:3]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8"))
    assert not [link for link in links if not leads_somewhere(link, page)]


def test_pages_that_the_code_names_exist():
    code = "\n".join(path.read_text("utf-8") for path in (ROOT / "sitegen").rglob("*.py"))
    links = re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", code)
    assert not [link for link in links if not leads_somewhere(link, ROOT / "README.md")]
