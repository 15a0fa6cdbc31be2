"""Checks for what is not yet frozen. A frozen snapshot is exempt, so that it opens with its numbers for good."""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from sitegen.common.cache import Cache, key_of
from sitegen.common.cells import MISSING, day_comes_first, parse_date, parse_flag
from sitegen.common.errors import InputError, Problem, SitegenError, quoted
from sitegen.common.files import sha256_of
from sitegen.common.messages import counted, tracked
from sitegen.snapshot.columns import AS_TEXT, RELIABILITY
from sitegen.snapshot.kinds import ASSEMBLIES, COORDINATES, KINDS
from sitegen.snapshot.layout import PREDICTIONS, STRUCTURES, release_named, table_or_folder
from sitegen.snapshot.leaks import private_text
from sitegen.snapshot.model import Chains, Predictions, Snapshot
from sitegen.snapshot.seal import read_sealed
from sitegen.snapshot.settings import SETTINGS_FILE

Faults = Iterator[tuple[int, str, str]]  # a chain's number, what it has, and the remedy

NOVELTY_HEADING = re.compile("novel|homolog|hssp")
_MONTH = "(?:jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)t?"
_SPOILT_ID = re.compile(
    rf"[0-9](?:[.,][0-9]+)?E[+-][0-9]{{2,3}}|[0-9]{{1,2}}(?:-|\. ?){_MONTH}(?:-[0-9]{{2,4}})?|{_MONTH}[- ][0-9]{{2}}"
    r"|[0-9]{1,2}([./])[0-9]{1,2}\1[0-9]{4}|[0-9]{4}-[0-9]{2}-[0-9]{2}(?: 00:00:00)?|#(?:NAME\?|VALUE!|REF!|N/A)",
    re.IGNORECASE,
)
_COPY = "(?:copy|kopie|copie|copia|cópia|kopia|копия|副本|コピー)"
_COPY_OF_A_FILE = re.compile(
    rf"{_COPY} (?:of|von|de) .+|.+ (?:- )?{_COPY}(?: \(?[0-9]+\)?)?|.+\({_COPY}[ 0-9]*\)"
    r"|.+(?:conflicted copy|sync-conflict).*"
    r"|(?P<original>.+?)(?: ?\([0-9]+\)|[._-](?:bak|backup|orig|copy)|\.(?:old|tsv|csv))",
    re.IGNORECASE,
)


def read_checked(folder: Path, *, coordinates: bool = False) -> Snapshot:
    """A frozen snapshot through its seal, or a draft through these checks. Raises InputError.

    With `coordinates`, each structure and model of a draft is read too, which takes long.
    """
    snapshot = read_sealed(folder)
    checks = [draft_problems, _faulty_files] if coordinates else [draft_problems]
    if not snapshot.seal and (problems := [problem for check in checks for problem in check(snapshot)]):
        raise InputError(problems)
    return snapshot


def draft_problems(snapshot: Snapshot) -> Iterator[Problem]:
    for check in _misnamed, _copied_files, _nothing_to_score, _unlike_runs, row_problems, private_text:
        yield from check(snapshot)


def refuse_new_problems(after: Iterable[Problem], before: Callable[[], Iterable[Problem]]) -> None:
    """Raises InputError for those that a change brings. The others are left to `check`, or nothing could mend them."""
    if problems := list(after):
        known = {(table_or_folder(problem.file), problem.cause) for problem in before()}
        if new := [problem for problem in problems if (table_or_folder(problem.file), problem.cause) not in known]:
            raise InputError(new)


def row_problems(snapshot: Snapshot) -> Iterator[Problem]:
    """Rows that would be ranked wrongly, or that a spreadsheet has spoilt."""
    chains = snapshot.chains
    tables = [(chains.origins, _faulty_chains(snapshot))]
    tables += [(one.origins.set_axis(one.facts.index), _rounded(one, chains)) for one in snapshot.methods.values()]
    for origins, faults in tables:
        for number, has, remedy in faults:
            file, line = origins["file"][number], int(origins["line"][number])
            yield Problem(file, line or None, f"chain {chains.ids[number]} has {has}", remedy)


def _unlike_runs(snapshot: Snapshot) -> Iterator[Problem]:
    thresholds: dict[str, set[float | None]] = {}
    for method in snapshot.methods.values():
        if method.about.runs_of and method.accessibility.present.any():
            stated = method.about.buried_below if method.two_state_accessibility else None
            thresholds.setdefault(method.about.runs_of, set()).add(stated)
    for name in (name for name, found in thresholds.items() if len(found) > 1):
        cause = f"the runs of {quoted(name)} differ in buried_below, or only some give accessibility as b and e."
        yield Problem(SETTINGS_FILE, None, cause, "Their scores cannot be averaged. Make them separate methods.")


def _misnamed(snapshot: Snapshot) -> Iterator[Problem]:
    """The folder, if its name is another release's, and the files whose names are none of the format's."""
    settings, name = snapshot.settings, snapshot.folder.resolve().name
    with suppress(SitegenError):
        date, revision = release_named(snapshot.folder)
        if date and (date != settings.date or revision not in (1, settings.revision)):
            cause = f"the folder is called {name}, but these settings make it the release {settings.name}."
            yield Problem(SETTINGS_FILE, None, cause, "Correct the date or the revision, or rename the folder.")
    for file in snapshot.layout.strays:
        remedy = "Import it with `sitegen add`, give it a name that the format knows, or move it out of this folder."
        yield Problem(file if file.isprintable() else ascii(file), None, "this file would not be read.", remedy)


def may_pass_for_a_copy(method: str) -> bool:
    """Whether a method of this name could be refused as an accidental copy, unless the settings name it."""
    return " " in method or bool(_COPY_OF_A_FILE.fullmatch(method))


def _copied_files(snapshot: Snapshot) -> Iterator[Problem]:
    layout, methods = snapshot.layout, snapshot.layout.methods

    def content(method: str) -> list[str]:
        return [sha256_of(layout.paths[file]) for file in layout.files_of(f"{PREDICTIONS}/{method}")]

    for name in (name for name in methods if name not in snapshot.settings.methods):
        match, stem = _COPY_OF_A_FILE.fullmatch(name), name.rpartition(" ")[0]
        is_named_so = match and (not match["original"] or match["original"] in methods)
        if is_named_so or (stem in methods and content(stem) and content(stem) == content(name)):
            cause = f"{quoted(name)} seems to be a copy of a file, and would be ranked as a method."
            remedy = f'Move it out. If it is a method, add the line [methods."{name}"] to {SETTINGS_FILE}.'
            yield Problem(next(iter(layout.files_of(f"{PREDICTIONS}/{name}")), name), None, cause, remedy)


def _nothing_to_score(snapshot: Snapshot) -> Iterator[Problem]:
    """Format 2 requires few columns, so a misspelt one would pass for the user's own."""
    chains = snapshot.chains
    for method in snapshot.methods.values() if snapshot.settings.format > 1 else ():
        predicts = any(method.has(kind).any() for kind in KINDS)
        if not predicts and method.own_columns and method.facts["failure"].isna().any():
            remedy = "Head its predictions states, states8 or accessibility."
            yield Problem(method.origins["file"].iloc[0], None, "it has rows, but no prediction is read.", remedy)
    if not len(chains.tracks["dssp"].values) and any(len(one.states.values) for one in snapshot.methods.values()):
        cause = "states are predicted, but no chain has observed ones."
        yield Problem(chains.origins["file"].iloc[0], None, cause, "Give them in the column dssp.")


def _faulty_chains(snapshot: Snapshot) -> Faults:
    chains, facts = snapshot.chains, snapshot.chains.facts.reset_index(drop=True)
    for number, chain in enumerate(chains.ids):
        if _SPOILT_ID.fullmatch(chain):
            yield number, "an id that a spreadsheet turned into a number or a date.", AS_TEXT
    yield from _late(snapshot, facts)
    unchecked = facts[facts["novel"].isna()]
    is_named = ~unchecked["homologue"].fillna("").str.lower().isin(MISSING)
    related = (unchecked["hssp_distance"] > 0) | (is_named & unchecked["hssp_distance"].isna())
    for number in unchecked.index[related]:
        yield number, "a homologue, but would be ranked since its novel is empty.", "Write true or false there."
    for name in filter(NOVELTY_HEADING.search, chains.own_columns):
        cells = unchecked[name][~unchecked[name].str.lower().isin(MISSING)]
        if len(cells) and _tells_novelty(name, cells.unique().tolist()):
            has = f"{quoted(cells.iloc[0])} in the column {name}, which is not read, and its novel is empty."
            yield cells.index[0], has, "Head a column novel, with false for each chain that has a homologue."


def _late(snapshot: Snapshot, facts: pd.DataFrame) -> Faults:
    date, remedy = snapshot.settings.date, "Remove the chain, or give the snapshot a later date."
    for number in late_chains(snapshot.chains, date):
        yield number, f"the release date {facts['released'][number]:%Y-%m-%d}, after the snapshot's.", remedy
    for name in (name for name in snapshot.chains.own_columns if "releas" in name):
        cells = facts[name][facts["released"].isna()].drop_duplicates()
        day_first = day_comes_first(cells)
        for number, cell in zip(cells.index, cells, strict=True):
            with suppress(ValueError):
                if parse_date(cell, day_first) > date:
                    yield number, f"a date after the snapshot's in the column {name}.", f"Head it released. {remedy}"


def late_chains(chains: Chains, date: datetime.date) -> list[int]:
    """The numbers of the chains that were released after the date."""
    return np.flatnonzero(chains.facts["released"].to_numpy("datetime64[D]") > np.datetime64(date)).tolist()


def _tells_novelty(name: str, cells: list[str]) -> bool:
    """Whether a user's own column says which chains are novel. Free notes and counts of homologues do not."""
    with suppress(ValueError):
        return bool([parse_flag(cell) for cell in cells])
    return "novel" not in name and not ("homolog" in name and all(cell.isdecimal() for cell in cells))


def _rounded(method: Predictions, chains: Chains) -> Faults:
    """Reliability digits that were saved as one long number.

    Spreadsheets keep 15 digits and pad with zeros; programs keep 17, or write the nearest float.
    """
    track = method.reliability
    numbers = np.flatnonzero(track.lengths >= 20)
    # The last ten digits rule out most rows: padding ends in zeros, and a large float is a multiple of 1024.
    tails = track.values[track.offsets[numbers + 1, None] - np.arange(1, 11)] @ 10 ** np.arange(10)
    for number in numbers[(tails % 100_000 == 0) | (tails % 1024 == 0)].tolist():
        digits = RELIABILITY.spell(track, number)
        kept, observed = len(digits.rstrip("0")), len(chains.dssp.text(number).rstrip("?"))
        is_padded = (kept <= 15 and observed >= 20) or (kept <= 17 and observed >= 24)
        is_float = 26 <= len(digits) <= 300 and int(float(digits)) == int(digits)
        if digits[0] != "0" and (is_padded or is_float):
            yield number, "a reliability that was rounded as a number: only its first digits are left.", AS_TEXT


def _faulty_files(snapshot: Snapshot) -> Iterator[Problem]:
    """Reads the structures and models. A week whose files were found sound before is not read again."""
    chains, cache, by_week = snapshot.chains, Cache(), defaultdict(list)
    weeks = [snapshot.checksums[file] for file in chains.origins["file"]]
    for folder in STRUCTURES, *(kind.place(name) for kind in KINDS if kind.in_files for name in snapshot.methods):
        for chain, file in snapshot.layout.chain_files(folder).items():
            by_week[weeks[chains.numbers[chain]]].append((chain, file, snapshot.checksums[file]))
    for week, files in by_week.items():
        if cache.get(key := key_of("sound coordinates", week, files)) is None:
            problems: list[Problem] = []
            for chain, file, _ in tracked(files, "Checking coordinates"):
                try:
                    _check_file(snapshot.layout.paths[file].read_bytes(), file, chains, chains.numbers[chain])
                except InputError as error:
                    problems += error.problems
            if not problems:
                cache.put(key, {})
            yield from problems


def _check_file(content: bytes, file: str, chains: Chains, number: int) -> None:
    from sitegen.structures.assembly import read_stored_assembly
    from sitegen.structures.write import read_stored

    folder, subunits = file.partition("/")[0], chains.subunits(number)
    kind = ASSEMBLIES if chains.has_subunits[number] else COORDINATES
    if folder not in (STRUCTURES, kind.folder):
        cause = f"{chains.ids[number]} has {counted(len(subunits), 'chain')}."
        raise InputError.at(file, None, cause, f"Move its model to {kind.folder}/.")
    if kind is COORDINATES:
        read_stored(content, file, chains.sequence.text(number))
        return
    held = {chain.subunit for chain in read_stored_assembly(content, file, subunits)}
    if folder == STRUCTURES and (absent := subunits.keys() - held):
        raise InputError.at(file, None, f"it lacks the chain {min(absent)}.", "Store each of the target's subunits.")
