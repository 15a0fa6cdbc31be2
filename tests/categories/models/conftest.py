"""A made-up study: 31 novel and 33 homologous chains, and three simulated methods."""

import numpy as np
import pandas as pd
import pytest

import sitegen
from categories.models.files import atom_lines, write
from categories.models.plain_models import disturbed, made_up

NOVEL, CHAINS = 31, 64


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """`atoms` gives every atom and a pLDDT; `trace` close Cα alone; `copier` most of each homologous chain."""
    folder = tmp_path_factory.mktemp("models")
    for number in range(CHAINS):
        sequence, structure = made_up(30 + number % 17, number)
        atoms, trace, copy = (disturbed(structure, number, *errors) for errors in ((1, 0.8), (0.3, 0), (0.8, 0.2)))
        if number < 5:  # the wrong fold
            atoms = disturbed(structure, number, noise=6)
        true = sitegen.residue_lddt(structure[:, 1], atoms[:, 1])
        plddt = np.clip(true + np.random.default_rng(number).normal(size=len(true)) * 10, 0, 100)
        trace[:, [0, *range(2, 14)]] = copy[: number % 7] = np.nan
        files = {
            "natives": atom_lines(sequence, structure),
            "atoms": atom_lines(sequence, atoms, b_factors=plddt),
            "trace": atom_lines(sequence, trace),
        }
        if number >= NOVEL:
            files["copier"] = atom_lines(sequence, copy, b_factors=(100 - plddt) / 10)
        write(folder, {f"{method}/T{number:02}.pdb": text for method, text in files.items()})
    return folder


@pytest.fixture(scope="session")
def snapshot(study):
    folder = study / "2020_01_02"
    sitegen.add(folder, study / "natives", observed=True, category="modelling")
    for method, confidence in (("atoms", "plddt"), ("trace", None), ("copier", "angstrom")):
        sitegen.add(folder, study / method, method=method, category="modelling", confidence=confidence)
    chains = pd.read_csv(folder / "chains.tsv", sep="\t", dtype=str).sort_values("chain")
    chains["novel"] = ["true"] * NOVEL + ["false"] * (CHAINS - NOVEL)
    chains["identity"] = [""] * NOVEL + [str(36 + 2 * number) for number in range(CHAINS - NOVEL)]
    chains["homologue"] = [""] * NOVEL + ["1ABC_B"] * (CHAINS - NOVEL)
    templates = (f"T{at}_A\t{'1abc_<A>' if 40 <= at < 43 else '2xyz_B'}\n" for at in range(NOVEL, CHAINS))
    write(folder, {"predictions/copier.tsv": "chain\ttemplate\n" + "".join(templates)})
    chains.to_csv(folder / "chains.tsv", sep="\t", index=False)
    return folder
