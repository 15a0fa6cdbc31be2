"""Models from files, through `score` and `add`."""

import gzip
import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import gemmi
import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import sitegen
import support
from categories.models.files import atom_lines, expected_rows, write
from categories.models.plain_models import disturbed, made_up
from pages import Page
from sitegen.categories import evaluate
from sitegen.categories.models import comparison
from sitegen.snapshot.kinds import COORDINATES

SEQUENCE, STRUCTURE = made_up(70, 0)
OTHER_SEQUENCE, OTHER = made_up(30, 1)
MODEL, OTHER_MODEL = disturbed(STRUCTURE, 2), disturbed(OTHER, 3)
MEASURES = ["lddt", "lddt_ca", "tm", "gdt_ts", "gdt_ha", "maxsub", "equivalent", "rmsd", "coverage"]
TOLERANCES = {"residues": 0, "coverage": 0.01, "rmsd": 0.002, "tm": 0.002, "maxsub": 0.002}
TOLERANCES |= {"gdt_ts": 0.5, "gdt_ha": 0.5, "lddt": 0.1, "lddt_ca": 0.1}


def expected(model=MODEL, structure=STRUCTURE, sequence=SEQUENCE):
    options = {"predicted_mask": ~np.isnan(model[..., 0]), "atoms": "atom14", "sequence": sequence}
    return pytest.approx(sitegen.score_models(structure, model, **options)[MEASURES].iloc[0].tolist())


def scored(folder, models, natives=None, **options):
    write(folder / "natives", natives or {"1abc.pdb": atom_lines(SEQUENCE, STRUCTURE)})
    write(folder / "mine", models)
    scores = sitegen.score_files(folder / "natives", folder / "mine", category="modelling", **options)
    return {row["chain"]: [row[name] for name in MEASURES] for row in scores.per_chain.to_dict("records")}


def without(positions, residues=(), atoms=()):
    positions = positions.copy()
    positions[list(residues)] = np.nan
    positions[:, list(atoms)] = np.nan
    return positions


def as_mmcif(text):
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


def test_the_real_pairs_get_the_scores_of_tmscore_and_openstructure():
    rows = list(expected_rows(support.shared("models")))
    assert len(rows) == 20
    for row in rows:
        table = sitegen.score_files(row["native"], row["model"], category="modelling").per_chain
        ours = table.set_index("chain").loc[f"native_{row['native_chain']}"]
        for name, tolerance in TOLERANCES.items():
            assert ours[name] == pytest.approx(float(row[name]), abs=tolerance), (row["name"], name)


@pytest.mark.parametrize(("length", "noise"), [(12, 1), (45, 0.5), (120, 3), (300, 1.5)])
def test_the_search_gives_the_digits_that_tmscore_prints(tmp_path, length, noise):
    support.needs("TMscore")
    sequence, structure = made_up(length, length)
    model = without(disturbed(structure, length, noise), range(length // 8))
    ours = scored(tmp_path, {"T.pdb": atom_lines(sequence, model)}, {"T.pdb": atom_lines(sequence, structure)})["T_A"]
    done = subprocess.run(["TMscore", "mine/T.pdb", "natives/T.pdb"], cwd=tmp_path, capture_output=True, text=True)
    for name, label, unit in (
        ("tm", "TM", 1),
        ("maxsub", "MaxSub", 1),
        ("gdt_ts", "GDT-TS", 100),
        ("gdt_ha", "GDT-HA", 100),
    ):
        printed = float(re.search(rf"{label}-score *= *([0-9.]+)", done.stdout)[1])
        assert ours[MEASURES.index(name)] / unit == pytest.approx(printed, abs=1e-4)


PLAIN = atom_lines(SEQUENCE, MODEL)
DECOY = atom_lines(SEQUENCE, STRUCTURE)
SPELLINGS = {
    "other numbers and letter": {"1abc.pdb": atom_lines(SEQUENCE, MODEL, "X", first=-5)},
    "no name in common": {"prediction.pdb.gz": gzip.compress(PLAIN.encode())},
    "mmCIF": {"1abc.cif": as_mmcif(PLAIN)},
    "several models": {"1abc.pdb": f"MODEL        1\n{PLAIN}ENDMDL\nMODEL        2\n{DECOY}ENDMDL\n"},
    "CASP": {"answer": f"PFRMAT TS\nTARGET 1abc\nMODEL 2\nPARENT N/A\n{DECOY}TER\nEND\nMODEL 1\n{PLAIN}TER\nEND\n"},
    "after another protein": {"1abc.pdb": atom_lines(OTHER_SEQUENCE, OTHER) + atom_lines(SEQUENCE, MODEL, "B")},
    "AlphaFold": {"1abc/ranked_0.pdb": PLAIN, "1abc/ranked_1.pdb": DECOY, "1abc/features.pkl": b"\x80\x04\0"},
    "Boltz": {"1abc/1abc_model_0.cif": as_mmcif(PLAIN), "1abc/1abc_model_1.cif": as_mmcif(DECOY)},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_model_scores_the_same_however_it_is_written_and_a_better_second_one_never_counts(tmp_path, spelling):
    assert scored(tmp_path, SPELLINGS[spelling]) == {"1abc_A": expected()}


def test_colabfolds_archive_gives_its_first_model_and_not_its_template(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("job/job_env/templates_101/1abc.cif", as_mmcif(DECOY))
        archive.writestr("job/job_unrelaxed_rank_002_alphafold2_ptm_model_1_seed_000.pdb", DECOY)
        archive.writestr("job/job_unrelaxed_rank_001_alphafold2_ptm_model_3_seed_000.pdb", PLAIN)
        archive.writestr("job/job_pae.png", b"\x89PNG\0")
    assert scored(tmp_path, {"job.result.zip": packed.getvalue()}) == {"1abc_A": expected()}


@pytest.mark.parametrize("name", ["1abc.pdb", "threaded.pdb"])
def test_a_partial_trace_as_threading_programs_write_it(tmp_path, name):
    trace = without(MODEL, [*range(9), *range(30, 41)], [0, *range(2, 14)])
    lines = "".join(f"{line[:54]}  17 LYS\n" for line in atom_lines(SEQUENCE, trace).splitlines())
    assert scored(tmp_path, {name: f"50 12.3 1 9xyzA\n{lines}TER\n"}) == {"1abc_A": expected(trace)}


def test_what_the_structure_lacks_is_ignored(tmp_path):
    structure = without(STRUCTURE, [0, 1, *range(20, 26)])
    natives = {"1abc.pdb": atom_lines(SEQUENCE, structure, first=101)}
    assert scored(tmp_path, {"1abc.pdb": PLAIN}, natives) == {"1abc_A": expected(structure=structure)}


def test_where_the_amino_acids_differ_only_the_backbone_counts(tmp_path):
    at = SEQUENCE.index("W")
    bare = STRUCTURE.copy()
    bare[at, 4:] = np.nan
    mutant = atom_lines(f"{SEQUENCE[:at]}A{SEQUENCE[at + 1 :]}", MODEL)
    assert scored(tmp_path, {"1abc.pdb": mutant}) == {"1abc_A": expected(structure=bare)}


def test_the_chains_of_a_complex_are_matched_by_sequence_then_by_name(tmp_path):
    second = disturbed(STRUCTURE, 9, noise=0.2)
    native = DECOY + atom_lines(SEQUENCE, STRUCTURE + 60, "B") + atom_lines(OTHER_SEQUENCE, OTHER - 60, "C")
    model = atom_lines(OTHER_SEQUENCE, OTHER_MODEL, "D") + atom_lines(SEQUENCE, second, "B") + PLAIN
    assert scored(tmp_path, {"1abc.pdb": model}, {"1abc.pdb": native}) == {
        "1abc_A": expected(),
        "1abc_B": expected(second),
        "1abc_C": expected(OTHER_MODEL, OTHER, OTHER_SEQUENCE),
    }


@pytest.mark.parametrize(
    ("names", "taken"), [("BC", (0, 1)), ("XY", (0, 1)), ("BA", (1, 0)), ("CBA", (2, 1)), ("B", (0, 0))]
)
def test_copies_are_paired_by_name_or_else_in_order(tmp_path, names, taken):
    copies = [disturbed(STRUCTURE, seed, noise=0.3 * seed) for seed in (1, 2, 3)]
    native = DECOY + atom_lines(SEQUENCE, STRUCTURE + 60, "B")
    model = "".join(atom_lines(SEQUENCE, copy, name) for copy, name in zip(copies, names, strict=False))
    assert scored(tmp_path, {"1abc.pdb": model}, {"1abc.pdb": native}) == {
        "1abc_A": expected(copies[taken[0]]),
        "1abc_B": expected(copies[taken[1]]),
    }


def test_copies_of_different_extent_are_each_scored_once(tmp_path):
    native = atom_lines(SEQUENCE, STRUCTURE, "A") + atom_lines(SEQUENCE, STRUCTURE + 60, "B")
    model = atom_lines(SEQUENCE, MODEL, "B") + atom_lines(SEQUENCE[:-3], STRUCTURE[:-3], "C")
    scores = scored(tmp_path, {"1abc.pdb": model}, {"1abc.pdb": native})
    assert scores["1abc_A"] == expected()
    assert scores["1abc_B"] == expected(without(STRUCTURE, [67, 68, 69]))


def test_a_file_in_nanometres_is_refused(tmp_path):
    with pytest.raises(sitegen.SitegenError, match="seems to be in nanometres"):
        scored(tmp_path, {"1abc.pdb": atom_lines(SEQUENCE, STRUCTURE / 10)}, {"1abc.pdb": PLAIN})


@pytest.mark.parametrize(
    ("native", "models", "lddt"),
    [
        ("protenix/5sbj-assembly1.cif", "protenix/output", [75.0]),
        ("chai/6BJ9.cif.gz", "chai/chai1_6BJ9.tar.gz", [97.02, 97.10]),
    ],
)
def test_real_folders_give_the_model_that_their_program_ranks_first(native, models, lddt):
    folder = support.shared("outputs")
    scores = sitegen.score_files(folder / native, folder / models).per_chain
    assert scores["lddt"].tolist()[: len(lddt)] == pytest.approx(lddt, abs=0.05)


def test_a_model_named_for_one_copy_serves_the_copy_that_is_ranked(tmp_path):
    native = atom_lines(SEQUENCE, without(STRUCTURE, [0, 1, 2])) + atom_lines(SEQUENCE, STRUCTURE + 60, "B")
    assert scored(tmp_path, {"1abc_A.pdb": PLAIN}, {"1abc.pdb": native})["1abc_B"] == expected()


def test_one_model_serves_each_domain_that_was_cut_from_its_target(tmp_path):
    parts = {"T1-D1": slice(0, 48), "T1-D2": slice(48, 70)}
    natives = {f"{name}.pdb": atom_lines(SEQUENCE[part], STRUCTURE[part]) for name, part in parts.items()}
    assert scored(tmp_path, {"T1TS001_1": PLAIN}, natives) == {
        f"{name}_A": expected(MODEL[part], STRUCTURE[part], SEQUENCE[part]) for name, part in parts.items()
    }


def test_files_of_one_name_belong_together_even_where_targets_share_a_sequence(tmp_path):
    natives = {"1abc_open.pdb": DECOY, "1abc_shut.pdb": PLAIN}
    both = scored(tmp_path, natives, natives)
    assert both == {"1abc_open_A": expected(STRUCTURE), "1abc_shut_A": expected(MODEL, MODEL)}


def stating(least, most):
    return atom_lines(SEQUENCE, MODEL, b_factors=np.linspace(least, most, len(SEQUENCE)))


HOMOLOGUE = "".join("G" if at % 5 == 2 else letter for at, letter in enumerate(SEQUENCE))


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ({"1abc.pdb": atom_lines(OTHER_SEQUENCE, OTHER)}, {}, "another protein than 1abc_A"),
        ({"1abc_A.pdb": atom_lines(HOMOLOGUE, MODEL)}, {}, "another protein than 1abc_A"),
        ({"1abc.pdb": PLAIN[:30] + "     nan" + PLAIN[38:]}, {}, r"1abc\.pdb.*(NaN|nan|no valid)"),
        ({"1abc.pdb": "Segmentation fault\n"}, {}, r"1abc\.pdb.*no atoms"),
        ({"one.pdb": PLAIN, "other.pdb": DECOY}, {}, "duplicate"),
        ({"pred.model_idx_0.pdb": PLAIN, "pred.model_idx_1.pdb": DECOY}, {}, "such as scores.model_idx_0.npz"),
        ({"1abc.pdb": PLAIN}, {"confidence": "plddt"}, "are all 0, so they cannot be a pLDDT"),
        ({"1abc.pdb": stating(40, 95)}, {"confidence": "angstrom"}, "typically 67.5, so they cannot be an error in Å"),
        ({"1abc.pdb": stating(0.4, 0.95)}, {"confidence": "angstrom"}, "between 0 and 1, like a pLDDT"),
        ({"1abc.pdb": stating(0.5, 7.5)}, {"confidence": "plddt"}, "typically 4.0, so they cannot be a pLDDT"),
        ({"1abc/ranked_1.pdb": PLAIN, "1abc/ranked_2.pdb": DECOY}, {}, "Add the model that AlphaFold 2 ranks first"),
        ({"1abc.pdb": atom_lines(SEQUENCE, MODEL, b_factors=[140] * 70)}, {"confidence": "plddt"}, "B-factor 140"),
        ({"1abc.pdb": PLAIN}, {"confidence": "percent"}, "plddt or angstrom"),
        ({"1abc.pdb": PLAIN}, {"confidence": {"theirs": "plddt"}}, "theirs"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(tmp_path, models, options, message):
    with pytest.raises(sitegen.SitegenError, match=message):
        scored(tmp_path, models, **options)


@pytest.mark.parametrize(("kind", "factor"), [("plddt", 100), ("plddt", 1), ("angstrom", -10)])
def test_the_confidence_auc_is_pooled_over_the_residues_of_all_chains(tmp_path, kind, factor):
    random, sure, true = np.random.default_rng(0), [], []
    for seed in range(4):
        sequence, structure = made_up(40, seed)
        model = disturbed(structure, seed, noise=0.5 + seed / 3)
        true.append(sitegen.residue_lddt(structure[:, 1], model[:, 1]))
        sure.append(np.clip(true[-1] / 100 + random.normal(size=40) * 0.2, 0, 1).round(2))
        stated = sure[-1] * factor + max(0, -factor)
        write(tmp_path / "natives", {f"T{seed}.pdb": atom_lines(sequence, structure)})
        write(tmp_path / "mine", {f"T{seed}.pdb": atom_lines(sequence, model, b_factors=stated)})
    sure, right = np.concatenate(sure), np.concatenate(true) >= 60
    area = mannwhitneyu(sure[right], sure[~right])[0] / right.sum() / (~right).sum()
    paths = tmp_path / "natives", tmp_path / "mine"
    assert sitegen.score_files(*paths, category="folds", confidence=kind).ranked["confidence_auc"][0] == pytest.approx(
        area
    )
    assert sitegen.score_files(*paths, category="folds").ranked["confidence_auc"].isna().all()


def test_the_command_ranks_by_each_categorys_headline(study):
    paths = [study / name for name in ("natives", "atoms", "trace")]
    for category, order in (("modelling", ["atoms", "trace"]), ("folds", ["trace", "atoms"])):
        done = support.sitegen(
            "score", *paths, "--category", category, "--confidence", "atoms=plddt", "--format", "csv"
        )
        assert done.returncode == 0, done.stderr
        table = pd.read_csv(io.StringIO(done.stdout))
        assert (table["method"].tolist(), table["rank"].tolist()) == (order, [1, 2])
        assert "models by trace lack side chains" in done.stderr
        assert table.set_index("method")["confidence_auc"].notna().to_dict() == {"atoms": True, "trace": False}


def test_stored_models_score_as_their_files_do_and_each_only_once(study, snapshot, monkeypatch):
    direct = sitegen.score_files(study / "natives", study / "atoms", category="modelling", confidence="plddt").per_chain
    calls, compare = [], comparison.Target.compare
    monkeypatch.setattr(comparison.Target, "compare", lambda *pair: calls.append(1) or compare(*pair))
    loaded = sitegen.load(snapshot)
    for category in ("folds", "modelling"):
        stored = sitegen.chain_scores(loaded, category=category).query("method == 'atoms'")
        for name in [*MEASURES, "confidence_auc"]:
            np.testing.assert_array_equal(stored[name], direct[name])
    assert len(calls) == sum(len(method.of(COORDINATES)) for method in loaded.methods.values())


def test_each_category_ranks_its_own_chains_and_shows_only_methods_that_model_those(snapshot):
    folds, modelling = (sitegen.rank(sitegen.load(snapshot), category=name) for name in ("folds", "modelling"))
    assert dict(zip(folds["method"], folds["chains"], strict=True)) == {"trace": 31, "atoms": 31}
    assert dict(zip(modelling["method"], modelling["chains"], strict=True)) == {"atoms": 33, "copier": 33, "trace": 33}


def test_score_says_why_a_method_with_only_the_other_categorys_chains_is_not_shown(study, snapshot):
    scores = sitegen.score_files(snapshot, {"again": study / "copier"}, category="folds")
    assert "again" not in set(scores.summary["method"])
    assert "again is not shown: it has no prediction that counts in the category folds." in scores.report.notes


def test_a_method_with_runs_has_their_mean_scores_and_the_auc_of_all_their_residues(tmp_path):
    snapshot, sure, true = tmp_path / "snapshot", [], []
    write(tmp_path, {"1abc.pdb": DECOY})
    sitegen.add(snapshot, tmp_path / "1abc.pdb", observed=True, category="folds")
    models = [disturbed(STRUCTURE, run, noise=run) for run in (1, 2)]
    for run, model in enumerate(models):
        true.append(sitegen.residue_lddt(STRUCTURE[:, 1], model[:, 1]))
        sure.append(np.random.default_rng(run).integers(20, 60, 70) + true[-1] // 3)
        write(tmp_path, {f"{run}/1abc.pdb": atom_lines(SEQUENCE, model, b_factors=sure[-1])})
        sitegen.add(snapshot, tmp_path / str(run), method="mine", run=str(run), category="folds", confidence="plddt")
    sure, right = np.concatenate(sure), np.concatenate(true) >= 60
    (row,) = sitegen.rank(snapshot, category="folds").to_dict("records")
    assert row["tm"] == pytest.approx(sitegen.score_models(STRUCTURE[:, 1], np.array(models)[:, :, 1])["tm"].mean())
    assert row["confidence_auc"] == pytest.approx(
        mannwhitneyu(sure[right], sure[~right])[0] / right.sum() / (~right).sum()
    )
    assert (sitegen.build(snapshot, site=tmp_path / "site")[0] / "data/folds/calibration_plddt.csv").exists()


@pytest.mark.parametrize(("added_as", "headline"), [("modelling", "lddt"), ("folds", "tm")])
def test_where_novelty_is_unknown_there_is_one_plain_ranking(tmp_path, added_as, headline):
    write(tmp_path, {"1abc.pdb": DECOY, "mine/1abc.pdb": PLAIN})
    snapshot = tmp_path / "snapshot"
    sitegen.add(snapshot, tmp_path / "1abc.pdb", observed=True, category=added_as)
    sitegen.add(snapshot, tmp_path / "mine", method="mine", category=added_as)
    (shown,) = evaluate(sitegen.load(snapshot)).present
    assert (shown.category.title, shown.category.headline.name) == ("3D structure", headline)
    (release,) = sitegen.build(snapshot, site=tmp_path / "site")
    for page in ("index", f"{added_as}/index"):
        text = Page(release / f"{page}.html").text
        assert "3D structure" in text and "no relative's structure" not in text and "given the known" not in text
    for asked in ("folds", "modelling"):
        assert sitegen.rank(snapshot, category=asked)["chains"].tolist() == [1]


def test_chains_of_unknown_novelty_join_one_category_unless_the_seal_says_both(snapshot, tmp_path):
    folder = shutil.copytree(snapshot, tmp_path / snapshot.name)
    chains = pd.read_csv(folder / "chains.tsv", sep="\t", dtype=str)
    chains.loc[:4, "novel"] = ""
    chains.to_csv(folder / "chains.tsv", sep="\t", index=False)
    loaded = sitegen.load(folder)

    def rankings(snapshot):
        return {one.category.title: one.eligible.sum(axis=1).max() for one in evaluate(snapshot).present}

    assert rankings(loaded) == {"Fold recognition": 26, "3D structure": 38}
    sealed = replace(loaded, seal=sitegen.load(support.BUNDLED).seal)
    assert rankings(sealed) == {"Fold recognition": 31, "Comparative modelling": 38}


def test_adding_again_changes_nothing_and_another_model_needs_replace(tmp_path):
    write(tmp_path, {"1abc.pdb": DECOY, "a/1abc.pdb": PLAIN, "b/1abc.pdb": DECOY})
    snapshot = tmp_path / "snapshot"
    sitegen.add(snapshot, tmp_path / "1abc.pdb", observed=True, category="folds")
    for _ in range(2):
        sitegen.add(snapshot, tmp_path / "a", method="mine", category="folds")
    with pytest.raises(sitegen.InputError, match="--replace"):
        sitegen.add(snapshot, tmp_path / "b", method="mine", category="folds")
    assert sitegen.chain_scores(sitegen.load(snapshot), category="folds")[MEASURES].iloc[0].tolist() == expected()
    sitegen.add(snapshot, tmp_path / "b", method="mine", category="folds", replace=True)
    assert sitegen.chain_scores(sitegen.load(snapshot), category="folds")["lddt"].tolist() == [100]
