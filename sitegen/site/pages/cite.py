"""The cite page, and a frozen release's metadata for search engines and Zenodo. A draft has neither."""

from collections.abc import Iterator
from html import escape

from sitegen.common.cells import is_url
from sitegen.site.blocks import Page, script_json
from sitegen.site.citation import FORMATS, NO_AUTHOR, Citation, family_and_given, is_group, one_line
from sitegen.site.entry import as_json
from sitegen.site.markup import description_html, opening_paragraph
from sitegen.site.outputs import Output
from sitegen.site.release import Release
from sitegen.site.verdicts import headline_verdict

ZENODO_FILE = "zenodo.json"
_KEYWORDS = ("protein structure prediction", "benchmark")


def pages(release: Release) -> Iterator[Page]:
    if not (citation := release.citation):
        return
    release.outputs += [Output(form.file, form.write(citation).encode()) for form in FORMATS.values()]
    release.outputs.append(Output(ZENODO_FILE, _zenodo_json(release, citation)))
    lead = "This release is frozen: its numbers never change. A correction would get an address of its own."
    context = {"citation": citation, "formats": FORMATS}
    yield Page("cite.html", "Cite this release", lead=lead, template="cite.html", context=context)


def _abstract(release: Release, citation: Citation) -> str:
    verdict = headline_verdict(release.main.evaluation).sentence
    return f"An evaluation of protein structure predictors, with its raw data. {verdict} {citation.note}."


def dataset_json(release: Release) -> str:
    """The release as schema.org's Dataset, for the head of the front page and the cite page."""
    if not (citation := release.citation):
        return ""
    description = f"{_abstract(release, citation)} {opening_paragraph(release.settings.description)}"
    downloads = {release.layout.archive: "application/gzip", release.main.csv("summary"): "text/csv"}
    fields = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": citation.title,
        "description": one_line(description)[:5000],  # Google's limit
        "version": citation.version,
        "datePublished": citation.date.isoformat(),
        "identifier": citation.identifier,
        "url": citation.url,
        "creator": [{"@type": "Organization" if is_group(one) else "Person", "name": one} for one in citation.authors],
        "license": _schema_org_license(citation),
        "keywords": _KEYWORDS,
        "distribution": [
            {"@type": "DataDownload", "encodingFormat": kind, "contentUrl": citation.url + path}
            for path, kind in downloads.items()
            if path
        ],
    }
    return script_json({name: value for name, value in fields.items() if value})


def _schema_org_license(citation: Citation) -> object:
    terms = f"https://spdx.org/licenses/{citation.spdx_license}" if citation.spdx_license else citation.license
    return {"@type": "CreativeWork", "name": terms} if terms and not is_url(terms) else terms


def _zenodo_json(release: Release, citation: Citation) -> bytes:
    """The `metadata` of Zenodo's deposit API."""
    description = description_html(release.settings.description)
    fields = {
        "upload_type": "dataset",
        "title": citation.title,
        "version": citation.version,
        "publication_date": citation.date.isoformat(),
        "creators": [{"name": ", ".join(family_and_given(name) or [name])} for name in citation.authors or [NO_AUTHOR]],
        "description": f"<p>{escape(_abstract(release, citation))}</p>{description!s}",
        "access_right": "open",
        # Zenodo puts an open data set that names no licence under CC0, which is not ours to grant.
        "license": citation.spdx_license.lower() or "notspecified",
        "notes": escape(citation.other_terms),
        "keywords": _KEYWORDS,
        "related_identifiers": citation.url and [{"identifier": citation.url, "relation": "isIdenticalTo"}],
    }
    return as_json({name: value for name, value in fields.items() if value})
