"""The ways in which an archive tells what is new.

Weekly lists: data/status/YYYYMMDD/ holds added.pdb and obsolete.pdb. It is named for the Friday before the Wednesday on
which it appears. No week is taken as done: each run reads all the lists since the collection began.

Holdings: holdings/*.json.gz tell when each entry's file last changed. When it was released is for the file to tell.
"""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TypeVar

import httpx
import msgspec

from sitegen.collect.clock import WEEK, release_on_or_after
from sitegen.collect.downloads import RESUME, Downloads, shown
from sitegen.collect.structures.listing import Catalogue, Listing, Period, listed_ids
from sitegen.common.errors import InputError
from sitegen.common.files import gunzipped
from sitegen.common.pdb_ids import PDB_ID, extended

_WEEK = re.compile(rb"""href=["']?(?:[^"'>\s]*/)?(20[0-9]{6})/?["'>\s]""", re.IGNORECASE)

MODIFIED = "holdings/released_structures_last_modified_dates.json.gz"
REMOVED = "holdings/all_removed_entries.json.gz"
WEEKS_RETRIED = 8  # further back, the entries that changed are mostly revisions of old ones, and each is a download

Value = TypeVar("Value")


@dataclass
class WeeklyLists(Catalogue):
    weeks: dict[str, datetime.date]  # release days by folder

    @classmethod
    def find(cls, root: httpx.URL, downloads: Downloads) -> Self | None:
        weeks = {}
        for name in sorted(_WEEK.findall(downloads.get(root.join("data/status/")) or b"")):
            with suppress(ValueError):
                weeks[name.decode()] = release_on_or_after(datetime.date.fromisoformat(name.decode()))
        return cls(root, downloads, max(weeks.values()), weeks) if weeks else None

    def listing(self, period: Period) -> Listing:
        listing, first = Listing(since=period.since), period.first_release()
        for week, released in self.weeks.items():
            if released > period.date:
                listing.later.update(map(extended, _ids(self, week, "added.pdb") or ()))
            elif released >= first:
                added = _ids(self, week, "added.pdb")
                if added is None:
                    missing = shown(self.root.join(f"data/status/{week}/added.pdb"))
                    if released == self.newest:  # it may be on its way, but one that never came must not stop every run
                        raise InputError.at(missing, None, "it is missing.", RESUME)
                    listing.notes.append(f"{missing} is missing, so that week's entries are left for a later run.")
                listing.listed = dict.fromkeys(added or (), released.isoformat()) | listing.listed
                listing.obsolete.update(map(extended, _ids(self, week, "obsolete.pdb") or ()))
        return listing


@dataclass
class LatestList(Catalogue):
    """All that a server shows if it has neither an index of data/status/ nor holdings."""

    @classmethod
    def find(cls, root: httpx.URL, downloads: Downloads) -> Self | None:
        return None if downloads.get(root.join("data/status/latest/added.pdb")) is None else cls(root, downloads, None)

    def listing(self, period: Period) -> Listing:
        return Listing(
            listed=dict.fromkeys(_ids(self, "latest", "added.pdb") or (), ""),
            obsolete=set(map(extended, _ids(self, "latest", "obsolete.pdb") or ())),
            since=period.since,
            is_undated=True,
            notes=["The archive shows only its latest week, so a week without a run cannot be caught up."],
        )


def _ids(catalogue: Catalogue, week: str, file: str) -> list[str] | None:
    url = catalogue.root.join(f"data/status/{week}/{file}")
    if (content := catalogue.downloads.get(url)) is None:
        return None
    ids = listed_ids(content, datetime.date.max)
    if content.strip() and not ids:
        raise InputError.at(shown(url), None, "it is not a list of PDB ids.", RESUME)
    return ids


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
