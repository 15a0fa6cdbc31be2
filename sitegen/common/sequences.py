"""Amino acids, the letters of secondary structure, and FASTA, which holds either."""

from collections.abc import Iterator

BACKBONE = ("N", "CA", "C", "O")

# Å², from Rost & Sander 1994
MAXIMUM_AREA = {
    "A": 106,
    "C": 135,
    "D": 163,
    "E": 194,
    "F": 197,
    "G": 84,
    "H": 184,
    "I": 169,
    "K": 205,
    "L": 164,
    "M": 188,
    "N": 157,
    "P": 136,
    "Q": 198,
    "R": 248,
    "S": 130,
    "T": 142,
    "V": 142,
    "W": 227,
    "Y": 222,
    "B": 160,
    "Z": 196,
    "X": 180,
}

_NAMES = "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR"
ONE_LETTER = dict(zip(_NAMES.split(), "ACDEFGHIKLMNPQRSTVWY", strict=True))

STATE_LETTERS = "HGIEBTSPL"  # as a snapshot spells them: DSSP's, with L for loop
LOOP_MARKS = "-._~"  # programs write loop as one of these, as a space, or as C or L
TO_THREE_STATES = str.maketrans("GIBTSP", "HHELLL")
EVERY_SPELLING = f"{LOOP_MARKS} {STATE_LETTERS}C"

_PLAIN = str.maketrans(STATE_LETTERS.lower(), STATE_LETTERS) | dict.fromkeys(map(ord, f"{LOOP_MARKS} Cc"), ord("L"))


def plain_states(states: str) -> str:
    """In capitals, with L for loop."""
    return states.translate(_PLAIN)


def fasta_entries(text: str) -> Iterator[tuple[int, str, str]]:
    """The line of each heading, the heading without its >, and the text below it."""
    preamble, *entries = f"\n{text}".split("\n>")
    line = preamble.count("\n") + 1
    for entry in entries:
        heading, _, body = entry.partition("\n")
        yield line, heading, body
        line += entry.count("\n") + 1


def first_word(heading: str) -> str:
    """The id in a FASTA heading."""
    return next(iter(heading.lstrip("> \t").split(None, 1)), "")
