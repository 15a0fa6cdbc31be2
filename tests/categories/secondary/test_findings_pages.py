"""The findings of a user's own site: few columns, no reliability, and a chain that is there three times."""

import pandas as pd
import pytest

import sitegen
from pages import Page
from specimens import random_chain
from support import write_snapshot


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    chains = {f"c{number}": random_chain(min(number, 11)) for number in range(14)}
    observed = "".join(f"{name}|{chain.sequence}|{chain.states}\n" for name, chain in chains.items())
    predicted = "".join(f"{name}|{chain.states[1:]}L\n" for name, chain in chains.items())
    snapshot = write_snapshot(
        folder / "2001_02_22", f"chain|sequence|dssp\n{observed}", {"m": f"chain|states\n{predicted}"}
    )
    sitegen.build(snapshot, site=folder / "site")
    return folder / "site" / "2001_02_22"


def test_a_finding_with_nothing_to_show_is_linked_from_nowhere(release):
    overview = Page(release / "findings.html")
    assert {"difficulty.html", "classes.html"} <= set(overview.links)
    assert {"reliability.html", "small-sets.html"}.isdisjoint(overview.links)
    assert "This needs the column reliability" in overview.text


def test_evas_own_results_stand_only_among_the_findings(release):
    pages = ("index.html", "secondary/index.html", "findings.html")
    assert ["EVA in February 2001" in Page(release / page).text for page in pages] == [False, False, True]


def test_copies_count_once_among_the_kinds_of_chain(release):
    assert pd.read_csv(release / "data/by_length.csv")["chains"].sum() == 12
