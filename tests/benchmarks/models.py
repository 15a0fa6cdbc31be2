"""Scoring 3D models, in CPU time, against the program TMscore and against biotite's lDDT.

The pairs are the real ones under $SITEGEN_SAMPLES/models. Without that folder, they are made up, at the same lengths.
"""

import argparse
import gzip
import os
import resource
import subprocess
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import biotite.structure as biotite
import numpy as np

from benchmarks.timing import SITEGEN, heading, output_of, row, seconds_of
from categories.models.files import as_chain, real_pairs
from categories.models.plain_models import disturbed, made_up
from sitegen import residue_lddt, score_models
from sitegen.categories.models.atoms import laid_out
from sitegen.categories.models.superposition import superpose
from sitegen.structures.write import chain_file

LENGTHS = (108, 473, 264, 147, 179, 133, 138, 74, 136, 286, 286, 59, 58, 87, 87, 62, 155, 197, 43, 43)
METHODS = [f"m{number}" for number in range(10)]


def cpu_seconds(work, repeats=3):
    """The least, of this process and of those that it starts."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return min(times)


def pairs():
    folder = Path(os.environ.get("SITEGEN_SAMPLES", ""), "models")
    if (folder / "EXPECTED.tsv").exists():
        return "real", [(structure, model) for _, structure, model in real_pairs(folder)]
    chains = [made_up(length, seed) for seed, length in enumerate(LENGTHS)]
    return "made-up", [(as_chain(text, xyz), as_chain(text, disturbed(xyz, 0))) for text, xyz in chains]


def write_chain(path, chain):
    """Numbered alike and with one chain, since TMscore pairs residues by their numbers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        gzip.decompress(chain_file(replace(chain, xyz=chain.xyz.round(3), b_factors=chain.b_factors.round(2)))[1])
    )


def write_set(folder, chains):
    """A structure and its methods' slightly shaken models, for each pair."""
    random, names = np.random.default_rng(0), [f"T{number:04}" for number in range(len(chains))]
    for name, (structure, model) in zip(names, chains, strict=True):
        write_chain(folder / "natives" / f"{name}.pdb", structure)
        for method in METHODS:
            shaken = model.xyz + random.normal(size=model.xyz.shape) * 0.1
            write_chain(folder / method / f"{name}.pdb", replace(model, xyz=shaken))
    return names


def of_four_proteins(chains):
    """Forty structures of each, as of a drug's targets: every one lacks other ends and another loop."""
    random = np.random.default_rng(0)
    for structure, model in [pair for pair in chains if 130 < len(pair[0].sequence) < 300][:4]:
        for _ in range(40):
            length, at = len(structure.sequence), structure.positions
            first, last, loop = random.integers(8), length - random.integers(8), random.integers(30, length - 40)
            kept = (at >= first) & (at < last) & ((at < loop) | (at >= loop + random.integers(1, 9)))
            atoms = {name: getattr(structure, name)[kept] for name in ("positions", "atom_names", "xyz", "b_factors")}
            yield replace(structure, **atoms), model


def score_command(folder):
    return [*SITEGEN, "score", *(folder / name for name in ("natives", *METHODS)), "--category", "modelling"]


def compare_files(work, folder, names, target):
    ours, theirs = partial(output_of, *score_command(folder)), partial(run_tmscore, folder, names, METHODS)
    compare(work, len(names) * len(METHODS), ours, "TMscore", theirs, target)


def compare_cores(folder):
    """By the clock, so on an idle machine."""
    cores = sorted(os.sched_getaffinity(0))
    commands = (["taskset", "-c", ",".join(map(str, cores[:count])), *score_command(folder)] for count in (1, 2))
    one, two = (seconds_of(partial(output_of, *command)) for command in commands)
    print(f"\nThe last set takes {one:.2f} s on one core and {two:.2f} s on two: {one / two:.2f} times as fast.")


def run_tmscore(folder, names, methods):
    loop = 'for m in $1; do for n in $2; do TMscore "$m/$n.pdb" "natives/$n.pdb"; done; done'
    command = ["sh", "-ec", loop, "sh", " ".join(methods), " ".join(names)]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def for_biotite(observed, predicted):
    present = ~np.isnan(observed[:, :, 0])
    reference = biotite.AtomArray(int(present.sum()))
    reference.coord, reference.res_id = observed[present], np.nonzero(present)[0]
    return reference, predicted[present]


def compare(work, count, ours, peer, theirs, target):
    ours, theirs = cpu_seconds(ours) / count, cpu_seconds(theirs) / count
    row(work, f"{1000 * ours:.2f}", peer, f"{1000 * theirs:.2f}", f"{theirs / ours:.1f}", target)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--structures", type=int, default=100)
    parser.add_argument("--folder", type=Path, help="keep the files here")
    options = parser.parse_args()
    kind, chains = pairs()
    with tempfile.TemporaryDirectory() as scratch:
        folder, shared = (Path(options.folder or scratch, name) for name in ("varied", "shared"))
        names = write_set(folder, [chains[number % len(chains)] for number in range(options.structures)])
        arrays = [(one.sequence, laid_out(one).positions, laid_out(model).positions) for one, model in chains]
        calls = [
            (observed, model, {"predicted_mask": ~np.isnan(model[..., 0]), "atoms": "atom14", "sequence": sequence})
            for sequence, observed, model in arrays
        ]
        traces = [(one[:, 1], model[:, 1], ~np.isnan(model[:, 1, 0])) for _, one, model in arrays]
        seen = [(one, model, mask & ~np.isnan(one[:, 0])) for one, model, mask in traces]
        common = [(one[both], model[both], np.count_nonzero(~np.isnan(one[:, 0]))) for one, model, both in seen]
        peers = [for_biotite(observed, model) for _, observed, model in arrays]
        print(f"{len(chains)} {kind} pairs.\n")
        heading("Work", "sitegen (ms a model)", "Peer", "Peer (ms)", "Times as fast", "Target")
        compare(
            "The search for superpositions alone",
            len(chains),
            lambda: [superpose(*pair) for pair in common],
            "TMscore",
            lambda: run_tmscore(folder, names[: len(chains)], METHODS[:1]),
            5,
        )
        compare(
            "`score_models` on Cα, one call for each",
            len(chains),
            lambda: [score_models(one, model, predicted_mask=mask) for one, model, mask in traces],
            "TMscore",
            lambda: run_tmscore(folder, names[: len(chains)], METHODS[:1]),
            5,
        )
        compare(
            "`residue_lddt` on all atoms, one call for each",
            len(chains),
            lambda: [residue_lddt(one, model, **keywords) for one, model, keywords in calls],
            "biotite's `lddt`",
            lambda: [biotite.lddt(*pair) for pair in peers],
            10,
        )
        compare_files(f"`sitegen score`, all measures of {len(names) * len(METHODS):,} files", folder, names, 4)
        names = write_set(shared, list(of_four_proteins(chains)))
        compare_files("The same, for 1,600 models of 160 structures of four proteins", shared, names, 3)
        compare_cores(shared)


if __name__ == "__main__":
    main()
