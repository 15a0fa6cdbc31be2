"""What is declared of a measure. Headings, columns, ranks and tests all follow from it."""

import re
from dataclasses import dataclass
from typing import Literal


def plain_label(label: str) -> str:
    """Without subscripts: Q_3 is Q3, but a word keeps its underscore, as in GDT_TS."""
    return re.sub(r"_(?![^\W\d]{2})", "", label)


@dataclass(frozen=True)
class Measure:
    name: str
    label: str  # _x is a subscript
    explanation: str = ""
    formula: str = ""  # LaTeX
    averaged: Literal["mean", "pooled"] = "mean"
    better: Literal["high", "low"] = "high"
    unit: str = "%"
    decimals: int = 1
    sparse: bool = False  # known for only some of a set's chains, so summaries say for how many
    condition: str = ""  # a column of `Scores.conditions`; only methods that agree in it are compared

    @property
    def sign(self) -> int:
        """Times this, higher is better."""
        return 1 if self.better == "high" else -1

    @property
    def plain(self) -> str:
        """The label in running text."""
        return plain_label(self.label)

    @property
    def form(self) -> str:
        return f".{self.decimals}f"

    @property
    def gap_form(self) -> str:
        """Differences between methods are small, so they get one more digit."""
        return f".{self.decimals + 1}f"
