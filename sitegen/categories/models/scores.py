"""The scores of a snapshot's models, with what is kept of each residue."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np

from sitegen.categories.models.confidence import Ranked
from sitegen.common.arrays import Floats, Integers
from sitegen.ranking.scores import Groups, Scores
from sitegen.snapshot.model import Track


class AtomLevel(IntEnum):
    """How much of each residue a structure or a model has."""

    NONE = 0
    ALPHA = 1
    BACKBONE = 2  # perhaps with Cβ
    SIDE_CHAINS = 3


@dataclass(eq=False)
class ModelScores(Scores):
    """`details` holds `structure_atoms` by chain, `model_atoms` by method and chain, and tracks.

    A method's tracks are named as in `lddt_ca/NAME`. One that declares a confidence has `confidence`, higher where it
    is surer, and `lddt_ca`. For pages, each also has `lddt` and `trace`, its superposed Cα. The structures'
    Cα are under `trace` alone.
    """

    details: dict[str, Any] = field(default_factory=dict)

    def track(self, kind: str, method: int) -> Track | None:
        track: Track | None = self.details.get(f"{kind}/{self.methods[method]}")
        return track

    def confidences(self, method: int, chains: Integers) -> tuple[Floats, Floats, Integers]:
        """The confidence and the Cα lDDT of these chains' residues, and how many each chain has."""
        confidence = self.track("runs_confidence", method) or self.track("confidence", method)
        lddt_ca = self.track("runs_lddt_ca", method) or self.track("lddt_ca", method)
        if confidence is None or lddt_ca is None:
            return np.empty(0), np.empty(0), np.zeros(len(chains), np.int64)
        lengths = confidence.lengths[chains]
        residues = np.repeat(confidence.offsets[chains] - np.cumsum(lengths) + lengths, lengths)
        residues += np.arange(len(residues))
        return confidence.values[residues], lddt_ca.values[residues], lengths

    def pooled(self, groups: Groups) -> dict[str, Floats]:
        areas = np.full((len(groups.methods), len(groups.sizes)), np.nan)
        for row, method in zip(areas, groups.methods, strict=True):
            confidence, lddt_ca, lengths = self.confidences(method, groups.chains)
            if len(confidence):
                sizes = np.diff(np.append(0, lengths).cumsum()[np.append(0, groups.sizes).cumsum()])
                row[:] = Ranked(confidence, lddt_ca, sizes).areas(cumulative=groups.cumulative)
        return {"confidence_auc": areas}
