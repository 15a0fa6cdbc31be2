"""A model's amino-acid residues, each with one conformation of its heavy atoms, and the letters of their names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import gemmi
import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags
from sitegen.common.sequences import BACKBONE, ONE_LETTER
from sitegen.structures.sites import Indices, Labels, Sites, changes

PEPTIDE_BOND = 2.5  # Å; DSSP sees a break where C and the next N are further apart
ALPHA_CARBON_STEP = 4.3  # Å; bonded residues have 3.8
_SAME_PLACE = 2.0  # Å between two versions of one residue

_N, _CA, _C, _O = range(4)
_BACKBONE_CODES = np.array(BACKBONE, "S4").view(np.uint32)
_NOT_HEAVY = np.zeros(256, np.bool_)  # by a name's first character: hydrogen, deuterium, and dummy atoms
_NOT_HEAVY[list(b"HDQM0123456789")] = True
_LAST_OXYGENS = {b"OT1": b"O", b"OC1": b"O", b"O1": b"O", b"OT2": b"OXT", b"OC2": b"OXT", b"O2": b"OXT"}
_RENAMED_IN = {b"I": {b"CD": b"CD1"}, b"M": {b"SE": b"SD"}}

THREE_LETTERS = {letter: name for name, letter in ONE_LETTER.items()} | {"U": "SEC", "O": "PYL"}

# AMBER's, CHARMM's and GROMACS's names for states of protonation and for cystine.
_IN_FORCE_FIELDS = {
    "H": "HID HIE HIP HSD HSE HSP",
    "C": "CYX CYM",
    "D": "ASH",
    "E": "GLH",
    "K": "LYN LYP LSN",
    "R": "ARN",
}
_LETTERS = ONE_LETTER | {name: letter for letter, names in _IN_FORCE_FIELDS.items() for name in names.split()}
_LETTERS["PCA"] = "X"  # pyroglutamate forms from glutamine and from glutamate


@lru_cache(4096)
def letter_of(name: str) -> str:
    """For a modified residue, its parent's or X. Empty for a name that is not known as an amino acid's."""
    name = name.upper()
    if name in _LETTERS:
        return _LETTERS[name]
    if len(name) == 4:  # a state, as in HISE, or an end of the chain, as in NALA
        return _LETTERS.get(name[:3]) or (_LETTERS.get(name[1:], "") if name[0] in "NC" else "")
    known = gemmi.find_tabulated_residue(name) if name.isascii() else None
    return (known.one_letter_code.upper().strip() or "X") if known and known.is_amino_acid() else ""


def letters_of(names: Iterable[str], parents: Mapping[str, str]) -> list[str]:
    """`parents` are those that the file declares."""
    listed = list(names)
    letters = {name: letter_of(parents.get(name, "")) or letter_of(name) for name in set(listed)}
    return [letters[name] for name in listed]


@dataclass(frozen=True)
class Residues:
    labels: Labels
    letters: NDArray[np.bytes_]  # S1
    is_known: Flags  # its name is an amino acid's; the others only have a backbone
    backbone: Indices  # each residue's N, CA, C and O; -1 for an atom that it lacks
    owners: Indices  # each atom's residue, in order
    names: NDArray[np.bytes_]
    xyz: NDArray[np.float64]
    b_factors: NDArray[np.float32]

    def bonded(self, residues: Indices) -> Flags:
        """Whether each of these is bonded to the next: by C and N, or else by alpha carbons, or else by numbers."""
        before, after = self.backbone[residues[:-1]], self.backbone[residues[1:]]
        bonded: Flags = np.diff(self.labels["number"][residues]) == 1
        for one, other, longest in ((_CA, _CA, ALPHA_CARBON_STEP), (_C, _N, PEPTIDE_BOND)):
            steps = self.xyz[before[:, one]] - self.xyz[after[:, other]]
            is_near = np.einsum("ij,ij->i", steps, steps) <= longest**2
            bonded = np.where((before[:, one] >= 0) & (after[:, other] >= 0), is_near, bonded)
        return bonded

    def atoms_of(self, residues: Indices) -> tuple[Indices, Indices]:
        """The atoms of these residues in their order, and for each atom its residue's place among them."""
        firsts = np.searchsorted(self.owners, residues)
        sizes = np.searchsorted(self.owners, residues, "right") - firsts
        owners = np.repeat(np.arange(len(residues)), sizes)
        return np.arange(len(owners)) + (firsts - np.cumsum(sizes) + sizes)[owners], owners


def is_named(names: NDArray[np.bytes_], name: bytes) -> Flags:
    """For names of four bytes, which compare several times faster as integers."""
    flags: Flags = names.view(np.uint32) == int.from_bytes(name, "little")
    return flags


def described(labels: Labels) -> str:
    """Residues for a report, as in GLY 7 of chain A."""
    ends = [
        f"{label['name'].decode('ascii', 'replace')} {label['number']}{label['insertion'].decode('ascii', 'replace')}"
        for label in (labels[[0, -1]] if len(labels) > 1 else labels)
    ]
    chain = labels[0]["chain"].decode("ascii", "replace")
    return " to ".join(ends) + (f" of chain {chain}" if chain else "")


def residues_of(sites: Sites, parents: Mapping[str, str], left_out: list[str]) -> Residues:
    """Amino acids that are not kept are added to `left_out`, with the reason."""
    is_unobserved = np.isnan(sites.xyz[:, 0])
    if count := np.count_nonzero(is_unobserved):
        first = described(sites.labels[sites.owners[is_unobserved][:1]])
        left_out.append(f"atoms at the origin with occupancy 0 ({count:,}, from {first} on) count as not observed")
    heavy = np.flatnonzero(~(_NOT_HEAVY[sites.names.view(np.uint8)[::4]] | is_unobserved))
    names, altlocs, xyz = sites.names[heavy], sites.altlocs[heavy], sites.xyz.take(heavy, axis=0)
    labels, owners = _parted(sites.labels, sites.owners[heavy], names, altlocs)
    spellings, spelled_as = np.unique(labels["name"].view(np.uint64), return_inverse=True)
    texts = (name.decode("ascii", "replace") for name in spellings.view("S8").tolist())
    letters = np.array(letters_of(texts, parents), "S1")[spelled_as]
    backbone = _backbone(names, owners, len(labels))
    is_known = letters != b""
    is_amino_acid = is_known | (backbone[:, : _C + 1] >= 0).all(axis=1)
    if not is_amino_acid.all():  # a trace may hold residues of any name, but calcium is none
        is_alone = (np.bincount(owners) == 1) & (backbone[:, _CA] >= 0) & ~labels["hetero"]
        is_amino_acid |= is_alone & ~np.strings.startswith(labels["name"], b"CA")
    letters[~is_known] = b"X"

    joins = _joins(labels, is_amino_acid, backbone[:, _CA], owners, names, altlocs, xyz)
    has_backbone = np.zeros(len(labels) + 1, np.bool_)
    has_backbone[joins[(backbone[:, : _C + 1] >= 0).any(axis=1)]] = True
    is_own = joins == np.arange(len(labels))
    kept = is_own & has_backbone[:-1]
    for flags, reason in ((is_amino_acid & (joins < 0), "is an alternative"), (is_own & ~kept, "has no backbone")):
        left_out += [f"{described(labels[at : at + 1])} {reason}" for at in np.flatnonzero(flags).tolist()]

    owners = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[joins][owners]
    letters = letters[kept]
    atoms = np.flatnonzero(owners >= 0)
    names, owners = _standard_names(names[atoms], owners[atoms], letters, backbone[kept]), owners[atoms]
    _, firsts = np.unique(owners.astype(np.int64) << 32 | names.view(np.uint32), return_index=True)
    firsts.sort()
    firsts = firsts[np.argsort(owners[firsts], kind="stable")]
    names, owners, atoms = names[firsts], owners[firsts], atoms[firsts]
    backbone = _backbone(names, owners, len(letters))
    b_factors = sites.b_factors[heavy[atoms]]
    return Residues(labels[kept], letters, is_known[kept], backbone, owners, names, xyz.take(atoms, axis=0), b_factors)


def _parted(
    labels: Labels, owners: Indices, names: NDArray[np.bytes_], altlocs: NDArray[np.bytes_]
) -> tuple[Labels, Indices]:
    """Neighbours of one name and number are told apart by the first atom's coming again."""
    starts = changes(owners)
    firsts = np.flatnonzero(starts)[np.cumsum(starts) - 1]
    codes, locations = names.view(np.uint32), altlocs.view(np.uint8)
    starts = (codes == codes[firsts]) & (locations == locations[firsts])
    return labels[owners[starts]], np.cumsum(starts) - 1


def _backbone(names: NDArray[np.bytes_], owners: Indices, count: int) -> Indices:
    backbone = np.full((count, len(BACKBONE)), -1, np.intp)
    columns, atoms = np.nonzero(names.view(np.uint32) == _BACKBONE_CODES[:, None])
    cells = owners[atoms] * len(BACKBONE) + columns
    is_first = changes(cells)
    backbone.ravel()[cells[is_first]] = atoms[is_first]
    return backbone


def _joins(
    labels: Labels,
    is_amino_acid: Flags,
    alpha_carbons: Indices,
    owners: Indices,
    names: NDArray[np.bytes_],
    altlocs: NDArray[np.bytes_],
    xyz: NDArray[np.float64],
) -> Indices:
    """For each run of atoms: itself if it is a residue, the earlier run that it completes, or -1 if it is left out."""
    runs = np.flatnonzero(is_amino_acid)
    joins = np.where(is_amino_acid, np.arange(len(labels)), -1)
    if (np.diff(labels["number"][runs]) > 0).all():
        return joins
    keys = list(zip(*(labels[field][runs].tolist() for field in ("chain", "number", "insertion")), strict=True))
    if len(set(keys)) == len(keys):
        return joins
    bounds = np.searchsorted(owners, np.arange(len(labels) + 1))
    anchors = np.where(alpha_carbons >= 0, alpha_carbons, bounds[:-1])
    has_centre, locations = (alpha_carbons >= 0).tolist(), altlocs[anchors].tolist()
    latest: dict[tuple[bytes, int, bytes], int] = {}
    for run, key in zip(runs.tolist(), keys, strict=True):
        earlier = latest.setdefault(key, run)
        if earlier == run:
            continue
        is_alike = labels["name"][run] == labels["name"][earlier]
        is_alternative = locations[run] and locations[earlier] and locations[run] != locations[earlier]
        is_near = np.linalg.norm(xyz[anchors[run]] - xyz[anchors[earlier]]) < _SAME_PLACE
        if is_alternative or is_near:
            joins[run] = earlier if is_alike and (is_alternative or run == earlier + 1) else -1
        elif is_alike and not (has_centre[run] and has_centre[earlier]):
            own, others = (names[bounds[at] : bounds[at + 1]].tolist() for at in (run, earlier))
            if locations[run] or set(own).isdisjoint(others):
                joins[run] = earlier
        if joins[run] == run:
            latest[key] = run
    return joins


def _standard_names(
    names: NDArray[np.bytes_], owners: Indices, letters: NDArray[np.bytes_], backbone: Indices
) -> NDArray[np.bytes_]:
    if (lacks_oxygen := backbone[:, _O] < 0).any():
        for old, new in _LAST_OXYGENS.items():
            names[is_named(names, old) & lacks_oxygen[owners]] = new
    for letter, renamed in _RENAMED_IN.items():
        for old, new in renamed.items():
            names[is_named(names, old) & (letters == letter)[owners]] = new
    return names
