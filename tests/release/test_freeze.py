import json
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sitegen
from pages import Page
from release.making import FIRST, contents, edit, git, passes_sha256sum, week
from sitegen.cli import main
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.files import format_sums, is_safe_path, parse_sums
from sitegen.snapshot.seal import read_seal, write_seal
from support import needs

# Never make this snapshot anew: it stands for all those that users have frozen.
OLD = Path(__file__).parent / "frozen" / FIRST
OLD_DIGEST = "f8c38c14783227808f1f8fc2cce09bd36a50d4172c27ab7bba2432468131db93"


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(OLD, tmp_path / FIRST)


def test_a_snapshot_of_the_first_version_still_opens_with_its_digest_and_results(tmp_path, light):
    assert sitegen.verify(OLD).digests == {str(OLD): OLD_DIGEST}
    [release] = sitegen.build(OLD, site=tmp_path, templates=light)
    assert OLD_DIGEST in (release / "citation.txt").read_text()
    sealed = json.loads((OLD / "seal.json").read_text())["results"]
    headline = json.loads((release / "release.json").read_text())["headline"]
    assert [(row["method"], row["rank"], row["q3"]) for row in headline] == [
        (method, row["rank"], row["q3"]) for method, row in sealed.items()
    ]


def test_freezing_adds_a_seal_that_other_programs_can_check(tmp_path):
    snapshot = week(tmp_path, frozen=False)
    before = contents(snapshot)
    digest = sitegen.freeze(snapshot)
    after = contents(snapshot)
    assert after.items() > before.items() and after.keys() - before.keys() == {
        "SHA256SUMS",
        "seal.json",
        ".gitattributes",
    }
    assert passes_sha256sum(snapshot)
    assert subprocess.check_output(["sha256sum", snapshot / "SHA256SUMS"], text=True).startswith(digest)
    assert sitegen.freeze(snapshot) == digest and contents(snapshot) == after


def test_a_snapshot_with_nothing_to_rank_can_be_frozen_and_built(tmp_path, light):
    sitegen.freeze(sitegen.new(tmp_path / FIRST))
    sitegen.build(tmp_path / FIRST, site=tmp_path / "site", templates=light)
    assert sitegen.verify(tmp_path / "site").ok


def test_freezing_keeps_a_users_own_list_and_refuses_a_secret_address(tmp_path):
    snapshot = week(tmp_path, frozen=False)
    (snapshot / "SHA256SUMS").write_text("mine")
    with pytest.raises(SitegenError, match="in the way"):
        sitegen.freeze(snapshot)
    with pytest.raises(SitegenError, match="password or token"):
        week(tmp_path, 1, settings='base_url = "https://me:secret@example.org"')


EDITS = {
    "chains.tsv": ("changed", edit),
    "snapshot.toml": ("changed", lambda path: path.write_text("not = [toml")),
    "predictions/simulated-01.tsv": ("missing", Path.unlink),
    "predictions/mine.tsv": ("extra", lambda path: shutil.copy(path.with_name("simulated-00.tsv"), path)),
    "seal.json": ("changed", lambda path: edit(path, lambda text: text.replace(b'"q3": ', b'"q3": 1', 1))),
    "SHA256SUMS": ("missing", Path.unlink),
}


@pytest.mark.parametrize("file", EDITS)
def test_an_edited_snapshot_is_refused_by_name(frozen, tmp_path, capsys, file):
    kind, change = EDITS[file]
    change(frozen / file)
    for command in (["build", "-o", str(tmp_path / "site")], ["check"], ["cite"], ["freeze"]):
        assert main([*command, str(frozen)]) == 1
        assert f"{frozen / file}: {kind}" in capsys.readouterr().err
    assert sitegen.verify(frozen).faults == [(kind, file)]


def test_making_the_list_anew_does_not_hide_an_edit(frozen):
    edit(frozen / "chains.tsv")
    subprocess.run("sha256sum chains.tsv predictions/* snapshot.toml > SHA256SUMS", shell=True, cwd=frozen, check=True)
    assert sitegen.verify(frozen).faults == [("changed", "SHA256SUMS")]


def test_add_points_to_a_copy(frozen, capsys):
    assert main(["add", str(frozen), "--method", "mine", str(frozen / "predictions" / "simulated-00.tsv")]) == 1
    assert "--from" in capsys.readouterr().err


def test_other_results_are_named_and_appear_only_as_a_revision(frozen, tmp_path, light, monkeypatch):
    """The seal is rewritten as a sitegen with another idea of SOV would have made it."""
    sitegen.build(frozen, site=tmp_path / "old", templates=light)
    seal, snapshot = read_seal(frozen), sitegen.load(frozen)
    now = seal.results["simulated-01"]["sov"]
    seal.results["simulated-01"]["sov"] = 12.5
    del seal.results["simulated-00"]["bad"]  # a measure that came later is no difference
    write_seal(snapshot, msgspec.structs.replace(seal, sitegen="0.0.1"))
    said = rf"than sitegen 0.0.1 froze:\n  simulated-01: sov was 12.5, now {now} [(]secondary[)]\n"
    with pytest.raises(SitegenError, match=said + "They can appear only as a new revision"):
        sitegen.build(frozen, site=tmp_path / "new", templates=light)
    with pytest.raises(SitegenError, match=said):
        sitegen.verify(frozen)

    before, told = contents(tmp_path / "old" / FIRST), []
    monkeypatch.setattr("sitegen.release.building.installed_versions", lambda: {"eva-sitegen": "99"})
    revision = sitegen.new(tmp_path / f"{FIRST}_r2", frozen, reason="SOV was wrong")
    sitegen.freeze(revision)
    sitegen.build(frozen, revision, site=tmp_path / "old", title="Upgraded", templates=light, notify=told.append)
    assert "sov was 12.5" in told[0] and contents(tmp_path / "old" / FIRST) == before
    assert "Correction: SOV was wrong" in (tmp_path / "old" / "index.html").read_text()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_checksums_survive_git_on_windows(tmp_path, light, line_end):
    needs("git")
    work, clone = tmp_path / "work", tmp_path / "clone"
    snapshot = week(work, frozen=False)
    edit(snapshot / "chains.tsv", lambda text: text.replace(b"\n", line_end))
    (work / ".gitattributes").write_text("* text=auto eol=crlf\n")
    git("init", work)
    for step in (
        lambda: None,
        lambda: (sitegen.freeze(snapshot), sitegen.build(snapshot, site=work / "site", templates=light)),
    ):
        step()
        git("-C", work, "-c", "core.autocrlf=true", "add", ".")
        git("-C", work, "commit", "-m", "Step")
    git("clone", "--config", "core.autocrlf=true", work, clone)
    assert sitegen.verify(clone / FIRST).ok and sitegen.verify(clone / "site").ok


def test_converted_line_ends_are_recognised(frozen):
    edit(frozen / "chains.tsv", lambda text: text.replace(b"\n", b"\r\n"))
    assert "line ends were converted" in sitegen.check(frozen)[0].cause


@settings(max_examples=150)
@given(st.sampled_from(["seal.json", "SHA256SUMS"]), st.integers(0, 3000), st.integers(0, 9), st.binary(max_size=6))
def test_a_mangled_seal_is_refused_or_means_the_same(tmp_path_factory, file, start, length, inserted):
    folder = shutil.copytree(OLD, tmp_path_factory.getbasetemp() / "mangled", dirs_exist_ok=True)
    edit(folder / file, lambda text: text[: start % len(text)] + inserted + text[start % len(text) + length :])
    try:
        assert read_seal(folder) == read_seal(OLD)
    except InputError as error:
        assert file in str(error)


@given(st.text(st.sampled_from("a./\\\n\r\0 *é\u2028:"), max_size=8))
def test_a_listed_path_comes_back_as_it_was_or_is_refused(path):
    line = [(path, "0" * 64)]
    if is_safe_path(path):
        assert parse_sums(format_sums(line)) == line
        assert Path("/site", path).resolve().is_relative_to("/site")
    else:
        with pytest.raises(ValueError):
            parse_sums(format_sums(line))


def test_what_the_citation_lacks_is_said_before_the_seal_is_written(tmp_path):
    snapshot, told = week(tmp_path, frozen=False, settings='title = "Ours"'), []
    before = contents(snapshot)
    with pytest.raises(SitegenError, match="still a draft"):
        sitegen.freeze(snapshot, notify=told.append, confirm=lambda: False)
    assert "snapshot.toml lacks authors and license" in told[0] and contents(snapshot) == before
    sitegen.freeze(week(tmp_path, 1, frozen=False), notify=told.append, confirm=lambda: False)
    assert len(told) == 1


def test_a_methods_notice_is_listed_at_freezing_and_beside_the_downloads(tmp_path, light):
    snapshot, told, notice = week(tmp_path, frozen=False), [], "For <b>non-commercial</b> use only."
    edit(snapshot / "snapshot.toml", lambda text: text + f'[methods.simulated-01]\nnotices = ["{notice}"]\n'.encode())
    edit(snapshot / "snapshot.toml", lambda text: text.replace(b"format = 1", b"format = 2"))
    sitegen.freeze(snapshot, notify=told.append)
    assert f"simulated-01: {notice}" in told[0]
    [release] = sitegen.build(snapshot, site=tmp_path / "site", templates=light)
    assert f"simulated-01: {notice}" in Page(release / "download.html").text
