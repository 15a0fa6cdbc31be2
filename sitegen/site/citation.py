"""How a frozen release is cited. What its snapshot does not say, such as an author or an address, is left out."""

import datetime
import json
import re
from collections.abc import Callable
from typing import Annotated, NamedTuple
from urllib.parse import quote

from msgspec import Meta, Struct

from sitegen.site import words
from sitegen.snapshot.settings import Settings, WebAddress

DOI = r"10\.\d{4,9}(?:\.\d+)?/[A-Za-z0-9:/_;.()\[\]-]+"  # what CITATION.cff allows
NO_AUTHOR = "anonymous"  # where a format demands one
_LICENSES = (
    *("CC0-1.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-ND-4.0", "CC-BY-NC-SA-4.0", "CC-BY-NC-ND-4.0"),
    *("ODbL-1.0", "ODC-By-1.0", "PDDL-1.0", "MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause"),
)
_GROUP = re.compile(
    r"&|\b(?:and|of|the|team|group|consortium|project|lab|laboratory|institute|university|centre|center|inc|ltd)\b",
    re.IGNORECASE,
)


class Citation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str
    version: str  # the release's name
    date: datetime.date
    digest: str
    authors: tuple[str, ...] = ()
    license: str = ""
    url: WebAddress = ""
    doi: Annotated[str, Meta(pattern=rf"^({DOI})?\Z")] = ""  # never in a release's own files

    @property
    def doi_url(self) -> str:
        return f"https://doi.org/{self.doi}" if self.doi else ""

    @property
    def identifier(self) -> str:
        return f"sha256:{self.digest}"

    @property
    def spdx_license(self) -> str:
        spelled = "-".join(self.license.casefold().split())
        return next((name for name in _LICENSES if name.casefold() == spelled), "")

    @property
    def other_terms(self) -> str:
        """A licence that has no SPDX name, in words."""
        return f"Licence: {self.license}" if self.license and not self.spdx_license else ""

    @property
    def note(self) -> str:
        return f"Release {self.version}, data as of {words.long_date(self.date)}. Digest {self.identifier}"


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text).split())


def title_of(settings: Settings) -> str:
    """Format 1 holds only predictions for single residues, and its releases are cited under that default title."""
    subject = "Secondary-structure" if settings.format == 1 else "Protein structure"
    return one_line(settings.title) or f"{subject} predictors, evaluated"


def citation_of(settings: Settings, digest: str, doi: str = "") -> Citation:
    address = quote(settings.base_url.strip(), safe=":/%@+=,;&$!*()[]")
    return Citation(
        title=title_of(settings),
        version=settings.name,
        date=settings.date,
        digest=digest,
        authors=tuple(dict.fromkeys(filter(None, map(one_line, settings.authors)))),
        license=one_line(settings.license),
        url=address and f"{address.rstrip('/')}/{settings.name}/",
        doi=doi,
    )


def is_group(author: str) -> bool:
    return bool(_GROUP.search(author)) or author.count(",") > 1


def family_and_given(author: str) -> tuple[str, str] | None:
    """Only `Family, Given` says which part is which."""
    family, _, given = (part.strip() for part in author.partition(","))
    return (family, given) if family and given and not is_group(author) else None


def as_text(citation: Citation) -> str:
    year, title = f"({citation.date.year}).", f"{citation.title.rstrip('.')} [Data set]."
    opening = ["; ".join(citation.authors), year, title] if citation.authors else [title, year]
    return " ".join(filter(None, [*opening, citation.note + ".", citation.url, citation.doi_url])) + "\n"


def as_bibtex(citation: Citation) -> str:
    def tex(text: str) -> str:
        return text.translate(words.TEX_ESCAPES)

    def author(name: str) -> str:
        return f"{{{tex(name)}}}" if is_group(name) or name.endswith(",") else tex(name)

    fields = {
        "author": " and ".join(map(author, citation.authors)),
        "key": "" if citation.authors else tex(citation.title),  # what styles sort by with no author
        "title": f"{{{tex(citation.title)}}}",
        "year": str(citation.date.year),
        "date": citation.date.isoformat(),
        "howpublished": "Data set",
        "note": tex(citation.note),
        "url": citation.url,
        "doi": citation.doi,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{release_{citation.version}_{citation.digest[:8]},\n{lines}}}\n"


def as_ris(citation: Citation) -> str:
    fields = [
        ("TY", "DATA"),
        *(("AU", author) for author in citation.authors),
        ("TI", citation.title),
        ("PY", str(citation.date.year)),
        ("DA", citation.date.isoformat().replace("-", "/")),
        ("ET", citation.version),
        ("N1", citation.note),
        ("UR", citation.url),
        ("DO", citation.doi),
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields if value) + "ER  - \n"


def as_cff(citation: Citation) -> str:
    def text(value: str) -> str:
        return json.dumps(value, ensure_ascii=False)  # a JSON string is a YAML string

    fields = {
        "cff-version": "1.2.0",
        "message": f"If you use these results, please cite this release. {citation.other_terms}".strip(),
        "type": "dataset",
        "title": citation.title,
        "version": citation.version,
        "date-released": citation.date.isoformat(),
        "license": citation.spdx_license,
        "url": citation.url,
        "doi": citation.doi,
    }
    lines = [*(f"{name}: {text(value)}" for name, value in fields.items() if value), "authors:"]
    for author in citation.authors or (NO_AUTHOR,):
        if names := family_and_given(author):
            entry = f"  - family-names: {text(names[0])}\n    given-names: {text(names[1])}"
        else:
            entry = f"  - name: {text(author)}"
        if entry not in lines:
            lines.append(entry)
    lines += ["identifiers:", "  - type: other", f"    value: {text(citation.identifier)}"]
    return "\n".join([*lines, "    description: The digest of the snapshot's content.\n"])


class CitationFormat(NamedTuple):
    label: str
    file: str
    write: Callable[[Citation], str]


FORMATS = {
    "text": CitationFormat("Plain text", "citation.txt", as_text),
    "bibtex": CitationFormat("BibTeX", "citation.bib", as_bibtex),
    "ris": CitationFormat("RIS", "citation.ris", as_ris),
    "cff": CitationFormat("CITATION.cff", "CITATION.cff", as_cff),
}
