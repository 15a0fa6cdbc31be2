"""What all figures share. `var(--name)` is a colour of the style sheet, filled in by the browser for light or dark."""

import html
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sitegen.ranking.measure import Measure

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, MUTED, GRID, PAPER, ACCENT = (f"var(--{name})" for name in ("ink", "muted", "rule", "paper", "accent"))
MOST_POINTS = 2000  # a per-chain figure draws an even sample of more; WebGL would need script-src 'unsafe-eval'

# Okabe and Ito's colour-blind-safe set, without its yellow and black, then three of Paul Tol's and a grey.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#aa4499", "#999933", "#44aa99", "#888888")
_SYMBOLS = {"solid": "circle", "dash": "square", "dot": "diamond", "dashdot": "circle-open"}
_DASHES = tuple(_SYMBOLS)  # for when the colours run out


class Style(NamedTuple):
    """How a method looks, on every page."""

    label: str
    colour: str
    dash: str = "solid"
    method: str = ""  # its name


Styles = Mapping[str, Style]


def method_styles(labels: Mapping[str, str]) -> dict[str, Style]:
    """A style for each method, with colours in the order given."""
    return {
        name: Style(label, PALETTE[number % len(PALETTE)], _DASHES[number // len(PALETTE) % len(_DASHES)], name)
        for number, (name, label) in enumerate(labels.items())
    }


def text(words: str, width: int = 0) -> str:
    """A user's text for a label: plotly reads some HTML there, links included, and %{...} in hover texts."""
    lines = textwrap.wrap(words, width) if width else [words]
    return "<br>".join(html.escape(line, quote=False).replace("%{", "&#37;{") for line in lines)


def axis_title(measure: Measure) -> str:
    label = re.sub(r"_(\w+)", r"<sub>\1</sub>", text(measure.label))
    return f"{label} ({measure.unit})" if measure.unit else label


def numbers(values: ArrayLike) -> list[float | None]:
    return [None if value != value else value for value in np.round(np.asarray(values, float), 4).tolist()]


def axis(title: str = "", **options: object) -> dict[str, object]:
    plain = {
        "gridcolor": GRID,
        "linecolor": MUTED,
        "zeroline": False,
        "automargin": True,
        "ticklabelstandoff": 4,
        "fixedrange": True,
    }
    return {"title": {"text": title, "standoff": 10, "font": {"size": 13}}, **plain, **options}


def figure(data: Iterable[Trace], x: dict[str, object], y: dict[str, object], **layout: object) -> Figure:
    return {
        "data": list(data),
        "layout": {
            "height": 380,
            "margin": {"l": 10, "r": 16, "t": 16, "b": 10},
            "font": {"family": "system-ui, Helvetica, Arial, sans-serif", "size": 13, "color": INK},
            "paper_bgcolor": PAPER,
            "plot_bgcolor": PAPER,
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
            "dragmode": False,
            "xaxis": {"showline": True, "showgrid": False, **x},
            "yaxis": y,
            **layout,
        },
    }


def series(
    style: Style, x: Sequence[object], y: ArrayLike, mode: str = "lines", size: int = 6, **options: object
) -> Trace:
    return {
        "type": "scatter",
        "mode": mode,
        "name": text(style.label),
        "legendgroup": text(style.label),
        "x": list(x),
        "y": numbers(y),
        "line": {"color": style.colour, "dash": style.dash, "width": 2},
        "marker": {"color": style.colour, "size": size, "symbol": _SYMBOLS[style.dash]},
        "hovertemplate": text(style.label) + "<br>%{x}: %{y:.3~g}<extra></extra>",
        **options,
    }


def chain_points(style: Style, chains: ArrayLike, x: ArrayLike, y: ArrayLike, symbol: str = "circle") -> Trace:
    """A point for each chain, or for an even sample. Each leads to the viewer, with the style's method chosen."""
    ids, x, y = np.asarray(chains, object), np.asarray(x), np.asarray(y)
    total = len(ids)
    if total > MOST_POINTS:
        ids, x, y = (values[np.linspace(0, total - 1, MOST_POINTS).astype(int)] for values in (ids, x, y))
    return series(
        style,
        numbers(x),
        y,
        "markers",
        customdata=ids.tolist(),
        meta={"total": total, "method": style.method},
        text=[text(chain) for chain in ids],
        marker={"color": style.colour, "size": 7 if len(ids) < 500 else 4, "opacity": 0.7, "symbol": symbol},
        hovertemplate="<b>%{text}</b><br>%{x:.4~g}, %{y:.3~g}<extra></extra>",
    )


def error_bars(values: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> dict[str, object]:
    above, below = np.subtract(high, values), np.subtract(values, low)
    return {"array": numbers(above), "arrayminus": numbers(below), "color": colour, "thickness": 2, "width": 0}


def level(value: float, label: str = "", side: str = "start") -> dict[str, object]:
    """A dotted line across the plot."""
    note = {"text": label, "textposition": side, "yanchor": "bottom", "font": {"color": MUTED, "size": 12}}
    return _guide(xref="paper", x0=0, x1=1, y0=value, y1=value, label=note)


def diagonal(low: float, high: float) -> dict[str, object]:
    return _guide(x0=low, x1=high, y0=low, y1=high)


def _guide(**place: object) -> dict[str, object]:
    return {"type": "line", "layer": "below", "line": {"color": MUTED, "width": 1, "dash": "dot"}, **place}
