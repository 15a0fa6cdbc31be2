import itertools
import json
import os
import shutil
import uuid
from pathlib import Path

import boto3
import paramiko
import pytest
from botocore.client import BaseClient

from release.making import FIRST, SECOND, contents, edit, git, killed_at, passes_sha256sum, visible, week
from release.servers import free_port, sshd
from sitegen.api.build import build
from sitegen.api.freeze import record_doi
from sitegen.api.publish import publish, verify
from sitegen.cli import main
from sitegen.common.errors import SitegenError
from sitegen.release.hosts import label_of
from sitegen.release.hosts.folder import Folder
from sitegen.release.hosts.git import Branch
from sitegen.release.hosts.s3 import Bucket
from sitegen.release.hosts.ssh import Ssh
from sitegen.site.outputs import Checked
from support import needs


class OnDisk:
    """A target, with a way to see and change it that owes nothing to sitegen."""

    def __init__(self, folder, prefix=""):
        self.folder = folder / "public html"
        self.name = f"{prefix}{self.folder}"

    def fetch(self):
        return self.folder

    def put(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).unlink(missing_ok=True)
        (self.folder / path).write_bytes(content)

    def delete(self, path):
        (self.folder / path).unlink()


class InBucket:
    def __init__(self, folder):
        self.folder, self.bucket, self.client = folder / "download", uuid.uuid4().hex, boto3.client("s3")
        self.client.create_bucket(Bucket=self.bucket)
        self.name, self.tags = f"s3://{self.bucket}/eva", {}

    def fetch(self):
        before = self.tags
        listed = self.client.list_objects_v2(Bucket=self.bucket).get("Contents", ())
        self.tags = {item["Key"]: item["ETag"] for item in listed if not item["Key"].endswith("/")}
        for key in before.keys() - self.tags.keys():
            (self.folder / key).unlink()
        for key, _ in self.tags.items() - before.items():
            (self.folder / key).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / key).write_bytes(self.client.get_object(Bucket=self.bucket, Key=key)["Body"].read())
        return self.folder / "eva"

    def put(self, path, content):
        self.client.put_object(Bucket=self.bucket, Key=f"eva/{path}", Body=content)

    def delete(self, path):
        self.client.delete_object(Bucket=self.bucket, Key=f"eva/{path}")


class OnBranch:
    def __init__(self, folder):
        self.bare, self.folder = folder / "pages.git", folder / "clone"
        git("init", "--bare", "--initial-branch=gh-pages", self.bare)
        self.name = f"git+{self.bare}"

    def fetch(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        git("clone", "--config", "core.autocrlf=true", self.bare, self.folder)
        return self.folder

    def put(self, path, content):
        (self.fetch() / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)
        self._push(path)

    def delete(self, path):
        (self.fetch() / path).unlink()
        self._push(path)

    def _push(self, path):
        git("-C", self.folder, "add", path)
        git("-C", self.folder, "commit", "-m", "By hand")
        git("-C", self.folder, "push", "origin", "HEAD:gh-pages")


@pytest.fixture(params=["folder", "ssh", "s3", "git"])
def target(request, tmp_path, monkeypatch):
    if request.param in ("ssh", "s3"):
        for name, value in request.getfixturevalue(f"{request.param}_environment").items():
            monkeypatch.setenv(name, value)
    if request.param == "git":
        needs("git")
        return OnBranch(tmp_path)
    return InBucket(tmp_path) if request.param == "s3" else OnDisk(tmp_path, "archive:" * (request.param == "ssh"))


def only(*kinds):
    return pytest.mark.parametrize("target", kinds, indirect=True)


def test_the_weeks_of_a_host(made, target, tmp_path):
    target.put("CNAME", b"eva.example.org")
    before = visible(target.fetch())
    [planned] = publish(made / "first", target.name, dry_run=True)
    assert visible(target.fetch()) == before
    assert publish(made / "first", target.name) == [planned]
    assert visible(target.fetch()) == visible(made / "first") | before

    [draft] = publish(made / "draft", target.name, drafts=True)
    assert (draft.sent, draft.kept) == ([SECOND], [FIRST])

    [done] = publish(made / "second", target.name)  # from a checkout that lacks the first week
    assert (done.sent, done.kept) == ([SECOND], [FIRST])
    assert not any(path.startswith((FIRST, "assets/")) for path in done.files)
    assert visible(target.fetch()) == visible(made / "both") | before

    [again] = publish(made / "both", target.name)
    assert (again.files, again.skipped) == ([], [FIRST, SECOND])
    for site in ("other", "draft"):
        with pytest.raises(SitegenError, match="already has the frozen release"):
            publish(made / site, target.name, drafts=True)
    assert visible(target.fetch()) == visible(made / "both") | before
    assert verify(target.fetch()).ok


def test_a_host_with_edited_and_missing_files_is_mended(made, target, capsys):
    publish(made / "first", target.name)
    for path in ("index.html", f"{FIRST}/data/summary.csv"):
        target.put(path, (made / "first" / path).read_bytes().replace(b"7", b"9"))
    for path in ("feed.xml", f"{FIRST}/raw/chains.tsv"):
        target.delete(path)
    assert main(["publish", str(made / "first"), target.name]) == 0
    said = capsys.readouterr().out
    assert "up to date" not in said and f"{FIRST}/data/summary.csv was missing or changed" in said
    assert visible(target.fetch()) == visible(made / "first")
    assert publish(made / "first", target.name)[0].files == []


def test_a_draft_that_has_left_the_site_leaves_the_host(made, target):
    publish(made / "first", target.name)
    publish(made / "draft", target.name, drafts=True)
    [done] = publish(made / "first", target.name)
    assert f"{SECOND}/index.html" in done.removed and done.kept == []
    assert visible(target.fetch()) == visible(made / "first")
    if isinstance(target, InBucket):
        assert "Contents" not in target.client.list_objects_v2(Bucket=target.bucket, Prefix=f"eva/{SECOND}")
    else:
        assert not (target.fetch() / SECOND).exists()


@only("s3")
def test_a_cited_address_is_a_key_of_the_bucket(made, target):
    publish(made / "first", target.name)
    target.delete(f"{FIRST}/")  # as an earlier sitegen left it
    publish(made / "both", target.name)
    cited = (made / "both" / FIRST / "citation.txt").read_text().split()[-1].removeprefix("https://example.org/")
    for key in (cited, "eva/", "eva/latest/"):
        answer = target.client.get_object(Bucket=target.bucket, Key=key)
        assert answer["ContentType"] == "text/html; charset=utf-8"
        assert answer["Body"].read() == (made / "both" / key.removeprefix("eva/") / "index.html").read_bytes()


def test_an_ssh_host_needs_no_posix_rename(made, tmp_path, monkeypatch):
    needs("sshd", "ssh", "ssh-keygen")
    target = OnDisk(tmp_path, "archive:")
    with sshd(tmp_path, "internal-sftp -P posix-rename") as environment:
        monkeypatch.setenv("SITEGEN_SSH", environment["SITEGEN_SSH"])
        for site in ("draft", "both"):
            publish(made / site, target.name, drafts=True)
            assert visible(target.fetch()) == visible(made / site)


@pytest.mark.parametrize("path", ["index.html", "latest", f"{FIRST}/notes.txt"])
def test_what_others_put_on_a_host_is_not_overwritten(made, target, path):
    target.put(path, b"mine")
    with pytest.raises(SitegenError, match="sitegen did not write"):
        publish(made / "first", target.name)
    assert list(visible(target.fetch())) == [path]


@only("folder", "ssh")
def test_an_empty_folder_is_not_in_the_way(made, target):
    (target.folder / "latest").mkdir(parents=True)
    publish(made / "first", target.name)
    assert visible(target.fetch()) == visible(made / "first")


def _before_each_step(tick):
    def watched(owner, name, weight=1):
        original, calls = getattr(owner, name), itertools.count(1)

        def method(*arguments, **options):
            if next(calls) % weight == 0:
                tick()
            return original(*arguments, **options)

        setattr(owner, name, method)

    watched(Checked, "__iter__", 25)
    watched(paramiko.SFTPClient, "posix_rename", 4)
    watched(Path, "replace", 4)
    for host in (Folder, Ssh, Bucket):
        for name in ("place", "remove"):
            watched(host, name)
    watched(Branch, "_git", 3)


def test_a_killed_publication_leaves_a_whole_site_and_resumes(made, target):
    """Each attempt starts on what the one before left, and is killed a little later."""
    publish(made / "first", target.name)
    for point in itertools.count():
        killed = killed_at(point, lambda: publish(made / "both", target.name), _before_each_step)
        copy = target.fetch()
        assert verify(copy).faults == []
        assert visible(copy / FIRST) == visible(made / "both" / FIRST)
        if (copy / SECOND / "index.html").exists():
            assert visible(copy / SECOND).keys() | {"SHA256SUMS"} == visible(made / "both" / SECOND).keys()
        if any(SECOND in (copy / page).read_text() for page in ("index.html", "releases.js", "feed.xml")):
            assert passes_sha256sum(copy / SECOND)
        if not killed:
            break
    assert point >= 4
    assert visible(copy) == visible(made / "both")
    assert not (copy / ".sitegen" / "staging").exists()


@only("ssh")
def test_a_killed_replacement_of_a_draft_verifies_and_keeps_a_users_file(made, target):
    publish(made / "draft", target.name, drafts=True)
    target.put(f"{SECOND}/mine", b"mine")
    for point in (5, 9, 13, 22):
        assert killed_at(point, lambda: publish(made / "second", target.name), _before_each_step)
        assert verify(target.fetch()).faults == [("extra", f"{SECOND}/mine")]
    publish(made / "second", target.name)
    (target.fetch() / SECOND / "mine").unlink()
    assert visible(target.fetch()) == visible(made / "second")


@only("folder", "ssh", "s3")
def test_resuming_sends_nothing_twice(made, target, monkeypatch):
    sent, original = [], Checked.__iter__

    def breaking(self):
        sent.append(self.output.path)
        if len(sent) == 40:
            raise KeyboardInterrupt
        return original(self)

    monkeypatch.setattr(Checked, "__iter__", breaking)
    with pytest.raises(KeyboardInterrupt):
        publish(made / "first", target.name)
    if isinstance(target, InBucket):  # here a file is read to learn whether it is there
        arrived = set(visible(target.fetch())) - {"sitegen-pending.txt"}
        puts, call = [], BaseClient._make_api_call
        monkeypatch.setattr(
            "botocore.client.BaseClient._make_api_call",
            lambda client, name, given: (
                puts.append(name == "PutObject" and given["Key"][4:]) or call(client, name, given)
            ),
        )
        publish(made / "first", target.name)
        assert len(arrived) > 30 and not arrived & set(puts)
    else:
        publish(made / "first", target.name)
        assert not set(sent[:39]) & set(sent[40:])
    assert visible(target.fetch()) == visible(made / "first")


@only("ssh")
def test_a_file_that_is_damaged_on_its_way_is_noticed(made, target, monkeypatch):
    write = paramiko.SFTPFile.write
    monkeypatch.setattr(paramiko.SFTPFile, "write", lambda file, data: write(file, data.replace(b"Q", b"q")))
    with pytest.raises(SitegenError, match="did not arrive intact"):
        publish(made / "first", target.name)
    assert visible(target.fetch()) == {}


@only("ssh")
def test_an_unreachable_host_does_not_stop_the_others(made, target, tmp_path, capfd):
    assert main(["publish", str(made / "first"), f"ssh://archive:{free_port()}/site", str(tmp_path / "copy")]) == 1
    out, err = capfd.readouterr()
    assert "cannot be reached" in err and f"sent {FIRST} and the index pages" in out
    assert verify(tmp_path / "copy").ok


@only("s3")
def test_a_bucket_serves_each_file_as_what_it_is(made, target):
    publish(made / "first", target.name)
    types = {"index.html": "text/html; charset=utf-8", f"{FIRST}/raw/{FIRST}.tar.gz": "application/gzip"}
    for path, kind in types.items():
        head = target.client.head_object(Bucket=target.bucket, Key=f"eva/{path}")
        assert (head["ContentType"], head.get("ContentEncoding")) == (kind, None)
    with pytest.raises(SitegenError, match="NoSuchBucket"):
        publish(made / "first", "s3://absent/eva")


@only("git")
def test_a_branch_gets_one_commit_a_publication(made, target):
    for site in ("first", "both", "both"):
        publish(made / site, f"{target.bare}#gh-pages")
    assert git("-C", target.bare, "log", "--format=%s").splitlines() == [f"Publish {SECOND}", f"Publish {FIRST}"]
    assert (target.fetch() / ".nojekyll").exists()
    git("-C", target.bare, "fsck", "--strict")


def test_drafts_are_refused_unless_asked(made, tmp_path):
    with pytest.raises(SitegenError, match="--drafts"):
        publish(made / "draft", tmp_path / "host")
    assert not (tmp_path / "host").exists()


def test_a_release_with_the_same_digest_is_skipped_after_an_upgrade(made, tmp_path, light, monkeypatch):
    publish(made / "first", tmp_path / "host")
    monkeypatch.setattr("sitegen.site.release.installed_versions", lambda: {"eva-sitegen": "99"})
    build(made / "snapshots", site=tmp_path / "site", templates=light)
    assert contents(tmp_path / "site" / FIRST) != contents(made / "first" / FIRST)
    [done] = publish(tmp_path / "site", tmp_path / "host")
    assert (done.sent, done.skipped) == ([SECOND], [FIRST])
    assert contents(tmp_path / "host" / FIRST) == contents(made / "first" / FIRST)
    assert verify(tmp_path / "host").ok
    edit(tmp_path / "host" / FIRST / "index.html")
    with pytest.raises(SitegenError, match=f"{FIRST}/index.html is missing or was changed"):
        publish(tmp_path / "site", tmp_path / "host")


def test_a_fresh_checkout_keeps_the_theme_the_mirrors_and_older_dois(tmp_path, light):
    templates = shutil.copytree(light, tmp_path / "templates")
    (templates / "latest.html").write_text("Our own way to {{ newest.name }}")
    first = week(tmp_path)
    record_doi(first, "10.5072/example.1")
    build(first, site=tmp_path / "one", templates=templates, mirrors=["https://example.net/eva"])
    build(week(tmp_path, 1), site=tmp_path / "two", templates=templates, title="Our title")
    shutil.rmtree(templates)
    for site in ("one", "two"):
        publish(tmp_path / site, tmp_path / "host")
    page = (tmp_path / "host" / "index.html").read_text()
    assert all(text in page for text in ("Our title", "10.5072/example.1", "https://example.net/eva/"))
    assert (tmp_path / "host" / "latest" / "index.html").read_text() == f"Our own way to {SECOND}"
    assert len(json.loads((tmp_path / "host" / "releases.json").read_text())["releases"]) == 2


def test_only_listed_and_intact_files_leave_the_site(site, tmp_path):
    (site / FIRST / "private.txt").write_text("mine")
    publish(site, tmp_path / "host")
    assert not (tmp_path / "host" / FIRST / "private.txt").exists()
    edit(site / SECOND / "data" / "summary.csv")
    with pytest.raises(SitegenError, match=f"{SECOND}/data/summary.csv does not match"):
        publish(site, tmp_path / "another")
    assert visible(tmp_path / "another") == {}


@pytest.mark.parametrize(
    "name",
    [
        "git+http://me:hunter2@127.0.0.1:{port}/site.git",
        "git+http://hunter2@127.0.0.1:{port}/site.git#pages",
        "ssh://me:hunter2@127.0.0.1:{port}/site",
        "http://me:hunter2@127.0.0.1:{port}/site?key=hunter2",
    ],
)
def test_no_secret_is_printed_or_stored(made, tmp_path, capfd, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    assert main(["publish", str(made / "first"), name.format(port=free_port())]) == 1
    printed = "".join(capfd.readouterr())
    assert "127.0.0.1" in printed and "hunter2" not in printed
    assert contents(tmp_path) == {}


def test_labels_hold_no_credentials():
    assert label_of("s3://key:se/cr@et@bucket/eva") == "s3://bucket/eva"
    assert label_of("me:secret@host:site") == "host:site"
    assert label_of("me@host:site") == "me@host:site"


@only("ssh")
def test_over_ssh_only_files_that_were_touched_are_read_back(made, target, monkeypatch):
    publish(made / "both", target.name)
    for path in target.folder.glob("2*/**/*"):
        os.utime(path, (1e9, 1e9))  # as if each release had arrived within one second, long ago
    publish(made / "both", target.name)
    target.put(f"{FIRST}/data/scores.csv", b"other numbers")
    read, checksum = [], Ssh.checksum
    monkeypatch.setattr(Ssh, "checksum", lambda host, path: read.append(path) or checksum(host, path))
    assert publish(made / "both", target.name, dry_run=True)[0].mended == [f"{FIRST}/data/scores.csv"]
    assert sorted(path for path in read if path.startswith("2")) == [
        f"{FIRST}/SHA256SUMS",
        f"{FIRST}/data/scores.csv",
        f"{SECOND}/SHA256SUMS",
    ]
