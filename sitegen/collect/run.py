"""One run of a collection: the newest snapshot, plus new structures, their novelty and their predictions."""

import datetime
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sitegen.collect import series
from sitegen.collect.archive import Archive, Downloads
from sitegen.collect.intake import Intake, single_chains
from sitegen.collect.listing import Listing, list_folder
from sitegen.collect.methods import Runnable, prepare_methods
from sitegen.collect.novelty import Known
from sitegen.collect.predictions import Filling
from sitegen.collect.settings import Collection, is_web_address
from sitegen.collect.workers import start_workers
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.files import sha256_of
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.seal import read_sealed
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


def run_collection(collection: Collection, date: datetime.date, jobs: int | None, scheduler: str | None) -> Collected:
    """Make the snapshot of `date` from the one before it, or bring its draft up to date."""
    with series.locked(collection.snapshots), ExitStack() as stack:
        snapshots = series.list_snapshots(collection.snapshots)
        folders = {settings.date: path for path, settings in snapshots}  # the last revision of each
        earlier_dates = [day for day in folders if day < date]
        current = series.load(folders[date], read_sealed) if date in folders else None
        if current and (current.seal or date < max(folders)):
            collection.notify(f"{folders[date].name} is frozen or has been carried forward, so it stays as it is.")
            return Collected(folders[date])
        if any(day > date for day in folders):
            raise SitegenError(f"{snapshots[-1][0]} is newer than {date}. Give a later date, or move it away.")
        earlier = series.load(folders[earlier_dates[-1]], read_sealed) if earlier_dates else None
        draft = Editor(source) if (source := current or earlier) else Editor.empty(date)
        if not current:  # a new snapshot is no correction, though the one before may be
            draft.describe({"date": date, "revision": 1, "reason": ""})
            draft.in_parts = True
        result = Collected(folders.get(date, collection.snapshots / draft.settings.name))
        if not current and result.snapshot.exists() and (result.snapshot.is_file() or not is_empty(result.snapshot)):
            raise SitegenError(f"{result.snapshot} exists, but is not the snapshot of {date}. Move it away.")
        series.keep_corrections(draft, snapshots, collection.notify)

        known, methods = Known(collection), _checked_methods(draft, collection, scheduler)
        # Which settings have changed is known from the cache: in the snapshot, a command's digest could give it away.
        cache, key = Cache(collection.cache / "settings", expires=False), fingerprint(collection.settings.snapshots)
        history = cache.get(key, dict[datetime.date, dict[str, str]]) or {}  # by date, since a draft may be deleted
        before = next((history[day] for day in reversed(folders) if day in history), {})
        now = _fingerprints(collection, known, methods)
        # If the cache is lost, training sets are searched again, which costs only time. All else counts as it was.
        assumed = {setting: value for setting, value in now.items() if not setting.startswith("training ")}
        changed = {setting for setting, _ in now.items() - (assumed | before).items()}

        workers = stack.enter_context(start_workers(jobs, scheduler))
        intake = Intake(draft, collection, _listing(collection, date, earlier_dates, stack), workers)
        _update_chains(intake, result)
        _update_novelty(intake, known, has_changed="novelty" in changed)
        filling = Filling(draft, earlier, collection, intake.obsolete())
        _update_predictions(filling, intake, methods, changed)
        result.failures = filling.failures

        intake.left_out.save()  # before the snapshot, from which the obsolete sequences are about to go
        if not current:
            save_new(draft, result.snapshot)
        result.written = not current or save(draft)
        cache.put(key, history | {date: now})
        return result


def _checked_methods(draft: Editor, collection: Collection, scheduler: str | None) -> list[Runnable]:
    """Gives the draft its studies and methods, so that their faults show before the work starts."""
    draft.describe(collection.settings.for_snapshot)
    for grid in collection.variants.values():
        for name in grid:
            draft.method(name)
    if problems := list(study_problems(draft.settings, set(draft.predictions))):
        raise InputError(problem._replace(file=str(collection.file)) for problem in problems)
    return prepare_methods(collection, on_this_machine=not scheduler)


def _fingerprints(collection: Collection, known: Known, methods: list[Runnable]) -> dict[str, str]:
    """Of the settings whose change makes earlier work outdated."""
    files = {method.name: file for method in methods if (file := method.predictor.training)}
    checksums = {file: sha256_of(collection.path(file)) for file in set(files.values())}
    return (
        {"novelty": fingerprint(collection.settings.novelty, known.record.known_sha256)}
        | {f"method {method.name}": method.key for method in methods}
        | {f"training {name}": checksums[file] for name, file in files.items()}
    )


def _listing(collection: Collection, date: datetime.date, earlier: list[datetime.date], stack: ExitStack) -> Listing:
    """Its files can be fetched until the `stack` closes."""
    source, since = collection.settings.structures, collection.settings.since
    if source is None:
        return Listing()
    if is_web_address(source):
        downloads = stack.enter_context(closing(Downloads()))
        return Archive(downloads, since, date, earlier, collection.notify).listing(source)
    if "://" in source:
        remedy = "Use the archive's https:// address, or a folder that mirrors it."
        raise InputError.at(collection.file, None, "structures is not an http or https URL.", remedy)
    return list_folder(collection.path(source), since, date)


def _update_chains(intake: Intake, result: Collected) -> None:
    """Without `mix_dssp`, only a new version of the program that assigned the states so far may add to them."""
    draft, settings = intake.draft, intake.collection.settings
    program = assigned_by(settings.dssp)
    before = (draft.settings.assigned_by or "unrecorded") if draft.chains else ""
    is_other = before not in ("", "unrecorded") and program.split()[0].lower() not in before.lower()
    if is_other and settings.structures and not settings.mix_dssp:
        raise SitegenError(
            f"This collection's states were assigned by {before}, but its settings ask for {program}.\n"
            "Set dssp back, or start a new folder of snapshots, or set mix_dssp = true to use both."
        )
    result.removed, result.added = intake.remove_chains(), intake.add_chains()
    result.skipped, result.left_out = intake.skipped, intake.left_out.counts(intake.date)
    if counts := "; ".join(f"{reason}: {count:,}" for reason, count in sorted(result.left_out.items())):
        intake.notify(f"Entries left out: {counts}. See {intake.left_out.path}")
    if result.added and program not in map(str.strip, before.split(";")):
        draft.describe({"assigned_by": f"{before}; {program}" if before else program})
        if before:
            intake.notify(f"The snapshot's states now come from several DSSP programs: {before}; {program}.")


def _update_novelty(intake: Intake, known: Known, *, has_changed: bool) -> None:
    """Whether the settings have changed is told by the draft's own record of them, if it has one."""
    draft, chains = intake.draft, single_chains(intake.draft)
    if recorded := draft.settings.novelty:
        has_changed = msgspec.structs.replace(recorded, known=known.record.known) != known.record
    if has_changed:
        intake.notify("The known sequences or the novelty settings have changed, so every chain is checked again.")
        for row in chains.values():
            row["novel"] = ""
    if not all(row["novel"] for row in chains.values()):
        known.check(intake.left_out.chains(chains) | chains, intake.listing.later, intake.workers)
        draft.describe({"novelty": known.record})


def _update_predictions(filling: Filling, intake: Intake, methods: list[Runnable], changed: set[str]) -> None:
    for method in methods:
        filling.drop_outdated(method, has_changed=f"method {method.name}" in changed)
        filling.drop_unfounded_blindness(method)
    lacking = {method.name: filling.lacking(method) for method in methods}
    intake.store_structures({chain for one in methods if one.predictor.needs_structures for chain in lacking[one.name]})
    filling.fill(methods, lacking, intake.workers)
    filling.look_up_training(methods, {one.name for one in methods if f"training {one.name}" in changed})
    intake.withhold_unused_structures()
