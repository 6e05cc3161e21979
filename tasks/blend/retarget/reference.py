"""Bring both bodies into one pose, from which the source's motion is measured."""

import numpy as np

from tasks.blend.references import ASTRAY
from tasks.blend.retarget.performance import Performance, along_line, limb_line, limb_of_bones
from tasks.geometry import quaternions as quat
from tasks.geometry.level import to_level
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.rotations import swing
from tasks.model.armature import Armature
from tasks.model.arrays import Floats, Ints
from tasks.model.roles import AXIAL, Role

FIRST_SECONDS = 1.0
UNTURNED = np.array([0.0, 0, 0, 1])


def neutral_pose(source: Armature, clip: Performance, sides: Ints, up: Floats) -> tuple[Floats, complex]:
    """The turns [B, 4] of the source at ease, and its level line from right to left there.

    That is its bind pose, or else the mean of the clip, with every frame facing as the first do.
    `sides` [2, k] are left limbs and their twins.
    """
    if source.bound:
        return np.tile(UNTURNED, (len(source.parents), 1)), complex(across(source, source.joints, sides, up))
    lines = across(source, clip.joints, sides, up)
    facing = complex(lines[: round(clip.fps * FIRST_SECONDS) + 1].mean())
    turns = quat.compose(
        quat.from_vector(np.angle(facing * lines.conjugate())[:, None, None] * up), clip.turns
    )
    return np.linalg.eigh(np.einsum("tbi,tbj->bij", turns, turns))[1][..., -1], facing


def across(armature: Armature, joints: Floats, sides: Ints, up: Floats) -> Floats:
    """[...] the level line through the hips and shoulders, if any, for joints [..., B, 3]."""
    bases = np.array([[armature.chains[limb].bones[0] for limb in own] for own in sides], np.int64)
    return to_level((joints[..., bases[0], :] - joints[..., bases[1], :]).sum(axis=-2), up)


def common_pose(
    source: Armature,
    target: Armature,
    clip: Performance,
    places: dict[int, Floats],
    roles: tuple[Role, ...],
    neutral: Floats,
) -> tuple[Floats, Floats]:
    """The turns [B, 4] that put the source and the target into it. The target already faces like the source.

    Two people's limbs are made to point alike. Other bodies keep their own stance, for which the source's
    bind pose stands, or else the moment at which each of its limbs is most like the target's.
    """
    one, other = neutral.copy(), np.tile(UNTURNED, (len(target.parents), 1))
    limbs, people = (limb_of_bones(source), limb_of_bones(target)), source.upright and target.upright
    for limb, own in places.items():
        if roles[limb] in AXIAL:
            continue
        end = target.wrist(limb)
        links = np.diff(target.line(limb), axis=0)
        turns, lines = _moments(source, clip, limb, neutral)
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


def _moments(source: Armature, clip: Performance, limb: int, neutral: Floats) -> tuple[Floats, Floats]:
    """The armature's own pose and the clip's, were the bone that the limb hangs on in the `neutral` pose.

    Returns the bones' turns [1 + T, B, 4] and the limb's line [1 + T, k + 1, 3].
    """
    turns = np.r_[np.tile(UNTURNED, (1, len(source.parents), 1)), clip.turns]
    lines = limb_line(source, limb, turns, np.r_[source.joints[None], clip.joints])
    holder = source.parents[source.chains[limb].bones[:1]]
    undone = quat.compose(neutral[holder], quat.inverse(turns[:, holder]))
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
