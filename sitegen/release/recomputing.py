"""Rendering a release again from its raw data, and comparing. This finds an edit whose checksums were written anew.

A release with the recipe of this sitegen must come out the same, byte for byte. Another version, or a site's own
templates, may word a page otherwise; then only the chief tables must agree, in the cells that both have.
"""

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from sitegen.categories import categories, evaluate, reports
from sitegen.common import package
from sitegen.common.cache import Cache
from sitegen.common.csv_text import DECIMALS, to_csv
from sitegen.common.errors import quoted
from sitegen.common.files import SHA256, Sums, gunzipped
from sitegen.common.parallel import in_threads
from sitegen.release.release_files import RawCopy, ReleaseFiles
from sitegen.release.sealed_results import other_results
from sitegen.site.entry import ENTRY_FILE, Entry, Index, as_json, entry_of
from sitegen.site.outputs import Output, with_checksum
from sitegen.site.release import DISTRIBUTION, Release, installed_versions, recipe_of
from sitegen.site.render import raw_outputs, render_release
from sitegen.site.site_index import TRENDS, render_top, top_assets
from sitegen.site.store import PARTS_INDEX, RAW, STORED_FILE, Layout, is_in_store
from sitegen.site.theme import Theme
from sitegen.snapshot.seal import SEAL_FILE, SEAL_FILES, read_sealed

_LAST_DIGIT = 1.1 * 10**-DECIMALS  # a value that lies on a half may be rounded either way
_TABLES = (".csv", ".csv.gz")
_SEAL = f"{RAW}/{SEAL_FILE}"
NOT_LISTED, _NOT_MADE = "it is not listed", "the raw data give no such file"


class Comparison(NamedTuple):
    """Of a release's files, or of those above the releases, with the same files made again."""

    differences: dict[str, str]  # by path, in words; empty for a file that came out the same
    must_agree: set[str]
    excuse: str  # why the others may differ


class Recomputer:
    """Releases of a series share most files, so each of those is fetched, scored and compared only once."""

    def __init__(self, scratch: Path) -> None:
        self._raw, self._theme = RawCopy(scratch), Theme()
        self._cache = Cache(scratch / "cache")  # only what this very run has computed
        self._recipe = recipe_of(self._theme)
        self._known: dict[tuple[str, str | None, str | None, bool], str] = {}  # differences, by path and both checksums

    def release(self, files: ReleaseFiles, entry: Entry) -> Comparison:
        """Raises InputError if the raw data cannot be read."""
        exact = entry.recipe == self._recipe
        raw = {f"{RAW}/{file}" for file in (*files.data(entry.name), *SEAL_FILES)}
        published = {path: checksum for path, checksum in files.sums.items() if path not in raw and path != STORED_FILE}
        snapshot = read_sealed(self._raw.of(files))
        evaluations = evaluate(snapshot, detailed=True, cache=self._cache)

        def was_compared(path: str, checksum: str) -> bool:
            return (path, checksum, published.get(path), exact) in self._known

        layout = Layout(snapshot, self._cache, was_compared, published_at=files.address)
        release = Release(evaluations, reports(), Theme(entry.title), layout)
        archive = (output for output in raw_outputs(snapshot, layout) if output.path == layout.archive)
        made = (one for one in chain(archive, render_release(release)) if one.path not in (ENTRY_FILE, STORED_FILE))
        found = self._differences(made, published, files.read, exact)
        if exact:
            own_assets = entry.theme != self._theme.fingerprint
            must_agree = {path for path in found if not (own_assets and path.startswith("assets/"))}
        elif not (snapshot.seal or entry.frozen):  # even its ranks may differ: a draft is ranked by today's rules
            return Comparison(found, set(), _other_recipe(entry))
        else:
            in_both = (path for path, difference in found.items() if difference not in (NOT_LISTED, _NOT_MADE))
            must_agree = {release.main.csv("summary"), *filter(_chief_tables(release).fullmatch, in_both)}
        ours = msgspec.structs.replace(entry_of(release), theme=entry.theme)
        found[ENTRY_FILE] = "" if as_json(entry) == as_json(ours) else "the raw data give another"
        sealed, figures = other_results(evaluations).partition(": ")[2], _other_cells(_figures(entry), _figures(ours))
        wrong = {path: difference for path, difference in ((_SEAL, sealed), (ENTRY_FILE, figures)) if difference}
        excuse = "it has assets of its own" if exact else _other_recipe(entry)
        return Comparison(found | wrong, must_agree | wrong.keys(), excuse)

    def top(self, index: Index, sums: Sums, read: Callable[[str], bytes]) -> Comparison:
        """The files above the releases, which `sums` lists. They follow from the index alone."""
        exact = index.recipe == self._recipe
        assets = top_assets(self._theme, uses_store=any(map(is_in_store, sums)))
        found = self._differences([*assets, *render_top(index, self._theme, categories().values())], sums, read, exact)
        if not exact:
            return Comparison(found, {TRENDS}, "another sitegen or other templates made the top page")
        pages = {path for path in found if not path.startswith("assets/") and not is_in_store(path)}
        return Comparison(found, pages, "the site has assets of its own")

    def _differences(
        self, made: Iterable[Output], sums: Sums, read: Callable[[str], bytes], exact: bool
    ) -> dict[str, str]:
        """For each file that is made or published, how the two differ, in words; empty if they do not."""

        def compare(ours: Output) -> tuple[str, str]:
            ours = with_checksum(ours)
            path, checksum = ours.path, ours.sha256
            if (key := (path, checksum, sums.get(path), exact)) not in self._known:
                if path not in sums:
                    self._known[key] = NOT_LISTED
                elif checksum == sums[path]:
                    self._known[key] = ""
                else:
                    self._known[key] = _difference(path, read(path), b"".join(ours.chunks()), exact)
            return path, self._known[key]

        return dict.fromkeys(sums, _NOT_MADE) | dict(in_threads(compare, made))


def _other_recipe(entry: Entry) -> str:
    if (version := entry.versions.get(DISTRIBUTION, "")) != package.VERSION:
        return f"sitegen {quoted(version)} rendered it"
    if entry.recipe and entry.versions != installed_versions():
        return "it was rendered with other libraries, which its requirements.txt lists"
    return "it was rendered with templates or content of its own, or by another commit of sitegen"


def _chief_tables(release: Release) -> re.Pattern[str]:
    """The paths of the tables that every version must compute alike, and of their parts."""
    shared = "summary", "subsets", "sets", "pairs"
    names = (report.folder + name for report in release.reports for name in (*shared, *report.evaluation.tables))
    return re.compile(rf"data/(?:{'|'.join(names)})(?:/[^/]+)?\.csv(?:\.gz)?")


def _figures(entry: Entry) -> bytes:
    """What no version may give otherwise in a release's entry, as a table."""
    facts = {"release": entry.name, "frozen": entry.frozen, "all_chains": entry.chains, "chains": entry.headline_chains}
    return to_csv(pd.DataFrame([row | facts for row in entry.headline] or [facts]))


def _difference(path: str, published: bytes, ours: bytes, exact: bool) -> str:
    with suppress(ValueError):
        published, ours = _unpacked(path, published), _unpacked(path, ours)
    if published == ours:
        return ""
    if path.endswith(_TABLES) and ((cells := _other_cells(published, ours)) or not exact):
        return cells
    lines = zip(published.splitlines(), ours.splitlines(), strict=False)
    first = next((number for number, (line, our_line) in enumerate(lines, 1) if line != our_line), None)
    return f"{f'line {first}' if first else 'its end'} is not what the raw data give"


def _unpacked(path: str, content: bytes) -> bytes:
    """Without what depends on gzip, which packs the same bytes otherwise on another kind of processor."""
    if path.endswith(PARTS_INDEX):
        return re.sub(rf",{SHA256}\n".encode(), b",\n", content)
    if block := re.fullmatch(rb'(sitegenData\("[^"]*",")([^"]*)"\);\n', content):  # of the viewer's data
        return block[1] + gunzipped(base64.b64decode(block[2], validate=True))
    return gunzipped(content) if path.endswith(".gz") else content


def _other_cells(published: bytes, ours: bytes) -> str:
    """The first difference between two tables, in words. Ours may have further columns, and further subsets."""
    try:
        theirs, true = (pd.read_csv(BytesIO(text), dtype=str, keep_default_na=False) for text in (published, ours))
    except ValueError:
        return "it is no table"
    if unknown := [name for name in theirs.columns if name not in true.columns]:
        return f"the raw data give no column {quoted(unknown[0])}"
    if "set" in theirs and len(theirs):
        is_headline = true["headline"] == "true" if "headline" in true else False
        true = true[true["set"].isin(theirs["set"]) | is_headline]
    if len(theirs) != len(true):
        return f"it has {len(theirs):,} rows, but the raw data give {len(true):,}"
    for name in theirs.columns:
        rows = np.flatnonzero(theirs[name].to_numpy() != true[name].to_numpy())
        cells, true_cells = (table[name].to_numpy()[rows] for table in (theirs, true))
        gaps = np.abs(pd.to_numeric(cells, errors="coerce") - pd.to_numeric(true_cells, errors="coerce"))
        for at in np.flatnonzero(~(gaps <= _LAST_DIGIT)):
            row = ", ".join(true.iloc[rows[at], :2])
            return f"{name} of {quoted(row, 80)} is {quoted(cells[at])}, but the raw data give {quoted(true_cells[at])}"
    return ""
