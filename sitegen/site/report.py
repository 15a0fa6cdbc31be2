"""One category's part of a release. A category subclasses it to add pages, words and its view of a chain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Floats, Integers
from sitegen.figures.theme import MOST_POINTS, Figure
from sitegen.ranking.chain_range import ChainRange
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.weeks import Weeks
from sitegen.site import words
from sitegen.site.blocks import Block, CellsByColumn, MenuSection, Page, Plot, Table, Text
from sitegen.site.columns import Glossary
from sitegen.site.cross_checks import targets_in
from sitegen.site.html_tables import TableRenderer, columns_of
from sitegen.site.outputs import file_names
from sitegen.site.release import Release
from sitegen.snapshot.model import Predictions

_SHARED_PAGES = {"index.html", "chain.html", "about.html", "evaluation.html", "download.html", "cite.html"}

ViewTrack = tuple[str, NDArray[Any], Integers]  # a name; bytes or whole numbers, chain after chain; how many for each


class Report:
    view = ""  # names templates/views/NAME.html and templates/assets/views/NAME.js, if it draws in the viewer
    view_bytes = 1  # about what its tracks take for each residue and method

    def __init__(self, release: Release, evaluation: Evaluation) -> None:
        self.release, self.evaluation, self.category = release, evaluation, evaluation.category
        self.snapshot, self.settings, self.styles = release.snapshot, release.settings, release.styles
        self.target, self.targets = self.category.target, self.category.targets
        self.folder = self.category.folder  # of its pages, of its files under data/, and of its words under content/
        self.glossary = Glossary(release.theme, release.evaluations.categories, self.category)
        self.front, self.weeks = f"{self.category.name}/index.html", Weeks(evaluation)
        files = file_names(self.snapshot.methods)
        self.method_pages = {
            name: f"{self.folder}methods/{files[name]}.html" for name in evaluation.names(evaluation.entered)
        }
        self.tables = TableRenderer(self.glossary, self.styles, self.method_pages, self.category, self.folder)
        self._method_tables: dict[str, tuple[str, dict[int, pd.DataFrame]]] = {}

    # What a category may add

    def front_blocks(self) -> Iterable[Block]:
        """Blocks for the end of its front page."""
        return ()

    def pages(self) -> Iterable[Page]:
        """Further pages. Each has a path that starts with `folder`, and says where it stands in the `menu`."""
        return ()

    def method_blocks(self, method: int) -> Iterable[Block]:
        """Blocks for the page of a method that has a score on a ranked target."""
        return ()

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        """Blocks for the lines such as `[[example]]` in its measures.md."""
        return {}

    def chain_columns(self) -> Mapping[str, Floats]:
        """Further numbers for each target, in chains.csv and the viewer."""
        return {}

    def view_config(self) -> Mapping[str, object]:
        """Constants for its view's script."""
        return {}

    def view_method(self, method: Predictions) -> Mapping[str, object]:
        """What that script needs to know of a method."""
        return {}

    def view_tracks(self, chains: ChainRange) -> Iterable[ViewTrack]:
        """What that script draws of these targets. It is called on several threads at once."""
        return ()

    # Where its pages are

    @cached_property
    def own_pages(self) -> list[Page]:
        """Those of `pages`, made once: the menu lists them before they are written."""
        return list(self.pages())

    @cached_property
    def menu(self) -> list[MenuSection]:
        """The sections above its pages. A page with nothing to show is left out."""
        folder, evaluation, plural = self.folder, self.evaluation, self.targets.capitalize()
        menu = [MenuSection("Ranking", {self.front: "Ranking"}, (f"{folder}sets/", "index.html"))]
        if evaluation.head_to_head.pairs:
            menu.append(MenuSection("Head to head", {f"{folder}compare.html": "Head to head"}))
        if self.weeks.ends:
            tabs = {f"{folder}weeks.html": "Over time", f"{folder}weeks/{self.weeks.ends[-1]}.html": "Latest week"}
            menu.append(MenuSection("Weeks", tabs, (f"{folder}weeks/",)))
        if evaluation.entered:
            menu.append(MenuSection("Methods", {f"{folder}methods.html": "Methods"}, (f"{folder}methods/",)))
        menu.append(MenuSection(plural, {f"{folder}chains.html": plural}, ("chain.html",)))
        own: dict[str, dict[str, str]] = {}
        for page in self.own_pages:
            if page.menu and page.has_results:
                own.setdefault(page.menu[0], {})[page.path] = page.menu[1]
        menu += [MenuSection(label, tabs) for label, tabs in own.items()]
        return menu + self._shared_sections({f"{folder}measures.html": "Measures"})

    def _shared_sections(self, first_tabs: dict[str, str]) -> list[MenuSection]:
        cite = {"cite.html": "Cite"} if self.release.citation else {}
        return [
            MenuSection("About", first_tabs | {"about.html": "This release", "evaluation.html": "How it works"}),
            MenuSection("Data", {"download.html": "Download", **cite}),
        ]

    def menus(self, page: Page) -> dict[str, list[MenuSection]]:
        """The menus that a page holds, by category. It shows the first, unless its address names another."""
        if page.path not in _SHARED_PAGES or len(self.release.reports) == 1:
            return {self.category.name: self.menu}
        neutral = [MenuSection("Overview", {"index.html": "Overview"}), *self._shared_sections({})]
        return {"": neutral} | {report.category.name: report.menu for report in self.release.reports}

    # What its pages are made with

    @cached_property
    def view_measures(self) -> list[str]:
        """The viewer's columns: those of a ranked table, and the measures that only some targets have."""
        sparse = (measure for measure in self.category.measures if measure.sparse)
        return list(dict.fromkeys(measure.name for measure in (*self.category.shown, *sparse)))

    def csv(self, name: str) -> str:
        """The path of one of its published tables."""
        return self.release.path_of(f"data/{self.folder}{name}.csv")

    def file_of(self, name: str) -> str:
        """A set's name, as it can stand in a path."""
        return file_names([name])[name]

    def set_page(self, ranking: Ranking) -> str:
        return f"{self.folder}sets/{self.file_of(ranking.name)}.html"

    def label(self, method: str) -> str:
        return self.styles[method].label

    def chains(self, count: float) -> str:
        """A number of ranked targets in words, such as: 40 novel chains."""
        return words.counted(count, self.evaluation.noun)

    @property
    def predicted(self) -> str:
        """The verb for a prediction that counts in the headline."""
        return "predicted blind" if self.evaluation.selection.is_blind else "predicted"

    def chains_in(self, ranking: Ranking) -> str:
        """Such as: the 159 novel chains that all six predicted."""
        return targets_in(self.evaluation, ranking)

    def caveats(self, sentences: Sequence[str] | None = None) -> list[Block]:
        """A notice of what its numbers do not show, or of the sentences given."""
        text = " ".join(self.category.caveats(self.evaluation) if sentences is None else sentences)
        return [Text(text, look="notice")] if text else []

    def rows_of(self, ranking: Ranking) -> CellsByColumn:
        """A ranking's columns, sorted by rank, and within a rank by the labels that the reader sees."""
        columns = ranking.columns
        ranks, labels = columns["rank"], [self.label(name).casefold() for name in columns["method"]]
        order = sorted(range(len(labels)), key=lambda row: (ranks[row] or 0, labels[row]))
        return {name: [cells[row] for row in order] for name, cells in columns.items()}

    def data(self, name: str, description: str, table: pd.DataFrame) -> str:
        """Publish a table as CSV, and give its path."""
        return self.release.data(self.folder + name, description, table)

    def table(
        self, name: str, caption: str, table: pd.DataFrame, show: str = "", grouped_by: str | None = None
    ) -> Table:
        """A table with its CSV. `show` names the columns for the page, if not all."""
        csv, columns = self.data(name, words.first_sentence(caption), table), columns_of(table)
        return Table(caption, columns, show.split() or list(columns), csv, grouped_by=grouped_by, whole=True)

    def method_table(self, name: str, caption: str, of_method: Callable[[int], pd.DataFrame], method: int) -> Table:
        """A table for one method's page. Those of all methods are published as one file."""
        if name not in self._method_tables:
            tables = {number: of_method(number) for number in self.evaluation.entered}
            stacked = pd.concat(tables.values(), keys=list(self.method_pages), names=["method"]).reset_index("method")
            description = f"For each method: {caption[0].lower()}{caption[1:]}"
            self._method_tables[name] = self.data(f"methods/{name}", description, stacked), tables
        csv, tables = self._method_tables[name]
        columns = columns_of(tables[method])
        return Table(caption, columns, list(columns), csv, method=self.evaluation.methods[method].name)

    def plot(self, name: str, caption: str, figure: Figure, numbers: pd.DataFrame | str) -> Plot:
        """A figure with its numbers: a table, or the path of one already published."""
        csv = numbers if isinstance(numbers, str) else self.data(name, words.first_sentence(caption), numbers)
        total = max((trace["meta"]["total"] for trace in figure["data"] if "meta" in trace), default=0)
        if total > MOST_POINTS:
            caption += f" An even sample of the {total:,} {self.targets} is drawn."
        return Plot(caption, figure, csv, f"{self.snapshot.name}-{self.folder}{name}".replace("/", "-"))

    def content(self, name: str, slots: Mapping[str, Sequence[Block]] | None = None) -> Iterator[Block]:
        return self.release.content(self.folder + name, slots)
