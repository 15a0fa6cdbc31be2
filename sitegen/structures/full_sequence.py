"""A chain's full sequence, and the places in it of the residues that have coordinates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sitegen.common import limits
from sitegen.structures.alignment import Alignable, agree, align
from sitegen.structures.residues import Residues, letters_of
from sitegen.structures.sites import EntryHeader, Indices, Labels, UnreadableError
from sitegen.structures.splitting import Strand, full_sequence

LONGEST_CHAIN = 20_000  # residues; the PDB's longest have under 10,000
MISMATCHES = 0.05  # of the residues, before the header's sequence is taken to be another chain's
_LONGEST_FILLING = 200  # beyond it, a jump in the numbers is likelier to mark another part of a fusion


class Sequenced(NamedTuple):
    sequence: str
    places: Indices  # from 0, for each residue of the strand


def sequenced(strand: Strand, residues: Residues, header: EntryHeader, *, fill_gaps: bool = True) -> Sequenced:
    """On the header's sequence, where the file shows one way to put every residue there.

    Otherwise the sequence is that of the residues seen. To `fill_gaps` is to add an X for each number that a break
    skips, so that the difference of two positions is still their separation.
    """
    labels = residues.labels[strand.residues]
    names = full_sequence(labels, header)
    if max(len(labels), len(names)) > LONGEST_CHAIN:
        raise UnreadableError(f"a chain is longer than the limit of {LONGEST_CHAIN:,} residues")
    seen = residues.letters[strand.residues].tobytes().decode()
    if len(names) >= len(seen):
        full = "".join(letter or "X" for letter in letters_of(names, header.parents))
        breaks = (np.flatnonzero(~strand.bonded) + 1).tolist()
        own = Alignable(Alignable.of(seen).letters, breaks, labels["number"], np.ones(len(seen), np.bool_))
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
) -> Iterator[tuple[Indices, float]]:
    """From the best witness to the worst, each with the share of mismatches that it may have."""
    stated = labels["position"] - 1
    yield stated, 0
    missing = header.missing.get(labels["chain"][0].decode("ascii", "replace"), [])
    if missing and len(missing) + len(labels) == len(whole.codes):
        # Each residue comes after those that REMARK 465 lists with a lower number.
        keys = np.array(missing, [("number", np.int64), ("insertion", "S1")])
        before = np.searchsorted(np.sort(keys), labels[["number", "insertion"]].astype(keys.dtype))
        yield np.arange(len(labels)) + before, 0
    alignment = align(own, whole)
    if alignment.is_unique:
        yield alignment.places, MISMATCHES
    yield stated, MISMATCHES
