"""Structures from a wwPDB archive, in the layout from before 21 July 2027 or the one after."""

import datetime
from collections.abc import Iterator
from functools import partial

import httpx

from sitegen.collect import clock
from sitegen.collect.clock import release_on_or_before
from sitegen.collect.downloads import RESUME, Downloads, Forbidden, shown
from sitegen.collect.structures.catalogues import Holdings, LatestList, WeeklyLists
from sitegen.collect.structures.listing import Catalogue, Listing, Offer, Period
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.pdb_ids import extended

_OLD_ROOT, _NEW_ROOT = "pub/pdb/", "pub/wwpdb/pdb/"


class Archive:
    def __init__(self, url: str) -> None:
        self.url = httpx.URL(url.rstrip("/").removesuffix("/data") + "/")
        self.downloads = Downloads()

    def close(self) -> None:
        self.downloads.close()

    def listing(self, period: Period) -> Listing:
        catalogue = self._current_catalogue(period)
        listing = catalogue.listing(period)
        for entry, released in listing.listed.items():
            fetch = partial(self._fetch, catalogue.root, entry)
            listing.offers.setdefault(extended(entry), Offer(f"{entry}.cif.gz", shown(self.url), fetch, released))
        return listing

    def _roots(self) -> list[httpx.URL]:
        if self.url.path.endswith(f"/{_OLD_ROOT}"):
            return [self.url, self.url.join(f"../../{_NEW_ROOT}")]
        return [self.url, *(self.url.join(root) for root in (_OLD_ROOT, _NEW_ROOT, "pdb/"))]

    def _catalogues(self, refusals: list[Forbidden]) -> Iterator[Catalogue]:
        for kind in (WeeklyLists, Holdings, LatestList):
            for root in self._roots():
                try:
                    if catalogue := kind.find(root, self.downloads):
                        yield catalogue
                except Forbidden as refusal:  # how some hosts answer for a folder, or for the layout that they lack
                    refusals.append(refusal)

    def _current_catalogue(self, period: Period) -> Catalogue:
        """The first that has kept up. The old layout may well stay in place, frozen, beside the new."""
        refusals: list[Forbidden] = []
        stopped: list[datetime.date] = []
        for catalogue in self._catalogues(refusals):
            if catalogue.newest is None and stopped:
                break
            if catalogue.newest is None or has_kept_up(catalogue.newest, period):
                return catalogue
            stopped.append(catalogue.newest)
        if stopped:
            raise stopped_archive(shown(self.url), max(stopped), period)
        if refusals:
            raise refusals[0]
        remedy = "Set structures to the archive's root, such as https://files.wwpdb.org/pub/pdb."
        raise InputError.at(shown(self.url), None, "there are no weekly lists or holdings here.", remedy)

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
        refusals = []
        for path in dict.fromkeys(paths):
            try:
                if (content := self.downloads.get(root.join(path))) is not None:
                    return content
            except Forbidden as refusal:
                refusals.append(refusal)
        if refusals:
            raise refusals[0]
        raise InputError.at(shown(root.join(paths[0])), None, "the archive lists it but does not have it.", RESUME)


def has_kept_up(newest: datetime.date, period: Period) -> bool:
    """Whether an archive with this newest release has all that is due. A date in the future needs only some news."""
    due = release_on_or_before(period.date)
    if newest >= due:
        return True
    return newest >= release_on_or_before(clock.now().date()) and newest > max(
        period.earlier, default=datetime.date.min
    )


def stopped_archive(url: str, newest: datetime.date, period: Period) -> SitegenError:
    return SitegenError(
        f"{url}: its newest release is that of {newest}, but that of {release_on_or_before(period.date)} is due.\n"
        "Run again later. If the archive has stopped or moved, set structures to its new address, or to a mirror."
    )
