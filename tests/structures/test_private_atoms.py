"""Observed atoms are published only once contacts or models need them."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import sitegen
from categories.complexes.plain_complexes import docked
from made_up import pdb_text
from structures.built import as_pdb, residues, sequence
from support import rows_of

TEXT = sequence(0, 50)
FULL = residues(TEXT)
GAPPED = FULL[:16] + FULL[20:]
SEEN = TEXT[:16] + TEXT[20:]


@pytest.fixture(autouse=True)
def draft(tmp_path, monkeypatch):
    """One chain with a gap and no SEQRES, and a prediction of its states."""
    monkeypatch.chdir(tmp_path)
    Path("1abc.pdb").write_bytes(as_pdb(GAPPED))
    Path("model.pdb").write_bytes(as_pdb(FULL))
    Path("mine.rr").write_text(f"PFRMAT RR\nTARGET 1abc_A\nMODEL 1\n{TEXT}\n3 45 0 8 0.9\n12 22 0 8 0.8\nEND\n")
    report = sitegen.add("snap", "1abc.pdb", observed=True)
    cells = ["1abc_A", "HHEL" * 11 + "HH", "0123456789" * 4 + "987654", " ".join(["5", "60"] * 23)]
    Path("snap/predictions").mkdir()
    Path("snap/predictions/ss.tsv").write_text("chain\tstates\treliability\taccessibility\n" + "\t".join(cells))
    return report


def atoms_in(folder):
    return sorted(path.parent.name for path in Path(folder).rglob("*.pdb.gz"))


def test_they_are_neither_sealed_nor_published(draft):
    assert "not published" in draft.notes[-1]
    row = rows_of(Path("snap")).chains["1abc_A"]
    assert (row["sequence"], row["breaks"]) == (SEEN, "16")
    assert not sitegen.add("snap", "1abc.pdb", observed=True).notes
    notes = []
    sitegen.freeze("snap", notify=notes.append)
    assert any("not sealed or published" in note for note in notes)
    sitegen.build("snap")
    assert "pdb" not in Path("snap/SHA256SUMS").read_text()
    assert (atoms_in("snap"), atoms_in("site")) == ([".sitegen-atoms"], [])
    shutil.rmtree("snap/.sitegen-atoms")
    assert sitegen.check("snap") == []


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_them():
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.run(["git", "status", "-s", "-uall", "snap"], check=True, capture_output=True, text=True).stdout
    assert "chains.tsv" in listed
    assert "atoms" not in listed


@pytest.mark.parametrize(("file", "category"), [("mine.rr", None), ("model.pdb", "folds")])
def test_contacts_and_models_take_them_and_states_score_as_before(file, category):
    def state_scores():
        return [sitegen.chain_scores("snap", category=name).to_csv() for name in ("secondary", "accessibility")]

    before, direct = state_scores(), sitegen.score_files("1abc.pdb", file, category=category).per_chain
    assert sitegen.score_files("snap", file, category=category).per_chain.to_csv() == direct.to_csv()
    assert atoms_in("snap") == [".sitegen-atoms"]
    report = sitegen.add("snap", file, method=Path(file).stem, category=category)
    assert any("now in structures/" in note for note in report.notes)
    assert not Path("snap/.sitegen-atoms").exists()
    assert rows_of(Path("snap")).chains["1abc_A"]["sequence"] == TEXT[:16] + "XXXX" + TEXT[20:]
    assert sitegen.check("snap") == []
    assert sitegen.chain_scores("snap", category=category or "contacts").to_csv() == direct.to_csv()
    assert state_scores() == before


def test_a_failed_add_leaves_them_private():
    Path("other.pdb").write_bytes(as_pdb(residues(sequence(1, 50))))
    with pytest.raises(sitegen.SitegenError):
        sitegen.add("snap", "other.pdb", method="model", category="folds")
    assert atoms_in("snap") == [".sitegen-atoms"]


def test_a_category_publishes_only_the_chains_that_are_given_with_it():
    Path("2abc.pdb").write_bytes(as_pdb(residues(sequence(1, 50))))
    sitegen.add("snap", "2abc.pdb", observed=True)
    sitegen.add("snap", "1abc.pdb", observed=True, category="contacts")
    assert (atoms_in("snap"), list(sitegen.load("snap").chains.structures)) == (
        [".sitegen-atoms", "structures"],
        ["1abc_A"],
    )


def test_a_copy_of_a_frozen_snapshot_has_them_too():
    sitegen.freeze("snap")
    sitegen.new("copy", "snap")
    assert (atoms_in("copy"), Path("copy/.sitegen-atoms/.gitignore").read_text()) == ([".sitegen-atoms"], "*\n")
    assert sitegen.add("copy", "mine.rr", method="mine").methods["mine"].chains == 1


def test_only_replace_gives_a_chain_other_atoms():
    Path("1abc.pdb").write_bytes(as_pdb([residue.moved(1) for residue in GAPPED]))
    with pytest.raises(sitegen.InputError, match="already in the snapshot"):
        sitegen.add("snap", "1abc.pdb", observed=True)
    sitegen.add("snap", "1abc.pdb", observed=True, replace=True)
    assert atoms_in("snap") == [".sitegen-atoms"]
    sitegen.add("snap", "1abc.pdb", observed=True, category="folds")  # the same atoms, or it would be refused


def test_other_states_do_not_inherit_them():
    Path("1abc_A.ss").write_text(f">1abc_A\n{SEEN}\n{'E' * 46}\n")
    sitegen.add("snap", "1abc_A.ss", observed=True, replace=True)
    assert atoms_in("snap") == []
    with pytest.raises(sitegen.InputError, match="has no structure"):
        sitegen.add("snap", "mine.rr", method="mine")


def test_a_damaged_file_is_not_published():
    next(Path("snap/.sitegen-atoms").glob("*.gz")).write_bytes(b"something else")
    with pytest.raises(sitegen.InputError, match="add the chain's coordinates again"):
        sitegen.add("snap", "mine.rr", method="mine")


def test_a_killed_add_is_finished_by_the_next_command(monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", killed)
        sitegen.add("snap", "mine.rr", method="mine")
    assert sitegen.check("snap") == []
    assert atoms_in("snap") == ["structures"]


def test_a_trace_is_refused_with_the_option_that_takes_it():
    Path("2abc.pdb").write_bytes(as_pdb([residue.only("CA") for residue in FULL]))
    with pytest.raises(sitegen.InputError, match="pass their --category"):
        sitegen.add("snap", "2abc.pdb", observed=True)


def test_the_atoms_of_a_complex_stay_private_until_it_has_a_model(tmp_path):
    rng = np.random.default_rng(0)
    for name in ("modelled", "secret"):
        (tmp_path / f"{name}.pdb").write_text(pdb_text(docked(rng, [24, 22])))
    snapshot = tmp_path / "2027_01_06"
    sitegen.add(snapshot, sorted(tmp_path.glob("*.pdb")), observed=True, category="complexes")
    assert not sitegen.load(snapshot).chains.structures and sitegen.check(snapshot) == []
    sitegen.add(snapshot, tmp_path / "modelled.pdb", method="mine", category="complexes")
    assert list(sitegen.load(snapshot).chains.structures) == ["modelled"]
    assert sitegen.chain_scores(snapshot)["dockq"].round(3).tolist() == [1]
