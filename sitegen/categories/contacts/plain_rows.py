"""Rows of plain decimals, compiled. Parsing is most of the work of scoring, and NumPy takes several times as long."""

import numpy as np

from sitegen.common.arrays import Codes, Floats
from sitegen.common.compiling import compiled

_NEWLINE, _POINT, _ZERO = b"\n.0"
_POWERS = 10.0 ** np.arange(16)  # up to 15 digits, one division is exact


@compiled(leaf=True)
def fill_columns(text: Codes, separator: int, columns: Floats) -> bool:
    """Whether the text is just these rows of unsigned decimals. It must hold a line break for each row."""
    at = np.uint64(0)
    for row in range(columns.shape[1]):
        for column in range(len(columns)):
            number, digits, before_point = 0, 0, -1
            while _ZERO <= text[at] <= _ZERO + 9 or (text[at] == _POINT and before_point < 0):
                if text[at] == _POINT:
                    before_point = digits
                else:
                    number, digits = number * 10 + int(text[at]) - _ZERO, digits + 1
                at += np.uint64(1)
            if not 0 < digits < len(_POWERS) or text[at] != (separator if column + 1 < len(columns) else _NEWLINE):
                return False
            columns[column, row] = number if before_point < 0 else number / _POWERS[digits - before_point]
            at += np.uint64(1)
    return bool(at == len(text))
