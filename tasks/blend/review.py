"""Measure the finished frames, and gather what the report shows."""

import numpy as np

from tasks.blend.body import Body
from tasks.blend.contacts import TOUCHING, worst_drift
from tasks.blend.frame import Choreography, Frame
from tasks.blend.planting import Stage, round_trip
from tasks.model.arrays import Floats, Ints
from tasks.model.motion import Footwork, Motion
from tasks.model.timing import Cues, TimeWarp


def review(
    frames: tuple[Frame, ...],
    faces: Ints,
    bodies: tuple[Body, ...],
    plan: Choreography,
    stage: Stage,
    warp: TimeWarp,
    cues: Cues,
) -> Motion:
    source, ground = bodies[0], stage.ground
    cages = [np.array([frame.cages[side] for frame in frames]) for side in (0, 1)]
    return Motion(
        warp=warp,
        cyclic=cues.cyclic,
        joints=plan.skeletons.joints.astype(np.float32),
        cages=(cages[0], cages[1]),
        up=source.up,
        ground=ground.sides[0].ground,
        target_placement=_target_placement(bodies, plan, stage),
        feet=tuple(source.limb_names()[foot] for foot in ground.feet),
        planted=plan.planted,
        source=ground.sides[0].footwork,
        target=ground.sides[1].footwork,
        result=_footwork(frames, faces, plan, stage, source.up),
        notes=cues.notes + plan.notes,
    )


def _footwork(
    frames: tuple[Frame, ...], faces: Ints, plan: Choreography, stage: Stage, up: Floats
) -> Footwork:
    used, ground = np.flatnonzero(np.bincount(faces.ravel())), stage.ground
    depth = ground.sides[0].ground - np.array([(frame.vertices @ up)[used].min() for frame in frames])
    heights, steps = stage.steps(np.array([frame.vertices[ground.probes] for frame in frames], float), up)
    contacts = (heights < TOUCHING * stage.height[:, None]) & stage.flowing
    slips, laps = (steps - plan.belt[:, None]) / stage.height[: len(steps), None], 1 + stage.cyclic
    sliding = worst_drift(np.tile(slips, (laps, 1)), round_trip(np.tile(contacts, (laps, 1)), stage.cyclic))
    return Footwork(contacts, 100 * sliding, 100 * max(float((depth / stage.height).max()), 0.0))


def _target_placement(bodies: tuple[Body, ...], plan: Choreography, stage: Stage) -> Floats:
    """It starts where the source does, at the size that it has in the result."""
    (source, target), up = (body.track for body in bodies), bodies[0].up
    level, growth = stage.ground.sides[0].ground, plan.target_size
    shift = source.root[0] - growth * target.root[0]
    rise = level + growth * (stage.ground.raised - level)
    placement = np.eye(4)
    placement[:3] = np.c_[growth * target.placement, shift + (rise - shift @ up) * up]
    return placement
