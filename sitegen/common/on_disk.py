"""Large values that are set aside in temporary files, so that only the pieces in use take memory."""

import mmap
import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import IO, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from sitegen.common.errors import SitegenError

Value = TypeVar("Value")

BYTES_IN_MEMORY = 100_000_000  # of the values that one `Spill` keeps
FEWEST_BYTES = 16_000_000  # arrays that are smaller together stay in memory
_BYTES_IN_USE = 32_000_000
_READ_AHEAD = 65_536  # what the system brings in with the first byte

# The files that are mapped into memory, and how much was read from them since they were last let go.
_files = SimpleNamespace(mapped=weakref.WeakSet(), bytes_read=0, lock=threading.Lock())


class Spilled(Generic[Value]):
    """A value that `get` gives back. Sent to another process, it takes the value along."""

    def __init__(self, get: Callable[[], Value]) -> None:
        self.get = get

    def __reduce__(self) -> tuple[object, ...]:
        return _held, (self.get(),)


def _held(value: Value) -> Spilled[Value]:
    return Spilled(lambda: value)


class Spill:
    """A temporary file that has no name, and so ends with the last value in it, however the program ends."""

    def __init__(self) -> None:
        self._kept = 0
        self._lock = threading.Lock()

    def keep(self, value: Value, size: int) -> Spilled[Value]:
        """The first values stay in memory, and the rest go to the file. `size` is about the bytes that it takes."""
        self._kept += size
        if self._kept <= BYTES_IN_MEMORY:
            return _held(value)
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        try:
            start, length = self.write(content), len(content)
        except OSError as error:
            cause = f"Data cannot be set aside in {tempfile.gettempdir()} ({error.strerror})."
            raise SitegenError(f"{cause}\nSet TMPDIR to a folder with more room.") from None
        return Spilled(lambda: pickle.loads(self._read(start, length)))

    def write(self, content: bytes | memoryview) -> int:
        """Returns where it starts, which suits an array of any type."""
        with self._lock:
            self.file.write(bytes(-self.file.seek(0, 2) % 8))
            start = self.file.tell()
            self.file.write(content)
            self.file.flush()
        return start

    def _read(self, start: int, length: int) -> bytes:
        with self._lock:
            self.file.seek(start)
            return self.file.read(length)

    @cached_property
    def file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(prefix="sitegen-")  # noqa: SIM115
        weakref.finalize(self, file.raw.close)  # not the buffer's, which would try a failed write again
        return file


def moved_to_disk(arrays: Sequence[NDArray[Any]]) -> Sequence[NDArray[Any]]:
    """Flat arrays with the same values. They stay in memory on Windows, and where the temporary folder has no room."""
    if sum(array.nbytes for array in arrays) < FEWEST_BYTES or not hasattr(mmap, "MADV_DONTNEED"):
        return arrays
    spill = Spill()
    try:
        starts = [spill.write(array.data) for array in arrays]
        mapped = mmap.mmap(spill.file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError:
        return arrays
    with _files.lock:
        _files.mapped.add(mapped)
    return [np.ndarray(len(array), array.dtype, mapped, start) for array, start in zip(arrays, starts, strict=True)]


def about_to_read(array: NDArray[Any]) -> NDArray[Any]:
    """Returns the array. Once enough was read from mapped files, frees that memory; the files still hold the values."""
    if _files.mapped:
        with _files.lock:
            _files.bytes_read += array.nbytes + _READ_AHEAD
            if _files.bytes_read > _BYTES_IN_USE:
                _files.bytes_read = 0
                for mapped in _files.mapped:
                    mapped.madvise(mmap.MADV_DONTNEED)
    return array
