"""When each part of the body passes from the source's layer to the target's."""

import numpy as np

from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import lengths, vertex_areas
from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats, Ints
from tasks.remesh.carrier import Carrier

FIRST, LAST = 0.22, 0.78  # the shape weights between which the front passes over the body
EARLIEST = 0.18  # for what only the target has; the source's own parts go as late
SEED_SHARE = 0.02  # of the vertices
LOPSIDED = 1.0  # the logarithm of the ratio of areas from which a part is one side's own
BLUR = 0.012  # in sqrt(area)


def front_weights(carrier: Carrier, core: Ints) -> Floats:
    """[C]. The front spreads from the `core` of the source's proxy, over equal areas in equal steps.

    A horn or a fin that only one side has keeps that side's look for as long as it stands out.
    """
    flat, faces = carrier.flat.surface.points, carrier.faces
    gaps = lengths(flat - carrier.source.surface.points[core].mean(axis=0))
    seeds = np.flatnonzero(gaps <= np.quantile(gaps, SEED_SHARE))
    distance = distance_from(edge_graph(np.c_[flat, carrier.bent], faces), seeds)
    one, other = (vertex_areas(shape, faces) + 1e-12 for shape in (flat, carrier.bent))
    order, areas = np.argsort(distance), one + other
    passed = np.interp(distance, distance[order], np.cumsum(areas[order]) / areas.sum())
    solver = ScreenedSolver(laplacian(cotangent_weights(flat, faces)))
    passed, excess = solver.solve(areas[:, None] * np.c_[passed, np.log(one / other)], areas, BLUR**2).T
    front = FIRST + (LAST - FIRST) * passed
    return front + smoothstep(np.abs(excess) - LOPSIDED) * (
        np.where(excess > 0, 1 - EARLIEST, EARLIEST) - front
    )
