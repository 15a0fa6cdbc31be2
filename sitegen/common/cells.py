"""Dates, numbers, names and yes or no, as people type them. Each `parse_` raises ValueError with what is expected."""

import re
from collections.abc import Iterable
from datetime import date, datetime

from sitegen.common.errors import SitegenError, quoted

MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"})
_YES = frozenset({"true", "yes", "y", "t", "1", "1.0", "1,0", "wahr", "vrai"})
_NO = frozenset({"false", "no", "n", "f", "0", "0.0", "0,0", "falsch", "faux"})
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_COUNT = re.compile(r"([0-9]{1,9}|[1-9][0-9]{0,2}(?:[,' \u00a0\u202f][0-9]{3}){1,2})(?:[.,]00?)?")
_TIME = re.compile(r"[T ]\s*[0-9]{1,2}:[0-9]{2}.*")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=[0-9])(st|nd|rd|th)\b", re.IGNORECASE)
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

Names = str | Iterable[str] | None


def parse_flag(text: str) -> bool:
    if text.lower() not in _YES | _NO:
        raise ValueError("Write true or false.")
    return text.lower() in _YES


def parse_number(text: str) -> float:
    plain = text.replace(",", ".").replace("−", "-")
    if not _NUMBER.fullmatch(plain):
        raise ValueError("Write a number such as 1.85, with no unit.")
    return float(plain)


def parse_count(text: str) -> int:
    if not (match := _COUNT.fullmatch(text)):
        raise ValueError("Write a whole number such as 1200, with no separators.")
    return int(re.sub(r"[^0-9]", "", match[1]))


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Whether a column's dates such as 03/04/2001 start with the day; None where none of them shows it."""
    matches = [match for text in texts if (match := _YEAR_LAST.fullmatch(_TIME.sub("", text)))]
    day_first = any(int(match[1]) > 12 for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    if day_first != month_first:
        return day_first
    dotted = not day_first and all(match[2] == "." for match in matches)  # no country writes month.day.year
    return True if dotted else None


def parse_date(text: str, day_first: bool | None = None) -> date:
    text = _TIME.sub("", text[:60])
    if match := _YEAR_LAST.fullmatch(text):
        if day_first is None and int(match[1]) != int(match[3]):
            raise ValueError("It is unclear which is the day and which the month. Write it as YYYY-MM-DD.")
        parts = [match[4], match[3], match[1]] if day_first else [match[4], match[1], match[3]]
    elif re.fullmatch(r"[0-9]{8}", text):
        parts = [text[:4], text[4:6], text[6:]]
    else:
        parts = _year_month_day(re.findall(r"[0-9]+|[^\W\d_]+", _ORDINAL.sub("", _WEEKDAY.sub("", text))))
    try:
        return datetime.strptime(" ".join(parts), "%y %m %d" if len(parts[0]) == 2 else "%Y %m %d").date()
    except (ValueError, IndexError):
        raise ValueError("Write a date as YYYY-MM-DD.") from None


def _year_month_day(words: list[str]) -> list[str]:
    # Month names are matched here, because strptime's depend on the locale.
    months = [str(_MONTHS.index(word[:3].lower()) + 1) for word in words if word[:3].lower() in _MONTHS]
    numbers = [word for word in words if word.isdigit()]
    if len(words) != 3 or len(months) != 1 or len(numbers) != 2:
        return words
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return [year, months[0], day]


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def as_date(day: date | str) -> date:
    text = str(day)
    try:
        return parse_date(text, day_comes_first([text]))
    except ValueError as error:
        raise SitegenError(f"The date {quoted(text)} cannot be read. {error}") from None


def is_url(text: str) -> bool:
    return text.lower().startswith(("https://", "http://"))
