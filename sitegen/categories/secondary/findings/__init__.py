"""The analyses of Rost & Eyrich 2001 and of Przybylski & Rost 2002, with a module for each page."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

LIMIT = 88  # structures of homologues agree in this percent of residues (Rost, Sander & Schneider 1994)
Q3 = "Q<sub>3</sub> (%)"  # as an axis names it
LOG_TICKS = [step * 10**power for power in range(6) for step in (1, 2, 5)]


def grid(**levels: Iterable[object]) -> pd.DataFrame:
    """A row for each combination of the levels."""
    return pd.DataFrame(product(*levels.values()), columns=list(levels))
