"""The measures of secondary structure, for many chains at once, whose residues lie end to end.

A confusion matrix is (observed state, predicted state, ...), for chains and for pooled sets alike.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.states import EVA_REDUCTION, HELIX, LOOP, STRAND, UNOBSERVED, translated
from sitegen.common.arrays import Codes, Flags, Floats, Integers, ratio, run_sums

CLASSES = ("all-alpha", "all-beta", "alpha/beta", "other")


def _segment_starts(states: Codes, piece_starts: Flags) -> Flags:
    starts = piece_starts.copy()
    starts[1:] |= states[1:] != states[:-1]
    return starts


class ObservedSegments:
    """The observed residues alone, cut into segments. Made once, and compared with each method.

    A piece is a stretch of a chain with no gap or break, so no segment leaves its piece. `breaks` holds positions in
    `letters` that follow a break in their chain. `reduction` numbers the states.
    """

    def __init__(
        self, letters: Codes, lengths: Integers, breaks: Integers | None = None, reduction: bytes = EVA_REDUCTION
    ) -> None:
        seen = letters != UNOBSERVED
        self._seen = None if seen.all() else seen
        piece_starts = np.zeros(len(letters) + 1, bool)
        piece_starts[np.cumsum(lengths) - lengths] = True
        piece_starts[1:] |= ~seen
        if breaks is not None:
            piece_starts[breaks] = True
        self.chains, self.kinds, self._reduction = len(lengths), max(reduction) + 1, reduction
        self.residues: Integers = lengths if self._seen is None else run_sums(seen, lengths, np.int64)
        self.piece_starts = self.scored(piece_starts[:-1])
        self.states = self.states_of(letters)
        self.is_start = _segment_starts(self.states, self.piece_starts)
        self.start = np.flatnonzero(self.is_start)
        self.length = np.diff(self.start, append=len(self.states))
        self.state = self.states.take(self.start)
        segments = np.diff(self.start.searchsorted(np.cumsum(self.residues)), prepend=0)
        self.chain = np.repeat(np.arange(self.chains), segments)
        self.cell = self.state.astype(np.int64) * self.chains + self.chain  # indexes a (state, chain) array

    def scored(self, values: NDArray[Any]) -> NDArray[Any]:
        """Per-residue values, without the residues that were not observed."""
        return values if self._seen is None else values[self._seen]

    def states_of(self, letters: Codes) -> Codes:
        """The number of each observed residue's state."""
        return translated(self.scored(letters), self._reduction)

    def by_state(self, cells: Integers, weights: NDArray[Any] | None = None) -> NDArray[Any]:
        """The sum of the weights, or else the count, in each cell of a (state, chain) array."""
        return np.bincount(cells, weights, self.kinds * self.chains).reshape(self.kinds, self.chains)

    @cached_property
    def scale_of_refinement(self) -> Floats:
        """Liu and Wang's allowance for all segments, D, over N; for each segment."""
        states_present = np.count_nonzero(self.by_state(self.cell), axis=0)
        squares = np.bincount(self.chain, self.length**2, self.chains)
        return ratio(states_present * self.residues, squares).take(self.chain)


class StateComparison:
    """One method's predicted states against the observed, with both cut into runs in which neither changes.

    The runs in which they agree are exactly the overlaps of an observed with a predicted segment: the pairs.
    """

    def __init__(self, observed: ObservedSegments, letters: Codes) -> None:
        self.observed = observed
        self.states = predicted = observed.states_of(letters)
        is_start = _segment_starts(predicted, observed.piece_starts)
        runs = np.flatnonzero(is_start | observed.is_start)
        run_length = np.diff(runs, append=len(predicted))
        run_state = predicted.take(runs)
        starts_prediction = is_start.take(runs)
        run_observed = np.cumsum(observed.is_start.take(runs)) - 1
        first_runs = np.flatnonzero(starts_prediction)
        self.start = runs.take(first_runs)  # this and the next two are of the predicted segments
        self.chain = observed.chain.take(run_observed.take(first_runs))
        self.length = np.diff(self.start, append=len(predicted))

        kinds, chains = observed.kinds, observed.chains
        cells = observed.cell.take(run_observed) + run_state.astype(np.int64) * (kinds * chains)
        counts = np.asarray(np.bincount(cells, run_length, kinds * kinds * chains), float).reshape(kinds, kinds, chains)
        self.confusion = counts.transpose(1, 0, 2)  # observed state, predicted state, chain

        pairs = np.flatnonzero(observed.state.take(run_observed) == run_state)
        self.pair_observed = run_observed.take(pairs)
        self.pair_predicted = np.cumsum(starts_prediction).take(pairs) - 1
        self.pair_shared = run_length.take(pairs)

    def accuracy_and_sov(self) -> tuple[Floats, Floats]:
        """By chain: the percent of residues that are right, and the segment overlap."""
        return ratio(100 * np.trace(self.confusion), self.observed.residues), self.overlap()["sov"]

    def overlap(self) -> dict[str, Floats]:
        """Segment overlap: Zemla et al. 1999, Rost et al. 1994 with every pair counted, and Liu & Wang 2018 at λ = 1.

        Each is by chain, but `sov_by_state` is (state, chain).
        """
        observed, segment, shared = self.observed, self.pair_observed, self.pair_shared
        length, other_length = observed.length.take(segment), self.length.take(self.pair_predicted)
        cell, span = observed.cell.take(segment), length + other_length - shared
        unshared, weight = span - shared, length / span
        allowance_94 = np.minimum(np.minimum(unshared, shared), length // 2)
        allowance_99 = np.minimum(allowance_94, other_length // 2)
        allowance_refined = np.minimum(unshared, observed.scale_of_refinement.take(segment) * weight * shared)
        total_94, total_99, total_refined = (
            100 * observed.by_state(cell, weight * (shared + allowance))
            for allowance in (allowance_94, allowance_99, allowance_refined)
        )
        # Each observed segment counts once, and once more for each pair after its first.
        further = np.flatnonzero(segment[1:] == segment[:-1])
        norm = self.confusion.sum(axis=1) + observed.by_state(cell.take(further), length.take(further))
        # Python's sum, since NumPy's rounds otherwise for one chain than for several.
        return {
            "sov": ratio(sum(total_99), sum(norm)),
            "sov94": ratio(sum(total_94), observed.residues),
            "sov_refine": ratio(sum(total_refined), sum(norm)),
            "sov_by_state": ratio(total_99, norm),
        }


def pooled_measures(matrix: Floats) -> dict[str, Floats]:
    """The measures that a set of chains takes from its summed matrix."""
    observed, predicted = matrix.sum(axis=1), matrix.sum(axis=0)
    total = observed.sum(axis=0)
    values = {"q3": ratio(100 * np.trace(matrix), total)}
    for state, letter in enumerate("hel"):
        right, seen, called = matrix[state, state], observed[state], predicted[state]
        values[f"q{letter}_obs"] = ratio(100 * right, seen)
        values[f"q{letter}_prd"] = ratio(100 * right, called)
        values[f"f1_{letter}"] = ratio(200 * right, seen + called)
        spread = np.sqrt(seen * called * (total - seen) * (total - called))
        values[f"c_{letter}"] = ratio(total * right - seen * called, spread)
    whole = _x_log_x(total)
    observed_entropy = whole - _x_log_x(observed).sum(axis=0)
    predicted_entropy = whole - _x_log_x(predicted).sum(axis=0)
    joint_entropy = whole - _x_log_x(matrix).sum(axis=0).sum(axis=0)  # an axis at a time rounds alike in any batch
    shared = np.maximum(observed_entropy + predicted_entropy - joint_entropy, 0)
    return values | {"info": ratio(shared, observed_entropy), "info_prd": ratio(shared, predicted_entropy)}


def _x_log_x(counts: Floats) -> Floats:
    product: Floats = counts * np.log(np.maximum(counts, 1))
    return product


def three_state_measures(comparison: StateComparison) -> dict[str, Floats]:
    """Every measure in three states, by chain."""
    matrix, overlap = comparison.confusion, comparison.overlap()
    overlap |= zip(("sov_h", "sov_e", "sov_l"), overlap.pop("sov_by_state"), strict=True)
    observed, predicted = matrix.sum(axis=1), matrix.sum(axis=0)
    total = observed.sum(axis=0)
    counts = {
        "bad": matrix[HELIX, STRAND] + matrix[STRAND, HELIX],
        "over": matrix[LOOP, HELIX] + matrix[LOOP, STRAND],
        "under": matrix[HELIX, LOOP] + matrix[STRAND, LOOP],
        "delta_h": abs(observed[HELIX] - predicted[HELIX]),
        "delta_e": abs(observed[STRAND] - predicted[STRAND]),
        "class_correct": np.where(structural_class(observed) == structural_class(predicted), total, 0),
    }
    return pooled_measures(matrix) | {name: ratio(100 * count, total) for name, count in counts.items()} | overlap


def structural_class(content: Floats) -> Integers:
    """An index into CLASSES from the residues in each state. Counts are compared, so no rounding moves a chain."""
    total = content.sum(axis=0)
    helix, strand = 100 * content[HELIX], 100 * content[STRAND]
    is_long = total > 60
    alpha = is_long & (helix > 45 * total) & (strand < 5 * total)
    beta = is_long & (helix < 5 * total) & (strand > 45 * total)
    mixed = is_long & (helix > 30 * total) & (strand > 20 * total)
    return np.select([alpha, beta, mixed], [0, 1, 2], 3)
