import json
import shutil
import zipfile
from xml.etree import ElementTree

import bibtexparser
import feedparser
import msgspec
import pytest
import rispy
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

import sitegen
from pages import Page
from release.making import FIRST, SECOND, contents, edit, passes_sha256sum, week
from simulated import DATE
from sitegen.categories import categories
from sitegen.cli import main
from sitegen.common.errors import SitegenError
from sitegen.site.citation import FORMATS, citation_of
from sitegen.site.entry import Index
from sitegen.site.site_index import render_top
from sitegen.site.theme import Theme
from sitegen.snapshot.settings import Settings
from support import BUNDLED, needs

DOI = "10.5072/example.1"  # DataCite's prefix for tests
ADDRESS = f"https://example.org/eva/{FIRST}/"
TITLE = "Simulated & <tested> 100%"


def parsed(write):
    """Each format as another program reads it."""
    [bibtex], [ris] = bibtexparser.parse_string(write("bibtex")).entries, rispy.loads(write("ris"))
    return {field.key: field.value for field in bibtex.fields}, ris, yaml.safe_load(write("cff"))


def test_every_format_has_the_date_the_digest_and_the_address(made):
    snapshot, release = made / "snapshots" / FIRST, made / "first" / FIRST
    digest = sitegen.freeze(snapshot)
    for name, form in FORMATS.items():
        text = sitegen.cite(snapshot, name)
        assert text == sitegen.cite(release, name) == (release / form.file).read_text("utf-8")
        assert digest in text and ADDRESS in text and "doi" not in text.lower()
        assert " ".join(text.split()) in Page(release / "cite.html").text
    bibtex, ris, cff = parsed(lambda name: sitegen.cite(snapshot, name))
    assert (bibtex["author"], bibtex["date"]) == ("Example, Åsa and {The Example Team}", "2001-02-22")
    assert bibtex["title"] == r"{Simulated \& \textless{}tested\textgreater{} 100\%}"
    assert (ris["type_of_reference"], ris["title"], ris["urls"]) == ("DATA", TITLE, [ADDRESS])
    assert cff["authors"] == [{"family-names": "Example", "given-names": "Åsa"}, {"name": "The Example Team"}]
    assert (cff["title"], cff["date-released"], cff["license"]) == (TITLE, "2001-02-22", "CC-BY-4.0")
    [dataset] = [data for data in Page(release / "index.html").data if data.get("@type") == "Dataset"]
    assert (dataset["name"], dataset["url"], dataset["identifier"]) == (TITLE, ADDRESS, f"sha256:{digest}")
    assert all((release / part["contentUrl"].removeprefix(ADDRESS)).is_file() for part in dataset["distribution"])


@settings(max_examples=60)
@given(st.text(max_size=20), st.lists(st.text(st.sampled_from('ab ,{}\\"\n#:-@%é\x85\u2028'), max_size=8), max_size=3))
def test_any_title_and_authors_stay_text(title, authors):
    about = Settings(format=1, date=DATE, title=title, authors=tuple(authors), base_url='http://example.org/{a}"é')
    citation = citation_of(about, "0" * 64)
    bibtex, ris, cff = parsed(lambda name: FORMATS[name].write(citation))
    assert cff["title"] == ris["title"] == citation.title
    assert ris.get("authors", []) == list(citation.authors)
    assert bibtex["url"] == cff["url"] == f"http://example.org/%7Ba%7D%22%C3%A9/{FIRST}/"


def test_a_developers_copy_of_the_bundled_data_is_cited_as_their_own(tmp_path):
    original = shutil.copytree(BUNDLED, tmp_path / "original")
    theirs = sitegen.freeze(original)
    bibtex, ris, cff = parsed(lambda name: sitegen.cite(original, name))
    assert not {"author", "url", "doi"} & bibtex.keys() and not {"authors", "urls", "doi"} & ris.keys()
    assert cff["authors"] == [{"name": "anonymous"}] and not {"url", "doi"} & cff.keys()
    sitegen.record_doi(original, DOI)

    copy = sitegen.new(tmp_path / "mine", original, title="With my method", authors=["Example, Åsa"])
    shutil.copy(original / "doi.json", copy)
    shutil.copy(copy / "predictions" / "garnier.tsv", copy / "predictions" / "mine.tsv")
    with pytest.raises(SitegenError, match="is a draft"):
        sitegen.cite(copy)
    digest, text = sitegen.freeze(copy), sitegen.cite(copy)
    assert text.startswith("Example, Åsa (2001). With my method") and digest in text
    assert theirs not in text and DOI not in text


def test_a_doi_touches_no_frozen_byte(made, site, tmp_path, light):
    snapshot = shutil.copytree(made / "snapshots" / FIRST, tmp_path / FIRST)
    with pytest.raises(SitegenError, match="is not a DOI"):
        sitegen.record_doi(snapshot, "pending")
    with pytest.raises(SitegenError, match="never changes"):
        sitegen.record_doi(site / FIRST, DOI)
    sitegen.record_doi(snapshot, f"https://doi.org/{DOI}")
    assert contents(snapshot).items() > contents(made / "snapshots" / FIRST).items() and sitegen.verify(snapshot).ok
    for folder in (site, tmp_path / "fresh"):
        sitegen.build(snapshot, site=folder, templates=light)
        assert contents(folder / FIRST) == contents(made / "first" / FIRST)
    sitegen.build(made / "snapshots" / SECOND, site=site, templates=light)  # a later run that lacks the snapshot
    for name, form in FORMATS.items():
        assert (site / "cite" / FIRST / form.file).read_text("utf-8") == sitegen.cite(site / FIRST, name)
    assert [one["doi"] for one in parsed(lambda name: sitegen.cite(snapshot, name))] == [DOI] * 3
    assert sitegen.verify(site).ok


def test_a_deposit_holds_the_release_and_its_metadata(made, tmp_path):
    told = []
    with zipfile.ZipFile(sitegen.deposit(made / "first" / FIRST, tmp_path / "one.zip", notify=told.append)) as archive:
        archive.extractall(tmp_path)
    assert contents(tmp_path / FIRST) == contents(made / "first" / FIRST) and (tmp_path / "CITATION.cff").exists()
    assert f"Title: {TITLE}\n" in told[0] and "Creators: Example, Åsa; The Example Team\n" in told[0]
    metadata = json.loads((tmp_path / "one.zenodo.json").read_text("utf-8"))["metadata"]
    assert (metadata["upload_type"], metadata["title"], metadata["license"]) == ("dataset", TITLE, "cc-by-4.0")
    assert metadata["creators"] == [{"name": "Example, Åsa"}, {"name": "The Example Team"}] and "doi" not in metadata
    assert sitegen.deposit(tmp_path / FIRST, tmp_path / "two.zip").read_bytes() == (tmp_path / "one.zip").read_bytes()
    with pytest.raises(SitegenError, match="already exists"):
        sitegen.deposit(tmp_path / FIRST, tmp_path / "one.zip")
    with zipfile.ZipFile(sitegen.deposit(made / "snapshots" / FIRST, tmp_path / "three.zip")) as archive:
        archive.extractall(tmp_path / "three")
    assert passes_sha256sum(tmp_path / "three" / FIRST)


def test_the_feed_the_sitemap_and_the_index_list_the_releases(made):
    site = made / "both"
    feed = feedparser.parse((site / "feed.xml").read_bytes())
    assert (feed.version, feed.bozo, feed.feed.title) == ("atom10", False, TITLE)
    assert [(entry.link, entry.updated[:10]) for entry in feed.entries] == [
        (f"https://example.org/eva/{name}/index.html", name.replace("_", "-")) for name in (SECOND, FIRST)
    ]
    places = [loc.text for loc in ElementTree.parse(site / "sitemap.xml").findall("{*}url/{*}loc")]
    assert ADDRESS in places and all((site / url.removeprefix("https://example.org/eva/")).exists() for url in places)
    index = json.loads((site / "releases.json").read_text("utf-8"))["releases"]
    assert [entry["digest"] for entry in index] == [sitegen.freeze(made / "snapshots" / n) for n in (SECOND, FIRST)]


def test_a_mirror_gives_a_site_without_an_address_its_sitemap(tmp_path, light):
    snapshot, site = week(tmp_path, settings=""), tmp_path / "site"
    sitegen.build(snapshot, site=site, templates=light, mirrors=["https://example.net/eva"])
    sitegen.build(snapshot, site=site, templates=light)
    assert "https://example.net/eva/" in Page(site / "index.html").links
    assert f"https://example.net/eva/{FIRST}/" in (site / "sitemap.xml").read_text()
    sitegen.build(snapshot, site=site, templates=light, mirrors=[])
    assert not (site / "sitemap.xml").exists() and not feedparser.parse((site / "feed.xml").read_bytes()).bozo
    for address in ("javascript:alert(1)", "https://me:secret@example.net/"):
        with pytest.raises(SitegenError, match="with no user"):
            sitegen.build(snapshot, site=site, mirrors=[address])


def test_readers_of_a_frozen_page_learn_of_its_correction_and_its_doi(made, site, tmp_path, light):
    needs("chromium")
    snapshot = shutil.copytree(made / "snapshots" / FIRST, tmp_path / FIRST)
    revision = sitegen.new(tmp_path / f"{FIRST}_r2", snapshot, reason="a <b>chain</b> was withdrawn")
    edit(revision / "chains.tsv")
    sitegen.freeze(revision)
    sitegen.record_doi(snapshot, DOI)
    sitegen.build(snapshot, revision, site=site, templates=light)
    assert contents(site / FIRST) == contents(made / "first" / FIRST)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto((site / FIRST / "cite.html").as_uri())
        expect(page.locator(".warning")).to_contain_text(f"corrected by {FIRST}_r2: a <b>chain</b> was withdrawn")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_text("Cite it with its DOI").click()
        expect(page.locator("#citation")).to_contain_text(f"https://doi.org/{DOI}")


def test_every_correction_is_told_on_the_old_release_and_under_cite(old_site, tmp_path, light):
    """The first revision is the first version's, whose script cannot be changed."""
    needs("chromium")
    snapshots = [shutil.copytree(old_site / FIRST / "raw", tmp_path / FIRST)]
    sitegen.record_doi(snapshots[0], DOI)
    reasons = ["A chain was withdrawn", "A method was mislabelled", "A date was wrong"]
    for revision, reason in enumerate(reasons, 2):
        snapshots.append(sitegen.new(tmp_path / f"{FIRST}_r{revision}", snapshots[-1], reason=reason))
        sitegen.freeze(snapshots[-1])
    sitegen.build(*snapshots, site=old_site, templates=light)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for folder, told in ((FIRST, reasons), (f"cite/{FIRST}", reasons), (f"{FIRST}_r2", reasons[1:])):
            page.goto((old_site / folder / "index.html").as_uri())
            expect(page.locator(".warning")).to_contain_text(f"corrected by {FIRST}_r4")
            assert [reason for reason in reasons if reason in page.locator(".warning").inner_text()] == told


def test_a_correction_is_told_by_cite_and_on_pages_without_javascript(made, site, tmp_path, light, capsys):
    needs("chromium")
    snapshot, reason = shutil.copytree(made / "snapshots" / FIRST, tmp_path / FIRST), 'a "chain" } was </style> wrong'
    revision = sitegen.new(tmp_path / f"{FIRST}_r2", snapshot, reason=reason)
    sitegen.freeze(revision)
    sitegen.build(revision, site=site, templates=light)
    for place, is_corrected in ((snapshot, True), (site / FIRST, True), (revision, False), (site / SECOND, False)):
        assert main(["cite", str(place)]) == 0
        assert capsys.readouterr().err == f"{FIRST} was corrected by {FIRST}_r2: {reason}\n" * is_corrected
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(java_script_enabled=False)
        for name, told in (
            (FIRST, json.dumps(f"This release was corrected by {FIRST}_r2: {reason}.")),
            (SECOND, "none"),
        ):
            page.goto((site / name / "methods/simulated-00.html").as_uri())
            assert page.evaluate("getComputedStyle(document.querySelector('main'), '::before').content") == told


def test_the_top_page_rounds_a_mean_once(made):
    index = msgspec.json.decode((made / "first/releases.json").read_bytes(), type=Index)
    [entry] = index.releases
    leader = entry.headline[0]
    leader["q3"], entry.unrounded[leader["method"]]["q3"] = 11.35, 11.34996
    [page] = (one for one in render_top(index, Theme(), categories().values()) if one.path == "index.html")
    assert b">11.3<" in page.content
