"""Each category's list of targets, and the one viewer. Their scripts draw them from `chain_data`."""

from functools import partial

import numpy as np

from sitegen.site import words
from sitegen.site.blocks import Page, Table, script_json
from sitegen.site.chain_data import ChainData, packed, score_lists
from sitegen.site.markup import label_html
from sitegen.site.outputs import Output
from sitegen.site.release import Release
from sitegen.site.report import Report

_ROWS = 100
_LISTED = ("chain", "residues", "released", "experiment", "resolution", "novel")


def listing(report: Report, data: ChainData) -> Page:
    """The targets that a category is about, the scored ones first."""
    evaluation, headline, targets = report.evaluation, report.category.headline.name, report.targets
    ranked = [{"name": evaluation.methods[number].name, "number": number} for number in evaluation.ranked]
    listed = [name for name in _LISTED if name in data.filled]
    about, scored = evaluation.about, evaluation.scorable.predictions.any(axis=0)
    headings = {f"{number}:{headline}": report.label(evaluation.methods[number].name) for number in evaluation.ranked}
    columns = dict.fromkeys([*listed, *headings], ())  # the script fills in the rows
    caption = (
        f"The {targets}, with each ranked method's score. Choose a heading to sort by it, or a {report.target} to "
        "see it."
    )
    table = Table(caption, columns, list(columns), report.csv("scores"), headings=headings, sortable=False)

    sets = {name: chains for name, chains in report.snapshot.chains.sets.items() if (chains & about).any()}
    seen = np.zeros(len(about), bool)
    for number in evaluation.seen.keys() & evaluation.ranked:
        seen |= evaluation.seen[number]
    filters = {"about": about, "scored": scored, "seen": seen} | {f"set/{name}": sets[name] for name in sets}
    arrays = {key: np.asarray(values, np.uint8) for key, values in filters.items()}
    flags = f"{report.category.name}-flags"
    report.release.outputs.append(Output(f"chains/{flags}.js", partial(packed, flags, None, arrays)))

    measures = [_measure(report, name) | {"data": file} for name, file in score_lists(report).items()]
    numeric = [name for name, column in data.table.items() if column.dtype.kind in "fi"]
    config = {"rows": _ROWS, "listed": listed, "numeric": numeric, "methods": ranked, "measures": measures}
    config |= {"flags": flags, "target": report.target}
    residues = words.counted(data.table["residues"][about].sum(), "observed residue")
    lead = f"{words.counted(about.sum(), report.target)}, with {residues}."
    if (about & ~scored).any():
        lead += f" The {(about & scored).sum():,} that have a score in {report.category.title.lower()} come first."
    context = {"config": script_json(config), "measures": measures, "sets": list(sets), "has_seen": seen.any()}
    return Page(f"{report.folder}chains.html", targets.capitalize(), [table], lead, "chains.html", context)


def viewer(release: Release, data: ChainData) -> Page:
    config = {
        "methodNames": list(release.snapshot.methods),
        "headings": {name: release.glossary[name].heading for name in data.filled if name in release.glossary},
        "blind": release.glossary["blind"].description,
        "categories": [
            {
                "name": report.category.name,
                "title": report.category.title,
                "target": report.target,
                "folder": report.folder,
                "view": report.view,
                "methods": [_method(report, number) for number in report.evaluation.entered],
                "measures": [_measure(report, name) for name in report.view_measures],
                **report.view_config(),
            }
            for report in release.reports
        ],
    }
    return Page("chain.html", "Viewer", template="chain.html", context={"config": script_json(config)})


def _method(report: Report, number: int) -> dict[str, object]:
    method, shows_one_run = report.evaluation.methods[number], report.view and number in report.evaluation.runs
    return {
        "name": method.name,
        "number": number,
        "label": report.label(method.name) + (" (mean scores, first run drawn)" if shows_one_run else ""),
        "colour": report.styles[method.name].colour,
        "page": report.method_pages[method.name],
        "ranked": method.about.ranked,
        **report.view_method(method),
    }


def _measure(report: Report, name: str) -> dict[str, object]:
    measure = report.category.by_name[name]
    return {
        "name": name,
        "label": str(label_html(measure.label)),
        "plain": measure.plain,
        "meaning": report.glossary[name].description,
        "decimals": measure.decimals,
        "sign": measure.sign,
    }
