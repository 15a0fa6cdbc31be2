"""The forms that a prediction can take, and the files in which a snapshot keeps each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from sitegen.common.files import gunzipped

Value = TypeVar("Value")

PAIR = np.dtype([("i", np.int32), ("j", np.int32), ("score", np.float32)])  # positions in the sequence, from 1
StoredPairs = NDArray[np.void]
ResidueValues = Mapping[str, NDArray[Any]]  # by column, those that are filled


class ChainFile(Protocol):
    """A target's gzipped coordinates: a path in a snapshot, or something in memory that can become such a file."""

    @property
    def name(self) -> str:
        """Ends in .pdb.gz or .cif.gz."""

    def read_bytes(self) -> bytes: ...


@dataclass(frozen=True, eq=False)
class Kind(Generic[Value]):
    """`Value` is one method's prediction for one target."""

    folder: str
    format: int  # the first that has this folder
    content: Callable[[Value], bytes]  # the same for equal predictions, however their files are packed or ordered
    in_files: bool = False  # a file of coordinates for each target, FOLDER/METHOD/ID; otherwise a table, FOLDER/METHOD
    needs_structures: bool = True  # it is scored against observed atoms

    def place(self, method: str) -> str:
        """The name of a method's table or folder, as `Layout.files_of` takes it."""
        return f"{self.folder}/{method}"

    def __reduce__(self) -> str:
        """Pickled as its name in this module: kinds are told apart by identity, in other processes too."""
        return next(name for name, value in globals().items() if value is self)


def suffix_of(file: ChainFile) -> str:
    return ".cif.gz" if file.name.endswith(".cif.gz") else ".pdb.gz"


def unpacked(file: ChainFile) -> bytes:
    return gunzipped(file.read_bytes())


def _residue_content(values: ResidueValues) -> bytes:
    # One more chain can change the type in which a whole column is held.
    return b"".join(name.encode() + track.astype(np.float32).tobytes() for name, track in values.items())


TRACKS: Kind[ResidueValues] = Kind("predictions", 1, _residue_content, needs_structures=False)
PAIRS: Kind[StoredPairs] = Kind("contacts", 2, lambda pairs: pairs.tobytes())
COORDINATES: Kind[ChainFile] = Kind("models", 2, unpacked, in_files=True)
ASSEMBLIES: Kind[ChainFile] = Kind("assemblies", 3, unpacked, in_files=True)
KINDS: tuple[Kind[Any], ...] = (TRACKS, PAIRS, COORDINATES, ASSEMBLIES)
