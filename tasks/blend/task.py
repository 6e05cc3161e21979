"""The blend step's tasks. Pairs hold the source's, then the target's."""

from dataclasses import replace

import numpy as np

from tasks.blend.blended_skeletons import blend_skeletons
from tasks.blend.body import Body, make_body
from tasks.blend.cage_transfer import CageTransfer, link
from tasks.blend.frame import BlendedSkeletons, Cast, Frame, only_vertices, pose_frame
from tasks.blend.ground import Ground, find_ground
from tasks.blend.references import limb_references
from tasks.blend.review import review
from tasks.model.armature import Retargeted
from tasks.model.arrays import Floats, Ints
from tasks.model.motion import Motion
from tasks.model.rig import Pose, Rig
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.model.timing import Cues, Playback, TimeWarp
from tasks.runtime.task import step_task

Bodies = tuple[Body, ...]
Sequences = tuple[MeshSequence, ...]


@step_task("blend")
def match_limbs(rigs: tuple[Rig, ...], poses: tuple[tuple[Pose, ...], ...], usable: tuple[Ints, ...]) -> Ints:
    return limb_references(rigs, poses, usable)


@step_task("blend")
def bind_side(
    side: int,
    faces: Ints,
    rigs: tuple[Rig, ...],
    poses: tuple[Pose, ...],
    playback: Playback,
    references: Ints,
    surface: SurfaceMap,
    upright: bool | None,
) -> Body:
    return make_body(faces, surface, side, rigs[side], rigs[0], poses, playback, references[side], upright)


@step_task("blend")
def survey_ground(bodies: Bodies, sequences: Sequences, surface: SurfaceMap) -> Ground:
    return find_ground(bodies, sequences, surface.faces)


@step_task("blend")
def link_cages(
    bodies: Bodies, sequences: Sequences, surface: SurfaceMap, rigs: tuple[Rig, ...]
) -> CageTransfer:
    return link(bodies, sequences, surface.faces, tuple(rig.cage_faces for rig in rigs))


@step_task("blend")
def pose_skeletons(
    bodies: Bodies,
    sequences: Sequences,
    transfer: CageTransfer | None,
    ground: Ground,
    cues: Cues,
    schedule: ScheduleSettings,
) -> BlendedSkeletons:
    return blend_skeletons(Cast(bodies, sequences, transfer), ground, cues, schedule)


@step_task("blend")
def blend_frames(
    frames: range,
    bodies: Bodies,
    sequences: Sequences,
    transfer: CageTransfer | None,
    blended: BlendedSkeletons,
) -> tuple[Frame, ...]:
    return tuple(pose_frame(index, Cast(bodies, sequences, transfer), blended) for index in frames)


@step_task("blend")
def review_frames(
    frames: tuple[Frame, ...],
    surface: SurfaceMap,
    bodies: Bodies,
    blended: BlendedSkeletons,
    warp: TimeWarp,
    cues: Cues,
    retargeted: Retargeted | None,
) -> Motion:
    return review(frames, surface.faces, bodies, blended, warp, cues, retargeted)


@step_task("blend")
def reshape_frames(
    frames: Ints,
    vertices: Ints,
    bodies: Bodies,
    sequences: Sequences,
    transfer: CageTransfer | None,
    ground: Ground,
    cues: Cues,
    schedule: ScheduleSettings,
    blended: BlendedSkeletons,
) -> Floats:
    """[2, frames, vertices, 3]: the result as it would be at shape weights 0 and 1, in the same places."""
    cast, up, shapes = Cast(bodies, sequences, transfer), bodies[0].up, []
    for weight in (0.0, 1.0):
        timeline = replace(cues.timeline, shape_weight=np.full(len(blended.shape), weight))
        other = blend_skeletons(cast, ground, replace(cues, timeline=timeline), schedule)
        few, other = only_vertices(cast, other, np.asarray(vertices))
        shift = (blended.skeletons.joints - other.skeletons.joints)[:, 0]
        shift -= np.outer(shift @ up, up)
        shapes.append([pose_frame(index, few, other).vertices + shift[index] for index in frames])
    return np.array(shapes, np.float32)
