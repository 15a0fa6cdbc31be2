"""A snapshot in memory. Nothing in it can be changed: arrays are read-only, and tables are handed out as copies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec import Struct
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.files import sha256
from sitegen.common.on_disk import about_to_read
from sitegen.snapshot.kinds import TRACKS, ChainFile, Kind, Value
from sitegen.snapshot.layout import Layout, part_of
from sitegen.snapshot.settings import Method, Settings
from sitegen.snapshot.subunits import interface_pairs, split_subunits

Results = dict[str, dict[str, float | None]]  # the headline table, by method and then column

FAILURES = ("crash", "timeout", "invalid")
NOT_SEARCHED = "?"  # as a chain's match in a training set


@dataclass(frozen=True, eq=False)
class Track:
    """One value per residue, chain after chain. A chain that has none takes no room."""

    _values: NDArray[Any]
    offsets: NDArray[np.int64]  # one more than the snapshot has chains
    in_letters: bool = False  # a predicted accessibility that was written as b and e

    def __post_init__(self) -> None:
        self._values.flags.writeable = self.offsets.flags.writeable = False

    @classmethod
    def of(cls, values: NDArray[Any], lengths: Integers, in_letters: bool = False) -> "Track":
        return cls(values, np.cumsum(np.append(0, lengths)), in_letters)

    @property
    def values(self) -> NDArray[Any]:
        return about_to_read(self._values)

    def __getitem__(self, chain: int) -> NDArray[Any]:
        return self.span(chain, chain + 1)

    def span(self, start: int, stop: int) -> NDArray[Any]:
        return about_to_read(self._values[self.offsets[start] : self.offsets[stop]])

    def text(self, chain: int) -> str:
        return self[chain].tobytes().decode()

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def present(self) -> NDArray[np.bool_]:
        return self.lengths > 0

    def take(self, chains: Integers) -> "Track":
        """These chains, in this order."""
        values, spans = self.values, np.column_stack([self.offsets[chains], self.offsets[chains + 1]]).tolist()
        pieces = [values[start:stop] for start, stop in spans if stop > start]
        return Track.of(np.concatenate([values[:0], *pieces]), self.lengths[chains], self.in_letters)

    def filled_from(self, other: "Track") -> "Track":
        """With the other's values for the chains that have none."""
        gaps = other.present & ~self.present
        if not gaps.any():
            return self
        if not len(self.values):
            return Track(np.ascontiguousarray(other.values), other.offsets)
        both = Track.of(np.append(self.values, other.values), np.append(self.lengths, other.lengths))
        return both.take(np.arange(len(gaps)) + np.where(gaps, len(gaps), 0))


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """A table's columns: the tracks have a value for each residue, and the facts one for each row."""

    tracks: Mapping[str, Track]  # as they are stored, by chain number
    _facts: pd.DataFrame
    own_columns: tuple[str, ...]  # the user's own, which are text
    origins: pd.DataFrame  # the file and line of each row, in the order of the facts

    @property
    def facts(self) -> pd.DataFrame:
        """The columns that hold one value a row. Those of formats 2 and 3 are there only if the table has them."""
        return self._facts.copy()

    def added(self, name: str) -> "pd.Series[Any]":
        """One of the format's facts, which is empty where the table lacks it or has it as the user's own."""
        if name in self._facts and name not in self.own_columns:
            return self._facts[name]
        return pd.Series(None, self._facts.index, object)

    def cut(self, chains: Integers, rows: Integers) -> Self:
        """The tracks of these chains, and the facts of these rows."""
        tracks = {name: track.take(chains) for name, track in self.tracks.items()}
        return replace(self, tracks=tracks, _facts=self._facts.take(rows), origins=self.origins.take(rows))


def _column(name: str) -> "cached_property[Track]":
    return cached_property(lambda table: table.tracks[name])


@dataclass(frozen=True, eq=False)
class Chains(ParsedTable):
    """The targets: single chains, and those of several chains, which have subunits.

    They are sorted by id, so that no result depends on the order of a file's rows. Facts are indexed by id.
    """

    ids: tuple[str, ...]
    structures: Mapping[str, ChainFile] = field(default_factory=dict)  # by id

    sequence = _column("sequence")  # ASCII
    breaks = _column("breaks")  # positions, from 1, after which the chain is broken
    accessibility = _column("accessibility")  # Å², NaN where unknown

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return {chain: number for number, chain in enumerate(self.ids)}

    @cached_property
    def dssp(self) -> Track:
        """ASCII, one of HGIEBTSPL?. A chain that has none is unobserved throughout."""
        unobserved = np.broadcast_to(np.uint8(ord("?")), len(self.sequence.values))
        return self.tracks["dssp"].filled_from(Track(unobserved, self.sequence.offsets))

    @cached_property
    def states(self) -> Track:
        """What is reduced to helix, strand and loop: a source's own three states where there are any, else `dssp`."""
        return self.tracks["states"].filled_from(self.dssp)

    @cached_property
    def copies(self) -> Flags:
        """The chains that are not ranked, since another of their entry stands for them."""
        return _read_only(self.added("copy_of").notna().to_numpy())

    @cached_property
    def identity(self) -> Floats:
        """Percent identity to the homologue; NaN where unknown."""
        return _read_only(self.added("identity").to_numpy(float, na_value=np.nan))

    @cached_property
    def sets(self) -> Mapping[str, Flags]:
        """The chains of each named test set."""
        codes, cells = pd.factorize(self.added("sets"))
        members = [cell.split() for cell in cells] + [[]]
        names = sorted({name for names in members for name in names})
        return {name: _read_only(np.array([name in names for names in members])[codes]) for name in names}

    @cached_property
    def has_subunits(self) -> Flags:
        return _read_only(self.added("subunits").notna().to_numpy())

    def subunits(self, number: int) -> dict[str, str]:
        """The sequence of each of a target's chains, by name. A single chain goes by the target's id."""
        sequence = self.sequence.text(number)
        if not self.has_subunits[number]:
            return {self.ids[number]: sequence}
        return split_subunits(self._facts["subunits"].iloc[number], sequence)

    def interfaces(self, number: int) -> list[tuple[str, str]]:
        """The pairs of a target's chains that count; empty if all do."""
        cell = self.added("interfaces").iloc[number]
        return interface_pairs(cell) if isinstance(cell, str) else []


def _read_only(values: NDArray[Any]) -> NDArray[Any]:
    values.flags.writeable = False
    return values


@dataclass(frozen=True, eq=False)
class Predictions(ParsedTable):
    """One method's predictions, on the same chain numbers as `Chains`. Facts, of failures too, are indexed by those."""

    name: str
    about: Method
    chains: Chains | None  # None only while the faults of a snapshot with unreadable chains are gathered
    placed: Mapping[Kind[Any], Mapping[str, Any]] = field(default_factory=dict)  # by kind and id; all but TRACKS
    training_table: ParsedTable | None = None

    reliability = _column("reliability")  # 0 to 9
    accessibility = _column("accessibility")  # percent; b is 0 and e is 100

    def of(self, kind: Kind[Value]) -> Mapping[str, Value]:
        """Its predictions of one kind, by the target's id. For TRACKS, each call builds the mapping anew."""
        assert self.chains is not None
        if kind is not TRACKS:
            return self.placed.get(kind, {})
        found: dict[str, Any] = {}
        for name, track in self.tracks.items():
            for number in np.flatnonzero(track.present).tolist():
                found.setdefault(self.chains.ids[number], {})[name] = track[number]
        return found

    def has(self, kind: Kind[Any]) -> Flags:
        """For each target, whether there is a prediction of that kind."""
        assert self.chains is not None
        if kind is TRACKS:
            return np.asarray(np.any([track.present for track in self.tracks.values()], axis=0))
        flags = np.zeros(len(self.chains), bool)
        flags[[self.chains.numbers[chain] for chain in self.of(kind)]] = True
        return flags

    @property
    def training(self) -> pd.DataFrame | None:
        """The match of each chain that has a homologue in its training set, by number; None if that is unknown."""
        if self.training_table is None:
            return None
        facts = self.training_table.facts
        return facts[facts["match"] != NOT_SEARCHED]

    @property
    def not_searched(self) -> Integers:
        """The numbers of the chains that came after its training set was searched: neither seen nor unseen."""
        if self.training_table is None:
            return np.empty(0, np.int64)
        matches = self.training_table.facts["match"]
        return matches.index[matches == NOT_SEARCHED].to_numpy(np.int64)

    @property
    def label(self) -> str:
        return self.about.label.strip() or self.name

    @cached_property
    def states(self) -> Track:
        """ASCII, one of HGIEBTSPL: the method's own three states, or else its eight."""
        return self.tracks["states"].filled_from(self.tracks["states8"])

    @cached_property
    def eight_states(self) -> Track:
        """What Q8 is scored on. It is empty for a method that predicts three states."""
        states, eight = self.tracks["states"], self.tracks["states8"]
        letters = states.values.tobytes()
        return states if not len(eight.values) and any(letter in letters for letter in b"TSGBIP") else eight

    @property
    def two_state_accessibility(self) -> bool:
        return self.accessibility.in_letters


class Seal(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What `seal.json` holds. Every later sitegen must read it, so fields may be added but never changed."""

    digest: str
    sitegen: str  # the version that computed the results
    results: Results  # of the category that heads the release
    categories: dict[str, Results] = {}  # of the others, by name
    rules: int = 1  # the edition of the ranking rules that gave the results, and that rank this snapshot for good
    check: str = ""  # of the fields above, which no list of checksums covers
    closed: bool = False  # the format's folders held no other file, so any that is there now came later

    def computed_check(self) -> str:
        lines = [self.digest, self.sitegen, *_lines(self.results)]
        for name, results in self.categories.items():
            lines += [name, *_lines(results)]
        if self.rules != 1:
            lines.append(f"rules {self.rules}")
        return sha256("\n".join(lines).encode())


def _lines(results: Results) -> list[str]:
    return [f"{method}\t{key}\t{value!r}" for method, row in results.items() for key, value in row.items()]


@dataclass(frozen=True, eq=False)
class Snapshot:
    folder: Path
    layout: Layout
    settings: Settings
    chains: Chains
    methods: Mapping[str, Predictions]  # in alphabetical order
    checksums: Mapping[str, str]  # the SHA-256 of each of the format's files, as it was when read
    seal: Seal | None = None  # if it is frozen, and was read through its seal

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def ranked_methods(self) -> list[str]:
        return [name for name, method in self.methods.items() if method.about.ranked]

    @cached_property
    def parts(self) -> dict[str, Integers]:
        """The numbers of the chains in each part of their table; empty if that is one file."""
        files = self.chains.origins["file"]
        return {part_of(file): np.flatnonzero(files == file) for file in files.cat.categories if part_of(file)}

    def __repr__(self) -> str:
        return f"<Snapshot {self.name}: {len(self.chains):,} chains, {len(self.methods)} methods>"


def subset_of(snapshot: Snapshot, numbers: Integers, methods: Iterable[str]) -> Snapshot:
    """A snapshot cut down to some of its chains and methods, for scoring. `numbers` are in rising order."""
    whole = snapshot.chains
    ids = tuple(whole.ids[number] for number in numbers.tolist())
    chains = replace(whole.cut(numbers, numbers), ids=ids, structures=_of(ids, whole.structures))
    chosen = {}
    for name in methods:
        method = snapshot.methods[name]
        rows = method._facts.index.get_indexer(pd.Index(numbers))
        placed = {kind: _of(ids, values) for kind, values in method.placed.items()}
        cut = method.cut(numbers, rows[rows >= 0])
        facts = cut._facts.set_axis(np.flatnonzero(rows >= 0))
        chosen[name] = replace(cut, _facts=facts, chains=chains, placed=placed, training_table=None)
        vars(chosen[name])["eight_states"] = method.eight_states.take(numbers)  # decided for a table as a whole
    return replace(snapshot, chains=chains, methods=chosen, seal=None)


def _of(ids: Iterable[str], by_chain: Mapping[str, Value]) -> dict[str, Value]:
    return {chain: by_chain[chain] for chain in ids if chain in by_chain} if by_chain else {}
