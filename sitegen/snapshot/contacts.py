"""`contacts/NAME.tsv`: a row for each predicted pair of residues."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common import limits
from sitegen.common.cells import parse_count, parse_number
from sitegen.common.errors import Problem, quoted
from sitegen.common.tables import OnProblem, read_table
from sitegen.snapshot.kinds import PAIR, StoredPairs
from sitegen.snapshot.model import Chains
from sitegen.snapshot.parsed_parts import ParsedParts

CONTACT_COLUMNS = ("chain", "i", "j", "score")
_HIGHEST = float(np.finfo(PAIR["score"]).max)


def read_contacts(
    files: Mapping[str, Path], chains: Chains, report: OnProblem, parsed: ParsedParts | None = None
) -> Mapping[str, StoredPairs]:
    """Each chain's pairs, in the order of their rows."""
    found: dict[str, list[StoredPairs]] = defaultdict(list)
    lengths = dict(zip(chains.ids, chains.sequence.lengths.tolist(), strict=True))
    for file, path in files.items():
        read = partial(_pairs_by_chain, path, file, lengths)
        parts = parsed.pairs(file, read, lengths, report) if parsed else read(report)
        for chain, pairs in parts:
            found[chain].append(pairs)
    return {chain: parts[0] if len(parts) == 1 else np.concatenate(parts) for chain, parts in found.items()}


def _pairs_by_chain(
    path: Path, file: str, lengths: Mapping[str, int], report: OnProblem
) -> Iterator[tuple[str, StoredPairs]]:
    for rows in read_table(path, file, CONTACT_COLUMNS, report, limits.PAIRS):
        chain, i, j, score = (rows.columns[name] for name in CONTACT_COLUMNS)
        codes, spellings = pd.factorize(np.array(chain, object))
        of_spelling, names = pd.factorize(np.array([spelling.strip() for spelling in spellings], object))
        codes = of_spelling[codes]
        last = np.array([lengths.get(name, 0) for name in names])[codes]
        first, second, scores = (
            _numbers(i, int, parse_count),
            _numbers(j, int, parse_count),
            _numbers(score, float, parse_number),
        )
        fits = (first != second) & (np.minimum(first, second) >= 1) & (np.maximum(first, second) <= last)
        is_sound = fits & (np.abs(scores) <= _HIGHEST)
        for row in np.flatnonzero(~is_sound).tolist():
            if not last[row]:
                remedy = "Spell the chain's id exactly as in chains.tsv."
            elif not fits[row]:
                remedy = f"Give two different positions, as whole numbers from 1 to {last[row]}."
            else:
                remedy = f"Write a number such as 0.85 as its score, of at most {_HIGHEST:.0e}."
            pair = " ".join(cells[row].strip() for cells in (i, j, score))
            cause = f"the pair {quoted(pair)} of chain {quoted(names[codes[row]])} cannot be used."
            report(Problem(file, rows.lines[row], cause, remedy))
        pairs, codes = np.empty(np.count_nonzero(is_sound), PAIR), codes[is_sound]
        pairs["i"], pairs["j"], pairs["score"] = first[is_sound], second[is_sound], scores[is_sound]
        order = np.argsort(codes, kind="stable")
        for name, own in zip(
            names, np.split(pairs[order], np.cumsum(np.bincount(codes, minlength=len(names)))[:-1]), strict=True
        ):
            if len(own):
                yield name, own


def _numbers(cells: Sequence[str], plain: Callable[[str], float], parse: Callable[[str], float]) -> NDArray[np.float64]:
    """By the `plain` and quick function, or else as people type them. NaN stands for what is no number."""
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(plain, cells), float, len(cells))
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        with suppress(ValueError):
            values[row] = parse(cell.strip())
    return values


def contact_cells(pairs: StoredPairs) -> Iterator[tuple[str, ...]]:
    """The cells that follow the chain's id. Six digits of a score will do, since equal scores keep their order."""
    return ((str(i), str(j), f"{score:.6g}") for i, j, score in pairs.tolist())
