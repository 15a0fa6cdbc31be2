"""The pages that check the EVA paper's findings against a release, and their overview."""

from collections.abc import Iterator

from sitegen.categories.secondary.findings import (
    LIMIT,
    classes,
    difficulty,
    kinds,
    open_problems,
    reliability,
    small_sets,
)
from sitegen.ranking.rankings import WHY_UNRANKED, Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Page, Text, needs
from sitegen.site.outputs import file_names
from sitegen.site.report import Report

_PAGES = (  # each one's file, tab, title and blocks
    ("small-sets", "Small sets", "What a small test set would conclude", small_sets.blocks),
    ("difficulty", "Easy and hard chains", "Easy and hard chains", difficulty.blocks),
    ("reliability", "Reliability", "Do methods know when they are right?", reliability.blocks),
    ("kinds", "Kinds of chain", "Accuracy by kind of chain", kinds.blocks),
    ("classes", "Class and content", "Structural class and content", classes.blocks),
    ("open-problems", "Open problems", "The paper's open problems", open_problems.blocks),
)


def pages(report: Report) -> list[Page]:
    headline = report.evaluation.headline
    no_subset = [needs("a common subset: ranked chains that the methods all predicted")]
    overview = [Heading("The ranking", "ranking"), *(_of_ranking(report, headline) if headline else no_subset)]
    others = []
    for name, tab, title, analyse in _PAGES:
        blocks = list(analyse(report, headline) if headline else no_subset)
        page = Page(f"{name}.html", title, blocks, menu=("Findings", tab))
        others.append(page)
        overview.append(Heading(tab, name))
        overview += [block for block in blocks if isinstance(block, Finding) or getattr(block, "look", "") == "needs"]
        if page.has_results:
            overview.append(Text("", (f"{tab}: tables and figures", page.path)))
    lead = "The findings of the EVA paper, beside what the data of this release say."
    if headline:
        lead += f" Unless stated, they come from {report.chains_in(headline)}."
        overview += report.content("secondary/eva-2001.md")
    title = "The paper's findings, checked"
    return [Page("findings.html", title, overview, lead, menu=("Findings", "Overview")), *others]


def _of_ranking(report: Report, headline: Ranking) -> Iterator[Block]:
    """The paper's claims that the ranked table itself answers."""
    name, q3 = headline.best_first[0]
    best = {measure: values[headline.names.index(name)] for measure, values in headline.summary.items()}
    label = report.label(name)
    yield Finding(
        "The best accuracy",
        f"The best methods got about 76% of residues right, 12 points short of the limit of {LIMIT}%.",
        f"The highest mean is {words.number(q3)}%, by {label}: {words.number(abs(LIMIT - q3))} points "
        f"{'short of' if q3 <= LIMIT else 'above'} the limit.",
    )
    ranks = headline.columns["rank"]
    yield Finding(
        "Telling methods apart",
        "99 chains put nine methods into three ranks, with seven in the first. It took 218 to part some of those.",
        f"{report.chains(headline.size)} put {words.counted(len(ranks), 'method')} into "
        f"{words.counted(max(ranks), 'rank')}, with {ranks.count(1)} in the first."
        if headline.is_ranked
        else WHY_UNRANKED,
    )
    yield Finding(
        "Strands",
        "The best methods predicted strands almost as well as helices.",
        f"{label} finds {words.percent(best['qe_obs'])} of strand residues and {words.percent(best['qh_obs'])} of "
        f"helix residues; the correlations are {words.number(best['c_e'], '.2f')} and "
        f"{words.number(best['c_h'], '.2f')}.",
    )
    sov = headline.summary["sov"]
    yield Finding(
        "Segments",
        "The three methods with the best Q3 also predicted segments much better than the next two.",
        f"Depending on the method, SOV is {words.span(sov.tolist())}%. It is highest for "
        f"{report.label(headline.names[int(sov.argmax())])}, "
        + ("which also has the highest Q3." if best["sov"] == sov.max() else f"though {label} has the highest Q3."),
    )
    if not report.settings.studies:
        yield needs("a study in snapshot.toml, to check that better alignments and larger databases raise accuracy")
        return
    name, file = next(iter(file_names(report.settings.studies).items()))
    claim = "The paper traced much of the progress to better alignments, and most of that to larger databases. See"
    yield Text(claim, (report.settings.studies[name].title or name, f"studies/{file}.html"))
