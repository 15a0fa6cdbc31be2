"""A made-up category, declared here and nowhere else, gets all that is shared."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sitegen
from pages import dead_links, read_pages
from sitegen.categories import categories
from sitegen.ranking.category import Category
from sitegen.ranking.measure import Measure
from support import write_snapshot

CHAINS = 60
SPREADS = {"fine": 1, "alike": 1, "rough": 6}


def degrees(facts):
    return pd.to_numeric(facts.get("melts_at", pd.Series(np.nan, facts.index)))


class Melting(Category):
    name = "melting"
    title = "Melting point"
    question = "At what temperature does the protein unfold?"
    achievement = "an error of {}"
    rank_rule = "paired"
    measures = (
        Measure("error", "Error", "How far the prediction is off.", r"|p - o|", better="low", unit="K", decimals=2),
        Measure("close", "Close", "Chains within two degrees.", r"100 [|p - o| < 2]"),
    )

    def predicted(self, chains, method):
        return degrees(method.facts).reindex(range(len(chains))).notna().to_numpy()

    def score(self, evaluation):
        chains = evaluation.snapshot.chains
        scores = evaluation.blank_scores(chains.sequence.lengths)
        for row, method in enumerate(evaluation.methods):
            error = abs(degrees(method.facts).reindex(range(len(chains))).to_numpy() - degrees(chains.facts).to_numpy())
            scores.values["error"][row] = error
            scores.values["close"][row] = np.where(np.isnan(error), np.nan, 100 * (error < 2))
        return scores


@pytest.fixture
def errors():
    generator = np.random.default_rng(1)
    return {name: generator.normal(0, spread, CHAINS).round(2) for name, spread in SPREADS.items()}


@pytest.fixture
def snapshot(tmp_path, monkeypatch, errors):
    monkeypatch.setitem(categories(), "melting", Melting())
    chains = "".join(f"c{row:02}|XXX|HHH|2001-02-{1 + row % 21:02}|330\n" for row in range(CHAINS))
    tables = {
        name: "chain|states|melts_at\n" + "".join(f"c{row:02}||{330 + off:.2f}\n" for row, off in enumerate(offs))
        for name, offs in errors.items()
    }
    return write_snapshot(tmp_path / "2001_02_22", "chain|sequence|dssp|released|melts_at\n" + chains, tables)


def test_it_is_ranked_with_lower_as_better(snapshot, errors):
    ranks = sitegen.rank(snapshot).set_index("method")
    assert ranks["rank"].to_dict() == {"alike": 1, "fine": 1, "rough": 3}
    assert ranks["error"].to_dict() == pytest.approx({name: abs(offs).mean() for name, offs in errors.items()})
    pair = sitegen.compare(snapshot).set_index(["method", "opponent"]).loc["fine", "rough"]
    assert pair["wins"] == (abs(errors["fine"]) < abs(errors["rough"])).sum()
    assert pair["p"] == pytest.approx(stats.ttest_rel(abs(errors["fine"]), abs(errors["rough"])).pvalue)


def test_it_is_sealed_and_rendered(snapshot, tmp_path, monkeypatch):
    sitegen.freeze(snapshot)
    assert json.loads((snapshot / "seal.json").read_text())["categories"]["melting"]["rough"]["rank"] == 3
    [release] = sitegen.build(snapshot, site=tmp_path / "site")
    pages = read_pages(tmp_path / "site")
    assert not list(dead_links(pages))
    for page in ("index.html", "melting/index.html", "../index.html"):
        assert "alike and fine share the lead, with an error of" in pages[(release / page).resolve()].text
    for file in ("compare.html", "weeks/2001-02-22.html", "methods/fine.html", "measures.html", "chains.html"):
        assert (release / "melting" / file).is_file()
    assert pd.read_csv(release / "data/melting/summary.csv")["headline"].all()
    assert len(pd.read_csv(release / "data/melting/scores.csv")) == CHAINS * len(SPREADS)
    assert sitegen.verify(tmp_path / "site")

    monkeypatch.setattr(Melting, "rank_rule", "gaps")
    with pytest.raises(sitegen.SitegenError, match=r"rough: rank was 3, now 2 \(melting\)"):
        sitegen.verify(snapshot)


def test_diff_shows_its_changes(snapshot, tmp_path):
    copy = sitegen.new(tmp_path / "copy", snapshot)
    table = copy / "predictions/rough.tsv"
    table.write_text("".join(line for line in table.read_text().splitlines(True) if "c07" not in line) + "c07\t\t430\n")
    changes = sitegen.diff(snapshot, copy)
    assert changes.scores.query("measure == 'error'")[["chain", "method", "after"]].values.tolist() == [
        ["c07", "rough", 100]
    ]
    assert changes.ranks.query("method == 'rough'")["category"].tolist() == ["melting"]
