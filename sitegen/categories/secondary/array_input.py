"""What `score` and `Accumulator` are given: strings, labels or logits, padded or ragged, turned into letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.states import UNOBSERVED, has_loop_sign, is_spaced_out
from sitegen.common.arrays import Codes, Flags, Integers, from_tensor, run_sums
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.sequences import LOOP_MARKS, STATE_LETTERS, plain_states

_ASK_FOR_ORDER = 'Say which state each number stands for, such as states="HEL" or states="CEH".'
_LETTERS = f"{STATE_LETTERS}?"


class Batch(NamedTuple):
    """Chains end to end. A ? stands for each stretch of residues that are not scored."""

    observed: Codes
    predicted: Codes
    lengths: Integers


class _Rows(NamedTuple):
    """The observed or the predicted chains, end to end."""

    values: NDArray[Any]  # letters, labels, or a row of scores for each residue
    lengths: Integers
    are_letters: bool = False


@dataclass
class BatchReader:
    order: str  # the letter of each label; empty if it was not given
    ignore_index: int | None = None
    states_come_first: bool | None = None  # in scores, once a batch has shown it
    was_assumed: bool = False  # that they come last, in a batch whose shape could not show it

    def read(self, observed: Any, predicted: Any, mask: Any, ids: Sequence[object] | None) -> Batch:
        seen, called = _without_layout(_strings(observed), _strings(predicted))
        if (seen is None or called is None) and not self.order:
            raise SitegenError(_ASK_FOR_ORDER)
        truth = _labels(observed) if seen is None else _letters(self._with_gaps(seen, ids), ids, "observed")
        guess = self._outputs(predicted, truth.lengths) if called is None else _letters(called, ids, "predicted")
        _check_lengths(truth.lengths, guess.lengths, ids)
        scored = self._scored(truth, mask)
        kept = scored | np.roll(scored, 1)  # of a gap, only its first residue, which ends the segment before it
        letters, places = np.full((2, np.count_nonzero(kept)), UNOBSERVED, np.uint8), scored[kept]
        letters[0][places] = self._observed_letters(truth, scored)
        letters[1][places] = self._predicted_letters(guess, scored)
        return Batch(letters[0], letters[1], run_sums(kept, truth.lengths, np.int64))

    def _with_gaps(self, strings: Sequence[str], ids: Sequence[object] | None) -> Sequence[str]:
        """Beside a letter for loop, a mark or a blank is padding if `states` names padding, and is else refused."""
        whole = "".join(strings)
        for mark in (mark for mark in f"{LOOP_MARKS} " if mark in whole):
            if "?" in self.order:
                strings = [text.replace(mark, "?") for text in strings]
            for row, text in enumerate(strings):
                if mark in text and has_loop_sign(text.replace(mark, "")):
                    cause = f"both {'a blank' if mark == ' ' else repr(mark)} and another sign for loop."
                    raise _fault(row, ids, f"{cause} Write ? for a residue that is not to be scored.")
        return strings

    def _outputs(self, outputs: Any, lengths: Integers) -> _Rows:
        """Predicted labels or scores. Padded ones are cut to the observed chains, if those are not padded."""
        rows = _array_or_rows(outputs)
        if isinstance(rows, np.ndarray) and len(lengths) == 1 and rows.ndim < 3 and rows.shape != (1, lengths[0]):
            rows = rows[np.newaxis]  # one chain, given with no axis for chains
        _check_count(len(lengths), len(rows))
        are_scores = any(row.ndim == 2 for row in rows)
        if are_scores and self._come_first(rows):
            rows = rows.swapaxes(1, 2) if isinstance(rows, np.ndarray) else [row.T for row in rows]
        is_padded = isinstance(rows, np.ndarray) and rows.ndim > 1 and len(rows) > 0
        if is_padded and lengths.min() < lengths.max() == len(rows[0]):
            rows = [row[:length] for row, length in zip(rows, lengths.tolist(), strict=True)]
        return _end_to_end(rows, dimensions=2 if are_scores else 1)

    def _come_first(self, rows: NDArray[Any] | list[NDArray[Any]]) -> bool:
        """Whether scores are (state, residue), as PyTorch's losses take them, and not (residue, state)."""
        shapes = {rows.shape[1:]} if isinstance(rows, np.ndarray) else {row.shape for row in rows if row.size}
        fits = [all(len(shape) == 2 and shape[axis] == len(self.order) for shape in shapes) for axis in (0, 1)]
        if not any(fits):
            raise SitegenError(
                f"The predicted scores of a chain have the shape {min(shapes)}, but there are {len(self.order)} "
                "states. Give one score for each state and residue."
            )
        if fits[0] != fits[1]:
            if fits[0] and self.was_assumed:
                raise SitegenError("An earlier batch had as many residues as states. Put the states on the last axis.")
            self.states_come_first = fits[0]
        elif self.states_come_first is None:
            self.was_assumed = True
        return bool(self.states_come_first)

    def _scored(self, truth: _Rows, mask: Any) -> Flags:
        scored: Flags = truth.values != UNOBSERVED if truth.are_letters else ~(truth.values < 0)
        if not truth.are_letters:
            for label in (self.ignore_index, *(at for at, letter in enumerate(self.order) if letter == "?")):
                if label is not None and label >= 0:
                    scored &= truth.values != label
        if mask is not None:
            scored &= _flags(mask, truth.lengths)
        return scored

    def _observed_letters(self, truth: _Rows, scored: Flags) -> Codes:
        values = truth.values[scored]
        letters = values if truth.are_letters else self._spelled(values)
        if UNOBSERVED in letters:
            remedy = "Mark padding as -1, or name its label as ignore_index."
            raise SitegenError(f"The observed label {values.max()} is outside the {len(self.order)} states. {remedy}")
        return letters

    def _predicted_letters(self, guess: _Rows, scored: Flags) -> Codes:
        if guess.values.ndim == 2:
            return self._likeliest(guess.values.compress(scored, axis=0))
        letters = guess.values[scored] if guess.are_letters else self._spelled(guess.values[scored])
        if UNOBSERVED in letters:
            raise SitegenError("Every observed residue needs a prediction: a state, and not ? or padding.")
        return letters

    def _spelled(self, labels: NDArray[Any]) -> Codes:
        """The letter of each label; ? for one that stands for no state."""
        with np.errstate(invalid="ignore"):
            whole = labels.astype(np.int64, copy=False)
        if labels.dtype.kind == "b" or (whole != labels).any():
            raise SitegenError("Give whole-number labels, or for the predictions a score for each state and residue.")
        return np.frombuffer(f"?{self.order}?".encode(), np.uint8).take(whole + 1, mode="clip")

    def _likeliest(self, scores: NDArray[Any]) -> Codes:
        """The letter with the highest score at each residue, never that of padding."""
        if "?" in self.order:
            scores = scores.compress([letter != "?" for letter in self.order], axis=1)
        best = scores.argmax(axis=1)  # which is where a NaN is, if there is one
        if not np.isfinite(scores).all() and not np.isfinite(scores[np.arange(len(best)), best]).all():
            raise SitegenError("The predicted scores hold NaN or infinity at residues that were observed.")
        letters: Codes = np.frombuffer(self.order.replace("?", "").encode(), np.uint8).take(best)
        return letters


def _fault(row: int, ids: Sequence[object] | None, has: str) -> SitegenError:
    return SitegenError(f"Chain {ids[row] if ids else row} has {has}")


def _letters(strings: Sequence[str], ids: Sequence[object] | None, side: str) -> _Rows:
    strings = [text.strip("\r\n\t") for text in strings]
    codes = plain_states("".join(strings)).encode(errors="backslashreplace")
    if codes.translate(None, _LETTERS.encode()):
        for row, text in enumerate(strings):
            if rest := plain_states(text).lstrip(_LETTERS):
                cause = f"the unknown letter {quoted(rest[0])} at position {len(text) - len(rest) + 1}"
                raise _fault(row, ids, f"{cause} of its {side} states. Use H, E and L or C, or DSSP's eight states.")
    return _Rows(np.frombuffer(codes, np.uint8), np.array(list(map(len, strings)), np.int64), are_letters=True)


def _labels(labels: Any) -> _Rows:
    rows = _array_or_rows(labels)
    is_one_chain = isinstance(rows, np.ndarray) and rows.ndim == 1
    return _end_to_end(np.atleast_2d(rows) if is_one_chain else rows, dimensions=1)


def _strings(states: Any) -> Sequence[str] | None:
    """Each chain as a string, if it is one or a list of letters; None for numbers."""
    if isinstance(states, str):
        return [states]
    if isinstance(states, np.ndarray) and states.dtype.kind in "UOT":
        return _strings(np.ma.filled(states, "?").tolist())
    if isinstance(states, np.ndarray) or not isinstance(states, Sequence):
        return None
    kinds = set(map(type, states))
    if all(issubclass(kind, str) for kind in kinds):
        return states
    if any(issubclass(kind, str) for kind in kinds):
        raise SitegenError("Some of the chains are not strings. Leave out those that have no states.")
    if kinds <= {list, tuple} and any(row and isinstance(row[0], str) for row in states):
        if not all(isinstance(letter, str) and len(letter) == 1 for row in states for letter in row):
            raise SitegenError("A chain's list holds more than single letters. Give one letter for each residue.")
        return ["".join(row) for row in states]
    return None


def _without_layout(
    observed: Sequence[str] | None, predicted: Sequence[str] | None
) -> tuple[Sequence[str] | None, Sequence[str] | None]:
    """Both sides' strings, less the blanks that only space them out. None stands for a side in numbers."""
    if observed is None or predicted is None:
        return observed and list(map(_unspaced, observed)), predicted and list(map(_unspaced, predicted))
    _check_count(len(observed), len(predicted))
    if " " not in "".join(observed) and " " not in "".join(predicted):
        return observed, predicted
    pairs = [_pair_without_layout(*pair) for pair in zip(observed, predicted, strict=True)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _unspaced(text: str) -> str:
    return text.replace(" ", "") if " " in text and is_spaced_out(text) else text


def _pair_without_layout(observed: str, predicted: str) -> tuple[str, str]:
    """A blank is DSSP's loop, unless it follows every letter or the string has another sign for loop."""
    pair = observed, predicted
    seen, called = (
        text.replace(" ", "") if " " in text and (is_spaced_out(text) or has_loop_sign(text)) else text for text in pair
    )
    if len(seen) == len(called):
        return seen, called
    bare = observed.replace(" ", ""), predicted.replace(" ", "")
    has_same_blanks = [letter == " " for letter in observed] == [letter == " " for letter in predicted]
    return bare if has_same_blanks else pair


def _array_or_rows(values: Any) -> NDArray[Any] | list[NDArray[Any]]:
    """A list of chains stays a list, since they may differ in length."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "O":
        values = values.tolist()
    if isinstance(values, Sequence) and (not values or np.ndim(_array(values[0]))):
        return [_array(row) for row in values]
    return np.atleast_1d(_array(values))


def _array(values: Any) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.asanyarray(from_tensor(values))
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise SitegenError("Give each chain as a string, or as numbers: a label, or a score for each state, a residue.")
    # A masked value becomes one that is no label and no score: not scored if observed, and refused if predicted.
    return np.ma.filled(array.astype(float), -np.inf) if np.ma.isMaskedArray(array) else array


def _end_to_end(rows: NDArray[Any] | list[NDArray[Any]], *, dimensions: int) -> _Rows:
    if isinstance(rows, np.ndarray):
        shapes, lengths = {rows.shape[1:]}, np.full(len(rows), rows.shape[1] if rows.ndim > 1 else 0)
    else:
        shapes = {row.shape for row in rows if row.size}
        lengths = np.array([len(row) if row.ndim and row.size else 0 for row in rows], np.int64)
    if wrong := [shape for shape in shapes if len(shape) != dimensions]:
        raise SitegenError(
            f"A chain's array has the shape {wrong[0]}. Give whole-number labels as (chains, residues); "
            "the predictions may instead be scores, with the states on the second or third axis."
        )
    if isinstance(rows, np.ndarray):
        return _Rows(rows.reshape(-1, *rows.shape[2:]), lengths)
    return _Rows(np.concatenate([row for row in rows if row.size] or [np.empty(0, np.int64)]), lengths)


def _flags(mask: Any, lengths: Integers) -> Flags:
    if (strings := _strings(mask)) is not None:
        mask = [np.frombuffer(text.replace(" ", "").encode(), np.uint8) - ord("0") for text in strings]
    flags = _labels(mask)
    are_flags = flags.values.dtype.kind == "b" or ((flags.values == 0) | (flags.values == 1)).all()
    if not np.array_equal(flags.lengths, lengths) or not are_flags:
        raise SitegenError("Give the mask the shape of the observed states, with true or 1 where a residue is scored.")
    return flags.values.astype(bool, copy=False)


def _check_count(observed: int, predicted: int) -> None:
    if observed != predicted:
        raise SitegenError(f"There are {observed} observed chains but {predicted} predicted.")


def _check_lengths(observed: Integers, predicted: Integers, ids: Sequence[object] | None) -> None:
    _check_count(len(observed), len(predicted))
    if len(differing := np.flatnonzero(observed != predicted)):
        row = differing[0]
        remedy = "Give one state per residue, with ? or a negative label among the observed for those not to be scored."
        raise _fault(int(row), ids, f"{predicted[row]} predicted states but {observed[row]} residues. {remedy}")
