"""Files that would get a wrong score if they were taken as they stand."""

import io
import re
import zipfile

import numpy as np
import pytest

import sitegen
from categories.contacts.brute_force import distance_matrix, globule, noisy_scores
from categories.contacts.files import list_text, pdb_text, random_sequence

SIZE = 120
RNG = np.random.default_rng(7)
SEQUENCE, POINTS = random_sequence(RNG, SIZE), globule(RNG, SIZE)
DISTANCES, SCORES = distance_matrix(POINTS), noisy_scores(RNG, POINTS, 1)
PAIRS = [(i, j) for i in range(SIZE) for j in range(i + 6, SIZE)]
BEST_FIRST = sorted(PAIRS, key=lambda pair: -SCORES[pair])


@pytest.fixture
def precision(tmp_path):
    (tmp_path / "x.pdb").write_text(pdb_text(SEQUENCE, POINTS))
    (tmp_path / "x.fasta").write_text(f">x\n{SEQUENCE}\n")

    def score(content, name="x.npy"):
        if isinstance(content, np.ndarray):
            np.save(tmp_path / name, content)
        else:
            (tmp_path / name).write_bytes(content)
        options = {"category": "contacts", "sequences": tmp_path / "x.fasta"}
        return sitegen.score_files(tmp_path / "x.pdb", tmp_path / name, **options).per_chain["long_l5"].item()

    return score


@pytest.mark.parametrize("blank", [0, -1, np.inf, np.nan])
def test_distances_with_a_mark_for_far_pairs_rank_nearest_first_or_are_refused(precision, blank):
    assert precision(np.where(DISTANCES < 14, DISTANCES, blank)) == 100
    try:
        only_contacts = precision(np.where(DISTANCES < 8, DISTANCES, blank))
    except sitegen.InputError as error:
        only_contacts = str(error)
    assert only_contacts == 100 or "may be distances" in only_contacts


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(*pair, max(DISTANCES[pair], 3.5) / 10) for pair in PAIRS], "may be distances"),
        ([(*pair, DISTANCES[pair] if DISTANCES[pair] < 15 else 0) for pair in PAIRS], "may be distances"),
        ([(*pair, 1.5 if pair == PAIRS[0] else DISTANCES[pair]) for pair in PAIRS], "may be distances"),
        ([(*pair, rank) for rank, pair in enumerate(BEST_FIRST, 1)], "rather than scores"),
        ([(*pair, rank / len(PAIRS)) for rank, pair in enumerate(BEST_FIRST)], "lowest values first"),
    ],
    ids=["nanometres", "zeros for far pairs", "one clash", "ranks", "p-values"],
)
def test_a_list_whose_lowest_value_is_the_best_is_refused(precision, rows, message):
    with pytest.raises(sitegen.InputError, match=message):
        precision(list_text(rows).encode(), "x.txt")


def test_a_header_says_that_the_highest_is_the_best_in_any_order(precision):
    rows = [(*pair, rank / len(PAIRS)) for rank, pair in enumerate(reversed(BEST_FIRST))]
    assert precision(b"i j score\n" + list_text(rows).encode(), "x.txt") == precision(SCORES) > 90


def test_a_list_that_counts_from_0_is_refused_though_it_holds_no_0(precision):
    # The simulated chain is smooth. In a real one, most contacts are like these: none a position before.
    top = [(i, j, 0.5) for i, j in PAIRS if i > 0 and DISTANCES[i, j] < 8 < DISTANCES[i - 1, j - 1]]
    assert precision(list_text(top).encode(), "x.txt") == 100
    with pytest.raises(sitegen.InputError, match="seem to count from 0"):
        precision(list_text((i - 1, j - 1, score) for i, j, score in top).encode(), "x.txt")


EDGES = [(i, j, 0.5) for i, j in PAIRS if i > 0 and j < SIZE - 1 and DISTANCES[i, j] < 8 < DISTANCES[i - 1, j - 1]]


def test_lists_that_are_too_short_to_tell_alone_are_judged_together(tmp_path):
    def score(shift, count):
        folder = tmp_path / f"{shift}{count}"
        for name in ("natives", "mine"):
            (folder / name).mkdir(parents=True)
        for number in range(count):
            sequence = random_sequence(np.random.default_rng(number), SIZE)
            (folder / f"natives/t{number}.pdb").write_text(pdb_text(sequence, POINTS))
            top = [(i + shift, j + shift, score) for i, j, score in EDGES[number::10][:4]]
            (folder / f"mine/t{number}.txt").write_text(f"{sequence}\n{list_text(top)}")
        return sitegen.score_files(folder / "natives", folder / "mine").per_chain

    assert (len(score(0, 8)), len(score(-1, 1))) == (8, 1)
    with pytest.raises(sitegen.InputError, match="seem to count from 0"):
        score(-1, 8)


def test_ccmpreds_list_is_refused_unless_it_plainly_counts_from_1(precision):
    top = [(i, j, 0.5) for i, j in PAIRS if j < SIZE - 1 and DISTANCES[i, j] < 8 < DISTANCES[i + 1, j + 1]]
    lines = ["#i j confidence\n", *list_text(top).splitlines(keepends=True)]
    with pytest.raises(sitegen.InputError, match="CCMpred's lists, whose positions count from 0"):
        precision("".join(lines[:4]).replace(" ", "\t").encode(), "x.txt")
    assert precision("".join(lines).replace(" ", "\t").encode(), "x.txt") == 100


def test_a_matrix_may_have_a_row_for_each_gap_of_its_query(precision, tmp_path):
    plain = precision(SCORES)
    (tmp_path / "x.fasta").write_text(f">x\n--{SEQUENCE[:50]}-{SEQUENCE[50:]}\n")
    gapped = np.insert(np.insert(SCORES, [0, 0, 50], 1, axis=0), [0, 0, 50], 1, axis=1)
    assert precision(gapped) == precision(SCORES) == plain
    with pytest.raises(sitegen.InputError, match="its sequence has gaps"):
        precision(list_text(EDGES).encode(), "x.txt")


@pytest.mark.parametrize(
    "observed", [100 * POINTS, POINTS / 10, 255 * (DISTANCES < 8).astype(np.uint8)], ids=["pm", "nm", "image"]
)
def test_observed_arrays_must_be_in_angstroms(observed):
    with pytest.raises(sitegen.SitegenError, match="in Å"):
        sitegen.score_contacts(observed, SCORES)


@pytest.mark.parametrize("observed", [POINTS, DISTANCES], ids=["points", "distances"])
def test_a_chain_that_is_wholly_masked_gets_nan_and_its_batch_goes_on(observed):
    mask = np.array([[False], [True]]).repeat(SIZE, axis=1)
    table = sitegen.score_contacts([observed * 0, observed], [SCORES * 0, SCORES], mask=mask)
    assert table["residues"].tolist() == [0, SIZE]
    assert table.iloc[0, 2:].isna().all() and table["long_l5"][1] > 90


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (b"{'descr': ('<f8',), 'fortran_order': False, 'shape': (9, 9)}", "damaged"),
        (b"-" * 9000 + b"1", "its header has 9,001 bytes"),
        (b"-" * 990 + b"1", "damaged"),
    ],
    ids=["type", "long", "deep"],
)
def test_an_arrays_header_cannot_crash_the_reader(precision, header, message):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("dist.npy", b"\x93NUMPY\x02\x00" + len(header).to_bytes(4, "little") + header)
    with pytest.raises(sitegen.InputError, match=message):
        precision(packed.getvalue(), "x.npz")


def test_a_stored_structure_is_not_put_on_the_first_copy_of_a_repeat(tmp_path):
    native, fasta, matrix = tmp_path / "x.pdb", tmp_path / "x.fasta", tmp_path / "x.npy"
    native.write_text(pdb_text(SEQUENCE, POINTS, first_number=SIZE + 1))
    fasta.write_text(f">x\n{SEQUENCE * 2}\n")
    np.save(matrix, np.pad(SCORES, (SIZE, 0)))
    assert sitegen.score_files(native, matrix, sequences=fasta).per_chain["long_l5"].item() > 90
    sitegen.add(tmp_path / "snapshot", native, observed=True, category="contacts")
    with pytest.raises(sitegen.InputError, match="in more than one way"):
        sitegen.add(tmp_path / "snapshot", matrix, method="mine", sequences=fasta)


def test_a_model_of_a_dimer_under_other_letters_gives_its_first_chain(precision):
    first = pdb_text(SEQUENCE, POINTS).replace("END\n", "TER\n")
    second = pdb_text(SEQUENCE, POINTS[::-1] + 99)
    chains = (re.sub("(?m)^(ATOM.{17})A", rf"\1{letter}", text) for text, letter in ((first, "X"), (second, "Y")))
    assert precision("".join(chains).encode(), "model.pdb") == 100


def test_a_model_that_is_mostly_gaps_predicts_the_pairs_that_it_has(precision):
    shown = [*range(20), *range(100, SIZE)]
    contacts = sum(DISTANCES[i, j] <= 8 for i in range(20) for j in range(100, SIZE))
    found = precision(pdb_text(SEQUENCE, POINTS, shown).encode(), "model.pdb")
    assert found == pytest.approx(100 * min(contacts, 24) / 24)
