"""`collect --prerelease`: predicts the sequences that the wwPDB has announced, while their structures are unknown.

The answers cannot be made again, so they lie beside the snapshots: records/prerelease/2027-01-06/ holds announced.tsv
for that release, and a folder for each method.
"""

import datetime
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import msgspec

from sitegen.collect import clock, series
from sitegen.collect.answers import Answer
from sitegen.collect.archive import Downloads, without_password
from sitegen.collect.asking import Question, ask_methods
from sitegen.collect.intake import single_chains
from sitegen.collect.left_out import LeftOut
from sitegen.collect.listing import read_file
from sitegen.collect.methods import prepare_methods
from sitegen.collect.novelty import Known
from sitegen.collect.settings import Collection, is_web_address
from sitegen.collect.workers import start_workers
from sitegen.common import limits
from sitegen.common.cache import fingerprint
from sitegen.common.errors import InputError, SitegenError, quoted
from sitegen.common.files import write_whole
from sitegen.common.pdb_ids import PDB_ID, entry_of_chain, extended
from sitegen.common.process import Failed
from sitegen.common.tables import SEPARATORS, TITLE_LINES, column_name
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.read import read_snapshot
from sitegen.structures.entry import SHORTEST

ADDRESS = "https://www.wwpdb.org/files/new_release_structure_sequence_canonical.tsv"
_REMEDY = f"Set prerelease to {ADDRESS}, or to a copy of that file."

Announcement = dict[str, list[str]]  # distinct sequences by extended id


@dataclass
class Prereleased:
    """What a run on an announcement did."""

    folder: Path  # of its answers
    release: datetime.date
    sequences: int  # the distinct proteins that can become targets
    answers: Counter[str] = field(default_factory=Counter)  # that this run added, by method
    late: Counter[str] = field(default_factory=Counter)  # those of them that came after the release
    failures: Counter[str] = field(default_factory=Counter)


def predict_announced(collection: Collection, jobs: int | None, scheduler: str | None) -> Prereleased:
    release = clock.release_on_or_before(clock.now().date()) + clock.WEEK
    announcement, known = _fetch_announcement(collection), Known(collection)
    methods = prepare_methods(collection, on_this_machine=not scheduler)
    # Not the snapshots' own lock: a slow method must not hold up Wednesday.
    with series.locked(collection.records), start_workers(jobs, scheduler) as workers:
        snapshots = series.list_snapshots(collection.snapshots)
        chains = single_chains(Editor(series.load(snapshots[-1][0], read_snapshot))) if snapshots else {}
        left_out, early = LeftOut(collection.records), EarlyAnswers(collection.records)
        released = {*map(entry_of_chain, chains), *left_out.entries}
        announcement = {entry: sequences for entry, sequences in announcement.items() if entry not in released}
        early.announce(str(release), announcement)
        rows = {
            f"{entry}_{count}": {"sequence": sequence, "released": str(datetime.date.max)}
            for entry, sequences in sorted(announcement.items())
            for count, sequence in enumerate(sequences, 1)
            if _may_be_target(sequence)
        }
        result = Prereleased(early.folder / str(release), release, len({row["sequence"] for row in rows.values()}))
        if any(method.predictor.wanted_novelty is not None for method in methods):
            known.check({**left_out.chains(chains), **chains, **rows}, set(), workers)
            for row in rows.values():
                if row["homologue"] in rows:  # that one may yet be withdrawn, so it settles nothing
                    row["novel"] = ""
        questions = {
            (method.name, row["sequence"]): chain
            for method in methods
            for chain, row in rows.items()
            if method.takes(row) and not early.answer(method.name, entry_of_chain(chain), row["sequence"], exactly=True)
        }

        def receive(question: Question, answer: Answer | Failed) -> None:
            name, sequence = question
            if isinstance(answer, Failed):
                result.failures[name] += 1
                return
            early.keep(str(release), name, sequence, answer)
            result.answers[name] += 1
            if not clock.came_before(answer.came, str(release)):
                result.late[name] += 1

        ask_methods(methods, questions, collection, workers, receive)
    for name, count in result.failures.items():
        collection.notify(f"{name} failed on {count:,} of the sequences; see {collection.log_file}")
    for name, count in result.late.items():
        collection.notify(f"{count:,} of {name}'s answers came after the release, and so are not blind.")
    return result


def _fetch_announcement(collection: Collection) -> Announcement:
    source = collection.settings.prerelease
    if source is None:
        raise InputError.at(collection.file, None, "the key prerelease is missing.", _REMEDY)
    if is_web_address(source):
        file = without_password(httpx.URL(source))
        with closing(Downloads()) as downloads:
            content = downloads.get(httpx.URL(source))
    else:
        file = str(path := collection.path(source))
        content = read_file(path) if path.exists() else None
    if content is None:
        raise InputError.at(file, None, "there is no such file.", f"It may be late: run again later. {_REMEDY}")
    return parse_announcement(content, file)


def parse_announcement(content: bytes, file: str) -> Announcement:
    """Rows of an id, a number and a sequence, under a header that the wwPDB may omit."""
    announced: dict[str, dict[str, None]] = {}
    id_at, sequence_at = 0, 2
    for number, line in enumerate(content.decode("utf-8-sig", "replace").splitlines(), 1):
        parts = re.split(f"[{SEPARATORS}]", line)
        cells = [cell.strip('" ') for cell in parts] if len(parts) > 1 else line.split()
        names = list(map(column_name, cells))
        if "pdb_id" in names and "sequence" in names:
            id_at, sequence_at = names.index("pdb_id"), names.index("sequence")
        elif len(cells) > max(id_at, sequence_at) and re.fullmatch(PDB_ID, entry := cells[id_at], re.IGNORECASE):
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


def _may_be_target(sequence: str) -> bool:
    """The list does not mark nucleic acids, but no protein of such a length makes do with their letters."""
    is_protein = not set(sequence) <= set("ACGTUINX")
    return is_protein and len(sequence) >= SHORTEST and 2 * sequence.count("X") < len(sequence)


class EarlyAnswers:
    """The announcements on record, by the day of their release, and the methods' answers to them."""

    def __init__(self, records: Path) -> None:
        self.folder = records / "prerelease"
        files = sorted(self.folder.glob("[!.]*/announced.tsv"))
        self.weeks = {file.parent.name: parse_announcement(file.read_bytes(), str(file)) for file in files}

    def announce(self, release: str, announcement: Announcement) -> None:
        """Put a list on record. One that is corrected within its week adds to the one before."""
        # The list has no date, so it is known for an old one only by what it holds.
        if not set(announcement).difference(*(entries for week, entries in self.weeks.items() if week < release)):
            raise SitegenError(
                f"The list is still that of an earlier release, and not that of {release}.\n"
                "It is due on Saturday at 03:00 UTC, but can be late. Run again later."
            )
        entries = self.weeks.setdefault(release, {})
        for entry, sequences in announcement.items():
            entries[entry] = list(dict.fromkeys([*entries.get(entry, ()), *sequences]))
        lines = ["PDB_ID\tSequence_Count\tSequence\n"]
        for entry, sequences in sorted(entries.items()):
            lines += [f"{entry}\t{count}\t{sequence}\n" for count, sequence in enumerate(sequences, 1)]
        write_whole(self.folder / release / "announced.tsv", "".join(lines).encode())

    def keep(self, release: str, method: str, sequence: str, answer: Answer) -> None:
        if not (path := self._path(release, method, sequence)).exists():
            write_whole(path, msgspec.json.encode(answer))

    def answer(self, method: str, entry: str, sequence: str, *, exactly: bool = False) -> Answer | None:
        """The oldest for this very sequence in this entry; else, unless `exactly`, for one that differs only by X."""
        fitting = sorted(
            (announced != sequence, week, announced)
            for week, entries in self.weeks.items()
            for announced in entries.get(entry, ())
            if announced == sequence or (not exactly and _differ_only_by_x(announced, sequence))
        )
        for _, week, announced in fitting:
            if (path := self._path(week, method, announced)).exists():
                try:
                    return msgspec.json.decode(path.read_bytes(), type=Answer)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    remedy = "Restore it from a copy. If there is none, delete it: that prediction will not be blind."
                    raise InputError.at(path, None, f"this answer is damaged ({error}).", remedy) from None
        return None

    def _path(self, week: str, method: str, sequence: str) -> Path:
        return self.folder / week / method / f"{fingerprint(sequence)}.json"


def _differ_only_by_x(one: str, other: str) -> bool:
    return len(one) == len(other) and all(a == b or "X" in (a, b) for a, b in zip(one, other, strict=True))
