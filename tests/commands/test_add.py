import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import specimens
from sitegen.api.add import add
from sitegen.api.snapshots import load
from sitegen.common.errors import InputError, SitegenError
from specimens import CHAIN, Chain, files_of, random_chain, write_files
from support import ROOT, rows_of, shared, sitegen

OTHER = random_chain(2)
HELIX = CHAIN._replace(states="H" * 18)


@pytest.fixture
def snapshot(tmp_path):
    files = write_files(tmp_path / "dssp", {"1abc.dssp": specimens.dssp(CHAIN), "2xyz.dssp": specimens.dssp(OTHER)})
    add(tmp_path / "2001_03_01", files, observed=True)
    return tmp_path / "2001_03_01"


@pytest.fixture
def given(tmp_path_factory):
    return lambda texts: write_files(tmp_path_factory.mktemp("given"), texts)


def test_the_command_imports_an_archive_and_describes_the_method(snapshot, given, tmp_path):
    files = given({"1ABC_A.ss2": specimens.ss2(CHAIN), "9zzz.ss2": specimens.ss2(random_chain(7))})
    archive = shutil.make_archive(tmp_path / "run", "gztar", files)
    about = ["--label", "My net", "--description", "Two\nlines", "--citation", 'A "paper"', "--blind"]
    done = sitegen("add", snapshot, "--method", "mine", *about, archive)
    assert (done.returncode, done.stdout) == (0, "mine: matched 1 of 2 chains; 1 prediction matched none.\n")
    assert "9zzz" in done.stderr and "2xyz_A" in done.stderr
    draft = rows_of(snapshot)
    assert draft.predictions == {"mine": {"1abc_A": {"states": CHAIN.states, "reliability": "7" * 18, "blind": "true"}}}
    method = draft.settings.methods["mine"]
    assert (method.label, method.description, method.citation) == ("My net", "Two\nlines", 'A "paper"')
    assert draft.settings.name == "2001_03_01"
    assert set(files_of(snapshot)) == {"snapshot.toml", "chains.tsv", "predictions", "predictions/mine.tsv"}


def test_one_bad_file_stops_everything_unless_skipped(snapshot, given):
    mutant = OTHER._replace(sequence=OTHER.sequence[:20] + "WW" + OTHER.sequence[22:])
    files = given({"1abc.ss2": specimens.ss2(CHAIN), "2xyz.ss2": specimens.ss2(mutant), "empty.ss2": ""})
    before = files_of(snapshot)
    done = sitegen("add", snapshot, "--method", "m", files)
    assert done.returncode == 1 and "empty.ss2: the file is empty" in done.stderr
    assert "2xyz_A at position 21" in done.stderr
    assert files_of(snapshot) == before
    assert len(add(snapshot, files, method="m", skip_bad=True).skipped) == 2
    assert list(rows_of(snapshot).predictions["m"]) == ["1abc_A"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (specimens.ss2(random_chain(5)), "matches no observed chain"),
        (f">1abc\n{CHAIN.sequence}\n", "only sequences"),
    ],
)
def test_importing_nothing_is_an_error(snapshot, given, text, message):
    with pytest.raises(InputError, match=message):
        add(snapshot, given({"x.txt": text}), method="m", skip_bad=True)


def test_nothing_is_replaced_unless_asked(snapshot, given):
    first, second = given({"1abc.ss2": specimens.ss2(CHAIN)}), given({"1abc.fas": specimens.fasta(HELIX)})
    add(snapshot, first, method="m", blind=True)
    before = files_of(snapshot)
    add(snapshot, first, method="m")
    for files, options in (
        (second, {"method": "m"}),
        (given({"1abc.dssp": specimens.dssp(HELIX)}), {"observed": True}),
    ):
        with pytest.raises(InputError, match="--replace"):
            add(snapshot, files, skip_bad=True, **options)
    with pytest.raises(SitegenError, match="has the method m"):
        add(snapshot, second, method="M")
    assert files_of(snapshot) == before
    add(snapshot, second, method="m", replace=True)
    assert rows_of(snapshot).predictions["m"] == {"1abc_A": {"states": HELIX.states}}


def test_a_replaced_chain_must_still_fit_its_predictions(snapshot, given):
    add(snapshot, given({"1abc.ss2": specimens.ss2(CHAIN)}), method="m")
    add(snapshot, given({"1abc.dssp": specimens.dssp(HELIX)}), observed=True, replace=True)
    assert load(snapshot).chains.dssp.text(0) == HELIX.states
    with pytest.raises(InputError, match="which m did not predict"):
        add(snapshot, given({"1abc.dssp": specimens.dssp(random_chain(1, 18))}), observed=True, replace=True)


def test_one_programs_files_are_joined(snapshot, given):
    psipred = {
        "1abc.ss": specimens.ss2(HELIX, ""),
        "1abc.ss2": specimens.ss2(CHAIN),
        "1abc.horiz": specimens.horiz(CHAIN),
    }
    add(snapshot, given(psipred), method="psipred")
    eight = "CC" + "CTGGGHHHSCEEEBCCCC"
    scratch = {
        "fasta": "GS" + CHAIN.sequence,
        "ss": "C" * 20,
        "ss8": eight,
        "acc": "ee-" + "e" * 17,
        "acc20": "-5 " * 20,
    }
    files = given({f"run.{extension}": f">1abcA\n{text}\n" for extension, text in scratch.items()})
    add(snapshot, files, method="sspro")
    draft = rows_of(snapshot)
    rows = {name: table["1abc_A"] for name, table in draft.predictions.items()}
    assert rows["psipred"]["states"] == CHAIN.states
    assert rows["sspro"] == {"states": "L" * 18, "states8": "LTGGGHHHSLEEEBLLLL", "accessibility": "b" + "e" * 17}
    assert draft.settings.format == 2
    assert draft.settings.methods["sspro"].buried_below == 25
    assert [name for name, one in load(snapshot).methods.items() if one.about.ranked] == ["psipred", "sspro"]


def test_a_chain_in_another_spelling_is_not_a_second_chain(snapshot, given):
    add(snapshot, given({"o.fa": specimens.fasta(CHAIN, "1ABC:A")}), observed=True)
    with pytest.raises(InputError, match="1abc_A is already in the snapshot"):
        add(snapshot, given({"o.fa": specimens.fasta(HELIX, "1abcA")}), observed=True)
    texts = [specimens.fasta(CHAIN, name) for name in ("3abcA", "3ABC_A", "3abc_a", "3abc_A_2")]
    report = add(snapshot, given({"o.fa": "".join(texts)}), observed=True)
    assert set(load(snapshot).chains.ids) == {"1abc_A", "2xyz_A", "3abcA", "3abc_a", "3abc_A_2"}
    assert "Copies of another chain of their entry (2)" in report.notes[0]


def test_two_state_accessibility_needs_its_threshold(snapshot, given):
    files = given({"t.csv": f"chain,states,accessibility\n1abcA,{CHAIN.states},{'be' * 9}\n"})
    with pytest.raises(SitegenError, match="--buried-below"):
        add(snapshot, files, method="m")
    add(snapshot, files, method="m", buried_below=20)
    assert load(snapshot).methods["m"].about.buried_below == 20
    with pytest.raises(SitegenError, match="already has the threshold 20%"):
        add(snapshot, files, method="m", buried_below=25)
    with pytest.raises(SitegenError, match="no threshold"):
        add(snapshot, [files, given({"2xyz.jnet": specimens.jnet(OTHER)})], method="mixed")


def test_a_full_sequence_is_mapped_over_a_break(tmp_path, given):
    pieces = (Chain(OTHER.sequence[span], OTHER.states[span]) for span in (slice(3, 20), slice(28, 55)))
    add(tmp_path / "s", given({"1abc.dssp": specimens.dssp(*pieces)}), observed=True)
    add(tmp_path / "s", given({"query.ss2": specimens.ss2(OTHER)}), method="m")
    draft = rows_of(tmp_path / "s")
    assert draft.predictions["m"]["1abc_A"]["states"] == draft.chains["1abc_A"]["dssp"]
    assert draft.chains["1abc_A"]["breaks"] == "17"


def test_a_file_with_several_methods_imports_them_all(tmp_path, given):
    files = given({"1abc.concise": specimens.concise(CHAIN)})
    add(tmp_path / "all", files)
    assert list(load(tmp_path / "all").methods) == ["DSC", "PHD"]
    add(tmp_path / "one", files, observed=True)
    add(tmp_path / "one", files, method="phd")
    assert list(load(tmp_path / "one").methods) == ["phd"]
    with pytest.raises(InputError, match="--observed"):
        add(tmp_path / "all", given({"a.ss2": specimens.ss2(CHAIN)}))


def test_rs126_gives_the_published_tables(tmp_path):
    with pytest.raises(InputError, match="6acn"):
        add(tmp_path / "s", shared("sets/rs126/concise"))
    assert not (tmp_path / "s").exists()
    add(tmp_path / "s", shared("sets/rs126/concise"), skip_bad=True)
    ours, theirs = rows_of(tmp_path / "s"), rows_of(shared("sets/rs126/1999_03_01"))
    del theirs.predictions["PSIPRED"]
    assert (ours.chains, ours.predictions) == (theirs.chains, theirs.predictions)


def test_coordinates_are_assigned(tmp_path):
    path = shared("samples/dssp_mmcif/1GBT_mkdssp4.6.1.cif")
    add(tmp_path / "dssp", path, observed=True)
    add(tmp_path / "own", path, observed=True, input_format="coordinates")
    by_dssp, own = load(tmp_path / "dssp"), load(tmp_path / "own")
    assert own.chains.ids == by_dssp.chains.ids and own.settings.assigned_by
    assert (own.chains.dssp.values == by_dssp.chains.dssp.values).mean() > 0.95


def test_a_frozen_snapshot_is_refused(snapshot, given):
    assert sitegen("freeze", snapshot).returncode == 0
    before = files_of(snapshot)
    with pytest.raises(SitegenError, match="--from"):
        add(snapshot, given({"1abc.ss2": specimens.ss2(CHAIN)}), method="m")
    assert files_of(snapshot) == before


def test_a_folder_of_other_files_is_no_snapshot(given):
    files = given({"1abc.dssp": specimens.dssp(CHAIN)})
    with pytest.raises(SitegenError, match="holds other files"):
        add(files, files, observed=True)


def test_the_working_folder_can_be_the_snapshot(snapshot, given, monkeypatch):
    monkeypatch.chdir(snapshot)
    add(".", given({"1abc.ss2": specimens.ss2(CHAIN)}), method="m", label="M")
    assert load(Path()).methods["m"].label == "M"


def test_imports_at_once_all_arrive(tmp_path, given):
    folders = [given({f"c{n}_{m}.dssp": specimens.dssp(OTHER) for m in range(100)}) for n in range(4)]
    command = [sys.executable, "-m", "sitegen", "add", tmp_path / "s", "--observed"]
    processes = [subprocess.Popen([*command, folder], stdout=subprocess.DEVNULL) for folder in folders]
    assert [process.wait() for process in processes] == [0] * 4
    assert len(load(tmp_path / "s").chains) == 400
    assert set(files_of(tmp_path)) == {"s", "s/snapshot.toml", "s/chains.tsv"}


def test_the_manuals_way_to_get_the_sequences(tmp_path):
    (tmp_path / "snapshots").symlink_to(ROOT / "snapshots")
    (command,) = re.findall(r"^awk .*", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE)
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    chains = load(ROOT / "snapshots/2001_02_22").chains
    expected = {f"{name}\n{chains.sequence.text(number)}\n" for number, name in enumerate(chains.ids)}
    assert set((tmp_path / "chains.fasta").read_text().split(">")[1:]) == expected


def test_accessibility_alone_is_a_prediction(snapshot, given):
    add(snapshot, given({"x.acc": ">1abc\nee--e-eeeeeeee-eee\n"}), method="m")
    assert (snapshot / "predictions/m.tsv").read_text() == "chain\taccessibility\n1abc_A\teebbebeeeeeeeebeee\n"
    add(snapshot, given({"1abc.ss2": specimens.ss2(CHAIN)}), method="m")
    method = load(snapshot).methods["m"]
    assert (method.states.text(0), method.accessibility.present.tolist()) == (CHAIN.states, [True, False])


def test_the_same_data_in_another_spelling_changes_nothing(snapshot, given):
    (snapshot / "predictions").mkdir()
    states = CHAIN.states.replace("L", "c")
    (snapshot / "predictions/m.tsv").write_text(f"chain\tstates\tblind\tfailure\n1abc_A\t{states}\tyes\tNA\n")
    before = files_of(snapshot)
    add(snapshot, given({"a.fa": specimens.fasta(CHAIN, "1abc_A")}), method="m", blind=True)
    add(snapshot, given({"a.csv": f"chain,states,blind\n1abc_A,{CHAIN.states},Y\n"}), method="m")
    assert files_of(snapshot) == before


def test_a_batch_whose_eight_states_look_like_three_still_has_eight(snapshot, given):
    plain = "".join(letter if letter in "HE" else "C" for letter in OTHER.states)
    add(snapshot, given({"2xyz.ss8": f">2xyz\n{plain}\n"}), method="m")
    add(snapshot, given({"a.fa": ">1abc\nCTGGGHHHSCEEEBCCCC\n"}), method="m")
    method = load(snapshot).methods["m"]
    assert method.eight_states.present.all() and method.states.text(0) == "LTGGGHHHSLEEEBLLLL"


def test_only_the_tables_that_change_are_read(snapshot, given):
    (snapshot / "predictions").mkdir()
    (snapshot / "predictions/other.tsv").write_text("not yet a table")
    assert add(snapshot, given({"1abc.ss2": specimens.ss2(CHAIN)}), method="m").methods["m"].chains == 1


def test_a_run_and_a_method_of_the_same_name_stay_apart(snapshot, given):
    files = given({"1abc.ss2": specimens.ss2(CHAIN)})
    add(snapshot, files, method="esm-2")
    add(snapshot, files, method="esm", run=1)
    before = files_of(snapshot)
    with pytest.raises(SitegenError, match="stored as esm-2, which is a method of its own"):
        add(snapshot, files, method="esm", run=2)
    with pytest.raises(SitegenError, match="esm-1 is a run of esm"):
        add(snapshot, files, method="esm-1")
    add(snapshot, files, method="esm", run=1)
    assert files_of(snapshot) == before


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("report.pdf", b"%PDF-1.7\n\0\0", "a PDF document"),
        ("result.pkl", b"\x80\x04\x95\0\0", "a Python pickle"),
        ("plot.pdf", b"%PDF-1.7\nstream\n", "a PDF document"),
        ("query.a3m", b"#18\t1\n>101\nMKVLAWGIDEYRNQFTPS\n>hit\nMKvvVLAW--DEYRNQFTPS\n", "a sequence alignment"),
        ("404.txt", b"<!DOCTYPE html>\n<html>Not found</html>\n", "a web page"),
    ],
)
@pytest.mark.parametrize("category", [None, "contacts", "folds"])
def test_a_file_that_cannot_be_read_is_called_what_it_is(snapshot, tmp_path, name, content, what, category):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: this is {what}") as refusal:
        add(snapshot, tmp_path / name, method="mine", category=category)
    assert "--states" not in str(refusal.value)
