"""The band of surface round a hole, in polar coordinates. They tell an eyelid's inside from its outside."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.laplacian import cotangent_weights, harmonic, laplacian
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints


class Collar(NamedTuple):
    rows: Ints  # the mesh's triangles in it
    vertices: Ints  # [k] the mesh's
    faces: Ints  # numbered among those
    place: Floats  # [k] along the rim, from 0 to 1
    depth: Floats  # [k] from the rim, along the surface

    @staticmethod
    def of(points: Floats, faces: Ints, rim: Ints, places: Floats, width: float) -> "Collar":
        """The rim's vertices lie at these `places`."""
        depth = dijkstra(edge_graph(points, faces), indices=rim, min_only=True)
        rows = np.flatnonzero((depth[faces] < width).any(axis=1))
        own, vertices = compact(faces[rows])
        on_rim, circle = np.zeros(len(vertices), bool), np.zeros((len(vertices), 2))
        at = np.searchsorted(vertices, rim)
        on_rim[at], circle[at] = True, on_circle(places)
        circle = harmonic(laplacian(cotangent_weights(points[vertices], own)), on_rim, circle)
        return Collar(rows, vertices, own, place_of(circle), depth[vertices])


def on_circle(places: Floats) -> Floats:
    return np.c_[np.cos(2 * np.pi * places), np.sin(2 * np.pi * places)]


def place_of(points: Floats) -> Floats:
    return np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi) % 1
