"""A ranking as a table and as a plot, wherever it appears."""

from dataclasses import replace

from sitegen.figures.methods import dots_without_script, means_with_errors
from sitegen.ranking.blind_and_unseen import SEEN_CHAINS
from sitegen.ranking.category import Category
from sitegen.ranking.measure import Measure
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.ranks import WHY_UNRANKED
from sitegen.site import words
from sitegen.site.blocks import Plot, Table
from sitegen.site.outputs import Output
from sitegen.site.report import Report


def with_error(measures: list[Measure]) -> list[str]:
    """Their columns, with the standard error after the first."""
    first, *others = (measure.name for measure in measures)
    return [first, f"{first}_se", *others]


def ranked_table(report: Report, ranking: Ranking) -> Table:
    return with_latex(report, plain_table(report, ranking), ranking.name)


def plain_table(report: Report, ranking: Ranking, when: str = "") -> Table:
    """A ranking without LaTeX. `when` follows the words for its targets in the caption."""
    measure, shown = ranking.measure, report.category.shown
    columns = report.rows_of(ranking)
    caption = f"The {'methods' if len(ranking.names) > 1 else 'method'} on {report.chains_in(ranking)}{when}"
    if measure.condition:
        caption += f" ({report.condition_of(ranking)})"
    if not ranking.is_ranked:
        caption += f". {WHY_UNRANKED}"
    elif report.category.rank_rule == "gaps":
        delta = words.number(ranking.delta, measure.gap_form)
        caption += f". A new rank starts at each gap in {measure.plain} wider than ΔQ\u00a0=\u00a0{delta}."
    else:
        caption += f". A rank is 1 plus the number of methods that are better in {measure.plain} by the paired test."
    show = [*(["rank", "method"] if ranking.is_ranked else ["method"]), *with_error(shown)]
    if max(columns.get("runs", [1])) > 1:
        at = show.index(f"{measure.name}_se") + 1
        show[at:at] = [f"{measure.name}_interval", "runs", "run_sd"]
    if SEEN_CHAINS in columns:
        columns = {**columns, SEEN_CHAINS: ["unknown" if count != count else count for count in columns[SEEN_CHAINS]]}
        show.insert(show.index("method") + 1, SEEN_CHAINS)
    csv = report.csv(f"sets/{report.file_of(ranking.name)}")
    return Table(caption, columns, show, csv, grouped_by="rank", whole=True, ranking=ranking.name)


def with_latex(report: Report, table: Table, name: str) -> Table:
    """The table with its LaTeX, which `publish_latex` puts into the file of this name."""
    release = f"the {'' if report.release.edition.frozen else 'draft '}release {report.snapshot.name}"
    text = report.tables.as_latex(table, f"{report.category.title}. {table.caption} From {release}.")
    return replace(table, latex=f"data/{report.folder}latex/{report.file_of(name)}.tex", latex_text=text)


def publish_latex(report: Report, table: Table) -> None:
    assert table.latex
    report.release.outputs.append(Output(table.latex, table.latex_text.encode()))


def means_plot(report: Report, ranking: Ranking, name: str) -> Plot:
    caption = (
        f"Each method's mean {ranking.measure.plain} on the same {report.targets}. Bars reach one standard error "
        "to each side"
    )
    caption += "; horizontal lines part the ranks." if ranking.is_ranked else "."
    figure = means_with_errors(report.rows_of(ranking), report.styles, ranking.measure)
    plot = report.plot(name, caption, figure, report.csv(f"sets/{report.file_of(ranking.name)}"))
    labels = [report.label(method) for method in report.rows_of(ranking)["method"]]
    return replace(plot, preview=dots_without_script(figure, labels))


def key_to(category: Category) -> str:
    """The headline measure and its error explained, for a reader who meets the table for the first time."""
    measure = category.headline
    meaning = measure.explanation[:1].lower() + measure.explanation[1:]
    key = (
        f"The score is {measure.plain}: {meaning} {measure.better.title()}er is better. SE, its standard error, is "
        f"about how far the mean would move with other {category.targets}."
    )
    return f"{key} ΔQ is the typical SE; a smaller gap may be chance." if category.rank_rule == "gaps" else key
