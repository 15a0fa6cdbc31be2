"""Each program's own first model, in folders laid out as its documentation or source gives them."""

import io
import json
import zipfile

import numpy as np
import pytest

from categories.models.files import write
from sitegen.categories.models.programs import choose_models
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files

TAG = "alphafold2_ptm_model_{}_seed_000"
LAYOUTS = {
    "AlphaFold 2": (
        "T1/ranked_0.pdb",
        "T1/ranked_0.cif T1/ranked_1.pdb T1/ranked_10.pdb T1/relaxed_model_3_pred_0.pdb T1/features.pkl "
        "T1/unrelaxed_model_1_multimer_v3_pred_0.cif T1/ranking_debug.json T1/msas/uniref90_hits.sto T1/1abc.pdb",
    ),
    "MassiveFold": (
        "T1/ranked_0_unrelaxed_model_2_multimer_v2_pred_44.pdb",
        "T1/ranked_1_relaxed_model_2_multimer_v2_pred_27.pdb T1/ranking_debug.json",
    ),
    "MassiveFold on AlphaFold 3": ("T1/ranked_0_af3_seed_7_sample_2_pred_2.cif", "T1/ranked_1_af3_seed_7_sample_0.cif"),
    "AlphaFold 3": (
        "T1/T1_model.cif.zst",
        "T1/seed-1_sample-0/T1_seed-1_sample-0_model.cif.zst T1/seed-1_sample-1/model.cif T1/TERMS_OF_USE.md "
        "T1/T1_ranking_scores.csv T1/seed-1_distogram/T1_seed-1_distogram.npz T1/T1_confidences.json.zst",
    ),
    "AlphaFold 3, one sample": ("T1_20250101_120000/T1_model.cif", "T1_20250101_120000/seed-1_sample-0/model.cif"),
    "AlphaFold Server": (
        "fold_T1/fold_T1_model_0.cif",
        "fold_T1/fold_T1_model_1.cif fold_T1/fold_T1_full_data_0.json "
        "fold_T1/templates/fold_T1_template_hit_0_chains_a.cif",
    ),
    "ColabFold": (
        f"T1_relaxed_rank_001_{TAG.format(4)}.pdb",
        f"T1_unrelaxed_rank_001_{TAG.format(4)}.pdb T1_relaxed_rank_002_{TAG.format(1)}.pdb T1.done.txt log.txt "
        f"T1_unrelaxed_rank_010_{TAG.format(2)}.pdb T1.a3m T1_pae.png cite.bibtex T1_env/templates_101/1abc.cif "
        "T1_all/templates_101/T1.cif T1_all/templates_101/pdb70_cs219",
    ),
    "ColabFold's notebook, beside a job that failed": (
        f"T1/T1_unrelaxed_rank_001_{TAG.format(4)}.pdb",
        "T1/template/1abc.cif T1/template/T1_model.cif T1/template/ranked_0.pdb T2/template/2abc.cif T2/cite.bibtex",
    ),
    "ColabFold with its recycles": (
        f"T1_unrelaxed_rank_001_{TAG.format(4)}.pdb",
        f"T1_unrelaxed_rank_001_{TAG.format(4)}.r0.pdb",
    ),
    "ColabFold 1.3": ("T1_unrelaxed_rank_1_model_5.pdb", "T1_unrelaxed_rank_2_model_1.pdb"),
    "OpenFold": (
        "predictions/T1_model_1_ptm_relaxed.pdb",
        "predictions/T1_model_1_ptm_unrelaxed.pdb timings.json alignments/T1/hhsearch_output.hhr",
    ),
    "Boltz": (
        "predictions/T1/T1_model_0.cif.gz",
        "predictions/T1/T1_model_1.cif.gz predictions/T1/plddt_T1_model_0.npz processed/manifest.json "
        "lightning_logs/version_0/events.out.tfevents.1.0 slurm-17.out template.cif",
    ),
    "Protenix, one seed": (
        "T1/seed_1/predictions/T1_sample_0.cif",
        "T1/seed_1/predictions/T1_sample_1.cif T1/seed_1/predictions/T1_sample_0_wounresol.cif",
    ),
    "Chai's server": ("T1/pred.model_idx_3.rank_0.cif", "T1/pred.model_idx_0.rank_1.cif T1/msa_depth.pdf"),
    "Chai's server now": ("T1/pred.rank_0.cif", "T1/pred.rank_1.cif T1/scores.rank_0.json"),
    "I-TASSER": ("T1/model1.pdb", "T1/model2.pdb T1/model10.pdb T1/combo1.pdb T1/threading1.pdb T1/cscore T1/seq.dat"),
    "RoseTTAFold": (
        "T1/model/model_1.crderr.pdb",
        "T1/model/model_2.crderr.pdb T1/model/model_1.pdb T1/pdb-3track/model0_0_0.05.pdb T1/parallel.fold.list",
    ),
    "RoseTTAFold end to end": ("T1/t000_.e2e.pdb", "T1/t000_.e2e_init.pdb T1/t000_.ss2 T1/log/make_ss.stdout"),
    "CASP": ("T1TS203_1o", "T1TS203_2o T1TS203_6o"),
    "a CASP server": ("T1/Server_TS1", "T1/Server_TS2"),
}


def chosen(folder, files, **options):
    write(folder, files if isinstance(files, dict) else dict.fromkeys(files.split(), ""))
    report = ImportReport()
    sources = choose_models(Files([folder]), report, **options)
    return {file.removeprefix(f"{folder}/"): tuple(source) for file, source in sources.items()}, report


@pytest.mark.parametrize("program", LAYOUTS)
def test_only_the_first_model_is_taken_and_every_file_is_accounted_for(tmp_path, program):
    first, rest = LAYOUTS[program]
    sources, report = chosen(tmp_path, f"{rest} {first}")
    assert sources == {first: ("T1", "", 1)}
    assert sum(int(note.split()[2]) for note in report.notes) == len(rest.split())
    assert not report.skipped


def npz(score):
    packed = io.BytesIO()
    np.savez(packed, aggregate_score=np.array([score], np.float32), ptm=np.array([1 - score]))
    return packed.getvalue()


SCORES = {(1, 0): 0.71, (1, 1): 0.65, (2, 0): 0.68, (2, 1): 0.83}  # by seed and sample
SAMPLED = {
    "Chai": ("T1/trunk_{0}/pred.model_idx_{1}.cif", "T1/trunk_{0}/scores.model_idx_{1}.npz", npz),
    "Protenix": (
        "T1/seed_{0}/predictions/T1_seed_{0}_sample_{1}.cif",
        "T1/seed_{0}/predictions/T1_seed_{0}_summary_confidence_sample_{1}.json",
        lambda score: json.dumps({"ranking_score": score}),
    ),
    "OpenFold3": (
        "T1/seed_{0}/T1_seed_{0}_sample_{1}_model.cif",
        "T1/seed_{0}/T1_seed_{0}_sample_{1}_confidences_aggregated.json",
        lambda score: json.dumps({"avg_plddt": 1 - score, "sample_ranking_score": score}),
    ),
    "AlphaFold 3": (
        "T1/seed-{0}_sample-{1}/T1_seed-{0}_sample-{1}_model.cif",
        "T1/T1_ranking_scores.csv",
        lambda _: "seed,sample,ranking_score\n" + "".join(f"{a},{b},{score}\n" for (a, b), score in SCORES.items()),
    ),
}


def sampled(program):
    model, scores, spelled = SAMPLED[program]
    files = {scores.format(*key): spelled(score) for key, score in SCORES.items()}
    return files | {model.format(*key): "" for key in SCORES}


@pytest.mark.parametrize("program", SAMPLED)
def test_the_programs_scores_rank_its_samples_across_seeds_even_in_an_archive(tmp_path, program):
    model = SAMPLED[program][0]
    assert chosen(tmp_path / "a", sampled(program))[0] == {model.format(2, 1): ("T1", "", 1)}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sampled(program).items():
            archive.writestr(name, content)
    sources, _ = chosen(tmp_path / "b", {"x.zip": packed.getvalue()}, every=True)
    assert [sources[f"x.zip/{model.format(*key)}"][2] for key in SCORES] == [2, 4, 3, 1]


def test_alphafold_3s_copy_of_its_best_model_is_not_listed_twice(tmp_path):
    sources, _ = chosen(tmp_path, sampled("AlphaFold 3") | {"T1/T1_model.cif": ""}, every=True)
    assert sorted(rank for *_, rank in sources.values()) == [1, 2, 3, 4]


@pytest.mark.parametrize("program", SAMPLED)
@pytest.mark.parametrize("damage", ["", "[]", '{"ranking_score": NaN}', "\x93NUMPY"])
def test_a_damaged_score_stops_the_choice(tmp_path, program, damage):
    sources, report = chosen(tmp_path, sampled(program) | {SAMPLED[program][1].format(1, 1): damage})
    assert not sources
    assert "cannot be ranked" in report.skipped[0].cause


@pytest.mark.parametrize(
    "files",
    [
        "T1/unrelaxed_model_1_pred_0.pdb T1/unrelaxed_model_2_pred_0.pdb",
        "T1/ranked_1.pdb T1/ranked_2.pdb",
        "T1/seed-1_sample-0/model.cif T1/seed-1_sample-1/model.cif",
        f"T1_unrelaxed_{TAG.format(1)}.pdb T1_unrelaxed_{TAG.format(2)}.pdb",
        "T1_model_1.pdb T1_model_2.pdb",
        "T1/model0.pdb T1/model1.pdb",
        "T1/pred.model_idx_0.cif T1/pred.model_idx_1.cif T1/scores.model_idx_0.npz",
        "T1/seed_1/predictions/T1_sample_0.cif T1/seed_2/predictions/T1_sample_0.cif",
        "T1_model_1_ptm_relaxed.pdb T1_model_2_ptm_relaxed.pdb",
    ],
)
def test_without_the_first_model_none_is_guessed(tmp_path, files):
    sources, report = chosen(tmp_path, files)
    assert not sources
    assert "the one ranked first is not among them" in report.skipped[0].cause
    assert len(chosen(tmp_path, files, every=True)[0]) == 2


def test_a_lone_model_and_files_of_other_names_are_all_read(tmp_path):
    sources, _ = chosen(tmp_path / "a", "T1/ranked_3.pdb 1abc_A.pdb T2 T3_model.pdb")
    assert {file: target for file, (target, *_) in sources.items()} == {
        "T1/ranked_3.pdb": "T1",
        "1abc_A.pdb": "",
        "T2": "",
        "T3_model.pdb": "T3",
    }
    assert list(chosen(tmp_path / "b", "T2.txt T2.fasta README.txt")[0]) == ["T2.txt"]


def test_each_of_casps_groups_is_a_method(tmp_path):
    sources, _ = chosen(tmp_path, "T1/T1TS001_1 T1/T1TS001_6 T1/T1TS427_1 T1/T1TS427_2 T1/T1.pdb T2/T2TS427_1-D2")
    assert sources == {
        "T1/T1TS001_1": ("T1", "TS001", 1),
        "T1/T1TS427_1": ("T1", "TS427", 1),
        "T2/T2TS427_1-D2": ("T2-D2", "TS427", 1),
    }
