"""Find the parts that stick out of a body, and the rings along each."""

from itertools import product

import numpy as np
import scipy
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import distance_from, saddle_levels
from tasks.geometry.laplacian import harmonic, laplacian
from tasks.geometry.mesh import lengths
from tasks.model.anatomy import Limbs
from tasks.model.arrays import Floats, Ints

CORE_SHARE = 0.1
SOURCES = 40
KNOB_PROMINENCE, SHEET = 0.02, 0.4
TIP_REACH = 0.18
END_LENGTH = 0.03
RINGS = 32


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


def ends_of_body(points: Floats, areas: Floats) -> Ints:
    """The two ends of the longest axis, which serve as limbs where a body has none."""
    centred = points - areas @ points / areas.sum()
    along = centred @ np.linalg.eigh((centred.T * areas) @ centred)[1][:, -1]
    return np.array([along.argmax(), along.argmin()])


def flux_density(weights: sp.csr_matrix, field: Floats) -> Floats:
    """Area times squared gradient at each vertex. It vanishes on branches that the field does not enter."""
    links = weights.tocoo()
    return np.bincount(links.row, links.data * (field[links.row] - field[links.col]) ** 2) + 1e-12


def as_depth(field: Floats, distance: Floats, flux: Floats) -> Floats:
    """A rising field relabelled, with its level sets kept, by their mean `distance`."""
    # Equal values are pooled first: where the core rings a limb, the rest of the body is one plateau.
    values, level = np.unique(field, return_inverse=True)
    weights = np.bincount(level, flux)
    fit = scipy.optimize.isotonic_regression(np.bincount(level, flux * distance) / weights, weights=weights)
    starts = fit.blocks[:-1]
    levels = np.add.reduceat(values * weights, starts) / fit.weights
    return np.interp(field, levels, fit.x[starts])


def ring_weights(depth: Floats, at: Floats, width: float, density: Floats) -> Floats:
    """[K, P] weights that average the vertices near each of the depths `at`."""
    weights = np.exp(-0.5 * ((depth - at[:, None]) / width) ** 2) * density + 1e-300
    weights[weights < 1e-4 * weights.max(axis=1, keepdims=True)] = 0
    return weights / weights.sum(axis=1, keepdims=True)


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


def describe_limbs(
    points: Floats,
    graph: sp.csr_matrix,
    weights: sp.csr_matrix,
    areas: Floats,
    core: Ints,
    tips: Ints,
) -> Limbs:
    """Rings are level sets of the potential of a unit current from the limb's end into the core.

    They are closed, never cross, and stand square to the limb.
    """
    distances, grounded = dijkstra(graph, indices=tips), np.isin(np.arange(len(areas)), core)
    current = (END_LENGTH - distances).clip(0) * (areas + 1e-12)
    current /= current.sum(axis=1, keepdims=True)
    potential = harmonic(laplacian(weights), grounded, np.zeros_like(current.T), current.T).T
    depths, rings, mixes = [], [], []
    for field, distance in zip(potential, distances, strict=True):
        flux = flux_density(weights, field)
        depths.append(as_depth(-field, distance, flux))
        rings.append(np.linspace(0, depths[-1].max(), RINGS))
        # By the coarea formula this density weights a ring by its length.
        mixes.append(ring_weights(depths[-1], rings[-1], 0.6 * rings[-1][1], np.sqrt(flux * areas)))
    depth, mix = np.array(depths), np.array(mixes)
    meets = np.array(
        [np.where(potential >= own, d, d.max()).min(axis=1) for own, d in zip(potential, depth, strict=True)]
    )
    np.fill_diagonal(meets, depth.max(axis=1))
    spread = mix @ (points**2).sum(axis=1) - ((mix @ points) ** 2).sum(axis=2)
    enclosed = np.array([(d < at[:, None]) @ areas for d, at in zip(depth, rings, strict=True)])
    radius = np.sqrt(spread.clip(1e-8))
    apart = distances[:, tips]
    return Limbs(tips, depth, meets, apart, np.array(rings), mix.astype(np.float32), radius, enclosed)
