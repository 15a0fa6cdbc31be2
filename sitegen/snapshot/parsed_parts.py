"""The parts of a table, each parsed once. What concerns a table as a whole is still checked at every reading."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from sitegen.common.cache import Cache, Kept, key_of
from sitegen.common.errors import InputError, refuse
from sitegen.common.tables import OnProblem, Rows
from sitegen.snapshot.columns import Schema
from sitegen.snapshot.kinds import PAIR, StoredPairs
from sitegen.snapshot.layout import CHAINS, part_of
from sitegen.snapshot.model import Chains
from sitegen.snapshot.residues import Values
from sitegen.snapshot.tables import ParsedRows, parse_cells


class ParsedParts:
    def __init__(self, cache: Cache, checksums: Mapping[str, str]) -> None:
        self.cache, self.checksums = cache, checksums
        self.of_chains = {checksum for file, checksum in checksums.items() if file.startswith(f"{CHAINS}/")}

    def batches(
        self,
        file: str,
        read: Callable[[OnProblem], Iterable[Rows]],
        schema: Schema,
        chains: Chains | None,
        report: OnProblem,
    ) -> Iterator[Rows]:
        """`chains` are those that its rows refer to. A file with any fault is read in the plain way, to report it."""
        if not part_of(file) or (chains is None and not file.startswith(f"{CHAINS}/")):
            yield from read(report)
            return
        key = key_of("rows", file.partition("/")[0], self.checksums[file])
        kept = self.cache.get(key)
        if kept is None or not self.of_chains.issuperset(kept["chains"]):
            if (kept := self._parse(read, schema, chains)) is None:
                yield from read(report)
                return
            self.cache.put(key, kept)
        values = {name: Values(*pair) for name, pair in kept["values"].items()}
        if len(kept["lines"]):
            yield ParsedRows(file, kept["lines"].tolist(), kept["texts"], {}, values, set(kept["forms"]))

    def pairs(
        self,
        file: str,
        read: Callable[[OnProblem], Iterable[tuple[str, StoredPairs]]],
        lengths: Mapping[str, int],
        report: OnProblem,
    ) -> list[tuple[str, StoredPairs]]:
        """A file of contacts, by chain. They were held against the `lengths` of their chains."""
        key = key_of("pairs", self.checksums[file])
        kept = self.cache.get(key)
        if kept is not None and all(lengths.get(chain) == length for chain, length, _ in kept["chains"]):
            return [(chain, np.frombuffer(pairs, PAIR)) for chain, _, pairs in kept["chains"]]
        try:
            found = list(read(refuse))
        except InputError:
            return list(read(report))
        self.cache.put(key, {"chains": [(chain, lengths[chain], pairs.tobytes()) for chain, pairs in found]})
        return found

    def _parse(self, read: Callable[[OnProblem], Iterable[Rows]], schema: Schema, chains: Chains | None) -> Kept | None:
        try:
            rows = parse_cells(read(refuse), schema, chains, refuse)
        except InputError:
            return None
        files: Iterable[str] = ()  # a row's cells were held against the length of its chain
        if chains is not None:
            files = chains.origins["file"].take([chains.numbers[chain] for chain in rows.columns["chain"]]).unique()
        return {
            "lines": np.array(rows.lines, np.int64),
            "texts": rows.columns,
            "values": rows.values,
            "forms": sorted(rows.forms),
            "chains": [self.checksums[file] for file in files],
        }
