"""Models past what memory holds or one core reads, and structures whose numbers leave long gaps."""

import numpy as np
import pandas as pd
import pytest

import sitegen
from categories.models.files import atom_lines, write
from categories.models.plain_models import disturbed, made_up
from sitegen.categories.models import scoring
from sitegen.common import on_disk, parallel
from sitegen.importing import file_stream


def test_the_digits_are_the_same_from_disk_and_in_several_processes(tmp_path, monkeypatch):
    for number in range(20):
        sequence, xyz = made_up(30 + number, number)
        model = atom_lines(sequence, disturbed(xyz, number), b_factors=np.linspace(20, 90, len(sequence)))
        write(tmp_path, {f"natives/T{number}.pdb": atom_lines(sequence, xyz), f"mine/T{number}.pdb": model})
    write(tmp_path, {"mine/T3.pdb": "not a model\n"})

    def score():
        options = {"category": "folds", "confidence": "plddt", "skip_bad": True}
        return sitegen.score_files(tmp_path / "natives", tmp_path / "mine", **options)

    plain = score()
    monkeypatch.setattr(on_disk, "BYTES_IN_MEMORY", 20_000)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    monkeypatch.setattr(file_stream, "_BYTES_FOR_PROCESSES", 1)
    monkeypatch.setattr(scoring, "_MODELS_FOR_PROCESS", 1)
    shared = score()
    pd.testing.assert_frame_equal(shared.per_chain, plain.per_chain, check_exact=True)
    assert len(shared.per_chain) == 19
    assert shared.report.skipped == plain.report.skipped != []


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    write(tmp_path, {"x.pdb": atom_lines(*made_up(30, 0))})
    monkeypatch.setattr(on_disk, "BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(on_disk.tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(sitegen.SitegenError, match="Set TMPDIR"):
        sitegen.score_files(tmp_path / "x.pdb", tmp_path / "x.pdb", category="folds")


@pytest.mark.parametrize(("before", "jump", "has_loop"), [(35, 1000, True), (60, 1000, True), (5, 0, False)])
def test_a_long_gap_in_the_numbers_takes_up_none_of_the_residues_beyond_it(tmp_path, before, jump, has_loop):
    sequence, xyz = made_up(100, 1)
    after = before + 12
    pieces = (sequence[:before], xyz[:before]), (sequence[after:], xyz[after:])
    native = atom_lines(*pieces[0]) + atom_lines(*pieces[1], first=after + 1 + jump)
    model = atom_lines(sequence, xyz) if has_loop else atom_lines(*pieces[0]) + atom_lines(*pieces[1], first=before + 1)
    write(tmp_path, {"natives/x.pdb": native, "mine/x.pdb": model})
    scores = sitegen.score_files(tmp_path / "natives", tmp_path / "mine", category="modelling").per_chain
    assert scores[["coverage", "lddt"]].to_numpy().tolist() == [[100, 100]]


def test_alphafolds_folder_with_no_category_is_scored_as_models(tmp_path):
    text = atom_lines(*made_up(30, 0))
    write(tmp_path, dict.fromkeys(("x.pdb", "af/x/ranked_0.pdb", "af/x/ranked_1.pdb", "af/x/timings.json"), text))
    assert sitegen.score_files(tmp_path / "x.pdb", tmp_path / "af").per_chain["lddt"].tolist() == [100]
