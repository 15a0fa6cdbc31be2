"""Brings a draft's chains up to date: new entries come in if they are fit targets, and obsolete ones leave."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import NamedTuple

import pandas as pd

from sitegen.collect.left_out import COMPUTED, INTEGRATIVE, LOW_RESOLUTION, NO_PROTEIN, OBSOLETE, LeftOut
from sitegen.collect.listing import Listing
from sitegen.collect.novelty import ChainRow, precedence
from sitegen.collect.settings import Collection
from sitegen.common import package
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.errors import InputError, Problem
from sitegen.common.messages import tracked
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain, entry_of_sequence, extended
from sitegen.snapshot.editor import Cells, Editor
from sitegen.structures.dssp import assigned_by
from sitegen.structures.entry import EntryRows, read_entry
from sitegen.structures.sites import EntryHeader


class _File(NamedTuple):
    name: str
    content: bytes

    def read_bytes(self) -> bytes:
        return self.content


def _lost(file: _File) -> EntryRows | Problem:
    return Problem(file.name, None, "the worker that read it died.", "Check the file, or run with fewer --jobs.")


def single_chains(draft: Editor) -> dict[str, ChainRow]:
    """The rows that a collection works on. Targets of several chains, from `add`, are carried forward as they are."""
    several = set(compress(draft.before.chains.ids, draft.before.chains.has_subunits))
    return {chain: row for chain, row in draft.chains.items() if chain not in several}


class Intake:
    """Changes a draft's chains and structures to match a listing."""

    def __init__(self, draft: Editor, collection: Collection, listing: Listing, workers: Workers) -> None:
        self.draft, self.collection, self.listing = draft, collection, listing
        self.workers, self.notify, self.date = workers, collection.notify, draft.settings.date
        self.left_out = LeftOut(collection.records)
        self.excluded = set(map(extended, collection.settings.exclude))
        self.skipped, self.since = list(listing.problems), str(listing.since or "")

    def remove_chains(self) -> list[str]:
        """Take out those of obsolete and excluded entries, and return them."""
        by_entry: dict[str, dict[str, ChainRow]] = {entry: {} for entry in self.left_out.entries}
        for chain, row in self.draft.chains.items():
            by_entry.setdefault(entry_of_chain(chain), {})[chain] = row
        for entry in by_entry.keys() & self.listing.obsolete:
            self.left_out.add(entry, OBSOLETE, self.date, by_entry[entry])
        leaving = by_entry.keys() & (self.listing.obsolete | self.excluded)
        removed = sorted(chain for entry in leaving for chain in by_entry[entry])
        self.draft.remove_chains(removed)
        self._recheck_homologues_of(self.excluded & set(map(entry_of_chain, removed)))
        return removed

    def add_chains(self) -> list[str]:
        """Bring in the targets among the entries that are new, and return them."""
        done = self.excluded | set(map(entry_of_chain, self.draft.chains))
        new = {entry for entry in self.listing.files.keys() - done if not self._stays_out(entry)}
        targets: dict[str, Cells] = {}
        arrivals: dict[str, Cells] = {}  # the targets, and the chains that only count as homologues
        for entry, rows in sorted(self._read_entries(new).items()):
            if isinstance(rows, Problem):
                if entry in self.listing.obsolete:
                    self.left_out.add(entry, OBSOLETE, self.date, {})
                else:
                    self.skipped.append(rows)
                continue
            released = rows.released or self.listing.files[entry].released
            if released > str(self.date):
                self.listing.later.add(entry)
                continue
            if released and released < self.since:
                continue
            facts = {"released": released} if released else {"collected": str(self.date)}
            facts["supersedes"] = " ".join(rows.supersedes)
            chains = {chain: row | facts for chain, row in rows.chains.items() if chain not in self.draft.chains}
            reason = self._why_no_target(entry, rows)
            if not reason:
                self.left_out.entries.pop(entry, None)
                targets |= {chain: row for chain, row in chains.items() if chain not in self.draft.settings.left_out}
            elif reason in (COMPUTED, INTEGRATIVE):  # a model is no homologue either
                self.left_out.add(entry, reason, self.date, {})
            elif self.left_out.reason(entry) != reason:
                self.left_out.add(entry, reason, self.date, chains)
                arrivals |= chains
        self._recheck_after(arrivals | targets)
        for chain, cells in targets.items():
            self.draft.chains[chain] = cells
        for problem in self.skipped:
            self.notify(f"Skipped {problem}")
            self.collection.log(f"Skipped {problem}")
        return sorted(targets)

    def obsolete(self) -> set[str]:
        on_record = {entry for entry in self.left_out.entries if self.left_out.reason(entry) == OBSOLETE}
        return on_record | self.listing.obsolete

    def _read_entries(self, entries: set[str]) -> dict[str, EntryRows | Problem]:
        """The rows of each, or why it cannot be read. Workers get a file's content, so they need not see its source."""
        settings, files, since = self.collection.settings, self.listing.files, self.since
        dssp, program, worst = settings.dssp, assigned_by(settings.dssp), settings.worst_resolution
        with_atoms = any(method.needs_structures for method in settings.methods.values())

        def is_fit(header: EntryHeader) -> bool:
            """Only a target needs states. Entries of low resolution are among the largest."""
            return header.resolution <= worst and not "" < header.released < since

        def read(file: _File) -> EntryRows | Problem:
            if (here := assigned_by(dssp)) != program:
                cause = f"it has {here}, where this machine has {program}."
                raise InputError.at("a worker", None, cause, "Install the same versions on every machine.")
            try:
                return read_entry(file.content, file.name, dssp, structures=with_atoms, needs_states=is_fit)
            except InputError as error:
                return error.problems[0]

        cache, how = Cache(self.collection.cache / "structures"), (program, since, worst, with_atoms, package.VERSION)
        keys = {entry: fingerprint(ascii(files[entry].name), files[entry].version, how) for entry in entries}
        results: dict[str, EntryRows | Problem]
        results = {entry: rows for entry in entries if (rows := cache.get(keys[entry], EntryRows))}
        if unread := {files[entry].name: entry for entry in sorted(entries - results.keys())}:
            self.notify(f"Reading {len(unread):,} structures.")

        def fetched() -> Iterator[_File]:
            for name, entry in unread.items():
                try:
                    yield _File(name, files[entry].fetch())
                except InputError as error:
                    results[entry] = error.problems[0]

        for file, result in tracked(self.workers.run(read, fetched(), _lost), "Reading structures", len(unread)):
            results[entry := unread[file.name]] = result
            if isinstance(result, EntryRows):
                cache.put(keys[entry], result)
        return results

    def _stays_out(self, entry: str) -> bool:
        """Whether it was left out for a reason that still holds, so that it need not be downloaded again."""
        reason = self.left_out.reason(entry)
        if reason == LOW_RESOLUTION:
            resolution = pd.to_numeric(self.left_out.entries[entry][0]["resolution"], errors="coerce")
            return bool(resolution > self.collection.settings.worst_resolution)
        return reason == OBSOLETE and entry in self.listing.obsolete

    def _why_no_target(self, entry: str, rows: EntryRows) -> str:
        if rows.predicted:
            return COMPUTED
        if rows.experiment == "integrative":
            return INTEGRATIVE
        if entry in self.listing.obsolete:
            return OBSOLETE
        if not rows.chains:
            return NO_PROTEIN
        resolution = max(float(row["resolution"] or 0) for row in rows.chains.values())
        return LOW_RESOLUTION if resolution > self.collection.settings.worst_resolution else ""

    def _recheck_homologues_of(self, entries: set[str]) -> None:
        """Empty `novel` where the recorded homologue is in one of these entries, so that it is decided again."""
        for row in self.draft.chains.values() if entries else ():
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

    def store_structures(self, chains: set[str]) -> None:
        """Give the draft these chains' atoms: from its private ones, or else by reading their entries again."""
        draft = self.draft
        for chain in chains:
            # Where `add` found breaks, it may have numbered the atoms by another sequence than the row's.
            if chain in draft.private_atoms and not draft.chains[chain]["breaks"]:
                draft.structures.setdefault(chain, draft.private_atoms[chain])
        lacking = chains.difference(draft.structures)
        for rows in self._read_entries(self.listing.files.keys() & set(map(entry_of_chain, lacking))).values():
            if isinstance(rows, EntryRows):
                for chain in rows.structures.keys() & lacking:
                    if rows.chains[chain]["sequence"] == draft.chains[chain]["sequence"]:
                        draft.structures[chain] = _File(*rows.structures[chain])
        if missing := lacking.difference(draft.structures):
            self.notify(
                f"The structures of {len(missing):,} chains, such as {min(missing)}, are not to be had as they were "
                "collected, so their contacts and models are not asked for."
            )

    def withhold_unused_structures(self) -> None:
        """Atoms are published only with a prediction that needs them. The others wait beside the snapshot."""
        for chain in list(self.draft.structures.changes):
            if any(chain in values for values in self.draft.placed.values()):
                del self.draft.private_atoms[chain]
            else:
                self.draft.private_atoms.setdefault(chain, self.draft.structures.pop(chain))
