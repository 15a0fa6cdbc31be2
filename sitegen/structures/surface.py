"""The area that a water molecule can touch (Shrake & Rupley 1973), with DSSP's radii."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sitegen.common.arrays import Floats, Integers
from sitegen.common.compiling import compiled

WATER = 1.4  # Å
SIDE_CHAIN = 1.8
BACKBONE_RADII = (1.65, 1.87, 1.76, 1.4)
POINTS = 256
NEIGHBOURS = 500  # of one atom, on average; real proteins have about 45

_TURNS = np.arange(POINTS) * np.pi * (3 - np.sqrt(5))
_HEIGHTS = 1 - (2 * np.arange(POINTS) + 1) / POINTS
_SPHERE = np.array(
    [np.cos(_TURNS) * np.sqrt(1 - _HEIGHTS**2), np.sin(_TURNS) * np.sqrt(1 - _HEIGHTS**2), _HEIGHTS], np.float32
)


def accessibility(positions: Floats, backbone: Integers, owners: Integers) -> Floats:
    """Å² for each residue, from its N, CA, C and O and from each atom's residue."""
    radii = np.full(len(positions), SIDE_CHAIN + WATER)
    radii[backbone] = np.add(BACKBONE_RADII, WATER)
    _, crowds = np.unique((positions // 10).astype(np.int64) @ [1, 1 << 16, 1 << 32], return_counts=True)
    if crowds @ crowds > NEIGHBOURS * len(radii):
        raise ValueError("its atoms lie on top of each other")
    pairs = KDTree(positions).query_pairs(2 * radii.max(), output_type="ndarray")
    areas = _open_points(positions, radii, pairs, _SPHERE) * (4 * np.pi / POINTS) * radii**2
    return np.bincount(owners, areas).astype(np.float64)


@compiled()
def _open_points(positions: Floats, radii: Floats, pairs: Integers, sphere: NDArray[np.float32]) -> Integers:
    uncovered = np.ones((len(radii), POINTS), np.bool_)
    xs, ys, zs = sphere[0], sphere[1], sphere[2]
    for pair in range(len(pairs)):
        for side in range(2):
            atom, other = pairs[pair, side], pairs[pair, 1 - side]
            x = np.float32(positions[other, 0] - positions[atom, 0])
            y = np.float32(positions[other, 1] - positions[atom, 1])
            z = np.float32(positions[other, 2] - positions[atom, 2])
            # The other atom covers the points that lie beyond the plane where the two spheres meet.
            plane = np.float32((x * x + y * y + z * z + radii[atom] ** 2 - radii[other] ** 2) / (2 * radii[atom]))
            points = uncovered[atom]
            for point in range(POINTS):
                points[point] &= xs[point] * x + ys[point] * y + zs[point] * z <= plane
    counts: Integers = uncovered.sum(axis=1)
    return counts
