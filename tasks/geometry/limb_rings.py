"""Closed rings along each limb, from its tip to the core of the body."""

from dataclasses import replace

import numpy as np
import scipy
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.laplacian import cotangent_weights, harmonic, laplacian
from tasks.geometry.mesh import vertex_areas
from tasks.model.anatomy import Anatomy, Limbs
from tasks.model.arrays import Floats, Ints

END_LENGTH = 0.03
RINGS = 32
ROOM = 0.07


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


def with_tips(anatomy: Anatomy, tips: Ints) -> Anatomy:
    """The anatomy with exactly these limbs, which need not be among those that were found."""
    found = anatomy.limbs
    if anatomy.is_compact:  # its middle depends on what are taken for its ends
        along = anatomy.points @ (anatomy.points[tips[1]] - anatomy.points[tips[0]])
        anatomy = replace(
            anatomy, core=np.argsort(np.abs(along - along[tips[:2]].mean()))[: len(along) // 10]
        )
    elif np.isin(tips, found.tips).all():
        rows = (tips[:, None] == found.tips).argmax(axis=1)
        chosen = Limbs(**{name: values[rows] for name, values in vars(found).items()})
        return replace(
            anatomy, limbs=replace(chosen, meets=chosen.meets[:, rows], apart=chosen.apart[:, rows])
        )
    points, faces = anatomy.points, anatomy.proxy.faces
    measures = edge_graph(points, faces), cotangent_weights(points, faces), vertex_areas(points, faces)
    # A rig leaves its whole torso to the core, where a new limb needs room.
    core, new = anatomy.core, np.setdiff1d(tips, found.tips)
    if anatomy.bound and len(new):
        core = core[distance_from(measures[0], new)[core] > ROOM]
    return replace(anatomy, limbs=describe_limbs(points, *measures, core, tips))
