"""What `score` prints for a person: its tables, and the notes below them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sitegen.api.score_files import FileScores, SampleScores
from sitegen.common.messages import aligned_table
from sitegen.ranking.category import Category
from sitegen.ranking.columns import UNDEFINED, Column, ranked_columns
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure, plain_label
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.subsets import MOST_LACKING
from sitegen.site import verdicts


def scores_text(scores: FileScores, table: pd.DataFrame, shown: Sequence[Ranking]) -> Iterator[str]:
    """The rankings that are `shown`, with their notes; or else the table's own rows."""
    category = scores.evaluation.category
    if not shown:
        yield _rows_table(table, category)
    else:
        yield "\n\n".join(_ranked_table(scores, ranking) for ranking in shown)
        yield from notes_on(scores, shown)
        yield from _averages_table(scores.ranking, category)
    if isinstance(scores, SampleScores):
        forms = {"Samples": ".1f"} | dict.fromkeys(("First", "Average", "Best"), category.headline.form)
        yield f"\n{category.headline.plain} of each {category.target}'s samples, as a mean over the {category.targets}"
        yield aligned_table(scores.best_of_samples.rename(columns=str.title), forms)


def _ranked_table(scores: FileScores, ranking: Ranking) -> str:
    """With a title, where the rankings are on different selections."""
    category, evaluation = scores.evaluation.category, _evaluation_of(scores, ranking)
    columns = ranked_columns(ranking, _measures(category))
    columns = [column for column in columns if column.name != f"{ranking.measure.name}_se"]  # the interval follows
    columns.insert(2 if ranking.is_ranked else 1, Column("chains", category.targets.title(), ".0f"))
    has_title = evaluation is not scores.evaluation or scores.with_seen
    title = (evaluation.selection.title or f"All {category.targets}") + "\n" if has_title else ""
    return title + _text(ranking.columns, columns)


def _evaluation_of(scores: FileScores, ranking: Ranking) -> Evaluation:
    return scores.evaluation if ranking in scores.evaluation.rankings else scores.evaluations[-1].of(ranking)


def _measures(category: Category) -> list[Measure]:
    return [*category.shown, *(one for one in category.measures if one.sparse and one not in category.shown)]


def _rows_table(table: pd.DataFrame, category: Category) -> str:
    """Rows of scores.csv, with the measures that a ranked table shows; or those of a further table."""
    measures = [Column(one.name, one.label, one.form) for one in _measures(category) if one.name in table]
    columns = []
    for name in table.columns:
        if name in category.by_name:  # they all go where the first stands
            columns += measures
            measures = []
        else:
            heading = name.title() if name in (category.target, "method", "residues") else name
            columns.append(Column(name, heading, {"f": ".3f", "i": ".0f"}.get(table[name].dtype.kind, "")))
    cells = {str(name): column.astype(object).where(column.notna(), np.nan).tolist() for name, column in table.items()}
    return _text(cells, columns)


def _averages_table(ranking: Ranking, category: Category) -> Iterator[str]:
    """The headline with its interval, and each measure that papers report both per chain and pooled."""
    columns = [Column("method", "Method")]
    for measure in category.measures:
        name, is_twofold = measure.name, f"{measure.name}_pooled" in ranking.summary
        if is_twofold or measure is ranking.measure:
            heading = f"{measure.label} per {category.target}" if is_twofold else measure.label
            columns.append(Column(name, heading, measure.form))
        if measure is ranking.measure:
            columns += [Column(f"{name}_low", "95% from", measure.form), Column(f"{name}_high", "95% to", measure.form)]
        if is_twofold:
            columns.append(Column(f"{name}_pooled", f"{measure.label} pooled", measure.form))
    if ranking.table[[column.name for column in columns]].notna().any().sum() > 2:  # or it repeats the first table
        yield "\n" + _text(ranking.columns, columns)


def _text(table: Mapping[str, Sequence[Any]], columns: Sequence[Column]) -> str:
    """Numbers are aligned to the right, and a column that has no value at all is left out."""
    shown = {}
    for column in columns:
        cells = ["-" if cell == UNDEFINED else cell for cell in column.cells(table)]
        if set(cells) != {"-"}:
            heading = column.heading if column.heading == column.name else plain_label(column.heading)
            width = max(map(len, [heading, *cells])) if column.form else 0
            shown[heading.rjust(width)] = [cell.rjust(width) for cell in cells]
    return aligned_table(pd.DataFrame(shown))


def notes_on(scores: FileScores, shown: Sequence[Ranking]) -> Iterator[str]:
    """The verdict, how to read the ranks, and what is not in the tables."""
    # Where too few targets are unseen for ranks, the verdict is on all of them.
    ranked = [one for one in scores.evaluations if one.headline and one.headline.is_ranked]
    if ranked and len(ranked[0].headline_methods) > 1:
        yield verdicts.headline_verdict(ranked[0]).sentence
    names_by_rule = defaultdict(list)
    for ranking in shown:
        names_by_rule[verdicts.rank_rule(_evaluation_of(scores, ranking), ranking)].append(ranking.name)
    yield from (f"{', '.join(names)}: {rule}" if len(shown) > 1 else rule for rule, names in names_by_rule.items())
    evaluation, category = scores.evaluation, scores.evaluation.category
    if caveats := category.caveats(evaluation):
        yield " ".join(caveats)
    if evaluation.selection.is_unseen:
        yield evaluation.selection.description
    elif evaluation.unseen:
        remedy = f"Check that the training file holds no test {category.targets}."
        yield f"No {category.target} is unseen by all, so all are ranked. {remedy}"
    outside = [number for number in evaluation.ranked if number not in evaluation.headline_methods]
    if partial := evaluation.names([number for number in outside if evaluation.partial[number]]):
        lack = f"Each lacks over {MOST_LACKING}% of the {category.targets}."
        yield f"Partial, so not in the headline: {', '.join(partial)}. {lack}"
    yield from verdicts.why_absent(scores.evaluations[-1])
    if not evaluation.selection.is_named:
        if apart := int(evaluation.of_other_kind.sum()):
            yield f"{category.targets.title()} {category.ranks.others} ({apart:,}) are left out: see --per-chain."
        if copies := int((evaluation.copies & evaluation.predicted.any(axis=0)).sum()):
            yield f"Copies of other {category.targets} ({copies:,}) are left out: see --per-chain."
    if hidden := [ranking.size for ranking in evaluation.rankings if ranking not in shown]:
        yield f"Other subsets have up to {max(hidden):,} {category.targets}: see --all-subsets."
