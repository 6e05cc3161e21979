"""Digests of values, files and source code: what cache keys are made of."""

import dataclasses
import functools
import hashlib
import json
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from tasks.runtime.codec import encode_level

_TASKS = Path(__file__).resolve().parents[1]
_SHARED_CODE = (_TASKS / "geometry", _TASKS / "model", _TASKS / "runtime" / "codec.py")


def text_digest(*parts: Any) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(parts).encode())


def array_digest(array: np.ndarray) -> str:
    """Blind to memory layout."""
    content = xxhash.xxh3_128_hexdigest(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return text_digest(array.dtype.str, array.shape, content)


def file_digest(paths: Iterable[Path]) -> str:
    """Of the files' bytes in this order, and not of their names."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, xxhash.xxh3_128).hexdigest())
    return text_digest(*digests)


@functools.cache
def _source_digest(place: Path) -> str:
    # Editors leave hidden lock files and backups beside the source.
    return file_digest(sorted(place.rglob("[!.#]*.py")) if place.is_dir() else [place])


@functools.cache
def code_digest(step_folder: Path) -> str:
    """Of a step's source and the code that all steps share, as they were when first imported."""
    return text_digest(np.__version__, [_source_digest(place) for place in (step_folder, *_SHARED_CODE)])


class Digests:
    """Content digests. Each array and frozen dataclass is hashed once, so none may change afterwards."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[weakref.ref[Any], str]] = {}

    def of(self, value: Any) -> str:
        known = self._known.get(id(value))
        if known is not None and known[0]() is value:
            return known[1]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return self.remember(value, array_digest(value))
        digest = text_digest(encode_level(value, self._part, self.of))
        frozen = dataclasses.is_dataclass(value) and value.__dataclass_params__.frozen  # type: ignore[union-attr]
        return self.remember(value, digest) if frozen and hasattr(value, "__weakref__") else digest

    def remember(self, value: Any, digest: str) -> str:
        self._known[id(value)] = (weakref.ref(value), digest)
        return digest

    def _part(self, value: Any) -> Any:
        return value if value is None or type(value) in (bool, int, float, str) else [self.of(value)]
