"""Finds the atoms that may lie near one another, in time that grows with their number and not with its square."""

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Floats, Integers
from sitegen.common.compiling import compiled

Indices = NDArray[np.int32]

OWN_COLUMN = 4  # among an atom's nine runs; the later ones hold only atoms that come after it in the order


def neighbours_within(reach: float, points: Floats) -> tuple[Integers, Indices]:
    """An order of the points, and for each in that order nine runs (start, stop) that hold all within its reach.

    Space is cut into square columns, and the order is by column and then by height. One run is in the point's own
    column, and one in each of those around it. `points` is (at least one, 3), with no NaN.
    """
    keys, shifts = _sort_keys(points, reach)
    order = keys.argsort()
    return order, _runs(keys[order], shifts)


@compiled()
def _sort_keys(points: Floats, reach: float) -> tuple[Floats, Floats]:
    """A number for each atom, which rises by 1 over the height of `reach`; and what leads to each of the columns."""
    reach *= 1.001  # so that rounding loses no pair
    height = np.ceil((points[:, 2].max() - points[:, 2].min()) / reach) + 2
    row = height * (np.ceil((points[:, 1].max() - points[:, 1].min()) / reach) + 3)
    keys = np.empty(len(points))
    for atom in range(len(points)):
        x, y, z = points[atom, 0] / reach, points[atom, 1] / reach, points[atom, 2] / reach
        keys[atom] = np.floor(x) * row + np.floor(y) * height + z
    return keys, np.array([x * row + y * height for x in (-1, 0, 1) for y in (-1, 0, 1)])


@compiled()
def _runs(keys: Floats, shifts: Floats) -> Indices:
    runs = np.empty((len(keys), len(shifts), 2), np.int32)
    for column, shift in enumerate(shifts):
        start = stop = 0
        for atom, key in enumerate(keys):
            while start < len(keys) and keys[start] < key + shift - 1:
                start += 1
            while stop < len(keys) and keys[stop] <= key + shift + 1:
                stop += 1
            runs[atom, column, 0], runs[atom, column, 1] = start, stop
    return runs
