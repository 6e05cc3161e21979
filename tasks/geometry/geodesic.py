"""Distances along a mesh, and the peaks of a field on it."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths
from tasks.geometry.topology import edge_matrix, unique_edges
from tasks.model.arrays import Floats, Ints, Mask


def edge_graph(points: Floats, faces: Ints) -> sp.csr_matrix:
    """Edge lengths, as a graph for scipy's shortest paths."""
    edges, _ = unique_edges(faces)
    return edge_matrix(edges, lengths(points[edges[:, 0]] - points[edges[:, 1]]) + 1e-12, len(points))


def distance_from(graph: sp.csr_matrix, sources: Ints) -> Floats:
    return dijkstra(graph, indices=sources, min_only=True)


def path_to(predecessors: Ints, end: int) -> list[int]:
    """The vertices from the root of a shortest-path tree to `end`."""
    path = [end]
    while predecessors[path[-1]] >= 0:
        path.append(int(predecessors[path[-1]]))
    return path[::-1]


@kernel
def _flood(starts: Ints, neighbours: Ints, allowed: Mask, seed: int) -> Mask:
    reached, stack = np.zeros(len(allowed), np.bool_), np.empty(len(allowed), np.int64)
    stack[0], size, reached[seed] = seed, 1 if allowed[seed] else 0, allowed[seed]
    while size:
        size -= 1
        for other in neighbours[starts[stack[size]] : starts[stack[size] + 1]]:
            if allowed[other] and not reached[other]:
                stack[size], size, reached[other] = other, size + 1, True
    return reached


def flood(graph: sp.csr_matrix, allowed: Mask, seed: int) -> Mask:
    """The allowed vertices that can be reached from the seed without leaving them."""
    return _flood(graph.indptr, graph.indices, allowed, int(seed))


@kernel
def _sweep(starts: Ints, neighbours: Ints, order: Ints, field: Floats) -> Floats:
    rank = np.empty_like(order)
    for position in range(len(order)):
        rank[order[position]] = position
    peak = np.arange(len(order))
    saddle = field.copy()
    for vertex in order:
        own = vertex
        for slot in range(starts[vertex], starts[vertex + 1]):
            other = np.int64(neighbours[slot])
            if rank[other] > rank[vertex]:
                continue
            while peak[other] != other:
                peak[other] = peak[peak[other]]
                other = peak[other]
            if other != own:
                own, lower = (own, other) if rank[own] < rank[other] else (other, own)
                peak[lower] = own
                saddle[lower] = field[vertex]
    saddle[order[0]] = field[order[-1]]
    return saddle


def saddle_levels(graph: sp.csr_matrix, field: Floats) -> Floats:
    """For each vertex, the level at which it joins a higher peak.

    `field - saddle_levels` is the persistence (Edelsbrunner et al. 2002): zero except at local maxima.
    """
    return _sweep(graph.indptr, graph.indices, np.argsort(-field, kind="stable"), np.array(field, float))
