import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from categories.contacts.brute_force import distance_matrix, globule, noisy_scores, pairs_of
from sitegen import InputError
from sitegen.categories.contacts.formats import read_predictions, recognises
from sitegen.categories.contacts.pairs import joined
from sitegen.categories.contacts.shortlist import best_of

RNG = np.random.default_rng(2)
SIZE = 40
SEQUENCE = "".join(RNG.choice(list("ACDEFGHIKLMNPQRSTVWY"), SIZE))
POINTS = globule(RNG, SIZE)
DISTANCES = distance_matrix(POINTS)
SCORES = noisy_scores(RNG, POINTS).round(6)
PAIRS = pairs_of(SCORES)


def rows(template, pairs=PAIRS):
    return "".join(
        template.format(i=i + 1, j=j + 1, a=SEQUENCE[i], b=SEQUENCE[j], p=p, q=1 - p, third=p / 3, rest=p - p / 3)
        + "\n"
        for i, j, p in pairs
    )


def saved(save, *arrays, **options):
    save(stream := io.BytesIO(), *arrays, **options)
    return stream.getvalue()


def distogram(far=0):
    bins = np.zeros((SIZE, SIZE, 37), np.float32)
    bins[..., 1] = bins[..., 12] = SCORES / 2
    bins[..., 13] = (1 - SCORES) * (share := RNG.random((SIZE, SIZE)) / 2)
    bins[..., far] = (1 - SCORES) * (1 - share)
    return bins


def casp(body, mode=""):
    header = f"PFRMAT RR\nTARGET T1\nAUTHOR 1234\nMETHOD 2 networks, i and j\n{mode}MODEL 1\n"
    return f"{header}{SEQUENCE[:25]}\n{SEQUENCE[25:]}\n{body}END\n"


def read(content):
    return read_predictions("mine", content.encode() if isinstance(content, str) else content)


def ranking(prediction):
    best = best_of(prediction.blocks(), np.ones(SIZE, bool))
    return [list(zip(pairs.i.tolist(), pairs.j.tolist(), strict=True)) for pairs in best]


def expected(pairs=PAIRS):
    ranked = [(i, j) for i, j, _ in sorted(pairs, key=lambda pair: -pair[2])]
    return [[(i, j) for i, j in ranked if low <= j - i < high][:SIZE] for low, high in ((24, 99), (12, 24), (6, 12))]


EVCOUPLINGS = "i,A_i,j,A_j,fn,cn,segment_i,segment_j,probability"
WITH_SEQUENCE = {
    "casp": casp(rows("{i} {j} 0 8 {p}")),
    "casp with two models": casp(rows("{i} {j} 0 8 {p}")) + "MODEL 2\n" + rows("{i} {j} 0 8 {q}") + "END",
    "casp14": casp(rows("{i} {j} {p}"), "RMODE 1\n"),
    "casp14 with bins": casp(rows("{i} {j} {p} {third} {rest} 0 0 0 0 0 0 0 {q}"), "RMODE 2\n"),
    "a row for each bin": casp(rows("{i} {j} 0 4 {third}\n{i} {j} 4 8 {rest}\n{i} {j} 8 20 {q}")),
    "casp with no headers": f"{SEQUENCE}\n" + rows("{i} {j} 0 8 {p}") + "END\n",
    "freecontact": rows("{i} {a} {j} {b} {q} {p}"),
    "evcouplings' mean field": rows("{i} {a} {j} {b} {q} {q} {q} {p}"),
    "evcouplings": f"{EVCOUPLINGS}\n" + rows("{i},{a},{j},{b},{q},{p},A,A,0"),
    "evcouplings rescored": f"{EVCOUPLINGS},score,dist\n" + rows("{i},{a},{j},{b},0,{q},A,A,1,{p},"),
}
WITHOUT_SEQUENCE = {
    "psicov": "*** WARNING - not enough sequence variation\n" + rows("{i} {j} 0 8 {p}"),
    "plmc with no focus": rows("{i} - {j} - 0 {p}"),
    "plain": rows("{i} {j} {p}"),
    "no last newline": rows("{i} {j} {p}").strip(),
    "aligned and reversed": rows("  {j:4} \t{i:4}  {p:.8f} \n"),
    "windows": "\ufeff" + rows("{i}\t{j}\t{p}\r"),
    "old mac": rows("{i},{j},{p}").replace("\n", "\r"),
    "german": "My 2 best runs\n;;\nI;J;Score\n" + rows("{i};{j};{p}").replace(".", ",") + ";;\n",
    "decimal commas": rows("{i} {j} {p}").replace(".", ","),
    "quoted": '"score","note","Residue 1","Residue 2"\n' + rows('"{p}","a, b","{i}","{j}"'),
    "spaces after commas": "i, j, p\n" + rows("{i}, {j}, {p}"),
    "savetxt list": saved(np.savetxt, np.array(PAIRS) + np.array([1, 1, 0]), header="i j score"),
    "savetxt list with no header": saved(np.savetxt, np.array(PAIRS) + np.array([1, 1, 0])),
    "pandas list": pd.DataFrame([(i + 1, j + 1, p) for i, j, p in PAIRS], columns=["i", "j", "prob"]).to_csv(),
    "ccmpred": "".join("".join(f"{p:.20e}\t" for p in row) + "\n" for row in SCORES) + '#>META> {"a": [1, 2]}\n',
    "pandas matrix": pd.DataFrame(SCORES).to_csv(),
    "pandas matrix with no index": pd.DataFrame(SCORES).to_csv(index=False, sep="\t"),
    "alphafold 3": json.dumps(
        {"contact_probs": SCORES.tolist(), "token_chain_ids": ["A"] * SIZE, "token_res_ids": [*range(1, SIZE + 1)]}
    ),
    "npy": saved(np.save, SCORES),
    "npy of a batch of one": saved(np.save, SCORES[None].astype(">f4")),
    "npy by columns": saved(np.save, np.asfortranarray(np.triu(SCORES) + np.tril(1 - SCORES, -1))),
    "lower triangle": saved(np.save, np.tril(SCORES)),
    "npz matrix": saved(np.savez, contacts=SCORES),
    "trrosetta": saved(np.savez_compressed, omega=np.zeros((SIZE, SIZE, 25)), dist=distogram()),
    "distogram by columns": saved(np.save, np.asfortranarray(distogram())),
}
FILES = {
    name: text.encode() if isinstance(text, str) else text for name, text in (WITH_SEQUENCE | WITHOUT_SEQUENCE).items()
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_ranking(name):
    [prediction] = read(FILES[name])
    assert recognises(FILES[name])
    assert ranking(prediction) == expected()
    assert (prediction.length, prediction.sequence) == (SIZE, SEQUENCE if name in WITH_SEQUENCE else "")


@pytest.mark.parametrize("name", ["freecontact", "a row for each bin", "casp", "ccmpred"])
def test_a_file_of_many_blocks_reads_as_one(name, monkeypatch):
    monkeypatch.setattr("sitegen.categories.contacts.text_rows._BLOCK_BYTES", 2000)
    assert ranking(read(FILES[name])[0]) == expected()


@pytest.mark.parametrize(
    "content",
    [
        saved(np.save, DISTANCES),
        saved(np.savetxt, DISTANCES),
        "i j distance\n" + rows("{i} {j} {p}", pairs_of(DISTANCES)),
    ],
    ids=["npy", "text", "list"],
)
def test_distances_rank_nearest_first(content):
    assert ranking(read(content)[0]) == expected(pairs_of(-DISTANCES))


def test_the_top_of_a_list_of_high_scores_is_not_taken_for_distances():
    top = sorted(((i, j, 3 + 20 * p) for i, j, p in PAIRS), key=lambda pair: -pair[2])[:300]
    assert ranking(read(rows("{i} {j} 0 8 {p}", top))[0]) == expected(top)


def test_alphafolds_tokens_become_the_residues_of_each_chain():
    residues = [*range(10), 9, 9, *range(10, SIZE)]  # the tenth is modified, and has three atoms
    tokens = [*residues, *range(SIZE), 0, 0]
    matrix = SCORES[np.ix_(tokens, tokens)]
    matrix[[9, 11]] = matrix[:, [9, 11]] = 0
    chains = ["A"] * len(residues) + ["B"] * SIZE + ["LIG"] * 2
    stated = {"contact_probs": matrix.tolist(), "token_chain_ids": chains, "token_res_ids": [at + 1 for at in tokens]}
    found = read_predictions("fold_t1_full_data_0.json", json.dumps(stated).encode())
    assert [(one.id, one.chain, ranking(one)) for one in found] == [("t1", name, expected()) for name in "AB"]


def test_a_distogram_with_its_bins_first_is_known_for_contacts_and_refused():
    content = saved(np.savez, dist=np.zeros((64, SIZE, SIZE)))
    assert recognises(content)
    with pytest.raises(InputError, match="64, 40, 40"):
        read(content)


def test_a_file_may_hold_several_chains():
    table = read("chain\ti\tj\tscore\n" + rows("1abc_A\t{i}\t{j}\t{p}\n1abc_a\t{i}\t{j}\t{q}"))
    targets = read(casp(rows("{i} {j} {p}")) + casp(rows("{i} {j} {q}")).replace("T1", "T2"))
    assert [one.id for one in table + targets] == ["1abc_A", "1abc_a", "T1", "T2"]
    assert [ranking(one) for one in table + targets] == [expected(), expected([(i, j, 1 - p) for i, j, p in PAIRS])] * 2


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1), st.sampled_from(["", ".3f", ".20e", "+.6G", ".17g"]))
def test_numbers_are_read_as_python_reads_them(values, style):
    cells = [format(value, style) for value in values]
    [prediction] = read("i j d\n" + "".join(f"1 9 {cell}\n" for cell in cells if abs(float(cell)) < 1e308) + "1 9 1")
    found = -joined(list(prediction.blocks())).score[:-1]
    assert found.tolist() == pytest.approx([float(cell) for cell in cells if abs(float(cell)) < 1e308], 1e-15, 1e-307)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The file was unpickled.",)


def announced(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


FARTHEST_FIRST = sorted(pairs_of(DISTANCES), key=lambda pair: -pair[2])
FAULTS = {
    "line 2: the pair has the position 0": "1 9 0.5\n0 9 0.4\n",
    "line 2: a position is not a whole number": "1 9 0.5\n1.5 9 0.4\n",
    "line 2: a position is not a number from 1": "1 9 0.5\n-3 9 0.4\n",
    "line 3: '0.4x' is not a number": "1 9 0.5\n\n2 9 0.4x\n",
    "line 2: the row has 2 cells": "1 9 0.5\n2 9",
    "line 2: the row has 4 cells": "1 9 0.5\n2 9 0 8",
    "line 2: the pair has no score": "1 9 0.5\n2 9 nan\n",
    "line 1: the row is not a pair": "1 x 0.5\n2 9 0.4\n",
    "another residue": "1 A 9 C 0 0.5\n1 D 10 C 0 0.5\n",
    "two proteins": f"{EVCOUPLINGS}\n1,A,9,C,0,0.5,A_1,B_1,1\n",
    "no column is known": "i,j,energy\n1,9,0.5\n",
    "lists no pairs": "i,j,score\n",
    "no END": casp(rows("{i} {j} {p}"))[:-4],
    "not ranges that end at the 8 Å": "1 9 0 12 0.5\n",
    "ranges of distance that overlap": "1 9 0 6 0.5\n1 9 0 8 0.6\n",
    "may be distances": rows("{i} {j} {p}", [(i, j, max(d, 3)) for i, j, d in pairs_of(DISTANCES)]),
    "may be distances,": "i j score\n" + rows("{i} {j} {p}", [pair for pair in FARTHEST_FIRST if pair[2] > 3]),
    "may be distances, of": saved(np.save, DISTANCES / 10),
    "may be distances, of which": saved(np.save, np.triu(DISTANCES + 2, 5)),
    "39 rows and 40 columns": saved(np.savetxt, SCORES[1:]),
    "more than 41 rows": saved(np.savetxt, np.vstack([SCORES, SCORES])),
    r"shape \(39, 40\)": saved(np.save, SCORES[1:]),
    r"shape \(40, 40, 64\)": saved(np.savez, dist=np.zeros((SIZE, SIZE, 64))),
    "never unpickled": saved(np.save, np.array([[Trap()] * 2] * 2)),
    "are never unpickled": saved(np.savez, dist=np.array(Trap())),
    "none is called dist": saved(np.savez, SCORES, SCORES),
    "not logits": saved(np.savez, dist=np.log(distogram() + 1e-6)),
    "not trRosetta's": saved(np.savez, dist=distogram(far=36)),
    "truncated": saved(np.save, SCORES)[:-8],
    "the limit is 10,000": announced((10**6, 10**6)),
    "limit of 4,000,000,000 bytes": announced((9000, 9000, 37)),
    "text in UTF-16": "1 9 0.5\n".encode("utf-16"),
    "no contacts in any format": ">1abc\nACDEF\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(message):
    with pytest.raises(InputError, match=message):
        read(FAULTS[message])


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr("sitegen.categories.contacts.lists.MOST_PAIRS", 100)
    with pytest.raises(InputError, match="limit of 100 pairs"):
        read(FILES["plain"])


def test_an_array_packed_without_a_bound_is_refused():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("dist.npy", FILES["npy"])
    with pytest.raises(InputError, match="only plain and deflated"):
        read(stream.getvalue())


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Reading `.npy`")
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_a_result_or_our_error(name):
    rng = random.Random(name)
    for _ in range(40):
        content = bytearray(FILES[name])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(min(len(content), rng.choice([20, 200, 10**9])) + 1)
            junk = rng.choice(
                [b"", b"\n", b'"', b",", b" ", b"-", b"e", b"END\n", b"nan", b"inf", b"9" * 30, rng.randbytes(2)]
            )
            content[at : at + rng.choice([0, 1, 2, 30, 10**9])] = junk
        recognises(bytes(content))
        try:
            for prediction in read(bytes(content)):
                pairs = joined(list(prediction.blocks()))
                assert all(((at >= 0) & (at < prediction.length)).all() for at in (pairs.i, pairs.j))
                assert not np.isnan(pairs.score).any()
        except InputError as error:
            assert str(error).startswith("mine")


@pytest.mark.parametrize(
    "text",
    [
        "Conf: 9876\nPred: CCHH\n  AA: MKVL\n   10   20   30   40   50\n\nConf: 98\nPred: HH\n  AA: MK\n   60\n",
        f">1abc\n{SEQUENCE}\n{'H' * SIZE}\n" + f"{'0.333 ' * SIZE}\n" * 3,
        "# PSIPRED VFORMAT\n\n" + "   1 M C   0.999  0.000  0.000\n" * 9,
    ],
    ids=["a ruler", "probabilities of states", "ss2"],
)
def test_predictions_of_secondary_structure_are_not_taken_for_contacts(text):
    assert not recognises(text.encode())
