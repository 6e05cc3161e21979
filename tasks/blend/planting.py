"""Keep planted feet planted, and the body above the ground. Both are judged on the blended surface itself."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tasks.blend.contacts import lowest, nearness
from tasks.blend.corrections import Corrector
from tasks.blend.foot_targets import FootTargets
from tasks.blend.inverse_kinematics import reach, turn_foot
from tasks.blend.skeleton import Skeletons
from tasks.blend.stage import Stage
from tasks.geometry.level import from_level
from tasks.model.arrays import Floats, Ints, Mask

PASSES = 2  # a sole follows its ankle only nearly, and a second pass takes up the rest
FOOT_HEIGHT = 0.08  # of the body: bones that stay under this while they bear weight are the foot


Probe = Callable[[Skeletons], Floats]  # [T, S, 3] the ground's probes on these skeletons


def plant(
    blended: Skeletons, chains: list[Ints], stage: Stage, probe: Probe, wanted: FootTargets
) -> tuple[Skeletons, Stage]:
    """What all feet need goes into the root's speed or, in place, the ground's. The rest bends the legs."""
    up, feet, corrector = stage.up, stage.ground.feet, Corrector(stage.free, stage.cyclic, stage.fps)
    heights, slips = wanted.heights, wanted.slips
    shares = heights / stage.height[:, None]
    ankles = {
        foot: _ankle(blended.joints[:, chains[foot]] @ up / stage.height[:, None], nearness(low))
        for foot, low in zip(feet.tolist(), shares.T, strict=True)
    }
    blended = blended.copy()
    for (foot, ankle), low in zip(ankles.items(), shares.T, strict=True):
        bones, bearing = chains[foot][ankle:], nearness(low)[:, None, None]
        turn_foot(
            blended,
            bones,
            stage.eased(stage.eased(wanted.turns[:, bones] * bearing)) * stage.free[:, None, None],
        )
    skeletons, moved, risen, stepped = blended, stage, np.zeros_like(heights), np.zeros_like(slips)
    for _ in range(PASSES):
        actual, slid = moved.feet(probe(skeletons))
        actual, slid = actual - risen, slid - stepped
        touching = nearness(np.minimum(shares, actual / stage.height[:, None]))
        rise, leg_rises = corrector.heights(heights - actual, touching)
        hurry, leg_shifts = corrector.steps(slips - slid, stage.throughout(nearness(shares)))
        risen, stepped = rise[:, None] + leg_rises, hurry[:, None] + np.diff(stage.onward(leg_shifts), axis=0)

        ahead = np.r_[0, (hurry * (1 - stage.in_place)).cumsum()]
        lap = stage.lap and (stage.lap[0], stage.lap[1] + complex(ahead[-1]))
        moved = replace(stage, belt=stage.belt - hurry * stage.in_place, lap=lap)
        root = from_level(ahead[: len(rise)], up) + np.outer(rise, up)
        skeletons = Skeletons(blended.joints + root[:, None], blended.orientations.copy())
        shifts = from_level(leg_shifts, up) + leg_rises[..., None] * up
        for column, (foot, ankle) in enumerate(ankles.items()):
            reach(skeletons, chains[foot], ankle, shifts[:, column])

    # Whatever limb still dips is lifted alone, so that a tail does not carry the feet off the ground.
    lows = lowest(probe(skeletons) @ up, stage.ground.limb, np.arange(len(chains)))
    for limb, chain in enumerate(chains):
        lift = _lift(lows[:, limb], stage.free, stage)
        if len(chain) > 1 and lift.any():
            reach(skeletons, chain, ankles.get(limb, len(chain) - 1), np.outer(lift, up))
    return skeletons, moved


def above_ground(skeletons: Skeletons, stage: Stage, probe: Probe) -> Skeletons:
    """Lifts the whole body wherever it would sink under the source's lowest point."""
    lift = _lift((probe(skeletons) @ stage.up).min(axis=1), stage.movable, stage)
    return replace(skeletons, joints=skeletons.joints + lift[:, None, None] * stage.up)


def _lift(lows: Floats, allowed: Mask, stage: Stage) -> Floats:
    depth = (stage.ground.sides[0].floor - lows).clip(0) * allowed
    return np.maximum(depth, stage.eased(depth)) * allowed


def _ankle(heights: Floats, bearing: Floats) -> int:
    """The place in a leg, whose joints have these heights [T, k], where the foot begins."""
    above, count = np.average(heights - heights[:, -1:], axis=0, weights=bearing + 1e-9), heights.shape[1]
    return int(np.clip(np.argmax(above < FOOT_HEIGHT), min(2, count - 1), max(count - 2, 1)))
