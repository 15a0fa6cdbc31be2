"""What each column is called, how it is shown and what it means: the source of headings and the data dictionary."""

import tomllib
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from sitegen.categories import categories
from sitegen.common.errors import InputError
from sitegen.ranking.category import Category
from sitegen.ranking.measure import Measure
from sitegen.site.theme import GLOSSARY, Theme

_DERIVED = {
    "sd": ("SD", "Standard deviation over chains (n − 1) of {}."),
    "se": ("±\u00a0SE", "Standard error of {}: its SD over chains, divided by √N."),
    "low": ("From", "Lower end of the 95% bootstrap interval of {}."),
    "high": ("To", "Upper end of the 95% bootstrap interval of {}."),
    "interval": ("95% interval", "The 95% bootstrap interval of {}."),
    "pooled": ("{} pooled", "{} over all residues at once, so that long chains weigh more."),
    "chains": ("Chains for {}", "The chains that have a value of {}; in a distribution, a value in the row's range."),
}


class Column(NamedTuple):
    heading: str
    shown_as: str  # see the head of content/columns.toml
    description: str


class Glossary:
    def __init__(self, theme: Theme, declared: Iterable[Category] = ()) -> None:
        self._columns: dict[str, Column] = {}
        for text in theme.glossaries():
            self._columns |= _parsed(text)
        self.measures = {one.name: one for category in declared or categories().values() for one in category.measures}
        self._columns |= {name: _column_of(measure) for name, measure in self.measures.items()}

    def __contains__(self, name: str) -> bool:
        base, _, suffix = name.rpartition("_")
        return name in self._columns or (suffix in _DERIVED and base in self._columns)

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            base, _, suffix = name.rpartition("_")
            if name not in self:
                raise InputError.at(GLOSSARY, None, f"the column {name} is missing.", "Describe it there.")
            heading, description = _DERIVED[suffix]
            shown_as = self[base].shown_as
            shown_as = {"sd": shown_as.lstrip("+"), "se": shown_as.lstrip("+"), "chains": "count"}.get(suffix, shown_as)
            self._columns[name] = Column(heading.format(self[base].heading), shown_as, description.format(base))
        return self._columns[name]


@cache
def _parsed(text: str) -> dict[str, Column]:
    try:
        return {name: Column(*entry) for name, entry in tomllib.loads(text).items()}
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise InputError.at(GLOSSARY, None, f"it cannot be read ({error}).", "Compare it with the original.") from None


def _column_of(measure: Measure) -> Column:
    unit = {"%": "In percent. ", "": ""}.get(measure.unit, f"In {measure.unit}. ")
    over_a_set = "the mean over chains" if measure.averaged == "mean" else "pooled over residues"
    description = f"{measure.explanation} {unit}{measure.better.title()}er is better. For a set: {over_a_set}."
    return Column(measure.label, measure.form, description)
