"""What the chain viewer draws of models, as whole numbers. `templates/assets/views/models.js` reads them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.models.scores import ModelScores
from sitegen.ranking.chain_range import ChainRange
from sitegen.site.report import ViewTrack
from sitegen.snapshot.model import Track

ERROR_BANDS = (1, 2, 4, 8)  # Å, as in GDT
_ABSENT = np.iinfo(np.int32).min


def tracks(scores: ModelScores, methods: Sequence[int], measure: str, chains: ChainRange) -> Iterator[ViewTrack]:
    """All are in tenths: of an Å, or of a point of lDDT."""
    observed: Track | None = scores.details.get("trace")
    if observed is None:
        return
    yield "trace", _tenths(chains.values_in(observed)), chains.lengths_in(observed)
    for method in methods:
        for name, kind in (("trace", "trace"), ("lddt", measure), ("confidence", "confidence")):
            if (track := scores.track(kind, method)) is not None:
                yield f"{name}{method}", _tenths(chains.values_in(track)), chains.lengths_in(track)
        if (moved := scores.track("trace", method)) is not None:
            lengths = chains.lengths_in(moved)
            true = chains.values_in(observed)[np.repeat(lengths > 0, chains.lengths_in(observed))]
            errors = np.linalg.norm((chains.values_in(moved) - true).reshape(-1, 3), axis=1)
            # Rounded up, so that a residue stays on its side of a band's edge.
            yield f"error{method}", _tenths(np.ceil(errors.astype(float).round(3) * 10) / 10), lengths // 3


def _tenths(values: NDArray[Any]) -> NDArray[np.int32]:
    return np.where(np.isnan(values), _ABSENT, np.rint(10 * values.astype(float))).astype(np.int32)
