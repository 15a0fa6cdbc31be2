"""The vertical and the horizontal layout of PSIPRED, which S4PRED and RaptorX write too."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase, digits

import numpy as np

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.states import has_loop_sign
from sitegen.common import limits
from sitegen.common.errors import quoted
from sitegen.importing.text_file import TextFile

_PREAMBLE = r"(?:(?!#\s+(?:AA|SEQ)\s)[#>].*\n|[ \t]*\n){0,50}+"  # with no headings, which Porter and SPIDER have
VERTICAL = re.compile(_PREAMBLE + r"[ \t]*[0-9]+[ \t]+[A-Za-z][ \t]+[-A-Za-z](?:[ \t]+[-0-9.,e]+)*+\s*\n")
_RAPTORX_EIGHT = "HGIEBTSL"
_WIDTHS = (3, 6, 11)  # words in a row: with no outputs, three or eight
_SHAPE = b"   0 A A   0.000  0.000  0.000\n"  # of PSIPRED's rows, with 0 for any digit and A for any letter
_KINDS = bytes.maketrans((digits + ascii_uppercase).encode(), b"0" * 10 + b"A" * 26)
_DIGITS = np.array([[start, start + 2, start + 3, start + 4] for start in (11, 18, 25)])  # of each output
_NUMBERED = b"".join(b"%4d" % number for number in range(1, 10_000))
_PLACES = np.array([1000.0, 100, 10, 1])

_Residues = tuple[str, str, values.Numbers]  # sequence, states and a row for each output
_HORIZONTAL_ROW = re.compile(r"^ {0,8}(Conf|Pred|AA):(?: (.*))?$", re.MULTILINE)
_OTHER_CONFIDENCE = re.compile("S4PRED|RaptorX")  # theirs is not the gap between the two largest outputs
_HORIZONTAL_KEY = re.compile(r"Conf: Confidence|Pred: Predicted|AA: Target")  # the server's mail explains its rows
_RAPTORX_OWN = re.compile(r"(.*)\.ss[38]_simp(\.txt)?(\.gz)?")
# Membrane topology is spelt in H and E too, so only the name tells these from secondary structure.
_RAPTORX_TOPOLOGY = re.compile(r".*\.(tm[28]|diso)([._]simp)?(\.txt|\.rtf)?(\.gz)?")
_RAPTORX_OTHERS = re.compile(r"(.*?)\.(acc|acc_simp|cn|all|summary|tgt2?|a3m|seq|fasta)(\.txt)?(\.gz)?")
_RAPTORX_MANUAL = re.compile(r".*[/\\](0README[^/\\]*|Windows[/\\][^/\\]*\.rtf|Profile_data[/\\][^/\\]*)")


def read_vertical(source: TextFile) -> Iterator[Tracks]:
    """A row for each residue, with its number, letter, state and outputs."""
    if re.match(r"#.*(accessib|disorder)", source.text[:200], re.IGNORECASE):
        raise source.fault(1, "it predicts accessibility or disorder, not secondary structure.", "Leave it out.")
    for name, line, text in source.sections():
        sequence, states, outputs = _aligned(text) or _spaced(source, line, text)
        record = Tracks(id=name, role="predicted", sequence=sequence, states=states, line=line)
        if len(outputs) == 3:  # their order, which differs by program, does not change their reliability
            record.reliability = values.reliability_of(outputs)
        elif len(outputs):
            record.in_eight, (_, record.reliability) = True, values.from_outputs(outputs, _RAPTORX_EIGHT)
        record.provisional = line == 1  # PSIPRED's first pass, .ss, has no header
        yield record


def _aligned(text: str) -> _Residues | None:
    """Rows in PSIPRED's own columns, read as one array: five times as fast as splitting them into words."""
    content = text.strip("\n").encode() + b"\n"
    count = len(content) // len(_SHAPE)
    if len(content) % len(_SHAPE) or count > 9999:
        return None
    rows = np.frombuffer(content, np.uint8).reshape(count, -1)
    numbers, rest = rows[:, :4].tobytes(), rows[:, 4:].tobytes()
    if not _NUMBERED.startswith(numbers) or rest.translate(_KINDS) != _SHAPE[4:] * count:
        return None
    outputs = (_PLACES @ (rows.T[_DIGITS] & 15)) / 1000  # a digit's value is its last four bits
    if outputs.max() > 1:
        return None
    return content[5 :: len(_SHAPE)].decode(), content[7 :: len(_SHAPE)].decode(), outputs


def _spaced(source: TextFile, first_line: int, text: str) -> _Residues:
    """Rows with any spacing."""
    if text.count("\n") > 2 * limits.CHAIN_LENGTH:
        raise source.fault(first_line, f"the chain is over the limit of {limits.CHAIN_LENGTH:,} residues.", "Split it.")
    rows = {line: words for line, row in enumerate(text.split("\n"), first_line) if (words := row.split())}
    first = next(iter(rows.values()))
    start = int(first[0]) if first[0].isdecimal() and len(first[0]) < 6 else 1
    for number, (line, words) in enumerate(rows.items(), start):
        if len(words) != len(first) or len(words) not in _WIDTHS or len(words[1] + words[2]) != 2:
            raise source.fault(line, f"the row {quoted(' '.join(words))} is truncated, or not a residue's.")
        if words[0] != str(number):
            raise source.fault(line, f"residue {quoted(words[0])} stands where residue {number} belongs.")
    _, sequence, states, *columns = zip(*rows.values(), strict=True)
    outputs = np.array([values.parse(column) for column in columns])
    if columns and not values.are_probabilities(outputs):
        line = next(line for line, row in zip(rows, outputs.T, strict=True) if not values.are_probabilities(row))
        raise source.fault(line, "the outputs are not all numbers from 0 to 1.")
    return "".join(sequence), "".join(states), outputs


def is_horizontal(source: TextFile) -> bool:
    return {"Pred", "AA"} <= {row[1] for line in source.head if (row := _HORIZONTAL_ROW.match(line))}


def read_horizontal(source: TextFile) -> Iterator[Tracks]:
    """Blocks of Conf, Pred and AA."""
    if other := _OTHER_CONFIDENCE.search(source.text, 0, 200):
        source.options.notes.append(f"{other[0]}'s Conf row is not on the scale of EVA's reliability, so is not read.")
    for name, line, text in source.sections():
        if not (rows := [row for row in _HORIZONTAL_ROW.finditer(text) if not _HORIZONTAL_KEY.search(row[0])]):
            continue
        conf, pred, aa = ([row[2] or "" for row in rows if row[1] == kind] for kind in ("Conf", "Pred", "AA"))
        if len(pred) != len(aa) or len(conf) not in (0, len(aa)):
            raise source.fault(line, "it is truncated: a block lacks its Pred or AA row.")
        sequence, states = ["".join(row.split()) for row in aa], [row.strip() for row in pred]
        if not any(map(has_loop_sign, pred)):  # loop is a blank, which an editor may have trimmed
            states = [row.rstrip().ljust(len(residues)) for row, residues in zip(pred, sequence, strict=True)]
        record = Tracks(id=name, role="predicted", sequence="".join(sequence), states="".join(states), line=line)
        record.reliability = "" if other else "".join("".join(conf).split())
        yield record


def other_raptorx_outputs(files: Sequence[str]) -> set[str]:
    """The files of RaptorX-Property that hold something else, such as disorder, or all its outputs over again."""
    stems = {match[1] for file in files if (match := _RAPTORX_OWN.fullmatch(file))}
    others = {file for file in files if _RAPTORX_TOPOLOGY.fullmatch(file)}
    if stems:
        others.update(file for file in files if (match := _RAPTORX_OTHERS.fullmatch(file)) and match[1] in stems)
        others.update(filter(_RAPTORX_MANUAL.fullmatch, files))
    return others
