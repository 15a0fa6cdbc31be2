"""One package for each category of prediction. Shared code reaches them only through this registry.

Nothing is imported until it is asked for: `score` loads no pages, `build` no readers, and `--help` no library.
"""

from collections.abc import Callable
from functools import cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from sitegen.categories.secondary.readers import names
from sitegen.common.errors import SitegenError, quoted

if TYPE_CHECKING:
    from sitegen.common.cache import Cache
    from sitegen.importing.readers import Reader
    from sitegen.ranking.category import Category
    from sitegen.ranking.evaluations import Evaluations
    from sitegen.site.report import Report
    from sitegen.snapshot.model import Snapshot


class Declared(NamedTuple):
    """Where a category's classes are, each as `module:Class` below this package."""

    category: str
    reader: str = ""  # for `score` and `add`; without one, its predictions are written into a snapshot by hand
    report: str = ""  # for pages beyond the shared ones


_STATES_READER = "secondary.readers.reader:StatesReader"
_MODEL_REPORT = "models.pages:ModelReport"

# In the order of the site's navigation, which is all that the order decides.
DECLARED = {
    "secondary": Declared("secondary.category:Secondary", _STATES_READER, "secondary.report:SecondaryReport"),
    "accessibility": Declared(
        "accessibility.category:Accessibility", _STATES_READER, "accessibility.report:AccessibilityReport"
    ),
    "contacts": Declared(
        "contacts.category:Contacts", "contacts.reader:ContactReader", "contacts.report:ContactReport"
    ),
    "folds": Declared("models.category:Folds", "models.reader:FoldReader", _MODEL_REPORT),
    "modelling": Declared("models.category:Modelling", "models.reader:ModelReader", _MODEL_REPORT),
    "complexes": Declared(
        "complexes.category:Complexes", "complexes.reader:ComplexReader", "complexes.pages:ComplexReport"
    ),
}

# The command's options are made from these, which load no library.
INPUT_FORMATS, COLUMN_ROLES = names.NAMES, names.COLUMN_ROLES


def _load(place: str) -> Any:
    return resolve_name(f"{__name__}.{place}")


@cache
def categories() -> dict[str, "Category"]:
    return {name: _load(declared.category)() for name, declared in DECLARED.items()}


def category_named(name: str) -> "Category":
    if name not in categories():
        raise SitegenError(f"There is no category {quoted(name)}. Choose one of: {', '.join(categories())}.")
    return categories()[name]


def default_category() -> "Category":
    """The one that is meant where nothing names a category."""
    return next(category for category in categories().values() if category.is_default)


def reader_of(name: str) -> "type[Reader[Any]] | None":
    """The reader of the category's predictions, if it has one."""
    place = DECLARED[name].reader if name in DECLARED else ""
    return _load(place) if place else None


def reports() -> dict[str, Callable[..., "Report"]]:
    """What makes each category's pages. Only those that are called are imported."""
    return {name: partial(_report, name) for name in categories()}


def _report(name: str, *arguments: Any) -> "Report":
    from sitegen.site.report import Report

    place = DECLARED[name].report if name in DECLARED else ""
    report_class: type[Report] = _load(place) if place else Report
    return report_class(*arguments)


def evaluate(
    snapshot: "Snapshot", *, asked: str = "", detailed: bool = False, cache: "Cache | None" = None
) -> "Evaluations":
    """A snapshot in every category. With a cache, a weekly snapshot is scored part by part, and the parts are kept.

    `asked` names the category that the user asked for, if any.
    """
    from sitegen.ranking.by_part import evaluate_in

    return evaluate_in(categories().values(), snapshot, asked, detailed=detailed, cache=cache)
