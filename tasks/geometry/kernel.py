"""How loops are compiled: cached on disk, and free of the GIL so that task threads run side by side."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def plain(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """In the one form that a kernel is compiled for. Any other layout would compile it again."""
    return np.require(array, dtype, ["C", "W"])
