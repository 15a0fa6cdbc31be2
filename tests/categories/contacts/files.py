"""Simulated structures and predictions, as files."""

import numpy as np

from categories.contacts.brute_force import globule, noisy_scores, pairs_of
from sitegen.common.sequences import ONE_LETTER

NAMES = {letter: name for name, letter in ONE_LETTER.items()}


def random_sequence(rng, length):
    return "".join(rng.choice(list(NAMES), length))


def pdb_text(sequence, points, positions=None, first_number=1, atoms=("N", "CA", "C", "O", "CB"), seqres=False):
    """A backbone around these points, which are its Cβ atoms, or its Cα for glycine."""
    lines = []
    if seqres:
        for row, start in enumerate(range(0, len(sequence), 13), 1):
            lines.append(
                f"SEQRES {row:3} A {len(sequence):4}  " + " ".join(map(NAMES.get, sequence[start : start + 13]))
            )
    steps = np.diff(points, axis=0, prepend=points[:1] - [3.8, 0, 0], append=points[-1:] + np.array([3.8, 0, 0]))
    for at in range(len(sequence)) if positions is None else positions:
        is_glycine, point = sequence[at] == "G", points[at]
        carbon = point + 0.33 * steps[at + 1]
        places = {"N": point - 0.33 * steps[at], "C": carbon, "O": carbon + np.array([0, 1.2, 0]), "CB": point}
        places["CA"] = point if is_glycine or "CB" not in atoms else point + np.array([0, 0, 0.4])
        for name in atoms:
            if name != "CB" or not is_glycine:
                x, y, z = places[name]
                lines.append(
                    f"ATOM  {len(lines) + 1:5}  {name:3} {NAMES[sequence[at]]} A{at + first_number:4}    "
                    f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00 20.00           {name[0]}"
                )
    return "\n".join([*lines, "END", ""])


def list_text(pairs):
    return "".join(f"{i + 1} {j + 1} {float(score)!r}\n" for i, j, score in pairs)


def write_simulated(folder, chains=32):
    """natives/, all.fasta, and the simulated methods sharp/ and weak/. Each structure lacks residues 21 to 24."""
    rng = np.random.default_rng(4)
    for name in ("natives", "sharp", "weak"):
        (folder / name).mkdir()
    with (folder / "all.fasta").open("w") as fasta:
        for number in range(chains):
            name, length = f"T{number:04}", 60 + number
            sequence, points = random_sequence(rng, length), globule(rng, length)
            fasta.write(f">{name}\n{sequence}\n")
            shown = [*range(20), *range(24, length)]
            (folder / f"natives/{name}.pdb").write_text(pdb_text(sequence, points, shown))
            np.save(folder / f"sharp/{name}.npy", noisy_scores(rng, points, 4))
            (folder / f"weak/{name}.weak.rr").write_text(list_text(pairs_of(noisy_scores(rng, points, 20))))
    return folder
