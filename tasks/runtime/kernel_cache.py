"""Where numba keeps our compiled kernels, and when they are stale.

Numba watches only a kernel's own file, though it compiles in the kernels and constants that the file
imports. It also writes beside the source, which an installed package must not.
"""

import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import UserProvidedCacheLocator
from numba.core.dispatcher import Dispatcher

from tasks.runtime.environment import kernel_folder

_OUR_PACKAGES = ("tasks.", "data.")


class KernelLocator(UserProvidedCacheLocator):
    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._function = py_func
        self._cache_path = str(kernel_folder() / self.get_suitable_cache_subpath(py_file))

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> Any:
        if not py_func.__module__.startswith(_OUR_PACKAGES):
            return None
        # Skips the parent's demand for NUMBA_CACHE_DIR, and keeps its check that the folder is writable.
        return super(UserProvidedCacheLocator, cls).from_function(py_func, py_file)

    def get_source_stamp(self) -> str:
        return stamp(self._function)


def stamp(function: Any) -> str:
    """Changes with the function's file, the files of the kernels that it calls, and their constants."""
    digest = hashlib.sha256()
    pending, seen = [function], {function}
    while pending:
        function = pending.pop()
        digest.update(_source(function.__code__.co_filename))
        for value in _globals_used(function):
            if isinstance(value, Dispatcher) and value.py_func not in seen:
                seen.add(value.py_func)
                pending.append(value.py_func)
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, int | float | tuple | np.generic):
                digest.update(repr(value).encode())
    return digest.hexdigest()


@functools.cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes()


def _globals_used(function: Any) -> Iterator[Any]:
    """A kernel further down the same file is not defined yet, so then every global counts as used."""
    scope = function.__globals__
    names = sorted(set(_names(function.__code__)))
    if any(name not in scope and _defines(function.__code__.co_filename, name) for name in names):
        names = sorted({*names, *scope})
    for name in names:
        value = scope.get(name)
        if isinstance(value, ModuleType) and value.__name__.startswith(_OUR_PACKAGES):
            yield from (item for key, item in sorted(vars(value).items()) if not key.startswith("__"))
        else:
            yield value


def _defines(file: str, name: str) -> bool:
    return f"def {name}(".encode() in _source(file)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
