"""A table's headings and cells as HTML, and as LaTeX. Rows are joined here: a template takes ten times as long."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import pandas as pd
from markupsafe import Markup

from sitegen.figures.theme import Styles
from sitegen.ranking.category import Category
from sitegen.site import latex, words
from sitegen.site.blocks import CellsByColumn, Link, Table
from sitegen.site.columns import Column, Glossary
from sitegen.site.markup import label_html, linked

BLIND_MARK = "†"
# The class of a column's cells, by how they are shown. All other columns hold numbers.
_LOOKS = dict.fromkeys(("text", "code", "chain", "week", "set", "flag", "file", "html"), "text")
_LOOKS |= {"method": "method", "prose": "prose"}


class Rendered(NamedTuple):
    headings: Markup
    groups: list[Markup]  # of rows
    rows: int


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

    def render(self, table: Table, root: str) -> Rendered:
        """`root` leads from the page to its release."""
        naming = [name for name in table.show[:2] if self._column(name).shown_as in ("method", "chain")]
        headings, cells, row_heading = [], [], (naming or table.show)[0]
        for name in table.show:
            column = self._column(name)
            look = _LOOKS.get(column.shown_as, "")
            headings.append(_heading(table, name, column, [look, "pinned" if name == row_heading else ""]))
            styled = f' class="{look}"' if look else ""
            start, end = (f'<th scope="row"{styled}>', "</th>") if name == row_heading else (f"<td{styled}>", "</td>")
            cells.append([start + text + end for text in self._cells(table, name, column.shown_as, root)])
        rows = [f"<tr>{''.join(row)}</tr>\n" for row in zip(*cells, strict=True)]
        keys = table.columns[table.grouped_by] if table.grouped_by else [None] * len(rows)
        groups = groupby(zip(keys, rows, strict=True), lambda pair: pair[0])
        return Rendered(
            Markup("".join(headings)), [Markup("".join(row for _, row in group)) for _, group in groups], len(rows)
        )

    def as_latex(self, table: Table, caption: str) -> str:
        """The same columns and digits. `tables.js` finds the rows by their indent, to put them in a reader's order."""
        # The cells of a ranked table are its methods, text, and numbers that come spelled.
        labels = [latex.method_label(self.styles[method].label, method) for method in table.columns["method"]]
        texts = {**table.columns, **table.spelled}
        columns = [labels if name == "method" else map(latex.escaped, texts[name]) for name in table.show]
        keys = table.columns[table.grouped_by or "method"]
        rows = [
            ("\\addlinespace\n  " if number and keys[number] != keys[number - 1] else "  ") + latex.row(cells)
            for number, cells in enumerate(zip(*columns, strict=True))
        ]
        described = [self._column(name) for name in table.show]
        alignment = "".join("l" if column.shown_as in _LOOKS else "r" for column in described)
        return latex.table(caption, alignment, [latex.row([latex.heading(one.heading) for one in described])], rows)

    def _column(self, name: str) -> Column:
        """A column named `key:name` is shown as the column `name` is."""
        return self.glossary[name.rpartition(":")[2]]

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
            case "text" | "prose" | "file":
                return lambda cell: escape(str(cell))
            case "html":
                return lambda cell: _link(cell, root) if isinstance(cell, Link) else str(Markup.escape(cell))
            case "code":
                return lambda cell: f"<code>{escape(cell)}</code>"
            case "flag":
                return lambda cell: "yes" if cell else "no"
            case "count":
                return lambda cell: f"{int(cell):,}"
            case "p":
                return lambda cell: escape(words.p_value(cell))
            case "method":
                return lambda cell: self._method(cell, root) if cell else words.UNDEFINED
            case "week" | "set":
                return lambda cell: _link(Link(cell, f"{self.folder}{form}s/{cell}.html"), root)
            case "chain":
                named = {"category": self.category and self.category.name, "method": table.method}
                options = escape(urlencode({key: name for key, name in named.items() if name}))
                return lambda cell: f'<a href="{root}chain.html#{quote(cell, safe="")}?{options}">{escape(cell)}</a>'
        return lambda cell: escape(cell) if isinstance(cell, str) else words.number(cell, form)

    def linked(self, text: str, root: str, *, prose: bool = False) -> Markup:
        return linked(text, self.pages_by_label, root, prose=prose)

    @cached_property
    def pages_by_label(self) -> dict[str, str]:
        return {self.styles[name].label: page for name, page in self.method_pages.items()}

    def _method(self, name: str, root: str) -> str:
        style = self.styles[name]
        label = f'<span class="swatch" style="background:{style.colour}"></span>{escape(style.label)}'
        return f'<a href="{root}{self.method_pages[name]}">{label}</a>' if name in self.method_pages else label


def _link(link: Link, root: str) -> str:
    return f'<a href="{root}{escape(link.path)}">{escape(link.words)}</a>'


def _heading(table: Table, name: str, column: Column, classes: list[str]) -> str:
    is_own, is_numeric = name in table.headings, column.shown_as not in _LOOKS
    classes = [*filter(None, classes), *(["own"] if is_own and is_numeric else [])]
    attributes = f' class="{" ".join(classes)}"' if classes else ""
    attributes += f' data-column="{escape(name)}" title="{escape(column.description)}"'
    attributes += " data-low-first" if column.low_first else ""
    if table.sortable and is_numeric:  # the script that sorts sees only rounded numbers
        values = table.columns[name.replace("_interval", "_low")]
        rows = [row for row, value in enumerate(values) if value == value and not isinstance(value, str | None)]
        attributes += f' data-order="{sorted(rows, key=values.__getitem__, reverse=not column.low_first)}"'
    return f'<th scope="col"{attributes}>{escape(table.headings[name]) if is_own else label_html(column.heading)}</th>'
