"""The timewarp step's tasks."""

import numpy as np

from tasks.model.rig import Pose, Rig
from tasks.model.schedule import ScheduleSettings
from tasks.model.timing import Cues, Playback, TimeWarp
from tasks.runtime.task import step_task
from tasks.timewarp.cues import make_cues
from tasks.timewarp.loops import find_playback
from tasks.timewarp.postures import comparable, joint_shares
from tasks.timewarp.settings import TimewarpSettings
from tasks.timewarp.warp import find_warp

LOOP_PROBES = 150


@step_task("timewarp")
def pair_frames(
    rigs: tuple[Rig, ...],
    poses: tuple[tuple[Pose, ...], ...],
    ranges: tuple[Playback, ...],
    settings: TimewarpSettings,
) -> TimeWarp:
    joints, playbacks = [], []
    overrides = settings.source_loops, settings.target_loops
    for rig, clip, span, loops in zip(rigs, poses, ranges, overrides, strict=True):
        used = clip[span.first : span.first + span.count]
        probes = np.array([pose.cage[:: len(pose.cage) // LOOP_PROBES + 1] for pose in used])
        playbacks.append(find_playback(probes, rig.embedding.up, span, loops))
        joints.append(np.array([pose.joints for pose in used]))
    shares = joint_shares(rigs[0].embedding.skeleton, settings.joint_weights)
    source, target = comparable(tuple(joints), rigs, tuple(playbacks), shares)
    return find_warp(source, target, settings)


@step_task("timewarp")
def cue_frames(warp: TimeWarp, schedule: ScheduleSettings) -> Cues:
    return make_cues(warp, schedule)
