"""The pages above the releases, made from the releases' entries alone."""

import re
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec
import pandas as pd
from markupsafe import Markup

from sitegen.common.csv_text import to_csv
from sitegen.figures.methods import accuracy_over_time, counts_over_time, ranks_over_time
from sitegen.figures.theme import Styles, method_styles
from sitegen.ranking.category import Category
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Page, Plot, Table, Text, needs
from sitegen.site.citation import FORMATS, one_line
from sitegen.site.columns import Glossary
from sitegen.site.entry import INDEX_FILE, Entry, Index, as_json
from sitegen.site.html_tables import TableRenderer, columns_of
from sitegen.site.markup import description_html, linked
from sitegen.site.outputs import Output, file_names
from sitegen.site.pages.rankings import key_to
from sitegen.site.release import recipe_of
from sitegen.site.store import in_store, with_plotly_at
from sitegen.site.theme import Theme

TRENDS, _RELEASES = "trends.csv", "releases.csv"


def newest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.date, entry.revision), reverse=True)


def top_assets(theme: Theme, *, uses_store: bool) -> Iterator[Output]:
    """Where the site has a store, the top page shares plotly with the releases."""
    if uses_store:
        return with_plotly_at(theme.assets(), lambda plotly: (stored := in_store(plotly), stored.path))
    return theme.assets()


def render_top(index: Index, theme: Theme, categories: Collection[Category]) -> Iterator[Output]:
    """All but the theme's assets."""
    entries = index.releases
    newest = entries[0]
    current = list({entry.date: entry for entry in reversed(entries)}.values())  # each date's last revision
    labels = {str(row["method"]): str(row["label"]) for entry in current for row in entry.headline}
    styles = method_styles({name: labels.get(name, name) for name in (*newest.methods, *labels)})
    columns = next((entry.columns for entry in entries if entry.columns), [])
    having = [one for one in categories if columns and columns[0] in one.by_name]  # a later sitegen may have more
    category = min(having, key=lambda one: (one.folder != newest.folder, one.headline.name != columns[0]), default=None)
    columns = [name for name in columns if category and name.removesuffix("_se") in category.by_name]
    releases, trends = pd.DataFrame(_row(entry, entries) for entry in entries), _trends(current, columns)
    blocks = [*_in_brief(newest, columns, category), *_list(releases), Heading("Trends across releases", "trends")]
    blocks += _trend_plots(releases, trends, styles, category)
    folder = f"{newest.name}/{newest.folder}"
    pages = {name: f"{folder}methods/{file}.html" for name, file in file_names(newest.methods).items()}
    tables = TableRenderer(Glossary(theme, categories, category), styles, pages, category, folder)
    page = Page("index.html", index.title or newest.title, blocks, newest.verdict)
    yield Output(TRENDS, to_csv(trends))
    yield Output(_RELEASES, to_csv(releases))
    told = [_told(entry, entries) for entry in entries]
    yield Output("releases.js", b"sitegenReleases(" + msgspec.json.encode(told) + b");\n")
    yield Output("releases.css", "".join(_correction_rules(entries)).encode())
    yield Output(INDEX_FILE, as_json(msgspec.structs.replace(index, recipe=recipe_of(theme))))
    for entry in entries:
        yield from _citation_with_doi(entry, entries, page.title, theme)
    cited = (entry.citation.url.removesuffix(f"{entry.name}/") for entry in entries if entry.citation)
    address = next(filter(None, [*cited, *index.mirrors]), "")  # the newest permanent one, or else a mirror's
    context = {"page": page, "root": "", "tables": tables, "releases": entries, "newest": newest, "address": address}
    context |= {"notice": description_html(newest.description), "terms": description_html(newest.terms)}
    context |= {"mirrors": index.mirrors, "words": words, "linked": linked, "one_line": one_line, "urn": _urn}
    templates = {"feed.xml": "feed.xml", "latest/index.html": "latest.html", "index.html": "top.html"}
    for path, template in (templates | {"sitemap.xml": "sitemap.xml"} if address else templates).items():
        yield Output(path, theme.render(template, **context))


def _urn(name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, name).urn


def _later_revisions(entry: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """Oldest first."""
    return [other for other in reversed(entries) if other.date == entry.date and other.revision > entry.revision]


def _told(entry: Entry, entries: Sequence[Entry]) -> dict[str, object]:
    """For the scripts of frozen releases. The first version's shows only the newest `reason`, so it holds all."""
    earlier = [other for other in entries if other.date == entry.date and 1 < other.revision < entry.revision]
    reasons = [entry.reason, *(f"Before that, in {other.name}: {other.reason}" for other in earlier)]
    reason = ". ".join(text.rstrip(".") for text in reasons) if earlier else entry.reason
    told = {name: getattr(entry, name) for name in ("name", "date", "revision", "doi")}
    return told | {"reason": reason, "ownReason": entry.reason}


def _correction_rules(entries: Sequence[Entry]) -> Iterator[str]:
    """CSS that tells readers without JavaScript of a release's corrections, on each of its pages."""
    look = "display: block; margin: 1rem 0; padding: 0.6rem 1rem; border: 2px solid; font-weight: 600"
    for entry in entries:
        if later := _later_revisions(entry, entries):
            text = " ".join(f"This release was corrected by {one.name}: {one.reason.rstrip('.')}." for one in later)
            escaped = re.sub(r"[^\w .,:]", lambda sign: f"\\{ord(sign[0]):x} ", text, flags=re.ASCII)
            yield f'body:has([data-release="{entry.name}"]) main::before {{ content: "{escaped}"; {look}; }}\n'


def _citation_with_doi(entry: Entry, entries: Sequence[Entry], site_title: str, theme: Theme) -> Iterator[Output]:
    """A DOI comes after the freezing, so the citations that hold it live outside the release."""
    if entry.citation and entry.doi:
        folder = f"cite/{entry.name}"
        for form in FORMATS.values():
            yield Output(f"{folder}/{form.file}", form.write(entry.citation).encode())
        page = Page(f"{folder}/index.html", f"Cite release {entry.name}")
        context = {"citation": entry.citation, "formats": FORMATS, "site_title": site_title, "words": words}
        context |= {"page": page, "root": page.root, "entry": entry, "corrections": _later_revisions(entry, entries)}
        yield Output(page.path, theme.render("doi.html", **context))


def _row(entry: Entry, entries: Sequence[Entry]) -> dict[str, object]:
    return {
        "release": entry.name,
        "date": entry.date.isoformat(),
        "status": "corrected" if _later_revisions(entry, entries) else "frozen" if entry.frozen else "draft",
        "doi": entry.doi,
        "all_chains": entry.chains,
        "headline_chains": entry.headline_chains,
        "verdict": entry.summary,
    }


def _trends(current: Sequence[Entry], columns: list[str]) -> pd.DataFrame:
    rows = [
        {"release": entry.name, "date": entry.date.isoformat(), "chains": entry.headline_chains} | row
        for entry in current
        for row in entry.headline
        if columns and entry.columns[:1] == columns[:1]
    ]
    table = pd.DataFrame(rows, columns=["release", "date", "chains", "method", "rank", *columns])
    return table.astype({"rank": "Int64"} | dict.fromkeys(columns, float))


def _in_brief(newest: Entry, columns: list[str], category: Category | None) -> Iterator[Block]:
    if newest.headline and category:
        rows = sorted(newest.headline, key=lambda row: (row.get("rank") or 0, str(row["label"]).casefold()))
        cells = {name: [row.get(name) for row in rows] for name in ("rank", "method")}
        for name in columns:  # the entry's own values are rounded already, and twice can give another digit
            cells[name] = [newest.unrounded.get(str(row["method"]), row).get(name) for row in rows]
        leading = ["rank", "method"] if any(cells["rank"]) else ["method"]
        rule = "EVA's rule" if category.rank_rule == "gaps" else "the paired test"
        targets = words.counted(newest.headline_chains, category.target)
        caption = f"The methods on the {targets} that all of them predicted. Ranks follow {rule}."
        yield Heading(category.title, "results")
        yield Text(key_to(category))
        csv = f"{newest.name}/data/{newest.folder}summary.csv"
        yield Table(caption, cells, [*leading, *columns], csv, grouped_by="rank")
        yield Text(newest.how_sure)


def _list(releases: pd.DataFrame) -> Iterator[Block]:
    links = [Markup('<a href="{0}/index.html">{0}</a>').format(name) for name in releases["release"]]
    columns = {**columns_of(releases), "release": links, "chains": releases["all_chains"].tolist()}
    link = Markup('<a href="cite/{}/index.html">{}</a>')
    columns["doi"] = [link.format(row.release, row.doi) if row.doi else None for row in releases.itertuples()]
    yield Heading("All releases", "releases")
    caption = "Newest first. A frozen release never changes; a draft may."
    show = [name for name in ("release", "status", "doi", "chains", "verdict") if name != "doi" or any(columns["doi"])]
    yield Table(caption, columns, show, _RELEASES, whole=True)


def _trend_plots(
    releases: pd.DataFrame, trends: pd.DataFrame, styles: Styles, category: Category | None
) -> Iterator[Block]:
    if not category or trends["date"].nunique() < 2:
        yield needs("two releases of different dates. Each release also shows its own weeks")
        return
    measure, targets = category.headline, category.targets
    caption = f"Mean {measure.plain} on each release's headline subset. Bands reach one standard error to each side."
    yield Plot(caption, accuracy_over_time(trends, styles, "date", measure), TRENDS, "accuracy-by-release")
    if trends["rank"].notna().any():
        caption = "Each method's rank in each release. Lines that run together share a rank."
        yield Plot(caption, ranks_over_time(trends, styles, "date"), TRENDS, "ranks-by-release")
    labels = {"all_chains": f"All {targets}", "headline_chains": "In the headline subset"}
    counts = counts_over_time(releases[releases["status"] != "corrected"].iloc[::-1], "date", labels, targets)
    yield Plot(f"The number of {targets} in each release.", counts, _RELEASES, "chains-by-release")
