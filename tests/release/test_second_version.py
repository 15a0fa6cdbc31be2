"""What commit 774ed3a, the second released version, made. Never make this file anew: it stands for users' own.

site.tar.xz is its site of three simulated, frozen snapshots, with a stand-in for plotly: a whole one of contacts and
models, and two weeks of a series in parts, in which one method has two runs.
"""

import shutil

import pytest

import sitegen
from release.making import FIRST, SECOND, THIRD, assert_same_figures, contents, edit, relist, unpacked_site
from release.series import add_week

WHOLE = "2001_02_15"


@pytest.fixture
def site(tmp_path):
    return unpacked_site("second_version", tmp_path)


def test_its_site_verifies_with_every_chief_table_computed_again(site):
    result = sitegen.verify(site)
    assert result.faults == []
    assert result.digests == {name: contents(site)[f"{name}/raw/SHA256SUMS"] for name in (WHOLE, FIRST, SECOND)}
    tables = [f"{WHOLE}/data/{folder}/{name}.csv" for folder in ("contacts", "folds") for name in ("summary", "scores")]
    tables += [f"{SECOND}/data/{name}" for name in ("pairs.csv", "sets/set_52.csv", "scores/2001-02-22.csv.gz")]
    assert set(tables) <= set(result.recomputed)
    assert f"{SECOND}/index.html" in result.unchecked


@pytest.mark.parametrize("name", [WHOLE, SECOND])
def test_its_snapshots_open_verify_and_rebuild_with_the_same_figures(site, tmp_path, light, name):
    sitegen.mirror(site / name, tmp_path / name)
    snapshot = tmp_path / name / "raw"
    assert sitegen.load(snapshot).name == name and sitegen.verify(snapshot)
    [release] = sitegen.build(snapshot, site=tmp_path / "new", templates=light)
    summaries = [path.relative_to(site / name) for path in (site / name).glob("data/**/summary.csv")]
    assert len(summaries) >= 2
    for path in summaries:
        assert_same_figures(site / name / path, release / path)
    assert sitegen.cite(release) == (site / name / "citation.txt").read_text()


def test_its_series_carries_on_with_its_releases_unchanged(site, tmp_path, light):
    before, host = contents(site), shutil.copytree(site, tmp_path / "host")
    sitegen.mirror(site / SECOND, tmp_path / "copy")
    shutil.copytree(tmp_path / "copy/raw", tmp_path / "snapshots" / SECOND)
    sitegen.freeze(add_week(tmp_path / "snapshots", 2, 36, 4))
    sitegen.build(tmp_path / "snapshots", site=site, templates=light)
    assert sitegen.publish(site, host)[0].sent == [THIRD]
    frozen = {path: checksum for path, checksum in before.items() if path.startswith(("2", "store/"))}
    assert frozen.items() <= contents(host).items() and sitegen.verify(host)


def test_an_edited_score_of_its_release_is_found(site):
    path = "data/contacts/scores.csv"
    edit(site / WHOLE / path, lambda text: text.replace(b",weak,", b",weak,1", 1))
    relist(site / WHOLE, path)
    assert sitegen.verify(site / WHOLE).faults == [("changed", path)]
