"""Models as arrays, against plain implementations and against biotite."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from categories.models.plain_models import by_name, disturbed, lddt, made_up, superposition_scores
from categories.models.plain_models import clashing as plain_clashing
from sitegen import SitegenError, residue_lddt, score_models
from sitegen.categories.models.arrays import ATOM37
from sitegen.categories.models.atoms import Chain, atom_names
from sitegen.categories.models.clashes import clashing
from sitegen.categories.models.confidence import areas_under_roc
from sitegen.categories.models.lddt import DistanceTest

SEQUENCE, STRUCTURE = made_up(50, 0)
MODEL = disturbed(STRUCTURE, 1)
TRACE, MODEL_TRACE = STRUCTURE[:, 1], MODEL[:, 1]


def row(*arrays, **options):
    return score_models(*arrays, **options).iloc[0].to_dict()


@pytest.mark.parametrize("seed", range(12))
def test_every_measure_agrees_with_its_definition(seed):
    random = np.random.default_rng(seed)
    length = int(random.integers(8, 60))
    sequence, structure = made_up(length, seed)
    model = disturbed(structure, seed, noise=random.choice([0.3, 1, 4]))
    seen, built = random.random((2, length, 14)) > 0.1
    seen &= seen[:, 1:2]
    options = {"mask": seen, "predicted_mask": built, "atoms": "atom14", "sequence": sequence}
    scores = row(structure, model, **options)

    observed = by_name(sequence, np.where(seen[..., None], structure, np.nan))
    predicted = by_name(sequence, np.where(built[..., None], model, np.nan))
    pooled, each = lddt(sequence, observed, predicted)
    assert scores["lddt"] == pytest.approx(pooled, abs=0.005)
    assert residue_lddt(structure, model, **options) == pytest.approx(each, abs=0.1, nan_ok=True)
    alphas = {key: point for key, point in observed.items() if key[1] == "CA"}
    assert scores["lddt_ca"] == pytest.approx(lddt(sequence, alphas, predicted)[0])
    judged = {key: point for key, point in predicted.items() if seen[key[0], 1]}
    assert scores["clashing"] == pytest.approx(plain_clashing(sequence, judged, [0] * length))
    common = seen[:, 1] & built[:, 1]
    expected = superposition_scores(structure[common, 1], model[common, 1], seen[:, 1].sum())
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-8)


def test_lddt_agrees_with_biotite_on_a_chain_too_large_for_all_atoms_to_be_neighbours():
    import biotite.structure as biotite

    _, structure = made_up(400, 3)
    structure = structure[:, :4] + np.arange(400)[:, None, None] * [0.3, 0, 0]
    model = disturbed(structure, 4)
    reference = biotite.AtomArray(1600)
    reference.coord, reference.res_id = structure.reshape(-1, 3), np.repeat(np.arange(400), 4)
    theirs = biotite.lddt(reference, model.reshape(-1, 3), aggregation="residue")
    assert residue_lddt(structure, model, atoms="N CA C O") == pytest.approx(100 * theirs, abs=0.1)


def as_block(sequence, positions):
    return Chain(np.frombuffer(sequence.encode(), np.uint8), positions)


@pytest.mark.parametrize("seed", range(3))
def test_lddt_between_groups_chooses_the_symmetric_names_on_those_pairs(seed):
    sequence, structure = made_up(45, seed)
    model, groups = disturbed(structure, seed), np.arange(45) // 16
    block = as_block(sequence, structure)
    distances = DistanceTest(block, block.present, groups).of(as_block(sequence, model))
    pooled, each = lddt(sequence, by_name(sequence, structure), by_name(sequence, model), groups)
    assert distances.pooled == pytest.approx(pooled, abs=0.005)
    assert distances.by_residue == pytest.approx(each, abs=0.1, nan_ok=True)


@pytest.mark.parametrize("seed", range(4))
def test_clashes_are_found_wherever_the_residues_lie(seed):
    random = np.random.default_rng(seed)
    sequence, structure = made_up(200, seed)
    model = structure - structure[:, 1:2] + random.uniform(-25, 25, (200, 1, 3)) * [1, 2, 0.7]
    chains = np.arange(200) // 70
    expected = plain_clashing(sequence, by_name(sequence, model), chains)
    assert 5 < expected < 95
    assert clashing(as_block(sequence, model), chains) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("one", "other", "distance", "chains", "expected"),
    [
        ("C", "N", 1.33, [0, 0], 0),
        ("C", "N", 1.33, [0, 1], 100),
        ("N", "C", 1.33, [0, 0], 100),
        ("SG", "SG", 1.04, [0, 1], 0),
        ("SG", "SG", 1.02, [0, 0], 100),
        ("SG", "O", 1.81, [0, 0], 100),
        ("SG", "O", 1.83, [0, 0], 0),
    ],
)
def test_only_the_peptide_bond_and_disulphides_are_no_clash(one, other, distance, chains, expected):
    model = np.full((2, 14, 3), np.nan)
    model[0, atom_names("C").index(one)], model[1, atom_names("C").index(other)] = (0, 0, 0), (distance, 0, 0)
    assert clashing(as_block("CC", model), np.array(chains)) == expected


def test_a_mirror_image_keeps_its_distances_but_cannot_be_superposed():
    scores = row(TRACE, TRACE * [-1, 1, 1])
    assert scores["lddt"] == 100
    assert scores["tm"] < 0.5 and scores["rmsd"] > 3


def test_the_names_of_symmetric_atoms_do_not_matter_but_others_do():
    sequence = "DERLVFY" * 3 + "NQH"
    structure = np.nan_to_num(made_up(24, 5)[1], nan=20) + np.random.default_rng(0).normal(size=(24, 14, 3)) * 0.4
    model = structure.copy()
    for residue, letter in enumerate(sequence[:21]):
        last = len(atom_names(letter))
        for first in (6, 8) if letter in "FY" else (last - 2,):
            model[residue, [first, first + 1]] = model[residue, [first + 1, first]]
    assert row(structure, model, atoms="atom14", sequence=sequence)["lddt"] == 100
    model[21, [6, 7]] = model[21, [7, 6]]
    assert row(structure, model, atoms="atom14", sequence=sequence)["lddt"] < 100


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 20])
def test_a_perfect_fragment_earns_its_share_even_on_a_straight_line(count):
    for trace in (TRACE, np.arange(50)[:, None] * [3.8, 0, 0]):
        scores = row(trace, trace[:, [1, 2, 0]] + 7, predicted_mask=np.arange(50) < count)
        assert scores["rmsd"] == pytest.approx(0, abs=1e-3)
        assert [scores["tm"], scores["gdt_ha"], scores["coverage"]] == pytest.approx([count / 50, 2 * count, 2 * count])


def test_empty_collapsed_and_exploded_models_get_low_scores():
    empty = row(TRACE, MODEL_TRACE, predicted_mask=np.zeros(50))
    assert np.isnan(empty.pop("rmsd")) and np.isnan(empty.pop("clashing"))
    assert empty.pop("residues") == 50 and set(empty.values()) == {0}
    for model in (np.zeros((50, 3)), MODEL_TRACE * 900):
        assert 0 <= row(TRACE, model)["tm"] < 0.3


def test_every_way_to_give_a_batch_gives_the_same():
    short, short_model = TRACE[:30], MODEL_TRACE[:30]
    expected = [row(TRACE, MODEL_TRACE), row(short, short_model)]
    mask = np.arange(50) < [[50], [30]]
    padded = np.where(mask[..., None], TRACE, 0)
    models = np.where(mask[..., None], MODEL_TRACE, 0)
    for table in (
        score_models([TRACE, short], [MODEL_TRACE, short_model]),
        score_models(padded, models, mask=mask),
        score_models(padded.tolist(), models.tolist(), mask=mask.astype(float)),
        score_models(np.where(mask[..., None], TRACE, np.nan), models),
        score_models(np.where(mask[..., None], TRACE, np.nan), np.where(mask[..., None], MODEL_TRACE, np.nan)),
        score_models(np.ma.masked_equal(padded, 0), models),
    ):
        assert table.to_dict("records") == expected
    assert score_models(TRACE, [MODEL_TRACE, TRACE])["tm"].tolist() == pytest.approx([expected[0]["tm"], 1])
    each = residue_lddt([TRACE, short], [MODEL_TRACE, short_model])
    assert np.array_equal(np.isnan(each), ~mask)


def test_samples_of_a_padded_batch_with_aatype_and_an_item_that_is_all_padding():
    aatype = np.array([["ARNDCQEGHILKMFPSTWYV".index(letter) for letter in SEQUENCE]] * 3)
    mask = np.arange(50) < [[50], [0], [30]]
    observed = np.where(mask[..., None, None], np.nan_to_num(STRUCTURE), 0)
    samples = [MODEL, disturbed(STRUCTURE, 2)]
    predicted = np.where(mask[:, None, :, None, None], np.nan_to_num(samples), 0)
    options = {"atoms": "atom14", "sequence": aatype, "mask": mask}
    table = score_models(observed, predicted, **options)
    for sample, model in enumerate(samples):
        for item, length in ((0, 50), (2, 30)):
            alone = row(STRUCTURE[:length], model[:length], atoms="atom14", sequence=SEQUENCE[:length])
            assert table.loc[item, sample].to_dict() == alone
    assert table.loc[1].drop(columns="residues").isna().all(axis=None) and not table.loc[1, "residues"].any()
    for same in (
        score_models(observed[:, None], predicted, predicted_mask=mask, **options),
        score_models(observed[:, None].repeat(2, axis=1), predicted, **options),
        score_models(list(observed), list(predicted), **options | {"sequence": aatype.tolist()}),
        score_models(observed, predicted, **options | {"sequence": aatype[0]}),
    ):
        assert same.equals(table)
    each = residue_lddt(observed, predicted, **options)
    assert np.array_equal(np.isnan(each), ~np.stack([mask, mask], axis=1))


def test_a_network_that_has_learnt_nothing_is_not_taken_for_another_unit():
    random = np.random.default_rng(0)
    models = [random.normal(size=(50, 3)) * size for size in np.geomspace(0.01, 500, 200)]
    assert score_models(TRACE, models)["lddt"].max() < 50


def test_atom37_gives_what_atom14_gives():
    def spread(positions):
        wide = np.zeros((50, 37, 3))
        for (residue, name), point in by_name(SEQUENCE, positions).items():
            wide[residue, ATOM37.split().index(name)] = point
        return wide

    narrow = row(STRUCTURE, MODEL, atoms="atom14", sequence=SEQUENCE)
    assert row(spread(STRUCTURE), spread(MODEL), atoms="atom37", sequence=SEQUENCE) == narrow


def test_the_digits_do_not_depend_on_the_number_of_threads(monkeypatch):
    models = [disturbed(STRUCTURE, seed) for seed in range(24)]
    tables = []
    for threads in (1, 2, 7):
        monkeypatch.setattr(sys.modules[score_models.__module__], "usable_cores", lambda threads=threads: threads)
        tables.append(score_models(STRUCTURE, models, atoms="atom14", sequence=SEQUENCE).to_numpy().tobytes())
    assert len(set(tables)) == 1


@pytest.mark.parametrize(
    ("observed", "predicted", "options", "message"),
    [
        (TRACE, np.where(np.arange(50)[:, None] == 7, np.nan, TRACE), {}, "NaN.* in row 7"),
        (TRACE, TRACE[:40], {}, "has 40 residues and its structure 50"),
        (TRACE / 10, TRACE / 10, {}, "Give coordinates in Å"),
        (TRACE, TRACE / 10, {}, "Model 0 seems to be in nanometres"),
        (TRACE, [TRACE, TRACE * 100], {}, "Model 1 seems to be in picometres"),
        (STRUCTURE, MODEL, {"atoms": "atom14", "sequence": np.arange(50)}, "AlphaFold's aatype"),
        (STRUCTURE, MODEL, {"atoms": "atom14", "sequence": 7}, "AlphaFold's aatype"),
        ([TRACE] * 3, np.array([[TRACE] * 3] * 2), {}, "3 structures and 2 × 3 models"),
        (STRUCTURE[:, :4], MODEL[:, :4], {}, "name them with `atoms`"),
        (STRUCTURE, MODEL, {"atoms": "atom14"}, "need `sequence`"),
        (STRUCTURE, MODEL, {"atoms": "atom14", "sequence": "ACD"}, "its sequence 3"),
        (STRUCTURE, MODEL, {"atoms": "atom37", "sequence": SEQUENCE}, r"not \(residues, 37, 3\)"),
        (TRACE, TRACE, {"atoms": ["N"]}, "with CA among them"),
        (np.vstack([TRACE, np.zeros((4, 3))]), np.zeros((54, 3)), {}, "padding, give `mask`"),
        (TRACE, TRACE, {"mask": np.zeros(50)}, "no observed Cα"),
        (TRACE, TRACE, {"mask": np.arange(50)}, "true or false"),
        ([TRACE, TRACE], [TRACE] * 3, {}, "2 structures and 3 models"),
        ("1abc.pdb", TRACE, {}, "not an array of numbers"),
    ],
)
def test_arrays_that_would_give_a_wrong_number_are_refused(observed, predicted, options, message):
    with pytest.raises(SitegenError, match=message):
        score_models(observed, predicted, **options)


def test_the_area_under_the_curve_is_mann_and_whitneys_statistic():
    random = np.random.default_rng(0)
    true = random.integers(0, 101, 500).astype(float)
    confidence = (true + random.normal(size=500) * 30).round(-1)
    lengths = np.array([100, 0, 150, 250])
    runs = np.repeat(np.arange(4), lengths)

    def area(chosen):
        right, wrong = confidence[chosen & (true >= 60)], confidence[chosen & (true < 60)]
        return mannwhitneyu(right, wrong)[0] / len(right) / len(wrong) if chosen.any() else np.nan

    areas = partial(areas_under_roc, confidence, true, lengths)
    assert areas() == pytest.approx([area(runs == run) for run in range(4)], nan_ok=True)
    assert areas(cumulative=True) == pytest.approx([area(runs <= run) for run in range(4)])
    assert np.isnan(areas_under_roc(confidence, np.full(500, 80.0), lengths)).all()


def test_what_was_compiled_is_kept_for_the_next_process():
    row(TRACE, MODEL_TRACE)
    script = (
        "import sitegen; t = [[3.8 * i, 1, 1] for i in range(9)]; sitegen.score_models(t, t)\n"
        "from sitegen.categories.models.superposition import _search\n"
        "print(len(_search.stats.cache_hits), len(_search.stats.cache_misses))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1 0\n"
