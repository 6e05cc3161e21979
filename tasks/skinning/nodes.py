"""A few thousand vertices that stand for all. Two are near if they stay near in every pose and shape.

So both layers get one field of weights, and copies of a vertex get the very same.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.spatial import cKDTree

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints

NODES = 4000
DIMENSIONS, POSES = 10, 24
NEIGHBOURS = 5
COINCIDENT = 1e-4  # of the extent


class Nodes(NamedTuple):
    vertices: Ints  # [n]
    places: Floats  # [n, DIMENSIONS]
    spread: sp.csr_matrix  # [N, n] each vertex as a mix of nodes


def choose_nodes(poses: Floats, used: Ints) -> Nodes:
    """Among the `used` vertices of the `poses` [F, N, 3]."""
    poses = poses[:: len(poses) // POSES + 1].astype(float)
    paths = (poses - poses.mean(axis=1, keepdims=True)).swapaxes(0, 1).reshape(poses.shape[1], -1)
    places = paths @ np.linalg.eigh(paths[used].T @ paths[used])[1][:, -DIMENSIONS:]
    vertices = used[_farthest(plain(places[used], float), NODES, COINCIDENT * np.ptp(places[used]))]
    gaps, near = cKDTree(places[vertices]).query(places, min(NEIGHBOURS + 1, len(vertices)))
    # Shepard's weights, which fall to zero where a node ceases to be a neighbour.
    shares = (1 - gaps[:, :-1] / gaps[:, -1:]) ** 2 + 1e-12
    spread = weighted_rows(near[:, :-1], shares / shares.sum(axis=1, keepdims=True), len(vertices))
    return Nodes(vertices, places[vertices], spread)


@kernel
def _farthest(places: Floats, most: int, least_gap: float) -> Ints:
    """Farthest point sampling."""
    chosen, gaps = np.zeros(most, np.int64), np.full(len(places), np.inf)
    owner, apart = np.zeros(len(places), np.int64), np.zeros(most)
    for count in range(1, most):
        last = chosen[count - 1]
        for other in range(count - 1):
            apart[other] = _squared(places, last, chosen[other])
        widest = 0.0
        for i in range(len(places)):
            if apart[owner[i]] < 4 * gaps[i]:  # or else the new node cannot be the nearer
                gap = _squared(places, i, last)
                if gap < gaps[i]:
                    gaps[i], owner[i] = gap, count - 1
            if gaps[i] > widest:
                widest, chosen[count] = gaps[i], i
        if widest <= least_gap**2:
            return chosen[:count]
    return chosen


@kernel
def _squared(places: Floats, one: int, other: int) -> float:
    total = 0.0
    for axis in range(places.shape[1]):
        total += (places[one, axis] - places[other, axis]) ** 2
    return total
