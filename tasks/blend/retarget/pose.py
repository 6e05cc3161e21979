"""One clip on the target's bones: turn them as the source's turn, and then hold the feet to the ground."""

import numpy as np

from tasks.blend.retarget.casting import Casting
from tasks.blend.retarget.feet import on_the_ground
from tasks.blend.retarget.performance import Performance, along_line, limb_line
from tasks.blend.skeleton import Skeletons
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import unit
from tasks.geometry.rotations import swing
from tasks.geometry.skinning import rigid_moves
from tasks.model.armature import BoneClip, Retargeted
from tasks.model.arrays import Floats


def retarget(casting: Casting, clip: Performance, plant_feet: bool) -> Retargeted:
    target, turns = casting.armatures[1], _turns(casting, clip)
    joints = quat.rotate(turns[:, target.parents], target.joints - target.joints[target.parents])
    joints[:, 0] = 0
    for bone, parent in enumerate(target.parents[1:], start=1):
        joints[:, bone] += joints[:, parent]
    travel = casting.stride * (clip.joints[:, casting.hips[0]].mean(axis=1) - casting.home)
    hips = target.joints[casting.hips[1]].mean(axis=0) + travel
    joints += (hips - joints[:, casting.hips[1]].mean(axis=1))[:, None]
    posed, source, result = on_the_ground(casting, clip, Skeletons(joints, turns), plant_feet)
    moves = rigid_moves(quat.to_matrix(posed.orientations), target.joints, posed.joints)
    moves = np.linalg.inv(casting.placement) @ moves @ casting.placement
    moves = np.concatenate([moves, np.tile(np.eye(4), (len(moves), 1, 1, 1))], axis=1)
    return Retargeted(BoneClip(clip.name, clip.fps, moves[:, target.leaders]), casting.feet, source, result)


def _turns(casting: Casting, clip: Performance) -> Floats:
    """[T, B, 4] from the target's own pose."""
    source, target = casting.armatures
    changes = quat.compose(clip.turns, quat.inverse(casting.references[0]))
    nearest = changes[:, casting.shares.argmax(axis=1)]
    signed = casting.shares * np.sign(nearest @ changes.swapaxes(1, 2))
    turns = quat.compose(unit(signed @ changes), casting.references[1])
    for limb, places in casting.aimed.items():
        chain = target.chains[limb]
        bones, links = (
            chain.bones[: len(places) - 1],
            np.diff(target.line(limb), axis=0),
        )
        wanted = np.diff(along_line(limb_line(source, limb, clip.turns, clip.joints), places), axis=1)
        aim = swing(unit(quat.rotate(turns[:, bones], links[: len(bones)])), unit(wanted))
        turns[:, bones] = quat.compose(quat.from_matrix(aim), turns[:, bones])
    return turns
