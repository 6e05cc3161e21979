"""Find the parts that stick out of a body."""

from itertools import product

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull

from tasks.geometry.geodesic import distance_from, saddle_levels
from tasks.geometry.laplacian import harmonic, laplacian
from tasks.geometry.mesh import lengths, signed_volume
from tasks.model.arrays import Floats, Ints

CORE_SHARE = 0.1
SOURCES = 40
KNOB_PROMINENCE, SHEET = 0.02, 0.4
TIP_REACH = 0.18
SLIM = 2.0  # times as long as wide
CONVEX = 0.9  # of the volume of its hull
LONG = 1.15  # in sqrt(area), along the surface; a ball has 0.89


def find_core(points: Floats, graph: sp.csr_matrix, areas: Floats) -> Ints:
    """The tenth of the area that is nearest, on average, to the rest (Hilaga et al. 2001)."""
    sources, gap = [], lengths(points - areas @ points / areas.sum())
    for _ in range(SOURCES):
        sources.append(int(gap.argmax()))
        gap = np.minimum(gap if len(sources) > 1 else np.inf, lengths(points - points[sources[-1]]))
    distance = dijkstra(graph, indices=sources)
    order = np.argsort(np.bincount(distance.argmin(axis=0), areas, SOURCES) @ distance)
    return order[: np.searchsorted(np.cumsum(areas[order]), CORE_SHARE * areas.sum()) + 1]


def find_tips(graph: sp.csr_matrix, core: Ints, thinness: Floats, least_prominence: float) -> Ints:
    """The vertices that are locally furthest from the core, most prominent first.

    A tip on a long ear gives way to a solid peak beside it that is nearly as far out: the muzzle.
    """
    height = distance_from(graph, core)
    prominence = height - saddle_levels(graph, height)
    tips = np.argsort(-prominence, kind="stable")[: (prominence > least_prominence).sum()]
    solid = np.setdiff1d(np.flatnonzero((prominence > KNOB_PROMINENCE) & (thinness < SHEET / 2)), tips)
    for number in np.flatnonzero(thinness[tips] > SHEET):
        near = dijkstra(graph, indices=tips[number], limit=2 * TIP_REACH)[solid] < np.inf
        rivals = np.setdiff1d(solid[near & (height[solid] > height[tips[number]] - least_prominence)], tips)
        if len(rivals):
            tips[number] = rivals[height[rivals].argmax()]
    return tips


def is_convex(points: Floats, faces: Ints) -> bool:
    """Nearly so. The corners of a box are no limbs."""
    return signed_volume(points, faces) > CONVEX * ConvexHull(points, qhull_options="QJ").volume


def is_elongated(points: Floats, faces: Ints, graph: sp.csr_matrix, areas: Floats, core: Ints) -> bool:
    """Whether it has two ends of its own, however it is bent."""
    if is_convex(points, faces):  # paths along the edges of a box are far from straight
        _, middle, longest = np.linalg.eigvalsh(np.cov(points.T, aweights=areas))
        return bool(longest > SLIM**2 * middle)
    end = np.array([distance_from(graph, core).argmax()])
    return bool(distance_from(graph, end).max() > LONG * np.sqrt(areas.sum()))


def centre_tips(
    points: Floats, graph: sp.csr_matrix, weights: sp.csr_matrix, areas: Floats, core: Ints, tips: Ints
) -> Ints:
    """Each tip moved to the outermost point from which a random walk takes longest to reach the core.

    The furthest point may be an ear or the inside of a nostril. This one is the muzzle.
    """
    grounded = np.isin(np.arange(len(areas)), core)
    time = harmonic(laplacian(weights), grounded, np.zeros((len(areas), 1)), areas[:, None])[:, 0]
    distances, height = dijkstra(graph, indices=tips), distance_from(graph, core)
    headings, ends = np.array(list(product(np.linspace(-1, 1, 7), repeat=3))).T, []
    for number, tip in enumerate(tips):
        # A tip may not slip down its limb, or toward a neighbour such as a tusk.
        others = np.delete(distances, number, axis=0).min(axis=0)
        near = (distances[number] < TIP_REACH) & (height > height[tip] - TIP_REACH / 2)
        ends.append(np.flatnonzero(near & (others >= 0.85 * others[tip])))
    outermost = (end[(points[end] @ headings).argmax(axis=0)] for end in ends)
    return np.array([hull[time[hull].argmax()] for hull in outermost])
