"""What commit 07763f6, the first released version, made. Never make these files anew: they stand for users' own.

site.tar.xz is its site of a simulated, frozen snapshot, with a stand-in for plotly. The summaries are of the bundled
snapshots.
"""

import shutil

import pytest

import sitegen
from release.making import FIRST, FIRST_VERSION, SECOND, assert_same_figures, contents, week
from support import ROOT


def test_its_site_release_and_snapshot_verify(old_site):
    digest = contents(old_site)[f"{FIRST}/raw/SHA256SUMS"]
    for place in (old_site, old_site / FIRST, old_site / FIRST / "raw"):
        result = sitegen.verify(place)
        assert (result.faults, list(result.digests.values())) == ([], [digest])
    assert digest in sitegen.cite(old_site / FIRST)


def test_its_raw_archive_rebuilds_with_the_same_figures(old_site, tmp_path, light):
    [release] = sitegen.build(old_site / FIRST / "raw" / f"{FIRST}.tar.gz", site=tmp_path / "new", templates=light)
    assert_same_figures(old_site / FIRST / "data/summary.csv", release / "data/summary.csv")
    assert sitegen.verify(release).digests == sitegen.verify(old_site).digests


def test_its_site_carries_on_with_its_release_unchanged(old_site, tmp_path, light):
    before, host = contents(old_site / FIRST), shutil.copytree(old_site, tmp_path / "host")
    snapshot = shutil.copytree(old_site / FIRST / "raw", tmp_path / FIRST)
    assert len(sitegen.load(snapshot).chains) == 44
    sitegen.build(snapshot, week(tmp_path, 1), site=old_site, templates=light)
    assert sitegen.publish(old_site, host)[0].sent == [SECOND]
    for site in (old_site, host):
        assert contents(site / FIRST) == before and sitegen.verify(site)


@pytest.mark.parametrize("name", ["2001_02_15", "2001_02_22"])
def test_every_figure_of_a_bundled_summary_is_as_it_was(name, tmp_path, light):
    [release] = sitegen.build(ROOT / "snapshots" / name, site=tmp_path, templates=light)
    assert_same_figures(FIRST_VERSION / f"summary_{name}.csv", release / "data/summary.csv")
