"""The settings of `[methods.NAME.alignment]`, and the grid of variants that they describe."""

import itertools
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from sitegen.common import limits
from sitegen.snapshot.settings import Checker, Factor, Section

EValue = Annotated[float, msgspec.Meta(gt=0, le=1e6)]
Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]

# BLAST has statistics for only a few gap costs per matrix, so each matrix brings its own.
USUAL_GAP_COSTS: dict[str, tuple[int, int]] = {
    "BLOSUM45": (14, 2),
    "BLOSUM50": (13, 2),
    "BLOSUM62": (11, 1),
    "BLOSUM80": (10, 1),
    "BLOSUM90": (10, 1),
    "PAM30": (9, 1),
    "PAM70": (10, 1),
    "PAM250": (14, 2),
}


class Variant(Section, frozen=True, kw_only=True):
    """One way to build a family. The defaults are the protocol of Przybylski & Rost (2002)."""

    database: str
    iterations: Annotated[int, msgspec.Meta(ge=1, le=100)] = 3
    h: EValue = 1e-4
    evalue: EValue = 1.0
    mask: bool = True
    matrix: Literal["BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM80", "BLOSUM90", "PAM30", "PAM70", "PAM250"] = "BLOSUM62"
    gap_open: Count = 11
    gap_extend: Count = 1
    filter: Literal["none", "hssp"] = "none"
    realign: Literal["none", "smith-waterman", "clustalw", "clustalw-profile", "psiblast-profile"] = "none"
    remote_only: bool = False
    max_hits: Count = 2000
    no_hits: Literal["profile", "sequence"] = "profile"

    @property
    def factors(self) -> dict[str, Factor]:
        """The settings as a snapshot records them: the database by its name, not its path."""
        name = Path(self.database.removesuffix(".gz")).stem
        return msgspec.structs.asdict(self) | {"database": name}

    @property
    def scoring(self) -> tuple[object, ...]:
        """The matrix and gap costs, as psiblast takes them."""
        return "-matrix", self.matrix, "-gapopen", self.gap_open, "-gapextend", self.gap_extend

    @property
    def uses_masking(self) -> bool:
        return self.mask and (self.iterations > 1 or self.realign == "psiblast-profile")

    def describe(self, text: str) -> str:
        """`text` with each `{setting}` replaced by its value, so that one label can serve a whole grid."""
        for key, value in self.factors.items():
            text = text.replace(f"{{{key}}}", f"{value:g}" if isinstance(value, float) else str(value))
        return text


def variants_of(method: str, table: Mapping[str, Any], folder: Path, checker: Checker) -> dict[str, Variant]:
    """Every combination of the settings that are lists, named for the method and for their values.

    Database paths are relative to `folder`. The `checker` must raise at the first fault.
    """
    section, variants = f"methods.{method}.alignment", {}
    lists = {key: values for key, values in table.items() if isinstance(values, list)}
    for key in (key for key in lists if not lists[key]):
        checker.fault(key, section, f"{key} is an empty list.", "Give it a value.")
    if math.prod(map(len, lists.values())) > limits.METHODS:
        checker.fault("", section, f"the lists make more than {limits.METHODS} variants.", "Shorten them.")
    for combination in itertools.product(*lists.values()):
        chosen = {**table, **dict(zip(lists, combination, strict=True))}
        gap_open, gap_extend = USUAL_GAP_COSTS.get(str(chosen.get("matrix")), USUAL_GAP_COSTS["BLOSUM62"])
        variant = checker.convert({"gap_open": gap_open, "gap_extend": gap_extend} | chosen, Variant, section)
        assert variant
        name = "-".join([method, *(_name_part(key, variant.factors[key]) for key in lists)])
        if name in variants:
            remedy = "List each value once, and give each database its own file name."
            checker.fault("", section, f"two variants would both be named {name}.", remedy)
        database = folder / os.path.expanduser(variant.database)  # noqa: PTH111 (Path raises for an unknown user)
        variants[name] = msgspec.structs.replace(variant, database=str(database))
    return variants


def _name_part(key: str, value: Factor) -> str:
    if isinstance(value, bool):
        return key if value else f"no_{key}"
    if isinstance(value, str):
        return f"no_{key}" if value == "none" else "_".join(value.split())
    return f"{key}{value:g}".replace("+", "")
