"""How loops are compiled: cached on disk, and free of the GIL so that task threads run side by side."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

# Numba's own follow ours, for a home folder that cannot be written.
_LOCATORS = "tasks.runtime.kernel_cache.KernelLocator,InTreeCacheLocator,UserWideCacheLocator"

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    # Numba picks the cache's place now. The setting is put back, for the program around us and its children.
    theirs = numba.config.CACHE_LOCATOR_CLASSES  # type: ignore[attr-defined]
    numba.config.CACHE_LOCATOR_CLASSES = _LOCATORS  # type: ignore[attr-defined]
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = theirs  # type: ignore[attr-defined]


def plain(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """In the one form that a kernel is compiled for. Any other layout would compile it again."""
    return np.require(array, dtype, ["C", "W"])
