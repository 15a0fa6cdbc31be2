"""Which chains a method may have seen: those that are in its training set, or have a homologue there."""

from collections.abc import Mapping
from pathlib import Path

from sitegen.common.errors import InputError
from sitegen.common.parallel import Threads
from sitegen.common.sequences import STATE_LETTERS
from sitegen.homology.nearest import nearest_hits
from sitegen.homology.proteins import read_proteins

_LOOKALIKES = {"states": {*STATE_LETTERS, "C", "X"}, "nucleic acids": set("ACGTUNX")}


def training_matches(sequences: Mapping[str, str], training: Path) -> dict[str, dict[str, str]]:
    """The rows of training/NAME.tsv, by chain. Ids play no part."""
    first_names: dict[str, str] = {}
    for name, sequence in read_proteins(training).sequences.items():
        first_names.setdefault(sequence, name)
    targets, names = list(first_names), list(first_names.values())
    letters = set("".join(targets[:1000]))
    for kind, alphabet in _LOOKALIKES.items():
        if letters <= alphabet:  # nothing would match, and every chain would pass for unseen
            remedy = "Give the amino-acid sequences on which the method was trained."
            raise InputError.at(training, None, f"it holds {kind}, not proteins.", remedy)
    distinct = list(dict.fromkeys(sequences.values()))
    hits = nearest_hits([(sequence, len(targets)) for sequence in distinct], targets, Threads())
    rows = {
        sequence: {
            "match": names[hit.target],
            "identity": f"{hit.identity:.1f}",
            "hssp_distance": f"{hit.distance:.2f}",
        }
        for sequence, hit in zip(distinct, hits, strict=True)
        if hit and hit.is_homologue
    }
    return {chain: rows[sequence] for chain, sequence in sequences.items() if sequence in rows}
