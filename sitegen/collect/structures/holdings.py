"""An archive's inventories, holdings/*.json.gz.

They tell when each entry's file last changed, and not when it was released: that is for the file itself to tell.
"""

import datetime
import re
from dataclasses import dataclass
from typing import Self, TypeVar

import httpx
import msgspec

from sitegen.collect.clock import WEEK, release_on_or_after
from sitegen.collect.downloads import RESUME, Downloads, shown
from sitegen.collect.structures.listing import Catalogue, Listing, Period
from sitegen.common.errors import InputError
from sitegen.common.files import gunzipped
from sitegen.common.pdb_ids import PDB_ID, extended

MODIFIED = "holdings/released_structures_last_modified_dates.json.gz"
REMOVED = "holdings/all_removed_entries.json.gz"
WEEKS_RETRIED = 8  # further back, the entries that changed are mostly revisions of old ones, and each is a download

Value = TypeVar("Value")


class _Removed(msgspec.Struct):
    obsolete_date: str = ""
    release_date: str = ""


@dataclass
class Holdings(Catalogue):
    modified: dict[str, datetime.date]

    @classmethod
    def find(cls, root: httpx.URL, downloads: Downloads) -> Self | None:
        if not (times := _inventory(root.join(MODIFIED), downloads, str)):
            return None
        try:
            modified = {entry: datetime.date.fromisoformat(time[:10]) for entry, time in times.items()}
        except ValueError as error:
            raise InputError.at(shown(root.join(MODIFIED)), None, f"a date is wrong ({error}).", RESUME) from None
        return cls(root, downloads, release_on_or_after(max(modified.values())), modified)

    def listing(self, period: Period) -> Listing:
        first = period.first_release()
        start = period.since or max(first, max(period.earlier, default=first) - WEEKS_RETRIED * WEEK)
        # A file is written in the days before its release.
        listed = {entry: "" for entry, day in self.modified.items() if start - day < WEEK}
        removed = _inventory(self.root.join(REMOVED), self.downloads, _Removed)
        if removed is None:
            raise InputError.at(shown(self.root.join(REMOVED)), None, "it is missing.", RESUME)
        listing = Listing(listed=listed, since=first)
        for entry, dates in removed.items():
            if dates.obsolete_date[:10] > period.date.isoformat():
                if dates.release_date[:10] >= start.isoformat():
                    listing.listed[entry] = dates.release_date[:10]
            elif entry not in self.modified:
                listing.obsolete.add(extended(entry))
        return listing


def _inventory(url: httpx.URL, downloads: Downloads, kind: type[Value]) -> dict[str, Value] | None:
    """By id. An entry that has an id of four characters goes by it, so that its chains do too."""
    if (content := downloads.get(url)) is None:
        return None
    try:
        found = msgspec.json.decode(gunzipped(content), type=dict[str, kind])  # type: ignore[valid-type]
    except (ValueError, RecursionError) as error:
        raise InputError.at(shown(url), None, f"it is not an inventory of entries ({error}).", RESUME) from None
    is_id = re.compile(PDB_ID, re.IGNORECASE).fullmatch
    return {entry.lower().removeprefix("pdb_0000"): value for entry, value in found.items() if is_id(entry)}
