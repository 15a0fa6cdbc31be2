import datetime
import gzip
import subprocess
import sys

import pytest

from simulated import simulate
from sitegen.common.errors import InputError
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.write import editing
from specimens import files_of
from support import rows_of, write_snapshot

DAY = datetime.date(2001, 2, 22)
SETTINGS = '# my notes\ntitle = "T"   # kept\n\n[methods.old]\n# about old\nlabel = "Old"\n'
CHANGE = """
import os, pathlib, sys
from sitegen.snapshot.write import editing

steps = iter(range(int(sys.argv[2])))

def dying(function):
    return lambda *arguments, **options: os._exit(9) if next(steps, None) is None else function(*arguments, **options)

os.rename, os.replace, os.rmdir = map(dying, (os.rename, os.replace, os.rmdir))
with editing(pathlib.Path(sys.argv[1]), None) as editor:
    editor.chains["b"] = {"sequence": "MK", "dssp": "HH"}
    editor.method("new")["b"] = {"states": "HL"}
    editor.describe({"label": "New"}, "new")
"""


@pytest.fixture
def folder(tmp_path):
    return write_snapshot(
        tmp_path / "s", "chain|sequence|dssp|My note\na|MKV|CHH|x\n", {"old": "chain|states\na|CCH\n"}, SETTINGS
    )


def test_comments_and_untouched_files_stay(folder):
    (folder / "README").write_text("mine")
    before = files_of(folder)
    with editing(folder, DAY) as editor:
        editor.method("v1.2")["a"] = {"states": "HHH"}
        editor.describe({"label": "New"}, "v1.2")
        editor.describe({"assigned_by": "DSSP"})
    after = files_of(folder)
    assert {name for name in after if after[name] != before.get(name)} == {"snapshot.toml", "predictions/v1.2.tsv"}
    assert set(SETTINGS.splitlines()) <= set(after["snapshot.toml"].decode().splitlines())
    snapshot = read_snapshot(folder)
    assert (snapshot.methods["v1.2"].label, snapshot.settings.assigned_by) == ("New", "DSSP")


@pytest.mark.parametrize("settings", ['methods = { old = { label = "Old" } }\n', 'methods.old.label = "Old"\n'])
def test_methods_may_be_written_in_any_of_tomls_ways(tmp_path, settings):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dssp\n", settings=settings)
    with editing(folder, DAY) as editor:
        editor.describe({"url": "u"}, "old")
        editor.describe({"label": "New"}, "new")
    methods = read_snapshot(folder).settings.methods
    assert (methods["old"].label, methods["old"].url, methods["new"].label) == ("Old", "u", "New")


def test_a_table_keeps_its_form_and_own_columns(folder):
    (folder / "chains.csv.gz").write_bytes(gzip.compress((folder / "chains.tsv").read_bytes().replace(b"\t", b",")))
    (folder / "chains.tsv").unlink()
    with editing(folder, DAY) as editor:
        editor.chains["b"] = {"sequence": "M", "dssp": "L"}
    assert (
        gzip.decompress((folder / "chains.csv.gz").read_bytes())
        == b"chain,sequence,dssp,My note\na,MKV,CHH,x\nb,M,L,\n"
    )


def test_an_unsound_result_changes_nothing(folder, tmp_path):
    before = files_of(tmp_path)
    for target in (folder, tmp_path / "deep" / "new"):
        with pytest.raises(InputError), editing(target, DAY) as editor:
            editor.method("new")["a"] = {"states": "H"}
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("steps", range(6))
def test_killed_at_any_step_it_is_all_or_nothing(folder, steps):
    assert subprocess.run([sys.executable, "-c", CHANGE, folder, str(steps)], check=False).returncode == 9
    snapshot = read_snapshot(folder)
    changes = {"b" in snapshot.chains.ids, "new" in snapshot.methods, "new" in snapshot.settings.methods}
    assert changes == {steps > 0}
    with editing(folder, DAY):
        pass
    assert not list(folder.rglob(".*"))


def test_nothing_that_a_user_wrote_is_lost(folder):
    mine = '\ufeffOur chains, "March"\r\n\r\nChain;;Sequence;DSSP;Novel\r\n'
    mine += 'z;no heading;mk;c-;yes\r\n\r\na;"x;y";MKV;CHH;NA\r\n'
    (folder / "chains.tsv").write_bytes(mine.encode())
    with editing(folder, DAY) as editor:
        assert (editor.chains["z"]["novel"], editor.chains["a"]["novel"]) == ("true", "")
        editor.chains["b"] = {"sequence": "M", "dssp": "L"}
    assert (folder / "chains.tsv").read_bytes().decode() == mine + "b;;M;L;\r\n"


def test_a_date_stays_clear_when_the_one_that_explained_it_goes(tmp_path):
    folder = write_snapshot(tmp_path / "s", "chain|sequence|dssp|released\na|M|L|03/04/2000\nb|M|L|13/04/2000\n")
    with editing(folder, DAY) as editor:
        editor.remove_chains(["b"])
    assert rows_of(folder).chains == {"a": {"sequence": "M", "dssp": "L", "released": "2000-04-03"}}


def test_an_edit_raises_format_1_unless_something_is_in_the_way(folder):
    (folder / "predictions/old.tsv").write_text("chain\tstates\tStates8\na\tCCH\tmy note\n")
    with editing(folder, DAY) as editor:
        editor.describe({"title": "Settings alone"})
    snapshot = read_snapshot(folder)
    assert snapshot.settings.format == 1 and snapshot.methods["old"].own_columns == ("states8",)
    with pytest.raises(InputError, match="your own column states8"), editing(folder, DAY) as editor:
        editor.method("new")["a"] = {"states": "HHH"}
    (folder / "predictions/old.tsv").unlink()
    with editing(folder, DAY) as editor:
        editor.method("new")["a"] = {"states": "HHH", "states8": "GGG"}
    snapshot = read_snapshot(folder)
    new = snapshot.methods["new"]
    assert (snapshot.settings.format, new.states.text(0), new.eight_states.text(0)) == (2, "HHH", "GGG")


def test_rows_that_are_spelled_and_parsed_again_are_the_same(tmp_path):
    before = read_snapshot(simulate(tmp_path / "s", 20, 2, uneven=True))
    editor = Editor(before)
    editor.chains["zzz"] = {"sequence": "MK"}
    after = editor.snapshot()
    assert after.chains.dssp.text(20) == "??"
    for old, new in zip(
        (before.chains, *before.methods.values()), (after.chains, *after.methods.values()), strict=True
    ):
        assert all(new.tracks[name].span(0, 20).tolist() == track.values.tolist() for name, track in old.tracks.items())
        assert new.facts[old.facts.columns].loc[old.facts.index].equals(old.facts)
