"""The shape at rest that best explains posed points, given the weights and the bones' moves."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.vector import along, cross, dot, minus, put, row
from tasks.model.arrays import Floats, Ints

# Where bones turn against each other, their mean matrix is near singular. Each bone's own answer then counts.
CAUTION = 0.05


def unskinned(posed: Floats, weights: sp.csr_matrix, moves: Floats) -> Floats:
    """[n, 3] by least squares, from the points `posed` [M, n, 3] by the `moves` [M, B, 4, 4]."""
    rows = plain(weights.indptr, np.int64), plain(weights.indices, np.int64), plain(weights.data, float)
    return _unskinned(plain(posed, float), *rows, plain(moves, float))


@kernel
def _unskinned(posed: Floats, starts: Ints, bones: Ints, weights: Floats, moves: Floats) -> Floats:
    points, mean, normal = np.empty(posed.shape[1:]), np.empty((3, 4)), np.empty((3, 3))
    for i in range(len(points)):
        normal[:], wanted = 0, (0.0, 0.0, 0.0)
        for pose in range(len(posed)):
            mean[:] = 0
            for slot in range(starts[i], starts[i + 1]):
                move, weight = moves[pose, bones[slot]], weights[slot]
                for a in range(3):
                    wanted = along(wanted, CAUTION * weight * (posed[pose, i, a] - move[a, 3]), row(move, a))
                    for b in range(4):
                        mean[a, b] += weight * move[a, b]
            arm = minus(row(posed[pose], i), (mean[0, 3], mean[1, 3], mean[2, 3]))
            for a in range(3):
                wanted = along(wanted, arm[a], row(mean, a))
                normal[a, a] += CAUTION
                for b in range(3):
                    put(normal, b, along(row(normal, b), mean[a, b], row(mean, a)))
        x, y, z = row(normal, 0), row(normal, 1), row(normal, 2)
        solved = dot(cross(y, z), wanted), dot(cross(z, x), wanted), dot(cross(x, y), wanted)
        put(points, i, along((0.0, 0.0, 0.0), 1 / dot(x, cross(y, z)), solved))
    return points
