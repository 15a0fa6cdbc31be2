"""The main tables, the data dictionary, and the page that offers every file."""

import shlex
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from sitegen.common.arrays import Integers
from sitegen.ranking.evaluation import Evaluation
from sitegen.site.blocks import Page
from sitegen.site.chain_data import ChainData
from sitegen.site.citation import title_of
from sitegen.site.outputs import csv_output
from sitegen.site.release import DataFile, Release
from sitegen.site.report import Report

_ROWS_AT_ONCE = 10_000
_ADDED_BY_COLLECT = ("nmr_disagreement", "collected")
_OWN_COLUMN = "A column of the snapshot's chains.tsv, as it stands there."


def publish_main_tables(release: Release, chain_data: ChainData) -> None:
    release.data("chains", "What is known of each chain.", chain_data.table, by_target=True)
    for report in release.reports:
        evaluation, rows = report.evaluation, int(report.evaluation.scores.covered.sum())
        for name, description in evaluation.tables.items():
            about = DataFile(description, list(evaluation.table(name, np.empty(0, np.int64)).columns))
            pieces = partial(_in_pieces, evaluation, name)
            release.data_in_parts(report.folder + name, about, rows, pieces, lambda part, _: release.part_keys[part])
        report.data("summary", "The rankings: one row for each common subset and method.", evaluation.summary)
        # Subsets change with each week, so a series cannot share them. They are gzipped wherever the scores are.
        path = report.csv("subsets") + ("" if report.csv("scores").endswith("/scores.csv") else ".gz")
        columns = ["set", report.category.target]
        release.data_files[path] = DataFile(f"The {report.category.targets} that make each subset.", columns)
        release.outputs.append(csv_output(path, partial(_members, evaluation, columns)))


def _in_pieces(evaluation: Evaluation, name: str, targets: Integers) -> Iterator[pd.DataFrame]:
    pieces = 1 + len(targets) * len(evaluation.methods) // _ROWS_AT_ONCE
    return (evaluation.table(name, piece) for piece in np.array_split(targets, pieces))


def _members(evaluation: Evaluation, columns: list[str]) -> Iterator[pd.DataFrame]:
    ids = np.array(evaluation.snapshot.chains.ids, object)
    yield pd.DataFrame(columns=columns)
    for ranking in (ranking for one in (evaluation, *evaluation.others) for ranking in one.rankings):
        yield pd.DataFrame({"set": ranking.name, "id": ids[ranking.targets]})


def page(release: Release) -> Page:
    snapshot, dictionary = release.snapshot, _dictionary(release)
    release.data("dictionary", "What each column of each file means.", dictionary)
    tables = {file: sha256 for file, sha256 in snapshot.checksums.items() if not file.endswith((".pdb.gz", ".cif.gz"))}
    address = release.citation.url if release.citation else ""
    source = release.layout.archive.rpartition("/")[2] or f"{snapshot.name}/raw"
    title = [] if release.title == title_of(snapshot.settings) else [release.title]
    context = {
        "offers": [_offer(release, report) for report in release.reports],
        "notices": {method.label: method.about.notices for method in snapshot.methods.values() if method.about.notices},
        "raw": tables,
        "coordinates": len(snapshot.checksums) - len(tables),
        "mirror": shlex.join(["sitegen", "mirror", address or "ADDRESS-OF-THIS-RELEASE", snapshot.name]),
        "rebuild": shlex.join(["sitegen", "build", source, "-o", "rebuilt", *(f"--title={text}" for text in title)]),
        "meanings": sorted(set(zip(dictionary["column"], dictionary["meaning"], strict=True))),
    }
    lead = "Every number on these pages can be recomputed from the files below."
    return Page("download.html", "Download", lead=lead, template="download.html", context=context)


def _report_of(release: Release, path: str) -> Report:
    """The category whose folder holds a data file. The shared files go with the main one."""
    owners = (one for one in release.reports if one.folder and path.startswith(f"data/{one.folder}"))
    return next(owners, release.main)


def _offer(release: Release, report: Report) -> dict[str, object]:
    """A category's chief files, each with a label, and its others."""
    category = report.category
    labels = {"summary": "Rankings", "scores": f"Scores by {category.target}"}
    labels |= {name: name.replace("_", " ").capitalize() for name in category.further_tables}
    labels["subsets"] = f"The {category.targets} of each subset"
    chief = {report.csv(name): label for name, label in labels.items()}
    others = [path for path in release.data_files if path not in chief and _report_of(release, path) is report]
    return {"report": report, "chief": chief, "others": sorted(others, key=lambda path: (path.count("/"), path))}


def _dictionary(release: Release) -> pd.DataFrame:
    own = set(release.snapshot.chains.own_columns) - {*_ADDED_BY_COLLECT, "length", "residues", "week"}
    rows = []
    for path, file in release.data_files.items():
        glossary, of_chains = _report_of(release, path).glossary, path.startswith(("data/chains.", "data/chains/"))
        for column in file.columns:
            is_own = column not in glossary or (of_chains and column in own)
            rows.append((path, column, _OWN_COLUMN if is_own else glossary[column].description))
    return pd.DataFrame(rows, columns=["file", "column", "meaning"])
