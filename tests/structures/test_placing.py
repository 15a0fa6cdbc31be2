import csv
import random

import numpy as np
import pytest

from sitegen.structures.placing import best_chain, on_sequence, place
from sitegen.structures.read import read_coordinates
from structures.built import as_pdb, residues, seqres, sequence
from support import shared

TEXT = sequence(0, 80)
FULL = residues(TEXT)


def chain_of(*parts):
    (chain,) = read_coordinates(as_pdb(*parts), "x.pdb").chains
    return chain


def renumbered(members, first=1):
    return [residue.but(number=first + at) for at, residue in enumerate(members)]


def paired(chain, target):
    return place(chain, target).places[chain.observed].tolist()


@pytest.mark.parametrize("seed", range(25))
def test_pieces_go_where_they_came_from_whatever_their_numbers(seed):
    rng = random.Random(seed)

    def some():
        cuts = [rng.randrange(6), *sorted(rng.sample(range(18, 66, 12), 2)), 80 - rng.randrange(6)]
        kept = [*range(cuts[0], cuts[1] - rng.randrange(5)), *range(cuts[1], cuts[2] - rng.randrange(5))]
        kept += range(cuts[2], cuts[3])
        members = [FULL[at].but(number=at + 100) for at in kept]
        members = renumbered(members) if rng.random() < 0.5 else members
        return kept, chain_of([residue.only("CA") for residue in members] if rng.random() < 0.3 else members)

    (in_model, model), (in_structure, structure) = some(), some()
    assert paired(model, TEXT) == in_model
    placed = on_sequence(model, structure)
    common = placed.observed & structure.observed
    assert np.array_equal(placed.atom("CA")[common], structure.atom("CA")[common])
    assert common.sum() == len({*in_model} & {*in_structure})


def test_numbers_settle_a_lone_residue_and_a_gap_that_a_model_closed():
    text = TEXT[:30] + "GGGGGGG" + TEXT[30:]
    members = residues(text)
    assert paired(chain_of(members[:30], members[33], members[37:]), text)[30] == 33
    closed = residues(text[:32] + text[35:])
    assert paired(chain_of(closed[:32], renumbered(closed[32:], 36)), text)[30:34] == [30, 31, 35, 36]


def test_of_a_sequence_written_twice_the_first_copy_counts_or_the_one_observed():
    assert paired(chain_of(residues(TEXT * 2, first=200)), TEXT) == [*range(80), *[-1] * 80]
    second = chain_of(seqres(TEXT * 2), renumbered(FULL, 81))
    assert paired(chain_of(FULL), second) == list(range(80, 160))
    assert not place(chain_of(renumbered(FULL, 500)), TEXT * 2).is_unique


def test_a_mutant_keeps_its_letter_and_only_its_backbone():
    mutant = FULL[9].but(name="PRO", atoms=(*FULL[9].atoms, ("CB", (1.0, 2.0, 3.0))))
    model = chain_of(FULL[:9], mutant, FULL[10:])
    placed = on_sequence(model, "GS" + TEXT)
    assert placed.sequence == "GS" + TEXT[:9] + "P" + TEXT[10:]
    assert placed.atom_names[placed.positions == 11].tolist() == [b"N", b"CA", b"C", b"O"]
    assert place(model, TEXT)[1:3] == (80, 79)


def test_a_modified_residue_of_unknown_parent_keeps_its_side_chain():
    modified = FULL[9].but(name="Q9Z", record="HETATM", atoms=(*FULL[9].atoms, ("CB", (1.0, 2.0, 3.0))))
    placed = on_sequence(chain_of(FULL[:9], modified, FULL[10:]), TEXT)
    assert placed.sequence == TEXT
    assert placed.atom("CB")[9].tolist() == [1, 2, 3]


@pytest.mark.parametrize("seed", range(30))
def test_numbers_keep_residues_out_of_gaps_that_overlap_though_their_letters_match(seed):
    rng = random.Random(seed)
    full = residues("".join(rng.choices("AGSL", k=80)))

    def some():
        start = rng.randrange(30, 40)
        return [*range(rng.randrange(4), start), *range(start + rng.randrange(2, 12), 80 - rng.randrange(4))]

    own, theirs = some(), some()
    model, structure = (chain_of([full[at] for at in kept]) for kept in (own, theirs))
    placed = on_sequence(model, structure)
    assert (np.flatnonzero(placed.observed & structure.observed) + theirs[0]).tolist() == sorted({*own} & {*theirs})


def test_a_placement_is_reused_only_for_the_same_letters_and_numbers():
    first, second = (chain_of(renumbered(FULL, number)) for number in (1, 81))
    assert [paired(chain, TEXT * 2)[0] for chain in (first, second, first)] == [0, 80, 0]
    assert place(first, TEXT * 2) is place(chain_of(FULL), TEXT * 2)


TAG = "MGSSHHHHHHSSGLVPRGSHM"


@pytest.mark.parametrize(
    ("model", "target", "same"),
    [
        (TAG + TEXT, TEXT + "LEHHHHHH", True),
        (TEXT[30:42], TEXT, True),
        (TEXT[:55], TEXT[25:], True),
        ("".join("P" if at % 10 == 5 else letter for at, letter in enumerate(TEXT)), TEXT, True),
        ("".join("P" if at % 8 == 5 else letter for at, letter in enumerate(TEXT)), TEXT, False),
        (sequence(1, 80), TEXT, False),
        (TAG + sequence(1, 80), TAG + TEXT, False),
        (sequence(1, 80) + TEXT[:4], TEXT, False),
    ],
    ids=["tags", "fragment", "overlap", "90%", "87%", "unrelated", "shared tag", "chance overlap"],
)
def test_whether_it_is_the_same_protein(model, target, same):
    assert place(chain_of(residues(model)), target).same_protein is same


def test_a_chain_is_chosen_by_sequence_then_by_name():
    texts = {"A": sequence(1, 80), "B": TEXT[:20], "C": TEXT, "D": TEXT}
    parts = [residues(text, shift=70.0 * n, chain=name) for n, (name, text) in enumerate(texts.items())]
    chains = read_coordinates(as_pdb(*parts), "x.pdb").chains
    assert [best_chain(chains, TEXT, name)[0].name for name in "ABCD"] == ["C", "C", "C", "D"]
    assert best_chain(chains, sequence(2, 80), "A") is None


def test_real_models_have_the_coverage_that_tmscore_found():
    with shared("models/EXPECTED.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            pair = []
            for role in ("native", "model"):
                (path,) = shared(f"models/{row['name']}").glob(f"{role}.*")
                chains = {chain.name: chain for chain in read_coordinates(path.read_bytes(), path.name).chains}
                pair.append(chains[row[f"{role}_chain"].replace("_", "A")])
            observed = pair[0].observed
            assert observed.sum() == int(row["residues"])
            coverage = 100 * on_sequence(pair[1], pair[0]).observed[observed].mean()
            assert coverage == pytest.approx(float(row["coverage"]), abs=0.006)
