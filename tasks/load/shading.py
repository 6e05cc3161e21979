"""Smoothing groups, from a file's normals or from the groups of its polygons."""

import numpy as np

from tasks.model.appearance import FLAT, Shading
from tasks.model.arrays import Floats, Ints

STEPS = 100  # of each component: normals that round alike are within a degree, and count as one


def authored_shading(normals: Floats, points: Floats, linear: Floats) -> Shading:
    """For the normals and points [m, 3, 3] of the corners, as stored, and the matrix that places them."""
    linear = linear / np.abs(linear).max()
    if not abs(np.linalg.det(linear)) > 1e-9:
        linear = np.eye(3)
    normals = normals.astype(np.float32) @ np.linalg.inv(linear).astype(np.float32)
    normals = np.nan_to_num(normals / np.linalg.norm(normals, axis=2, keepdims=True), posinf=0, neginf=0)
    digits = np.rint(STEPS * (normals + 1)).astype(np.int32)
    groups = digits @ (2 * STEPS + 1) ** np.arange(3, dtype=np.int32)
    return Shading(groups, normals, points.astype(np.float32) @ linear.T.astype(np.float32))


def polygon_shading(groups: Ints, sizes: Ints) -> Shading | None:
    """For polygons of these `sizes`. A flat one is a group of its own. None if all are in one group."""
    if groups[0] != FLAT and (groups == groups[0]).all():
        return None
    groups = np.where((groups == FLAT) & (sizes > 3), FLAT - 1 - np.arange(len(groups)), groups)
    return Shading(np.repeat(groups, 3 * (sizes - 2)).reshape(-1, 3).astype(np.int32))
