"""Gather all that the readings of one body are judged by, from its rig or from its shape."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.mesh import unit
from tasks.model.arrays import Floats, Ints
from tasks.model.roles import Slot
from tasks.rig.limbs.branches import Branches, shape_branches, skin_branches
from tasks.rig.limbs.extremities import is_convex
from tasks.rig.limbs.readings import Evidence
from tasks.rig.limbs.traits import Posed, Traits, measure
from tasks.rig.skin.bone_tree import BoneTree, heaviest
from tasks.rig.skin.evidence import name_costs

# In nats: how much less usual each up axis is than +Y, where neither the file nor the user names one.
UP_AXES = {(0, 1, 0): 0.0, (0, 0, 1): 3.0, (0, -1, 0): 9.0, (0, 0, -1): 9.0, (1, 0, 0): 9.0, (-1, 0, 0): 9.0}
TOLD_SAY, ENDS_SHARE = 100.0, 4
BONELESS_COST = 2.0  # of an arm or a leg to which the rig gives no bone
USUAL_FORWARD = np.array([0, 0, 1.2])  # glTF asks for it, and most artists comply
USUAL_SHARPNESS = 8  # half of that is left at 23 degrees


class Survey(NamedTuple):
    branches: Branches
    ups: Floats  # [U, 3] the axes that may be up
    handicaps: Floats  # [U]
    traits: list[Traits]  # under each
    evidence: Evidence
    bones: BoneTree | None  # if the branches are the rig's
    owner: Ints  # [P] each vertex's bone


def survey_branches(
    body: Posed,
    bones: BoneTree | None,
    by_bones: bool,
    carrier: sp.csr_matrix,
    up: Floats | None,
    forward: Floats | None,
) -> Survey:
    """Those of the bones, or else of the shape. The axes are given if they are known."""
    axes = {axis: cost for axis, cost in UP_AXES.items() if forward is None or not forward @ axis}
    ups, handicaps = (
        (np.array(list(axes), float), np.array(list(axes.values())))
        if up is None
        else (up[None], np.zeros(1))
    )
    owner = heaviest(carrier @ bones.weights) if bones else np.zeros(len(body.areas), np.int64)
    rig = bones if by_bones else None
    branches = (
        skin_branches(body.graph, body.areas, rig, owner)
        if rig
        else shape_branches(body.graph, body.areas, body.core)
    )
    slots = (
        name_costs(branches, body.areas, bones, owner)
        if bones
        else np.zeros((len(branches.inside), len(Slot)))
    )
    slots[:, 2:] += BONELESS_COST * (bones is not rig)
    slots[:, 2:] += TOLD_SAY * is_convex(body.points, body.faces)
    traits = measure(branches, body, rig is not None, ups)
    facing = USUAL_FORWARD if forward is None else TOLD_SAY * forward
    # A body without legs has only its ends to face by.
    slots[:, :2] += np.outer(unit(traits[0].centre - traits[0].middle) @ facing / ENDS_SHARE, [-1, 1]).clip(
        -1
    )
    return Survey(
        branches,
        ups,
        handicaps,
        traits,
        Evidence(np.pad(slots, ((0, 1), (0, 0))), facing, USUAL_SHARPNESS if forward is None else 1),
        rig,
        owner,
    )
