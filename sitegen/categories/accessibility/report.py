"""The pages of solvent accessibility, beyond the shared ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.accessibility.category import BURIED_BELOW, buried_below, observed_percent
from sitegen.common.sequences import MAXIMUM_AREA
from sitegen.ranking.chain_range import ChainRange
from sitegen.site.blocks import Block, Text
from sitegen.site.report import Report, ViewTrack
from sitegen.snapshot.model import Predictions

MAXIMA = "The maxima, in Å²: " + ", ".join(f"{letter}\u00a0{area}" for letter, area in MAXIMUM_AREA.items()) + "."
_UNKNOWN = 255


class AccessibilityReport(Report):
    view = "accessibility"

    def front_blocks(self) -> Iterator[Block]:
        summary = self.evaluation.summary
        table = summary[["buried_below", *summary.columns.drop("buried_below")]]
        self.release.data("accessibility", "Accessibility: a row for each threshold, common subset and method.", table)
        return self.release.content("accessibility.md")

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        return {"maxima": [Text(MAXIMA)]}

    def view_config(self) -> Mapping[str, object]:
        return {"buriedBelow": BURIED_BELOW}

    def view_method(self, method: Predictions) -> Mapping[str, object]:
        return {"twoState": method.two_state_accessibility, "buriedBelow": buried_below(method)}

    def view_tracks(self, chains: ChainRange) -> Iterator[ViewTrack]:
        yield "exposure", _whole_percents(observed_percent(chains)), chains.lengths
        for number in self.evaluation.entered:
            track = self.evaluation.methods[number].accessibility
            yield f"percent{number}", _whole_percents(chains.values_in(track)), chains.lengths_in(track)


def _whole_percents(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Rounded down, so that a residue stays on its side of a threshold."""
    if values.dtype == np.uint8:
        return values
    return np.where(np.isnan(values), _UNKNOWN, np.minimum(values, _UNKNOWN - 1)).astype(np.uint8)
