"""Coordinates in `score` and `add`."""

import shutil

import numpy as np
import pytest

import sitegen
from sitegen.common import package
from sitegen.structures.write import chain_in
from structures.built import as_pdb, residues, seqres, sequence
from support import rows_of, shared, write_snapshot

TEXT = sequence(0, 50)
FULL = residues(TEXT)
GAPPED = FULL[:16] + FULL[20:]
SEEN = TEXT[:16] + TEXT[20:]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def written(tmp_path):
    def write(name, *parts):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(as_pdb(*parts))
        return name

    return write


def stored_structure(chain="1abc_A"):
    chains = sitegen.load("snap").chains
    return chain_in(chains.structures[chain], chains.sequence.text(chains.numbers[chain]))


def test_a_category_that_needs_the_structure_stores_it_and_says_so(written, tmp_path):
    report = sitegen.add("snap", written("1abc.pdb", GAPPED), observed=True, category="folds")
    assert rows_of(tmp_path / "snap").chains["1abc_A"]["sequence"] == TEXT[:16] + "XXXX" + TEXT[20:]
    assert stored_structure().atom("CA")[20].tolist() == list(FULL[20].alpha_carbon)
    assert "They are published with the snapshot" in report.notes[-1]
    assert not sitegen.add("snap", "1abc.pdb", observed=True).notes
    assert rows_of(tmp_path / "snap").chains["1abc_A"]["dssp"][16:20] == "????"


@pytest.mark.parametrize("category", [None, "folds"])
@pytest.mark.parametrize("lines", [[TEXT, "H" * 50], [SEEN, "H" * 46], ["H" * 46]], ids=["full", "seen", "bare"])
def test_a_chain_with_a_gap_takes_the_same_predictions_filled_or_not(lines, category, written, tmp_path):
    sitegen.add("snap", written("1abc.pdb", GAPPED), observed=True, category=category)
    sitegen.add("snap", "1abc.pdb", observed=True)
    (tmp_path / "mine.ss").write_text("\n".join([">1abc_A", *lines]))
    sitegen.add("snap", "mine.ss", method="mine")
    states = rows_of(tmp_path / "snap").predictions["mine"]["1abc_A"]["states"]
    assert (len(states), states[:16] + states[-30:]) == (50 if category else 46, "H" * 46)


def test_the_category_secondary_stores_no_atoms(written, tmp_path):
    sitegen.add("snap", written("1abc.pdb", GAPPED), observed=True, category="secondary")
    row = rows_of(tmp_path / "snap").chains["1abc_A"]
    assert (row["sequence"], row["breaks"]) == (SEEN, "16")
    assert sorted(path.name for path in (tmp_path / "snap").iterdir()) == ["chains.tsv", "snapshot.toml"]


@pytest.mark.parametrize("replace", [False, True])
def test_a_structure_joins_the_chain_that_is_there(replace, written, tmp_path):
    sitegen.add("snap", written("1abc.pdb", GAPPED), observed=True, category="secondary")
    before = rows_of(tmp_path / "snap").chains["1abc_A"]["dssp"]
    sitegen.add("snap", "1abc.pdb", observed=True, replace=replace, category="contacts")
    assert rows_of(tmp_path / "snap").chains["1abc_A"]["dssp"] == before[:16] + "????" + before[16:]
    assert np.flatnonzero(~stored_structure().observed).tolist() == [16, 17, 18, 19]


def test_states_from_another_program_stay_unless_they_are_of_another_structure(written, tmp_path):
    sitegen.add("first", written("1abc.pdb", FULL), observed=True, category="secondary")
    states = "E" + rows_of(tmp_path / "first").chains["1abc_A"]["dssp"][1:]
    write_snapshot(tmp_path / "snap", f"chain|sequence|dssp\n1abc_A|GS{TEXT}|??{states}\n")
    sitegen.add("snap", "1abc.pdb", observed=True)
    assert rows_of(tmp_path / "snap").chains["1abc_A"]["dssp"] == f"??{states}"
    sitegen.add("snap", "1abc.pdb", method="model", category="folds")
    assert np.flatnonzero(stored_structure().observed).tolist() == list(range(2, 52))
    write_snapshot(tmp_path / "other", f"chain|sequence|dssp\n1abc_A|{TEXT}|{'E' * 50}\n")
    with pytest.raises(sitegen.InputError, match="with another dssp"):
        sitegen.add("other", "1abc.pdb", observed=True)


def test_a_folder_of_the_users_own_is_not_taken_over(written, tmp_path):
    write_snapshot(tmp_path / "snap", "chain|sequence|dssp\nold|AAA|HHH\n")
    with pytest.raises(sitegen.InputError, match="Move your own files out of it"):
        sitegen.add("snap", written("snap/structures/1abc.pdb", GAPPED), observed=True)
    assert (sitegen.load("snap").settings.format, sitegen.load("snap").chains.ids) == (1, ("old",))


def test_with_no_extra_the_structure_is_stored_and_states_can_follow(written, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(package.EXTRAS, "collect", ["not_installed"])
        report = sitegen.add("snap", written("1abc.pdb", seqres(TEXT), GAPPED), observed=True)
    assert "No states were assigned" in report.notes[-1]
    assert (sitegen.load("snap").chains.structures, sitegen.load("snap").settings.assigned_by) == ({}, "")
    sitegen.add("snap", "1abc.pdb", observed=True)
    assert "HHHH" in rows_of(tmp_path / "snap").chains["1abc_A"]["dssp"]
    sitegen.add("snap", "1abc.pdb", method="model", category="folds")
    assert stored_structure().observed.sum() == 46


def test_given_sequences_fill_a_gap_that_the_numbers_hide(written, tmp_path):
    (tmp_path / "all.fasta").write_text(f">1abc_A\n{TEXT}\n")
    renumbered = [residue.but(number=at) for at, residue in enumerate(GAPPED, 1)]
    sitegen.add("snap", written("1abc.pdb", renumbered), observed=True, sequences="all.fasta")
    sitegen.add("snap", written("model/1abc.pdb", FULL), method="model", category="folds")
    assert stored_structure().sequence == TEXT
    assert np.flatnonzero(~stored_structure().observed).tolist() == [16, 17, 18, 19]


@pytest.mark.parametrize("missing", [[], ["not_installed"]])
def test_the_copy_with_more_residues_is_ranked(missing, written, tmp_path, monkeypatch):
    monkeypatch.setitem(package.EXTRAS, "collect", missing)
    sitegen.add("snap", written("1abc.pdb", GAPPED, residues(TEXT, shift=80.0, chain="a")), observed=True)
    assert rows_of(tmp_path / "snap").chains["1abc_A"]["copy_of"] == "1abc_a"
    sitegen.add("snap", written("model/1abc.pdb", FULL), method="model", category="folds")
    assert len({path.name.casefold() for path in (tmp_path / "snap" / "structures").iterdir()}) == 2
    assert [stored_structure(chain).observed.sum() for chain in ("1abc_A", "1abc_a")] == [46, 50]


def test_two_structures_of_one_name_are_refused(written):
    files = written("a/1abc.pdb", FULL), written("b/1abc.pdb", [residue.moved(1) for residue in FULL])
    with pytest.raises(sitegen.InputError, match="is a duplicate"):
        sitegen.add("snap", files, observed=True)


def test_coordinates_are_a_prediction_of_states_and_the_report_names_what_is_left_out(written):
    ligand = FULL[3].moved(40).but(name="GLY", record="HETATM", number=900)
    trace = [residue.only("CA") for residue in residues(sequence(1), shift=80.0, chain="B")]
    native = written("1abc.pdb", FULL, ligand, trace)
    model = written("model/1abc.pdb", "PFRMAT TS", "TARGET T1", "MODEL 1", FULL)
    scores = sitegen.score_files(native, model, category="secondary")
    assert scores.per_chain[["residues", "q3"]].to_numpy().tolist() == [[50, 100]]
    assert scores.report.notes == [
        "1abc.pdb, left out: GLY 900 of chain A is bonded to no chain; "
        "chain B has no residue with the whole backbone that DSSP needs."
    ]


def test_identical_chains_share_a_prediction_named_for_one(written, tmp_path):
    (tmp_path / "mine.ss").write_text(f">1abc_B\n{TEXT}\n{'H' * 50}\n")
    scores = sitegen.score_files(written("1abc.pdb", FULL, residues(TEXT, shift=80.0, chain="B")), "mine.ss")
    assert scores.per_chain["chain"].tolist() == ["1abc_A", "1abc_B"]


def test_check_reads_a_drafts_coordinates(written, tmp_path):
    sitegen.add("snap", written("1abc.pdb", FULL), observed=True, category="folds")
    sitegen.add("other", written("other.d/1abc.pdb", residues(sequence(1, 50))), observed=True, category="folds")
    assert sitegen.check("snap") == []
    shutil.copytree(tmp_path / "other" / "structures", tmp_path / "snap" / "structures", dirs_exist_ok=True)
    (problem,) = sitegen.check("snap")
    assert problem.file == "structures/1abc_A.pdb.gz"
    assert "where the sequence has" in problem.cause


CASES = {
    "30": "cif-without-alt-id dssp-six-digits duplicate-model-number four-letter-residue hetatm-ends-chain "
    "pca-read-as-e repeat-misplaced repeated-numbers solvent-in-chain",
    "30 30": "blank-chains-ter dssp-long-chain-ids end-between-chains header-word-as-chain identical-chains-share "
    "segid-chains underscore-chain-id",
    "32": "repeat-refused",
    "28": "ter-mid-chain",
}


@pytest.mark.parametrize(("case", "sizes"), [(case, sizes) for sizes in CASES for case in CASES[sizes].split()])
def test_troubles_that_users_report(case, sizes):
    folder = shared(f"cases/{case}")
    table = sitegen.score_files(list(folder.glob("9xyz.*")), folder / "pred.fa").per_chain
    assert table[["residues", "q3"]].to_numpy().tolist() == [[int(size), 100] for size in sizes.split()]
