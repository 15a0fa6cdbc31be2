"""One chain's scored pairs, as any format gives them, and their positions on an observed chain."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.contacts.measures import check_structure, distances_between, pairs_by_nearness, residue_points
from sitegen.categories.contacts.pairs import LEAST_SEPARATIONS, Pairs, joined, upper_triangle
from sitegen.common.arrays import Floats, Integers
from sitegen.common.errors import InputError
from sitegen.structures.alignment import ANY, Alignable
from sitegen.structures.chain import ProteinChain
from sitegen.structures.placing import LEAST_IDENTITY, place

_FEWEST_LETTERS = 10  # that must agree, where a file gives only some of its sequence
_NEAR, _FAR = 6.0, 10.0  # Å, between which a pair's credit falls from 1 to 0 in the test for counting from 0
_GIVE_SEQUENCE = "Give the sequence that was predicted, with --sequences FASTA."


@dataclass
class Prediction:
    """Its positions are in the sequence that was predicted. It is a list, a matrix or a 3D model."""

    file: str
    length: int  # a list's highest position, or the size of the others
    listed: list[Pairs] = field(default_factory=list)
    matrix: NDArray[Any] | None = None
    model: ProteinChain | None = None
    id: str = ""  # empty where the file names no target
    chain: str = ""  # its letter, where the file gives one
    sequence: str = ""  # empty where the file has none
    has_some_letters: bool = False  # its sequence is only the letters beside its positions, with X for the rest
    may_count_from_zero: bool = False  # it has the header of CCMpred's lists, which do
    fault_at_end: Callable[[str, str], InputError] | None = None  # in the row with the highest position
    notes: list[str] = field(default_factory=list)

    def blocks(self) -> Iterable[Pairs]:
        """In a model, the nearest pairs score highest."""
        if self.model:
            return pairs_by_nearness(distances_between(residue_points(self.model)), self.length)
        matrix = self.matrix
        return self.listed if matrix is None else upper_triangle(self.length, lambda start, stop: matrix[start:stop])

    def without_gaps(self, aligned: str) -> "Prediction":
        """For a sequence that was given as a row of an alignment. CCMpred's matrix has a row for each of its gaps."""
        if self.listed and not self.sequence:
            cause = "its sequence has gaps, and nothing tells whether its positions count them."
            raise self.fault(cause, "Give the sequence that its positions count along, with X for any gap.")
        if self.matrix is None or self.length != len(aligned):
            return self
        kept = [at for at, letter in enumerate(aligned) if letter != "-"]
        return replace(self, matrix=self.matrix[np.ix_(kept, kept)], length=len(kept))

    def fault(self, cause: str, remedy: str) -> InputError:
        return InputError.at(self.file, None, cause, remedy)


class ShiftTest(NamedTuple):
    """How near a list's best pairs are in the structure, as they stand and one position on. Several lists add up."""

    as_given: float = 0
    moved: float = 0
    variance: float = 0  # of the difference, if neither is the better

    @property
    def deviations(self) -> float:
        """In favour of moving them."""
        return (self.moved - self.as_given) / self.variance**0.5 if self.variance else 0.0


def shift_test(best: Pairs, chain: ProteinChain) -> ShiftTest:
    """A list that counts from 0 need not hold a 0. The surest of its top L pairs weigh most."""
    distances = distances_between(np.vstack([residue_points(chain), np.full(3, np.nan)]))
    i, j = (positions[: np.count_nonzero(chain.observed)].astype(np.int64) for positions in (best.i, best.j))
    credits: Floats = ((_FAR - np.array([distances(i, j), distances(i + 1, j + 1)])) / (_FAR - _NEAR)).clip(0, 1)
    credits *= 1 - np.arange(len(i)) / np.count_nonzero(chain.observed)
    as_given, moved = credits[:, ~np.isnan(credits[1])]
    return ShiftTest(as_given.sum(), moved.sum(), np.square(moved - as_given).sum())


def placed(prediction: Prediction, sequence: str, name: str, chain: ProteinChain) -> Pairs:
    """The pairs that the measures can use, best first, at the chain's positions. `sequence` is "" if unknown."""
    from sitegen.categories.contacts.shortlist import best_of  # numba loads only once it is needed

    check_structure(prediction.file, name, chain)
    _check_length(prediction, sequence, name, chain)
    blocks = prediction.blocks()
    if sequence and sequence != chain.sequence:
        places = _places(prediction, sequence, name, chain)
        blocks = (Pairs(places.take(block.i), places.take(block.j), block.score) for block in blocks)
    pairs = joined(best_of(blocks, chain.observed))
    return pairs.take(np.argsort(-pairs.score, kind="stable"))


def _check_length(prediction: Prediction, sequence: str, name: str, chain: ProteinChain) -> None:
    """With no sequence, only a prediction that shows itself to be exactly as long as the chain is the chain's."""
    size, whose = (len(sequence), "its sequence") if sequence else (len(chain.sequence), f"chain {name}")
    remedy = "Check that this is the sequence that was predicted." if sequence else _GIVE_SEQUENCE
    if not prediction.listed and prediction.length != size:
        raise prediction.fault(f"the matrix is for {prediction.length:,} residues, but {whose} has {size:,}.", remedy)
    if prediction.length > size:
        cause = f"position {prediction.length:,} is past the end of {whose}, which has {size:,} residues."
        raise (prediction.fault_at_end or prediction.fault)(cause, remedy)
    if prediction.listed and not sequence:
        is_named = np.zeros(size, bool)
        for block in prediction.listed:
            is_named[block.i] = is_named[block.j] = True
        possible = (size - LEAST_SEPARATIONS[-1]) * (size - LEAST_SEPARATIONS[-1] + 1) // 2
        if not is_named.all() or 2 * sum(len(block.i) for block in prediction.listed) < possible:
            cause = f"it has no sequence, so its positions may be shifted against those of {name}."
            raise prediction.fault(cause, remedy)


def _places(prediction: Prediction, sequence: str, name: str, chain: ProteinChain) -> Integers:
    """For each predicted position, the chain's, or -1."""
    too_few = prediction.fault(f"too few of its residues are known to place it on {name}.", _GIVE_SEQUENCE)
    if prediction.has_some_letters and len(sequence) - sequence.count("X") < _FEWEST_LETTERS:
        raise too_few
    skipped = len(sequence) - len(sequence.lstrip("X"))  # EVcouplings numbers a domain as in its whole protein
    placement = place(chain, prediction.model or sequence[skipped:])
    own = np.flatnonzero((placement.places >= 0) & chain.observed)
    if prediction.model:
        own = own[prediction.model.observed[placement.places[own]]]
    theirs = placement.places[own] + (0 if prediction.model else skipped)
    letters, others = Alignable.of(chain.sequence).codes[own], Alignable.of(sequence).codes[theirs]
    are_known = (letters != ANY) & (others != ANY)
    known, identical = np.count_nonzero(are_known), np.count_nonzero(are_known & (letters == others))
    if 2 * known < len(own) or (prediction.has_some_letters and known < _FEWEST_LETTERS):
        raise too_few
    if not placement.covers or identical < LEAST_IDENTITY * known:
        cause = f"its sequence is not that of {name}: at best, {identical} of {chain.observed.sum()} residues match."
        raise prediction.fault(cause, "Check that both are of one protein.")
    if not placement.is_unique and not prediction.model:  # of a model that is written twice, the first copy counts
        cause = f"its sequence fits {name} in more than one way."
        raise prediction.fault(cause, "Give the structure its full sequence, or predict only the residues it has.")
    if (before := _doubtful_gap(chain, own, theirs)) is not None:
        cause = f"it and {name} disagree on how many residues are missing after position {before + 1}."
        raise prediction.fault(cause, "Read its structure together with its full sequence, with --sequences FASTA.")
    if outside := np.count_nonzero(chain.observed) - len(own):
        prediction.notes.append(f"{prediction.file}: {outside} residues of {name} were not predicted. They count in L.")
    places = np.full(len(sequence), -1)
    places[theirs] = own
    return places


def _doubtful_gap(chain: ProteinChain, own: Integers, theirs: Integers) -> int | None:
    """Where the chain knows a missing loop only from its numbering, and the prediction's has another length."""
    for at in np.flatnonzero((np.diff(theirs) > 1) & (np.diff(theirs) != np.diff(own))).tolist():
        before, after = int(own[at]), int(own[at + 1])
        if after in chain.breaks or set(chain.sequence[before + 1 : after]) == {"X"}:
            return before
    return None
