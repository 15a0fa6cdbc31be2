"""records/left-out.tsv: the entries that are no targets, and why. Structures among them still count as homologues."""

import csv
import datetime
import io
from collections import Counter
from collections.abc import Container, Mapping
from pathlib import Path

from sitegen.collect.novelty import ChainRow
from sitegen.common.errors import refuse
from sitegen.common.files import write_whole
from sitegen.common.tables import read_table
from sitegen.snapshot.editor import Cells

OBSOLETE = "obsolete"
LOW_RESOLUTION = "low resolution"
INTEGRATIVE = "integrative model"
COMPUTED = "computed model"
NO_PROTEIN = "no protein chain of 30 residues"

_OF_A_CHAIN = ("released", "collected", "resolution", "sequence")
_COLUMNS = ("entry", "reason", "snapshot", "chain", *_OF_A_CHAIN)


class LeftOut:
    def __init__(self, records: Path) -> None:
        self.path = records / "left-out.tsv"
        self.entries: dict[str, list[Cells]] = {}  # a row for each chain, or one with no chain
        if self.path.exists():
            for batch in read_table(self.path, str(self.path), _COLUMNS, refuse):
                for cells in zip(*(batch.columns[name] for name in _COLUMNS), strict=True):
                    row = dict(zip(_COLUMNS, map(str.strip, cells), strict=True))
                    self.entries.setdefault(row["entry"], []).append(row)

    def reason(self, entry: str) -> str:
        return self.entries[entry][0]["reason"] if entry in self.entries else ""

    def add(self, entry: str, reason: str, date: datetime.date, chains: Mapping[str, ChainRow]) -> None:
        """Without `chains`, it keeps the rows that it has."""
        if self.reason(entry) == reason:
            return
        rows = [{"chain": chain} | {name: row.get(name, "") for name in _OF_A_CHAIN} for chain, row in chains.items()]
        rows = rows or self.entries.get(entry, [dict.fromkeys(_COLUMNS, "")])
        self.entries[entry] = [row | {"entry": entry, "reason": reason, "snapshot": str(date)} for row in rows]

    def chains(self, targets: Container[str]) -> dict[str, ChainRow]:
        """Those that are not among the `targets`, as rows whose novelty is not in question."""
        rows = (row for rows in self.entries.values() for row in rows if row["sequence"])
        return {row["chain"]: row | {"novel": "false"} for row in rows if row["chain"] not in targets}

    def counts(self, date: datetime.date) -> Counter[str]:
        """The entries that one snapshot was the first to leave out, by reason."""
        return Counter(rows[0]["reason"] for rows in self.entries.values() if rows[0]["snapshot"] == str(date))

    def save(self) -> None:
        writer = csv.DictWriter(text := io.StringIO(), _COLUMNS, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(row for _, rows in sorted(self.entries.items()) for row in rows)
        if self.entries or self.path.exists():
            write_whole(self.path, text.getvalue().encode())
