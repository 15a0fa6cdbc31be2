"""One coordinate file as rows of chains.tsv."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from sitegen.common import limits
from sitegen.common.arrays import Integers
from sitegen.common.errors import InputError
from sitegen.common.pdb_ids import entry_id
from sitegen.common.sequences import TO_THREE_STATES
from sitegen.structures.chain import ProteinChain, breaks_between
from sitegen.structures.dssp import Assignment, Dssp, assign
from sitegen.structures.read import arranged, parse, protein_chain, refusing
from sitegen.structures.sites import EntryHeader, Sites
from sitegen.structures.splitting import sequenced
from sitegen.structures.write import chain_file

SHORTEST = 30  # residues

ChainCells = dict[str, str]
_StateByNumber = dict[tuple[int, bytes], str]  # three states, by residue number and insertion code


class EntryRows(NamedTuple):
    chains: dict[str, ChainCells]  # by id, such as 1abc_A
    released: str
    experiment: str  # "model" for a computed model, which is no observation
    supersedes: list[str]  # PDB ids
    structures: dict[str, tuple[str, bytes]]  # by id, where asked for: the suffix and content of the file to store

    @property
    def predicted(self) -> bool:
        return self.experiment == "model"


class ObservedChain(NamedTuple):
    structure: ProteinChain
    row: ChainCells
    with_gaps: ProteinChain | None  # if asked for, and if it differs: the structure as `fill_gaps` gives it


class ObservedEntry(NamedTuple):
    chains: list[ObservedChain]
    left_out: list[str]  # residues of the first model that are in none of them, with the reason
    header: EntryHeader


def read_entry(
    content: bytes,
    file: str,
    dssp: Dssp = "embedded",
    *,
    shortest: int = SHORTEST,
    structures: bool = False,
    needs_states: Callable[[EntryHeader], bool] | None = None,
) -> EntryRows:
    """The protein chains of a PDB or mmCIF file, for a collection. Their ids start with the name of the `file`.

    Of chains with one sequence, the first of those with the most observed residues is kept. Raises InputError.
    """
    chains, _, header = read_observed(
        content, file, dssp, shortest=shortest, copies=False, fill_gaps=structures, needs_states=needs_states
    )
    entry = entry_id(re.split(r"[/\\]", file)[-1])
    named = {f"{entry}_{chain.structure.name}": chain for chain in chains}
    if not all(name.isprintable() and len(name) <= limits.ID_LENGTH and name == name.strip() for name in named):
        cause = "the names of the file and its chains do not make usable ids."
        raise InputError.at(ascii(file), None, cause, f"Keep them to {limits.ID_LENGTH} visible characters.")
    files = {name: chain_file(chain.structure) for name, chain in named.items() if structures}
    rows = {name: chain.row for name, chain in named.items()}
    return EntryRows(rows, header.released, header.experiment, header.supersedes, files)


def read_observed(
    content: bytes,
    file: str,
    dssp: Dssp | None,
    *,
    shortest: int = 1,
    copies: bool = True,
    fill_gaps: bool = False,
    also_with_gaps: bool = False,
    needs_states: Callable[[EntryHeader], bool] | None = None,
) -> ObservedEntry:
    """With no `dssp`, the rows have no states. Raises InputError.

    `fill_gaps` is for chains whose atoms are kept. Such a chain needs only its alpha carbons.
    """
    with refusing(file):
        header, sites, models = parse(content)
        if needs_states and not needs_states(header):
            dssp = None
        residues, strands, left_out = arranged(sites, header)
        placed = [sequenced(strand, residues, header, fill_gaps=fill_gaps) for strand in strands]
        counts = [np.count_nonzero(residues.is_whole[strand.residues]) for strand in strands]
        chosen: dict[int | str, int] = {}
        for chain in np.argsort(np.negative(counts), kind="stable").tolist():
            sequence, places = placed[chain]
            if dssp and not counts[chain] and not fill_gaps:
                left_out.append(f"chain {strands[chain].name} has no residue with the whole backbone that DSSP needs")
            elif 2 * sum(sequence[place] == "X" for place in places.tolist()) >= len(places):
                left_out.append(f"chain {strands[chain].name} is half unknown residues, or more")
            elif len(sequence) >= shortest:
                chosen.setdefault(chain if copies else sequence, chain)
        rows = {}
        for chain in sorted(chosen.values()):
            breaks = breaks_between(placed[chain].places, strands[chain].bonded)
            rows[chain] = {"sequence": placed[chain].sequence, "breaks": " ".join(map(str, breaks))} | header.facts
        if dssp and rows:
            states = {}
            for chain, assigned in assign(residues, strands, rows, dssp, areas=True):
                sequence, places = placed[chain]
                rows[chain] |= _tracks(len(sequence), places[residues.is_whole[strands[chain].residues]], assigned)
                states[strands[chain].name] = _by_number(assigned)
            others = models if states and header.experiment in ("NMR", "") else ()
            disagreements = _disagreements(states, others, header, dssp)
            for chain, row in rows.items():
                row |= disagreements.get(strands[chain].name, {})
        chains = []
        for at, row in rows.items():
            filled = sequenced(strands[at], residues, header) if also_with_gaps else placed[at]
            with_gaps = protein_chain(strands[at], residues, filled) if filled.sequence != row["sequence"] else None
            chains.append(ObservedChain(protein_chain(strands[at], residues, placed[at]), row, with_gaps))
    return ObservedEntry(chains, left_out, header)


def _tracks(length: int, places: Integers, assigned: Assignment) -> ChainCells:
    dssp, accessibility = np.full(length, "?"), np.full(length, np.nan)
    dssp[places], accessibility[places] = assigned.states, assigned.areas
    return {
        "dssp": "".join(dssp.tolist()),
        "breaks": " ".join(map(str, breaks_between(places, ~assigned.follows_break[1:]))),
        "accessibility": " ".join(f"{area:.0f}" for area in accessibility.tolist()).replace("nan", "?"),
    }


def _by_number(assigned: Assignment) -> _StateByNumber:
    reduced = "".join(assigned.states.tolist()).translate(TO_THREE_STATES)
    pairs = zip(assigned.labels[["number", "insertion"]].tolist(), reduced, strict=True)
    return {number: state for number, state in pairs if state != "?"}


def _disagreements(
    first: dict[str, _StateByNumber], others: Iterable[Sites], header: EntryHeader, dssp: Dssp
) -> dict[str, ChainCells]:
    """By chain, the percent of residues, over the other models, whose state is not that of the first."""
    differing: dict[str, list[bool]] = {name: [] for name in first}
    for sites in others:
        residues, strands, _ = arranged(sites, header)
        wanted = [chain for chain, strand in enumerate(strands) if strand.name in first]
        for chain, assigned in assign(residues, strands, wanted, dssp, areas=False) if wanted else ():
            name, own = strands[chain].name, _by_number(assigned)
            differing[name] += [own[number] != first[name][number] for number in own.keys() & first[name].keys()]
    return {name: {"nmr_disagreement": f"{100 * np.mean(flags):.1f}"} for name, flags in differing.items() if flags}
