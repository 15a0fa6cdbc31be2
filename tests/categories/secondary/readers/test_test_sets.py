"""The forms in which machine learning keeps its test sets and predictions."""

import json
import random
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

import sitegen
from sitegen.categories.secondary.readers.registry import read_file
from sitegen.common.errors import InputError
from sitegen.importing.options import Options
from specimens import random_chain, write_files
from support import shared

CHAINS = {f"c{n}": random_chain(n, 30 + n) for n in range(5)}
GUESSES = {name: chain.states[2:] + "LL" for name, chain in CHAINS.items()}
MASKS = {name: "000" + "1" * (len(chain.states) - 3) for name, chain in CHAINS.items()}
MINE = "".join(f">{name}\n{CHAINS[name].sequence}\n{text}\n" for name, text in GUESSES.items())
EXPECTED = [
    [len(chain.states) - 3, 100 * np.mean([*map(str.__eq__, chain.states[3:], GUESSES[name][3:])])]
    for name, chain in CHAINS.items()
]
TRAINING = random_chain(99, 20)


def labels(text, order="HEL"):
    return [order.index(state) for state in text]


def netsurfp_csv():
    rows = [
        [" ".join(chain.sequence), *[" ".join(chain.states)] * 2, " ".join(f"{sign}.0" for sign in MASKS[name])]
        for name, chain in CHAINS.items()
    ]
    return {"set.csv": "input, dssp3, dssp8, disorder\n" + "".join(",".join(row) + "\n" for row in rows)}


def flip():
    chains = CHAINS | {"t": TRAINING, "v": TRAINING}
    splits = {"t": "SET=train VALIDATION=False", "v": "SET=train VALIDATION=True"}
    return {
        "sequences.fasta": "".join(f">{name}\n{chain.sequence}\n" for name, chain in chains.items()),
        "mask.fasta": "".join(f">{name}\n{MASKS.get(name, '1' * 20)}\n" for name in chains),
        "sampled.fasta": "".join(
            f">{name} {splits.get(name, 'SET=test VALIDATION=False')}\n{chain.states}\n"
            for name, chain in chains.items()
        ),
    }


def biotrainer():
    entries = (
        f">{name} TARGET={one.states} SET=test MASK={MASKS[name]}\n{one.sequence}\n" for name, one in CHAINS.items()
    )
    return {
        "set.fasta": f">t TARGET={TRAINING.states} SET=train MASK={'1' * 20}\n{TRAINING.sequence}\n" + "".join(entries)
    }


def tape():
    rows = [
        {"id": name, "primary": chain.sequence, "ss3": labels(chain.states), "ss8": labels(chain.states, "GHIBESTL")}
        | {"valid_mask": [sign == "1" for sign in MASKS[name]], "interface": labels(MASKS[name], "10"), "pssm": [[0.5]]}
        for name, chain in CHAINS.items()
    ]
    return {"set.json": json.dumps(rows, indent=1)}


def json_lines():
    rows = (
        {"id": name, "sequence": chain.sequence, "label": chain.states, "resolved": labels(MASKS[name], "01")}
        for name, chain in CHAINS.items()
    )
    return {"set.jsonl": "\n".join(map(json.dumps, rows))}


def scored(folder, observed, predicted=MINE, **options):
    if isinstance(predicted, str):
        predicted = write_files(folder, {"mine.txt": predicted}) / "mine.txt"
    return sitegen.score_files(write_files(folder / "observed", observed), predicted, **options)


def assert_expected(scores):
    assert scores.per_chain[["residues", "q3"]].to_numpy() == pytest.approx(np.array(EXPECTED))


@pytest.mark.parametrize("form", [netsurfp_csv, flip, biotrainer, tape, json_lines])
def test_a_known_form_gives_its_test_split_under_its_masks(tmp_path, form):
    scores = scored(tmp_path, form())
    assert_expected(scores)
    assert any("Read as" in note and "Residues are scored where" in note for note in scores.report.notes)
    residues = sum(count for count, _ in EXPECTED)
    assert f"{residues} of their {residues + 15} residues" in scores.report.counts()[0]


def test_another_split_can_be_picked(tmp_path):
    scores = scored(tmp_path, flip(), f">v\n{TRAINING.states}\n", test_set="Validation")
    assert scores.per_chain[["chain", "q3"]].values.tolist() == [["v", 100]]
    with pytest.raises(InputError, match=r"(?s)no split called 'tset'.*test \(5\)"):
        scored(tmp_path, flip(), test_set="tset")


def test_of_several_test_splits_none_is_guessed(tmp_path):
    with pytest.raises(InputError, match="Pick one with --set"):
        scored(tmp_path, {"set.fasta": biotrainer()["set.fasta"].replace("SET=test", "SET=test2", 1)})


def test_flips_states_are_not_scored_without_the_mask_beside_them(tmp_path):
    write_files(tmp_path, flip() | {"mine.fa": MINE})
    with pytest.raises(InputError, match=r"mask\.fasta beside it"):
        sitegen.score_files(tmp_path / "sampled.fasta", tmp_path / "mine.fa")


def test_a_known_form_whose_mask_is_reversed_is_not_trusted(tmp_path):
    text = netsurfp_csv()["set.csv"].translate(str.maketrans("01", "10")).replace(".1", ".0")
    with pytest.raises(InputError, match="--mask-out disorder"):
        scored(tmp_path, {"set.csv": text})
    assert_expected(scored(tmp_path, {"set.csv": text}, mask_out="disorder"))


def test_a_sources_own_three_states_count(tmp_path):
    observed = {"set.csv": "input,dssp3,dssp8,disorder\nMKVDAW,CCCHHC,CIIHHT,011111\n"}
    scores = scored(tmp_path, observed, "sequence,pred3,pred8\nMKVDAW,CCCHHC,CIHHHT\n").per_chain
    assert scores[["q3", "q8"]].values.tolist() == [[100, 80]]


REPEATS = {"set.csv": "input,dssp\nMKVDAW,HHH???\nMKVDAW,???EEE\nRNQYF,CCCCC\n"}


@pytest.mark.parametrize(
    "predicted",
    [
        "input,prediction\nMKVDAW,HHHCCC\nMKVDAW,CCCEEE\nRNQYF,CCCCC\n",
        ",prediction\n0,HHHCCC\n1,CCCEEE\n2,CCCCC\n",
        "prediction\nHHHCCC\nCCCEEE\nCCCCC\n",
        ">seq0\nMKVDAW\nHHHCCC\n>seq1\nMKVDAW\nCCCEEE\n>seq2\nRNQYF\nCCCCC\n",
        "input,prediction\nRNQYF,CCCCC\nMKVDAW,HHHEEE\n",
    ],
)
def test_predictions_find_rows_that_have_no_ids(tmp_path, predicted):
    path = write_files(tmp_path / "mine", {"set.csv": predicted})
    assert scored(tmp_path, REPEATS, path).per_chain.q3.tolist() == [100] * 3


def test_rows_in_another_order_need_ids_or_sequences(tmp_path):
    with pytest.raises(InputError, match="neither an id nor a sequence"):
        scored(tmp_path, REPEATS, "prediction\nCCCCC\nHHHCCC\nCCCEEE\n")


def test_test_sets_stay_apart_in_a_snapshot_and_may_share_chains(tmp_path):
    snapshot = tmp_path / "2020_01_02"
    for name, text in (("A", REPEATS["set.csv"]), ("B", "input,dssp\nMKVDAW,CCCCCC\nWWYY,HHHH\n")):
        sitegen.add(snapshot, write_files(tmp_path / name, {"test.csv": text}), observed=True, test_set=name)
    for name in ("NEW", "Again"):
        sitegen.add(snapshot, write_files(tmp_path / "flip", flip()), observed=True, test_set=name)
    mine = {"a.csv": "pred\nHHHCCC\nCCCEEE\nCCCCC\n", "b.csv": "seq,pred\nMKVDAW,CCCCCC\nWWYY,HHHH\n"}
    sitegen.add(snapshot, write_files(tmp_path / "mine", mine), method="mine")
    chains = sitegen.load(snapshot).chains
    members = {name: np.array(chains.ids)[flags].tolist() for name, flags in chains.sets.items()}
    assert members == {"A": ["A#1", "A#2", "A#3"], "B": ["B#1", "B#2"], "NEW": [*CHAINS], "Again": [*CHAINS]}
    assert sitegen.chain_scores(snapshot).q3.tolist() == [100] * 5


def padded(width=34, filler=-100):
    return np.array([labels(text, "LEH") + [filler] * (width - len(text)) for text in GUESSES.values()])


IDS, SEQUENCES = np.array(list(CHAINS)), np.array([chain.sequence for chain in CHAINS.values()])
LOGITS = 5 * np.eye(3)[padded(filler=1)] - 1


@pytest.mark.parametrize(
    "arrays",
    [
        {name: labels(text, "LEH") for name, text in GUESSES.items()},
        {name: np.eye(3)[labels(text, "LEH")] for name, text in GUESSES.items()},
        {"ids": IDS, "predictions": padded(50)},
        {"ids": IDS.astype("S"), "predictions": np.array(list(GUESSES.values()))},
        {"sequences": SEQUENCES, "logits": LOGITS},
        {"ids": IDS, "logits": LOGITS.transpose(0, 2, 1), "lengths": np.arange(30, 35)},
        {"ids": IDS, "logits": LOGITS, "labels": padded().clip(None, 0)},
    ],
)
def test_npz_of_labels_or_logits(tmp_path, arrays):
    np.savez_compressed(tmp_path / "mine.npz", **arrays)
    assert_expected(scored(tmp_path, tape(), tmp_path / "mine.npz", states="CEH"))


@pytest.mark.parametrize(
    ("arrays", "states", "message"),
    [
        ({"ids": IDS, "logits": LOGITS}, None, "--states"),
        ({"ids": IDS, "labels": padded()}, None, "--states"),
        ({"ids": IDS, "labels": padded()}, "CH", "a number from 0 to 1"),
        ({"ids": IDS, "logits": LOGITS}, "GHIBESTC", "3 scores for each residue, but --states names 8"),
        ({"ids": IDS[:2], "labels": padded()}, "CEH", "has 2 rows"),
        ({"ids": IDS.astype(object), "labels": padded()}, "CEH", "pickled"),
        ({"sequences": SEQUENCES, "labels": padded(36, 0)}, "CEH", "start token"),
        ({"arr_0": padded()}, "CEH", "no names"),
        *(
            (arrays, states, message)
            for states in (None, "CEH")
            for arrays, message in [
                ({"dist": np.ones((30, 30, 37))}, r"(?s)dist has the shape \(30, 30, 37\)(?!.*--states)"),
                ({"c0": np.ones((30, 30))}, r"(?s)c0 has the shape(?!.*--states)"),
                ({"ids": IDS, "logits": np.ones((5, 34, 20))}, r"(?s)not hold a finite score(?!.*--states)"),
                ({"pdbids": IDS, "data": np.ones((5, 34, 57))}, r"(?s)N × L × 68(?!.*--states)"),
            ]
        ),
    ],
)
def test_faulty_npz(tmp_path, arrays, states, message):
    np.savez(tmp_path / "mine.npz", **arrays)
    with pytest.raises(InputError, match=message):
        scored(tmp_path, json_lines(), tmp_path / "mine.npz", states=states, category="secondary")


@pytest.mark.parametrize(
    "document",
    [
        GUESSES,
        {name: {"ss3": list(text)} for name, text in GUESSES.items()},
        [{"id": name, "logits": np.eye(3)[labels(text)].tolist()} for name, text in GUESSES.items()],
    ],
)
def test_predictions_in_json(tmp_path, document):
    assert_expected(scored(tmp_path, flip(), json.dumps(document), states="HEC"))


@pytest.mark.parametrize("states", [None, "CEH"])
@pytest.mark.parametrize("file", ["mine.json", "mine.npz"])
@pytest.mark.parametrize(
    "data",
    [
        {"plddt": [1, 2]},
        {"predicted_lddt": [1, 2]},
        {"pae": [[0, 1, 2], [1, 0, 1]]},
        {"c0": [93, 85]},
        {"c0": [0.9, 0.8]},
        {"job": "c0", "seed": 1},
    ],
)
def test_other_data_get_no_advice_on_the_order_of_states(tmp_path, data, file, states):
    (tmp_path / "mine.json").write_text(json.dumps(data))
    np.savez(tmp_path / "mine.npz", **data)
    with pytest.raises(InputError, match="it holds other data") as raised:
        scored(tmp_path, json_lines(), tmp_path / file, states=states)
    assert "--states" not in str(raised.value)


def test_labels_by_id_ask_for_their_order(tmp_path):
    document = json.dumps({name: labels(text) for name, text in GUESSES.items()})
    with pytest.raises(InputError, match="--states HEC"):
        scored(tmp_path, json_lines(), document)
    assert_expected(scored(tmp_path, json_lines(), document, states="HEC"))


@pytest.mark.parametrize("entry", [f">other\n{MASKS['c0']}", ">c0\n---" + "+" * 27], ids=["missing", "other signs"])
def test_a_file_of_masks_must_give_each_chain_one_in_the_same_signs(tmp_path, entry):
    with pytest.raises(InputError, match=r"chain c0 has '.*' as its mask"):
        scored(tmp_path, flip() | {"mask.fasta": flip()["mask.fasta"].replace(f">c0\n{MASKS['c0']}", entry)})


@pytest.mark.parametrize("ids", [IDS, np.array(["c0", "c0", "c2", "c3", "c4"])], ids=["own ids", "domains of one id"])
def test_netsurfps_npz_is_read_under_both_its_masks(tmp_path, ids):
    data = np.zeros((len(CHAINS), 40, 68), np.float32)
    for rows, chain in zip(data, CHAINS.values(), strict=True):
        rows = rows[: len(chain.states)]
        rows[:, :20] = np.eye(20)[labels(chain.sequence, "ACDEFGHIKLMNPQRSTVWY")]
        rows[:, 57:65] = np.eye(8)[labels(chain.states.replace("H", "G").replace("L", "T"), "GHIBESTC")]
        rows[:, 50] = rows[2:, 51] = rows[:, 52] = 1
        rows[2, 52] = 0
    data[4, 10, :20] = 0  # an unknown residue
    np.savez_compressed(tmp_path / "set.npz", pdbids=ids, data=data)
    mine = write_files(tmp_path, {"mine.fa": MINE}) / "mine.fa"
    assert_expected(sitegen.score_files(tmp_path / "set.npz", mine))
    whole = sitegen.score_files(tmp_path / "set.npz", mine, mask="disorder")
    assert whole.per_chain.residues.tolist() == [count + 1 for count, _ in EXPECTED]


def test_an_npz_is_unpacked_no_further_than_it_says(tmp_path):
    np.savez_compressed(tmp_path / "mine.npz", c0=np.zeros(40_000_000, np.uint8))
    content = bytearray((tmp_path / "mine.npz").read_bytes())
    size = content.rindex(b"PK\x01\x02") + 24  # the unpacked size, in the archive's directory
    content[size : size + 4] = (1000).to_bytes(4, "little")
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        read_file("mine.npz", bytes(content), Options())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5_000_000


def test_damaged_sets_give_a_result_or_our_error(tmp_path):
    from categories.secondary.readers.test_fuzz import ROUNDS, damaged

    draw = random.Random(0)
    np.savez(tmp_path / "whole.npz", ids=IDS, labels=padded(), sequences=SEQUENCES, mask=padded() > 0)
    files = [*(text.encode() for form in (netsurfp_csv, biotrainer, tape, json_lines) for text in form().values())]
    files += [(tmp_path / "whole.npz").read_bytes(), b'{"a":' * 5000]
    write_files(tmp_path, {"mine.fa": MINE})
    for content in files * (ROUNDS // 10):
        path = tmp_path / ("set.npz" if content.startswith(b"PK") else "set")
        path.write_bytes(damaged(content, draw))
        with suppress(sitegen.SitegenError):
            scores = sitegen.score_files(path, tmp_path / "mine.fa", states="CEH")
            assert scores.per_chain.q3.dropna().between(0, 100).all()


@pytest.mark.parametrize(
    ("file", "options", "counts"),
    [
        ("CB513_HHblits.csv", {"mask": "disorder"}, [511, 140_486, 49_006, 31_921]),
        ("CB513_HHblits.csv", {}, [509, 83_427]),
        ("TS115_HHblits.csv", {}, [115, 27_501, 11_641, 5_380]),
        ("CASP13.csv", {}, [12, 2_280, 710, 592]),
        ("flip-splits.zip", {}, [364, 75_402, 28_954, 17_360]),
    ],
)
def test_the_published_sets_have_their_true_counts(tmp_path, file, options, counts):
    sitegen.add(tmp_path / "2020_01_02", shared(f"ml-sets/{file}"), observed=True, **options)
    chains = sitegen.load(tmp_path / "2020_01_02").chains
    text = chains.states.values.tobytes().translate(bytes.maketrans(b"GIB", b"HHE"))
    assert [len(chains), len(text) - text.count(b"?"), text.count(b"H"), text.count(b"E")][: len(counts)] == counts


def test_a_set_of_three_states_gets_no_q8_beside_a_set_of_eight(tmp_path):
    files = {"three": ">a\nHHHC\n>b\nEEEC\n", "eight": ">c\nHHGC\n>d\nEEEECCCC\n"}
    write_files(tmp_path, files | {"mine": ">a\nHHGT\n>b\nEEEC\n>c\nHHHT\n>d\nEEEECCCC\n"})
    for name in files:
        sitegen.add(tmp_path / "2020_01_02", tmp_path / name, observed=True, test_set=name)
    sitegen.add(tmp_path / "2020_01_02", tmp_path / "mine", method="mine")
    scores = sitegen.chain_scores(tmp_path / "2020_01_02")
    assert scores.q3.tolist() == [100] * 4
    assert scores[["q8", "sov8"]].isna().all(axis=1).tolist() == [True, True, False, False]
    assert sitegen.rank(tmp_path / "2020_01_02")[["q8", "q8_pooled"]].iloc[0].tolist() == pytest.approx([75, 1000 / 12])
