import csv
import gzip
import json

import numpy as np
import pytest

import sitegen
import support
from categories.contacts import brute_force
from categories.contacts.brute_force import distance_matrix, globule, noisy_scores, pairs_of
from categories.contacts.files import list_text, pdb_text, random_sequence
from sitegen import InputError
from sitegen.categories.contacts.measures import NAMES

RNG = np.random.default_rng(3)
SIZE = 80
SEQUENCE, POINTS = random_sequence(RNG, SIZE), globule(RNG, SIZE)
SCORES = noisy_scores(RNG, POINTS)
PAIRS = pairs_of(SCORES)
SHOWN = [*range(7, 30), *range(39, 75)]  # the structure lacks both ends and a loop


def expected(pairs=PAIRS, shown=SHOWN):
    points = [point if at in shown else None for at, point in enumerate(POINTS)]
    return pytest.approx(brute_force.measures(points, pairs), abs=1e-6, nan_ok=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "native.pdb").write_text(pdb_text(SEQUENCE, POINTS, SHOWN, first_number=101))
    (tmp_path / "whole.pdb").write_text(pdb_text(SEQUENCE, POINTS))
    (tmp_path / "target.fasta").write_text(f">anything\n{SEQUENCE}\n")
    (tmp_path / "mine.rr").write_text(list_text(PAIRS))
    np.save(tmp_path / "mine.npy", SCORES)
    return tmp_path


def scored(*arguments, **options):
    [row] = sitegen.score_files(*arguments, **options).per_chain[NAMES].to_dict("records")
    return row


def test_real_predictions_get_their_expected_scores():
    samples = support.shared("contacts")
    with (samples / "EXPECTED.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 15
    for row in rows:
        sequences = samples / row["sequence"] if row["sequence"] else None
        result = sitegen.score_files(samples / row["native"], samples / row["prediction"], sequences=sequences)
        [found] = result.per_chain.to_dict("records")
        found["long_contacts"] = result.evaluation.scores.contacts[0].sum()
        names = list(row)[3:]
        assert [found[name] for name in names] == pytest.approx([float(row[name]) for name in names], abs=0.01), row


@pytest.mark.parametrize("prediction", ["mine.rr", "mine.npy"])
@pytest.mark.parametrize("seqres", [False, True])
@pytest.mark.parametrize("first_number", [1, -3, 101])
def test_positions_are_placed_through_the_sequence(folder, prediction, seqres, first_number):
    (folder / "native.pdb").write_text(pdb_text(SEQUENCE, POINTS, SHOWN, first_number, seqres=seqres))
    assert scored("native.pdb", prediction, sequences="target.fasta") == expected()


def test_a_missing_loop_counts_in_separation_where_only_the_file_has_the_sequence(folder):
    (folder / "own.rr").write_text(f"{SEQUENCE}\n{list_text(PAIRS)}")
    assert scored("native.pdb", "own.rr") == expected()


@pytest.mark.parametrize("skipped", [0, 4, 12])
def test_a_structure_whose_numbers_misstate_a_missing_loop_needs_its_sequence(folder, skipped):
    lines = pdb_text(SEQUENCE, POINTS, SHOWN).splitlines()[:-1]
    numbers = {at + 1: at + 1 if at < 30 else at - 8 + skipped for at in SHOWN}
    renumbered = [f"{line[:22]}{numbers[int(line[22:26])]:4}{line[26:]}\n" for line in lines]
    (folder / "native.pdb").write_text("".join(renumbered))
    (folder / "own.rr").write_text(f"{SEQUENCE}\n{list_text(PAIRS)}")
    with pytest.raises(InputError, match="--sequences"):
        scored("native.pdb", "own.rr")
    assert scored("native.pdb", "own.rr", sequences="target.fasta") == expected()


def test_letters_beside_the_positions_place_a_domain_that_is_numbered_as_in_its_protein(folder):
    pairs = [(i, j, score) for i, j, score in PAIRS if {i, j} <= set(range(12, 70)) - {20, 50}]
    rows = [f"{i + 301},{SEQUENCE[i]},{j + 301},{SEQUENCE[j]},{score}\n" for i, j, score in pairs]
    (folder / "couplings.csv").write_text("i,A_i,j,A_j,cn\n" + "".join(rows))
    assert scored("native.pdb", "couplings.csv") == expected(pairs)
    result = sitegen.score_files("native.pdb", "couplings.csv", sequences="target.fasta")
    assert result.per_chain[NAMES].to_dict("records") == [expected(pairs)]
    assert any("10 residues of native_A were not predicted" in note for note in result.report.notes)


@pytest.mark.parametrize("prediction", ["mine.rr", "mine.npy"])
def test_with_no_sequence_only_a_prediction_of_the_chains_own_length_is_taken(folder, prediction):
    assert scored("whole.pdb", prediction) == expected(shown=range(SIZE))
    with pytest.raises(InputError, match="--sequences"):
        scored("native.pdb", prediction)


def test_the_top_of_a_list_does_not_show_its_length(folder):
    (folder / "top.rr").write_text(list_text([(0, SIZE - 1, 1), *sorted(PAIRS, key=lambda pair: -pair[2])[:800]]))
    with pytest.raises(InputError, match=r"(?s)may be shifted.*--sequences"):
        scored("whole.pdb", "top.rr")


@pytest.mark.parametrize(
    ("sequence", "prediction", "message"),
    [
        (SEQUENCE[:-1], "mine.rr", "line 79: position 80 is past the end of its sequence"),
        (SEQUENCE[1:], "mine.npy", "matrix is for 80 residues, but its sequence has 79"),
        ("M" + SEQUENCE, "mine.npy", "matrix is for 80 residues, but its sequence has 81"),
        (SEQUENCE[::-1], "mine.npy", "its sequence is not that of"),
        (SEQUENCE * 2, "mine.rr", "more than one way"),
    ],
)
def test_a_sequence_that_does_not_fit_is_refused(folder, sequence, prediction, message):
    (folder / "target.fasta").write_text(f">anything\n{sequence}\n")
    with pytest.raises(InputError, match=message):
        scored("native.pdb", prediction, sequences="target.fasta")


def test_a_file_named_for_another_entry_is_not_given_to_the_only_chain(folder):
    (folder / "whole.pdb").rename("1abc.pdb")
    (folder / "mine.npy").rename("2xyz.npy")
    with pytest.raises(InputError, match="matches no observed chain"):
        scored("1abc.pdb", "2xyz.npy")


def test_a_structure_of_alpha_carbons_is_refused(folder):
    (folder / "trace.pdb").write_text(pdb_text(SEQUENCE, POINTS, atoms=["CA"]))
    with pytest.raises(InputError, match="with its backbone"):
        scored("trace.pdb", "mine.npy")


@pytest.mark.parametrize("atoms", [["CA"], ["N", "CA", "C", "O", "CB"]])
def test_a_model_predicts_its_nearest_pairs(folder, atoms):
    points = (POINTS + np.cumsum(np.random.default_rng(0).normal(0, 0.1, POINTS.shape), axis=0)).round(3)
    (folder / "model.pdb").write_text(pdb_text(SEQUENCE, points, range(15, SIZE), first_number=40, atoms=atoms))
    pairs = [pair for pair in pairs_of(-distance_matrix(points)) if pair[0] >= 15]
    assert scored("native.pdb", "model.pdb", category="contacts") == expected(pairs)


def test_the_command_ranks_folders_of_files(simulated):
    done = support.sitegen(
        "score", "natives", "weak", "sharp", "--sequences", "all.fasta", "--format=json", cwd=simulated
    )
    assert done.returncode == 0, done.stderr
    assert [(row["rank"], row["method"], row["chains"]) for row in json.loads(done.stdout)] == [
        (1, "sharp", 32),
        (2, "weak", 32),
    ]


def add(*files, **options):
    return sitegen.add("snapshot", files, sequences="target.fasta", **options)


def stored_scores():
    return sitegen.chain_scores("snapshot", category="contacts")[NAMES].to_dict("records")


def test_add_keeps_just_what_the_measures_use_even_among_scores_that_round_alike(folder):
    close = [(i, j, 0.5 + score * 1e-9) for i, j, score in PAIRS]
    (folder / "mine.rr").write_text(list_text(close))
    add("native.pdb", observed=True, category="contacts")
    add("mine.rr", method="mine")
    table = folder / "snapshot/contacts/mine.tsv"
    assert table.read_text().count("\n") == 1 + 3 * len(SHOWN)
    assert stored_scores() == [expected(close)]
    before = table.read_bytes()
    add("mine.rr", method="mine")
    assert table.read_bytes() == before
    np.save("other.npy", -SCORES)
    with pytest.raises(InputError, match="--replace"):
        add("other.npy", method="mine")


@pytest.mark.parametrize(
    "spelled",
    [str, lambda text: "Mine\n" + text.upper().replace("WHOLE", "whole").replace("\t", ";").replace(".", ",")],
    ids=["plainly", "by a spreadsheet"],
)
@pytest.mark.parametrize("suffix", [".tsv", ".tsv.gz"])
def test_a_table_may_be_written_by_hand(folder, spelled, suffix):
    add("whole.pdb", observed=True, category="contacts")
    add("mine.npy", method="mine")
    (folder / "snapshot/contacts/mine.tsv").unlink()
    pairs = [(j, i, round(score, 2)) for i, j, score in PAIRS] + [(i, j, 1 - score) for i, j, score in PAIRS]
    text = "chain\ti\tj\tscore\n" + "".join(f"whole_A\t{i + 1}\t{j + 1}\t{score}\n" for i, j, score in pairs)

    def write(text):
        content = spelled(text).encode()
        (folder / f"snapshot/contacts/mine{suffix}").write_bytes(gzip.compress(content) if "gz" in suffix else content)

    write(text)
    assert stored_scores() == [expected(pairs, range(SIZE))]
    for row in ("whole_A\t0\t9\t1", "whole_A\t9\t81\t1", "whole_A\t9\t9\t1", "other\t1\t9\t1", "whole_A\t1\t9\tinf"):
        write(f"{text}{row}\n")
        with pytest.raises(InputError, match=r"line 632\d: the pair"):
            stored_scores()


def test_files_find_their_structures_by_name(folder):
    (folder / "natives").mkdir()
    (folder / "mine").mkdir()
    for name, shown in (("T1-D1", range(40)), ("T1-D2", range(40, SIZE)), ("1abc", SHOWN), ("2xyz_cut", SHOWN)):
        (folder / f"natives/{name}.pdb").write_text(pdb_text(SEQUENCE, POINTS, shown))
    for name in ("T1.ccmpred", "1abc.ccmpred", "2xyz_cut"):
        np.save(folder / f"mine/{name}.npy", -SCORES if name == "2xyz_cut" else SCORES)
    (folder / "all.fasta").write_text("".join(f">{name}\n{SEQUENCE}\n" for name in ("T1", "1abc", "2xyz_cut")))
    table = sitegen.score_files("natives", "mine", sequences="all.fasta").per_chain.set_index("chain")[NAMES]
    assert table.loc["1abc_A"].to_dict() == expected()
    assert table.loc["2xyz_cut_A"].to_dict() == expected(pairs_of(-SCORES))
    assert table.loc["T1-D2_A"].to_dict() == expected(shown=range(40, SIZE))
    assert len(table) == 4


def test_a_file_that_does_not_fit_the_chain_of_its_name_goes_to_no_other(folder):
    (folder / "mine.pdb").write_text(pdb_text(SEQUENCE[::-1], POINTS))
    with pytest.raises(InputError, match="its sequence is not that of mine_A"):
        scored(["whole.pdb", "mine.pdb"], "mine.npy", sequences="target.fasta")


@pytest.mark.parametrize("predicted", [SHOWN, list(range(12, 66)), list(range(45, SIZE))], ids=["seen", "part", "end"])
def test_the_predicted_sequence_changes_neither_l_nor_separations(folder, predicted):
    (folder / "target.fasta").write_text(">native\n" + "".join(SEQUENCE[at] for at in predicted))
    np.save("mine.npy", SCORES[np.ix_(predicted, predicted)])
    pairs = [(i, j, score) for i, j, score in PAIRS if i in predicted and j in predicted]
    assert scored("native.pdb", "mine.npy", sequences="target.fasta") == expected(pairs)


def test_a_few_letters_need_the_sequence(folder):
    pairs = sorted(PAIRS, key=lambda pair: -pair[2])[:12]
    (folder / "few.txt").write_text(
        "".join(f"{i + 1} {SEQUENCE[i]} {j + 1} {SEQUENCE[j]} 0 {p}\n" for i, j, p in pairs)
    )
    with pytest.raises(InputError, match="--sequences"):
        scored("native.pdb", "few.txt")
    assert scored("native.pdb", "few.txt", sequences="target.fasta") == expected(pairs)
