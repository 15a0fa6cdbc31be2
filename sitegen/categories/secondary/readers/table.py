"""Any table with a row for each chain or each residue, EvalSec's columns and a snapshot's own tables among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.columns import Columns, HeaderLine, cells_of, possible_headers, read_under
from sitegen.categories.secondary.readers.headings import KNOWN, Layout, choose_columns, facts_of, may_name_states
from sitegen.categories.secondary.readers.masks import TAPE, form_of, masks_in
from sitegen.categories.secondary.readers.numbering import chains_in_order
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.readers.values import labels_in, share_of_states, unlisted
from sitegen.categories.secondary.states import has_eight, has_loop_sign, state_order, unobserved_where, without_blanks
from sitegen.common.errors import quoted
from sitegen.common.sequences import ONE_LETTER, TO_THREE_STATES, plain_states
from sitegen.common.tables import column_name
from sitegen.importing.text_file import TextFile

_NEXT_ROW = re.compile(r"\n(?!#)(.*\w.*)")
_SAMPLE = 20_000  # values from which a column's unit is told
_ENOUGH_TO_TELL = 50  # residues, among which a real chain has a well exposed one
_HIGHEST_PERCENT = 160  # a chain's end can exceed its residue's maximum, but not by more
_TAPE_ORDERS = {"ss3": "HEL", "ss8": "GHIBESTL"}  # NetSurfP-2.0's, from whose data TAPE's were made


def read_table(source: TextFile) -> Iterator[Tracks]:
    if (header := header_of(source)) is None:
        remedy = "Name the column with --observed-column or --predicted-column."
        raise source.fault(None, "no header row has a column of states, such as dssp, states or predicted.", remedy)
    yield from records_in(read_under(header, source, [name for name in header.names if name][:2]))


def records_in(table: Columns, *, may_be_by_residue: bool = True) -> Iterator[Tracks]:
    """The observed and the predicted records of a table, in whichever columns hold them."""
    if not (layouts := list(choose_columns(table))):
        cause = f"none of its fields ({', '.join(table.cells)[:200]}) is known to hold states."
        raise table.source.fault(None, cause, "Name it with --observed-column or --predicted-column.")
    for layout in layouts:
        rows = _with_ids(_in_letters(table, layout), layout)
        filled = filter(None, map(str.strip, rows.cells.get(layout.states, ())))
        if may_be_by_residue and len(rows.lines) > 1 and set(map(len, islice(filled, 50))) == {1}:
            rows, layout = _a_row_for_each_chain(rows, layout)
        yield from _records(rows, layout, form_of(table.cells))


def header_of(source: TextFile) -> HeaderLine | None:
    """A title may hold headings' words too, so the row below must hold states; failing that, two headings will do."""
    named = {role: column_name(heading) for role, heading in source.options.columns.items()}
    every = {*named.values(), *(name for names in KNOWN.values() for name in names)}

    def of_states(names: list[str]) -> list[int]:
        chosen = (named.get("observed"), named.get("predicted"))
        return [at for at, name in enumerate(names) if len(name) < 100 and (name in chosen or may_name_states(name))]

    likeliest: HeaderLine | None = None
    likeliest_is_title = True
    for header in possible_headers(source):
        if likeliest and likeliest.line == header.line:  # it has separators, so its blanks are none
            continue
        columns = of_states(header.names)
        if not (columns or "accessibility" in header.names) or (len(header.names) == 1 and len(header.names[0]) > 20):
            continue
        row = _NEXT_ROW.search(source.text, header.offset)
        cells = cells_of(row[1], spaced=header.spaced) if row else []
        below = [cells[at] for at in columns if at < len(cells)]
        is_title = of_states([column_name(cell) for cell in cells]) or (len(header.names) == 1 < len(cells))
        if not is_title and any(labels_in(cell) or share_of_states(cell) > 0.9 for cell in below if cell):
            return header
        if len(every.intersection(header.names)) > 1 and likeliest_is_title:
            likeliest, likeliest_is_title = header, bool(is_title)
    return likeliest


def _with_ids(table: Columns, layout: Layout) -> Columns:
    """The table with the column KEY, a name that no heading can have: each row's method, and its chain's full id."""
    blank = [""] * len(table.lines)
    names, letters, methods = (table.cells.get(name, blank) for name in (layout.id, layout.letter, layout.method))
    suffixes = (f"_{letter}" if letter else "" for letter in map(str.strip, letters))
    ids = [name.strip() + suffix for name, suffix in zip(names, suffixes, strict=True)]
    if layout.id and not all(ids):
        raise table.fault(layout.id, ids.index(""), "an id")
    keys = [f"{method.strip()}\0{chain}" for method, chain in zip(methods, ids, strict=True)]
    return Columns(table.source, table.lines, {**table.cells, "KEY": keys})


def _keep_own_three(record: Tracks, eight_states: str) -> None:
    """Give the record the eight states, and keep its three too if its source reduced them otherwise than EVA."""
    three, record.states, record.in_eight = plain_states(record.states), eight_states, True
    if three and len(three) != len(eight_states):
        raise record.fault(f"has {len(three)} of three states but {len(eight_states)} of eight.", "Check the file.")
    eight = plain_states(eight_states)
    if three.strip("HEL?"):
        raise record.fault(f"has {quoted(three.strip('HEL?')[0])} among its three states.", "Use H, E and C there.")
    if three:  # a residue is observed only if both say so
        three, eight = unobserved_where(three, eight, "?"), unobserved_where(eight, three, "?")
        record.states = eight if "?" in eight else eight_states
    if three and three != eight.translate(TO_THREE_STATES):
        record.cells["states"] = three


def _records(table: Columns, layout: Layout, form: str) -> Iterator[Tracks]:
    """The records of a table with a row for each chain."""
    scale, masks, is_observed = _accessibility_scale(table, layout), masks_in(table, layout), layout.is_observed
    blanks_are_loops = {name: not any(map(has_loop_sign, table.cells[name])) for name in layout.of_states}

    def cell(name: str) -> str:
        return table.cells[name][row].strip() if name in table else ""

    def states(name: str) -> str:
        text = unlisted(table.cells[name][row]) if name else ""
        return text and without_blanks(text, len(record.sequence), blanks_are_loops=blanks_are_loops[name])

    for row, facts in enumerate(facts_of(table)):
        method, _, name = table.cells["KEY"][row].partition("\0")
        record = Tracks(id=name.removeprefix(">"), method=method, role=layout.role, form=form, row=row + 1)
        record.file, record.line = table.source.file, table.lines[row]
        record.split = "validation" if layout.split and cell("validation").lower() == "true" else cell(layout.split)
        record.in_eight = "8" in layout.states and not layout.eight_states
        record.is_numbered = not record.id and len(table.lines) > 1
        if record.is_numbered:
            record.id = f"{table.source.stem}#{record.row}"
        record.sequence, record.cells = "".join(unlisted(cell(layout.sequence)).split()), facts
        record.states, eight_states = states(layout.states), states(layout.eight_states)
        if not (record.states or eight_states or (cell(layout.accessibility) and not is_observed)):
            if cell("failure"):
                continue
            raise table.fault(layout.states or layout.accessibility, row, "a value for each residue")
        record.masks = {name: column[row] for name, column in masks.items()}
        record.reliability = "".join(cell(layout.reliability).removeprefix("'").split())
        if not all(word.isdecimal() and len(word) < 9 for word in cell("breaks").split()):
            raise table.fault("breaks", row, "a list of positions")
        record.breaks = sorted({int(word) for word in cell("breaks").split()} - {0})
        if words := _words(cell(layout.accessibility)):
            _add_accessibility(record, words, scale, table, layout)
        if eight_states and (is_observed or not record.states):
            _keep_own_three(record, eight_states)
            eight_states = ""
        yield from record.with_eight(eight_states)


def _a_row_for_each_chain(table: Columns, layout: Layout) -> tuple[Columns, Layout]:
    """A table with a row for each residue, with each chain's cells joined."""
    table = _in_digits(table, layout.reliability)
    blank = "?" if any(map(has_loop_sign, set(table.cells[layout.states]))) else "L"
    in_words = {layout.accessibility, *layout.others, *table.source.options.choices.masks} & table.cells.keys()
    lines, chains = [], []
    for rows, breaks in chains_in_order(table, layout):
        cells = {name: rows.cells[name][0] for name in ("KEY", layout.split, "validation") if name in rows}
        cells["KEY"] += "" if layout.id else table.source.stem
        for name in filter(in_words.__contains__, rows.cells):  # one word for each residue
            cells[name] = " ".join("_".join(cell.split()).replace(",", ".") or "_" for cell in rows.cells[name])
        likeliest, derived = rows.likeliest(layout.outputs)
        if layout.role is None and likeliest:
            _refuse_other_states(rows, layout.states, likeliest)
        for name in layout.of_states:
            cells[name] = rows.letters(name).replace(" ", blank if name == layout.states else "L")
        names = [cell.strip().upper() for cell in rows.cells.get(layout.sequence, ())]
        if any(name in ONE_LETTER for name in names):
            cells["SEQUENCE"] = "".join(ONE_LETTER.get(name, "X") for name in names)
        else:
            cells["SEQUENCE"] = rows.letters(layout.sequence)
        cells["DIGITS"] = rows.letters(layout.reliability) or derived
        lines.append(rows.lines[0])
        chains.append(cells | {"breaks": " ".join(map(str, breaks))})
    joined = Columns(table.source, lines, {name: [cells[name] for cells in chains] for name in chains[0]})
    return joined, replace(layout, sequence="SEQUENCE", reliability="DIGITS")


def _refuse_other_states(rows: Columns, name: str, likeliest: str) -> None:
    """Beside a method's outputs, a column with a vague heading may be the observation."""
    agreeing = sum(map(str.__eq__, plain_states(rows.letters(name)).translate(TO_THREE_STATES), likeliest))
    is_other = len(likeliest) >= _ENOUGH_TO_TELL and agreeing < 0.95 * len(likeliest)
    if is_other and "predicted" not in rows.source.options.columns:
        cause = f"its column {name} is not what its probabilities predict, so it may be the observation."
        raise rows.source.fault(rows.lines[0], cause, "Add a column `predicted`, or pass --predicted-column.")


def _in_digits(table: Columns, name: str) -> Columns:
    """With digits for a reliability on 0 to 1. The whole column tells, since one chain's 0 and 1 look like digits."""
    if not any("." in cell or "," in cell for cell in table.cells.get(name, ())):
        return table
    numbers = table.numbers(name)
    if (outside := (numbers < 0) | (numbers > 1)).any():
        raise table.fault(name, int(outside.argmax()), "a number from 0 to 1")
    return replace(table, cells={**table.cells, name: values.tenths(numbers)})


def _words(cell: str) -> list[str]:
    """The items of a list, which may have decimal commas."""
    return cell.strip("[] ").replace(", ", " ").split()


def _accessibility_scale(table: Columns, layout: Layout) -> int:
    """100 for a column of fractions, else 1. One in another unit is refused, since its scores would be wrong."""
    cells = table.cells[layout.accessibility] if layout.accessibility else ()
    numbers = values.parse(list(islice((word for cell in cells for word in _words(cell)), _SAMPLE)))
    numbers = numbers[~np.isnan(numbers)]
    highest, are_whole = numbers.max(initial=0), not (numbers % 1).any()
    in_area = layout.is_observed or layout.accessibility == "asa"
    if in_area:
        unit, is_other = "areas in Å²", highest <= 100
    else:
        unit, is_other = "percentages or fractions", highest > _HIGHEST_PERCENT or (are_whole and highest < 10)
    if is_other and len(numbers) >= _ENOUGH_TO_TELL:
        cause = f"the column {layout.accessibility} runs up to {highest:g}, so it cannot hold {unit}."
        raise table.source.fault(None, cause, "Convert the column, or give it another heading to leave it out.")
    return 100 if not in_area and highest < 2 and (layout.accessibility == "rsa" or not are_whole) else 1


def _add_accessibility(record: Tracks, words: Sequence[str], scale: int, table: Columns, layout: Layout) -> None:
    if words[0].isalpha() and not layout.is_observed:
        record.burial = "".join(words).lower()
        return
    numbers = values.parse(words)
    for word in (words[at] for at in np.flatnonzero(~((numbers >= 0) & (numbers < 10_000))).tolist()):
        if not (layout.is_observed and word == "?"):
            cause = f"the column {layout.accessibility} has {quoted(word)} where an accessibility belongs."
            raise table.source.fault(record.line, cause, "Give one number for each residue, from 0 up.")
    if layout.is_observed:
        record.accessibility = ["?" if np.isnan(number) else f"{number:g}" for number in numbers.tolist()]
    elif layout.accessibility != "asa":
        record.accessibility = values.percentages(numbers * scale)
    elif len(record.sequence) == len(numbers):
        record.accessibility = values.percent_of_maximum(numbers, record.sequence)


def _in_letters(table: Columns, layout: Layout) -> Columns:
    """The table, with letters for the numbers in its columns of states. A negative number becomes ?."""
    numbered = [name for name in layout.of_states if labels_in(next(filter(str.strip, table.cells[name]), ""))]
    options, cells = table.source.options, {}
    if form_of(table.cells) == TAPE and numbered == list(_TAPE_ORDERS):
        own = {name: _spelled(table, name, order) for name, order in _TAPE_ORDERS.items()}
        if [cell.translate(TO_THREE_STATES) for cell in own["ss8"]] == own["ss3"]:
            options.notes.append(f"{table.source.file}: ss3 is read as HEC, and ss8 as GHIBESTC.")
            return replace(table, cells={**table.cells, **own})
    for name in numbered:
        order = order_for(table.source, f"its {name} holds numbers, not letters.")
        if not layout.eight_states or has_eight(order) == (name == layout.eight_states):
            cells[name] = _spelled(table, name, order)
        else:
            cells[name] = [""] * len(table.lines)
            options.notes.append(f"{table.source.file}: {name} is not read, as --states is not its order.")
    return replace(table, cells={**table.cells, **cells})


def order_for(source: TextFile, cause: str) -> str:
    """The state that each number stands for. Raises InputError with this cause if the user has not said."""
    if not source.options.choices.state_order:
        raise source.fault(None, cause, "Say which state each number is, such as --states HEC or --states GHIBESTC.")
    return state_order(source.options.choices.state_order)


def _spelled(table: Columns, name: str, order: str) -> list[str]:
    cells = []
    for row, cell in enumerate(table.cells[name]):
        labels = labels_in(cell) if cell.strip() else []
        if labels is None or max(labels, default=0) >= len(order):
            raise table.fault(name, row, f"a number from 0 to {len(order) - 1} for each residue")
        cells.append("".join([order[label] if label >= 0 else "?" for label in labels]))
    return cells
