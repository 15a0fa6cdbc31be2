"""The main tables, the data dictionary, and the page that offers every file."""

import shlex
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.common.csv_text import to_csv
from sitegen.site.blocks import Page
from sitegen.site.chain_data import ChainData
from sitegen.site.citation import title_of
from sitegen.site.release import DataFile, Release
from sitegen.site.report import Report

_ADDED_BY_COLLECT = ("nmr_disagreement", "collected")
_OWN_COLUMN = "A column of the snapshot's chains.tsv, as it stands there."


class Offer(NamedTuple):
    """A category's files on the download page, by their paths."""

    report: Report
    chief: dict[str, str]  # with a label for each
    others: list[str]


def publish_main_tables(release: Release, chain_data: ChainData) -> None:
    release.data_by_target("chains", "What is known of each chain.", chain_data.table, np.arange(len(chain_data.table)))
    for report in release.reports:
        evaluation, noun = report.evaluation, report.category.target
        count = int(evaluation.scores.covered.sum())
        for name, about in evaluation.tables.items():
            release.scores_data(report.folder + name, about, partial(evaluation.table, name), count)
        report.data("summary", "The rankings: one row for each common subset and method.", report.evaluation.summary)
        # Subsets change with each week, so a series cannot share them. They are gzipped wherever the scores are.
        about = f"The {report.category.targets} that make each subset."
        release.streamed_data(
            f"{report.folder}subsets",
            DataFile(about, ["set", noun]),
            partial(_members, report),
            is_long=not report.csv("scores").endswith("/scores.csv"),
        )


def _members(report: Report) -> Iterable[bytes]:
    ids = np.array(report.snapshot.chains.ids, object)
    yield f"set,{report.category.target}\n".encode()
    for evaluation in (report.evaluation, *report.evaluation.others):
        for ranking in evaluation.rankings:
            yield to_csv(pd.DataFrame({"set": ranking.name, "id": ids[ranking.targets]}), header=False)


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
    report: Report = next(owners, release.main)
    return report


def _offer(release: Release, report: Report) -> Offer:
    category = report.category
    labels = {"summary": "Rankings", "scores": f"Scores by {category.target}"}
    labels |= {name: name.replace("_", " ").capitalize() for name in category.further_tables}
    labels["subsets"] = f"The {category.targets} of each subset"
    chief = {report.csv(name): label for name, label in labels.items()}
    others = [path for path in release.data_files if path not in chief and _report_of(release, path) is report]
    return Offer(report, chief, sorted(others, key=lambda path: (path.count("/"), path)))


def _dictionary(release: Release) -> pd.DataFrame:
    own = set(release.snapshot.chains.own_columns) - {*_ADDED_BY_COLLECT, "length", "residues", "week"}
    rows = []
    for path, file in release.data_files.items():
        glossary, of_chains = _report_of(release, path).glossary, path.startswith(("data/chains.", "data/chains/"))
        for column in file.columns:
            is_own = column not in glossary or (of_chains and column in own)
            rows.append((path, column, _OWN_COLUMN if is_own else glossary[column].description))
    return pd.DataFrame(rows, columns=["file", "column", "meaning"])
