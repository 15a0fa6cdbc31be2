"""A table sorts by its unrounded values, and saves as it stands. All data are made up."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import sitegen
from simulated import random_chains
from support import write_snapshot

CHAINS, IN_SET, SEEN = 40, 32, 5
THREE = str.maketrans("GIBTS", "HHELL")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """`alpha` has one residue more wrong than `beta`, which rounding hides, and has seen the first chains."""
    folder, rng = tmp_path_factory.mktemp("downloads"), np.random.default_rng(0)
    chains = random_chains(rng, CHAINS, 400)
    observed = "chain|sequence|dssp|released|sets\n"
    tables = dict.fromkeys(("alpha", "beta", "mine-1", "mine-2"), "chain|states\n")
    for number, (sequence, dssp) in enumerate(chains):
        observed += f"c{number:02}|{sequence}|{dssp}|2001-02-20|{'early' if number < IN_SET else ''}\n"
        true = np.array(list(dssp.translate(THREE)))
        states = {name: np.where(rng.random(len(true)) < 0.2 + at / 10, "L", true) for at, name in enumerate(tables)}
        states["beta"][0] = true[0]
        states["alpha"] = states["beta"].copy()
        if number == np.argmax([len(one) for one, _ in chains]):
            states["alpha"][0] = "H" if true[0] == "L" else "L"
        tables = {name: f"{text}c{number:02}|{''.join(states[name])}\n" for name, text in tables.items()}
    settings = '[methods.mine-1]\nruns_of = "mine"\n[methods.mine-2]\nruns_of = "mine"\n'
    snapshot = write_snapshot(folder / "snapshot", observed, tables, settings)
    file = snapshot / "snapshot.toml"
    file.write_text(file.read_text().replace("format = 1", "format = 2"))
    (folder / "seen.fasta").write_text("".join(f">s{at}\n{chains[at][0]}\n" for at in range(SEEN)))
    (folder / "alpha.tsv").write_text(tables["alpha"].replace("|", "\t"))
    sitegen.add(snapshot, folder / "alpha.tsv", method="alpha", training=folder / "seen.fasta", replace=True)
    return sitegen.build(snapshot, site=folder / "site")[0]


@pytest.fixture
def opened(visit, release):
    return lambda path: visit(release.parent.as_uri(), f"{release.name}/{path}")


def saved(page, figure, link):
    with page.expect_download() as saving:
        figure.get_by_role("link", name=link, exact=True).click()
    return saving.value


def test_a_heading_sorts_best_first_by_the_unrounded_value(opened):
    page = opened("index.html")
    table, address = page.locator("[data-set]").first, page.url
    shown = table.locator("tbody tr td:nth-child(4)").all_text_contents()
    assert table.locator("tbody th").all_text_contents()[:2] == ["alpha", "beta"] and shown[0] == shown[1]
    for order in (["beta", "alpha", "mine"], ["mine", "alpha", "beta"], ["alpha", "beta", "mine"]):
        table.get_by_role("button", name="Sort by Q3").click()
        expect(table.locator("tbody th")).to_have_text(order)
    assert page.url == address


def test_a_ranking_saves_in_the_readers_order_with_its_columns_and_digits(opened):
    page = opened("index.html")
    table = page.locator("[data-set]").first
    for _ in range(2):
        table.get_by_role("button", name="Sort by Q3").click()
    head, *rows = [row.locator("th, td").all_text_contents() for row in table.locator("tr").all()]
    assert [row[1] for row in rows] == ["mine", "alpha", "beta"] and {"Seen", "Runs", "95% interval"} < set(head)

    download = saved(page, table, "CSV")
    assert download.suggested_filename.startswith("2001_02_22-secondary-the-methods-on-the-40-chains")
    csv, at = pd.read_csv(download.path(), dtype=str, keep_default_na=False), head.index("95% interval")
    head = [re.sub(r"^([QC])([HE])\b", r"\1_\2", name).replace("\u00a0", " ") for name in head]
    assert "Q_H %obs" in head and "Q3" in head
    assert list(csv) == [*head[:at], "95% interval from", "95% interval to", *head[at + 1 :]]
    split = [[*row[:at], *row[at].split(" to "), *row[at + 1 :]] for row in rows]
    assert csv.values.tolist() == [[cell.replace("–", "").replace("−", "-") for cell in row] for row in split]

    latex = saved(page, table, "LaTeX").path().read_text()
    lines = [line.strip(" \\").split(" & ") for line in latex.splitlines() if line.startswith("  ")]
    assert lines == [[cell.replace("–", "--").replace("−", "$-$") for cell in row] for row in rows]
    assert "Seen & " in latex and "Secondary structure. " in latex and "40 chains" in latex
    expect(table.get_by_role("link", name="Full data")).to_have_attribute("href", re.compile("set_40.csv"))

    page = opened("weeks/2001-02-22.html")
    download = saved(page, page.locator("[data-set]"), "LaTeX")
    assert "weeks-2001-02-22" in download.suggested_filename
    assert "up to 22 February 2001" in download.path().read_text()


def test_an_interval_of_differences_saves_as_two_numbers(opened, release):
    page = opened("compare.html")
    csv = pd.read_csv(saved(page, page.locator("figure.table").last, "CSV").path())
    pairs = pd.read_csv(release / "data/pairs.csv").set_index(["method", "opponent"])
    row = csv.set_index(["Method", "Against"]).loc["alpha", "mine"]
    assert row["95% interval from"] == pytest.approx(pairs.loc["alpha", "mine"]["difference_low"], abs=0.0051)
    assert row["95% interval to"] == pytest.approx(pairs.loc["alpha", "mine"]["difference_high"], abs=0.0051)


def test_the_chain_list_filters_by_set_and_by_training(opened):
    page = opened("chains.html")
    page.select_option("[name=set]", "early")
    page.select_option("[name=seen]", "no")
    expect(page.get_by_role("status")).to_contain_text(f"of {IN_SET - SEEN} selected")
    page = opened("chains.html#" + page.url.partition("#")[2])
    unseen = [f"c{number:02}" for number in range(SEEN, IN_SET)]
    expect(page.locator("tbody th")).to_have_text(unseen)
    csv = pd.read_csv(saved(page, page.locator("figure.table"), "CSV").path())
    assert csv["Chain"].tolist() == unseen and list(csv) == page.locator("thead th").all_text_contents()


def test_the_chain_list_starts_with_the_chains_that_have_a_score(visit, tmp_path):
    chains = "chain|sequence|dssp\na|ACDEF|?????\nb|ACD|LLL\nc|ACDE|HHEL\n"
    snapshot = write_snapshot(tmp_path / "s", chains, {"m": "chain|states\na|LLLLL\nc|HHLL\n"})
    [release] = sitegen.build(snapshot, site=tmp_path / "site")
    page = visit(release.parent.as_uri(), f"{release.name}/chains.html")
    expect(page.locator("tbody th")).to_have_text(["c", "a", "b"])


def test_head_to_head_lists_the_chains_that_each_wins_by_most(opened, release):
    scores = pd.read_csv(release / "data/scores.csv").pivot(index="chain", columns="method", values="q3")
    for opponent in ("beta", "mine"):
        page, lead = opened(f"compare.html#{opponent}/alpha"), scores[opponent] - scores["alpha"]
        expect(page.get_by_role("status").first).to_contain_text("common chains")
        for figure, sign in zip(page.locator(".extremes").all(), (1, -1), strict=True):
            largest = (sign * lead)[sign * lead > 0].nlargest(5).index
            expect(figure.locator("tbody th")).to_have_text(list(largest))
            shown = [float(cell.replace("−", "-")) for cell in figure.locator("td:last-child").all_text_contents()]
            assert shown == pytest.approx(lead[largest].tolist(), abs=0.0501)


def test_a_phone_shows_a_methods_ranks_beside_the_names_of_its_rankings(visit, release):
    page = visit(release.parent.as_uri(), f"{release.name}/methods/alpha.html", width=390)
    assert page.locator("tbody th").first.bounding_box()["width"] < 200
