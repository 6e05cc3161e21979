"""From cues to the shared skeleton of every frame, placed on the ground."""

from dataclasses import replace

import numpy as np

from tasks.blend.foot_targets import foot_targets
from tasks.blend.frame import BlendedSkeletons, Cast, only_vertices, pose_frames
from tasks.blend.ground import Ground
from tasks.blend.planting import above_ground, plant
from tasks.blend.root import travel
from tasks.blend.skeleton import Skeletons, blend_joints, blend_orientations, mixed
from tasks.blend.stage import Stage
from tasks.blend.stance import in_one_pose
from tasks.blend.sweep import make_sweep
from tasks.blend.track import frame_taps
from tasks.geometry.level import from_level
from tasks.geometry.parallel import side_by_side
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.schedule import ScheduleSettings
from tasks.model.timing import Cues

PROBED_TOGETHER = 32  # frames


def blend_skeletons(cast: Cast, ground: Ground, cues: Cues, schedule: ScheduleSettings) -> BlendedSkeletons:
    cast = replace(cast, bodies=(cast.bodies[0], in_one_pose(*cast.bodies)))
    source, tracks = cast.bodies[0], tuple(body.track for body in cast.bodies)
    shape, motion, up = cues.timeline.shape_weight, cues.timeline.motion_weight, source.up
    count, whole = len(shape), [(shape == side) & (motion == side) for side in (0, 1)]
    target_size = _true_size(cast) if schedule.true_size else 1.0
    growth = 1 + shape * (target_size - 1)
    sweep, notes = make_sweep(source, cast.sequences[0], schedule)
    shapes, motions = sweep.local(shape, sweep.joints), sweep.local(motion, sweep.joints)
    taps = tuple(
        frame_taps(playback, clock, _exact(inputs, clock, playback.period, cues.cyclic))
        for playback, clock, inputs in zip(cues.playbacks, cues.clocks, whole, strict=True)
    )

    journey = travel(cast.bodies, ground, cues, taps, growth)
    blend = tracks, taps, source.skeleton.parents, shapes, motions
    orientations = blend_orientations(*blend, journey.course[:count], up)
    root = from_level(journey.level[:count], up) + np.outer(journey.heights, up)
    skeletons = Skeletons(
        growth[:, None, None] * blend_joints(*blend, orientations) + root[:, None], orientations
    )
    giving = [side for side in (0, 1) if (motion != 1 - side).any()]
    stage = Stage(
        ground=ground,
        up=up,
        height=growth * mixed([side.height for side in ground.sides], shape),
        free=~(whole[0] | whole[1]),
        movable=~whole[0],
        flowing=all(cues.playbacks[side].flowing or cues.playbacks[side].still for side in giving),
        fps=cues.timeline.fps,
        belt=journey.belt,
        in_place=journey.in_place,
        lap=journey.lap if cues.cyclic else None,
    )
    blended = BlendedSkeletons(
        skeletons, taps, shape, motion, growth, target_size, sweep, stage, False, tuple(notes)
    )
    if not (schedule.plant_feet and stage.movable.any()):
        return blended

    few, probing = only_vertices(cast, blended, ground.probes)

    def probe(posed: Skeletons) -> Floats:
        batches = np.array_split(np.arange(count), count // PROBED_TOGETHER + 1)
        moved = replace(probing, skeletons=posed)
        return np.concatenate(side_by_side(lambda batch: pose_frames(batch, few, moved)[0], batches))

    stepping = [ground.sides[side].footwork.contacts.any() for side in giving]
    planted = count > 2 and bool(stage.free.any()) and all(stepping)
    if any(stepping) and not all(stepping):
        blended = replace(
            blended, notes=(*notes, "Only one clip has foot contacts, so no feet were planted.")
        )
    if planted:
        wanted = foot_targets(cast.bodies, blended, journey, probe(skeletons))
        skeletons, stage = plant(skeletons, source.chains(), stage, probe, wanted)
    return replace(blended, skeletons=above_ground(skeletons, stage, probe), stage=stage, planted=planted)


def _true_size(cast: Cast) -> float:
    """The target's own size against the source's. Files that do not both state a unit share one."""
    source, target = (sequence.meters_per_unit for sequence in cast.sequences)
    return (target / source if source and target else 1.0) / cast.bodies[1].cage.scale


def _exact(whole: Mask, clock: Floats, period: int, cyclic: bool) -> Ints:
    """Of the frames that are wholly a loop's, those that no seam parts from the first frame or the last."""
    frames = np.flatnonzero(whole)
    if cyclic or not period:
        return frames[:1]
    laps = clock[np.intersect1d(frames, [0, len(whole) - 1])] // period
    return frames[np.isin(clock[frames] // period, laps) & (clock[frames] % period <= period - 1)]
