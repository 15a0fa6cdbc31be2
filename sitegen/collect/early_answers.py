"""Announcements, and the answers to them. These cannot be made again, so they lie beside the snapshots.

records/prerelease/2027-01-06/ holds announced.tsv for that release, and a folder of answers for each method.
"""

import datetime
from collections import defaultdict
from pathlib import Path

import msgspec

from sitegen.collect.announcement import Announcement, as_table, parse_announcement
from sitegen.collect.queries import Answer
from sitegen.common.cache import fingerprint
from sitegen.common.errors import InputError
from sitegen.common.files import write_whole

ANNOUNCED = "announced.tsv"


class EarlyAnswers:
    def __init__(self, records: Path) -> None:
        self.folder = records / "prerelease"
        self.weeks = {
            file.parent.name: parse_announcement(file.read_bytes(), str(file))
            for file in sorted(self.folder.glob(f"[!.]*/{ANNOUNCED}"))
        }
        self._weeks_of: dict[str, list[str]] = defaultdict(list)
        for week, announcement in self.weeks.items():
            for entry in announcement:
                self._weeks_of[entry].append(week)

    def announce(self, release: datetime.date, announcement: Announcement) -> None:
        """A list that is corrected within its week adds to the one before."""
        week = self.weeks.setdefault(str(release), {})
        for entry, sequences in announcement.items():
            if entry not in week:
                self._weeks_of[entry].append(str(release))
            week[entry] = list(dict.fromkeys([*week.get(entry, ()), *sequences]))
        write_whole(self.folder / str(release) / ANNOUNCED, as_table(week))

    def keep(self, release: datetime.date, method: str, sequence: str, answer: Answer) -> None:
        if not (path := self._path(str(release), method, sequence)).exists():
            write_whole(path, msgspec.json.encode(answer))

    def matches(self, entry: str, sequence: str) -> list[tuple[str, str]]:
        """The weeks and announced sequences that fit a chain of this entry: the same one first, then the oldest."""
        fitting = [
            (week, announced)
            for week in self._weeks_of.get(entry, ())
            for announced in self.weeks[week][entry]
            if _fits(announced, sequence)
        ]
        return sorted(fitting, key=lambda match: (match[1] != sequence, match[0]))

    def answer(self, method: str, week: str, announced: str) -> Answer | None:
        path = self._path(week, method, announced)
        try:
            return msgspec.json.decode(path.read_bytes(), type=Answer)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            remedy = "Restore it from a copy. If there is none, delete it: that prediction will not be blind."
            raise InputError.at(path, None, f"this answer is damaged ({error}).", remedy) from None

    def _path(self, week: str, method: str, sequence: str) -> Path:
        return self.folder / week / method / f"{fingerprint(sequence)}.json"


def _fits(announced: str, sequence: str) -> bool:
    if len(announced) != len(sequence):
        return False
    return announced == sequence or all(a == b or "X" in (a, b) for a, b in zip(announced, sequence, strict=True))
