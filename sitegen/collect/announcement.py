"""The wwPDB's list of the sequences whose structures come out next Wednesday, and the answers to it.

The answers cannot be made again, so they lie beside the snapshots: records/prerelease/2027-01-06/ holds announced.tsv
for that release, and a folder for each method.
"""

import datetime
import re
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import httpx
import msgspec

from sitegen.collect.answers import Answer
from sitegen.collect.downloads import Downloads, is_web_address, shown
from sitegen.collect.settings import Collection
from sitegen.common import limits
from sitegen.common.cache import fingerprint
from sitegen.common.errors import InputError, quoted
from sitegen.common.files import read_at_most, write_whole
from sitegen.common.pdb_ids import PDB_ID, extended
from sitegen.common.tables import SEPARATORS, TITLE_LINES, column_name
from sitegen.structures.entry import SHORTEST

ADDRESS = "https://www.wwpdb.org/files/new_release_structure_sequence_canonical.tsv"
LARGEST = 100_000_000  # bytes; a week's list has under a million

Announcement = dict[str, list[str]]  # distinct sequences by extended id

_SEPARATOR = re.compile(f"[{SEPARATORS}]")
_ID = re.compile(PDB_ID, re.IGNORECASE)
_REMEDY = f"Set prerelease to {ADDRESS}, or to a copy of that file."

ANNOUNCED = "announced.tsv"


def fetch_announcement(collection: Collection) -> Announcement:
    source = collection.settings.prerelease
    if source is None:
        raise InputError.at(collection.file, None, "the key prerelease is missing.", _REMEDY)
    if is_web_address(source):
        file = shown(httpx.URL(source))
        with closing(Downloads()) as downloads:
            content = downloads.get(httpx.URL(source))
    else:
        path = collection.path(source)
        file, content = str(path), None
        if path.is_file():
            with path.open("rb") as stream:
                content = read_at_most(stream, LARGEST)
    if content is None:
        raise InputError.at(file, None, "there is no such file.", f"It may be late: run again later. {_REMEDY}")
    return parse_announcement(content, file)


def parse_announcement(content: bytes, file: str) -> Announcement:
    """Rows of an id, a number and a sequence, under a header that the wwPDB may omit."""
    if len(content) > LARGEST:
        raise InputError.at(file, None, f"it holds more than the limit of {LARGEST:,} bytes.", _REMEDY)
    announced: dict[str, dict[str, None]] = {}
    id_at, sequence_at = 0, 2
    for number, line in enumerate(content.decode("utf-8-sig", "replace").splitlines(), 1):
        parts = _SEPARATOR.split(line)
        cells = [cell.strip('" ') for cell in parts] if len(parts) > 1 else line.split()
        names = list(map(column_name, cells))
        if "pdb_id" in names and "sequence" in names:
            id_at, sequence_at = names.index("pdb_id"), names.index("sequence")
        elif len(cells) > max(id_at, sequence_at) and _ID.fullmatch(entry := cells[id_at]):
            sequence = cells[sequence_at].replace(" ", "")
            if not (sequence.isascii() and sequence.isalpha() and len(sequence) <= limits.CHAIN_LENGTH):
                cause = f"the sequence of {entry} is not 1 to {limits.CHAIN_LENGTH:,} plain letters."
                raise InputError.at(file, number, cause, _REMEDY)
            announced.setdefault(extended(entry), {})[sequence.upper()] = None
        elif any(cells) and (announced or number > TITLE_LINES):
            raise InputError.at(file, number, f"{quoted(line)} is not an id, a number and a sequence.", _REMEDY)
    if not announced:
        raise InputError.at(file, None, "it lists no sequence.", f"It may be late: run again later. {_REMEDY}")
    return {entry: list(sequences) for entry, sequences in announced.items()}


def as_table(announcement: Announcement) -> bytes:
    rows = (
        f"{entry}\t{count}\t{sequence}\n"
        for entry, sequences in sorted(announcement.items())
        for count, sequence in enumerate(sequences, 1)
    )
    return ("PDB_ID\tSequence_Count\tSequence\n" + "".join(rows)).encode()


def may_be_target(sequence: str) -> bool:
    """The list does not mark nucleic acids, but no protein of such a length makes do with their letters."""
    return (
        len(sequence) >= SHORTEST and 2 * sequence.count("X") < len(sequence) and not set(sequence) <= set("ACGTUINX")
    )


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
