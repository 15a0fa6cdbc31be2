"""One run of a collection: the newest snapshot, plus new structures, their novelty and their predictions."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sitegen.collect import series
from sitegen.collect.intake import Intake, open_listing, single_chains
from sitegen.collect.left_out import OBSOLETE
from sitegen.collect.methods import prepare_methods
from sitegen.collect.novelty import Known
from sitegen.collect.predictions import Filling
from sitegen.collect.settings import Collection
from sitegen.collect.structures.listing import Period
from sitegen.collect.workers import start_workers
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.files import sha256_of
from sitegen.common.messages import Notify
from sitegen.common.parallel import Workers
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.seal import read_seal
from sitegen.snapshot.settings import study_problems
from sitegen.snapshot.write import is_empty, save, save_new
from sitegen.structures.dssp import assigned_by


@dataclass
class Collected:
    """What a run did."""

    snapshot: Path
    written: bool = False
    added: list[str] = field(default_factory=list)  # chains
    removed: list[str] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)  # structures
    left_out: Mapping[str, int] = field(default_factory=dict)  # entries that are no fit targets, by reason
    failures: Mapping[str, int] = field(default_factory=dict)  # predictions, by method


class _Keys(msgspec.Struct):
    """The settings behind a snapshot. They stay in the cache, as a command's digest could give it away."""

    novelty: str
    methods: dict[str, str]
    trainings: dict[str, str] = {}  # the checksum of each method's training set


def run_collection(
    collection: Collection,
    date: datetime.date,
    *,
    jobs: int | None,
    scheduler: str | None,
    notify: Notify,
) -> Collected:
    folder = collection.snapshots
    with series.locked(folder):
        snapshots = series.list_snapshots(folder)
        dates = [settings.date for _, settings in snapshots]
        current = next((path for path, settings in reversed(snapshots) if settings.date == date), None)
        previous = next((path for path, settings in reversed(snapshots) if settings.date < date), None)
        if current and (_is_frozen(current) or date < dates[-1]):
            notify(f"{current.name} is frozen or has been carried forward, so it stays as it is.")
            return Collected(current)
        if dates and date < dates[-1]:
            raise SitegenError(f"{snapshots[-1][0]} is newer than {date}. Give a later date, or move it away.")
        if previous:
            _is_frozen(previous)  # for its check
        earlier, original = (series.load(path) if path else None for path in (previous, current))
        draft = Editor(original) if original else series.carried_forward(earlier, date)
        result = Collected(current or folder / draft.settings.name)
        if not current and result.snapshot.exists() and (result.snapshot.is_file() or not is_empty(result.snapshot)):
            raise SitegenError(f"{result.snapshot} exists, but is not the snapshot of {date}. Move it away.")
        series.keep_corrections(draft, snapshots, notify)
        run = _Run(collection, draft, result, notify, scheduler)
        with start_workers(jobs, scheduler) as workers:
            run.fill(Editor(earlier) if earlier else None, dates, workers)
        if original:
            result.written = save(draft)
        else:
            save_new(draft, result.snapshot)
            result.written = True
        run.remember_settings()
        return result


def _is_frozen(snapshot: Path) -> bool:
    """Raises an error if it was edited after it was frozen, so that the edit is not carried forward."""
    with series.naming(snapshot):
        return read_seal(snapshot) is not None


class _Run:
    def __init__(
        self, collection: Collection, draft: Editor, result: Collected, notify: Notify, scheduler: str | None
    ) -> None:
        """Checks all that can be checked before the work starts."""
        self.collection, self.draft, self.result, self.notify = collection, draft, result, notify
        self.settings = settings = collection.settings
        self.known = Known(collection)
        if settings.structures:
            self.assigned_by = series.with_program(draft, assigned_by(settings.dssp), mix=settings.mix_dssp)
        draft.describe(settings.for_snapshot)
        names = {*draft.predictions, *(name for grid in collection.variants.values() for name in grid)}
        if problems := list(study_problems(draft.settings, names)):
            raise InputError(problem._replace(file=str(collection.file)) for problem in problems)
        if len({name.casefold() for name in names}) < len(names):
            raise SitegenError("A method's name differs from one in the snapshot only in case. Spell both alike.")
        self.methods = prepare_methods(collection, on_this_machine=not scheduler)
        checksums = {
            file: sha256_of(collection.path(file)) for one in settings.methods.values() if (file := one.training)
        }
        self.keys = _Keys(
            fingerprint(settings.novelty, self.known.record.known_sha256 or None),
            {method.name: method.key for method in self.methods},
            {method.name: checksums[file] for method in self.methods if (file := method.predictor.training)},
        )
        self.store = Cache(collection.cache / "settings", expires=False)
        self.place = fingerprint(settings.snapshots)
        self.history = (
            self.store.get(self.place, dict[datetime.date, _Keys]) or {}
        )  # by date, since a draft may be deleted and made again

    def remember_settings(self) -> None:
        if self.history.get(date := self.draft.settings.date) != self.keys:
            self.store.put(self.place, self.history | {date: self.keys})

    def fill(self, earlier: Editor | None, dates: list[datetime.date], workers: Workers) -> None:
        draft, result = self.draft, self.result
        assumed = _Keys(self.keys.novelty, self.keys.methods)  # if the cache is lost
        before = next((self.history[date] for date in reversed(dates) if date in self.history), assumed)
        period = Period(draft.settings.date, self.settings.since, [day for day in dates if day < draft.settings.date])
        with open_listing(self.collection, period) as listing:
            intake = Intake(draft, self.collection, listing, workers, self.notify)
            self._take_in(intake, period)
            self._check_novelty(intake, before, workers)
            changed = [name for name, key in self.keys.methods.items() if before.methods.get(name, key) != key]
            series.drop_outdated(draft, earlier, self.methods, changed, self.notify)
            series.drop_unfounded_blindness(draft, self.methods, self.notify)
            obsolete = {entry for entry in intake.left_out.entries if intake.left_out.reason(entry) == OBSOLETE}
            filling = Filling(draft, earlier, self.collection, self.notify, obsolete | listing.obsolete)
            lacking = {method.name: filling.lacking(method) for method in self.methods}
            need_structures = [method.name for method in self.methods if method.predictor.needs_structures]
            intake.store_structures(sorted({chain for name in need_structures for chain in lacking[name]}))
        filling.fill(self.methods, lacking, workers)
        filling.look_up_training(self.methods, dict(self.keys.trainings.items() - before.trainings.items()))
        intake.withhold_unused_structures()
        result.failures = filling.failures
        intake.left_out.save()  # before the snapshot, from which the obsolete sequences are about to go

    def _take_in(self, intake: Intake, period: Period) -> None:
        draft, result = self.draft, self.result
        had_chains = bool(draft.chains)
        intake.run(period)
        result.added, result.removed, result.skipped = intake.added, intake.removed, intake.skipped
        result.left_out = intake.left_out.counts(period.date)
        if result.left_out:
            counts = "; ".join(f"{reason}: {count:,}" for reason, count in sorted(result.left_out.items()))
            self.notify(f"Entries left out: {counts}. See {intake.left_out.path}")
        if intake.added:
            if had_chains and self.assigned_by != draft.settings.assigned_by:
                self.notify(f"The snapshot's states now come from several DSSP programs: {self.assigned_by}.")
            draft.describe({"assigned_by": self.assigned_by})

    def _check_novelty(self, intake: Intake, before: _Keys, workers: Workers) -> None:
        chains, recorded = single_chains(self.draft), self.draft.settings.novelty
        if recorded:
            is_outdated = msgspec.structs.replace(recorded, known=self.known.record.known) != self.known.record
        else:
            is_outdated = before.novelty != self.keys.novelty
        if is_outdated:
            self.notify("The known sequences or the novelty settings have changed, so every chain is checked again.")
            for row in chains.values():
                row["novel"] = ""
        if not all(row["novel"] for row in chains.values()):
            self.known.check(intake.left_out.chains(chains) | chains, intake.later, workers, self.notify)
            self.draft.describe({"novelty": self.known.record})
