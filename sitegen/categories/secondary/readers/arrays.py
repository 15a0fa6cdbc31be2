"""Lists and arrays, one for each chain, as the cells of a table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.columns import Columns
from sitegen.categories.secondary.readers.headings import KNOWN, may_name_states, says_predicted
from sitegen.categories.secondary.readers.labels import ASK_FOR_ORDER
from sitegen.categories.secondary.states import state_order
from sitegen.common import limits
from sitegen.common.tables import column_name
from sitegen.importing.text_file import TextFile


def as_columns(source: TextFile, fields: Mapping[str, Sequence[Any]], lines: Sequence[int]) -> Columns:
    """Scores for each state become states and their reliability. Other tables of numbers are passed over."""
    if not lines or len(lines) > limits.CHAINS or len(fields) > limits.COLUMNS:
        raise source.fault(None, f"it must hold 1 to {limits.CHAINS:,} chains, with up to {limits.COLUMNS:,} fields.")
    named = {
        column_name(heading) for role, heading in source.options.columns.items() if role in ("observed", "predicted")
    }
    cells: dict[str, Sequence[str]] = {}
    reliability: Sequence[str] = ()
    for heading, items in fields.items():
        name = column_name(heading)
        if not any(map(_is_nested, items)):
            cells[name] = [_cell(item) for item in items]
        elif may_name_states(name) or name in named or name.endswith(("logits", "scores", "probs", "output")):
            pairs = [_from_scores(source, name, item, line) for item, line in zip(items, lines, strict=True)]
            cells[name], digits = zip(*pairs, strict=True)
            if says_predicted(name) or not any(map(says_predicted, map(column_name, fields))):
                reliability = digits if not reliability else ()
        elif source.options.role != "observed" and not re.search("coord|xyz|tertiary|pssm|embed", name):
            cells[name] = ["L" * _residues(item) for item in items]  # it may be scores, and so rivals a vague heading
    if reliability and cells.keys().isdisjoint(KNOWN["reliability"]):
        cells["reliability"] = reliability
    return Columns(source, lines, cells)


def _is_nested(item: Any) -> bool:
    if isinstance(item, np.ndarray):
        return item.ndim > 1
    return isinstance(item, list) and bool(item) and isinstance(item[0], list)


def _residues(item: Any) -> int:
    return max(len(item), len(item[0])) if _is_nested(item) and len(item) else 0


def _cell(item: Any) -> str:
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if isinstance(item, list):
        if item and all(isinstance(one, str) and len(one) == 1 for one in item):
            return "".join(item)
        return f"[{' '.join(map(str, item))}]" if len(item) == 1 else " ".join(map(str, item))
    return "" if item is None or isinstance(item, dict) else str(item)


def _from_scores(source: TextFile, name: str, item: Any, line: int) -> tuple[str, str]:
    if not source.options.choices.state_order:
        raise source.fault(None, f"its {name} has a score for each state, and does not name them.", ASK_FOR_ORDER)
    order = state_order(source.options.choices.state_order)
    try:
        scores: NDArray[np.float64] = np.asarray(item, np.float64)
        if scores.ndim != 2 or len(order) not in scores.shape or not scores.size or not np.isfinite(scores).all():
            raise ValueError
        if scores.shape[1] != len(order):
            scores = scores.T
    except (ValueError, TypeError, OverflowError):
        cause = f"its {name} does not have {len(order)} finite scores for each residue, as --states says."
        raise source.fault(line, cause, ASK_FOR_ORDER) from None
    real = [number for number, letter in enumerate(order) if letter != "?"]
    probabilities = values.as_probabilities(scores.T[real].clip(-1e9, 1e9))
    return values.likeliest(scores.T[real], order.replace("?", "")), values.reliability_of(
        values.in_three_states(probabilities, order.replace("?", ""))
    )
