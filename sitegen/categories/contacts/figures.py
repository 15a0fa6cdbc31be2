"""Figures of precision, from tables with a row for each method, range and length of list."""

import numpy as np
import pandas as pd

from sitegen.categories.contacts.category import SEPARATIONS
from sitegen.categories.contacts.pairs import RANGES
from sitegen.figures.methods import by_method, lines
from sitegen.figures.theme import INK, MUTED, Figure, Style, Styles, axis, error_bars, figure, numbers, series, text

_LIMITS = {"precision_perfect": "Best possible", "precision_chance": "Chance"}
_DOTTED = {"color": MUTED, "width": 1, "dash": "dot"}
_HOVER = "<br>top %{x} L: %{y:.1f}%<extra></extra>"


def _precision_axis() -> dict[str, object]:
    return axis("Precision (%)", range=[0, 106], dtick=20)


def _length_axis() -> dict[str, object]:
    ticks = {0.1: "L/10", 0.2: "L/5", 0.5: "L/2", 1: "L"}
    return axis(
        "Pairs taken from the top of the list", tickvals=list(ticks), ticktext=list(ticks.values()), range=[0.07, 1.02]
    )


def _note(words: str, x: float, y: float, side: str) -> dict[str, object]:
    font = {"color": MUTED, "size": 12}
    return {"text": words, "x": x, "y": y, "showarrow": False, "xanchor": side, "yanchor": "bottom", "font": font}


def against_length(table: pd.DataFrame, styles: Styles) -> Figure:
    """One range, with a line for each method."""
    data = [
        trace | {"hovertemplate": trace["name"] + _HOVER} for trace in lines(table, styles, "list_length", "precision")
    ]
    first = table.drop_duplicates("list_length").dropna(subset=list(_LIMITS))
    shapes, notes = [], []
    if len(first):
        for column, label in _LIMITS.items():
            points = "L".join(f"{x:g},{y:.2f}" for x, y in zip(first["list_length"], first[column], strict=True))
            shapes.append({"type": "path", "path": f"M{points}", "line": _DOTTED})
            notes.append(_note(label, 0.1, round(float(first[column].iloc[0]), 2), "left"))
    return figure(data, _length_axis(), _precision_axis(), shapes=shapes, annotations=notes)


def one_method(table: pd.DataFrame, style: Style) -> Figure:
    """A line for each range."""
    data = []
    for name, colour, dash in zip(RANGES, (style.colour, INK, MUTED), ("solid", "dash", "dot"), strict=True):
        rows, label = table[table["range"] == name], f"{name.title()} range"
        x, y = numbers(rows["list_length"]), rows["precision"]
        data.append(series(Style(label, colour, dash), x, y, "lines+markers", hovertemplate=label + _HOVER))
    return figure(data, _length_axis(), _precision_axis())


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
    shapes, notes = [], []
    for column, label in _LIMITS.items():
        for at, level in enumerate(numbers(table[column].iloc[: len(RANGES)])):
            if level is not None:
                shapes.append(
                    {"type": "line", "x0": at - 0.4, "x1": at + 0.4, "y0": level, "y1": level, "line": _DOTTED}
                )
                if at == 0:
                    notes.append(_note(label, -0.4, level, "left"))
    labels = [f"<b>{name.title()}</b><br>{SEPARATIONS[name]}" for name in RANGES]
    x = axis(
        "Positions apart in the sequence",
        tickvals=list(range(len(RANGES))),
        ticktext=labels,
        tickangle=0,
        range=[-0.5, len(RANGES) - 0.5],
    )
    return figure(data, x, _precision_axis(), shapes=shapes, annotations=notes)
