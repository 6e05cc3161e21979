"""A character's bones, sorted into the limbs of the common skeleton."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from tasks.geometry.mesh import lengths, vertex_areas
from tasks.geometry.topology import weighted_rows
from tasks.model.anatomy import Anatomy
from tasks.model.armature import Armature, Chain
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Character, Skin
from tasks.model.proxy import Binding
from tasks.model.rig import Rig
from tasks.model.roles import Role
from tasks.rig.cage.skin import skin_weights
from tasks.rig.skin.bone_tree import BoneTree, bone_tree, heaviest
from tasks.rig.skin.joints import limb_chain, limb_joints

# In sqrt(area): how near a bone must begin to its flesh to turn about its start, to the hips to go with them,
# and to a limb's tip to be its handle.
AT_THE_SEAM, IN_THE_HIPS, HANDLE_REACH = 0.12, 0.15, 0.12
KNOTS = {Role.fore: (0.38, 0.74), Role.hind: (0.37, 0.75)}  # shares of a person's limb, out to its tip
HIP_WIDTH = 0.8  # of that between the knees
LEG, HIDDEN = 1.4, 1.1  # in arm's lengths: a person's usual leg, and one that must be partly hidden


def artists_armature(character: Character, skin: Skin, anatomy: Anatomy, rig: Rig) -> Armature:
    proxy, skeleton = anatomy.proxy, rig.embedding.skeleton
    tree = bone_tree(
        skin, proxy.welded[character.faces[proxy.binding != Binding.attachment.value]], proxy.size
    )
    pivots, seams = skin.joints[tree.filed], proxy.size * tree.joints
    joints = np.where(lengths(pivots - seams)[:, None] < AT_THE_SEAM * proxy.size, pivots, seams)
    tips, leaders = proxy.input_near(rig.embedding.tips), _leaders(skin, tree, joints, proxy.size)
    owners, chains = heaviest(tree.weights[tips]), []
    for limb, role in enumerate(skeleton.roles):
        tip = skin.bind_pose[tips[limb]]
        bones = limb_chain(tree, int(owners[limb]), np.delete(owners, limb))
        end, lower, upper = limb_joints(tree, bones, tip / proxy.size, role)
        bones = bones[bones >= max(upper, 1)]
        knots = (
            [end] if role is Role.head else [lower, end if end >= 0 else len(joints)] if lower >= 0 else []
        )
        handles = _handles(skin, leaders, skin.bind_pose[tips], limb, HANDLE_REACH * proxy.size)
        if len(handles):
            leaders[handles], tip = owners[limb], tip if end >= 0 else skin.joints[handles[0]]
        chains.append(Chain(bones, tip, np.searchsorted(bones, knots).astype(float)))
    return Armature(
        tree.parents,
        joints,
        tree.weights,
        skin.bind_pose,
        _body(character, anatomy),
        tuple(chains),
        tree.filed,
        leaders,
        True,
        anatomy.plans[0].upright,
    )


def _handles(skin: Skin, leaders: Ints, tips: Floats, limb: int, reach: float) -> Ints:
    """Bones without flesh at a limb's tip that hang outside it, as IK targets do. The nearest is first."""
    bearing = np.zeros(len(leaders) + 1, bool)
    for _ in leaders:
        bearing[skin.parents[(leaders >= 0) | bearing[:-1]]] = True
    gaps = lengths(skin.joints[:, None] - tips)
    found = (
        (leaders < 0) & ~bearing[:-1] & ~skin.idle & (gaps.argmin(axis=1) == limb) & (gaps[:, limb] < reach)
    )
    tops = found & ~np.r_[found, False][skin.parents]
    return np.flatnonzero(found)[np.lexsort((gaps[found, limb], ~tops[found]))]


def _leaders(skin: Skin, tree: BoneTree, joints: Floats, size: float) -> Ints:
    """A bone without flesh goes with the nearest above it that has some. Hips go with the body's root."""
    leaders = np.full(len(skin.parents), -1)
    leaders[tree.filed] = np.arange(len(tree.filed))
    in_hips = lengths(skin.joints - joints[0]) < IN_THE_HIPS * size
    for bone in np.flatnonzero((leaders < 0) & ~skin.idle):
        lineage = [bone]
        while leaders[lineage[-1]] < 0 and skin.parents[lineage[-1]] >= 0:
            lineage.append(skin.parents[lineage[-1]])
        leaders[bone] = max(leaders[lineage[-1]], 0 if in_hips[bone] else -1)
    return leaders


def common_armature(character: Character, anatomy: Anatomy, rig: Rig) -> Armature:
    """The patent's skeleton, in the rest frame."""
    proxy, skeleton, points = anatomy.proxy, rig.embedding.skeleton, character.vertices[rig.embedding.frame]
    shape, bones = proxy.points(points), np.arange(skeleton.bones)
    weights = skin_weights(rig.embedding, shape, proxy.faces, vertex_areas(shape, proxy.faces))
    spread = weighted_rows(proxy.faces[proxy.anchors.face], proxy.anchors.bary, len(shape))
    chains = (
        Chain(np.flatnonzero(skeleton.limb[bones] == limb), tip, np.zeros(0))
        for limb, tip in enumerate(rig.rest.joints[skeleton.bones :])
    )
    armature = Armature(
        skeleton.parents[bones],
        rig.rest.joints[bones],
        spread @ sp.csr_matrix(weights[:, bones]),
        points.astype(float),
        _body(character, anatomy),
        tuple(chains),
        bones,
        np.r_[bones, skeleton.parents[skeleton.bones :]],
        False,
        anatomy.plans[0].upright,
    )
    return _as_a_person(armature, skeleton.roles, rig.embedding.up) if armature.upright else armature


def _as_a_person(armature: Armature, roles: tuple[Role, ...], up: Floats) -> Armature:
    """With elbows, knees, wrists and ankles in their usual places, and with the thighs that a skirt hides."""
    limbs = [limb for limb, role in enumerate(roles) if role in KNOTS and len(armature.chains[limb].bones)]
    arm = max((armature.arcs(limb)[-1] for limb in limbs if roles[limb] is Role.fore), default=0.0)
    legs = np.array([armature.line(limb)[0] for limb in limbs if roles[limb] is Role.hind])
    for limb in limbs:
        if roles[limb] is Role.hind and (length := armature.arcs(limb)[-1]) < HIDDEN * arm:
            armature = _with_thigh(armature, limb, _hip(armature, limb, legs, (LEG * arm - length), up))
        arcs, chains = armature.arcs(limb), list(armature.chains)
        chains[limb] = replace(
            chains[limb], knots=np.interp(KNOTS[roles[limb]], arcs / arcs[-1], np.arange(len(arcs)))
        )
        armature = replace(armature, chains=tuple(chains))
    return armature


def _hip(armature: Armature, limb: int, legs: Floats, rise: float, up: Floats) -> Floats:
    """So far above the `legs`' first joints, beside the middle of the torso there."""
    start = armature.line(limb)[0]
    limbs = np.concatenate([chain.bones for chain in armature.chains])
    torso = armature.points[armature.body][
        np.asarray(armature.weights[armature.body][:, limbs].sum(axis=1)).ravel() < 0.5
    ]
    level = torso[np.argsort(np.abs((torso - legs.mean(axis=0)) @ up - rise))[: len(torso) // 10 + 1]]
    aside = start - legs.mean(axis=0)
    return level.mean(axis=0) + HIP_WIDTH * (aside - (aside @ up) * up)


def _with_thigh(armature: Armature, limb: int, hip: Floats) -> Armature:
    """One more bone above the leg's first. It has no flesh, and moves with the hips."""
    first = armature.chains[limb].bones[0]

    def moved(bones: Ints) -> Ints:
        return bones + (bones >= first)

    chains = [replace(chain, bones=moved(chain.bones)) for chain in armature.chains]
    chains[limb] = replace(chains[limb], bones=np.r_[first, chains[limb].bones])
    weights = armature.weights
    return replace(
        armature,
        parents=np.insert(moved(armature.parents), first + 1, first),
        joints=np.insert(armature.joints, first, hip, axis=0),
        weights=sp.csr_matrix(
            (weights.data, moved(weights.indices), weights.indptr), np.add(weights.shape, (0, 1))
        ),
        chains=tuple(chains),
        filed=np.insert(armature.filed, first, armature.filed[armature.parents[first]]),
        leaders=moved(armature.leaders),
    )


def _body(character: Character, anatomy: Anatomy) -> Ints:
    return np.unique(character.faces[anatomy.proxy.binding != Binding.attachment.value])
