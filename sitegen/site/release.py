"""What all the pages of one release share, and the data files that they ask for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sitegen.common import package
from sitegen.common.arrays import Integers
from sitegen.common.cache import key_of
from sitegen.common.csv_text import to_csv
from sitegen.figures.theme import method_styles
from sitegen.ranking.by_part import part_key
from sitegen.ranking.evaluation import Evaluation, Evaluations
from sitegen.site.blocks import Block, Html
from sitegen.site.citation import citation_of, title_of
from sitegen.site.columns import Glossary
from sitegen.site.markup import content_html, description_html, opening_paragraph
from sitegen.site.outputs import Output, gzipped
from sitegen.site.store import Layout, PartInputs
from sitegen.site.theme import Theme
from sitegen.snapshot.seal import digest_of

DISTRIBUTION = "eva-sitegen"
_LIBRARIES = "gemmi isal jinja2 latex2mathml markdown markupsafe msgspec nh3 numba numpy pandas plotly scipy"
_MOST_ROWS_UNSPLIT = 1000  # of a page's table of targets, which every release of a series may repeat
_ROWS_AT_ONCE = 10_000
_SLOT = re.compile(r"^\[\[(\w+)\]\]$", re.MULTILINE)


@cache
def installed_versions() -> Mapping[str, str]:
    """Of the packages that shape a release."""
    return {DISTRIBUTION: package.VERSION, **{name: version(name) for name in _LIBRARIES.split()}}


def recipe_of(theme: Theme) -> str:
    """A hash of the code, libraries, templates and content. With the same recipe, a snapshot gives the same pages."""
    return key_of(installed_versions(), replace(theme, title=None).pages_fingerprint)


@dataclass(frozen=True)
class Edition:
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
        reports: Mapping[str, Callable[["Release", Evaluation], Any]],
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
        self.styles = method_styles({method.name: method.label for method in methods})
        self.glossary = Glossary(theme, evaluations.categories)
        self.data_files: dict[str, DataFile] = {}
        self.outputs: list[Output] = []  # files that pages have asked for, and that are still to be written
        self._paths: dict[str, str] = {}  # where each data/NAME.csv went
        self._keys: dict[str, object] = {}
        self.reports = [reports[one.category.name](self, one) for one in evaluations.present]
        self.main = next(report for report in self.reports if report.evaluation is evaluations.main)

    def data(self, name: str, description: str, table: pd.DataFrame) -> str:
        """Publish a table as CSV, enter it in the data dictionary, and give its path."""
        nouns = {report.category.target for report in self.reports}
        ids = next((table[column] for column in table.columns if column in nouns), None)
        if ids is not None and len(table) > _MOST_ROWS_UNSPLIT:
            targets = self.evaluations.facts.index.get_indexer(pd.Index(ids))
            if (targets >= 0).all():
                return self.data_by_target(name, description, table, targets)
        return self.streamed_data(name, DataFile(description, list(table.columns)), lambda: [to_csv(table)])

    def streamed_data(
        self, name: str, about: DataFile, csv: Callable[[], Iterable[bytes]], *, is_long: bool = False
    ) -> str:
        """The same for a table that is made while it is written. A long one is gzipped."""
        path = self._paths[f"data/{name}.csv"] = f"data/{name}.csv.gz" if is_long else f"data/{name}.csv"
        self.data_files[path] = about
        self.outputs.append(Output(path, lambda: gzipped(csv()) if is_long else csv()))
        return path

    def data_by_target(self, name: str, description: str, table: pd.DataFrame, targets: Integers) -> str:
        """The same for a table that grows with a series. `targets` has the number of each row's target."""

        def rows(chosen: Integers) -> pd.DataFrame:
            return table[np.isin(targets, chosen)]

        def inputs(part: str, chosen: Integers) -> object:
            return list(map(str, table.dtypes)), pd.util.hash_pandas_object(rows(chosen), index=False).to_numpy()

        about = DataFile(description, list(table.columns))
        return self._publish(name, about, len(table), lambda chosen: [to_csv(rows(chosen))], inputs)

    def scores_data(self, name: str, description: str, rows: Callable[[Integers], pd.DataFrame], count: int) -> str:
        """The same for a table of about `count` scores, which is too large to hold: `rows` gives some targets'."""
        step = _ROWS_AT_ONCE // max(1, len(self.snapshot.methods))

        def csv(chosen: Integers) -> Iterator[bytes]:
            for start in range(0, max(1, len(chosen)), step):
                yield to_csv(rows(chosen[start : start + step]), header=not start)

        about = DataFile(description, list(rows(np.empty(0, np.int64)).columns))
        return self._publish(name, about, count, csv, lambda part, chosen: self.scores_key(part))

    def _publish(
        self, name: str, about: DataFile, count: int, csv: Callable[[Integers], Iterable[bytes]], inputs: PartInputs
    ) -> str:
        layout, (path, files) = self.layout, self.layout.table_paths(name, count)

        def make(part: str, targets: Integers) -> list[Output]:
            return [Output(files[part], lambda: gzipped(csv(targets)) if files[part].endswith(".gz") else csv(targets))]

        self.outputs += layout.for_each_part(make, lambda *part: (name, about.columns, inputs(*part)))
        self._paths[f"data/{name}.csv"] = path
        if path in files.values():
            self.data_files[path] = about
            return path
        rows = [(part, self.address(file), layout.stored[file]) for part, file in files.items()]
        index = pd.DataFrame(rows, columns=["date", "file", "sha256"])
        self.outputs.append(Output(path, to_csv(index)))
        description = f"{about.description} This lists its parts, from the release's folder."
        self.data_files[path] = DataFile(description, list(index.columns), files)
        self.data_files[files[max(files)]] = about._replace(description=f"The newest part of {path}.")
        return path

    def scores_key(self, part: str) -> object:
        """Changes whenever any of a part's scores may have."""
        if part not in self._keys:
            keys = [(part_key(one, part), one.scores.conditions) for one in self.evaluations.present]
            self._keys[part] = list(self.snapshot.methods), keys
        return self._keys[part]

    def take_outputs(self) -> list[Output]:
        outputs, self.outputs = self.outputs, []
        return outputs

    def path_of(self, path: str) -> str:
        """Where a table that was published as data/NAME.csv can be found."""
        return self._paths.get(path, path)

    def lists_week(self, end: str) -> bool:
        """Whether that week's page lists its targets. In a series, each release would otherwise repeat them all."""
        return len(self.layout.parts) == 1 or end == self.evaluations.calendar.ends[-1]

    def content(self, name: str, slots: Mapping[str, Sequence[Block]] | None = None) -> Iterator[Block]:
        """A content page, with computed blocks in place of its lines such as `[[example]]`."""
        for number, part in enumerate(_SLOT.split(self.theme.text(name))):
            if number % 2:
                yield from (slots or {}).get(part, ())
            elif part.strip():
                yield Html(content_html(part))
