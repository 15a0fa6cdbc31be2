"""Which of a model's chains stands for each of the structure's: the mapping with the largest sum of DockQ."""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.complexes.dockq import INTERFACE, Interfaces, chain_rmsds, dockq_terms
from sitegen.categories.models.atoms import joined, laid_out
from sitegen.categories.models.neighbours import pairs_within
from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.compiling import compiled
from sitegen.structures.chain import ProteinChain

MOST_MAPPINGS = 40_320  # of eight copies; beyond that, the search is greedy
_NEAREST = 24  # chains of the model that the greedy search tries as a chain's neighbours, beside those that touch it
_MOST_STARTS = 3_600  # of the greedy search: every pair of chains for 60 copies
_TIE = 1e-8  # the most that a chain's own fit adds to the sum, so that not its place in the file settles a tie

# A mapping has a model's chain for each chain of the structure, or -1. That index leads to a last row of zeros here.
Table = NDArray[np.float32]  # DockQ by interface, and the model's chain for each of its two


def best_mapping(
    interfaces: Interfaces, chains: Sequence[ProteinChain], places: Mapping[tuple[int, int], Integers], most: int
) -> Integers:
    """`places` pairs the residues of each chain of the structure and of the model that are the same protein."""
    starts = np.cumsum([0, *(len(chain.sequence) for chain in chains)])
    allowed = np.zeros((len(interfaces.sizes), len(chains)), bool)
    partners = np.full((len(chains), len(interfaces.chain_of)), -1)
    for (subunit, own), placed in places.items():
        paired = np.flatnonzero((placed >= 0) & chains[own].observed)
        partners[own, interfaces.chain_of.searchsorted(subunit) + placed[paired]] = starts[own] + paired
        allowed[subunit, own] = True
    groups = _groups_of_copies(allowed)
    count = math.prod(math.perm(max(map(len, group)), min(map(len, group))) for group in groups)
    model = joined(map(laid_out, chains)).positions
    ties = np.zeros((len(allowed), len(partners) + 1))
    ties[:, :-1] = _TIE * np.fmax(1 / (1 + chain_rmsds(interfaces, model, partners)), 0)
    first, second = interfaces.chains.T
    tried = ~np.eye(len(chains), dtype=bool) & (_neighbours(chains, model) if count > most else True)
    rows = np.argwhere(allowed[first][:, :, None] & allowed[second][:, None, :] & tried)
    table = np.zeros((len(first), len(chains) + 1, len(chains) + 1), np.float32)
    table[tuple(rows.T)] = dockq_terms(interfaces, model, partners, np.ascontiguousarray(rows))[0]
    if count > most:
        return _greedy(table, ties, interfaces.chains, allowed)
    mappings = _every_mapping(groups, allowed)
    best: Integers = mappings[_totals(table, ties, interfaces.chains, mappings).argmax()]
    return best


def _groups_of_copies(allowed: Flags) -> list[tuple[list[int], list[int]]]:
    """The chains of the structure and of the model that compete for each other."""
    groups: list[tuple[set[int], set[int]]] = []
    for chain in np.flatnonzero(allowed.any(axis=1)).tolist():
        own, theirs = {chain}, set(np.flatnonzero(allowed[chain]).tolist())
        for group in [group for group in groups if group[1] & theirs]:
            own, theirs = own | group[0], theirs | group[1]
            groups.remove(group)
        groups.append((own, theirs))
    return [(sorted(own), sorted(theirs)) for own, theirs in groups]


def _every_mapping(groups: list[tuple[list[int], list[int]]], allowed: Flags) -> Integers:
    """Those that give as many chains as possible a chain of the model."""
    mappings = np.full((1, len(allowed)), -1)
    for own, theirs in groups:
        ways = np.full((math.perm(max(len(own), len(theirs)), min(len(own), len(theirs))), len(allowed)), -1)
        if len(theirs) >= len(own):
            ways[:, own] = list(permutations(theirs, len(own)))
        else:
            np.put_along_axis(ways, np.array(list(permutations(own, len(theirs)))), np.array([theirs]), axis=1)
        ways[~allowed[np.arange(len(allowed)), ways]] = -1
        mapped = (ways >= 0).sum(axis=1)
        mappings = np.maximum(mappings[:, None], ways[mapped == mapped.max()]).reshape(-1, len(allowed))
    return mappings


def _neighbours(chains: Sequence[ProteinChain], model: Floats) -> Flags:
    """The pairs of the model's chains that could make a good interface."""
    chain_of = np.repeat(np.arange(len(chains)), [len(chain.sequence) for chain in chains])
    centres = np.array([chain.xyz.mean(axis=0) for chain in chains])
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    near: Flags = distances <= np.sort(distances)[:, min(_NEAREST, len(chains) - 1), None] + 0.1
    touching = pairs_within(INTERFACE, model, chain_of)
    near[chain_of[touching.first], chain_of[touching.second]] = True
    return near | near.T


def _totals(table: Table, ties: Floats, chains: Integers, mappings: Integers) -> Floats:
    dockq = table[np.arange(len(chains)), mappings[:, chains[:, 0]], mappings[:, chains[:, 1]]]
    totals: Floats = dockq.sum(axis=1, dtype=float) + ties[np.arange(len(ties)), mappings].sum(axis=1)
    return totals


def _greedy(table: Table, ties: Floats, chains: Integers, allowed: Flags) -> Integers:
    """Grow a mapping from each pair of chains, and improve the best ones by exchanging chains."""
    from scipy.optimize import linear_sum_assignment

    promise = ties.copy()
    np.add.at(promise, chains[:, 0], table.max(axis=2))
    np.add.at(promise, chains[:, 1], table.max(axis=1))
    # A few chains with all their partners: in a filament, a start that is one step off looks as good as the right one.
    starts = np.argwhere(allowed)
    starts = starts[np.argsort(-promise.max(axis=1)[starts[:, 0]], kind="stable")[:_MOST_STARTS]]
    grown = np.unique(_grown(table, ties, chains, allowed, starts), axis=0)
    best = grown[np.argsort(-_totals(table, ties, chains, grown), kind="stable")[: max(4_000 // allowed.size, 1)]]
    improved = np.array([_improved(table, ties, chains, allowed, mapping) for mapping in best])
    mapping = improved[_totals(table, ties, chains, improved).argmax()]
    # Where a fragment fits several proteins, a greedy choice may have left a chain without any.
    is_chosen = mapping[:, None] == np.arange(allowed.shape[1])
    own, theirs = linear_sum_assignment(allowed * (len(allowed) + 1) + is_chosen, maximize=True)
    complete = np.full(len(allowed), -1)
    complete[own] = np.where(allowed[own, theirs], theirs, -1)
    return complete


@compiled()
def _grown(table: Table, ties: Floats, chains: Integers, allowed: Flags, starts: Integers) -> Integers:
    """From each start, keep adding the pair of chains that gains most with those that are mapped already."""
    mappings = np.full((len(starts), len(allowed)), -1)
    for row in range(len(starts)):
        gains = np.where(allowed, ties[:, :-1], -np.inf)
        most = np.full(len(allowed), _TIE)  # no gain in a chain's row is above this
        chain, other = starts[row, 0], starts[row, 1]
        while gains[chain, other] >= 0:
            mappings[row, chain] = other
            gains[chain, :] = gains[:, other] = -np.inf
            for interface in range(len(chains)):
                first, second = chains[interface, 0], chains[interface, 1]
                if first == chain and mappings[row, second] < 0:
                    gains[second] += table[interface, other, :-1]
                    most[second] = np.inf
                elif second == chain and mappings[row, first] < 0:
                    gains[first] += table[interface, :-1, other]
                    most[first] = np.inf
            while True:  # only the row that may hold the largest gain is searched
                chain = most.argmax()
                other = gains[chain].argmax()
                if gains[chain, other] >= most[chain]:
                    break
                most[chain] = gains[chain, other]
    return mappings


def _improved(table: Table, ties: Floats, chains: Integers, allowed: Flags, mapping: Integers) -> Integers:
    """Give a chain another of the model's, whose holder gets the first in return, for as long as that gains."""
    while True:
        start = mapping
        for chain, fitting in enumerate(allowed):
            others = np.flatnonzero(fitting)
            changed = np.where(mapping == others[:, None], mapping[chain], mapping)
            changed[:, chain] = others
            is_sound = (allowed[np.arange(len(allowed)), changed] | (changed < 0)).all(axis=1)
            mappings = np.vstack([mapping, changed[is_sound]])
            mapping = mappings[_totals(table, ties, chains, mappings).argmax()]
        if (mapping == start).all():
            return mapping
