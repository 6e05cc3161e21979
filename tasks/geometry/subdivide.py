"""Split chosen edges, and the triangles beside them, without leaving a crack."""

import numpy as np

from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats, Ints


def split_faces(faces: Ints, middle: Ints, points: Floats) -> tuple[Ints, Ints]:
    """The new faces, and the old face that holds each.

    `middle` [m, 3] is the new vertex on each half-edge, or -1. `points` holds old and new vertices, in any
    dimension, and decides the diagonal where a quadrilateral is left.
    """
    split = middle >= 0
    count = split.sum(axis=1)
    pieces, parents = [faces[count == 0]], [np.flatnonzero(count == 0)]
    for splits in (1, 2, 3):
        rows = np.flatnonzero(count == splits)
        # Turn each triangle so that its odd edge out runs from a to b.
        turn = (np.argmax(split[rows] == (splits == 1), axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = faces[rows[:, None], turn].T
        ab, bc, ca = middle[rows[:, None], turn].T
        if splits == 1:
            triangles = [(a, ab, c), (ab, b, c)]
        elif splits == 2:
            from_a = lengths(points[a] - points[bc]) < lengths(points[b] - points[ca])
            triangles = [(ca, bc, c), (a, b, np.where(from_a, bc, ca)), (np.where(from_a, a, b), bc, ca)]
        else:
            triangles = [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]
        pieces += [np.stack(triangle, axis=1) for triangle in triangles]
        parents += [rows] * len(triangles)
    return np.concatenate(pieces), np.concatenate(parents)


def number_new_vertices(chosen: Ints, edge_of: Ints, count: int) -> Ints:
    """The `middle` table of `split_faces`, for one new vertex on each chosen edge, numbered from `count`."""
    number = np.full(edge_of.max() + 1, -1)
    number[chosen] = count + np.arange(len(chosen))
    return number[edge_of]
