import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.categories.secondary.readers.method_rows import prediction_row
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common.errors import InputError
from sitegen.importing.import_report import ImportReport
from sitegen.importing.records import Target
from specimens import matched_rows, random_chain

ONE, OTHER = random_chain(1), random_chain(2)


def observed(sequence, states=None, breaks=(), name="c"):
    return Target(id=name, sequence=sequence, states=states or "", breaks=breaks)


def positions(predicted, chain):
    """Where in the prediction each of the chain's residues was found."""
    numbers = [str(number) for number in range(len(predicted))]
    record = Tracks(id="p", sequence=predicted, states="H" * len(predicted), accessibility=numbers)
    return [int(word) for word in prediction_row(record, chain)["accessibility"].split()]


def test_tags_missing_loops_and_selenomethionine():
    assert positions("HHHHMKVDGSGAWYRE", observed("XKVDAWYR", breaks=[4])) == [4, 5, 6, 7, 11, 12, 13, 14]
    assert positions("XKVD", observed("MKVD")) == [0, 1, 2, 3]


def test_unobserved_residues_need_no_prediction():
    record = Tracks(sequence="MKVDAWYR", states="HHHHEEEE", reliability="12345678")
    row = prediction_row(record, observed("HHMKVDGSAWYR", "??LLLL??LLLL"))
    assert (row["states"], row["reliability"]) == ("LLHHHHLLEEEE", "001234005678")


def test_a_full_sequence_settles_what_observed_residues_alone_would_not():
    assert positions("HHMKVDGSGAWYR", observed("MKVDGSGAWYR", "LLLL??L?LLL"))[6] == 8


@pytest.mark.parametrize(
    ("predicted", "chain", "message"),
    [
        ("MKVDAWFRNQ", observed("MKVDAWYRNQ"), "position 7: Y was observed, and it has F"),
        ("GSHMRVDAWYRNQ", observed("MKVDAWYRNQ"), "position 2: K was observed, and it has R"),
        ("MKVDAWYR", observed("MKVDAWYRNQ"), "position 9: N was observed, and it has nothing"),
        ("KVDAWYRNQ", observed("MKVDAWYRNQ"), "position 1: M was observed, and it has nothing"),
        ("MKVDAWGGGYRNQ", observed("MKVDAWYRNQ"), "position 7"),
        ("MKVDMKVD", observed("MKVD"), "ambiguous: position 1 of c fits both 1 and 5"),
        ("MKVDAGSGAWYR", observed("MKVDGWYR", breaks=[4, 5]), "ambiguous: position 5"),
    ],
)
def test_nothing_is_shifted_cut_or_guessed(predicted, chain, message):
    with pytest.raises(InputError, match=message):
        positions(predicted, chain)


def test_without_a_sequence_lengths_must_agree():
    with pytest.raises(InputError, match="3 predicted states but c has 4"):
        prediction_row(Tracks(states="HHH"), observed("MKVD"))
    with pytest.raises(InputError, match="no prediction for position 2"):
        prediction_row(Tracks(states="H?HH"), observed("MKVD"))


def all_placements(pieces, sequence, start=0):
    if not pieces:
        yield []
        return
    for at in range(start, len(sequence) - len(pieces[0]) + 1):
        if all(a == b or "X" in (a, b) for a, b in zip(pieces[0], sequence[at:], strict=False)):
            end = at + len(pieces[0])
            yield from ([*range(at, end), *rest] for rest in all_placements(pieces[1:], sequence, end))


@settings(max_examples=500)
@given(
    st.lists(st.text("AAGGSX", min_size=1, max_size=3), min_size=1, max_size=3),
    st.text("AGSX", min_size=1, max_size=10),
)
def test_mapping_agrees_with_trying_every_placement(pieces, predicted):
    sequence = "".join(pieces)
    if sequence.strip("X"):
        chain = observed(sequence, breaks=[len("".join(pieces[:count])) for count in range(1, len(pieces))])
        expected = list(all_placements(pieces, predicted))
        if len(expected) == 1:
            assert positions(predicted, chain) == expected[0]
        else:
            with pytest.raises(InputError, match="ambiguous" if expected else "differs"):
                positions(predicted, chain)


def test_titin_maps():
    full = random_chain(3, 9_000).sequence + random_chain(4, 26_000).sequence
    found = positions(full, observed(full[5:100] + full[120:], breaks=[95]))
    assert [(a, b) for a, b in pairwise(found) if b != a + 1] == [(99, 120)]


def matched(chains, *records):
    report = ImportReport()
    known = {name: observed(chain.sequence, name=name) for name, chain in chains.items()}
    rows = matched_rows(records, known, report)
    return {name: row["states"] for name, row in rows.items()}, report


def predicted(name, chain, *, sequence=True, **fields):
    return Tracks(id=name, sequence=chain.sequence * sequence, states=chain.states, **fields)


@pytest.mark.parametrize(
    "name",
    ["1abcA", "1ABC_A", "1abc:A", "1abc.A.1", "1abca", "pdb|1ABC|A", "pdb,1abc,A,#1", "1ABC_1_A", "1ABC:A|PDBID|CHAIN"],
)
def test_spellings_of_an_id(name):
    assert matched({"1abc_A": ONE, "1abc_B": OTHER}, predicted(name, ONE, sequence=False))[0] == {"1abc_A": ONE.states}


def test_the_files_name_is_an_id():
    assert matched({"T1_A": ONE}, predicted("query", ONE, sequence=False, alias="t1"))[0] == {"T1_A": ONE.states}


def test_case_tells_chains_apart_and_numbers_are_not_entries():
    assert matched({"4v60_a": ONE, "4v60_A": OTHER}, predicted("4V60a", ONE, sequence=False))[0].keys() == {"4v60_a"}
    assert not matched({"10012": ONE, "a_1": ONE}, *(predicted(name, ONE, sequence=False) for name in ("1001", "a")))[0]


def test_an_entry_alone_needs_a_sequence_to_choose_its_chain():
    chains = {"1abc_A": ONE, "1abc_B": OTHER}
    assert matched(chains, predicted("1abc", OTHER))[0] == {"1abc_B": OTHER.states}
    rows, report = matched(chains, predicted("1abc", OTHER, sequence=False))
    assert not rows and "ambiguous" in report.skipped[0].cause


def test_by_sequence_through_a_tag():
    tagged = Tracks(id="query", sequence="MHHHHHH" + ONE.sequence, states="E" * 7 + ONE.states)
    rows, report = matched({"a": ONE, "b": OTHER}, tagged, predicted("stray", random_chain(9)))
    assert rows == {"a": ONE.states}
    assert report.counts() == ["m: matched 1 of 2 chains, 1 of them by sequence; 1 prediction matched none."]
    assert re.search(r"stray matches no observed chain.*for: b", "".join(report.omissions()))


def test_swapped_files_are_faults_not_rematched():
    rows, report = matched({"a": ONE, "b": OTHER}, predicted("a", OTHER), predicted("b", ONE))
    assert not rows and len(report.skipped) == 2


def test_a_chains_own_prediction_beats_one_found_by_sequence():
    twin = ONE._replace(states="H" * 60)
    rows, report = matched({"1abc_A": ONE}, predicted("1abc_B", twin), predicted("1abc_A", ONE))
    assert rows == {"1abc_A": ONE.states} and "1abc_B" in report.methods["m"].unmatched[0].cause


def test_two_different_predictions_for_a_chain_are_a_fault():
    rows, report = matched({"1abc_A": ONE}, predicted("1abcA", ONE), predicted("1ABC:A", ONE._replace(states="H" * 60)))
    assert not rows and "duplicate" in report.skipped[0].cause
