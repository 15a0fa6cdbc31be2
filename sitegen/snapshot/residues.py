"""Cells that hold one value per residue. A whole batch is parsed at once; only a faulty one is gone through by row."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase, digits
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.common.cells import parse_number
from sitegen.common.errors import quoted
from sitegen.common.sequences import EVERY_SPELLING, plain_states

Lengths = NDArray[np.int64]
OnFault = Callable[[int, str, str], None]  # the row in the batch, what its chain has, and the remedy

UNKNOWN_LENGTH = -1
_INVALID = 255
_SCIENTIFIC = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
AS_TEXT = "Restore the column from the original, and have the spreadsheet import it as text."


class Values(NamedTuple):
    values: NDArray[Any]
    lengths: Lengths  # 0 for an empty or faulty cell


class Alphabet(NamedTuple):
    noun: str
    allowed: str
    table: bytes


def _alphabet(noun: str, allowed: str, letters: str, codes: bytes) -> Alphabet:
    table = bytearray([_INVALID]) * 256
    for letter, code in zip(letters, codes, strict=True):
        table[ord(letter)] = table[ord(letter.lower())] = code
    return Alphabet(noun, allowed, bytes(table))


SEQUENCE = _alphabet("residues", "one letter per residue", ascii_uppercase, ascii_uppercase.encode())
_PLAIN = plain_states(EVERY_SPELLING).encode()
OBSERVED = _alphabet(
    "observed states", "HGIEBTSP, L for loop and ? for not observed", f"{EVERY_SPELLING}?", _PLAIN + b"?"
)
PREDICTED = _alphabet("predicted states", "H, E and L, or DSSP's eight states", EVERY_SPELLING, _PLAIN)
THREE_STATES = _alphabet("three states", "H, E and L or C, and ? for not observed", "HELC?", b"HELL?")
RELIABILITY = _alphabet("reliability digits", "one digit per residue", digits, bytes(range(10)))
BURIAL = _alphabet("accessibility letters", "b for buried and e for exposed, or percentages", "BE", bytes([0, 100]))


def lengths_of(cells: Sequence[str]) -> Lengths:
    return np.fromiter(map(len, cells), np.int64, len(cells))


def parse_letters(cells: Sequence[str], expected: Lengths, alphabet: Alphabet, fault: OnFault) -> Values:
    lengths = lengths_of(cells)
    codes = "".join(cells).encode().translate(alphabet.table)
    if _INVALID in codes or not _fit(lengths, expected):
        rows = [_letters(cell, expected[row], alphabet, fault, row) for row, cell in enumerate(cells)]
        codes, lengths = b"".join(rows), np.array([len(row) for row in rows], np.int64)
    return Values(np.frombuffer(codes, np.uint8), lengths)


def _fit(lengths: Lengths, expected: Lengths) -> bool:
    return bool(((lengths == expected) | (lengths == 0) | (expected == UNKNOWN_LENGTH)).all())


def _letters(cell: str, expected: int, alphabet: Alphabet, fault: OnFault, row: int) -> bytes:
    codes = cell.encode().translate(alphabet.table)
    is_space_a_letter = alphabet.table[ord(" ")] != _INVALID
    if _INVALID not in codes and is_space_a_letter and expected in (len(cell), UNKNOWN_LENGTH):
        return codes
    bare = cell.strip().removeprefix("'") if alphabet is RELIABILITY else cell.strip()
    codes = bare.encode().translate(alphabet.table)
    if alphabet is RELIABILITY and _SCIENTIFIC.fullmatch(bare):
        fault(row, f"the reliability {bare[:30]}: a spreadsheet turned its digits into a number.", AS_TEXT)
    elif _INVALID in codes:
        position = codes.index(_INVALID)
        cause = f"the unknown letter {quoted(bare[position])} at position {position + 1} of its {alphabet.noun}."
        fault(row, cause, f"Use {alphabet.allowed}.")
    elif bare and expected not in (len(bare), UNKNOWN_LENGTH):
        found = len(cell) if " " in cell and is_space_a_letter else len(bare)
        fault(row, *_wrong_length(found, expected, alphabet.noun))
    else:
        return codes
    return b""


def _wrong_length(found: int, expected: int, noun: str) -> tuple[str, str]:
    remedy = {
        PREDICTED.noun: "Predict the sequence in chains.tsv, or remove the row.",
        OBSERVED.noun: "Give one state per residue, with ? for those that were not observed.",
        RELIABILITY.noun: "Give one digit per residue. A spreadsheet drops leading zeros unless the column is text.",
    }.get(noun, "Give one per residue, or leave the cell empty.")
    return f"{found} {noun} but {expected} residues.", remedy


def _parse_numbers(cells: Sequence[str], expected: Lengths, fault: OnFault, *, allow_unknown: bool) -> Values:
    """Accessibilities separated by spaces. Whole numbers keep a small integer type, to save memory."""
    whole = _whole_numbers(cells, allow_unknown)
    if whole is not None and _fit(whole.lengths, expected):
        return whole
    rows = [_numbers(cell, expected[row], allow_unknown, fault, row) for row, cell in enumerate(cells)]
    return Values(np.concatenate(rows), np.array([len(row) for row in rows], np.int64))


def _whole_numbers(cells: Sequence[str], allow_unknown: bool) -> Values | None:
    """The usual case, numbers of up to three digits, some ten times faster than NumPy's own text parsers."""
    text = " ".join(("  ", *cells, "")).encode()
    if text.translate(None, b"0123456789 ?" if allow_unknown else b"0123456789 "):
        return None
    characters = np.frombuffer(text, np.uint8)
    filled = characters != ord(" ")
    two = filled[1:] & filled[:-1]
    unknown = characters == ord("?")
    if (two[2:] & two[:-2]).any() or (two & (unknown[1:] | unknown[:-1])).any():
        return None
    digit = (characters & 15) * filled
    ending_here = (digit[:-3] * two[1:-1]).astype(np.uint16) * 100 + (digit[1:-2] * 10 + digit[2:-1])
    ends = np.flatnonzero(filled[2:-1] > filled[3:])
    values = ending_here.take(ends)
    lengths = np.diff(ends.searchsorted(np.cumsum(lengths_of(cells) + 1)), prepend=0)
    if b"?" in text:
        return Values(np.where(unknown[2:].take(ends), np.float32("nan"), values), lengths)
    return Values(values.astype(np.uint8) if values.max(initial=0) < 256 else values, lengths)


def _numbers(cell: str, expected: int, allow_unknown: bool, fault: OnFault, row: int) -> NDArray[np.float32]:
    words = cell.replace(",", ".").split()
    known = np.array([word != "?" for word in words], bool) if allow_unknown and "?" in cell else slice(None)
    values = np.full(len(words), np.nan)
    try:
        values[known] = np.array(words, object)[known].astype(float)
        valid = "_" not in cell and bool(((values[known] >= 0) & (values[known] < 10_000)).all())
    except ValueError:
        valid = False
    if not valid:
        position = next(n for n, word in enumerate(words) if not (_is_area(word) or (allow_unknown and word == "?")))
        cause = f"the accessibility {quoted(words[position])} at position {position + 1}."
        fault(row, cause, "Give one number per residue, from 0 up, separated by spaces.")
    elif words and expected not in (len(words), UNKNOWN_LENGTH):
        fault(row, *_wrong_length(len(words), expected, "accessibility values"))
    else:
        return values.astype(np.float32)
    return np.empty(0, np.float32)


def _is_area(word: str) -> bool:
    try:
        return 0 <= parse_number(word) < 10_000
    except ValueError:
        return False


def parse_areas(cells: Sequence[str], expected: Lengths, fault: OnFault) -> Values:
    return _parse_numbers(cells, expected, fault, allow_unknown=True)


def accessibility_forms(cells: Sequence[str]) -> set[str]:
    return {"letters" if start.isalpha() else "percent" for cell in cells if (start := cell.lstrip()[:1])}


def parse_predicted_accessibility(cells: Sequence[str], expected: Lengths, fault: OnFault) -> Values:
    if accessibility_forms(cells) == {"letters"}:
        return parse_letters([cell.replace(" ", "") for cell in cells], expected, BURIAL, fault)
    return _parse_numbers(cells, expected, fault, allow_unknown=False)


def parse_breaks(cells: Sequence[str], expected: Lengths, fault: OnFault) -> Values:
    rows: list[list[int]] = []
    for row, cell in enumerate(cells):
        words = re.sub(r"\.0$", "", cell).replace(",", " ").replace(";", " ").split() if cell else []
        positions = sorted({int(word) if word.isdecimal() and len(word) < 9 else 0 for word in words})
        if positions and (positions[0] < 1 or 0 <= expected[row] < positions[-1]):
            cause = f"the breaks {quoted(cell)}, which are not all positions in its sequence."
            fault(row, cause, "Give positions from 1 to the chain's length, separated by spaces.")
            positions = []
        rows.append(positions)
    return Values(np.array([at for row in rows for at in row], np.int32), np.array([*map(len, rows)], np.int64))
