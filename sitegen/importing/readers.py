"""What a kind of prediction declares so that `score`, `add` and `collect` can read it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from sitegen.common.errors import Problem
from sitegen.importing.finder import Finder
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.options import Options
from sitegen.importing.records import Record, Target
from sitegen.snapshot.kinds import ChainFile, Kind, unpacked

if TYPE_CHECKING:  # a process that only reads files needs none of their libraries
    from sitegen.snapshot.editor import Editor

R = TypeVar("R", bound=Record)

REPLACE = "Pass --replace to overwrite it."


class Source(NamedTuple):
    """What a file's name and place tell of its predictions."""

    target: str = ""
    method: str = ""  # where one folder holds several
    rank: int | None = 1  # among the method's samples of the target


class Match(NamedTuple):
    """A prediction that fits a target."""

    record: Any  # as `Reader.read` gave it
    placed: Any  # as `Reader.place` gave it


class Reader(ABC, Generic[R]):
    """The steps of an import, in their order. Each import makes its own reader."""

    kind: ClassVar[Kind[Any]]
    holds: ClassVar[str]  # what its files hold, for messages
    reads_observed: ClassVar[bool] = False  # if not, the default category's reader makes its targets

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()

    def recognises(self, file: str, content: bytes) -> bool:
        """Whether the file says that it is a prediction of this kind, so that the user need not."""
        return False

    def choose(self, files: Files, report: ImportReport) -> Mapping[str, Source]:
        """The files to read, by name."""
        return dict.fromkeys(files.names, Source())

    @abstractmethod
    def read(self, file: str, content: bytes) -> Iterable[R]:
        """The file's records, each `named`. Raises InputError.

        It must keep no state: coordinates are read in other processes, by readers of their own.
        """

    def targets(self, records: list[R], report: ImportReport) -> Iterable[Record]:
        """The observations among all the records of one input. Of those with one id, the first gives the row."""
        return records

    def predictions(self, records: list[R], targets: Mapping[str, Target], report: ImportReport) -> Iterable[R]:
        """The predictions among all the records of one input."""
        return records

    def candidates(self, record: R, finder: Finder) -> list[str]:
        """The targets to try for a record whose names lead to none."""
        return finder.by_sequence(record.sequence) if record.sequence else []

    @abstractmethod
    def place(self, record: R, target: Target) -> Any:
        """The prediction on the target's residues. Raises InputError if it does not fit."""

    def among(self, record: R, placed: dict[str, Any], targets: Mapping[str, Target]) -> dict[str, Any]:
        """Of the targets that one record fits, those that get it. A peptide may occur in a chain without being it."""
        longest = max(targets[name].length for name in placed)
        return {name: one for name, one in placed.items() if 2 * targets[name].length >= longest}

    @abstractmethod
    def store(self, method: str, matches: Mapping[str, list[Match]], into: "Destination") -> Iterable[str]:
        """Store one prediction from each target's equally good matches. Returns the targets that got one."""


@dataclass
class Destination:
    """The snapshot that predictions go into. Nothing in it is replaced unless the options say so."""

    editor: "Editor"
    report: ImportReport
    options: Options
    clashes: list[Problem] = field(default_factory=list)  # with what is there; any of them stops the import

    def put_each(
        self,
        method: str,
        matches: Mapping[str, list[Match]],
        values: MutableMapping[str, Any],
        same: Callable[[Any, Any], bool],
    ) -> list[str]:
        """Put the one prediction for each target among the method's `values`. Returns the targets that got one."""
        stored = []
        for chain, (first, *others) in matches.items():
            if rival := next((other.record for other in others if not same(first.placed, other.placed)), None):
                cause = f"is a duplicate: {first.record.file} predicts {chain} too."
                self.report.skip(rival.fault(cause, "Leave one of them out."))
                continue
            if chain not in values or not same(values[chain], first.placed):
                if chain in values and not self.options.replace:
                    self._clash(f"{method} already has another prediction for {chain}.")
                values[chain] = first.placed
            self.put_row(method, chain, {})
            stored.append(chain)
        return stored

    def _clash(self, cause: str) -> None:
        self.clashes.append(Problem(str(self.editor.before.folder), None, cause, REPLACE))

    def put_row(self, method: str, chain: str, cells: dict[str, str], *, whole: bool = False) -> None:
        """Add to the method's row for a chain. Under --replace, a `whole` row leaves nothing of the old."""
        table = self.editor.method(method)
        if self.options.blind is not None:
            cells = cells | {"blind": str(self.options.blind).lower()}
        if chain not in table:
            if cells:
                table[chain] = cells
        elif not (column := "failure" if table[chain]["failure"] else table.difference(chain, cells)):
            table[chain].update({column: cell for column, cell in cells.items() if not table[chain][column]})
        elif not self.options.replace:
            self._clash(f"{method} already has a row for {chain}, which differs in its {column}.")
        elif whole:
            table[chain] = cells
        else:
            table[chain].update(cells | {"failure": ""})


def is_same_file(one: ChainFile, other: ChainFile) -> bool:
    return unpacked(one) == unpacked(other)
