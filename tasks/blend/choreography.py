"""From cues to the shared skeleton of every frame, placed on the ground."""

from dataclasses import replace

import numpy as np

from tasks.blend.contacts import lowest, nearness, sole_steps
from tasks.blend.frame import Cast, Choreography
from tasks.blend.ground import Ground, probe_paths
from tasks.blend.planting import Gait, Stage, plant
from tasks.blend.root import Journey, travel
from tasks.blend.skeleton import blend_skeletons, mixed
from tasks.blend.sweep import make_sweep
from tasks.blend.track import frame_taps
from tasks.geometry.level import from_level
from tasks.geometry.sampling import Taps
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.schedule import ScheduleSettings
from tasks.model.timing import Cues


def _true_size(cast: Cast) -> float:
    """The target's own size against the source's. Files that do not both state a unit share one."""
    source, target = (sequence.meters_per_unit for sequence in cast.sequences)
    return (target / source if source and target else 1.0) / cast.bodies[1].cage.scale


def choreograph(
    cast: Cast, ground: Ground, cues: Cues, schedule: ScheduleSettings
) -> tuple[Choreography, Stage]:
    source, timeline = cast.bodies[0], cues.timeline
    shape, motion, tracks = timeline.shape_weight, timeline.motion_weight, tuple(b.track for b in cast.bodies)
    target_size = _true_size(cast) if schedule.true_size else 1.0
    growth = 1 + shape * (target_size - 1)
    sweep, notes = make_sweep(source, cast.sequences[0], schedule)
    whole = [(shape == side) & (motion == side) for side in (0, 1)]
    taps = tuple(
        frame_taps(playback, clock, _exact(inputs, clock, playback.period, cues.cyclic))
        for playback, clock, inputs in zip(cues.playbacks, cues.clocks, whole, strict=True)
    )
    journey = travel(cast.bodies, ground, cues, taps, growth)
    shapes, motions = sweep.local(shape, sweep.joints), sweep.local(motion, sweep.joints)
    count, up = len(shape), source.up
    skeletons = blend_skeletons(
        tracks, taps, source.skeleton.parents, shapes, motions, journey.course[:count], up
    )
    root = from_level(journey.level[:count], up) + journey.heights[:, None] * up
    skeletons = replace(skeletons, joints=growth[:, None, None] * skeletons.joints + root[:, None])
    plan = Choreography(skeletons, taps, shape, motion, target_size, sweep, journey.belt, notes=tuple(notes))

    turn = np.exp(1j * (journey.course[-1] - journey.course[0]))
    lap = complex(turn), complex(journey.level[-1] - turn * journey.level[0])
    height = growth * mixed([side.height for side in ground.sides], shape)
    giving = [side for side in (0, 1) if (motion != 1 - side).any()]
    flowing = all(cues.playbacks[side].flowing or cues.playbacks[side].still for side in giving)
    stage = Stage(ground, height, ~(whole[0] | whole[1]), flowing, cues.cyclic, lap, timeline.fps)
    if not (schedule.plant_feet and stage.free.any()):
        return plan, stage
    # Feet can be planted if the clips that give the motion have contacts, and there is motion at all.
    stepping = all(ground.sides[side].footwork.contacts.any() for side in giving) and count > 2
    tips = [source.chains()[foot][-1] for foot in ground.feet]
    gaits = [_gait(side, cast, ground, journey, taps[side], motions[:, tips]) for side in giving if stepping]
    return plant(cast, plan, stage, gaits), stage


def _exact(whole: Mask, clock: Floats, period: int, cyclic: bool) -> Ints:
    """Frames that show a loop just as it is: an input's own, as far as the seam on either side of the first."""
    frames = np.flatnonzero(whole)
    if not (len(frames) and period):
        return frames
    ends = frames[[0, -1]] if not cyclic else frames[:1]
    ends = ends[(ends == 0) | (ends == len(whole) - 1)]
    inside = np.isin(clock[frames] // period, clock[ends] // period) & (clock[frames] % period <= period - 1)
    return ends if cyclic else frames[inside]


def _gait(side: int, cast: Cast, ground: Ground, journey: Journey, taps: Taps, motion: Floats) -> Gait:
    footing, clock, count = ground.sides[side], journey.clocks[side], len(motion)
    again = np.arange(len(clock)) % count
    course, level, heights = probe_paths(
        cast.bodies[side], footing, Taps(taps.frames[again], taps.weights[again]), clock
    )
    steps = sole_steps(level, heights / footing.height, ground.limb, ground.feet)
    slips = steps * np.exp(-1j * course[:-1, None]) - footing.belt * np.diff(clock)[:, None]
    low, stride = lowest(heights[:count], ground.limb, ground.feet), journey.strides[side, :, None]
    raised = side * (footing.ground + ground.raised - ground.sides[0].ground)
    return Gait(
        motion if side else 1 - motion,
        (low + raised) * stride[:count],
        nearness(low / footing.height),
        slips * stride[:-1] * np.exp(1j * journey.course[:-1, None]),
    )
