"""Rank proposed pairings: bend each body onto the other, and see what is left."""

from typing import NamedTuple, TypeAlias

import numpy as np

from tasks.correspond.limb_samples import (
    LIMB_SAMPLES,
    LimbSamples,
    as_points,
    directions,
    samples_of,
    torso_rotation,
)
from tasks.correspond.limb_warp import PosedProxy, comparable, first_turn, warp
from tasks.correspond.pairing.proposals import Proposal
from tasks.correspond.pairing.rigged_joints import joint_depths, matched_depths
from tasks.correspond.pairing.weights import FIT_WEIGHT
from tasks.geometry.frames import first_of_least
from tasks.geometry.limb_rings import with_tips
from tasks.geometry.mesh import lengths
from tasks.geometry.parallel import side_by_side
from tasks.geometry.registration import register
from tasks.geometry.rotations import nearest_rotation
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints

COARSE_STIFFNESS = np.geomspace(0.05, 0.002, 5)
STRAIN_WEIGHT = 0.3
TILT_WEIGHT = 0.2
LENGTH_WEIGHT = 0.06
TRIMS = np.linspace(0, 0.5, 11)

Rests: TypeAlias = tuple[int | None, int | None]  # the rest frames that the user named


class Candidate(NamedTuple):
    proposal: Proposal
    anatomies: tuple[Anatomy, Anatomy]  # with just the paired limbs
    source: LimbSamples
    target: LimbSamples
    joints: list[list[int]] | None  # for each limb, the samples at which the joints of two rigs meet
    poses: tuple[int, int]  # the sampled frames in which the two stand most alike
    misfit: float

    @property
    def cost(self) -> float:
        return self.proposal.cost + FIT_WEIGHT * self.misfit


def rank_pairings(
    anatomies: tuple[Anatomy, Anatomy], rests: Rests, proposed: list[Proposal]
) -> list[Candidate]:
    """Best first."""
    candidates = side_by_side(lambda proposal: _fit(anatomies, rests, proposal), proposed)
    return sorted(candidates, key=lambda candidate: candidate.cost)


def closest_poses(
    source: Anatomy, target: Anatomy, one: LimbSamples, other: LimbSamples, rests: Rests
) -> tuple[int, int, float]:
    """The relaxed pair of sampled frames whose limbs point most alike, and how unlike they are."""

    own, others = (
        np.arange(len(side.frames)) if rest is None else np.flatnonzero(side.frames == rest)
        for side, rest in zip((source, target), rests, strict=True)
    )

    def posture(poses: Ints, rings: LimbSamples) -> Floats:
        centre = rings.centre[poses]
        bases = centre[:, :, 0] - centre[:, :, 0].mean(axis=1, keepdims=True)
        limbs = as_points(directions(centre, rings.radius)[:, :, 1::2])
        parts = [part / np.sqrt((part**2).sum(axis=(1, 2), keepdims=True) + 1e-30) for part in (bases, limbs)]
        return np.concatenate(parts, axis=1)

    covariance = np.einsum("aki,bkj->abij", posture(own, one), posture(others, other), optimize=True)
    rotation = nearest_rotation(covariance)
    tilt = 1 - rotation @ target.up @ source.up
    unlike = 2 - (rotation * covariance).sum(axis=(2, 3))
    strain = source.strain[own, None] + target.strain[others]
    a, b = np.unravel_index(
        first_of_least(unlike + STRAIN_WEIGHT * strain + TILT_WEIGHT * tilt), unlike.shape
    )
    return int(own[a]), int(others[b]), float(unlike[a, b])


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


def _fit(anatomies: tuple[Anatomy, Anatomy], rests: Rests, proposal: Proposal) -> Candidate:
    source, target = map(with_tips, anatomies, proposal.tips.T)
    one, other, joints = samples_of(source), samples_of(target), None
    a, b, unlike = closest_poses(source, target, one, other, rests)
    if all(plan.is_rigged for plan in proposal.plans):
        depths, joints = matched_depths(
            *map(joint_depths, (source, target), proposal.plans, proposal.slots.T)
        )
    else:
        depths = np.array([one.depth, other.depth]) * (1 - np.array(_trims(one, other, a, b))[..., None])
    one, other = samples_of(source, depths[0]), samples_of(target, depths[1])
    bodies = comparable(
        PosedProxy.of(source, one, a, coarse=True), PosedProxy.of(target, other, b, coarse=True)
    )
    residual = stretch = 0.0
    for body, goal in (bodies, bodies[::-1]):
        fit = register(body.shape(warp(body, goal, first_turn(body, goal))), goal.shape(), COARSE_STIFFNESS)
        stretch += body.stretch(fit.points)
        residual += fit.residual
    return Candidate(proposal, (source, target), one, other, joints, (a, b), unlike + 50 * residual + stretch)
