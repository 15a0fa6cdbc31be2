"""Observed atoms that are kept beside a snapshot until contacts or models need them.

They are no part of the format, so they are neither sealed nor published. A file is named for its chain's id, sequence
and states: however the row comes to change, it cannot be given the atoms of another structure.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from sitegen.common.files import sha256
from sitegen.snapshot.edited import ByChain, EditedTable
from sitegen.snapshot.journal import PRIVATE_ATOMS
from sitegen.snapshot.kinds import ChainFile
from sitegen.snapshot.layout import chain_file_suffix
from sitegen.snapshot.model import Snapshot

_IGNORE_FILE = f"{PRIVATE_ATOMS}/.gitignore"


def stored_atoms(snapshot: Snapshot) -> dict[str, Path]:
    """By chain."""
    by_key = {file.name.partition(".")[0]: file for file in _files_in(snapshot.folder)} if snapshot.layout.paths else {}
    chains, found = snapshot.chains, {}
    for number, chain in enumerate(chains.ids if by_key else ()):
        if file := by_key.get(_key(chain, chains.sequence.text(number), chains.tracks["dssp"].text(number))):
            found[chain] = file
    return found


def stage_atoms(atoms: ByChain[ChainFile], chains: EditedTable, folder: Path, stage: Path) -> set[str]:
    """Stage the files that `folder` lacks, and return those of its files that belong to no chain any more."""
    present = {f"{PRIVATE_ATOMS}/{file.name}" for file in _files_in(folder)}
    wanted = dict(_named(atoms, chains))
    if new := [file for file in wanted if file not in present or not isinstance(wanted[file], Path)]:
        (stage / PRIVATE_ATOMS).mkdir()
        (stage / _IGNORE_FILE).write_bytes(b"*\n")  # first, so that git passes over what a killed command leaves
        for file in new:
            (stage / file).write_bytes(wanted[file].read_bytes())
    return present - wanted.keys() if wanted or not present else present | {_IGNORE_FILE}


def _named(atoms: ByChain[ChainFile], chains: Mapping[str, Mapping[str, str]]) -> Iterator[tuple[str, ChainFile]]:
    for chain, file in atoms.items():
        if chain in chains:
            name = _key(chain, chains[chain]["sequence"], chains[chain]["dssp"]) + chain_file_suffix(file.name)
            if chain in atoms.changes or name == file.name:
                yield f"{PRIVATE_ATOMS}/{name}", file


def _key(chain: str, sequence: str, states: str) -> str:
    return sha256(f"{chain}\t{sequence}\t{states}".encode())[:32]


def _files_in(folder: Path) -> list[Path]:
    return sorted((folder / PRIVATE_ATOMS).glob("*.gz"))
