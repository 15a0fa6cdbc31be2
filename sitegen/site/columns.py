"""What each column is called, how it is shown and what it means: the source of headings and the data dictionary."""

from collections.abc import Iterable
from typing import NamedTuple

from sitegen.common.errors import InputError
from sitegen.ranking.category import Category
from sitegen.ranking.measure import Measure
from sitegen.site.theme import GLOSSARY, Theme

# Columns that are described from the column whose name they extend, as q3_se is from q3.
_DERIVED = {
    "sd": ("SD", "Standard deviation over {targets} (n − 1) of {}."),
    "se": ("±\u00a0SE", "Standard error of {}: its SD over {targets}, divided by √N."),
    "low": ("{}, lower end", "Lower end of the 95% bootstrap interval of {}."),
    "high": ("{}, upper end", "Upper end of the 95% bootstrap interval of {}."),
    "interval": ("95% interval", "The 95% bootstrap interval of {}."),
    "pooled": ("{} pooled", "{} over all residues at once, so that long {targets} weigh more."),
    "chains": (
        "{Targets} for {}",
        "The {targets} that have a value of {}; in a distribution, a value in the row's range.",
    ),
}
_LOW_FIRST = {"rank", "missing", "seen_chains", "run_sd", "p", "p_holm", "chains_needed", "resolution"}


class Column(NamedTuple):
    heading: str
    shown_as: str  # see the head of content/columns.toml
    description: str
    low_first: bool = False  # when a reader sorts by it


class Glossary:
    """The columns of all categories. With `own`, in that category's words and with its measures before others'."""

    def __init__(self, theme: Theme, categories: Iterable[Category], own: Category | None = None) -> None:
        self._own, in_order = own, [*categories, *filter(None, [own])]
        self._unworded = {name: Column(*entry, name in _LOW_FIRST) for name, entry in theme.columns.items()}
        self._unworded |= {category.target: self._unworded["chain"] for category in in_order}
        self._unworded |= {measure.name: _column_of(measure) for one in in_order for measure in one.measures}
        for name, entry in theme.own_columns.items():
            self._unworded[name] = Column(*entry, name in self._unworded and self._unworded[name].low_first)

    def __contains__(self, name: str) -> bool:
        base, _, suffix = name.rpartition("_")
        return name in self._unworded or (suffix in _DERIVED and base in self._unworded)

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise InputError.at(GLOSSARY, None, f"the column {name} is missing.", "Describe it there.")
        heading, form, description, low_first = self._unworded.get(name) or self._derived(name)
        if self._own and "gap" in form:  # a difference in the headline measure, or a spread of it
            low_first = low_first or (form == "+gap" and self._own.headline.better == "low")
            form = form.replace("gap", self._own.headline.gap_form)
        return Column(self._with_noun(heading), form, self._with_noun(description), low_first)

    def _derived(self, name: str) -> Column:
        base, _, suffix = name.rpartition("_")
        heading, description = _DERIVED[suffix]
        column = self._unworded[base]
        shown_as, low_first = column.shown_as, column.low_first
        if suffix in ("sd", "se"):
            shown_as, low_first = shown_as.lstrip("+"), True
        elif suffix == "chains":
            shown_as, low_first = "count", False
        return Column(heading.replace("{}", column.heading), shown_as, description.replace("{}", base), low_first)

    def _with_noun(self, text: str) -> str:
        one, many = (self._own.target, self._own.targets) if self._own else ("chain", "chains")
        text = text.replace("{target}", one).replace("{Target}", one.capitalize())
        return text.replace("{targets}", many).replace("{Targets}", many.capitalize())


def _column_of(measure: Measure) -> Column:
    unit = {"%": "In percent. ", "": ""}.get(measure.unit, f"In {measure.unit}. ")
    over_a_set = "the mean over {targets}" if measure.averaged == "mean" else "pooled over residues"
    description = f"{measure.explanation} {unit}{measure.better.title()}er is better. For a set: {over_a_set}."
    return Column(measure.label, measure.form, description, measure.better == "low")
