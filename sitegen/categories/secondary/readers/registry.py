"""The formats, and reading one file in any of them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sitegen.categories.secondary.readers import (
    arrays,
    assignments,
    dssp,
    dssp_mmcif,
    fasta,
    listings,
    program_tables,
    psipred,
    table,
)
from sitegen.categories.secondary.readers.names import NAMES
from sitegen.categories.secondary.readers.program_tables import NETSURFP, PORTER, SPIDER
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common import limits
from sitegen.common.errors import SitegenError, quoted
from sitegen.importing.options import Options
from sitegen.importing.text_file import TextFile, decode, what_it_is


class Format(NamedTuple):
    names: str  # for --input-format
    recognises: Callable[[TextFile], bool]
    read: Callable[[TextFile], Iterable[Tracks]]


FORMATS = (  # in the order in which they are tried
    Format("json jsonl tape", arrays.is_json, arrays.read_json),
    Format("dssp", dssp.is_dssp, dssp.read_dssp),
    Format("psipred ss2 s4pred raptorx", psipred.is_vertical, psipred.read_vertical),
    Format("mmcif dssp", dssp_mmcif.is_dssp_mmcif, dssp_mmcif.read_dssp_mmcif),
    Format("coordinates pdb mmcif", assignments.is_coordinates, assignments.read_coordinates),
    Format("stride", assignments.is_stride, assignments.read_stride),
    Format("horiz psipred s4pred raptorx", psipred.is_horizontal, psipred.read_horizontal),
    Format("garnier", listings.is_garnier, listings.read_garnier),
    Format("casp", listings.is_casp, listings.read_casp),
    Format("rcsb", assignments.is_rcsb, assignments.read_rcsb),
    Format("jpred concise", listings.is_jpred, listings.read_jpred),
    Format("gmx", assignments.is_gromacs, assignments.read_gromacs),
    Format("pydssp", assignments.is_pydssp, assignments.read_pydssp),
    Format("fasta flip biotrainer scratch sspro s4pred raptorx jpred", fasta.is_fasta, fasta.read_fasta),
    Format("prof phd reprof", program_tables.is_prof, program_tables.read_prof),
    Format("netsurfp", NETSURFP.recognises, NETSURFP.read),
    Format("netsurfp", program_tables.is_netsurfp_text, program_tables.read_netsurfp_text),
    Format("spider3 spot1d", SPIDER.recognises, SPIDER.read),
    Format("porter", PORTER.recognises, PORTER.read),
    Format("sam", program_tables.is_sam, program_tables.read_sam),
    Format("table csv tsv evalsec", table.is_table, table.read_table),
)


def read_file(file: str, content: bytes, options: Options) -> list[Tracks]:
    """The file's records, in the role asked for. Raises InputError if it has none, or if any is unsound."""
    if file.lower().endswith(".npz"):
        source = TextFile(file, "", options)
        return _checked(source, arrays.read_npz(source, content))
    return read_records(decode(file, content, options))


def read_records(source: TextFile) -> list[Tracks]:
    """The same, of a text."""
    name = (source.options.format or "").lower().replace("-", "")
    formats = [one for one in FORMATS if not name or name in one.names.split()]
    if not formats:
        raise SitegenError(f"The format {quoted(name)} is unknown. Use one of: {', '.join(NAMES)}.")
    if found := next((one for one in formats if one.recognises(source)), formats[0] if name else None):
        return _checked(source, found.read(source))
    if other := what_it_is(source.file, source.text[:200].encode()):
        raise source.fault(None, f"this is {other}, not secondary structure.", "Leave it out, or check --category.")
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
