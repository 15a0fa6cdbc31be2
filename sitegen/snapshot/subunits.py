"""The cells `subunits` and `interfaces` of chains.tsv."""

from collections.abc import Iterable, Mapping
from itertools import accumulate, pairwise


def subunit_cells(sequences: Mapping[str, str], interfaces: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """The cells of a target with these chains, by name: `subunits` is like A:120 B:131, and `interfaces` A:B."""
    return {
        "sequence": "".join(sequences.values()),
        "subunits": " ".join(f"{name}:{len(sequence)}" for name, sequence in sequences.items()),
        "interfaces": " ".join(f"{one}:{other}" for one, other in interfaces),
    }


def subunit_lengths(cell: str) -> dict[str, int]:
    return {name: int(length) for name, _, length in (word.partition(":") for word in cell.split())}


def split_subunits(cell: str, sequence: str) -> dict[str, str]:
    """The sequence of each chain, by name."""
    lengths = subunit_lengths(cell)
    spans = pairwise(accumulate(lengths.values(), initial=0))
    return {name: sequence[start:stop] for name, (start, stop) in zip(lengths, spans, strict=True)}


def interface_pairs(cell: str) -> list[tuple[str, str]]:
    return [(one, other) for one, _, other in (word.partition(":") for word in cell.split())]
