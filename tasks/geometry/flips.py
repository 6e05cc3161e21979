"""Flip edges toward Delaunay in one geometry, while the mesh stays a valid layout in another."""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.topology import twins
from tasks.geometry.vector import area_vector, dot
from tasks.model.arrays import Floats, Ints

MOST_PASSES = 30
LEAST_SHARE = 0.02  # of a quadrilateral, for each of its two triangles


def flip_edges(faces: Ints, group: Ints, layout: Floats, shape: Floats) -> Ints:
    """Rounder triangles in `shape` [n, d]. Each `group` of triangles lies in one plane of `layout` [n, 3]."""
    faces = np.array(faces, np.int64)
    _flip(faces, twins(faces), group, np.ascontiguousarray(layout), np.ascontiguousarray(shape))
    return faces


@kernel
def _cosine_at(points: Floats, apex: int, a: int, b: int) -> float:
    uv = uu = vv = 1e-150
    for k in range(points.shape[1]):
        u, v = points[a, k] - points[apex, k], points[b, k] - points[apex, k]
        uv, uu, vv = uv + u * v, uu + u * u, vv + v * v
    return uv / (uu * vv) ** 0.5


@kernel
def _flip(faces: Ints, twin: Ints, group: Ints, layout: Floats, shape: Floats) -> None:
    changed = np.zeros(len(faces), np.int64)
    for sweep in range(MOST_PASSES):
        for edge in range(len(twin)):
            (f, i), (g, j) = divmod(edge, 3), divmod(twin[edge], 3)
            if twin[edge] < edge or max(changed[f], changed[g]) < sweep or group[f] != group[g]:
                continue
            a, b, c, d = faces[f, i], faces[f, (i + 1) % 3], faces[f, (i + 2) % 3], faces[g, (j + 2) % 3]
            if _cosine_at(shape, c, a, b) + _cosine_at(shape, d, a, b) > -0.05:
                continue
            whole = area_vector(layout, a, b, c)
            one, other = dot(area_vector(layout, a, d, c), whole), dot(area_vector(layout, b, c, d), whole)
            if min(one, other) <= LEAST_SHARE * (one + other):
                continue
            faces[f, (i + 1) % 3], faces[g, (j + 1) % 3] = d, c
            changed[f] = changed[g] = sweep + 1
            after, twin_after = 3 * f + (i + 1) % 3, 3 * g + (j + 1) % 3
            for slot, partner in ((edge, twin[twin_after]), (3 * g + j, twin[after]), (after, twin_after)):
                twin[slot] = partner
                if partner >= 0:
                    twin[partner] = slot
