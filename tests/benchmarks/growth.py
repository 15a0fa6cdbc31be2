"""How `score` and `build` grow from a tenth of the chains to all of them, with ten methods of contacts or of models.

Chains and predictions are simulated. Twenty of each are made, and linked under as many names as are needed.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import sitegen
from benchmarks.timing import SITEGEN, heading, row, run_with_cpu
from categories.contacts.brute_force import globule, noisy_scores
from categories.contacts.files import pdb_text, random_sequence
from categories.models.files import atom_lines
from categories.models.plain_models import made_up

METHODS = [f"simulated{number}" for number in range(10)]
KINDS = 20


def contact_files(seed, length):
    """The structure, then each method's best 3L pairs under its sequence."""
    rng = np.random.default_rng(seed)
    sequence, points = random_sequence(rng, length), globule(rng, length)
    yield pdb_text(sequence, points)
    i, j = np.triu_indices(length, 6)
    for noise in range(len(METHODS)):
        scores = noisy_scores(rng, points, 4 + noise)[i, j]
        best = np.argsort(-scores)[: 3 * length]
        yield sequence + "\n" + "".join(f"{i[at] + 1} {j[at] + 1} 0 8 {scores[at]:.5f}\n" for at in best)


def model_files(seed, length):
    """All heavy atoms, around a compact chain that each method bends a little more."""
    rng = np.random.default_rng(seed)
    (sequence, atoms), trace = made_up(length, seed), globule(rng, length)
    for number in range(1 + len(METHODS)):
        alphas = trace + np.cumsum(rng.normal(0, 0.03 * number, trace.shape), axis=0)
        xyz = atoms - atoms[:, 1:2] + alphas[:, None]
        steps = np.diff(alphas, axis=0) / 3
        xyz[1:, 0], xyz[:-1, 2] = alphas[1:] - steps, alphas[:-1] + steps  # N and C, a peptide bond apart
        yield atom_lines(sequence, xyz)


def write_kinds(folder, category, length):
    """As files, and as a snapshot."""
    files, suffix = (contact_files, "rr") if category == "contacts" else (model_files, "pdb")
    for seed, size in enumerate(np.linspace(0.6 * length, 1.4 * length, KINDS).round().astype(int).tolist()):
        for name, text in zip(["natives", *METHODS], files(seed, size), strict=True):
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"K{seed:02}.{'pdb' if name == 'natives' else suffix}").write_text(text)
    sitegen.add(folder / "snapshot", folder / "natives", observed=True, category=category)
    for method in METHODS:
        sitegen.add(folder / "snapshot", folder / method, method=method, category=category)


def multiply(source, target, times):
    """Each chain's files and rows, under this many names."""
    target.mkdir()
    for path in source.iterdir():
        if path.is_dir():
            multiply(path, target / path.name, times)
        elif path.name.startswith("K"):
            for copy in range(times):
                (target / f"C{copy:04}{path.name}").hardlink_to(path)
        elif path.suffix == ".tsv":
            header, rows = path.read_text().split("\n", 1)
            with (target / path.name).open("w") as table:
                table.write(f"{header}\n")
                table.writelines(f"\n{rows}".replace("\nK", f"\nC{copy:04}K")[1:] for copy in range(times))
        else:
            (target / path.name).write_bytes(path.read_bytes())


def command(name, folder, category):
    if name == "build":
        return [*SITEGEN, "build", folder / "snapshot", "--output", folder / "site"]
    return [*SITEGEN, "score", *(folder / source for source in ("natives", *METHODS)), "--category", category]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=int, default=10_000, help="a multiple of 200")
    parser.add_argument("--length", type=int, default=300, help="the mean number of residues")
    parser.add_argument("--categories", nargs="+", default=["contacts", "modelling"])
    parser.add_argument("--commands", nargs="+", default=["score", "build"])
    parser.add_argument("--keep", type=Path, help="a folder in which the files stay for the next run")
    options = parser.parse_args()
    counts = options.chains // 10, options.chains
    columns = (f"{count:,} chains: {what}" for count in counts for what in ("s", "CPU s", "MB"))
    heading(f"Ten methods, {options.length} residues", *columns, "Times as long")
    with tempfile.TemporaryDirectory() as scratch:
        for category in options.categories:
            folder = (options.keep or Path(scratch)) / f"{category}-{options.length}"
            if not folder.exists():
                write_kinds(folder / "kinds", category, options.length)
                run_with_cpu(*command("score", folder / "kinds", category))  # compiles the measures
            for count in counts:
                if not (folder / str(count)).exists():
                    multiply(folder / "kinds", folder / str(count), count // KINDS)
            for name in options.commands:
                few, many = (run_with_cpu(*command(name, folder / str(count), category)) for count in counts)
                row(f"`{name}`, {category}", *(f"{value:,.1f}" for value in (*few, *many, many[0] / few[0])))


if __name__ == "__main__":
    main()
