"""Rotations as [..., 3, 3] matrices that act on column vectors."""

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.model.arrays import Floats


def nearest_rotation(matrices: Floats) -> Floats:
    u, _, vt = np.linalg.svd(matrices)
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    return u @ vt


def best_rotation(moving: Floats, fixed: Floats, weights: Floats) -> Floats:
    """R that minimises Σ w ‖R moving - fixed‖² over points [..., k, 3], each set centred (Kabsch)."""
    share = weights / weights.sum()
    centred = (moving - (share @ moving)[..., None, :]) * share[:, None]
    return nearest_rotation(np.swapaxes(fixed, -1, -2) @ centred)


def rotation_about(axis: Floats, angle: Floats | float) -> Floats:
    """Rodrigues' formula, for unit axes [..., 3]."""
    cross = np.zeros((*axis.shape, 3))
    cross[..., [2, 0, 1], [1, 2, 0]] = axis
    cross[..., [1, 2, 0], [2, 0, 1]] = -axis
    angles = np.asarray(angle)[..., None, None]
    return np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * cross @ cross


def perpendicular(vectors: Floats) -> Floats:
    return unit(np.cross(vectors, np.eye(3)[np.abs(vectors).argmin(axis=-1)]))


def swing(start: Floats, end: Floats) -> Floats:
    """The least rotation that takes each unit vector `start` to `end`."""
    axis = np.cross(start, end)
    sine = lengths(axis)
    angle = np.arctan2(sine, (start * end).sum(axis=-1))
    return rotation_about(np.where(sine[..., None] > 1e-9, unit(axis), perpendicular(start)), angle)
