"""Alembic archives: polygon meshes and subdivision cages under animated transforms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from alembic3d import Abc, AbcGeom

from tasks.load.checks import bad_file, check_faces, check_size
from tasks.load.keyframes import sample_times
from tasks.load.polygons import run_starts, triangle_corners
from tasks.model.character import Character


class Mesh(NamedTuple):
    schema: Any
    transforms: tuple[Any, ...]  # from the root down


def read_alembic(path: Path) -> Character:
    notes: list[str] = []
    archive = Abc.IArchive(str(path))
    meshes = list(_meshes(archive.getTop(), ()))
    if not meshes:
        raise bad_file(path, "it holds no mesh", "Export a surface, not a point cloud.")
    schemas = [schema for mesh in meshes for schema in (mesh.schema, *mesh.transforms)]
    keys = [s.getTimeSampling().getSampleTime(k) for s in schemas for k in range(s.getNumSamples())]
    times, fps = sample_times(path, np.array(keys), notes)
    vertices, faces, start = [], [], 0
    for mesh in meshes:
        first = mesh.schema.getValue()
        check_size(path, len(times), start + len(first.getPositions()))
        frames = []
        for time in times:
            at, matrix = Abc.ISampleSelector(float(time)), np.eye(4)
            for transform in mesh.transforms:
                sample = transform.getValue(at)
                own = np.array([list(sample.getMatrix()[row]) for row in range(4)])
                matrix = own @ matrix if sample.getInheritsXforms() else own
            points = np.array(mesh.schema.getPositionsProperty().getValue(at))
            frames.append(points @ matrix[:3, :3] + matrix[3, :3])
        sizes, indices = np.array(first.getFaceCounts(), int), np.array(first.getFaceIndices(), int)
        # Alembic winds its polygons clockwise.
        indices = indices[np.repeat(2 * run_starts(sizes) + sizes - 1, sizes) - np.arange(len(indices))]
        triangles = indices[triangle_corners(path, sizes, indices, frames[0])]
        check_faces(path, triangles, len(frames[0]))
        vertices.append(np.array(frames, np.float32))
        faces.append(triangles + start)
        start += len(frames[0])
    return Character(np.concatenate(vertices, axis=1), np.concatenate(faces), fps, notes=tuple(notes))


def _meshes(parent: Any, transforms: tuple[Any, ...]) -> Iterator[Mesh]:
    for child in parent.children:
        above = transforms
        if AbcGeom.IXform.matches(child.getHeader()):
            above += (AbcGeom.IXform(parent, child.getName()).getSchema(),)
        for kind in (AbcGeom.IPolyMesh, AbcGeom.ISubD):
            if kind.matches(child.getHeader()):
                yield Mesh(kind(parent, child.getName()).getSchema(), above)
        yield from _meshes(child, above)
