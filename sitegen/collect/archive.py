"""Structures from a wwPDB archive, in the layout from before 21 July 2027 or the one after. It tells what is new by:

Weekly lists: data/status/YYYYMMDD/ holds added.pdb and obsolete.pdb. It is named for the Friday before the Wednesday on
which it appears. No week is taken as done: each run reads all the lists since the collection began.

Holdings: holdings/*.json.gz tell when each entry's file last changed. When it was released is for the file to tell.
"""

import datetime
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import httpx
import msgspec

from sitegen.collect import clock
from sitegen.collect.clock import WEEK, release_on_or_after, release_on_or_before
from sitegen.collect.listing import EntryFile, Listing, listed_ids
from sitegen.common import limits
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.files import gunzipped
from sitegen.common.messages import Notify
from sitegen.common.pdb_ids import PDB_ID, extended
from sitegen.common.process import Failed
from sitegen.common.web import Unreachable, WebClient

DOWNLOAD_SECONDS = 900
WEEKS_UNASKED = 53  # a longer gap is caught up only when `since` asks for it
WEEKS_RETRIED = 8  # further back, the entries that changed are mostly revisions of old ones, and each is a download

_OLD_ROOT, _NEW_ROOT = "pub/pdb/", "pub/wwpdb/pdb/"
_MODIFIED = "holdings/released_structures_last_modified_dates.json.gz"
_REMOVED = "holdings/all_removed_entries.json.gz"
_WEEK_LINK = re.compile(rb"""href=["']?(?:[^"'>\s]*/)?(20[0-9]{6})/?["'>\s]""", re.IGNORECASE)
_RESUME = "Run again later: what was done is kept."

Value = TypeVar("Value")
Dates = dict[str, datetime.date]


class _Forbidden(SitegenError):
    """The server refuses to say whether it has a file."""


class _Removed(msgspec.Struct):
    obsolete_date: str = ""
    release_date: str = ""


def without_password(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b""))


def _fault(url: httpx.URL, cause: str) -> InputError:
    return InputError.at(without_password(url), None, cause, _RESUME)


class Downloads(WebClient):
    def __init__(self) -> None:
        super().__init__(retries=3, size=limits.FILE_SIZE, follow_redirects=True)

    def get(self, url: httpx.URL) -> bytes | None:
        """None where there is no such file. An InputError is this file's alone; any other error would hit them all."""
        try:
            reply = self.request(url, time.monotonic() + DOWNLOAD_SECONDS)
        except Unreachable as failure:
            raise SitegenError(f"{without_password(url)}: {failure.message}\n{_RESUME}") from None
        except Failed as failure:
            raise _fault(url, failure.message.partition("\n")[0]) from None
        if reply.status in (401, 403):
            remedy = "It may have blocked this machine. Run again later, or use a mirror: what was done is kept."
            raise _Forbidden(f"{without_password(url)}: the server refuses access (status {reply.status}).\n{remedy}")
        if reply.status not in (200, 404, 410):
            raise _fault(url, f"the server answered with status {reply.status}.")
        return reply.body if reply.status == 200 else None


@dataclass
class Archive:
    downloads: Downloads
    since: datetime.date | None
    date: datetime.date  # of the snapshot
    earlier: Sequence[datetime.date]  # the dates of the snapshots before it
    notify: Notify

    def listing(self, address: str) -> Listing:
        """From the first index that is up to date. The old layout may well stay in place, frozen, beside the new."""
        url = httpx.URL(address.rstrip("/").removesuffix("/data") + "/")
        others = [f"../../{_NEW_ROOT}"] if url.path.endswith(f"/{_OLD_ROOT}") else [_OLD_ROOT, _NEW_ROOT, "pdb/"]
        due, current = release_on_or_before(self.date), release_on_or_before(clock.now().date())
        refusals, stopped = [], []
        for read_index, list_entries in ((self._weeks, self._list_weeks), (self._modified, self._list_holdings)):
            for root in (url, *map(url.join, others)):
                try:
                    dates = read_index(root)
                except _Forbidden as refusal:  # how some hosts answer for a folder, or for the layout that they lack
                    refusals.append(refusal)
                    continue
                if dates:
                    newest = release_on_or_after(max(dates.values()))
                    # For a snapshot dated in the future, today's release will do, if no earlier snapshot has it.
                    if newest >= due or (newest >= current and all(newest > day for day in self.earlier)):
                        return list_entries(root, dates)
                    stopped.append(newest)
        if stopped:
            cause = f"its newest release is that of {max(stopped)}, but that of {due} is due."
            remedy = "Run again later. If the archive has stopped or moved, set structures to its new address."
            raise InputError.at(without_password(url), None, cause, remedy)
        if refusals:
            raise refusals[0]
        remedy = "Set structures to the archive's root, such as https://files.wwpdb.org/pub/pdb."
        raise InputError.at(without_password(url), None, "there are no weekly lists or holdings here.", remedy)

    def _first_release(self) -> datetime.date:
        """From which the archive is read: `since`, or else the last release by the first snapshot's date."""
        if self.since:
            return self.since
        if (behind := (self.date - max(self.earlier, default=self.date)) // WEEK) > WEEKS_UNASKED:
            remedy = "Set since = YYYY-MM-DD to the first release date that you want."
            raise SitegenError(f"The newest snapshot is {behind:,} weeks behind the archive.\n{remedy}")
        return release_on_or_before(min(self.earlier, default=self.date))

    def _weeks(self, root: httpx.URL) -> Dates:
        """The day of each week's release, by its folder."""
        weeks = {}
        for name in sorted(_WEEK_LINK.findall(self.downloads.get(root.join("data/status/")) or b"")):
            with suppress(ValueError):
                weeks[f"data/status/{name.decode()}/"] = release_on_or_after(datetime.date.fromisoformat(name.decode()))
        return weeks

    def _list_weeks(self, root: httpx.URL, weeks: Dates) -> Listing:
        listing, first = Listing(self.since), self._first_release()
        for week, released in weeks.items():
            url = root.join(f"{week}added.pdb")
            if released > self.date:
                listing.later.update(map(extended, self._ids(url) or ()))
            elif released >= first:
                if (added := self._ids(url)) is None:
                    # The newest may be on its way, but one that never came must not stop every run.
                    if released == max(weeks.values()):
                        raise _fault(url, "it is missing.")
                    self.notify(f"{without_password(url)} is missing, so that week's entries are left for a later run.")
                for entry in added or ():
                    listing.files.setdefault(extended(entry), self._file(root, entry, str(released)))
                listing.obsolete.update(map(extended, self._ids(url.join("obsolete.pdb")) or ()))
        return listing

    def _ids(self, url: httpx.URL) -> list[str] | None:
        if (content := self.downloads.get(url)) is None:
            return None
        if not (ids := listed_ids(content)) and content.strip():
            raise _fault(url, "it is not a list of PDB ids.")
        return ids

    def _modified(self, root: httpx.URL) -> Dates:
        """The day on which each entry's file last changed."""
        times = self._inventory(root.join(_MODIFIED), str) or {}
        try:
            return {entry: datetime.date.fromisoformat(stamp[:10]) for entry, stamp in times.items()}
        except ValueError as error:
            raise _fault(root.join(_MODIFIED), f"a date is wrong ({error}).") from None

    def _list_holdings(self, root: httpx.URL, modified: Dates) -> Listing:
        listing = Listing(first := self._first_release())
        start = self.since or max(first, max(self.earlier, default=first) - WEEKS_RETRIED * WEEK)
        for entry, day in modified.items():
            if start - day < WEEK:  # a file is written in the days before its release
                listing.files[extended(entry)] = self._file(root, entry, "")
        if (removed := self._inventory(root.join(_REMOVED), _Removed)) is None:
            raise _fault(root.join(_REMOVED), "it is missing.")
        for entry, dates in removed.items():
            if dates.obsolete_date[:10] > str(self.date):
                if dates.release_date[:10] >= str(start):
                    listing.files[extended(entry)] = self._file(root, entry, dates.release_date[:10])
            elif entry not in modified:
                listing.obsolete.add(extended(entry))
        return listing

    def _inventory(self, url: httpx.URL, kind: type[Value]) -> dict[str, Value] | None:
        """By id. An entry that has an id of four characters goes by it, so that its chains do too."""
        if (content := self.downloads.get(url)) is None:
            return None
        try:
            found = msgspec.json.decode(gunzipped(content), type=dict[str, kind])  # type: ignore[valid-type]
        except (ValueError, RecursionError) as error:
            raise _fault(url, f"it is not an inventory of entries ({error}).") from None
        is_id = re.compile(PDB_ID, re.IGNORECASE).fullmatch
        return {entry.lower().removeprefix("pdb_0000"): value for entry, value in found.items() if is_id(entry)}

    def _file(self, root: httpx.URL, entry: str, released: str) -> EntryFile:
        return EntryFile(f"{entry}.cif.gz", without_password(root), partial(self._fetch, root, entry), released)

    def _fetch(self, root: httpx.URL, entry: str) -> bytes:
        middle, long = entry[-3:-1], extended(entry)
        short = long.removeprefix("pdb_0000")
        paths = [
            f"data/structures/divided/mmCIF/{middle}/{entry}.cif.gz",
            f"data/entries/{middle}/{long}/structures/{long}.cif.gz",
            f"data/structures/divided/mmCIF/{middle}/{short}.cif.gz",
            f"data/structures/divided/pdb/{middle}/pdb{short}.ent.gz",
            f"data/structures/obsolete/mmCIF/{middle}/{short}.cif.gz",  # withdrawn after the snapshot's date
        ]
        if entry == long or root.path.endswith(_NEW_ROOT):
            paths[0], paths[1] = paths[1], paths[0]
        error: SitegenError = _fault(root.join(paths[0]), "the archive lists it but does not have it.")
        for path in dict.fromkeys(paths):
            try:
                if (content := self.downloads.get(root.join(path))) is not None:
                    return content
            except _Forbidden as refusal:
                error = error if isinstance(error, _Forbidden) else refusal
        raise error
