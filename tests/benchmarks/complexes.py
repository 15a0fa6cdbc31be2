"""Complexes from files, against dockq-rs and DockQ, in CPU time; and the mapping of large cages.

It needs the docking set in $SITEGEN_SAMPLES/complexes. The peers get an environment of their own, since DockQ needs
NumPy 1.
"""

import os
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import CACHE, SITEGEN, heading, output_of, row, run_with_cpu
from categories.complexes.plain_complexes import disturbed, shuffled, symmetric
from made_up import pdb_text
from sitegen.categories.complexes.target import Complex
from sitegen.structures.read import read_coordinates

COPIES = 10  # of each of the five methods' 40 models
PAIRS = """
import pathlib, sys
models = [path for folder in sys.argv[2:] for path in sorted(pathlib.Path(folder).iterdir())]
pairs = [(str(path), f"{sys.argv[1]}/{path.name}") for path in models]
"""
DOCKQ_RS = PAIRS + "import dockq_rs\nassert len(dockq_rs.score_pairs(pairs)) == len(pairs)"
DOCKQ = f"""{PAIRS}
from DockQ.DockQ import load_PDB, run_on_all_native_interfaces
for model, native in pairs:
    run_on_all_native_interfaces(load_PDB(model), load_PDB(native), chain_map={{"R": "R", "L": "L"}})
"""


def peers_python():
    python = CACHE / "dockq" / "bin" / "python"
    if not python.exists():
        output_of(sys.executable, "-m", "venv", CACHE / "dockq")
        output_of(python, "-m", "pip", "install", "DockQ==2.1.3", "dockq-rs")
    return python


def docking_set(folder):
    with tarfile.open(Path(os.environ["SITEGEN_SAMPLES"], "complexes/docking.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    methods = sorted(path for path in folder.iterdir() if path.name != "natives")
    for method in methods:
        for copy in range(COPIES):
            (folder / f"{method.name}{copy}").symlink_to(method)
    return folder / "natives", [folder / f"{method.name}{copy}" for copy in range(COPIES) for method in methods]


def against_peers(natives, methods):
    command = [*SITEGEN, "score", natives, *methods, "--category", "complexes"]
    run_with_cpu(*SITEGEN, "score", natives, methods[0], "--category", "complexes")  # compiles
    seconds, cpu, megabytes = min(run_with_cpu(*command) for _ in range(3))
    one_core = min(run_with_cpu("taskset", "-c", "0", *command) for _ in range(3))[0]
    own = 1000 * cpu / (40 * len(methods))
    heading("2,000 models", "sitegen (ms a model)", "Peer (ms)", "Times as fast")
    for name, script, folders in (("dockq-rs", DOCKQ_RS, methods), ("DockQ 2.1.3, on 200", DOCKQ, methods[:5])):
        peer = 1000 * run_with_cpu(peers_python(), "-c", script, natives, *folders)[1] / (40 * len(folders))
        row(name, f"{own:.2f}", f"{peer:.1f}", f"{peer / own:.1f}")
    print(f"\n{seconds:.1f} s by the clock, {one_core:.1f} s on one core; {megabytes:.0f} MB\n")


def cages():
    heading("Copies of 200 residues", "Interfaces", "Mapping (s)")
    for group in ("D2", "O", "I"):  # the first loads the compiled code
        rng = np.random.default_rng(0)
        structure = symmetric(rng, group, 200)
        texts = pdb_text(structure), pdb_text(shuffled(rng, disturbed(rng, structure, 2)))
        observed, model = (read_coordinates(text.encode(), "cage").chains for text in texts)
        start, target = time.process_time(), Complex(observed)
        target.mapped(model, 0 if group == "D2" else 40_320)
        if group != "D2":
            row(len(structure), len(target.interfaces), f"{time.process_time() - start:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        against_peers(*docking_set(Path(scratch)))
    cages()
