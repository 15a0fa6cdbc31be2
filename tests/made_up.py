"""Made-up proteins as files. None is real."""

import numpy as np

from sitegen.common.sequences import ONE_LETTER

THREE_LETTERS = {letter: name for name, letter in ONE_LETTER.items()}
ATOMS = ("N", "CA", "C", "O", "CB")


def random_sequence(rng, length):
    return "".join(rng.choice(list("ACDEFHIKLMNPQRSTVWY"), length))


def globule(rng, length):
    """(residues, ATOMS, 3): a compact walk in steps of 3.8 Å, centred on the origin."""
    alphas, radius = np.zeros((1, 3)), 3.2 * length ** (1 / 3)
    while len(alphas) < length + 2:
        steps = rng.normal(size=(30, 3))
        tried = alphas[-1] + 3.8 * steps / np.linalg.norm(steps, axis=1, keepdims=True)
        room = np.linalg.norm(tried[:, None] - alphas, axis=2).min(axis=1)
        outside = np.maximum(np.linalg.norm(tried, axis=1) - radius, 0)
        alphas = np.vstack([alphas, tried[np.argmax(room - outside + rng.random(30) / 10)]])
    before, alpha, after = alphas[:-2], alphas[1:-1], alphas[2:]
    normal = np.cross(before - alpha, after - alpha)
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    nitrogen, carbon = alpha + (before - alpha) / 3, alpha + (after - alpha) / 3
    return np.stack([nitrogen, alpha, carbon, carbon - 1.2 * normal, alpha + 1.5 * normal], axis=1) - alpha.mean(axis=0)


def bent(rng, atoms, error):
    """Residues move by about `error` Å, and neighbours alike, so that the chain stays whole."""
    waves = np.sin(np.arange(len(atoms))[:, None, None] / rng.uniform(4, 12, (3, 3)) + rng.uniform(0, 7, (3, 3)))
    return atoms + error * waves.mean(axis=2)[:, None]


def pdb_text(chains, header=""):
    """`chains` has a sequence and its atoms for each name. Atoms that are NaN are left out."""
    lines = []
    for name, (sequence, atoms) in chains.items():
        for number, (letter, residue) in enumerate(zip(sequence, atoms.tolist(), strict=True), 1):
            lines += [
                f"ATOM  {len(lines) % 90_000 + at:5}  {atom:3} {THREE_LETTERS[letter]}{name:>2}{number:4}    "
                f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00{70 + number % 25:6.2f}           {atom[0]}"
                for at, (atom, (x, y, z)) in enumerate(zip(ATOMS, residue, strict=True), 1)
                if not np.isnan(x)
            ]
        lines.append("TER")
    return header + "\n".join([*lines, "END", ""])
