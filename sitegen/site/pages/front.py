"""The front page of the release and of each category, and a page for each common subset."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from sitegen.ranking.rankings import Ranking
from sitegen.ranking.subsets import MOST_LACKING
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Html, Page, Table, Text
from sitegen.site.markup import description_html, explaining
from sitegen.site.outputs import Output
from sitegen.site.pages.compare import pair_path
from sitegen.site.pages.rankings import key_to, means_plot, ranked_table, with_error
from sitegen.site.paper_table import paper_table
from sitegen.site.release import Release
from sitegen.site.report import Report
from sitegen.site.theme import CLOSING_TEXT
from sitegen.site.verdicts import condition_of, duel, headline_verdict, second_opinion, who_leads, why_absent

_QUESTION = "Which method should I use?"


def pages(report: Report) -> Iterator[Page]:
    """A category's front page and its subsets' pages. An only category's front page is the release's too."""
    release, verdict = report.release, headline_verdict(report.evaluation)
    parts = _headline, _paper_table, _how_sure, _other_methods, _test_sets, _subsets, _chains_apart
    blocks = [block for part in parts for block in part(report)]
    blocks += [*_linking_from(report.folder, report.front_blocks()), *_linking_from("", release.content(CLOSING_TEXT))]
    front = Page(report.front, report.category.title, blocks, verdict.sentence, "front.html", {"verdict": verdict})
    yield front
    if release.reports == [report]:
        yield front._replace(path="index.html")
    for evaluation in (report.evaluation, *report.evaluation.others):
        for ranking in evaluation.rankings:
            yield _subset_page(report, ranking)


def overview(release: Release) -> Iterator[Page]:
    """The pages about the whole release: its description and, with several categories, who leads in each."""
    what_this_is = Markup(release.theme.render("what-this-is.html").decode())
    blocks = [Html(description_html(release.settings.description)), Html(what_this_is)]
    yield Page("about.html", "About this release", blocks)
    if len(release.reports) > 1:
        leads = [(report, headline_verdict(report.evaluation), _short_table(report)) for report in release.reports]
        notes = [*_notes(release, release.reports), *release.content(CLOSING_TEXT)]
        summary = headline_verdict(release.main.evaluation).sentence
        yield Page("index.html", _QUESTION, notes, summary, "front.html", {"leads": leads})


def _short_table(report: Report) -> Table | None:
    """The headline table, up to its measure's error."""
    category, measure = report.category, report.category.headline
    if not report.evaluation.headline:
        return None
    table = ranked_table(report, report.evaluation.headline)
    caption = [f"{category.title} by {measure.plain}.", words.first_sentence(measure.explanation)]
    show = table.show[: table.show.index(f"{measure.name}_se") + 1]
    caption += [caveat for caveat in category.caveats(report.evaluation) if measure.plain in caveat]
    return table._replace(caption=" ".join(caption), show=show, latex=None, latex_text="")


def terms_of(release: Release, reports: Sequence[Report] = ()) -> str:
    """What the snapshot's description says of the words in the labels of these headlines' methods, or of all."""
    evaluations = [report.evaluation for report in reports or release.reports]
    labels = (release.styles[name].label for one in evaluations for name in one.names(one.headline_methods))
    return explaining(release.settings.description, labels)


def _notes(release: Release, reports: Sequence[Report]) -> Iterator[Block]:
    """The opening of the release's description, and what it says of the words in the methods' labels."""
    if release.notice:
        yield Html(Markup('<div class="notice">{}</div>').format(release.notice))
    if terms := terms_of(release, reports):
        yield Html(Markup('<div class="terms">{}</div>').format(description_html(terms)))
    yield Text("", ("More about this release", "about.html"))


def _linking_from(folder: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """A front page can stand at two addresses, so the links in its content must say where they start."""
    return (block._replace(folder=folder) if isinstance(block, Html) else block for block in blocks)


def _headline(report: Report) -> Iterator[Block]:
    evaluation = report.evaluation
    if evaluation.headline:
        yield (table := ranked_table(report, evaluation.headline))
        yield from report.caveats()
        yield means_plot(report, evaluation.headline, "means")
        counts = [report.glossary[name] for name in ("missing", "seen_chains") if name in table.show]
        key = [key_to(report.category), *(f"“{column.heading}”: {column.description}" for column in counts)]
        yield Text(" ".join(key), ("All the measures", f"{report.folder}measures.html"))
        if evaluation.selection.description:
            yield Html(description_html(evaluation.selection.description))
    yield from _notes(report.release, [report])


def _how_sure(report: Report) -> Iterator[Block]:
    evaluation, headline = report.evaluation, report.evaluation.headline
    if not headline or len(headline.names) == 1:
        yield Text(headline_verdict(evaluation).detail)
        return
    yield Heading("How sure is this?", "how-sure")
    yield Text(headline_verdict(evaluation).detail)
    if headline.is_ranked and report.category.rank_rule == "gaps":
        yield Text(second_opinion(evaluation, headline))
    if max(headline.summary.get("runs", [1])) > 1 and report.release.evaluations.rules == 1:
        yield Text("Ranks and tests take a method's runs as given, so other runs could change them.")
    (first, _), (second, _) = headline.best_first[:2]
    duels = evaluation.duels
    [pair] = duels[(duels["method"] == first) & (duels["opponent"] == second)].to_dict("records")
    text = f"Take the two best means. {duel(evaluation, pair)}"
    if pair["chains"] > headline.size:
        text += f" These two have more {report.targets} in common than the table has."
    yield Text(text, ("See them head to head", pair_path(report, first, second)))


def _other_methods(report: Report) -> Iterator[Block]:
    """The methods that the headline lacks: in further rankings, or else with the reason why they are in none."""
    evaluation, shown = report.evaluation, report.evaluation.leading
    for ranking in shown[1:]:
        yield from _further_ranking(report, ranking, "all-methods" if ranking is shown[1] else ranking.name)
    yield from map(Text, why_absent(evaluation))


def _further_ranking(report: Report, ranking: Ranking, anchor: str) -> Iterator[Block]:
    evaluation = report.evaluation
    added = [number for number in ranking.subset.methods if number not in evaluation.headline_methods]
    labels = {number: report.label(evaluation.methods[number].name) for number in added}
    everyone = len(ranking.names) == len(evaluation.ranked)
    title = "All methods" if everyone else f"With {words.listed(list(labels.values()))}"
    if evaluation.headline and condition_of(ranking) != condition_of(evaluation.headline):
        title = f"Scored with {condition_of(ranking)}"
    yield Heading(title, anchor)
    if partial := [label for number, label in labels.items() if evaluation.partial[number]]:
        fault = "lacking a blind prediction for" if evaluation.selection.is_blind else "leaving out"
        yield Text(
            f"Partial, for {fault} more than {MOST_LACKING}% of the {report.targets}: {words.listed(partial)}. A "
            f"partial method has no say in the headline, since it could pick the {report.targets} that suit it."
        )
    yield Text(who_leads(evaluation, ranking).sentence)
    yield ranked_table(report, ranking)


def _test_sets(report: Report) -> Iterator[Block]:
    """The verdicts on its other selections. Named sets have their values in the table by test set."""
    for evaluation in report.evaluation.others:
        selection = evaluation.selection
        yield Heading(selection.title or selection.name, f"set-{report.file_of(selection.name)}")
        yield Html(description_html(selection.description))
        for ranking in evaluation.leading:
            yield Text(who_leads(report.evaluation, ranking).sentence, ("The full ranking", report.set_page(ranking)))
            if ranking is evaluation.headline and not selection.is_named:
                yield ranked_table(report, ranking)
        yield from map(Text, why_absent(evaluation))


def _paper_table(report: Report) -> Iterator[Block]:
    """All named sets side by side, as `sitegen table` prints them."""
    if not any(other.selection.is_named and other.headline for other in report.evaluation.others):
        return
    paper = paper_table(report.evaluation)
    cells = paper.cells("<b>{}</b>")
    headings = {f"{number}:test_set": heading for number, heading in enumerate(paper.headings)}
    columns = dict(zip(headings, zip(*([*map(Markup, row)] for row in cells.values()), strict=True), strict=True))
    labels = list(map(paper.label, cells))  # they state the methods' settings, where those differ
    table = Table(
        f"The methods by test set. {paper.caption()}",
        {"method": list(cells), "label": labels, **columns},
        ["method" if labels == list(map(report.label, cells)) else "label", *headings],
        report.data("test_sets", "A row for each test set, method and measure.", paper.rows),
        latex=f"data/{report.folder}test_sets.tex",
        latex_text=paper.formatted("latex"),
        headings=headings,
        sortable=False,
    )
    report.release.outputs.append(Output(str(table.latex), table.latex_text.encode()))
    yield Heading("By test set", "test-sets")
    yield table


def _subsets(report: Report) -> Iterator[Block]:
    rankings, targets = report.evaluation.rankings, report.targets
    if not rankings:
        return
    headline = report.evaluation.headline
    rows = [(one.name, len(one.names), one.size, one.sigma, one.delta, one is headline) for one in rankings]
    table = pd.DataFrame(rows, columns=["set", "methods", "chains", "sigma", "delta_q", "headline"])
    if report.category.rank_rule != "gaps":
        table = table.drop(columns=["sigma", "delta_q"])
    yield Heading(f"Which {targets} are compared", "subsets")
    caption = (
        f"The common subsets. Methods are compared only on {targets} that all of them predicted, and fewer methods "
        "have more of those."
    )
    yield report.table("sets", caption, table)
    link = f"the {targets} of each subset", report.csv("subsets")
    yield Text(f"To check a mean, take the scores of just its {targets}:", link)


def _chains_apart(report: Report) -> Iterator[Block]:
    evaluation, kind, brief = report.evaluation, report.category.ranks, report.category.brief
    chains = np.flatnonzero(evaluation.of_other_kind)
    means = evaluation.means(evaluation.ranked, chains, brief)
    if means["chains"].any():
        yield Heading(f"{report.targets.capitalize()} {kind.others}", "homologues")
        caption = (
            f"Each method on those it predicted of the {words.counted(len(chains), report.target)} {kind.others}. "
            f"{kind.why_apart}, so they are reported apart and never ranked."
        )
        name = "homologues" if kind.novel else "novel"
        yield report.table(name, caption, means, " ".join(["method", "chains", *with_error(brief)]))


def _subset_page(report: Report, ranking: Ranking) -> Page:
    """A ranking with all its measures. Its CSV and LaTeX are published here, since every ranking has this page."""
    verdict, table, rows = who_leads(report.evaluation, ranking), ranked_table(report, ranking), report.rows_of(ranking)
    published = pd.DataFrame({**rows, "rank": pd.array(rows["rank"], "Int64")})
    published.insert(2, "label", [report.label(method) for method in rows["method"]])
    report.data(f"sets/{report.file_of(ranking.name)}", f"The ranking on {report.chains_in(ranking)}.", published)
    report.release.outputs.append(Output(str(table.latex), table.latex_text.encode()))

    headline = ranking.measure.name
    first = ["method", headline, f"{headline}_interval"]
    left_out = {"set", "chains", "rank", f"{headline}_low", f"{headline}_high", *table.show}
    others = [name for name in rows if name not in left_out and not pd.isna(np.array(rows[name])).all()]
    caption = f"The interval of {ranking.measure.plain}, and the other measures, on {report.chains_in(ranking)}."
    rest = Table(caption, rows, first + others, table.csv, grouped_by="rank", whole=True, ranking=ranking.name)
    blocks = [table, *report.caveats(), means_plot(report, ranking, ranking.name), Text(verdict.detail), rest]
    return Page(report.set_page(ranking), f"On {report.chains_in(ranking)}", blocks, verdict.sentence)
