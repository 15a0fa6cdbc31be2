"""Restoring the order of a table with a row for each residue, which a spreadsheet's sort may have changed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sitegen.categories.secondary.readers.columns import UNNAMED, Columns
from sitegen.categories.secondary.readers.headings import Layout
from sitegen.common.errors import quoted

_HEADING = re.compile(
    r"(res|resi|resid|residue|seq|aa|auth_?seq|pdb)?(n|no|nr|num|number|i|id|idx|index|pos|position)?"
)
# After any label, as in A:12 or Met12, and with its insertion code
_NUMBER = re.compile(r"\s*+(?:.{0,40}[A-Za-z:_/] ?)?(-?[0-9]{1,9})(?:[.,]0)?([A-Za-z]?)\s*")
_ENOUGH_TO_TELL = 8  # rows, whose numbers would not all differ by chance


def chains_in_order(table: Columns, layout: Layout) -> Iterator[tuple[Columns, list[int]]]:
    """Each chain's rows in the order of their numbers, and its breaks."""
    chains: dict[str, list[int]] = {}
    for row, key in enumerate(table.cells["KEY"]):
        chains.setdefault(key, []).append(row)
    found = [name for name in layout.others if _is_numbering(table, name, max(chains.values(), key=len))]
    name = layout.position or next(filter(_says_numbering, found), "")
    rivals = [one for one in found if not name or one not in (name, UNNAMED)]
    for rows in chains.values():
        chain = table.take(rows)
        chain, breaks = _sorted(chain, name, has_sequence=bool(layout.sequence)) if name else (chain, [])
        if "position" not in table.source.options.columns:  # a count of rows may have been added after a sort
            for other in rivals:
                _refuse_disorder(chain, other)
        if not name and rows[-1] - rows[0] >= len(rows):
            row = next(after for before, after in pairwise(rows) if after > before + 1)
            cause = "this chain's rows are not together, and no column numbers its residues."
            raise table.source.fault(table.lines[row], cause, "Restore their order, or name it with --position-column.")
        yield chain, breaks


def _says_numbering(name: str) -> bool:
    return bool(_HEADING.fullmatch(re.sub("[^a-z]", "", name)))


def _is_numbering(table: Columns, name: str, rows: list[int]) -> bool:
    """Whether one chain's cells are mostly different numbers. Under an unknown heading, they must leave few gaps."""
    numbers = {int(match[1]) for row in rows if (match := _NUMBER.fullmatch(table.cells[name][row]))}
    if _says_numbering(name):
        return 2 * len(numbers) > len(rows)
    are_distinct = len(rows) >= _ENOUGH_TO_TELL and len(numbers) >= 0.9 * len(rows)
    return are_distinct and max(numbers) - min(numbers) < 2 * len(rows)


def _numbers(chain: Columns, name: str) -> list[tuple[int, str]]:
    matches = [_NUMBER.fullmatch(cell) for cell in chain.cells[name]]
    if None in matches:
        raise chain.fault(name, matches.index(None), "a number")
    return [(int(match[1]), match[2].upper()) for match in matches if match]


def _sorted(chain: Columns, name: str, *, has_sequence: bool) -> tuple[Columns, list[int]]:
    numbers = _numbers(chain, name)
    order = sorted(range(len(numbers)), key=numbers.__getitem__)
    for before, after in pairwise(order):
        if numbers[before] == numbers[after]:
            cause = f"the column {name} has {quoted(chain.cells[name][after])} twice in one chain."
            raise chain.source.fault(chain.lines[after], cause, "Give each chain an id, and each residue one row.")
    steps = (numbers[after][0] - numbers[before][0] for before, after in pairwise(order))
    breaks = [at for at, step in enumerate(steps, 1) if step > 1]
    if breaks and not has_sequence:  # a fused protein's numbers may truly fall, and nothing would show the mistake
        _refuse_disorder(chain, name, "Sort the rows by that column, or add the column of amino acids.")
    return chain.take(order), breaks


def _refuse_disorder(chain: Columns, name: str, remedy: str = "") -> None:
    for row, (before, after) in enumerate(pairwise(_numbers(chain, name)), 1):
        if after < before:
            cause = f"the column {name} seems to number the residues, and its rows are not in that order."
            remedy = remedy or "If it does, name it with --position-column. If not, remove it."
            raise chain.source.fault(chain.lines[row], cause, remedy)
