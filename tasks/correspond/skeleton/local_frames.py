"""Local frames along the skeleton, and the four split points that they put on each section."""

import numpy as np

from tasks.geometry.curves import arc_positions, curve_normal, point_shares
from tasks.geometry.mesh import lengths
from tasks.geometry.rotations import swing
from tasks.model.arrays import Floats
from tasks.model.rig import Skeleton

QUARTERS = np.arange(4) / 4
MOST_SHIFT = 0.08  # of a carried split point from its even place, so that the four keep their order


def rotation_minimizing_frames(skeleton: Skeleton, curves: list[Floats], root: Floats) -> Floats:
    """The root's frame, carried outward by the least rotations that keep it square to each section."""
    frames = np.tile(root, (len(skeleton.parents), 1, 1))
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        frames[joint] = frames[parent]
        if joint < skeleton.bones:
            frames[joint] = swing(frames[parent, :, 2], curve_normal(curves[joint])) @ frames[parent]
    return frames


def split_by_frame(curve: Floats, frame: Floats) -> Floats:
    """Four arcs of equal length, whose ends lie as nearly as they can on the frame's first two axes."""
    shares = point_shares(curve)
    x, y, _ = ((curve - shares @ curve) @ frame).T
    lag = shares @ np.exp(1j * (2 * np.pi * arc_positions(curve) - np.arctan2(y, x)))
    return np.angle(lag) / (2 * np.pi) % 1 + QUARTERS


def carry_splits(curve: Floats, registered: Floats, splits: Floats, other: Floats) -> Floats:
    """The split points on the other character's curve, given where the registration puts this one."""
    own, gaps = arc_positions(curve), lengths(registered[:, None] - other)
    nearness = np.exp(-((gaps / (gaps.min(axis=1, keepdims=True) + 0.2 * gaps.mean())) ** 2)) * point_shares(
        other
    )
    landed = nearness @ np.exp(2j * np.pi * arc_positions(other)) / nearness.sum(axis=1)
    lags = point_shares(curve) * landed * np.exp(-2j * np.pi * own)
    local = np.exp(4 * np.cos(2 * np.pi * (own - splits[:, None]))) @ lags
    shift = (np.angle(local * lags.sum().conjugate()) / (2 * np.pi)).clip(-MOST_SHIFT, MOST_SHIFT)
    return splits + np.angle(lags.sum()) / (2 * np.pi) + shift
