"""DSSP's states and accessibility (Kabsch & Sander 1983), by MDTraj or by mkdssp."""

import os
import re
import shutil
import string
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats
from sitegen.common.errors import SitegenError
from sitegen.common.process import Failed, run_program
from sitegen.common.sequences import BACKBONE
from sitegen.structures.residues import Residues
from sitegen.structures.sites import Labels, changes
from sitegen.structures.splitting import Strand

Dssp = Literal["embedded", "mkdssp"]

MKDSSP_SECONDS = 600
NEIGHBOURHOOD = 20.0  # Å between alpha carbons: beyond it, residues neither bond nor shade each other
_PDB_HEADER = (
    f"{'HEADER    PROTEIN':<50}01-JAN-00   0XXX\n"
    "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n"
)


class Assignment(NamedTuple):
    """For those of a chain's residues that have a whole backbone, since DSSP assigns no others."""

    labels: Labels
    states: NDArray[np.str_]  # one of HGIEBTSPL, or ? where the program gave none
    areas: Floats  # Å², or NaN
    follows_break: Flags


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


def assign(
    residues: Residues, strands: list[Strand], wanted: Iterable[int], dssp: Dssp, *, areas: bool
) -> Iterator[tuple[int, Assignment]]:
    """Each wanted strand is assigned with only the residues near it, which keeps the time linear in a capsid."""
    from scipy.spatial import KDTree

    whole = [strand.residues[residues.is_whole[strand.residues]] for strand in strands]
    members, chains = np.concatenate(whole), np.repeat(np.arange(len(whole)), list(map(len, whole)))
    points = residues.xyz[residues.backbone[members, 1]]
    for chain in (chain for chain in wanted if len(whole[chain])):
        own = points[chains == chain]
        box = np.flatnonzero(((points > own.min(0) - NEIGHBOURHOOD) & (points < own.max(0) + NEIGHBOURHOOD)).all(1))
        near = box[np.isfinite(KDTree(own).query(points[box], distance_upper_bound=NEIGHBOURHOOD)[0])]
        model, follows_break = residues.take(members[near]), changes(chains[near])
        follows_break[1:] |= ~residues.bonded(members[near])
        found = _by_mkdssp(model, follows_break) if dssp == "mkdssp" else _by_mdtraj(model, follows_break, areas=areas)
        yield chain, Assignment(*(column[chains[near] == chain] for column in (model.labels, *found, follows_break)))


def _names(model: Residues) -> list[str]:
    """One name serves for all residues but proline: DSSP tells no others apart, and may not know a modified one."""
    return ["PRO" if name in (b"PRO", b"NPRO", b"CPRO") else "ALA" for name in model.labels["name"].tolist()]


def _by_mdtraj(model: Residues, follows_break: Flags, *, areas: bool) -> tuple[NDArray[np.str_], Floats]:
    import mdtraj

    from sitegen.structures.surface import accessibility

    surface = accessibility(model.xyz, model.backbone, model.owners) if areas else np.full(len(model.labels), np.nan)
    topology = mdtraj.Topology()
    kinds = [(name, mdtraj.element.get_by_symbol(name[0])) for name in BACKBONE]
    for name, starts in zip(_names(model), follows_break.tolist(), strict=True):
        if starts:  # MDTraj sees breaks only between chains
            chain = topology.add_chain()
        residue = topology.add_residue(name, chain)
        for atom, element in kinds:
            topology.add_atom(atom, element, residue)
    nanometres = model.xyz[model.backbone.ravel()] / 10
    states = mdtraj.compute_dssp(mdtraj.Trajectory(nanometres, topology), simplified=False)[0]
    return np.where(states == " ", "L", states), surface


def _by_mkdssp(model: Residues, follows_break: Flags) -> tuple[NDArray[np.str_], Floats]:
    """mkdssp refuses many files as they come, so it gets the atoms alone, numbered afresh."""
    labels = _labels(follows_break)
    with tempfile.TemporaryDirectory(prefix="sitegen-") as name:
        scratch = Path(name)
        (scratch / "in.pdb").write_text(_as_pdb(model, labels), "ascii", "replace")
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
    return np.array(states), np.array(areas)


def _labels(follows_break: Flags) -> list[str]:
    """A chain letter and a number for each residue, with a gap in the numbers at each break."""
    letters = iter(string.ascii_letters + string.digits)
    labels, letter, number = [], "", 9999
    for length in np.diff(np.flatnonzero(follows_break), append=len(follows_break)).tolist():
        if number + length > 9999:
            letter, number = next(letters, ""), 1
        if not letter or length > 9998:
            raise ValueError("it is too large for mkdssp")
        labels += [f"{letter}{place:4}" for place in range(number, number + length)]
        number += length + 1
    return labels


def _as_pdb(model: Residues, labels: list[str]) -> str:
    residues = _names(model)
    positions = model.xyz - model.xyz.mean(axis=0).round()  # so that they fit their columns
    columns = zip(model.names.tolist(), model.owners.tolist(), positions.tolist(), strict=True)
    lines = [
        f"ATOM  {serial % 99_999 + 1:5} {name.decode()[:4]:^4} {residues[owner]} {labels[owner]}    "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00          {name.decode()[:1]:>2}\n"
        for serial, (name, owner, (x, y, z)) in enumerate(columns)
    ]
    return _PDB_HEADER + "".join(lines) + "END\n"
