"""A week of new entries against the known chains: sitegen against mkdssp and blastp, on the same cores.

The known chains and the week's are real PDB sequences. The week's coordinates are generated backbones.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gemmi
import numpy as np

from benchmarks.timing import real_chains
from collect.lab import PLAN, generator
from collect.reference import compare_with_mkdssp, with_header
from sitegen.collect.novelty import mark_novelty
from sitegen.collect.workers import start_workers
from sitegen.homology.search import hssp_distance
from support import rows_of, sitegen

CORES = len(os.sched_getaffinity(0))
LONGEST = 2000
os.environ["BLAST_USAGE_REPORT"] = "false"


def write_week(folder, entries, sequences):
    """Half of the entries have two different chains. Returns the sequences by chain."""
    template = generator.build_chain("A", "A" * LONGEST, PLAN * (LONGEST // len(PLAN)))
    folder.mkdir()
    week = {}
    for number in range(entries):
        chains = []
        for name in "AB"[: 1 + number % 2]:
            week[f"e{number:04}_{name}"] = text = sequences.pop()
            chain = template.clone()
            chain.name = name
            del chain[len(text) :]
            for residue, letter in zip(chain, text, strict=True):
                residue.name = gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA)
                for atom in residue if name == "B" else ():
                    atom.pos += gemmi.Position(40, 40, 40)
            chains.append(chain)
        (folder / f"e{number:04}.pdb").write_text(with_header(generator.build_structure(chains)))
    return week


def clocks():
    used = os.times()
    return np.array([time.perf_counter(), used.children_user + used.children_system])


def fasta(sequences):
    return "".join(f">{name}\n{text}\n" for name, text in sequences)


def run_peers(folder, week):
    """blastp runs once for each core, which is faster than once for each chain. Its database is made beforehand."""

    def run(*command, text=None):
        return subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True, check=True).stdout

    def blastp(part):
        columns = "6 qseqid sseqid nident length gaps"
        text = fasta(list(week.items())[part::CORES])
        return run("blastp", "-db", "known.fasta", "-evalue", "0.001", "-outfmt", columns, text=text)

    run("makeblastdb", "-in", "known.fasta", "-dbtype", "prot")
    start = clocks()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda file: run("mkdssp", "--output-format", "dssp", file), (folder / "pdb").iterdir()))
        lines = "".join(pool.map(blastp, range(CORES))).splitlines()
    return clocks() - start, [line.split() for line in lines]


def share(part, whole):
    return f"{100 * part / whole:.2f}% ({part:,} of {whole:,})"


def sensitivity(hits, rows):
    homologous = {
        chain
        for chain, _, identical, length, gaps in hits
        if hssp_distance(100 * int(identical) / (aligned := int(length) - int(gaps)), aligned) > 0
    }
    not_novel = sum(rows[chain]["novel"] == "false" for chain in homologous)
    check = "Chains with a homologue by blastp and the curve that sitegen calls not novel"
    return {check: share(not_novel, len(homologous))}


def chance_hits(sequences, known, workers, rng):
    rows = {str(n): {"sequence": "".join(rng.sample(text, len(text)))} for n, text in enumerate(sequences)}
    mark_novelty(rows, {f"k{n}": text for n, text in enumerate(known)}, workers)
    return {"Shuffled chains with any hit": share(sum(bool(row["homologue"]) for row in rows.values()), len(rows))}


def agreement(folder, scratch):
    files = sorted(file for pattern in ("*.pdb.gz", "*.cif.gz") for file in folder.rglob(pattern))
    same, differences, compared = compare_with_mkdssp(files, "embedded", scratch)
    return {
        f"Three states as mkdssp's, in {compared} structures": share(int(same.sum()), len(same)),
        "Mean difference from mkdssp's accessibility": f"{differences.mean():.1f} Å²",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100)
    parser.add_argument("--known", type=int, default=100_000)
    parser.add_argument("--shuffled", type=int, default=1000)
    examples = os.environ.get("DEBIAN_DOCS")
    parser.add_argument(
        "--structures", type=Path, default=examples, help="a folder of real, gzipped structures, to compare DSSP on"
    )
    options, rng = parser.parse_args(), random.Random(0)
    pool = [sequence for sequence, _ in real_chains(options.known + 10 * options.entries)]
    known = pool[: options.known]
    fresh = [text for text in pool[options.known :] if len(text) <= LONGEST and not set(text) & set("BJOUXZ")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        week = write_week(folder / "pdb", options.entries, fresh)
        (folder / "known.fasta").write_text(fasta((f"k{n}", text) for n, text in enumerate(known)))
        (folder / "collect.toml").write_text('structures = "pdb"\nknown = "known.fasta"\n')
        start = clocks()
        run = sitegen("collect", folder / "collect.toml")
        ours = clocks() - start
        assert run.returncode == 0, run.stderr
        theirs, hits = run_peers(folder, week)
        rows = rows_of(Path(run.stdout.strip())).chains
        rows |= {
            chain: {"novel": "false"} for chain in week.keys() - rows.keys() if week[chain] == week[chain[:-1] + "A"]
        }
        with start_workers() as workers:
            quality = sensitivity(hits, rows)
            quality |= chance_hits(rng.sample(known, options.shuffled), known, workers, rng)
        if options.structures:
            quality |= agreement(options.structures, folder)
    work = f"{options.entries} entries, {len(week)} chains, against {len(known):,} known; {CORES} cores"
    print(f"| {work} | sitegen | mkdssp and blastp | Ratio |\n|---|---|---|---|")
    for name, own, peers in zip(("Time", "Processor time"), ours, theirs, strict=True):
        print(f"| {name} | {own:.1f} s | {peers:.1f} s | {peers / own:.1f} |")
    print(
        "\n| Check | Result |\n|---|---|", *(f"| {check} | {result} |" for check, result in quality.items()), sep="\n"
    )


if __name__ == "__main__":
    main()
