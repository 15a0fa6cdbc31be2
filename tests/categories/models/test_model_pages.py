"""The pages of both categories, as files and in a browser."""

import shutil
import threading
from functools import partial
from http.server import ThreadingHTTPServer

import gemmi
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from scipy.spatial.distance import pdist
from scipy.stats import binomtest

import sitegen
from browser.conftest import StrictHandler, browser, visit  # noqa: F401
from categories.models.conftest import NOVEL
from categories.models.files import atom_lines, write
from categories.models.plain_models import made_up
from pages import Page, dead_links, read_pages
from sitegen.categories.models.atoms import atom_names, laid_out
from sitegen.snapshot.kinds import COORDINATES
from sitegen.structures.write import chain_in


@pytest.fixture(scope="module")
def release(snapshot, tmp_path_factory):
    frozen = shutil.copytree(snapshot, tmp_path_factory.mktemp("frozen") / snapshot.name)
    sitegen.freeze(frozen)
    return sitegen.build(frozen, site=frozen.parent / "site")[0]


def table(release, name):
    return pd.read_csv(release / "data" / f"{name}.csv")


def residues(loaded, chain, method):
    """The atoms of the structure and of the model, their sequence, and the model's B-factors."""
    sequence = loaded.chains.sequence.text(loaded.chains.numbers[chain])
    structure = chain_in(loaded.chains.structures[chain], sequence)
    model = chain_in(loaded.methods[method].of(COORDINATES)[chain], sequence)
    return (
        laid_out(structure).positions,
        laid_out(model).positions,
        sequence,
        model.b_factors[model.atom_names == b"CA"],
    )


def test_the_release_is_whole_and_its_links_lead_somewhere(release):
    assert sitegen.verify(release.parent).ok
    assert not list(dead_links(read_pages(release.parent)))
    assert (release / "modelling/methods/copier.html").exists()
    assert not (release / "folds/methods/copier.html").exists()
    assert "copier" not in set(table(release, "folds/scores")["method"])


def test_the_share_of_right_folds_has_an_exact_interval(release):
    scores = table(release, "folds/scores").query(f"chain < 'T{NOVEL}'")
    for row in table(release, "folds/right_folds").itertuples():
        right = (scores.query("method == @row.method")["equivalent"] >= 30).sum()
        interval = binomtest(right, NOVEL).proportion_ci()
        expected = [100 * right / NOVEL, 100 * interval.low, 100 * interval.high]
        assert [row.fold_correct, row.share_from, row.share_to] == pytest.approx(expected, abs=1e-4)


def test_accuracy_by_identity_follows_from_the_points(release):
    points = table(release, "modelling/identity").query("method == 'atoms'")
    means = table(release, "modelling/by_identity").query("method == 'atoms'").set_index("identity_range")["lddt"]
    assert means["50–70"] == pytest.approx(points.query("50 <= identity < 70")["lddt"].mean(), abs=1e-3)
    assert means["90–100"] == pytest.approx(points.query("90 <= identity")["lddt"].mean(), abs=1e-3)


def test_the_figure_of_identity_says_what_it_cannot_show(release):
    page = Page(release / "modelling/accuracy.html")
    assert "cannot show how much a close template helps" in page.text
    assert not any("lines" in trace.get("mode", "") for figure in page.figures for trace in figure["data"])


def test_the_templates_identity_is_used_where_the_methods_give_it(study, tmp_path):
    folder = tmp_path / "snapshot"
    sitegen.add(folder, sorted((study / "natives").glob("T4[0-3].pdb")), observed=True, category="modelling")
    sitegen.add(folder, sorted((study / "trace").glob("T4[0-3].pdb")), method="trace", category="modelling")
    write(folder, {"predictions/trace.tsv": "chain\ttemplate_identity\nT40_A\t25\nT41_A\t95\nT42_A\t100\n"})
    (built,) = sitegen.build(folder, site=tmp_path / "site")
    scores, means = table(built, "modelling/scores")["lddt"], table(built, "modelling/by_identity")
    assert means["identity_range"].tolist() == ["0–30", "90–100"]
    assert means["lddt"].tolist() == pytest.approx([scores[0], scores[1:3].mean()], abs=1e-3)
    assert means["lddt_se"][1] == pytest.approx(scores[1:3].sem(), abs=1e-3)
    assert "Accuracy and the template" in Page(built / "modelling/accuracy.html").text
    assert "confidence.html" not in (built / "modelling/index.html").read_text()


def test_a_method_outside_the_headline_is_on_the_page_of_confidence(study, snapshot, tmp_path):
    folder = shutil.copytree(snapshot, tmp_path / snapshot.name)
    sitegen.add(folder, sorted((study / "atoms").glob("T1*")), method="few", category="folds", confidence="plddt")
    (built,) = sitegen.build(folder, site=tmp_path / "site")
    assert "few" not in set(table(built, "folds/summary").query("headline")["method"])
    assert table(built, "folds/confidence").set_index("method")["chains"].to_dict() == {"atoms": NOVEL, "few": 10}


def test_confidence_is_held_against_each_residues_lddt(release, snapshot):
    true, stated, loaded = [], [], sitegen.load(snapshot)
    for chain in loaded.chains.ids[:NOVEL]:
        structure, model, _, plddt = residues(loaded, chain, "atoms")
        true += list(sitegen.residue_lddt(structure[:, 1], model[:, 1]))
        stated += list(plddt)
    expected = pd.Series(true).groupby(np.minimum(np.array(stated) // 10, 9)).mean()
    assert table(release, "folds/calibration_plddt")["residue_lddt_ca"].tolist() == pytest.approx(
        list(expected), abs=1e-3
    )
    assert len(Page(release / "modelling/confidence.html").figures) == 2


def test_the_pages_say_which_atoms_lddt_covers(release, tmp_path):
    assert "models by trace lack side chains" in Page(release / "modelling/index.html").text
    assert "no side chains" not in Page(release / "modelling/index.html").text
    sequence, structure = made_up(40, 0)
    structure[:, 5:] = np.nan
    write(tmp_path, {"T1.pdb": atom_lines(sequence, structure)})
    for role in ({"observed": True}, {"method": "copy"}):
        sitegen.add(tmp_path / "bare", tmp_path / "T1.pdb", category="modelling", **role)
    (bare,) = sitegen.build(tmp_path / "bare", site=tmp_path / "site")
    for page in ("modelling/index", "modelling/measures", "modelling/methods/copy", "modelling/accuracy", "chain"):
        assert "no side chains, so lDDT there covers only the backbone" in Page(bare / f"{page}.html").text


@pytest.fixture(scope="module")
def served(release):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(StrictHandler, directory=release.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def picture(section):
    return section.locator(".trace").evaluate("canvas => canvas.toDataURL()")


def test_the_viewer_turns_the_model_and_reads_out_its_residues(visit, served, release, snapshot):  # noqa: F811
    page = visit(served, f"{release.name}/chain.html#T40_A?category=modelling")
    section = page.locator("#category-modelling")
    section.get_by_label("Model by").select_option("atoms")
    canvas = section.locator(".trace")
    canvas.scroll_into_view_if_needed()
    pictures = [picture(section)]
    for key in ("ArrowRight", "ArrowUp", "+"):
        canvas.press(key)
        pictures.append(picture(section))
    canvas.drag_to(canvas, source_position={"x": 50, "y": 50}, target_position={"x": 120, "y": 90})
    pictures.append(picture(section))
    assert len(set(pictures)) == 5
    section.get_by_role("button", name="Reset the view").click()
    assert picture(section) == pictures[0]

    structure, model, sequence, plddt = residues(sitegen.load(snapshot), "T40_A", "atoms")
    lddt = sitegen.residue_lddt(structure, model, atoms="atom14", sequence=sequence)
    for key in ("Home", "ArrowRight", "ArrowRight"):
        section.locator(".along").press(key)
    expect(section.locator(".reading")).to_contain_text(f"{sequence[2]} 3: ")
    expect(section.locator(".reading")).to_contain_text(f"lDDT {lddt[2]:.1f}, pLDDT {plddt[2]:.1f}")
    section.get_by_label("Model by").select_option("copier")
    expect(section.locator(".reading")).to_have_text(f"{sequence[2]} 3 is not in the model.")
    assert not Axe().run(page).response["violations"]


def test_a_shared_address_shows_the_same_model_and_residue(visit, release):  # noqa: F811
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T40_A?category=modelling")
    section = page.locator("#category-modelling")
    section.get_by_label("Model by").select_option("copier")
    section.get_by_label("Show the structure").uncheck()
    section.locator(".along").press("PageUp")
    expect(section).to_contain_text("Its template was 1abc_<A>.")
    expect(section.locator(".bands")).to_contain_text("not modelled")
    shared = visit(release.parent.as_uri(), page.url.removeprefix(f"{release.parent.as_uri()}/"))
    again = shared.locator("#category-modelling")
    expect(again.locator(".reading")).to_have_text(section.locator(".reading").inner_text())
    assert " 10: " in again.locator(".reading").inner_text()
    assert picture(again) == picture(section)


def test_the_downloads_hold_every_atom_superposed_with_its_residues_lddt(visit, release, snapshot):  # noqa: F811
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T40_A?category=modelling&method=copier")
    saved = {}
    for button in ("Superposed model", "Structure"):
        with page.expect_download() as started:
            page.locator("#category-modelling").get_by_role("button", name=button).click()
        saved[started.value.suggested_filename] = gemmi.read_pdb(str(started.value.path()))[0]["A"]
    assert list(saved) == ["T40_A_copier_model.pdb", "T40_A_copier_structure.pdb"]
    structure, model, sequence, _ = residues(sitegen.load(snapshot), "T40_A", "copier")
    options = {"predicted_mask": ~np.isnan(model[..., 0]), "atoms": "atom14", "sequence": sequence}
    lddt, blocks = sitegen.residue_lddt(structure, model, **options), np.full((2, *structure.shape), np.nan)
    for block, chain in zip(blocks, saved.values(), strict=True):
        for residue in chain:
            at = residue.seqid.num - 1
            assert gemmi.find_tabulated_residue(residue.name).one_letter_code == sequence[at]
            for atom in residue:
                block[at, atom_names(sequence[at]).index(atom.name)] = atom.pos.tolist()
                assert atom.b_iso == pytest.approx(lddt[at], abs=0.051)
    np.testing.assert_array_equal(blocks[1], structure)
    rigid = [pdist(block.reshape(-1, 3)) for block in (blocks[0], model)]
    np.testing.assert_allclose(*rigid, atol=0.002)
    squares = ((blocks[0] - blocks[1])[:, 1] ** 2).sum(axis=1) / (1.24 * np.cbrt(len(sequence) - 15) - 1.8) ** 2
    tm = table(release, "modelling/scores").query("chain == 'T40_A' and method == 'copier'")["tm"].item()
    assert np.nansum(1 / (1 + squares)) / len(sequence) == pytest.approx(tm, abs=2e-4)


def test_what_does_not_fit_the_columns_of_pdb_is_saved_as_mmcif(visit, release):  # noqa: F811
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T40_A")
    extension, text = page.evaluate(
        """() => new sitegen.Atoms([0x247, 0x247], [-1234567, 0, 1, 3800, 0, 0], { G: ["GLY", "N", "CA"] })
            .file([{ name: "A-2", start: 0, stop: 2 }], [50, 60.5])"""
    )
    atoms = [residue[0] for residue in gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])[0]["A-2"]]
    assert extension == "cif"
    assert [(atom.name, atom.pos.x, atom.b_iso) for atom in atoms] == [("CA", -1234.567, 50), ("CA", -1230.767, 60.5)]


def test_a_finger_turns_the_model_on_a_phone_with_no_server(visit, release):  # noqa: F811
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T03_A?category=folds", 375, has_touch=True)
    section = page.locator("#category-folds")
    expect(section.get_by_label("Model by")).to_have_value("trace")
    section.locator(".trace").scroll_into_view_if_needed()
    before, box = picture(section), section.locator(".trace").bounding_box()
    screen = page.context.new_cdp_session(page)
    for kind, shift in (("touchStart", 40), ("touchMove", 80), ("touchMove", 120)):
        point = {"x": box["x"] + shift, "y": box["y"] + shift}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert picture(section) != before
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_viewers_errors_are_those_of_the_tm_scores_superposition(visit, release):  # noqa: F811
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T16_A?category=folds")
    section = page.locator("#category-folds")
    section.get_by_label("Model by").select_option("atoms")
    readings = section.evaluate(
        """section => Array.from({ length: 46 }, () => {
            section.querySelector(".along").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
            return parseFloat(section.querySelector(".reading").textContent.split(": ")[1]);
        })"""
    )
    errors = np.array(readings) - 0.05  # they are rounded up
    tm = table(release, "folds/scores").query("chain == 'T16_A' and method == 'atoms'")["tm"].item()
    assert np.mean(1 / (1 + (errors / (1.24 * np.cbrt(46 - 15) - 1.8)) ** 2)) == pytest.approx(tm, abs=0.005)
