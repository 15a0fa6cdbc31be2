import random
import time

import pytest

from sitegen.homology.copies import Target, find_originals
from sitegen.homology.words import WordIndex


def protein(seed, length=120):
    return "".join(random.Random(seed).choices("ACDEFGHIKLMNPQRSTVY", k=length))


WHOLE = protein(0)


def observed(*spans, sequence=WHOLE, fill=False):
    pieces = [sequence[start:stop] for start, stop in spans or [(0, len(sequence))]]
    count = len("".join(pieces))
    if fill:
        return Target("XXX".join(pieces), count)
    return Target("".join(pieces), count, [len("".join(pieces[:end])) for end in range(1, len(pieces))])


def mutant(at, sequence=WHOLE):
    return sequence[:at] + "W" + sequence[at + 1 :]


@pytest.mark.parametrize("seed", range(60))
def test_chains_that_lack_different_residues_are_copies(seed):
    rng, sequence, chains = random.Random(seed), protein(seed, 200), []
    for _ in range(3):
        spans, start = [], rng.randrange(12)
        for gap in sorted(rng.sample(range(30, 180, 15), rng.randrange(4))):
            spans.append((start, gap + rng.randrange(3)))
            start = gap + rng.randrange(3, 15)
        chains.append(observed(*spans, (start, 200 - rng.randrange(12)), sequence=sequence, fill=rng.random() < 0.3))
    best = max(range(3), key=lambda number: chains[number].observed)
    assert find_originals(chains) == [best] * 3


@pytest.mark.parametrize(
    "other",
    [
        observed(sequence=mutant(50)),
        observed(sequence=mutant(2)),
        observed((0, 80), (90, 120), sequence=mutant(100)),
        observed((0, 40), (45, 60), (65, 120), sequence=mutant(52)),
        observed(sequence=WHOLE[:50] + WHOLE[60:]),
        observed((30, 50)),
        observed(sequence=protein(4)),
        observed(sequence=protein(4, 40) + WHOLE[40:]),
        observed((0, 80), (85, 120), sequence=WHOLE[:80] + protein(4, 40)),
    ],
    ids=["mutant", "near an end", "after a gap", "between gaps", "deletion", "peptide", "other", "chimera", "fusion"],
)
def test_other_proteins_are_not(other):
    assert find_originals([observed(), other]) == [0, 1]


def test_breaks_all_along_a_chain_hide_no_copy():
    assert find_originals([Target(WHOLE[3:], 117, range(1, 117, 2)), Target(WHOLE, 120, range(1, 120))]) == [1, 1]


def test_which_copy_is_ranked():
    targets = [Target(WHOLE, 100), Target(WHOLE, 110), Target(WHOLE, 110, [30])]
    assert find_originals(targets) == [1, 1, 1]
    assert find_originals([target._replace(precedence=week) for week, target in enumerate(targets)]) == [0, 0, 0]


def test_an_unknown_sequence_is_no_ones_copy_but_a_short_one_may_be():
    assert find_originals([Target("X" * 50, 50)] * 2 + [Target("MKV", 3)] * 2) == [0, 1, 2, 2]
    assert find_originals([]) == []


def test_targets_of_several_chains_need_the_same_chains_in_the_same_numbers():
    def joined(*chains):
        return Target("".join(chains), 1, subunits=list(map(len, chains)))

    other = protein(1)
    targets = [joined(WHOLE, other), joined(other[3:], WHOLE), joined(WHOLE, WHOLE, other), Target(WHOLE + other, 1)]
    assert find_originals(targets) == [0, 0, 2, 3]


def test_copies_are_found_among_thousands_of_mutants_in_linear_time():
    family = [mutant(second, mutant(first)) for first in range(10, 110) for second in range(first + 1, 110)]
    targets = [Target(sequence, 120) for sequence in family] + [Target(sequence[4:-3], 113) for sequence in family]
    start = time.process_time()
    assert find_originals(targets) == [*range(len(family))] * 2
    assert time.process_time() - start < 5


def test_sequences_are_found_by_their_words():
    index = WordIndex([protein(1), WHOLE[:30], "X" * 40, "MKV", WHOLE[5:60] + "XX" + WHOLE[70:]], 6)
    assert index.sharing(mutant(50)) == [4, 1]
    assert index.sharing("X" * 40) == index.sharing("") == WordIndex([]).sharing(WHOLE) == []
