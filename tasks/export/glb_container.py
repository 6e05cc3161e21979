"""The GLB container. Arrays may be given as functions, so that only one is in memory at a time."""

import json
import struct
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tasks.export.ownership import SIGNATURE
from tasks.model.armature import RiggedFile
from tasks.model.arrays import Floats
from tasks.model.errors import OutputError
from tasks.runtime.files import atomic_file

VERTEX_DATA, INDEX_DATA = 34962, 34963
COMPONENT_TYPES = {"float32": 5126, "uint32": 5125, "uint16": 5123, "uint8": 5121}
TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (16,): "MAT4"}
MAX_BYTES = 2**32 - 1


class Glb:
    def __init__(self, start: RiggedFile | None = None) -> None:
        """Empty, or with all that a file holds."""
        self.document: dict[str, Any] = json.loads(start.document) if start else {"asset": {"version": "2.0"}}
        self.document["asset"]["generator"] = SIGNATURE
        self._parts: list[Callable[[], Floats]] = [lambda: start.buffer] if start else []
        self._length = len(start.buffer) if start else 0

    def add(self, collection: str, item: Any) -> int:
        self.document.setdefault(collection, []).append(item)
        return len(self.document[collection]) - 1

    def add_once(self, collection: str, item: Any) -> int:
        known = self.document.get(collection, [])
        return known.index(item) if item in known else self.add(collection, item)

    def view(self, length: int, produce: Callable[[], Floats], use: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self._length, "byteLength": length}
        self._parts.append(produce)
        self._length += length + -length % 4
        return self.add("bufferViews", view | ({"target": use} if use else {}))

    def accessor(self, values: Floats, use: int | None = VERTEX_DATA, bounds: bool = False) -> int:
        return self.accessors(values, lambda: values, [0, len(values)], use, bounds)[0]

    def accessors(
        self,
        like: Floats,
        produce: Callable[[], Floats],
        starts: Sequence[int],
        use: int | None = VERTEX_DATA,
        bounds: bool = False,
    ) -> list[int]:
        """One for the rows between each two `starts` of what `produce` returns: an array such as `like`."""
        view, stride = self.view(like.nbytes, produce, use), like[:1].nbytes
        if len(starts) > 2:
            self.document["bufferViews"][view]["byteStride"] = stride
        values, indices = produce().reshape(len(like), -1) if bounds else None, []
        for start, end in pairwise(starts):
            accessor: dict[str, Any] = {
                "bufferView": view,
                "byteOffset": start * stride,
                "componentType": COMPONENT_TYPES[like.dtype.name],
                "count": end - start,
                "type": TYPES[like.shape[1:]],
            }
            if values is not None:
                columns = values[start:end].T
                accessor |= {
                    "min": [float(c.min()) for c in columns],
                    "max": [float(c.max()) for c in columns],
                }
            indices.append(self.add("accessors", accessor))
        return indices

    def add_animation(self, name: str, tracks: Sequence[tuple[int, str, Floats, Floats, str]]) -> None:
        """Each track has a node, what of it moves, the times, the values, and how they are interpolated."""
        samplers, channels, clocks = list[dict[str, Any]](), [], dict[bytes, int]()
        for node, what, times, values, mode in tracks:
            if (clock := times.tobytes()) not in clocks:
                clocks[clock] = self.accessor(times.astype(np.float32), None, bounds=True)
            output = self.accessor(values.astype(np.float32), None)
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": what}})
            samplers.append({"input": clocks[clock], "output": output, "interpolation": mode})
        self.add("animations", {"name": name, "samplers": samplers, "channels": channels})

    def write(self, path: Path) -> None:
        text = json.dumps(self.document | {"buffers": [{"byteLength": self._length}]}, separators=(",", ":"))
        text += " " * (-len(text) % 4)
        total = 28 + len(text) + self._length
        if total > MAX_BYTES:
            raise OutputError(
                f"{path}: it would take {total / 1e9:.1f} GB, and GLB ends at 4 GB. "
                "Use fewer frames, or the format usd, pc2 or npz."
            )
        with atomic_file(path) as draft, draft.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text.encode())
            file.write(struct.pack("<I4s", self._length, b"BIN\0"))
            for produce in self._parts:
                part = np.ascontiguousarray(produce())
                file.write(part.data)
                file.write(bytes(-part.nbytes % 4))
