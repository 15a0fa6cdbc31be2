"""The measures of a model, written straight from their definitions, and made-up chains to try them on."""

import itertools

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from sitegen.categories.models.atoms import atom_names

SWAPS = {
    "D": [("OD1", "OD2")],
    "E": [("OE1", "OE2")],
    "R": [("NH1", "NH2")],
    "L": [("CD1", "CD2")],
    "V": [("CG1", "CG2")],
    "F": [("CD1", "CD2"), ("CE1", "CE2")],
    "Y": [("CD1", "CD2"), ("CE1", "CE2")],
}


def made_up(length, seed):
    """A sequence, and atom14 coordinates scattered about a compact random walk."""
    random = np.random.default_rng(seed)
    sequence = "".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), length))
    trace = [np.zeros(3)]
    for _ in range(length - 1):
        step = random.normal(size=3) - trace[-1] / 25
        trace.append(trace[-1] + 3.8 * step / np.linalg.norm(step))
    offsets = random.normal(size=(length, 14, 3)) * 1.2
    offsets[:, 1] = 0
    positions = np.array(trace)[:, None] + offsets + 20
    for row, letter in zip(positions, sequence, strict=True):
        row[len(atom_names(letter)) :] = np.nan
    return sequence, positions.round(3)


def disturbed(positions, seed, noise=1.0, hinge=0.8):
    """A model of it: noisy, bent at a hinge, and somewhere else in space."""
    random = np.random.default_rng(seed)
    model = (
        positions + random.normal(size=(len(positions), 1, 3)) * noise + random.normal(size=positions.shape) * noise / 3
    )
    cut = 2 * len(model) // 3
    pivot = model[cut, 1].copy()
    model[cut:] = (model[cut:] - pivot) @ Rotation.from_rotvec([hinge, 0, 0]).as_matrix() + pivot
    return (model @ Rotation.random(rng=random).as_matrix() + random.normal(size=3) * 30).round(3)


def lddt(sequence, observed, predicted, groups=None):
    """Of the chain, and of each residue. Both are dicts of positions by (residue, atom name)."""
    keys = list(observed)
    residues = np.array([residue for residue, _ in keys])
    twin = {}
    for residue, letter in enumerate(sequence):
        for one, other in SWAPS.get(letter, []):
            twin[residue, one], twin[residue, other] = (residue, other), (residue, one)
    true = cdist(list(observed.values()), list(observed.values()))
    owners = residues if groups is None else groups[residues]
    pairs = (true <= 15) & (owners[:, None] != owners)

    def kept(swapped):
        points = [predicted.get(twin.get(key, key) if key[0] in swapped else key, [np.nan] * 3) for key in keys]
        return sum((np.abs(cdist(points, points) - true) <= tolerance) & pairs for tolerance in (0.5, 1, 2, 4))

    ambiguous = np.array([key in twin for key in keys])
    as_named, swapped = kept(()), set()
    for residue in set(residues[ambiguous]):
        block = np.ix_(ambiguous & (residues == residue), ~ambiguous)
        if kept({residue})[block].sum() > as_named[block].sum():
            swapped.add(residue)
    final = kept(swapped)
    with np.errstate(invalid="ignore"):
        each = [25 * final[residues == one].sum() / pairs[residues == one].sum() for one in range(len(sequence))]
    return 25 * final.sum() / pairs.sum(), each


def clashing(sequence, atoms, chains):
    """Of a dict of positions by (residue, atom name)."""
    keys, radii = list(atoms), {"C": 1.70, "N": 1.55, "O": 1.52, "S": 1.80}
    residues = sorted({residue for residue, _ in keys})
    bonds = {((one, "C"), (other, "N")) for one, other in itertools.pairwise(residues) if chains[one] == chains[other]}
    distances, found = cdist(list(atoms.values()), list(atoms.values())), set()
    for i, j in np.argwhere(np.triu(distances < 3)):
        (one, name), (other, other_name) = keys[i], keys[j]
        limit = 1.03 if name == other_name == "SG" else radii[name[0]] + radii[other_name[0]] - 1.5
        if one != other and distances[i, j] < limit and (keys[i], keys[j]) not in bonds:
            found |= {one, other}
    return 100 * len(found) / len(residues)


def by_name(sequence, positions):
    return {
        (residue, name): point
        for residue, letter in enumerate(sequence)
        for name, point in zip(atom_names(letter), positions[residue], strict=False)
        if not np.isnan(point).any()
    }


def distances_after_fit(observed, predicted, chosen):
    fixed, moving = observed - observed[chosen].mean(0), predicted - predicted[chosen].mean(0)
    left, _, right = np.linalg.svd(moving[chosen].T @ fixed[chosen])
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return np.linalg.norm(moving @ left @ right - fixed, axis=1)


def superposition_scores(observed, predicted, total):
    count = len(observed)
    scale = max(0.5, 1.24 * np.cbrt(total - 15) - 1.8)
    reach = np.clip(scale, 4.5, 8)
    fits = []
    for length in {max(4, count // part) for part in (1, 2, 4, 8, 16)} | {4}:
        for start in range(count - length + 1):
            chosen, cutoff = np.arange(start, start + length), reach - 1
            for refit in range(21):
                fits.append(distances := distances_after_fit(observed, predicted, chosen))
                wider = (np.flatnonzero(distances < cutoff + step / 2) for step in itertools.count())
                following = next(selection for selection in wider if len(selection) >= 3)
                if refit and np.array_equal(following, chosen):
                    break
                chosen, cutoff = following, reach + 1
    fits = np.array(fits)
    within = {cutoff: 100 * (fits <= cutoff).sum(1).max() / total for cutoff in (0.5, 1, 2, 3.5, 4, 8)}
    return {
        "tm": (1 / (1 + (fits / scale) ** 2)).sum(1).max() / total,
        "maxsub": np.where(fits < 3.5, 1 / (1 + (fits / 3.5) ** 2), 0).sum(1).max() / total,
        "gdt_ts": np.mean([within[cutoff] for cutoff in (1, 2, 4, 8)]),
        "gdt_ha": np.mean([within[cutoff] for cutoff in (0.5, 1, 2, 4)]),
        "equivalent": within[3.5],
        "fold_correct": 100 if within[3.5] >= 30 else 0,
        "rmsd": np.sqrt((distances_after_fit(observed, predicted, np.arange(count)) ** 2).mean()),
        "coverage": 100 * count / total,
    }
