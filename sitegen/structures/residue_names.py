"""The letter of a residue, by the name that the PDB or a force field gives it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

import gemmi

from sitegen.common.sequences import ONE_LETTER

THREE_LETTERS = {letter: name for name, letter in ONE_LETTER.items()} | {"U": "SEC", "O": "PYL"}

# AMBER's, CHARMM's and GROMACS's names for states of protonation and for cystine.
_IN_FORCE_FIELDS = {
    "H": "HID HIE HIP HSD HSE HSP",
    "C": "CYX CYM",
    "D": "ASH",
    "E": "GLH",
    "K": "LYN LYP LSN",
    "R": "ARN",
}
_LETTERS = ONE_LETTER | {name: letter for letter, names in _IN_FORCE_FIELDS.items() for name in names.split()}
_LETTERS["PCA"] = "X"  # pyroglutamate forms from glutamine and from glutamate


@lru_cache(4096)
def letter_of(name: str) -> str:
    """For a modified residue, its parent's or X. Empty for a name that is not known as an amino acid's."""
    name = name.upper()
    if name in _LETTERS:
        return _LETTERS[name]
    if len(name) == 4:  # a state, as in HISE, or an end of the chain, as in NALA
        return _LETTERS.get(name[:3]) or (_LETTERS.get(name[1:], "") if name[0] in "NC" else "")
    known = gemmi.find_tabulated_residue(name) if name.isascii() else None
    return (known.one_letter_code.upper().strip() or "X") if known and known.is_amino_acid() else ""


def letters_of(names: Iterable[str], parents: Mapping[str, str]) -> list[str]:
    """`parents` are those that the file declares."""
    listed = list(names)
    letters = {name: letter_of(parents.get(name, "")) or letter_of(name) for name in set(listed)}
    return [letters[name] for name in listed]
