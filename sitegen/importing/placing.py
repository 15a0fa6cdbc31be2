"""A prediction of states as a row of a snapshot."""

import re
from typing import Any

from sitegen.common.amino_acids import ONE_LETTER
from sitegen.importing.records import Target
from sitegen.importing.track_placing import TrackPlaces
from sitegen.snapshot.editor import Cells

NON_STANDARD = re.compile(f"[^{''.join(ONE_LETTER.values())}]")  # these match any residue


def prediction_row(record: Any, chain: Any) -> Cells:
    """The record's cells in a snapshot. A residue that was neither observed nor predicted is filled with loop."""
    target = Target(
        id=chain.id, sequence=chain.sequence, states=chain.states, breaks=chain.breaks, numbers=chain.numbers
    )
    places = TrackPlaces(record, target)
    if "?" in (states := "".join(places.moved(record.states, "L"))):
        states = "".join("L" if pair == ("?", "?") else pair[0] for pair in zip(states, chain.states, strict=True))
    if "?" in states:
        cause = f"has no prediction for position {states.index('?') + 1}."
        raise record.fault(cause, "Predict every residue: leaving some out would raise the score.")
    accessibility = " ".join(places.moved(record.accessibility, "100")) or "".join(places.moved(record.burial, "e"))
    reliability = "".join(places.moved(record.reliability, "0")) if places.is_settled(record.reliability) else ""
    return {"states": states, "reliability": reliability, "accessibility": accessibility}
