"""The figures of the findings and of the studies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sitegen.figures.methods import by_method, lines
from sitegen.figures.theme import (
    ACCENT,
    INK,
    MUTED,
    Figure,
    Style,
    Styles,
    axis,
    chain_points,
    diagonal,
    error_bars,
    figure,
    level,
    numbers,
    series,
    text,
)

Q3 = "Q<sub>3</sub> (%)"
GAIN = "Gain in Q<sub>3</sub> (points)"
LIMIT = 88  # structures of homologues agree in this percent of residues (Rost, Sander & Schneider 1994)
_LIMIT = f"{LIMIT}% limit"
_LOG_TICKS = [step * 10**power for power in range(6) for step in (1, 2, 5)]


def draws(table: pd.DataFrame, styles: Styles, span: Sequence[float]) -> Figure:
    data = lines(table, styles, "draw", "q3", "lines")
    return figure(data, axis("Draw"), axis(f"Mean {Q3}", range=list(span)), height=340)


def cherry_picking(table: pd.DataFrame, styles: Styles) -> Figure:
    submitted = axis("Chains submitted", autorange="reversed", tickvals=table["submitted"].unique().tolist())
    return figure(lines(table, styles, "submitted", "first_percent"), submitted, axis("Draws won (%)", range=[-3, 103]))


def extremes(table: pd.DataFrame) -> Figure:
    looks = [
        ("q3_best", Style("Best method", ACCENT), "triangle-up"),
        ("q3_mean", Style("Mean of the methods", INK), "circle"),
        ("q3_worst", Style("Worst method", MUTED), "triangle-down"),
    ]
    data = [
        chain_points(style, table["chain"], table["percentile"], table[column], symbol)
        for column, style, symbol in looks
    ]
    chains = axis("Chains, hardest first (%)", range=[-1, 101])
    return figure(data, chains, axis(Q3), shapes=[level(LIMIT, _LIMIT)], height=460)


def reliability(table: pd.DataFrame, styles: Styles) -> Figure:
    data = lines(table, styles, "residue_percent", "q3_pooled")
    for trace, (_, rows) in zip(data, by_method(table), strict=True):
        trace["text"] = rows["reliability"].astype(str).tolist()
        trace["hovertemplate"] = (
            trace["name"] + "<br>reliability ≥ %{text}: %{x:.0f}% of residues, %{y:.1f}% right<extra></extra>"
        )
    residues = axis("Residues at or above a reliability (%)", range=[0, 102])
    return figure(data, residues, axis(Q3), shapes=[level(LIMIT, _LIMIT, "end")], height=440)


def accuracy_against(table: pd.DataFrame, column: str, title: str, *, logarithmic: bool = False) -> Figure:
    shown = table.dropna(subset=column)
    points = chain_points(Style("Chains", ACCENT), shown["chain"], shown[column], shown["q3_mean"])
    scale = {"type": "log", "tickvals": _LOG_TICKS} if logarithmic else {}
    return figure([points], axis(title, **scale), axis(f"Mean {Q3}"), showlegend=False)


def by_family_size(table: pd.DataFrame, styles: Styles, value: str, order: Sequence[str], title: str) -> Figure:
    """A line for each method over ranges of family size; with bars, where the table has standard errors."""
    data = lines(table, styles, "group", value)
    if f"{value}_se" in table:
        for trace, (_, rows) in zip(data, by_method(table), strict=True):
            mean, error = rows[value], rows[f"{value}_se"]
            trace["error_y"] = error_bars(mean, mean - error, mean + error, trace["line"]["color"]) | {"thickness": 1}
    sizes = axis("Sequences in the family", type="category", categoryorder="array", categoryarray=list(order))
    return figure(data, sizes, axis(title))


def content(table: pd.DataFrame) -> Figure:
    data = [
        chain_points(style, table["chain"], table[f"{state}_percent"], table[f"predicted_{state}_percent"], symbol)
        for state, style, symbol in [
            ("helix", Style("Helix", "var(--helix)"), "circle"),
            ("strand", Style("Strand", "var(--strand)"), "square"),
        ]
    ]
    span = [-2, 102]
    observed, predicted = axis("Observed content (%)", range=span), axis("Predicted content (%)", range=span)
    return figure(data, observed, predicted, shapes=[diagonal(0, 100)], height=460)


def segment_lengths(table: pd.DataFrame, styles: Styles, kind: str) -> Figure:
    first = table[table["method"] == table["method"].iloc[0]]
    observed = series(Style("Observed", INK, "dot"), first["length"].tolist(), first["observed_segments"])
    data = [*lines(table, styles, "length", "predicted_segments", "lines"), observed]
    for trace in data:
        trace["hovertemplate"] = trace["hovertemplate"].replace(".1f", ",")
    return figure(data, axis("Length (residues)"), axis(kind.title(), rangemode="tozero"), height=340)


def segment_ends(table: pd.DataFrame, styles: Styles, kind: str) -> Figure:
    both = table.groupby(["method", "overshoot"], sort=False, as_index=False)[["end_percent"]].mean()
    data = lines(both, styles, "overshoot", "end_percent")
    return figure(data, axis("Residues past the observed end", dtick=1), axis(f"Ends of {kind} (%)"), height=340)


def gain_against_size(means: pd.DataFrame, fits: pd.DataFrame, styles: Styles) -> Figure:
    data, fitted_by_method = [], dict(by_method(fits))
    for name, rows in by_method(means):
        style = styles[name]
        bars = error_bars(rows["q3_gain"], rows["q3_gain_low"], rows["q3_gain_high"], style.colour) | {"thickness": 1}
        hover = text(style.label) + "<br>families of %{text}: %{y:+.1f}<extra></extra>"
        sizes, groups = numbers(rows["typical_size"]), rows["group"].tolist()
        data.append(series(style, sizes, rows["q3_gain"], "markers", error_y=bars, text=groups, hovertemplate=hover))
        if fit := fitted_by_method.get(name):
            ends = rows["typical_size"][[0, -1]]
            fitted = fit["intercept"] + fit["slope"] * np.log10(ends)
            data.append(series(style, numbers(ends), fitted, showlegend=False, hoverinfo="skip", hovertemplate=""))
    sizes_axis = axis("Sequences in the family", type="log", tickvals=_LOG_TICKS)
    return figure(data, sizes_axis, axis(GAIN), shapes=[level(0)], height=420)
