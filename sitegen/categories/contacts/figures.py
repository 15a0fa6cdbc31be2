"""Figures of precision, from tables with a row for each method, range and length of list."""

from typing import Any

import numpy as np
import pandas as pd

from sitegen.categories.contacts.category import SEPARATIONS
from sitegen.categories.contacts.pairs import RANGES
from sitegen.figures.methods import by_method, lines
from sitegen.figures.theme import INK, MUTED, Figure, Style, Styles, axis, error_bars, figure, numbers, series, text

_LIMITS = {"precision_perfect": "Best possible", "precision_chance": "Chance"}
_HOVER = "<br>top %{x} L: %{y:.1f}%<extra></extra>"
_LENGTHS = axis(
    "Pairs taken from the top of the list",
    tickvals=[0.1, 0.2, 0.5, 1],
    ticktext=["L/10", "L/5", "L/2", "L"],
    range=[0.07, 1.02],
)

Stretch = list[tuple[float, float]]  # of a dotted line


def _figure(data: list[Any], x: dict[str, object], limits: dict[str, list[Stretch]]) -> Figure:
    """Each of the `limits` is labelled where it starts."""
    shapes, notes = [], []
    for label, stretches in limits.items():
        if drawn := [stretch for stretch in stretches if not np.isnan(stretch).any()]:
            path = "".join("M" + "L".join(f"{x:g},{y:.2f}" for x, y in stretch) for stretch in drawn)
            shapes.append({"type": "path", "path": path, "line": {"color": MUTED, "width": 1, "dash": "dot"}})
            place = {"x": drawn[0][0][0], "y": round(drawn[0][0][1], 2), "xanchor": "left", "yanchor": "bottom"}
            notes.append({"text": label, "showarrow": False, "font": {"color": MUTED, "size": 12}, **place})
    return figure(data, x, axis("Precision (%)", range=[0, 106], dtick=20), shapes=shapes, annotations=notes)


def against_length(table: pd.DataFrame, styles: Styles) -> Figure:
    """One range, with a line for each method."""
    data = [
        line | {"hovertemplate": line["name"] + _HOVER} for line in lines(table, styles, "list_length", "precision")
    ]
    first = table.drop_duplicates("list_length").set_index("list_length")
    limits: dict[str, Any] = {label: [list(first[column].items())] for column, label in _LIMITS.items()}
    return _figure(data, _LENGTHS, limits)


def one_method(table: pd.DataFrame, style: Style) -> Figure:
    """A line for each range."""
    data = []
    for name, colour, dash in zip(RANGES, (style.colour, INK, MUTED), ("solid", "dash", "dot"), strict=True):
        rows, label = table[table["range"] == name], f"{name.title()} range"
        x, y = numbers(rows["list_length"]), rows["precision"]
        data.append(series(Style(label, colour, dash), x, y, "lines+markers", hovertemplate=label + _HOVER))
    return _figure(data, _LENGTHS, {})


def ranges(table: pd.DataFrame, styles: Styles) -> Figure:
    """One length of list: a group of dots for each range."""
    methods = dict(by_method(table))
    shifts = np.linspace(-0.4, 0.4, len(methods) + 2)[1:-1]
    data = []
    for shift, (name, rows) in zip(shifts, methods.items(), strict=True):
        style, mean, error = styles[name], rows["precision"], rows["precision_se"]
        dots = series(style, numbers(np.arange(len(RANGES)) + shift), mean, "markers")
        dots["marker"]["size"] = 10
        bars = error_bars(mean, mean - error, mean + error, style.colour)
        data.append(dots | {"error_y": bars, "hovertemplate": text(style.label) + ": %{y:.1f}%<extra></extra>"})
    limits = {
        label: [[(at - 0.4, level), (at + 0.4, level)] for at, level in enumerate(table[column].iloc[: len(RANGES)])]
        for column, label in _LIMITS.items()
    }
    labels = [f"<b>{name.title()}</b><br>{SEPARATIONS[name]}" for name in RANGES]
    ticks = {"tickvals": list(range(len(RANGES))), "ticktext": labels, "tickangle": 0}
    return _figure(data, axis("Positions apart in the sequence", range=[-0.5, len(RANGES) - 0.5], **ticks), limits)
