"""An armature in motion, as retargeting reads it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import unit
from tasks.geometry.rotations import nearest_rotation
from tasks.geometry.skinning import rigid_moves, skinned
from tasks.model.armature import Armature, BoneClip
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose
from tasks.model.sequence import MeshSequence

_DIRECTIONS = unit(np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T.astype(float))


class Probes(NamedTuple):
    """The vertices that may be the lowest."""

    vertices: Ints
    limb: Ints  # -1 in the torso


@dataclass(frozen=True, eq=False)
class Performance:
    name: str
    fps: float
    turns: Floats  # [T, B, 4] from the armature's own pose
    joints: Floats  # [T, B, 3]
    probes: Floats  # [T, S, 3]

    def part(self, frames: range) -> "Performance":
        return Performance(self.name, self.fps, self.turns[frames], self.joints[frames], self.probes[frames])


def limb_of_bones(armature: Armature) -> Ints:
    """[B] the limb that each bone is in or hangs on, or -1."""
    limb = np.full(len(armature.parents), -1)
    for number, chain in enumerate(armature.chains):
        limb[chain.bones] = number
    for bone, parent in enumerate(armature.parents[1:], start=1):
        limb[bone] = limb[parent] if limb[bone] < 0 else limb[bone]
    return limb


def find_probes(armature: Armature, up: Floats) -> Probes:
    """Each bone's outermost vertices: in many directions if it is low down, and else in a few."""
    points, owner = (
        armature.points[armature.body],
        np.asarray(armature.weights[armature.body].argmax(axis=1)).ravel(),
    )
    heights, chosen = points @ up, []
    for bone in np.unique(owner):
        own = np.flatnonzero(owner == bone)
        is_low = heights[own].min() < heights.min() + np.ptp(heights) / 10 or not armature.bound
        chosen.append(own[(points[own] @ _DIRECTIONS[:: 1 if is_low else 7].T).argmin(axis=0)])
    picks = np.unique(np.concatenate(chosen))
    return Probes(armature.body[picks], limb_of_bones(armature)[owner[picks]])


def of_bones(clip: BoneClip, armature: Armature, probes: Probes) -> Performance:
    moves = clip.moves[:, armature.filed]
    joints = np.einsum("tbij,bj->tbi", moves[..., :3, :3], armature.joints) + moves[..., :3, 3]
    points = skinned(armature.points[probes.vertices], armature.weights[probes.vertices], moves)
    return Performance(
        clip.name, clip.fps, quat.from_matrix(nearest_rotation(moves[..., :3, :3])), joints, points
    )


def of_poses(
    poses: tuple[Pose, ...], rest: Pose, clip: MeshSequence, armature: Armature, probes: Probes
) -> Performance:
    """For the common skeleton, carried through the clip."""
    rotations, joints = (
        np.array([pose.rotations for pose in poses]),
        np.array([pose.joints for pose in poses]),
    )
    bones = of_bones(
        BoneClip("transfer", clip.fps, rigid_moves(rotations, rest.joints, joints)), armature, probes
    )
    return replace(bones, probes=clip.vertices[:, probes.vertices].astype(float))


def limb_line(armature: Armature, limb: int, turns: Floats, joints: Floats) -> Floats:
    """[..., k + 1, 3] the joints of a limb and then its tip, with the bones posed so."""
    chain = armature.chains[limb]
    last = chain.bones[-1]
    tip = joints[..., last, :] + quat.rotate(turns[..., last, :], chain.tip - armature.joints[last])
    return np.concatenate([joints[..., chain.bones, :], tip[..., None, :]], axis=-2)


def along_line(line: Floats, places: Floats) -> Floats:
    """[..., p, 3] the points at these fractional joint numbers [p]."""
    whole = np.minimum(places.astype(np.int64), line.shape[-2] - 2)
    return line[..., whole, :] + (places - whole)[:, None] * np.diff(line, axis=-2)[..., whole, :]
