"""Counts of residues and segments for the findings. They add up over chains, so none are kept for each."""

from collections.abc import Sequence

import numpy as np

from sitegen.categories.secondary.measures import StateComparison
from sitegen.categories.secondary.states import HELIX, LOOP, STRAND, translated
from sitegen.common.arrays import Codes, Flags, Integers

NO_RELIABILITY = 10
CHAIN_GROUPS = 1024  # intervals resample these, so that counts need not be kept for every chain
LONGEST_SEGMENT = 30  # longer ones are counted with it
FARTHEST_END = 5  # likewise


def reliability_counts(comparison: StateComparison, reliability: Codes, chosen: Flags, groups: Integers) -> Integers:
    """Residues of the chosen chains by (their chain's group, reliability, whether they are right)."""
    width = 2 * (NO_RELIABILITY + 1)
    starts = (np.where(chosen, groups, CHAIN_GROUPS) * width).astype(np.uint16)
    is_right = comparison.states == comparison.observed.states
    keys = np.repeat(starts, comparison.observed.residues) + reliability * 2 + is_right
    counts = np.bincount(keys, minlength=(CHAIN_GROUPS + 1) * width).reshape(CHAIN_GROUPS + 1, -1, 2)
    return counts[:CHAIN_GROUPS, :NO_RELIABILITY]


def segment_tallies(comparison: StateComparison, chosen: Flags) -> dict[str, Integers]:
    """Helices and strands of the chosen chains; each array's first axis is the state.

    `ends` counts, for the start and the end of each observed segment that was found, by how many residues the
    overlapping prediction goes past it (or falls short, if negative). `real` are the predicted that overlap one.
    """
    observed, chain = comparison.observed, comparison.chain
    # Segments of other chains pass as loops, whose counts are dropped at the end.
    seen = np.where(chosen.take(observed.chain), observed.state, LOOP).astype(np.int64)
    called = np.where(chosen.take(chain), comparison.states.take(comparison.start), LOOP).astype(np.int64)
    pairs = np.flatnonzero(seen.take(comparison.pair_observed) != LOOP)
    own, other = comparison.pair_observed.take(pairs), comparison.pair_predicted.take(pairs)
    first, last = np.diff(own, prepend=-1) != 0, np.diff(own, append=-1) != 0
    found, first_other, last_other = own[first], other[first], other[last]
    early = observed.start.take(found) - comparison.start.take(first_other)
    late = (comparison.start + comparison.length).take(last_other) - (observed.start + observed.length).take(found)
    numbers = observed.by_state(observed.cell), observed.by_state(called * observed.chains + chain)
    ends = [_histogram(seen.take(found), shift, -FARTHEST_END, FARTHEST_END) for shift in (early, late)]
    counts = {
        "observed_lengths": _histogram(seen, observed.length, 1, LONGEST_SEGMENT),
        "predicted_lengths": _histogram(called, comparison.length, 1, LONGEST_SEGMENT),
        "observed_residues": np.bincount(seen, observed.length, 3),
        "predicted_residues": np.bincount(called, comparison.length, 3),
        "real": np.bincount(called.take(other[np.diff(other, prepend=-1) != 0]), minlength=3),
        "right_number": ((numbers[0] == numbers[1]) & chosen).sum(axis=1),
        "ends": np.stack(ends, axis=1),
    }
    return {kind: by_state[:LOOP].astype(np.int64) for kind, by_state in counts.items()}


def _histogram(states: Integers, values: Integers, lowest: int, highest: int) -> Integers:
    bins = highest - lowest + 1
    keys = states * bins + np.clip(values, lowest, highest) - lowest
    return np.bincount(keys, minlength=3 * bins).reshape(3, bins)


def majority(predictions: Sequence[Codes]) -> Codes:
    """The letter with most votes at each residue. A tie goes to loop, or else to helix."""
    helix, strand = np.zeros((2, len(predictions[0])), np.uint16)
    for states in map(translated, predictions):
        helix += states == HELIX
        strand += states == STRAND
    is_loop = np.maximum(helix, strand) <= len(predictions) - helix - strand
    return np.select([is_loop, strand > helix], [np.uint8(ord("L")), np.uint8(ord("E"))], np.uint8(ord("H")))
