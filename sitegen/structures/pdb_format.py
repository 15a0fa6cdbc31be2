"""PDB files, as the wwPDB, CASP, simulation packages and threading programs write them.

gemmi reads the header and the atoms. It would also group the atoms, stop at END and take TER for a chain's end, all of
which loses residues. So it gets the atoms' lines alone, and the columns that tell residues apart are read here.
"""

import re
from itertools import groupby, pairwise

import gemmi
import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Integers
from sitegen.common.limits import FARTHEST
from sitegen.structures.residues import is_named
from sitegen.structures.sites import LABEL, MOST_ATOMS, EntryHeader, Labels, Parsed, Sites, UnreadableError, changes
from sitegen.structures.statements import earliest, experiment_of, licence_notices, speaks_of_licence
from sitegen.structures.symmetry import assemblies_in_pdb

Lines = NDArray[np.uint8]  # a row for each line

_WIDTH = 80
_SMALL = 1_000_000  # bytes or lines
_RESIDUE, _SEGMENT, _COORDINATES = slice(17, 27), slice(72, 76), slice(30, 54)
_CHAIN_END, _OCCUPANCY_END, _B_FACTOR_END = 22, 60, 66
_POINTS = np.array([34, 42, 50])  # the decimal points of x, y and z
_LONGEST_CHAIN_ID = 5
_SPACE = ord(" ")
_HEADER_RECORDS = (b"SEQRES", b"MODRES", b"EXPDTA", b"REMARK   2", b"REMARK   3   RESOLUTION RANGE HIGH")
# These start at a line break, which is found many times faster than the start of a line.
_FIRST_REVISION = re.compile(rb"\nREVDAT   1   ([0-9]{2}-[A-Za-z]{3}-[0-9]{2})")
_MISSING = re.compile(rb"\nREMARK 465 [ 0-9]{3} [ \w]{3}(..) ([ 0-9-]{4}[0-9])([A-Za-z]?) *(?=\n)")
_SUPERSEDED = re.compile(rb"\nSPRSDE.{25}([ \w]*)")
_CASP_TARGET = re.compile(rb"\nTARGET[ \t]+(\S+)")
_REMARK = re.compile(r"REMARK(?: +([0-9]{1,3})(?!\S))?(.*)")  # programs often leave out the number
# Force fields add a fourth letter to other residues, but not to these. After them, it starts a chain id of two letters.
_NEVER_LONGER = [b"ALA", b"GLY", b"ILE", b"LEU", b"MET", b"PHE", b"PRO", b"SER", b"THR", b"TRP", b"VAL", b"UNK"]


def parse_pdb(content: bytes) -> Parsed:
    if len(content) > _SMALL:
        count = max(content.count(b"\n"), content.count(b"\r"))
        if count > 2 * MOST_ATOMS:
            raise UnreadableError(f"it has more than the limit of {2 * MOST_ATOMS:,} lines")
        if count > max(_SMALL, len(content) // 20):  # each line will take 80 bytes
            raise UnreadableError("its lines are too short for a PDB file")
    texts = content.splitlines()
    lines = np.array(texts, f"S{_WIDTH}").view(np.uint8).reshape(-1, _WIDTH)
    np.maximum(lines, np.full_like(lines, _SPACE), out=lines)  # ten times as fast as with one number
    records = _column(lines, slice(0, 4))
    is_atom = is_named(records, b"ATOM") | is_named(records, b"HETA")
    if np.count_nonzero(is_atom) > MOST_ATOMS:
        raise UnreadableError(f"it has more than the limit of {MOST_ATOMS:,} atoms")
    header = _header([texts[row] for row in np.flatnonzero(~is_atom & ~is_named(records, b"ANIS")).tolist()])
    chain_ends = np.flatnonzero(is_named(records, b"TER ") | is_named(records, b"END "))
    models = _models(lines, records, is_atom, header)
    return header, (_sites(lines.take(rows, axis=0), chain_ends.searchsorted(rows), rows) for rows in models)


def _column(lines: Lines, columns: slice) -> NDArray[np.bytes_]:
    return lines[:, columns].view(f"S{columns.stop - columns.start}")[:, 0].copy()


def _header(lines: list[bytes]) -> EntryHeader:
    # Files that were joined may each bring the whole header. Until 1996, a line's number followed column 72.
    distinct = dict.fromkeys(line[:72] for line in lines)
    text = b"\n".join([b"", *distinct, b""])
    structure = gemmi.read_pdb_string(b"\n".join(line for line in distinct if line.startswith(_HEADER_RECORDS)) + b"\n")
    is_predicted = re.search(rb"\nTITLE +ALPHAFOLD .*PREDICTION", text)
    header = EntryHeader(
        sequences={chain.name: chain.full_sequence for chain in structure.entities},
        parents={modified.res_id.name: modified.parent_comp_id for modified in structure.mod_residues},
        released=earliest(date.decode() for date in _FIRST_REVISION.findall(text)),
        experiment="model" if is_predicted else experiment_of(dict(structure.info).get("_exptl.method", "")),
        resolution=structure.resolution,
        supersedes=b" ".join(_SUPERSEDED.findall(text)).decode().lower().split(),
        assemblies=lambda: assemblies_in_pdb(lines),
    )
    for chain, number, insertion in _MISSING.findall(text):
        header.missing.setdefault(chain.strip().decode(), []).append((int(number.split()[-1]), insertion))
    if speaks_of_licence(b"\n".join(lines).decode("latin-1")):
        remarks = (remark.groups() for line in lines if (remark := _REMARK.match(line.decode(errors="replace"))))
        paragraphs = groupby(remarks, lambda remark: (remark[0], bool(remark[1].strip())))
        header.notices = licence_notices(" ".join(words for _, words in own) for _, own in paragraphs)
    if target := _CASP_TARGET.search(text):
        header.target = target[1].decode("ascii", "replace")
    return header


def _models(lines: Lines, records: NDArray[np.bytes_], is_atom: Flags, header: EntryHeader) -> list[Integers]:
    """Each model's rows. END parts both the frames of a trajectory and the chains of files that were joined."""
    bounds = np.flatnonzero(is_named(records, b"END ") | is_named(records, b"MODE") | is_named(records, b"ENDM"))
    blocks, is_after_end = [], False
    for start, stop in pairwise([0, *bounds.tolist(), len(lines)]):
        opening = lines[start : start + 1].tobytes().split()
        is_after_end |= opening[:1] == [b"END"]
        if len(rows := start + np.flatnonzero(is_atom[start:stop])):
            blocks.append((rows, is_after_end, opening[:2] == [b"MODEL", b"1"]))
            is_after_end = False
    if header.target or len(blocks) < 2:  # in CASP's format, the authors' choice is MODEL 1, wherever it stands
        return [rows for rows, _, _ in sorted(blocks, key=lambda block: not block[2])]
    first, others, known = [blocks[0][0]], [], _residues_in(lines[blocks[0][0]])
    for rows, is_after_end, _ in blocks[1:]:
        if not is_after_end:
            others.append(rows)
        elif 2 * len((own := _residues_in(lines[rows])) & known) > len(own):
            others.append(rows)
            header.notes = ["residues that come again after END are taken for another frame, and left out"]
        else:
            first.append(rows)
            known |= own
    return [np.concatenate(first), *others]


def _residues_in(lines: Lines) -> set[tuple[bytes, bytes]]:
    return set(zip(_column(lines, _RESIDUE).tolist(), _column(lines, _SEGMENT).tolist(), strict=True))


def _sites(lines: Lines, parts: Integers, rows: Integers) -> Sites:
    long_ids = _take_out_long_ids(lines)
    starts = changes(_column(lines, _RESIDUE), parts, *long_ids)
    owners = starts.cumsum() - 1
    labels = _labels(lines[starts])
    for endings in long_ids:
        labels["chain"] = np.strings.add(labels["chain"], endings[starts])
    labels["part"] = parts[starts]
    # gemmi keeps the atoms in order if each residue is in another chain than the last.
    lines[:, 20], lines[:, 21], lines[:, _B_FACTOR_END] = _SPACE, ord("A") + (owners & 1), ord("\n")
    atoms = gemmi.FlatStructure(gemmi.read_pdb_string(lines[:, : _B_FACTOR_END + 1].tobytes()))
    atoms.strings_as_numbers = False
    xyz = np.array(atoms.pos)
    if not (sound := _are_numbers(lines[:, _COORDINATES]) & (np.abs(xyz) < FARTHEST)).all():
        row = int(sound.all(axis=1).argmin())
        written = lines[row, _COORDINATES].tobytes().decode("ascii", "replace").strip()
        raise UnreadableError(f"an atom has no valid position: columns 31 to 54 hold {written!r}", int(rows[row]) + 1)
    if len(vacant := np.flatnonzero(atoms.occ == 0)):
        xyz[vacant[~xyz[vacant].any(axis=1) & (lines[vacant, _OCCUPANCY_END - 1] != _SPACE)]] = np.nan
    labels["number"] = atoms.resnums[starts]
    altlocs = np.array(atoms.altlocs).view("S1")
    return Sites(labels, owners, np.array(atoms.atom_names, "S4"), altlocs, xyz, np.array(atoms.b_iso))


def _take_out_long_ids(lines: Lines) -> list[NDArray[np.bytes_]]:
    """Boltz writes a long chain id in full, which moves the later columns right. They are moved back.

    Gives a column with the rest of each line's id, if any line has one.
    """
    moved = np.flatnonzero(lines[:, _POINTS[0]] != ord("."))
    if not len(moved):
        return []
    endings, start = np.zeros(len(lines), f"S{_LONGEST_CHAIN_ID}"), _CHAIN_END
    for extra in range(1, _LONGEST_CHAIN_ID):
        rows = moved[(lines[moved[:, None], _POINTS + extra] == ord(".")).all(axis=1)]
        rest = _column(lines[rows], slice(start, start + extra))
        # A number of five digits moves the columns too, but leaves no room before it.
        is_id = (np.strings.find(rest, b" ") < 0) & np.isin(rest, rest[lines[rows, start + extra] == _SPACE])
        rows = rows[is_id]
        endings[rows], lines[rows, start:-extra] = rest[is_id], lines[rows, start + extra :]
    return [endings]


def _are_numbers(columns: Lines) -> Flags:
    """For each field of eight characters. gemmi takes what it can of one, and reads ******** as 0."""
    text = np.ascontiguousarray(columns)

    def places(found: Flags) -> NDArray[np.uint8]:
        return np.packbits(found.ravel()).reshape(-1, 3)  # a bit for each character, the first highest

    filled, digits = places(text != _SPACE), places(text - ord("0") < 10)
    points, signs = places(text == ord(".")), places((text == ord("-")) | (text == ord("+")))
    firsts = filled & ~(filled >> 1)
    return np.asarray(
        (filled == digits | points | signs)
        & (digits > 0)
        & (np.bitwise_count(firsts) == 1)
        & (np.bitwise_count(points) == 1)
        & (signs & ~firsts == 0)
    )


def _labels(lines: Lines) -> Labels:
    """From the first line of each residue."""

    def stripped(columns: slice) -> NDArray[np.bytes_]:
        return np.strings.strip(_column(lines, columns))

    labels = np.zeros(len(lines), LABEL)
    names, chains = stripped(slice(17, 20)), stripped(slice(20, 22))
    if (has_fourth := lines[:, 20] != _SPACE).any():
        in_name = has_fourth & ~np.isin(chains, chains[has_fourth & np.isin(names, _NEVER_LONGER)])
        names = np.where(in_name, stripped(slice(17, 21)), names)
        chains = np.where(in_name, stripped(slice(21, 22)), chains)
    labels["name"], labels["chain"], labels["insertion"] = names, chains, stripped(slice(26, 27))
    labels["hetero"] = lines[:, 0] == ord("H")
    segments = stripped(_SEGMENT)
    labels["segment"] = np.where(np.strings.isalnum(segments), segments, b"")
    return labels
