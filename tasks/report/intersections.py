"""Which triangles of a mesh pass through another of them."""

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import diagonal
from tasks.geometry.vector import along, area_vector, cross, dot, minus, normalized, row
from tasks.model.arrays import Floats, Ints, Mask

CELLS = 96  # of the search grid, along the diagonal
TOUCHING = 1e-5  # of the diagonal: a triangle that reaches no further through another only touches it


def intersecting(points: Floats, faces: Ints, tested: Mask) -> Mask:
    """[m] those of the `tested` triangles that cross any triangle. Touching and lying flat do not count."""
    rounding = 2 * float(np.spacing(np.float32(abs(points).max())))
    points = points.astype(float) - points.min(axis=0)
    size = diagonal(points) + 1e-30
    points *= CELLS / size
    margin = CELLS * max(TOUCHING, rounding / size)
    cells = points.astype(np.int64)
    shape = cells.max(axis=0) + 1
    return _intersecting(points, cells, shape, plain(faces, np.int64), np.flatnonzero(tested), margin)


@kernel
def _pierced(points: Floats, faces: Ints, face: int, other: int, margin: float) -> bool:
    """Whether an edge of the `other` triangle passes through the `face`."""
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    normal = normalized(area_vector(points, a, b, c))
    for k in range(3):
        start, end = row(points, faces[other, k]), row(points, faces[other, (k + 1) % 3])
        above, below = dot(normal, minus(start, row(points, a))), dot(normal, minus(end, row(points, a)))
        if above * below < 0 and min(abs(above), abs(below)) > margin:
            at = along(start, above / (above - below), minus(end, start))
            p, q, r = minus(row(points, a), at), minus(row(points, b), at), minus(row(points, c), at)
            if min(dot(normal, cross(p, q)), dot(normal, cross(q, r)), dot(normal, cross(r, p))) >= 0:
                return True
    return False


@kernel
def _intersecting(points: Floats, cells: Ints, shape: Ints, faces: Ints, tested: Ints, margin: float) -> Mask:
    """The tested triangles are listed in the cells of their boxes, where every triangle looks for them."""
    low, high = np.empty((len(faces), 3), np.int32), np.empty((len(faces), 3), np.int32)
    for f in range(len(faces)):
        for k in range(3):
            a, b, c = cells[faces[f, 0], k], cells[faces[f, 1], k], cells[faces[f, 2], k]
            low[f, k], high[f, k] = min(a, b, c), max(a, b, c) + 1
    total = 0
    for f in tested:
        total += (high[f, 0] - low[f, 0]) * (high[f, 1] - low[f, 1]) * (high[f, 2] - low[f, 2])
    latest = np.full((shape[0], shape[1], shape[2]), -1, np.int32)
    listed, before, count = np.empty(total, np.int64), np.empty(total, np.int32), 0
    for f in tested:
        for x in range(low[f, 0], high[f, 0]):
            for y in range(low[f, 1], high[f, 1]):
                for z in range(low[f, 2], high[f, 2]):
                    listed[count], before[count], latest[x, y, z] = f, latest[x, y, z], count
                    count += 1

    found, met = np.zeros(len(faces), np.bool_), np.full(len(faces), -1)
    for other in range(len(faces)):
        for x in range(low[other, 0], high[other, 0]):
            for y in range(low[other, 1], high[other, 1]):
                for z in range(low[other, 2], high[other, 2]):
                    entry = latest[x, y, z]
                    while entry >= 0:
                        f, entry = listed[entry], before[entry]
                        if not found[f] and met[f] != other and f != other:
                            met[f] = other
                            found[f] = _pierced(points, faces, f, other, margin) or _pierced(
                                points, faces, other, f, margin
                            )
    return found
