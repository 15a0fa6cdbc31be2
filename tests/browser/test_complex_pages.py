"""The viewer of complexes, on a made-up trimer."""

import gemmi
import numpy as np
from playwright.sync_api import expect

import sitegen
from categories.complexes.plain_complexes import disturbed, docked
from made_up import pdb_text


def test_an_interface_is_picked_out_and_shared(visit, tmp_path):
    rng = np.random.default_rng(3)
    trimer = docked(rng, [30, 22, 26])
    (tmp_path / "trimer.pdb").write_text(pdb_text(trimer))
    (tmp_path / "model.pdb").write_text(pdb_text(disturbed(rng, trimer, 2)))
    snapshot = tmp_path / "2027_01_06"
    sitegen.add(snapshot, tmp_path / "trimer.pdb", observed=True, category="complexes")
    sitegen.add(snapshot, tmp_path / "model.pdb", method="mine", category="complexes")
    [release] = sitegen.build(snapshot, site=tmp_path / "site")
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#trimer?category=complexes")
    expected = sitegen.score_complex(tmp_path / "trimer.pdb", tmp_path / "model.pdb").interfaces["dockq"]
    expect(page.locator(".interfaces tbody td:nth-child(2)")).to_have_text([f"{value:.3f}" for value in expected])
    whole = page.locator("canvas.trace").screenshot()

    page.locator(".interfaces").get_by_role("button", name="B C").click()
    assert page.locator("canvas.trace").screenshot() != whole
    shared = visit(release.parent.as_uri(), page.url.removeprefix(f"{release.parent.as_uri()}/"))
    expect(shared.locator(".interfaces [aria-pressed=true]")).to_have_text("B C")
    with shared.expect_download() as download:
        shared.get_by_role("button", name="Superposed model").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    saved = gemmi.read_structure(str(tmp_path / download.value.suggested_filename))
    assert {chain.name: len(chain) for chain in saved[0]} == {"A": 30, "B": 22, "C": 26}
