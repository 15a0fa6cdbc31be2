"""A model's amino-acid residues, each with one conformation of its heavy atoms, and the letters of their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import gemmi
import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Flags, Floats, Integers
from sitegen.common.sequences import BACKBONE, ONE_LETTER
from sitegen.structures.sites import Labels, Sites, changes

PEPTIDE_BOND = 2.5  # Å; DSSP sees a break where C and the next N are further apart
ALPHA_CARBON_STEP = 4.3  # Å; bonded residues have 3.8
_SAME_PLACE = 2.0  # Å between two versions of one residue

_N, _CA, _C, _O = range(4)
_NOT_HEAVY = np.zeros(256, np.bool_)  # by a name's first character: hydrogen, deuterium, and dummy atoms
_NOT_HEAVY[list(b"HDQM0123456789")] = True
_LAST_OXYGENS = {b"OT1": b"O", b"OC1": b"O", b"O1": b"O", b"OT2": b"OXT", b"OC2": b"OXT", b"O2": b"OXT"}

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


def letters_of(names: Sequence[str | bytes], parents: Mapping[str, str]) -> list[str]:
    """`parents` are those that the file declares."""
    texts = {name: name if isinstance(name, str) else name.decode("ascii", "replace") for name in set(names)}
    letters = {name: letter_of(parents.get(text, "")) or letter_of(text) for name, text in texts.items()}
    return [letters[name] for name in names]


@dataclass(frozen=True)
class Residues:
    labels: Labels
    letters: NDArray[np.bytes_]  # S1
    is_known: Flags  # its name is an amino acid's; the others only have a backbone
    owners: Integers  # each atom's residue, in order
    names: NDArray[np.bytes_]
    xyz: Floats
    b_factors: NDArray[np.float32]

    @cached_property
    def backbone(self) -> Integers:
        """Each residue's N, CA, C and O; -1 for an atom that it lacks."""
        backbone = np.full((len(BACKBONE), len(self.labels)), -1)
        for found, name in zip(backbone, BACKBONE, strict=True):
            atoms = is_named(self.names, name.encode()).nonzero()[0][::-1]  # so that the first is written last
            found[self.owners[atoms]] = atoms
        return backbone.T

    @cached_property
    def is_whole(self) -> Flags:
        """Whether each has all of its backbone, as DSSP needs."""
        return np.asarray(self.backbone.min(axis=1) >= 0)

    def take(self, residues: Integers) -> "Residues":
        return self.regrouped(residues, *self.atoms_of(residues))

    def regrouped(self, residues: Integers, atoms: Integers, owners: Integers) -> "Residues":
        """These residues, with these atoms. `owners` are places among `residues`."""
        by_residue = self.labels.take(residues), self.letters[residues], self.is_known[residues]
        return Residues(*by_residue, owners, self.names[atoms], self.xyz.take(atoms, axis=0), self.b_factors[atoms])

    def bonded(self, residues: Integers) -> Flags:
        """Whether each of these is bonded to the next: by C and N, or else by alpha carbons, or else by numbers."""
        atoms, numbers = self.backbone[residues].T, self.labels["number"][residues]
        bonded: Flags = numbers[1:] == numbers[:-1] + 1
        for one, other, longest in ((_CA, _CA, ALPHA_CARBON_STEP), (_C, _N, PEPTIDE_BOND)):
            before, after = atoms[one, :-1], atoms[other, 1:]
            steps = self.xyz.take(before, axis=0) - self.xyz.take(after, axis=0)
            bonded = np.where(np.minimum(before, after) >= 0, np.vecdot(steps, steps) <= longest**2, bonded)
        return bonded

    def atoms_of(self, residues: Integers) -> tuple[Integers, Integers]:
        """The atoms of these residues in their order, and for each atom its residue's place among them."""
        firsts = self.owners.searchsorted(residues)
        sizes = self.owners.searchsorted(residues, "right") - firsts
        owners = np.arange(len(residues)).repeat(sizes)
        return np.arange(len(owners)) + (firsts - sizes.cumsum() + sizes)[owners], owners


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
    heavy = np.flatnonzero(~(_NOT_HEAVY.take(sites.names.view(np.uint8)[::4]) | is_unobserved))
    runs = _runs(sites, heavy, parents)
    labels, has_atom = runs.labels, runs.backbone[:, : _C + 1] >= 0
    is_amino_acid = runs.is_known | has_atom.all(axis=1)
    if not is_amino_acid.all():  # a trace may hold residues of any name, but calcium is none
        is_alone = (np.bincount(runs.owners) == 1) & has_atom[:, _CA] & ~labels["hetero"]
        is_amino_acid |= is_alone & ~np.strings.startswith(labels["name"], b"CA")

    joins = _joins(runs, is_amino_acid, sites.altlocs[heavy])
    has_backbone = np.zeros(len(labels) + 1, np.bool_)
    has_backbone[joins[has_atom.any(axis=1)]] = True
    is_own = joins == np.arange(len(labels))
    kept = is_own & has_backbone[:-1]
    owners = runs.owners
    if not kept.all():
        for flags, reason in ((is_amino_acid & (joins < 0), "is an alternative"), (is_own & ~kept, "has no backbone")):
            left_out += [f"{described(labels[at : at + 1])} {reason}" for at in np.flatnonzero(flags).tolist()]
        owners = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[joins][owners]

    names = _standard_names(runs, joins[runs.owners])
    keys = owners.astype(np.int64) << 32 | names.view(np.uint32)
    if kept.all() and names is runs.names and changes(np.sort(keys)).all():
        return runs
    atoms = np.sort(np.unique(keys, return_index=True)[1])  # of a residue's atoms of one name, the first
    atoms = atoms[owners[atoms] >= 0]
    atoms = atoms[np.argsort(owners[atoms], kind="stable")]
    return replace(runs, names=names).regrouped(np.flatnonzero(kept), atoms, owners[atoms])


def _runs(sites: Sites, atoms: Integers, parents: Mapping[str, str]) -> Residues:
    """A residue for each run of these atoms that share a label. It also ends where its first atom comes again."""
    owners, names, locations = sites.owners[atoms], sites.names[atoms], sites.altlocs[atoms].view(np.uint8)
    firsts = np.maximum.accumulate(np.arange(len(atoms)) * changes(owners))
    starts = (names.view(np.uint32) == names.view(np.uint32)[firsts]) & (locations == locations[firsts])
    labels = sites.labels.take(owners[starts])
    letters = np.array(letters_of(labels["name"].tolist(), parents), "S1")
    is_known = letters != b""
    letters[~is_known] = b"X"
    xyz = sites.xyz.take(atoms, axis=0)
    return Residues(labels, letters, is_known, starts.cumsum() - 1, names, xyz, sites.b_factors[atoms])


def _joins(runs: Residues, is_amino_acid: Flags, altlocs: NDArray[np.bytes_]) -> Integers:
    """For each run of atoms: itself if it is a residue, the earlier run that it completes, or -1 if it is left out."""
    labels, alpha_carbons, candidates = runs.labels, runs.backbone[:, _CA], np.flatnonzero(is_amino_acid)
    joins = np.where(is_amino_acid, np.arange(len(labels)), -1)
    keys = list(zip(*(labels[field][candidates].tolist() for field in ("chain", "number", "insertion")), strict=True))
    if len(set(keys)) == len(keys):
        return joins
    bounds = np.searchsorted(runs.owners, np.arange(len(labels) + 1))
    anchors = np.where(alpha_carbons >= 0, alpha_carbons, bounds[:-1])
    has_centre, locations = (alpha_carbons >= 0).tolist(), altlocs[anchors].tolist()
    latest: dict[tuple[bytes, int, bytes], int] = {}
    for run, key in zip(candidates.tolist(), keys, strict=True):
        earlier = latest.setdefault(key, run)
        if earlier == run:
            continue
        is_alike = labels["name"][run] == labels["name"][earlier]
        is_alternative = locations[run] and locations[earlier] and locations[run] != locations[earlier]
        is_near = np.linalg.norm(runs.xyz[anchors[run]] - runs.xyz[anchors[earlier]]) < _SAME_PLACE
        if is_alternative or is_near:
            joins[run] = earlier if is_alike and (is_alternative or run == earlier + 1) else -1
        elif is_alike and not (has_centre[run] and has_centre[earlier]):
            own, others = (runs.names[bounds[at] : bounds[at + 1]].tolist() for at in (run, earlier))
            if locations[run] or set(own).isdisjoint(others):
                joins[run] = earlier
        if joins[run] == run:
            latest[key] = run
    return joins


def _standard_names(runs: Residues, owners: Integers) -> NDArray[np.bytes_]:
    """The runs' own array, if no atom needs another name."""
    renamings = [(b"CD", b"CD1", runs.letters == b"I"), (b"SE", b"SD", runs.letters == b"M")]
    if (lacks_oxygen := runs.backbone[:, _O] < 0).any():
        renamings += [(old, new, lacks_oxygen) for old, new in _LAST_OXYGENS.items()]
    names = runs.names
    for old, new, in_residues in renamings:
        if (is_renamed := is_named(names, old) & in_residues[owners]).any():
            names = np.where(is_renamed, new, names)
    return names
