import pytest

import sitegen
from pages import Page, dead_links, read_pages
from sitegen.site.theme import Theme
from support import write_snapshot


@pytest.fixture
def build(tmp_path):
    """Builds a site of accessibility alone with these files of the user's, and gives the release and the notes."""
    chains = "chain|sequence|dssp|accessibility\na|ACDE|HHEL|0 90 90 0\n"
    snapshot = write_snapshot(tmp_path / "s", chains, {"m": "chain|accessibility\na|0 50 0 0\n"})
    (snapshot / "snapshot.toml").write_text("format = 2\ndate = 2001-02-22\n")

    def with_files(files):
        folders, notes = {name: tmp_path / name for name in ("content", "templates")}, []
        for folder in folders.values():
            folder.mkdir()
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return sitegen.build(snapshot, site=tmp_path / "site", notify=notes.append, **folders)[0], notes

    return with_files


def test_a_users_closing_words_and_headings_reach_any_category(build):
    columns = 'q2 = ["Burial", ".1f", "Our words."]'
    release, notes = build({"content/paper.md": "Ours: [data](download.html)", "content/columns.toml": columns})
    for page in (Page(release / "index.html"), Page(release / "accessibility/index.html")):
        assert "Ours: data" in page.text and "Burial" in page.tables[0][0] and "February 2001 These" not in page.text
    assert not notes and not list(dead_links(read_pages(release.parent)))


def test_files_and_columns_that_no_page_uses_are_named(build, tmp_path):
    _, notes = build(
        {
            "content/papers.md": "",
            "content/columns.toml": 'rnak = ["Place", "count", "Its place."]',
            "templates/bsae.html": "",
            "templates/what-this-is.html": '{% include "part.html" %}',
            "templates/part.html": "Ours",
        }
    )
    assert notes == [
        f"{tmp_path}/content/papers.md is ignored: no page uses that name. Did you mean paper.md?",
        f"{tmp_path}/templates/bsae.html is ignored: no page uses that name. Did you mean base.html?",
        "columns.toml: rnak is ignored: no page uses that name. Did you mean rank?",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('rank = "Place"', "rank is not a list of three texts"),
        ("rank = [1, 2, 3]", "rank is not a list of three texts"),
        ('[rank]\nheading = "Place"', "rank is not a list of three texts"),
        ('rank = ["Place", "number", "Its place."]', "rank cannot be shown as"),
        ("rank = ", "not valid TOML"),
    ],
)
def test_a_glossary_of_the_wrong_form_is_explained(build, line, cause):
    with pytest.raises(sitegen.SitegenError, match=f"(?s)columns.toml.*{cause}.*Write each line as"):
        build({"content/columns.toml": line})


def test_an_edited_template_is_compiled_anew(tmp_path):
    (templates := tmp_path / "templates").mkdir()
    for word in ("one", "one", "two"):
        (templates / "own.html").write_text(word + " {{ text }}")
        assert Theme(templates=templates).render("own.html", text="<") == f"{word} &lt;".encode()
