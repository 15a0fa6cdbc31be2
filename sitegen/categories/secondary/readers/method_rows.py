"""A method's rows in a snapshot, from the records that match each chain."""

from collections.abc import Iterable, Mapping, Sequence

from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.states import has_eight
from sitegen.common.errors import InputError, SitegenError
from sitegen.importing.readers import REPLACE, Destination, Match
from sitegen.importing.records import Target
from sitegen.importing.track_placing import TrackPlaces
from sitegen.snapshot.columns import PREDICTION_TABLE
from sitegen.snapshot.editor import Cells, EditedTable
from sitegen.snapshot.model import Predictions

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
    in_states8 = _for_states8(records, table)
    any_states = any(record.states for record in records)
    rows: dict[str, Cells] = {}
    thresholds: _Thresholds = set()
    for chain, rivals in matches.items():
        try:
            row = _merged(rivals, in_states8, thresholds)
            if any_states and not {"states", "states8"} & row.keys() and chain not in table:
                remedy = "Give the file that holds its states too, or add all the accessibility on its own."
                raise rivals[0].record.fault("has accessibility but no secondary structure.", remedy)
            rows[chain] = row
        except InputError as error:
            into.report.skip(error)
    _settle_threshold(into, method, rows.values(), thresholds)
    for chain, row in rows.items():
        into.put_row(method, chain, row, whole="states" in row)
    return rows


def best_first(records: Sequence[Tracks]) -> list[Tracks]:
    """One chain's records, led by the one whose states count. Raises InputError if two rivals disagree.

    Files that differ only in extension are one program's outputs: its final pass counts, and its eight states.
    """

    def standing(record: Tracks) -> tuple[bool, bool, bool]:
        return not record.states, record.provisional, not record.has_eight_states

    best, *others = ordered = sorted(records, key=standing)
    for other in others:
        is_companion = other.stem == best.stem and other.file != best.file and standing(other) != standing(best)
        sequences = {best.sequence, other.sequence} - {""}
        if other.states and not is_companion and (other.states != best.states or len(sequences) > 1):
            place = best.file if best.line is None else f"{best.file}, line {best.line}"
            raise other.fault(f"is a duplicate: it differs from {best.id} in {place}.", "Leave one of them out.")
    return ordered


def _for_states8(records: list[Tracks], table: EditedTable) -> set[int]:
    """The `id()` of each record whose states belong in the column `states8`.

    That column is for eight states that stand beside a method's own three, and for eight whose letters do not show
    it. Other states go into `states`, unless the method has so far used only `states8`.
    """
    records = [record for record in records if record.states]
    files = {record.file for record in records if record.has_eight_states and not record.in_eight}
    eight = {id(record): record for record in records if record.in_eight or record.file in files}
    three = {(record.stem, record.id) for record in records if id(record) not in eight}
    stored = table.stored if isinstance(table.stored, Predictions) else None
    has_states, has_states8 = (bool(stored and len(stored.tracks[name].values)) for name in ("states", "states8"))
    states_are_eight = stored is not None and stored.eight_states is stored.tracks["states"]
    if any((record.stem, record.id) in three for record in eight.values()):
        if states_are_eight:
            for row in table.values():
                row["states8"] = row["states"]
        return set(eight)
    if states_are_eight or (not has_states and not has_states8 and any(has_eight(one.states) for one in records)):
        return set()
    return set(map(id, records)) if eight or (has_states8 and not has_states) else set()


def _merged(matches: list[Match], in_states8: set[int], thresholds: _Thresholds) -> Cells:
    """The best record's states, three and eight, with what its companions add."""
    row: Cells = {}
    placed = {id(match.record): match.placed for match in matches}
    for column in ("states", "states8"):
        records = [one.record for one in matches if (id(one.record) in in_states8) == (column == "states8")]
        ordered = best_first(records) if records else []
        if ordered and ordered[0].states:
            row[column] = placed[id(ordered[0])]["states"]
        for record in ordered:
            cells = placed[id(record)]
            if cells["reliability"] and cells["states"] == row.get("states", row.get("states8")):
                row.setdefault("reliability", cells["reliability"])
            if cells["accessibility"] and "accessibility" not in row:
                row["accessibility"] = cells["accessibility"]
                if not record.accessibility:
                    thresholds.add(record.buried_below)
            row = {name: cell for name, cell in record.cells.items() if name in PREDICTION_TABLE.columns} | row
    return row


def _settle_threshold(into: Destination, method: str, rows: Iterable[Cells], documented: _Thresholds) -> None:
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
