"""The parts of a proxy that might be limbs. They nest: a finger is in an arm, and an ear in a head."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.geodesic import distance_from, flood, saddle_levels
from tasks.model.arrays import Floats, Ints, Mask
from tasks.rig.skin.bone_tree import BoneTree

LEAST_PROMINENCE = 0.025  # in sqrt(area): a short leg, or a head without a neck
SMALLEST, LARGEST = 0.002, 0.8  # of the area
MOST_BRANCHES = 48


class Branches(NamedTuple):
    inside: Mask  # [K, P]
    along: Floats  # [K, P] the distance from the rim; 0 outside
    forks: Floats  # [K] the prominence of its greatest side branch

    @property
    def tips(self) -> Ints:
        return self.along.argmax(axis=1)

    def overlap(self) -> Mask:
        """[K + 1, K + 1]. The last row, -1, stands for no branch."""
        shared = self.inside.astype(np.float32)
        return np.pad(shared @ shared.T > 0, (0, 1))


def shape_branches(graph: sp.csr_matrix, areas: Floats, core: Ints) -> Branches:
    """The nodes of the merge tree of the distance from the core."""
    height = distance_from(graph, core)
    saddle = saddle_levels(graph, height)
    peaks = np.flatnonzero(height - saddle > LEAST_PROMINENCE)
    regions = []
    for peak in peaks[np.argsort((saddle - height)[peaks], kind="stable")][:MOST_BRANCHES]:
        above = height > saddle[peak]
        passes = np.flatnonzero(height == saddle[peak]) if saddle[peak] > 0 else core[:0]
        regions += [flood(graph, above, seed) for seed in (peak, *graph[passes].indices) if above[seed]]
    return _described(graph, areas, [region for region in regions if region[peaks].any()])


def skin_branches(graph: sp.csr_matrix, areas: Floats, bones: BoneTree, owner: Ints) -> Branches:
    """What hangs on each side of each fork in the bones. `owner` [P] is each vertex's heaviest bone."""
    links = np.bincount(bones.parents[1:], minlength=len(bones.parents)) + (bones.parents >= 0)
    outward = [bones.below[bone] for bone in range(1, len(links)) if links[bones.parents[bone]] > 2]
    inward = [~bones.below[bone] for bone in range(1, len(links)) if links[bone] > 2]
    return _described(graph, areas, [side[owner] for side in outward + inward])


def _described(graph: sp.csr_matrix, areas: Floats, regions: list[Mask]) -> Branches:
    inside = np.unique(np.array(regions, bool).reshape(-1, len(areas)), axis=0)
    shares = inside @ areas / areas.sum()
    order = np.argsort(-shares, kind="stable")
    inside = inside[order[(shares[order] > SMALLEST) & (shares[order] < LARGEST)][:MOST_BRANCHES]]
    along = np.array([distance_from(graph, np.flatnonzero(~region)) for region in inside]).reshape(
        inside.shape
    )
    forks = np.array([np.partition(field - saddle_levels(graph, field), -2)[-2] for field in along])
    return Branches(inside, along, forks)
