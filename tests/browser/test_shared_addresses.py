"""An address shows a second reader what the first was looking at, in every category. All data are made up."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import sitegen
from pages import Page
from sitegen.categories import categories
from test_every_category import MAKERS

ERRORS = {"good": 0.1, "fair": 0.3, "poor": 0.6}
TARGETS = 4
CONTROLS = """(section) => [...section.querySelectorAll('select[name], input[name]')].map(
    (control) => [control.name, control.type === 'checkbox' ? control.checked : control.value])"""

every_category = pytest.mark.parametrize("category", MAKERS)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Each category has targets of its own, named after it. Only the method `good` predicted blind."""
    folder, rng = tmp_path_factory.mktemp("addresses"), np.random.default_rng(0)
    snapshot = sitegen.new(folder / "2027_01_06")
    for category, maker in MAKERS.items():
        for name in ("observed", *ERRORS):
            (folder / category / name).mkdir(parents=True)
        for target in (f"{category}{number}" for number in range(TARGETS)):
            _, observed, predict = maker.target(rng, target)
            (folder / category / "observed" / f"{target}{maker.observed_suffix}").write_text(observed)
            for method, error in ERRORS.items():
                (folder / category / method / f"{target}{maker.predicted_suffix}").write_text(predict(error))
        sitegen.add(snapshot, folder / category / "observed", observed=True, category=category)
        for method in ERRORS:
            sitegen.add(snapshot, folder / category / method, method=method, category=category, blind=method == "good")
    table = pd.read_csv(snapshot / "chains.tsv", sep="\t", dtype=str)
    novel = [MAKERS[re.match("[a-z]+", target)[0]].novel for target in table["chain"]]
    table.assign(novel=novel, released="2027-01-06").to_csv(snapshot / "chains.tsv", sep="\t", index=False)
    [release] = sitegen.build(snapshot, site=folder / "site")
    (release / "assets/plotly.min.js").write_text("")  # it would take most of these tests' time
    return release


@pytest.fixture
def afresh(visit, release):
    """Opens a path of the release, or a whole address, in a browser that has seen nothing."""
    site = release.parent.as_uri()
    return lambda address: visit(site, f"{release.name}/{address.removeprefix(f'{release.as_uri()}/')}")


def viewer_address(release, category):
    [target, *_] = (name for name in pd.read_csv(release / "data/chains.csv")["chain"] if name.startswith(category))
    return f"chain.html#{target}?category={category}"


def in_menu(page, label):
    return page.get_by_role("navigation", name="Sections").get_by_role("link", name=label, exact=True)


def own_page(category, path):
    return categories()[category].folder + path


def viewed(page, category):
    """The category's section, once it is drawn and the page wears that category's menus."""
    section = page.locator(f"#category-{category}")
    expect(section.locator(".scores tbody th").first).to_be_visible()
    expect(page.locator("#viewer > section:visible")).to_have_count(1)
    expect(page.locator(".categories [aria-current]")).to_have_attribute("data-name", category)
    expect(in_menu(page, "Ranking")).to_have_attribute("href", f"{category}/index.html")
    return section


def assert_chosen(section, **methods):
    assert sorted(section.locator("tr.chosen th").all_text_contents()) == sorted(methods.values())
    for name, method in methods.items():
        for select in section.locator(f"select[name={name}]").all():
            expect(select).to_have_value(method)


@every_category
def test_a_methods_worst_target_opens_that_method_under_the_targets_name(afresh, category):
    page = afresh(own_page(category, "methods/poor.html"))
    worst = page.locator("a[href*='chain.html']").last
    viewer = afresh(worst.evaluate("(link) => link.href"))
    assert_chosen(viewed(viewer, category), method="poor")
    expect(viewer.locator("h1")).to_contain_text(worst.text_content())
    expect(viewer.locator("h1")).to_be_in_viewport()


@every_category
def test_a_head_to_head_opens_both_its_methods(afresh, category):
    page = afresh(own_page(category, "compare.html"))
    page.select_option("[name=method]", "poor")
    page.select_option("[name=opponent]", "fair")
    link = page.locator(".extremes a").first.evaluate("(link) => link.href")
    assert_chosen(viewed(afresh(link), category), method="poor", opponent="fair")


def test_a_point_of_a_figure_opens_its_methods(visit, served):
    page = visit(served, "2001_02_22/accessibility/compare.html#simulated-04/simulated-01")
    page.locator("figure.plot[data-drawn] .canvas").press("Enter")
    assert_chosen(viewed(page, "accessibility"), method="simulated-04", opponent="simulated-01")


@every_category
def test_every_choice_in_the_viewer_reaches_the_address(afresh, release, category):
    page = afresh(viewer_address(release, category))
    section = viewed(page, category)
    before = section.evaluate(CONTROLS)
    page.click("#chooser summary")
    page.uncheck("#chooser [value=fair]")
    for select in section.locator("select[name]:visible").all():
        select.select_option(index=select.evaluate("(one) => (one.selectedIndex + 1) % one.length"))
    for box in section.locator("input[type=checkbox][name]:visible").all():
        box.click()
    second = viewed(afresh(page.url), category)
    assert second.evaluate(CONTROLS) == section.evaluate(CONTROLS)
    assert section.evaluate(CONTROLS) != before or not section.locator("select:visible").count()
    assert sorted(second.locator(".scores tbody th").all_text_contents()) == ["good", "poor"]


@pytest.mark.parametrize("category", ["secondary", "accessibility", "folds", "modelling"])
def test_a_residue_is_shared_in_its_own_category(afresh, release, category):
    page = afresh(viewer_address(release, category))
    for _ in range(3):
        viewed(page, category).locator(".alignment, .along").press("ArrowRight")
    readout = viewed(afresh(page.url), category).locator(".residue, .reading")
    expect(readout).to_contain_text(re.compile(r"^[A-Z] 3\b"))


@every_category
def test_blind_predictions_are_marked_in_the_viewer_and_on_the_weeks_page(afresh, release, category):
    section = viewed(afresh(viewer_address(release, category)), category)
    rows = [row.locator("th, td").all_text_contents()[:2] for row in section.locator(".scores tr").all()]
    assert sorted(rows) == [["Method", "Blind"], ["fair", "–"], ["good", "yes"], ["poor", "–"]]
    week = Page(release / own_page(category, "weeks/2027-01-06.html")).tables[-1]
    [row] = [row for row in week if row[0].startswith(f"{category}1")]
    assert [method for method, cell in zip(week[0], row, strict=True) if cell.endswith("†")] == ["good"]


@every_category
def test_shared_pages_keep_the_category_and_lists_start_with_scored_targets(afresh, category):
    page = afresh(f"{category}/index.html")
    page.get_by_role("link", name="How it works").first.click()
    page.wait_for_url(f"**/evaluation.html?category={category}")
    page = afresh(in_menu(page, "Data").evaluate("(link) => link.href"))
    expect(page.locator(".categories [aria-current]")).to_have_attribute("data-name", category)
    page.locator("[data-menu]:visible a[href$='chains.html']").click()
    page.wait_for_selector("#filters")
    has_score = [cell != "–" for cell in page.locator("tbody td:last-child").all_text_contents()]
    assert has_score[0] and has_score == sorted(has_score, reverse=True)


def test_the_viewer_leads_to_a_targets_other_categories_with_the_method(afresh):
    page = afresh("chain.html#secondary1?category=secondary&method=poor")
    viewed(page, "secondary")
    page.locator(".elsewhere").get_by_role("link", name="Solvent accessibility").click()
    assert_chosen(viewed(page, "accessibility"), method="poor")
