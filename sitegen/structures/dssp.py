"""DSSP's states and accessibility (Kabsch & Sander 1983), by MDTraj or by mkdssp."""

import os
import re
import shutil
import string
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.errors import SitegenError
from sitegen.common.process import Failed, run_program
from sitegen.common.sequences import BACKBONE
from sitegen.structures.residues import PEPTIDE_BOND, Residues
from sitegen.structures.sites import Indices
from sitegen.structures.splitting import Strand

Dssp = Literal["embedded", "mkdssp"]

MKDSSP_SECONDS = 600
NEIGHBOURHOOD = 20.0  # Å between alpha carbons: beyond it, residues neither bond nor shade each other
_PDB_HEADER = (
    f"{'HEADER    PROTEIN':<50}01-JAN-00   0XXX\n"
    "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n"
)


@dataclass(frozen=True)
class Atoms:
    """Those of one model's residues that have a whole backbone, since DSSP assigns no others."""

    positions: NDArray[np.float64]
    names: NDArray[np.bytes_]
    owners: Indices  # each atom's residue
    backbone: Indices  # each residue's N, CA, C and O
    is_proline: NDArray[np.bool_]
    chains: Indices
    serials: Indices  # each residue's place among all those of its chain, whole or not

    @cached_property
    def starts_segment(self) -> NDArray[np.bool_]:
        bonds = np.linalg.norm(self.positions[self.backbone[1:, 0]] - self.positions[self.backbone[:-1, 2]], axis=1)
        return np.append(True, (bonds > PEPTIDE_BOND) | (np.diff(self.chains) != 0))

    @cached_property
    def _alpha_carbons(self) -> NDArray[np.float64]:
        return self.positions[self.backbone[:, 1]]

    def around(self, chain: int) -> "Atoms":
        """A chain with the residues near it. Assigning these alone keeps the time linear in a ribosome or capsid."""
        from scipy.spatial import KDTree

        points = self._alpha_carbons
        own = points[self.chains == chain]
        box = np.flatnonzero(((points > own.min(0) - NEIGHBOURHOOD) & (points < own.max(0) + NEIGHBOURHOOD)).all(1))
        distances, _ = KDTree(own).query(points[box], distance_upper_bound=NEIGHBOURHOOD)
        near = np.zeros(len(self.chains), np.bool_)
        near[box[np.isfinite(distances)]] = True
        return self.only(near)

    def only(self, residues: NDArray[np.bool_]) -> "Atoms":
        atoms = residues[self.owners]
        return Atoms(
            self.positions[atoms],
            self.names[atoms],
            (np.cumsum(residues) - 1)[self.owners[atoms]],
            (np.cumsum(atoms) - 1)[self.backbone[residues]],
            self.is_proline[residues],
            self.chains[residues],
            self.serials[residues],
        )


def atoms_of(residues: Residues, strands: list[Strand]) -> Atoms:
    members = np.concatenate([strand.residues for strand in strands])
    atoms, owners = residues.atoms_of(members)
    places = np.full(len(residues.owners) + 1, -1)  # the last stands for an atom that is missing
    places[atoms] = np.arange(len(atoms))
    backbone = places[residues.backbone[members]]
    # As in DSSP, a modified proline counts as any other residue.
    is_proline = np.isin(residues.labels["name"][members], [b"PRO", b"NPRO", b"CPRO"])
    sizes = [len(strand.residues) for strand in strands]
    chains, serials = np.repeat(np.arange(len(sizes)), sizes), np.concatenate([np.arange(size) for size in sizes])
    every = Atoms(residues.xyz[atoms], residues.names[atoms], owners, backbone, is_proline, chains, serials)
    return every.only(backbone.min(axis=1) >= 0)


class Assignment(NamedTuple):
    states: NDArray[np.str_]  # one of HGIEBTSPL, or ? where the program gave none
    areas: NDArray[np.float64] | None


@cache
def assigned_by(dssp: Dssp) -> str:
    """The program and its version, as a snapshot records them."""
    if dssp == "embedded":
        return f"MDTraj {version('mdtraj')}"
    if not shutil.which("mkdssp"):
        raise SitegenError("mkdssp is not on the PATH. On Debian or Ubuntu: apt install dssp libcifpp-data")
    printed = subprocess.run(["mkdssp", "--version"], capture_output=True, text=True, check=False)
    number = re.search(r"[0-9]+(\.[0-9]+)+", printed.stdout + printed.stderr)
    return f"mkdssp {number[0] if number else '(version unknown)'}"


def assign(atoms: Atoms, dssp: Dssp, *, areas: bool) -> Assignment:
    if dssp == "mkdssp":
        return _by_mkdssp(atoms)
    from sitegen.structures.surface import accessibility

    surface = accessibility(atoms.positions, atoms.backbone, atoms.owners) if areas else None
    return Assignment(_states_by_mdtraj(atoms), surface)


def _states_by_mdtraj(atoms: Atoms) -> NDArray[np.str_]:
    import mdtraj

    topology = mdtraj.Topology()
    kinds = [(name, mdtraj.element.get_by_symbol(name[0])) for name in BACKBONE]
    for is_proline, starts in zip(atoms.is_proline.tolist(), atoms.starts_segment.tolist(), strict=True):
        if starts:  # MDTraj sees breaks only between chains
            chain = topology.add_chain()
        residue = topology.add_residue("PRO" if is_proline else "ALA", chain)
        for atom, element in kinds:
            topology.add_atom(atom, element, residue)
    nanometres = atoms.positions[atoms.backbone.ravel()] / 10
    states = mdtraj.compute_dssp(mdtraj.Trajectory(nanometres, topology), simplified=False)[0]
    return np.where(states == " ", "L", states)


def _by_mkdssp(atoms: Atoms) -> Assignment:
    """mkdssp refuses many files as they come, so it gets the atoms alone, numbered afresh."""
    labels = _labels(atoms)
    with tempfile.TemporaryDirectory(prefix="sitegen-") as name:
        scratch = Path(name)
        (scratch / "in.pdb").write_text(_as_pdb(atoms, labels), "ascii", "replace")
        command = ["mkdssp", "--output-format", "dssp", "in.pdb"]
        try:
            output = run_program(command, cwd=scratch, scratch=scratch, stdin=Path(os.devnull), timeout=MKDSSP_SECONDS)
        except Failed as failure:
            raise ValueError(failure.message) from None
        lines = output.read_text("ascii", "replace").partition("  #  RESIDUE")[2].splitlines()[1:]
    found = {line[11] + line[6:10]: line for line in lines if len(line) > 38 and line[13] != "!"}
    if not found:
        raise ValueError("mkdssp assigned no residue")
    states = [found[label][16].replace(" ", "L") if label in found else "?" for label in labels]
    areas = [float(found[label][34:38]) if label in found else np.nan for label in labels]
    return Assignment(np.array(states), np.array(areas))


def _labels(atoms: Atoms) -> list[str]:
    """A chain letter and a number for each residue, with a gap in the numbers at each break."""
    letters = iter(string.ascii_letters + string.digits)
    labels, letter, number = [], "", 9999
    for length in np.diff(np.flatnonzero(atoms.starts_segment), append=len(atoms.chains)).tolist():
        if number + length > 9999:
            letter, number = next(letters, ""), 1
        if not letter or length > 9998:
            raise ValueError("it is too large for mkdssp")
        labels += [f"{letter}{place:4}" for place in range(number, number + length)]
        number += length + 1
    return labels


def _as_pdb(atoms: Atoms, labels: list[str]) -> str:
    # One name serves for all residues but proline: DSSP tells no others apart, and may not know a modified one.
    residues = ["PRO" if is_proline else "ALA" for is_proline in atoms.is_proline.tolist()]
    positions = atoms.positions - atoms.positions.mean(axis=0).round()  # so that they fit their columns
    columns = zip(atoms.names.tolist(), atoms.owners.tolist(), positions.tolist(), strict=True)
    lines = [
        f"ATOM  {serial % 99_999 + 1:5} {name.decode()[:4]:^4} {residues[owner]} {labels[owner]}    "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00          {name.decode()[:1]:>2}\n"
        for serial, (name, owner, (x, y, z)) in enumerate(columns)
    ]
    return _PDB_HEADER + "".join(lines) + "END\n"
