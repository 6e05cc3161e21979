"""The base mesh of a subdivided layer, chosen for Blender, which ignores the normals of morph targets.

It takes the angle from each vertex's smooth normal to its stored one in the base, and keeps that angle in
every frame. So the base is the frame in which the layer is most itself, less what is only due to its pose.
"""

from collections.abc import Callable

import numpy as np

from tasks.geometry.mesh import area_normals, lengths, sum_by, unit
from tasks.geometry.rotations import perpendicular
from tasks.model.arrays import Floats, Ints

POSES_TRIED = 6
ALIKE = 0.8  # the least likeness of a pose that is tried; past it, the other's shape bends the normals
LEEWAY = np.radians(12)  # by which the angle in the base may exceed that in any other pose
# Blender shades a triangle flat for good if its stored normals are within 0.0005 radians of its own. The
# pieces of a flat parent would then show as facets once they bend.
TILT = 0.002


def base_shape(
    faces: Ints,
    frames: Ints,
    likeness: Floats,
    points_at: Callable[[int], Floats],
    normals_at: Callable[[int], Floats],
) -> tuple[Floats, Floats]:
    """Points and normals, for a layer that has this `likeness` to its input in these `frames`."""
    if likeness[-1] > likeness[0]:  # so that of equal frames, the clip's end is chosen
        frames, likeness = frames[::-1], likeness[::-1]
    ranked = np.argsort(-likeness, kind="stable")
    alike = frames[ranked[: max(1, np.count_nonzero(likeness > ALIKE * likeness.max()))]]
    tried = alike[np.unique(np.linspace(0, len(alike) - 1, POSES_TRIED).astype(int))]
    pairs = [(_angle_weighted_normals(points_at(frame), faces), normals_at(frame)) for frame in tried]
    angles = np.array([np.arccos((one * other).sum(axis=1).clip(-1, 1)) for one, other in pairs])
    # A fold that opens in another pose would leave a dark mark there.
    (smooth, stored), angle = pairs[0], angles[0, :, None]
    excess = angle - angles.min(axis=0)[:, None]
    kept = angle - (2 * (excess - LEEWAY)).clip(0, excess)
    limited = np.cos(kept) * smooth + np.sin(kept) * unit(stored - np.cos(angle) * smooth)
    normals = np.where((kept < angle) & (lengths(limited)[:, None] > 0.5), limited, stored)
    return points_at(tried[0]), unit(normals + TILT * perpendicular(normals)).astype(np.float32)


def _angle_weighted_normals(points: Floats, faces: Ints) -> Floats:
    sides = unit(points[np.roll(faces, -1, axis=1)] - points[faces])
    angles = np.arccos(-(sides * np.roll(sides, 1, axis=1)).sum(axis=2).clip(-1, 1))
    corners = angles[..., None] * unit(area_normals(points, faces))[:, None]
    return unit(sum_by(faces.ravel(), corners.reshape(-1, 3), len(points)))
