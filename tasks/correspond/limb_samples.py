"""Rings along the paired limbs, which give two bodies a common skeleton of landmarks."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.geometry.rotations import best_rotation
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats

LIMB_SAMPLES = 17


class LimbSamples(NamedTuple):
    """From each limb's base to its tip. Two bodies' samples match one to one."""

    depth: Floats  # [L, S] falling
    centre: Floats  # [F, L, S, 3] in each sampled frame
    radius: Floats  # [L, S]


def _ring_centres(anatomy: Anatomy) -> Floats:
    """[F, L, K, 3] for all rings of all limbs."""
    weights, poses = anatomy.limbs.ring_weights, anatomy.poses
    flat = weights.reshape(-1, weights.shape[2]) @ poses.transpose(1, 0, 2).reshape(weights.shape[2], -1)
    return flat.reshape(*weights.shape[:2], -1, 3).transpose(2, 0, 1, 3)


def base_depths(anatomy: Anatomy) -> Floats:
    """How far each limb reaches before it meets another."""
    return anatomy.limbs.meets.min(axis=1).clip(1e-3)


def samples_of(anatomy: Anatomy, depth: Floats | None = None) -> LimbSamples:
    """At the given depths, or evenly spaced."""
    depth = base_depths(anatomy)[:, None] * np.linspace(1, 0, LIMB_SAMPLES) if depth is None else depth
    limbs, centres, rows = anatomy.limbs, _ring_centres(anatomy), np.arange(len(depth))[:, None]
    position = (depth / limbs.ring_depth[rows, 1]).clip(0, limbs.ring_depth.shape[1] - 1.0001)
    low, share = position.astype(int), position % 1
    radius = (1 - share) * limbs.ring_radius[rows, low] + share * limbs.ring_radius[rows, low + 1]
    centre = (1 - share[..., None]) * centres[:, rows, low] + share[..., None] * centres[:, rows, low + 1]
    return LimbSamples(depth, centre, radius)


def directions(centre: Floats, radius: Floats) -> Floats:
    """Unit tangents [..., L, S, 3], smoothed over a limb's own thickness, where thin rings count little."""
    steps = np.diff(centre, axis=-2)
    at = np.arange(centre.shape[-2])[:, None] - 0.5 - np.arange(steps.shape[-2])
    spacing = lengths(steps).reshape(-1, *radius[:, 1:].shape).mean(axis=(0, 2))
    width = np.maximum(0.7, 0.7 * radius.mean(axis=1) / (spacing + 1e-9))
    bulk = np.minimum(radius[:, 1:], np.median(radius, axis=1, keepdims=True)) ** 2
    return unit((np.exp(-0.5 * (at / width[:, None, None]) ** 2) * bulk[:, None]) @ steps)


def as_points(centre: Floats) -> Floats:
    """Sample centres [..., L, S, 3] as one list of points."""
    return centre.reshape(*centre.shape[:-3], -1, 3)


def torso_weights(centre: Floats) -> Floats:
    """For the `as_points` of these samples. The bases count most: they move least."""
    return np.tile(np.linspace(1, 0, centre.shape[-2]) ** 4 + 0.02, centre.shape[-3])


def torso_rotation(moving: Floats, fixed: Floats) -> Floats:
    """The rotation between two sets of samples [..., L, S, 3]."""
    return best_rotation(as_points(moving), as_points(fixed), torso_weights(moving))
