"""Where each of the input's vertices lies on its proxy."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints

NEIGHBOURS, PROBES, SEATS = 16, 24, 400
TORN = 0.12  # in sqrt(area): a jump along the proxy that no triangle makes


def companions(tracks: Floats, paths: Floats) -> Ints:
    """For each path [F, k, 3], the near one among the tracks [F, P, 3] that stays closest to it."""
    if len(tracks) == 1 or paths.shape[1] == 0:
        return nearest_rows(tracks[0], paths[0])
    near = cKDTree(tracks[0]).query(paths[0], min(NEIGHBOURS, tracks.shape[1]))[1]
    furthest = np.zeros(near.shape)
    for track, path in zip(tracks, paths, strict=True):
        furthest = np.maximum(furthest, lengths(track[near] - path[:, None]))
    return near[np.arange(len(near)), furthest.argmin(axis=1)]


def seat_of(paths: Floats, tracks: Floats, allowed: Mask) -> Ints:
    """[1] the `allowed` one of the tracks [F, P, 3] that an attachment's paths [F, k, 3] stay closest to."""
    paths = paths[:, :: paths.shape[1] // PROBES + 1]
    near = np.flatnonzero(allowed)
    near = near[np.argsort(cKDTree(paths[0]).query(tracks[0, near])[0], kind="stable")[:SEATS]]
    gaps = np.array([lengths(track[near, None] - path) for track, path in zip(tracks, paths, strict=True)])
    costs = (gaps.max(axis=0) + np.ptp(gaps, axis=0)).min(axis=1)
    return near[[costs.argmin()]]


def on_same_bones(weights: sp.csr_matrix, carrier: sp.csr_matrix, vertices: Ints) -> Mask:
    """[P] the proxy vertices that follow the bones of these input vertices most."""
    likeness = carrier @ (weights @ np.asarray(weights[vertices].sum(axis=0)).ravel())
    return likeness >= 0.8 * likeness.max()


def across_the_hole(surface: Surface, anchors: SurfacePoints, points: Floats, faces: Ints) -> Mask:
    """A ring's triangles that join the two sides of its spanned hole, whose middles are the last vertices."""
    upper, lower = dijkstra(
        edge_graph(surface.points, surface.faces), indices=np.arange(len(surface.points))[-2:]
    )
    side = (upper - lower)[anchors.nearest_vertex(surface.faces)][faces]
    longest = lengths(points[faces] - points[faces[:, [1, 2, 0]]]).max(axis=1)
    return (side.min(axis=1) * side.max(axis=1) < 0) & (np.ptp(side, axis=1) > 3 * longest + TORN)
