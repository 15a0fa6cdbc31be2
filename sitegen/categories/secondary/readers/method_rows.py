"""A method's rows in a snapshot, from the records that match each chain."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.states import has_eight
from sitegen.common.errors import InputError, SitegenError
from sitegen.importing.readers import REPLACE, Destination, Match
from sitegen.importing.records import Target
from sitegen.importing.track_placing import TrackPlaces
from sitegen.snapshot.columns import PREDICTION_TABLE
from sitegen.snapshot.editor import Cells, EditedTable
from sitegen.snapshot.model import Predictions

_OF_STATES = ("states", "states8")
_Thresholds = set[float | None]  # those of the files' b and e; None where a file's is unknown


def prediction_row(record: Tracks, target: Target) -> Cells:
    """The record's cells on the chain's residues. One that was neither observed nor predicted is filled with loop."""
    if len(record.sequence) not in (0, record.length):
        cause = f"has {record.length} values, but its sequence in --sequences has {len(record.sequence)} residues."
        raise record.fault(cause, "Give the sequence that was predicted.")
    places = TrackPlaces(record, target)

    def cell(track: Sequence[str], filler: str, separator: str = "") -> str:
        moved = places.moved(track, filler)
        return moved if isinstance(moved, str) else separator.join(moved)  # joining a string's letters is slow

    states = cell(record.states, "L")
    if "?" in states:
        missing = next((at for at, state in enumerate(states) if state == "?" and target.observed[at]), None)
        if missing is not None:
            cause = f"has no prediction for position {missing + 1}."
            raise record.fault(cause, "Predict every residue: leaving some out would raise the score.")
    return {
        "states": states.replace("?", "L"),
        "accessibility": cell(record.accessibility, "100", " ") or cell(record.burial, "e"),
        "reliability": cell(record.reliability, "0") if places.is_settled(record.reliability) else "",
    }


def store_rows(method: str, matches: Mapping[str, list[Match]], into: Destination) -> Iterable[str]:
    """Put a row for each chain into the method's table. Returns the chains that got one."""
    table, records = into.editor.method(method), [match.record for some in matches.values() for match in some]
    column_of = _by_column(records, table)
    any_states = any(record.states for record in records)
    rows: dict[str, Cells] = {}
    thresholds: _Thresholds = set()
    for chain, rivals in matches.items():
        try:
            row = _merged(rivals, column_of, thresholds)
            if any_states and not {"states", "states8"} & row.keys() and chain not in table:
                remedy = "Give the file that holds its states too, or add all the accessibility on its own."
                raise rivals[0].record.fault("has accessibility but no secondary structure.", remedy)
            rows[chain] = row
        except InputError as error:
            into.report.skip(error)
    _record_threshold(into, method, rows.values(), thresholds)
    for chain, row in rows.items():
        into.put_row(method, chain, row, whole="states" in row)
    return rows


def best_first(records: Sequence[Tracks]) -> list[Tracks]:
    """One chain's records, led by the one whose states count. Raises InputError if two rivals disagree.

    Files that differ only in extension are one program's outputs: its final pass counts, and its eight states.
    """

    def precedence(record: Tracks) -> tuple[bool, bool, bool]:
        return not record.states, record.provisional, not record.has_eight_states

    best, *others = ordered = sorted(records, key=precedence)
    for other in others:
        is_same_run = other.stem == best.stem and other.file != best.file and precedence(other) != precedence(best)
        sequences = {best.sequence, other.sequence} - {""}
        if other.states and not is_same_run and (other.states != best.states or len(sequences) > 1):
            place = best.file if best.line is None else f"{best.file}, line {best.line}"
            raise other.fault(f"is a duplicate: it differs from {best.id} in {place}.", "Leave one of them out.")
    return ordered


def _by_column(records: list[Tracks], table: EditedTable) -> Callable[[Tracks], str]:
    """Tells whether a record's states belong in the column `states` or `states8`.

    `states8` is for eight states where a method also has its own three, and for eight whose letters do not show it.
    Other states go into `states`, unless the method has so far used only `states8`.
    """
    records = [record for record in records if record.states]
    files = {record.file for record in records if record.has_eight_states and not record.in_eight}

    def own_column(record: Tracks) -> str:
        return "states8" if record.states and (record.in_eight or record.file in files) else "states"

    three, eight = ({(one.stem, one.id) for one in records if own_column(one) == name} for name in _OF_STATES)
    stored = table.stored if isinstance(table.stored, Predictions) else None
    has_states, has_states8 = (bool(stored and len(stored.tracks[name].values)) for name in _OF_STATES)
    states_are_eight = stored is not None and stored.eight_states is stored.tracks["states"]
    if three & eight:
        for row in table.values() if states_are_eight else ():
            row["states8"] = row["states"]
        return own_column
    is_new = not (has_states or has_states8)
    letters_tell = states_are_eight or (is_new and any(has_eight(one.states) for one in records))
    use_states8 = not letters_tell and (eight or (has_states8 and not has_states))
    return lambda record: "states8" if use_states8 and record.states else "states"


def _merged(matches: list[Match], column_of: Callable[[Tracks], str], thresholds: _Thresholds) -> Cells:
    """One chain's row: the best record's states, three and eight, with what the program's other files add."""
    row: Cells = {}
    placed = {id(match.record): match.placed for match in matches}
    for column in _OF_STATES:
        records = [match.record for match in matches if column_of(match.record) == column]
        for record in best_first(records) if records else ():
            cells = placed[id(record)]
            if record.states:
                row.setdefault(column, cells["states"])
            if cells["reliability"] and cells["states"] == row.get("states", row.get("states8")):
                row.setdefault("reliability", cells["reliability"])
            if cells["accessibility"] and "accessibility" not in row:
                row["accessibility"] = cells["accessibility"]
                if not record.accessibility:
                    thresholds.add(record.buried_below)
            row = {name: cell for name, cell in record.cells.items() if name in PREDICTION_TABLE.columns} | row
    return row


def _record_threshold(into: Destination, method: str, rows: Iterable[Cells], documented: _Thresholds) -> None:
    """Record the percent below which the method calls a residue buried: the user's, or else its program's."""
    about, given = into.editor.settings.methods.get(method), into.options.buried_below
    recorded = about.buried_below if about else None
    if recorded and given not in (None, recorded) and not into.options.replace:
        raise SitegenError(f"{method} already has the threshold {recorded:g}%, for all its rows. {REPLACE}")
    if given is None and documented:
        known = {threshold or recorded for threshold in documented} | ({recorded} - {None})
        is_clear = None not in known and len(known) == 1
        has_percents = any(row.get("accessibility", "")[:1].isdigit() for row in rows)
        if into.options.only_scoring and (has_percents or not is_clear):
            into.report.notes.append(f"{method}: accessibility is not scored, since it has no one known threshold.")
            for row in rows:
                row.pop("accessibility", None)
        elif is_clear:
            given = known.pop()
        else:
            cause = "comes with no threshold" if None in known else "has two thresholds"
            remedy = "Give its percent with --buried-below."
            raise SitegenError(f"The two-state accessibility of {method} {cause}. {remedy}")
    if given:
        into.editor.describe({"buried_below": int(given) if given % 1 == 0 else given}, method)
