"""Starting a snapshot."""

import datetime
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from sitegen.common.cells import as_date, as_names
from sitegen.common.messages import Notify, ignore
from sitegen.snapshot.start import start_snapshot


def new(
    snapshot: str | PathLike[str],
    source: str | PathLike[str] | None = None,
    *,
    date: datetime.date | str | None = None,
    title: str | None = None,
    authors: Sequence[str] | None = None,
    license: str | None = None,
    description: str | None = None,
    base_url: str | None = None,
    reason: str = "",
    without: str | Sequence[str] = (),
    notify: Notify = ignore,
) -> Path:
    """Make an empty snapshot, or an unfrozen copy of `source`, and return its folder.

    The date is `date`, or the one in a folder name such as 2001_03_01, or the source's, or today. A name such as
    2001_02_22_r2, with a `reason`, makes a correction of the source. Any other copy credits the source in its
    description and loses its authors and address, so that it is not cited as the original. The chains `without`
    are left out, with their predictions, and `collect` does not add them again.
    """
    day = as_date(date) if date else None
    about = {"title": title, "authors": as_names(authors), "license": license, "description": description}
    given = {key: value for key, value in (about | {"base_url": base_url}).items() if value}
    left_out = as_names(without)
    for note in start_snapshot(Path(snapshot), None if source is None else Path(source), day, reason, given, left_out):
        notify(note)
    return Path(snapshot)
