"""Lists of pairs: with a header row, as EVcouplings writes, or with none, as PSICOV, FreeContact, plmc and CASP do."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.contacts.measures import CONTACT
from sitegen.categories.contacts.pairs import Pairs, joined
from sitegen.categories.contacts.prediction import Prediction
from sitegen.categories.contacts.score_direction import MAY_BE_DISTANCES, lists_lowest_first, may_list_distances
from sitegen.categories.contacts.text_rows import Line, RawText, RowBlock, is_number
from sitegen.common import limits
from sitegen.common.arrays import Floats
from sitegen.common.tables import column_name
from sitegen.structures.sites import groups

MOST_PAIRS = 20_000_000  # in one file; all pairs of 5,000 residues are 12.5 million
NO_PAIRS = "it lists no pairs.", "Run its program again, or leave the file out."


@dataclass(frozen=True, kw_only=True)
class ColumnRoles:
    """Which column holds what, counted from 0."""

    width: int
    i: int = 0
    j: int = 1
    score: int
    is_distance: bool = False  # so the lowest is the best
    is_named: bool = False  # a header says which end is the best
    letters: tuple[int, ...] = ()  # the amino acids at i and j
    bounds: tuple[int, ...] = ()  # the range of distance that the score is for
    segments: tuple[int, ...] = ()  # the proteins that i and j are in
    chain: tuple[int, ...] = ()


# A row's cells are spelled p for a position, n for another number, a for a letter and ? for anything else.
_LAYOUTS = {
    "pp[pn]": ColumnRoles(width=3, score=2),
    "pp[pn]{3}": ColumnRoles(width=5, bounds=(2, 3), score=4),  # i j 0 8 score
    "pp[pn]{11}": ColumnRoles(width=13, score=2),  # CASP14: the probability of contact, then of ten bins
    "papa[pn]{2}": ColumnRoles(width=6, j=2, letters=(1, 3), score=5),  # the fifth is mutual information, or 0
    "papa[pn]": ColumnRoles(width=5, j=2, letters=(1, 3), score=4),
    "papa[pn]{4}": ColumnRoles(width=8, j=2, letters=(1, 3), score=7),  # EVcouplings' mean field: MI twice, DI, CN
}
_POSITION = re.compile(r"[0-9]+|[0-9][0-9.,]*[.,]0*|[0-9]\.[0-9]+e\+0[0-4]")  # as numpy.savetxt writes them too
_SEQUENCE = re.compile(r"[A-Z]+\*?")

_PREFIX = "(res|resi|resid|residue|pos|position|site|index)_?"
_FIRST, _SECOND = re.compile(f"i|{_PREFIX}[i1a]"), re.compile(f"j|{_PREFIX}[j2b]")
# In order of preference. EVcouplings ranks by `score` where it has one, and else by `cn`.
_SCORES = ("score", "cn", "probability", "prob", "p", "confidence")
_DISTANCES = ("distance", "dist", "d")  # only without a score: beside one, EVcouplings' `dist` is the observed one
_CHAINS = ("chain", "id", "target")
_CCMPRED_HEADER = "#i\tj\tconfidence"


def columns_of(row: Line) -> ColumnRoles | None:
    cells = row.cells()
    if len(cells) > 13 or (len(cells) == 13 and not all(re.fullmatch("[1-9][0-9]*", cell) for cell in cells[:2])):
        return None  # the first row of a matrix
    spelled = "".join(map(_kind, cells))
    return next((columns for layout, columns in _LAYOUTS.items() if re.fullmatch(layout, spelled)), None)


def _kind(cell: str) -> str:
    if is_number(cell):
        return "p" if _POSITION.fullmatch(cell) else "n"
    return "a" if len(cell) == 1 else "?"


def read_plain(text: RawText, above: Iterable[Line], first: Line, stop: int) -> Prediction:
    """Lines of capitals above the rows are the sequence."""
    if (columns := columns_of(first)) is None:
        remedy = "Write each as `i j score` or `i j 0 8 score`, or name the columns i, j and score in a header."
        raise text.fault(first.start, "the row is not a pair of positions with a score.", remedy)
    words = (line.text.strip(" \t,;") for line in above)
    sequence = "".join(word.rstrip("*") for word in words if _SEQUENCE.fullmatch(word))
    (prediction,) = _read_rows(text, first.start, stop, first.separator, columns)
    return replace(prediction, sequence=sequence or prediction.sequence)


def _headings(line: Line) -> tuple[str, list[str]]:
    line = replace(line, text=line.text.lstrip("# "))
    return line.separator, [column_name(cell) for cell in line.cells()]


def is_header(line: Line) -> bool:
    _, names = _headings(line)
    return any(map(_FIRST.fullmatch, names)) and any(map(_SECOND.fullmatch, names))


def read_with_header(text: RawText, header: Line) -> list[Prediction]:
    separator, names = _headings(header)

    def found(*wanted: str) -> tuple[int, ...]:
        indices = tuple(names.index(name) for name in wanted if name in names)
        if any(names.count(names[index]) > 1 for index in indices):
            raise text.fault(header.start, "two columns have the same name.", "Rename or remove one.")
        return indices

    def both(first: str, second: str) -> tuple[int, ...]:
        return found(first, second) if first in names and second in names else ()

    if not (values := found(*_SCORES, *_DISTANCES)):
        remedy = "Call the column `score` if the highest is the best, or `distance` if the lowest is."
        raise text.fault(header.start, "no column is known to hold the score.", remedy)
    columns = ColumnRoles(
        width=len(names),
        i=found(*filter(_FIRST.fullmatch, names))[0],
        j=found(*filter(_SECOND.fullmatch, names))[0],
        score=values[0],
        is_distance=names[values[0]] in _DISTANCES,
        is_named=names[values[0]] != "p",
        letters=both("a_i", "a_j"),
        bounds=both("d1", "d2"),
        segments=both("segment_i", "segment_j"),
        chain=found(*_CHAINS)[:1],
    )
    predictions = _read_rows(text, header.end, len(text.content), separator, columns)
    return [replace(one, may_count_from_zero=header.text.strip() == _CCMPRED_HEADER) for one in predictions]


class _Chain:
    """One chain's rows, as they are read."""

    def __init__(self, columns: ColumnRoles) -> None:
        self.columns = columns
        self.blocks: list[Pairs] = []
        self.bounds: list[Floats] = []  # for each block, by bound and row; one row if all are alike
        self.letters = np.zeros(limits.CHAIN_LENGTH if columns.letters else 0, np.uint32)  # by position, or 0
        self.length = 0

    def add(self, block: RowBlock) -> None:
        columns = self.columns
        scores = block.columns[columns.score] * (-1.0 if columns.is_distance else 1.0)
        i, j = _positions(block, columns.i), _positions(block, columns.j)
        block.refuse(np.isnan(scores), "the pair has no score.", "Give it a number, or remove the row.")
        self.blocks.append(Pairs(i, j, scores))
        if (highest := np.maximum(i, j)).max() >= self.length:
            self.length = int(highest.max()) + 1
            self.fault_at_end = partial(block.text.row_fault, block.start, block.rows[highest.argmax()])
        for positions, column in zip((i, j), columns.letters, strict=False):
            block.refuse(np.strings.str_len(block.columns[column]) != 1, "the residue is not given as one letter.")
            letters, before = block.columns[column].astype("U1").view(np.uint32), self.letters.take(positions)
            self.letters.put(positions, letters)
            differs = (self.letters.take(positions) != letters) | ((before != 0) & (before != letters))
            remedy = "Give each chain a file of its own."
            block.refuse(differs, "another row gives this position another residue.", remedy)
        if bounds := [block.columns[column] for column in columns.bounds]:
            are_alike = all((bound == bound[0]).all() for bound in bounds)
            self.bounds.append(np.array([bound[:1] if are_alike else bound for bound in bounds], np.float64))

    def prediction(self, text: RawText, name: str) -> Prediction:
        blocks = _within_contact(text, self) if self.bounds else self.blocks
        if not self.columns.is_distance and may_list_distances(blocks[0]):
            remedy = "If they are distances, give three columns under the header `i j distance`."
            raise text.fault(None, MAY_BE_DISTANCES, f"{remedy} If not, list the best first.")
        if not self.columns.is_named and lists_lowest_first(blocks[0]):
            cause = "it lists its lowest values first, so they may be ranks, energies or p-values rather than scores."
            raise text.fault(None, cause, "If the lowest is the best, negate them. If not, list the best first.")
        sequence = re.sub("[^A-Z]", "X", "".join(map(chr, self.letters[: self.length].tolist())).upper())
        listed = Prediction(text.file, self.length, blocks, id=name, fault_at_end=self.fault_at_end)
        return replace(listed, sequence=sequence, has_some_letters=True) if sequence.strip("X") else listed


def _read_rows(text: RawText, start: int, stop: int, separator: str, columns: ColumnRoles) -> list[Prediction]:
    """One prediction for each chain that the rows name, or one with no id."""
    kinds: list[type[float] | type[str] | None] = [None] * columns.width
    for column in (*columns.letters, *columns.segments, *columns.chain):
        kinds[column] = str
    for column in (columns.i, columns.j, columns.score, *columns.bounds):
        kinds[column] = float
    chains: dict[str, _Chain] = defaultdict(lambda: _Chain(columns))
    count = 0
    for block in text.blocks(start, stop, separator, kinds):
        if (count := count + len(block.columns[0])) > MOST_PAIRS:
            raise text.fault(None, f"it has more than the limit of {MOST_PAIRS:,} pairs.", "Keep only the best pairs.")
        if columns.segments:
            one, other = (block.columns[column] for column in columns.segments)
            block.refuse(one != other, "the pair joins two proteins.", "Give the pairs within one chain.")
        if not columns.chain:
            chains[""].add(block)
            continue
        names = block.columns[columns.chain[0]]
        block.refuse(names == "", "the row names no chain.", "Give each row its chain's id.")
        for rows in groups(names):
            chains[str(names[rows[0]])].add(replace(block, rows=rows, columns=[one[rows] for one in block.columns]))
    if not chains:
        raise text.fault(None, *NO_PAIRS)
    return [chain.prediction(text, name) for name, chain in chains.items()]


def _positions(block: RowBlock, column: int) -> NDArray[np.int32]:
    """Counted from 0."""
    values = block.columns[column]
    if not (values.min() >= 1 and values.max() <= limits.CHAIN_LENGTH):
        remedy = "Positions count from 1. If this file counts from 0, add 1 to all of them."
        block.refuse(values == 0, "the pair has the position 0.", remedy)
        is_outside = ~((values >= 1) & (values <= limits.CHAIN_LENGTH))
        block.refuse(is_outside, f"a position is not a number from 1 to {limits.CHAIN_LENGTH:,}.")
    positions = values.astype(np.int32)
    block.refuse(positions != values, "a position is not a whole number.")
    positions -= 1
    return positions


def _within_contact(text: RawText, chain: _Chain) -> list[Pairs]:
    """Rows for ranges beyond 8 Å claim no contact. A pair's ranges within it add up, if they do not overlap."""
    first = chain.bounds[0]
    if all(np.array_equal(bounds, first[:, :1]) for bounds in chain.bounds) and first[0, 0] < first[1, 0] <= CONTACT:
        return chain.blocks
    sizes = [len(block.i) for block in chain.blocks]
    low, high = np.hstack([np.broadcast_to(one, (2, size)) for one, size in zip(chain.bounds, sizes, strict=True)])
    remedy = "Give each pair its probability of contact, as `i j 0 8 probability`."
    if not (low < high).all() or ((low < CONTACT) & (high > CONTACT)).any() or not (high <= CONTACT).any():
        raise text.fault(None, "its third and fourth columns are not ranges that end at the 8 Å of a contact.", remedy)
    within = high <= CONTACT
    pairs, low, high = joined(chain.blocks).take(within), low[within], high[within]
    keys = np.minimum(pairs.i, pairs.j).astype(np.int64) * chain.length + np.maximum(pairs.i, pairs.j)
    order = np.lexsort((low, keys))
    if ((np.diff(keys[order]) == 0) & (low[order][1:] < high[order][:-1])).any():
        raise text.fault(None, "it gives one pair several ranges of distance that overlap.", remedy)
    _, first_rows, pair_of_row = np.unique(keys, return_index=True, return_inverse=True)
    summed = Pairs(pairs.i[first_rows], pairs.j[first_rows], np.bincount(pair_of_row, pairs.score).astype(float))
    return [summed.take(np.argsort(first_rows))]
