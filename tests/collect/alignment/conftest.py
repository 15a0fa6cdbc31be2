"""A tiny invented protein universe, on which the tests run the real programs."""

import random
from pathlib import Path
from typing import NamedTuple

import pytest

from sitegen.collect.alignment.programs import fasta
from sitegen.collect.alignment.protocol import prepare_protocol
from sitegen.collect.alignment.settings import variants_of
from sitegen.common.errors import refuse
from sitegen.snapshot.settings import Checker
from support import needs

RESIDUES = "AAACDDEEFGGHIIKKLLLMNPQRSSTTVVWY"


def random_protein(rng, length):
    return "".join(rng.choices(RESIDUES, k=length))


def mutated(rng, sequence, share, indels=0):
    letters = list(sequence)
    for position in rng.sample(range(len(letters)), round(share * len(letters))):
        letters[position] = rng.choice(RESIDUES.replace(letters[position], ""))
    for _ in range(indels):
        position = rng.randrange(10, len(letters) - 10)
        letters[position : position + rng.randrange(4)] = random_protein(rng, rng.randrange(4))
    return "".join(letters)


class Universe(NamedTuple):
    folder: Path
    query: str
    orphan: str
    proteins: list[str]

    def grid(self, **settings):
        return variants_of("m", {"database": "tiny.fasta"} | settings, self.folder, Checker([], refuse))

    def variant(self, **settings):
        return self.grid(**settings)["m"]

    def protocol(self, cache=None, **settings):
        return prepare_protocol(self.variant(**settings), cache or self.folder / "cache")

    def family(self, **settings):
        return self.protocol(**settings).family(self.query)


@pytest.fixture(scope="session")
def universe(tmp_path_factory):
    """The query's relatives drift away from it step by step, so that each iteration reaches further."""
    needs("psiblast", "makeblastdb", "blastdbcmd", "segmasker", "ncoils", "clustalw")
    rng = random.Random(1)
    query = ancestor = random_protein(rng, 120)
    proteins = [query, mutated(rng, query, 0.1)]
    for _ in range(14):
        ancestor = mutated(rng, ancestor, 0.22)
        for _ in range(2):
            proteins.append(random_protein(rng, 30) + mutated(rng, ancestor, 0.15, 3) + random_protein(rng, 30))
    proteins += [random_protein(rng, 150) for _ in range(150)]
    folder = tmp_path_factory.mktemp("with a space")
    (folder / "tiny.fasta").write_text(fasta(("same name", protein) for protein in proteins))
    return Universe(folder, query, "WCHMPWCYHNMWCPHFWMCQHWYCMPHWNCMHWF", proteins)
