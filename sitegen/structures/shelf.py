"""Keeps any number of chains until they are scored or saved, in little memory."""

from sitegen.common.on_disk import Spill
from sitegen.structures.chain import ProteinChain
from sitegen.structures.write import ChainInMemory


class Shelf(Spill):
    def keep(self, chain: ProteinChain, with_gaps: ProteinChain | None = None) -> ChainInMemory:  # type: ignore[override]
        return ChainInMemory(super().keep(chain, 40 * len(chain.xyz)), with_gaps)
