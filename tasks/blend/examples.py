"""Poses of the result at fixed shape weights, from which a skin and its shape keys are fitted."""

from dataclasses import replace

import numpy as np

from tasks.blend.blended_skeletons import blend_skeletons
from tasks.blend.frame import BlendedSkeletons, Cast, pose_frames
from tasks.blend.ground import Ground
from tasks.blend.handover import SPENT, detour_shares, hidden_away
from tasks.blend.skeleton import Skeletons, blend_joints, blend_orientations
from tasks.blend.stance import in_one_pose
from tasks.geometry import quaternions as quat
from tasks.geometry.parallel import side_by_side
from tasks.geometry.sampling import Taps
from tasks.geometry.skinning import rigid_moves
from tasks.model.arrays import Floats, Ints
from tasks.model.schedule import ScheduleSettings
from tasks.model.skinned import Examples, key_shares
from tasks.model.timing import Cues
from tasks.runtime.task import step_task

POSES_PER_KEY = 14
POSES_OF_ONE_SHAPE = 100


@step_task("blend")
def pose_one_shape(cast: Cast, blended: BlendedSkeletons, frames: Floats, rows: Ints | None) -> Examples:
    """For `frames` that have one input's shape throughout. They hold these `rows` of the compatible mesh."""
    side = round(blended.shape[0])
    body, size = cast.bodies[side], blended.growth[0]
    joints = size * body.rest_joints @ body.track.placement.T
    played = _moves(Skeletons(joints, body.track.rest_orientations), blended.skeletons)
    some, rest = _spread(np.arange(len(frames)), POSES_OF_ONE_SHAPE), body.rest_points(cast.sequences[side])
    points, rest = frames[some][None], size * (rest if rows is None else rest[rows])
    return Examples(np.array([float(side)]), joints[None], points, points, played[some][None], played, rest)


@step_task("blend")
def pose_all_shapes(
    cast: Cast, blended: BlendedSkeletons, ground: Ground, cues: Cues, schedule: ScheduleSettings, keys: int
) -> Examples:
    """Each key is posed at the times when the result is near it, and so is truest where it is seen."""
    levels, count = np.linspace(0, 1, keys), len(blended.shape)
    rests = _at_rest(cast, blended, levels)

    def pose(key: int) -> tuple[Floats, Floats, Floats]:
        shape = np.full(count, levels[key])
        timeline = replace(
            cues.timeline, shape_weight=shape, motion_weight=blended.motion if cast.transfer else shape
        )
        fixed = blend_skeletons(
            cast, ground, replace(cues, timeline=timeline), replace(schedule, plant_feet=False)
        )
        away = np.abs(blended.shape - shape)
        near = np.flatnonzero(away <= max(levels[1], np.sort(away)[:POSES_PER_KEY][-1]))
        frames = np.resize(_spread(near, POSES_PER_KEY), min(count, POSES_PER_KEY))
        moves = _moves(Skeletons(rests.joints[key], rests.orientations[key]), fixed.skeletons)
        return *_shapes(frames, cast, fixed), moves[frames]

    points, unsunk, moves = map(np.array, zip(*side_by_side(pose, range(keys)), strict=True))
    joints = np.tensordot(key_shares(levels, blended.shape), rests.joints, 1)
    played = _moves(replace(_at_rest(cast, blended, blended.shape), joints=joints), blended.skeletons)
    return Examples(levels, rests.joints, points, unsunk, moves, played, None)


def _spread(frames: Ints, most: int) -> Ints:
    return frames[np.unique(np.linspace(0, len(frames) - 1, most).round().astype(np.int64))]


def _moves(rest: Skeletons, posed: Skeletons) -> Floats:
    turns = quat.compose(posed.orientations, quat.inverse(rest.orientations))
    return rigid_moves(quat.to_matrix(turns), rest.joints, posed.joints)


def _at_rest(cast: Cast, blended: BlendedSkeletons, shape: Floats) -> Skeletons:
    """The blended skeleton at these shape weights, with no motion."""
    source, count = cast.bodies[0], len(shape)
    tracks = tuple(
        replace(track, changes=quat.from_vector(0 * track.offsets[:1]), offsets=track.rest_offsets[None])
        for track in (source.track, in_one_pose(*cast.bodies).track)
    )
    first, local = (
        Taps(np.zeros((count, 1), np.int64), np.ones((count, 1))),
        blended.sweep.local(shape, blended.sweep.joints),
    )
    blend = tracks, (first, first), source.skeleton.parents, local, local
    orientations = blend_orientations(*blend, np.zeros(count), source.up)
    growth = 1 + shape[:, None, None] * (blended.target_size - 1)
    return Skeletons(growth * blend_joints(*blend, orientations) + source.track.rest_root, orientations)


def _shapes(frames: Ints, cast: Cast, fixed: BlendedSkeletons) -> tuple[Floats, Floats]:
    """Sunk and unsunk. A skinned mesh cannot be hidden, so a spent layer rises only halfway."""
    handover = cast.bodies[0].handover
    unsunk, carriers = np.split(pose_frames(frames, cast, fixed)[0], [len(cast.bodies[0].binding.bary)], 1)
    points = unsunk.astype(np.float32)
    if handover:
        shape, margin = fixed.sweep.local(fixed.shape[0], fixed.sweep.vertices), (1 - SPENT) / 2
        for layer, held in enumerate((np.minimum(shape, 1 - margin), np.maximum(shape, margin))):
            # Shrunken patches are deep under both surfaces. Half their extra depth keeps them near each.
            rows, standing = handover.layer == layer, detour_shares(handover, held)[layer] < 0.5
            shallow = replace(handover, buried=handover.buried & standing)
            for sunk, own, carrier in zip(points, unsunk, carriers, strict=True):
                depths = [
                    hidden_away(one, own, carrier, held, fixed.growth[0]) for one in (handover, shallow)
                ]
                sunk[rows] = np.mean(depths, axis=0)[rows]
    return points, unsunk.astype(np.float32)
