import pickle
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import sitegen
from benchmarks import peers
from sitegen.categories.secondary import measures

EIGHT = "GHIBESTL"


def pairs(letters, count=40):
    draw = random.Random(letters)

    def states(length, letters):
        return "".join(draw.choice(letters) * draw.randint(1, 7) for _ in range(length))[:length]

    lengths = [draw.choice([1, 3, 8, 30, 90]) for _ in range(count)]
    return [states(length, f"{letters}?") for length in lengths], [states(length, letters) for length in lengths]


def ragged(strings, letters):
    return [[letters.find(state) for state in text] for text in strings]


def padded(strings, letters, filler=-100):
    rows = np.full((len(strings), max(map(len, strings))), filler)
    for row, labels in zip(rows, ragged(strings, letters), strict=True):
        row[: len(labels)] = [filler if label < 0 else label for label in labels]
    return rows


def logits(strings, letters):
    return np.eye(len(letters), dtype=np.float32)[padded(strings, letters, 0)]


FORMS = {
    "strings": lambda seen, called, order: (seen, called, None),
    "spaced": lambda seen, called, order: ([*map(" ".join, seen)], [*map(" ".join, called)], None),
    "letters": lambda seen, called, order: ([*map(list, seen)], [*map(list, called)], None),
    "ragged": lambda seen, called, order: (ragged(seen, order), ragged(called, order), None),
    "padded": lambda seen, called, order: (padded(seen, order), padded(called, order), None),
    "ignored": lambda seen, called, order: (padded(seen, order, 255).astype(np.uint8), padded(called, order), None),
    "mask": lambda seen, called, order: (padded(seen, order, 0), padded(called, order), padded(seen, order) >= 0),
    "masked": lambda seen, called, order: (
        np.ma.masked_array(padded(seen, order, 0), padded(seen, order) < 0),
        padded(called, order, 0),
        None,
    ),
    "logits": lambda seen, called, order: (padded(seen, order), logits(called, order), None),
    "first": lambda seen, called, order: (padded(seen, order), logits(called, order).transpose(0, 2, 1), None),
    "mixed": lambda seen, called, order: (seen, logits(called, order), None),
}


@pytest.mark.parametrize("order", ["LEH", EIGHT])
@pytest.mark.parametrize("form", FORMS)
def test_no_form_and_no_batching_changes_a_digit(form, order):
    observed, predicted = pairs(order)
    whole = sitegen.Accumulator()
    whole.update(observed, predicted)
    for size in (1, 7):
        halves = [sitegen.Accumulator(list(order), ignore_index=255) for _ in range(2)]
        for half, start in zip(halves, (0, 21), strict=True):
            seen, called, mask = FORMS[form](["?" * 20], [order[0] * 20], order)  # shows where the states' axis is
            half.update(seen, called, mask=mask)
            half.reset()
            for at in range(start, min(start + 21, len(observed)), size):
                seen, called, mask = FORMS[form](observed[at : at + size], predicted[at : at + size], order)
                half.update(seen, called, mask=mask)
                if at % 5 == 0:
                    half.summary()
        total = sum(pickle.loads(pickle.dumps(halves)))
        pd.testing.assert_frame_equal(total.per_chain(), whole.per_chain(), check_exact=True)
        np.testing.assert_equal(total.summary(), whole.summary())
        pd.testing.assert_frame_equal(halves[0].per_chain(), whole.per_chain()[:21], check_exact=True)


def test_eight_state_measures_are_the_plain_loops():
    observed, predicted = pairs(EIGHT)
    observed = [text.replace("?", "P") for text in observed]
    accumulator = sitegen.Accumulator()
    accumulator.update(observed, predicted)
    observed = [text.replace("P", "L") for text in observed]
    assert accumulator.per_chain()["sov8"].tolist() == pytest.approx([*map(peers.sov, observed, predicted)])
    seen, called, summary = "".join(observed), "".join(predicted), accumulator.summary()
    assert summary["q8_pooled"] == pytest.approx(peers.q3(seen, called))
    assert summary["q8"] == pytest.approx(np.mean([*map(peers.q3, observed, predicted)]))
    right = Counter(one for one, other in zip(seen, called, strict=True) if one == other)
    for state, row in accumulator.per_state(8).iterrows():
        precision, recall = 100 * right[state] / called.count(state), 100 * right[state] / seen.count(state)
        assert [row.precision, row.recall, row.f1] == pytest.approx(
            [precision, recall, 2 / (1 / precision + 1 / recall)]
        )
    three = accumulator.per_state().loc["E"]
    assert [three.precision, three.recall, three.f1] == [summary[name] for name in ("qe_prd", "qe_obs", "f1_e")]


def test_a_late_batch_may_be_the_first_to_show_eight_states():
    accumulator = sitegen.Accumulator()
    accumulator.update("HHEC", "HHCC")
    assert np.isnan(accumulator.summary()["q8"])
    accumulator.update("GGTE", "GHTE")
    assert accumulator.per_chain()["q8"].tolist() == [75, 75]


def test_a_summary_at_each_step_scores_each_chain_once(monkeypatch):
    compared, measure = [], measures.three_state_measures
    monkeypatch.setattr(measures, "three_state_measures", lambda pair: compared.append(pair) or measure(pair))
    accumulator = sitegen.Accumulator()
    for step in range(1, 21):
        accumulator.update("HHEC", "HHEC" if step % 2 else "HHCH")
        assert accumulator.summary()["q3"] == pytest.approx(100 - 50 * (step // 2) / step)
        assert len(accumulator.per_chain()) == step
    assert sum(pair.observed.chains for pair in compared) == 20


def test_stated_eight_states_give_q8_whatever_the_batch_holds():
    assert sitegen.score([[1, 1, 4, 7]], [[1, 4, 4, 7]], states="GHIBESTC")["q8"][0] == 75


def test_a_chain_that_comes_twice_counts_once():
    first, second = sitegen.Accumulator(), sitegen.Accumulator()
    first.update(["HH", "EE"], ["HH", "EC"], ids=["a", "b"])
    second.update({"a": "HH", "c": "CCCC"}, {"c": "HHHH", "a": "HH"})
    assert (first + second).per_chain()["q3"].to_dict() == {"a": 100, "b": 50, "c": 0}
    assert (first + second).summary()["q3_pooled"] == 37.5
    second.update("EE", "EE", ids=["b"])
    with pytest.raises(sitegen.SitegenError, match="b came twice"):
        (first + second).summary()


def test_too_few_ids_are_refused_before_a_chain_is_named():
    with pytest.raises(sitegen.SitegenError, match="2 chains but 1 ids"):
        sitegen.Accumulator().update(["HH", "HH"], ["HH", "H"], ids=["a"])
    with pytest.raises(sitegen.SitegenError, match="Chain 1 has the unknown letter 'Z'"):
        sitegen.Accumulator().update(["HH", "HZ"], ["HH", "HH"], ids=["a"])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("seen", "called"), [(2, 3), (3, 2)])
def test_sides_with_different_numbers_of_chains_are_refused(form, seen, called):
    chains = ["HHEEL", "HHLL", "EELL"]
    observed, predicted, mask = FORMS[form](chains[:seen], chains[:called], "HEL")
    with pytest.raises(sitegen.SitegenError, match=f"{seen} observed chains but {called} predicted"):
        sitegen.score(observed, predicted, states="HEL", mask=mask)


def test_arrays_of_strings_and_of_ragged_rows_are_lists_of_chains():
    observed, predicted = ["HHEL", "EE"], ["HHLL", "EL"]
    rows = [np.array(ragged(side, "HEL"), object) for side in (observed, predicted)]
    for sides in (rows, map(np.array, (observed, predicted))):
        assert sitegen.score(*sides, states="HEL")["q3"].tolist() == [75, 50]


@pytest.mark.parametrize(
    ("observed", "predicted", "states"),
    [
        ("H H H C E E", "H H H C H H", None),
        ("H H H E E E", "HHHEHH", None),
        ("HHH CEE", "HHH CHH", None),
        ("HHH EEE", "HHH ECC", None),
        ([[3, 3, 3, 1, 2, 2, 0, 0]], [[3, 3, 3, 1, 3, 3, 0, 0]], "-CEH"),
        ([[3, 3, 3, 1, 2, 2, 0]], [[3, 3, 3, 1, 3, 3, 1]], ["<pad>", "coil", "strand", "helix"]),
        ([[3, 3, 3, 1, 2, 2]], np.eye(4)[[[3, 3, 3, 1, 3, 3]]] + [9, 0, 0, 0], "-CEH"),
        ([[0, 0, 0, 2, 1, 1]], [[0, 0, 0, 2, 0, 0]], "HE-"),
        ("HHHEEE", "HHHSCC", "HSC"),
        ("HHHCEE--", "HHHCHHCC", "-CEH"),
    ],
)
def test_layout_and_padding_are_not_scored(observed, predicted, states):
    assert sitegen.score(observed, predicted, states=states)[["residues", "q3"]].values.tolist() == [[6, 400 / 6]]


@pytest.mark.parametrize(
    ("observed", "predicted", "options", "message"),
    [
        ("CHH--", "CHHCC", {}, "both '-' and another sign"),
        ("LH  HL", "LHLLHL", {}, "both a blank and another sign"),
        ("CEEEC", "CSSSC", {}, "S may be strand or bend"),
        ("HHH", "HHH", {"mask": [1, 0]}, "mask the shape"),
        ("HHH", "HHH", {"mask": [1, 0, 2]}, "mask the shape"),
        ([[0, 1]], np.zeros((1, 2, 4)), {"states": "HEC"}, "there are 3 states"),
        ([[0, 1], [0]], np.zeros((2, 4), int), {"states": "HEC"}, "4 predicted states but 2"),
        ([[1, 1]], [[1, 0]], {"states": "-CEH"}, "needs a prediction"),
        ([[0, 1]], np.ma.masked_array([[0, 1]], [[0, 1]]), {"states": "HEC"}, "whole-number labels"),
        ([[0]], [[0]], {"states": "HEZ"}, "state 'Z' is unknown"),
    ],
)
def test_what_is_unclear_is_refused(observed, predicted, options, message):
    with pytest.raises(sitegen.SitegenError, match=message):
        sitegen.score(observed, predicted, **options)


def test_the_frame_can_be_ranked_on_a_pooled_measure():
    observed, predicted = pairs("HEL")
    accumulator = sitegen.Accumulator()
    accumulator.update(observed, predicted)
    rows = accumulator.per_chain().reset_index(names="chain").assign(method="mine")
    assert sitegen.rank(rows, by="c_h")["c_h"][0] == pytest.approx(accumulator.summary()["c_h"])


def test_a_site_gives_the_accumulators_values(tmp_path):
    observed, predicted = pairs(EIGHT)
    for name, strings in (("observed", observed), ("mine", predicted)):
        (tmp_path / name).write_text("id,ss8\n" + "".join(f"c{at:02},{text}\n" for at, text in enumerate(strings)))
    row = sitegen.score_files(tmp_path / "observed", tmp_path / "mine").ranked.iloc[0]
    accumulator = sitegen.Accumulator()
    accumulator.update(observed, predicted)
    summary = accumulator.summary()
    del summary["residues"]
    assert row[list(summary)].to_dict() == pytest.approx(summary, nan_ok=True)


@pytest.mark.parametrize("order", ["LEH", EIGHT])
def test_scores_choose_as_argmax_does_and_must_be_finite(order):
    draw = np.random.default_rng(0)
    scores = draw.integers(-2, 2, (3, 50, len(order))).astype(np.float16)  # with many ties
    scores[:, :, 1][scores[:, :, 1] < 0] = -np.inf
    found = sitegen.score(scores.argmax(axis=2), scores, states=order)
    assert (found["q8" if order == EIGHT else "q3"] == 100).all()
    for state in range(len(order)):
        for fault in (np.nan, np.inf):
            faulty = scores.copy()
            faulty[1, 7, state] = fault
            with pytest.raises(sitegen.SitegenError, match="NaN or infinity"):
                sitegen.score(scores.argmax(axis=2), faulty, states=order)


@pytest.mark.parametrize(
    ("observed", "predicted", "mask"),
    [
        (["???", "HEC"], ["???", "HEE"], None),
        (["HHH", "HEC"], ["???", "HEE"], ["000", "111"]),
        ([[-100] * 3, [0, 1, 2]], [[-100] * 3, [0, 1, 1]], None),
        ([[np.nan] * 3, [0, 1, 2]], np.array([np.full((3, 3), np.nan), np.eye(3)[[0, 1, 1]]]), [[0] * 3, [1] * 3]),
        ([[], [0, 1, 2]], [np.empty((0, 3)), np.eye(3)[[0, 1, 1]]], None),
    ],
)
def test_a_wholly_masked_item_gives_nan_and_spares_its_batch(observed, predicted, mask):
    accumulator = sitegen.Accumulator("HEC")
    accumulator.update(observed, predicted, mask=mask)
    masked, other = accumulator.per_chain().to_dict("records")
    assert masked["residues"] == 0 and np.isnan([masked["q3"], masked["sov"], masked["class_correct"]]).all()
    assert accumulator.summary()["chains"] == 1
    assert other["q3"] == accumulator.summary()["q3"] == pytest.approx(200 / 3)
