"""Measure the finished frames, and gather what the report shows."""

import numpy as np

from tasks.blend.body import Body
from tasks.blend.contacts import TOUCHING, worst_drift
from tasks.blend.frame import BlendedSkeletons, Frame
from tasks.blend.stage import Stage
from tasks.geometry.parallel import side_by_side
from tasks.model.armature import Retargeted
from tasks.model.arrays import Floats, Ints
from tasks.model.motion import Footwork, Motion
from tasks.model.timing import Cues, TimeWarp


def review(
    frames: tuple[Frame, ...],
    faces: Ints,
    bodies: tuple[Body, ...],
    blended: BlendedSkeletons,
    warp: TimeWarp,
    cues: Cues,
    retargeted: Retargeted | None,
) -> Motion:
    """Where the target's own bones move it, the source's footwork and the result's come with the clip."""
    source, ground = bodies[0], blended.stage.ground
    footwork, added_sliding = (
        (retargeted.result, retargeted.result.sliding)
        if retargeted
        else _footwork(frames, faces, blended.stage)
    )
    # One stance has to slide into the other.
    stills = all(cues.playbacks[side].still for side in (0, 1) if (blended.motion != 1 - side).any())
    cages = [np.array([frame.cages[side] for frame in frames]) for side in (0, 1)]
    return Motion(
        warp=warp,
        cyclic=cues.cyclic,
        joints=np.array([frame.joints for frame in frames], np.float32),
        cages=(cages[0], cages[1]),
        up=source.up,
        ground=ground.sides[0].ground,
        target_placement=_target_placement(bodies, blended),
        feet=tuple(source.skeleton.limb_names[foot] for foot in (retargeted or ground).feet),
        planted=blended.planted,
        source=retargeted.source if retargeted else ground.sides[0].footwork,
        target=ground.sides[1].footwork,
        result=footwork,
        added_sliding=0.0 if stills else added_sliding,
        notes=cues.notes + blended.notes,
    )


def _footwork(frames: tuple[Frame, ...], faces: Ints, stage: Stage) -> tuple[Footwork, float]:
    """Also the sliding in those steps that begin or end on a blended frame."""
    used, ground = np.flatnonzero(np.bincount(faces.ravel())), stage.ground
    depth = ground.sides[0].ground - np.array(
        side_by_side(lambda f: (f.vertices @ stage.up)[used].min(), frames)
    )
    heights, slips = stage.feet(np.array([frame.vertices[ground.probes] for frame in frames], float))
    contacts = (heights < TOUCHING * stage.height[:, None]) & stage.flowing
    laps = 1 + stage.cyclic, 1  # two hold the contact that spans a loop's seam
    slips, onward = slips / stage.height[: len(slips), None], stage.onward(np.tile(contacts, laps))
    sliding, added = (
        100 * worst_drift(np.tile(counted, laps), onward)
        for counted in (slips, slips * ~stage.throughout(~stage.free)[:, None])
    )
    return Footwork(contacts, sliding, 100 * max(float((depth / stage.height).max()), 0.0)), added


def _target_placement(bodies: tuple[Body, ...], blended: BlendedSkeletons) -> Floats:
    """It starts where the source does, at the size that it has in the result."""
    (source, target), up, ground = (body.track for body in bodies), blended.stage.up, blended.stage.ground
    level, size = ground.sides[0].ground, blended.target_size
    shift, rise = source.root[0] - size * target.root[0], level + size * (ground.raised - level)
    return np.r_[np.c_[size * target.placement, shift + (rise - shift @ up) * up], [[0, 0, 0, 1]]]
