"""What readers come to do, in Chromium and in Firefox."""

import io
import json
import shutil
import socket
import time

import pandas as pd
import pytest

import sitegen
from simulated import simulate
from support import needs

RELEASE = "2001_02_22"
PHONE = 500  # Firefox's window goes no narrower


class Reader:
    """The few things that both browsers' drivers can do."""

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map((one) => one.textContent)")

    def until(self, expression):
        deadline = time.monotonic() + 30
        while not self.run(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    def sees(self, selector, text=""):
        self.until(f"document.querySelector({json.dumps(selector)})?.textContent.includes({json.dumps(text)})")

    def saved_by(self, selector):
        self.until("document.readyState === 'complete'")
        self.run(
            "(URL.createObjectURL = (blob) => (blob.text().then((text) => (window.saved = text)), 'javascript:'), 0)"
        )
        self.run("(HTMLAnchorElement.prototype.click = () => {}, 0)")
        self.click(selector)
        self.until("window.saved")
        return pd.read_csv(io.StringIO(self.run("window.saved")))


class Chromium(Reader):
    def __init__(self, page):
        self.page, self.run, self.back = page, page.evaluate, page.go_back

    def open(self, url, width=1280):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto("about:blank")
        self.page.goto(url)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def press(self, selector, key):
        self.page.locator(selector).first.press(key)


class Firefox(Reader):
    def __init__(self, driver):
        self.driver, self.back = driver, driver.go_back

    def open(self, url, width=1280):
        self.driver.set_window_rect(width=width, height=900)
        self.driver.navigate("about:blank")
        self.driver.navigate(url)

    def run(self, expression):
        return self.driver.execute_script(f"return ({expression});", sandbox=None)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def press(self, selector, key):
        self.driver.find_element("css selector", selector).send_keys({"Enter": "\ue007", "ArrowRight": "\ue014"}[key])


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def reader(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_page() as page:
            yield Chromium(page)
        return
    needs("firefox-esr")
    from marionette_driver.marionette import Marionette

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    driver = Marionette(bin=shutil.which("firefox-esr"), port=port, headless=True, gecko_log=log, startup_timeout=300)
    driver.start_session()
    yield Firefox(driver)
    driver.quit(in_app=False)
    driver.cleanup()


def test_a_ranked_table_sorts_and_goes_back_to_its_ranks(reader, site, served):
    reader.open(f"{served}/{RELEASE}/secondary/index.html")
    reader.sees("[data-set] .sort")
    methods = "[...document.querySelector('[data-set]').querySelectorAll('tbody th')].map((one) => one.textContent)"
    ranked = reader.run(methods)
    own = pd.read_csv(
        site / RELEASE / "secondary" / reader.run("document.querySelector('[data-set] .files a').getAttribute('href')")
    )
    assert own["label"].tolist() == ranked
    by_error = own.sort_values("bad")["label"].tolist()
    for expected in (by_error, by_error[::-1], ranked):
        reader.press("[data-set] [aria-label='Sort by BAD']", "Enter")
        assert reader.run(methods) == expected


def test_a_table_that_is_part_of_a_larger_file_saves_as_itself(reader, site, served):
    reader.open(f"{served}/{RELEASE}/weeks/2001-02-22.html")
    saved = reader.saved_by("[data-set] a[data-excerpt]")
    weeks = pd.read_csv(site / RELEASE / "data/weeks/cumulative.csv")
    last, before = (weeks[weeks["week"] == week].set_index("method") for week in ("2001-02-22", "2001-02-15"))
    assert saved["Q3"].tolist() == pytest.approx(last["q3"][saved["Method"]].tolist(), abs=0.051)
    stayed = [last["rank"][name] == before["rank"].get(name) for name in saved["Method"]]
    assert (saved["Since last week"] == "same").tolist() == stayed
    reader.sees("[data-week]", "The release before this week, 2001-02-15")


def test_the_chain_list_keeps_its_order_and_page_and_the_focus(reader, served):
    reader.open(f"{served}/{RELEASE}/chains.html")
    reader.sees("[role=status]", "1 to 100 of 150")
    reader.click("thead th:last-child button")
    reader.press("[name=next]", "Enter")
    reader.sees("[role=status]", "101 to 150")
    assert reader.run("document.activeElement.name") == "next"
    assert reader.run("location.hash") == "#sort=method%3Asimulated-04&order=down&page=2"
    chains = reader.texts("tbody th")
    reader.click("tbody th a")
    reader.sees("h1", chains[0])
    reader.back()
    reader.sees("[role=status]", "101 to 150")
    assert reader.texts("tbody th") == chains
    assert reader.saved_by("figure.table .files a")["Chain"].str.lstrip("'").tolist()[100:] == chains


def test_head_to_head_follows_its_address_and_lists_the_largest_wins(reader, site, served):
    reader.open(f"{served}/{RELEASE}/compare.html#simulated-04/simulated-01")
    reader.sees("#duel [role=status]", "simulated-04 is")
    novel = pd.read_csv(site / RELEASE / "data/chains.csv").query("novel")["chain"]
    q3 = pd.read_csv(site / RELEASE / "data/scores.csv").pivot(index="chain", columns="method", values="q3").loc[novel]
    lead = (q3["simulated-04"] - q3["simulated-01"]).dropna()
    expected = [*lead.nlargest(5).index, *lead.nsmallest(5).index]
    assert reader.texts(".extremes tbody a") == [chain.lstrip("'") for chain in expected]

    reader.press(".skip", "Enter")
    reader.run("(form = document.forms[0], form.opponent.value = 'simulated-00', form.onchange(), 0)")
    assert reader.run("location.hash") == "#simulated-04/simulated-00"
    reader.back()
    reader.until("document.forms[0].opponent.value === 'simulated-01' && location.hash.endsWith('-01')")
    reader.run("location.hash = '#no/such'")
    reader.sees("#duel [role=status]", "named no two")
    assert reader.run(
        "location.hash === `#${document.forms[0].elements.method.value}/${document.forms[0].opponent.value}`"
    )

    reader.sees("figure.plot[data-drawn]")
    reader.press(".canvas", "ArrowRight")
    chain = reader.texts("p.point")[0].rpartition(": ")[0]
    reader.press(".canvas", "Enter")
    reader.sees("h1", f"Chain {chain}")


def test_a_viewer_link_keeps_the_methods_and_the_residue(reader, served):
    reader.open(f"{served}/{RELEASE}/methods/simulated-03.html")
    reader.click("a[href*='chain.html']")
    reader.sees("#alignment", "simulated-03")
    reader.click("#chooser summary")
    reader.click("#chooser [value=simulated-00]")
    for _ in range(3):
        reader.press("#alignment", "ArrowRight")
    address = reader.run("location.href")
    assert address.endswith("?category=secondary&method=simulated-03&hide=simulated-00&residue=3")
    reader.open(address)
    reader.sees("#residue b", " 3: ")
    [shown] = reader.texts("#residue")
    assert "simulated-03" in shown and "simulated-00" not in shown


def test_on_a_phone_no_number_is_half_hidden_and_the_heading_is_pinned(reader, served):
    reader.open(f"{served}/{RELEASE}/secondary/index.html", PHONE)
    reader.sees("[data-set] .sort")
    reader.run(
        "(window.scroller = document.querySelector('[data-set] .scroll'), window.scroller.scrollIntoView(), "
        "window.scroller.scrollLeft = 80)"
    )
    reader.until("parseInt(window.scroller.style.getPropertyValue('--cover'))")
    left, heading, edge = reader.run(
        "(pinned = window.scroller.querySelector('tbody th').getBoundingClientRect(), [pinned.left, "
        "window.scroller.querySelector('.pinned').getBoundingClientRect().left, "
        "pinned.right + parseInt(window.scroller.style.getPropertyValue('--cover'))])"
    )
    starts = reader.run(
        "[...window.scroller.querySelector('tbody tr').cells].map((one) => one.getBoundingClientRect().left)"
    )
    assert heading == pytest.approx(left) and min(abs(start - edge) for start in starts) <= 1


def test_a_long_table_keeps_its_headings(reader, served):
    reader.open(f"{served}/{RELEASE}/chains.html")
    reader.sees("[role=status]", "1 to 100")
    reader.run("(window.scroller = document.querySelector('.long .scroll'), window.scroller.scrollTop = 300)")
    top = (
        "window.scroller.querySelector('thead th').getBoundingClientRect().top - "
        "window.scroller.getBoundingClientRect().top"
    )
    assert reader.run("window.scroller.scrollTop") == 300 and abs(reader.run(top)) < 3


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    """A site with a correction, whose figures cannot load."""
    folder = tmp_path_factory.mktemp("corrected")
    first = simulate(folder / RELEASE, 40, 2, full=False)
    sitegen.freeze(first)
    sitegen.build(first, sitegen.new(folder / f"{RELEASE}_r2", first, reason="A slip."), site=folder / "site")
    (folder / "site" / RELEASE / "assets/plotly.min.js").unlink()
    return (folder / "site").as_uri()


def test_a_correction_is_in_view_at_an_anchor_and_a_lost_figure_says_so(reader, corrected):
    reader.open(f"{corrected}/{RELEASE}/weeks.html#ranks")
    reader.sees(".correction", "A slip.")
    assert (
        reader.run("scrollY") > 300
        and 0 <= reader.run("document.querySelector('.correction').getBoundingClientRect().top") < 50
    )
    reader.sees(".canvas", "could not be drawn")


def test_a_swipe_opens_no_details_and_a_tap_opens_and_closes_them(served, visit):
    page = visit(served, f"{RELEASE}/chain.html#1abc_A", 390, has_touch=True)
    residue = page.locator("#alignment .E").first
    residue.scroll_into_view_if_needed()
    x, y = residue.bounding_box()["x"] + 3, residue.bounding_box()["y"] + 5
    touch = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchMove", [{"x": x, "y": y - 60}]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert page.locator("#residue").is_hidden()
    for is_open in (True, False):
        residue.tap()
        assert page.locator("#residue").is_visible() == is_open
