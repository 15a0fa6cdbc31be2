"""Predictors' tables with a row for each residue: NetSurfP, Porter, SPIDER, SPOT-1D, SAM, PHD and PROF."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.columns import Columns, find_header, has_columns, read_columns
from sitegen.categories.secondary.readers.tracks import Tracks, with_cysteines
from sitegen.categories.secondary.states import EIGHT_LETTERS
from sitegen.common.sequences import EVERY_SPELLING, first_word
from sitegen.importing.text_file import TextFile

_NETSURFP_OUTPUTS = {"H": "p[q3_h]", "E": "p[q3_e]", "L": "p[q3_c]"}
_NETSURFP_COLUMNS = ("seq", "id", "n", "rsa", "asa", "fit", *_NETSURFP_OUTPUTS.values())
_NETSURFP_ROW = re.compile(r"[BE]\s+[A-Z]\s+\S.*\s[0-9]+(\s+-?[0-9]\S*){6}\s*")  # B and E are buried and exposed
_PROF_BURIED_BELOW = 16
_PROF_FACT = re.compile(r"^# (?:VALUE +)?(PROT_ID|PDBID|PROT_NRES|LENGTH|PROT_NALI) *: *(\S{1,200})", re.MULTILINE)


class ProgramTable(NamedTuple):
    """A program's table, known by its columns."""

    required: tuple[str, ...]
    outputs: list[dict[str, str]]  # in each of its versions, the column of each state's probability

    def recognises(self, source: TextFile) -> bool:
        return any(has_columns(source, *self.required, outputs["H"]) for outputs in self.outputs)

    def read(self, source: TextFile) -> Iterator[Tracks]:
        table = read_columns(_with_ids_quoted(source), *self.required)
        return _predictions(table, next((one for one in self.outputs if one["H"] in table), {}))


NETSURFP = ProgramTable(("seq", "q3"), [_NETSURFP_OUTPUTS])
PORTER = ProgramTable(
    ("#", "aa", "ss"), [{"H": "helix", "E": "sheet", "C": "coil"}, {state: state.lower() for state in "GHIEBCST"}]
)
SPIDER = ProgramTable(  # SPIDER2, SPIDER3 and SPOT-1D, with their single-sequence and language-model versions
    ("asa",), [{state: form.format(state.lower()) for state in "HEC"} for form in ("p({})", "p(3_{})", "p3{}")]
)


def _predictions(table: Columns, outputs: dict[str, str]) -> Iterator[Tracks]:
    for name, rows in table.split("id"):
        rows.check_numbering(rows.first_of("#", "n", "pos"))
        record = rows.prediction(rows.first_of("aa", "seq"), rows.first_of("q3", "ss3", "ss"), outputs)
        record.id, record.in_eight = first_word(name), len(outputs) == len(EIGHT_LETTERS)
        if "asa" in rows and record.sequence:  # `rsa` rests on larger maximal areas than the observed one does
            record.accessibility = values.percentages(values.relative(rows.numbers("asa"), record.sequence))
        yield from record.with_eight(rows.letters(rows.first_of("q8", "ss8")))


def _with_ids_quoted(source: TextFile) -> TextFile:
    """NetSurfP 3 starts each row with the whole FASTA heading, whatever commas and quotes it holds."""
    commas = source.head[0].count(",") if source.head and source.head[0].startswith("id,") else 0
    lines = source.text.split("\n")
    for at, line in enumerate(lines):
        if commas and not line.startswith('"') and (line.count(",") > commas or '"' in line):
            heading, *cells = line.rsplit(",", commas)
            lines[at] = ",".join(['"{}"'.format(heading.replace('"', '""')), *cells])
    return replace(source, text="\n".join(lines))


def is_netsurfp_text(source: TextFile) -> bool:
    return bool(source.head and _NETSURFP_ROW.fullmatch(source.head[0][:1000]))


def read_netsurfp_text(source: TextFile) -> Iterator[Tracks]:
    """The ten columns with no header that all versions of NetSurfP write."""
    rows = {}
    for number, line in source.lines():
        if (words := line.split()) and not line.startswith("#"):
            if len(words) < 10:
                raise source.fault(number, "the row is truncated.")
            rows[number] = (*words[1:3], *words[-7:])  # a name may hold spaces
    cells = dict(zip(_NETSURFP_COLUMNS, zip(*rows.values(), strict=True), strict=True))
    return _predictions(Columns(source, list(rows), cells), _NETSURFP_OUTPUTS)


def is_sam(source: TextFile) -> bool:
    return bool(find_header(source, lambda names: names[:2] == ["pos", "aa"] and set(map(len, names[2:])) == {1}))


def read_sam(source: TextFile) -> Iterator[Tracks]:
    """SAM's RDB tables, which give a probability for each letter of an alphabet and no state."""
    table = read_columns(source, "pos", "aa")
    outputs = {name.upper(): name for name in table.cells if len(name) == 1}
    if not set("HE") < outputs.keys() <= set(EVERY_SPELLING):
        cause = f"its alphabet, {''.join(outputs)}, is not one of secondary structure."
        raise source.fault(None, cause, "Give the table for ehl2 or ebghtl.")
    return _predictions(table, outputs)


def is_prof(source: TextFile) -> bool:
    return any(has_columns(source, "no", "aa", column) for column in ("phel", "phl", "prel"))


def read_prof(source: TextFile) -> Iterator[Tracks]:
    """The RDB tables of PHD and PROF, and the table of their successor, reprof."""
    table = read_columns(source, "no", "aa")
    if "phel" not in table and "prel" not in table:
        cause = "it predicts membrane helices, not secondary structure." if "phl" in table else "it has no PHEL column."
        raise source.fault(None, cause, "Give the output of PHDsec or PROFsec.")
    facts = dict(_PROF_FACT.findall(source.text))
    stated = facts.get("PROT_NRES") or facts.get("LENGTH", "")
    if stated.isdecimal() and len(table.lines) < int(stated):
        raise source.fault(None, f"it is truncated: it has {len(table.lines)} of its {stated} residues.")
    table.check_numbering("no")
    table, breaks = _without_breaks(table)
    name, sequence = facts.get("PROT_ID") or facts.get("PDBID", ""), with_cysteines(table.letters("aa"))
    name = "" if name.lower() in ("query", "unk") else name
    record = table.prediction("aa", "phel", {} if "ri_s" in table else {"H": "oth", "E": "ote", "L": "otl"})
    record.id, record.sequence = name, sequence
    record.reliability = record.reliability or table.letters("ri_s")
    if "prel" in table:
        record.accessibility = values.percentages(table.numbers("prel"))
    else:
        record.burial, record.buried_below = table.letters("pbe"), _PROF_BURIED_BELOW
    if facts.get("PROT_NALI", "").isdecimal():
        record.cells["family_size"] = facts["PROT_NALI"]
    yield record
    if (observed := table.letters("ohel")).strip("L "):  # all loop is what PROF writes when it knows no structure
        yield Tracks(id=name, role="observed", sequence=sequence, states=observed, breaks=breaks, line=record.line)


def _without_breaks(table: Columns) -> tuple[Columns, list[int]]:
    """An alignment made from a DSSP file passes on its rows of `!`."""
    letters = table.letters("aa")
    kept = [row for row, letter in enumerate(letters) if letter != "!"]
    if not kept:
        raise table.fault("aa", 0, "a residue")
    breaks = [at for at in range(1, len(kept)) if kept[at] > kept[at - 1] + 1]
    return table.take(kept), breaks
