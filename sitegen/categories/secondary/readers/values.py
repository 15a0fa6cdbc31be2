"""A value for each residue, as programs and data sets write it: states, labels, masks, outputs and areas."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.states import EVA_REDUCTION
from sitegen.common.sequences import EVERY_SPELLING, MAXIMUM_AREA

_LIST_SIGNS = str.maketrans(",;", "  ", "[]()'\"")
_STATES = f"{EVERY_SPELLING}{EVERY_SPELLING.lower()}?".encode()
_LABELS = re.compile(r"(?:-?[0-9]{1,100}(?:\.0?)?(?:\s+|\Z))++")
_WORDS = {"true": "1", "false": "0", "yes": "1", "no": "0", "1.0": "1", "0.0": "0", "1.": "1", "0.": "0"}
_WORD = re.compile(r"true|false|yes|no|[01]\.0*")
# The two signs of a mask, of which the first is true
_MASK_SIGNS = ("10", "+-", "tf", "yn", "x-", "x.", "*.", "*-", "do", "d-", "d.")
Numbers = NDArray[np.float64]

_TENTHS_OF_A_PERCENT = np.array([f"{tenths / 10:g}" for tenths in range(1001)], object)


def unlisted(cell: str) -> str:
    """`['H', 'E']` and `H,E` as `H E`. Any other cell stays as it is, with its blanks."""
    if cell.lstrip()[:1] in ("[", "(") or "," in cell or ";" in cell:
        return " ".join(cell.translate(_LIST_SIGNS).split())
    return cell


def share_of_states(text: str) -> float:
    """The share of a text's letters that spell a state. In a protein's sequence it is about half."""
    letters = text.encode("ascii", "ignore")  # bytes are several times faster
    others = len(text) - len(letters) + len(letters.translate(None, _STATES))
    return 1 - others / max(len(text), 1)


def labels_in(cell: str) -> list[int] | None:
    """The numbers in `0 2 -1`, `[0.0, 2.0]` or `0022`; None if the cell holds anything else."""
    text = unlisted(cell).strip()
    text = " ".join(text) if text.isdecimal() else text
    return [int(word.partition(".")[0]) for word in text.split()] if _LABELS.fullmatch(text) else None


def signs_in(cell: str) -> str:
    """A mask's cell, such as `[True, False]` or `1.0 0.0`, with one character for each residue."""
    text = unlisted(cell.lower()).replace(".0 ", " ").removeprefix("'")
    return "".join(_WORD.sub(lambda word: _WORDS.get(word[0], word[0][0]), text).split())


def mask_signs(texts: Iterable[str]) -> str:
    """The signs for true and false in which these are written; empty if they are no mask."""
    used = set("".join(texts))
    return next((signs for signs in _MASK_SIGNS if used and used <= set(signs)), "")


def as_masks(cells: Iterable[str]) -> list[str]:
    """With 1 for true and 0 for false. A cell that cannot be read so keeps its signs."""
    texts = list(map(signs_in, cells))
    digits = str.maketrans(mask_signs(filter(mask_signs, texts)) or "10", "10")
    return [text.translate(digits) for text in texts]


def reliability_of(outputs: Numbers) -> str:
    """From three rows of outputs on 0 to 1: the gap between each residue's largest and second, in tenths."""
    one, two, three = outputs
    higher, lower = np.maximum(one, two), np.minimum(one, two)
    return tenths(abs(higher - np.maximum(lower, three)))


def parse(words: Sequence[str]) -> Numbers:
    """NaN for each word that is not a number of ordinary size."""
    numbers = np.array([_number(word) for word in words])
    return np.where(abs(numbers) < 1e9, numbers, np.nan)


def _number(word: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return np.nan


def tenths(confidence: Numbers) -> str:
    """Numbers on 0 to 1 as the digits 0 to 9."""
    digits = np.minimum(confidence * 10 + 1e-7, 9)  # 0.8 - 0.1 must give 7, whatever its last bit
    return (digits.astype(np.uint8) + ord("0")).tobytes().decode()


def are_probabilities(outputs: Numbers) -> bool:
    return bool(outputs.min() >= 0 and outputs.max() <= 1.01)


def from_outputs(outputs: Numbers, letters: str) -> tuple[str, str]:
    """The likeliest states and their reliability, from a row for each letter: probabilities, percents or logits."""
    states = "".join(letters[row] for row in outputs.argmax(axis=0).tolist())
    if outputs.min() >= 0 and (abs(outputs.sum(axis=0) - 100) < 10).all():
        outputs = outputs / 100
    elif not are_probabilities(outputs):
        outputs = np.exp(outputs - outputs.max(axis=0))
        outputs /= outputs.sum(axis=0)
    kinds = np.array([EVA_REDUCTION[ord(letter)] for letter in letters])
    in_three = np.array([outputs[kinds == kind].sum(axis=0) for kind in range(3)])
    return states, reliability_of(in_three)


def percentages(values: Numbers) -> Sequence[str]:
    """Cut, not rounded, to a tenth, so that no residue crosses a threshold."""
    return tuple(_TENTHS_OF_A_PERCENT[(values.clip(0, 100) * 10 + 1e-7).astype(int)])


def percent_of_maximum(areas: Numbers, sequence: str) -> Sequence[str]:
    """Å² as `percentages`, by the maxima that observed areas are scored with."""
    maxima = [MAXIMUM_AREA.get(residue, MAXIMUM_AREA["X"]) for residue in sequence.upper()]
    return percentages(100 * areas / np.array(maxima))
