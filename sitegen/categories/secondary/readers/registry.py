"""The formats, and reading one file in any of them."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sitegen.categories.secondary.readers import arrays, assignments, dssp, fasta, listings, program_tables, psipred
from sitegen.categories.secondary.readers.names import NAMES
from sitegen.categories.secondary.readers.table import header_of, read_table
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common import limits
from sitegen.common.errors import SitegenError, quoted
from sitegen.importing.options import Options
from sitegen.importing.text_file import TextFile, decode


class Format(NamedTuple):
    names: str  # for --input-format
    recognises: Callable[[TextFile], object]
    read: Callable[[TextFile], Iterable[Tracks]]


def _opens(pattern: str) -> Callable[[TextFile], object]:
    """Recognises a file whose first lines of data start so."""
    return lambda source: re.match(pattern, "\n".join([*source.head, ""]))


_ANY_LINES = r"(.*\n)*?"
FORMATS = (  # in the order in which they are tried
    Format("json jsonl tape", lambda source: re.match(r'\s*(\[\s*)?\{\s*"', source.text), arrays.read_json),
    Format("dssp", dssp.is_dssp, dssp.read_dssp),
    Format("psipred ss2 s4pred raptorx", lambda source: psipred.VERTICAL.match(source.text), psipred.read_vertical),
    Format("mmcif dssp", dssp.is_dssp_mmcif, dssp.read_dssp_mmcif),
    Format("coordinates pdb mmcif", assignments.is_coordinates, assignments.read_coordinates),
    Format("stride", _opens(r"((REM|HDR|CMP|SRC|AUT|CHN|SEQ|STR|LOC|ASG)(  .*)?\n){2}"), assignments.read_stride),
    Format("horiz psipred s4pred raptorx", psipred.is_horizontal, psipred.read_horizontal),
    Format("garnier", lambda source: "# Program: garnier" in source.text[:1000], listings.read_garnier),
    Format("casp", _opens(_ANY_LINES + r" *PFRMAT +SS\b"), listings.read_casp),
    Format("rcsb", _opens(r">[^:\s]+:[^:\s]*:(sequence|secstr|disorder) *\n"), assignments.read_rcsb),
    Format("jpred concise", _opens(_ANY_LINES + listings.JPRED_SIGN), listings.read_jpred),
    Format("gmx", _opens(r"(?=.*~)([~=HBEGIPST]+[ \t]*\n)+\Z"), assignments.read_gromacs),
    Format("pydssp", _opens(rf"{assignments.PYDSSP_ROW}\n"), assignments.read_pydssp),
    Format("fasta flip biotrainer scratch sspro s4pred raptorx jpred", fasta.is_fasta, fasta.read_fasta),
    Format("prof phd reprof", program_tables.is_prof, program_tables.read_prof),
    Format("netsurfp spider3 spot1d porter", program_tables.known_header, program_tables.read_known_table),
    Format("netsurfp", _opens(program_tables.NETSURFP_ROW), program_tables.read_netsurfp_text),
    Format("sam", program_tables.is_sam, program_tables.read_sam),
    Format("table csv tsv evalsec", header_of, read_table),
)


def read_file(file: str, content: bytes, options: Options) -> list[Tracks]:
    """The file's records, in the role asked for. Raises InputError if it has none, or if any is unsound."""
    if file.lower().endswith(".npz"):
        source = TextFile(file, "", options)
        return _checked(source, arrays.read_npz(source, content))
    return read_records(decode(file, content, options))


def read_records(source: TextFile) -> list[Tracks]:
    """As `read_file`, of a file that is already decoded."""
    name = (source.options.format or "").lower().replace("-", "")
    formats = [one for one in FORMATS if not name or name in one.names.split()]
    if not formats:
        raise SitegenError(f"The format {quoted(name)} is unknown. Use one of: {', '.join(NAMES)}.")
    if found := next((one for one in formats if one.recognises(source)), formats[0] if name else None):
        return _checked(source, found.read(source))
    cause = "this is not secondary structure in any format that sitegen knows."
    remedy = "Name its format with --input-format, or a table's states with --observed-column or --predicted-column."
    raise source.fault(None, cause, remedy)


def _checked(source: TextFile, found: Iterable[Tracks]) -> list[Tracks]:
    role = source.options.role
    records, others = [], 0
    for record in found:
        if role and record.role not in (role, None):
            others += 1
            continue
        record.named(source.file).check()
        records.append(record)
        if len(records) > limits.CHAINS:
            raise source.fault(None, f"it holds more than the limit of {limits.CHAINS:,} chains.", "Split it.")
    if not records and others:
        held = "a prediction" if role == "observed" else "an observed structure"
        remedy = f"Check the order of files. If a table's heading misleads, name it with --{role}-column."
        raise source.fault(None, f"it holds {held}, where {role} states were asked for.", remedy)
    if not records:
        raise source.fault(None, "it holds no residues.")
    return records
