"""How far the skinned mesh is from the baked one."""

import numpy as np

from tasks.geometry.mesh import diagonal, lengths
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.parallel import side_by_side
from tasks.geometry.skinning import skinned
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints
from tasks.model.skinned import BoneCurves, FittedSkin, key_shares

PERCENTILE = 99


def worst_gap(skin: FittedSkin, curves: BoneCurves, frames: Floats, faces: Ints) -> float:
    """The 99th percentile of the distance from either's vertices to the other's surface, in the worst frame.

    It is in % of that frame's diagonal. A search that misses the nearest point can only overstate it.
    """
    faces, used = compact(faces)
    keys, weights, shares = skin.keys[:, used], skin.weights[used], key_shares(skin.levels, curves.shape)
    mesh = Surface.of(frames[0, used].astype(float), faces)

    def shapes(frame: int) -> tuple[Floats, Floats, Floats]:
        """Both at a diagonal of 100, and each vertex's distance from its twin, which bounds its gap."""
        near, baked = np.flatnonzero(shares[frame]), frames[frame, used].astype(float)
        rest, scale = np.tensordot(shares[frame, near], keys[near], 1), 100 / diagonal(baked)
        one, other = scale * skinned(rest, weights, curves.moves[[frame]])[0], scale * baked
        return one, other, lengths(one - other)

    def gap(points: Floats, other: Floats, bounds: Floats, known: float) -> float:
        """Only vertices that may be farther than the `known` gap are searched for."""
        gaps, surface = bounds.copy(), mesh.moved(other)
        for thorough in (False, True):
            if np.percentile(gaps, PERCENTILE) > known:
                far = np.flatnonzero(gaps > known)
                hits = (
                    surface.nearest(points[far]) if thorough else surface.walk(mesh.face_at(far), points[far])
                )
                gaps[far] = np.minimum(gaps[far], lengths(surface.at(hits) - points[far]))
                if thorough:  # a walk cannot reach a patch that has shrunk to a point
                    twins = other[nearest_rows(other, points[far])]
                    gaps[far] = np.minimum(gaps[far], lengths(twins - points[far]))
        return max(known, float(np.percentile(gaps, PERCENTILE)))

    limits = np.array(
        side_by_side(lambda frame: np.percentile(shapes(frame)[2], PERCENTILE), range(len(frames)))
    )
    worst = 0.0
    for frame in np.argsort(-limits):
        if limits[frame] > worst:
            one, other, bounds = shapes(frame)
            worst = gap(other, one, bounds, gap(one, other, bounds, worst))
    return worst
