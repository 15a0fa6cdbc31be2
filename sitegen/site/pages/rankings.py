"""A ranking as a table and as a plot, wherever it appears."""

from collections.abc import Sequence

import numpy as np

from sitegen.figures.methods import dots
from sitegen.figures.theme import axis_title
from sitegen.ranking.category import Category
from sitegen.ranking.columns import ranked_columns
from sitegen.ranking.measure import Measure
from sitegen.ranking.rankings import Ranking
from sitegen.site.blocks import Plot, Table
from sitegen.site.report import Report
from sitegen.site.verdicts import condition_of, rank_rule


def with_error(measures: list[Measure]) -> list[str]:
    """Their columns, with the standard error after the first."""
    first, *others = (measure.name for measure in measures)
    return [first, f"{first}_se", *others]


def ranked_table(report: Report, ranking: Ranking, when: str = "", moves: Sequence[str] = ()) -> Table:
    """A ranking with its LaTeX. For a week's, `when` names the week, and `moves` says how each rank changed."""
    caption = f"The {'methods' if len(ranking.names) > 1 else 'method'} on {report.chains_in(ranking)}{when}"
    if ranking.measure.condition:
        caption += f" ({condition_of(ranking)})"
    caption += f". {rank_rule(report.evaluation, ranking)}"
    rows, shown = {**report.rows_of(ranking), "move": moves}, ranked_columns(ranking, report.category.shown)
    spelled = {one.name: [cell.replace("-", "−") for cell in one.cells(rows)] for one in shown if one.form}
    show = [column.name for column in shown]
    if moves:
        show.insert(show.index("method") + 1, "move")
    file = report.file_of(ranking.name)
    csv, tex = report.csv(f"sets/{file}"), f"data/{report.folder}latex/{file}.tex"
    table = Table(caption, rows, show, csv, tex, spelled=spelled, grouped_by="rank", whole=True, ranking=ranking.name)
    source = f"From the {'' if report.release.edition.frozen else 'draft '}release {report.snapshot.name}."
    return table._replace(latex_text=report.tables.as_latex(table, f"{report.category.title}. {caption} {source}"))


def means_plot(report: Report, ranking: Ranking, name: str) -> Plot:
    caption = (
        f"Each method's mean {ranking.measure.plain} on the same {report.targets}. Bars reach one standard error "
        "to each side"
    )
    caption += "; horizontal lines part the ranks." if ranking.is_ranked else "."
    rows, measure = report.rows_of(ranking), ranking.measure
    mean, error = np.array(rows[measure.name]), np.array(rows[f"{measure.name}_se"])
    styles, ranks = [report.styles[name] for name in rows["method"]], [rank or 0 for rank in rows["rank"]]
    figure = dots(styles, mean, mean - error, mean + error, f"Mean {axis_title(measure)}", ranks)
    return report.plot(name, caption, figure, report.csv(f"sets/{report.file_of(ranking.name)}"))


def key_to(category: Category) -> str:
    """The headline measure and its error explained, for a reader who meets the table for the first time."""
    measure = category.headline
    key = (
        f"The score is {measure.plain}. {measure.explanation} {measure.better.title()}er is better. SE, its standard "
        f"error, is about how far the mean would move with other {category.targets}."
    )
    return f"{key} ΔQ is the typical SE; a smaller gap may be chance." if category.rank_rule == "gaps" else key
