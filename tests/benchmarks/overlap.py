"""The search behind --training against blastp, on FLIP's training set. It needs the sample files."""

import os
import resource
import sys
import tempfile
import zipfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import heading, output_of, row
from collect.blastp import run_blastp
from sitegen.common.sequences import fasta_entries, first_word
from sitegen.homology.search import without_tags

SEARCH = """
import sys
from pathlib import Path
from sitegen.homology.proteins import read_proteins
from sitegen.homology.nearest import training_matches
print(*training_matches(read_proteins(Path(sys.argv[1])).sequences, Path(sys.argv[2])))
"""


def processor_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def flip(samples):
    """The sequences of its training, validation and test sets."""
    with zipfile.ZipFile(samples / "flip-splits.zip") as archive:
        texts = (archive.read(f"splits/{name}.fasta").decode() for name in ("sequences", "sampled"))
        sequences, splits = (list(fasta_entries(text)) for text in texts)
    by_name = {first_word(heading): "".join(body.split()) for _, heading, body in sequences}
    marks = ("SET=train VALIDATION=False", "SET=train VALIDATION=True", "SET=test")
    return ([by_name[first_word(heading)] for _, heading, _ in splits if mark in heading] for mark in marks)


def compare(name, queries, targets, folder):
    """Both sides start from FASTA, in a new process."""
    start = processor_seconds()
    hits = [(query, span) for query, _, distance, span in run_blastp(queries, targets, folder) if distance > 0]
    theirs = processor_seconds() - start
    found = {
        int(word[1:])
        for word in output_of(sys.executable, "-c", SEARCH, folder / "queries", folder / "targets").split()
    }
    ours = processor_seconds() - start - theirs
    chains = {query for query, _ in hits}
    beyond_tags = {
        query for query, span in hits if 4 * without_tags(queries[query])[span].count("X") < span.stop - span.start
    }
    shares = (f"{len(found & wanted)} of {len(wanted)}" for wanted in (chains, beyond_tags))
    row(
        f"{name}: {len(queries):,}",
        f"{ours:.1f} s",
        f"{theirs:.1f} s",
        f"{theirs / ours:.1f}",
        *shares,
        len(found - chains),
    )


def main():
    if "SITEGEN_SAMPLES" not in os.environ:
        print("Skipped: SITEGEN_SAMPLES is not set.")
        return
    samples = Path(os.environ["SITEGEN_SAMPLES"], "ml-sets")
    training, validation, test = flip(samples)
    for name in ("CB513", "TS115"):
        test += dict.fromkeys(
            pd.read_csv(samples / f"{name}_HHblits.csv", skipinitialspace=True)["input"].str.replace(" ", "")
        )
    heading("Chains", "sitegen", "blastp", "Times as fast", "Of blastp's chains", "Without tags", "Others")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "one").write_text(f">one\n{training[0]}\n>two\n{training[1][1:]}\n")
        (folder / "other").write_text(f">other\n{training[1]}\n")
        output_of(sys.executable, "-c", SEARCH, folder / "one", folder / "other")  # compiles, if it is the first run
        compare("NEW364, CB513 and TS115", test, training + validation, folder)
        compare("FLIP's validation set", validation, training, folder)


if __name__ == "__main__":
    main()
