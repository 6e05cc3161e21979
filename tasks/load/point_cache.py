"""PC2 and MDD point caches, which hold positions only and take their faces from a mesh beside them."""

import struct
from dataclasses import replace
from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_finite, check_size, cut_off
from tasks.load.frames import read_frames
from tasks.load.keyframes import tidy_rate
from tasks.load.locate import FRAME_SUFFIXES, suffix, visible_files
from tasks.model.arrays import Floats
from tasks.model.sequence import DEFAULT_FPS, MeshSequence

PC2_HEADER = struct.Struct("<12siiffi")
# A pose stretches few edges this much. Another vertex order stretches many, in every frame.
TORN_STRETCH = 3.0
MOST_TORN_EDGES = 0.05
FRAMES_COMPARED = 8


def mesh_beside(cache: Path) -> Path:
    """The mesh with the cache's name, or else the only one in its folder."""
    meshes = visible_files(list(cache.parent.iterdir()), FRAME_SUFFIXES)
    named = [mesh for mesh in meshes if mesh.stem.casefold() == cache.stem.casefold()]
    if named or len(meshes) == 1:
        return min(named or meshes, key=lambda mesh: FRAME_SUFFIXES.index(suffix(mesh)))
    raise bad_file(
        cache,
        "a point cache holds no faces, and no mesh beside it has its name",
        f"Put its mesh in the same folder as {cache.stem}.obj (or .ply or .off).",
    )


def read_point_cache(path: Path) -> MeshSequence:
    notes: list[str] = []
    vertices, fps = _read_pc2(path, notes) if suffix(path) == ".pc2" else _read_mdd(path, notes)
    check_finite(path, vertices)
    mesh_path = mesh_beside(path)
    mesh = read_frames([mesh_path])
    remedy = "Export both from the same object, with the option that keeps the vertex order."
    count, mesh_count = vertices.shape[1], mesh.vertices.shape[1]
    if count != mesh_count:
        raise bad_file(
            path, f"it has {count:,} points, but {mesh_path.name} has {mesh_count:,} vertices", remedy
        )
    if _is_torn(mesh, vertices) or _is_shuffled(mesh.vertices[0], vertices[0]):
        cause = f"{mesh_path.name} has as many vertices but in another order, so the cache tears it apart"
        raise bad_file(path, cause, remedy)
    return replace(mesh, vertices=vertices, fps=fps, notes=(*mesh.notes, *notes))


def _normalized(points: Floats) -> Floats:
    """The two files may differ in place and units."""
    centred = points - points.mean(axis=0, dtype=float)
    return centred / (np.sqrt(centred.var(axis=0).sum()) or 1.0)


def _is_torn(mesh: MeshSequence, vertices: Floats) -> bool:
    def edge_lengths(points: Floats) -> Floats:
        corners = _normalized(points)[mesh.faces]
        return np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)

    rest = edge_lengths(mesh.vertices[0])
    longest = TORN_STRETCH * np.maximum(rest, np.median(rest))  # tiny edges, as at lips, do stretch
    compared = np.unique(np.linspace(0, len(vertices) - 1, FRAMES_COMPARED).astype(int))
    return all(np.mean(edge_lengths(vertices[k]) > longest) > MOST_TORN_EDGES for k in compared)


def _is_shuffled(rest: Floats, first: Floats) -> bool:
    """The same points under other numbers. This catches coarse meshes, whose edges cannot stretch far."""
    one, other = (np.linalg.norm(_normalized(points), axis=1) for points in (rest, first))
    return bool(np.abs(np.sort(one) - np.sort(other)).max() < 2e-4 and np.abs(one - other).max() > 0.1)


def _read_pc2(path: Path, notes: list[str]) -> tuple[Floats, float]:
    header = np.fromfile(path, np.uint8, PC2_HEADER.size).tobytes()
    if len(header) < PC2_HEADER.size or not header.startswith(b"POINTCACHE2"):
        raise cut_off(path, "it has no whole PC2 header")
    _, _, count, _, frames_per_sample, frames = PC2_HEADER.unpack(header)
    if frames_per_sample != 1:
        notes.append(f"It holds a sample every {frames_per_sample:g} frames. Each is played as one frame.")
    return _positions(path, PC2_HEADER.size, frames, count, "<f4"), DEFAULT_FPS


def _read_mdd(path: Path, notes: list[str]) -> tuple[Floats, float]:
    header = np.fromfile(path, ">i4", 2).tolist()
    if len(header) < 2:
        raise cut_off(path, "it has no whole MDD header")
    frames, count = header
    vertices = _positions(path, 8 + 4 * frames, frames, count, ">f4")
    gaps = np.diff(np.fromfile(path, ">f4", frames, offset=8).astype(float))
    if frames > 1 and 0 < gaps.mean() < np.inf and np.ptp(gaps) < 0.1 * gaps.mean():
        return vertices, tidy_rate(float(1 / gaps.mean()))
    if frames > 1:
        notes.append(f"Its frame times are not evenly spaced, so it is played at {DEFAULT_FPS:g} fps.")
    return vertices, DEFAULT_FPS


def _positions(path: Path, offset: int, frames: int, count: int, dtype: str) -> Floats:
    size, claim = path.stat().st_size, f"its header claims {frames:,} frames of {count:,} points"
    if min(frames, count) < 1:
        raise bad_file(path, claim)
    if offset + 12 * frames * count > size:
        raise cut_off(path, f"{claim}, more than its {size:,} bytes hold")
    if offset + 12 * (frames + 1) * count <= size:
        raise bad_file(path, f"{claim}, fewer than it holds")
    check_size(path, frames, count)
    values = np.fromfile(path, dtype, 3 * frames * count, offset=offset)
    if not values.dtype.isnative:
        values = values.byteswap(inplace=True).view(np.float32)
    return values.reshape(frames, count, 3)
