"""Users' arrays of coordinates as pairs of chains."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.models.atoms import CA, PLACES, Chain, atom_names, lay_out
from sitegen.common.arrays import Codes, Flags, Floats, from_tensor
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.limits import FARTHEST
from sitegen.common.sequences import BACKBONE

# AlphaFold's order, which OpenFold and ESMFold share.
ATOM37 = (
    "N CA C CB O CG CG1 CG2 OG OG1 SG CD CD1 CD2 ND1 ND2 OD1 OD2 SD CE CE1 CE2 CE3 NE NE1 NE2 OE1 OE2 CH2 NH1 NH2 OH "
    "CZ CZ2 CZ3 NZ OXT"
)
ALPHA_STEP = (2.0, 6.0)  # Å; neighbouring Cα are 3.8 apart

_OWN_PLACES = np.array([np.arange(PLACES) < len(atom_names(chr(code))) for code in range(256)])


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
            return Chain(letters, np.where(_OWN_PLACES[letters][:, :, None], positions, np.nan))
        if self.names == ["CA"]:
            block = np.full((len(letters), PLACES, 3), np.nan)
            block[:, CA] = positions.reshape(-1, 3)
            return Chain(letters, block)
        residues = np.repeat(np.arange(len(letters)), len(self.names))
        return lay_out(letters, residues, np.tile(np.array(self.names, "S"), len(letters)), positions.reshape(-1, 3))


class ModelPairs(NamedTuple):
    structures: list[Chain]  # one for each model, or one for all
    models: list[Chain]
    is_batch: bool


def pairs_of(
    observed: Any, predicted: Any, mask: Any, predicted_mask: Any, layout: AtomLayout, sequence: Any
) -> ModelPairs:
    structures, has_many = _chains_in(observed, mask, layout, "observed")
    models, is_batch = _chains_in(predicted, predicted_mask, layout, "predicted")
    if not models:
        raise SitegenError("The batch holds no models.")
    if has_many and (not is_batch or len(structures) != len(models)):
        raise SitegenError(f"There are {len(structures)} structures and {len(models)} models. Give one for each.")
    sequences = [sequence] * len(structures) if sequence is None or isinstance(sequence, str) else list(sequence)
    if len(sequences) != len(structures):
        raise SitegenError(f"There are {len(structures)} structures and {len(sequences)} sequences. Give one for each.")
    pairs = ModelPairs([], [], is_batch)
    for number, (positions, text) in enumerate(zip(structures, sequences, strict=True)):
        pairs.structures.append(layout.chain(_letters(text, positions, layout, number), positions))
        _check_structure(pairs.structures[-1], number)
    for number, positions in enumerate(models):
        letters, observed_positions = pairs.structures[number if has_many else 0]
        if len(positions) != len(letters):
            cause = f"Model {number} has {len(positions)} residues and its structure {len(letters)}."
            raise SitegenError(f"{cause} Give both the same rows, and mask those that one lacks.")
        pairs.models.append(layout.chain(letters, positions))
        _check_model(pairs.models[-1], observed_positions, number)
    return pairs


def _array(values: Any, role: str) -> NDArray[Any]:
    try:
        return np.ma.asarray(from_tensor(values), np.float64)
    except (TypeError, ValueError) as error:
        raise SitegenError(f"`{role}` is not an array of numbers.") from error


def _chains_in(values: Any, mask: Any, layout: AtomLayout, role: str) -> tuple[list[Floats], bool]:
    """Each chain's coordinates, with NaN where masked, and whether they came as a batch."""
    depth = 1 + len(layout.shape)
    if isinstance(values, list | tuple) and values and _array(values[0], role).ndim == depth:
        masks = [None] * len(values) if mask is None else list(mask)
        if len(masks) != len(values):
            raise SitegenError(f"`{role}` has {len(values)} chains and its mask {len(masks)}. Give a mask for each.")
        return [_masked(one, flags, layout, role) for one, flags in zip(values, masks, strict=True)], True
    block = _masked(values, mask, layout, role)
    return (list(block), True) if block.ndim > depth else ([block], False)


def _masked(values: Any, mask: Any, layout: AtomLayout, role: str) -> Floats:
    array = _array(values, role)
    leading = array.ndim - len(layout.shape)
    if leading not in (1, 2) or array.shape[leading:] != layout.shape:
        expected = ", ".join(map(str, ("residues", *layout.shape)))
        raise SitegenError(
            f"`{role}` has the shape {array.shape}, not ({expected}) or a batch of those. "
            "For more atoms than Cα, name them with `atoms`."
        )
    absent: Flags = np.any(np.ma.getmaskarray(array), axis=-1)
    positions = np.ma.getdata(array)
    if mask is not None:
        flags = np.ma.filled(_array(mask, "mask"), 0)
        if flags.shape not in (absent.shape, absent.shape[:leading]) or not ((flags == 0) | (flags == 1)).all():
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


def _letters(sequence: Any, positions: Floats, layout: AtomLayout, number: int) -> Codes:
    if sequence is None:
        if layout.has_side_chains:
            raise SitegenError("Side chains need `sequence`, which tells their atoms and which of those are symmetric.")
        return np.full(len(positions), ord("A"), np.uint8)
    if not (isinstance(sequence, str) and sequence.isascii() and sequence.isalpha()):
        raise SitegenError(f"The sequence {quoted(str(sequence))} must be a string of one letter for each residue.")
    if len(sequence) > len(positions) or not np.isnan(positions[len(sequence) :]).all():
        cause = f"Structure {number} has {len(positions)} residues and its sequence {len(sequence)}."
        raise SitegenError(f"{cause} Give a letter for each, and mask any padding.")
    return np.frombuffer(sequence.upper().ljust(len(positions), "X").encode(), np.uint8)


def _check_structure(structure: Chain, number: int) -> None:
    if np.isinf(structure.positions).any():
        raise SitegenError(f"Structure {number} has a coordinate that is infinite, or beyond {FARTHEST:,.0f} Å.")
    if ((structure.positions == 0).all(axis=2)).sum() > 1:
        raise SitegenError(f"Structure {number} has several atoms at (0, 0, 0). If they are padding, give `mask`.")
    alphas = structure.positions[:, CA]
    if np.isnan(alphas).all():
        raise SitegenError(f"Structure {number} has no observed Cα. `mask` must be true where a residue was observed.")
    steps = np.linalg.norm(np.diff(alphas, axis=0), axis=1)
    steps = steps[~np.isnan(steps)]
    if len(steps) > 1 and not ALPHA_STEP[0] < (step := np.median(steps)) < ALPHA_STEP[1]:
        raise SitegenError(
            f"In structure {number}, neighbouring Cα are typically {step:.2g} apart, not 3.8. "
            "Give coordinates in Å; for more atoms than Cα, name them with `atoms`."
        )


def _check_model(model: Chain, observed: Floats, number: int) -> None:
    model.positions[np.isinf(model.positions) & np.isnan(observed)] = np.nan  # what the structure lacks is ignored
    if len(faulty := np.flatnonzero(np.isinf(model.positions).any(axis=(1, 2)))):
        raise SitegenError(
            f"Model {number} has a coordinate that is NaN, infinite or beyond {FARTHEST:,.0f} Å, in row {faulty[0]}. "
            "Mark what a model leaves out with `predicted_mask`."
        )
