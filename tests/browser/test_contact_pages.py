import re

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import sitegen
from categories.contacts.files import write_simulated
from pages import dead_links, read_pages

WARY = "<i>weak</i>"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = write_simulated(tmp_path_factory.mktemp("contacts"))
    snapshot = folder / "2001_03_01"
    sitegen.add(snapshot, folder / "natives", observed=True, category="contacts")
    for method, label in (("weak", WARY), ("sharp", None)):
        sitegen.add(snapshot, folder / method, method=method, label=label, sequences=folder / "all.fasta")
    for run in ("sharp", "weak"):
        sitegen.add(snapshot, folder / run, method="mixed", run=run, sequences=folder / "all.fasta")
    sitegen.freeze(snapshot)
    sitegen.build(snapshot, site=folder / "site")
    return folder / "site" / snapshot.name


def test_the_curves_pass_through_the_ranking_and_lie_between_chance_and_perfection(release):
    summary = pd.read_csv(release / "data/contacts/summary.csv").set_index("method")
    curves = pd.read_csv(release / "data/contacts/precision.csv")
    assert summary["rank"].to_dict() == {"sharp": 1, "mixed": 1, "weak": 2}  # the runs of mixed are too far apart
    for row in curves[curves["list_length"].isin([0.2, 0.5, 1])].itertuples():
        measure = f"{row.range}_{ {0.2: 'l5', 0.5: 'l2', 1: 'l'}[row.list_length] }"
        assert row.precision == pytest.approx(summary.loc[row.method, measure], abs=1e-3)
    assert (
        (curves["precision_chance"] < curves["precision"]) & (curves["precision"] <= curves["precision_perfect"])
    ).all()
    scores = pd.read_csv(release / "data/contacts/scores.csv").query("method == 'sharp'")
    assert curves["precision_chance"][1] == pytest.approx(np.mean(scores["long_l5"] / scores["long_imp"]), abs=1e-2)


def test_the_site_is_whole_and_its_example_adds_up(release):
    pages = read_pages(release.parent)
    assert not list(dead_links(pages))
    assert "6 of 8 is 75.0%" in pages[(release / "contacts/measures.html").resolve()].text
    sitegen.verify(release.parent)


def marks(page, kind):
    """Those above the diagonal, and those below."""
    left, top = map(float, re.match(r"M(\S+) ([\d.]+)", page.get_attribute(".map .frame", "d")).groups())
    points = re.findall(r"M([\d.]+) ([\d.]+)", page.get_attribute(f".map .{kind}", "d"))
    above = sum(float(x) - left > float(y) - top for x, y in points)
    return above, len(points) - above


def test_the_map_shows_what_was_scored(release, visit):
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T0031_A")
    page.wait_for_selector(".map .hit")
    scores = pd.read_csv(release / "data/contacts/scores.csv").query("chain == 'T0031_A'").set_index("method")
    contacts = pd.read_csv(release / "data/chains.csv").set_index("chain")["long_contacts"]["T0031_A"]
    page.select_option("[name=range]", label="Long")
    page.select_option("[name=opponent]", label=WARY)
    assert marks(page, "contact") == (contacts, contacts)
    for label, measure, length in (("Top L/5", "long_l5", 17), ("Top L", "long_l", 87)):
        page.select_option("[name=list]", label=label)
        right = tuple(round(scores[measure][method] * length / 100) for method in ("sharp", "weak"))
        assert marks(page, "hit") == right
        assert marks(page, "miss") == (length - right[0], length - right[1])
    page.select_option("[name=method]", label=WARY)
    page.select_option("[name=opponent]", label="No method")
    assert marks(page, "hit") == (right[1], 0)
    x, y = map(float, re.match(r"M([\d.]+) ([\d.]+)", page.get_attribute(".map .hit", "d")).groups())
    page.locator(".map").hover(position={"x": x, "y": y})
    expect(page.locator(".pointed")).to_contain_text("are in contact.")
    expect(page.locator(".pointed")).to_contain_text(f"in the long-range list of {WARY}.")


def test_the_map_is_read_and_zoomed_by_keyboard_and_its_address_gives_the_same_view(release, visit):
    page = visit(release.parent.as_uri(), f"{release.name}/chain.html#T0031_A?method=weak&range=0", 1280)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.wait_for_selector(".map .hit")
    whole = sum(marks(page, "contact"))
    page.locator(".contact-map .key").evaluate("key => key.scrollIntoView()")
    for part in (".pointed", ".map"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    for key in ("PageDown", "PageDown"):
        page.locator(".map").press(key)
    expect(page.locator(".pointed")).to_contain_text(f"Number 2 in the long-range list of {WARY}.")
    first, second = map(int, re.findall(r"[A-Z]([0-9]+)", page.inner_text(".pointed")))
    for key in ("ArrowLeft", "+", "+"):
        page.locator(".map").press(key)
    expect(page.locator(".pointed")).to_contain_text(re.compile(f"[A-Z]{first} and [A-Z]{second - 1} "))
    assert page.input_value("[name=zoom]") == "4" and sum(marks(page, "contact")) < whole / 2
    again = visit(release.parent.as_uri(), page.url.removeprefix(f"{release.parent.as_uri()}/"), 1280)
    again.set_viewport_size({"width": 1280, "height": 800})
    expect(again.locator(".map .contact")).to_have_attribute("d", page.get_attribute(".map .contact", "d"))
    assert again.inner_text(".pointed") == page.inner_text(".pointed")


def test_the_pages_fit_a_phone_and_are_accessible(release, visit):
    for path, drawn in (("chain.html#T0031_A", ".map .hit"), ("contacts/ranges.html", "figure.plot .trace")):
        page = visit(release.parent.as_uri(), f"{release.name}/{path}", 390, color_scheme="dark")
        page.wait_for_selector(drawn, state="attached")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        findings = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]}).response["violations"]
        assert not [one["id"] for one in findings if one["impact"] in ("serious", "critical")]


def test_a_link_to_a_chain_opens_at_the_section_of_its_pages_category(tmp_path, visit):
    folder = write_simulated(tmp_path, 2)
    snapshot = folder / "2001_03_01"
    sitegen.add(snapshot, folder / "natives", observed=True, category="contacts")
    sitegen.add(snapshot, folder / "sharp", method="sharp", sequences=folder / "all.fasta")
    sitegen.add(snapshot, folder / "natives", method="copy", category="folds")
    sitegen.build(snapshot, site=folder / "site")
    link = "../chain.html#T0001_A?category=folds"
    page = visit((folder / "site").as_uri(), f"{snapshot.name}/folds/chains.html")
    expect(page.get_by_role("link", name="T0001_A")).to_have_attribute("href", link)
    page.get_by_role("link", name="T0001_A").click()
    expect(page.locator("#category-folds h2")).to_be_in_viewport()
    expect(page.locator("#category-contacts h2")).to_be_hidden()
