"""Made-up chains as files, and the real pairs of other people's structures and models."""

import csv

import numpy as np

from categories.models.plain_models import by_name
from sitegen.common.sequences import ONE_LETTER
from sitegen.structures.placing import best_chain, on_sequence
from sitegen.structures.read import read_coordinates

THREE_LETTERS = {letter: name for name, letter in ONE_LETTER.items()}


def atom_lines(sequence, positions, chain="A", first=1, b_factors=None):
    """From atom14 coordinates, without the atoms that are NaN."""
    b_factors = np.zeros(len(sequence)) if b_factors is None else b_factors
    return "".join(
        f"ATOM  {serial:5}  {name:3} {THREE_LETTERS[sequence[residue]]} {chain}{residue + first:4}    "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00{b_factors[residue]:6.2f}           {name[0]}\n"
        for serial, ((residue, name), (x, y, z)) in enumerate(by_name(sequence, positions).items(), 1)
    )


def as_chain(sequence, positions):
    return read_coordinates(atom_lines(sequence, positions).encode(), "made up").chains[0]


def expected_rows(folder):
    with (folder / "EXPECTED.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            yield row | {role: next((folder / row["name"]).glob(f"{role}.*")) for role in ("native", "model")}


def real_pairs(folder):
    for row in expected_rows(folder):
        natives, models = (read_coordinates(row[role].read_bytes(), role).chains for role in ("native", "model"))
        structure = next(chain for chain in natives if chain.name == row["native_chain"])
        model, placement = best_chain(models, structure, row["model_chain"])
        yield row, structure, on_sequence(model, structure, placement)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
