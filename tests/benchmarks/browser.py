"""How soon the pages of a site of 100,000 chains are usable, in Chromium, from a server on loopback."""

import shutil
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.site import snapshot
from benchmarks.timing import SITEGEN, heading, output_of, row
from sitegen.api.serve import preview_server


def shown(page, condition):
    page.wait_for_function(f"() => {condition}")


def status_has(words):
    return f"document.querySelector('[role=status]').textContent.includes('{words}')"


def visit(browser, base):
    """Seconds for each step, with nothing cached."""
    page, seconds = browser.new_page(), {}

    def step(name, act, condition):
        start = time.perf_counter()
        act()
        shown(page, condition)
        seconds[name] = time.perf_counter() - start

    def go(path):
        return lambda: page.goto(f"{base}/{path}", wait_until="commit")

    step("The ranking's page, until its table shows", go("secondary/index.html"), "document.querySelector('table')")
    into_view = page.locator("figure.plot").first.scroll_into_view_if_needed
    step("Its figure, once in view", into_view, "document.querySelector('.trace')")
    step("Chain list, until it can be searched", go("chains.html"), "document.querySelector('#filters:not([hidden])')")
    sort = page.get_by_role("button", name="simulated-03").click
    step("Sorting it by a method", sort, "document.querySelector('th.own[aria-sort]')")
    step("Searching it", lambda: page.fill("[name=search]", "054321"), status_has("of 1 selected"))
    step("Chain viewer", go("chain.html#sim054321_A"), "document.querySelector('#alignment .observed')")
    step("Head to head, with its figure", go("compare.html"), "document.querySelector('.trace .point')")
    page.close()
    return seconds


def main():
    with tempfile.TemporaryDirectory() as site, sync_playwright() as playwright:
        output_of(*SITEGEN, "build", snapshot(100_000, 10, full=True), "-o", site)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with preview_server(Path(site), 0) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            visits = [visit(browser, f"http://127.0.0.1:{server.server_port}/2001_02_22") for _ in range(5)]
            server.shutdown()
    heading("At 100,000 chains × 10", "Seconds")
    for name in visits[0]:
        row(name, f"{median(seconds[name] for seconds in visits):.2f}")


if __name__ == "__main__":
    main()
