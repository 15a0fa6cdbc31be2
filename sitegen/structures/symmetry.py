"""The operators that build a file's biological assemblies, from mmCIF's tables or from REMARK 350."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np
from gemmi import cif

from sitegen.common.arrays import Floats
from sitegen.common.limits import FARTHEST

_OPERATOR_TAGS = [tag for row in "123" for tag in (*(f"matrix[{row}][{column}]" for column in "123"), f"vector[{row}]")]


@dataclass(frozen=True)
class Generator:
    """Some of an assembly's chains, and the operators that each make a copy of them."""

    chains: list[str]
    factors: list[Floats]  # each is (n, 4, 4); an operator is the product of one matrix from each

    @property
    def count(self) -> int:
        """Of the operators, without multiplying them out."""
        return math.prod(map(len, self.factors))

    def operators(self) -> Floats:
        """(count, 3, 4): a rotation, and then a shift. The last factor is applied first."""
        return np.array([reduce(np.matmul, matrices)[:3] for matrices in product(*self.factors)])


Assemblies = dict[str, list[Generator]]  # by id, in the file's order


def assemblies_in_mmcif(block: cif.Block) -> Assemblies:
    """Their chains are named by label_asym_id. Raises ValueError."""
    matrices = {
        row.str(0): [cif.as_number(value) for value in list(row)[1:]]
        for row in block.find("_pdbx_struct_oper_list.", ["id", *_OPERATOR_TAGS])
    }
    assemblies: Assemblies = {}
    for row in block.find("_pdbx_struct_assembly_gen.", ["assembly_id", "oper_expression", "asym_id_list"]):
        name, expression, chains = ("".join(row.str(column).split()) for column in range(3))
        factors = [_factor(listed, matrices) for listed in re.findall(r"[^()]+", expression)]
        if not factors:
            raise ValueError(f"assembly {name} has no operator")
        assemblies.setdefault(name, []).append(Generator(chains.split(","), factors))
    return assemblies


def _factor(listed: str, matrices: Mapping[str, list[float]]) -> Floats:
    """The operators of a list such as 1,4-6."""
    chosen = {}
    for item in listed.split(","):
        span = re.fullmatch(r"([0-9]+)-([0-9]+)", item)
        for name in map(str, range(int(span[1]), int(span[2]) + 1)) if span else [item]:
            if name not in matrices:
                raise ValueError(f"an assembly needs operator {name}, which the file lacks")
            chosen[name] = matrices[name]
    return _checked(list(chosen.values()))


def assemblies_in_pdb(lines: list[bytes]) -> Assemblies:
    """Their chains are named by chain id. Raises ValueError."""
    text = "\n".join(line[10:72].decode("ascii", "replace") for line in lines if line.startswith(b"REMARK 350"))
    assemblies: Assemblies = {}
    parts = re.split(r"BIOMOLECULE: *(\w+)", text)
    for name, description in zip(parts[1::2], parts[2::2], strict=True):
        generators = []
        for part in description.split("APPLY THE FOLLOWING TO CHAINS:")[1:]:
            chains = part.partition("BIOMT")[0].replace("AND CHAINS:", ",").replace(",", " ").split()
            rows = re.findall(r"BIOMT[123] *[0-9]+ (.*)", part)
            numbers = [float(number) for row in rows for number in re.findall(r"-?[0-9.]+", row)]
            matrices = [numbers[start : start + 12] for start in range(0, len(numbers), 12)]
            generators.append(Generator(["" if chain == "NULL" else chain for chain in chains], [_checked(matrices)]))
        if generators:
            assemblies.setdefault(name, generators)  # files that were joined may each bring the whole header
    return assemblies


def _checked(matrices: list[list[float]]) -> Floats:
    if {len(matrix) for matrix in matrices} != {12} or not (np.abs(matrices) < FARTHEST).all():
        raise ValueError("an operator of an assembly is not three rows of four numbers")
    return np.array([[*matrix, 0, 0, 0, 1] for matrix in matrices]).reshape(-1, 4, 4)
