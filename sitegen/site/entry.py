"""A release in brief. The top page is made from these alone, so it needs no snapshot and no older release's pages."""

import datetime
import re
from dataclasses import replace
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from sitegen.common import limits
from sitegen.common.csv_text import rounded
from sitegen.common.errors import SitegenError
from sitegen.common.files import SHA256
from sitegen.site.citation import Citation
from sitegen.site.markup import opening_paragraph
from sitegen.site.pages.front import terms_of
from sitegen.site.pages.rankings import with_error
from sitegen.site.release import Release, recipe_of
from sitegen.site.report import Report
from sitegen.site.verdicts import headline_verdict, second_opinion

ENTRY_FILE = "release.json"
INDEX_FILE = "releases.json"
RELEASE_NAME = r"[0-9]{4}_[0-9]{2}_[0-9]{2}(?:_r[0-9]+)?"
_ADDRESS = r"https?://[^\s/?#@\x00-\x1f]+/(?:[^\s?#\x00-\x1f]*/)?"
BoundedCount = Annotated[int, Meta(ge=0, le=10**9)]  # an entry may come from any host
_Path = Annotated[str, Meta(pattern=r"^\w[\w/.+-]*\.html\Z")]
Standing = dict[str, str | int | float | None]  # method, label and rank; then the headline measure, its error, and more
STANDING_KEYS = ("method", "label", "rank")


class Lead(Struct, frozen=True):
    """Who leads in one category."""

    title: str
    page: _Path
    verdict: str
    question: str = ""
    methods: dict[str, _Path] = {}  # pages, by the labels in the verdict


class Entry(Struct, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=rf"^{RELEASE_NAME}\Z")]
    date: datetime.date
    revision: BoundedCount
    reason: str
    title: str
    description: str
    frozen: bool
    digest: Annotated[str, Meta(pattern=rf"^{SHA256}\Z")]
    citation: Citation | None
    versions: dict[str, str]
    chains: BoundedCount
    methods: list[str]  # the ranked ones, in the order of their colours
    verdict: str
    headline_chains: BoundedCount
    headline: list[Standing]  # like the verdict, of its main category
    folder: Annotated[str, Meta(pattern=r"^(\w+/)?\Z")] = ""  # of that category's pages
    leads: list[Lead] = []
    how_sure: str = ""
    terms: str = ""  # Markdown
    unrounded: dict[str, dict[str, float | None]] = {}  # the headline's values, by method
    recipe: str = ""  # see `recipe_of`
    theme: str = ""  # its fingerprint, which covers the assets too

    def __post_init__(self) -> None:
        for row in self.headline:
            texts = [name for name, cell in row.items() if isinstance(cell, str)]
            is_rank = row.get("rank") is None or (isinstance(row["rank"], int) and 0 <= row["rank"] <= limits.METHODS)
            if texts != ["method", "label"] or not is_rank or list(row) != list(self.headline[0]):
                raise ValueError("a row of the headline is malformed")

    @property
    def columns(self) -> list[str]:
        return [name for row in self.headline[:1] for name in row if name not in STANDING_KEYS]

    @property
    def doi(self) -> str:
        return self.citation.doi if self.citation else ""

    @property
    def summary(self) -> str:
        return f"Correction: {self.reason.rstrip('.')}. {self.verdict}" if self.revision > 1 else self.verdict

    def with_doi(self, doi: str) -> "Entry":
        if not self.citation or not doi:
            return self
        return msgspec.structs.replace(self, citation=msgspec.structs.replace(self.citation, doi=doi))


class Index(Struct, frozen=True, kw_only=True):
    """A site's releases. Every later sitegen reads this and the entries, so a new field needs a default."""

    title: str | None = None
    mirrors: list[Annotated[str, Meta(pattern=rf"^{_ADDRESS}\Z")]] = []
    releases: list[Entry] = []  # newest first
    recipe: str = ""  # of the pages above them


def site_address(url: str) -> str:
    """The address of a site's folder, from one that may have been copied from a browser."""
    address = url.strip().partition("#")[0].removesuffix("index.html").rstrip("/").replace(" ", "%20") + "/"
    if not re.fullmatch(_ADDRESS, address):
        raise SitegenError("A site's address is public.\nWrite it as https://host/folder/, with no user or query.")
    return address


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def entry_of(release: Release) -> Entry:
    settings, main, headline = release.settings, release.main, release.main.evaluation.headline
    rows = headline.table.to_dict("records") if headline else []
    measures = with_error(main.category.brief[:2])
    return Entry(
        name=settings.name,
        date=settings.date,
        revision=settings.revision,
        reason=settings.reason,
        title=release.title,
        description=opening_paragraph(settings.description),
        frozen=release.edition.frozen,
        digest=release.edition.digest,
        citation=release.citation,
        versions=dict(release.edition.versions),
        chains=len(release.snapshot.chains),
        methods=main.evaluation.names(main.evaluation.ranked),
        verdict=headline_verdict(main.evaluation).sentence,
        headline_chains=len(main.evaluation.headline_chains),
        headline=[
            {"method": row["method"], "label": main.label(row["method"]), "rank": row["rank"]}
            | {name: rounded(row[name]) for name in measures}
            for row in rows
        ],
        unrounded={row["method"]: {name: round(row[name], 9) for name in measures} for row in rows},
        folder=main.folder,
        leads=[_lead(report) for report in release.reports],
        how_sure=_how_sure(main),
        terms=terms_of(release),
        recipe=recipe_of(release.theme),
        theme=replace(release.theme, title=None).fingerprint,
    )


def _lead(report: Report) -> Lead:
    sentence = headline_verdict(report.evaluation).sentence
    named = {label: page for label, page in report.tables.pages_by_label.items() if label in sentence}
    return Lead(report.category.title, report.front, sentence, report.category.question, named)


def _how_sure(report: Report) -> str:
    headline, detail = report.evaluation.headline, headline_verdict(report.evaluation).detail
    if headline and headline.is_ranked and len(headline.names) > 1 and report.category.rank_rule == "gaps":
        return f"{detail} {second_opinion(report.evaluation, headline)}"
    return detail
