"""Bring two characters into one pose, each by mixing its own frames.

Any single frame has its own creases, twists and swinging cloth, which a fit would take for features.
"""

import numpy as np
import scipy

from tasks.correspond.limb_samples import LimbSamples, as_points, directions, torso_rotation
from tasks.geometry.mean_shape import mean_shape
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats

SPREAD = 0.05  # how much a mix of many frames is preferred to a closer match
MOST_POSES = 12


def alike_shares(rings: list[LimbSamples], rests: list[int], fixed: tuple[bool, bool]) -> list[Floats]:
    """Each sampled frame's share in the mixes whose limbs point most alike. A `fixed` side is not mixed."""
    torso, postures, chosen = rings[0].centre[rests[0]], [], []
    for own, rest, keep in zip(rings, rests, fixed, strict=True):
        standing = own.centre[rest] @ torso_rotation(own.centre[rest], torso).T
        upright = np.swapaxes(torso_rotation(own.centre, standing), 1, 2)
        pointing = as_points(directions(own.centre, own.radius)) @ upright
        chosen.append(np.array([rest]) if keep else np.arange(len(pointing)))
        postures.append(pointing[chosen[-1]].reshape(len(chosen[-1]), -1) / np.sqrt(pointing.shape[1]))
    side = np.repeat([0, 1], [len(frames) for frames in chosen])
    rows = np.r_[
        np.r_[postures[0], -postures[1]].T, np.sqrt(SPREAD) * np.eye(len(side)), 30 * np.eye(2)[:, side]
    ]
    weights = scipy.optimize.nnls(rows, np.r_[np.zeros(len(rows) - 2), 30, 30])[0]
    return [np.bincount(chosen[k], weights[side == k], len(rings[k].centre)) for k in range(2)]


def mixed_pose(anatomy: Anatomy, shares: Floats, rest: int) -> Floats:
    """The proxy in the mean of its poses, turned as in the sampled frame `rest`."""
    # Evenly spaced draws from the shares stand for all of them.
    draws = np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(MOST_POSES) + 0.5) / MOST_POSES)
    used, counts = np.unique(draws, return_counts=True)
    if len(used) == 1:
        return anatomy.poses[used[0]]
    return mean_shape(anatomy.poses[used], counts / MOST_POSES, anatomy.proxy.faces, anatomy.poses[rest])
