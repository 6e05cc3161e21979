"""Inflate a cage until it holds every vertex."""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths, sum_by, unit
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints

CLEARANCE = 0.003  # in sqrt(area)
MOST_ROUNDS = 60


def winding_numbers(cage: Floats, faces: Ints, points: Floats) -> Ints:
    """How many times the cage wraps each point, counted along a ray. It may cross itself."""
    # A skew direction, so that no ray runs along an edge of a symmetric mesh.
    skew = np.array([[1, 0, 0], [0, 1, 0], [0.0137, 0.0071, 1]])
    cage, points = cage @ skew, points @ skew
    order = np.argsort(points[:, 0])
    x, corners = points[order, 0], cage[faces]
    first, last = (
        np.searchsorted(x, corners[..., 0].min(axis=1)),
        np.searchsorted(x, corners[..., 0].max(axis=1)),
    )
    winding = np.empty(len(points), np.int64)
    winding[order] = _crossings(corners, first, last, points[order])
    return winding


@kernel
def _crossings(corners: Floats, first: Ints, last: Ints, points: Floats) -> Ints:
    winding = np.zeros(len(points), np.int64)
    for f in range(len(corners)):
        t = corners[f]
        for i in range(first[f], last[f]):
            x, y = points[i, 0], points[i, 1]
            a = (t[1, 0] - x) * (t[2, 1] - y) - (t[1, 1] - y) * (t[2, 0] - x)
            b = (t[2, 0] - x) * (t[0, 1] - y) - (t[2, 1] - y) * (t[0, 0] - x)
            c = (t[0, 0] - x) * (t[1, 1] - y) - (t[0, 1] - y) * (t[1, 0] - x)
            if (a * b > 0) & (a * c > 0) and (a * t[0, 2] + b * t[1, 2] + c * t[2, 2]) / (a + b + c) > points[
                i, 2
            ]:
                winding[i] += 1 if a > 0 else -1
    return winding


def enclose(cage: Floats, faces: Ints, points: Floats, near: Ints) -> tuple[Floats, int]:
    """The cage pushed out round the points, and how many it still misses. `near` is a cage vertex by each."""
    surface = Surface.of(cage, faces)
    for attempt in range(MOST_ROUNDS + 1):
        outside = np.flatnonzero(winding_numbers(cage, faces, points) <= 0)
        if len(outside) == 0 or attempt == MOST_ROUNDS:
            break
        surface = surface.moved(cage)
        nearest = surface.walk(surface.face_at(near[outside]), points[outside])
        gap = points[outside] - surface.at(nearest)
        pushes = (
            np.repeat(lengths(gap) + CLEARANCE, 3)
            * (nearest.bary / (nearest.bary**2).sum(axis=1)[:, None]).ravel()
        )
        corners, furthest = faces[nearest.face].ravel(), np.zeros(len(cage))
        np.maximum.at(furthest, corners, pushes)
        heading = unit(sum_by(corners, pushes[:, None] ** 2 * np.repeat(unit(gap), 3, axis=0), len(cage)))
        cage = cage + 0.7 * furthest[:, None] * heading
    return cage, len(outside)
