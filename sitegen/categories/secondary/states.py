"""The states of secondary structure: how DSSP's eight reduce to three, and how files and programs spell them."""

import re
from collections.abc import Sequence

import numpy as np

from sitegen.common.arrays import Codes
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.sequences import EVERY_SPELLING, LOOP_MARKS, plain_states

HELIX, STRAND, LOOP = 0, 1, 2
STATES = "HEL"
STATE_NAMES = ("helix", "strand", "loop")
EIGHT_LETTERS = "HGIEBTSL"  # P counts as loop
UNOBSERVED = ord("?")


def _reduction(*states: str) -> bytes:
    """A table from each letter to the number of the state that holds it. Any other letter gets the last."""
    numbers = {ord(letter): number for number, letters in enumerate(states) for letter in letters}
    return bytes(numbers.get(code, len(states) - 1) for code in range(256))


EVA_REDUCTION = _reduction("HGI", "EB", "L")
LENIENT_REDUCTION = _reduction("H", "E", "L")
EIGHT_STATES = _reduction(*EIGHT_LETTERS)

_NAMED_STATES = {"HELIX": "H", "STRAND": "E", "SHEET": "E", "LOOP": "L", "COIL": "L", "OTHER": "L"}
_NO_STATE = re.compile(r"[?X]|PAD(DING)?|NOSEQ|<.*>|\[.*\]")
_LOOP = re.compile(f"[{LOOP_MARKS}CLcl]")
_ONE_BY_ONE = re.compile(r"\S( \S)+")


def state_order(states: str | Sequence[str]) -> str:
    """The letter that each number stands for, with ? for padding.

    A mark such as - is loop only where no letter is. S is strand where no E is.
    """
    if not all(isinstance(name, str) for name in states):
        raise SitegenError('Give the states as letters in the order of their numbers, such as "CEH".')
    letters = [_NAMED_STATES.get(name.upper(), name.upper()) for name in states]
    has_loop_letter = not {"C", "L"}.isdisjoint(letters)
    order = ""
    for letter in letters:
        if _NO_STATE.fullmatch(letter) or (has_loop_letter and letter in (*LOOP_MARKS, " ")):
            order += "?"
        elif len(letter) == 1 and letter in EVERY_SPELLING:
            order += plain_states(letter)
        else:
            raise SitegenError(f"The state {quoted(letter)} is unknown. Use H, E and C, DSSP's eight, or ? to pad.")
    if len({*letters} & {*LOOP_MARKS, " "}) > 1 and not has_loop_letter:
        raise SitegenError("Two of the states are marks, and only one can be loop. Write C for loop and ? to pad.")
    if not order.strip("?") or len(order) > 100:
        raise SitegenError('Name each state once, in the order of their numbers, such as "CEH".')
    return order if "E" in order else order.replace("S", "E")


def translated(letters: Codes, table: bytes = EVA_REDUCTION) -> Codes:
    """Each letter's entry in the table; by default, the number of its state."""
    # bytes.translate is several times faster than indexing an array with bytes.
    return np.frombuffer(letters.tobytes().translate(table), np.uint8)


def has_eight(letters: str) -> bool:
    """Whether any letter is beyond helix, strand and loop."""
    return any(letter in letters for letter in "GIBTSP")


def s_may_be_strand(letters: str, *, is_predicted: bool) -> bool:
    """Whether S stands alone beside helix and loop. In a short observed chain, one or two in a row are bends."""
    if "S" not in letters or any(letter in letters for letter in "EGIBTP"):
        return False
    return is_predicted or "SSS" in letters


def unobserved_where(states: str, marks: str, sign: str) -> str:
    """The states, with ? at each residue whose mark is that sign."""
    if sign not in marks:
        return states
    return "".join(["?" if mark == sign else state for state, mark in zip(states, marks, strict=True)])


def has_loop_sign(text: str) -> bool:
    """Whether loop is written as anything but a blank."""
    return bool(_LOOP.search(text))


def is_spaced_out(text: str) -> bool:
    """Whether a blank follows every letter, as tokenisers want it."""
    return bool(_ONE_BY_ONE.fullmatch(text.strip()))


def without_blanks(text: str, residues: int, *, blanks_are_loops: bool) -> str:
    """Keep blanks that are loop, turn those of unobserved residues into ?, and drop those that are mere layout.

    `residues` is the chain's length, or 0 where that is unknown.
    """
    bare = "".join(text.split())
    if len(bare) in (len(text), residues) or (is_spaced_out(text) and len(text) != residues):
        return bare
    if blanks_are_loops:
        return text
    in_blocks = len({len(block) for block in text.strip().split(" ")[:-1]}) <= 1 and len(text.split()) != 2
    if has_loop_sign(text) and (len(text) == residues or not (residues or in_blocks)):
        return text.replace(" ", "?")
    return bare
