import pytest

import sitegen
import specimens
from sitegen.categories.secondary.readers.names import NAMES
from sitegen.categories.secondary.readers.registry import FORMATS
from sitegen.common.errors import InputError, SitegenError
from specimens import CHAIN, Chain, read


def named(writer):
    return writer.__name__


@pytest.mark.parametrize("writer", specimens.PREDICTED, ids=named)
def test_a_prediction_is_recognised_by_content(writer):
    record = read(writer(CHAIN), role="predicted")[0]
    assert (record.id, record.sequence, record.states) == ("1abc", *CHAIN)
    assert record.reliability == ("7" * 18 if writer in specimens.WITH_RELIABILITY else "")


@pytest.mark.parametrize("writer", specimens.OBSERVED, ids=named)
def test_an_observation_is_recognised_by_content(writer):
    (record,) = read(writer(CHAIN), role="observed")
    assert record.id in ("1abc", "1abc_A")
    assert (record.sequence, record.states, list(record.breaks)) == (*CHAIN, [])


@pytest.mark.parametrize("writer", [*specimens.PREDICTED, *specimens.OBSERVED], ids=named)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text + "\n\n",
        lambda text: text.rstrip("\n"),
        lambda text: "\n".join(line.rstrip(" ") for line in text.split("\n")),
    ],
    ids=["windows", "empty lines", "no last newline", "trimmed lines"],
)
def test_resaving_changes_nothing(writer, resave):
    def content(text):
        return [(one.id, one.sequence, one.states, one.reliability, one.accessibility) for one in read(text)]

    assert content(resave(writer(CHAIN))) == content(writer(CHAIN))


@pytest.mark.parametrize(
    ("writer", "first"),
    [
        (specimens.prof, "42"),
        (specimens.netsurfp, "50"),
        (specimens.netsurfp_text, "50"),
        (specimens.spider3, "25"),
    ],
)
def test_accessibility_is_kept_in_percent(writer, first):
    assert read(writer(CHAIN))[0].accessibility[0] == first  # 47 or 94 Å² of methionine's 188


def test_two_state_accessibility_comes_with_its_threshold():
    (jnet,) = read(specimens.jnet(CHAIN))
    assert (jnet.burial, jnet.buried_below) == ("b" + "e" * 17, 25)
    (prof,) = read("No\tAA\tPHEL\tPbe\n1\tM\tL\tb\n2\tK\tH\te\n")
    assert (prof.burial, prof.buried_below) == ("be", 16)
    (accpro,) = read(">a\nee--e\n", "a.acc")
    assert (accpro.states, accpro.burial, accpro.buried_below) == ("", "eebbe", 25)


def test_reliability_is_rounded_before_the_floor():
    rows = "   1 M H   0.300  0.400  0.300\n   2 K H   0.100  0.800  0.100\n   3 K C   1.000  0.000  0.000\n"
    assert read(rows)[0].reliability == read(rows.replace("  ", " "))[0].reliability == "179"


def test_three_and_eight_states_are_both_kept():
    text = "#\tAA\tSS3\tSS8\tASA\tP(3-C)\tP(3-E)\tP(3-H)\n0\tM\tC\tG\t9\t60\t0\t40\n1\tK\tC\tT\t9\t90\t5\t5\n"
    assert [(one.states, one.reliability) for one in read(text)] == [("LL", "28"), ("GT", "")]
    table = "id,ss3,ss8\na,CC,GT\n"
    assert [one.states for one in read(table, role="predicted")] == ["LL", "GT"]
    assert [one.states for one in read(table, role="observed")] == ["GT"]


def _with_accessibility(heading, cells):
    return f"id,states,{heading}\na,{'H' * 60},{' '.join(cells.split() * 30)}\n"


@pytest.mark.parametrize(
    ("role", "heading", "cells"),
    [
        ("observed", "accessibility", "0.1 0.9"),
        ("observed", "asa", "10 95"),
        ("predicted", "asa", "0.1 0.9"),
        ("predicted", "accessibility", "10 220"),
        ("predicted", "accessibility", "0 9"),
        ("predicted", "rsa", "0 1"),
    ],
)
def test_accessibility_in_another_unit_is_refused(role, heading, cells):
    with pytest.raises(InputError, match=f"column {heading} runs up to {cells.split()[1]}"):
        read(_with_accessibility(heading, cells), role=role)


def test_a_columns_unit_holds_for_all_its_chains():
    assert read("id,ss,conf\na,H,0.5\na,H,1\nb,H,1\nb,H,0\n")[1].reliability == "90"
    buried_peptide = read(_with_accessibility("rsa", "10 90") + "b,HH,0.5 1.5\n", role="predicted")[1]
    assert list(buried_peptide.accessibility) == ["0.5", "1.5"]
    assert read(_with_accessibility("rsa", "0.1 0.9"), role="predicted")[0].accessibility[:2] == ("10", "90")


def test_accessibility_beside_observed_and_predicted_states_must_be_named():
    text = "id,dssp,predicted,rsa\na,HH,HE,0.1 0.9\n"
    assert not any(one.accessibility for one in read(text))
    assert [list(one.accessibility) for one in read(text, columns={"accessibility": "rsa"})] == [[], ["10", "90"]]


def test_dssp_keeps_breaks_chains_cysteines_and_state_p():
    text = specimens.dssp(Chain("MaK", "LPH"), Chain("aG", "EL"), ("B", Chain("GG", "TS")))
    first, second = read(text, "pdb1abc.ent.dssp")
    assert (first.id, first.sequence, first.states, first.breaks) == ("1abc_A", "MCKCG", "LPHEL", [3])
    assert first.accessibility == ["1", "2", "3", "5", "6"]
    assert (second.id, second.states, second.breaks) == ("1abc_B", "TS", [])
    assert read(specimens.dssp((" ", CHAIN)), "1abc.dssp")[0].id == "1abc"
    assert read(specimens.dssp(CHAIN), "1abcA.dssp")[0].id == "1abcA"


def test_dssp_3_names_long_chain_ids_in_its_last_columns():
    lines = specimens.dssp((">", Chain("MK", "LH")), (">", Chain("GG", "LL"))).splitlines()
    endings = ["", "", " CHAIN AUTHCHAIN", "  C  AA", "  C  AA", "", "  D  AB", "  D  AB"]
    text = "\n".join(line.ljust(150) + ending for line, ending in zip(lines, endings, strict=True))
    assert [record.id for record in read(text)] == ["1abc_AA", "1abc_AB"]


def test_stride_breaks_where_an_angle_is_undefined_not_where_numbers_jump():
    lines = specimens.stride(CHAIN).splitlines()
    lines[4] = lines[4].replace("-60.00", "360.00")
    lines[18] = lines[18].replace("A   18", "A   99")
    assert read("\n".join(lines))[0].breaks == [3]


def test_mmcif_breaks_where_residues_are_missing():
    lines = [line for line in specimens.mmcif_ranges(CHAIN).splitlines() if " GLU X 10 " not in line]
    (record,) = read("\n".join(lines))
    assert (len(record.sequence), record.breaks) == (17, [9])


def test_mmcif_gives_its_first_model_only():
    longer = "".join(f"{atom} ALA X 19 0 0 0 A 2\n" for atom in ("N", "CA", "C", "O"))
    assert read(specimens.mmcif_ranges(CHAIN) + longer)[0].sequence == CHAIN.sequence


def test_mmcif_without_its_coordinates_has_no_authors_chains():
    with pytest.raises(InputError, match="no coordinates"):
        read(specimens.mmcif_summary(CHAIN).partition("loop_\n_atom_site")[0])


def test_rcsb_disorder_marks_what_was_not_observed():
    text = ">1ABC:A:sequence\nMKVLA\n>1ABC:A:secstr\n  HH\n>1ABC:A:disorder\nX---X\n"
    assert read(text)[0].states == "?LHH?"


def test_prof_offers_only_a_real_observation():
    assert [record.role for record in read(specimens.prof(CHAIN))] == ["predicted"]
    assert read("No\tAA\tOHEL\tPHEL\n1\tM\tE\tL\n2\t!\tL\tL\n3\ta\tL\tH\n", role="observed")[0].breaks == [1]


def test_casp_takes_the_first_model_of_each_target():
    text = specimens.casp(CHAIN) + "MODEL 2\nM H 1.0\nEND\nPFRMAT SS\nTARGET T2\nMODEL 1\nM E 1.00\nEND\n"
    assert [(one.id, one.states) for one in read(text)] == [("1abc", CHAIN.states), ("T2", "E")]


def test_one_file_may_hold_several_predictions():
    assert [one.id for one in read(specimens.ss2(CHAIN) * 2)] == ["1abc", "1abc#2"]
    assert [one.id for one in read(f">x\n{specimens.horiz(CHAIN)}>y\n{specimens.horiz(CHAIN)}")] == ["x", "y"]
    assert [(one.method, one.reliability[:1]) for one in read(specimens.concise(CHAIN), role="predicted")] == [
        ("PHD", "7"),
        ("DSC", ""),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">a\nCCHH\nHHEE\n", [("", "LLHHHHEE")]),
        (">a\nMKVD\nAW\nCCHH\nEE\n", [("MKVDAW", "LLHHEE")]),
        (">a\nMKVD\nCCHH\nAW\nEE\n", [("MKVDAW", "LLHHEE")]),
        (">a\nMKVDAW\n HH  E\n", [("MKVDAW", "LHHLLE")]),
        (">a\nmkvdaw \ncchhee \n", [("MKVDAW", "LLHHEE")]),
        (">a\nMKVDAW\nCCHHEE\n>b\nGSHS\nCCCC\n", [("MKVDAW", "LLHHEE"), ("GSHS", "LLLL")]),
        (">a\nMKVDAW\n>a\nCCHHEE\n", [("MKVDAW", ""), ("", "LLHHEE")]),
        (">a\nMKVDAWRN*\n>b\nGSHS\n", [("MKVDAWRN", ""), ("GSHS", "")]),
        ("name\nMKVDAW\nCCHHEE\n", [("MKVDAW", "LLHHEE")]),
        ("CCHHEE\n", [("", "LLHHEE")]),
    ],
)
def test_fasta_layouts(text, expected):
    assert [(record.sequence, record.states) for record in read(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "chain\tsequence\tstates\tpredicted\n1abc_A\tMKV\tLHE\t2001-02-03\n",
        "Our run, 3 May\n\nPDB_ID;Chain;Seq;SST3\n1abc;A;MKV;CHE\n;;;\n",
        ',"id","input","expected","predicted"\n0,"1abc_A","MKV","LLL","LHE"\n',
        "id sequence ss\n1abc_A   MKV  -HE\n",
        "id;pos;residue;state;p_h;p_e;p_c\n1abc_A;1;MET;C;0,1;0,1;0,8\n1abc_A;2;LYS;H;1;0;0\n1abc_A;3;VAL;E;0;1;0\n",
    ],
)
def test_tables_as_people_save_them(text):
    (record,) = read(text, role="predicted")
    assert (record.id, record.sequence, record.states) == ("1abc_A", "MKV", "LHE")


def test_columns_can_be_named():
    text = "Code,Residues,Truth,Mine\n1e10,MKV,HHH,LHE\n"
    columns = {"id": "code", "sequence": "Residues", "observed": "Truth", "predicted": "Mine"}
    assert [(one.role, one.id, one.sequence, one.states) for one in read(text, columns=columns)] == [
        ("observed", "1e10", "MKV", "HHH"),
        ("predicted", "1e10", "MKV", "LHE"),
    ]
    with pytest.raises(InputError, match="no column called 'Typo'"):
        read("id,states\na,HH\n", role="predicted", columns={"predicted": "Typo"})


@pytest.mark.parametrize("headings", ["ss,ss_net", "label,q3"])
def test_of_two_columns_of_states_none_is_guessed(headings):
    text = f"id,{headings}\na,HHHH,HHEE\n"
    with pytest.raises(InputError, match="do not say which"):
        read(text, role="predicted")
    assert read(text, role="predicted", columns={"predicted": headings.split(",")[1]})[0].states == "HHEE"


def test_a_snapshots_own_tables_are_read():
    (chain,) = read("chain\tsequence\tdssp\tstates\tsets\na\tMKV\tHIT\tHLL\tA\n", "chains.tsv")
    assert (chain.role, chain.states, chain.cells) == ("observed", "HIT", {"states": "HLL", "sets": "A"})
    records = read("chain\tstates\tstates8\na\tHLL\tHIT\nb\t\tHHH\n", role="predicted")
    assert [(one.states, one.in_eight) for one in records] == [("HLL", False), ("HIT", True), ("HHH", True)]
    (alone,) = read("chain\taccessibility\tpredicted\na\t10 90\t2001-02-03\n", role="predicted")
    assert (alone.states, alone.accessibility[:]) == ("", ("10", "90"))


def test_a_table_keeps_breaks_and_facts():
    assert read("pos,aa,dssp\n1,M,H\n2,K,H\n7,V,E\n")[0].breaks == [2]
    records = read("chain,sequence,dssp,breaks,released\na,MKV,HHE,2,3.4.2001\nb,MKV,HH?,,\n")
    assert [(one.breaks, one.cells) for one in records] == [([2], {"released": "2001-04-03"}), ([], {})]


def _without_line(text, number):
    lines = text.splitlines(keepends=True)
    return "".join(lines[: number - 1] + lines[number:])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\x01\0\0", "binary"),
        ("Not found", "not secondary structure in any format"),
        (specimens.ss2(CHAIN)[:-12], "line 20: the row .* is truncated"),
        (_without_line(specimens.ss2(CHAIN), 5), "line 5: residue '4' stands where residue 3"),
        (specimens.ss2(CHAIN).replace("0.800", "8.000"), "line 3: the outputs"),
        (_without_line(specimens.porter(CHAIN), 5), "line 5: .* where residue 4 belongs"),
        (specimens.porter(CHAIN)[:-8], "line 19: the column coil has ''"),
        (_without_line(specimens.dssp(CHAIN), 21), "truncated: it has 17 of its 18"),
        (specimens.dssp(CHAIN)[:-120], "line 21: the row is truncated"),
        (specimens.dssp(), "no residues"),
        (specimens.dssp(CHAIN)[:100], "truncated"),
        (_without_line(specimens.prof(CHAIN), 23), "truncated: it has 17 of its 18"),
        (specimens.horiz(CHAIN).rpartition("  AA")[0], "truncated"),
        (specimens.casp(CHAIN)[:-4], "no END"),
        (specimens.stride_summary(CHAIN).replace("STR  ", "REM  "), "line .*do not come in pairs"),
        (specimens.stride_summary(CHAIN).replace("SEQ  ", "REM  "), "line .*do not come in pairs"),
        (specimens.garnier(CHAIN)[:-30], "0 states for 18"),
        (specimens.mmcif_summary(CHAIN)[:-9], "truncated"),
        (specimens.concise(CHAIN)[:-3], "'dsc' has 16 residues but its sequence has 18"),
        (specimens.fasta(CHAIN)[:-3], "16 states but 18 residues"),
        ("No\tAA\tPHL\tRI_S\n1\tA\tL\t9\n", "membrane helices"),
        ("#DeepConCNF_ACC: solvent accessibility\n\n   1 M E   0.000 0.100 0.900\n", "accessibility"),
        ("Pos\tAA\tA\tB\tC\n0\tM\t1\t0\t0\n", "alphabet"),
        ("id,states\n<<<<<<< HEAD\n1,HH\n", "line 2: .*git conflict"),
        ("id,states\n1,HHNoSeqNoSeq\n", "line 2: chain 1 is padded with NoSeq from position 3"),
        ("id,states\n1,HHHH\n2,HHZH\n", "line 3: chain 2 has the unknown letter 'Z' at position 3"),
        (">a\nCCHHHH--CC\n", "both 'C' and, at position 7, '-'"),
        ("id,ss,conf\na,H,0.5\na,H,1.5\n", "line 3: .*'1.5' where a number from 0 to 1"),
        ("HEADER    X\nATOM      1  N\n", "coordinates"),
        (">a\n" + "H" * 100_001, "100,001 residues"),
        (">a\n" + "H" * 2_000_001, "line 2: the line is longer"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=f"^1abc.txt.*{message}"):
        read(text)


def test_the_wrong_kind_of_file_is_refused():
    with pytest.raises(InputError, match="holds a prediction"):
        read(specimens.ss2(CHAIN), role="observed")
    with pytest.raises(InputError, match="holds an observed structure"):
        read(specimens.dssp(CHAIN), role="predicted")


@pytest.mark.parametrize("hit", ["MKVLAWGIDEYRNQFTPS", "MKvvVLAW--DEYRNQFTPS"])
def test_an_a3m_is_called_an_alignment(tmp_path, hit):
    files = {"1abc.dssp": specimens.dssp(CHAIN), "1abc.a3m": f">query\n{CHAIN.sequence}\n>hit\n{hit}\n"}
    specimens.write_files(tmp_path, files)
    with pytest.raises(InputError, match="this is a sequence alignment"):
        sitegen.score_files(tmp_path / "1abc.dssp", tmp_path / "1abc.a3m")


def test_the_command_knows_the_names_of_all_formats():
    assert sorted({name for one in FORMATS for name in one.names.split()}) == NAMES


def test_a_named_format_overrides():
    assert read(specimens.horiz(CHAIN), format="PSIPRED")[0].states == CHAIN.states
    with pytest.raises(InputError, match="not DSSP's"):
        read(specimens.ss2(CHAIN), format="dssp")
    with pytest.raises(SitegenError, match="Use one of"):
        read(specimens.ss2(CHAIN), format="word")
