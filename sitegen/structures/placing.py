"""Puts one chain's residues on another sequence: a model on its target, or a structure on what was predicted."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sitegen.common.arrays import Flags, Integers
from sitegen.common.sequences import BACKBONE
from sitegen.structures.alignment import ANY, Alignable, TooManyPlacesError, agree, exact_places
from sitegen.structures.chain import ProteinChain
from sitegen.structures.residues import is_named

LEAST_IDENTITY = 0.9
MOST_PAIRS = 30_000_000  # of residues, where there is no exact fit
_WORD = 10  # residues that are unlikely to be shared by chance
_FEWEST_PAIRS = 20  # unless one of the two is shorter

# Give the chain where there is one: its breaks and numbers show where its sequence lacks residues.
ChainOrSequence = ProteinChain | str


class Placement(NamedTuple):
    places: Integers  # for each position of the chain, its position in the target, or -1
    paired: int  # of the chain's observed residues
    identical: int  # of those; a residue that is not standard is like any
    is_unique: bool  # otherwise this is the first of several placements that are as good
    covers: bool  # the pairs are too many to be a shared tag, or chance

    @property
    def identity(self) -> float:
        return self.identical / self.paired if self.paired else 0.0

    @property
    def same_protein(self) -> bool:
        return self.covers and self.identity >= LEAST_IDENTITY


def place(chain: ProteinChain, target: ChainOrSequence | Alignable) -> Placement:
    if isinstance(target, ProteinChain):
        target = target.alignable
    return _placement(chain.alignable, Alignable.of(target) if isinstance(target, str) else target)


@lru_cache(2048)  # the methods' models of one target are mostly alike in their residues, and so are a complex's copies
def _placement(own: Alignable, other: Alignable) -> Placement:
    places, is_unique = align(own, other)
    paired = np.flatnonzero((places >= 0) & own.is_numbered)
    # A residue that is paired with an unknown one says nothing, unless the target has no letters at all.
    telling = paired if other.is_unknown.all() else paired[~other.is_unknown[places[paired]]]
    codes, others = own.codes[telling], other.codes[places[telling]]
    identical = int(np.count_nonzero(agree(codes, others)))
    is_vague = 2 * np.count_nonzero((codes == ANY) | (others == ANY)) > len(codes) and len(places) != len(other.codes)
    total = np.count_nonzero(own.is_numbered)
    contradicting = _contradicting(own.is_numbered, paired, ~other.is_filler, places[paired])
    fewest = max(contradicting, min(_FEWEST_PAIRS, 0.8 * total, 0.8 * len(other.codes)))
    return Placement(places, len(telling), identical, is_unique, bool(len(paired) >= fewest and not is_vague))


def _contradicting(own: Flags, own_paired: Integers, theirs: Flags, their_paired: Integers) -> int:
    """How many residues both have left over on the same side of the middle pair."""
    if not len(own_paired):
        return 0
    half, left_over = len(own_paired) // 2, []
    for counted, paired in ((own, own_paired), (theirs, their_paired)):
        unpaired = counted.copy()
        unpaired[paired] = False
        left_over.append((np.count_nonzero(unpaired[: paired[half]]), np.count_nonzero(unpaired[paired[half] :])))
    return int(sum(map(min, *left_over)))


def align(one: Alignable, other: Alignable) -> tuple[Integers, bool]:
    """For each residue of `one`, its place in the other or -1; and whether no other alignment is as good."""
    size, other_size = len(one.letters), len(other.letters)
    if size == other_size and agree(one.codes, other.codes).all():
        return np.arange(size), True
    if (pairs := _only_exact_fit(one, other)) is not None:
        own, theirs, is_unique = *pairs, True
    elif (pairs := _only_exact_fit(other, one)) is not None:
        theirs, own, is_unique = *pairs, True
    elif (pairs := _side_by_side(one, other)) is not None:
        own, theirs, is_unique = *pairs, True
    elif 0 < size * other_size <= MOST_PAIRS:
        from sitegen.structures.alignment_table import best_pairs  # numba loads only once it is needed

        own, theirs, is_unique = best_pairs(one, other)
    else:
        return np.full(size, -1), False
    places = np.full(size, -1)
    places[own] = theirs
    # Where a gap is as long in both, what stands opposite a filler has its place too.
    steps = own[1:] - own[:-1]
    for at in np.flatnonzero((steps > 1) & (steps == theirs[1:] - theirs[:-1])).tolist():
        inside, opposite = np.arange(own[at] + 1, own[at + 1]), np.arange(theirs[at] + 1, theirs[at + 1])
        places[inside] = np.where(one.is_filler[inside] | other.is_filler[opposite], opposite, -1)
    return places, is_unique


def _only_exact_fit(part: Alignable, whole: Alignable) -> tuple[Integers, Integers] | None:
    """The usual case: `part` fits in just one way, with gaps only where its numbers skip. Gives positions in each."""
    # Which copy of a repeat was observed counts for more than its numbers, so that choice is left to the table.
    breaks = [at for at in part.breaks if at < len(part.letters) and part.skipped_before(at)]
    pieces = [piece._replace(number=None) for piece in part.pieces(~part.is_filler, breaks)]
    letters = np.where(whole.is_filler, np.uint8(ord("-")), whole.codes).tobytes().decode()
    try:
        places = exact_places(pieces, letters)
    except TooManyPlacesError:
        return None
    if not pieces or len(places) < len(pieces) or max(map(len, places)) > 1:
        return None
    shifts = [at - piece.start for piece, (at,) in zip(pieces, places, strict=True)]
    own = np.flatnonzero(~part.is_filler)
    return own, own + np.repeat(shifts, [len(piece.letters) for piece in pieces])


def _side_by_side(one: Alignable, other: Alignable) -> tuple[Integers, Integers] | None:
    """Each has residues that the other lacks, but one shift makes most of the shorter the same in both."""
    size, other_size = len(one.letters), len(other.letters)
    for at in range(size // 4, size - _WORD, 1 + size // 4):
        word = one.letters[at : at + _WORD]
        if "X" not in word and one.letters.count(word) == other.letters.count(word) == 1:
            shift = other.letters.index(word) - at
            own = np.arange(max(0, -shift), min(size, other_size - shift))
            is_real = ~(one.is_filler[own] | other.is_filler[own + shift])
            # Fillers match anything, so at an end they could take up residues that belong beyond them.
            is_most = is_real[0] and is_real[-1] and 2 * len(own) > min(size, other_size)
            if is_most and agree(one.codes[own], other.codes[own + shift]).all():
                return own[is_real], own[is_real] + shift
    return None


def best_chain(
    chains: Iterable[ProteinChain], target: ChainOrSequence, name: str = ""
) -> tuple[ProteinChain, Placement] | None:
    """Of the chains that are this protein, the one of this name, or else the first with the most identical residues."""
    fitting = [(chain, placement) for chain in chains if (placement := place(chain, target)).same_protein]
    if not fitting:
        return None
    # The name settles only between copies, not between the protein and a peptide of it or a mutant.
    best = max(fitting, key=lambda pair: pair[1].identical)
    for chain, placement in fitting:
        if chain.name == name and placement.identity >= best[1].identity and 2 * placement.paired > best[1].paired:
            return chain, placement
    return best


def on_sequence(chain: ProteinChain, target: ChainOrSequence, placement: Placement | None = None) -> ProteinChain:
    """The chain with the target's positions and sequence.

    A residue that differs keeps its letter and its backbone. One whose parent is not known is taken for the target's.
    """
    sequence = target if isinstance(target, str) else target.sequence
    places = (placement or place(chain, target)).places
    letters, others = (np.frombuffer(text.encode("ascii", "replace"), np.uint8) for text in (chain.sequence, sequence))
    kept = (places >= 0)[chain.positions]
    differs = np.zeros(len(places), np.bool_)
    differs[chain.positions[kept]] = True
    differs &= (letters != others[places]) & (letters != ANY)
    if differs.any():
        in_backbone = np.any([is_named(chain.atom_names, name.encode()) for name in BACKBONE], axis=0)
        kept &= in_backbone | ~differs[chain.positions]
        others = others.copy()
        others[places[differs]] = letters[differs]
        sequence = others.tobytes().decode()
    atoms = np.flatnonzero(kept)
    positions = places[chain.positions[atoms]]
    numbers = np.zeros(len(sequence), np.int64)
    numbers[positions] = positions + 1
    breaks = tuple(int(places[at]) for at in chain.breaks if places[at] == places[at - 1] + 1 > 0)
    xyz = chain.xyz.take(atoms, axis=0)
    return ProteinChain(
        chain.name, sequence, numbers, breaks, positions, chain.atom_names[atoms], xyz, chain.b_factors[atoms]
    )
