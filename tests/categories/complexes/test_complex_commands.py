"""Complexes through `score`, `add` and `build`. All but the docking set are made up."""

import gzip
import io
import re
import subprocess
import sys
import tarfile

import gemmi
import numpy as np
import pandas as pd
import pytest

import sitegen
from categories.complexes.plain_complexes import disturbed, docked, shuffled, symmetric
from categories.complexes.test_complex_measures import biomt
from made_up import pdb_text
from pages import Page, dead_links, read_pages
from sitegen.cli import main
from support import shared

DNA = "ATOM   9001  P    DA N   1      50.000  50.000  50.000  1.00 20.00           P\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else pdb_text(content))


def mmcif_text(chains, labels):
    """With `labels` as the chains' label_asym_id."""
    structure = gemmi.read_pdb_string(pdb_text(chains))
    for chain, label in zip(structure[0], labels, strict=True):
        for residue in chain:
            residue.subchain = label
    return structure.make_mmcif_document().as_string()


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main([*arguments, "--category", "complexes"]) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def trimer():
    return docked(np.random.default_rng(3), [30, 22, 26])


def table_of(printed):
    return pd.read_csv(io.StringIO(printed.out))


def test_the_report_accounts_for_every_chain(run, tmp_path, trimer):
    rng = np.random.default_rng(0)
    dimer, other = docked(rng, [25, 25]), docked(rng, [25, 25])
    natives = {
        "three": DNA + pdb_text(trimer, biomt("A, B, C", [np.eye(3, 4)])),
        "two": dimer,
        "one": {"A": other["A"]},
    }
    write(tmp_path, {f"natives/{name}.pdb": content for name, content in natives.items()})
    write(tmp_path, {"mine/three.pdb": {"X": trimer["B"], "Y": trimer["A"]}, "mine/two.pdb": dimer | {"Q": other["B"]}})
    printed = run("score", "natives", "mine", "--per-interface", "--format", "csv")
    table = table_of(printed)
    assert list(table) == ["complex", "method", "chain_1", "chain_2", "dockq", "fnat", "irmsd", "lrmsd"]
    rows = table[["complex", "chain_1", "chain_2", "dockq"]].to_numpy().tolist()
    assert rows == [["three", "A", "B", 1], ["three", "B", "C", 0], ["two", "A", "B", 1]]
    for sentence in (
        "Read 2 observed complexes.",
        "assembly 1 for 1 structure",
        "the chains as they are for 1 structure",
        "left out: chain N (not protein)",
        "one.pdb is left out: no two protein chains touch",
        "three.pdb lacks chain C of three",
        "two.pdb has chain Q beyond those of two",
    ):
        assert sentence in printed.err
    assert list(table_of(run("score", "natives", "mine", "--per-chain", "--format", "csv")))[:2] == [
        "complex",
        "method",
    ]


def test_single_chains_point_to_this_category(tmp_path, trimer, capsys):
    write(tmp_path, {"natives/t.pdb": trimer, "mine/t.pdb": trimer})
    assert main(["score", str(tmp_path / "natives"), str(tmp_path / "mine")]) == 0
    assert "".join(capsys.readouterr()).count("--category complexes") == 1


def test_structures_with_no_interface_at_all_are_refused_with_the_reason(run, tmp_path, trimer):
    write(tmp_path, {"natives/t.pdb": {"A": trimer["A"]}, "mine/t.pdb": trimer})
    assert "no two protein chains touch" in run("score", "natives", "mine", status=1).err


def test_a_model_of_other_proteins_is_refused(run, tmp_path, trimer):
    write(tmp_path, {"natives/t.pdb": trimer, "mine/t.pdb": docked(np.random.default_rng(9), [30, 30])})
    assert "none of its chains is one of the structure's" in run("score", "natives", "mine", status=1).err


def test_an_unnamed_model_goes_only_to_a_complex_of_its_proteins(run, tmp_path, trimer):
    first, second = ({name: trimer[name] for name in pair} for pair in ("AB", "BC"))
    write(tmp_path, {"natives/first.pdb": first, "natives/second.pdb": second, "mine/job7.pdb": second})
    assert table_of(run("score", "natives", "mine", "--per-chain", "--format", "csv"))["complex"].tolist() == ["second"]


FOLDBENCH = "pdb_id,interface_chain_id_1,interface_chain_id_2,interface_chain_type_1,interface_chain_type_2\n"


@pytest.mark.parametrize(
    ("labels", "listed", "chosen"),
    [
        ("DEF", FOLDBENCH + "1abc-assembly1,F,E,protein,protein\n1abc-assembly1,D,N,protein,dna\n", ["B", "C"]),
        ("DEF", "A title\n\nTarget;Chain 1;Chain 2\n1ABC;B;C\n", ["B", "C"]),
        ("CBA", "target,label_asym_id_1,label_asym_id_2\n1abc,B,C\n", ["A", "B"]),
        ("CBA", "target,auth_asym_id_1,auth_asym_id_2\n1abc,B,C\n", ["B", "C"]),
        ("CBA", FOLDBENCH + "1abc-assembly1,B,C,protein,protein\n", "unclear which the list means"),
        ("CBA", FOLDBENCH + "1abc,B,C,protein,protein\n2xyz,P,Q,protein,protein\n", ["A", "B"]),
        ("DEF", "target,chain_1,chain_2\n1abc,A,C\n", "it has A:B, B:C"),
        ("DEF", "target,chain_1,chain_2\n1abc-assembly1,A,B\n1abc-assembly2,B,C\n", "only as assembly 1 and 2"),
        ("DEF", "1abc,A,B\n", "names the columns target, chain_1 and chain_2"),
    ],
)
def test_a_list_chooses_the_interfaces(run, tmp_path, trimer, labels, listed, chosen):
    other = docked(np.random.default_rng(9), [30, 30])
    natives = {"natives/1abc.cif": mmcif_text(trimer, labels), "natives/2xyz.cif": mmcif_text(other, "PQ")}
    write(tmp_path, natives | {"mine/1abc.pdb": trimer, "list.csv": listed})
    command = "score", "natives", "mine", "--interfaces", "list.csv", "--per-interface", "--format", "csv"
    if isinstance(chosen, str):
        assert chosen in run(*command, status=1).err
    else:
        assert table_of(run(*command))[["chain_1", "chain_2", "dockq"]].to_numpy().tolist() == [[*chosen, 1]]


def test_each_assembly_of_an_entry_gets_its_own_rows(run, tmp_path, trimer):
    write(tmp_path, {f"{folder}/1abc-assembly{at}.pdb": trimer for folder in ("natives", "mine") for at in "12"})
    write(tmp_path, {"list.csv": "target,chain_1,chain_2\n1abc-assembly1,A,B\n1abc-assembly2,B,C\n"})
    table = table_of(run("score", "natives", "mine", "--interfaces", "list.csv", "--per-interface", "--format", "csv"))
    assert table[["complex", "chain_1"]].to_numpy().tolist() == [["1abc-assembly1", "A"], ["1abc-assembly2", "B"]]


def test_an_assembly_that_is_spread_over_models_is_refused(run, tmp_path, trimer):
    models = "".join(f"\nMODEL {at:8}\n" + pdb_text(trimer).replace("END\n", "ENDMDL") for at in (1, 2))
    write(tmp_path, {"natives/1abc.pdb1": "HEADER" + models, "mine/1abc.pdb": trimer})
    assert "over several MODELs" in run("score", "natives", "mine", status=1).err


def test_python_reads_a_model_as_the_command_does(run, tmp_path, trimer):
    unnamed = re.sub(r"(?m)^(ATOM.{13})...( B)", r"\1UNK\2", pdb_text(trimer))
    write(tmp_path, {"natives/t.pdb": trimer, "mine/t.pdb": unnamed})
    [row] = table_of(run("score", "natives", "mine", "--per-chain", "--format", "csv")).to_dict("records")
    assert sitegen.score_complex("natives/t.pdb", "mine/t.pdb").measures["dockq"] == pytest.approx(row["dockq"], 1e-3)


@pytest.fixture
def stored(run, tmp_path, trimer):
    """A model with a tag, a gap, a mutation and an extra chain; a ring in another order; and a copy of the ring."""
    rng = np.random.default_rng(1)
    ring, model = symmetric(rng, "C3"), disturbed(rng, trimer, 2)
    sequence, atoms = model["A"]
    model["A"] = "HH" + sequence[:10] + "G" + sequence[11:], np.concatenate([atoms[:2] + 9, atoms])
    model["B"][1][8:11] = np.nan
    model["Z"] = disturbed(rng, ring, 1)["A"]
    write(
        tmp_path,
        {"natives/three.pdb": trimer, "natives/ring.pdb": ring, "natives/again.pdb": disturbed(rng, ring, 0.2)},
    )
    write(tmp_path, {"mine/three.pdb": model, "mine/ring.pdb": shuffled(rng, disturbed(rng, ring, 2))})
    run("add", "2027_01_06", "--observed", "natives")
    run("add", "2027_01_06", "--method", "mine", "mine")
    return tmp_path / "2027_01_06"


def test_a_snapshot_gives_the_scores_of_the_files(stored, tmp_path):
    assert sitegen.check(stored) == [] and "format = 3" in (stored / "snapshot.toml").read_text()
    scores = sitegen.chain_scores(stored, category="complexes").set_index("complex")
    for name in ("three", "ring"):
        expected = sitegen.score_complex(tmp_path / f"natives/{name}.pdb", tmp_path / f"mine/{name}.pdb").measures
        assert scores.loc[name, list(expected)].to_dict() == pytest.approx(expected)
    assert sitegen.rank(stored, category="complexes")["chains"].tolist() == [2]  # the ring counts once
    assert len(gemmi.read_structure(str(stored / "assemblies/mine/three.cif.gz"))[0]) == 4


def test_a_stored_model_of_another_complex_is_found(stored):
    (stored / "assemblies/mine/three.cif.gz").write_bytes((stored / "assemblies/mine/ring.cif.gz").read_bytes())
    [problem] = sitegen.check(stored)
    assert "assemblies/mine/three.cif.gz" in str(problem)


def test_a_stored_structure_that_lacks_a_chain_is_named(run, stored):
    file = stored / "structures/three.cif.gz"
    file.write_bytes(gzip.compress(re.sub(rb".* C [0-9]+\n", b"", gzip.decompress(file.read_bytes()))))
    assert "three.cif.gz: it lacks the chain C" in run("table", "2027_01_06", status=1).err


def test_interfaces_are_not_chosen_with_the_models(run, stored):
    assert "with --observed" in run("add", "2027_01_06", "--method", "new", "mine", "--assembly", "2", status=1).err


def test_chains_and_complexes_share_a_snapshot_and_a_site(stored, tmp_path):
    sitegen.add(stored, tmp_path / "natives/three.pdb", observed=True, category="modelling")
    sitegen.add(stored, tmp_path / "mine/three.pdb", method="mine", category="modelling")
    [release] = sitegen.build(stored, site=tmp_path / "site")
    assert list(dead_links(read_pages(tmp_path / "site"))) == []
    assert set(pd.read_csv(release / "data/modelling/scores.csv")["chain"]) == {"three_A", "three_B", "three_C"}
    interfaces = pd.read_csv(release / "data/complexes/interfaces.csv")
    scores = pd.read_csv(release / "data/complexes/scores.csv", index_col="complex")["dockq"]
    assert interfaces.groupby("complex")["dockq"].mean().to_dict() == pytest.approx(scores.to_dict(), abs=1e-3)
    kinds = pd.read_csv(release / "data/complexes/kinds.csv", index_col="complex_kind")
    assert kinds["chains"].to_dict() == {"Homomers": 1, "Heteromers": 1, "3 or 4 chains": 2}
    assert kinds.loc["Heteromers", "dockq"] == scores["three"]
    [classes] = pd.read_csv(release / "data/complexes/classes.csv").to_dict("records")
    acceptable = pd.read_csv(release / "data/complexes/summary.csv")["acceptable"][0]
    assert 100 - classes["incorrect_share"] == pytest.approx(acceptable, abs=1e-3)
    assert "2 complexes" in Page(release / "complexes/index.html").text


def test_a_complex_is_seen_if_all_its_chains_are(stored, tmp_path, trimer):
    for names, seen in (("AB", 0), ("ABC", 1)):
        (tmp_path / "train.fasta").write_text("".join(f">{name}\n{trimer[name][0]}\n" for name in names))
        scores = sitegen.score_files(
            stored, {"new": tmp_path / "mine"}, category="complexes", training=tmp_path / "train.fasta"
        )
        assert scores.per_chain["training_match"].notna().sum() == seen


def test_the_docking_set_gives_its_published_scores(run, tmp_path):
    with tarfile.open(shared("complexes/docking.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = pd.read_csv(shared("complexes/DOCKING.tsv"), sep="\t", dtype={"target": str}, index_col=[0, 1])
    printed = run("score", "natives", *expected.index.unique("method"), "--per-chain", "--format", "csv")
    table = pd.read_csv(io.StringIO(printed.out), dtype={"complex": str}, index_col=[0, 1]).loc[expected.index]
    assert table["dockq"].tolist() == pytest.approx(expected["dockq"].tolist(), abs=0.0005)
    # In these four, the best mapping swaps two copies that lack different residues and have no full sequence. So the
    # score depends on how residues beside the gaps are paired; we open a gap where a chain is broken.
    swapped = {("3nqn", "equidock"), ("4p7s", "cluspro"), ("4p7s", "equidock"), ("4p7s", "hdock")}
    assert set(table.index[(table["ilddt"] - expected["ilddt"]).abs() > 0.02]) == swapped


def test_targets_that_are_not_kept_ready_score_the_same(run, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    for name in ("C2", "C3"):
        ring = symmetric(rng, name)
        models = {f"{method}/{name}.pdb": shuffled(rng, disturbed(rng, ring, 2)) for method in ("mine", "yours")}
        write(tmp_path, {f"natives/{name}.pdb": ring, **models})
    command = "score", "natives", "mine", "yours", "--per-chain", "--format", "csv"
    kept = run(*command).out
    monkeypatch.setattr("sitegen.categories.complexes.reader._MOST_KEPT", 0)
    assert run(*command).out == kept


def test_a_process_that_only_reads_models_loads_no_large_library():
    code = "import sys, sitegen.categories.complexes.reader; assert not {'numba', 'pandas'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
