"""What all the pages of one release share, and the data files that they ask for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from sitegen.common import package
from sitegen.common.arrays import Integers
from sitegen.common.cache import key_of
from sitegen.common.csv_text import to_csv
from sitegen.figures.theme import method_styles
from sitegen.ranking.by_part import part_key
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.evaluations import Evaluations
from sitegen.site.blocks import Block, Html
from sitegen.site.citation import citation_of, title_of
from sitegen.site.columns import Glossary
from sitegen.site.markup import content_html, description_html, opening_paragraph
from sitegen.site.outputs import Output, csv_output
from sitegen.site.store import PARTS_INDEX, Layout, PartInputs
from sitegen.site.theme import Theme
from sitegen.snapshot.seal import digest_of

if TYPE_CHECKING:
    from sitegen.site.report import Report

DISTRIBUTION = "eva-sitegen"
_LIBRARIES = "gemmi isal jinja2 latex2mathml markdown markupsafe msgspec nh3 numba numpy pandas plotly scipy"
_MOST_ROWS_UNSPLIT = 1000  # of a page's table of targets, which every release of a series may repeat
_SLOT = re.compile(r"^\[\[(\w+)\]\]$", re.MULTILINE)


@cache
def installed_versions() -> Mapping[str, str]:
    """Of the packages that shape a release."""
    return {DISTRIBUTION: package.VERSION, **{name: version(name) for name in _LIBRARIES.split()}}


def recipe_of(theme: Theme) -> str:
    """A hash of the code, libraries, templates and content. With the same recipe, a snapshot gives the same pages."""
    return key_of(installed_versions(), replace(theme, title=None).pages_fingerprint)


class Edition(NamedTuple):
    """What a release says of itself, beyond its snapshot's data."""

    digest: str
    frozen: bool
    versions: Mapping[str, str]


class DataFile(NamedTuple):
    description: str
    columns: Sequence[str]
    parts: Mapping[str, str] = {}  # if it lists a table's parts: their paths, by date


class Release:
    """`reports` has the `Report` class of each category, by its name."""

    def __init__(
        self,
        evaluations: Evaluations,
        reports: Mapping[str, Callable[["Release", Evaluation], "Report"]],
        theme: Theme,
        layout: Layout,
    ) -> None:
        self.evaluations, self.theme, self.layout, self.address = evaluations, theme, layout, layout.address
        self.snapshot, self.settings = evaluations.snapshot, evaluations.snapshot.settings
        self.edition = Edition(digest_of(self.snapshot.checksums), bool(self.snapshot.seal), installed_versions())
        self.title = theme.title or title_of(self.settings)
        self.citation = citation_of(self.settings, self.edition.digest) if self.edition.frozen else None
        self.notice = description_html(opening_paragraph(self.settings.description))
        # Category by category, so that the methods of one table get different colours.
        methods = [one.methods[number] for one in evaluations.present for number in one.entered]
        methods.sort(key=lambda method: not method.about.ranked)
        self.styles = method_styles({method.name: evaluations.labels[method.name] for method in methods})
        self.glossary = Glossary(theme, evaluations.categories)
        self.data_files: dict[str, DataFile] = {}
        self.outputs: list[Output] = []  # files that pages have asked for, and that are still to be written
        self.reports = [reports[one.category.name](self, one) for one in evaluations.present]
        self.main = next(report for report in self.reports if report.evaluation is evaluations.main)

    def data(self, name: str, description: str, table: pd.DataFrame, *, by_target: bool = False) -> str:
        """Publish a table as CSV, enter it in the data dictionary, and give its path.

        A long table of targets, or any that is `by_target`, is divided into the release's parts.
        """
        nouns = {"chain", *(report.category.target for report in self.reports)}
        noun = next((column for column in table.columns if column in nouns), None)
        if noun and (by_target or len(table) > _MOST_ROWS_UNSPLIT):
            targets = self.evaluations.facts.index.get_indexer(pd.Index(table[noun]))
            hashes = pd.util.hash_pandas_object(table, index=False).to_numpy()
            if (targets >= 0).all():
                return self.data_in_parts(
                    name,
                    DataFile(description, list(table.columns)),
                    len(table),
                    lambda chosen: [table[np.isin(targets, chosen)]],
                    lambda part, chosen: (list(map(str, table.dtypes)), hashes[np.isin(targets, chosen)]),
                )
        self.data_files[f"data/{name}.csv"] = DataFile(description, list(table.columns))
        self.outputs.append(csv_output(f"data/{name}.csv", lambda: [table]))
        return f"data/{name}.csv"

    def data_in_parts(
        self,
        name: str,
        about: DataFile,
        rows: int,
        pieces: Callable[[Integers], Iterable[pd.DataFrame]],
        inputs: PartInputs,
    ) -> str:
        """The same for a table that is made for some targets at a time. `inputs` gives all that a part depends on."""
        path, files = self.layout.table_paths(name, rows)
        self.outputs += self.layout.for_each_part(
            lambda part, targets: [csv_output(files[part], lambda: pieces(targets))],
            lambda part, targets: (name, about.columns, inputs(part, targets)),
        )
        self.data_files[path] = about
        if path not in files.values():
            listed = [(part, self.address(file), self.layout.stored[file]) for part, file in files.items()]
            index = pd.DataFrame(listed, columns=["date", "file", "sha256"])
            self.outputs.append(Output(path, to_csv(index)))
            description = f"{about.description} This lists its parts, from the release's folder."
            self.data_files[path] = DataFile(description, list(index.columns), files)
            self.data_files[files[max(files)]] = DataFile(f"The newest part of {path}.", about.columns)
        return path

    @cached_property
    def part_keys(self) -> dict[str, object]:
        """Each changes whenever any of that part's scores may have."""
        present, methods = self.evaluations.present, list(self.snapshot.methods)
        return {
            part: (methods, [(part_key(one, part), one.scores.conditions) for one in present])
            for part in self.snapshot.parts
        }

    def take_outputs(self) -> list[Output]:
        outputs, self.outputs = self.outputs, []
        return outputs

    def path_of(self, path: str) -> str:
        """Where a table that was published as data/NAME.csv can be found."""
        places = (path.removesuffix(".csv") + PARTS_INDEX, f"{path}.gz")
        return next((place for place in places if place in self.data_files), path)

    def content(self, name: str, slots: Mapping[str, Sequence[Block]] | None = None) -> Iterator[Block]:
        """A content page, with computed blocks in place of its lines such as `[[example]]`."""
        for number, part in enumerate(_SLOT.split(self.theme.text(name))):
            if number % 2:
                yield from (slots or {}).get(part, ())
            elif part.strip():
                yield Html(content_html(part))
