"""DSSP's states and accessibility (Kabsch & Sander 1983), by MDTraj or by mkdssp."""

import functools
import os
import re
import shutil
import string
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.errors import SitegenError
from sitegen.common.process import Failed, run_program
from sitegen.common.sequences import BACKBONE
from sitegen.structures.atoms import Atoms

Dssp = Literal["embedded", "mkdssp"]

MKDSSP_SECONDS = 600
_PDB_HEADER = (
    f"{'HEADER    PROTEIN':<50}01-JAN-00   0XXX\n"
    "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n"
)


class Assignment(NamedTuple):
    states: NDArray[np.str_]  # one of HGIEBTSPL, or ? where the program gave none
    areas: NDArray[np.float64] | None


@functools.cache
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

    surface = accessibility(atoms) if areas else None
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
