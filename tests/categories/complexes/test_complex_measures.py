"""The measures of complexes and the mapping of their chains, against plain loops and other people's programs."""

import gzip
import re

import gemmi
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sitegen
from categories.complexes import plain_complexes as plain
from categories.complexes.plain_complexes import disturbed, docked, shuffled, symmetric
from made_up import pdb_text
from sitegen.categories.complexes.target import Complex
from sitegen.structures.read import read_coordinates
from support import shared

SEEDS = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")

    def score(structure, model, header="", **options):
        (folder / "structure.pdb").write_text(pdb_text(structure, header))
        (folder / "model.pdb").write_text(pdb_text(model))
        return sitegen.score_complex(folder / "structure.pdb", folder / "model.pdb", **options)

    return score


def atoms_of(chains):
    return [atoms.round(3) for _, atoms in chains.values()]


def biomt(chains, matrices, number=1):
    rows = [
        f"REMARK 350   BIOMT{axis + 1}{at:4}{x:10.6f}{y:10.6f}{z:10.6f}{shift:15.5f}\n"
        for at, matrix in enumerate(matrices, 1)
        for axis, (x, y, z, shift) in enumerate(matrix)
    ]
    return f"REMARK 350 BIOMOLECULE: {number}\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: {chains}\n" + "".join(rows)


@settings(max_examples=15)
@given(SEEDS, st.floats(0.2, 6))
def test_the_measures_are_those_of_plain_loops(score, seed, error):
    rng = np.random.default_rng(seed)
    structure = docked(rng, [30, 22, 22])
    model = disturbed(rng, structure, error)
    expected = plain.interface_measures(atoms_of(structure), atoms_of(model))
    expected["dockq"] = plain.mean_dockq(atoms_of(structure), atoms_of(model))
    measures = score(structure, shuffled(rng, model)).measures
    assert measures.pop("ilddt") == pytest.approx(expected.pop("ilddt"), abs=0.01)
    assert {name: measures[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@settings(max_examples=15)
@given(SEEDS, st.sampled_from(["C2", "C3", "D2", "C6"]), st.floats(0.2, 8), st.integers(0, 2))
def test_names_order_and_place_change_no_score(score, seed, group, error, lacking):
    rng = np.random.default_rng(seed)
    structure = symmetric(rng, group)
    model = dict(list(disturbed(rng, structure, error).items())[min(lacking, len(structure) - 1) :])
    structure = disturbed(rng, structure, 0.2)
    # Quarter turns and whole shifts survive a file's three decimals, so no distance crosses a cutoff.
    turn, shift = Rotation.create_group("O").as_matrix()[seed % 24].round(), rng.integers(-300, 300, 3)
    moved = {name.lower(): (text, atoms.round(3) @ turn.T + shift) for name, (text, atoms) in model.items()}
    renamed = dict(zip("ZYXWVU", structure.values(), strict=False))
    expected = pytest.approx(score(structure, model).measures, abs=0.01, nan_ok=True)
    assert score(renamed, shuffled(rng, moved)).measures == expected


def test_reordering_and_turning_a_structure_changes_no_score(score):
    rng = np.random.default_rng(1)
    structure = docked(rng, [30, 22, 26])
    model, turn = disturbed(rng, structure, 2), Rotation.random(rng=rng).as_matrix()
    turned = {name: (text, atoms @ turn.T) for name, (text, atoms) in reversed(structure.items())}
    assert score(turned, model).measures == pytest.approx(score(structure, model).measures, abs=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_the_mapping_is_the_best_of_all(score, seed):
    rng = np.random.default_rng(seed)
    structure = symmetric(rng, "D2")
    model = shuffled(rng, disturbed(rng, structure, 6))
    best = plain.best_mean_dockq(atoms_of(structure), atoms_of(model))
    assert score(structure, model).measures["dockq"] == pytest.approx(best, abs=1e-5)


@settings(max_examples=40)
@given(SEEDS, st.sampled_from(["C3", "C5", "C7", "C8", "D2", "D3", "D4"]), st.floats(0.2, 8), st.integers(0, 2))
def test_the_greedy_search_finds_what_the_full_one_does(seed, group, error, lacking):
    rng = np.random.default_rng(seed)
    structure = symmetric(rng, group)
    model = dict(list(shuffled(rng, disturbed(rng, structure, error)).items())[lacking:])
    observed, predicted = (read_coordinates(pdb_text(chains).encode(), "").chains for chains in (structure, model))
    target = Complex(observed)
    greedy, full = (target.compare(target.mapped(predicted, most)).values["dockq"] for most in (0, 40_320))
    assert greedy == pytest.approx(full, abs=1e-5)


@pytest.mark.parametrize("group", ["O", "I"])
def test_a_cage_of_24_or_60_is_mapped_as_it_was_made(score, group):
    rng = np.random.default_rng(2)
    structure = symmetric(rng, group)
    model = disturbed(rng, structure, 1)
    scores = score(structure, shuffled(rng, model))
    assert len(set(scores.mapping.values())) == len(structure)
    assert scores.measures["dockq"] >= plain.mean_dockq(atoms_of(structure), atoms_of(model)) - 1e-6


def test_a_missing_chain_scores_0_and_an_extra_one_costs(score):
    rng = np.random.default_rng(3)
    whole = docked(rng, [30, 22, 26])
    two = {name: whole[name] for name in "AB"}
    lacking, extra = score(whole, two), score(two, whole)
    assert lacking.mapping == {"A": "A", "B": "B", "C": None}
    assert lacking.interfaces["dockq"].round(4).tolist() == [1, 0] and np.isnan(lacking.interfaces["fnat"][1])
    assert [round(lacking.measures[name], 4) for name in ("dockq", "dockq_modelled", "acceptable")] == [0.5, 1, 50]
    expected = plain.interface_measures(atoms_of(two), atoms_of(whole)) | {"dockq": 1, "lddt": 100}
    assert {name: extra.measures[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert expected["qs"] < 0.9


def test_only_the_chosen_interfaces_count(score):
    structure = docked(np.random.default_rng(3), [30, 22, 26])
    model = structure | {"A": (structure["A"][0], structure["A"][1] - 50)}
    scores = score(structure, model, interfaces=[("C", "B")])
    assert scores.mapping == {"B": "B", "C": "C"}
    assert [round(scores.measures[name], 4) for name in ("dockq", "qs", "ics", "ips", "ilddt")] == [1, 1, 1, 1, 100]
    with pytest.raises(sitegen.SitegenError, match=r"no interface A:C\. It has A:B, B:C"):
        score(structure, model, interfaces=[("A", "C")])


def test_the_assembly_is_built_from_its_operators(score):
    ring = symmetric(np.random.default_rng(4), "C3")
    turns = [np.column_stack([turn, np.zeros(3)]) for turn in Rotation.create_group("C3").as_matrix()]
    header = biomt("A", turns) + biomt("A", turns[:2], 2)
    scores = score({"A": ring["A"]}, ring, header)
    assert (scores.assembly, list(scores.mapping)) == ("1", ["A", "A-2", "A-3"])
    assert scores.measures["dockq"] == pytest.approx(1, abs=1e-4)
    assert list(score({"A": ring["A"]}, ring, header, assembly=2).mapping) == ["A", "A-2"]
    with pytest.raises(sitegen.SitegenError, match="no interface"):
        score({"A": ring["A"]}, ring, header, assembly="none")
    with pytest.raises(sitegen.InputError, match="no assembly '7'"):
        score({"A": ring["A"]}, ring, header, assembly=7)


def test_a_capsid_is_refused_before_it_is_built(score, monkeypatch):
    monkeypatch.setattr("sitegen.structures.symmetry.Generator.operators", None)
    dimer = docked(np.random.default_rng(5), [22, 22])
    with pytest.raises(sitegen.InputError, match="assembly 1 has 1,800 protein chains; the limit is 300"):
        score(dimer, dimer, biomt("A, B", [np.eye(3, 4)] * 900))


def test_a_model_of_other_proteins_is_refused(score):
    rng = np.random.default_rng(6)
    with pytest.raises(sitegen.SitegenError, match="none of its chains is one of the structure's"):
        score(docked(rng, [30, 30]), docked(rng, [30, 30]))


def test_chains_that_are_joined_or_cut_otherwise_are_refused(score):
    rng = np.random.default_rng(6)
    for apart in (docked(rng, [40, 35, 30]), symmetric(rng, "C3", 40)):
        (first, one), (second, other) = apart["A"], apart["B"]
        joined = {"A": (first + second, np.concatenate([one, other])), "C": apart["C"]}
        with pytest.raises(sitegen.InputError, match="A also holds the structure's chain"):
            score(apart, joined)
        with pytest.raises(sitegen.InputError, match="a further part of the structure's chain A"):
            score(joined, apart)


def test_a_peptide_does_not_stand_for_the_chain_that_it_occurs_in(score):
    rng = np.random.default_rng(0)
    structure = docked(rng, [60, 10])
    structure["B"] = structure["A"][0][20:30], structure["B"][1]
    for _ in range(8):
        assert score(structure, disturbed(rng, structure, 30)).mapping == {"A": "A", "B": "B"}


def test_a_structure_of_only_a_backbone_gives_no_qs(score):
    whole = {name: ("GA" * 12, atoms) for name, (_, atoms) in docked(np.random.default_rng(0), [24, 24]).items()}
    backbone = {name: (text, atoms + np.array([0, 0, 0, 0, np.nan])[:, None]) for name, (text, atoms) in whole.items()}
    measures = score(backbone, whole).measures
    assert measures["dockq"] == pytest.approx(1) and np.isnan([measures[name] for name in ("qs", "ics", "ips")]).all()


def test_operators_lay_no_chain_on_a_copy(score):
    ring = symmetric(np.random.default_rng(4), "C3")
    turns = [np.column_stack([turn, np.zeros(3)]) for turn in Rotation.create_group("C3").as_matrix()]
    for structure, header in ((ring, biomt("A, B, C", turns)), ({"A": ring["A"]}, biomt("A", turns + turns))):
        scores = score(structure, ring, header)
        assert len(scores.mapping) == 3 and scores.measures["dockq"] == pytest.approx(1, abs=1e-4)


def test_gemmi_structures_score_as_their_files_do(score):
    rng = np.random.default_rng(7)
    ring = symmetric(rng, "C2")
    model = disturbed(rng, ring, 2)
    header = biomt("A", [np.column_stack([turn, np.zeros(3)]) for turn in Rotation.create_group("C2").as_matrix()])
    pair = (gemmi.read_pdb_string(text) for text in (pdb_text({"A": ring["A"]}, header), pdb_text(model)))
    assert sitegen.score_complex(*pair).measures == pytest.approx(score({"A": ring["A"]}, model, header).measures)


def real_pairs():
    folder = shared("complexes")
    for row in pd.read_csv(folder / "EXPECTED.tsv", sep="\t").to_dict("records"):
        yield row, *(next((folder / row["name"]).glob(f"{role}.*")) for role in ("native", "model"))


def differences(row, structure, model):
    scores = sitegen.score_complex(structure, model)
    assert (len(scores.mapping), len(scores.interfaces)) == (row["chains"], row["interfaces"])
    tolerances = dict.fromkeys(scores.measures, 0.005) | {"lddt": 0.2, "ilddt": 0.2}
    return {
        name
        for name, value in scores.measures.items()
        if value != pytest.approx(row[name], abs=tolerances[name], nan_ok=True)
    }


def edited(path, folder, replacements):
    text = gzip.decompress(path.read_bytes()).decode()
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    (folder / path.stem).write_text(text)
    return folder / path.stem


def test_real_pairs_agree_with_dockq_and_openstructure(tmp_path):
    for row, structure, model in real_pairs():
        if row["name"] == "1eud_partial":
            # The reference drops the phosphohistidine NEP 264, at the interface. We pair it with the model's histidine.
            structure = edited(structure, tmp_path, {".*NEP A 264.*\n": ""})
        if row["name"] == "5o2z_diffdock":
            # The model has the mutations R20G and N37K. We count neither side chain there, but the reference pairs
            # their atoms by name. So do we, once the residues are named as in the structure.
            assert differences(row, structure, model) == {"lddt"}
            model = edited(model, tmp_path, {"GLY(?= .  20 )": "ARG", "LYS(?= .  37 )": "ASN"})
        assert differences(row, structure, model) == set(), row["name"]


def test_real_interfaces_agree_with_dockq():
    table = pd.read_csv(shared("complexes/INTERFACES.tsv"), sep="\t", dtype={"chain_1": str, "chain_2": str})
    for row, structure, model in real_pairs():
        if row["name"] in set(table["name"]) - {"1eud_partial"}:  # which is explained above
            own, expected = sitegen.score_complex(structure, model).interfaces, table[table["name"] == row["name"]]
            for name in ("dockq", "fnat", "irmsd", "lrmsd"):
                wanted = pytest.approx(np.sort(expected[name]), abs=0.005, rel=0.005, nan_ok=True)
                assert np.sort(own[name]) == wanted, (row["name"], name)


def test_a_filament_is_mapped_in_register_from_few_starts(score, monkeypatch):
    monkeypatch.setattr("sitegen.categories.complexes.mapping._MOST_STARTS", 12)
    rng = np.random.default_rng(0)
    sequence, atoms = docked(rng, [24])["A"]
    step = next(shift for x in range(99) if plain.nearest(atoms, atoms + (shift := np.array([x, 0, 0]))).min() > 3)
    filament = {name: (sequence, atoms + at * step) for at, name in enumerate("ABCDEFGHIJKL")}
    model = disturbed(rng, filament, 1)
    assert score(filament, model).mapping == {name: name for name in filament}
