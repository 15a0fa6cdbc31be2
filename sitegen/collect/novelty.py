"""Which chains have no homologue among the structures that came before them."""

from collections.abc import Mapping, MutableMapping

from sitegen.common.parallel import Workers
from sitegen.homology.nearest import EVALUE, nearest_hits

ChainRow = MutableMapping[str, str]


def mark_novelty(
    chains: Mapping[str, ChainRow],
    known: Mapping[str, str],
    workers: Workers,
    *,
    threshold: float = 0,
    evalue: float = EVALUE,
) -> None:
    """Fill in `novel`, `homologue`, `identity` and `hssp_distance` in the rows whose `novel` is empty.

    A chain is compared with the `known` sequences, and with the chains before it by release date and then id.
    """
    first_names: dict[str, str] = {}
    for name, sequence in known.items():
        first_names.setdefault(sequence, name)
    unchecked: dict[str, tuple[str, int]] = {}  # each chain's sequence, and how many distinct ones come before it
    for chain in sorted(chains, key=lambda chain: precedence(chain, chains[chain])):
        sequence = chains[chain]["sequence"]
        if not chains[chain].get("novel"):
            unchecked[chain] = sequence, len(first_names)
        first_names.setdefault(sequence, chain)
    targets, names = list(first_names), list(first_names.values())
    hits = nearest_hits(list(unchecked.values()), targets, workers, threshold=threshold, evalue=evalue)
    for chain, hit in zip(unchecked, hits, strict=True):
        row = chains[chain]
        row.update(novel="true", homologue="", identity="", hssp_distance="")
        if hit:
            row.update(homologue=names[hit.target], identity=f"{hit.identity:.1f}", hssp_distance=f"{hit.distance:.2f}")
        if hit and hit.is_homologue:
            row["novel"] = "false"
        elif superseded := row.get("supersedes"):  # whose sequence may be nowhere to be had
            row.update(novel="false", homologue=superseded.split()[0], identity="", hssp_distance="")


def precedence(chain: str, row: ChainRow) -> tuple[str, str]:
    """The order of comparison. A chain with no release date counts from the day on which it was collected."""
    return row.get("released") or row.get("collected", ""), chain
