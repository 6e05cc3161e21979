"""Bring both bodies into one pose, from which the source's motion is measured."""

import numpy as np

from tasks.blend.references import ASTRAY
from tasks.blend.retarget.performance import Performance, along_line, limb_line, limb_of_bones
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.rotations import swing
from tasks.model.armature import Armature
from tasks.model.arrays import Floats
from tasks.model.roles import AXIAL, Role

UNTURNED = np.array([0.0, 0, 0, 1])


def common_pose(
    source: Armature,
    target: Armature,
    clip: Performance,
    places: dict[int, Floats],
    roles: tuple[Role, ...],
) -> tuple[Floats, Floats]:
    """The turns [B, 4] that put the source and the target into it. The target already faces like the source.

    Two people's limbs are made to point alike. Other bodies keep their own stance, for which the source's
    bind pose stands, or else the moment at which each of its limbs is most like the target's.
    """
    one, other = (np.tile(UNTURNED, (len(side.parents), 1)) for side in (source, target))
    limbs, people = (limb_of_bones(source), limb_of_bones(target)), source.upright and target.upright
    for limb, own in places.items():
        if roles[limb] in AXIAL:
            continue
        end = target.wrist(limb)
        links = np.diff(target.line(limb), axis=0)
        turns, lines = _moments(source, clip, limb)
        wanted = np.diff(along_line(lines, own), axis=1)
        moment = 0
        if not (source.bound and target.bound and source.upright == target.upright):
            # A person's foot must be flat at that moment, and the rest of the leg is turned anyway.
            matter = lengths(links) * (np.arange(len(links)) >= end * (people and roles[limb] is Role.hind))
            moment = int(((unit(wanted) * unit(links)).sum(axis=2) @ matter).argmax())
        one[limbs[0] == limb], wanted = turns[moment, limbs[0] == limb], wanted[moment]
        if people and roles[limb] in (Role.fore, Role.hind):
            _point_alike(other, target, limb, links, wanted, roles[limb])
        elif roles[limb] is Role.fore and source.upright != target.upright:
            chords = unit(links.sum(axis=0)), unit(wanted.sum(axis=0))
            if chords[0] @ chords[1] < ASTRAY:
                other[limbs[1] == limb] = quat.from_matrix(swing(*chords))
    return one, other


def _moments(source: Armature, clip: Performance, limb: int) -> tuple[Floats, Floats]:
    """The armature's own pose and the clip's, were the bone that the limb hangs on unturned.

    Returns the bones' turns [1 + T, B, 4] and the limb's line [1 + T, k + 1, 3].
    """
    turns = np.r_[np.tile(UNTURNED, (1, len(source.parents), 1)), clip.turns]
    lines = limb_line(source, limb, turns, np.r_[source.joints[None], clip.joints])
    undone = quat.inverse(turns[:, source.parents[source.chains[limb].bones[:1]]])
    return quat.compose(undone, turns), quat.rotate(undone, lines)


def _point_alike(
    turns: Floats, target: Armature, limb: int, links: Floats, wanted: Floats, role: Role
) -> None:
    """Each bone swings on from its parent. A hand goes with its arm, and a foot stays flat."""
    bones, turn = target.chains[limb].bones, np.eye(3)
    below = limb_of_bones(target) == limb
    for place, bone in enumerate(bones[: target.wrist(limb) + 1]):
        if place < target.wrist(limb):
            turn = swing(unit(turn @ links[place]), unit(wanted[place])) @ turn
        elif role is Role.hind:
            turn = np.eye(3)
        below &= _hangs_on(target, bone)
        turns[below] = quat.from_matrix(turn)


def _hangs_on(armature: Armature, bone: int) -> Floats:
    below = np.arange(len(armature.parents)) == bone
    for other in range(bone + 1, len(below)):
        below[other] = below[armature.parents[other]]
    return below
