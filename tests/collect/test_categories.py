"""Contacts and models, from commands and servers."""

import http.server
import sys

import pytest

import sitegen
from collect.lab import as_pdb, copier, relative, sequence, serving, structure
from sitegen.common.errors import SitegenError
from sitegen.snapshot.kinds import COORDINATES, PAIRS
from support import evaluated


def prepare(lab, text, modelled=None):
    lab.order(f"{text}.pdb", as_pdb(structure(modelled or text)).decode())
    lab.order(f"{text}.txt", "2 40 0.9\n3 41 0.8\n21 32 0.7\n")
    return text


@pytest.mark.parametrize("batch", [1, 5])
def test_each_category_is_asked_about_the_chains_that_it_ranks(lab, batch):
    texts = {"1abc": sequence(1), "2abc": relative(sequence(1)), "3abc": sequence(3)}
    for entry, text in texts.items():
        lab.add(entry, prepare(lab, text))
    kinds = {"pairs": ("contacts", "txt"), "threader": ("folds", "pdb"), "modeller": ("modelling", "pdb")}
    lab.configure("".join(copier(lab, name, *kind, f"batch = {batch}") for name, kind in kinds.items()))
    lab.collect()
    assert (len(lab.take_calls()), lab.result.failures) == (5, {})
    snapshot = sitegen.load(lab.result.snapshot)
    assert sorted(snapshot.chains.structures) == ["1abc_A", "2abc_A", "3abc_A"]
    assert (
        sorted(snapshot.methods["threader"].of(COORDINATES))
        == sorted(snapshot.methods["pairs"].of(PAIRS))
        == ["1abc_A", "3abc_A"]
    )
    assert sorted(snapshot.methods["pairs"].of(PAIRS)["1abc_A"][["i", "j"]].tolist()) == [(2, 40), (3, 41), (21, 32)]
    assert evaluated(snapshot, "folds").summary[["method", "chains", "tm"]].round(3).values.tolist() == [
        ["threader", 2, 1]
    ]
    assert evaluated(snapshot, "modelling").summary[["method", "chains", "lddt"]].values.tolist() == [
        ["modeller", 1, 100]
    ]
    lab.collect()
    assert not lab.result.written


def test_a_method_that_joins_later_gets_the_earlier_structures(lab):
    lab.add("1abc", prepare(lab, sequence(1)))
    lab.add("2abc", prepare(lab, sequence(2)))
    lab.collect()
    assert not (lab.result.snapshot / "structures").exists()
    (lab.folder / "pdb" / "2abc.cif").unlink()
    lab.configure(copier(lab, "threader", "folds", "pdb"))
    rows = lab.collect("2024-01-10").predictions["threader"]
    assert {chain: row["blind"] for chain, row in rows.items()} == {"1abc_A": "false"}
    assert any("such as 2abc_A, are not to be had" in note for note in lab.notes)


def test_a_model_of_another_protein_is_a_failure_and_a_new_version_replaces_models(lab):
    lab.add("1abc", prepare(lab, sequence(1), modelled=sequence(9)))
    lab.add("2abc", prepare(lab, sequence(2)))
    lab.configure(copier(lab, "threader", "folds", "pdb", 'version = "1"'))
    assert [row["failure"] for row in lab.collect().predictions["threader"].values()] == ["invalid", ""]
    prepare(lab, sequence(1))
    assert [row["failure"] for row in lab.collect().predictions["threader"].values()] == ["", ""]
    lab.order(f"{sequence(2)}.pdb", "No model was found.")
    lab.configure(copier(lab, "threader", "folds", "pdb", 'version = "2"'))
    assert [row["failure"] for row in lab.collect("2024-01-10").predictions["threader"].values()] == ["", "invalid"]
    assert list(sitegen.load(lab.result.snapshot).methods["threader"].of(COORDINATES)) == ["1abc_A"]


@pytest.mark.parametrize(("category", "suffix"), [("contacts", "txt"), ("folds", "pdb")])
def test_a_server(lab, category, suffix):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            text = self.rfile.read(int(self.headers["Content-Length"])).split()[1].decode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write((lab.folder / "orders" / f"{text}.{suffix}").read_bytes())

    lab.add("1abc", prepare(lab, sequence(1)))
    with serving(Handler) as url:
        lab.configure(f'[methods.far]\nserver = "{url}"\ncategory = "{category}"')
        lab.collect()
    assert evaluated(sitegen.load(lab.result.snapshot), category).predicted.tolist() == [[True]]


def test_accessibility_alone(lab):
    lab.order(f"{lab.add('1abc', sequence(1))}.acc", f">query1\n{'-e' * 25}\n")
    lab.configure(copier(lab, "burier", "accessibility", "acc"))
    draft = lab.collect()
    assert draft.predictions["burier"]["1abc_A"]["accessibility"] == "be" * 25
    assert draft.settings.methods["burier"].buried_below == 25


def test_an_unknown_category(lab):
    lab.configure(copier(lab, "threader", "fold", "pdb"))
    with pytest.raises(SitegenError, match=r"'fold' is unknown.\n.*contacts, folds"):
        lab.collect()


CHAI = """
import os, shutil, sys, numpy
name, sequence = sys.stdin.read()[1:].split()
os.mkdir(folder := sys.argv[1])
shutil.copy("orders/log", f"{folder}/msa_depth.pdf")
for sample, (model, score) in enumerate([("other", 0.2), (sequence, 0.9)]):
    shutil.copy(f"orders/{model}.pdb", f"{folder}/pred.model_idx_{sample}.pdb")
    numpy.savez(f"{folder}/scores.model_idx_{sample}.npz", aggregate_score=[score])
"""


def test_a_programs_folder_gives_its_best_model_and_its_notice(lab):
    notice = "For non-commercial use only, under its maker's licence."
    model = as_pdb(structure(lab.add("1abc", sequence(1)))).decode()
    lab.order(f"{sequence(1)}.pdb", f"REMARK   1 {notice}\n{model}")
    lab.order("other.pdb", as_pdb(structure(sequence(2))).decode())
    lab.order("log", "%PDF-1.4")
    (lab.folder / "chai.py").write_text(CHAI)
    lab.configure(f'[methods.chai]\ncommand = ["{sys.executable}", "chai.py", "{{output}}"]\ncategory = "folds"')
    for date in ("2024-01-03", "2024-01-10"):
        assert notice in lab.collect(date).settings.methods["chai"].notices[0]
    assert evaluated(sitegen.load(lab.result.snapshot), "folds").summary["tm"].round(3).tolist() == [1]


def test_models_that_lack_the_declared_confidence_fail_and_stop_no_week(lab):
    lab.configure(copier(lab, "threader", "folds", "pdb", 'confidence = "plddt"'))
    for entry, date in (("1abc", "2024-01-03"), ("2abc", "2024-01-10")):
        lab.add(entry, prepare(lab, sequence(entry)), date)
        assert {row["failure"] for row in lab.collect(date).predictions["threader"].values()} == {"invalid"}
    assert "cannot be a pLDDT" in (lab.folder / ".sitegen-cache" / "collect.log").read_text()
    lab.configure(copier(lab, "threader", "folds", "pdb"))
    assert [row["failure"] for row in lab.collect("2024-01-10").predictions["threader"].values()] == ["", ""]
