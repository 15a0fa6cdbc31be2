"""A file's own words on its release, its licence and its experiment, in one form whatever its format."""

from collections.abc import Iterable
from contextlib import suppress

from sitegen.common.cells import parse_date

_LICENCE_WORDS = ("license", "licence", "terms of use", "non-commercial", "noncommercial", "cc-by", "cc by ")
_EXPERIMENTS = {"X-RAY DIFFRACTION": "X-ray", "ELECTRON MICROSCOPY": "EM", "THEORETICAL MODEL": "model"}


def earliest(dates: Iterable[str]) -> str:
    """In ISO's form. Empty if none is a date."""
    days = []
    for text in dates:
        with suppress(ValueError):
            days.append(parse_date(text).isoformat())
    return min(days, default="")


def speaks_of_licence(text: str) -> bool:
    return any(map(text.lower().__contains__, _LICENCE_WORDS))


def licence_notices(paragraphs: Iterable[str]) -> list[str]:
    """Those of a file's remarks that speak of its licence, each on one line."""
    lines = dict.fromkeys(" ".join(paragraph.split()) for paragraph in paragraphs)
    return ["".join(filter(str.isprintable, line)) for line in lines if speaks_of_licence(line)]


def experiment_of(methods: str) -> str:
    first = methods.upper().replace(",", ";").partition(";")[0].strip()
    if "NMR" in first:
        return "NMR"
    plain = "".join(letter for letter in first if "A" <= letter <= "Z" or letter in " -")
    return _EXPERIMENTS.get(first, plain.strip("- ").lower())
