"""Dynamic programming for two sequences that differ. A gap is cheap at a break, and free where the numbers give it."""

from typing import Any, NamedTuple

import numpy as np

from sitegen.common.arrays import Codes, Flags, Integers
from sitegen.common.compiling import compiled
from sitegen.structures.alignment import ANY, Alignable

_MATCH, _MISMATCH, _WILD = 1000, -1000, 900
_UNKNOWN = 5  # for a pair with a residue of which nothing is known
_OBSERVED, _NUMBERED_SO = 2, 1  # between copies of a repeat, the one that was observed wins, then the one numbered so
_GAP = -6000  # of any length, inside a stretch that is bonded
_GAP_AT_BREAK = -800  # less than a match gains, so that a lone residue is still paired
_SKIP_WHERE_BONDED = -10  # there, the bond is a better witness than the numbers
_LEFT_OVER = -2500  # for an end at which both have residues without a pair, as with two different tags
_LONGEST_SKIP = 1000

# A cell holds a score times _POINT, plus a label for the pair that it came from. So `max` keeps both.
_POINT = 1 << 32
_NEVER = -(1 << 62)


class _Side(NamedTuple):
    """One sequence without its fillers. The costs are of what comes just before each residue."""

    positions: Integers
    codes: Codes
    is_unknown: Flags
    is_observed: Flags
    numbers: Integers
    spaced: Integers  # positions that leave room for the numbers that are skipped
    gap: Integers  # residues of the other sequence
    no_gap: Integers
    skip: Integers  # just as many as the numbers say


def best_pairs(one: Alignable, other: Alignable) -> tuple[Integers, Integers, bool]:
    """The paired positions of each, and whether no other alignment is as good."""
    rows, columns = _side(one), _side(other)
    first, last = (_best_path(rows, columns, direction) for direction in (1, -1))
    own, theirs = np.divmod(first, len(columns.codes))
    return rows.positions[own], columns.positions[theirs], np.array_equal(first, last)


def _side(track: Alignable) -> _Side:
    steps, at_break = np.ones(len(track.codes), np.int64), np.zeros(len(track.codes), np.bool_)
    steps[1:] = np.where(track.is_numbered[1:] & track.is_numbered[:-1], track.numbers[1:] - track.numbers[:-1], 1)
    at_break[1:] = track.is_filler[:-1]
    at_break[[at for at in track.breaks if at < len(at_break)]] = True
    is_open = at_break | track.is_unknown
    is_open[1:] |= track.is_unknown[:-1]
    columns: tuple[Any, ...] = (
        np.arange(len(steps)),
        track.codes,
        track.is_unknown,
        track.is_numbered,
        track.numbers,
        np.minimum(np.maximum(steps, 1), _LONGEST_SKIP).cumsum(),
        np.where(is_open, _GAP_AT_BREAK * _POINT, _GAP * _POINT),
        at_break * (_GAP_AT_BREAK * _POINT),
        (~at_break & (steps > 1)) * (_SKIP_WHERE_BONDED * _POINT),
    )
    kept = np.flatnonzero(~track.is_filler)
    return _Side(*(column[kept] for column in columns))


@compiled()
def _best_path(rows: _Side, columns: _Side, direction: int) -> Integers:
    """The best alignment's pairs, each as row × width + column. The two directions break every tie in opposite ways."""
    height, width = len(rows.codes), len(columns.codes)
    middle = _POINT // 2  # a pair's label is middle + direction × (1 + its number); a start's is middle
    sources = np.empty(height * width, np.int32)
    # The best alignments up to the last row and each column that end with a pair, with columns passed over, with rows:
    paired, across, down = np.full(width, _NEVER), np.full(width, _NEVER), np.full(width, _NEVER)
    by_diagonal = np.full(rows.spaced[-1] + columns.spaced[-1] + 1, _NEVER)  # with the last pair on each, as spaced
    best, end = _NEVER, 0
    for i in range(height):
        with_pair = with_gap = passing = last = _NEVER
        row_skips = i > 0 and rows.spaced[i] - rows.spaced[i - 1] > 1
        for j in range(width):
            diagonal = rows.spaced[i] - columns.spaced[j] + columns.spaced[-1]
            before = max(with_pair + min(rows.no_gap[i], columns.no_gap[j]), with_gap)
            before = max(before, middle + (_left_over(rows, i, columns, j) if i and j else 0))
            if row_skips or (j > 0 and columns.spaced[j] - columns.spaced[j - 1] > 1):
                before = max(before, by_diagonal[diagonal] + min(rows.skip[i], columns.skip[j]))
            sources[i * width + j] = direction * ((before & (_POINT - 1)) - middle) - 1
            score = (before >> 32) + _gain(rows, i, columns, j)
            cell = score * _POINT + middle + direction * (1 + i * width + j)

            with_pair, with_gap = paired[j], max(across[j], down[j])
            if j + 1 < width:
                down[j] = max(down[j], max(paired[j], across[j]) + columns.gap[j + 1])
            if i + 1 < height:
                passing = max(passing, last + rows.gap[i + 1])
            paired[j], across[j], by_diagonal[diagonal], last = cell, passing, cell, max(cell, down[j])

            total = score * _POINT + (
                _left_over(rows, i + 1, columns, j + 1) if i + 1 < height and j + 1 < width else 0
            )
            if total > best or (total == best and direction < 0):
                best, end = total, i * width + j
    path, count = np.empty(min(height, width), np.int64), 0
    while end >= 0:
        path[count], count, end = end, count + 1, sources[end]
    return path[:count][::-1]


@compiled(leaf=True)
def _left_over(rows: _Side, i: int, columns: _Side, j: int) -> int:
    """The cost of an end just before these two. At a break, the other's residues may lie in the gap."""
    return int(max(_LEFT_OVER * _POINT, rows.gap[i], columns.gap[j]))


@compiled(leaf=True)
def _gain(rows: _Side, i: int, columns: _Side, j: int) -> int:
    if rows.is_unknown[i] or columns.is_unknown[j]:
        gain = _UNKNOWN
    elif rows.codes[i] == ANY or columns.codes[j] == ANY:
        gain = _WILD
    else:
        gain = _MATCH if rows.codes[i] == columns.codes[j] else _MISMATCH
    is_numbered_so = rows.is_observed[i] and rows.numbers[i] == columns.positions[j] + 1
    return int(
        gain + _OBSERVED * rows.is_observed[i] + _OBSERVED * columns.is_observed[j] + _NUMBERED_SO * is_numbered_so
    )
