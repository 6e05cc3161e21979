"""PC2 and MDD point caches, each with an OBJ of its first frame."""

import struct
from pathlib import Path

import numpy as np

from tasks.export.clip import Clip
from tasks.export.obj import ObjFrames
from tasks.runtime.files import atomic_file, write_bytes


def write_point_cache(path: Path, clip: Clip) -> list[str]:
    """Returns notes for the user."""
    frames, count, _ = clip.sequence.vertices.shape
    if path.suffix.lower() == ".pc2":
        header, number = struct.pack("<12siiffi", b"POINTCACHE2", 1, count, 0, 1, frames), "<f4"
    else:
        times = (np.arange(frames) / clip.sequence.fps).astype(">f4")
        header, number = struct.pack(">ii", frames, count) + times.tobytes(), ">f4"
    with atomic_file(path) as draft, draft.open("wb") as file:
        file.write(header)
        for frame in range(frames):
            file.write(np.ascontiguousarray(clip.points(frame), number).data)
        file.flush()
        return _write_mesh(path, clip)


def _write_mesh(cache: Path, clip: Clip) -> list[str]:
    """Without normals, which an importer would freeze in the first pose. PC2 and MDD share the mesh."""
    mesh = cache.with_suffix(".obj")
    frames = ObjFrames(clip, mesh, normals=False)
    write_bytes(mesh, frames.frame(0))
    return frames.notes
