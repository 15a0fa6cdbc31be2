"""Real files, against states extracted from them by other means; and real programs' output."""

import csv
import re
import subprocess
from functools import cache

import pytest
from Bio.PDB.DSSP import make_dssp_dict

from sitegen.categories.secondary.readers.registry import read_file
from sitegen.common.errors import InputError
from sitegen.importing.options import Options
from specimens import random_chain, read
from support import needs, shared


@cache
def records_of(file, role=None, column=None):
    options = Options(role=role, columns={role: column} if column else {})
    return read_file(file, shared(f"samples/{file}").read_bytes(), options)


def test_every_sample_gives_its_expected_states():
    with shared("samples/EXPECTED.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(rows) > 450
    for row in rows:
        file, note = row["file"], row["note"] or ""
        if "refuse" in note or "placeholder" in note:
            with pytest.raises(InputError, match=r"membrane|holds a prediction"):
                records_of(file, "observed" if "placeholder" in note else None)
            continue
        records = records_of(file, "observed", note[4:]) if note.lower() == "row stride" else records_of(file)
        sequence = re.sub("[a-z]", "C", row["sequence"])
        if file.endswith(".acc"):
            assert row["states"].replace("-", "b") in [one.burial for one in records if not one.states], file
            continue
        states = re.sub(r"[-C._ ]", "L", row["states"])
        if "rcsb" in file:
            records = [one for one in records if one.id == row["chain"].replace(":", "_")]
            assert not states or records[0].states.count("?") == int(note.split()[0])
            states = states if "INCOMPLETE" not in note else ""
            assert re.fullmatch(records[0].states.replace("?", "."), states) and records[0].sequence == sequence
        else:
            assert (sequence, states) in [(one.sequence, one.states) for one in records], (file, note)


@pytest.mark.parametrize("name", ["1deu", "1crn_blank_chain", "2BEG_noheader", "1cbs_v4.4", "AF-P00520_v4.0_stateP"])
def test_dssp_agrees_with_biopython(name):
    residues, keys = make_dssp_dict(shared(f"samples/dssp/{name}.dssp"))
    records = records_of(f"dssp/{name}.dssp")
    assert "".join(one.states for one in records) == "".join(residues[key][1] for key in keys).replace("-", "L")
    assert [int(area) for one in records for area in one.accessibility] == [residues[key][2] for key in keys]


def test_real_breaks():
    assert [one.breaks for one in records_of("dssp/1deu.dssp")] == [[], [12, 13]]
    assert records_of("stride/8abpA01.ss")[0].breaks == [107]
    assert records_of("dssp_mmcif/1GBT_mkdssp4.2.2.cif")[0].breaks == []  # though its author's numbers jump


def test_derived_reliability_is_within_one_of_psipreds_own():
    derived, own = records_of("psipred_ss2/example.ss2")[0], records_of("psipred_horiz/example.horiz")[0]
    assert max(abs(int(a) - int(b)) for a, b in zip(derived.reliability, own.reliability, strict=True)) <= 1


def test_garniers_own_totals(tmp_path):
    needs("garnier")
    sequence = random_chain(1, 137).sequence
    (tmp_path / "a.fasta").write_text(f">a\n{sequence}\n")
    report = subprocess.check_output(["garnier", "-auto", "-stdout", tmp_path / "a.fasta"])
    states = read(report.decode())[0].states
    helix, strand = re.search(rb"totals: H: *(\d+) +E: *(\d+)", report).groups()
    assert (len(states), states.count("H"), states.count("E")) == (137, int(helix), int(strand))
