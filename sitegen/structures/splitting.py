"""Which residues make one chain, and their places in its full sequence.

A chain's id alone does not tell, and TER marks breaks as well as ends.
"""

import math
import string
from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from sitegen.common import limits
from sitegen.common.arrays import Flags, Integers
from sitegen.common.sequences import ONE_LETTER
from sitegen.structures.alignment import Alignable, agree
from sitegen.structures.placing import align
from sitegen.structures.residues import ALPHA_CARBON_STEP, Residues, described, is_named, letters_of
from sitegen.structures.sites import EntryHeader, Labels, UnreadableError, changes, groups

_LONGEST_GAP = 30  # in the numbers, between residues that nothing else shows to be of one chain
_WIDEST_BREAK = 25.0  # Å, where the numbers do not allow more
_LARGEST_LIGAND = 4  # residues
_SHORTEST_SEGMENT = 5  # residues, on average; where the columns of segid change more often, they hold something else
LONGEST_CHAIN = 20_000  # residues; the PDB's longest have under 10,000
MISMATCHES = 0.05  # of the residues, before the header's sequence is taken to be another chain's
_LONGEST_FILLING = 200  # beyond it, a jump in the numbers is likelier to mark another part of a fusion


class Strand(NamedTuple):
    """The residues of one chain, before they have places in its full sequence."""

    name: str
    residues: Integers
    bonded: Flags  # each residue but the last, to the next


def strands_of(residues: Residues, header: EntryHeader, left_out: list[str]) -> list[Strand]:
    """In the file's order. Residues that are in none are added to `left_out`, with the reason."""
    is_last = np.zeros(len(residues.labels), np.bool_)
    is_last[residues.owners[is_named(residues.names, b"OXT")]] = True
    found = []
    for group in groups(residues.labels["chain"]):
        bonded = residues.bonded(group)
        if ligands := list(_ligands(residues, group, bonded)):
            left_out += [f"{described(residues.labels[ligand])} is bonded to no chain" for ligand in ligands]
            group = np.setdiff1d(group, np.concatenate(ligands))
            bonded = residues.bonded(group)
        if not len(group):
            continue
        starts = _starts(residues, group, bonded, is_last[group], header)
        for start, stop in pairwise([*starts, len(group)]):
            if (residues.backbone[group[start:stop], 1] >= 0).any():
                found.append((group[start:stop], bonded[start : stop - 1]))
            else:
                left_out.append(f"{described(residues.labels[group[start:stop]])} has no alpha carbon")
    found.sort(key=lambda strand: strand[0][0])
    names = _names(residues.labels.take([members[0] for members, _ in found]))
    return [Strand(name, *strand) for name, strand in zip(names, found, strict=True)]


def _after_breaks(bonded: Flags) -> list[int]:
    return [at + 1 for at in (~bonded).nonzero()[0].tolist()]


def _ligands(residues: Residues, group: Integers, bonded: Flags) -> Iterator[Integers]:
    """Free amino acids, and the likes of SAM, among the residues with one chain id."""
    pieces = pairwise([0, *_after_breaks(bonded), len(group)])
    if not (short := [(start, stop) for start, stop in pieces if stop - start <= _LARGEST_LIGAND]):
        return
    labels = residues.labels.take(group)
    is_foreign = labels["hetero"] | ~residues.is_known[group]
    is_all_foreign = is_foreign.all()
    for start, stop in short:
        if labels["position"][start] > 0:
            continue
        sides = [labels[at - 1 : at + 1] for at in (start, stop) if 0 < at < len(group)]
        is_close = [0 < after["number"] - before["number"] <= _LONGEST_GAP for before, after in sides]
        is_beside = [
            before["part"] == after["part"] and before["segment"] == after["segment"] for before, after in sides
        ]
        if is_foreign[start:stop].all() and not is_all_foreign:
            name = labels["name"][start].decode("ascii", "replace")
            is_modified = residues.is_known[group[start]] and name not in ONE_LETTER
            is_in_line = [close and beside for close, beside in zip(is_close, is_beside, strict=True)]
            is_ligand = sum(is_in_line) < (1 if is_modified else 2)
        else:
            is_ligand = stop - start == 1 and not any(is_close) and not any(is_beside)
        if is_ligand:
            yield group[start:stop]


def _starts(residues: Residues, group: Integers, bonded: Flags, is_last: Flags, header: EntryHeader) -> list[int]:
    """Where a chain starts, among the residues with one chain id. Only a missing bond can part two."""
    starts = [0]
    if bonded.all():
        return starts
    labels, atoms = residues.labels.take(group), residues.backbone[group, :3].max(axis=1)
    numbers, parts, segments = (labels[field].tolist() for field in ("number", "part", "segment"))
    has_segments = _SHORTEST_SEGMENT * (np.count_nonzero(changes(labels["segment"])) - 1) <= len(labels)
    has_id = bool(labels["chain"][0] or header.target)
    fits_header = header.sequences_by == "chain" and len(labels) <= len(header.sequences.get(header.key_of(labels), []))
    used: set[int] = set()
    for last, at in pairwise([0, *_after_breaks(bonded)]):
        used.update(numbers[last:at])
        step = numbers[at] - numbers[at - 1]
        after_ter = parts[at] != parts[at - 1]
        in_new_segment = has_segments and segments[at] != segments[at - 1]
        restarts = step < 0 and numbers[at] in used and not labels["position"][at] > labels["position"][at - 1]
        if fits_header:
            is_new = restarts and (after_ter or in_new_segment)
        elif restarts or in_new_segment:
            is_new = True
        else:
            distance, reach = math.dist(*residues.xyz[atoms[at - 1 : at + 1]].tolist()), ALPHA_CARBON_STEP * abs(step)
            if 1 < step <= _LONGEST_GAP and distance <= reach:  # the missing residues could bridge it
                is_new = False
            elif has_id:
                is_far = distance > max(reach, _WIDEST_BREAK) and not header.target
                is_new = after_ter and (is_last[at - 1] or is_far)
            else:
                is_new = after_ter or is_last[at - 1]
        if is_new:
            starts.append(at)
            used.clear()
    return starts


def _names(firsts: Labels) -> list[str]:
    """Chains that share an id take their segids, or else A, A2, A3. Those with no id take letters that are free."""
    ids, segments = ([text.decode("ascii", "replace") for text in firsts[key].tolist()] for key in ("chain", "segment"))
    sharing: dict[str, list[str]] = {}
    for name, segment in zip(ids, segments, strict=True):
        sharing.setdefault(name, []).append(segment)
    taken = set(ids)
    spare = {name: _spare_names(name) for name in sharing}
    by_segment = {name for name, own in sharing.items() if len(set(own) - taken - {""}) == len(own) > 1}
    names: dict[str, None] = {}
    for name, segment in zip(ids, segments, strict=True):
        if name in by_segment and segment not in taken:
            name = segment
        elif not name or name in names:
            name = next(free for free in spare[name] if free not in taken)
        names[name] = None
        taken.add(name)
    return list(names)


def _spare_names(name: str) -> Iterator[str]:
    if not name:
        yield from string.ascii_uppercase
    yield from (f"{name or 'blank'}{number}" for number in count(2))


class Sequenced(NamedTuple):
    sequence: str
    places: Integers  # from 0, for each residue of the strand


def sequenced(strand: Strand, residues: Residues, header: EntryHeader, *, fill_gaps: bool = True) -> Sequenced:
    """On the header's sequence, where the file shows one way to put every residue there.

    Otherwise the sequence is that of the residues seen. To `fill_gaps` is to add an X for each number that a break
    skips, so that the difference of two positions is still their separation.
    """
    labels = residues.labels.take(strand.residues)
    names = header.sequences.get(header.key_of(labels), [])
    if max(len(labels), len(names)) > LONGEST_CHAIN:
        raise UnreadableError(f"a chain is longer than the limit of {LONGEST_CHAIN:,} residues")
    seen = residues.letters[strand.residues].tobytes().decode()
    if len(names) >= len(seen):
        full = "".join(letter or "X" for letter in letters_of(names, header.parents))
        own = Alignable.of(seen, _after_breaks(strand.bonded))
        own.numbers[:], own.is_numbered[:] = labels["number"], True
        whole = Alignable.of(full)
        for places, allowed in _placements(labels, header, own, whole):
            is_in_order = places[0] >= 0 and places[-1] < len(full) and (places[1:] > places[:-1]).all()
            if is_in_order and np.count_nonzero(~agree(own.codes, whole.codes[places])) <= allowed * len(seen):
                return Sequenced(full, places)
    if not fill_gaps or strand.bonded.all():
        return Sequenced(seen, np.arange(len(seen)))
    steps = np.diff(labels["position"] if labels["position"].all() else labels["number"])
    places = np.cumsum(np.append(0, np.where(strand.bonded, 1, steps.clip(1, _LONGEST_FILLING + 1))))
    if places[-1] >= limits.CHAIN_LENGTH:
        raise UnreadableError(f"a chain with its gaps is longer than the limit of {limits.CHAIN_LENGTH:,} residues")
    letters = np.full(places[-1] + 1, b"X")
    letters[places] = residues.letters[strand.residues]
    return Sequenced(letters.tobytes().decode(), places)


def _placements(
    labels: Labels, header: EntryHeader, own: Alignable, whole: Alignable
) -> Iterator[tuple[Integers, float]]:
    """From the best witness to the worst, each with the share of mismatches that it may have."""
    stated = labels["position"] - 1
    yield stated, 0
    missing = header.missing.get(labels["chain"][0].decode("ascii", "replace"), [])
    if missing and len(missing) + len(labels) == len(whole.codes):
        # Each residue comes after those that REMARK 465 lists with a lower number.
        keys = np.array(missing, [("number", np.int64), ("insertion", "S1")])
        before = np.searchsorted(np.sort(keys), labels[["number", "insertion"]].astype(keys.dtype))
        yield np.arange(len(labels)) + before, 0
    places, is_unique = align(own, whole)
    if is_unique:
        yield places, MISMATCHES
    yield stated, MISMATCHES
