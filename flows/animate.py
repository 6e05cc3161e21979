"""Patent step 3, wired: from two rigged clips and their compatible mesh to the frames of the morph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from prefect import unmapped

from flows.correspond import SIDES, Carried, Rigged
from tasks.blend.cage_transfer import CageTransfer
from tasks.blend.task import (
    bind_side,
    blend_frames,
    link_cages,
    match_limbs,
    pose_skeletons,
    reshape_frames,
    review_frames,
    survey_ground,
)
from tasks.geometry.full_size import full_size_frames
from tasks.geometry.parallel import side_by_side
from tasks.load.settings import DatasetSettings
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.rig import Pose
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.model.timing import Playback
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.shared import shared
from tasks.runtime.submit import Pending, by_frames, frames_of, gather, named, result_of
from tasks.timewarp.ranges import used_frames
from tasks.timewarp.settings import TimewarpSettings
from tasks.timewarp.task import cue_frames, pair_frames
from tasks.timewarp.weights import check_length


@dataclass(frozen=True)
class Animated:
    poses: tuple[tuple[Pose, ...], ...]  # each rig in every frame of its own clip
    morph: Morph
    motion: Motion
    # Given some frames and vertices: [2, frames, vertices, 3] at shape weights 0 and 1.
    reshape: Callable[[Ints, Ints], Pending[Floats]]


def check_schedule(
    source: MeshSequence, target: MeshSequence, schedule: ScheduleSettings
) -> tuple[Playback, ...]:
    """The frames that the schedule uses. One that does not fit the inputs is refused."""
    check_length(schedule, schedule.fps or source.fps)
    return tuple(
        used_frames(clip, side, schedule) for clip, side in zip((source, target), SIDES, strict=True)
    )


def animate(
    rigged: Rigged,
    carried: Carried,
    surface: SurfaceMap,
    timewarp: TimewarpSettings,
    schedule: ScheduleSettings,
    dataset: DatasetSettings,
    runner: RunnerSettings,
) -> Animated:
    """Where the `dataset` names no rest frame, each limb finds its own."""
    clips, rigs, poses = rigged.sequences, rigged.rigs, tuple(map(frames_of, carried))
    sequences, fixed = shared(clips), (dataset.source_rest is not None, dataset.target_rest is not None)
    usable = tuple(
        full_size_frames(clip)[: 0 if kept else None] for clip, kept in zip(clips, fixed, strict=True)
    )
    matched = match_limbs.submit(rigs, shared(poses), usable)
    ranges, batches = check_schedule(*clips, schedule), [*carried[0], *carried[1]]
    warp = result_of(pair_frames.submit(rigs, shared(poses), ranges, timewarp, wait_for=batches))
    cues, references = result_of(cue_frames.submit(warp, schedule)), result_of(matched)
    timeline = cues.timeline
    sides = gather(
        named(bind_side, f"bind-{name}").submit(
            side, clips[side].faces, rigs, shared(poses[side]), cues.playbacks[side], references, surface
        )
        for side, name in enumerate(SIDES)
    )
    bodies, surveyed = shared(sides), survey_ground.submit(sides, sequences, surface)

    def link() -> CageTransfer:
        return result_of(link_cages.submit(sides, sequences, surface, rigs))

    transfer = link() if (timeline.shape_weight != timeline.motion_weight).any() else None
    ground = result_of(surveyed)
    blended = result_of(pose_skeletons.submit(bodies, sequences, transfer, ground, cues, schedule))
    posed = named(blend_frames, by_frames("frame")).map(
        runner.batches(len(timeline.shape_weight)),
        *map(unmapped, (bodies, sequences, shared(transfer), shared(blended))),
    )
    frames = frames_of(posed)
    reviewed = review_frames.submit(shared(frames), surface, bodies, blended, warp, cues, wait_for=posed)
    sequence = _joined([frame.vertices for frame in frames], surface.faces, timeline.fps, clips[0])
    return Animated(
        poses,
        Morph(sequence, timeline, blended.shown() if surface.layered else None),
        result_of(reviewed),
        lambda some, vertices: reshape_frames.submit(
            some, vertices, bodies, sequences, transfer or link(), ground, cues, schedule, blended
        ),
    )


def _joined(shapes: list[Floats], faces: Ints, fps: float, source: MeshSequence) -> MeshSequence:
    vertices = np.empty((len(shapes), *shapes[0].shape), shapes[0].dtype)
    side_by_side(np.copyto, vertices, shapes)
    return MeshSequence(vertices, faces, fps, up_axis=source.up_axis, meters_per_unit=source.meters_per_unit)
