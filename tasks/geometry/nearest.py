"""Nearest points on a surface, found by walking across it from a first guess.

A walk stays on the sheet where it starts, so it is not fooled by the far side of an ear or by a leg that
passes close. Open3D's tree knows neither sheets nor normals, and holds the GIL.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import area_normals, face_centres, interpolated, unit
from tasks.geometry.parallel import in_ranges
from tasks.geometry.topology import faces_around
from tasks.geometry.vector import Vector, along, dot, minus, put, row
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

FACING_COSINE = 0.3  # normals that agree this well cost nothing


class Surface(NamedTuple):
    """A mesh prepared for walking."""

    points: Floats  # [n, 3]
    faces: Ints  # [m, 3]
    normals: Floats  # [m, 3]
    starts: Ints  # see `faces_around`
    corners: Ints

    @staticmethod
    def of(points: Floats, faces: Ints) -> "Surface":
        points, faces = plain(points, float), plain(faces, np.int64)
        return Surface(points, faces, unit(area_normals(points, faces)), *faces_around(faces, len(points)))

    def moved(self, points: Floats) -> "Surface":
        return self._replace(points=plain(points, float), normals=unit(area_normals(points, self.faces)))

    def at(self, where: SurfacePoints) -> Floats:
        return interpolated(self.points, self.faces, where)

    def face_at(self, vertices: Ints) -> Ints:
        """One triangle that touches each vertex."""
        return self.corners[self.starts[vertices]] // 3

    def walk(
        self, start: Ints, queries: Floats, normals: Floats | None = None, reach: float = 0.0
    ) -> SurfacePoints:
        """The locally nearest points. A triangle that faces against the normal counts `reach` further."""
        normals = np.zeros_like(queries) if normals is None else normals
        face, bary = np.array(start, np.int64), np.empty((len(start), 3))
        in_ranges(_walk_all, len(face), self, plain(queries, float), plain(normals, float), reach, face, bary)
        return SurfacePoints(face, bary)

    def nearest(self, queries: Floats, normals: Floats | None = None, reach: float = 0.0) -> SurfacePoints:
        """As `walk`, from the triangle whose centre and normal are nearest."""
        keys, wanted = face_centres(self.points, self.faces), queries
        if normals is not None:
            keys, wanted = np.c_[keys, self.normals * reach / 2], np.c_[queries, normals * reach / 2]
        return self.walk(nearest_rows(keys, wanted), queries, normals, reach)


def nearest_rows(keys: Floats, wanted: Floats) -> Ints:
    """A row of `keys` that is nearest to each row of `wanted`, or almost."""
    return cKDTree(keys, balanced_tree=False, compact_nodes=False).query(wanted, eps=0.25)[1]


@kernel
def _on_triangle(a: Vector, b: Vector, c: Vector, query: Vector) -> tuple[float, float, float]:
    """Squared distance to the nearest point a + v (b - a) + w (c - a), then v and w (Ericson 2005)."""
    ab, ac, aq = minus(b, a), minus(c, a), minus(query, a)
    bb, bc, cc, d1, d2 = dot(ab, ab), dot(ab, ac), dot(ac, ac), dot(ab, aq), dot(ac, aq)
    d3, d4, d5, d6 = d1 - bb, d2 - bc, d1 - bc, d2 - cc
    share_a, share_b, share_c = d3 * d6 - d5 * d4, d5 * d2 - d1 * d6, d1 * d4 - d3 * d2
    if d1 <= 0 and d2 <= 0:
        v, w = 0.0, 0.0
    elif d3 >= 0 and d4 <= d3:
        v, w = 1.0, 0.0
    elif d6 >= 0 and d5 <= d6:
        v, w = 0.0, 1.0
    elif share_c <= 0 and d1 >= 0 and d3 <= 0:
        v, w = d1 / (bb + 1e-300), 0.0
    elif share_b <= 0 and d2 >= 0 and d6 <= 0:
        v, w = 0.0, d2 / (cc + 1e-300)
    elif share_a <= 0 and d4 >= d3 and d5 >= d6:
        w = (d4 - d3) / (d4 - d3 + d5 - d6 + 1e-300)
        v = 1 - w
    else:
        total = abs(share_a) + abs(share_b) + abs(share_c) + 1e-300
        v, w = abs(share_b) / total, abs(share_c) / total
    gap = along(along(aq, -v, ab), -w, ac)
    return dot(gap, gap), v, w


@kernel
def walk_to(surface: Surface, face: int, query: Vector, normal: Vector, reach: float) -> tuple[int, Vector]:
    """One walk of `Surface.walk`: the triangle and the barycentric coordinates where it ends."""
    points, faces, normals, starts, corners = surface
    best, best_face, best_v, best_w, against = np.inf, face, 0.0, 0.0, False
    # First the start alone, then the fans round the corners of the best triangle so far.
    slot, end, centre, corner = -1, 0, face, 0
    while True:
        trial = face if slot < 0 else corners[slot] // 3
        if slot < 0 or trial != centre:
            penalty = (reach * max(FACING_COSINE - dot(normal, row(normals, trial)), 0.0)) ** 2
            if penalty < best:
                a, b, c = (
                    row(points, faces[trial, 0]),
                    row(points, faces[trial, 1]),
                    row(points, faces[trial, 2]),
                )
                cost, v, w = _on_triangle(a, b, c, query)
                if cost + penalty < best:
                    best, best_face, best_v, best_w, against = cost + penalty, trial, v, w, penalty > 0
        slot += 1
        if slot < end:
            continue
        if best_face != centre or corner == 0:
            if not against and best_v > 0 and best_w > 0 and best_v + best_w < 1 - 1e-12:
                break
            centre, corner = best_face, 0
        if corner == 3:
            break
        slot, end = starts[faces[centre, corner]], starts[faces[centre, corner] + 1]
        corner += 1
    return best_face, (max(1 - best_v - best_w, 0.0), best_v, best_w)


@kernel
def _walk_all(
    first: int,
    last: int,
    surface: Surface,
    queries: Floats,
    normals: Floats,
    reach: float,
    face: Ints,
    bary: Floats,
) -> None:
    for i in range(first, last):
        face[i], found = walk_to(surface, face[i], row(queries, i), row(normals, i), reach)
        put(bary, i, found)
