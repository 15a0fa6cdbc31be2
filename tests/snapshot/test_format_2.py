"""Structures, models, contacts, training sets, named sets and tables in parts."""

import datetime
import gzip
from types import SimpleNamespace

import numpy as np
import pytest

import sitegen
from simulated import simulate
from sitegen.common.errors import InputError
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.kinds import COORDINATES, PAIR, PAIRS
from sitegen.snapshot.model import Seal
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.seal import digest_of, write_seal
from sitegen.snapshot.write import editing, save, save_new
from specimens import files_of, write_files
from support import evaluated, rows_of, write_snapshot

DAY = datetime.date(2001, 2, 22)
IDS = ("4v60_a", "4v60_A", ".x/y")


def packed(text, suffix=".pdb.gz"):
    return SimpleNamespace(name=suffix, read_bytes=lambda: gzip.compress(text.encode(), mtime=0))


def texts(files):
    return {chain: gzip.decompress(file.read_bytes()).decode() for chain, file in files.items()}


def pairs(*rows):
    return np.array(list(rows), PAIR)


@pytest.fixture
def folder(tmp_path):
    with editing(tmp_path / "s", DAY) as editor:
        for chain in IDS:
            editor.chains[chain] = {"sequence": "MKVLA", "sets": "CB513" if chain != ".x/y" else "b; CB513"}
            editor.structures[chain] = packed(chain)
            editor.of(PAIRS, "c")[chain] = pairs((1, 5, 0.9), (2, 4, 0.125))
        editor.of(COORDINATES, "m")["4v60_A"] = packed("model", ".cif.gz")
        editor.training("m")["4v60_a"] = {"match": "t1", "identity": "45"}
        editor.training("c")
        editor.describe({"confidence": "plddt"}, "m")
    return tmp_path / "s"


def test_all_that_is_stored_comes_back(folder):
    snapshot = read_snapshot(folder)
    contacts, models = snapshot.methods["c"], snapshot.methods["m"]
    assert snapshot.settings.format == 2 and models.about.confidence == "plddt"
    assert texts(snapshot.chains.structures) == dict(zip(IDS, IDS, strict=True))
    assert len({file.casefold() for file in snapshot.checksums}) == len(snapshot.checksums)
    assert texts(models.of(COORDINATES)) == {"4v60_A": "model"} and "models/m/4v60_A.cif.gz" in snapshot.checksums
    assert contacts.of(PAIRS)["4v60_a"].tolist() == pairs((1, 5, 0.9), (2, 4, 0.125)).tolist()
    assert contacts.training.empty and models.training.loc[2, "identity"] == 45
    assert {name: flags.tolist() for name, flags in snapshot.chains.sets.items()} == {
        "CB513": [True, True, True],
        "b": [True, False, False],
    }


def test_a_chain_goes_with_all_that_refers_to_it(folder):
    with editing(folder, DAY) as editor:
        editor.chains["4v60_a"]["copy_of"] = editor.chains[".x/y"]["copy_of"] = "4v60_A"
    with editing(folder, DAY) as editor:
        editor.remove_chains(["4v60_A"])
        editor.of(PAIRS, "c")["4v60_a"] = pairs((1, 3, 1))
    snapshot = read_snapshot(folder)
    assert set(texts(snapshot.chains.structures).values()) == {"4v60_a", ".x/y"} and not snapshot.methods["m"].of(
        COORDINATES
    )
    assert {chain: len(rows) for chain, rows in snapshot.methods["c"].of(PAIRS).items()} == {"4v60_a": 1, ".x/y": 2}
    assert snapshot.chains.copies.tolist() == [False, True]


def test_the_seal_and_a_copy_cover_every_folder(folder, tmp_path):
    assert len(sitegen.check(folder)) == 4  # these files hold no atoms
    snapshot = read_snapshot(folder)
    write_seal(snapshot, Seal(digest=digest_of(snapshot.checksums), sitegen="1", results={}))
    sitegen.new(tmp_path / "copy", folder)
    assert read_snapshot(tmp_path / "copy").checksums.keys() == read_snapshot(folder).checksums.keys()
    (folder / "models/m/4v60_A.cif.gz").write_bytes(gzip.compress(b"better"))
    assert "edited after" in sitegen.check(folder)[0].cause


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("structures/9zzz_A.pdb.gz", "", "there is no chain '9zzz_A'"),
        ("structures/4v60_A.cif.gz", "", "the same name"),
        ("training/nobody.tsv", "chain\tmatch\n", "no method 'nobody'"),
        ("contacts/d.tsv", "chain\ti\tj\tscore\n4v60_a\t0\t3\t1\n", "4v60_a"),
        ("contacts/c/2001-02-22.tsv", "chain\ti\tj\tscore\n", "the same name"),
        ("chains.tsv", "chain\tsequence\tsets\na\tM\tok ../x\n", "no slash"),
        ("chains.tsv", "chain\tsequence\tcopy_of\na\tM\tb\nb\tM\ta\n", "itself a copy"),
        ("chains.tsv", "chain\tsequence\tdssp\tstates\na\tMK\t?G\tCH\n", "other residues observed"),
    ],
)
def test_faults(folder, file, content, message):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(content)
    assert message in "\n".join(map(str, sitegen.check(folder)))


def test_under_format_1_the_new_names_are_the_users_own(tmp_path):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dssp|copy_of|sets|states\na|M|H|nothing|x|Ohio\n")
    (folder / "models").mkdir()
    (folder / "models/weights.pt").write_text("private")
    snapshot = sitegen.load(folder)
    assert list(snapshot.checksums) == ["snapshot.toml", "chains.tsv"]
    assert not snapshot.chains.copies.any() and not snapshot.chains.sets and snapshot.chains.states.text(0) == "H"
    before = files_of(folder)
    with pytest.raises(InputError, match=r"(?s)own column copy_of.*models/weights\.pt"), editing(folder, DAY) as editor:
        editor.structures["a"] = packed("a")
    assert files_of(folder) == before


def next_week(source, target):
    editor = Editor(read_snapshot(source))
    editor.in_parts = True
    editor.describe({"date": editor.settings.date + datetime.timedelta(7)})
    editor.chains[target.name] = {"sequence": "MKV", "dssp": "HHL"}
    editor.method("simulated-00")[target.name] = {"states": "HLL"}
    save_new(editor, target)
    return files_of(target)


def test_each_week_is_a_part_and_old_parts_keep_their_bytes(tmp_path):
    first = files_of(simulate(tmp_path / "a", 40, 2))
    second, third = next_week(tmp_path / "a", tmp_path / "b"), next_week(tmp_path / "b", tmp_path / "c")
    assert second["chains/2001-02-22.tsv"] == first["chains.tsv"] and "chains.tsv" not in second
    new = {"snapshot.toml", "chains/2001-03-08.tsv", "predictions/simulated-00/2001-03-08.tsv"}
    assert {file for file in third if third[file] != second.get(file)} == new
    snapshot = read_snapshot(tmp_path / "c")
    assert {part: len(chains) for part, chains in snapshot.parts.items()} == {
        "2001-02-22": 40,
        "2001-03-01": 1,
        "2001-03-08": 1,
    }

    whole, rows = Editor.empty(snapshot.settings.date), rows_of(tmp_path / "c")
    whole.chains.update(rows.chains)
    for name, table in rows.predictions.items():
        whole.method(name).update(table)
    save_new(whole, tmp_path / "whole")
    assert evaluated(sitegen.load(tmp_path / "whole")).summary.equals(evaluated(sitegen.load(tmp_path / "c")).summary)

    editor = Editor(snapshot)
    editor.chains["b"]["novel"] = "false"
    assert save(editor)
    after = files_of(tmp_path / "c")
    assert {file for file in after if after[file] != third[file]} == {"chains/2001-03-01.tsv"}


def test_a_draft_goes_into_parts_only_when_it_changes(tmp_path):
    editor = Editor(read_snapshot(folder := simulate(tmp_path / "s", 5, 1)))
    editor.in_parts = True
    assert not save(editor)
    editor.chains["new"] = {"sequence": "M", "dssp": "L"}
    assert save(editor)
    tables = ["chains/2001-02-22.tsv", "predictions/simulated-00/2001-02-22.tsv"]
    assert list(read_snapshot(folder).checksums) == ["snapshot.toml", *tables]


def test_diff_sees_structures(tmp_path):
    for name, text in (("a", "one"), ("b", "other")):
        with editing(tmp_path / name, DAY) as editor:
            editor.chains.update({chain: {"sequence": "MK", "dssp": "HH"} for chain in "xy"})
            editor.structures.update(x=packed("same"), y=packed(text))
    assert sitegen.diff(tmp_path / "a", tmp_path / "b").chains.to_numpy().tolist() == [["y", "changed", "structure"]]


def test_each_part_tells_the_order_of_its_own_dates(tmp_path):
    header = "chain\tsequence\treleased\n"
    parts = {
        "chains/2001-01-01.tsv": f"{header}a\tM\t13/04/2000\n",
        "chains/2001-01-08.tsv": f"{header}b\tM\t03/04/2000\n",
    }
    write_files(tmp_path, parts | {"snapshot.toml": "format = 2\ndate = 2001-02-22\n"})
    (problem,) = sitegen.check(tmp_path)
    assert problem[:2] == ("chains/2001-01-08.tsv", 2) and "which is the day" in problem.remedy
