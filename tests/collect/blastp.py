"""blastp and the HSSP curve: the reference for sitegen's search."""

import os
import subprocess

from sitegen.homology.search import hssp_distance


def run_blastp(queries, targets, folder):
    """The hits at E ≤ 0.001: the query's and the target's number, their HSSP distance, and the query's span."""
    for name, texts in (("queries", queries), ("targets", targets)):
        (folder / name).write_text("".join(f">s{n}\n{text}\n" for n, text in enumerate(texts)))
    options = {"cwd": folder, "text": True, "env": os.environ | {"BLAST_USAGE_REPORT": "false"}}
    subprocess.check_output(["makeblastdb", "-in", "targets", "-dbtype", "prot"], **options)
    search = ["blastp", "-query", "queries", "-db", "targets", "-evalue", "0.001"]
    table = subprocess.check_output([*search, "-outfmt", "6 qseqid sseqid nident length gaps qstart qend"], **options)
    for line in table.splitlines():
        query, target, identical, length, gaps, start, end = (int(cell.removeprefix("s")) for cell in line.split())
        yield query, target, hssp_distance(100 * identical / (length - gaps), length - gaps), slice(start - 1, end)


def homologous_by_blastp(queries, targets, folder):
    return {query for query, _, distance, _ in run_blastp(queries, targets, folder) if distance > 0}
