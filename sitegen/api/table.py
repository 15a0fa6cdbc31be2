"""The table for a paper."""

from collections.abc import Sequence

from sitegen.api.ranking import SnapshotLike, evaluation_of
from sitegen.common.cells import as_names
from sitegen.common.errors import SitegenError
from sitegen.site import words
from sitegen.site.paper_table import MEDIAN, POOLED, PaperTable, paper_table


def table(snapshot: SnapshotLike, *, measures: Sequence[str] | None = None, category: str | None = None) -> PaperTable:
    """Methods by named test sets, with 95% intervals; with no named set, on the common chains.

    `measures` are columns of summary.csv, such as q3 or q3_pooled, or medians, such as q3_median; by default the
    category's chief two.
    """
    asked = as_names(measures)
    first = asked[0].removesuffix(POOLED).removesuffix(MEDIAN) if asked else None
    result = paper_table(evaluation_of(snapshot, category, first), asked)
    if result.rows.empty:
        remedy = f"Add predictions that give {words.listed(list(result.measures))} on the chains of a set."
        raise SitegenError("\n".join(["There is nothing to put in a table.", *result.notes, remedy]))
    return result
