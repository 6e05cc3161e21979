"""Connectivity. Half-edge 3f + k runs from corner k of triangle f to the next corner."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from tasks.geometry.kernel import kernel, plain
from tasks.model.arrays import Floats, Ints


def half_edges(faces: Ints) -> tuple[Ints, Ints]:
    """The vertices that each half-edge leaves and reaches."""
    return faces.ravel(), faces[:, [1, 2, 0]].ravel()


def next_half_edge(half_edge: Ints) -> Ints:
    return half_edge - half_edge % 3 + (half_edge + 1) % 3


@kernel
def _grouped(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """A stable counting sort: the items with key k are `order[starts[k]:starts[k + 1]]`."""
    starts, order = np.zeros(count + 2, np.int64), np.empty(len(keys), np.int64)
    for key in keys:
        starts[key + 2] += 1
    for key in range(count):
        starts[key + 2] += starts[key + 1]
    for item in range(len(keys)):
        order[starts[keys[item] + 1]] = item
        starts[keys[item] + 1] += 1
    return starts[:-1], order


@kernel
def _edge_table(faces: Ints) -> tuple[Ints, Ints, Ints]:
    low, high, count = np.empty(faces.size, np.int64), np.empty(faces.size, np.int64), 0
    for f in range(len(faces)):
        for k in range(3):
            tail, head = faces[f, k], faces[f, (k + 1) % 3]
            low[3 * f + k], high[3 * f + k], count = min(tail, head), max(tail, head), max(count, tail + 1)
    edges, edge_of, twin = np.empty((faces.size, 2), np.int64), np.empty_like(low), np.empty_like(low)
    latest, first, total = np.full(count, -1), np.empty_like(low), 0  # the latest edge to each higher vertex
    _, order = _grouped(low, count)
    for half in order:
        edge = latest[high[half]]
        if edge < 0 or edges[edge, 0] != low[half]:
            edge, latest[high[half]], total = total, total, total + 1
            edges[edge, 0], edges[edge, 1], first[edge], twin[half] = low[half], high[half], half, -1
        elif twin[first[edge]] == -1:
            twin[half], twin[first[edge]] = first[edge], half
        else:
            if twin[first[edge]] >= 0:
                twin[twin[first[edge]]] = -2
            twin[half], twin[first[edge]] = -2, -2
        edge_of[half] = edge
    return edges[:total], edge_of, twin


def unique_edges(faces: Ints) -> tuple[Ints, Ints]:
    """The edges [e, 2], lower vertex first, and the edge of each half-edge [m, 3]."""
    edges, edge_of, _ = _edge_table(plain(faces, np.int64))
    return edges, edge_of.reshape(-1, 3)


def twins(faces: Ints) -> Ints:
    """The other half-edge of each edge: -1 on a border, -2 where over two triangles meet."""
    return _edge_table(plain(faces, np.int64))[2]


def find_edges(edges: Ints, wanted: Ints) -> Ints:
    """For each of the `wanted` pairs of vertices, its row among the `edges` either way round, or -1."""
    keys, asked = (np.minimum(*pairs.T) << 32 | np.maximum(*pairs.T) for pairs in (edges, wanted))
    order = np.argsort(keys)
    found = order[np.searchsorted(keys[order], asked).clip(max=len(keys) - 1)]
    return np.where(keys[found] == asked, found, -1)


def border(faces: Ints) -> tuple[Ints, Ints]:
    """The vertices that each half-edge on a border leaves and reaches."""
    open_edges = np.flatnonzero(twins(faces) == -1)
    return faces.ravel()[open_edges], faces.ravel()[next_half_edge(open_edges)]


def components(count: int, one: Ints, other: Ints) -> Ints:
    """A label for each of `count` nodes, shared by those that the given links connect."""
    links = sp.csr_matrix((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.int64)


def shells(count: int, faces: Ints) -> Ints:
    """[m] the connected piece of each triangle on `count` vertices, numbered without gaps."""
    return np.unique(components(count, *half_edges(faces))[faces[:, 0]], return_inverse=True)[1]


def compact(faces: Ints) -> tuple[Ints, Ints]:
    """The faces renumbered without gaps, and the old number of each vertex that they use."""
    used = np.bincount(faces.ravel()) > 0
    return (np.cumsum(used) - 1)[faces], np.flatnonzero(used)


def border_loops(faces: Ints) -> list[Ints]:
    """The vertices of each border of a manifold mesh, in order, with the surface on their left."""
    tail, head = (ends.tolist() for ends in border(faces))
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
    return _grouped(plain(faces, np.int64).ravel(), count)


def edge_matrix(edges: Ints, weights: Floats, count: int) -> sp.csr_matrix:
    """The symmetric matrix that holds one weight for each edge."""
    return sp.csr_matrix((np.tile(weights, 2), (edges.T.ravel(), edges[:, ::-1].T.ravel())), (count, count))


def weighted_rows(columns: Ints, weights: Floats, count: int) -> sp.csr_matrix:
    """The matrix [r, count] whose row i mixes `columns[i]` by `weights[i]`."""
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return sp.csr_matrix((weights.flatten(), columns.flatten(), starts), shape=(len(columns), count))


def highest_in_each(groups: Ints, values: Floats) -> Ints:
    """The index of the highest value in each group."""
    order = np.argsort(-values, kind="stable")
    return order[np.unique(groups[order], return_index=True)[1]]
