"""What `score` and `Accumulator` are given: strings, labels or logits, padded or ragged, turned into letters."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.states import UNOBSERVED, has_loop_sign, is_spaced_out, state_order
from sitegen.common.arrays import Codes, Flags, Integers, from_tensor, run_sums
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.sequences import LOOP_MARKS, STATE_LETTERS, plain_states

_Ids = Sequence[object] | None  # of the chains, for messages
_LETTERS = f"{STATE_LETTERS}?"


class _Side(NamedTuple):
    """The observed or the predicted chains, end to end."""

    values: NDArray[Any]  # letters, labels, or a row of scores for each residue
    lengths: Integers
    are_letters: bool = False


class BatchReader:
    """Reads one accumulator's batches, and remembers on which axis their scores have the states."""

    def __init__(self, states: str | Sequence[str] | None, ignore_index: int | None) -> None:
        self.states, self.ignore_index = states, ignore_index
        self.order = "" if states is None else state_order(states)  # the letter of each label
        self._s_is_strand = "S" in map(str.upper, states or "") and "S" not in self.order
        self._states_come_first: bool | None = None  # in scores, once a batch has shown it
        self._was_assumed = False  # that they come last, in a batch whose shape could not show it

    def read(self, observed: Any, predicted: Any, mask: Any, ids: _Ids) -> tuple[bytes, bytes, list[int]]:
        """Both sides' letters end to end, with a ? for each stretch that is not scored, and the chains' lengths."""
        seen, called = _strings(observed), _strings(predicted)
        if seen is not None and called is not None:
            seen, called = _without_layout(seen, called)
        elif self.order:
            seen, called = (side and list(map(_unspaced, side)) for side in (seen, called))
        else:
            raise SitegenError('Say which state each number stands for, such as states="HEL" or states="CEH".')
        truth = _end_to_end(_rows(observed)) if seen is None else _letters(self._with_gaps(seen, ids), ids, "observed")
        guess = self._outputs(predicted, truth.lengths) if called is None else _letters(called, ids, "predicted")
        _check_count(len(truth.lengths), len(guess.lengths))
        if ids is not None and len(ids) != len(truth.lengths):
            raise SitegenError(f"There are {len(truth.lengths)} chains but {len(ids)} ids.")
        if differing := np.flatnonzero(truth.lengths != guess.lengths).tolist():
            row = differing[0]
            cause = f"{guess.lengths[row]} predicted states but {truth.lengths[row]} residues."
            raise _fault(row, ids, f"{cause} Give one for each; an observed ? or negative label is not scored.")
        scored = self._scored(truth, mask)
        kept = scored | np.roll(scored, 1)  # of a gap, only its first residue, which ends the segment before it
        letters, places = np.full((2, np.count_nonzero(kept)), UNOBSERVED, np.uint8), scored[kept]
        letters[0][places], letters[1][places] = spelled = self._spelled(truth, scored), self._spelled(guess, scored)
        if UNOBSERVED in spelled[0]:
            cause = f"The observed label {truth.values[scored].max()} is outside the {len(self.order)} states."
            raise SitegenError(f"{cause} Mark padding as -1, or name its label as ignore_index.")
        if UNOBSERVED in spelled[1]:
            raise SitegenError("Every observed residue needs a prediction: a state, and not ? or padding.")
        if self._s_is_strand:
            letters[letters == ord("S")] = ord("E")
        return letters[0].tobytes(), letters[1].tobytes(), run_sums(kept, truth.lengths, np.int64).tolist()

    def _with_gaps(self, strings: Sequence[str], ids: _Ids) -> Sequence[str]:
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

    def _outputs(self, outputs: Any, lengths: Integers) -> _Side:
        """Predicted labels or scores. A padded array is cut to the observed chains, if those are not padded."""
        rows, is_array = _rows(outputs), not isinstance(outputs, Sequence)
        if is_array and len(lengths) == 1 and np.ndim(rows) == 2 and np.shape(rows) != (1, lengths[0]):
            rows = [np.array(rows)]  # one chain's scores, given with no axis for chains
        _check_count(len(lengths), len(rows))
        are_scores = any(row.ndim == 2 for row in rows)
        if are_scores and self._come_first({row.shape for row in rows if row.size}):
            rows = [row.T for row in rows]
        if is_array and rows and lengths.min() < lengths.max() == len(rows[0]):
            rows = [row[:length] for row, length in zip(rows, lengths.tolist(), strict=True)]
        return _end_to_end(rows, dimensions=2 if are_scores else 1)

    def _come_first(self, shapes: set[tuple[int, ...]]) -> bool:
        """Whether scores are (state, residue), as PyTorch's losses take them, and not (residue, state)."""
        fits = [all(len(shape) == 2 and shape[axis] == len(self.order) for shape in shapes) for axis in (0, 1)]
        if not any(fits):
            raise SitegenError(
                f"The predicted scores of a chain have the shape {min(shapes)}, but there are {len(self.order)} "
                "states. Give one score for each state and residue."
            )
        if fits[0] != fits[1]:
            if fits[0] and self._was_assumed:
                raise SitegenError("An earlier batch had as many residues as states. Put the states on the last axis.")
            self._states_come_first = fits[0]
        elif self._states_come_first is None:
            self._was_assumed = True
        return bool(self._states_come_first)

    def _scored(self, truth: _Side, mask: Any) -> Flags:
        scored: Flags = ~(truth.values < 0)
        padding = [self.ignore_index, *(label for label, letter in enumerate(self.order) if letter == "?")]
        for value in [UNOBSERVED] if truth.are_letters else padding:
            if value is not None and value >= 0:
                scored &= truth.values != value
        if mask is not None:
            scored &= _flags(mask, truth.lengths)
        return scored

    def _spelled(self, side: _Side, scored: Flags) -> Codes:
        """The letter of each scored residue; ? for a label that stands for no state."""
        if side.values.ndim == 2:
            return self._likeliest(side.values.compress(scored, axis=0))
        labels: NDArray[Any] = side.values[scored]
        if side.are_letters:
            return labels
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


def _fault(row: int, ids: _Ids, has: str) -> SitegenError:
    return SitegenError(f"Chain {ids[row] if ids and row < len(ids) else row} has {has}")


def _letters(strings: Sequence[str], ids: _Ids, side: str) -> _Side:
    strings = [text.strip("\r\n\t") for text in strings]
    codes = plain_states("".join(strings)).encode(errors="backslashreplace")
    if codes.translate(None, _LETTERS.encode()):
        for row, text in enumerate(strings):
            if rest := plain_states(text).lstrip(_LETTERS):
                cause = f"the unknown letter {quoted(rest[0])} at position {len(text) - len(rest) + 1}"
                raise _fault(row, ids, f"{cause} of its {side} states. Use H, E and L or C, or DSSP's eight states.")
    return _Side(np.frombuffer(codes, np.uint8), np.array(list(map(len, strings)), np.int64), are_letters=True)


def _strings(states: Any) -> Sequence[str] | None:
    """Each chain as a string, if it is one or a list of letters; None for numbers."""
    if isinstance(states, str):
        return [states]
    if not isinstance(states, Sequence):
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


def _unspaced(text: str) -> str:
    return text.replace(" ", "") if " " in text and is_spaced_out(text) else text


def _without_layout(observed: Sequence[str], predicted: Sequence[str]) -> tuple[list[str], list[str]]:
    """A blank is DSSP's loop, unless it follows every letter or its string has another sign for loop.

    Such blanks only lay a string out, and are dropped if the lengths then agree, or if both sides have them alike.
    """
    _check_count(len(observed), len(predicted))
    seen, called = list(observed), list(predicted)
    for row, pair in enumerate(zip(observed, predicted, strict=True)):
        if " " in pair[0] or " " in pair[1]:
            first, second = (text.replace(" ", "") if has_loop_sign(text) else _unspaced(text) for text in pair)
            if len(first) == len(second):
                seen[row], called[row] = first, second
            elif [letter == " " for letter in pair[0]] == [letter == " " for letter in pair[1]]:
                seen[row], called[row] = (text.replace(" ", "") for text in pair)
    return seen, called


def _rows(values: Any) -> list[NDArray[Any]]:
    """An array for each chain. A flat row of numbers is one chain."""
    if isinstance(values, Sequence) and (not values or np.ndim(_array(values[0]))):
        return [_array(row) for row in values]
    return list(np.atleast_2d(_array(values)))


def _array(values: Any) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.asanyarray(from_tensor(values))
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise SitegenError("Give each chain as a string, or as numbers: a label, or a score for each state, a residue.")
    # A masked value becomes one that is no label and no score: not scored if observed, and refused if predicted.
    return np.ma.filled(array.astype(float), -np.inf) if np.ma.isMaskedArray(array) else array


def _end_to_end(rows: list[NDArray[Any]], dimensions: int = 1) -> _Side:
    filled = [row for row in rows if row.size]
    if wrong := [row.shape for row in filled if row.ndim != dimensions]:
        raise SitegenError(
            f"A chain's array has the shape {wrong[0]}. Give whole-number labels as (chains, residues); "
            "the predictions may instead be scores, with the states on the second or third axis."
        )
    lengths = np.array([row.size and len(row) for row in rows], np.int64)
    return _Side(np.concatenate(filled or [np.empty(0, np.int64)]), lengths)


def _flags(mask: Any, lengths: Integers) -> Flags:
    if (strings := _strings(mask)) is not None:
        mask = [np.frombuffer(text.replace(" ", "").encode(), np.uint8) - ord("0") for text in strings]
    flags = _end_to_end(_rows(mask))
    are_flags = flags.values.dtype.kind == "b" or ((flags.values == 0) | (flags.values == 1)).all()
    if not np.array_equal(flags.lengths, lengths) or not are_flags:
        raise SitegenError("Give the mask the shape of the observed states, with true or 1 where a residue is scored.")
    return flags.values.astype(bool, copy=False)


def _check_count(observed: int, predicted: int) -> None:
    if observed != predicted:
        raise SitegenError(f"There are {observed} observed chains but {predicted} predicted.")
