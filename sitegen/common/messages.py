"""What a command tells its user: counts in sentences, progress, and tables."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

Item = TypeVar("Item")
Notify = Callable[[str], object]

if TYPE_CHECKING:
    import pandas as pd

_WIDEST_TEXT = 200


def plural(count: float, noun: str) -> str:
    ending = "es" if noun.endswith(("s", "x", "ch")) else "s"
    return noun if count == 1 else noun + ending


def counted(count: float, noun: str) -> str:
    return f"{int(count):,} {plural(count, noun)}"


def ignore(message: str) -> None:
    """The default `Notify`."""


def tracked(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """With a progress bar, on standard error and only where a person is watching."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total=total, console=Console(stderr=True), transient=True)


def aligned_table(table: "pd.DataFrame", forms: Mapping[str, str] | None = None) -> str:
    """`forms` holds number formats by column. Rows are never cut to the terminal, which would lose digits."""
    columns = []
    for name, column in table.items():
        form = (forms or {}).get(str(name), ".4f")
        known = zip(column.tolist(), column.notna().tolist(), strict=True)
        cells = [str(name), *(_cell(value, form) if is_known else "-" for value, is_known in known)]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if column.dtype.kind in "fiu" else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _cell(value: object, form: str) -> str:
    text = format(value, form) if isinstance(value, float) else str(value)
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= _WIDEST_TEXT else text[: _WIDEST_TEXT - 3] + "..."
