"""A user's table of the interfaces that count: a target and two chains in each row."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sitegen.common.errors import InputError, Problem
from sitegen.common.tables import Rows, read_table
from sitegen.importing.ids import parse_id
from sitegen.structures.assembly import FILES_OWN

ChainPair = tuple[str, str]

_TARGETS = ("pdb_id", "target", "complex", "id", "entry", "pdb")
# The headings of the two chains without their 1 and 2, and whose names for the chains they promise.
_CHAINS = {
    "label_asym_id_": "label",
    "auth_asym_id_": "author",
    "interface_chain_id_": "",
    "chain_": "",
    "chain_id_": "",
    "chain": "",
}
_NOT_PROTEIN = re.compile(r"dna|rna|ligand|ion|glycan", re.IGNORECASE)
_ASSEMBLY = re.compile(r"[-_.]assembly[-_]?(\w+)$", re.IGNORECASE)


class Listed(NamedTuple):
    pairs: list[ChainPair]
    line: int


class Offered(NamedTuple):
    """What a structure has to choose from."""

    interfaces: Sequence[ChainPair]  # by the author's names
    label_ids: Mapping[str, str]  # by those names; empty for a PDB file
    assembly: str  # the one that was taken


class InterfaceList:
    def __init__(self, path: Path) -> None:
        """Raises InputError."""
        self.file, self.naming, self.not_protein = str(path), "", 0
        self.entries: dict[str, dict[str, Listed]] = {}  # and by the assembly that an id names, if any
        for rows in self._batches(path):
            target = next((name for name in _TARGETS if name in rows.columns), "")
            prefix = next(prefix for prefix in _CHAINS if f"{prefix}1" in rows.columns)
            if not target:
                raise InputError.at(self.file, None, "no column names the target.", "Head it target, or pdb_id.")
            self.naming = _CHAINS[prefix]
            kinds = [cells for name, cells in rows.columns.items() if "chain_type" in name]
            for at, line in enumerate(rows.lines):
                name, first, second = (rows.columns[one][at].strip() for one in (target, f"{prefix}1", f"{prefix}2"))
                if any(_NOT_PROTEIN.fullmatch(cells[at].strip()) for cells in kinds):
                    self.not_protein += 1
                    continue
                if not (name and first and second) or first == second:
                    raise InputError.at(
                        self.file, line, "this is no interface.", "Give a target and two of its chains."
                    )
                entry, assembly = _entry_and_assembly(name)
                self.entries.setdefault(entry, {}).setdefault(assembly, Listed([], line)).pairs.append((first, second))

    def _batches(self, path: Path) -> list[Rows]:
        problems: list[Problem] = []
        refusals = []
        for prefix in _CHAINS:
            try:
                batches = list(read_table(path, self.file, (f"{prefix}1", f"{prefix}2"), problems.append))
            except InputError as error:
                refusals.append(error)
                continue
            if problems:
                raise InputError(problems)
            return batches
        if len({str(error) for error in refusals}) == 1:  # whatever its headings
            raise refusals[0]
        remedy = "Start it with a row that names the columns target, chain_1 and chain_2."
        raise InputError.at(self.file, None, "no header row names two chains.", remedy)

    def assemblies_of(self, structure: str) -> dict[str, Listed]:
        return self.entries.get(_entry_and_assembly(structure)[0], {})

    def rows_for(self, structure: str, offered: Offered) -> Listed | None:
        """Those of its assembly. A file that names none is taken for the one that is listed."""
        listed, assembly = self.assemblies_of(structure), _entry_and_assembly(structure)[1] or offered.assembly
        if assembly == FILES_OWN and len(listed) == 1:
            [assembly] = listed
        return listed.get(assembly) or listed.get("")

    def chosen(self, structures: Mapping[str, Offered]) -> dict[str, list[ChainPair] | None]:
        """Each listed structure's interfaces by the author's names, or None where the list does not fit it.

        A list names all its chains in one way, so the structures that fit only one way tell which. Raises InputError.
        """
        listed = {name: rows for name, offered in structures.items() if (rows := self.rows_for(name, offered))}
        readings = {
            name: {way: _read(rows.pairs, structures[name], way) for way in ("author", "label")}
            for name, rows in listed.items()
        }
        fitting = [[way for way, pairs in ways.items() if pairs] for ways in readings.values()]
        told = {self.naming} if self.naming else {ways[0] for ways in fitting if len(ways) == 1}
        if len(told) == 1:
            return {name: ways[min(told)] for name, ways in readings.items()}
        for name, ways in readings.items():
            if ways["author"] != ways["label"]:
                cause = f"the chains of {name} are others by the author's letters than by label_asym_id, and it is "
                remedy = "Head the columns auth_asym_id_1 and _2 or, as FoldBench means them, label_asym_id_1 and _2."
                raise InputError.at(self.file, listed[name].line, cause + "unclear which the list means.", remedy)
        return {name: ways["author"] for name, ways in readings.items()}


def _entry_and_assembly(target: str) -> tuple[str, str]:
    """The entry is the same for 1ABC, pdb_00001abc and 1abc-assembly1."""
    entry, *assembly = _ASSEMBLY.split(target)
    return "_".join(parse_id(entry)), "".join(assembly)


def _read(pairs: list[ChainPair], offered: Offered, way: str) -> list[ChainPair] | None:
    """The structure's interfaces that the pairs name, if they all name one. A PDB file has only the author's names."""
    names = offered.label_ids if way == "label" else {}
    by_names = {frozenset(names.get(chain, chain) for chain in pair): pair for pair in offered.interfaces}
    wanted = set(map(frozenset, pairs))
    return [pair for key, pair in by_names.items() if key in wanted] if wanted <= by_names.keys() else None
