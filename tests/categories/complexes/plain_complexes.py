"""Made-up complexes, and their measures by plain loops. A chain is a sequence and its (residues, ATOMS, 3)."""

from itertools import combinations, permutations

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from made_up import bent, globule, random_sequence


def nearest(one, other):
    """(residue, residue): the distance between their nearest atoms."""
    distances = cdist(one.reshape(-1, 3), other.reshape(-1, 3))
    return distances.reshape(len(one), one.shape[1], len(other), other.shape[1]).min(axis=(1, 3))


def docked(rng, lengths):
    """Different proteins in a row, each touching the one before it."""
    chains = {}
    for name, length in zip("ABCDEFGH", lengths, strict=False):
        atoms = globule(rng, length)
        while any(nearest(atoms, other).min() < 3 for _, other in chains.values()):
            atoms = atoms + np.array([1.0, 0, 0])
        chains[name] = random_sequence(rng, length), atoms
    return chains


def symmetric(rng, group, length=24):
    """Copies of one protein under a point group such as C5, D4 or I, as close as they can lie."""
    sequence, atoms, outwards = random_sequence(rng, length), globule(rng, length), np.array([0.8, 0.45, 0.4])
    turns = Rotation.create_group(group).as_matrix()
    while True:
        atoms = atoms + outwards
        copies = [atoms @ turn.T for turn in turns]
        copies.sort(key=lambda copy: np.abs(copy - atoms).max())
        if cdist(atoms[:, 1], np.concatenate(copies[1:])[:, 1]).min() > 4:
            return {f"{chr(65 + at % 26)}{at // 26 or ''}": (sequence, copy) for at, copy in enumerate(copies)}


def disturbed(rng, chains, error):
    """Each chain is bent, turned and shifted by about `error` Å."""
    moved = {}
    for name, (sequence, atoms) in chains.items():
        centre, turn = atoms.mean(axis=(0, 1)), Rotation.from_rotvec(rng.normal(0, error / 15, 3)).as_matrix()
        moved[name] = sequence, (bent(rng, atoms, error / 2) - centre) @ turn.T + centre + rng.normal(0, error / 2, 3)
    return moved


def shuffled(rng, chains):
    """In another order, under each other's names."""
    values = list(chains.values())
    return {name: values[at] for name, at in zip(chains, rng.permutation(len(chains)), strict=True)}


def rmsd_after_fit(fitted, onto, measured, against):
    fitted, onto, measured, against = (atoms[:, :4].reshape(-1, 3) for atoms in (fitted, onto, measured, against))
    turn, _ = Rotation.align_vectors(onto - onto.mean(axis=0), fitted - fitted.mean(axis=0))
    return np.sqrt(((turn.apply(measured - fitted.mean(axis=0)) + onto.mean(axis=0) - against) ** 2).sum(axis=1).mean())


def dockq(a, b, model_a, model_b):
    distances = nearest(a, b)
    fnat = (nearest(model_a, model_b)[distances < 5] < 5).mean()
    near_a, near_b = (distances < 10).any(axis=1), (distances < 10).any(axis=0)
    true, predicted = np.concatenate([a[near_a], b[near_b]]), np.concatenate([model_a[near_a], model_b[near_b]])
    irmsd = rmsd_after_fit(predicted, true, predicted, true)
    lrmsd = rmsd_after_fit(model_a, a, model_b, b) if len(a) > len(b) else rmsd_after_fit(model_b, b, model_a, a)
    return (fnat + 1 / (1 + (irmsd / 1.5) ** 2) + 1 / (1 + (lrmsd / 8.5) ** 2)) / 3


def mean_dockq(structure, model):
    """Both are lists of atoms, chain for chain."""
    pairs = [(i, j) for i, j in combinations(range(len(structure)), 2) if nearest(structure[i], structure[j]).min() < 5]
    return np.mean([dockq(structure[i], structure[j], model[i], model[j]) for i, j in pairs])


def best_mean_dockq(structure, model):
    return max(mean_dockq(structure, order) for order in permutations(model))


def interface_measures(structure, model):
    """Both are lists of atoms, chain for chain. The model may have more chains."""

    def pairs(chains, atoms, cutoff):
        found = {}
        for i, j in combinations(range(len(chains)), 2):
            distances = nearest(chains[i][:, atoms], chains[j][:, atoms])
            found |= {((i, a), (j, b)): distances[a, b] for a, b in np.argwhere(distances < cutoff).tolist()}
        return found

    def weight(distance):
        return 1 if distance <= 5 else np.exp(-2 * ((distance - 5) / 4.28) ** 2)

    true, predicted = (pairs(chains, slice(None), 5).keys() for chains in (structure, model))
    patches = [{residue for pair in contacts for residue in pair} for contacts in (true, predicted)]
    one, other = (pairs(chains, slice(4, 5), 12) for chains in (structure, model))
    weights = {pair: weight(min(one.get(pair, 99), other.get(pair, 99))) for pair in one | other}
    agreement = sum(weights[pair] * (1 - abs(one[pair] - other[pair]) / 12) for pair in one.keys() & other.keys())
    errors = []
    for i, j in combinations(range(len(structure)), 2):
        before, after = (cdist(chains[i].reshape(-1, 3), chains[j].reshape(-1, 3)) for chains in (structure, model))
        errors += np.abs(before - after)[before <= 15].tolist()
    return {
        "ics": 2 * len(true & predicted) / (len(true) + len(predicted)),
        "ips": len(patches[0] & patches[1]) / len(patches[0] | patches[1]),
        "qs": agreement / sum(weights.values()),
        "ilddt": 100 * np.mean([np.array(errors) <= tolerance for tolerance in (0.5, 1, 2, 4)]),
    }
