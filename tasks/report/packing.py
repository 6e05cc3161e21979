"""Arrays for the page, in one deflated block. web/unpack.js reads it."""

import zlib
from typing import Any

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.model.arrays import Floats, Ints

STEP = 1 / 8192  # of the stage's unit: a tenth of a pixel, unless one zooms in


class Packer:
    def __init__(self) -> None:
        # The differences are noise without repeats, on which a search for matches is wasted.
        self._deflate, self._chunks, self._size = zlib.compressobj(1, strategy=zlib.Z_RLE), [b""], 0

    def array(self, values: Floats | Ints, kind: str) -> dict[str, Any]:
        """Adds the values as this NumPy type. Returns their entry for the layout."""
        flat = np.ascontiguousarray(values, np.dtype(kind).newbyteorder("<")).ravel()
        entry = {"kind": kind, "offset": self._size, "length": len(flat)}
        padding = bytes(-flat.nbytes % 4)
        self._chunks += [self._deflate.compress(flat.data), self._deflate.compress(padding)]
        self._size += flat.nbytes + len(padding)
        return entry

    def indices(self, values: Ints) -> dict[str, Any]:
        """Numbers that lie near the one before. Each byte of the differences has a plane of its own."""
        steps: Ints = np.diff(values.ravel().astype(np.int64), prepend=0)
        folded = ((steps << 1) ^ (steps >> 63)).astype("<u4")
        return {"kind": "indices", "planes": self.array(folded.view(np.uint8).reshape(-1, 4).T, "uint8")}

    def track(
        self, frames: Floats, faces: Ints | None = None, original: Ints | None = None
    ) -> dict[str, Any]:
        """Moving points [K, n, 3]. Each step is stored as its difference from an earlier point's.

        That is the `original` of which the point is a copy, or else a neighbour.
        """
        own, guides = np.arange(frames.shape[1]), np.full(frames.shape[1], -1)
        original = own if original is None else original
        if faces is not None:
            ordered = np.sort(original[faces], axis=1)
            np.maximum.at(guides, ordered[:, 1:].ravel(), ordered[:, :2].ravel())
        back = np.where(original < own, own - original, np.where(guides < 0, 1, own - guides)).clip(min=1)
        step = max(STEP, max(-float(frames.min()), float(frames.max())) / 32000)
        planes = np.empty((2, *frames.shape), np.uint8)
        _differences(np.require(frames, np.float32, ["C", "W"]), back, step, planes)
        arrays = {"back": self.indices(back), "planes": self.array(planes, "uint8")}
        return {"kind": "track", "step": step, "frames": len(frames), **arrays}

    def finish(self) -> bytes:
        return b"".join([*self._chunks, self._deflate.flush()])


@kernel
def _differences(frames: Floats, back: Ints, step: float, planes: Ints) -> None:
    """Low and high bytes of the differences, which wrap at 16 bits and have their sign in the lowest bit."""
    count = frames.shape[1]
    before, moved = np.zeros((count, 3), np.int64), np.zeros((count, 3), np.int64)
    for frame in range(len(frames)):
        for vertex in range(count):
            for x in range(3):
                now = int(np.floor(frames[frame, vertex, x] / step + 0.5))
                moved[vertex, x], before[vertex, x] = now - before[vertex, x], now
                change = moved[vertex, x] - (moved[vertex - back[vertex], x] if vertex else 0)
                change = ((change + 32768) & 65535) - 32768
                folded = (change << 1) ^ (change >> 63)
                planes[0, frame, vertex, x], planes[1, frame, vertex, x] = folded & 255, folded >> 8
