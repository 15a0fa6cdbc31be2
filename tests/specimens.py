"""Simulated chains, written out in each program's layout."""

import random
from typing import NamedTuple

from sitegen.categories.secondary.readers.reader import StatesReader
from sitegen.categories.secondary.readers.registry import read_file
from sitegen.common.sequences import ONE_LETTER
from sitegen.importing.matching import Matcher
from sitegen.importing.options import Options
from sitegen.importing.readers import Destination
from sitegen.snapshot.editor import Editor

THREE_LETTERS = {one: three for three, one in ONE_LETTER.items()}


class Chain(NamedTuple):
    sequence: str
    states: str  # H, E and L


CHAIN = Chain("MKVLAWGIDEYRNQFTPS", "LLHHHHHHLLEEEELLLL")


def random_chain(seed, length=60):
    draw = random.Random(seed)
    states = "".join(draw.choice("HEL") * draw.randint(2, 9) for _ in range(length // 2))
    return Chain("".join(draw.choices(list(THREE_LETTERS), k=length)), states[:length])


def read(text, file="1abc.txt", **options):
    return read_file(file, text.encode(), Options(**options))


def _rows(chain, order, high="0.800", low="0.100", loop="C", first=1):
    """Number, residue, state, then outputs in the given order of states; their reliability is 7."""
    for number, (residue, state) in enumerate(zip(*chain, strict=True), first):
        yield number, residue, state.replace("L", loop), *(high if state == one else low for one in order)


def _lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def ss2(chain, header="# PSIPRED VFORMAT (PSIPRED V4.0)\n\n"):
    return header + _lines("{:4} {} {}   {}  {}  {}", _rows(chain, "LHE"))


def raptorx8(chain):
    header = "#DeepConCNF_SS8: eight-class secondary structure prediction results\n#order H G I E B T S L\n\n"
    return header + _lines("{:4} {} {}   {} 0.000 0.000 {} 0.000 0.000 0.000 {} ", _rows(chain, "HEL", loop="L"))


def horiz(chain, width=10):
    starts = range(0, len(chain.states), width)
    blocks = [(chain.sequence[at : at + width], chain.states[at : at + width].replace("L", "C")) for at in starts]
    rows = (f"Conf: {'7' * len(states)}\nPred: {states}\n  AA: {residues}\n      10\n\n" for residues, states in blocks)
    return "# PSIPRED HFORMAT (PSIPRED V4.0)\n\n" + "".join(rows)


def prof(chain):
    header = f"# Perl-RDB\n# VALUE    PROT_NRES : {len(chain.states)}\n# VALUE    PROT_NALI : 12\n"
    rows = _lines("{}\t{}\tL\t{}\t7\t42\te", _rows(chain, "", loop="L"))
    return header + "No\tAA\tOHEL\tPHEL\tRI_S\tPREL\tPbe\n4N\t1\t1\t1\t1N\t3N\t1\n" + rows


def porter(chain):
    return "#\tAA\tSS\tHelix\tSheet\tCoil\n" + _lines("{}\t{}\t{}\t{}\t{}\t{}", _rows(chain, "HEL"))


def spider3(chain):
    return "# SEQ SS ASA Phi P(C) P(H) P(E)\n" + _lines("{:<3} {} {}  47.0 -60.0 {} {} {}", _rows(chain, "LHE"))


def spot1d(chain):
    rows = _lines("{0}\t{1}\t{2}\t{2}\t47.0\t{3}\t{4}\t{5}", _rows(chain, "LEH", "80.00", "10.00", first=0))
    return "#\tAA\tSS3\tSS8\tASA \tP(3-C)\tP(3-E)\tP(3-H)\t\n" + rows


def spot1d_lm(chain):
    rows = _lines("{0},{1},{2},{2},47.0,{3},{4},{5}", _rows(chain, "LEH", "1.1", "-1.1", first=0))
    return ",AA,SS3,SS8,ASA,P3C,P3E,P3H\n" + rows


def netsurfp(chain):
    rows = _lines(">1abc some protein,{1},{0},0.425,94,{2},{3},{4},{5},{2}", _rows(chain, "HEL"))
    return "id, seq, n, rsa, asa, q3, p[q3_H], p[q3_E], p[q3_C], q8\n" + rows


def netsurfp_text(chain):
    return "# Column 1: Class\n" + _lines("E {1}  1abc  {0}  0.425  94.0 -0.3  {3} {4} {5}", _rows(chain, "HEL"))


def sam(chain):
    rows = _lines("{0:8}\t{1}\t{3}\t{4}\t{5}", _rows(chain, "EHL", first=0))
    return "# TARGET 1\nPos\tAA\tE\tH\tL\n10N\t1S\t5N\t5N\t5N\n" + rows


def casp(chain):
    model = _lines("{1} {2} 0.75", _rows(chain, ""))
    return f"PFRMAT SS\nTARGET 1abc\nAUTHOR 0000\nMETHOD none\nMODEL 1\n{model}END\n"


def evalsec(chain):
    return "# COLUMN format\nNAME AA PSEC OSEC RI_SEC\n" + _lines("1abc {1} {2} L 7", _rows(chain, "", loop="L"))


def jnet(chain):
    length = len(chain.states)
    rows = {"jnetpred": chain.states.replace("L", "-"), "JNETCONF": "7" * length, "JNETSOL25": "B".ljust(length, "-")}
    rows |= {"JNETHMM": "-" * length, "align1;QUERY": chain.sequence}
    return "".join(f"\n{name}:{','.join(row)}," for name, row in rows.items())


def fasta(chain, name="1abc"):
    return f">{name} some protein\n{chain.sequence}\n{chain.states.replace('L', 'C')}\n"


def s4pred_fas(chain):
    return fasta(chain) + "\n".join(map(" ".join, list(zip(*_rows(chain, "LHE"), strict=True))[3:]))


def garnier(chain):
    head = f"# Program: garnier\n# Sequence: 1abc     from: 1   to: {len(chain.states)}\n\n      {chain.sequence}\n"
    marks = {"helix": "H  ", "sheet": " E ", "turns": "   ", " coil": "  C"}
    return head + "".join(f"{name} {chain.states.translate(str.maketrans('HEL', to))}\n" for name, to in marks.items())


def chain_table(chain):
    return f"id,sequence,prediction,confidence\n1abc,{chain.sequence},{chain.states},{'7' * len(chain.states)}\n"


def residue_table(chain):
    return "Name\tPos\tAA\tSS\tp_H\tp_E\tp_C\n" + _lines("1abc\t{}\t{}\t{}\t{}\t{}\t{}", _rows(chain, "HEL"))


def dssp(*pieces):
    """Each piece is a Chain, which then is chain A, or a letter and a Chain. Between pieces lies a break."""
    pieces = [("A", piece) if isinstance(piece, Chain) else piece for piece in pieces]
    rest = "      0, 0.0     2,-0.5     0, 0.0     3,-0.5   0.000 360.0 360.0 -60.0 118.9   53.1   -3.5   25.2"
    rows = []
    for index, (letter, chain) in enumerate(pieces):
        if index:
            mark = "! " if pieces[index - 1][0] == letter else "!*"
            rows.append(f"{len(rows) + 1:5}        {mark}             0   0    0{rest}")
        for residue, state in zip(chain.sequence, chain.states.replace("L", " "), strict=True):
            number = len(rows) + 1
            rows.append(f"{number:5}{number:5} {letter} {residue}  {state}           0   0 {number % 200:4}{rest}")
    total = sum(len(chain.states) for _, chain in pieces)
    header = [
        "==== Secondary Structure Definition by the program DSSP, NKI version 4.0 ====",
        f"{total:5}  1  0  0  0 TOTAL NUMBER OF RESIDUES, NUMBER OF CHAINS",
        "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC     N-H-->O    O-->H-N    N-H-->O    O-->H-N    TCO  KAPPA ALPHA",
    ]
    return "\n".join([*header, *rows, ""])


def stride(chain):
    rows = ((THREE_LETTERS[residue], number, state) for number, residue, state in _rows(chain, ""))
    return "REM  Detailed\n" + _lines("ASG  {0} A {1:4} {1:4}    {2}          Coil    -60.00    157.13      95.4", rows)


def stride_summary(chain):
    states = chain.states.replace("L", " ").rstrip()
    return f"CHN  1abc.pdb A\nSEQ  1    {chain.sequence:50}   {len(chain.states)}\nSTR       {states}\n"


def rcsb(chain):
    rows = {"sequence": chain.sequence, "secstr": chain.states.replace("L", " "), "disorder": "-" * len(chain.states)}
    return "".join(f">1abc:A:{kind}\n{text[:10]}\n{text[10:]}\n" for kind, text in rows.items())


def _mmcif(chain, category, tags, rows):
    atom_tags = "label_atom_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z auth_asym_id"
    atom_tags += " pdbx_PDB_model_num"
    atoms = [
        f"{atom} {THREE_LETTERS[residue]} X {number} {4 * number + offset} 0 0 A 1"
        for number, residue in enumerate(chain.sequence, 1)
        for offset, atom in enumerate(("N", "CA", "O", "C"))
    ]
    loops = [
        ("_struct_conf_type", "id criteria", ["STRN DSSP"]),
        (category, tags, rows),
        ("_atom_site", atom_tags, atoms),
    ]
    blocks = (["loop_", *(f"{name}.{tag}" for tag in columns.split()), *cells] for name, columns, cells in loops)
    return "data_1ABC\n" + "".join(line + "\n" for block in blocks for line in block)


def mmcif_summary(chain):
    rows = [f"X {n} {THREE_LETTERS[residue]} {state} 12.5" for n, residue, state in _rows(chain, "", loop=".")]
    tags = "label_asym_id label_seq_id label_comp_id secondary_structure accessibility"
    return _mmcif(chain, "_dssp_struct_summary", tags, rows)


def mmcif_ranges(chain):
    kinds = {"H": "HELX_RH_AL_P", "E": "STRN"}
    rows = [f"{kinds[state]} X {n} {n}" for n, state in enumerate(chain.states, 1) if state in kinds]
    return _mmcif(chain, "_struct_conf", "conf_type_id beg_label_asym_id beg_label_seq_id end_label_seq_id", rows)


def concise(chain):
    states = chain.states.replace("L", "-")
    rows = {"OrigSeq": chain.sequence, "dssp": states, "phd": states, "PHD": "7" * len(states), "dsc": states[::-1]}
    return "".join(f"{name}:{row}\n" for name, row in rows.items())


WITH_RELIABILITY = (
    *(ss2, raptorx8, horiz, prof, porter, spider3, spot1d, spot1d_lm, netsurfp, netsurfp_text, sam, casp, evalsec),
    *(jnet, s4pred_fas, chain_table, residue_table),
)
PREDICTED = (*WITH_RELIABILITY, fasta, garnier)
OBSERVED = (dssp, stride, stride_summary, rcsb, mmcif_summary, mmcif_ranges, concise, fasta)


def write_files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def files_of(folder):
    """Every file's content, and every folder, hidden ones included."""
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def matched_rows(records, targets, report):
    """The rows that a method's records give, for targets by id."""
    reader = StatesReader(Options(buried_below=25))
    into = Destination(Editor.empty(None), report, reader.options)
    matches, report.methods["m"] = Matcher(targets, reader).match(records, report)
    report.methods["m"].count(set(reader.store("m", matches, into)), targets)
    return into.editor.method("m").changes
