"""Sequences stored as one mesh file a frame."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_file, check_finite, check_size
from tasks.load.locate import suffix
from tasks.load.mesh_file import MeshFile
from tasks.load.obj import ObjFile, obj_companions
from tasks.load.off import OffFile
from tasks.load.ply import PlyFile, ply_companions
from tasks.model.sequence import MeshSequence

READERS: dict[str, type[MeshFile]] = {".obj": ObjFile, ".ply": PlyFile, ".off": OffFile}


def _open(path: Path) -> MeshFile:
    check_file(path)
    mesh = READERS[suffix(path)](path)
    check_finite(path, mesh.vertices[None])
    return mesh


def read_frames(paths: list[Path]) -> MeshSequence:
    """Faces and appearance come from the first frame."""
    first = _open(paths[0])
    check_size(paths[0].parent if paths[1:] else paths[0], len(paths), len(first.vertices))
    still = first.still()
    vertices = np.empty((len(paths), *first.vertices.shape), np.float32)
    vertices[0] = first.vertices
    for frame, path in enumerate(paths[1:], 1):
        mesh = _open(path)
        if difference := _difference(first, mesh):
            raise bad_file(
                path,
                f"its connectivity differs from that of {paths[0].name}: {difference}",
                "Every frame needs the same vertices and faces, in the same order. "
                "Export without remeshing or triangulating, and check that the file is not cut off.",
            )
        vertices[frame] = mesh.vertices
    return replace(still, vertices=vertices)


def _difference(first: MeshFile, mesh: MeshFile) -> str | None:
    if len(mesh.vertices) != len(first.vertices):
        return f"{len(mesh.vertices):,} vertices against {len(first.vertices):,}"
    if mesh.face_data == first.face_data:
        return None
    (counts, indices), (first_counts, first_indices) = mesh.polygons(), first.polygons()
    if len(counts) != len(first_counts):
        return f"{len(counts):,} faces against {len(first_counts):,}"
    if np.array_equal(counts, first_counts) and np.array_equal(indices, first_indices):
        return None
    return "its faces join other vertices"


def frame_companions(first: Path) -> list[Path]:
    check_file(first)
    finder = {".obj": obj_companions, ".ply": ply_companions}.get(suffix(first))
    return finder(first) if finder else []
