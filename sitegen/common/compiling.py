"""How the inner loops become machine code."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps

from sitegen.common.cache import Cache, fingerprint
from sitegen.common.files import sha256_of

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(*, any_order: bool = False, leaf: bool = False) -> Callable[[Function], Function]:
    """Compiled on first use, kept on disk, and run without the interpreter's lock.

    `any_order` lets sums be regrouped for the processor's vector units. That can move the 16th digit between
    processors, but never between runs or threads. A `leaf` makes no arrays, so it needs no reference counts, and is
    copied into its callers.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    if leaf:
        options |= {"_nrt": False, "forceinline": True}

    def compile_function(function: Function) -> Function:
        dispatcher = numba.njit(function, fastmath={"reassoc"} if any_order else False, **options)
        with suppress(RuntimeError):  # neither the package's folder nor the home folder can be written
            dispatcher._cache = _MachineCode(function)
        return cast(Function, dispatcher)

    return compile_function


class _MachineCode(FunctionCache):
    """Numba's cache in our own files. Its own have no checksum, and stop the program if they cannot be written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self.function, self.cache = function, Cache(Path(self.cache_path))
        self._cache_file: Any = self  # whose `load` and `save` numba calls

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):  # numba first tries whether the folder can still be written
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]

    def load(self, signature: object) -> object:
        code = self.cache.get(self._key(signature), bytes)
        return code and pickle.loads(code)

    def save(self, signature: object, code: object) -> None:
        self.cache.put(self._key(signature), dumps(code))  # type: ignore[no-untyped-call]

    def _key(self, signature: object) -> str:
        sources = sorted(sha256_of(Path(file)) for file in _files_behind(self.function, {__file__}))
        return fingerprint(sys.version, numba.__version__, sources, self.function.__qualname__, repr(signature))


def _files_behind(function: Callable[..., Any], files: set[str]) -> set[str]:
    """Adds its own, and those of the compiled functions that it can call, whose code becomes part of its own."""
    if function.__code__.co_filename not in files:
        files.add(function.__code__.co_filename)
        for value in list(function.__globals__.values()):
            if isinstance(value, Dispatcher):
                _files_behind(value.py_func, files)
    return files
