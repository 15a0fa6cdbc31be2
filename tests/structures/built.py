"""Ideal backbones, written line by line so that a test can spell a file as any program would."""

import random
import runpy
from dataclasses import dataclass, replace

import gemmi

from support import ROOT

build_chain = runpy.run_path(str(ROOT / "docs" / "example" / "make_structures.py"))["build_chain"]
PLAN = "LL" + "H" * 14 + "LLLL" + "EEEEE12EEEEE" + "LLLL" + "H" * 12 + "LL"


def sequence(seed, length=30):
    return "".join(random.Random(seed).choices("ACDEFGHIKLMNQRSTVWY", k=length))


def three_letters(letter):
    return gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA)


@dataclass(frozen=True)
class Residue:
    name: str
    number: int
    atoms: tuple  # of (name, (x, y, z))
    chain: str = "A"
    record: str = "ATOM"
    segment: str = ""
    insertion: str = ""
    altloc: str = ""
    position: int = 0  # in the full sequence, from 1
    b_factor: float = 0.0
    occupancy: float = 1.0

    def but(self, **changes):
        return replace(self, **changes)

    def moved(self, shift):
        return self.but(atoms=tuple((name, tuple(round(x + shift, 3) for x in xyz)) for name, xyz in self.atoms))

    def only(self, *names):
        return self.but(atoms=tuple(atom for atom in self.atoms if atom[0] in names))

    @property
    def alpha_carbon(self):
        return dict(self.atoms)["CA"]


def residues(letters, first=1, shift=0.0, **labels):
    built = build_chain("A", letters, (PLAN * 20)[: len(letters)], shift)
    return [
        Residue(
            one.name, first + at, tuple((atom.name, tuple(atom.pos.tolist())) for atom in one), position=at + 1
        ).but(**labels)
        for at, one in enumerate(built)
    ]


def as_pdb(*parts):
    """Each part is a line, a residue or a list of either."""
    lines = []
    for part in parts:
        for one in part if isinstance(part, list) else [part]:
            if isinstance(one, str):
                lines.append(one)
                continue
            label = f"{one.name:<4}{one.chain:1}" if len(one.chain) < 2 else f"{one.name:<3}{one.chain}"
            lines += [
                f"{one.record:6}{len(lines) + at:5}  {name:3}{one.altloc:1}{label}{one.number:4}{one.insertion:1}   "
                f"{x:8.3f}{y:8.3f}{z:8.3f}{one.occupancy:6.2f}{one.b_factor:6.2f}      {one.segment}".rstrip()
                for at, (name, (x, y, z)) in enumerate(one.atoms, 1)
            ]
    return "".join(f"{line}\n" for line in lines).encode()


def seqres(letters, chain="A"):
    names = list(map(three_letters, letters))
    starts = range(0, len(names), 13)
    return [f"SEQRES{at // 13 + 1:4} {chain}{len(names):5}  {' '.join(names[at : at + 13])}" for at in starts]


def as_mmcif(members, full="", without=(), header=""):
    lines = ["data_test", header]
    if full:
        lines += ["_entity.id 1", "_entity.type polymer", "loop_"]
        lines += [f"_entity_poly_seq.{tag}" for tag in ("entity_id", "num", "mon_id")]
        lines += [f"1 {at} {three_letters(letter)}" for at, letter in enumerate(full, 1)]
    rows = [
        {"group_PDB": one.record, "label_atom_id": name, "label_alt_id": one.altloc, "label_comp_id": one.name}
        | {"label_asym_id": one.segment or one.chain, "label_entity_id": 1, "label_seq_id": one.position}
        | {"Cartn_x": f"{x}", "Cartn_y": f"{y}", "Cartn_z": f"{z}", "B_iso_or_equiv": f"{one.b_factor}"}
        | {"auth_asym_id": one.chain, "auth_seq_id": f"{one.number}", "pdbx_PDB_ins_code": one.insertion}
        | {"occupancy": f"{one.occupancy}"}
        for one in members
        for name, (x, y, z) in one.atoms
    ]
    tags = [tag for tag in rows[0] if tag not in without]
    lines += ["loop_", *(f"_atom_site.{tag}" for tag in tags)]
    lines += [" ".join(str(row[tag] or ".") for tag in tags) for row in rows]
    return "".join(f"{line}\n" for line in lines).encode()
