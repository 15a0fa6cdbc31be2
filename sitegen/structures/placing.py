"""Puts one chain's residues on another sequence: a model on its target, or a structure on what was predicted."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sitegen.common.arrays import Flags
from sitegen.common.sequences import BACKBONE
from sitegen.structures.alignment import ANY, Alignable, agree, align
from sitegen.structures.chain import ProteinChain
from sitegen.structures.residues import is_named
from sitegen.structures.sites import Indices

LEAST_IDENTITY = 0.9
_FEWEST_PAIRS = 20  # unless one of the two is shorter

# Give the chain where there is one: its breaks and numbers show where its sequence lacks residues.
ChainOrSequence = ProteinChain | str


class Placement(NamedTuple):
    places: Indices  # for each position of the chain, its position in the target, or -1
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
    if isinstance(target, ProteinChain) and chain.sequence == target.sequence and "X" not in chain.sequence:
        count = int(np.count_nonzero(chain.observed))
        return Placement(np.arange(len(chain.sequence)), count, count, True, True)
    own, other = _track(chain), _track(target)
    places, is_unique = align(own, other)
    paired = np.flatnonzero((places >= 0) & chain.observed)
    # A residue that is paired with an unknown one says nothing, unless the target has no letters at all.
    telling = paired if other.is_unknown.all() else paired[~other.is_unknown[places[paired]]]
    codes, others = own.codes[telling], other.codes[places[telling]]
    identical = int(np.count_nonzero(agree(codes, others)))
    is_vague = 2 * np.count_nonzero((codes == ANY) | (others == ANY)) > len(codes) and len(places) != len(other.codes)
    total = np.count_nonzero(chain.observed)
    contradicting = _contradicting(chain.observed, paired, ~other.is_filler, places[paired])
    fewest = max(contradicting, min(_FEWEST_PAIRS, 0.8 * total, 0.8 * len(other.codes)))
    return Placement(places, len(telling), identical, is_unique, bool(len(paired) >= fewest and not is_vague))


def _contradicting(own: Flags, own_paired: Indices, theirs: Flags, their_paired: Indices) -> int:
    """How many residues both have left over on the same side of the middle pair."""
    if not len(own_paired):
        return 0
    half, left_over = len(own_paired) // 2, []
    for counted, paired in ((own, own_paired), (theirs, their_paired)):
        unpaired = counted.copy()
        unpaired[paired] = False
        left_over.append((np.count_nonzero(unpaired[: paired[half]]), np.count_nonzero(unpaired[paired[half] :])))
    return int(sum(map(min, *left_over)))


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


def _track(target: ChainOrSequence | Alignable) -> Alignable:
    if isinstance(target, ProteinChain):
        return target.alignable
    return Alignable.of(target) if isinstance(target, str) else target
