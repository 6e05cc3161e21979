"""Rings along the paired limbs, which give two bodies a common skeleton of landmarks."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.geometry.rotations import best_rotation
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints

LIMB_SAMPLES = 17


class LimbSamples(NamedTuple):
    """From each limb's base to its tip. Two bodies' samples match one to one."""

    limbs: Ints  # [L]
    depth: Floats  # [L, S] falling
    centre: Floats  # [F, L, S, 3] in each sampled frame
    radius: Floats  # [L, S]


def ring_centres(anatomy: Anatomy) -> Floats:
    """[F, L, K, 3] for all rings of all limbs."""
    weights, poses = anatomy.limbs.ring_weights, anatomy.poses
    flat = weights.reshape(-1, weights.shape[2]) @ poses.transpose(1, 0, 2).reshape(weights.shape[2], -1)
    return flat.reshape(*weights.shape[:2], -1, 3).transpose(2, 0, 1, 3)


def base_depths(anatomy: Anatomy, limbs: Ints) -> Floats:
    """How far each of these limbs [..., L] reaches before it meets another of them."""
    return anatomy.limbs.meets[limbs[..., None], limbs[..., None, :]].min(axis=-1).clip(1e-3)


def limb_samples(
    anatomy: Anatomy, centres: Floats, limbs: Ints, depth: Floats | None = None, count: int = LIMB_SAMPLES
) -> LimbSamples:
    """Samples at the given depths, or evenly spaced. `limbs` may have leading axes."""
    if depth is None:
        depth = base_depths(anatomy, limbs)[..., None] * np.linspace(1, 0, count)
    rings, rows = anatomy.limbs.ring_depth, limbs[..., None]
    position = (depth / rings[rows, 1]).clip(0, rings.shape[1] - 1.0001)
    low, share = position.astype(int), position % 1
    radius = (1 - share) * anatomy.limbs.ring_radius[rows, low] + share * anatomy.limbs.ring_radius[
        rows, low + 1
    ]
    centre = (1 - share[..., None]) * centres[:, rows, low] + share[..., None] * centres[:, rows, low + 1]
    return LimbSamples(limbs, depth, centre, radius)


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


def usual_posture(anatomy: Anatomy, centres: Floats, rings: LimbSamples) -> Floats:
    """Points [F, L, K, 3] averaged over the clip, with the torso held as in the typical frame."""
    middle = rings.centre[:, :, 0].mean(axis=1)
    rotation = torso_rotation(rings.centre, rings.centre[anatomy.typical])
    turned = (centres - middle[:, None, None]) @ np.swapaxes(rotation, 1, 2)[:, None]
    return turned.mean(axis=0) + middle[anatomy.typical]
