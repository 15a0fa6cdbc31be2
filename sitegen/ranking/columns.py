"""The columns of a ranked table and the rounding of its numbers, for `score`, `table` and the pages alike."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sitegen.ranking.measure import Measure
from sitegen.ranking.rankings import Ranking

UNDEFINED = "–"
SEEN = "seen_chains"


def spell(value: float, form: str) -> str:
    """A number, rounded once. Halves go away from zero, as they do by hand, and zero has no sign."""
    if math.isnan(value):
        return UNDEFINED
    text = format(value * (1 + 1e-12), form)
    return text if text.strip("+-0.") else text.lstrip("+-")


class Column(NamedTuple):
    name: str  # in summary.csv; NAME_interval stands for NAME_low and NAME_high
    heading: str  # _x is a subscript
    form: str = ""  # of its numbers; empty for text

    def cells(self, columns: Mapping[str, Sequence[Any]]) -> list[str]:
        if self.name.endswith("_interval"):
            low, high = (self._replace(name=self.name.replace("_interval", end)) for end in ("_low", "_high"))
            ends = zip(low.cells(columns), high.cells(columns), strict=True)
            return [start if start == UNDEFINED else f"{start} to {end}" for start, end in ends]
        if not self.form:
            return [UNDEFINED if cell != cell else str(cell) for cell in columns[self.name]]
        cells = [spell(value, self.form) for value in columns[self.name]]
        return [cell.replace(UNDEFINED, "unknown") for cell in cells] if self.name == SEEN else cells


def ranked_columns(ranking: Ranking, measures: Sequence[Measure]) -> list[Column]:
    """Those that a ranking shows. The first measure is the one that it is ranked by."""
    first, summary = measures[0], ranking.summary
    columns = [Column("rank", "Rank", ".0f")] if ranking.is_ranked else []
    columns.append(Column("method", "Method"))
    if summary["missing"].any():
        columns.append(Column("missing", "Missing", ",.0f"))
    if SEEN in summary:
        columns.append(Column(SEEN, "Seen", ",.0f"))
    columns += [Column(first.name, first.label, first.form), Column(f"{first.name}_se", "±\u00a0SE", first.form)]
    if max(summary.get("runs", [1])) > 1:
        if f"{first.name}_low" in summary:
            columns.append(Column(f"{first.name}_interval", "95% interval", first.form))
        columns += [Column("runs", "Runs", ".0f"), Column("run_sd", "SD over runs", first.form)]
    return columns + [Column(measure.name, measure.label, measure.form) for measure in measures[1:]]
