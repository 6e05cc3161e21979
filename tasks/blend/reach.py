"""Inverse kinematics: move the end of a limb, and change its pose as little as possible."""

import numpy as np

from tasks.blend.skeleton import Skeletons
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import lengths, unit
from tasks.model.arrays import Floats, Ints

ROUNDS = 8
SHOULDER_GIVE = 0.02  # how readily the limb's base slides, against how readily the limb bends


def turn_foot(skeletons: Skeletons, bones: Ints, turns: Floats) -> None:
    """Turns the last bones of a limb in place, each by its rotation vector [T, k, 3]."""
    joints, turns = skeletons.joints, quat.from_vector(turns)
    skeletons.orientations[:, bones] = quat.compose(turns, skeletons.orientations[:, bones])
    spans = quat.rotate(turns[:, :-1], np.diff(joints[:, bones], axis=1))
    joints[:, bones[1:]] = joints[:, bones[:1]] + spans.cumsum(axis=1)


def reach(skeletons: Skeletons, chain: Ints, ankle: int, shift: Floats) -> None:
    """Moves `chain[ankle:]` by `shift` [T, 3] in place, without turning it. No bone changes its length.

    Each round takes the least sideways steps of the bones, Σ ‖step‖² / length, that close a part of the gap.
    A straight limb can do nothing along its length, so the sliding base keeps that solvable.
    """
    joints, orientations = skeletons.joints, skeletons.orientations
    before = np.diff(joints[:, chain[: ankle + 1]], axis=1)
    span, goal = lengths(before)[..., None], before.sum(axis=1) + shift
    give, bones, slide = SHOULDER_GIVE * span.sum(axis=1), before, np.zeros_like(shift)
    for left in range(ROUNDS, 0, -1):
        along = unit(bones)
        compliance = span[..., None] * (np.eye(3) - along[..., None] * along[..., None, :])
        gap = (goal - slide - bones.sum(axis=1)) / max(left - 2, 1)
        pull = np.linalg.solve(compliance.sum(axis=1) + give[..., None] * np.eye(3), gap[..., None])
        bones = span * unit(bones + (compliance @ pull[:, None])[..., 0])
        slide = slide + give * pull[..., 0]
    old, new = unit(before), unit(bones)
    swings = unit(np.concatenate([np.cross(old, new), 1 + (old * new).sum(axis=2, keepdims=True)], axis=2))
    orientations[:, chain[:ankle]] = quat.compose(swings, orientations[:, chain[:ankle]])
    moves = np.concatenate([slide[:, None], bones - before], axis=1).cumsum(axis=1)
    joints[:, chain] += moves[:, np.minimum(np.arange(len(chain)), ankle)]
