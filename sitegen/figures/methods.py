"""Figures with a row or a line for each method."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sitegen.common.arrays import Floats
from sitegen.figures import theme
from sitegen.figures.theme import ACCENT, GRID, MUTED, Figure, Style, Styles, axis, figure, numbers, series, text
from sitegen.ranking.measure import Measure

_LABEL_WIDTH = 25


def dots(
    styles: Sequence[Style], values: ArrayLike, low: ArrayLike, high: ArrayLike, title: str, ranks: ArrayLike = ()
) -> Figure:
    """A dot and a bar for each row; a line parts rows of different rank."""
    data = []
    for row, (style, value, below, above) in enumerate(zip(styles, *map(np.asarray, (values, low, high)), strict=True)):
        bar = theme.error_bars([value], [below], [above], style.colour)
        hover = text(style.label) + ": %{x:.3~g}<extra></extra>"
        data.append(series(style, numbers([value]), [row], "markers", size=11, error_x=bar, hovertemplate=hover))
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GRID, "width": 1.5}}
    partings = [line | {"y0": row + 0.5, "y1": row + 0.5} for row in np.flatnonzero(np.diff(ranks)).tolist()]
    labels = [text(style.label, _LABEL_WIDTH) for style in styles]
    rows = axis(tickvals=list(range(len(styles))), ticktext=labels, range=[len(styles) - 0.5, -0.5], showgrid=False)
    height = 80 + len(styles) * (20 + 12 * max(label.count("<br>") + 1 for label in labels))
    return figure(data, axis(title, showgrid=True), rows, height=height, showlegend=False, shapes=partings)


def by_method(table: pd.DataFrame) -> Iterator[tuple[str, dict[Hashable, NDArray[Any]]]]:
    """Each method's columns, in order of appearance. On small tables, `groupby` would cost more than the figure."""
    columns = {name: column.to_numpy() for name, column in table.items()}
    for method in dict.fromkeys(columns["method"]):
        rows = columns["method"] == method
        yield method, {name: values[rows] for name, values in columns.items()}


def lines(table: pd.DataFrame, styles: Styles, x: str, y: str, mode: str = "lines+markers") -> list[theme.Trace]:
    return [
        series(styles[name], numbers(rows[x]) if rows[x].dtype.kind in "fi" else rows[x].tolist(), rows[y], mode)
        for name, rows in by_method(table)
    ]


def accuracy_over_time(table: pd.DataFrame, styles: Styles, when: str, measure: Measure) -> Figure:
    """Each method's mean over time, with a band of one standard error."""
    # A method has NaN at the times that it lacks, so that its line breaks there.
    values, errors = (table.pivot(index=when, columns="method", values=measure.name + end) for end in ("", "_se"))
    times, bands, means = values.index.tolist(), [], []
    for name in table["method"].unique():
        style, mean, error = styles[name], values[name].to_numpy(), errors[name].to_numpy()
        means.append(series(style, times, mean, "lines+markers" if len(times) < 60 else "lines", size=4))
        fill = {"fill": "toself", "fillcolor": style.colour, "opacity": 0.15, "hoverinfo": "skip", "hovertemplate": ""}
        for start, stop in np.flatnonzero(np.diff(~np.isnan(error), prepend=False, append=False)).reshape(-1, 2):
            around = [*times[start:stop], *reversed(times[start:stop])]
            outline = np.concatenate([(mean + error)[start:stop], (mean - error)[start:stop][::-1]])
            bands.append(series(style, around, outline, "none", showlegend=False) | fill)
    return figure([*bands, *means], time_axis(times), axis(f"Mean {theme.axis_title(measure)}"), height=440)


def time_axis(times: Sequence[str]) -> dict[str, object]:
    ticks: dict[str, Any] = {"tickvals": list(times), "tickformat": "%-d %b %Y"} if len(times) < 6 else {}
    return axis(type="date", hoverformat="%-d %b %Y", **ticks)


def ranks_over_time(table: pd.DataFrame, styles: Styles, when: str) -> Figure:
    ranked = table.dropna(subset="rank")
    ranks = ranked.astype({"rank": float}).pivot(index=when, columns="method", values="rank")
    times, methods, data = ranks.index.tolist(), ranked["method"].unique(), []
    for number, name in enumerate(methods):
        apart = 0.5 * ((number + 0.5) / len(methods) - 0.5)  # or methods of one rank would hide each other
        hover = text(styles[name].label) + "<br>%{x}: rank %{y:.0f}<extra></extra>"
        data.append(series(styles[name], times, ranks[name] + apart, "lines+markers", size=4, hovertemplate=hover))
    last = int(ranked["rank"].max())
    return figure(data, time_axis(times), axis("Rank", range=[last + 0.5, 0.5], dtick=1 + last // 12, tick0=1))


def counts_over_time(table: pd.DataFrame, when: str, labels: dict[str, str], targets: str) -> Figure:
    times, looks = table[when].tolist(), [(MUTED, "solid"), (ACCENT, "solid"), (ACCENT, "dot")]
    data = [
        series(Style(label, *look), times, table[column], hovertemplate=label + "<br>%{x}: %{y:,}<extra></extra>")
        for (column, label), look in zip(labels.items(), looks, strict=False)
    ]
    return figure(data, time_axis(times), axis(targets.capitalize(), rangemode="tozero"), height=300)


def score_histogram(
    table: Mapping[str, Sequence[Any]], style: Style, measures: Sequence[Measure], edges: Floats, targets: str
) -> Figure:
    data = [
        {
            "type": "bar",
            "name": measure.plain,
            "x": numbers((edges[:-1] + edges[1:]) / 2),
            "y": numbers(table[f"{measure.name}_chains"]),
            "text": [f"{low:g}–{high:g}" for low, high in pairwise(edges)],
            "textposition": "none",
            "marker": {"color": colour, "line": {"color": outline, "width": 1}},
            "hovertemplate": f"{measure.plain} of %{{text}}: %{{y}} {targets}<extra></extra>",
        }
        for measure, (colour, outline) in zip(measures, [(style.colour, style.colour), (GRID, MUTED)], strict=False)
    ]
    title = theme.axis_title(measures[0]) if len(measures) == 1 else "Score (%)"
    scores = axis(title, range=numbers(edges[[0, -1]]))
    return figure(data, scores, axis(targets.capitalize()), height=300, showlegend=len(data) > 1)


def chain_against_chain(chains: Sequence[str], x: ArrayLike, y: ArrayLike, titles: tuple[str, str]) -> Figure:
    """Two values of each chain on one scale, with the diagonal."""
    both = np.concatenate([x, y])
    low, high = (float(np.floor(both.min())) - 2, float(np.ceil(both.max())) + 2) if len(both) else (0, 101)
    points = theme.chain_points(Style("Chains", ACCENT), chains, x, y)
    across, up = (axis(title, range=[low, high], showgrid=True) for title in titles)
    return figure([points], across, up, shapes=[theme.diagonal(low, high)], height=440, showlegend=False)
