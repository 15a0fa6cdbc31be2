"""The list of methods, and a page for each."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from sitegen.common.cells import is_url
from sitegen.figures.methods import score_histogram
from sitegen.ranking import method_profiles
from sitegen.ranking.subsets import MOST_LACKING
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Link, Page, Table, Text, needs
from sitegen.site.html_tables import columns_of
from sitegen.site.markup import description_html
from sitegen.site.pages.compare import pairs_table
from sitegen.site.pages.rankings import with_error
from sitegen.site.report import Report
from sitegen.snapshot.model import FAILURES


def pages(report: Report) -> Iterator[Page]:
    evaluation, path = report.evaluation, f"{report.folder}methods.html"
    if not evaluation.entered:
        yield Page(path, "Methods", [needs("a method's predictions in the snapshot")])
        return
    overview = pd.concat([method_profiles.coverage(evaluation), evaluation.own_means.drop(columns="method")], axis=1)
    csv = report.data(
        "methods", f"What each method predicted, and its means on its own ranked {report.targets}.", overview
    )
    yield Page(path, "Methods", [_overview(report, overview, csv)])
    for number, row in zip(evaluation.entered, overview.to_dict("records"), strict=True):
        yield _method_page(report, number, row)


def _overview(report: Report, overview: pd.DataFrame, csv: str) -> Table:
    show = ["method", "predicted_chains", "ranked_percent", "blindness", "partial", "chains"]
    show += with_error(report.category.brief[:2])
    blindness = [_blindness(row).partition(":")[0].rstrip(".") for row in overview.to_dict("records")]
    overview = overview.assign(blindness=blindness).sort_values("ranked", ascending=False, kind="stable")
    caption = f"The methods. Means are over each one's own ranked {report.targets}, so they cannot be compared."
    if not overview["ranked"].all():
        show.insert(1, "ranked")
        caption += " Single runs, and the variants of a study, are not ranked."
    return Table(caption, columns_of(overview), show, csv, grouped_by="ranked")


def _blindness(row: Mapping[Any, Any]) -> str:
    blind, seen, total = row["blind_chains"], row["not_blind_chains"], row["predicted_chains"]
    if not blind and not seen:
        return "Not stated."
    if total in (blind, seen):
        return "Yes: it could not have seen these structures." if blind else "No: it may have seen these structures."
    parts = [(blind, "blind"), (seen, "not blind"), (total - blind - seen, "not stated")]
    return words.listed([f"{count:,} {kind}" for count, kind in parts if count]) + "."


def _seen(report: Report, number: int) -> str:
    if number not in report.evaluation.seen:
        return "Unknown: it named no training set."
    predicted = report.evaluation.predicted[number]
    seen = (predicted & report.evaluation.seen[number]).sum()
    return f"{seen:,} of its {words.counted(int(predicted.sum()), report.target)}, or their homologues."


def _predicted(report: Report, row: Mapping[Any, Any]) -> str:
    text = f"{row['chains']:,} of the {report.chains(report.evaluation.rankable.sum())} that count for ranks"
    others = row["predicted_chains"] - row["chains"]
    return f"{text}, and {words.counted(others, 'other')}." if others else f"{text}."


def _partial(report: Report, number: int) -> str:
    if not report.evaluation.partial[number]:
        return ""
    lacks = "has no blind prediction for" if report.evaluation.selection.is_blind else "left out"
    text = f"Yes: it {lacks} more than {MOST_LACKING}% of the ranked {report.targets}"
    if number in report.evaluation.headline_methods:
        return f"{text}. It is in the headline ranking all the same, since too few methods are complete."
    return f"{text}, too many to have a say in the headline."


def _method_page(report: Report, number: int, row: Mapping[Any, Any]) -> Page:
    name, evaluation = row["method"], report.evaluation
    about, style = report.snapshot.methods[name].about, report.styles[name]
    facts = {
        "Name in the data": name,
        "Runs": words.listed(evaluation.names(evaluation.runs.get(number, ())), 20),
        "A run of": about.runs_of,
        "Version": str(about.version),
        "Citation": about.citation,
        "Settings": ", ".join(f"{key} = {words.factor(value)}" for key, value in about.factors.items()),
        "Rank": "" if about.ranked else "Kept off the ranking.",
        "Predicted": _predicted(report, row),
        "Partial": _partial(report, number),
        "Failures": words.listed([f"{kind}: {row[kind]:,}" for kind in FAILURES if row[kind]]) or "None recorded.",
        "Blind": _blindness(row),
        "Seen in training": _seen(report, number),
    }
    lead, blocks = "", list(_standings(report, name))
    if row["chains"]:
        means = [
            f"{one.plain} {words.with_unit(words.number(row[one.name], one.form), one)}"
            for one in report.category.brief[:2]
        ]
        lead = f"Mean {words.listed(means)}, on its own {report.chains(row['chains'])}."
        blocks += _results(report, number)
    else:
        blocks.append(needs(f"a prediction for at least one ranked {report.target}"))
    for other in report.release.reports:
        if other is not report and name in other.method_pages:
            blocks.append(Text("It also predicts", (other.category.title.lower(), other.method_pages[name])))
    context = {
        "description": description_html(about.description),
        "facts": {term: fact for term, fact in facts.items() if fact},
        "notices": about.notices,
        "url": about.url,
        "url_is_link": is_url(about.url),
    }
    return Page(report.method_pages[name], style.label, blocks, lead, "method.html", context)


def _standings(report: Report, name: str) -> Iterator[Block]:
    """A method's row in each ranking that the front page shows."""
    evaluations = report.evaluation, *report.evaluation.others
    rankings = [ranking for one in evaluations for ranking in one.leading if name in ranking.names]
    if not rankings:
        return
    columns: dict[str, list[Any]] = {
        "ranking": [Link(f"On {report.chains_in(one)}", report.set_page(one)) for one in rankings],
        "methods": [len(one.names) for one in rankings],
    }
    for column in ("rank", *with_error(report.category.brief)):
        columns[column] = [one.columns[column][one.columns["method"].index(name)] for one in rankings]
    yield Heading("In each ranking", "rankings")
    yield Table("Its rank and its means, set by set.", columns, list(columns), report.csv("summary"))


def _results(report: Report, number: int) -> Iterator[Block]:
    evaluation, target, targets = report.evaluation, report.target, report.targets
    name, headline = evaluation.methods[number].name, report.category.headline
    yield Heading(f"From {target} to {target}", "spread")
    caption = f"Ranked {targets} by their score."
    spread = report.method_table("distributions", caption, partial(method_profiles.distributions, evaluation), number)
    measures, edges = method_profiles.on_one_scale(evaluation)
    caption = (
        f"{targets.capitalize()} by their {words.listed([measure.plain for measure in measures])}. The wider the "
        f"spread, the less a mean says of one {target}."
    )
    histogram = score_histogram(spread.columns, report.styles[name], measures, edges, targets)
    yield report.plot("distribution", caption, histogram, report.csv("methods/distributions"))
    caption = f"The best and worst {targets} by {headline.plain}."
    extremes = report.method_table("extremes", caption, partial(method_profiles.best_and_worst, evaluation), number)
    yield extremes._replace(grouped_by="among")
    yield from report.method_blocks(number)
    duels = evaluation.duels[evaluation.duels["method"] == name].sort_values("difference", kind="stable")
    if duels["chains"].any():
        yield Heading("Against the others", "head-to-head")
        caption = f"Its {headline.plain} minus each other method's, on the {targets} that both {report.predicted}."
        yield pairs_table(report, caption, duels, ["opponent"])
