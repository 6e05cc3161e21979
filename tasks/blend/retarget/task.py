"""Retargeting's tasks, which count under `blend`. Pairs hold the source's, then the target's."""

import numpy as np

from tasks.blend.body import Body
from tasks.blend.cage_transfer import CageTransfer
from tasks.blend.frame import BlendedSkeletons, Cast, Frame, only_vertices, pose_frame
from tasks.blend.retarget.casting import Casting, cast
from tasks.blend.retarget.performance import Performance, Probes, find_probes, of_bones, of_poses
from tasks.blend.retarget.pose import retarget
from tasks.geometry.mesh import interpolated
from tasks.geometry.skinning import skinned
from tasks.model.armature import Armature, BoneClip, Retargeted
from tasks.model.arrays import Floats
from tasks.model.character import Character
from tasks.model.rig import Pose, Rig
from tasks.model.surface import SurfacePoints
from tasks.runtime.task import step_task

# The source's clip: of the artist's bones, or else the common skeleton in each frame and at rest.
Played = BoneClip | tuple[tuple[Pose, ...], Pose]


def _performance(played: Played, source: Character, armature: Armature, probes: Probes) -> Performance:
    if isinstance(played, BoneClip):
        return of_bones(played, armature, probes)
    return of_poses(*played, source, armature, probes)


@step_task("blend")
def cast_bones(
    armatures: tuple[Armature, Armature],
    sequences: tuple[Character, ...],
    rigs: tuple[Rig, ...],
    on_source: SurfacePoints,
    played: Played,
    scale: float,
) -> Casting:
    probes = find_probes(armatures[0], rigs[0].embedding.up)
    clip = _performance(played, sequences[0], armatures[0], probes)
    return cast(armatures, sequences, rigs, on_source, clip, probes, scale)


@step_task("blend")
def retarget_clip(
    played: Played, frames: range | None, casting: Casting, source: Character, plant_feet: bool
) -> Retargeted:
    """Only these `frames` of it, if any are named."""
    clip = _performance(played, source, casting.armatures[0], casting.probes[0])
    return retarget(casting, clip if frames is None else clip.part(frames), plant_feet)


@step_task("blend")
def skin_frames(
    frames: range,
    clip: BoneClip,
    placement: Floats,
    target: Character,
    rig: Rig,
    on_target: SurfacePoints,
    bodies: tuple[Body, ...],
    sequences: tuple[Character, ...],
    transfer: CageTransfer | None,
    blended: BlendedSkeletons,
) -> tuple[Frame, ...]:
    """The compatible mesh as the target's own skin moves it. The cages are for display, and go along."""
    assert target.skin
    few = only_vertices(Cast(bodies, sequences, transfer), blended, np.arange(1))
    shapes = skinned(target.skin.bind_pose, target.skin.weights, placement @ clip.moves[frames])
    result = []
    for index, points in zip(frames, shapes, strict=True):
        joints = rig.fit.joint_weights @ (rig.fit.carrier @ points[rig.fit.sources])
        shift = (joints[0] - blended.skeletons.joints[index, 0]).astype(np.float32)
        cages = tuple(cage + shift for cage in pose_frame(index, *few).cages)
        result.append(Frame(interpolated(points, target.faces, on_target).astype(np.float32), cages, joints))
    return tuple(result)
