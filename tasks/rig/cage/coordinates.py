"""Local cage coordinates: moving least squares (Levin 1998) with a prior that follows the surface.

Unlike mean value coordinates they have small support, so that one leg cannot drag its neighbour.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.kernel import kernel
from tasks.geometry.laplacian import averaging
from tasks.geometry.mesh import lengths
from tasks.geometry.topology import half_edges
from tasks.geometry.vector import along, cross, dot, minus, row
from tasks.model.arrays import Floats, Ints
from tasks.rig.cage.enclose import Cage

REACH = 1.1  # of a cage vertex, in mean lengths of its edges
COVER = 2.6  # and at least this many times as far as the surface that it is nearest to
LEAST_REACH = 0.07  # in sqrt(area); a smaller patch of the cage is too flat to reproduce what lies under it
FAINTEST = 0.002
DAMPING = 0.02  # bounds a row's Σ |weight| by sqrt(1 + 1 / (4 DAMPING)), which is 3.7


def influence(graph: sp.csr_matrix, cage: Cage) -> sp.csr_matrix:
    """[C, P] positive weights that fade smoothly along the surface, from each cage vertex's seat."""
    tails, heads = half_edges(cage.faces)
    spans = lengths(cage.points[tails] - cage.points[heads])
    radii = REACH * np.sqrt(np.bincount(tails, spans**2) / np.bincount(tails))
    gaps, _, nearest = dijkstra(graph, indices=cage.seats, min_only=True, return_predecessors=True)
    furthest = np.zeros(len(gaps))
    np.maximum.at(furthest, nearest, gaps)
    radii = np.maximum(radii, COVER * furthest[cage.seats]).clip(LEAST_REACH)
    shares = _spread(graph.indptr, graph.indices, graph.data, cage.seats, radii)
    reached = np.flatnonzero(shares < 1)
    rows, columns = np.divmod(reached, len(gaps))
    weights = ((1 - shares.take(reached) ** 2) / radii[rows]) ** 2
    return sp.csr_matrix((weights, columns, np.searchsorted(rows, np.arange(len(radii) + 1))), shares.shape)


def prior_from(weights: sp.csr_matrix) -> sp.csr_matrix:
    """[P, C], with rows that sum to 1."""
    prior = averaging(weights.T.tocsr())
    # Faint weights cost time in every frame. All are lowered alike, which leaves no step.
    prior.data = (prior.data - FAINTEST).clip(0)
    prior.eliminate_zeros()
    return averaging(prior)


@kernel
def _spread(starts: Ints, neighbours: Ints, steps: Floats, seats: Ints, radii: Floats) -> Floats:
    """[C, P] distances along edges from each seat, as shares of its radius, up to 1."""
    count = len(starts) - 1
    shares = np.empty((len(seats), count), np.float32)
    queue, waiting = np.empty(count, np.int64), np.zeros(count, np.int64)
    for c in range(len(seats)):
        for vertex in range(count):
            shares[c, vertex] = 1
        shares[c, seats[c]], queue[0], head, tail = 0, seats[c], 0, 1
        while head < tail:
            vertex = queue[head % count]
            head, waiting[vertex] = head + 1, 0
            for slot in range(starts[vertex], starts[vertex + 1]):
                other, share = neighbours[slot], np.float32(shares[c, vertex] + steps[slot] / radii[c])
                if share < shares[c, other]:
                    shares[c, other] = share
                    if not waiting[other]:
                        queue[tail % count], waiting[other], tail = other, 1, tail + 1
    return shares


def bind(prior: sp.csr_matrix, cage: Floats, points: Floats) -> sp.csr_matrix:
    """The weights nearest to the prior, whose rows sum to 1, with which the cage reproduces the points.

    A point far off a flat patch of the cage is reproduced only in part, as that would need large weights.
    """
    weights = _reproduce(prior.indptr, prior.indices, prior.data, cage, np.require(points, float, ["C", "W"]))
    return sp.csr_matrix((weights, prior.indices, prior.indptr), prior.shape)


@kernel
def _reproduce(starts: Ints, columns: Ints, prior: Floats, cage: Floats, points: Floats) -> Floats:
    weights = np.empty(len(prior))
    for i in range(len(points)):
        mean = x = y = z = (0.0, 0.0, 0.0)
        for slot in range(starts[i], starts[i + 1]):
            mean = along(mean, prior[slot], row(cage, columns[slot]))
        for slot in range(starts[i], starts[i + 1]):
            arm, w = minus(row(cage, columns[slot]), mean), prior[slot]
            x, y, z = along(x, w * arm[0], arm), along(y, w * arm[1], arm), along(z, w * arm[2], arm)
        gap = minus(row(points, i), mean)
        floor = DAMPING * dot(gap, gap) + 1e-6 * (x[0] + y[1] + z[2]) + 1e-12
        x, y, z = (x[0] + floor, x[1], x[2]), (y[0], y[1] + floor, y[2]), (z[0], z[1], z[2] + floor)
        slope = dot(gap, cross(y, z)), dot(gap, cross(z, x)), dot(gap, cross(x, y))
        volume = dot(x, cross(y, z))
        for slot in range(starts[i], starts[i + 1]):
            weights[slot] = prior[slot] * (1 + dot(slope, minus(row(cage, columns[slot]), mean)) / volume)
    return weights
