"""Brings a draft's chains up to date: new entries come in if they are fit targets, and obsolete ones leave."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import compress
from typing import NamedTuple

from sitegen.collect import left_out as reasons
from sitegen.collect.downloads import is_web_address
from sitegen.collect.left_out import LeftOut
from sitegen.collect.novelty import ChainRow, precedence
from sitegen.collect.settings import Collection
from sitegen.collect.structures.entries import Reading, read_entries
from sitegen.collect.structures.folder import list_folder
from sitegen.collect.structures.listing import Listing, Period
from sitegen.collect.structures.wwpdb import Archive, has_kept_up, stopped_archive
from sitegen.common.errors import InputError, Problem
from sitegen.common.messages import Notify
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain, entry_of_sequence, extended
from sitegen.snapshot.editor import Cells, Editor
from sitegen.structures.entry import EntryRows


class _Packed(NamedTuple):
    name: str
    content: bytes

    def read_bytes(self) -> bytes:
        return self.content


def single_chains(draft: Editor) -> dict[str, ChainRow]:
    """Targets of several chains, which `add` may have brought, are carried forward as they are."""
    several = set(compress(draft.before.chains.ids, draft.before.chains.has_subunits))
    return {chain: row for chain, row in draft.chains.items() if chain not in several}


@contextmanager
def open_listing(collection: Collection, period: Period) -> Iterator[Listing]:
    """Its offers can be fetched until the block ends."""
    source = collection.settings.structures
    if source is None:
        yield Listing()
    elif "://" not in source:
        yield list_folder(collection.path(source), period)
    elif is_web_address(source):
        with closing(Archive(source)) as archive:
            yield archive.listing(period)
    else:
        remedy = "Use the archive's https:// address, or a folder that mirrors it."
        raise InputError.at(collection.file, None, "structures is not an http or https URL.", remedy)


class Intake:
    def __init__(
        self,
        draft: Editor,
        collection: Collection,
        listing: Listing,
        workers: Workers,
        notify: Notify,
    ) -> None:
        self.draft, self.collection, self.listing, self.workers = draft, collection, listing, workers
        self.notify, self.date = notify, draft.settings.date
        self.left_out = LeftOut(collection.records)
        self.later = set(listing.later)  # entries that wait for a later snapshot
        self.added: list[str] = []
        self.removed: list[str] = []
        self.skipped: list[Problem] = []
        self._with_structures = any(method.needs_structures for method in collection.settings.methods.values())

    def run(self, period: Period) -> None:
        for note in self.listing.notes:
            self.notify(note)
        excluded = set(map(extended, self.collection.settings.exclude))
        self._remove(excluded)
        done = excluded | set(map(entry_of_chain, self.draft.chains))
        new = [entry for entry in self.listing.offers if entry not in done and not self._stays_out(entry)]
        entries, problems = self._read(new)
        if self.listing.is_undated:
            self._refuse_old_news(entries, period)
        self.skipped = list(self.listing.problems)
        for entry, problem in problems.items():
            if entry in self.listing.obsolete:
                self.left_out.add(entry, reasons.OBSOLETE, self.date, {})
            else:
                self.skipped.append(problem)
        self._take(entries)
        for problem in self.skipped:
            self.notify(f"Skipped {problem}")
            self.collection.log(f"Skipped {problem}")

    def _read(self, entries: Iterable[str]) -> tuple[dict[str, EntryRows], dict[str, Problem]]:
        settings, since = self.collection.settings, str(self.listing.since or "")
        reading = Reading(settings.dssp, since, settings.worst_resolution, self._with_structures)
        offers = {entry: self.listing.offers[entry] for entry in entries}
        return read_entries(offers, reading, self.collection.cache, self.workers, self.notify)

    def _remove(self, excluded: set[str]) -> None:
        obsolete: dict[str, dict[str, ChainRow]] = {}
        for chain, row in self.draft.chains.items():
            entry = entry_of_chain(chain)
            if entry in self.listing.obsolete:
                obsolete.setdefault(entry, {})[chain] = row
            if entry in self.listing.obsolete or entry in excluded:
                self.removed.append(chain)
        for entry in obsolete.keys() | (self.listing.obsolete & self.left_out.entries.keys()):
            self.left_out.add(entry, reasons.OBSOLETE, self.date, obsolete.get(entry, {}))
        self.removed.sort()
        self.draft.remove_chains(self.removed)
        self._recheck_homologues_of(excluded & set(map(entry_of_chain, self.removed)))

    def _stays_out(self, entry: str) -> bool:
        """So that it is not downloaded again when the cache is lost."""
        reason = self.left_out.reason(entry)
        if reason == reasons.LOW_RESOLUTION:
            return self.left_out.resolution(entry) > self.collection.settings.worst_resolution
        return reason == reasons.OBSOLETE and entry in self.listing.obsolete

    def _refuse_old_news(self, entries: Mapping[str, EntryRows], period: Period) -> None:
        listed = (row for chain, row in self.draft.chains.items() if entry_of_chain(chain) in self.listing.offers)
        newest = max([*(row["released"] for row in listed), *(one.released for one in entries.values()), ""])
        if newest and not has_kept_up(day := datetime.date.fromisoformat(newest), period):
            raise stopped_archive("data/status/latest/", day, period)

    def _take(self, entries: Mapping[str, EntryRows]) -> None:
        targets: dict[str, Cells] = {}
        arrivals: dict[str, Cells] = {}  # all that can be homologues
        for name, entry in sorted(entries.items()):
            released = entry.released or self.listing.offers[name].released
            if released > str(self.date):
                self.later.add(name)
                continue
            if released and released < str(self.listing.since or ""):
                continue
            facts = {"released": released} if released else {"collected": str(self.date)}
            if entry.supersedes:
                facts["supersedes"] = " ".join(entry.supersedes)
            chains = {chain: row | facts for chain, row in entry.chains.items() if chain not in self.draft.chains}
            reason = self._unfitness(name, entry)
            if reason in (reasons.COMPUTED, reasons.INTEGRATIVE):
                chains = {}
            if not reason:
                chains = {chain: row for chain, row in chains.items() if chain not in self.draft.settings.left_out}
                self.left_out.entries.pop(name, None)
                targets |= chains
                arrivals |= chains
            elif self.left_out.reason(name) != reason:
                self.left_out.add(name, reason, self.date, chains)
                arrivals |= chains
            if reason == reasons.COMPUTED:
                cause, remedy = "it is a computed model, not an observed structure.", "Remove it, or exclude it."
                self.skipped.append(Problem(self.listing.offers[name].file, None, cause, remedy))
        self._recheck_after(arrivals)
        for chain, cells in targets.items():
            self.draft.chains[chain] = cells
        self.added = sorted(targets)

    def _unfitness(self, name: str, entry: EntryRows) -> str:
        if entry.predicted:
            return reasons.COMPUTED
        if entry.experiment == "integrative":
            return reasons.INTEGRATIVE
        if name in self.listing.obsolete:
            return reasons.OBSOLETE
        if not entry.chains:
            return reasons.NO_PROTEIN
        resolution = max(float(row["resolution"] or 0) for row in entry.chains.values())
        return reasons.LOW_RESOLUTION if resolution > self.collection.settings.worst_resolution else ""

    def _recheck_homologues_of(self, entries: set[str]) -> None:
        if not entries:
            return
        for row in self.draft.chains.values():
            if row["homologue"] and entry_of_sequence(row["homologue"]) in entries:
                row["novel"] = ""

    def _recheck_after(self, arrivals: Mapping[str, ChainRow]) -> None:
        """A chain that arrives late may be the homologue of those released after it, so these are checked again.

        So are those that met it among the known sequences, where it had no date.
        """
        if arrivals:
            self._recheck_homologues_of(set(map(entry_of_chain, arrivals)))
            first = min(precedence(chain, row) for chain, row in arrivals.items())
            for chain, row in self.draft.chains.items():
                if precedence(chain, row) > first and row["novel"] != "false":
                    row["novel"] = ""

    def store_structures(self, chains: Sequence[str]) -> None:
        """Of those that have none yet. The entries of earlier snapshots are read again."""
        for chain in chains:
            # Where `add` found breaks, it may have numbered the atoms by another sequence than the row's.
            if chain in self.draft.private_atoms and not self.draft.chains[chain]["breaks"]:
                self.draft.structures.setdefault(chain, self.draft.private_atoms[chain])
        lacking = [chain for chain in chains if chain not in self.draft.structures]
        entries, _ = self._read(self.listing.offers.keys() & set(map(entry_of_chain, lacking)))
        for entry in entries.values():
            for chain in entry.structures.keys() & lacking:
                if entry.chains[chain]["sequence"] == self.draft.chains[chain]["sequence"]:
                    self.draft.structures[chain] = _Packed(*entry.structures[chain])
        if missing := [chain for chain in lacking if chain not in self.draft.structures]:
            self.notify(
                f"The structures of {len(missing):,} chains, such as {missing[0]}, are not to be had as they were "
                "collected, so their contacts and models are not asked for."
            )

    def withhold_unused_structures(self) -> None:
        """Atoms are published only with a prediction that needs them. The others wait beside the snapshot."""
        for chain in list(self.draft.structures.changes):
            if any(chain in values for values in self.draft.placed.values()):
                del self.draft.private_atoms[chain]
            else:
                self.draft.private_atoms.setdefault(chain, self.draft.structures.pop(chain))
