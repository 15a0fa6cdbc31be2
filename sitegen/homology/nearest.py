"""Each query's nearest homologue among many sequences: the one search behind novelty and training sets."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sitegen.common.errors import InputError
from sitegen.common.messages import tracked
from sitegen.common.parallel import Workers, usable_cores
from sitegen.common.sequences import STATE_LETTERS
from sitegen.homology.proteins import read_proteins
from sitegen.homology.search import Query, Targets, hssp_distance, least_score, search, significant_alignments

EVALUE = 0.001
SHARD_RESIDUES = 3_000_000  # their index takes 100 MB
QUERIES_A_TASK = 500  # at most; the more, the more often they share what was read from memory
ALIGNED_AT_ONCE = 10

ScoreByTarget = dict[int, float]  # by the target's index
_LOOKALIKES = {"states": {*STATE_LETTERS, "C", "X"}, "nucleic acids": set("ACGTUNX")}


class Hit(NamedTuple):
    target: int  # its index
    identity: float  # percent of the aligned pairs
    distance: float  # points above the HSSP curve
    is_homologue: bool


def nearest_hits(
    sequences: Sequence[tuple[str, int]],
    targets: Sequence[str],
    workers: Workers,
    *,
    threshold: float = 0,
    evalue: float = EVALUE,
) -> list[Hit | None]:
    """For each sequence, its hit furthest above the curve, if it has any at `evalue`. The `targets` must all differ.

    Each sequence comes with the number of targets, from the first, with which it is compared. A hit is a homologue
    if it is the same sequence, or lies more than `threshold` points above the curve.
    """
    places = {target: place for place, target in enumerate(targets)}
    residues = [0, *accumulate(map(len, targets))]
    nearest: list[Hit | None] = [None] * len(sequences)
    queries: dict[int, Query] = {}
    for number, (sequence, before) in enumerate(sequences):
        if places.get(sequence, before) < before:
            nearest[number] = Hit(places[sequence], 100, hssp_distance(100, len(sequence)), is_homologue=True)
        else:
            queries[number] = Query(sequence, least_score(len(sequence), residues[before], before, evalue), before)
    families = []
    for number, scores in _search_all(queries, targets, residues, workers).items():
        if best_first := sorted(scores, key=lambda target: (-scores[target], target)):
            members = {target: targets[target] for target in best_first}
            families.append(_Family(number, queries[number], members, threshold))
    for family, hit in tracked(workers.run(_nearest, families), "Aligning homologues", len(families)):
        nearest[family.number] = hit
    return nearest


class _Shard(NamedTuple):
    start: int
    targets: Targets
    queries: dict[int, Query]


def _search_all(
    queries: dict[int, Query], targets: Sequence[str], residues: list[int], workers: Workers
) -> dict[int, ScoreByTarget]:
    edges = sorted({*np.searchsorted(residues, range(0, residues[-1], SHARD_RESIDUES)).tolist(), len(targets)})
    size = min(max(math.ceil(len(queries) / usable_cores()), 1), QUERIES_A_TASK)

    def shards() -> Iterator[_Shard]:
        for start, stop in pairwise(edges):
            asking = [(n, one._replace(before=one.before - start)) for n, one in queries.items() if one.before > start]
            shard = Targets(targets[start:stop])
            for first in range(0, len(asking), size):
                yield _Shard(start, shard, dict(asking[first : first + size]))

    total = sum(math.ceil(sum(one.before > start for one in queries.values()) / size) for start in edges[:-1])
    found: dict[int, ScoreByTarget] = {number: {} for number in queries}
    for shard, results in tracked(workers.run(_search_shard, shards()), "Searching for homologues", total):
        for number, scores in zip(shard.queries, results, strict=True):
            found[number] |= {shard.start + target: score for target, score in scores.items()}
    return found


def _search_shard(shard: _Shard) -> list[ScoreByTarget]:
    return search(list(shard.queries.values()), shard.targets)


class _Family(NamedTuple):
    number: int
    query: Query
    members: dict[int, str]  # sequences by their index among the targets, from the best score down
    threshold: float


def _nearest(family: _Family) -> Hit | None:
    """Weaker hits are aligned only while none has crossed the curve."""
    targets, (sequence, least, _) = list(family.members), family.query
    hits: list[Hit] = []
    for start in range(0, len(targets), ALIGNED_AT_ONCE):
        group = targets[start : start + ALIGNED_AT_ONCE]
        alignments = significant_alignments(sequence, [family.members[target] for target in group], least)
        for target, found in zip(group, alignments, strict=True):
            if found:
                hits.append(Hit(target, found.identity, found.distance, found.distance > family.threshold))
        if any(hit.is_homologue for hit in hits):
            break
    return max(hits, key=lambda hit: hit.distance, default=None)


def training_matches(sequences: Mapping[str, str], training: Path) -> dict[str, dict[str, str]]:
    """The rows of training/NAME.tsv: the chains that are in a training set or have a homologue there, by sequence."""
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
    hits = nearest_hits([(sequence, len(targets)) for sequence in distinct], targets, Workers(usable_cores()))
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
