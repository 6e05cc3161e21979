"""What the result's feet should do, going by what the inputs' feet do at the same moments."""

from dataclasses import dataclass

import numpy as np

from tasks.blend.body import Body
from tasks.blend.contacts import TOUCHING, lowest, nearness, sole_steps
from tasks.blend.frame import BlendedSkeletons
from tasks.blend.root import Journey
from tasks.blend.skeleton import blend_orientations
from tasks.blend.stage import Stage
from tasks.geometry import quaternions as quat
from tasks.geometry.sampling import Taps, smoothstep
from tasks.model.arrays import Floats

MAJORITY = 0.3  # the range of votes, round one half, over which a foot passes from lifted to planted
SURE_FOOTED = 2.5  # % of the height. A clip that slides less has its slips removed; a shuffle keeps them.
ONSET = 0.002  # of the weights: how far from an input that removal is complete
MOVING = 0.2  # body heights a second: a sure foot this fast is not planted,
SKIM = 0.025  # and is lifted to this height
UPSET = 0.01  # body heights of slip in one step

Gait = tuple[Floats, Floats, Floats]


@dataclass(frozen=True, eq=False)
class FootTargets:
    heights: Floats  # [T, L] above the ground
    slips: Floats  # [K, L] complex
    turns: Floats  # [T, J, 3] rotation vectors that would tilt each bone of a leg as in the inputs


def foot_targets(
    bodies: tuple[Body, ...], blended: BlendedSkeletons, journey: Journey, probes: Floats
) -> FootTargets:
    """A foot is planted when the clip with the most say has it planted. `probes` are of the plain blend."""
    stage, sweep, chains = blended.stage, blended.sweep, bodies[0].chains()
    legs, size = [chains[foot] for foot in stage.ground.feet], stage.height[:, None]
    motion = sweep.local(blended.motion, sweep.joints[[leg[-1] for leg in legs]])
    shares, votes, heights, slips, tidiness = (1 - motion, motion), [], [], [], []
    gaits = [_gait(side, body, stage, journey, blended.taps[side]) for side, body in enumerate(bodies)]
    disturbed = _disturbance(gaits, shares, stage, probes)
    for side, (footing, (height, near, slip)) in enumerate(zip(stage.ground.sides, gaits, strict=True)):
        # Between frames, even a sure foot skims the ground as it comes and goes. Lift it, or else stop it.
        changed = disturbed * smoothstep(
            np.maximum(abs(blended.shape - side), abs(blended.motion - side)) / ONSET
        )
        tidy = changed[:, None] * smoothstep(np.array(2 - footing.footwork.sliding / SURE_FOOTED))
        moving = tidy * smoothstep(2 * _speeds(slip, stage) / MOVING - 1)
        votes.append(shares[side] * (near * (1 - moving) + 1e-3) + 1e-12)
        heights.append(height + moving * (SKIM * size - height).clip(0))
        slips.append(slip)
        tidiness.append(shares[side] * tidy)

    mean, standing = (np.average(heights, axis=0, weights=weights) for weights in (shares, votes))
    height = mean + stage.eased(smoothstep((sum(votes) - 0.5) / MAJORITY + 0.5) * (standing - mean))
    stopped = stage.throughout(sum(tidiness) * smoothstep((SKIM - height / size) / (SKIM - TOUCHING)) ** 2)
    slip = np.average(slips, axis=0, weights=[stage.throughout(vote) for vote in votes]) * (1 - stopped)

    if all(body.track.playback.still for body in bodies):
        slip = stage.feet(probes)[1]  # feet that never lift can only slide to their new places

    turns = np.zeros_like(blended.skeletons.joints)
    for side, vote in enumerate(votes):
        towards = _turns_to(side, bodies, blended, journey.course[: len(size)])
        for leg, share in zip(legs, (vote / sum(votes)).T, strict=True):
            turns[:, leg] += share[:, None, None] * towards[:, leg]
    turns -= (turns @ stage.up)[..., None] * stage.up
    source = stage.ground.sides[0]
    return FootTargets(np.maximum(height, source.floor - source.ground), slip, turns)


def _disturbance(gaits: list[Gait], shares: tuple[Floats, ...], stage: Stage, probes: Floats) -> Floats:
    """From 0 to 1: how far the plain blend upsets the feet. A clip blended with itself is left as it is."""
    slid, upsets = stage.feet(probes)[1], []
    for (_, near, slip), share in zip(gaits, shares, strict=True):
        upsets.append(abs(slid - slip) * stage.throughout(near * share / stage.height[:, None]))
    return smoothstep(np.max(upsets) / UPSET)


def _turns_to(side: int, bodies: tuple[Body, ...], blended: BlendedSkeletons, course: Floats) -> Floats:
    """From each bone's blended orientation to the one that it has when this side gives all the motion."""
    shape, motion = (
        blended.sweep.local(weight, blended.sweep.joints) for weight in (blended.shape, blended.motion)
    )
    tracks, parents = tuple(body.track for body in bodies), bodies[0].skeleton.parents
    weights = (side + shape - motion).clip(0, 1), np.full_like(motion, side)
    alone = blend_orientations(tracks, blended.taps, parents, *weights, course, blended.stage.up)
    return quat.to_vector(quat.shortest(quat.compose(alone, quat.inverse(blended.skeletons.orientations))))


def _speeds(slips: Floats, stage: Stage) -> Floats:
    """[T, L]: the slower of the steps into and out of each frame."""
    sizes = np.pad(abs(slips), [(1, 1), (0, 0)], "wrap" if stage.cyclic else "edge")
    return np.minimum(sizes[1:], sizes[:-1])[: len(stage.height)] * stage.fps / stage.height[:, None]


def _gait(side: int, body: Body, stage: Stage, journey: Journey, taps: Taps) -> Gait:
    """One input's feet, on the result's legs and heading: their heights, nearness to the ground and slips."""
    ground, clock, stride = stage.ground, journey.clocks[side], journey.strides[side, :, None]
    footing, (course, root) = ground.sides[side], body.track.route(clock)
    level = root[:, None] + np.exp(1j * course)[:, None] * stage.onward(taps.of(footing.level))
    heights = taps.of(footing.heights)
    steps = sole_steps(level, stage.onward(heights) / footing.height, ground.limb, ground.feet)
    slips = steps * np.exp(-1j * course[:-1, None]) - footing.belt * np.diff(clock)[:, None]
    low = lowest(heights, ground.limb, ground.feet)
    raised = side * (footing.ground + ground.raised - ground.sides[0].ground)
    return (
        (low + raised) * stride[: len(low)],
        nearness(low / footing.height),
        slips * stride[:-1] * np.exp(1j * journey.course[:-1, None]),
    )
