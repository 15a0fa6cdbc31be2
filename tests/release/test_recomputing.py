"""Results that were edited, in a release whose lists of checksums were then made anew."""

import base64
import gzip
import re
import shutil

import pytest

import sitegen
from release.making import FIRST, contents, edit, relist, week
from simulated import simulate
from sitegen.cli import main
from support import ROOT


@pytest.fixture(scope="module")
def built(tmp_path_factory, light):
    folder = tmp_path_factory.mktemp("built")
    sitegen.freeze(simulate(folder / FIRST, 44, 3, seed=3, uneven=True, weeks=2))
    return sitegen.build(folder / FIRST, site=folder / "site", templates=light)[0].parent


@pytest.fixture
def site(built, tmp_path):
    return shutil.copytree(built, tmp_path / "site")


@pytest.fixture(params=["site", "old_site"])
def any_site(request):
    """Both are of the same data: simulated-00 leads with a Q3 of 83.5709, and has a Q2 of 85.5265 on set_31."""
    return request.getfixturevalue(request.param)


def forge(site, path, change):
    before = (site / FIRST / path).read_bytes()
    edit(site / FIRST / path, change)
    assert (site / FIRST / path).read_bytes() != before
    relist(site / FIRST, path)
    relist(site, f"{FIRST}/SHA256SUMS")


def replacing(pattern, replacement):
    return lambda text: re.sub(pattern.encode(), replacement.encode(), text, count=1)


@pytest.mark.parametrize(
    ("path", "pattern", "replacement"),
    [
        ("data/summary.csv", r"83\.5709", "83.5712"),
        ("data/summary.csv", r"set_31,simulated-01,31,2", "set_31,simulated-01,31,1"),
        ("data/summary.csv", r"set_31,simulated-02.*\n", ""),
        ("data/summary.csv", r"(?s).*", ""),
        ("data/scores.csv", r"\d\d\.\d{4}", "99.9999"),
        ("data/pairs.csv", r"\d\.\d{4}", "9.9999"),
        ("release.json", r"83\.632", "93.632"),
    ],
)
def test_an_edited_table_is_found_whichever_version_wrote_it(any_site, path, pattern, replacement):
    forge(any_site, path, replacing(pattern, replacement))
    assert sitegen.verify(any_site / FIRST).faults == [("changed", path)]


def test_every_edited_page_and_other_table_is_found(site):
    edits = {
        "index.html": replacing(r">83\.6<", ">83.7<"),
        "methods/simulated-00.html": replacing(r">\d\d\.\d<", ">99.9<"),
        "sets/set_33.html": replacing(r">72\.2<", ">79.2<"),
        "accessibility/index.html": replacing(r">85\.5<", ">88.5<"),
        "data/accessibility/summary.csv": replacing(r"85\.5265", "85.9265"),
        "data/sets/set_33.csv": replacing(r"83\.5709", "93.5709"),
        "data/difficulty.csv": replacing(r"\d\d\.\d{4}", "99.9999"),
        "chains/all/0.js": lambda text: (site / FIRST / "chains/all/list.js").read_bytes(),
        f"raw/{FIRST}.tar.gz": lambda content: gzip.compress(gzip.decompress(content).replace(b"HHH", b"EEE")),
    }
    for path, change in edits.items():
        forge(site, path, change)
    (site / FIRST / "better.html").write_text("Another ranking")
    relist(site / FIRST, "better.html")
    assert sitegen.verify(site / FIRST).faults == [("changed", path) for path in sorted([*edits, "better.html"])]


def test_files_that_another_processor_packed_otherwise_are_the_same(site):
    def repacked(content):
        return gzip.compress(gzip.decompress(content), 9)

    def block(text):
        data = text.split(b'"')[3]
        return text.replace(data, base64.b64encode(repacked(base64.b64decode(data))))

    forge(site, f"raw/{FIRST}.tar.gz", repacked)
    forge(site, "chains/all/0.js", block)
    assert sitegen.verify(site)


def test_the_command_names_the_number_and_prints_no_digest(any_site, web, capsys):
    forge(any_site, "data/summary.csv", replacing(r"83\.5709", "93.5709"))
    assert main(["verify", web(any_site)]) == 1
    out, err = capsys.readouterr()
    assert out == f"changed: {FIRST}/data/summary.csv\n"
    assert "q3 of 'set_33, simulated-00' is '93.5709', but the raw data give '83.5709'" in err


def test_it_says_what_it_could_not_check_of_another_version(old_site, capsys):
    assert main(["verify", str(old_site / FIRST), "--all"]) == 0
    checked, unchecked = capsys.readouterr().out.split("Only the checksums vouch for")
    assert re.search(r"Computed again from the raw data, and found the same: \d+ tables", checked)
    assert "\n  methods/simulated-00.html\n" in unchecked and "data/scores.csv" not in unchecked


def test_a_page_with_content_of_the_sites_own_is_named_as_unchecked(tmp_path):
    (tmp_path / "content").mkdir()
    (tmp_path / "content/evaluation.md").write_text("Our own words.")
    sitegen.build(week(tmp_path), site=tmp_path / "site", content=tmp_path / "content", title="Our title")
    result = sitegen.verify(tmp_path / "site" / FIRST)
    assert result and result.unchecked.keys() == {"evaluation.html", "release.json"}
    assert "content of its own" in result.unchecked["evaluation.html"]


@pytest.mark.parametrize("path", ["releases.json", "trends.csv", "index.html"])
def test_the_files_above_the_releases_are_checked_too(site, path):
    edit(site / path, lambda text: text.replace(b"83.6", b"93.6"))
    relist(site, path)
    assert not sitegen.verify(site)


def test_an_edited_draft_is_found(made, tmp_path):
    release = shutil.copytree(next((made / "draft").glob("2*")), tmp_path / "release")
    edit(release / "data/scores.csv", replacing(r"\d\d\.\d{4}", "99.9999"))
    relist(release, "data/scores.csv")
    assert sitegen.verify(release).faults == [("changed", "data/scores.csv")]


def test_every_file_of_a_bundled_release_is_computed_again(tmp_path):
    sitegen.build(ROOT / "snapshots" / "2001_02_22", site=tmp_path)
    result = sitegen.verify(tmp_path)
    assert (result.faults, result.notes, result.unchecked) == ([], [], {})
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert {path for path in files if path.endswith((".html", ".csv", ".tex", ".js"))} <= set(result.recomputed)


def last_line(capsys):
    return capsys.readouterr().out.splitlines()[-1]


def test_only_a_site_that_was_all_computed_again_is_called_whole(tmp_path, capsys):
    site = sitegen.build(week(tmp_path), site=tmp_path / "site")[0].parent
    assert main(["verify", str(site)]) == 0
    assert last_line(capsys).startswith("The site is whole")
    forge(site, "index.html", replacing(r">\d\d\.\d<", ">99.9<"))
    forge(site, "release.json", replacing(r'"recipe": "\w+"', '"recipe": "of its own"'))
    assert main(["verify", str(site / FIRST)]) == 0
    assert "but 1 page and 1 other file could not be computed again" in last_line(capsys)


def test_a_frozen_release_that_claims_to_be_an_old_draft_is_still_computed_again(old_site):
    forge(old_site, "data/scores.csv", replacing(r"\d\d\.\d{4}", "99.9999"))
    forge(old_site, "release.json", replacing('"frozen": true', '"frozen": false'))
    assert sitegen.verify(old_site / FIRST).faults == [("changed", "data/scores.csv"), ("changed", "release.json")]


def test_an_unfinished_change_excuses_no_edit_to_a_frozen_release(site):
    path = f"{FIRST}/data/scores.csv"
    edit(site / path, replacing(r"\d\d\.\d{4}", "99.9999"))
    (site / "sitegen-pending.txt").write_text(f"{contents(site)[path]}  {path}\n")
    result = sitegen.verify(site)
    assert result.faults == [("changed", path)] and "has not finished" in result.unchecked["index.html"]
