"""Measures of a triangle mesh: `points` [n, 3] and `faces` [m, 3]."""

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.model.arrays import Floats, Ints

TINY = 1e-30


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...k,...k->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors scaled to length 1; zero vectors stay zero."""
    return vectors / (lengths(vectors)[..., None] + TINY)


def diagonal(points: Floats) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


@kernel
def _area_normals(points: Floats, faces: Ints) -> Floats:
    normals = np.empty((len(faces), 3))
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        for x in range(3):
            y, z = (x + 1) % 3, (x + 2) % 3
            normals[f, x] = 0.5 * (
                (points[b, y] - points[a, y]) * (points[c, z] - points[a, z])
                - (points[b, z] - points[a, z]) * (points[c, y] - points[a, y])
            )
    return normals


def area_normals(points: Floats, faces: Ints) -> Floats:
    """Each triangle's normal, as long as the triangle's area."""
    return _area_normals(plain(points, float), plain(faces, np.int64))


def face_areas(points: Floats, faces: Ints) -> Floats:
    return lengths(area_normals(points, faces))


def face_centres(points: Floats, faces: Ints) -> Floats:
    return (points.take(faces[:, 0], 0) + points.take(faces[:, 1], 0) + points.take(faces[:, 2], 0)) / 3


def sum_by(group: Ints, values: Floats, count: int) -> Floats:
    """Rows of `values` [k, d] added up by `group` [k]: [count, d]."""
    return np.stack([np.bincount(group, column, count) for column in values.T], axis=1)


def vertex_areas(points: Floats, faces: Ints) -> Floats:
    return np.bincount(faces.ravel(), np.repeat(face_areas(points, faces) / 3, 3), len(points))


def vertex_normals(points: Floats, faces: Ints) -> Floats:
    return unit(sum_by(faces.ravel(), np.repeat(area_normals(points, faces), 3, axis=0), len(points)))


def signed_volume(points: Floats, faces: Ints) -> float:
    """Positive where a closed mesh is wound outward."""
    return float(np.vdot(area_normals(points, faces), points[faces[:, 0]] - points.mean(axis=0)) / 3)
