"""Joints across the torso, between one group of limbs and the rest."""

from typing import NamedTuple

import numpy as np
import scipy

from tasks.geometry.geodesic import distance_from, edge_graph, saddle_levels
from tasks.geometry.laplacian import cotangent_weights, harmonic, laplacian
from tasks.geometry.limb_rings import as_depth, flux_density
from tasks.geometry.mesh import vertex_areas
from tasks.model.arrays import Floats, Ints

SHORTEST_SPINE = 0.03
NARROWEST = 0.1  # of the girth; two forks that are closer make one junction
MARGIN = 0.18


class Torso:
    """A proxy with the depths [L, P] of its paired limbs, which end at these bases."""

    class Field(NamedTuple):
        values: Floats  # [P] 0 where the other limbs branch, 1 where the group's do
        length: float  # between those two places; 0 if no closed curve parts them

    def __init__(self, points: Floats, faces: Ints, depth: Floats, bases: Floats) -> None:
        shares = depth / bases[:, None]
        limbs = (shares < 1) & (shares.argmin(axis=0) == np.arange(len(bases))[:, None])
        limbs[np.arange(len(bases)), shares.argmin(axis=1)] = True
        self._graph, self._weights, self._limbs = (
            edge_graph(points, faces),
            cotangent_weights(points, faces),
            limbs,
        )
        self._areas = vertex_areas(points, faces)

    def field(self, group: list[int]) -> Field:
        """A harmonic field from the other limbs to the group, relabelled by distance."""
        inside, fixed = self._limbs[group].any(axis=0), self._limbs.any(axis=0)
        field = harmonic(laplacian(self._weights), fixed, inside[:, None].astype(float))[:, 0]
        distance = distance_from(self._graph, np.flatnonzero(fixed & ~inside))
        depth = as_depth(field, distance, flux_density(self._weights, field) * ~fixed + 1e-12)
        merges = -self._last_merge(-field), self._last_merge(field)
        order = np.argsort(field)
        low, high = np.interp(merges, field[order], depth[order])
        narrowest = distance_from(self._graph, np.flatnonzero(field <= merges[0]))[field >= merges[1]].min()
        length = max(high - low, 1e-9)
        girth = self._areas[(merges[0] < field) & (field < merges[1])].sum() / length
        return Torso.Field((depth - low) / length, length * (narrowest > NARROWEST * girth + SHORTEST_SPINE))

    def _last_merge(self, field: Floats) -> float:
        """The level below which all that is higher is in one piece."""
        saddle = saddle_levels(self._graph, field)
        peaks = (field - saddle > 1e-6) & (saddle > field.min())
        return float(saddle[peaks].min(initial=field.max()))


def limb_groups(bases: Floats, head: int | None) -> list[list[int]]:
    """Nested groups of limbs that branch off close together, largest first."""
    count = len(bases)
    groups = [[limb] for limb in range(count)]
    merges = scipy.cluster.hierarchy.linkage(bases, "average")[:, :2].astype(int)
    for one, other in merges:
        groups.append(sorted(groups[one] + groups[other]))
    # The two halves of the body share one spine, and the root stays in the half without the head.
    one, other = (groups[half] for half in merges[-1])
    root = None if min(len(one), len(other)) < 2 else (other if head in one else one)
    return sorted((g for g in groups if 2 <= len(g) <= count - 2 and g != root), key=len, reverse=True)


def spine_joints(length: float, bone_length: float) -> tuple[float, ...]:
    if length < SHORTEST_SPINE:
        return ()
    count = round((1 - 2 * MARGIN) * length / bone_length) + 1
    return (0.5,) if count == 1 else tuple(np.linspace(MARGIN, 1 - MARGIN, count).round(3).tolist())
