import shutil

import gemmi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collect.lab import as_mmcif, method, relative, sequence, structure
from sitegen.cli import main
from sitegen.collect.prerelease import parse_announcement
from sitegen.common.errors import InputError, SitegenError

SATURDAY, WEDNESDAY = "2023-12-30T04:00:00", "2024-01-03T00:00:00"


@pytest.fixture
def announce(lab, wwpdb, set_clock):
    def announce(sequences, methods=None, time=SATURDAY):
        set_clock(time)
        wwpdb.announce(sequences)
        lab.configure(f'prerelease = "{wwpdb.folder}/announced.tsv"\n{methods or method()}')
        return lab.prerelease()

    return announce


@pytest.mark.parametrize(("time", "blind"), [("2024-01-02T23:59:59", "true"), (WEDNESDAY, "")])
@pytest.mark.parametrize("date", ["2024-01-03", "2031-06-01"])
def test_the_clock_alone_decides(lab, announce, time, blind, date):
    announce({"1abc": [sequence(1)]}, time=time)
    lab.add("1abc", sequence(1))
    row = lab.collect(date).predictions["toy"]["1abc_A"]
    assert (row["blind"], row["answered"], row["predicted"]) == (blind, f"{time}Z", time[:10])


def test_a_structure_that_is_in_hand_is_not_blind_whatever_its_date(lab, set_clock):
    set_clock(SATURDAY)
    lab.add("1abc", sequence(1))
    assert lab.collect().predictions["toy"]["1abc_A"]["blind"] == ""


def test_answers_outlive_the_cache_the_draft_and_a_new_version(lab, announce):
    announce({"1abc": [sequence(1)]}, method(extra='version = "1"'))
    announce({"1abc": [sequence(1)]}, method(state="E", extra='version = "2"'))
    shutil.rmtree(lab.folder / ".sitegen-cache")
    lab.add("1abc", sequence(1))
    lab.collect()
    shutil.rmtree(lab.result.snapshot)
    lab.collect()
    shutil.rmtree(lab.folder / "snapshots" / "records")
    lab.configure(method(state="L", extra='version = "3"'))
    row = lab.collect("2024-01-10").predictions["toy"]["1abc_A"]
    assert (set(row["states"]), row["blind"], row["version"]) == ({"H"}, "true", "1")
    assert lab.take_calls() == [sequence(1)]


def test_answers_are_matched_within_their_entry_and_x_matches_anything(lab, announce):
    first, second = sequence(1), sequence(2)
    announced = {"1abc": ["ACGU" * 20, "MKLV", second, f"XX{first[2:]}"], "2abc": [sequence(3)[1:]], "3abc": [second]}
    assert announce(announced).sequences == 3
    assert len(lab.take_calls()) == 3
    for entry, text in {"1abc": first, "2abc": sequence(3), "pdb_00003abc": second, "4abc": second}.items():
        lab.add(entry, text)
    blind = {chain: row["blind"] for chain, row in lab.collect().predictions["toy"].items()}
    assert blind == {"1abc_A": "true", "2abc_A": "", "4abc_A": "", "pdb_00003abc_A": "true"}
    assert "toy has no answer from an announcement for 2 of the new chains." in lab.notes


def test_a_failure_is_tried_again_and_an_entry_that_is_put_off_keeps_its_answer(lab, announce):
    lab.order(sequence(1), "crash")
    assert announce({"1abc": [sequence(1)], "2abc": [sequence(2)]}).failures == {"toy": 1}
    lab.order(sequence(1), "")
    assert lab.prerelease().answers == {"toy": 1}
    lab.take_calls()
    announce({"2abc": [sequence(2)], "3abc": [sequence(3)]}, method(state="E"), "2024-01-06T04:00")
    assert lab.take_calls() == [sequence(3)]
    lab.add("2abc", sequence(2), "2024-01-10")
    assert lab.collect("2024-01-10").predictions["toy"]["2abc_A"]["answered"] == f"{SATURDAY}Z"


def test_a_method_for_novel_chains_is_asked_only_about_those(lab, announce):
    lab.configure()
    lab.add("1abc", sequence(1), "2023-12-27")
    lab.collect("2023-12-27")
    twins = [sequence(3), relative(sequence(3))]
    announce({"2abc": [relative(sequence(1))], "3abc": twins[:1], "4abc": twins[1:]}, method(extra='chains = "novel"'))
    assert lab.take_calls() == sorted(twins)  # the first of the two may yet be withdrawn


def test_blindness_with_no_evidence_is_not_carried_forward(lab):
    lab.configure(method(extra="trained_until = 2020-01-01"))
    lab.add("1abc", sequence(1))
    assert lab.collect().predictions["toy"]["1abc_A"]["blind"] == "true"
    lab.configure(method())
    assert lab.collect("2024-01-10").predictions["toy"]["1abc_A"]["blind"] == ""


def test_a_damaged_answer_is_not_replaced_in_silence(lab, announce):
    next(announce({"1abc": [sequence(1)]}).folder.glob("toy/*")).write_text("{")
    lab.add("1abc", sequence(1))
    with pytest.raises(SitegenError, match="this answer is damaged"):
        lab.collect()


def test_the_command(lab, wwpdb, set_clock, capsys):
    set_clock(SATURDAY)
    command = ["collect", str(lab.config), "--prerelease", "-j", "1"]
    assert main(command) == 1
    assert "the key prerelease is missing" in capsys.readouterr().err
    with wwpdb.served() as url:
        lab.configure(f'prerelease = "{url}/announced.tsv"\n{method()}')
        assert main(command) == 1
        assert "It may be late" in capsys.readouterr().err
        wwpdb.announce({"1abc": [sequence(1)]})
        assert main([*command, "--date", "2020-01-01"]) == 0
    printed = capsys.readouterr()
    assert printed.out == f"{lab.folder}/snapshots/records/prerelease/2024-01-03\n"
    assert "Proteins announced for 2024-01-03: 1. New answers: 1." in printed.err


@pytest.mark.parametrize(
    "text",
    [
        "1ABC\t1\tMKL\n1ABC\t2\tWW\n",
        "Sequence,PDB_ID,Note\nMKL,1ABC,new\nWW,1ABC,new",
        "PDB_ID\tSequence_Count\tSequence\n1ABC\t1\tMKL\n1ABC\t2\tWW",
        '\ufeffThis week\r\n"pdb_00001abc";"1";"mkl"\r\n;;\r\n1abc    2   WW \r\n',
    ],
)
def test_the_list_with_or_without_its_header(text):
    assert parse_announcement(text.encode(), "list") == {"pdb_00001abc": ["MKL", "WW"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<html>Down</html>", "lists no sequence"), ("1ABC\t1\tMK(MSE)L", "plain letters"), ("1ABC\t1\tM\n2A", "line 2")],
)
def test_what_is_no_list(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_announcement(text.encode(), "list")


@given(st.lists(st.sampled_from([b"1ABC", b"\t", b"1", b"MKL", b"\n", b"\t1\t", b"\xff", b"\xc3\x9f"])).map(b"".join))
def test_any_list_is_read_or_refused(content):
    try:
        announced = parse_announcement(content, "list")
    except InputError:
        return
    assert all(text.isascii() and text.isupper() for texts in announced.values() for text in texts)


def test_a_chromophore_that_was_announced_as_three_letters_keeps_its_blind_prediction(lab, announce):
    text = f"{sequence(1)[:16]}TYG{sequence(1)[19:]}"
    announce({"1abc": [text]})
    built = structure(text)
    chain = built[0][0]
    del chain[17:19]
    chain[16].name = "CRO"
    built.entities[0].full_sequence = [residue.name for residue in chain]
    for number, residue in enumerate(chain, 1):
        residue.label_seq = number
    document = gemmi.cif.read_string(as_mmcif(built, "2024-01-03"))
    polymer = document[0].get_mmcif_category("_entity_poly.") | {"pdbx_seq_one_letter_code_can": [text]}
    document[0].set_mmcif_category("_entity_poly.", polymer)
    (lab.folder / "pdb" / "1abc.cif").write_text(document.as_string())
    draft = lab.collect()
    assert (draft.chains["1abc_A"]["sequence"], draft.predictions["toy"]["1abc_A"]["blind"]) == (text, "true")
