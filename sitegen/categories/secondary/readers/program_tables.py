"""Predictors' tables with a row for each residue: NetSurfP, Porter, SPIDER, SPOT-1D, SAM, PHD and PROF."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.columns import Columns, HeaderLine, possible_headers, read_under
from sitegen.categories.secondary.readers.tracks import Tracks, with_cysteines
from sitegen.categories.secondary.states import EIGHT_LETTERS
from sitegen.common.sequences import EVERY_SPELLING, first_word
from sitegen.importing.text_file import TextFile

_NETSURFP_OUTPUTS = {"H": "p[q3_h]", "E": "p[q3_e]", "L": "p[q3_c]"}
_NETSURFP_COLUMNS = ("seq", "id", "n", "rsa", "asa", "fit", *_NETSURFP_OUTPUTS.values())
NETSURFP_ROW = r"[BE][ \t]+[A-Z]\s+\S.{0,900}\s[0-9]+([ \t]+-?[0-9]\S*){6}\s*\n"  # B and E: buried and exposed
_PROF_BURIED_BELOW = 16
_PROF_FACT = re.compile(r"^# (?:VALUE +)?(PROT_ID|PDBID|PROT_NRES|LENGTH|PROT_NALI) *: *(\S{1,200})", re.MULTILINE)
_KNOWN_TABLES = (  # the columns that tell each, and the column of each state's probability
    (("seq", "q3"), _NETSURFP_OUTPUTS),
    (("asa",), {"H": "p(h)", "E": "p(e)", "C": "p(c)"}),  # the versions of SPIDER and SPOT-1D
    (("asa",), {"H": "p(3_h)", "E": "p(3_e)", "C": "p(3_c)"}),
    (("asa",), {"H": "p3h", "E": "p3e", "C": "p3c"}),
    (("#", "aa", "ss"), {"H": "helix", "E": "sheet", "C": "coil"}),  # Porter
    (("#", "aa", "ss"), {state: state.lower() for state in "GHIEBCST"}),
)


def known_header(source: TextFile) -> tuple[tuple[str, ...], dict[str, str]] | None:
    return next(((names, outputs) for names, outputs in _KNOWN_TABLES if _header(source, *names, outputs["H"])), None)


def read_known_table(source: TextFile) -> Iterator[Tracks]:
    fitting = (names for names, _ in _KNOWN_TABLES if _header(source, *names))  # a named format may lack its outputs
    names, outputs = known_header(source) or (next(fitting, ("aa", "ss")), {})
    return _predictions(_read(_with_ids_quoted(source), *names), outputs)


def _header(source: TextFile, *names: str) -> HeaderLine | None:
    start = source.text[:30_000].lower()  # looking here first spares most files the search for a header
    headers = possible_headers(source) if all(name.split("_")[0] in start for name in names) else ()
    return next((header for header in headers if len(header.names) > 1 and set(names) <= set(header.names)), None)


def _read(source: TextFile, *required: str) -> Columns:
    if (header := _header(source, *required)) is None:
        raise source.fault(None, f"no header row has the columns {', '.join(required)}.")
    return read_under(header, source, required)


def _check_numbering(table: Columns, name: str) -> None:
    """A row that is lost, repeated or sorted away would shift every state after it."""
    for row, (before, number) in enumerate(pairwise(table.numbers(name).tolist() if name else ()), 1):
        if number != before + 1:
            raise table.fault(name, row, f"residue {before + 1:.0f}")


def _predictions(table: Columns, outputs: dict[str, str]) -> Iterator[Tracks]:
    """A record for each run of rows with one id, or for the whole table if it has no ids."""
    ids = [" ".join(cell.split()) for cell in table.cells.get("id", [""] * len(table.lines))]
    if "id" in table and "" in ids:
        raise table.fault("id", ids.index(""), "an id")
    for name, run in groupby(range(len(ids)), ids.__getitem__):
        rows = table.take(list(run))
        _check_numbering(rows, rows.first_of("#", "n", "pos"))
        record = Tracks(id=first_word(name), role="predicted", line=rows.lines[0])
        record.sequence, states = rows.letters("aa", "seq"), rows.letters("q3", "ss3", "ss")
        likeliest, record.reliability = rows.likeliest(outputs)
        record.states, record.in_eight = states or likeliest, len(outputs) == len(EIGHT_LETTERS)
        if "asa" in rows and record.sequence:  # `rsa` rests on larger maximal areas than the observed one does
            record.accessibility = values.percent_of_maximum(rows.numbers("asa"), record.sequence)
        yield from record.with_eight(rows.letters("q8", "ss8"))


def _with_ids_quoted(source: TextFile) -> TextFile:
    """NetSurfP 3 starts each row with the whole FASTA heading, whatever commas and quotes it holds."""
    commas = source.head[0].count(",") if source.head and source.head[0].startswith("id,") else 0
    lines = source.text.split("\n")
    for at, line in enumerate(lines):
        if commas and not line.startswith('"') and (line.count(",") > commas or '"' in line):
            heading, *cells = line.rsplit(",", commas)
            lines[at] = ",".join(['"{}"'.format(heading.replace('"', '""')), *cells])
    return replace(source, text="\n".join(lines))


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
    header = _header(source, "pos", "aa")
    return bool(header and header.names[:2] == ["pos", "aa"] and set(map(len, header.names[2:])) == {1})


def read_sam(source: TextFile) -> Iterator[Tracks]:
    """SAM's RDB tables, which give a probability for each letter of an alphabet and no state."""
    table = _read(source, "pos", "aa")
    outputs = {name.upper(): name for name in table.cells if len(name) == 1}
    if not set("HE") < outputs.keys() <= set(EVERY_SPELLING):
        cause = f"its alphabet, {''.join(outputs)}, is not one of secondary structure."
        raise source.fault(None, cause, "Give the table for ehl2 or ebghtl.")
    return _predictions(table, outputs)


def is_prof(source: TextFile) -> bool:
    return any(_header(source, "no", "aa", column) for column in ("phel", "phl", "prel"))


def read_prof(source: TextFile) -> Iterator[Tracks]:
    """The RDB tables of PHD and PROF, and the table of their successor, reprof."""
    table = _read(source, "no", "aa")
    if "phel" not in table and "prel" not in table:
        cause = "it predicts membrane helices, not secondary structure." if "phl" in table else "it has no PHEL column."
        raise source.fault(None, cause, "Give the output of PHDsec or PROFsec.")
    facts = dict(_PROF_FACT.findall(source.text))
    stated = facts.get("PROT_NRES") or facts.get("LENGTH", "")
    if stated.isdecimal() and len(table.lines) < int(stated):
        raise source.fault(None, f"it is truncated: it has {len(table.lines)} of its {stated} residues.")
    _check_numbering(table, "no")
    # An alignment made from a DSSP file passes on its rows of !, which mark breaks.
    if not (kept := [row for row, letter in enumerate(table.letters("aa")) if letter != "!"]):
        raise table.fault("aa", 0, "a residue")
    table, breaks = table.take(kept), [at for at in range(1, len(kept)) if kept[at] > kept[at - 1] + 1]
    name, sequence = facts.get("PROT_ID") or facts.get("PDBID", ""), with_cysteines(table.letters("aa"))
    name = "" if name.lower() in ("query", "unk") else name
    likeliest, derived = table.likeliest({} if "ri_s" in table else {"H": "oth", "E": "ote", "L": "otl"})
    record = Tracks(id=name, role="predicted", sequence=sequence, line=table.lines[0])
    record.states, record.reliability = table.letters("phel") or likeliest, table.letters("ri_s") or derived
    if "prel" in table:
        record.accessibility = values.percentages(table.numbers("prel"))
    else:
        record.burial, record.buried_below = table.letters("pbe"), _PROF_BURIED_BELOW
    if facts.get("PROT_NALI", "").isdecimal():
        record.cells["family_size"] = facts["PROT_NALI"]
    yield record
    if (observed := table.letters("ohel")).strip("L "):  # all loop is what PROF writes when it knows no structure
        yield Tracks(id=name, role="observed", sequence=sequence, states=observed, breaks=breaks, line=record.line)
