"""Each query's nearest homologue among many sequences: the one search behind novelty and training sets."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sitegen.common.errors import InputError
from sitegen.common.messages import tracked
from sitegen.common.parallel import Workers, batched, usable_cores
from sitegen.common.sequences import STATE_LETTERS
from sitegen.homology.proteins import read_proteins
from sitegen.homology.search import Query, Targets, hssp_distance, least_score, search, significant_alignment

EVALUE = 0.001
SHARD_RESIDUES = 3_000_000  # their index takes 100 MB
QUERIES_A_TASK = 500  # at most; the more, the more often they share what was read from memory
ALIGNED_AT_ONCE = 10

_LOOKALIKES = {"states": {*STATE_LETTERS, "C", "X"}, "nucleic acids": set("ACGTUNX")}


class Hit(NamedTuple):
    target: int  # its index
    identity: float  # percent of the aligned pairs
    distance: float  # points above the HSSP curve
    is_homologue: bool

    @property
    def cells(self) -> dict[str, str]:
        return {"identity": f"{self.identity:.1f}", "hssp_distance": f"{self.distance:.2f}"}


def nearest_hits(
    sequences: Sequence[tuple[str, int]],
    targets: Sequence[str],
    workers: Workers,
    *,
    threshold: float = 0,
    evalue: float = EVALUE,
) -> list[Hit | None]:
    """For each sequence, its hit furthest above the curve, if it has any at `evalue`.

    Each sequence comes with the number of targets, from the first, with which it is compared. A hit is a homologue
    if it is the same sequence, or lies more than `threshold` points above the curve.
    """
    firsts: dict[str, int] = {}  # of equal targets, only the first is searched
    for place, target in enumerate(targets):
        firsts.setdefault(target, place)
    distinct, places = list(firsts), list(firsts.values())
    residues = [0, *accumulate(map(len, distinct))]
    nearest: dict[Query, Hit | None] = {}
    queries = []
    for sequence, compared in sequences:
        before = bisect_left(places, compared)
        queries.append(query := Query(sequence, least_score(len(sequence), residues[before], before, evalue), before))
        if firsts.get(sequence, compared) < compared:
            nearest[query] = Hit(firsts[sequence], 100, hssp_distance(100, len(sequence)), is_homologue=True)
    unmatched = [query for query in dict.fromkeys(queries) if query not in nearest]
    families = [
        (query, [(places[at], distinct[at], score) for at, score in scores.items()])
        for query, scores in _search_all(unmatched, distinct, residues, workers).items()
        if scores
    ]
    hits = workers.run(lambda family: _nearest(*family, threshold), families)
    nearest |= {query: hit for (query, _), hit in tracked(hits, "Aligning homologues", len(families))}
    return list(map(nearest.get, queries))


def _search_all(
    queries: list[Query], targets: list[str], residues: list[int], workers: Workers
) -> dict[Query, dict[int, float]]:
    """Each query's scores, by the target's index."""
    edges = sorted({*np.searchsorted(residues, range(0, residues[-1], SHARD_RESIDUES)).tolist(), len(targets)})
    size = min(max(math.ceil(len(queries) / usable_cores()), 1), QUERIES_A_TASK)
    batches = {start: list(batched((one for one in queries if one.before > start), size)) for start in edges}
    shards = (Targets(targets[start:stop], start) for start, stop in pairwise(edges))
    tasks = ((batch, shard) for shard in shards for batch in batches[shard.start])
    results = workers.run(lambda task: search(*task), tasks)
    found: dict[Query, dict[int, float]] = {query: {} for query in queries}
    for (batch, _), scores in tracked(results, "Searching for homologues", sum(map(len, batches.values()))):
        for query, own in zip(batch, scores, strict=True):
            found[query] |= own
    return found


def _nearest(query: Query, candidates: list[tuple[int, str, float]], threshold: float) -> Hit | None:
    """Each has its index, sequence and score. Weaker ones are aligned only while none has crossed the curve."""
    hits = []
    for group in batched(sorted(candidates, key=lambda one: (-one[2], one[0])), ALIGNED_AT_ONCE):
        for index, target, score in group:
            if found := significant_alignment(query.sequence, target, score, query.least_score):
                hits.append(Hit(index, found.identity, found.distance, found.distance > threshold))
        if any(hit.is_homologue for hit in hits):
            break
    return max(hits, key=lambda hit: hit.distance, default=None)


def training_matches(sequences: Mapping[str, str], training: Path) -> dict[str, dict[str, str]]:
    """The rows of training/NAME.tsv: the chains that are in a training set or have a homologue there, by sequence."""
    names, targets = zip(*read_proteins(training).sequences.items(), strict=True)
    letters = set("".join(targets[:1000]))
    for kind, alphabet in _LOOKALIKES.items():
        if letters <= alphabet:  # nothing would match, and every chain would pass for unseen
            remedy = "Give the amino-acid sequences on which the method was trained."
            raise InputError.at(training, None, f"it holds {kind}, not proteins.", remedy)
    hits = nearest_hits([(sequence, len(targets)) for sequence in sequences.values()], targets, Workers(usable_cores()))
    found = zip(sequences, hits, strict=True)
    return {chain: {"match": names[hit.target], **hit.cells} for chain, hit in found if hit and hit.is_homologue}
