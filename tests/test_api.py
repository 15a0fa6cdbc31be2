import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import sitegen
from support import write_snapshot


def test_importing_and_help_load_no_heavy_library():
    code = (
        "import sys, sitegen.cli\n"
        "try: sitegen.cli.main(['--help'])\n"
        "finally: assert not {'numpy', 'pandas', 'jinja2', 'rich'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "build" in done.stdout


def test_every_exported_name_exists_and_is_documented():
    assert all(getattr(sitegen, name).__doc__ for name in sitegen.__all__)


def test_labels_and_scores_give_what_strings_give():
    expected = sitegen.score(["HHE?LL", "EEL"], ["HELHLL", "ELL"])
    observed = np.array([[2, 2, 1, -1, 0, 0], [1, 1, 0, -100, -100, -100]])
    predicted = np.array([[2, 1, 0, 2, 0, 0], [1, 0, 0, -100, 7, 0]])
    pd.testing.assert_frame_equal(sitegen.score(observed, predicted, states="CEH"), expected)
    pd.testing.assert_frame_equal(
        sitegen.score(observed.tolist(), np.eye(3)[predicted.clip(0, 2)], states="CEH"), expected
    )


def test_strings_by_id_are_matched_by_id():
    scores = sitegen.score({"a": "HHH", "b": "EE", "c": "L"}, pd.Series({"b": "EL", "a": "HHH"}))
    assert scores["q3"].to_dict() == {"b": 50, "a": 100}


def test_spaces_are_loops_and_empty_input_is_empty_output():
    assert sitegen.score(" HH ", "-hhc")["q3"][0] == 100
    assert sitegen.score([], []).empty
    assert sitegen.score(["", "H"], ["", "H"])["residues"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("observed", "predicted", "states", "message"),
    [
        ("HHH", "HH", None, "2 predicted states but 3 residues"),
        ("HHH", "HXH", None, "unknown letter 'X' at position 2"),
        (["H"], ["H", "H"], None, "1 observed chains but 2 predicted"),
        (["H", None], ["H", "H"], None, "not strings"),
        ({"a": "H"}, {"b": "H"}, None, "Chain b was predicted"),
        ({"a": "H"}, ["H"], None, "by chain id, or neither"),
        ([[0, 1]], [[0, 1]], None, "which state each number"),
        ([[0, 3]], [[0, 1]], "HEL", "observed label 3"),
        ([[0, 1]], [[0, -1]], "HEL", "needs a prediction"),
        ([[0, 1]], [[0.2, 0.9]], "HEL", "whole-number labels"),
        ([[0, 1], [0]], [[0, 1], [0, 1, 2]], "HEL", "3 predicted states but 1"),
        ([[0]], [[[np.nan, 0, 0]]], "HEL", "NaN"),
    ],
)
def test_faulty_batches_are_refused(observed, predicted, states, message):
    with pytest.raises(sitegen.SitegenError, match=re.escape(message)):
        sitegen.score(observed, predicted, states=states)


def test_any_table_of_chain_method_and_value_can_be_ranked_and_compared():
    noise = np.random.default_rng(0).normal(0, 1, 40)
    rows = [
        (f"c{n}", method, offset + noise[n]) for method, offset in [("x", 9), ("y", 3), ("z", 3.01)] for n in range(40)
    ]
    table = pd.DataFrame(rows, columns=["chain", "method", "bad"]).assign(contacts=lambda rows: rows["bad"])
    assert sitegen.rank(table, by="contacts")[["method", "rank"]].values.tolist() == [["x", 1], ["y", 2], ["z", 2]]
    lower_is_better = sitegen.rank(table, by="bad")
    assert lower_is_better["method"].tolist() == ["y", "z", "x"]
    assert lower_is_better["bad"][0] == pytest.approx(3 + noise.mean())
    assert sitegen.compare(table, by="contacts")["difference"].tolist() == pytest.approx([6, 5.99, -0.01])
    with pytest.raises(sitegen.SitegenError, match="two rows"):
        sitegen.rank(pd.concat([table, table]), by="bad")


def test_the_ranked_methods_are_those_that_the_settings_do_not_keep_out(tmp_path):
    tables = dict.fromkeys(["b", "a", "out"], "chain|states\nx|CCH\n")
    folder = write_snapshot(tmp_path, "chain|sequence|dssp\nx|MKV|CHH\n", tables, "[methods.out]\nranked = false\n")
    assert sitegen.load(folder).ranked_methods == ["a", "b"]
