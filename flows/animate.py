"""Patent step 3, wired: from two rigged clips and their compatible mesh to the frames of the morph."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from flows.correspond import SIDES, Rigged
from tasks.blend.cage_transfer import CageTransfer
from tasks.blend.task import (
    bind_side,
    blend_frame,
    link_cages,
    match_limbs,
    pose_skeletons,
    reshape_frames,
    review_frames,
    survey_ground,
)
from tasks.geometry.full_size import full_size_frames
from tasks.load.settings import DatasetSettings
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.rig import Pose
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.model.timing import Playback
from tasks.runtime.futures import when_done
from tasks.runtime.threads import side_by_side
from tasks.timewarp.ranges import used_frames
from tasks.timewarp.settings import TimewarpSettings
from tasks.timewarp.task import cue_frames, pair_frames
from tasks.timewarp.weights import check_length


@dataclass(frozen=True)
class Animated:
    morph: Future[Morph]
    motion: Future[Motion]
    # Given some frames and vertices, or their futures: [2, frames, vertices, 3] at shape weights 0 and 1.
    reshape: Callable[[Ints | Future[Ints], Ints | Future[Ints]], Future[Floats]]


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
    poses: tuple[Future[tuple[Pose, ...]], ...],
    surface: Future[SurfaceMap],
    timewarp: TimewarpSettings,
    schedule: ScheduleSettings,
    dataset: DatasetSettings | None = None,
) -> Animated:
    """Waits for the time warp, which sets the number of frames, but not for the frames.

    Where the `dataset` names no rest frame, each limb finds its own. Without it, the rigs' are kept.
    """
    sequences, rigs = rigged.sequences, rigged.rigs
    warp = pair_frames.named("curve").submit(rigs, poses, check_schedule(*sequences, schedule), timewarp)
    cues = cue_frames.named("timeline").submit(warp, schedule)
    timeline, playbacks = cues.result().timeline, cues.result().playbacks
    named = (dataset.source_rest is not None, dataset.target_rest is not None) if dataset else (True, True)
    usable = tuple(
        full_size_frames(clip)[: 0 if kept else None] for clip, kept in zip(sequences, named, strict=True)
    )
    references = match_limbs.named("references").submit(rigs, poses, usable)
    bodies = tuple(
        bind_side.named(f"bind-{name}").submit(
            side, sequences[side].faces, rigs, poses[side], playbacks[side], references, surface
        )
        for side, name in enumerate(SIDES)
    )
    ground = survey_ground.named("ground").submit(bodies, sequences, surface)

    def link() -> Future[CageTransfer]:
        return link_cages.named("link-cages").submit(bodies, sequences, surface, rigs)

    transfer = link() if (timeline.shape_weight != timeline.motion_weight).any() else None
    blended = pose_skeletons.named("skeletons").submit(bodies, sequences, transfer, ground, cues, schedule)
    frames = blend_frame.named("frame").map(
        range(len(timeline.shape_weight)), bodies, sequences, transfer, blended
    )

    def assemble() -> Morph:
        shapes = [frame.vertices for frame in frames.result()]
        vertices = np.empty((len(shapes), *shapes[0].shape), shapes[0].dtype)
        side_by_side(np.copyto, vertices, shapes)
        source = sequences[0]
        sequence = MeshSequence(
            vertices,
            surface.result().faces,
            timeline.fps,
            up_axis=source.up_axis,
            meters_per_unit=source.meters_per_unit,
        )
        return Morph(sequence, timeline)

    return Animated(
        when_done([frames], assemble),
        review_frames.named("review").submit(frames, surface, bodies, blended, warp, cues),
        lambda some, vertices: reshape_frames.named("reshape").submit(
            some, vertices, bodies, sequences, transfer or link(), ground, cues, schedule, blended
        ),
    )
