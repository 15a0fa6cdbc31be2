"""Copies, training sets, corrections and private atoms, from one week to the next."""

import gzip
import shutil

import pytest

import sitegen
from collect.lab import as_pdb, copier, method, relative, sequence, structure
from sitegen.common.errors import SitegenError
from support import evaluated


def training(lab):
    """The chains that the toy has seen, and those that were not searched."""
    snapshot = sitegen.load(lab.result.snapshot)
    toy = snapshot.methods["toy"]
    return [[snapshot.chains.ids[number] for number in numbers] for numbers in (toy.training.index, toy.not_searched)]


def test_each_weeks_chains_are_looked_up_in_the_training_set(lab):
    lab.configure(method(extra='training = "train.fa"'))
    with pytest.raises(SitegenError, match="training names no file"):
        lab.collect()
    (lab.folder / "train.fa").write_text(f">one\n{lab.add('1abc', sequence(1))}\n>three\n{sequence(3)}\n")
    lab.add("2abc", sequence(2))
    lab.collect()
    lab.add("3abc", relative(sequence(3)), "2024-01-10")
    lab.collect("2024-01-10")
    assert training(lab) == [["1abc_A", "3abc_A"], []]
    shutil.rmtree(lab.folder / ".sitegen-cache")
    lab.collect("2024-01-10")
    assert not lab.result.written
    (lab.folder / "train.fa").write_text(f">two\n{sequence(2)}\n")
    lab.collect("2024-01-17")
    assert training(lab) == [["2abc_A"], []]


def test_matches_stay_without_the_training_set_and_new_chains_do_not_pass_for_unseen(lab):
    (lab.folder / "train.fa").write_text(f">one\n{lab.add('1abc', sequence(1))}\n")
    lab.add("2abc", sequence(2))
    lab.configure(method(extra='training = "train.fa"'))
    lab.collect()
    lab.configure(method())
    lab.add("3abc", sequence(3), "2024-01-10")
    lab.collect("2024-01-10")
    assert training(lab) == [["1abc_A"], ["3abc_A"]] and any("neither seen nor unseen" in note for note in lab.notes)
    lab.configure(method(extra='training = "train.fa"'))
    lab.collect("2024-01-10")
    assert training(lab) == [["1abc_A"], []]


def test_a_correction_that_a_later_one_undid_is_not_lost(lab):
    lab.add("1abc", sequence(1))
    lab.add("2abc", sequence(2))
    lab.collect()
    first = lab.result.snapshot
    sitegen.new(f"{first}_r2", first, reason="It was shifted.", without="1abc_A")
    settings = shutil.copytree(first, first.with_name(f"{first.name}_r3")) / "snapshot.toml"
    settings.write_text(f'revision = 3\nreason = "Copied by hand."\n{settings.read_text()}')
    assert list(lab.collect("2024-01-10").chains) == ["2abc_A"]
    assert "2024_01_03_r2 left out 1abc_A, so this snapshot does too." in lab.notes
    assert list(lab.collect("2024-01-17").chains) == ["2abc_A"] and not any("_r2" in note for note in lab.notes)


def test_atoms_are_published_only_once_a_prediction_needs_them(lab):
    lab.configure(copier(lab, "threader", "folds", "pdb"))
    lab.add("1abc", sequence(1))
    lab.collect()
    assert lab.result.failures and not sitegen.load(lab.result.snapshot).chains.structures
    lab.collect()
    assert not lab.result.written
    (lab.folder / "pdb" / "1abc.cif").unlink()
    lab.order(f"{sequence(1)}.pdb", as_pdb(structure(sequence(1))).decode())
    lab.collect("2024-01-10")
    assert evaluated(sitegen.load(lab.result.snapshot), "folds").summary["tm"].round(3).tolist() == [1]
    assert not (lab.result.snapshot / ".sitegen-atoms").exists()


@pytest.mark.parametrize(("file", "entry"), [("pdb_seqres.txt.gz", "{}"), ("pdb_seqres.fasta.gz", "pdb_0000{}")])
def test_the_archives_list_of_sequences_under_either_name(lab, file, entry):
    listed = {"1abc": lab.add("1abc", sequence(1)), "9xyz": lab.add("2abc", sequence(2))}
    text = "".join(f">{entry.format(name)}_A mol:protein length:50  X\n{one}\n" for name, one in listed.items())
    (lab.folder / file).write_bytes(gzip.compress(text.encode()))
    lab.configure(f'known = "{file}"')
    assert [row["novel"] for row in lab.collect().chains.values()] == ["true", "false"]


def test_one_protein_in_several_entries_is_ranked_once_and_from_its_first_week(lab):
    lab.configure(method() + copier(lab, "threader", "modelling", "pdb"))
    lab.order(f"{sequence(1)}.pdb", as_pdb(structure(sequence(1))).decode())
    for entry in ("5abc", "6abc", "7abc"):
        lab.add(entry, sequence(1))
    lab.collect()
    lab.add("1abc", sequence(1), "2024-01-10")
    assert len(lab.collect("2024-01-10").predictions["threader"]) == 3
    snapshot = sitegen.load(lab.result.snapshot)
    for category, ranked in (("secondary", "5abc_A"), ("modelling", "6abc_A")):
        assert [snapshot.chains.ids[number] for number in evaluated(snapshot, category).headline.targets] == [ranked]


def test_a_correction_of_an_older_week_is_not_undone_in_silence(lab):
    lab.add("1abc", sequence(1))
    lab.collect()
    first = lab.result.snapshot
    lab.collect("2024-01-10")
    second = lab.result.snapshot
    sitegen.new(f"{first}_r2", first, reason="A state was wrong.")
    file = "predictions/toy/2024-01-03.tsv"
    corrected = (first / file).read_text().replace("\tHH", "\tLH")
    (first.with_name(f"{first.name}_r2") / file).write_text(corrected)
    lab.collect("2024-01-17")
    assert f"2024_01_03_r2 corrected {file}, but this snapshot lacks that. Correct it too." in lab.notes
    shutil.rmtree(lab.result.snapshot)
    (second / file).write_text(corrected)
    assert lab.collect("2024-01-17").predictions["toy"]["1abc_A"]["states"][:2] == "LH"
    assert not any("_r2" in note for note in lab.notes)
