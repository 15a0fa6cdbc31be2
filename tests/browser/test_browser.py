import shutil
import xml.etree.ElementTree

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sitegen.site import words

RELEASE = "2001_02_22"
WARY = "=<i>é/#%"


def kinds_of_page(site):
    release = site / RELEASE
    paths = [site / "index.html", release / "secondary/index.html", *release.glob("*.html")]
    paths += [max(release.glob(f"{folder}/*.html")) for folder in ("sets", "weeks", "methods", "studies")]
    return [path.relative_to(site).as_posix().replace("chain.html", "chain.html#1abc_A") for path in sorted(paths)]


def settle(page):
    """Wait until the page's scripts have drawn all that they will."""
    if "chain.html" in page.url:
        page.wait_for_selector("#alignment .H")
    if "chains.html" in page.url:
        page.wait_for_selector("#filters")
    if figures := page.locator("figure.plot").count():
        page.locator("figure.plot").first.scroll_into_view_if_needed()
        expect(page.locator("figure.plot[data-drawn]:has(.trace)")).to_have_count(figures, timeout=30_000)


@pytest.mark.parametrize(("scheme", "width", "colours"), [("file", 1280, "light"), ("http", 390, "dark")])
def test_every_kind_of_page_draws_fits_and_is_accessible(site, served, visit, scheme, width, colours):
    base = served if scheme == "http" else site.as_uri()
    page = visit(base, "index.html", width, color_scheme=colours)
    for path in kinds_of_page(site):
        page.goto(f"{base}/{path}")
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        findings = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]}).response["violations"]
        assert not [
            (path, one["id"], one["nodes"][0]["html"]) for one in findings if one["impact"] in ("serious", "critical")
        ]


def test_the_front_page_is_light_and_needs_no_script(site, served, visit):
    page = visit(served, f"{RELEASE}/index.html", java_script_enabled=False)
    expect(page.locator("table").first).to_contain_text("simulated-00")
    needed = ["index.html", "assets/site.css", "assets/site.js", "../releases.js"]
    assert sum((site / RELEASE / name).stat().st_size for name in needed) < 150_000


def test_plotly_loads_only_when_a_figure_comes_into_view(served, visit):
    page = visit(served, f"{RELEASE}/about.html")
    page.set_viewport_size({"width": 390, "height": 200})
    page.goto(f"{served}/{RELEASE}/secondary/index.html")
    page.wait_for_load_state("networkidle")
    assert page.evaluate("typeof Plotly") == "undefined"
    settle(page)


def test_latest_leads_to_the_newest_and_older_releases_point_to_it(site, visit):
    page = visit(site.as_uri(), "latest/index.html")
    page.wait_for_url(f"**/{RELEASE}/index.html")
    page.goto(f"{site.as_uri()}/2001_02_15/weeks.html")
    page.get_by_role("link", name="Newest release").click()
    page.wait_for_url(f"**/{RELEASE}/index.html")


def test_a_release_copied_alone_works(site, browser, tmp_path):
    shutil.copytree(site / RELEASE, tmp_path / "copy")
    with browser.new_page() as page:
        for path in ("chain.html#1abc_A", "secondary/index.html"):
            page.goto(f"{tmp_path.as_uri()}/copy/{path}")
            settle(page)
        expect(page.get_by_role("link", name="All releases")).to_have_count(0)


def test_a_figure_saves_as_svg_and_its_points_lead_to_chains(site, served, visit):
    page = visit(served, f"{RELEASE}/difficulty.html", color_scheme="dark")
    settle(page)
    with page.expect_download() as saving:
        page.get_by_role("button", name="SVG").click()
    picture = xml.etree.ElementTree.parse(saving.value.path()).getroot()
    assert picture.tag.endswith("svg") and "Worst method" in "".join(picture.itertext())
    page.get_by_role("button", name="Best method").click()
    expect(page.locator(".trace")).to_have_count(2)
    page.locator(".trace .point").first.hover(force=True)
    page.wait_for_selector(".hovertext")
    page.locator(".trace .point").first.click(force=True)
    expect(page.locator("h1")).to_have_text("Chain " + pd.read_csv(site / RELEASE / "data/difficulty.csv")["chain"][0])


def test_the_chain_list_filters_sorts_and_exports_all_columns(site, served, visit):
    chains = pd.read_csv(site / RELEASE / "data/chains.csv")
    scores = pd.read_csv(site / RELEASE / "data/scores.csv").query("method == 'simulated-00'").set_index("chain")
    expected = chains.query("novel and experiment == 'NMR' and residues >= 60").join(scores[["q3", "sov"]], on="chain")
    expected = expected.sort_values("q3", ascending=False, kind="stable")
    page = visit(served, f"{RELEASE}/chains.html")
    page.select_option("[name=novel]", "true")
    page.fill("[name=search]", "nmr")
    page.fill("[name=shortest]", "60")
    page.get_by_role("button", name="simulated-00").press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"1 to {len(expected)} of {len(expected)} selected from 150")
    expect(page.locator("tbody th")).to_have_text([chain.lstrip("'") for chain in expected["chain"]])
    with page.expect_download() as saving:
        page.get_by_role("button", name="Export").click()
    exported = pd.read_csv(saving.value.path())
    assert exported["chain"].tolist() == expected["chain"].tolist()
    assert set(chains.dropna(axis="columns", how="all")) < set(exported)
    assert exported["sov_simulated-00"].tolist() == pytest.approx(expected["sov"].tolist(), nan_ok=True)

    page.goto(f"{served}/{RELEASE}/chains.html#week=2001-02-15")
    expect(page.locator("tbody tr")).to_have_count(list(chains["week"]).count("2001-02-15"))
    page.goto(f"{served}/{RELEASE}/chains.html#search=%3Ci%3E")
    page.get_by_role("link", name=WARY).click()
    expect(page.locator("h1")).to_have_text(f"Chain {WARY}")


def test_the_viewer_shows_the_raw_strings_and_each_residues_details(site, served, visit):
    row = (
        pd.read_csv(site / RELEASE / "raw/predictions/simulated-00.tsv", sep="\t", dtype=str)
        .set_index("chain")
        .loc["1abc_A"]
    )
    page = visit(served, f"{RELEASE}/chain.html#1abc_A")
    settle(page)
    lines = page.locator("#alignment .strings").first.locator("code").all_text_contents()
    assert lines[2].startswith("??HHHHHH··EEEE··TTGG")
    assert row["states"].replace("L", "·").startswith(lines[3]) and row["reliability"].startswith(lines[4])
    assert all(page.locator(f"#alignment .{look}").count() for look in ("gap", "broken", "wrong", "bad"))
    assert page.locator("#alignment .strings:empty").count() > 20
    expect(page.get_by_role("link", name="1abc")).to_have_attribute("href", "https://www.rcsb.org/structure/1abc")
    scores = (
        pd.read_csv(site / RELEASE / "data/scores.csv").set_index(["chain", "method"]).loc["1abc_A", "simulated-00"]
    )
    assert page.locator("tbody td").all_text_contents()[:2] == [words.number(scores[name]) for name in ("q3", "sov")]

    page.locator("#alignment .observed").first.scroll_into_view_if_needed()
    page.locator("#alignment .E").first.hover(position={"x": 3, "y": 5})
    expect(page.locator("#residue")).to_contain_text("A 11: strand")
    page.mouse.move(0, 0)
    page.fill("[name=residue]", "4999")
    page.press("[name=residue]", "Enter")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#residue")).to_contain_text("L 5000: helix (G)")
    expect(page.locator("#residue")).to_contain_text(f"reliability {row['reliability'][-1]}")
    page.locator(".elsewhere a").click()
    page.locator("#category-accessibility .alignment").press("End")
    exposed = f"simulated-00: {row['accessibility'].split()[-1]}% exposed"
    expect(page.locator("#category-accessibility .residue")).to_contain_text(exposed)
    page.goto(f"{served}/{RELEASE}/chain.html#nothing")
    expect(page.locator("#message")).to_contain_text("no chain “nothing”")


def test_head_to_head_plots_the_pair_in_the_address(site, served, visit):
    pair = pd.read_csv(site / RELEASE / "data/pairs.csv").query(
        "method == 'simulated-01' and opponent == 'simulated-04'"
    )
    page = visit(served, f"{RELEASE}/compare.html#simulated-04/simulated-01")
    settle(page)
    expect(page.get_by_role("status").first).to_contain_text(
        f"simulated-04 is {pair['difference'].item():.2f} points behind"
    )
    expect(page.locator(".trace .point")).to_have_count(pair["chains"].item())
    page.select_option("[name=opponent]", "simulated-00")
    expect(page.locator(".xtitle")).to_contain_text("simulated-00")
