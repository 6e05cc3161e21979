"""When each part of the body passes from the source's layer to the target's."""

import numpy as np

from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import lengths, vertex_areas
from tasks.geometry.sampling import smoothstep
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats
from tasks.remesh.carrier import Carrier

FIRST, LAST = 0.22, 0.78  # the shape weights between which the front passes over the body
EARLIEST = 0.18  # for what only the target has; the source's own parts go as late
SEED_SHARE = 0.02  # of the vertices
LOPSIDED = 1.0  # the logarithm of the ratio of areas from which a part is one side's own
PROUD = 0.5  # the relief or thinness of a part that stands out; a crease has more area too
BLUR = 0.012  # in sqrt(area)


def front_weights(carrier: Carrier, source: Anatomy, target: Anatomy) -> Floats:
    """[C]. The front spreads from the middle of the body, over equal areas in equal steps.

    A horn or a fin that only one side has keeps that side's look for as long as it stands out.
    """
    flat, faces = carrier.flat.surface.points, carrier.faces
    gaps = lengths(flat - carrier.source.surface.points[source.core].mean(axis=0))
    seeds = np.flatnonzero(gaps <= np.quantile(gaps, SEED_SHARE))
    distance = distance_from(edge_graph(np.c_[flat, carrier.bent], faces), seeds)
    one, other = (vertex_areas(shape, faces) + 1e-12 for shape in (flat, carrier.bent))
    order, areas = np.argsort(distance), one + other
    passed = np.interp(distance, distance[order], np.cumsum(areas[order]) / areas.sum())
    solver = ScreenedSolver(laplacian(cotangent_weights(flat, faces)))
    proud = [
        where.interpolate(side.proxy.faces, smoothstep(np.maximum(side.relief, side.thinness) / PROUD))
        for where, side in ((carrier.on_source, source), (carrier.on_target, target))
    ]
    excess = np.log(one / other) * np.where(one > other, *proud)
    passed, excess = solver.solve(areas[:, None] * np.c_[passed, excess], areas, BLUR**2).T
    front, own = FIRST + (LAST - FIRST) * passed, np.where(excess > 0, 1 - EARLIEST, EARLIEST)
    return front + smoothstep(np.abs(excess) - LOPSIDED) * (own - front)
