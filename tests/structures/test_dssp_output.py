"""DSSP's classic output with its oddities, and the numbers that tell which copy of a repeat was observed."""

import itertools
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.categories.secondary.readers.method_rows import prediction_row
from sitegen.categories.secondary.readers.registry import read_records
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common.errors import InputError
from sitegen.importing.ids import parse_id
from sitegen.importing.options import Options
from sitegen.importing.records import Target
from sitegen.importing.text_file import decode
from structures.built import as_pdb, residues, seqres, sequence
from support import needs, shared

ONE, TWO = sequence(1, 12), sequence(2, 12)
BREAK, NEW_CHAIN = (f"{0:5}        {mark:21}   0" for mark in ("!", "!*"))


def rows(letters, first=1, state="H", step=1, x=0.0):
    return [
        f"{0:5}{first + step * at:5} A {letter}  {state:18}{at:4}{'':77}{x + 3.8 * at:7.1f}{0:7.1f}{0:7.1f}"
        for at, letter in enumerate(letters)
    ]


def read(*parts):
    lines = [line for part in parts for line in (part if isinstance(part, list) else [part])]
    text = "\n".join(["  #  RESIDUE AA STRUCTURE BP1 BP2  ACC", *lines])
    return read_records(decode("1abc.dssp", text.encode(), Options()))


def test_chains_cut_to_one_letter_stay_apart():
    found = read(rows(ONE), NEW_CHAIN, rows(TWO, 13), BREAK, rows(ONE, 30), NEW_CHAIN, rows(ONE))
    assert [(one.id, one.sequence, one.breaks) for one in found] == [
        ("1abc_A", ONE, []),
        ("1abc_A2", TWO + ONE, [12]),
        ("1abc_A3", ONE, []),
    ]


def test_of_alternative_residues_the_first_counts():
    (found,) = read(rows(ONE), BREAK, rows("W", 12, "E", x=41.9), rows(TWO, 13, x=45.6))
    assert (found.sequence, found.states, found.breaks) == (ONE + TWO, "H" * 24, [])
    assert found.accessibility == [str(area) for area in range(12)] * 2


def test_bonded_residues_that_share_a_number_all_count():
    assert read(rows(ONE, step=0))[0].sequence == ONE


@pytest.mark.parametrize("first", [99_995, 999_995, -10_005])
def test_long_numbers_shift_nothing(first):
    (found,) = read(rows(ONE, first))
    assert (found.id, found.sequence, found.states, found.accessibility[-1]) == ("1abc_A", ONE, "H" * 12, "11")


def test_microheterogeneity_in_a_real_entry():
    content = shared("cases/dssp-microheterogeneity/3jqh.dssp").read_bytes()
    (found,) = read_records(decode("3jqh.dssp", content, Options()))
    assert (found.sequence, found.breaks) == ("PEKSKLQEIYQELTRLKAAVGEL", [])


def states_on(chain, predicted, states, **tracks):
    target = Target(
        id=chain.id, sequence=chain.sequence, states=chain.states, breaks=chain.breaks, numbers=chain.numbers
    )
    return prediction_row(Tracks(id="p", sequence=predicted, states=states, **tracks), target)


def test_the_numbers_tell_which_copy():
    states = "L" * 12 + "E" * 12
    assert states_on(read(rows(ONE, 13))[0], ONE * 2, states)["states"] == "E" * 12
    with pytest.raises(InputError, match="ambiguous: position 1 of 1abc_A fits both 1 and 13"):
        states_on(read(rows(ONE, 113))[0], ONE * 2, states)


def test_a_gap_in_the_numbers_places_an_island():
    (chain,) = read(rows("HH", -3), BREAK, rows(ONE, 1))
    assert states_on(chain, "MHHHHHH" + ONE, "LLLEELL" + "H" * 12)["states"] == "EE" + "H" * 12


@pytest.mark.parametrize("output", ["dssp", "mmcif"])
def test_an_island_in_mkdssps_own_output(output, tmp_path):
    needs("mkdssp")
    text = "MHHHHHH" + sequence(3)
    members = residues(text, first=101)
    head = [
        f"{'HEADER    TEST':<50}01-JAN-00   1ABC",
        *seqres(text),
        "CRYST1" + "    1.000" * 3 + "  90.00" * 3 + " P 1",
    ]
    lines = as_pdb(head, members[3:5], members[7:], "END").decode().splitlines()
    (tmp_path / "in.pdb").write_text("".join(f"{s:77}{s[13]}\n" if s[0] == "A" else f"{s}\n" for s in lines))
    run = subprocess.run(["mkdssp", "--output-format", output, tmp_path / "in.pdb"], capture_output=True, check=True)
    (chain,) = read_records(decode("1abc.out", run.stdout, Options()))
    assert states_on(chain, text, "LLLEELL" + "H" * 30)["states"] == "EE" + "H" * 30


def test_placements_that_score_alike_need_no_numbers():
    chain = Target(id="c", sequence="HH" + ONE, states="L" * 14, breaks=[2])
    predicted, states = "MHHHHHH" + ONE, "L" * 7 + "H" * 12
    row = states_on(chain, predicted, states, reliability="9" * 19)
    assert (row["states"], row["reliability"]) == ("LL" + "H" * 12, "9" * 14)
    assert states_on(chain, predicted, states, reliability="9876543" + "9" * 12)["reliability"] == ""
    with pytest.raises(InputError, match="ambiguous"):
        states_on(chain, predicted, states, burial="ebbeeee" + "b" * 12)


@settings(max_examples=200)
@given(st.text("AG", min_size=4, max_size=12), st.data())
def test_with_true_numbers_a_prediction_is_never_misplaced(predicted, data):
    kept = sorted(data.draw(st.sets(st.integers(0, len(predicted) - 1), min_size=1)))
    breaks = [at for at, (before, after) in enumerate(itertools.pairwise(kept), 1) if after > before + 1]
    offset = data.draw(st.sampled_from([1, 500]))
    chain = Target(id="c", sequence="".join(predicted[at] for at in kept), states="L" * len(kept), breaks=breaks)
    chain.numbers = {position: at + offset for position, at in enumerate(kept)}
    try:
        row = states_on(chain, predicted, "H" * len(predicted), accessibility=list(map(str, range(len(predicted)))))
    except InputError:
        assert offset == 500
    else:
        assert row["accessibility"].split() == list(map(str, kept))


@pytest.mark.parametrize(
    ("heading", "chain"),
    [("9XYZ_2_Chain_B_Protein_A", "B"), ("9XYZ_1|Chains B, C|Factor H", "B"), ("9xyz_1_Chain_AA_Lipase_B", "AA")],
)
def test_the_word_after_chain_names_it(heading, chain):
    assert parse_id(heading) == ("9xyz", chain)
