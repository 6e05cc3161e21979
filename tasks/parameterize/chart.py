"""A piece of surface that can be cut up and laid flat, and remembers where its points came from."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

from tasks.geometry.geodesic import edge_graph, path_to
from tasks.geometry.mesh import TINY, lengths
from tasks.geometry.nearest import Surface
from tasks.geometry.subdivide import number_new_vertices, split_faces
from tasks.geometry.topology import components, half_edges, next_half_edge, twins, unique_edges
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.errors import GeometryError

EVENING_ROUNDS = 3
ALLOWED_SQUEEZE = 20.0  # relative to the mean, in length


class Chart(NamedTuple):
    points: Floats  # [k, d] distances between these are the metric; the first three are the piece's own
    flat: Floats  # [k, 2]
    faces: Ints
    origin: Ints  # [m] the piece's triangle that holds each triangle
    vertex: Ints  # [k] the piece's vertex that each one is, or -1

    @staticmethod
    def of(points: Floats, faces: Ints) -> "Chart":
        return Chart(points, np.zeros((len(points), 2)), faces, np.arange(len(faces)), np.arange(len(points)))

    def split(self, edges: Ints, edge_of: Ints, chosen: Ints, shares: Floats) -> "Chart":
        """With a vertex added on each chosen edge, a share of the way along."""
        if len(chosen) == 0:
            return self
        one, other = edges[chosen].T
        points, flat = (
            np.r_[v, v[one] + shares[:, None] * (v[other] - v[one])] for v in (self.points, self.flat)
        )
        faces, parent = split_faces(
            self.faces, number_new_vertices(chosen, edge_of, len(self.points)), points
        )
        return Chart(points, flat, faces, self.origin[parent], np.r_[self.vertex, np.full(len(chosen), -1)])

    def plane(self) -> Surface:
        """As it lies flat."""
        return Surface.of(np.c_[self.flat, np.zeros(len(self.flat))], self.faces)

    def border(self) -> Mask:
        return np.bincount(self.faces.ravel(), twins(self.faces) < 0, len(self.points)) > 0

    def without_chords(self) -> "Chart":
        """No inner edge joins two border vertices, so a path can get anywhere and no triangle lies flat."""
        edges, edge_of = unique_edges(self.faces)
        chords = np.flatnonzero(self.border()[edges].all(axis=1) & (np.bincount(edge_of.ravel()) == 2))
        return self.split(edges, edge_of, chords, np.full(len(chords), 0.5))

    def path(self, start: int, end: int, toll: Floats) -> Ints:
        """The cheapest way between two border vertices through the interior; `toll` [k] scales lengths."""
        graph, blocked = edge_graph(self.points, self.faces), self.border()
        blocked[end] = False
        graph.data *= np.where(blocked, np.inf, toll)[graph.indices]
        leaving = slice(graph.indptr[start], graph.indptr[start + 1])
        graph.data[leaving][graph.indices[leaving] == end] = np.inf
        path = path_to(dijkstra(graph, indices=start, return_predecessors=True)[1], end)
        if path[0] != start:
            raise GeometryError("A segment is in two parts. Try a larger rig.proxy_vertices.")
        return np.array(path)

    def cut_along(self, path: Ints) -> "Chart":
        """The path's vertices doubled, so that it becomes two borders."""
        place = np.full(len(self.points), -2)
        place[path] = np.arange(len(path))
        twin, (tail, head) = twins(self.faces), half_edges(self.faces)
        joined = np.flatnonzero((twin >= 0) & (np.abs(place[tail] - place[head]) != 1))
        fans = components(len(tail), joined, next_half_edge(twin[joined]))
        old = tail[np.unique(fans, return_index=True)[1]]
        return Chart(self.points[old], self.flat[old], fans.reshape(-1, 3), self.origin, self.vertex[old])

    def cut_by_line(self, start: Floats, end: Floats) -> "Chart":
        """Edges split where the straight line through two points of the plane crosses them."""
        edges, edge_of = unique_edges(self.faces)
        side = offsets(self.flat, start, end)[1][edges]
        crossed = np.flatnonzero(side[:, 0] * side[:, 1] < 0)
        return self.split(edges, edge_of, crossed, side[crossed, 0] / (side[crossed, 0] - side[crossed, 1]))

    def flattened(self, fixed: Mask, rounds: int = EVENING_ROUNDS) -> "Chart":
        """Each free vertex at a convex mix of its neighbours (Floater 2003), which cannot fold.

        Springs are then weakened where the surface is squeezed (Yoshizawa et al. 2004), or a tusk would
        shrink to a dot.
        """
        free = np.flatnonzero(~fixed)
        if len(free) == 0:
            return self
        tail, head, weights, areas = _mean_value_weights(self.points, self.faces)
        live = ~fixed[tail]
        row, head, weights = (np.cumsum(~fixed) - 1)[tail[live]], head[live], weights[live]
        inner, diagonal, flat = ~fixed[head], np.arange(len(free)), self.flat.copy()
        pattern = np.r_[diagonal, row[inner]], np.r_[diagonal, np.searchsorted(free, head[inner])]
        for _ in range(rounds + 1):
            weights = weights / np.bincount(row, weights)[row]
            pulls = (weights * ~inner)[:, None] * flat[head]
            matrix = sp.csc_matrix((np.r_[np.ones(len(free)), -weights[inner]], pattern))
            flat[free] = splu(matrix).solve(np.stack([np.bincount(row, pull) for pull in pulls.T], axis=1))
            room = np.bincount(self.faces.ravel(), np.repeat(np.abs(flat_areas(flat, self.faces)), 3)) + TINY
            squeeze = (
                np.bincount(self.faces.ravel(), np.repeat(areas, 3)) / room * (room.sum() / (3 * areas.sum()))
            )
            excess = (squeeze / ALLOWED_SQUEEZE**2).clip(1)
            if excess.max() < 2:
                break
            weights = weights / excess[head]
            weights = np.maximum(weights, 1e-4 * np.bincount(row, weights)[row])
        return self._replace(flat=flat)


def offsets(flat: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Each point's place along the line, from 0 to 1, and beside it: exactly 0 for those on it."""
    step = (end - start) / ((end - start) @ (end - start))
    along, beside = (flat - start) @ step, (flat - start) @ np.array([-step[1], step[0]])
    return along, np.where(np.abs(beside) < 1e-9, 0, beside)


def flat_areas(flat: Floats, faces: Ints) -> Floats:
    u, v = flat[faces[:, 1]] - flat[faces[:, 0]], flat[faces[:, 2]] - flat[faces[:, 0]]
    return (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2


def _mean_value_weights(points: Floats, faces: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """A weight from each corner to the other two, and the triangles' areas."""
    ahead, behind = faces[:, [1, 2, 0]], faces[:, [2, 0, 1]]
    sides = lengths(points[ahead] - points[faces])
    sides += 1e-6 * sides.max(axis=1, keepdims=True) + 1e-14
    half = sides.sum(axis=1, keepdims=True) / 2
    areas = np.sqrt(half[:, 0] * (half - sides).prod(axis=1))
    tangents = areas[:, None] / half / (half - sides[:, [1, 2, 0]])
    weights = np.r_[(tangents / sides).ravel(), (tangents / sides[:, [2, 0, 1]]).ravel()]
    return np.tile(faces.ravel(), 2), np.r_[ahead.ravel(), behind.ravel()], weights, areas
