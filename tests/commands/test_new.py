import datetime

import pytest

from sitegen.api.freeze import freeze
from sitegen.api.new import new
from sitegen.api.snapshots import load
from sitegen.common.errors import SitegenError
from sitegen.snapshot.seal import is_frozen
from specimens import files_of
from support import sitegen, write_snapshot

SETTINGS = (
    '# a comment\ntitle = "EVA"\nauthors = ["The EVA team"]\nbase_url = "https://example.org/"\nlicense = "CC0-1.0"\n'
)


@pytest.fixture
def original(tmp_path):
    folder = tmp_path / "2001_02_22"
    write_snapshot(folder, "chain|sequence|dssp\na|MKV|CHH\n", {"m": "chain|states\na|CCH\n"}, SETTINGS)
    freeze(folder)
    return folder


def test_an_empty_snapshot_is_dated_by_its_name_or_today(tmp_path):
    assert sitegen("new", tmp_path / "2001_03_01", "--title", "Mine", "--author", "A lab").returncode == 0
    settings = load(tmp_path / "2001_03_01").settings
    assert (settings.name, settings.title, settings.authors) == ("2001_03_01", "Mine", ("A lab",))
    assert load(new(tmp_path / "a", date="8 March 2001")).name == "2001_03_08"
    (tmp_path / "b").mkdir()
    assert abs(load(new(tmp_path / "b")).settings.date - datetime.date.today()).days <= 1


def test_a_copy_is_unfrozen_and_cannot_pass_for_the_original(original, tmp_path):
    copy = new(tmp_path / "mine", original)
    files = files_of(copy)
    assert not is_frozen(copy) and set(files) == {"snapshot.toml", "chains.tsv", "predictions", "predictions/m.tsv"}
    assert files["chains.tsv"] == (original / "chains.tsv").read_bytes() and b"# a comment" in files["snapshot.toml"]
    settings = load(copy).settings
    assert (settings.name, settings.title, settings.authors, settings.base_url) == ("2001_02_22", "Copy of EVA", (), "")
    assert settings.license == "CC0-1.0" and "by The EVA team" in settings.description


def test_a_correction_keeps_the_credit_and_its_copy_is_none(original, tmp_path):
    correction = new(tmp_path / "2001_02_22_r2", original, reason="A chain was shifted.")
    settings = load(correction).settings
    assert (settings.name, settings.reason, settings.authors) == (
        "2001_02_22_r2",
        "A chain was shifted.",
        ("The EVA team",),
    )
    settings = load(new(tmp_path / "2001_03_01", correction)).settings
    assert (settings.name, settings.reason, settings.title) == ("2001_03_01", "", "EVA")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("2001_02_22", {}, "already exists"),
        ("2001_02_22_r2", {}, "--reason"),
        ("mine", {"reason": "Wrong."}, "_r2"),
        ("2001_03_01_r2", {"reason": "Wrong."}, "keeps its date"),
        ("2001_03_01", {"date": "2001-03-02"}, "another day"),
        ("2001_02_30", {}, "does not exist"),
        ("mine", {"date": "03/04/2001"}, "unclear"),
    ],
)
def test_refusals_leave_nothing(original, tmp_path, name, options, message):
    before = files_of(tmp_path)
    with pytest.raises(SitegenError, match=message):
        new(tmp_path / name, original, **options)
    assert files_of(tmp_path) == before


def test_an_edited_frozen_snapshot_is_not_copied(original, tmp_path):
    table = original / "chains.tsv"
    table.chmod(0o644)
    table.write_text(table.read_text().replace("CHH", "HHH"))
    with pytest.raises(SitegenError, match=r"chains\.tsv"):
        new(tmp_path / "mine", original)


def test_all_that_a_citation_needs_can_be_given(original, tmp_path):
    assert load(new(tmp_path / "bare", title=" ")).settings.missing_credits == ["title", "authors", "license"]
    options = ["--title", "T", "--author", "A", "--license", "MIT", "--base-url", "https://example.org/mine/"]
    run = sitegen("new", tmp_path / "mine", "--from", original, *options, "--description", "On ~1/3 of the PDB")
    settings = load(tmp_path / "mine").settings
    assert run.returncode == 0 and not settings.missing_credits
    assert (settings.license, settings.base_url) == ("MIT", "https://example.org/mine/")
    assert settings.description.startswith("On ~1/3 of the PDB\n\nDerived from the release 2001_02_22")
    with pytest.raises(SitegenError, match="base_url"):
        new(tmp_path / "other", base_url="example.org")


def test_a_correction_cannot_undo_the_one_before(original, tmp_path):
    second = new(tmp_path / "2001_02_22_r2", original, reason="Shifted.", without="a")
    with pytest.raises(SitegenError, match="--from 2001_02_22_r2"):
        new(tmp_path / "2001_02_22_r3", original, reason="A title.")
    assert load(new(tmp_path / "2001_02_22_r3", second, reason="A title.")).chains.ids == ()
