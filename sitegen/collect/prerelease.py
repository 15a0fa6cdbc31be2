"""`collect --prerelease`: predicts the sequences that the wwPDB has announced, while their structures are unknown."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sitegen.collect import clock, series
from sitegen.collect.announcement import Announcement, EarlyAnswers, fetch_announcement, may_be_target
from sitegen.collect.answers import Answer
from sitegen.collect.asking import Wanted, ask_methods
from sitegen.collect.left_out import LeftOut
from sitegen.collect.methods import Runnable, prepare_methods
from sitegen.collect.novelty import ChainRow, Known
from sitegen.collect.settings import Collection
from sitegen.collect.workers import start_workers
from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain
from sitegen.common.process import Failed
from sitegen.snapshot.editor import Editor


@dataclass
class Prereleased:
    """What a run on an announcement did."""

    folder: Path  # of its answers
    release: datetime.date
    sequences: int  # the distinct proteins that can become targets
    answers: Counter[str] = field(default_factory=Counter)  # that this run added, by method
    late: Counter[str] = field(default_factory=Counter)  # those of them that came after the release
    failures: Counter[str] = field(default_factory=Counter)


def predict_announced(
    collection: Collection, *, jobs: int | None, scheduler: str | None, notify: Notify
) -> Prereleased:
    release = clock.release_on_or_before(clock.now().date()) + clock.WEEK
    announcement, known = fetch_announcement(collection), Known(collection)
    methods = prepare_methods(collection, on_this_machine=not scheduler)
    with series.locked(collection.records):  # not the snapshots' own lock: a slow method must not hold up Wednesday
        newest = series.newest(collection.snapshots)
        chains: Mapping[str, ChainRow] = Editor(newest).chains if newest else {}
        left_out, early = LeftOut(collection.records), EarlyAnswers(collection.records)
        released = {*map(entry_of_chain, chains), *left_out.entries}
        _refuse_last_weeks(announcement, early, released, release)
        announcement = {entry: sequences for entry, sequences in announcement.items() if entry not in released}
        early.announce(release, announcement)
        rows = {
            f"{entry}_{count}": {"sequence": sequence, "released": datetime.date.max.isoformat()}
            for entry, sequences in announcement.items()
            for count, sequence in enumerate(sequences, 1)
            if may_be_target(sequence)
        }
        result = Prereleased(early.folder / str(release), release, len({row["sequence"] for row in rows.values()}))

        def receive(method: Runnable, sequence: str, answer: Answer | Failed) -> None:
            if isinstance(answer, Failed):
                result.failures[method.name] += 1
                return
            early.keep(release, method.name, sequence, answer)
            result.answers[method.name] += 1
            if not clock.came_before(answer.came, str(release)):
                result.late[method.name] += 1

        with start_workers(jobs, scheduler) as workers:
            if any(method.predictor.wanted_novelty is not None for method in methods):
                _foresee_novelty(rows, left_out.chains(chains) | dict(chains), known, workers, notify)
            wanted = {method.name: _wanted(method, rows, early) for method in methods}
            ask_methods(methods, wanted, collection, workers, receive, notify)
    for name, count in result.failures.items():
        notify(f"{name} failed on {count:,} of the sequences; see {collection.log_file}")
    for name, count in result.late.items():
        notify(f"{count:,} of {name}'s answers came after the release, and so are not blind.")
    return result


def _refuse_last_weeks(
    announcement: Announcement, early: EarlyAnswers, released: Container[str], release: datetime.date
) -> None:
    """The list has no date, so it is known for an old one only by what it holds."""
    announced_before = {entry for week, entries in early.weeks.items() if week < str(release) for entry in entries}
    if all(entry in released or entry in announced_before for entry in announcement):
        raise SitegenError(
            f"The list is still that of an earlier release, and not that of {release}.\n"
            "It is due on Saturday at 03:00 UTC, but can be late. Run again later."
        )


def _foresee_novelty(
    rows: Mapping[str, ChainRow],
    earlier: Mapping[str, ChainRow],
    known: Known,
    workers: Workers,
    notify: Notify,
) -> None:
    """A homologue in the same announcement may yet be withdrawn, or be no target, and so it settles nothing."""
    settled = {
        chain: {name: row.get(name, "") for name in ("sequence", "released", "collected")} | {"novel": "true"}
        for chain, row in earlier.items()
    }
    known.check(settled | dict(rows), set(), workers, notify)
    for row in rows.values():
        if row["homologue"] in rows:
            row["novel"] = ""


def _wanted(method: Runnable, rows: Mapping[str, ChainRow], early: EarlyAnswers) -> Wanted:
    wanted: Wanted = defaultdict(list)
    for name, row in sorted(rows.items()):
        sequence = row["sequence"]
        weeks = [week for week, announced in early.matches(entry_of_chain(name), sequence) if announced == sequence]
        if method.takes(row) and not any(early.answer(method.name, week, sequence) for week in weeks):
            wanted[sequence].append(name)
    return wanted
