"""What the bones' names say about each branch."""

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.roles import Role, Slot
from tasks.rig.limbs.branches import Branches
from tasks.rig.skin.bone_tree import BoneTree
from tasks.rig.skin.names import Word, words_in

# In nats. Names outweigh a doubt of the shape but not a certainty, and sides are the most often misnamed.
ROLE_SAY, SIDE_SAY = 6.0, 1.0


def name_costs(branches: Branches, areas: Floats, bones: BoneTree, owner: Ints) -> Floats:
    """[K, 6] the cost of each branch in each slot. A bone with a silent name counts as its parent."""
    words = [words_in(name) for name in bones.names]
    costs = np.zeros((len(words), len(Slot)))
    for bone, (own, parent) in enumerate(zip(words, bones.parents, strict=True)):
        roles, side = _roles(own), (Word.left in own) - (Word.right in own)
        if parent >= 0 and roles is None:
            costs[bone] = costs[parent]
        elif roles is not None:
            costs[bone] = [
                -ROLE_SAY * roles.get(slot.role, -1) - SIDE_SAY * side * slot.side for slot in Slot
            ]
    # Far from the rim a branch is most itself.
    shares = branches.along * areas
    return shares @ costs[owner] / shares.sum(axis=1, keepdims=True)


def _roles(words: set[Word]) -> dict[Role, float] | None:
    """How well the name suits each role, up to 1; those not listed have -1. None if it is silent."""
    if Word.prop in words:
        return {}
    if Word.dressing in words:  # hair and ears are no limbs, but may be part of a head
        return {Role.head: 0.2}
    if words & {Word.head, Word.neck}:
        return {Role.head: 1}
    if words & {Word.leg, Word.foot}:
        if Word.front in words:
            return {Role.fore: 1}
        return {Role.hind: 1} if Word.back in words else {Role.hind: 1, Role.fore: 0.5}
    if words & {Word.arm, Word.hand}:
        return {Role.fore: 1}
    if Word.wing in words:
        return {Role.fore: 0.3}
    return {Role.tail: 1} if Word.tail in words else None
