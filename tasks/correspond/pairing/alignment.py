"""Slide two paired limbs along each other until knee meets knee."""

from typing import NamedTuple

import numpy as np

from tasks.correspond.limb_samples import LIMB_SAMPLES, LimbSamples, samples_of, torso_rotation
from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths, unit
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints

SAMPLES = 41
STEPS = np.array([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2), (1, 5), (5, 1)])
# Weights of what is compared, against 1 for the squared logarithm of the stretch.
DIRECTION, BENDING, BULGE, GIRTH, AREA = 5.0, 3.0, 50.0, 6.0, 0.3
SAME_SHAPE = 0.12
STILL = 0.3


class Profile(NamedTuple):
    traits: Floats  # [L, SAMPLES, 6] direction, bending, bulge and girth
    girth: Floats  # [L, SAMPLES] logarithm of the radius
    activity: Floats  # [L] how much each limb bends during the clip
    area: Floats  # [L, SAMPLES] the share of the limb's area passed so far


def align_limbs(
    source: Anatomy, target: Anatomy, one: LimbSamples, other: LimbSamples, poses: tuple[int, int]
) -> LimbSamples:
    """The target's samples, moved to where each limb points, bends and bulges as the source's does."""
    rotation = torso_rotation(one.centre[poses[0]], other.centre[poses[1]])
    a, b = _profile(source, one, poses[0], rotation), _profile(target, other, poses[1], np.eye(3))
    ends = np.minimum(np.arange(SAMPLES) + STEPS[:, :, None], SAMPLES - 1)
    span, stretch = (
        x[:, None, None] for x in (STEPS.sum(axis=1) / SAMPLES, np.log(STEPS[:, 0] / STEPS[:, 1]))
    )
    depth = []
    for limb in range(len(one.depth)):
        gaps = (a.traits[limb, :, None] - b.traits[limb]) ** 2
        # Poses say nothing where a limb never moves, and mislead where the shapes alone already agree.
        agreement = np.exp(-np.mean((a.girth[limb] - b.girth[limb]) ** 2) / SAME_SHAPE**2)
        moving = min(a.activity[limb], b.activity[limb])
        posed = gaps[..., :3].sum(axis=2) + moving / (moving + STILL) * gaps[..., 3]
        unlike = (1 - agreement) * posed + gaps[..., 4:].sum(axis=2)
        area_a = (a.area[limb, ends[:, 0]] - a.area[limb])[:, :, None] + 1e-9
        area_b = (b.area[limb, ends[:, 1]] - b.area[limb])[:, None] + 1e-9
        costs = span * (stretch**2 + (unlike + unlike[ends[:, 0, :, None], ends[:, 1, None]]) / 2)
        costs += AREA * (area_a + area_b + span) / 2 * np.log(area_a / area_b) ** 2
        choice, path = _cheapest_steps(costs, STEPS), [np.full(2, SAMPLES - 1)]
        while path[-1].any():
            path.append(path[-1] - STEPS[choice[tuple(path[-1])]])
        own, matched = np.array(path[::-1]).T / (SAMPLES - 1)
        depth.append(other.depth[limb, 0] * (1 - np.interp(np.linspace(0, 1, LIMB_SAMPLES), own, matched)))
    return samples_of(target, np.array(depth))


def _blur(width: float) -> Floats:
    weights = np.exp(-0.5 * ((np.arange(SAMPLES) - np.arange(SAMPLES)[:, None]) / width) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)


def _profile(side: Anatomy, rings: LimbSamples, pose: int, rotation: Floats) -> Profile:
    dense, limbs = (
        samples_of(side, rings.depth[:, :1] * np.linspace(1, 0, SAMPLES)),
        side.limbs,
    )
    tangents = unit(_blur(1.5) @ np.gradient(dense.centre, axis=2))
    bending = (SAMPLES * lengths(np.gradient(tangents, axis=2))).std(axis=0) @ _blur(1).T
    girth = np.log(dense.radius)
    traits = np.dstack(
        [
            DIRECTION**0.5 * tangents[pose] @ rotation.T,
            BENDING**0.5 * bending / (bending.mean(axis=1, keepdims=True) + STILL),
            BULGE**0.5 * (girth - girth @ _blur(4).T),
            GIRTH**0.5 * (girth - girth.mean(axis=1, keepdims=True)),
        ]
    )
    rows = zip(dense.depth, limbs.ring_depth, limbs.ring_area, strict=True)
    left = np.array([np.interp(*row) for row in rows])
    passed = left[:, :1] - left + 1e-5 * np.arange(SAMPLES)
    return Profile(traits, girth, bending.mean(axis=1), passed / passed[:, -1:])


@kernel
def _cheapest_steps(costs: Floats, steps: Ints) -> Ints:
    """The last step of the cheapest path to each cell, where `costs[k, i, j]` prices step k from (i, j)."""
    count = costs.shape[1]
    best, choice = np.full((count, count), np.inf), np.zeros((count, count), np.int64)
    best[0, 0] = 0
    for i in range(count):
        for j in range(count):
            for k in range(len(steps)):
                a, b = i - steps[k, 0], j - steps[k, 1]
                if a >= 0 and b >= 0 and best[a, b] + costs[k, a, b] < best[i, j]:
                    best[i, j], choice[i, j] = best[a, b] + costs[k, a, b], k
    return choice
