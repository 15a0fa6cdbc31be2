"""Mirroring and verifying: from nginx, and from a server of our own that misbehaves."""

import hashlib
import shutil
import threading
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sitegen
from release.making import FIRST, SECOND, contents, edit, relist, visible
from sitegen.cli import main
from sitegen.common.errors import SitegenError


def test_a_mirror_follows_its_host_and_fetches_only_what_it_lacks(made, web, tmp_path):
    copy = tmp_path / "copy"
    assert main(["mirror", web(made / "first") + "index.html", str(copy)]) == 0
    assert visible(copy) == visible(made / "first")
    web.fetched()
    assert sitegen.mirror(web(made / "both"), copy).sent == [SECOND]
    assert not [path for path in web.fetched() if FIRST in path or "assets" in path]
    assert visible(copy) == visible(made / "both")

    edit(copy / FIRST / "data" / "summary.csv")
    sitegen.mirror(web(made / "both"), copy)
    assert [path.rpartition("/")[2] for path in web.fetched() if "/data/" in path] == ["summary.csv"]
    assert sitegen.mirror(web(made / "both"), copy).files == []
    with pytest.raises(SitegenError, match="already has the frozen release"):
        sitegen.mirror(web(made / "other"), copy)
    assert visible(copy) == visible(made / "both")
    assert sitegen.mirror(web(made / "second"), copy).kept == [FIRST]  # the host has lost a release
    assert visible(copy) == visible(made / "both")


def test_an_address_may_be_copied_from_a_browser_but_holds_no_secret(made, web, tmp_path):
    site = shutil.copytree(made / "first", tmp_path / "our sité")
    assert sitegen.verify(web(site) + "index.html#releases").ok
    for url in (web(site).replace("://", "://me:hunter2@"), web(site) + "?key=hunter2"):
        with pytest.raises(SitegenError, match="no user or query") as refusal:
            sitegen.mirror(url, tmp_path / "copy")
        assert "hunter2" not in str(refusal.value)


def test_verify_names_each_missing_changed_and_extra_file(site, web, capsys):
    assert main(["verify", web(site)]) == 0
    assert sitegen.freeze(site / FIRST / "raw") in capsys.readouterr().out
    (site / FIRST / "data" / "summary.csv").unlink()
    edit(site / FIRST / "raw" / "chains.tsv")
    edit(site / "index.html")
    (site / FIRST / "more.html").touch()
    shutil.rmtree(site / SECOND)
    inside = [("missing", "data/summary.csv"), ("extra", "more.html"), ("changed", "raw/chains.tsv")]
    faults = [
        *((kind, f"{FIRST}/{path}") for kind, path in inside),
        ("missing", f"{SECOND}/SHA256SUMS"),
        ("changed", "index.html"),
    ]
    assert sitegen.verify(site / FIRST).faults == inside
    assert sitegen.verify(web(site)).faults == [fault for fault in faults if fault[0] != "extra"]
    assert sitegen.verify(web(site / FIRST / "raw")).faults == [("changed", "chains.tsv")]
    assert main(["verify", str(site)]) == 1
    assert capsys.readouterr().out.splitlines() == [f"{kind}: {path}" for kind, path in faults]


def test_lists_made_anew_do_not_hide_edited_data(site, web, tmp_path):
    edit(site / FIRST / "raw" / "chains.tsv")
    relist(site / FIRST, "raw/chains.tsv")
    assert ("changed", f"{FIRST}/SHA256SUMS") in sitegen.verify(site).faults
    relist(site, f"{FIRST}/SHA256SUMS")
    assert sitegen.verify(site).faults == [("changed", f"{FIRST}/raw/chains.tsv")]
    with pytest.raises(SitegenError, match="do not come to its digest"):
        sitegen.mirror(web(site), tmp_path / "copy")


def test_what_cannot_be_verified_is_not_called_whole(made, site, tmp_path, web):
    for place, said in (
        (made / "drafts" / SECOND, "is a draft"),
        (tmp_path / "absent", "is no"),
        (web(tmp_path), "is no"),
    ):
        with pytest.raises(SitegenError, match=said):
            sitegen.verify(place)
    for folder in (site, site / FIRST):
        edit(folder / "SHA256SUMS", lambda text: b"")
        assert sitegen.verify(folder).faults == [("changed", "SHA256SUMS")]


@pytest.mark.parametrize("listed_in", ["", FIRST])
@pytest.mark.parametrize(
    "path", ["../evil", "a/../../../evil", "{outside}/evil", "..\\evil", ".sitegen/theme.json", "SHA256SUMS"]
)
def test_no_path_from_the_host_is_trusted(site, web, tmp_path, listed_in, path):
    line = f"{hashlib.sha256(b'').hexdigest()}  {path.format(outside=tmp_path)}\n"
    edit(site / listed_in / "SHA256SUMS", lambda text: text + line.encode())
    relist(site, f"{FIRST}/SHA256SUMS")
    before = contents(tmp_path)
    with pytest.raises(SitegenError, match=r"is not a site|is not whole"):
        sitegen.mirror(web(site), tmp_path / "copy")
    assert contents(tmp_path) == before


def test_a_host_cannot_change_a_release_through_the_list_above_it(site, web, tmp_path):
    sitegen.mirror(web(site), tmp_path / "copy")
    before = contents(tmp_path / "copy")
    edit(site / FIRST / "index.html")
    relist(site, f"{FIRST}/index.html")
    with pytest.raises(SitegenError, match="disagree"):
        sitegen.mirror(web(site), tmp_path / "copy")
    assert contents(tmp_path / "copy") == before


@settings(max_examples=25)
@given(
    st.integers(0, 10**4), st.integers(0, 5), st.sampled_from([b"", b"0", b"-", b"null", b'"', b"[", b"\xff", b"../"])
)
def test_a_mangled_index_gives_a_verdict_or_our_own_error(made, tmp_path_factory, start, length, inserted):
    site = tmp_path_factory.getbasetemp() / "mangled site"
    if not site.exists():
        shutil.copytree(made / "first", site)
    text = (made / "first" / "releases.json").read_bytes()
    (site / "releases.json").write_bytes(text[: start % len(text)] + inserted + text[start % len(text) + length :])
    relist(site, "releases.json")
    with suppress(SitegenError):
        assert sitegen.publish(site, made / "second", dry_run=True)[0].sent == [FIRST]


class Misbehaving(SimpleHTTPRequestHandler):
    """Serves a site properly, but for its scores."""

    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.site)

    def do_GET(self):
        fault = self.server.fault if self.path.endswith("scores.csv") else None
        self.server.asked.append(self.path)
        if not fault:
            return super().do_GET()
        self.send_response({"redirect": 302, "error": 500, "missing": 404}.get(fault, 200))
        if fault == "redirect":  # to this very server, under another name
            self.send_header("Location", f"http://localhost:{self.server.server_port}/elsewhere")
        if fault == "short":
            self.send_header("Content-Length", str(10**15))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(b"other numbers")
            while fault == "endless":
                self.wfile.write(bytes(1 << 16))
        return None

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize(
    ("fault", "said"),
    {
        "endless": "more than the limit",
        "short": "connection broke",
        "changed": "does not match its checksum",
        "redirect": "redirects to another host",
        "error": "status 500",
        "missing": "scores.csv is missing",
    }.items(),
)
def test_a_host_that_misbehaves_leaves_the_mirror_whole(made, tmp_path, monkeypatch, fault, said):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    copy = shutil.copytree(made / "first", tmp_path / "copy")
    with ThreadingHTTPServer(("127.0.0.1", 0), Misbehaving) as server:
        server.site, server.fault, server.asked = made / "both", fault, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(SitegenError, match=said):
            sitegen.mirror(url, copy, max_bytes=5_000_000)
        assert visible(copy) == visible(made / "first") and "/elsewhere" not in server.asked
        assert not list(copy.glob(".sitegen/**/scores.csv"))
        server.fault = None
        sitegen.mirror(url, copy)
        server.shutdown()
    assert visible(copy) == visible(made / "both")
