import gzip
import random
import subprocess
import sys

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.common.errors import InputError
from sitegen.structures.assembly import read_assembly
from sitegen.structures.entry import read_observed
from sitegen.structures.read import holds_coordinates, read_coordinates
from sitegen.structures.write import chain_file, read_stored
from structures.built import Residue, as_mmcif, as_pdb, residues, seqres, sequence, three_letters

ONE, TWO = "MKTAHECLKRHGDSWEQVLNAFKCIYRHTG", sequence(2)
FIRST, SECOND = residues(ONE), residues(TWO, shift=60.0, chain="B")
CAPPED = FIRST[-1].but(atoms=(*FIRST[-1].atoms[:3], ("O1", (1.0, 2.0, 3.0)), ("O2", (2.0, 3.0, 4.0))))
WATERS = [Residue("SOL", 40 + n, (("OW", (90.0, 3.0 * n, 0.0)),)) for n in range(50)]


def each(members, **changes):
    return [residue.but(**changes) for residue in members]


def chains_of(content):
    return read_coordinates(content, "x.pdb").chains


def shown(content):
    """Each chain's sequence, in lower case where it was not observed."""
    return {
        chain.name: "".join(a if seen else a.lower() for a, seen in zip(chain.sequence, chain.observed, strict=True))
        for chain in chains_of(content)
    }


def renamed(names):
    return [residue.but(name=names.get(residue.name, residue.name)) for residue in FIRST]


WHOLE = {
    "solvent in the chain": as_pdb(FIRST, WATERS),
    "GROMACS's names": as_pdb(renamed({"HIS": "HISE", "CYS": "CYS2", "LYS": "LYSH", "MET": "NMET"})),
    "CHARMM's names": as_pdb(renamed({"HIS": "HSD", "ASP": "ASPP", "GLU": "GLUP"})),
    "AMBER's names": as_pdb(renamed({"HIS": "HIP", "CYS": "CYX", "ASP": "ASH", "LYS": "LYN"})),
    "HETATM within": as_pdb(FIRST[:9], FIRST[9].but(record="HETATM"), FIRST[10:]),
    "HETATM throughout": as_pdb(each(FIRST, record="HETATM")),
    "TER after each residue": as_pdb(*([residue, "TER"] for residue in FIRST)),
    "one number for all": as_pdb(each(FIRST, number=5)),
    "numbers that start again": as_pdb([residue.but(number=residue.number % 7) for residue in FIRST]),
    "a segid for each half": as_pdb(each(FIRST[:15], segment="P1"), each(FIRST[15:], segment="P2")),
    "atoms added at the end": as_pdb([one.only("N", "CA", "C") for one in FIRST], [one.only("O") for one in FIRST]),
    "the same MODEL twice": as_pdb("MODEL 1", FIRST, "ENDMDL", "MODEL 1", [one.moved(9) for one in FIRST], "ENDMDL"),
    "frames parted by END": as_pdb(FIRST, "END", [one.moved(9) for one in FIRST], "END"),
    "conformations in turn": as_pdb(*([one.but(altloc="A"), one.moved(0.4).but(altloc="B")] for one in FIRST)),
    "conformations apart": as_pdb(each(FIRST, altloc="B"), [one.moved(5).but(altloc="C") for one in FIRST]),
    "CASP's first model last": as_pdb("PFRMAT TS", "TARGET T1", "MODEL 2", SECOND, "END", "MODEL 1", FIRST, "END"),
    "old Macintosh lines": as_pdb(FIRST).replace(b"\n", b"\r"),
    "gzip": gzip.compress(as_pdb(FIRST)),
    "mmCIF": as_mmcif(FIRST, ONE),
    "mmCIF with one number": as_mmcif(each(FIRST, number=1)),
    "mmCIF of few columns": as_mmcif(FIRST, without=("label_alt_id", "group_PDB", "B_iso_or_equiv", "auth_seq_id")),
    "mmCIF of the authors' columns": as_mmcif(FIRST, without=("label_asym_id", "label_seq_id", "label_entity_id")),
}


@pytest.mark.parametrize("spelling", WHOLE)
def test_one_chain_however_it_is_spelled(spelling):
    (chain,) = chains_of(WHOLE[spelling])
    assert (chain.name, chain.sequence, chain.breaks) == ("A", ONE, ())
    for name in ("N", "CA", "C", "O"):
        assert chain.atom(name).tolist() == [list(dict(residue.atoms)[name]) for residue in FIRST]
    assert len(chain.xyz) == 120


def numbered(members, first, **changes):
    return [residue.but(number=first + at, **changes) for at, residue in enumerate(members)]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (as_pdb(FIRST, "END", SECOND, "END"), "A B"),
        (as_pdb("MODEL 1", FIRST, "ENDMDL", "END", "MODEL 1", SECOND, "ENDMDL", "END"), "A B"),
        (as_pdb(seqres(ONE), FIRST, "END", seqres(ONE), SECOND, "END"), "A B"),
        (as_pdb(each(FIRST, chain=""), "TER", numbered(SECOND, 31, chain="")), "A B"),
        (as_pdb(each(FIRST, chain=""), "TER", numbered(SECOND, 201, chain="")), "A B"),
        (as_pdb(each(FIRST, chain=""), each(SECOND, chain="")), "A B"),
        (as_pdb(each(FIRST, chain=""), "TER", numbered(SECOND, 35, chain="")), "A B"),
        (as_pdb(each([*FIRST[:-1], CAPPED], chain=""), numbered(SECOND, 31, chain="")), "A B"),
        (as_pdb(FIRST, "TER", each(SECOND, chain="A")), "A A2"),
        (as_pdb(FIRST, "TER", numbered(SECOND, 31, chain="A")), "A A2"),
        (as_pdb(each(FIRST, chain="P", segment="PROA"), each(SECOND, chain="P", segment="PROB")), "PROA PROB"),
        (as_pdb(each(FIRST, chain="", segment="L"), numbered(SECOND, 31, chain="", segment="H")), "L H"),
        (as_pdb(each(FIRST, chain="EA"), each(SECOND, chain="HA")), "EA HA"),
        (as_pdb(FIRST[:10], SECOND, FIRST[10:]), "A B"),
        (as_mmcif(each(FIRST, chain="A_1") + each(SECOND, chain="B_1")), "A_1 B_1"),
        (as_mmcif(FIRST + each(SECOND, chain="A", segment="C")), "A A2"),
    ],
    ids=range(16),
)
def test_two_chains_however_they_are_told_apart(content, names):
    assert shown(content) == dict(zip(names.split(), (ONE, TWO), strict=True))


@pytest.mark.parametrize("chain", ["A", ""])
def test_a_break_keeps_the_chain_whole_and_its_positions_true(chain):
    parts = each(FIRST[:13], chain=chain), "TER", each(FIRST[15:], chain=chain)
    assert shown(as_pdb(*parts)) == {"A": ONE[:13] + "xx" + ONE[15:]}
    assert shown(as_pdb(seqres(ONE, chain or " "), *parts)) == {"A": ONE[:13] + ONE[13:15].lower() + ONE[15:]}


def test_a_break_that_the_numbers_hide():
    (chain,) = chains_of(as_pdb(FIRST[:13], "TER", numbered(FIRST[16:], 14)))
    assert (chain.sequence, chain.breaks) == (ONE[:13] + ONE[16:], (13,))


def test_what_is_left_out_is_named():
    ligand = FIRST[11].moved(30).but(record="HETATM", number=501)
    other = FIRST[3].moved(0.2).but(name="SER", altloc="B")
    read = read_coordinates(as_pdb(FIRST[:3], FIRST[3].but(altloc="A"), other, FIRST[4:], "TER", ligand), "x.pdb")
    assert [chain.sequence for chain in read.chains] == [ONE]
    assert read.left_out == ["SER 4 of chain A is an alternative", "GLY 501 of chain A is bonded to no chain"]
    assert "another frame" in read_coordinates(WHOLE["frames parted by END"], "x.pdb").left_out[0]


@settings(max_examples=150)
@given(st.data())
def test_every_residue_is_in_a_chain_or_named(data):
    """Each has a place of its own, by which it is found again."""
    parts, written = [], []
    for copy in range(data.draw(st.integers(1, 3))):
        labels = {"chain": data.draw(st.sampled_from(["A", "B", ""])), "segment": data.draw(st.sampled_from(["", "S"]))}
        number = data.draw(st.sampled_from([-3, 1, 20, 1000]))
        if data.draw(st.booleans()):
            parts += seqres(ONE[:12], labels["chain"] or " ")
        for residue in FIRST[: data.draw(st.integers(1, 12))]:
            oddity = data.draw(st.sampled_from(["gap", "same", "TER", "het", "odd", "trace", "water", *[""] * 7]))
            number += oddity != "same"
            residue = residue.moved(40 * copy).but(number=number, **labels)
            residue = {
                "het": residue.but(record="HETATM"),
                "odd": residue.but(record="HETATM", name="Q9Z"),
                "trace": residue.only("CA"),
            }.get(oddity, residue)
            if oddity != "gap":
                parts += [residue, *{"TER": ["TER"], "water": WATERS[:1]}.get(oddity, [])]
                written.append(residue)
        parts += data.draw(st.sampled_from([[], ["TER"]]))
    if not written:
        return
    read = read_coordinates(as_pdb(parts), "x.pdb")
    found = [tuple(xyz) for chain in read.chains for xyz in chain.atom("CA")[chain.observed].tolist()]
    assert len(found) == len(set(found))
    assert set(found) <= {residue.alpha_carbon for residue in written}
    for residue in written:
        assert residue.alpha_carbon in found or any(f"{residue.name} {residue.number}" in why for why in read.left_out)


def missing(letters, first):
    return [f"REMARK 465     {three_letters(letter)} A {first + at:5}" for at, letter in enumerate(letters)]


@pytest.mark.parametrize(
    "content",
    [
        as_pdb(seqres(ONE * 2), numbered(FIRST, 31)),
        as_pdb(missing(ONE, 101), seqres(ONE * 2), numbered(FIRST, 131)),
        as_pdb(missing(ONE, -29), seqres(ONE * 2), FIRST),
        as_mmcif([residue.but(position=residue.position + 30) for residue in FIRST], ONE * 2),
    ],
    ids=["numbers", "REMARK 465", "REMARK 465 against the numbers", "label_seq_id"],
)
def test_the_file_says_which_copy_of_a_repeat_was_observed(content):
    assert shown(content) == {"A": ONE.lower() + ONE}


def test_a_repeat_that_nothing_settles_is_not_guessed():
    assert shown(as_pdb(seqres(ONE * 2), numbered(FIRST, 101))) == {"A": ONE}


def test_an_island_in_a_tag_goes_where_its_numbers_say():
    full = residues("MGSSHHHHHHSS" + ONE, first=-11)
    content = as_pdb(seqres("MGSSHHHHHHSS" + ONE), full[6:8], full[12:])
    assert shown(content) == {"A": "mgsshhHHhhss" + ONE}


def test_a_trace_from_a_threading_program():
    lines = as_pdb([residue.only("CA").but(chain="") for residue in FIRST[:10] + FIRST[14:]]).decode().splitlines()
    for tail in ("", "   17 ALA", "  0.93 1abcA     12  G{:<3}", "  1.00  0.00      1SG{:4}"):
        text = "   26   31.2  1 1abcA\n" + "".join(f"{line[:54]}{tail.format(n)}\n" for n, line in enumerate(lines))
        assert holds_coordinates(text.encode())
        assert shown(text.encode()) == {"A": ONE[:10] + "xxxx" + ONE[14:]}


def test_heavy_atoms_have_their_standard_names():
    def extra(residue, *names, **changes):
        return residue.but(atoms=residue.atoms + tuple((name, (1.0, 2.0, 3.0)) for name in names), **changes)

    last = extra(FIRST[-1].only("N", "CA", "C"), "OT1", "OT2", b_factor=88.5)
    members = extra(FIRST[0], "SE", "H", "1HB", name="MSE"), FIRST[1:24], extra(FIRST[24], "CD"), FIRST[25:-1], last
    (chain,) = chains_of(as_pdb(*members))
    assert chain.sequence == ONE
    names = [b" ".join(chain.atom_names[chain.positions == at]) for at in (0, 24, 29)]
    assert names == [b"N CA C O SD", b"N CA C O CD1", b"N CA C O"]
    assert chain.b_factors[-1] == 88.5


def test_pyroglutamate_may_come_from_either_parent():
    assert shown(as_pdb(FIRST[0].but(name="PCA", record="HETATM"), FIRST[1:])) == {"A": "X" + ONE[1:]}


@pytest.mark.parametrize(
    "written", ["     nan", "    -inf", "********", "        ", "1.0 2.00", "  1-2.00", "  1.2.00"]
)
def test_a_position_that_is_no_number_is_refused(written):
    lines = as_pdb("REMARK", FIRST).decode().splitlines()
    lines[6] = lines[6][:38] + written + lines[6][46:]
    with pytest.raises(InputError, match=r"x.pdb, line 7: .*no valid position"):
        chains_of("\n".join(lines).encode())


@pytest.mark.parametrize("written", [b"nan", b"?", b"1e99"])
def test_so_is_one_in_mmcif(written):
    with pytest.raises(InputError, match="no valid position, in row 2"):
        chains_of(as_mmcif(FIRST).replace(b"1.458", written, 1))


def test_what_a_file_says_of_itself():
    header = """loop_
        _pdbx_audit_revision_history.data_content_type _pdbx_audit_revision_history.revision_date
        'EM metadata' 2024-01-03 'Structure model' 2024-02-07 'Structure model' 2025-01-01
        _exptl.method 'ELECTRON MICROSCOPY' _em_3d_reconstruction.resolution 3.1"""
    assert read_observed(as_mmcif(FIRST, header=header), "x.cif", None).header.facts == {
        "released": "2024-02-07",
        "experiment": "EM",
        "resolution": "3.1",
    }
    spheres = read_observed(b"data_x _ihm_model_list.model_id 1", "x.cif", None)
    assert (spheres.header.facts, spheres.chains) == (
        {"released": "", "experiment": "integrative", "resolution": ""},
        [],
    )
    assert chains_of(as_pdb(WATERS)) == []


@pytest.mark.parametrize(
    ("module", "content"), [("pdb", as_pdb(FIRST)), ("mmcif", as_mmcif(FIRST))], ids=["pdb", "cif"]
)
def test_the_limit_on_atoms(module, content, monkeypatch):
    monkeypatch.setattr(f"sitegen.structures.{module}_format.MOST_ATOMS", 100)
    with pytest.raises(InputError, match="limit of 100 atoms"):
        chains_of(content)


@pytest.mark.parametrize(
    "whole",
    [as_pdb(missing("MK", -1), seqres("MK" + ONE), FIRST, "END", SECOND), as_mmcif(FIRST, ONE)],
    ids=["pdb", "cif"],
)
def test_damaged_files_are_read_and_stored_or_refused(whole):
    rng = random.Random(0)
    for _ in range(300):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 5)):
            at, new = (
                rng.randrange(len(content)),
                rng.choice([b"9", b"\n", b"?", b"\xff", b"\0", b"nan", b"-", b" ", b"A"]),
            )
            content[at : at + rng.choice([len(new)] * 6 + [0, 400])] = new
        try:
            chains = chains_of(bytes(content))
        except InputError:
            continue
        for chain in chains:
            assert np.isfinite(chain.xyz).all()
            assert (np.diff(chain.positions) >= 0).all()
            stored = read_stored(chain_file(chain)[1], "x.pdb.gz", chain.sequence)
            assert np.array_equal(stored.atom("CA"), chain.atom("CA"), equal_nan=True)


@pytest.mark.parametrize(
    ("members", "suffix"),
    [
        (each(FIRST, b_factor=71.25), ".pdb.gz"),
        (each(FIRST, b_factor=0.7125), ".cif.gz"),
        ([residue.moved(-2000) for residue in FIRST], ".cif.gz"),
    ],
    ids=["plain", "fine B-factors", "far away"],
)
def test_a_stored_chain_loses_nothing_and_opens_in_gemmi(members, suffix, tmp_path):
    (chain,) = chains_of(as_mmcif(numbered(members[2:], 500), ONE))
    assert chain_file(chain)[0] == suffix
    (file := tmp_path / f"x{suffix}").write_bytes(chain_file(chain)[1])
    stored = read_stored(file.read_bytes(), file.name, ONE)
    for column in ("positions", "atom_names", "xyz", "b_factors"):
        assert np.array_equal(getattr(stored, column), getattr(chain, column))
    assert chain_file(stored)[1] == file.read_bytes()
    assert [residue.seqid.num for residue in gemmi.read_structure(str(file))[0][0]] == list(range(3, 31))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_pdb(FIRST, SECOND), "just one protein chain"),
        (as_pdb(numbered(FIRST, 2)), "within 1 to 30"),
        (as_pdb(numbered(FIRST[1:], 1)), "LYS 1 of chain A where the sequence has M"),
    ],
    ids=["two chains", "beyond the end", "shifted"],
)
def test_a_stored_chain_must_be_numbered_by_position(content, cause):
    with pytest.raises(InputError, match=cause):
        read_stored(content, "x.pdb.gz", ONE)


def test_reading_loads_no_heavy_library():
    code = "import sys, sitegen.structures.entry; print(*{'mdtraj', 'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_a_file_of_empty_lines_is_refused_before_it_takes_memory():
    with pytest.raises(InputError, match="too short"):
        chains_of(b"\n" * 5_000_000)


@pytest.mark.parametrize("write", [as_pdb, as_mmcif])
def test_atoms_at_the_origin_with_no_occupancy_were_not_observed(write):
    absent = [one.but(atoms=tuple((name, (0.0, 0.0, 0.0)) for name, _ in one.atoms), occupancy=0) for one in FIRST]
    content = write([*each(FIRST[:9], occupancy=1), *absent[9:12], *each(FIRST[12:], occupancy=0)])
    assert shown(content) == {"A": ONE[:9] + "xxx" + ONE[12:]}
    assert "occupancy 0 (12, from ARG 10 of chain A on)" in read_coordinates(content, "x").left_out[0]


def test_a_long_chain_id_may_move_the_later_columns():
    def long(members, name):
        return [line[:21] + name + line[22:] for line in as_pdb(members).decode().splitlines()]

    ligand = Residue("LIG", 1, (("C20", (9.0, 9.0, 9.0)),), record="HETATM")
    content = as_pdb(long(numbered(FIRST, 990), "AB1"), long(SECOND, "AB2"), long(ligand, "L1"))
    assert shown(content) == {"AB1": ONE, "AB2": TWO}
    read = read_coordinates(content, "x")
    assert read.chains[1].atom("CA").tolist() == [list(one.alpha_carbon) for one in SECOND]
    assert read.chains[0].numbers[-1] == 1019
    assert read_assembly(content, "x")[0].left_out == ["chain L1 (not protein)"]


def test_a_full_sequence_needs_no_table_of_entities():
    rows = [f"1 {at} {name}" for at, name in enumerate(map(three_letters, ONE), 1)]
    header = "loop_ _entity_poly_seq.entity_id _entity_poly_seq.num _entity_poly_seq.mon_id\n" + "\n".join(rows)
    header += "\nloop_ _struct_asym.id _struct_asym.entity_id C 1"
    assert shown(as_mmcif(each(FIRST[3:], segment="C"), header=header)) == {"A": ONE[:3].lower() + ONE[3:]}


def test_tables_that_point_at_atoms_do_no_harm():
    columns = ["id c1", "conn_type_id covale"] + [
        f"ptnr{side}_{tag}"
        for side in "12"
        for tag in ("label_asym_id A", "label_comp_id MET", "label_seq_id 1", "label_atom_id N")
    ]
    assert shown(as_mmcif(FIRST, header="\n".join(f"_struct_conn.{column}" for column in columns))) == {"A": ONE}


def test_a_chromophore_has_the_letters_that_the_entry_gives_it():
    later = [one.but(position=one.position - 2) for one in FIRST[13:]]
    header = f"_entity_poly.entity_id 1 _entity_poly.pdbx_seq_one_letter_code_can {ONE}"
    content = as_mmcif(FIRST[:10] + later, ONE[:11] + ONE[13:], header=header).replace(b"1 11 HIS", b"1 11 CRO")
    assert shown(content) == {"A": ONE[:10] + ONE[10:13].lower() + ONE[13:]}


def test_a_licence_notice_is_given():
    table = """loop_ _pdbx_data_usage.type _pdbx_data_usage.details _pdbx_data_usage.url
        license 'NON-COMMERCIAL USE ONLY' ? license 'MIT' example.org/by disclaimer 'No warranty.' ?"""
    content = b"# You agree to the terms of\n# use at example.org\n" + as_mmcif(FIRST, header=table)
    assert read_coordinates(content, "x").notices == (
        "You agree to the terms of use at example.org",
        "NON-COMMERCIAL USE ONLY",
        "License: MIT example.org/by",
    )
    remarks = [
        "REMARK   2 Made today.",
        "REMARK   2",
        "REMARK   2 This model is licensed",
        "REMARK   2 under CC BY-SA." + " And so on." * 7,
    ]
    assert read_coordinates(as_pdb(remarks, FIRST), "x").notices == (
        "This model is licensed under CC BY-SA." + " And so on." * 7,
    )
    assert read_coordinates(as_pdb(FIRST), "x").notices == ()


@pytest.mark.parametrize("start", ["REMARK ", "REMARK 1 ", "REMARK 999 "])
@pytest.mark.parametrize("notice", ["Licence: MIT", "Under CC-BY-NC 4.0", "Words. " * 12 + "See the terms of use."])
def test_a_notice_is_kept_whole_however_its_remark_is_laid_out(start, notice):
    assert read_coordinates(as_pdb([start + notice], FIRST), "x").notices == (notice,)


@pytest.mark.parametrize("name", ["A_1", "A-2", "lig_1"])
def test_a_long_chain_id_may_hold_any_character(name):
    lines = [line[:21] + name + line[22:] for line in as_pdb(FIRST).decode().splitlines() if line.startswith("ATOM")]
    assert shown("\n".join(lines).encode()) == {name: ONE}


TURN, SHIFT = [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]], [[1, 0, 0, 5], [0, 1, 0, 0], [0, 0, 1, 0]]


def with_assemblies(*rows):
    tags = [tag for row in "123" for tag in (*(f"matrix[{row}][{column}]" for column in "123"), f"vector[{row}]")]
    lines = ["loop_", *(f"_pdbx_struct_oper_list.{tag}" for tag in ["id", *tags])]
    lines += [" ".join(map(str, [name, *np.ravel(matrix)])) for name, matrix in ((1, TURN), (2, SHIFT))]
    lines += [
        "loop_",
        *(f"_pdbx_struct_assembly_gen.{tag}" for tag in ("assembly_id", "oper_expression", "asym_id_list")),
    ]
    return as_mmcif(each(FIRST, segment="C") + each(SECOND, segment="D"), header="\n".join([*lines, *rows]))


def test_assemblies_in_mmcif():
    content = with_assemblies("2 (1)(2) D,E", f"1 {'(1-2)' * 40} C")
    small, _ = read_assembly(content, "x")
    assert (small.id, small.label_ids) == ("2", {"B": "D"})
    x, y, z = SECOND[0].alpha_carbon
    assert small.chains[0].atom("CA")[0] == pytest.approx([-y, x + 5, z])  # shifted, and then turned
    with pytest.raises(InputError, match=f"assembly 1 has {2**40:,} protein chains"):
        read_assembly(content, "x", "1")
    damaged = with_assemblies("1 1-999999999999 C")
    assert len(chains_of(damaged)) == 2
    assert read_assembly(damaged, "x", "none")[0].label_ids == {"A": "C", "B": "D"}
    with pytest.raises(InputError, match="needs operator 3"):
        read_assembly(damaged, "x")


def test_assemblies_in_remark_350():
    lines = ["BIOMOLECULE: 1", "APPLY THE FOLLOWING TO CHAINS: A, Z,", "                   AND CHAINS: B"]
    for serial, matrix in enumerate((TURN, SHIFT), 1):
        lines += [f"  BIOMT{at}{serial:4}" + "".join(f"{x:10.6f}" for x in row) for at, row in enumerate(matrix, 1)]
    content = as_pdb([f"REMARK 350 {line}" for line in lines], FIRST, SECOND)
    assembly, header = read_assembly(content, "x")
    assert [chain.name for chain in assembly.chains] == ["A", "B", "A-2", "B-2"]
    assert header.assemblies()["1"][0].operators().tolist() == [TURN, SHIFT]
