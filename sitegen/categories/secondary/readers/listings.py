"""Predictions that older servers list as text: JPred's rows, CASP's format and garnier's report."""

import re
from collections.abc import Iterator

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.tracks import Tracks, with_cysteines
from sitegen.common.errors import quoted
from sitegen.importing.text_file import TextFile

_JPRED_ROW = re.compile(r"^([^:\s][^\n]*):([^:\n]*)$", re.MULTILINE)
JPRED_SIGN = r"(jnetpred|jpred|OrigSeq|RES|align1(;.*)?|seq_[^:\s]+):\S"
_JPRED_SEQUENCES = ("OrigSeq", "RES", "align1")
_JPRED_OBSERVED = ("dssp", "DSSP", "stride", "STRIDE")
_JPRED_METHODS = {
    "cons": "Consensus",
    "dsc": "DSC",
    "mul": "MULPRED",
    "nnssp": "NNSSP",
    "phd": "PHD",
    "pred": "PREDATOR",
    "zpred": "ZPRED",
}
_JPRED_RELIABILITY = {"jnetpred": "JNETCONF", "phd": "PHD", "pred": "Pred"}
_NO_METHOD = re.compile(r"dssp|stride|define|access|align|seq_|jnet|jpred|sol|lupas|mcoil|phd.", re.IGNORECASE)
_CASP_ROW = re.compile(r"\s*([A-Za-z])\s+(\S)(?:\s+(0?\.[0-9]+|0\.?|1(?:\.0*)?))?\s*")
_CASP_NOTES = ("PFRMAT", "AUTHOR", "REMARK", "METHOD", "SCORE", "PARENT", "ENDDAT")
_GARNIER_SEQUENCE = re.compile(r"^# Sequence: (\S*) +from: ([0-9]{1,9}) +to: ([0-9]{1,9})", re.MULTILINE)
_GARNIER_BLOCK = re.compile(r"^ {6}(\S+) *\nhelix ?(.*)\nsheet ?(.*)\nturns ?(.*)\n coil ?(.*)", re.MULTILINE)
_GARNIER_STATES = {"H   ": "H", " E  ": "E", "  T ": "L", "   C": "L"}  # its turn is no claim about DSSP's eight states


def read_jpred(source: TextFile) -> Iterator[Tracks]:
    """JPred's concise and Jnet files, and Cuff & Barton's sets: rows of `name:values`, with or without commas."""
    rows = {row[1].partition(";")[0]: row[2].strip().replace(",", "") for row in _JPRED_ROW.finditer(source.text)}
    sequence = with_cysteines(next((rows[name] for name in _JPRED_SEQUENCES if name in rows), ""))

    def row(name: str) -> str:
        if name not in rows:
            raise source.fault(None, f"it has no row called {quoted(name)}.", "Check the name and its letter case.")
        if not rows[name] or (sequence and len(rows[name]) != len(sequence)):
            cause = f"its row {quoted(name)} has {len(rows[name])} residues but its sequence has {len(sequence)}."
            raise source.fault(None, cause)
        return rows[name]

    chosen = source.options.columns
    if observed := chosen.get("observed") or next((name for name in _JPRED_OBSERVED if name in rows), None):
        yield Tracks(role="observed", sequence=sequence, states=row(observed))
    for name, method in ({chosen["predicted"]: ""} if "predicted" in chosen else _jpred_methods(rows)).items():
        record = Tracks(role="predicted", method=method, sequence=sequence, states=row(name))
        if _JPRED_RELIABILITY.get(name) in rows:
            record.reliability = row(_JPRED_RELIABILITY[name])
        if name == "jnetpred" and "JNETSOL25" in rows:
            record.burial = row("JNETSOL25").replace("B", "b").replace("-", "e")
            record.buried_below = 25
        yield record


def _jpred_methods(rows: dict[str, str]) -> dict[str, str]:
    """Each method's name by its row's. JPred's own prediction is named only if the file has others too."""
    methods = {
        name: _JPRED_METHODS.get(name, name)
        for name, states in rows.items()
        if name in _JPRED_METHODS or (states and not states.strip("HE-") and not _NO_METHOD.match(name))
    }
    if own := next((name for name in ("jnetpred", "jpred", "jnet") if name in rows), None):
        methods[own] = "JPred" if methods else ""
    return methods


def read_casp(source: TextFile) -> Iterator[Tracks]:
    """CASP's PFRMAT SS: after MODEL, a row for each residue with its letter, state and confidence.

    Only each target's first model is read, which is the one that CASP assessed.
    """
    target, is_read = "", False
    rows: list[tuple[str, ...]] | None = None
    for number, line in source.lines():
        keyword, *rest = line.split() or ["REMARK"]
        if keyword == "TARGET" and rows is None:
            target, is_read = "".join(rest[:1]), False
        elif keyword == "MODEL" and rows is None:
            rows = []
        elif rows is None or keyword in _CASP_NOTES:
            continue
        elif keyword == "END":
            if rows and not is_read:
                sequence, states, confidence = zip(*rows, strict=True)
                record = Tracks(id=target, role="predicted", sequence="".join(sequence), states="".join(states))
                record.reliability = values.tenths(values.parse(confidence)) if all(confidence) else ""
                yield record
            rows, is_read = None, True
        elif row := _CASP_ROW.fullmatch(line):
            rows.append(row.groups(""))
        else:
            raise source.fault(number, f"{quoted(line)} is not a residue, a state and a confidence from 0 to 1.")
    if rows is not None:
        raise source.fault(None, "it is truncated: its model has no END.")


def read_garnier(source: TextFile) -> Iterator[Tracks]:
    """EMBOSS garnier's report: blocks of sequence, each with a row for helix, sheet, turns and coil."""
    parts = _GARNIER_SEQUENCE.split(source.text)
    line = parts[0].count("\n") + 1
    for name, first, last, report in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        blocks = _GARNIER_BLOCK.findall(report)
        sequence = "".join(block[0] for block in blocks)
        rows = ["".join(block[row].ljust(len(block[0]))[: len(block[0])] for block in blocks) for row in range(1, 5)]
        states = "".join(_GARNIER_STATES.get("".join(marks), "") for marks in zip(*rows, strict=True))
        if len(states) != (expected := int(last) - int(first) + 1):
            cause = f"the report gives {len(states)} states for {expected} residues."
            raise source.fault(line, cause, "Keep garnier's default report format, tagseq, and the whole file.")
        yield Tracks(id=name, role="predicted", sequence=sequence, states=states, line=line)
        line += report.count("\n")
