"""The confidence that a model states in its B-factor column, and how well it foretells which residues are right."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from sitegen.common.arrays import Floats, Integers, ratio
from sitegen.common.errors import InputError
from sitegen.importing.import_report import ImportReport
from sitegen.structures.chain import ProteinChain

RIGHT_RESIDUE = 60  # Cα lDDT
# No program's pLDDT is typically as low as the first, nor its expected error as high as the second.
_LOWEST_PLDDT, _HIGHEST_ERROR = 15, 25


def stated_confidence(model: ProteinChain, kind: str) -> Floats:
    """For each position, from its Cα: pLDDT from 0 to 100, or the expected error in Å with a minus sign."""
    alphas = (model.atom_names == b"CA") & np.isfinite(model.b_factors)
    stated = np.full(len(model.sequence), np.nan)
    if model.b_factors[alphas].any():  # a column of zeros was left empty
        stated[model.positions[alphas]] = model.b_factors[alphas]
    if kind == "angstrom":
        return -stated
    return stated if (stated > 1).any() else (100 * stated).round(4)  # ESMFold can write pLDDT from 0 to 1


def b_factor_range(model: ProteinChain) -> tuple[float, float, float]:
    """The least, the mean and the most of its Cα."""
    stated = model.b_factors[(model.atom_names == b"CA") & np.isfinite(model.b_factors)]
    return (float(stated.min()), float(stated.mean()), float(stated.max())) if len(stated) else (0, 0, 0)


def check_confidence(kind: str, ranges: Mapping[str, tuple[float, float, float]], report: ImportReport) -> None:
    """Raises InputError unless a method's B-factors, given by their range in each file, can be of this kind."""
    meant, highest = ("a pLDDT", 100) if kind == "plddt" else ("an error in Å", np.inf)
    remedy = "Check what the column holds, and --confidence."
    for file, (least, _, most) in ranges.items():
        if least < 0 or most > highest:
            cause = f"it has the B-factor {least if least < 0 else most:g}, which cannot be {meant}."
            raise InputError.at(file, None, cause, remedy)
    if why := _why_not(kind, np.array(list(ranges.values()))):
        cause = f"the B-factors of this method's models {why}, so they cannot be {meant}."
        raise InputError.at(next(iter(ranges)), None, cause, remedy)
    report.notes += [
        f"{file}: its B-factors are 0, so it states no confidence." for file in ranges if not ranges[file][2]
    ]


def _why_not(kind: str, ranges: Floats) -> str:
    if ranges[:, 0].min() == ranges[:, 2].max():
        return f"are all {ranges.max():g}"
    means = ranges[ranges[:, 2] > 1, 1]
    if not len(means):
        return "all lie between 0 and 1, like a pLDDT" if kind == "angstrom" else ""
    typical = np.median(means)
    is_unlikely = typical > _HIGHEST_ERROR if kind == "angstrom" else typical < _LOWEST_PLDDT
    return f"are typically {typical:.1f}" if is_unlikely else ""


def areas_under_roc(confidence: Floats, lddt_ca: Floats, lengths: Integers, *, cumulative: bool = False) -> Floats:
    """For each of consecutive groups of residues; with `cumulative`, for all the groups up to it.

    The area is the chance that a right residue has a higher confidence than a wrong one, with a tie as half. It is
    undefined where all residues are right, or all wrong.
    """
    known = ~np.isnan(confidence) & ~np.isnan(lddt_ca)
    levels, ranks = np.unique(confidence[known], return_inverse=True)
    codes = 2 * ranks + (lddt_ca[known] >= RIGHT_RESIDUE)
    bounds = np.append(0, known.cumsum())[np.append(0, lengths.cumsum())]
    areas, tallies = np.empty(len(lengths)), np.zeros(2 * len(levels), np.int64)
    for group, (start, stop) in enumerate(pairwise(bounds)):
        own = np.bincount(codes[start:stop], minlength=len(tallies))
        tallies = tallies + own if cumulative else own
        wrong, right = tallies[::2], tallies[1::2]  # at each level of confidence
        areas[group] = ratio((right * (wrong.cumsum() - wrong / 2)).sum(), right.sum() * wrong.sum())
    return areas
