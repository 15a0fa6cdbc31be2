"""Sentences and downloads that a reader could take wrongly."""

import tomllib

import pandas as pd
import pytest

import sitegen
from pages import Page
from simulated import simulate
from sitegen.site import latex
from support import BUNDLED, write_snapshot


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return sitegen.build(BUNDLED, site=tmp_path_factory.mktemp("statements"))[0]


def test_the_share_at_the_limit_is_where_the_curve_crosses_it(release):
    curves = pd.read_csv(release / "data/reliability.csv").groupby("method")
    for row in pd.read_csv(release / "data/reliability_surest.csv").to_dict("records"):
        curve = curves.get_group(row["method"])
        below, above = curve.query("q3_pooled < 88").iloc[-1], curve.query("q3_pooled >= 88").iloc[0]
        step = (88 - below["q3_pooled"]) / (above["q3_pooled"] - below["q3_pooled"])
        crossing = below["residue_percent"] + step * (above["residue_percent"] - below["residue_percent"])
        assert row["percent_at_limit"] == pytest.approx(crossing, abs=0.01)
        assert row["percent_at_limit_low"] < crossing < row["percent_at_limit_high"]


def test_both_front_pages_explain_their_words_and_say_where_the_rules_disagree(release):
    for page in (Page(release / "secondary/index.html"), Page(release.parent / "index.html")):
        assert "The weakest of the leaders, reprof (BLAST, big), is 1.78 points ahead" in page.text
        assert "cannot tell reprof (BLAST, small) from reprof (single sequence) (p = 0.089)" in page.text
        for words in (
            "the 159 novel chains that all six predicted",
            "Big is 486,000",
            "SE, its standard",
        ):
            assert words in page.text
        assert any(link.endswith("methods/reprof-blast-big.html") for link in page.links)


def test_the_downloads_give_each_subsets_mean(release):
    scores = pd.read_csv(release / "data/subsets.csv").merge(pd.read_csv(release / "data/scores.csv"))
    means = scores.groupby(["set", "method"])["q3"].mean()
    for row in pd.read_csv(release / "data/summary.csv").to_dict("records"):
        assert means[row["set"], row["method"]] == pytest.approx(row["q3"], abs=1e-3)


def test_x_ray_against_nmr_is_given_for_each_method(release):
    chains = pd.read_csv(release / "data/chains.csv").query("novel")[["chain", "experiment"]]
    means = chains.merge(pd.read_csv(release / "data/scores.csv")).groupby(["method", "experiment"])["q3"].mean()
    for row in pd.read_csv(release / "data/by_experiment_and_method.csv").to_dict("records"):
        gap = means[row["method"], "X-ray"] - means[row["method"], "NMR"]
        assert row["xray_minus_nmr_low"] < gap == pytest.approx(row["xray_minus_nmr"], abs=1e-3)


def test_a_rank_is_ordered_by_label_and_a_partial_best_is_named_in_the_headline(tmp_path):
    labels = '[methods.simulated-01]\nlabel = "Zeta"\n[methods.twin]\nlabel = "Alpha"\n'
    folder = simulate(tmp_path / "s", 80, 2, full=False, settings=labels)
    tables = folder / "predictions"
    (tables / "twin.tsv").write_bytes((tables / "simulated-01.tsv").read_bytes())
    pd.read_csv(tables / "simulated-00.tsv", sep="\t")[::2].to_csv(tables / "simulated-00.tsv", sep="\t", index=False)
    [release] = sitegen.build(folder, site=tmp_path / "site")
    page = Page(release / "index.html")
    assert [row[1] for row in page.tables[0][1:]] == ["Alpha", "Zeta"]
    assert "But simulated-00, which predicted fewer chains, has the best mean on the 40 chains" in page.text
    assert {row[3] for row in Page(release / "methods.html").tables[0][1:]} == {"Not stated"}


def test_an_ordinary_word_is_not_taken_for_a_methods_name(tmp_path):
    folder = simulate(tmp_path / "s", 12, 1, full=False, settings='[methods.simulated-00]\nlabel = "far"\n')
    html = (sitegen.build(folder, site=tmp_path / "site")[0] / "index.html").read_text("utf-8")
    assert "how far the mean" in html and ">far</a> gets" in html


def test_the_overview_has_each_categorys_verdict_and_table_and_leaves_the_rest_to_other_pages(release):
    overview, about = Page(release / "index.html"), Page(release / "about.html")
    assert [table[0][-2:] for table in overview.tables] == [["Q3", "±\u00a0SE"], ["Q2", "±\u00a0SE"]]
    assert {"secondary/index.html", "accessibility/index.html"} <= set(overview.links)
    description = tomllib.loads((BUNDLED / "snapshot.toml").read_text("utf-8"))["description"]
    ending = " ".join(description.split()[-4:])
    assert ending in about.text and "EVA, a weekly" in about.text and ending not in overview.text


def test_a_weeks_page_tells_a_missing_prediction_from_a_chain_that_was_not_observed(tmp_path):
    chains = "chain|sequence|dssp|released\n" + "".join(
        f"{row}|2001-02-20\n" for row in ("a|ACDEF|?????", "b|ACD|LLL", "c|ACDE|HHEL")
    )
    snapshot = write_snapshot(tmp_path / "s", chains, {"m": "chain|states\na|LLLLL\nc|HHLL\n"})
    [release] = sitegen.build(snapshot, site=tmp_path / "site")
    rows = Page(release / "weeks/2001-02-22.html").tables[-1]
    assert rows == [["Chain", "Length", "m"], ["c", "4", "75.0"], ["a", "5", "no score"], ["b", "3", "–"]]
    assert "1 of the 2 chains that count for ranks, and 1 other." in Page(release / "methods/m.html").text


def test_a_partial_method_in_the_headline_is_not_said_to_have_no_say(tmp_path):
    chains = "chain|sequence|dssp\na|ACDE|HHEL\nb|KLM|LLL\n"
    tables = {"m": "chain|states\na|HHLL\n", "n": "chain|states\na|HHLL\nb|LLL\n"}
    snapshot = write_snapshot(tmp_path / "s", chains, tables)
    settings = 'format = 2\ndate = 2001-02-22\n[methods.m]\nnotices = ["Non-commercial use <only>."]'
    (snapshot / "snapshot.toml").write_text(settings)
    [release] = sitegen.build(snapshot, site=tmp_path / "site")
    text = Page(release / "methods/m.html").text
    assert "It is in the headline ranking all the same" in text and "have a say" not in text
    assert "Non-commercial use <only>." in text and "Non-commercial" not in Page(release / "methods/n.html").text


def test_a_page_with_nothing_to_show_is_not_in_the_menu(tmp_path):
    snapshot = write_snapshot(tmp_path / "s", "chain|sequence|dssp\na|ACDE|HHEL\n", {"m": "chain|states\na|HHLL\n"})
    [release] = sitegen.build(snapshot, site=tmp_path / "site")
    linked = {link for page in ("index.html", "classes.html") for link in Page(release / page).links}
    assert {"methods.html", "classes.html"} <= linked
    assert not linked & {"compare.html", "weeks.html", "reliability.html"}


def test_a_subscript_in_latex_takes_its_greek_letter_along():
    assert latex.heading("lDDT_Cα") == r"lDDT\textsubscript{C$\alpha$}"
    assert latex.heading("Q_H %obs") == r"Q\textsubscript{H} \%obs"


def test_a_significant_lead_with_no_winner_is_explained(tmp_path):
    folder = simulate(tmp_path / "s", 80, 1, full=False)
    chains = pd.read_csv(folder / "chains.tsv", sep="\t")[::2]
    perfect = chains.assign(states=chains["dssp"].str.translate(str.maketrans("GIBTS?", "HHELLL")))
    perfect[["chain", "states"]].to_csv(folder / "predictions/picky.tsv", sep="\t", index=False)
    [release] = sitegen.build(folder, site=tmp_path / "site")
    page = Page(release / "compare.html")
    assert "Winner" in page.tables[-1][0] and "the chains that it left out count as 0" in page.text
