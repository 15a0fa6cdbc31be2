"""A table's headings and cells as HTML, and as LaTeX. Rows are joined here: a template takes ten times as long."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from html import escape
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import pandas as pd
from markupsafe import Markup

from sitegen.figures.theme import Styles
from sitegen.ranking.category import Category
from sitegen.site import latex, words
from sitegen.site.blocks import CellsByColumn, Table
from sitegen.site.columns import Column, Glossary
from sitegen.site.markup import label_html, linked

BLIND_MARK = "†"
_TEXTUAL = {"text", "prose", "code", "method", "chain", "week", "set", "flag", "file", "html"}


class Rendered(NamedTuple):
    headings: Markup
    groups: list[Markup]  # of rows
    rows: int


class _Frame(NamedTuple):
    """What is the same for a column in every table."""

    form: str  # how its cells are shown
    low_first: bool
    attributes: str  # of its heading
    label: str
    opening: str  # the tags around each cell
    closing: str


def columns_of(table: pd.DataFrame) -> CellsByColumn:
    """Plain lists, with None or NaN for what is missing."""
    return {str(name): [None if cell is pd.NA else cell for cell in column.tolist()] for name, column in table.items()}


@dataclass(frozen=True)
class TableRenderer:
    glossary: Glossary
    styles: Styles
    method_pages: Mapping[str, str]
    category: Category | None
    folder: str  # of the category's pages
    address: Callable[[str], str] = str  # of a file of the release

    def render(self, table: Table, root: str) -> Rendered:
        """`root` leads from the page to its release."""
        naming = [name for name in table.show[:2] if self._column(name).shown_as in ("method", "chain")]
        headings, cells, row_heading = [], [], (naming or table.show)[0]
        for name in table.show:
            frame = self._frame(name, table.headings.get(name), name == row_heading)
            order = _order(table, name, frame) if table.sortable and frame.form not in _TEXTUAL else ""
            headings.append(f'<th scope="col"{frame.attributes}{order}>{frame.label}</th>')
            cells.append([frame.opening + text + frame.closing for text in self._cells(table, name, frame.form, root)])
        rows = [f"<tr>{''.join(row)}</tr>\n" for row in zip(*cells, strict=True)]
        keys = table.columns[table.grouped_by] if table.grouped_by else [None] * len(rows)
        groups = groupby(zip(keys, rows, strict=True), lambda pair: pair[0])
        return Rendered(
            Markup("".join(headings)), [Markup("".join(row for _, row in group)) for _, group in groups], len(rows)
        )

    def as_latex(self, table: Table, caption: str) -> str:
        """The same columns and digits. `tables.js` finds the rows by their indent, to put them in a reader's order."""
        columns = [self._latex_cells(table, name) for name in table.show]
        keys = table.columns[table.grouped_by or "method"]
        rows = [
            ("\\addlinespace\n  " if number and keys[number] != keys[number - 1] else "  ") + latex.row(cells)
            for number, cells in enumerate(zip(*columns, strict=True))
        ]
        described = [self._column(name) for name in table.show]
        alignment = "".join("l" if column.shown_as in _TEXTUAL else "r" for column in described)
        return latex.table(caption, alignment, [latex.row([latex.heading(one.heading) for one in described])], rows)

    def _latex_cells(self, table: Table, name: str) -> Iterable[str]:
        """The cells of a ranked table are its methods, text, and numbers that come spelled."""
        if name == "method":
            return [latex.method_label(self.styles[method].label, method) for method in table.columns[name]]
        return map(latex.escaped, table.spelled.get(name) or table.columns[name])

    def _column(self, name: str) -> Column:
        """A column named `key:name` is shown as the column `name` is."""
        return self.glossary[name.rpartition(":")[2]]

    @cached_property
    def _frame(self) -> Callable[[str, str | None, bool], _Frame]:
        return cache(self._new_frame)  # each week's page has the same columns

    def _new_frame(self, name: str, own_heading: str | None, heads_rows: bool) -> _Frame:
        heading, form, description, low_first = self._column(name)
        if self.category and "gap" in form:  # a difference in the headline measure, or a spread of it
            low_first = low_first or (form == "+gap" and self.category.headline.better == "low")
            form = form.replace("gap", self.category.headline.gap_form)
        look = (form if form in ("method", "prose") else "text") if form in _TEXTUAL else ""
        classes = ["pinned" if heads_rows else "", look or ("" if own_heading is None else "own")]
        attributes = f' class="{" ".join(classes).strip()}"' if any(classes) else ""
        attributes += f' data-column="{escape(name)}" title="{escape(description)}"'
        attributes += " data-low-first" if low_first else ""
        label = str(label_html(heading)) if own_heading is None else escape(own_heading)
        styled = f' class="{look}"' if look else ""
        tags = (f'<th scope="row"{styled}>', "</th>") if heads_rows else (f"<td{styled}>", "</td>")
        return _Frame(form, low_first, attributes, label, *tags)

    def _cells(self, table: Table, name: str, form: str, root: str) -> Sequence[str]:
        if name in table.spelled:
            return table.spelled[name]
        if name.endswith("_interval"):
            lows, highs = (table.columns[name.replace("_interval", end)] for end in ("_low", "_high"))
            return [words.interval(low, high, form) for low, high in zip(lows, highs, strict=True)]
        spell = self._speller(table, form, root)
        cells = [words.UNDEFINED if cell is None or cell != cell else spell(cell) for cell in table.columns[name]]
        for row in table.blind.get(name, ()):
            cells[row] += f'<sup title="Blind">{BLIND_MARK}</sup>'
        return cells

    def _speller(self, table: Table, form: str, root: str) -> Callable[[Any], str]:
        match form:
            case "text" | "prose":
                return lambda cell: escape(str(cell))
            case "html":
                return lambda cell: str(Markup.escape(cell))
            case "code":
                return lambda cell: f"<code>{escape(cell)}</code>"
            case "file":
                return lambda cell: f'<a href="{root}{quote(self.address(cell))}">{escape(cell)}</a>'
            case "flag":
                return lambda cell: "yes" if cell else "no"
            case "count":
                return lambda cell: f"{int(cell):,}"
            case "p":
                return lambda cell: escape(words.p_value(cell))
            case "method":
                return lambda cell: self.method(cell, root) if cell else words.UNDEFINED
            case "week" | "set":
                return lambda cell: f'<a href="{root}{self.folder}{form}s/{cell}.html">{cell}</a>'
            case "chain":
                named = {"category": self.category and self.category.name, "method": table.method}
                options = escape(urlencode({key: name for key, name in named.items() if name}))
                return lambda cell: f'<a href="{root}chain.html#{quote(cell, safe="")}?{options}">{escape(cell)}</a>'
        return lambda cell: escape(cell) if isinstance(cell, str) else words.number(cell, form)

    def linked(self, text: str, root: str) -> Markup:
        """A sentence in which each method's label leads to its page."""
        return linked(text, self.pages_by_label, root)

    def linked_in_prose(self, text: str, root: str) -> Markup:
        """The same, but for labels such as `far`, which in prose are more likely to be ordinary words."""
        return linked(text, self._unlike_words, root)

    @cached_property
    def _unlike_words(self) -> dict[str, str]:
        return {label: page for label, page in self.pages_by_label.items() if not (label.isalpha() and label.islower())}

    @cached_property
    def pages_by_label(self) -> dict[str, str]:
        return {self.styles[name].label: page for name, page in self.method_pages.items()}

    def method(self, name: str, root: str) -> str:
        style = self.styles[name]
        label = f'<span class="swatch" style="background:{style.colour}"></span>{escape(style.label)}'
        return f'<a href="{root}{self.method_pages[name]}">{label}</a>' if name in self.method_pages else label


def _order(table: Table, name: str, frame: _Frame) -> str:
    """The rows that have a number in this column, best first. The script that sorts sees only rounded ones."""
    values = table.columns[name.replace("_interval", "_low")]
    rows = [row for row, value in enumerate(values) if value is not None and value == value and type(value) is not str]
    rows.sort(key=values.__getitem__, reverse=not frame.low_first)
    return f' data-order="{rows}"'
