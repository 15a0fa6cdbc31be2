"""One category's part of a release. A category subclasses it to add pages, words and its view of a chain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Floats, Integers
from sitegen.figures.theme import MOST_POINTS, Figure
from sitegen.ranking.chain_range import ChainRange
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import from_both_sides
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.weeks import Weeks
from sitegen.site import words
from sitegen.site.blocks import Block, CellsByColumn, Page, Plot, Table
from sitegen.site.html_tables import TableRenderer, columns_of
from sitegen.site.navigation import MenuSection
from sitegen.site.outputs import file_names
from sitegen.site.part_files import index_path
from sitegen.site.release import Release
from sitegen.snapshot.model import Predictions

_MOST_PLAIN_ROWS = 50_000  # about 10 MB

ViewTrack = tuple[str, NDArray[Any], Integers]  # a name; bytes or whole numbers, chain after chain; how many for each


class Profile(NamedTuple):
    """A table for each method's page. Those of all methods are published as one file."""

    name: str
    caption: str
    of_method: Callable[[int], pd.DataFrame]


class Report:
    view = ""  # names templates/views/NAME.html and templates/assets/views/NAME.js, if it draws a chain
    view_bytes = 1  # about what its tracks take for each residue and method
    counts_file = "counts"

    def __init__(self, release: Release, evaluation: Evaluation) -> None:
        self.release, self.evaluation, self.category = release, evaluation, evaluation.category
        self.snapshot, self.settings, self.styles = release.snapshot, release.settings, release.styles
        self.weeks = Weeks(evaluation)
        files = file_names(self.snapshot.methods)
        self.method_pages = {
            name: f"{self.folder}methods/{files[name]}.html" for name in evaluation.names(evaluation.entered)
        }
        self.tables = TableRenderer(
            release.glossary, self.styles, self.method_pages, self.category, self.folder, release.store.address
        )
        self.latex_files: set[str] = set()

    # What a category may add

    @cached_property
    def folder(self) -> str:
        """Of its pages, of its files under data/, and of its words under content/."""
        return f"{self.category.name}/"

    @property
    def front(self) -> str:
        return f"{self.folder}index.html"

    def front_notes(self) -> Iterable[Block]:
        """For right under its headline table."""
        return ()

    def front_blocks(self) -> Iterable[Block]:
        """For the end of its front page."""
        return ()

    def pages(self) -> Iterable[Page]:
        """Further pages. Each path starts with `folder`, and is a tab of one of `sections`."""
        return ()

    def sections(self) -> Iterable[MenuSection]:
        return ()

    def profiles(self) -> Iterable[Profile]:
        return ()

    def method_blocks(self, method: int) -> Iterable[Block]:
        """For the page of a method that has a score on a ranked chain."""
        return ()

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        """For the lines such as `[[example]]` in its measures.md."""
        return {}

    def chain_columns(self) -> Mapping[str, Floats]:
        """Further numbers for each chain, in chains.csv and the viewer."""
        return {}

    @property
    def view_measures(self) -> Sequence[str]:
        return [measure.name for measure in self.category.shown]

    def view_config(self) -> Mapping[str, object]:
        return {}

    def view_method(self, method: Predictions) -> Mapping[str, object]:
        return {}

    def view_tracks(self, chains: ChainRange) -> Iterable[ViewTrack]:
        """Called on several threads at once."""
        return ()

    # What its pages are made with

    @cached_property
    def own_pages(self) -> list[Page]:
        """Those of `pages`, made once: the menu lists them before they are written."""
        return list(self.pages())

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return self.evaluation.pairs(self.category.headline)

    @cached_property
    def duels(self) -> pd.DataFrame:
        """Each pair from both sides."""
        return from_both_sides(self.pairs)

    @cached_property
    def scores_path(self) -> str:
        if self.release.store.used:
            return index_path(self.csv("scores"))
        suffix = ".gz" if self.evaluation.scores.covered.sum() > _MOST_PLAIN_ROWS else ""
        return self.csv("scores") + suffix

    @property
    def subsets_path(self) -> str:
        is_long = self.release.store.used or self.scores_path.endswith(".gz")
        return self.csv("subsets") + (".gz" if is_long else "")

    def csv(self, name: str) -> str:
        return self.release.path_of(f"data/{self.folder}{name}.csv")

    def file_of(self, name: str) -> str:
        """A set's name, as it can stand in a path."""
        return file_names([name])[name]

    def set_page(self, ranking: Ranking) -> str:
        return f"{self.folder}sets/{self.file_of(ranking.name)}.html"

    def label(self, method: str) -> str:
        return self.styles[method].label

    def chains(self, count: float) -> str:
        """A number of ranked chains, in words."""
        return words.counted(count, self.evaluation.chain_noun)

    @property
    def predicted(self) -> str:
        """The verb for a prediction that counts in the headline."""
        return "predicted blind" if self.evaluation.is_blind else "predicted"

    @property
    def lacks(self) -> str:
        """And for one that is missing there."""
        return "has no blind prediction for" if self.evaluation.is_blind else "left out"

    def evaluation_of(self, ranking: Ranking) -> Evaluation:
        return next((one for one in self.evaluation.beside if ranking in one.rankings), self.evaluation)

    def chains_in(self, ranking: Ranking) -> str:
        """Such as: the 159 novel chains that all six predicted."""
        evaluation = self.evaluation_of(ranking)
        test_set, chains = evaluation.test_set, words.counted(ranking.size, evaluation.chain_noun)
        if test_set.given is not None:
            return f"the {chains} of {test_set.title or test_set.name}"
        return f"the {chains} that {words.all_of(len(ranking.names))} predicted {test_set.qualifier}".rstrip()

    def condition_of(self, ranking: Ranking) -> str:
        """Such as: buried below 25%. Empty for a measure that has no condition."""
        measure = ranking.measure
        if not measure.condition:
            return ""
        value = ranking.summary[measure.condition][0]
        return f"{self.release.glossary[measure.condition].heading.lower()} {value:g}{measure.unit}"

    def rows_of(self, ranking: Ranking) -> CellsByColumn:
        """By rank, and within a rank by the labels that the reader sees."""
        columns = ranking.columns
        keys = [
            (rank or 0, self.label(name).casefold())
            for rank, name in zip(columns["rank"], columns["method"], strict=True)
        ]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return {name: [cells[row] for row in order] for name, cells in columns.items()}

    def data(self, name: str, description: str, table: pd.DataFrame) -> str:
        """Publish a table as CSV, and give its path."""
        return self.release.data(self.folder + name, description, table)

    def table(
        self, name: str, caption: str, table: pd.DataFrame, show: str = "", grouped_by: str | None = None
    ) -> Table:
        """A table with its CSV. `show` names the columns for the page, if not all."""
        csv = self.data(name, words.first_sentence(caption), table)
        return Table(
            caption, columns_of(table), show.split() or list(table.columns), csv, grouped_by=grouped_by, whole=True
        )

    def plot(self, name: str, caption: str, figure: Figure, numbers: pd.DataFrame | str) -> Plot:
        """A figure with its numbers: a table, or the path of one already published."""
        csv = numbers if isinstance(numbers, str) else self.data(name, words.first_sentence(caption), numbers)
        if (total := max((trace.get("meta", 0) for trace in figure["data"]), default=0)) > MOST_POINTS:
            caption += f" An even sample of the {total:,} chains is drawn."
        return Plot(caption, figure, csv, f"{self.snapshot.name}-{self.folder}{name}".replace("/", "-"))

    def content(self, name: str, slots: Mapping[str, Sequence[Block]] | None = None) -> Iterator[Block]:
        return self.release.content(self.folder + name, slots)
