"""Where a character's head is, and which way it faces."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from tasks.geometry.mesh import lengths, unit, vertex_areas
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Mask
from tasks.model.roles import Slot

SKULL_LENGTH, SHORTEST_SKULL = 4.5, 0.12  # in its own radii, and in sqrt(area): the rest is neck
MIRROR_ROUNDS, MIRROR_PROBES = 6, 150
TURNED = 0.6  # a plane other than the body's must leave so much less asymmetry


class Head(NamedTuple):
    skull: Mask  # [P] proxy vertices
    reach: Mask  # [P] where its ears and horns may be
    spine: Floats  # [k, 3] its middle line
    centre: Floats  # [3] on its plane of symmetry
    axes: Floats  # [3, 3] columns: left, up and forward
    radius: float  # of a ball with its area
    muzzled: bool  # it ends at a muzzle, and not at a crown

    def local(self, points: Floats) -> Floats:
        """Left, up and forward of its centre, in its radii."""
        return (points - self.centre) @ self.axes / self.radius


def find_head(anatomy: Anatomy) -> Head:
    """A body without one, such as a mask or a ball with a face, is all head."""
    plan, limbs, points = anatomy.plans[0], anatomy.limbs, anatomy.points
    areas, tip = vertex_areas(points, anatomy.proxy.faces), plan.tips[Slot.head.value]
    skull = reach = np.ones(len(points), bool)
    spine, forward = areas[None] @ points / areas.sum(), plan.forward if plan.has_limbs else anatomy.forward
    if tip >= 0:
        row, others = int((limbs.tips == tip).argmax()), np.isin(limbs.tips, plan.tips[1:])
        rings, depth = limbs.ring_depth[row], limbs.depth[row]
        base = limbs.meets[row, others].min(initial=rings[-1])
        if np.isnan(beyond := plan.beyond[Slot.head.value, 0]):
            neck = rings > np.maximum(
                SKULL_LENGTH * np.maximum.accumulate(limbs.ring_radius[row]), SHORTEST_SKULL
            )
            end = rings[neck].min(initial=base)
            reach = (depth < base) | ~anatomy.bound & _nearest_to_head(anatomy, row, others)
        else:
            end = np.interp(beyond, limbs.ring_area[row], rings)
            reach = depth < min(1.1 * end if plan.upright else base, 0.97 * base)
        skull = depth <= max(min(end, 0.97 * base), np.sort(depth)[min(12, len(depth) - 1)])
        spine = limbs.ring_weights[row, rings <= max(depth[reach | skull].max(), rings[1])] @ points
        forward = forward if plan.has_limbs else points[tip] - spine[len(spine) // 2]
    left = np.cross(anatomy.up, forward)
    left = unit(left) if lengths(left) > 0.1 * lengths(forward) else anatomy.axes[:, 0]
    centre, left = _plane_of_symmetry(points[skull], areas[skull], left)
    forward = unit(np.cross(left, anatomy.up))
    axes, radius = np.c_[left, np.cross(forward, left), forward], np.sqrt(areas[skull].sum() / (4 * np.pi))
    if tip >= 0 and not plan.has_limbs:  # a fish's fins are no ears
        reach = np.zeros_like(skull)
    return Head(skull, reach, spine, centre, axes, float(radius), tip >= 0 and not plan.upright)


def _nearest_to_head(anatomy: Anatomy, head: int, others: Mask) -> Mask:
    """The torso's vertices that are nearest to the head's base. An elephant's ears are among them."""
    limbs, rows = anatomy.limbs, np.r_[head, np.flatnonzero(others)]
    bases = limbs.meets[rows][:, rows].min(axis=1)
    rings = np.abs(limbs.ring_depth[rows] - bases[:, None]).argmin(axis=1)
    gaps = lengths(anatomy.points[:, None] - limbs.ring_weights[rows, rings] @ anatomy.points)
    return (gaps.argmin(axis=1) == 0) & (limbs.depth[rows] >= bases[:, None]).all(axis=0)


def _plane_of_symmetry(points: Floats, areas: Floats, left: Floats) -> tuple[Floats, Floats]:
    """A point on it and its normal: near the body's, unless the head is clearly turned from that."""
    middle, tree = areas @ points / areas.sum(), cKDTree(points)
    principal = np.linalg.eigh(((points - middle).T * areas) @ (points - middle))[1].T
    level = np.abs(principal @ left)
    probes = points[:: len(points) // MIRROR_PROBES + 1]
    found: list[tuple[float, Floats, Floats]] = []
    for normal in (left, *principal[(level > 0.5) & (level < 0.99)]):
        centre = middle
        for _ in range(MIRROR_ROUNDS):
            aside = (probes - centre) @ normal
            gaps, twins = tree.query(probes - 2 * aside[:, None] * normal)
            trust = 1 / (1 + (gaps / (2 * np.median(gaps) + 1e-9)) ** 2)
            normal = unit((trust * aside) @ (probes - points[twins]))
            centre = middle + normal * np.average(
                ((probes + points[twins]) / 2 - middle) @ normal, weights=trust
            )
        found.append((gaps.mean() * (1 if found else TURNED), centre, normal * np.copysign(1, normal @ left)))
    return min(found, key=lambda plane: plane[0])[1:]
