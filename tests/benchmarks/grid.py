"""A grid of alignment variants that share their searches, against each variant on its own.

    python -m benchmarks.grid [DATABASE.fasta]

Without a database it invents one: random proteins, and relatives of the queries. Both sides use one core and
prepared databases, and must give the same profiles. The predictor's own time is in neither.
"""

import argparse
import dataclasses
import random
import tempfile
import time
from pathlib import Path

from sitegen.collect.alignment.programs import fasta
from sitegen.collect.alignment.protocol import prepare_protocol
from sitegen.collect.alignment.settings import variants_of
from sitegen.common.errors import refuse
from sitegen.snapshot.settings import Checker
from support import BUNDLED, rows_of

RESIDUES = "AAACDDEEFGGHIIKKLLLMNPQRSSTTVVWY"
GRID = {"iterations": [1, 2, 3], "evalue": [1.0, 1e-3], "filter": ["none", "hssp"]}


def invent_database(path, queries, size):
    rng = random.Random(1)
    proteins = ["".join(rng.choices(RESIDUES, k=350)) for _ in range(size)]
    for relative in queries:
        for _ in range(30):
            relative = "".join(rng.choice(RESIDUES) if rng.random() < 0.12 else letter for letter in relative)
            proteins.append(relative)
    path.write_text(fasta(("protein", protein) for protein in proteins))
    return path


def timed(protocols, queries):
    start = time.perf_counter()
    profiles = [protocol.family(query).profile.read_text() for protocol in protocols for query in queries]
    return time.perf_counter() - start, profiles


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", nargs="?", type=Path)
    parser.add_argument("--chains", type=int, default=3)
    parser.add_argument("--size", type=int, default=50_000, help="sequences in the invented database")
    options = parser.parse_args()
    sequences = [row["sequence"] for row in rows_of(BUNDLED).chains.values()]
    queries = random.Random(1).sample(sequences, options.chains)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        database = options.database or invent_database(folder / "invented.fasta", queries, options.size)
        variants = variants_of("grid", {"database": str(database), **GRID}, Path.cwd(), Checker([], refuse))
        protocols = {name: prepare_protocol(variant, folder / "shared") for name, variant in variants.items()}
        together, profiles = timed(protocols.values(), queries)
        alone, expected = timed([dataclasses.replace(p, cache=folder / name) for name, p in protocols.items()], queries)
    assert profiles == expected
    print("| Work | As a grid (s) | Each variant alone (s) | Ratio |\n|---|---|---|---|")
    work = f"{len(variants)} variants, {len(queries)} chains, {database.name}"
    print(f"| {work} | {together:.1f} | {alone:.1f} | {alone / together:.1f} |")


if __name__ == "__main__":
    main()
