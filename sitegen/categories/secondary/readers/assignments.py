"""States that were assigned to structures, other than by DSSP's own files."""

import re
from collections.abc import Iterator
from dataclasses import fields
from itertools import accumulate, groupby, pairwise

from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.states import unobserved_where
from sitegen.common.errors import quoted
from sitegen.common.sequences import ONE_LETTER
from sitegen.importing.ids import named_after_file
from sitegen.importing.inputs import stem_of
from sitegen.importing.structure_records import breaks_in, coordinate_records
from sitegen.importing.text_file import TextFile

_COORDINATES_START = re.compile(
    r"data_|(PFRMAT +TS|HEADER|TITLE|COMPND|EXPDTA|AUTHOR|REMARK|SEQRES|CRYST1|MODEL|ATOM|HETATM)\b"
)
_ATOM = re.compile(r"\n(ATOM |HETATM|_atom_site\.)")
_ASG = re.compile(
    r"ASG  (?P<residue>...) (?P<chain>.).{10} {4}(?P<state>\S) +\S+ +(?P<phi>\S+) +\S+ +(?P<area>[0-9]{1,4}\.[0-9])\b"
)
_UNDEFINED_ANGLE = "360.00"  # after a break; numbers also jump where nothing is missing
_STRIDE_LETTERS = slice(10, 60)
_RCSB_ENTRY = re.compile(r"^>([^:\s]+):([^:\s]*):(sequence|secstr|disorder) *\n([^>]*)", re.MULTILINE)
PYDSSP_ROW = r"([-HE]+) (\S.*\.[A-Za-z]\w*)[ \t]*"


def is_coordinates(source: TextFile) -> bool:
    return any(map(_COORDINATES_START.match, source.head)) and bool(_ATOM.search(source.text))


def read_coordinates(source: TextFile) -> Iterator[Tracks]:
    """PDB and mmCIF coordinates, whose states sitegen assigns."""
    for found in named_after_file(coordinate_records(source), source.stem):
        record = Tracks(**{field.name: getattr(found, field.name) for field in fields(found)})
        record.states = record.cells.pop("dssp", "")
        record.accessibility = record.cells.pop("accessibility", "").split()
        record.breaks = breaks_in(record.cells)
        yield record


def read_stride(source: TextFile) -> Iterator[Tracks]:
    """STRIDE: its ASG rows, or where they are absent, the summary's SEQ and STR rows."""
    chains: dict[str, list[re.Match[str]]] = {}
    for number, line in source.lines():
        if line.startswith("ASG"):
            if not (row := _ASG.match(line)):
                raise source.fault(number, "the ASG row is truncated, or not in STRIDE's columns.")
            chains.setdefault(row["chain"].strip(" -"), []).append(row)
    records = [
        Tracks(
            chain=chain,
            role="observed",
            sequence="".join(ONE_LETTER.get(row["residue"], "X") for row in rows),
            states="".join(row["state"] for row in rows),
            accessibility=[row["area"] for row in rows],
            breaks=[at for at, row in enumerate(rows) if at and row["phi"] == _UNDEFINED_ANGLE],
        )
        for chain, rows in chains.items()
    ]
    yield from named_after_file(records or _stride_summarised(source), source.stem)


def _stride_summarised(source: TextFile) -> list[Tracks]:
    chains: dict[str, Tracks] = {}
    chain, lines = "", [(number, line) for number, line in source.lines() if line.startswith(("CHN", "SEQ", "STR"))]
    for (number, line), (next_number, below) in pairwise([(1, ""), *lines, (0, "")]):
        if line.startswith("SEQ") != below.startswith("STR"):
            raise source.fault(next_number or number, "it is truncated: its SEQ and STR rows do not come in pairs.")
        if line.startswith("CHN"):
            words = line[:74].split()
            chain = words[-1].strip("-") if len(words) > 2 else ""
        elif line.startswith("SEQ"):
            record = chains.setdefault(chain, Tracks(chain=chain, role="observed"))
            record.sequence += (residues := line[_STRIDE_LETTERS].strip())
            record.states += below[_STRIDE_LETTERS].rstrip().ljust(len(residues))
    return list(chains.values())


def read_rcsb(source: TextFile) -> Iterator[Tracks]:
    """RCSB's ss.txt and ss_dis.txt: for each chain its sequence, its states and, in the second, its disorder."""
    line, offset = 1, 0
    for (entry, chain), group in groupby(_RCSB_ENTRY.finditer(source.text), lambda match: match.group(1, 2)):
        matches = list(group)
        line += source.text.count("\n", offset, offset := matches[0].start())
        texts = {match[3]: match[4] for match in matches}
        rows = texts.get("sequence", "").split()
        record = Tracks(id=entry, chain=chain, role="observed", sequence="".join(rows), line=line)
        if "secstr" in texts:
            states = texts["secstr"].split("\n")[:-1]
            if len(states) < len(rows):
                raise source.fault(line, f"the states of {entry}:{chain} are truncated.")
            # Editors strip the spaces that end a row, and these are loops.
            padded = (row.rstrip().ljust(len(residues)) for row, residues in zip(states, rows, strict=False))
            record.states = "".join(padded) + "".join(states[len(rows) :]).strip()
        if record.states and "disorder" in texts:
            disorder = "".join(texts["disorder"].split())
            if len(disorder) != len(record.states):
                raise source.fault(line, f"the disorder of {entry}:{chain} is not as long as its states.")
            record.states = unobserved_where(record.states, disorder, "X")
        elif record.states and not source.options.choices.no_mask:
            cause = f"{entry}:{chain} has no disorder record, so residues that were not observed look like loop."
            raise source.fault(line, cause, "Give RCSB's ss_dis.txt, or pass --no-mask to score them as loop.")
        yield record


def read_gromacs(source: TextFile) -> Iterator[Tracks]:
    """`gmx dssp`: a line of states for each frame, with ~ for loop and = between the residues at a break."""
    frames = [line for line in source.text.split("\n") if line.strip() and not line.startswith("#")]
    if len({len(frame.strip().replace("=", "")) for frame in frames}) != 1:
        raise source.fault(None, "its lines are not frames of one structure: they differ in length.")
    if len(frames) > 1:
        source.options.notes.append(f"{source.file}: the first of its {len(frames):,} frames is taken.")
    pieces = [piece for piece in frames[0].strip().split("=") if piece]
    yield Tracks(states="".join(pieces), breaks=list(accumulate(map(len, pieces)))[:-1], in_eight=True)


def read_pydssp(source: TextFile) -> Iterator[Tracks]:
    """PyDSSP: a line for each structure, with its states and then its file's path."""
    for number, line in source.lines():
        if row := re.fullmatch(PYDSSP_ROW, line):
            yield Tracks(id=stem_of(row[2]), states=row[1], line=number)
        elif line.strip() and not line.startswith("#"):
            raise source.fault(number, f"{quoted(line)} is not a string of states and a file's name.")
