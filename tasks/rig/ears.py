"""Make ears meet. They are too small to be limbs, and may be too far apart for a fit to join them."""

import numpy as np

from tasks.geometry.geodesic import edge_graph, saddle_levels
from tasks.geometry.mesh import lengths
from tasks.geometry.registration import Pins
from tasks.model.arrays import Floats, Ints
from tasks.rig.limb_warp import THIN_LIMB, Body

LEAST_RELIEF, LEAST_PROMINENCE = 0.6, 0.35
# In sqrt(area): ears stand clear of the tip and of each other, and equally far from the tip.
CLEAR, LEVEL = 0.02, 0.012
MET, TOO_FAR = 0.035, 0.14
UNEVEN = 1.5  # true pairs are about equally far from their partners
PULL = 0.03


def with_ears_level(source: Body, target: Body, fitted: Floats) -> tuple[Body, Pins] | None:
    """Where a fit has left ears apart: the target with its stations slid to match, and pins for the ears."""
    along, centre, radius = target.along.copy(), target.centre.copy(), target.radius.copy()
    numbers, vertices, goals = np.arange(centre.shape[1]), [], []
    for limb, (one, other) in enumerate(zip(_ears(source), _ears(target), strict=True)):
        if one is None or other is None:
            continue
        places = min(target.points[[other, other[::-1]]], key=lambda pair: lengths(pair - fitted[one]).sum())
        gaps = lengths(places - fitted[one])
        if gaps.min() > MET and gaps.max() < min(TOO_FAR, UNEVEN * gaps.min()):
            vertices.append(one)
            goals.append(places)
            new, old = (
                [-1, 0, body.along[limb, ears].mean(), numbers[-1]]
                for body, ears in ((source, one), (target, other))
            )
            rows = np.interp(numbers, new, old)
            along[limb], radius[limb] = (
                np.interp(along[limb], old, new),
                np.interp(rows, numbers, radius[limb]),
            )
            centre[limb] = np.transpose([np.interp(rows, numbers, axis) for axis in centre[limb].T])
    if not goals:
        return None
    pins = Pins(np.concatenate(vertices), np.concatenate(goals), np.full(2 * len(goals), PULL))
    return target._replace(along=along, centre=centre, radius=radius), pins


def _ears(body: Body) -> list[Ints | None]:
    """For each thick limb, the two spikes side by side that stand out furthest."""
    prominence = body.relief - saddle_levels(edge_graph(body.points, body.faces), body.relief)
    spikes = np.flatnonzero((body.relief > LEAST_RELIEF) & (prominence > LEAST_PROMINENCE))
    found: list[Ints | None] = []
    for along, centre, radius in zip(body.along, body.centre, body.radius, strict=True):
        own = spikes[along[spikes] > 0]
        reach = lengths(body.points[own, None] - centre[[-1, -5]])
        apart = lengths(body.points[own, None] - body.points[own])
        level = np.abs(reach[:, None] - reach).max(axis=2, initial=0) < LEVEL
        clear = (apart > CLEAR) & (reach[:, :1] > 3 * CLEAR) & (np.median(radius) > 2 * THIN_LIMB)
        height = lengths(body.points[own, None] - centre).min(axis=1)
        standing = (level & clear) * np.minimum(height[:, None], height)
        found.append(own[list(np.unravel_index(standing.argmax(), apart.shape))] if standing.any() else None)
    return found
