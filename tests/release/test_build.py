import gzip
import itertools
import json
import os
import shutil
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from categories.complexes.plain_complexes import disturbed, docked
from made_up import pdb_text
from release.making import FIRST, SECOND, THIRD, contents, edit, inodes, killed_at, passes_sha256sum, visible, week
from sitegen import add
from sitegen.api.build import build
from sitegen.api.freeze import freeze
from sitegen.api.publish import verify
from sitegen.common.errors import InputError, SitegenError
from sitegen.release.archive import unpack_snapshot
from sitegen.release.hosts import folder as folder_host
from sitegen.snapshot import seal
from support import ROOT, needs, sitegen


@pytest.fixture
def draft(made, tmp_path):
    """A copy of a site with a draft of the second week."""
    return shutil.copytree(made / "draft", tmp_path / "site")


def test_a_draft_is_marked_on_every_page_and_has_no_citation(made):
    pages = list((made / "draft" / SECOND).rglob("*.html"))
    assert len(pages) > 15
    assert all("Draft: not for citation" in page.read_text() and "ld+json" not in page.read_text() for page in pages)
    assert not [path for path in contents(made / "draft") if "cit" in path.lower() or "zenodo" in path]
    assert not any("Draft" in page.read_text() for page in (made / "first").rglob("*.html"))


def test_raw_holds_the_formats_files_and_the_seal_whatever_their_names(tmp_path, light):
    snapshot = week(tmp_path, frozen=False)
    names = ["predictions/ *odd  näme #1%41?\u2028.tsv", 'predictions/-"q".tsv']
    for old, new in zip(sorted(snapshot.glob("predictions/*")), names, strict=True):
        old.rename(snapshot / new)
    for private in (".env", "notes.txt", "predictions/.log"):
        (snapshot / private).write_text("private")
    freeze(snapshot)
    [release] = build(snapshot, site=tmp_path / "site", templates=light)
    expected = {
        path: contents(snapshot)[path] for path in ["snapshot.toml", "chains.tsv", "SHA256SUMS", "seal.json", *names]
    }
    raw = contents(release / "raw")
    assert raw.pop(f"{FIRST}.tar.gz") and raw == expected
    with tarfile.open(release / "raw" / f"{FIRST}.tar.gz") as archive:
        assert sorted(archive.getnames()) == sorted(f"{FIRST}/{path}" for path in expected)
    assert all(map(passes_sha256sum, (snapshot, release, release / "raw", release.parent)))
    assert verify(release.parent).ok


def test_the_download_pages_command_gives_the_same_bytes_anywhere(tmp_path):
    [release] = build(week(tmp_path), site=tmp_path / "site", title="It's ours")
    command = "sitegen build 2001_02_22.tar.gz -o rebuilt '--title=It'\"'\"'s ours'"
    assert command.replace("'", "&#39;").replace('"', "&#34;") in (release / "download.html").read_text()
    elsewhere = tmp_path / "ein anderer Ordner"
    elsewhere.mkdir()
    shutil.copy(release / "raw" / f"{FIRST}.tar.gz", elsewhere)
    other = {
        "TZ": "Asia/Kathmandu",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONHASHSEED": "7",
    }
    subprocess.run(f"{sys.executable} -m {command}", shell=True, check=True, cwd=elsewhere, env=os.environ | other)
    assert contents(elsewhere / "rebuilt") == contents(tmp_path / "site")
    versions = json.loads((release / "release.json").read_text())["versions"]
    assert f"pandas=={versions['pandas']}\n" in (release / "requirements.txt").read_text()


@pytest.mark.parametrize("member", ["../outside", "/absolute", "link", None])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, member):
    with tarfile.open(tmp_path / "bad.tar.gz", "w:gz") as archive:
        about = tarfile.TarInfo(member or "x")
        about.type = tarfile.SYMTYPE if member == "link" else tarfile.REGTYPE
        archive.addfile(about)
    if not member:
        edit(tmp_path / "bad.tar.gz", lambda content: content[:30])
    with pytest.raises(SitegenError, match=r"not a plain file inside it|cannot be unpacked"):
        build(tmp_path / "bad.tar.gz", site=tmp_path / "site")
    assert list(contents(tmp_path)) == ["bad.tar.gz"]


@settings(max_examples=60)
@given(st.integers(0, 10**5), st.integers(1, 255))
def test_a_damaged_archive_is_refused_or_unharmed(made, tmp_path_factory, position, flipped):
    folder, content = (
        tmp_path_factory.mktemp("archive"),
        bytearray((made / "first" / FIRST / "raw" / f"{FIRST}.tar.gz").read_bytes()),
    )
    content[position % len(content)] ^= flipped
    (folder / "damaged.tar.gz").write_bytes(content)
    with suppress(InputError):
        unpack_snapshot(folder / "damaged.tar.gz", folder)
        assert contents(folder / FIRST) == visible(made / "snapshots" / FIRST)


def test_a_header_that_claims_gigabytes_is_refused(tmp_path):
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, 8 * 10**9
    (tmp_path / "bad.tar.gz").write_bytes(gzip.compress(header.tobuf(tarfile.USTAR_FORMAT) + bytes(10**6)))
    with pytest.raises(InputError, match="cannot be unpacked"):
        unpack_snapshot(tmp_path / "bad.tar.gz", tmp_path)


def test_a_frozen_release_is_never_rewritten(made, site, light):
    before = inodes(site / FIRST)
    build(made / "snapshots", site=site, title="Another title", templates=light)
    assert "Another title" in (site / "index.html").read_text()
    for other in (made / "others", made / "drafts"):
        with pytest.raises(SitegenError, match="already has the frozen release"):
            build(other, site=site)
    assert inodes(site / FIRST) == before
    edit(site / FIRST / "index.html")
    with pytest.raises(SitegenError, match=f"{FIRST}/index.html is missing or was changed"):
        build(made / "snapshots", site=site, templates=light)


def test_what_has_not_changed_is_not_read_or_built_again(tmp_path, light, monkeypatch):
    snapshots, site = tmp_path / "snapshots", tmp_path / "site"
    week(snapshots)
    draft = week(snapshots, 1, frozen=False)
    build(snapshots, site=site, templates=light)
    read, original = [], seal.read_snapshot
    monkeypatch.setattr(seal, "read_snapshot", lambda folder: read.append(folder.name) or original(folder))

    def built_again(**options):
        read.clear()
        build(snapshots, site=site, templates=light, **options)
        by_the_build = list(read)
        assert verify(site).ok
        return by_the_build

    before = inodes(site / SECOND) | inodes(site / "assets")
    assert built_again() == []
    snapshots = shutil.copytree(snapshots, tmp_path / "fresh checkout")
    assert built_again() == [] and inodes(site / SECOND) | inodes(site / "assets") == before
    edit(snapshots / draft.name / "snapshot.toml")
    assert built_again() == [SECOND]
    (site / SECOND / "data" / "summary.csv").unlink()
    assert built_again() == [SECOND]
    assert built_again(title="New") == [SECOND]
    monkeypatch.setattr("sitegen.common.cache.code_fingerprint", lambda: "other code")
    assert built_again(title="New") == [SECOND]
    edit(snapshots / FIRST / "chains.tsv")
    with pytest.raises(SitegenError, match=r"chains\.tsv: changed"):
        built_again(title="New")


def test_identical_files_share_space_but_never_between_a_frozen_release_and_anything_else(made, tmp_path, light):
    site = tmp_path / "site"
    build(made / "snapshots" / FIRST, site=site, templates=light)
    build(made / "snapshots", week(tmp_path, 2, frozen=False), site=site, templates=light)
    first, second, third = sorted(site.glob("2*/assets/site.css"))
    assert first.samefile(second) and not first.samefile(third)
    assert not first.stat().st_mode & 0o222
    for path in (third, site / "assets" / "site.css"):
        with path.open("a") as stream:
            stream.write("/* edited in place */")
    edit(second)
    assert verify(site / FIRST).ok


def test_a_users_files_outlive_the_draft_that_they_are_in(made, draft, light):
    mine = [draft / "notes.txt", draft / SECOND / ".notes", draft / SECOND / "data" / "mine" / "table.csv"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    (draft / SECOND / "empty").mkdir()
    (draft / SECOND / "link").symlink_to(made)
    (draft / SECOND / "index.html").write_text("my edit")
    told = []
    build(made / "snapshots" / SECOND, site=draft, templates=light, notify=told.append)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert (draft / SECOND / "empty").is_dir() and (draft / SECOND / "link").readlink() == made
    [kept] = draft.glob(f".sitegen/edited/*/{SECOND}/index.html")
    assert kept.read_text() == "my edit" and str(kept) in told[0]
    assert {kind for kind, _ in verify(draft).faults} == {"extra"} and len(verify(draft).faults) == 4


def test_a_users_file_with_a_name_that_the_release_needs_is_refused(made, draft, light):
    (draft / SECOND / "cite.html").write_text("mine")
    before = contents(draft)
    with pytest.raises(SitegenError, match=f"{SECOND}/cite.html, which sitegen did not write"):
        build(made / "snapshots" / SECOND, site=draft, templates=light)
    assert contents(draft) == before


@pytest.mark.parametrize("path", ["index.html", "SHA256SUMS", "assets/site.css", "latest", f"{FIRST}/release.json"])
def test_an_unrelated_folder_is_left_as_it_was(made, tmp_path, light, path):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SitegenError, match="sitegen did not write"):
        build(made / "snapshots" / FIRST, site=tmp_path, templates=light)
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / path).read_text() == "mine"


def test_a_failed_run_changes_nothing(made, site, tmp_path, light):
    before, good, bad = contents(site), week(tmp_path, 2), week(tmp_path, 3, frozen=False)
    twin = shutil.copytree(good, tmp_path / "twin")
    with pytest.raises(SitegenError, match=f"would both be the release {THIRD}"):
        build(good, twin, site=site, templates=light)
    edit(bad / "chains.tsv", lambda content: content + b"short\tACD\tH\n")
    with pytest.raises(SitegenError, match=f"{bad.name}/chains.tsv, line"):
        build(good, bad, site=site, templates=light)
    assert contents(site) == before
    with pytest.raises(SitegenError):
        build(bad, site=tmp_path / "new" / "site")
    assert not (tmp_path / "new").exists()


def test_builds_at_once_take_turns(made, tmp_path, light):
    def run(name):
        return sitegen("build", made / "snapshots" / name, "-o", tmp_path / "site", "--templates", light).returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run, (FIRST, SECOND))) == [0, 0]
    assert visible(tmp_path / "site") == visible(made / "both")


def test_a_release_that_is_removed_or_copied_in_is_listed_accordingly(made, site, light):
    shutil.move(site / FIRST, site.parent / FIRST)
    build(made / "snapshots" / SECOND, site=site, templates=light)
    assert visible(site) == visible(made / "second")
    shutil.move(site.parent / FIRST, site / FIRST)
    build(made / "snapshots" / SECOND, site=site, templates=light)
    assert visible(site) == visible(made / "both")


def _before_each_change(tick):
    """A sample of the renames, writes and removals."""
    sampled = itertools.count(1)

    def hook(event, arguments):
        in_place = event == "os.rename" and "staging" not in str(arguments[1])
        in_draft = in_place and f"{SECOND}/" in str(arguments[1])
        writes = event == "os.remove" or (event == "open" and arguments[1] == "x")
        if (in_place and not in_draft) or ((writes or in_draft) and next(sampled) % 60 == 0):
            tick()

    sys.addaudithook(hook)


def test_a_killed_build_leaves_a_whole_site_and_the_next_completes_it(made, tmp_path, light):
    """The build adds one release and replaces a draft, which holds a user's file."""
    for point in itertools.count():
        site = shutil.copytree(made / "draft", tmp_path / str(point))
        (site / SECOND / "mine").write_text("mine")

        def work(site=site):
            build(made / "snapshots", site=site, templates=light)

        killed = killed_at(point, work, _before_each_change)
        assert verify(site).faults == [("extra", f"{SECOND}/mine")]
        assert not (site / FIRST).exists() or passes_sha256sum(site / FIRST)
        work()
        (site / SECOND / "mine").unlink()
        assert contents(site) == contents(made / "both")
        if not killed:
            break
    assert point > 15


def test_a_full_disk_leaves_a_whole_site_and_the_next_run_completes_it(made, tmp_path, light):
    needs("unshare", "mount", "git", "/usr/lib/openssh/sftp-server")
    alone = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*alone, "mount", "-t", "tmpfs", "small", tmp_path]).returncode:
        pytest.skip("this system gives no private mounts")
    command = [*alone, sys.executable, "-m", "release.full_disk", made, light, tmp_path]
    done = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    failures = json.loads(done.stdout)
    assert set(failures) == {"build", "folder", "ssh", "git"} and min(failures.values()) >= 2


def test_a_site_remembers_its_title_and_theme_and_says_that_a_frozen_release_keeps_its_own(made, tmp_path, light):
    site, content, told = tmp_path / "site", tmp_path / "content", []
    content.mkdir()
    (content / "evaluation.md").write_text("Our own words.")
    (content / "evalution.md").write_text("A slip.")
    build(made / "snapshots" / FIRST, site=site, title="Ours", templates=light, content=content, notify=told.append)
    assert len(told) == 1 and "evalution.md" in told[0]
    shutil.rmtree(content)

    [draft] = build(made / "drafts" / SECOND, site=site)
    assert all(words in (draft / "evaluation.html").read_text() for words in ("Ours", "Our own words."))

    told.clear()
    build(made / "drafts" / SECOND, site=site, title="", templates=light, content="", notify=told.append)
    assert not any(words in (draft / "evaluation.html").read_text() for words in ("Ours", "Our own words."))
    assert "Our own words." in (site / FIRST / "evaluation.html").read_text()
    assert len(told) == 1 and told[0].startswith("A frozen release keeps the title and look")


def test_a_remembered_checksum_is_forgotten_when_its_file_is_touched(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_host, "_COARSEST_CLOCK", -1)
    file, read = tmp_path / "file", []
    monkeypatch.setattr(folder_host, "sha256_of", lambda path: read.append(path) or path.read_text())

    def checksum():
        known = folder_host.KnownChecksums(tmp_path)
        found = known.of("file")
        known.keep()
        return found

    file.write_text("one")
    assert [checksum(), checksum(), len(read)] == ["one", "one", 1]
    times = file.stat()
    time.sleep(0.02)
    file.write_text("two")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert checksum() == "two"


def test_the_top_page_of_a_site_of_complexes_counts_complexes(tmp_path, light):
    rng = np.random.default_rng(1)
    native = docked(rng, [24, 22])
    for name, chains in (("native", native), ("model", disturbed(rng, native, 1))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "dimer.pdb").write_text(pdb_text(chains))
    for name in (FIRST, SECOND):
        add(tmp_path / name, tmp_path / "native", observed=True, category="complexes")
        add(tmp_path / name, tmp_path / "model", method="mine", category="complexes")
    build(tmp_path / FIRST, tmp_path / SECOND, site=tmp_path / "site", templates=light)
    page = (tmp_path / "site/index.html").read_text()
    assert "The number of complexes in each release." in page and "All complexes" in page
    assert not any(words in page for words in ("Chains", "All chains", "number of chains", "over chains"))
