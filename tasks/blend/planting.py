"""Keep planted feet planted, and the body above the ground. Both are judged on the blended surface itself."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.contacts import lowest, nearness, sole_steps
from tasks.blend.corrections import least_corrections
from tasks.blend.frame import Cast, Choreography, only_vertices, pose_frame
from tasks.blend.ground import Ground
from tasks.blend.reach import reach
from tasks.blend.skeleton import Skeletons
from tasks.geometry.level import from_level, to_level
from tasks.geometry.sampling import smoothed, smoothstep
from tasks.model.arrays import Floats, Ints, Mask

PASSES = 2
MAJORITY = 0.3  # the range of votes, round one half, over which a foot passes from lifted to planted
FOOT_HEIGHT = 0.08  # of the body: bones that stay under this while they bear weight are the foot
SETTLING = 0.04  # seconds over which a lift is eased


@dataclass(frozen=True, eq=False)
class Gait:
    """What one input's feet do at the output's times, scaled to the output's legs."""

    share: Floats  # [T, L] its motion weight at each foot
    heights: Floats  # [T, L] above the source's ground
    near: Floats  # [T, L] 1 in contact, 0 in the air
    slips: Floats  # [T or T - 1, L] against its ground, in the output's heading, complex


def round_trip(values: Floats, cyclic: bool) -> Floats:
    """In a loop, the frames followed by the first again."""
    return np.concatenate([values, values[:1]]) if cyclic else values


@dataclass(frozen=True, eq=False)
class Stage:
    ground: Ground
    height: Floats  # [T] of the body
    free: Mask  # [T] frames that are not exactly an input
    flowing: bool  # the frames are no set of unrelated poses
    cyclic: bool
    lap: tuple[complex, complex]  # a loop's next lap is at level positions lap[0] * z + lap[1]
    fps: float

    def steps(self, probes: Floats, up: Floats) -> tuple[Floats, Floats]:
        """From the probes [T, S, 3]: each foot's height above the ground, and its level steps."""
        limb, feet = self.ground.limb, self.ground.feet
        heights, level = probes @ up - self.ground.sides[0].ground, to_level(probes, up)
        if self.cyclic:
            level = np.r_[level, self.lap[0] * level[:1] + self.lap[1]]
        shares = round_trip(heights / self.height[:, None], self.cyclic)
        return lowest(heights, limb, feet), sole_steps(level, shares, limb, feet)


def plant(cast: Cast, plan: Choreography, stage: Stage, gaits: list[Gait]) -> Choreography:
    """Without `gaits` the body is only kept above the ground."""
    cast, probing = only_vertices(cast, plan, stage.ground.probes)
    up, chains = cast.bodies[0].up, cast.bodies[0].chains()

    def probe(skeletons: Skeletons) -> Floats:
        posed = replace(probing, skeletons=skeletons)
        return np.array([pose_frame(index, cast, posed).vertices for index in range(len(plan.shape))], float)

    skeletons = plan.skeletons
    probes = probe(skeletons)
    if gaits:
        heights, slips = _wishes(gaits, stage)
        legs = [chains[foot] for foot in stage.ground.feet]
        ankles = [_ankle(skeletons, leg, low, stage, up) for leg, low in zip(legs, heights.T, strict=True)]
        shifts = np.zeros((*heights.shape, 3))
        for _ in range(PASSES):
            root, own = _shifts(probes, shifts, heights, slips + plan.belt[:, None], stage, up)
            shifts = root[:, None] + own
            skeletons = Skeletons(plan.skeletons.joints + root[:, None], plan.skeletons.orientations.copy())
            for leg, ankle, shift in zip(legs, ankles, own.swapaxes(0, 1), strict=True):
                reach(skeletons, leg, ankle, shift)
            probes = probe(skeletons)

        # Whatever limb still dips is lifted alone, so that a tail does not carry the feet off the ground.
        depths = stage.ground.sides[0].floor - lowest(probes @ up, stage.ground.limb, np.arange(len(chains)))
        known = dict(zip(stage.ground.feet.tolist(), ankles, strict=True))
        dipping = [limb for limb, chain in enumerate(chains) if len(chain) > 1 and depths[:, limb].max() > 0]
        for limb in dipping:
            lift = np.outer(_eased(depths[:, limb], stage), up)
            reach(skeletons, chains[limb], known.get(limb, len(chains[limb]) - 1), lift)
        probes = probe(skeletons) if dipping else probes

    depth = stage.ground.sides[0].floor - (probes @ up).min(axis=1)
    lift = _eased(depth, stage) if stage.flowing else depth.clip(0) * stage.free
    skeletons = replace(skeletons, joints=skeletons.joints + lift[:, None, None] * up)
    return replace(plan, skeletons=skeletons, planted=bool(gaits))


def _eased(depth: Floats, stage: Stage) -> Floats:
    depth = depth.clip(0) * stage.free
    return np.maximum(depth, smoothed(depth, SETTLING * stage.fps, stage.cyclic)) * stage.free


def _wishes(gaits: list[Gait], stage: Stage) -> tuple[Floats, Floats]:
    """Each foot's height and slip. It is planted when the clip with the most say has it planted."""
    votes = [gait.share * gait.near + 1e-9 * gait.share for gait in gaits]
    standing = sum(vote * gait.heights for vote, gait in zip(votes, gaits, strict=True)) / sum(votes)
    blended = sum(gait.share * gait.heights for gait in gaits)
    heights = blended + smoothstep((sum(votes) - 0.5) / MAJORITY + 0.5) * (standing - blended)
    floor = stage.ground.sides[0].floor - stage.ground.sides[0].ground
    votes = [_throughout(vote, stage.cyclic) for vote in votes]
    return np.maximum(heights, floor), sum(v * gait.slips for v, gait in zip(votes, gaits, strict=True))


def _throughout(values: Floats, cyclic: bool) -> Floats:
    values = round_trip(values, cyclic)
    return np.minimum(values[1:], values[:-1])


def _shifts(
    probes: Floats, shifts: Floats, heights: Floats, steps: Floats, stage: Stage, up: Floats
) -> tuple[Floats, Floats]:
    """The root's and the legs' shifts that give these heights and steps, from probes taken with `shifts`."""
    actual, taken = stage.steps(probes, up)
    rise = heights - actual + shifts @ up
    firmness = nearness(np.minimum(heights, actual - shifts @ up) / stage.height[:, None])
    timing = stage.free, stage.cyclic, stage.fps
    root_rise, own_rise = least_corrections(rise[..., None], firmness**2, False, *timing)

    slide = steps - taken + np.diff(round_trip(to_level(shifts, up), stage.cyclic), axis=0)
    firmness = _throughout(nearness(heights / stage.height[:, None]), stage.cyclic)
    root, own = least_corrections(from_level(slide, up), firmness**2, True, *timing)
    return root + root_rise * up, own + own_rise * up


def _ankle(skeletons: Skeletons, leg: Ints, heights: Floats, stage: Stage, up: Floats) -> int:
    """The place in the leg where the foot begins."""
    joints = skeletons.joints[:, leg] @ up
    bearing = nearness(heights / stage.height) + 1e-9
    above = bearing @ ((joints - joints[:, -1:]) / stage.height[:, None]) / bearing.sum()
    return int(np.clip(np.argmax(above < FOOT_HEIGHT), min(2, len(leg) - 1), max(len(leg) - 2, 1)))
