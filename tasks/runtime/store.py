"""Values on disk, by their digests, in the folder of Prefect's result records.

An entry is a checksum, a line of JSON and its small arrays. A large array is a file of its own, so it is
stored once however many results hold it, and its name is its checksum.
"""

import contextlib
import functools
import json
import math
import os
import re
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from tasks.model.errors import OutputError
from tasks.runtime.codec import Tree, decode, encode
from tasks.runtime.digest import Digests, array_digest
from tasks.runtime.files import draft_name, is_abandoned

FORMAT = "meshmorph-arrays"
_LARGE_BYTES = 1 << 16
_CHECKSUM_BYTES = 16
_OUR_FILES = re.compile(r"(\.partial-.*-)?[0-9a-f]{32}(\.entry|\.array)?")
_VALUES_KEPT = 32


class Miss(Exception):
    """There is no such entry."""


class Damaged(Miss):
    """The entry is not what was written."""


class Store:
    """Safe to share between threads, processes and machines: files are renamed into place, never edited."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.digests = Digests()
        # Large arrays known to be sound on disk. Results that hold the same one share its memory too.
        self._arrays: weakref.WeakValueDictionary[str, np.ndarray] = weakref.WeakValueDictionary()
        self._written: set[str] = set()
        self.get = functools.lru_cache(_VALUES_KEPT)(self._read)

    def keep(self, value: Any) -> str:
        """The digest by which to `get` the value."""
        key = self.digests.of(value)
        if key not in self._written or not (self.folder / f"{key}.entry").exists():
            self.put(value)
        return key

    def put(self, value: Any) -> Any:
        """Returns the value as `get` would, so that fresh and cached runs see the same memory layout."""
        key = self.digests.of(value)
        arrays: dict[str, np.ndarray] = {}
        small: list[bytes] = []
        offset = 0

        def store_array(array: np.ndarray) -> Tree:
            nonlocal offset
            array = np.asarray(array, order="C")
            digest = self.digests.of(array)
            arrays[digest] = array
            if array.nbytes >= _LARGE_BYTES:
                if digest not in self._arrays or not (self.folder / f"{digest}.array").exists():
                    self._write(f"{digest}.array", [array.reshape(-1).view(np.uint8).data])
                    self._arrays[digest] = array
                return [digest, array.dtype.str, array.shape, None]
            small.append(array.tobytes())
            offset += array.nbytes
            return [digest, array.dtype.str, array.shape, offset - array.nbytes]

        tree = encode(value, store_array)
        body = b"".join([json.dumps([key, tree]).encode(), b"\n", *small])
        self._write(f"{key}.entry", [xxhash.xxh3_128_digest(body), body])
        self._written.add(key)
        return decode(tree, lambda stored: arrays[stored[0]])

    def _read(self, key: str) -> Any:
        path = self.folder / f"{key}.entry"
        try:
            content = path.read_bytes()
            body = content[_CHECKSUM_BYTES:]
            if xxhash.xxh3_128_digest(body) != content[:_CHECKSUM_BYTES]:
                raise ValueError("wrong checksum")
            header, _, small = body.partition(b"\n")
            written_for, tree = json.loads(header)
            if written_for != key:
                raise ValueError("another key's entry")
            value = decode(tree, lambda stored: self._read_array(small, *stored))
        except (FileNotFoundError, NotADirectoryError):
            raise Miss(key) from None
        except (OSError, ValueError, LookupError, TypeError, ImportError) as error:
            raise Damaged(key) from error
        mark_used(path)
        return value

    def size(self) -> int:
        return sum(status.st_size for _, status in self._files())

    def prune(self, max_bytes: float) -> None:
        """Keeps the most recently used files that fit. Files that are not the cache's are left alone."""
        total = 0
        for name, status in sorted(self._files(), key=lambda file: -file[1].st_mtime):
            total += status.st_size
            with contextlib.suppress(OSError):
                path = self.folder / name
                if is_abandoned(path) if name.startswith(".") else total > max_bytes and _is_ours(path):
                    path.unlink()

    def _files(self) -> list[tuple[str, os.stat_result]]:
        files = []
        with contextlib.suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                if _OUR_FILES.fullmatch(entry.name):
                    with contextlib.suppress(FileNotFoundError):  # another run may be pruning too
                        files.append((entry.name, entry.stat()))
        return files

    def _read_array(self, small: bytes, digest: str, dtype: str, shape: list[int], at: int | None) -> Any:
        if at is not None:
            array = np.frombuffer(small, dtype, math.prod(shape), at).reshape(shape).copy()
        elif (shared := self._arrays.get(digest)) is not None:
            return shared
        else:
            path = self.folder / f"{digest}.array"
            array = np.fromfile(path, dtype).reshape(shape)
            if array_digest(array) != digest:
                raise ValueError("wrong checksum")
            mark_used(path)
            self._arrays[digest] = array
        self.digests.remember(array, digest)
        return array

    def _write(self, name: str, chunks: Iterable[bytes | memoryview]) -> None:
        path = self.folder / name
        draft = draft_name(path)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.writelines(chunks)
            draft.replace(path)
        except OSError as error:
            with contextlib.suppress(OSError):
                draft.unlink()
            raise OutputError(
                f"Cannot write to the cache in {self.folder}: {error.strerror or error}. "
                "Free some space, or set cache.dir to another folder."
            ) from error


def _is_ours(path: Path) -> bool:
    """Prefect names a record by its key alone, as other programs name their files too."""
    return bool(path.suffix) or (path.stat().st_size < _LARGE_BYTES and FORMAT.encode() in path.read_bytes())


def mark_used(path: Path) -> None:
    with contextlib.suppress(OSError):  # a read-only cache still serves
        os.utime(path)
