"""The measures page's worked example, scored by the code that scores everything else."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.models.atoms import lay_out
from sitegen.categories.models.comparison import Target
from sitegen.site.blocks import Block
from sitegen.site.report import Report

RESIDUES = 100
HINGE = 70


def blocks(report: Report) -> Iterator[Block]:
    steps = np.arange(RESIDUES)
    # A helix of the usual pitch and radius, bent into a ring so that it is about as wide as a protein.
    turn, around = np.radians(100) * steps, 2 * np.pi * steps / (RESIDUES + 10)
    reach = 26 + 2.3 * np.cos(turn)
    structure = np.stack([reach * np.cos(around), reach * np.sin(around), 2.3 * np.sin(turn)], axis=1)
    swung = structure.copy()
    swung[HINGE:] = (structure[HINGE:] - structure[HINGE]) @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + structure[HINGE]
    models = {
        "A perfect copy": structure,
        f"The last {RESIDUES - HINGE} residues swung by a right angle": swung,
        f"The last {RESIDUES - HINGE} residues left out": structure[:HINGE],
        "A mirror image": structure * [1, 1, -1],
    }
    letters, names = np.full(RESIDUES, ord("A"), np.uint8), np.full(RESIDUES, b"CA")
    target = Target(lay_out(letters, steps, names, structure))
    rows = [
        {"made_up_model": name, **target.compare(lay_out(letters, steps[: len(xyz)], names[: len(xyz)], xyz)).values}
        for name, xyz in models.items()
    ]
    table = pd.DataFrame(rows)[["made_up_model", "lddt_ca", "tm", "gdt_ts", "rmsd", "coverage"]]
    yield report.table("example", f"Four models of a made-up curved helix of {RESIDUES} residues.", table)
