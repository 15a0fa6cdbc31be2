"""Users' arrays of coordinates as pairs of chains."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.models.atoms import ALPHA_STEP, CA, NAMES, PLACES, Chain, lay_out, other_unit, steps_between
from sitegen.common.arrays import Codes, Flags, Floats, from_tensor
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.limits import FARTHEST
from sitegen.common.sequences import BACKBONE

# AlphaFold's order, which OpenFold and ESMFold share.
ATOM37 = (
    "N CA C CB O CG CG1 CG2 OG OG1 SG CD CD1 CD2 ND1 ND2 OD1 OD2 SD CE CE1 CE2 CE3 NE NE1 NE2 OE1 OE2 CH2 NH1 NH2 OH "
    "CZ CZ2 CZ3 NZ OXT"
)
AATYPE = "ARNDCQEGHILKMFPSTWYVXX"  # its order too; the last two are an unknown residue and a gap


class AtomLayout(NamedTuple):
    """What the last axes of an array mean."""

    names: list[str] | None  # of each residue's atoms; None where they depend on the residue, as in atom14
    shape: tuple[int, ...]  # of one residue

    @classmethod
    def named(cls, atoms: str | Sequence[str] | None) -> "AtomLayout":
        if atoms is None:
            return cls(["CA"], (3,))
        if isinstance(atoms, str) and atoms == "atom14":
            return cls(None, (PLACES, 3))
        names = atoms.replace("atom37", ATOM37).replace(",", " ").split() if isinstance(atoms, str) else list(atoms)
        if "CA" not in names or len(set(names)) < len(names) or not set(names) <= set(ATOM37.split()):
            raise SitegenError(
                '`atoms` is "atom14", "atom37" or the names of different heavy atoms, with CA among them.'
            )
        return cls(names, (len(names), 3))

    @property
    def has_side_chains(self) -> bool:
        return self.names is None or not set(self.names) <= {*BACKBONE, "CB", "OXT"}

    def chain(self, letters: Codes, positions: Floats) -> Chain:
        if self.names is None:
            return Chain(letters, np.where((NAMES[letters] != b"")[:, :, None], positions, np.nan))
        residues = np.repeat(np.arange(len(letters)), len(self.names))
        return lay_out(letters, residues, np.tile(np.array(self.names, "S"), len(letters)), positions.reshape(-1, 3))


class ModelPairs(NamedTuple):
    structures: list[Chain]
    models: list[list[Chain]]  # of each structure
    shape: tuple[int, ...]  # of the batch: (), (models) or (items, samples)


def pairs_of(
    observed: Any, predicted: Any, mask: Any, predicted_mask: Any, layout: AtomLayout, sequence: Any
) -> ModelPairs:
    structures, outer = _chains_in(observed, mask, layout, "observed")
    models, shape = _chains_in(predicted, predicted_mask, layout, "predicted")
    if not models:
        raise SitegenError("The batch holds no models.")
    if outer not in (shape[: len(outer)], (*shape[:1], 1)):
        sizes = [" × ".join(map(str, one)) or "1" for one in (outer, shape)]
        raise SitegenError(f"There are {sizes[0]} structures and {sizes[1]} models. Give one for each.")
    sequences = _sequences(sequence, outer)
    pairs, each = ModelPairs([], [], shape), len(models) // len(structures)
    for number, (positions, text) in enumerate(zip(structures, sequences, strict=True)):
        structure = layout.chain(_letters(text, positions, layout, number), positions)
        _check_structure(structure, number, in_batch=bool(outer))
        pairs.structures.append(structure)
        own = range(number * each, (number + 1) * each)
        pairs.models.append([_model_of(structure, models[index], layout, index) for index in own])
    return pairs


def _array(values: Any, role: str) -> NDArray[Any]:
    try:
        return np.ma.asarray(from_tensor(values), np.float64)
    except (TypeError, ValueError) as error:
        raise SitegenError(f"`{role}` is not an array of numbers.") from error


def _chains_in(values: Any, mask: Any, layout: AtomLayout, role: str) -> tuple[list[Floats], tuple[int, ...]]:
    """Each chain's coordinates, with NaN where masked, and the shape of their batch."""
    depth = 1 + len(layout.shape)
    if not (isinstance(values, list | tuple) and values and _array(values[0], role).ndim >= depth):
        block = _masked(values, mask, layout, role)
        return [block[index] for index in np.ndindex(block.shape[:-depth])], block.shape[:-depth]
    masks = [None] * len(values) if mask is None else list(mask)
    if len(masks) != len(values):
        raise SitegenError(f"`{role}` has {len(values)} chains and its mask {len(masks)}. Give a mask for each.")
    items = [_chains_in(one, flags, layout, role) for one, flags in zip(values, masks, strict=True)]
    if len({shape for _, shape in items}) > 1 or len(items[0][1]) > 1:
        raise SitegenError(f"The items of `{role}` must each be one chain, or the same number of samples.")
    return [chain for chains, _ in items for chain in chains], (len(items), *items[0][1])


def _masked(values: Any, mask: Any, layout: AtomLayout, role: str) -> Floats:
    array = _array(values, role)
    leading = array.ndim - len(layout.shape)
    if leading not in (1, 2, 3) or array.shape[leading:] != layout.shape:
        expected = ", ".join(map(str, ("residues", *layout.shape)))
        raise SitegenError(
            f"`{role}` has the shape {array.shape}, not ({expected}) or a batch of those. "
            "For more atoms than Cα, name them with `atoms`."
        )
    absent: Flags = np.any(np.ma.getmaskarray(array), axis=-1)
    positions = np.ma.getdata(array)
    if mask is not None:
        flags = np.ma.filled(_array(mask, "mask"), 0)
        shapes = absent.shape, absent.shape[:leading]
        if leading > 1 and flags.shape not in shapes and flags.ndim >= leading - 1:  # one mask for all the samples
            flags = np.expand_dims(flags, leading - 2).repeat(absent.shape[leading - 2], leading - 2)
        if flags.shape not in shapes or not ((flags == 0) | (flags == 1)).all():
            raise SitegenError(
                f"The mask of `{role}` must be true or false for each residue, {absent.shape[:leading]}, or each atom."
            )
        absent |= (flags == 0).reshape(flags.shape + (1,) * (absent.ndim - flags.ndim))
    if role == "observed":
        absent |= np.isnan(positions).any(axis=-1)
    # An unmasked fault stays apart from a masked atom, until it is known whether its residue has such an atom.
    positions = np.where(np.abs(positions) < FARTHEST, positions, np.inf)
    positions[absent] = np.nan
    return positions


def _sequences(given: Any, shape: tuple[int, ...]) -> list[str | None]:
    """One for each structure. Whole numbers become letters."""
    count, given = math.prod(shape), from_tensor(given)
    if given is None or isinstance(given, str):
        return [given] * count
    if not np.iterable(given) or not any(map(np.iterable, given)):
        return [_spelled(_array(given, "sequence"))] * count
    sequences = list(given)
    if len(sequences) != math.prod(shape[:1]):
        raise SitegenError(f"There are {count} structures and {len(sequences)} sequences. Give one for each.")
    texts = [one if isinstance(one, str) else _spelled(_array(one, "sequence")) for one in sequences]
    return [text for text in texts for _ in range(count // len(texts))]


def _spelled(aatype: NDArray[Any]) -> str:
    if aatype.ndim != 1 or not np.isin(aatype, range(len(AATYPE))).all():
        raise SitegenError(f"`sequence` holds letters, or AlphaFold's aatype: whole numbers that index {AATYPE}.")
    return "".join(AATYPE[number] for number in aatype.astype(int))


def _letters(sequence: str | None, positions: Floats, layout: AtomLayout, number: int) -> Codes:
    if sequence is None:
        if layout.has_side_chains:
            raise SitegenError("Side chains need `sequence`, which tells their atoms and which of those are symmetric.")
        return np.full(len(positions), ord("A"), np.uint8)
    if not re.fullmatch("[A-Za-z]*", sequence):
        raise SitegenError(f"The sequence {quoted(sequence)} must be a string of one letter for each residue.")
    if len(sequence) > len(positions) or not np.isnan(positions[len(sequence) :]).all():
        cause = f"Structure {number} has {len(positions)} residues and its sequence {len(sequence)}."
        raise SitegenError(f"{cause} Give a letter for each, and mask any padding.")
    return np.frombuffer(sequence.upper().ljust(len(positions), "X").encode(), np.uint8)


def _check_structure(structure: Chain, number: int, *, in_batch: bool) -> None:
    if np.isinf(structure.positions).any():
        raise SitegenError(f"Structure {number} has a coordinate that is infinite, or beyond {FARTHEST:,.0f} Å.")
    if ((structure.positions == 0).all(axis=2)).sum() > 1:
        raise SitegenError(f"Structure {number} has several atoms at (0, 0, 0). If they are padding, give `mask`.")
    if not in_batch and not structure.present[:, CA].any():
        raise SitegenError("The structure has no observed Cα. `mask` must be true where a residue was observed.")
    if len(steps := steps_between(structure.positions[:, CA])) > 1 and not 2 < (step := np.median(steps)) < 6:
        raise SitegenError(
            f"In structure {number}, neighbouring Cα are typically {step:.2g} apart, not {ALPHA_STEP}. "
            "Give coordinates in Å; for more atoms than Cα, name them with `atoms`."
        )


def _model_of(structure: Chain, positions: Floats, layout: AtomLayout, number: int) -> Chain:
    if len(positions) != len(structure.letters):
        cause = f"Model {number} has {len(positions)} residues and its structure {len(structure.letters)}."
        raise SitegenError(f"{cause} Give both the same rows, and mask those that one lacks.")
    model, observed = layout.chain(structure.letters, positions), structure.present
    # Where the structure has nothing, the model may hold padding, which must not clash.
    is_padding = np.isinf(model.positions).any(axis=2) | (model.positions == 0).all(axis=2)
    model.positions[(is_padding & ~observed) | ~observed[:, CA, None]] = np.nan
    if len(faulty := np.flatnonzero(np.isinf(model.positions).any(axis=(1, 2)))):
        raise SitegenError(
            f"Model {number} has a coordinate that is NaN, infinite or beyond {FARTHEST:,.0f} Å, in row {faulty[0]}. "
            "Mark what a model leaves out with `predicted_mask`."
        )
    if unit := other_unit(model.positions[:, CA]):
        raise SitegenError(f"Model {number} seems to be in {unit}. Give coordinates in Å.")
    return model
