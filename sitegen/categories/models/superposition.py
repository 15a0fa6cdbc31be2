"""The search for the best superpositions of a model's Cα on the structure's (Zhang & Skolnick 2004).

Each score has a best superposition of its own, and every fit that the search makes is a candidate for all of them.
"""

import math
from typing import NamedTuple

import numpy as np

from sitegen.common.arrays import Floats, Integers
from sitegen.common.compiling import compiled

CUTOFFS = (0.5, 1.0, 2.0, 3.5, 4.0, 8.0)  # Å
SHORTEST_SEED = 4
FEWEST_FITTED = 3
REFITS = 20
WIDENING = 0.5  # Å

_SQUARES = tuple(cutoff**2 for cutoff in CUTOFFS)
_MAXSUB_SQUARE = 3.5**2


class Superpositions(NamedTuple):
    """Sums and counts over the common residues, each at its own best superposition."""

    tm: float
    maxsub: float
    within: dict[float, int]  # by cutoff
    rmsd: float
    motion: Floats  # that lays the model on the structure as the TM-score has it: a rotation's rows, then a shift


def superpose(observed: Floats, predicted: Floats, residues: int) -> Superpositions:
    """Both are (common residues, 3). The structure has `residues` in all."""
    count = len(observed)
    if not count:
        return Superpositions(0.0, 0.0, dict.fromkeys(CUTOFFS, 0), math.nan, np.append(np.eye(3), [0, 0, 0]))
    points = np.empty((6, count))
    points[:3], points[3:] = predicted.T, observed.T
    centres = points.sum(axis=1) / count
    points -= centres[:, None]
    scale = max(0.5, 1.24 * math.cbrt(residues - 15) - 1.8)  # d0, at which a residue earns half its TM-score
    halves = [count >> halvings for halvings in range(5) if count >> halvings > SHORTEST_SEED]
    # With running sums of what `fit_sums` takes, a seed's fit costs one subtraction, however long the seed is.
    terms = np.zeros((16, count + 1))
    terms[:9, 1:], terms[9:15, 1:], terms[15, 1:] = (points[:3, None] * points[3:]).reshape(9, -1), points, 1
    best, motion = _search(points, terms.cumsum(axis=1), np.array([*halves, min(count, SHORTEST_SEED)]), scale)
    tm, maxsub, squares, *within = best.tolist()
    motion[9:] += centres[3:] - (motion[:9].reshape(3, 3) * centres[:3]).sum(axis=1)
    counts = dict(zip(CUTOFFS, map(int, within), strict=True))
    return Superpositions(tm, maxsub, counts, math.sqrt(squares / count), motion)


def moved(points: Floats, motion: Floats) -> Floats:
    result: Floats = np.einsum("ij,...j->...i", motion[:9].reshape(3, 3), points) + motion[9:]
    return result


@compiled(any_order=True)
def _search(points: Floats, running: Floats, seed_lengths: Integers, scale: float) -> tuple[Floats, Floats]:
    """The best values (TM sum, MaxSub sum, the squares of the whole fit, a count for each cutoff), and TM's motion.

    `points` has the model's x, y and z, then the structure's.
    """
    count, reach = points.shape[1], min(max(scale, 4.5), 8.0)
    best, best_motion = np.zeros(3 + len(CUTOFFS)), np.empty(12)
    squares, sums, motion = np.empty(count), np.empty(16), np.empty(12)
    # A well-mixed number for each residue. Their sum names a selection, so that none is fitted twice.
    keys, fitted = np.arange(1, count + 1), np.zeros(128 << int(math.log2(count)), np.int64)
    for i in range(count):
        for _ in range(3):
            keys[i] *= 0x2545F4914F6CDD1D
            keys[i] ^= keys[i] >> 29

    for seed in range(len(seed_lengths)):
        length = seed_lengths[seed]
        for start in range(count - length + 1):
            for term in range(16):
                sums[term] = running[term, start + length] - running[term, start]
            cutoff = reach - 1.0
            for refit in range(REFITS + 1):
                fit_sums(sums, motion)
                if _score(points, motion, scale, squares, best):
                    for term in range(12):
                        best_motion[term] = motion[term]
                if seed == 0 and refit == 0:
                    for i in range(count):
                        best[2] += squares[i]
                if refit == REFITS or count <= FEWEST_FITTED:
                    break

                while True:
                    limit = cutoff * cutoff
                    selected = name = 0
                    for i in range(count):
                        key = keys[i]
                        selected += 1 if squares[i] < limit else 0
                        name += key if squares[i] < limit else 0
                    if selected >= FEWEST_FITTED:
                        break
                    nearest = math.inf  # of the others; the steps that would not reach it are taken at once
                    for i in range(count):
                        if limit <= squares[i] < nearest:
                            nearest = squares[i]
                    cutoff += WIDENING * (1 + int((math.sqrt(nearest) - cutoff) / WIDENING))
                place = name & (len(fitted) - 1)
                if fitted[place] == name:
                    break
                fitted[place] = name

                _sum_within(points, squares, limit, sums)
                sums[15] = selected
                cutoff = reach + 1.0
    return best, best_motion


@compiled(any_order=True, leaf=True)
def _sum_within(points: Floats, squares: Floats, limit: float, sums: Floats) -> None:
    """What `fit_sums` needs of the residues whose squared distance is under the limit, but for their number."""
    xu = xv = xw = yu = yv = yw = zu = zv = zw = xs = ys = zs = us = vs = ws = 0.0
    for i in range(len(squares)):
        x, y, z, u, v, w = points[0, i], points[1, i], points[2, i], points[3, i], points[4, i], points[5, i]
        if not squares[i] < limit:
            x = y = z = u = v = w = 0.0
        xu, xv, xw = xu + x * u, xv + x * v, xw + x * w
        yu, yv, yw = yu + y * u, yv + y * v, yw + y * w
        zu, zv, zw = zu + z * u, zv + z * v, zw + z * w
        xs, ys, zs, us, vs, ws = xs + x, ys + y, zs + z, us + u, vs + v, ws + w
    terms = xu, xv, xw, yu, yv, yw, zu, zv, zw, xs, ys, zs, us, vs, ws
    for term in range(15):
        sums[term] = terms[term]


@compiled(any_order=True, leaf=True)
def _score(points: Floats, motion: Floats, scale: float, squares: Floats, best: Floats) -> bool:
    """Moves the model, fills `squares` with its squared distances, raises `best`, and tells if the TM-score rose."""
    xx, xy, xz, yx, yy, yz = motion[0], motion[1], motion[2], motion[3], motion[4], motion[5]
    zx, zy, zz, shift_x, shift_y, shift_z = motion[6], motion[7], motion[8], motion[9], motion[10], motion[11]
    tm = maxsub = 0.0
    half = one = two = near = four = eight = 0
    for i in range(points.shape[1]):
        x, y, z = points[0, i], points[1, i], points[2, i]
        dx = xx * x + xy * y + xz * z + shift_x - points[3, i]
        dy = yx * x + yy * y + yz * z + shift_y - points[4, i]
        dz = zx * x + zy * y + zz * z + shift_z - points[5, i]
        square = squares[i] = dx * dx + dy * dy + dz * dz
        tm += scale * scale / (scale * scale + square)
        share = _MAXSUB_SQUARE / (_MAXSUB_SQUARE + square)
        maxsub += share if square < _MAXSUB_SQUARE else 0.0
        half += 1 if square <= _SQUARES[0] else 0
        one += 1 if square <= _SQUARES[1] else 0
        two += 1 if square <= _SQUARES[2] else 0
        near += 1 if square <= _SQUARES[3] else 0
        four += 1 if square <= _SQUARES[4] else 0
        eight += 1 if square <= _SQUARES[5] else 0
    counts = half, one, two, near, four, eight
    for index in range(6):
        if counts[index] > best[3 + index]:
            best[3 + index] = counts[index]
    if maxsub > best[1]:
        best[1] = maxsub
    # A later fit must win by more than rounding, so that every processor keeps the same one.
    if tm > best[0] * (1.0 + 1e-12):
        best[0] = tm
        return True
    return False


@compiled()
def fit_sums(sums: Floats, motion: Floats) -> None:
    """The least-squares rotation (9 numbers) and shift (3), never a reflection, from the sums over some residues.

    `sums` has the nine products of the moving point's axes with the fixed one's, the three coordinates of each, and
    the count. The rotation's quaternion is the leading eigenvector of a 4 × 4 matrix (Horn 1987), whose eigenvalue is
    found by Newton's method on the characteristic polynomial (Theobald 2005).
    """
    share = 1.0 / sums[15]
    x, y, z = sums[9] * share, sums[10] * share, sums[11] * share
    xx, xy, xz = sums[0] - x * sums[12], sums[1] - x * sums[13], sums[2] - x * sums[14]
    yx, yy, yz = sums[3] - y * sums[12], sums[4] - y * sums[13], sums[5] - y * sums[14]
    zx, zy, zz = sums[6] - z * sums[12], sums[7] - z * sums[13], sums[8] - z * sums[14]

    norm = xx * xx + xy * xy + xz * xz + yx * yx + yy * yy + yz * yz + zx * zx + zy * zy + zz * zz
    m0, m1, m2 = yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx
    m3, m4, m5 = xz * zy - xy * zz, xx * zz - xz * zx, xy * zx - xx * zy
    m6, m7, m8 = xy * yz - xz * yy, xz * yx - xx * yz, xx * yy - xy * yx
    minors = m0 * m0 + m1 * m1 + m2 * m2 + m3 * m3 + m4 * m4 + m5 * m5 + m6 * m6 + m7 * m7 + m8 * m8
    determinant = xx * m0 + xy * m1 + xz * m2
    # Starting above the largest root, the steps shrink until only rounding is left.
    root = last_step = math.sqrt(norm + math.sqrt(12.0 * minors)) * 1.000001
    while True:
        excess = root * root - norm
        step = (excess * excess - 8.0 * determinant * root - 4.0 * minors) / (4.0 * root * excess - 8.0 * determinant)
        if not 0.0 < step < last_step:
            break
        root -= step
        last_step = step
        if step < 1e-9 * root:  # enough for a simple root; at a double one, as of points on a line, more would harm
            break

    # Each column of the adjugate of Horn's matrix, less its eigenvalue, is a multiple of the eigenvector.
    a, b, c, d = xx + yy + zz - root, yz - zy, zx - xz, xy - yx
    e, f, g = xx - yy - zz - root, xy + yx, zx + xz
    h, k, p = yy - xx - zz - root, yz + zy, zz - xx - yy - root
    s0, s1, s2, s3, s4, s5 = a * e - b * b, a * f - b * c, a * g - b * d, b * f - e * c, b * g - e * d, c * g - f * d
    c1, c2, c3, c4, c5 = c * k - d * h, c * p - d * k, f * k - g * h, f * p - g * k, h * p - k * k
    q00, q01, q02 = e * c5 - f * c4 + g * c3, c * c4 - b * c5 - d * c3, g * s5 - k * s4 + p * s3
    q03, q11, q12 = h * s4 - f * s5 - k * s3, a * c5 - c * c2 + d * c1, k * s2 - d * s5 - p * s1
    q13, q22 = c * s5 - h * s2 + k * s1, d * s4 - g * s2 + p * s0
    q23, q33 = f * s2 - c * s4 - k * s0, c * s3 - f * s1 + h * s0
    w, i, j, n, largest = 1.0, 0.0, 0.0, 0.0, 0.0  # for a single point, any rotation will do
    if abs(q00) > largest:
        w, i, j, n, largest = q00, q01, q02, q03, abs(q00)
    if abs(q11) > largest:
        w, i, j, n, largest = q01, q11, q12, q13, abs(q11)
    if abs(q22) > largest:
        w, i, j, n, largest = q02, q12, q22, q23, abs(q22)
    if abs(q33) > largest:
        w, i, j, n = q03, q13, q23, q33

    two = 2.0 / (w * w + i * i + j * j + n * n)
    motion[0], motion[1], motion[2] = 1.0 - two * (j * j + n * n), two * (i * j - w * n), two * (i * n + w * j)
    motion[3], motion[4], motion[5] = two * (i * j + w * n), 1.0 - two * (i * i + n * n), two * (j * n - w * i)
    motion[6], motion[7], motion[8] = two * (i * n - w * j), two * (j * n + w * i), 1.0 - two * (i * i + j * j)
    for axis in range(3):
        turned = motion[3 * axis] * x + motion[3 * axis + 1] * y + motion[3 * axis + 2] * z
        motion[9 + axis] = sums[12 + axis] * share - turned
