"""Work that is kept from one run to the next, under the content of its inputs. Losing any of it only costs time."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, overload

import msgspec
import numpy as np
import platformdirs
from isal.isal_zlib import crc32
from numpy.typing import NDArray

from sitegen.common import package
from sitegen.common.files import scratch_folder, sha256, write_whole

CACHE_VARIABLE = "SITEGEN_CACHE"
KEPT_DAYS = 60
_COMPUTE = ("gemmi", "isal", "msgspec", "numba", "numpy", "pandas", "scipy")
_NO_PART_OF_A_BUILD = {"cli", "collect", "importing", "readers"}

Value = TypeVar("Value")
Kept = dict[str, Any]  # arrays, and whatever MessagePack holds


@cache
def code_fingerprint() -> str:
    """Changes with any code that a build runs, so no one has to remember to raise a version."""
    digest = hashlib.sha256(repr([version(name) for name in _COMPUTE]).encode())
    for file in sorted(package.FOLDER.rglob("*.py")):
        if _NO_PART_OF_A_BUILD.isdisjoint(file.relative_to(package.FOLDER).parts):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def fingerprint(*inputs: object) -> str:
    """A key that depends on the inputs alone. Lasting records are named by it, so its recipe must not change."""
    return sha256(msgspec.json.encode(inputs))[:32]


def key_of(*inputs: object) -> str:
    """A key that changes with sitegen's code too. The inputs may hold arrays."""
    return sha256(msgspec.msgpack.encode([code_fingerprint(), *inputs], enc_hook=_packed))


class Cache:
    """A file for each value, with a checksum. One that is damaged, or cannot be written, is as if it were not there."""

    def __init__(self, folder: Path | None = None, *, expires: bool = True) -> None:
        """By default the user's own. If it `expires`, values go that were not used for `KEPT_DAYS`."""
        self.folder = folder or Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("sitegen"), "parts")
        self.expires = expires

    @overload
    def get(self, key: str) -> Kept | None: ...
    @overload
    def get(self, key: str, kind: type[Value]) -> Value | None: ...
    def get(self, key: str, kind: Any = Any) -> Any:
        with suppress(OSError, msgspec.ValidationError):
            content = memoryview((self.folder / key).read_bytes())
            if content[:4] == _check(key, content[4:]):
                with suppress(OSError):
                    os.utime(self.folder / key)
                return msgspec.msgpack.decode(content[4:], type=kind, ext_hook=_unpacked)
        return None

    def put(self, key: str, value: object) -> None:
        content = msgspec.msgpack.encode(value, enc_hook=_packed)
        with suppress(OSError):
            write_whole(self.folder / key, _check(key, content) + content)
            if self.expires:
                _prune_once(self.folder)

    def forget(self, key: str) -> None:
        with suppress(OSError):
            (self.folder / key).unlink()

    def files(self, key: str, make: Callable[[Path], object]) -> Path:
        """A folder for other programs to read, which `make` fills once, however many processes ask for it."""
        from filelock import FileLock

        if (folder := self.folder / key).exists():
            return folder
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(lock := folder.with_suffix(".lock")):
            if not folder.exists():
                with scratch_folder(folder) as unfinished:
                    make(unfinished)
                    unfinished.rename(folder)
        lock.unlink(missing_ok=True)  # whoever still waits on it, or takes a new one, finds the folder
        return folder


def remembered(make: Callable[[], str], *inputs: object) -> str:
    """A text that depends on these inputs alone, from the user's cache if it was made before."""
    store, key = Cache(), key_of(*inputs)
    if (text := store.get(key, str)) is None:
        store.put(key, text := make())
    return text


@cache
def _prune_once(folder: Path) -> None:
    for path in folder.iterdir():
        if re.fullmatch("[0-9a-f]{32,64}", path.name) and path.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
            path.unlink()


def _check(key: str, content: bytes | memoryview) -> bytes:
    return crc32(content, crc32(key.encode())).to_bytes(4)


def _packed(array: NDArray[Any]) -> msgspec.msgpack.Ext:
    head = msgspec.json.encode([array.dtype.str, array.shape]).ljust(63) + b"\n"
    assert len(head) == 64 and not array.dtype.hasobject
    return msgspec.msgpack.Ext(1, head + array.tobytes())


def _unpacked(code: int, content: memoryview) -> NDArray[Any]:
    dtype, shape = msgspec.json.decode(content[:64])
    return np.frombuffer(content[64:], dtype).reshape(shape)
