"""The cite page, and a frozen release's metadata for search engines and Zenodo. A draft has neither."""

from collections.abc import Iterator
from html import escape
from typing import Any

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
    verdict, description = headline_verdict(release.main.evaluation).sentence, release.settings.description
    release.outputs += [Output(form.file, form.write(citation).encode()) for form in FORMATS.values()]
    release.outputs.append(Output(ZENODO_FILE, as_json(zenodo_metadata(citation, verdict, description))))
    lead = "This release is frozen: its numbers never change. A correction would get an address of its own."
    context = {"citation": citation, "formats": FORMATS}
    yield Page("cite.html", "Cite this release", lead=lead, template="cite.html", context=context)


def dataset_json(release: Release) -> str:
    """For the head of the front page and the cite page."""
    if not release.citation:
        return ""
    downloads = {release.layout.archive: "application/gzip", release.main.csv("summary"): "text/csv"}
    verdict, opening = (
        headline_verdict(release.main.evaluation).sentence,
        opening_paragraph(release.settings.description),
    )
    return script_json(schema_org_dataset(release.citation, verdict, opening, downloads))


def _abstract(citation: Citation, verdict: str) -> str:
    return f"An evaluation of protein structure predictors, with its raw data. {verdict} {citation.note}."


def schema_org_dataset(citation: Citation, verdict: str, description: str, downloads: dict[str, str]) -> dict[str, Any]:
    """`downloads` holds media types, by path in the release."""
    return _filled(
        {
            "@context": "https://schema.org/",
            "@type": "Dataset",
            "name": citation.title,
            "description": one_line(f"{_abstract(citation, verdict)} {description}")[:5000],  # Google's limit
            "version": citation.version,
            "datePublished": citation.date.isoformat(),
            "identifier": citation.identifier,
            "url": citation.url,
            "creator": [
                {"@type": "Organization" if is_group(name) else "Person", "name": name} for name in citation.authors
            ],
            "license": _schema_org_license(citation),
            "keywords": _KEYWORDS,
            "distribution": [
                {"@type": "DataDownload", "encodingFormat": kind, "contentUrl": citation.url + path}
                for path, kind in downloads.items()
                if path
            ],
        }
    )


def _schema_org_license(citation: Citation) -> object:
    if citation.spdx_license:
        return f"https://spdx.org/licenses/{citation.spdx_license}"
    if not citation.license or is_url(citation.license):
        return citation.license
    return {"@type": "CreativeWork", "name": citation.license}


def zenodo_metadata(citation: Citation, verdict: str, description: str) -> dict[str, Any]:
    """The `metadata` of Zenodo's deposit API."""
    terms = f"Licence: {citation.license}" if citation.license and not citation.spdx_license else ""
    return _filled(
        {
            "upload_type": "dataset",
            "title": citation.title,
            "version": citation.version,
            "publication_date": citation.date.isoformat(),
            "creators": [
                {"name": ", ".join(family_and_given(name) or [name])} for name in citation.authors or [NO_AUTHOR]
            ],
            "description": f"<p>{escape(_abstract(citation, verdict))}</p>{description_html(description)!s}",
            # Zenodo puts an open data set that names no licence under CC0, which is not ours to grant.
            "access_right": "open",
            "license": citation.spdx_license.lower() or "notspecified",
            "notes": escape(terms),
            "keywords": _KEYWORDS,
            "related_identifiers": citation.url and [{"identifier": citation.url, "relation": "isIdenticalTo"}],
        }
    )


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
