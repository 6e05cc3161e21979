"""Inverse kinematics: move the end of a limb, and change its pose as little as possible."""

import numpy as np

from tasks.blend.skeleton import Skeletons
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats, Ints

ROUNDS = 8
SHOULDER_GIVE = 0.02  # how readily the limb's base slides, against how readily the limb swings
KNEE = 4.0  # and how readily its supplest joint bends
STIFFEST = 1e-3  # radians squared


def turn_foot(skeletons: Skeletons, bones: Ints, turns: Floats) -> None:
    """Turns the last bones of a limb in place, each by its rotation vector [T, k, 3]."""
    joints, turns = skeletons.joints, quat.from_vector(turns)
    skeletons.orientations[:, bones] = quat.compose(turns, skeletons.orientations[:, bones])
    spans = quat.rotate(turns[:, :-1], np.diff(joints[:, bones], axis=1))
    joints[:, bones[1:]] = joints[:, bones[:1]] + spans.cumsum(axis=1)


def reach(skeletons: Skeletons, chain: Ints, ankle: int, shift: Floats) -> None:
    """Moves `chain[ankle:]` by `shift` [T, 3] in place, without turning it. No bone changes its length.

    Each round takes the least turns of the joints, Σ ‖turn‖² / suppleness, that close a part of the gap.
    A straight limb can do nothing along its length, so the sliding base keeps that solvable.
    """
    joints, orientations = skeletons.joints, skeletons.orientations
    before = np.diff(joints[:, chain[: ankle + 1]], axis=1)
    supple, goal = _suppleness(orientations[:, chain[:ankle]])[:, None], before.sum(axis=1) + shift
    give = SHOULDER_GIVE * lengths(before).sum(axis=1, keepdims=True) ** 2
    bones, slide, swings = before, np.zeros_like(shift), quat.from_vector(np.zeros_like(before))
    for left in range(ROUNDS, 0, -1):
        arms = bones[:, ::-1].cumsum(axis=1)[:, ::-1]
        spread = (supple * arms).swapaxes(1, 2) @ arms
        compliance = (np.einsum("tii->t", spread) + give[:, 0])[:, None, None] * np.eye(3) - spread
        gap = (goal - slide - arms[:, 0]) / max(left - 2, 1)
        pull = np.linalg.solve(compliance, gap[..., None])[..., 0]
        swings = quat.compose(
            quat.from_vector((supple * np.cross(arms, pull[:, None])).cumsum(axis=1)), swings
        )
        bones, slide = quat.rotate(swings, before), slide + give * pull
    orientations[:, chain[:ankle]] = quat.compose(swings, orientations[:, chain[:ankle]])
    moves = np.concatenate([slide[:, None], bones - before], axis=1).cumsum(axis=1)
    joints[:, chain] += moves[:, np.minimum(np.arange(len(chain)), ankle)]


def _suppleness(orientations: Floats) -> Floats:
    """[k]: 1 at the base, then as much as each joint bends in the clip, so that shins stay straight."""
    bends = quat.to_vector(quat.compose(quat.inverse(orientations[:, :-1]), orientations[:, 1:]))
    variance = bends.var(axis=0).sum(axis=1) + STIFFEST
    return np.r_[1, KNEE * variance / variance.max(initial=0)]
