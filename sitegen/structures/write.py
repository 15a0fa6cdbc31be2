"""One chain as a snapshot stores it: a gzipped file whose residues are numbered by their position in its sequence."""

import gzip
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self, TypeVar

import numpy as np
from gemmi import cif

from sitegen.common.arrays import Integers
from sitegen.common.on_disk import Spill, Spilled
from sitegen.structures.alignment import Alignable, agree
from sitegen.structures.chain import ProteinChain
from sitegen.structures.placing import LEAST_IDENTITY
from sitegen.structures.read import parse, protein_chain, refusing
from sitegen.structures.residues import THREE_LETTERS, Residues, described, residues_of
from sitegen.structures.sites import UnreadableError
from sitegen.structures.splitting import Sequenced, Strand

File = TypeVar("File")

_BYTES_PER_ATOM = 40
_RENUMBER = "Store one chain, numbered by position in its sequence, as `sitegen add` does."
_TAGS = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id "
    "Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_asym_id auth_seq_id"
)


class Readable(Protocol):
    def read_bytes(self) -> bytes: ...


@dataclass(frozen=True, eq=False)
class ChainInMemory:
    """Stands for a stored file, which is spelled only if it is saved."""

    held: ProteinChain | Spilled[ProteinChain]
    with_gaps: ProteinChain | None = None  # the same with an X for each missing residue, where `chain` has only breaks

    def kept_in(self, spill: Spill) -> Self:
        """The same file, whose atoms may wait on disk."""
        chain = self.chain
        return replace(self, held=spill.keep(chain, _BYTES_PER_ATOM * len(chain.xyz)))

    @property
    def chain(self) -> ProteinChain:
        return self.held if isinstance(self.held, ProteinChain) else self.held.get()

    @property
    def name(self) -> str:
        return f"chain{self._file[0]}"

    def read_bytes(self) -> bytes:
        return self._file[1]

    @cached_property
    def _file(self) -> tuple[str, bytes]:
        return chain_file(self.chain)


def gaps_opened(file: File) -> File | ChainInMemory:
    return ChainInMemory(file.with_gaps) if isinstance(file, ChainInMemory) and file.with_gaps else file


def chain_in(file: Readable, sequence: str) -> ProteinChain:
    """A snapshot's structure or model. Raises InputError."""
    if isinstance(file, ChainInMemory):
        return file.chain
    return read_stored(file.read_bytes(), str(file), sequence)


def chain_file(chain: ProteinChain) -> tuple[str, bytes]:
    """The suffix and the content: PDB where the chain fits its columns, else mmCIF."""
    fits = (
        len(chain.sequence) < 10_000
        and len(chain.xyz) < 100_000
        and ((chain.xyz > -999.9) & (chain.xyz < 9999.9)).all()
        # pLDDT from 0 to 1 may have more decimals than the column.
        and ((chain.b_factors > -99.9) & (chain.b_factors < 999.9)).all()
        and (chain.b_factors == chain.b_factors.astype(np.float64).round(2).astype(np.float32)).all()
        and (chain.xyz == chain.xyz.round(3)).all()
    )
    if fits:
        return ".pdb.gz", _gzipped(_pdb_lines(chain))
    return ".cif.gz", mmcif_file([(replace(chain, name="A"), "A", np.arange(len(chain.sequence)))])


def mmcif_file(chains: Iterable[tuple[ProteinChain, str, Integers]]) -> bytes:
    """Gzipped. Each chain comes with its label_asym_id, and for each position its label_seq_id less one, or -1."""
    lines = ["data_chain\nloop_\n", *(f"_atom_site.{tag}\n" for tag in _TAGS.split())]
    earlier = 0
    for chain, label, places in chains:
        label_id, author_id = cif.quote(label), cif.quote(chain.name)
        label_numbers = [str(place + 1) if place >= 0 else "." for place in places.tolist()]
        for serial, name, residue, number, (x, y, z), b_factor in _atoms(chain):
            lines.append(
                f"ATOM {earlier + serial} {cif.quote(name[0])} {cif.quote(name)} . {residue} {label_id} "
                f"{label_numbers[number - 1]} {x} {y} {z} 1 {np.float32(b_factor)!s} {author_id} {number}\n"
            )
        earlier += len(chain.xyz)
    return _gzipped(lines)


def _gzipped(lines: Iterable[str]) -> bytes:
    packed = gzip.compress("".join(lines).encode("ascii", "replace"), 6, mtime=0)
    return packed[:9] + b"\xff" + packed[10:]  # the tenth byte would name the operating system


def _atoms(chain: ProteinChain) -> Iterator[tuple[int, str, str, int, list[float], float]]:
    columns = zip(
        chain.atom_names.tolist(), chain.positions.tolist(), chain.xyz.tolist(), chain.b_factors.tolist(), strict=True
    )
    for serial, (name, position, xyz, b_factor) in enumerate(columns, 1):
        residue = THREE_LETTERS.get(chain.sequence[position], "UNK")
        yield serial, name.decode("ascii", "replace") or "X", residue, position + 1, xyz, b_factor


def _pdb_lines(chain: ProteinChain) -> Iterator[str]:
    for serial, name, residue, number, (x, y, z), b_factor in _atoms(chain):
        padded = name if len(name) == 4 else f" {name:3}"
        yield (
            f"ATOM  {serial:5} {padded} {residue} A{number:4}    "
            f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00{b_factor:6.2f}           {name[0]}\n"
        )
    yield "END\n"


def read_stored(content: bytes, file: str, sequence: str, remedy: str = _RENUMBER) -> ProteinChain:
    """Raises InputError unless the file holds one chain, whose numbers put it on `sequence`.

    As from `on_sequence`, a residue that differs keeps its own letter.
    """
    with refusing(file, remedy):
        header, sites, _ = parse(content)
        residues = residues_of(sites, header.parents, [])
        every, places = np.arange(len(residues.labels)), residues.labels["number"] - 1
        if len(set(residues.labels["chain"].tolist())) != 1:
            raise UnreadableError("it does not hold just one protein chain")
        check_places(residues, every, places, sequence)
        letters = np.frombuffer(bytearray(sequence.encode()), "S1")
        letters[places] = residues.letters
        placed = Sequenced(letters.tobytes().decode(), places)
        return protein_chain(Strand("A", every, residues.bonded(every)), residues, placed)


def check_places(residues: Residues, members: Integers, places: Integers, sequence: str) -> None:
    """Raises UnreadableError unless the places that a stored file gives these residues put them on the sequence."""
    labels, is_observed = residues.labels.take(members), residues.backbone[members, 1] >= 0
    if not (np.diff(places, prepend=-1, append=len(sequence)) > 0).all():
        raise UnreadableError(f"{described(labels)} is not numbered in order, within 1 to {len(sequence):,}")
    if not is_observed.any():
        raise UnreadableError(f"{described(labels)} has no alpha carbon")
    same = agree(Alignable.of(residues.letters[members].tobytes().decode()).codes, Alignable.of(sequence).codes[places])
    if same[is_observed].mean() < LEAST_IDENTITY:
        residue, letter = described(labels[~same][:1]), sequence[places[~same][0]]
        raise UnreadableError(f"it has {residue} where the sequence has {letter}, and so on")
