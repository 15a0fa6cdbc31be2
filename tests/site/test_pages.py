import gzip
import hashlib
import re
import tarfile
import threading
import urllib.request
import warnings

import numpy as np
import pandas as pd
import plotly.graph_objects
import pytest

import obvious
import sitegen
import support
from pages import Page, dead_links, read_pages
from simulated import STUDY, simulate
from sitegen.api.serve import preview_server
from sitegen.categories.secondary.catalogue import PAPER_MEASURES
from sitegen.site import store, words
from support import write_snapshot


def built(snapshot, **options):
    with warnings.catch_warnings(action="error"):  # NumPy's would reach the user's terminal
        return sitegen.build(snapshot, site=snapshot.parent / "site", **options)[0]


def assert_sound(release):
    pages = read_pages(release.parent)
    assert not list(dead_links(pages))
    for page in pages.values():
        assert not re.search(r"\b(nan|None|NaT|inf)\b(?! (is|recorded))|<NA>|–%", page.text), page.path
    return pages


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("full") / "snapshot", 150, 5, uneven=True, settings=STUDY)


@pytest.fixture(scope="module")
def release(snapshot):
    return built(snapshot)


def test_with_all_data_no_analysis_is_missing_and_every_figure_is_valid_plotly(release):
    pages = assert_sound(release)
    figures = {}
    for page in pages.values():
        assert "This needs" not in page.text or page.path.parent == release.parent
        kinds = [tag for tag, _ in page.tags]
        assert kinds.count("figure") == kinds.count("figcaption")
        figures |= {(page.path.parent, str(figure["layout"]["xaxis"])): figure for figure in page.figures}
    assert len(figures) > 15
    for figure in figures.values():
        plotly.graph_objects.Figure(figure)


def test_the_front_page_shows_the_summary_and_names_the_leader(release):
    page, summary = Page(release / "secondary/index.html"), pd.read_csv(release / "data/summary.csv")
    headline = summary[summary["set"] == pd.read_csv(release / "data/sets.csv").query("headline")["set"].item()]
    head, *rows = page.tables[0]
    assert head[:7] == ["Rank", "Method", "Missing", "Q3", "±\u00a0SE", "SOV", "QH %obs"]
    assert [row[:2] for row in rows] == headline[["rank", "method"]].astype(str).values.tolist()
    assert [int(row[2]) for row in rows] == headline["missing"].tolist()
    shown = np.array([[row[3], *row[5:]] for row in rows], float)
    np.testing.assert_allclose(shown, headline[list(PAPER_MEASURES)], atol=0.0501)
    assert "../measures.html" in page.links
    assert f"on the {headline['chains'].iloc[0]} novel chains that" in page.text
    assert "../weeks/2001-02-22.html" in page.links
    assert (release / "index.html").stat().st_size < 100_000


def test_the_summary_can_be_recomputed_from_the_downloads(release):
    scores, counts, chains, summary = (
        pd.read_csv(release / f"data/{name}.csv") for name in ("scores", "confusion", "chains", "summary")
    )
    assert list(summary)[:5] == ["set", "method", "chains", "rank", "q3"]
    assert list(scores)[:4] == ["chain", "method", "residues", "q3"]
    for _, rows in summary.groupby("set"):
        q3 = (
            scores.pivot(index="chain", columns="method", values="q3")
            .loc[chains.query("novel")["chain"], rows["method"]]
            .dropna()
        )
        np.testing.assert_allclose(rows["q3"], q3.mean(), atol=1e-4)
        for row in rows.itertuples():
            total = counts[counts["chain"].isin(q3.index) & (counts["method"] == row.method)].sum()
            matrix = {(a, b): int(total[f"n_{a}{b}".lower()]) for a in "HEL" for b in "HEL"}
            assert obvious.pooled(matrix)["c_e"] == pytest.approx(row.c_e, abs=1e-4)


def test_the_dictionary_explains_every_column_of_every_file(release):
    dictionary = pd.read_csv(release / "data/dictionary.csv")
    files = {path.relative_to(release).as_posix(): list(pd.read_csv(path)) for path in release.glob("data/**/*.csv")}
    del files["data/dictionary.csv"]
    assert dictionary.groupby("file")["column"].agg(list).to_dict() == files
    assert not dictionary["meaning"].str.contains("as it stands there").any()


def test_the_raw_files_and_their_archive_are_the_snapshots_bytes(snapshot, release):
    originals = {path.relative_to(snapshot).as_posix(): path.read_bytes() for path in snapshot.rglob("*.*")}
    with tarfile.open(release / "raw/2001_02_22.tar.gz") as archive:
        assert {member.name.partition("/")[2]: archive.extractfile(member).read() for member in archive} == originals
    assert all((release / "raw" / name).read_bytes() == content for name, content in originals.items())
    assert hashlib.sha256(originals["chains.tsv"]).hexdigest() in (release / "SHA256SUMS").read_text()


def test_weeks_link_to_their_neighbours_and_list_their_chains(release):
    page = Page(release / "weeks/2001-02-15.html")
    assert {"2001-02-08.html", "2001-02-22.html"} <= set(page.links)
    chains = pd.read_csv(release / "data/chains.csv")
    assert (
        sorted(row[0] for row in page.tables[-1][1:])
        == chains[chains["released"].between("2001-02-09", "2001-02-15")]["chain"].tolist()
    )
    assert len(page.tables) == 3


def test_a_lead_that_no_paired_test_has_checked_names_its_rule(release):
    assert "The lead is significant by EVA's rule." in Page(release / "weeks/2001-01-25.html").text


def test_the_worked_example_is_computed(release):
    page = Page(release / "measures.html")
    observed, predicted = re.search(r"Observed([HEL]+) Predicted([HEL]+)", page.text).groups()
    assert f"SOV is {obvious.measures(observed, predicted)['sov']:.1f}%" in page.text
    assert sum(tag == "math" for tag, _ in page.tags) > 30 and "$" not in page.text


def test_a_studys_table_has_the_public_columns_and_marks_significant_gains(release):
    gains = pd.read_csv(release / "data/studies/search.csv")
    assert list(gains)[:4] == ["method", "chains", "q3_gain", "q2_gain"]
    head, *rows = Page(release / "studies/search.html").tables[0]
    assert head[5:] == ["database", "evalue", "iterations", "h"]
    marked = [row[head.index("Gain in Q3")].endswith("*") for row in rows]
    assert marked == ((gains["q3_gain_low"] > 0) | (gains["q3_gain_high"] < 0))[1:].tolist() and any(marked)


def test_a_caption_says_when_its_figure_draws_only_a_sample(tmp_path, release):
    large = Page(built(simulate(tmp_path / "snapshot", 2100, 1, full=False)) / "difficulty.html")
    assert "An even sample of the 2,100 chains" in large.text
    assert [len(set(trace["customdata"])) for trace in large.figures[0]["data"]] == [2000] * 3
    assert "even sample" not in Page(release / "difficulty.html").text


def test_large_tables_of_scores_are_compressed(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_MOST_PLAIN_ROWS", 10)
    release = built(simulate(tmp_path / "snapshot", 12, 2, full=False))
    assert gzip.decompress((release / "data/scores.csv.gz").read_bytes()).count(b"\n") == 25
    assert_sound(release)


TWO = "chain|sequence|dssp\na|ACDE|HHEL\nb|ACD|LLL\n"
A, B = "chain|states\na|HHLL\n", "chain|states\nb|LLL\n"
THIRTY = "".join(f"c{number}|XXXX|LLLL\n" for number in range(30))
SAME = "chain|states|reliability|family_size\n" + THIRTY.replace("|XXXX|LLLL", "|LLLL|9999|1")
STUDY_OF_TWO = '[studies.s]\nbaseline = "m"\nmethods = ["n"]'


@pytest.mark.parametrize(
    ("chains", "predictions", "settings", "sentence"),
    [
        ("chain|sequence|dssp\n", {}, "", "There are no chains yet."),
        ("chain|sequence|dssp\n", {"m": "chain|states\n"}, "", "There are no chains yet."),
        (TWO, {}, "", "There are no predictions yet."),
        (TWO, {"m": "chain|states|failure\na||crash\n"}, "", "There are no predictions yet."),
        (TWO, {"m": A}, "", "m gets 75.0% of residues right on the 1 chain that it predicted."),
        (TWO, {"m": A}, "[methods.m]\nranked = false", "No method is entered for the ranking."),
        (TWO, {"m": A, "n": A}, STUDY_OF_TWO, "2 methods have only 1 chain in common, too few"),
        (TWO, {"m": A, "n": B}, STUDY_OF_TWO, "No two methods have a ranked chain in common"),
        (TWO, {"m": A, "n": A, "o": B}, "", "o is not ranked: it had no chain in common with the ranked methods."),
        (
            "chain|sequence|dssp|novel|released\na|ACDE|HHEL|false|2001-01-01\n",
            {"m": A, "n": A},
            "",
            "There is no novel chain",
        ),
        ("chain|sequence|dssp\na|ACDE|????\n", {"m": A}, "", "No prediction can be scored yet."),
        (
            "chain|sequence|dssp\n" + THIRTY,
            dict.fromkeys("mno", SAME),
            STUDY_OF_TWO,
            "No method leads significantly: ",
        ),
    ],
)
def test_scant_data_give_a_sensible_site(tmp_path, chains, predictions, settings, sentence):
    release = built(write_snapshot(tmp_path / "snapshot", chains, predictions, settings))
    assert sentence in Page(release / "index.html").text
    assert "This needs" in Page(release / "findings.html").text
    assert_sound(release)


def test_chains_that_were_not_checked_are_never_called_novel(tmp_path):
    release = built(simulate(tmp_path / "snapshot", 40, 2, full=False))
    assert not [page.path for page in read_pages(release).values() if re.search(r"\d novel", page.text)]


def test_names_and_descriptions_stay_text(tmp_path):
    nasty = "</script><img src=x onerror=alert(1)>&{{7*7}}\\input%{x}"
    name = "=<b id=x>#%2F?"
    settings = (
        f"title = '{nasty}'\n"
        f"description = '{nasty} [x](javascript:alert(1)) ![i](https://example.org/i.png) **bold**'\n"
        f"[methods.'{name}']\nlabel = '{nasty}'\ndescription = '{nasty}'\n"
        f"url = 'javascript:alert(1)'\ncitation = '{nasty}'\n"
        f"factors = {{ '{nasty}' = '{nasty}' }}\n"
        f"[studies.'../../{nasty}']\nbaseline = 'm'\nmethods = ['{name}', 'n']\n"
    )
    chains = f"chain|sequence|dssp|experiment|released|@{nasty}\n={nasty}|ACDE|HHEL|+{nasty}|2001-01-01|-{nasty}\n"
    table = f"chain|states\n={nasty}|HHLL\n"
    release = built(write_snapshot(tmp_path / "snapshot", chains, {name: table, "m": table, "n": table}, settings))
    for page in assert_sound(release).values():
        assert not [tag for tag, attributes in page.tags if tag == "img" or attributes.get("id") == "x"]
        assert not [link for link in page.links if link.startswith("javascript")]
        labels = [[trace.get("name"), trace.get("text")] for figure in page.figures for trace in figure["data"]]
        assert "<img" not in str([labels, [figure["layout"] for figure in page.figures]])
    front = Page(release / "index.html")
    assert nasty in [row[0] for row in front.tables[0]] and ("strong", {}) in front.tags
    for path in release.glob("data/**/*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=+@]|-\D").any(), path
    assert r"\textbackslash{}input\%\textbraceleft{}x" in (release / "data/latex/set_1.tex").read_text("utf-8")
    ours = [path.name for path in release.rglob("*") if "raw" not in path.parts]
    assert all(re.fullmatch(r"[\w.+-]+", file) for file in ours)


def test_the_title_and_single_files_can_be_overridden(tmp_path):
    (tmp_path / "templates/assets").mkdir(parents=True)
    (tmp_path / "templates/assets/site.css").write_text("body {}")
    (tmp_path / "templates/example.html").write_text("<p>{{ pairs | length }} pairs</p>")
    (tmp_path / "content").mkdir()
    (tmp_path / "content/paper.md").write_text("Our own *words*, for $5 or $6.")
    snapshot = write_snapshot(tmp_path / "snapshot", TWO, {"m": A})
    release = built(snapshot, title="Our lab", templates=tmp_path / "templates", content=tmp_path / "content")
    assert "Our own words, for $5 or $6." in Page(release / "index.html").text
    assert "Our lab" in Page(release.parent / "index.html").text and "30 pairs" in Page(release / "measures.html").text
    assert (release / "assets/site.css").read_text() == "body {}"

    (tmp_path / "templates/example.html").write_text("\n{% if %}")
    done = support.sitegen("build", snapshot, "-o", release.parent, "--templates", tmp_path / "templates")
    assert done.returncode == 1 and "example.html, line 2" in done.stderr and "Traceback" not in done.stderr


def test_the_preview_serves_on_loopback(release):
    with preview_server(release.parent, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{server.server_port}/2001_02_22/") as response:
            assert response.read() == (release / "index.html").read_bytes()
        assert server.server_address[0] == "127.0.0.1"
        assert "--port" in support.sitegen("serve", release.parent, "--port", server.server_port, timeout=30).stderr
        server.shutdown()
    assert "holds no site" in support.sitegen("serve", release / "data", timeout=30).stderr


def test_numbers_are_rounded_as_by_hand():
    assert [words.number(value) for value in (62.25, -0.04, -1.25, float("nan"))] == ["62.3", "0.0", "−1.3", "–"]
    assert [words.percent(value) for value in (0, 0.2, 99.7, 100)] == ["0%", "under 1%", "over 99%", "100%"]


def test_saving_figures_without_chrome_says_so(release, tmp_path, monkeypatch):
    kaleido = pytest.importorskip("kaleido")
    from kaleido.errors import ChromeNotFoundError

    def missing(**options):
        raise ChromeNotFoundError

    monkeypatch.setattr(kaleido, "Kaleido", missing)
    monkeypatch.delattr(kaleido, "errors")  # as it is until something imports it
    with pytest.raises(sitegen.SitegenError, match="needs Chrome or Chromium"):
        sitegen.save_figures(release, tmp_path)
