"""Files that invite a wrong number: each gives the true one, or a refusal that names the cause."""

import random

import pytest

import sitegen
import specimens
from sitegen.common.errors import InputError
from sitegen.importing.options import Choices
from specimens import random_chain, read, write_files

CHAINS = {f"c{n}": random_chain(n, 60 + n) for n in range(6)}
GUESSES = {name: chain.states[2:] + "LL" for name, chain in CHAINS.items()}
TRUE_Q3 = [
    100 * sum(map(str.__eq__, chain.states, GUESSES[name])) / len(chain.states) for name, chain in CHAINS.items()
]


def fasta(states):
    return "".join(f">{name}\n{CHAINS[name].sequence}\n{text}\n" for name, text in states.items())


OBSERVED = fasta({name: chain.states for name, chain in CHAINS.items()})


def scored(folder, observed, predicted, **options):
    write_files(folder, {"observed.txt": observed, "mine.txt": predicted})
    return sitegen.score_files(folder / "observed.txt", folder / "mine.txt", **options).per_chain


@pytest.mark.parametrize("header", ["id,label,output", "id,dssp,states,model", "id,ss,net"])
@pytest.mark.parametrize(
    "flaw",
    [
        lambda row, text: text,
        lambda row, text: "" if row == 0 else text,
        lambda row, text: "failed" if row < 5 else text,
        lambda row, text: text.lower(),
        lambda row, text: text[:-1],
        lambda row, text: text + "NoSeq" * 40,
        lambda row, text: "X" + text[1:],
        lambda row, text: " ".join(text),
        lambda row, text: f'"{list(text)}"',
        lambda row, text: " ".join(str("HEL".index(state)) for state in text),
    ],
)
def test_a_flaw_in_a_column_never_makes_the_truth_the_prediction(header, flaw):
    truths = header.count(",") - 1
    rows = (
        ",".join([name, *[CHAINS[name].states] * truths, flaw(row, GUESSES[name])]) for row, name in enumerate(CHAINS)
    )
    with pytest.raises(InputError, match="do not say which"):
        read("\n".join([header, *rows]), role="predicted")


@pytest.mark.parametrize("cell", ["", "1HHH", "0 1 2 2"])
def test_a_faulty_column_called_predicted_is_not_taken_for_dates(cell):
    with pytest.raises(InputError):
        read(f"id,states,predicted\na,HHHH,{cell}\n", role="predicted")


def test_headings_that_say_predicted_are_understood():
    text = "id,ss3,ss8,ss3_pred,ss8_pred\na,HHCC,HGTS,HCCC,HTTS\n"
    assert [one.states for one in read(text, role="predicted")] == ["HLLL", "HTTS"]
    assert [one.states for one in read(text, role="observed")] == ["HGTS"]
    with pytest.raises(InputError, match="do not say which"):
        read("id,pred_a,pred_b\na,HHCC,HCCC\n", role="predicted")


def test_s_for_strand(tmp_path):
    with_s = fasta({name: text.replace("E", "S").replace("L", "C") for name, text in GUESSES.items()})
    scores = scored(tmp_path, OBSERVED, with_s)
    assert scores.q3.tolist() == pytest.approx(TRUE_Q3)
    assert (
        scored(tmp_path, OBSERVED.replace("E", "S"), fasta(GUESSES).replace("E", "S")).q3.tolist() == scores.q3.tolist()
    )


def test_a_few_s_may_be_either(tmp_path):
    pair = ">a\nCHHHCEEEC\n", ">a\nCHHHCSSSC\n"
    with pytest.raises(InputError, match="S may be strand or bend"):
        scored(tmp_path, *pair)
    assert scored(tmp_path, *pair, states="HSC").q3[0] == 100
    assert scored(tmp_path, *pair, states="HGIEBTSC").q3[0] == pytest.approx(600 / 9)


def by_residue(heading, order):
    rows = [(name, at, state) for name, text in GUESSES.items() for at, state in enumerate(text, 1)]
    return f"id,{heading},ss\n" + "".join(f"{name},{at},{state}\n" for name, at, state in order(rows))


ORDERS = [
    lambda rows: sorted(rows, key=lambda row: (row[0], row[2])),
    lambda rows: sorted(rows, key=lambda row: row[2]),
    lambda rows: sorted(rows, key=lambda row: (row[0], str(row[1]))),
    lambda rows: random.Random(0).sample(rows, len(rows)),
]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("heading", ["resi", "Residue No.", "pos", "Residue", "res_id", "Index"])
def test_sorted_rows_are_put_back_in_order(heading, order):
    assert {one.id: one.states for one in read(by_residue(heading, order))} == GUESSES


@pytest.mark.parametrize("order", ORDERS)
def test_numbers_under_any_heading_show_that_rows_were_sorted(order):
    with pytest.raises(InputError, match="column stelle seems to number the residues"):
        read(by_residue("Stelle", order))
    assert {one.id: one.states for one in read(by_residue("Stelle", order), columns={"position": "Stelle"})} == GUESSES


@pytest.mark.parametrize("label", ["A:{}", "Met{}", "ALA {}", "1abc_A_{}"])
def test_a_number_may_follow_a_label(label):
    def labelled(rows):
        return [(name, label.format(at), state) for name, at, state in ORDERS[0](rows)]

    with pytest.raises(InputError, match="column site seems to number the residues"):
        read(by_residue("site", labelled))
    assert {one.id: one.states for one in read(by_residue("resi", labelled))} == GUESSES


def test_a_column_with_no_heading_is_not_passed_over():
    with pytest.raises(InputError, match=r"column \(unheaded_2\) seems to number the residues"):
        read(by_residue("", ORDERS[0]))
    with pytest.raises(InputError, match=r"\(unheaded_3\)"):
        read("id,label,\n" + "".join(f"{name},{CHAINS[name].states},{text}\n" for name, text in GUESSES.items()))
    assert [one.states for one in read("id,,ss,,\na,,HHHEE,,\n")] == ["HHHEE"]


def test_rows_whose_order_is_unsure_are_refused():
    for text, message in [
        ("id,ss\na,H\nb,H\na,E\n", "not together"),
        ("pos,ss\n1,H\n2,H\n1,E\n", "'1' twice"),
        ("pos,ss\n1,H\n1001,H\n2,E\n", "not in that order"),
        (",ss\n" + "".join(f"{at},H\n" for at in (3, 0, 1, 2, 4, 5, 6, 7)), "not in that order"),
    ]:
        with pytest.raises(InputError, match=message):
            read(text)


@pytest.mark.parametrize("heading", ["resolved", "is_resolved", "valid", "masks", "disordered", "keep"])
@pytest.mark.parametrize(
    "mask", ["0011111", "--+++++", "FFTTTTT", '"[False, False, True, True, True, True, True]"', "0.0 0.0 1 1 1 1 1.0"]
)
def test_a_mask_is_known_by_its_content(tmp_path, heading, mask):
    pair = f"id,dssp,{heading}\na,CCHHHHC,{mask}\n", ">a\nCCHHHEE\n"
    with pytest.raises(InputError, match=f"(?s)column {heading} seems to mark.*--mask-out {heading}"):
        scored(tmp_path, *pair)
    assert scored(tmp_path, *pair, mask=heading)[["residues", "q3"]].values.tolist() == [[5, 60]]


@pytest.mark.parametrize(
    ("observed", "name"),
    [
        (">a MASK=0011111\nCCHHHHC\n", "mask"),
        (">a\nMKVDAWR\nCCHHHHC\n0011111\n", "mask"),
        ("id,dssp,seen\n" + "".join(f"a,{state},{at > 1}\n" for at, state in enumerate("CCHHHHC")), "seen"),
    ],
)
def test_masks_in_other_layouts(tmp_path, observed, name):
    pair = observed, ">a\nCCHHHEE\n"
    with pytest.raises(InputError, match="seems to mark"):
        scored(tmp_path, *pair)
    found = [scored(tmp_path, *pair, **option).residues[0] for option in ({"mask": name}, {"mask_out": name})]
    assert [*found, scored(tmp_path, *pair, no_mask=True).residues[0]] == [5, 2, 7]


@pytest.mark.parametrize("sequence", ["", "MKVDAWR\n"])
def test_a_row_of_signs_below_the_states_is_refused(tmp_path, sequence):
    with pytest.raises(InputError, match="line 1"):
        scored(tmp_path, f">a\n{sequence}CCHHHHC\n--+++++\n", ">a\nCCHHHEE\n")


@pytest.mark.parametrize(("first", "rest"), [("missing", "seen"), ("-1", "1"), ("absent", "")])
def test_a_mask_in_words_of_its_own(tmp_path, first, rest):
    words, predicted = [first] * 5 + [rest] * 25, f">a\n{'H' * 30}\n"
    tables = ["id,dssp,status\n" + "".join(f"a,H,{word}\n" for word in words)]
    if rest:
        tables.append(f"id,dssp,status\na,{'H' * 30},{' '.join(words)}\n")
    for observed in tables:
        with pytest.raises(InputError, match="column status seems to mark"):
            scored(tmp_path, observed, predicted)
        with pytest.raises(InputError, match="one 1 or 0 for each residue"):
            scored(tmp_path, observed, predicted, mask="status")
        assert scored(tmp_path, observed, predicted, no_mask=True).residues[0] == 30


def test_a_mask_with_an_empty_cell_is_not_passed_over(tmp_path):
    with pytest.raises(InputError, match="column seen seems to mark"):
        scored(tmp_path, "id,dssp,seen\na,H,0\na,H,\na,H,1\n", ">a\nHHH\n")


def test_two_words_for_burial_or_for_whole_chains_are_no_mask(tmp_path):
    rows = (f"{name},H,{word},{name}-ray\n" for name in "xy" for word in ["buried", "exposed"] * 15)
    table = scored(tmp_path, "id,dssp,place,source\n" + "".join(rows), f">x\n{'H' * 30}\n>y\n{'H' * 30}\n")
    assert table.residues.tolist() == [30, 30]


@pytest.mark.parametrize(
    ("mask", "options", "message"),
    [
        ("001111", {"mask": "keep"}, "not true or false for each of its 7"),
        ("0011121", {"mask": "keep"}, "not true or false"),
        ("0011111", {"mask": "kept"}, "no mask called 'kept'"),
        ("0011111", {"mask": "keep", "mask_out": "keep"}, "both"),
        ("0011111", {"mask": "keep", "test_set": "test"}, "no split called 'test'"),
    ],
)
def test_faulty_masks(tmp_path, mask, options, message):
    with pytest.raises(sitegen.SitegenError, match=message):
        scored(tmp_path, f"id,dssp,keep\na,CCHHHHC,{mask}\n", ">a\nCCHHHEE\n", **options)


def test_rcsb_states_need_their_disorder():
    text = ">1ABC:A:sequence\nMKVLA\n>1ABC:A:secstr\n  HH\n"
    with pytest.raises(InputError, match="ss_dis"):
        read(text)
    assert read(text, choices=Choices(no_mask=True))[0].states == "LLHHL"


@pytest.mark.parametrize(
    ("text", "states"),
    [
        (">a\nMKVDAWRN\nLHH  HHL\n", "LHH??HHL"),
        (">a\nMKVDAWRN\n  LHHHHL\n", "??LHHHHL"),
        (">a\nLHH  HHL\n", "LHH??HHL"),
        ("id,seq,dssp\na,MKVDAWRN,LHH  HH \n", "LHH??HH?"),
        ("id,seq,dssp\na,M K V D,H H E E\n", "HHEE"),
        ("id,dssp\na,H H E E\n", "HHEE"),
        ("id,dssp\na,CHH HHC CE\n", "LHHHHLLE"),
        (">a\nMKVDAW*\nCCHHEE\n", "LLHHEE"),
        (">a\nMKVDAW*\nCCHHEEC\n", "LLHHEE"),
        ("id,seq,ss\na,MKVDAW*,CCHHEE\n", "LLHHEE"),
    ],
)
def test_blanks_and_stops(text, states):
    (record,) = read(text)
    assert record.states == states
    assert len(record.sequence) in (0, len(states))


def test_gmx_dssp_gives_its_first_frame_with_its_breaks():
    (record,) = read("~HHHP=~EES\n~HHTT=~EE~\n", "1abc_A.dat")
    assert (record.id, record.states, record.breaks) == ("1abc_A", "LHHHPLEES", [5])


def test_pydssp():
    records = read("-HHH- pdbs/1abc_A.pdb\n--EE my files/x.pdb\n")
    assert [(one.id, one.states) for one in records] == [("1abc_A", "LHHHL"), ("x", "LLEE")]


@pytest.mark.parametrize("ending", ["", ".txt"])
def test_a_raptorx_property_folder(tmp_path, ending):
    chain, length = CHAINS["c0"], len(CHAINS["c0"].states)
    brief = {"ss3": chain.states, "ss8": chain.states, "acc": "BME" * 20, "diso": "." * length, "tm2": "H" * length}
    files = {f"c0.{kind}_simp": f">c0\n{chain.sequence}\n{text}\n" for kind, text in brief.items()}
    files |= {"c0.tm8_simp": files["c0.tm2_simp"], "c0.tm2": specimens.ss2(chain._replace(states="H" * length))}
    files |= {"c0.ss3": specimens.ss2(chain), "c0.ss8": specimens.raptorx8(chain), "c0.seq": f">c0\n{chain.sequence}\n"}
    files |= {"c0.acc": "#DeepConCNF_ACC: solvent accessibility\n", "c0.all": ">c0\nall of it", "0README": "Files"}
    folder = write_files(tmp_path / "raptorx", {name + ending: text for name, text in files.items()})
    write_files(tmp_path, {"observed.fa": OBSERVED})
    scores = sitegen.score_files(tmp_path / "observed.fa", folder)
    assert scores.per_chain.q3.tolist() == [100]
    assert any("Passed over" in note for note in scores.report.notes)


@pytest.mark.parametrize("heading", ["1abc lysozyme, chain A", '1abc the "T4" one', "1abc a, b, c"])
def test_netsurfp_ids_may_hold_commas(heading):
    record = read(specimens.netsurfp(specimens.CHAIN).replace("1abc some protein", heading))[0]
    assert (record.id, record.states) == ("1abc", specimens.CHAIN.states)


@pytest.mark.parametrize(
    "title",
    ["Structure prediction by method X", "Structure prediction", "Protein, state\nBy name and label", "Prediction"],
)
@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_a_title_may_hold_the_words_of_headings(title, separator):
    (record,) = read(title + "\n\nid seq ss note\na MKV CHE fine\n".replace(" ", separator))
    assert (record.id, record.states) == ("a", "LHE")


def test_s4preds_conf_row_is_no_reliability():
    assert read(specimens.horiz(specimens.CHAIN).replace("PSIPRED V4.0", "S4PRED V1.2.4"))[0].reliability == ""


def test_accpro20s_classes_count_at_their_middle():
    assert read(">a\n0 15 95\n", "a.acc20")[0].accessibility[:] == ("2.5", "17.5", "97.5")


def test_of_rsa_and_asa_the_area_is_taken():
    assert read("id,seq,ss,rsa,asa\na,AG,HH,0.41 0.2,53 21\n", role="predicted")[0].accessibility[:] == ("50", "25")


TRUTH, GUESS = CHAINS["c0"].states, GUESSES["c0"]
SCORES = [[float(state == one) for one in "HEL"] for state in GUESS]


@pytest.mark.parametrize(
    "text",
    [
        f'id,label,output\na,{TRUTH},"{SCORES}"\n',
        f'{{"id": "a", "label": "{TRUTH}", "y": {SCORES}}}',
        f">a TARGET={TRUTH} NET={GUESS}\n{CHAINS['c0'].sequence}\n",
        "label,p_h,p_e,p_c\n"
        + "".join(f"{state},{h},{e},{c}\n" for state, (h, e, c) in zip(TRUTH, SCORES, strict=True)),
    ],
    ids=["cell", "json", "heading", "columns"],
)
def test_labels_beside_a_methods_outputs_are_not_its_prediction(text):
    with pytest.raises(InputError, match=r"not say which|may be the observation"):
        read(text, role="predicted")


def test_a_heading_may_hold_both_the_target_and_the_prediction():
    text = ">a TARGET=HHHC PRED=HCCC\nMKVD\n"
    assert [read(text, role=role)[0].states for role in ("observed", "predicted")] == ["HHHL", "HLLL"]


def test_rows_that_were_counted_after_sorting_are_not_trusted():
    header, *rows = by_residue("resi", ORDERS[0]).splitlines()
    text = f"No,{header}\n" + "".join(f"{at},{row}\n" for at, row in enumerate(rows))
    with pytest.raises(InputError, match="column resi seems to number"):
        read(text)
    assert {one.id: one.states for one in read(text, columns={"position": "resi"})} == GUESSES
