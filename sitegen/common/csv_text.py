"""Tables as CSV. NumPy spells the numbers, since `DataFrame.to_csv` alone would take longer than a whole build."""

import math
import re
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DECIMALS = 4
P_VALUE_COLUMNS = ("p", "p_holm")  # four decimals would turn most of them into 0
_PADDING = b"\xff"  # no part of any UTF-8 text
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_PLAIN = re.compile(r"[\w.#]*")  # as most ids and names are
_Cells = NDArray[np.uint8]  # a padded row of bytes for each cell


def to_csv(table: pd.DataFrame, *, header: bool = True) -> bytes:
    """Floats get four decimals, what is undefined is empty, and no text can pass for a formula."""
    heading = (",".join(_quoted(str(name)) for name in table.columns) + "\n").encode() if header else b""
    if table.empty:
        return heading
    fixed = [dtype.kind == "f" and name not in P_VALUE_COLUMNS for name, dtype in table.dtypes.items()]
    parts = []
    for is_fixed, run in groupby(range(len(fixed)), fixed.__getitem__):  # neighbouring floats are spelled at once
        columns = table.iloc[:, (numbers := list(run))[0] : numbers[-1] + 1]
        if is_fixed:
            parts.append(_fixed_point(columns.to_numpy(float, na_value=np.nan)))
        else:
            parts += [_cells(column) for _, column in columns.items()]
    cells = np.hstack(parts)
    cells[:, -1] = ord("\n")
    return heading + cells.tobytes().translate(None, _PADDING)


def rounded(value: float | None) -> float | None:
    """As a CSV file holds it; None if it is undefined."""
    return None if value is None or not math.isfinite(value) else round(float(value), DECIMALS)


def _quoted(text: str) -> str:
    if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        text = "'" + text  # or a spreadsheet would run it as a formula
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _padded(texts: list[str]) -> _Cells:
    encoded = [text.encode() for text in texts]
    width = max(map(len, encoded))
    return np.frombuffer(b"".join(text.rjust(width, _PADDING) for text in encoded), np.uint8).reshape(-1, width)


def _cells(column: "pd.Series[Any]") -> _Cells:
    """A column's cells, each with its comma."""
    codes, distinct = column.array.factorize()
    if column.dtype.kind == "f":
        texts = [f"{value:.4e}" for value in distinct]
    elif column.dtype.kind == "M":
        texts = list(np.datetime_as_string(np.asarray(distinct), "D"))
    elif column.dtype.kind in "biu":
        texts = [str(value).lower() for value in distinct.tolist()]
    else:
        texts = list(map(str, distinct.tolist()))
        if not _PLAIN.fullmatch("".join(texts)):
            texts = list(map(_quoted, texts))
    return _padded([text + "," for text in (*texts, "")]).take(np.asarray(codes), axis=0)


@cache
def _fractions() -> _Cells:
    """Each ending of a number, from ".0000," to ".9999,", and last the comma of an empty cell."""
    return _padded([*(f".{fraction:0{DECIMALS}}," for fraction in range(10**DECIMALS)), ","])


def _fixed_point(rows: NDArray[np.float64]) -> _Cells:
    """Each distinct whole part, with its sign, is spelled once, and the decimals are looked up."""
    values = rows.ravel()
    undefined = ~np.isfinite(values)
    units = np.rint(np.where(undefined, 0, values) * 10**DECIMALS).astype(np.int64)
    whole = np.abs(units) // 10**DECIMALS
    fraction = np.abs(units) - whole * 10**DECIMALS
    codes, distinct = pd.factorize(whole * 2 + (units < 0))
    codes[undefined] = fraction[undefined] = -1
    wholes = _padded([*(f"-{key >> 1}" if key & 1 else str(key >> 1) for key in distinct.tolist()), ""])
    cells = np.hstack([wholes.take(np.asarray(codes), axis=0), _fractions().take(fraction, axis=0)])
    return cells.reshape(len(rows), -1)
