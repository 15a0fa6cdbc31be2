"""Which chains have no homologue among the structures that came before them."""

from collections.abc import Mapping, MutableMapping

from sitegen.collect.settings import Collection, is_web_address
from sitegen.common.errors import InputError
from sitegen.common.files import sha256_of
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain, entry_of_sequence
from sitegen.homology.nearest import EVALUE, nearest_hits
from sitegen.homology.proteins import read_proteins
from sitegen.snapshot.settings import NoveltyRecord

ChainRow = MutableMapping[str, str]


class Known:
    """The sequences of older structures, from the setting `known`, against which novelty is decided."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self.settings, self.notify = collection, collection.settings.novelty, collection.notify
        self.from_archive = is_web_address(collection.settings.structures or "")
        known = collection.settings.known
        self.file = collection.path(known) if isinstance(known, str) else None
        if self.file and not self.file.is_file():
            raise InputError.at(self.file, None, "there is no such file.", "Set known to a FASTA file.")
        if known is True or (known is None and self.from_archive):
            cause = "known names no file, so relatives of older structures would be called novel."
            remedy = (
                'Download the archive\'s derived_data/pdb_seqres.txt.gz, and set known = "pdb_seqres.txt.gz". '
                "Since July 2027 the file may be called pdb_seqres.fasta.gz. "
                "To compare the chains only with each other, set known = false."
            )
            raise InputError.at(collection.file, None, cause, remedy)
        self.record = NoveltyRecord(  # what a snapshot says of how its novelty was decided
            distance=self.settings.distance,
            evalue=self.settings.evalue,
            own_entries=self.settings.own_entries or "",
            known=self.file.name if self.file else "",
            known_sha256=sha256_of(self.file) if self.file else "",
        )

    def check(self, chains: Mapping[str, ChainRow], later: set[str], workers: Workers) -> None:
        """Mark the novelty of the collection's `chains`. `later` are the entries released after its date."""
        known, unchecked = self._sequences(chains, later), sum(not row.get("novel") for row in chains.values())
        self.notify(f"Checking the novelty of {unchecked:,} chains, with {len(known):,} known sequences.")
        mark_novelty(chains, known, workers, threshold=self.settings.distance, evalue=self.settings.evalue)

    def _sequences(self, chains: Mapping[str, ChainRow], later: set[str]) -> dict[str, str]:
        if not self.file:
            return {}
        proteins, entries = read_proteins(self.file), {*map(entry_of_chain, chains), *later}
        own = {name for name in proteins.sequences if name in chains or entry_of_sequence(name) in entries}
        if not own or self.settings.own_entries == "count":
            return proteins.sequences
        # A list of the whole PDB holds the collection's entries, which count from their release dates instead.
        is_whole_pdb = self.from_archive or (proteins.from_wwpdb and self.collection.settings.structures)
        if not (self.settings.own_entries or is_whole_pdb):
            cause = f"{len(own):,} of its sequences, such as {min(own)}, have the ids of the collection's own entries."
            remedy = (
                f'In {self.collection.file.name}, under [novelty], set own_entries = "count" if methods may have seen '
                'them, as in a training set, or own_entries = "ignore" if this file merely lists the whole PDB.'
            )
            raise InputError.at(self.file, None, cause, remedy)
        ignored = f"{len(own):,} sequences of the collection's own entries"
        self.notify(f"{self.file.name} holds {ignored}, which are ignored.")
        return {name: sequence for name, sequence in proteins.sequences.items() if name not in own}


def mark_novelty(
    chains: Mapping[str, ChainRow],
    known: Mapping[str, str],
    workers: Workers,
    *,
    threshold: float = 0,
    evalue: float = EVALUE,
) -> None:
    """Fill in `novel`, `homologue`, `identity` and `hssp_distance` in the rows whose `novel` is empty.

    A chain is compared with the `known` sequences, and with the chains before it by release date and then id.
    """
    names = [*known, *sorted(chains, key=lambda chain: precedence(chain, chains[chain]))]
    targets = [*known.values(), *(chains[chain]["sequence"] for chain in names[len(known) :])]
    unchecked = [at for at in range(len(known), len(names)) if not chains[names[at]].get("novel")]
    hits = nearest_hits([(targets[at], at) for at in unchecked], targets, workers, threshold=threshold, evalue=evalue)
    for at, hit in zip(unchecked, hits, strict=True):
        row, is_homologue = chains[names[at]], hit and hit.is_homologue
        row.update(novel="false" if is_homologue else "true", homologue="", identity="", hssp_distance="")
        if not is_homologue and (superseded := row.get("supersedes")):  # whose sequence may be nowhere to be had
            row.update(novel="false", homologue=superseded.split()[0])
        elif hit:
            row.update(hit.cells, homologue=names[hit.target])


def precedence(chain: str, row: ChainRow) -> tuple[str, str]:
    """The order of comparison. A chain with no release date counts from the day on which it was collected."""
    return row.get("released") or row.get("collected", ""), chain
