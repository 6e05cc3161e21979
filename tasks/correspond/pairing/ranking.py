"""Decide which limb becomes which: propose many pairings from cheap cues, then fit the best few."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from tasks.correspond.limb_samples import LIMB_SAMPLES, LimbSamples, as_points, directions, torso_rotation
from tasks.correspond.limb_warp import PosedProxy, comparable, warp
from tasks.correspond.pairing.cues import promising_pairings
from tasks.correspond.pairing.side import Side
from tasks.geometry.frames import first_of_least
from tasks.geometry.mesh import lengths
from tasks.geometry.registration import register
from tasks.geometry.rotations import nearest_rotation
from tasks.model.arrays import Floats, Ints
from tasks.runtime.threads import side_by_side

COARSE_STIFFNESS = np.geomspace(0.05, 0.002, 5)
FIT_WEIGHT = 0.55  # against the cues, which are less noisy
STRAIN_WEIGHT = 0.3
TILT_WEIGHT = 0.2
LENGTH_WEIGHT = 0.06
TRIMS = np.linspace(0, 0.5, 11)


class Candidate(NamedTuple):
    source: LimbSamples
    target: LimbSamples
    poses: tuple[int, int]  # the sampled frames in which the two stand most alike
    cost: float


def rank_pairings(source: Side, target: Side, votes: Floats | None, fitted: int) -> list[Candidate]:
    """The `fitted` most promising pairings, best first."""
    shortlist = islice(promising_pairings(source, target, votes).items(), fitted)
    candidates = side_by_side(lambda found: _fit(source, target, np.array(found[0]), found[1]), shortlist)
    return sorted(candidates, key=lambda candidate: candidate.cost)


def closest_poses(source: Side, target: Side, one: LimbSamples, other: LimbSamples) -> tuple[int, int, float]:
    """The relaxed pair of sampled frames whose limbs point most alike, and how unlike they are."""

    def posture(side: Side, rings: LimbSamples) -> Floats:
        centre = rings.centre[side.poses]
        bases = centre[:, :, 0] - centre[:, :, 0].mean(axis=1, keepdims=True)
        limbs = as_points(directions(centre, rings.radius)[:, :, 1::2])
        parts = [part / np.sqrt((part**2).sum(axis=(1, 2), keepdims=True) + 1e-30) for part in (bases, limbs)]
        return np.concatenate(parts, axis=1)

    covariance = np.einsum("aki,bkj->abij", posture(source, one), posture(target, other), optimize=True)
    rotation = nearest_rotation(covariance)
    tilt = 1 - rotation @ target.anatomy.up @ source.anatomy.up
    unlike = 2 - (rotation * covariance).sum(axis=(2, 3))
    strain = source.anatomy.strain[source.poses, None] + target.anatomy.strain[target.poses]
    a, b = np.unravel_index(
        first_of_least(unlike + STRAIN_WEIGHT * strain + TILT_WEIGHT * tilt), unlike.shape
    )
    return int(source.poses[a]), int(target.poses[b]), float(unlike[a, b])


def _trims(one: LimbSamples, other: LimbSamples, a: int, b: int) -> tuple[Floats, Floats]:
    """The share to take off each limb's base, so that both bodies' limbs begin at the same place.

    Legs that part at a skirt's hem should not be matched with legs that part at the hip.
    """
    trims = np.r_[-TRIMS[:0:-1], TRIMS]
    options = []
    for rings, pose, shares in ((one, a, trims.clip(0)), (other, b, (-trims).clip(0))):
        mix = (1 - np.abs(shares[:, None] * (LIMB_SAMPLES - 1) - np.arange(LIMB_SAMPLES))).clip(0)
        steps = lengths(np.diff(rings.centre[pose], axis=1))
        remaining = np.c_[np.cumsum(steps[:, ::-1], axis=1)[:, ::-1], np.zeros(len(steps))]
        options.append((mix @ rings.centre[pose], remaining @ mix.T))
    (bases, length), (goals, goal_length) = options
    rotation, limbs = torso_rotation(one.centre[a], other.centre[b]), np.arange(len(bases))
    gaps, choice = bases @ rotation.T - goals, np.full(len(bases), len(TRIMS) - 1)
    for _ in range(4):
        offset = np.median(gaps[limbs, choice], axis=0)
        costs = (
            lengths(gaps - offset) ** 2 + LENGTH_WEIGHT * (length - goal_length) ** 2 + 0.004 * np.abs(trims)
        )
        choice = costs.argmin(axis=1)
    return trims[choice].clip(0), (-trims[choice]).clip(0)


def _fit(source: Side, target: Side, pairs: Ints, cost: float) -> Candidate:
    """Add what is left after bending each body onto the other, in their most similar poses."""
    one, other = source.limb_samples(pairs[:, 0]), target.limb_samples(pairs[:, 1])
    a, b, unlike = closest_poses(source, target, one, other)
    one, other = (
        side.limb_samples(rings.limbs, rings.depth * (1 - trim[:, None]))
        for side, rings, trim in zip((source, target), (one, other), _trims(one, other, a, b), strict=True)
    )
    bodies = comparable(
        PosedProxy.of(source.anatomy, one, a, coarse=True),
        PosedProxy.of(target.anatomy, other, b, coarse=True),
    )
    residual = stretch = 0.0
    for body, goal in (bodies, bodies[::-1]):
        start = warp(body, goal, torso_rotation(body.centre, goal.centre))
        fit = register(body.shape(start), goal.shape(), COARSE_STIFFNESS)
        stretch += body.stretch(fit.points)
        residual += fit.residual
    return Candidate(one, other, (a, b), cost + FIT_WEIGHT * (unlike + 50 * residual + stretch))
