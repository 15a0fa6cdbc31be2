"""Targets of several chains, and the kinds of prediction."""

import datetime
import gzip
import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import sitegen
from sitegen.common.errors import InputError
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.kinds import ASSEMBLIES, COORDINATES, KINDS, PAIR, PAIRS, TRACKS
from sitegen.snapshot.model import subset_of
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.subunits import subunit_cells
from sitegen.snapshot.write import editing

DAY = datetime.date(2001, 2, 22)
FILE = SimpleNamespace(name=".cif.gz", read_bytes=lambda: gzip.compress(b"atoms"))
VALUES = {TRACKS: {"states": "HHL"}, PAIRS: np.array([(1, 3, 0.5)], PAIR), COORDINATES: FILE, ASSEMBLIES: FILE}


def written(folder, number, table):
    (folder / "snapshot.toml").write_text(f"format = {number}\ndate = {DAY}\n")
    (folder / "chains.tsv").write_text(table.replace("|", "\t"))
    return folder


def test_a_target_of_several_chains_comes_back(tmp_path):
    with editing(tmp_path, DAY) as editor:
        editor.chains["pair"] = subunit_cells({"A": "MKV", "A-2": "LA"}, [("A", "A-2")]) | {"assembly": "1"}
        editor.chains["single"] = {"sequence": "MK"}
    snapshot = read_snapshot(tmp_path)
    chains = snapshot.chains
    assert snapshot.settings.format == 3 and chains.has_subunits.tolist() == [True, False]
    assert [chains.subunits(0), chains.subunits(1)] == [{"A": "MKV", "A-2": "LA"}, {"single": "MK"}]
    assert [chains.interfaces(0), chains.interfaces(1)] == [[("A", "A-2")], []]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.folder)
def test_each_kind_is_stored_cut_down_and_removed(tmp_path, kind):
    with editing(tmp_path, DAY) as editor:
        for chain in "abc":
            editor.chains[chain] = {"sequence": "MKV", "dssp": "HHH"}
        editor.of(kind, "m")["b"] = editor.of(kind, "m")["c"] = VALUES[kind]
        in_memory = editor.snapshot().methods["m"]
    snapshot = read_snapshot(tmp_path)
    method = snapshot.methods["m"]
    assert snapshot.settings.format == max(2, kind.format) and pickle.loads(pickle.dumps(kind)) is kind
    assert [other for other in KINDS if method.of(other)] == [kind] and method.has(kind).tolist() == [False, True, True]
    assert kind.content(method.of(kind)["b"]) == kind.content(in_memory.of(kind)["c"])
    assert list(subset_of(snapshot, np.array([0, 2]), ["m"]).methods["m"].of(kind)) == ["c"]
    with editing(tmp_path, DAY) as editor:
        editor.remove_chains(["c"])
    assert list(read_snapshot(tmp_path).methods["m"].of(kind)) == ["b"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("A:3 B:3|", "subunits of 6 residues, but a sequence of 5"),
        ("A:3 A:2|", "each once"),
        ("A:5|", "two or more"),
        ("A:3 B:2|A:C", "an interface of 'C'"),
        ("A:3 B:2|A:B B:A", "each once"),
        ("|A:B", "an interface of 'A'"),
    ],
)
def test_subunits_must_fit_their_sequence_and_interfaces(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        read_snapshot(written(tmp_path, 3, f"chain|sequence|subunits|interfaces\nx|MKVLA|{cells}\n"))


def test_the_users_own_names_keep_their_meaning(tmp_path):
    snapshot = read_snapshot(written(tmp_path, 2, "chain|sequence|subunits\nx|MKVLA|four\n"))
    editor = Editor(snapshot)
    editor.chains["y"] = subunit_cells({"A": "MK", "B": "V"})
    assert editor.snapshot().chains.has_subunits.tolist() == [False, True]
    (tmp_path / "assemblies").mkdir()
    (tmp_path / "assemblies/notes.txt").touch()
    with pytest.raises(InputError, match=r"(?s)own column subunits.*in assemblies/"), editing(tmp_path, DAY) as editor:
        editor.chains["y"] = subunit_cells({"A": "MK", "B": "V"})


def test_check_reads_the_files_of_a_complex(tmp_path):
    with editing(tmp_path, DAY) as editor:
        editor.chains["pair"] = subunit_cells({"A": "MKV", "B": "LA"})
        editor.of(COORDINATES, "m")["pair"] = editor.of(ASSEMBLIES, "m")["pair"] = FILE
    for _ in range(2):  # only sound files are remembered
        misplaced, unreadable = sitegen.check(tmp_path)
        assert (misplaced.remedy, unreadable.file) == ("Move its model to assemblies/.", "assemblies/m/pair.cif.gz")
