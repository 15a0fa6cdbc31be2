"""Making a snapshot from new structures."""

import datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.common.cells import as_date
from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify, ignore
from sitegen.common.package import require_extra

if TYPE_CHECKING:
    from sitegen.collect.prerelease import Prereleased
    from sitegen.collect.run import Collected
    from sitegen.collect.settings import Collection


def collect_snapshot(
    config: str | PathLike[str],
    date: datetime.date | str | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    notify: Notify = ignore,
) -> "Collected":
    """Make the snapshot of `date`, by default today in UTC, as the collection's settings file describes it.

    Tasks run on `jobs` local cores, by default all, or on the Dask cluster at `scheduler`. `notify` gets each line of
    progress. Structures that were skipped and predictions that failed are in the result, and raise no error.
    """
    collection = _read(config, jobs, notify)
    from sitegen.collect import clock
    from sitegen.collect.run import run_collection

    day = clock.now().date() if date is None else as_date(date)
    return run_collection(collection, day, jobs, scheduler)


def collect_prerelease(
    config: str | PathLike[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    notify: Notify = ignore,
) -> "Prereleased":
    """Predict the sequences that the wwPDB has announced, and keep the answers for the next `collect_snapshot`.

    A second call asks only for what is still unanswered. Raises an error while the list is still last week's.
    """
    collection = _read(config, jobs, notify)
    from sitegen.collect.prerelease import predict_announced

    return predict_announced(collection, jobs, scheduler)


def _read(config: str | PathLike[str], jobs: int | None, notify: Notify) -> "Collection":
    require_extra("collect", "Collecting")
    from sitegen.collect.settings import read_collection

    if jobs is not None and not 1 <= jobs <= 1000:
        raise SitegenError("The number of jobs must be from 1 to 1,000.")
    return read_collection(Path(config), notify)
