"""Frames in which a limb stands alike in both clips. Motion is measured from these.

Two gaits seldom share a whole pose, so the rest frames leave some leg bent in one and straight in the other.
That difference would pass for posture, and stay in every borrowed step.
"""

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose, Rig
from tasks.model.roles import AXIAL

TRIED_FRAMES = 64
CLEARLY_BETTER = 0.5  # times the rest frames' difference
ASTRAY = np.cos(np.radians(40))  # an arm that points further off its partner is in another pose
ROUNDING = 1e-3  # a difference of about a degree


def limb_references(
    rigs: tuple[Rig, ...], poses: tuple[tuple[Pose, ...], ...], usable: tuple[Ints, ...]
) -> Ints:
    """[2, J]: each joint's frame on either side. It is the rest frame or one that is `usable`."""
    skeleton = rigs[0].embedding.skeleton
    frames = [
        np.r_[rig.embedding.frame, own[:: len(own) // TRIED_FRAMES + 1]]
        for rig, own in zip(rigs, usable, strict=True)
    ]
    turns = [
        np.array([clip[frame].rotations for frame in tried])
        for clip, tried in zip(poses, frames, strict=True)
    ]
    chosen = np.zeros((2, len(skeleton.names)), np.int64)
    for tip in range(skeleton.bones, len(skeleton.names)):
        # A neck or a tail differs from the other animal's in every frame: that is posture.
        if skeleton.roles[skeleton.limb[tip]] in AXIAL:
            continue
        chain = np.flatnonzero(skeleton.limb == skeleton.limb[tip])
        one, other = (_axes(rig, side, chain) for rig, side in zip(rigs, turns, strict=True))
        costs = 6 - 2 * one @ other.T / len(chain)
        if costs.min() + ROUNDING < CLEARLY_BETTER * costs[0, 0]:
            chosen[:, chain] = np.array(np.unravel_index(costs.argmin(), costs.shape))[:, None]
    return np.array([tried[picks] for tried, picks in zip(frames, chosen, strict=True)])


def _axes(rig: Rig, turns: Floats, chain: Ints) -> Floats:
    """[F, 9k]: the limb's local frames in the source's axes, were the bone that it hangs on at rest."""
    undone = turns[:, rig.embedding.skeleton.parents[chain[:1]]].swapaxes(2, 3)
    return (rig.embedding.heading @ undone @ turns[:, chain] @ rig.embedding.frames[chain]).reshape(
        len(turns), -1
    )
