"""Measures of a triangle mesh: `points` [n, 3] and `faces` [m, 3]."""

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.parallel import in_ranges
from tasks.geometry.vector import mixed, put, row
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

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


@kernel
def _sum_by(group: Ints, values: Floats, count: int) -> Floats:
    total = np.zeros((count, values.shape[1]))
    for item in range(len(group)):
        for key in group[item]:
            for column in range(values.shape[1]):
                total[key, column] += values[item, column]
    return total


def sum_by(group: Ints, values: Floats, count: int) -> Floats:
    """Rows of `values` [k, d] added to their `group` [k], or to each of their groups [k, g]: [count, d]."""
    return _sum_by(
        plain(group[:, None] if group.ndim == 1 else group, np.int64), plain(values, float), int(count)
    )


@kernel
def _interpolate(
    first: int, last: int, values: Floats, faces: Ints, face: Ints, bary: Floats, result: Floats
) -> None:
    for i in range(first, last):
        put(result, i, mixed(values, faces, face[i], row(bary, i)))


def interpolated(vectors: Floats, faces: Ints, where: SurfacePoints) -> Floats:
    """As `where.interpolate`, for vectors [n, 3], and several times as fast."""
    result = np.empty((len(where), 3))
    places = plain(where.face, np.int64), plain(where.bary, float)
    in_ranges(_interpolate, len(where), plain(vectors, float), plain(faces, np.int64), *places, result)
    return result


def vertex_areas(points: Floats, faces: Ints) -> Floats:
    return sum_by(faces, face_areas(points, faces)[:, None] / 3, len(points))[:, 0]


def vertex_normals(points: Floats, faces: Ints) -> Floats:
    return unit(sum_by(faces, area_normals(points, faces), len(points)))


def signed_volume(points: Floats, faces: Ints) -> float:
    """Positive where a closed mesh is wound outward."""
    return float(np.vdot(area_normals(points, faces), points[faces[:, 0]] - points.mean(axis=0)) / 3)


def scatter(points: Floats, faces: Ints, count: int) -> SurfacePoints:
    """Points spread over the surface in proportion to area."""
    total = np.cumsum(face_areas(points, faces))
    face = np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)
    return SurfacePoints(face, np.random.default_rng(0).dirichlet(np.ones(3), count))
