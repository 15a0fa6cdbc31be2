"""What a category declares so that `score` and `add` can read its predictions. Each import makes its own reader."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from sitegen.importing.finder import Evidence, Finder
from sitegen.importing.options import Observation, Options
from sitegen.importing.record import Record
from sitegen.importing.report import ImportReport

if TYPE_CHECKING:
    from sitegen.importing.importer import Importer


class Claim(NamedTuple):
    """A prediction that fits a chain."""

    evidence: Evidence
    record: Record
    placed: Any  # what `Reader.place` gave


class Reader(ABC):
    needs: Observation = "states"  # what its predictions are scored against
    chooses = False  # whether `choose` is asked

    def recognises(self, file: str, content: bytes) -> bool:
        """Whether the file says that it is a prediction of this category, so that the user need not."""
        return False

    def is_programs_output(self, files: list[str]) -> bool:
        """Whether the names are those in an output folder that only this category can read."""
        return False

    def choose(self, files: list[str], report: ImportReport) -> Iterable[str]:
        """Of all of one method's files and archives' members, by name, those to read."""
        return files

    def prepare(self, contents: Iterable[tuple[str, Any]], files: int) -> Iterable[tuple[str, Any]]:
        """Each file's bytes, or its InputError. A reader may parse them ahead, and its `read` then gets the results."""
        return contents

    @abstractmethod
    def read(self, file: str, content: bytes, options: Options) -> Iterable[Record]:
        """The file's records, each normalised. Raises InputError.

        A record with `content` is placed before the next is read, and the content is then dropped.
        """

    def settle(self, records: list[Record], options: Options) -> list[Record]:
        """Once all the files of one input are read, the records that count. Raises InputError."""
        return records

    def identify(self, records: list[Record], chains: Mapping[str, Record]) -> list[Record]:
        """One method's records, with the ids of the chains where only their order tells those."""
        return records

    def candidates(self, record: Record, finder: Finder) -> list[str]:
        """The chains to try for a record whose names lead to none."""
        return finder.by_sequence(record.sequence) if record.sequence else []

    @abstractmethod
    def place(self, record: Record, chain: Record) -> Any:
        """The prediction on the chain's residues. Raises InputError if it does not fit."""

    def among(self, placed: dict[str, Any], chains: Mapping[str, Record]) -> dict[str, Any]:
        """Of the chains that one record fits, those that get it. A peptide may occur in a chain without being it."""
        longest = max(chains[name].length for name in placed)
        return {name: one for name, one in placed.items() if 2 * chains[name].length >= longest}

    @abstractmethod
    def store(self, importer: "Importer", method: str, claims: Mapping[str, list[Claim]]) -> Iterable[str]:
        """Put the equally strong claims to each chain into the editor, and return the chains that got one.

        `Importer.put_each` does so for models and contacts.
        """
