"""Numbers, dates and lists as sentences and cells spell them."""

import math
from collections.abc import Sequence
from datetime import date

from sitegen.common.messages import counted as counted
from sitegen.ranking.columns import UNDEFINED as UNDEFINED
from sitegen.ranking.columns import spell
from sitegen.ranking.measure import Measure

TEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "|": r"\textbar{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def number(value: float, form: str = ".1f") -> str:
    """A number as the ranked tables round it, with a true minus sign."""
    return spell(value, form).replace("-", "−")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value, ".3f")


def p_phrase(value: float) -> str:
    return f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}"


def interval(low: float, high: float, form: str = "+.1f") -> str:
    return UNDEFINED if math.isnan(low) else f"{number(low, form)} to {number(high, form)}"


def span(values: Sequence[float], form: str = ".1f") -> str:
    """From the least to the greatest of those that are defined. "A to B" is kept for intervals."""
    defined = [value for value in values if not math.isnan(value)]
    low, high = (number(pick(defined, default=math.nan), form) for pick in (min, max))
    return low if low == high else f"between {low} and {high}"


def percent(value: float) -> str:
    """Whole percents, but never 0% or 100% for what only comes near."""
    if math.isnan(value):
        return UNDEFINED
    if 0 < value < 0.5:
        return "under 1%"
    return "over 99%" if 99.5 <= value < 100 else f"{number(value, '.0f')}%"


def with_unit(spelled: str, measure: Measure) -> str:
    return spelled + measure.unit if measure.unit in ("%", "") else f"{spelled}\u00a0{measure.unit}"


def gap(difference: float, measure: Measure) -> str:
    """The size of a difference between two means."""
    spelled = number(abs(difference), measure.gap_form)
    return f"{spelled} points" if measure.unit == "%" else with_unit(spelled, measure)


def first_sentence(caption: str) -> str:
    return caption.partition(". ")[0].removesuffix(".") + "."


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def all_of(count: int) -> str:
    """Both, all three, all 12."""
    small = ("it", "both", "all three", "all four", "all five", "all six", "all seven", "all eight", "all nine")
    return small[count - 1] if count <= len(small) else f"all {count}"


def long_date(day: date | str) -> str:
    """In English whatever the locale."""
    day = date.fromisoformat(day) if isinstance(day, str) else day
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def factor(value: str | float | bool) -> str:
    """A study's setting."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
