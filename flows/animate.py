"""Patent step 3, wired: from two rigged clips and their compatible mesh to the frames of the morph."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from prefect import unmapped

from flows.correspond import SIDES, Carried, Rigged
from flows.retarget import Retargets, has_own_rig, retarget
from tasks.blend.cage_transfer import CageTransfer
from tasks.blend.examples import pose_all_shapes, pose_one_shape
from tasks.blend.frame import Cast
from tasks.blend.retarget.task import skin_frames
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
from tasks.model.morph import Morph, Timeline
from tasks.model.motion import Motion
from tasks.model.rig import Pose
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.skinned import Examples
from tasks.model.surface import OwnMesh, SurfaceMap
from tasks.model.timing import Playback
from tasks.remesh.task import find_own_mesh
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
    surface: SurfaceMap
    morph: Morph
    motion: Motion
    own: OwnMesh | None  # if the result is to be the target's own mesh
    retargets: Retargets | None  # if the target's own bones move it
    # Given some frames and vertices: [2, frames, vertices, 3] at shape weights 0 and 1.
    reshape: Callable[[Ints, Ints], Pending[Floats]]
    examples: Callable[
        [Morph, int], Pending[Examples]
    ]  # for a skin of the delivered morph, with so many keys
    retarget: Callable[[], Retargets]  # the source's clips on the target's bones, or on the patent's

    @property
    def notes(self) -> tuple[str, ...]:
        if self.retargets is None:
            return ()
        driver = "bones" if self.retargets.casting.armatures[0].bound else "surface"
        return (f"The target's own bones move it, in place of its cage. They follow the source's {driver}.",)

    @cached_property
    def delivered(self) -> tuple[Morph, SurfaceMap]:
        if self.own is None:
            return self.morph, self.surface
        frames, faces = self.morph.sequence, self.own.alone.faces
        sequence = replace(frames, vertices=frames.vertices.take(self.own.rows, axis=1), faces=faces)
        return Morph(sequence, self.morph.timeline), self.own.alone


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
    own_mesh: bool = True,
) -> Animated:
    """Where the `dataset` names no rest frame, each limb finds its own.

    A result that has the target's shape throughout has its `own_mesh` too, unless that is false.
    """
    clips, rigs, poses = rigged.sequences, rigged.rigs, tuple(map(frames_of, carried))
    sequences, fixed = shared(clips), (dataset.source_rest is not None, dataset.target_rest is not None)
    usable = tuple(
        full_size_frames(clip)[: 0 if kept else None] for clip, kept in zip(clips, fixed, strict=True)
    )
    matched = match_limbs.submit(rigs, shared(poses), usable)
    ranges, batches = check_schedule(*clips, schedule), [*carried[0], *carried[1]]
    warp = result_of(pair_frames.submit(rigs, shared(poses), ranges, timewarp, wait_for=batches))
    cues, references = result_of(cue_frames.submit(warp, schedule)), result_of(matched)
    timeline, own = cues.timeline, None

    def targets_mesh() -> OwnMesh:
        return result_of(find_own_mesh.submit(surface, shared(clips[1]), clips[0].faces, rigged.proxies[1]))

    if own_mesh and (timeline.shape_weight == 1).all():
        own = targets_mesh()
        surface = own.within
    upright = [None if all(fixed) else anatomy.plans[0].upright for anatomy in rigged.anatomies]
    sides = gather(
        named(bind_side, f"bind-{name}").submit(
            side,
            clips[side].faces,
            rigs,
            shared(poses[side]),
            cues.playbacks[side],
            references,
            surface,
            upright[side],
        )
        for side, name in enumerate(SIDES)
    )
    bodies, surveyed = shared(sides), survey_ground.submit(sides, sequences, surface)

    def link() -> CageTransfer:
        return result_of(link_cages.submit(sides, sequences, surface, rigs))

    transfer = link() if (timeline.shape_weight != timeline.motion_weight).any() else None
    ground = result_of(surveyed)
    blended = result_of(pose_skeletons.submit(bodies, sequences, transfer, ground, cues, schedule))
    posing: tuple[Any, ...] = bodies, sequences, shared(transfer), shared(blended)

    def on_bones(played: range | None = None) -> Retargets:
        where, scale = (own or targets_mesh()).alone.on_source, blended.target_size * sides[1].cage.scale
        return retarget(rigged, poses[0], where, played, scale, dataset, schedule)

    def examples(delivered: Morph, keys: int) -> Pending[Examples]:
        cast = shared(Cast(sides, clips, transfer))
        if any((timeline.shape_weight == side).all() for side in (0, 1)):
            return pose_one_shape.submit(cast, blended, shared(delivered.sequence.vertices), own and own.rows)
        return pose_all_shapes.submit(cast, blended, ground, cues, schedule, keys)

    retargets = None
    if own and has_own_rig(rigged, 1) and (played := _as_recorded(timeline, clips[0])):
        retargets = on_bones(played)
        moves = shared(retargets.clips[0].clip), retargets.casting.placement
        posing = *moves, shared(clips[1]), shared(rigs[1]), shared(surface.on_target), *posing
    each: Any = named(skin_frames if retargets else blend_frames, by_frames("frame"))
    posed = each.map(runner.batches(len(timeline.shape_weight)), *map(unmapped, posing))
    frames, first = frames_of(posed), retargets and shared(retargets.clips[0])
    reviewed = review_frames.submit(
        shared(frames), surface, bodies, blended, warp, cues, first, wait_for=posed
    )
    sequence = _joined([frame.vertices for frame in frames], surface.faces, timeline.fps, clips[0])
    return Animated(
        poses,
        surface,
        Morph(sequence, timeline, blended.shown() if surface.layered else None),
        result_of(reviewed),
        own,
        retargets,
        lambda some, vertices: reshape_frames.submit(
            some, vertices, bodies, sequences, transfer or link(), ground, cues, schedule, blended
        ),
        examples,
        on_bones,
    )


def _as_recorded(timeline: Timeline, source: MeshSequence) -> range | None:
    """The source's frames, if the result has their motion alone and plays them one for one."""
    first, count = round(timeline.source_time[0]), len(timeline.source_time)
    # A loop's repeated last frame is stored as its first.
    in_order = np.allclose(timeline.source_time[:-1], first + np.arange(count - 1), atol=1e-4)
    fits = first + count <= len(source.vertices) and not timeline.motion_weight.any()
    return range(first, first + count) if in_order and fits else None


def _joined(shapes: list[Floats], faces: Ints, fps: float, source: MeshSequence) -> MeshSequence:
    vertices = np.empty((len(shapes), *shapes[0].shape), shapes[0].dtype)
    side_by_side(np.copyto, vertices, shapes)
    return MeshSequence(vertices, faces, fps, up_axis=source.up_axis, meters_per_unit=source.meters_per_unit)
