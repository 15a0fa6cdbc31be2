"""Coordinates as predictions: their kind, their methods and samples, their targets, and reading them in processes."""

import gzip
import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sitegen
from categories.complexes.plain_complexes import docked
from made_up import pdb_text
from sitegen.categories.models.reader import ModelReader
from sitegen.cli import main
from sitegen.importing import file_stream
from specimens import write_files
from structures.built import as_mmcif, as_pdb, residues, sequence
from support import rows_of

TEXT = sequence(0, 50)
RIGHT = residues(TEXT)


def bent(count):
    """The last residues lie far from the rest."""
    return RIGHT[: 50 - count] + [residue.moved(30) for residue in RIGHT[50 - count :]]


def write(files):
    write_files(Path(), {name: as_pdb(*parts).decode() for name, parts in files.items()})


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"natives/1abc.pdb": [RIGHT]})


def test_coordinates_are_models_whatever_lies_beside_them():
    write({"mine/t000_.e2e.pdb": [RIGHT]})
    write_files(Path("mine"), {"a.log": "done\n", "t000_.ss2": f">query\n{TEXT}\n{'H' * 50}\n"})
    assert sitegen.score_files("natives", "mine").per_chain["lddt"].tolist() == [100]
    sitegen.add("snap", "natives", observed=True)
    sitegen.add("snap", "mine", method="mine")
    assert [path.name for path in Path("snap/models/mine").iterdir()] == ["1abc_A.pdb.gz"]


def test_models_beside_another_methods_states_are_refused():
    write_files(Path(), {"other.fa": f">1abc_A\n{TEXT}\n{'H' * 50}\n"})
    with pytest.raises(sitegen.SitegenError, match=r"3D models \(natives/1abc.pdb\) and secondary structure \(other"):
        sitegen.score_files("natives", ["natives", "other.fa"])


@pytest.mark.parametrize("packed", [False, True])
def test_each_casp_group_is_a_method(packed):
    write({f"casp/T1100TS{name}": [one] for name, one in {"007_1": RIGHT, "007_2": bent(9), "123_1": bent(20)}.items()})
    source = shutil.make_archive("all", "gztar", "casp") if packed else "casp"
    table = sitegen.score_files("natives", source).per_chain
    assert table["method"].tolist() == ["TS007", "TS123"]
    assert table["lddt"][0] == 100 > table["lddt"][1]
    sitegen.add("snap", "natives", observed=True)
    assert list(sitegen.add("snap", source).methods) == ["TS007", "TS123"]


def test_every_model_lists_the_samples_and_the_best_of_them(capsys):
    write({f"af2/1abc/ranked_{rank}.pdb": [one] for rank, one in enumerate([bent(20), RIGHT, bent(9)])})
    write({"single/1abc.pdb": [bent(9)]})
    assert main(["score", "natives", "af2", "single", "--every-model", "--format", "csv"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert table[["chain", "method", "model", "model_rank"]].to_numpy().tolist() == [
        *(["1abc_A", "af2", f"af2/1abc/ranked_{rank}.pdb", rank + 1] for rank in range(3)),
        ["1abc_A", "single", "single/1abc.pdb", 1],
    ]
    alone = [sitegen.score_files("natives", file).per_chain["lddt"][0] for file in table["model"]]
    assert table["lddt"].tolist() == pytest.approx(alone, abs=1e-4)
    scores = sitegen.score_files("natives", "af2", every_model=True)
    assert scores.best_of_samples.iloc[0].tolist() == pytest.approx(["af2", 3, alone[0], sum(alone[:3]) / 3, 100])
    with pytest.raises(sitegen.SitegenError, match="not ranked"):
        _ = scores.ranked
    assert main(["score", "natives", "af2", "--every-model"]) == 0
    assert "ranked_2.pdb" in (printed := capsys.readouterr().out) and "Best" in printed


def test_an_entitys_number_leads_to_its_entry_among_others_of_one_sequence():
    write({"natives/2xyz.pdb": [bent(20)], "mine/1abc_1.pdb": [RIGHT], "mine/2XYZ_2.pdb": [bent(20)]})
    table = sitegen.score_files("natives", "mine").per_chain
    assert table[["chain", "lddt"]].to_numpy().tolist() == [["1abc_A", 100], ["2xyz_A", 100]]


def test_a_model_is_placed_once_however_many_entries_share_its_sequence(monkeypatch):
    entries = [f"{number}abc" for number in range(1, 9)]
    write({name: [RIGHT] for entry in entries for name in (f"natives/{entry}.pdb", f"mine/{entry}_1.pdb")})
    placed, place = [], ModelReader.place
    monkeypatch.setattr(ModelReader, "place", lambda *both: placed.append(both[-1].id) or place(*both))
    sitegen.score_files("natives", "mine")
    assert placed == [f"{entry}_A" for entry in entries]


@pytest.mark.parametrize("entry", ["1abc", "1abc-assembly1", "native"])
def test_an_assemblys_copies_share_a_prediction_in_a_snapshot_too(entry):
    Path(f"{entry}.cif").write_bytes(as_mmcif([*RIGHT, *residues(TEXT, shift=80.0, chain="A-2")]))
    write_files(Path(), {"mine.fa": f">{entry}_A\n{TEXT}\n{'H' * 50}\n"})
    sitegen.add("snap", f"{entry}.cif", observed=True)
    for observed in (f"{entry}.cif", "snap"):
        assert sitegen.score_files(observed, "mine.fa").per_chain["chain"].tolist() == [f"{entry}_A", f"{entry}_A-2"]


def test_only_the_atoms_that_a_prediction_needs_are_published():
    def public():
        return sorted(path.name for path in Path("snap/structures").iterdir())

    write({f"natives/{number}xyz.pdb": [residues(sequence(number, 50))] for number in (2, 3)})
    write({"later/4xyz.pdb": [residues(sequence(4, 50))]})
    sitegen.add("snap", "natives", observed=True)
    sitegen.add("snap", "natives/1abc.pdb", method="mine")
    sitegen.add("snap", ["natives", "later"], observed=True)
    assert public() == ["1abc_A.pdb.gz"]
    assert sitegen.score_files("snap", "later").report.methods["later"].unpredicted == ["1abc_A", "2xyz_A", "3xyz_A"]
    sitegen.add("snap", "natives/3xyz.pdb", method="mine")
    assert public() == ["1abc_A.pdb.gz", "3xyz_A.pdb.gz"]
    assert len(list(Path("snap/.sitegen-atoms").glob("*.gz"))) == 2
    assert sitegen.check("snap") == []


def test_a_licence_notice_stays_with_its_method():
    notice = "REMARK   1 NON-COMMERCIAL USE ONLY, BY USING THIS FILE YOU AGREE TO THE TERMS OF USE"
    write({"mine/1abc.pdb": [notice, RIGHT]})
    sitegen.add("snap", "natives", observed=True)
    for method, files in (("mine", "mine"), ("mine", "mine"), ("free", "natives")):
        sitegen.add("snap", files, method=method)
    methods = sitegen.load("snap").methods
    (kept,) = methods["mine"].about.notices
    assert "NON-COMMERCIAL USE ONLY" in kept and not methods["free"].about.notices


def test_processes_give_the_same_scores_notes_and_faults(monkeypatch):
    ligand = RIGHT[3].moved(40).but(name="GLY", record="HETATM", number=900)
    write(
        {"natives/2xyz.pdb": [bent(9), ligand], "a/1abc.pdb": [bent(9)], "a/2xyz.pdb": [RIGHT], "b/1abc.pdb": [RIGHT]}
    )
    Path("a/3bad.pdb.gz").write_bytes(gzip.compress(as_pdb(RIGHT))[:-20])
    methods = ["a", shutil.make_archive("b", "zip", "b")]
    here = sitegen.score_files("natives", methods, skip_bad=True)
    monkeypatch.setattr(file_stream, "_BYTES_FOR_PROCESSES", 1)
    monkeypatch.setattr(file_stream, "usable_processes", lambda _: 2)
    there = sitegen.score_files("natives", methods, skip_bad=True)
    assert there.per_chain.equals(here.per_chain) and len(here.per_chain) == 3
    assert there.report == here.report and len(here.report.skipped) == 1 and "GLY 900" in str(here.report.notes)


def test_samples_that_no_program_ranks_have_no_first():
    write({f"mine/1abc_seed{seed}.pdb": [one] for seed, one in enumerate([bent(20), RIGHT])})
    scores = sitegen.score_files("natives", "mine", every_model=True)
    assert scores.per_chain["model_rank"].isna().tolist() == [True, True]
    assert scores.best_of_samples[["first", "best"]].fillna(-1).to_numpy().tolist() == [[-1, 100]]


def test_an_entitys_number_leads_to_chains_that_are_a_small_part_of_the_model():
    longer = residues(TEXT + sequence(1, 70))
    write({"natives/2xyz.pdb": [bent(20)], "mine/1abc_1.pdb": [longer]})
    assert sitegen.score_files("natives", "mine").per_chain["chain"].tolist() == ["1abc_A"]


def test_a_files_name_leads_to_its_entry_whatever_target_it_names_inside():
    write({"natives/2xyz.pdb": [bent(20)], "mine/2xyz.pdb": ["PFRMAT TS", "TARGET T1100", "MODEL 1", RIGHT]})
    assert sitegen.score_files("natives", "mine").per_chain["chain"].tolist() == ["2xyz_A"]


def test_targets_of_several_chains_join_a_set_and_are_suggested_for_split_entries():
    dimer = [RIGHT, [residue.moved(4).but(chain="B") for residue in residues(sequence(1, 50))]]
    write({"dimers/2xyz.pdb": dimer})
    sitegen.add("snap", "dimers", observed=True, category="complexes", test_set="pairs")
    assert rows_of(Path("snap")).chains["2xyz"]["sets"] == "pairs"
    assert "--category complexes" in sitegen.score_files("dimers", "dimers").report.notes[-1]
    assert not sitegen.score_files("natives", "natives").report.notes
    with pytest.raises(sitegen.SitegenError, match=r"(?s)no observed complexes.*1abc.pdb"):
        sitegen.score_files("natives", "dimers", category="complexes")


def test_a_casp_download_of_complexes_names_its_methods_too():
    dimer = [RIGHT, [residue.moved(4).but(chain="B") for residue in residues(sequence(1, 50))]]
    write({"dimers/H1100.pdb": dimer, "casp/H1100TS007_1": dimer, "casp/H1100TS123_1": dimer})
    sitegen.add("snap", "dimers", observed=True, category="complexes")
    assert list(sitegen.add("snap", "casp", category="complexes").methods) == ["TS007", "TS123"]
    with pytest.raises(sitegen.SitegenError, match=r"no observed chains\. Check --category"):
        sitegen.add("snap", "dimers", method="mine")
    with pytest.raises(sitegen.SitegenError, match="of single chains"):
        sitegen.add("snap", "dimers", method="mine", category="complexes", confidence="plddt")
    with pytest.raises(sitegen.SitegenError, match="No files were given"):
        sitegen.add("snap", method="TS007", label="Seven", blind=True)


def test_many_models_that_only_one_sequence_leads_to_are_refused_without_placing_each(monkeypatch):
    write(
        {"natives/2xyz.pdb": [bent(9)]} | {f"mine/decoy{letter}x.pdb": [bent(at)] for at, letter in enumerate("abcde")}
    )
    placed, place = [], ModelReader.place
    monkeypatch.setattr(ModelReader, "place", lambda *both: placed.append(both[-1].id) or place(*both))
    with pytest.raises(sitegen.InputError, match=r"decoyex is a duplicate: its name leads to no structure"):
        sitegen.score_files("natives", "mine")
    assert placed == ["1abc_A", "2xyz_A"] * 2
    assert len(sitegen.score_files("natives", "mine", every_model=True).per_chain) == 10
    write({"mine/1abc.pdb": [RIGHT], "mine/2xyz.pdb": [bent(9)]})
    scores = sitegen.score_files("natives", "mine")
    assert (scores.per_chain["lddt"].tolist(), len(scores.report.methods["mine"].unmatched)) == ([100, 100], 5)


def test_states_beside_a_structure_do_not_close_its_gap():
    seen = TEXT[:16] + TEXT[20:]
    write({"both/1abc.pdb": [RIGHT[:16] + RIGHT[20:]]})
    write_files(Path("both"), {"states.fa": f">1abc_A\n{seen}\n{'H' * 46}\n"})
    sitegen.add("snap", "both", observed=True, category="contacts")
    row = rows_of(Path("snap")).chains["1abc_A"]
    assert (row["sequence"], row["dssp"]) == (TEXT[:16] + "XXXX" + TEXT[20:], "H" * 16 + "????" + "H" * 30)


def test_a_models_areas_are_not_taken_for_predicted_percents():
    sitegen.add("snap", "natives", observed=True)
    sitegen.add("snap", "natives", method="mine", category="secondary")
    row = rows_of(Path("snap")).predictions["mine"]["1abc_A"]
    assert "HHHH" in row["states"] and not row.get("accessibility")


@pytest.mark.parametrize(
    ("file", "member", "what"), [("a.xlsx", "docProps/app.xml", "an Excel"), ("a.pt", "a/data.pkl", "a Python pickle")]
)
def test_a_zipped_format_is_called_what_it_is(file, member, what):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "content")
    with pytest.raises(sitegen.InputError, match=f"^{file}: this is {what}"):
        sitegen.score_files("natives", file)


def test_a_complex_keeps_its_structure_while_it_has_models(tmp_path):
    chains = docked(np.random.default_rng(3), [30, 22])
    shifted = {name: (sequence, atoms + 1) for name, (sequence, atoms) in chains.items()}
    write_files(tmp_path, {"old/two.pdb": pdb_text(chains), "new/two.pdb": pdb_text(shifted)})
    sitegen.add(tmp_path / "s", tmp_path / "old", observed=True, category="complexes")
    sitegen.add(tmp_path / "s", tmp_path / "old", method="mine", category="complexes")
    with pytest.raises(sitegen.SitegenError, match="has a model by mine, whose chains were mapped on its old"):
        sitegen.add(tmp_path / "s", tmp_path / "new", observed=True, category="complexes", replace=True)
