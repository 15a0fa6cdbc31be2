"""The table for a paper: methods by test sets, with intervals, and a mark on each that none beats."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.common.arrays import Floats, ratio
from sitegen.common.csv_text import to_csv
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.messages import aligned_table
from sitegen.ranking.bootstrap import FEWEST_FOR_INTERVAL, intervals, median_interval
from sitegen.ranking.category import Category
from sitegen.ranking.columns import SEEN
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.scores import Scores
from sitegen.site import latex, verdicts, words
from sitegen.site.citation import one_line
from sitegen.site.cross_checks import CrossCheck

MEDIAN, POOLED = "_median", "_pooled"
_COLUMNS = ("set", "method", "measure", "chains", "runs", "value", "low", "high", "run_sd", "best", "missing", SEEN)
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$]")


@dataclass(frozen=True, eq=False)
class PaperTable:
    """Methods by test sets. `rows` has one for each set, method and measure."""

    rows: pd.DataFrame
    labels: Mapping[str, str]  # of the methods
    titles: Mapping[str, str]  # of the sets, with their sizes
    sizes: Mapping[str, int]
    measures: Mapping[str, Measure]
    notes: list[str]  # what was left out, and why
    category: Category
    caveats: list[str]  # what its numbers do not show; they end the caption

    def formatted(self, format: str = "table") -> str:
        """As `table`, `csv`, `markdown` or `latex`."""
        writers = {"table": self._text, "csv": self._csv, "markdown": self._markdown, "latex": self._latex}
        if format not in writers:
            raise SitegenError(f"The format {quoted(format)} is unknown.\nUse one of: {', '.join(writers)}.")
        return writers[format]()

    def __str__(self) -> str:
        return self.formatted()

    @cached_property
    def _columns(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(zip(self.rows["set"], self.rows["measure"], strict=True)))

    @cached_property
    def _conditions(self) -> list[str]:
        """Those in which the methods differ."""
        named = dict.fromkeys(measure.condition for measure in self.measures.values() if measure.condition)
        return [name for name in named if self.rows[name].nunique() > 1]

    def label(self, method: str, label: str = "") -> str:
        """With the conditions under which it was scored."""
        own = self.rows[self.rows["method"] == method]
        stated = [(name.replace("_", " "), value) for name in self._conditions for value in own[name].dropna().unique()]
        return (label or self.labels[method]) + "".join(f" ({name} {value:g})" for name, value in stated)

    @property
    def headings(self) -> list[str]:
        """Of the columns after the methods'."""
        return [f"{self.titles[name]}: {self.measures[measure].plain}" for name, measure in self._columns]

    def cells(self, bold: str) -> dict[str, list[str]]:
        """By method. `bold` wraps the values of the best."""
        found = {(row["method"], row["set"], row["measure"]): row for row in self.rows.to_dict("records")}
        methods = [name for name in self.labels if name in set(self.rows["method"])]
        return {name: [self._cell(found.get((name, *column)), bold) for column in self._columns] for name in methods}

    def _cell(self, row: Mapping[Any, Any] | None, bold: str) -> str:
        if row is None:
            return words.UNDEFINED
        form = self.measures[row["measure"]].form
        cell = words.number(row["value"], form)
        cell = bold.format(cell) if row["best"] else cell
        if row["runs"] > 1:
            cell += f" ± {words.number(row['run_sd'], form)}"
        if row["chains"] < self.sizes[row["set"]]:
            cell += f" on {words.counted(row['chains'], self.category.target)}"
        return cell if pd.isna(row["low"]) else f"{cell} ({words.interval(row['low'], row['high'], form)})"

    def caption(self, mark: str = "Bold marks") -> str:
        targets = self.category.targets
        has_medians = any(name.endswith(MEDIAN) for name in self.measures)
        has_pooled = any(measure.averaged == "pooled" for measure in self.measures.values())
        unless = ["marked as medians"] * has_medians + ["marked or defined as pooled over residues"] * has_pooled
        parts = [f"{self.category.title}. Values are means over {targets}"]
        parts[0] += f", unless {', or '.join(unless)}." if unless else "."
        has_runs = (self.rows["runs"] > 1).any()
        if self.rows["low"].notna().any():
            parts.append(f"In brackets is the 95% interval from resampling {targets}{' and runs' if has_runs else ''}.")
        if has_runs:
            parts.append("After ± is the SD over runs.")
        for name in self._conditions:
            labels = words.listed([one.plain for one in self.measures.values() if one.condition == name])
            parts.append(f"In {labels}, a method is compared only with those that share the setting beside its name.")
        if self.rows["best"].any():
            parts.append(f"{mark} each method that no other beats (paired t-test, Holm's correction, 0.05).")
            parts += ["The test compares means, in a median's column too."] if has_medians else []
        if not self.rows.groupby(["set", "measure"])["best"].any().all():
            parts.append(f"On fewer than {FEWEST_FOR_INTERVAL} distinct {targets}, methods are not tested.")
        return " ".join([*parts, *self.caveats])

    def _csv(self) -> str:
        return to_csv(self.rows).decode()

    def _text(self) -> str:
        """Set below set, since a terminal is narrow."""
        cells, tables = self.cells("{}*"), []
        for name in dict.fromkeys(self.rows["set"]):
            columns = {self.titles[name]: [self.label(method) for method in cells]}
            for number, (own, measure) in enumerate(self._columns):
                if own == name:
                    columns[self.measures[measure].plain] = [row[number] for row in cells.values()]
            tables.append(aligned_table(pd.DataFrame(columns)))
        return "\n\n".join([*tables, self.caption("* marks")]) + "\n"

    def _markdown(self) -> str:
        def plain(text: str) -> str:
            return _MARKDOWN_SIGNS.sub(r"\\\g<0>", one_line(text))

        rows = [["Method", *map(plain, self.headings)], [":--", *["--:"] * len(self._columns)]]
        rows += [[plain(self.label(name)), *cells] for name, cells in self.cells("**{}**").items()]
        return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{plain(self.caption())}\n"

    def _latex(self) -> str:
        sets, rules, start = [""], "", 2
        for name in dict.fromkeys(self.rows["set"]):
            width = sum(own == name for own, _ in self._columns)
            sets.append(rf"\multicolumn{{{width}}}{{c}}{{{latex.escaped(self.titles[name])}}}")
            rules += rf"\cmidrule(lr){{{start}-{start + width - 1}}}"
            start += width
        measures = ["Method", *(latex.heading(self.measures[measure].label) for _, measure in self._columns)]
        rows = [
            latex.row([latex.method_label(self.label(name), self.label(name, name)), *map(_latex_cell, cells)])
            for name, cells in self.cells("({})").items()
        ]
        head = [latex.row(sets), rules, latex.row(measures)]
        return latex.table(self.caption(), "l" + "c" * len(self._columns), head, rows)


def _latex_cell(cell: str) -> str:
    """The interval stands in small type below its value, which keeps four sets within a page's width."""
    value, _, interval = cell.partition(" (")
    value = re.sub(r"^\((.*?)\)", r"\\textbf{\1}", latex.escaped(value))
    if not interval:
        return value
    return rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{value}\\{{\scriptsize({latex.escaped(interval)}}}\end{{tabular}}"


def paper_table(evaluation: Evaluation, columns: Sequence[str] = ()) -> PaperTable:
    """On the named sets, each followed by its unseen targets. With no named set, the common subsets stand in."""
    category, measures = evaluation.category, _measures(evaluation, columns)
    named = [one for one in evaluation.others if one.selection.is_named and not one.selection.is_unseen]
    sets = [one for whole in named for one in (whole, whole.unseen) if one] or [evaluation, *evaluation.others]
    records, titles, sizes, caveats = [], {}, {}, []
    for one in sets:
        title = one.selection.title or f"Common {category.targets}"
        for ranking in one.leading:
            # A named set has the same targets for every cohort of methods, so it is one set here.
            name = one.selection.name if one.selection.is_named else ranking.name
            titles[name], sizes[name] = f"{title} ({words.counted(ranking.size, category.target)})", ranking.size
            for column, measure in measures.items():
                records += [(name, *row) for row in _rows(one, ranking, column, measure)]
            if sentences := " ".join(_caveats(one, ranking, measures)):
                caveats.append(f"{titles[name]}: {sentences}")
    rows = _as_table(records, evaluation, measures)
    if (rows["runs"] > 1).any() and rows["best"].any():
        old = "This snapshot was frozen under earlier rules, whose test ignores the spread of the runs."
        caveats.insert(0, "The test allows for the spread of the runs." if evaluation.entries.runs else old)
    caveats += dict.fromkeys(one.selection.description for one in sets if one.selection.is_unseen and one.headline)
    caveats += category.caveats(evaluation)
    untabled = [name for name in evaluation.snapshot.chains.sets if all(one.selection.name != name for one in sets)]
    notes = [f"No method predicts any {category.target} of {name}." for name in untabled]
    notes += dict.fromkeys(note for one in sets if not one.selection.is_unseen for note in verdicts.why_absent(one))
    if records:
        notes += [f"No method has a value of {name}." for name in measures if name not in set(rows["measure"])]
    return PaperTable(rows, evaluation.evaluations.labels, titles, sizes, measures, notes, category, caveats)


def _measures(evaluation: Evaluation, columns: Sequence[str]) -> dict[str, Measure]:
    """By column; by default the chief two. A mean is also offered as NAME_median, and some as NAME_pooled."""
    category, offered = evaluation.category, {}
    from_counts = category.pool(dict.fromkeys(category.counts, np.zeros(1))) if category.counts else {}
    for measure in category.measures:
        if measure.averaged == "mean" or measure.name in from_counts:
            offered[measure.name] = measure
        if measure.name + POOLED in evaluation.own_means:
            offered[measure.name + POOLED] = replace(measure, averaged="pooled", label=f"{measure.label} pooled")
        if measure.averaged == "mean":
            offered[measure.name + MEDIAN] = replace(measure, label=f"{measure.label} median")
    if unknown := [column for column in columns if column not in offered]:
        plain = ", ".join(name for name in offered if not name.endswith(MEDIAN))
        raise SitegenError(f"There is no measure {unknown[0]!r}. Choose from: {plain}. Add {MEDIAN} for a median.")
    return {name: offered[name] for name in columns or [one.name for one in category.brief[:2]]}


def _as_table(records: list[tuple[Any, ...]], evaluation: Evaluation, measures: Mapping[str, Measure]) -> pd.DataFrame:
    """A measure's condition, such as a threshold, gets a column of its own."""
    table = pd.DataFrame(records, columns=list(_COLUMNS))
    for condition in dict.fromkeys(measure.condition for measure in measures.values() if measure.condition):
        by_method = dict(zip(evaluation.scores.methods, evaluation.scores.conditions[condition], strict=True))
        applies = [measures[column].condition == condition for column in table["measure"]]
        table.insert(len(table.columns) - 2, condition, table["method"].map(by_method).where(np.array(applies, bool)))
    return table.astype({SEEN: "Int64"}) if evaluation.seen else table.drop(columns=SEEN)


def _over_residues(scores: Scores, name: str) -> Scores:
    """Scores in which this measure is pooled, by weighing each target with its residues."""
    residues = np.where(np.isnan(scores.values[name]), 0, scores.residues)
    counts = {"sum": np.nan_to_num(scores.values[name]) * residues, "residues": residues}

    def pool(totals: Mapping[str, Floats]) -> dict[str, Floats]:
        return {name: ratio(totals["sum"], totals["residues"])}

    return Scores(scores.chains, scores.methods, scores.residues, {name: scores.values[name]}, counts, pool)


def _rows(evaluation: Evaluation, ranking: Ranking, column: str, measure: Measure) -> Iterator[tuple[Any, ...]]:
    """One for each method that has a value, with the columns after the set's."""
    scores = _over_residues(evaluation.scores, measure.name) if column.endswith(POOLED) else evaluation.scores
    entries, estimates = replace(evaluation.entries, scores=scores), evaluation.estimates(ranking, measure)
    beats, ends = ranking.beats_by_test(entries, measure), intervals(scores, estimates)
    seen = ranking.summary.get(SEEN, np.full(len(estimates), np.nan))
    for row, (method, estimate) in enumerate(zip(ranking.subset.methods, estimates, strict=True)):
        values = scores.values[measure.name][[method, *estimate.runs]][:, ranking.targets]
        if column.endswith(MEDIAN):
            medians = pd.DataFrame(values).median(axis=1)
            figures = [medians[0], *median_interval(scores, estimate), medians[1:].std()]
        else:
            figures = [ranking.summary[column][row], *ends[row], estimate.spread_of_runs(scores)]
        if not np.isnan(figures[0]):
            defined = ranking.targets[~np.isnan(values[0])]
            tested = entries.observations(defined if measure.averaged == "mean" else ranking.targets)
            is_best = tested >= FEWEST_FOR_INTERVAL and not beats[:, row].any()
            counts = len(defined) if measure.sparse else ranking.size, len(estimate.runs)
            yield ranking.names[row], column, *counts, *figures, is_best, ranking.summary["missing"][row], seen[row]


def _caveats(evaluation: Evaluation, ranking: Ranking, measures: Mapping[str, Measure]) -> Iterator[str]:
    """What a set's methods have seen or left out, and where another ranking has other leaders."""
    labels, category = evaluation.evaluations.labels, evaluation.category
    for name, count in zip(ranking.names, ranking.summary.get(SEEN, ()), strict=False):
        if count > 0:
            targets = words.counted(ranking.size, category.target)
            yield f"{labels[name]} has seen {count:,.0f} of the {targets}, or their homologues, in training."
    yield from verdicts.left_out_by(evaluation, ranking, ranking.names)
    yield from verdicts.penalty(evaluation, ranking, "paired")
    yield from verdicts.copies_as_one(ranking)
    shows_headline = any(measure.name == category.headline.name for measure in measures.values())
    if shows_headline and ranking.is_ranked and not evaluation.selection.is_unseen:
        check = CrossCheck(evaluation, ranking, by_test=True)
        if disagreements := check.disagreements():
            best = words.listed([labels[name] for name in check.leaders])
            yield f"In {category.headline.plain}, {best} {'is' if len(check.leaders) == 1 else 'are'} unbeaten."
            yield from disagreements
