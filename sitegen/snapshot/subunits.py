"""The cells that describe a target of several chains: `subunits`, as in A:120 B:131, and `interfaces`, as in A:B."""

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate, pairwise

_NAME = r"[^\s:]{1,50}"


def subunit_cells(sequences: Mapping[str, str], interfaces: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """For the row of a target with these chains, by name."""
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


def parse_subunits(text: str) -> str:
    words = text.split()
    are_sound = text.isprintable() and all(re.fullmatch(f"{_NAME}:[1-9][0-9]{{0,8}}", word) for word in words)
    if not are_sound or len(subunit_lengths(text)) != len(words) or len(words) < 2:
        raise ValueError("Give two or more chains, each once, with its name and length: A:120 B:131.")
    return " ".join(words)


def parse_interfaces(text: str) -> str:
    words, pairs = text.split(), {frozenset(pair) for pair in interface_pairs(text) if pair[0] != pair[1]}
    if len(pairs) != len(words) or not all(re.fullmatch(f"{_NAME}:{_NAME}", word) for word in words):
        raise ValueError("Give pairs of different chains, each once: A:B A:C.")
    return " ".join(words)
