"""Values as a JSON tree plus plain arrays. Unlike pickle, reading a tree calls nothing that it names."""

import dataclasses
import importlib
import sys
from collections.abc import Callable
from enum import Enum
from pathlib import Path, PurePath
from typing import Any, cast

import numpy as np

Tree = Any


def encode(value: Any, encode_array: Callable[[np.ndarray], Tree]) -> Tree:
    """The tree of `value`, in which `encode_array` stands in for each array."""
    return encode_level(value, lambda part: encode(part, encode_array), encode_array)


def encode_level(value: Any, part: Callable[[Any], Tree], array: Callable[[np.ndarray], Tree]) -> Tree:
    """The top of the tree of `value`, with `part` applied to whatever it contains."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufcUS":
        return ["array", array(value)]
    if isinstance(value, np.generic):
        return ["scalar", value.dtype.str, part(value.item())]
    if kind is complex:
        return ["complex", value.real, value.imag]
    if isinstance(value, Enum):
        return ["enum", _name_of(kind), value.name]
    if dataclasses.is_dataclass(kind):
        fields = {field.name: part(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return ["dataclass", _name_of(kind), fields]
    if kind in (tuple, list):
        return [kind.__name__, [part(item) for item in value]]
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return ["namedtuple", _name_of(kind), [part(item) for item in value]]
    if kind is dict:
        return ["dict", [[part(key), part(item)] for key, item in value.items()]]
    if kind is bytes:
        return ["array-bytes", array(np.frombuffer(value, np.uint8))]
    if kind is range:
        return ["range", value.start, value.stop, value.step]
    if isinstance(value, PurePath):
        return ["path", str(value)]
    if kind.__name__ in ("csr_array", "csr_matrix"):
        # SciPy does this in place whenever it likes, which would change the matrix under its digest.
        value.sum_duplicates()
        arrays = [array(value.data), array(value.indices), array(value.indptr)]
        return [kind.__name__, [int(size) for size in value.shape], arrays]
    raise TypeError(f"A {kind.__name__} cannot pass between tasks. Use arrays, CSR matrices and dataclasses.")


def decode(tree: Tree, array: Callable[[Tree], np.ndarray]) -> Any:
    """The inverse of `encode`. Raises ValueError for a tree that `encode` cannot have made."""
    if not isinstance(tree, list):
        return tree
    match tree:
        case ["array", stored]:
            return array(stored)
        case ["scalar", dtype, item]:
            return np.dtype(dtype).type(decode(item, array))
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["enum", name, member] if issubclass(kind := _class_named(name), Enum):
            return kind[member]
        case ["dataclass", name, fields] if dataclasses.is_dataclass(kind := _class_named(name)):
            value: Any = object.__new__(cast(type, kind))
            for field in dataclasses.fields(kind):
                object.__setattr__(value, field.name, decode(fields[field.name], array))
            return value
        case ["tuple", items]:
            return tuple(decode(item, array) for item in items)
        case ["list", items]:
            return [decode(item, array) for item in items]
        case ["namedtuple", name, items] if issubclass(kind := _class_named(name), tuple):
            return tuple.__new__(kind, [decode(item, array) for item in items])
        case ["dict", pairs]:
            return {decode(key, array): decode(item, array) for key, item in pairs}
        case ["array-bytes", stored]:
            return array(stored).tobytes()
        case ["range", start, stop, step]:
            return range(start, stop, step)
        case ["path", text]:
            return Path(text)
        case ["csr_array" | "csr_matrix" as name, shape, arrays]:
            from scipy import sparse

            return getattr(sparse, name)(tuple(array(stored) for stored in arrays), shape=tuple(shape))
    raise ValueError("not an encoded value")


def _name_of(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _class_named(name: str) -> Any:
    """Only our own packages are imported on a tree's word."""
    module, _, path = name.partition(":")
    found: Any = importlib.import_module(module) if module.startswith("tasks.") else sys.modules[module]
    for attribute in path.split("."):
        found = vars(found)[attribute]
    return found
