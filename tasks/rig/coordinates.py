"""Local cage coordinates: moving least squares (Levin 1998) with a prior that follows the surface.

Unlike mean value coordinates they have small support, so that one leg cannot drag its neighbour.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.kernel import kernel
from tasks.geometry.laplacian import averaging
from tasks.geometry.vector import along, cross, dot, minus, row
from tasks.model.arrays import Floats, Ints, Mask

SUPPORT = 10  # cage vertices that each proxy vertex listens to
SEARCH_RADIUS = 0.25
FLATNESS = 1e-4  # keeps the weights bounded where the cage is locally a plane


def influence(graph: sp.csr_matrix, seats: Ints, barred: Mask) -> sp.csr_matrix:
    """[P, C] positive weights of the cage vertices, seated at these proxy vertices, that are not barred."""
    distance = dijkstra(graph, indices=seats, limit=SEARCH_RADIUS).T
    if not np.isfinite(distance).any(axis=1).all():
        distance = dijkstra(graph, indices=seats).T
    distance = np.minimum(distance + 10 * barred, 20)
    support = min(SUPPORT, len(seats) - 1)
    columns = np.argpartition(distance, support, axis=1)[:, : support + 1]
    near = np.take_along_axis(distance, columns, axis=1)
    reach = np.minimum(near[:, -1:], np.maximum(SEARCH_RADIUS, 1.5 * near.min(axis=1, keepdims=True))) + 1e-9
    weights = ((reach - near).clip(0) / (near + reach)) ** 2
    matrix = sp.csr_matrix(
        (weights.ravel(), columns.ravel(), np.arange(0, weights.size + 1, support + 1)), distance.shape
    )
    matrix.eliminate_zeros()
    return averaging(matrix)


def bind(prior: sp.csr_matrix, cage: Floats, points: Floats) -> sp.csr_matrix:
    """The weights nearest to the prior, whose rows sum to 1, with which the cage reproduces the points."""
    weights = _reproduce(prior.indptr, prior.indices, prior.data, cage, np.require(points, float, "CW"))
    return sp.csr_matrix((weights, prior.indices, prior.indptr), prior.shape)


@kernel
def _reproduce(starts: Ints, columns: Ints, prior: Floats, cage: Floats, points: Floats) -> Floats:
    weights = np.empty(len(prior))
    for i in range(len(points)):
        mean = x = y = z = (0.0, 0.0, 0.0)
        for slot in range(starts[i], starts[i + 1]):
            mean = along(mean, prior[slot], row(cage, np.int64(columns[slot])))
        for slot in range(starts[i], starts[i + 1]):
            arm, w = minus(row(cage, np.int64(columns[slot])), mean), prior[slot]
            x, y, z = along(x, w * arm[0], arm), along(y, w * arm[1], arm), along(z, w * arm[2], arm)
        floor = FLATNESS * (x[0] + y[1] + z[2]) + 1e-12
        x, y, z = (x[0] + floor, x[1], x[2]), (y[0], y[1] + floor, y[2]), (z[0], z[1], z[2] + floor)
        gap = minus(row(points, i), mean)
        slope = dot(gap, cross(y, z)), dot(gap, cross(z, x)), dot(gap, cross(x, y))
        volume = dot(x, cross(y, z))
        for slot in range(starts[i], starts[i + 1]):
            weights[slot] = prior[slot] * (
                1 + dot(slope, minus(row(cage, np.int64(columns[slot])), mean)) / volume
            )
    return weights
