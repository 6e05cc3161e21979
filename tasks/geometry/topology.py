"""Connectivity. Half-edge 3f + k runs from corner k of triangle f to the next corner."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from tasks.model.arrays import Floats, Ints, Mask


def half_edges(faces: Ints) -> tuple[Ints, Ints]:
    """The vertices that each half-edge leaves and reaches."""
    return faces.ravel(), faces[:, [1, 2, 0]].ravel()


def next_half_edge(half_edge: Ints) -> Ints:
    return half_edge - half_edge % 3 + (half_edge + 1) % 3


def _sorted_edge_keys(faces: Ints) -> tuple[Ints, Mask]:
    """Half-edges sorted so that those of one edge are adjacent, and where each edge starts."""
    tail, head = half_edges(faces)
    keys = (np.minimum(tail, head) << 32) | np.maximum(tail, head)
    order = np.argsort(keys)
    return order, np.diff(keys[order], prepend=-1) != 0


def unique_edges(faces: Ints) -> tuple[Ints, Ints]:
    """The edges [e, 2], lower vertex first, and the edge of each half-edge [m, 3]."""
    order, starts = _sorted_edge_keys(faces)
    edge_of = np.empty(faces.size, np.int64)
    edge_of[order] = np.cumsum(starts) - 1
    tail, head = (ends[order[starts]] for ends in half_edges(faces))
    return np.stack([np.minimum(tail, head), np.maximum(tail, head)], axis=1), edge_of.reshape(-1, 3)


def twins(faces: Ints) -> Ints:
    """The other half-edge of each edge: -1 on a border, -2 where over two triangles meet."""
    order, starts = _sorted_edge_keys(faces)
    first = np.flatnonzero(starts)
    count = np.diff(first, append=faces.size)
    twin = np.full(faces.size, -2)
    twin[order[first[count == 1]]] = -1
    one, other = order[first[count == 2]], order[first[count == 2] + 1]
    twin[one], twin[other] = other, one
    return twin


def components(count: int, one: Ints, other: Ints) -> Ints:
    """A label for each of `count` nodes, shared by those that the given links connect."""
    links = sp.csr_matrix((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.int64)


def compact(faces: Ints) -> tuple[Ints, Ints]:
    """The faces renumbered without gaps, and the old number of each vertex that they use."""
    used = np.bincount(faces.ravel()) > 0
    return (np.cumsum(used) - 1)[faces], np.flatnonzero(used)


def border_loops(faces: Ints) -> list[Ints]:
    """The vertices of each border of a manifold mesh, in order, with the surface on their left."""
    tail, head = (ends[twins(faces) == -1].tolist() for ends in half_edges(faces))
    following = dict(zip(tail, head, strict=True))
    loops = []
    while following:
        loop = [next(iter(following))]
        while (vertex := following.pop(loop[-1])) != loop[0]:
            loop.append(vertex)
        loops.append(np.array(loop))
    return loops


def faces_around(faces: Ints, count: int) -> tuple[Ints, Ints]:
    """Vertex v touches the half-edges `corners[starts[v]:starts[v + 1]]`, which leave it."""
    table = sp.csr_matrix(
        (np.ones(faces.size, bool), faces.ravel(), np.arange(faces.size + 1)), shape=(faces.size, count)
    ).tocsc()
    return table.indptr.astype(np.int64), table.indices.astype(np.int64)


def edge_matrix(edges: Ints, weights: Floats, count: int) -> sp.csr_matrix:
    """The symmetric matrix that holds one weight for each edge."""
    return sp.csr_matrix((np.tile(weights, 2), (edges.T.ravel(), edges[:, ::-1].T.ravel())), (count, count))


def weighted_rows(columns: Ints, weights: Floats, count: int) -> sp.csr_matrix:
    """The matrix [r, count] whose row i mixes `columns[i]` by `weights[i]`."""
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return sp.csr_matrix((weights.flatten(), columns.flatten(), starts), shape=(len(columns), count))
