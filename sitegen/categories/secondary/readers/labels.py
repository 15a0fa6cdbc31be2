"""States that a table gives as numbers."""

from sitegen.categories.secondary.readers.cells import labels_in
from sitegen.categories.secondary.readers.columns import Columns
from sitegen.categories.secondary.readers.headings import RecordColumns
from sitegen.categories.secondary.readers.masks import TAPE, form_of
from sitegen.categories.secondary.states import has_eight, state_order

ASK_FOR_ORDER = "Say which state each number stands for, such as --states HEC or --states GHIBESTC."
_TAPE_ORDERS = {"ss3": "HEL", "ss8": "GHIBESTL"}  # NetSurfP-2.0's, from whose data TAPE's were made
_TAPE_REDUCTION = str.maketrans("GHIBESTL", "HHHEELLL")


def in_letters(table: Columns, layout: RecordColumns) -> Columns:
    """The table, with letters for the numbers in its columns of states. A negative number becomes ?."""
    numbered = [name for name in (layout.states, layout.eight_states) if name and _is_numbered(table, name)]
    if not numbered:
        return table
    if form_of(table.cells) == TAPE and numbered == list(_TAPE_ORDERS):
        cells = {name: _spelled(table, name, order) for name, order in _TAPE_ORDERS.items()}
        if [cell.translate(_TAPE_REDUCTION) for cell in cells["ss8"]] == cells["ss3"]:
            table.source.options.notes.append(f"{table.source.file}: ss3 is read as HEC, and ss8 as GHIBESTC.")
            return Columns(table.source, table.lines, {**table.cells, **cells})
    if not table.source.options.choices.state_order:
        raise table.source.fault(None, f"its {numbered[0]} holds numbers, not letters.", ASK_FOR_ORDER)
    order = state_order(table.source.options.choices.state_order)
    cells = {}
    for name in numbered:
        if not layout.eight_states or has_eight(order) == (name == layout.eight_states):
            cells[name] = _spelled(table, name, order)
        else:
            cells[name] = [""] * len(table.lines)
            table.source.options.notes.append(f"{table.source.file}: {name} is not read, as --states is not its order.")
    return Columns(table.source, table.lines, {**table.cells, **cells})


def _is_numbered(table: Columns, name: str) -> bool:
    return labels_in(next((cell for cell in table.cells[name] if cell.strip()), "")) is not None


def _spelled(table: Columns, name: str, order: str) -> list[str]:
    cells = []
    for row, cell in enumerate(table.cells[name]):
        labels = labels_in(cell) if cell.strip() else []
        if labels is None or max(labels, default=0) >= len(order):
            raise table.fault(name, row, f"a number from 0 to {len(order) - 1} for each residue")
        cells.append("".join([order[label] if label >= 0 else "?" for label in labels]))
    return cells
