"""What pages are made of. `templates/blocks.html` has a macro for each kind."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from markupsafe import Markup

from sitegen.figures.theme import Figure

CellsByColumn = Mapping[str, Sequence[Any]]
_RELATIVE_LINK = re.compile(r'\b(?:href|src)="(?![\w+.-]+:|[#/])')


class Link(NamedTuple):
    words: str
    path: str  # from the release's root


class Heading(NamedTuple):
    text: str
    anchor: str


class Text(NamedTuple):
    """A paragraph of plain text, with a link at its end."""

    text: str
    link: tuple[str, str] | None = None  # its words, and its path from the release's root
    look: str = ""


class Html(NamedTuple):
    html: Markup
    folder: str | None = None  # of the release, from which its relative links start; by default the page's own

    def seen_from(self, root: str) -> Markup:
        """The HTML for a page from which `root` leads to the release."""
        if self.folder is None:
            return self.html
        return Markup(_RELATIVE_LINK.sub(lambda link: f"{link[0]}{root}{self.folder}", self.html))


class Finding(NamedTuple):
    """What a paper found, beside what this release's numbers say."""

    topic: str
    paper: str
    here: str
    source: str = "Rost & Eyrich 2001"


class Table(NamedTuple):
    caption: str
    columns: CellsByColumn  # by their names in the glossary; `key:name` is shown as the column `name` is
    show: Sequence[str]
    csv: str | None  # the file that it is drawn from
    latex: str | None = None  # the file that holds `latex_text`, if there is one
    latex_text: str = ""
    spelled: Mapping[str, Sequence[str]] = {}  # columns of numbers that come spelled
    grouped_by: str | None = None  # a column whose changes set rows apart
    headings: Mapping[str, str] = {}  # the user's own words, for columns outside the glossary
    whole: bool = False  # its CSV holds this table's rows and no others
    method: str = ""  # the one that its links to the viewer open
    blind: Mapping[str, Sequence[int]] = {}  # by column, the rows of blind predictions
    sortable: bool = True
    ranking: str = ""  # the name of the subset that it ranks


class Plot(NamedTuple):
    caption: str
    figure: Figure
    csv: str
    name: str  # of the saved SVG

    @property
    def json(self) -> Markup:
        return script_json(self.figure)


class Pair(NamedTuple):
    """Blocks side by side, where there is room."""

    blocks: Sequence["Block"]


Block = Heading | Text | Html | Finding | Table | Plot | Pair


class Page(NamedTuple):
    path: str
    title: str
    blocks: Sequence[Block] = ()
    lead: str = ""
    template: str = "page.html"
    context: Mapping[str, object] = {}
    menu: tuple[str, str] | None = None  # the section and the tab that lead to one of a category's own pages

    @property
    def root(self) -> str:
        return "../" * self.path.count("/")

    @property
    def has_results(self) -> bool:
        return any(isinstance(block, Finding | Table | Plot | Pair) for block in self.blocks)


class MenuSection(NamedTuple):
    label: str
    tabs: dict[str, str]  # labels by path; the first is where the section leads
    owns: tuple[str, ...] = ()  # how the paths of its other pages start

    @property
    def path(self) -> str:
        return next(iter(self.tabs))

    def holds(self, path: str) -> bool:
        return path in self.tabs or path.startswith(self.owns)


def needs(what: str) -> Text:
    """A note that stands in place of an analysis whose data are missing."""
    return Text(f"This needs {what}.", look="needs")


def script_json(value: object) -> Markup:
    """JSON that cannot end the script element around it."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))
