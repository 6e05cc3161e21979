"""The fingers of a rigged hand, or the toes of a foot."""

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.model.anatomy import Digit, Hand
from tasks.model.arrays import Floats, Ints
from tasks.rig.skin.bone_tree import BoneTree

FINGER_SHARE = 0.48  # of the hand's length; a rig may have bones in the palm as well
SHORTEST = 0.2
AXIS_POINTS = 7


def find_hand(bones: BoneTree, joints: Ints, tip: int, points: Floats, owner: Ints) -> Hand | None:
    """Of the limb with these `limb_joints` and this proxy `tip`. `owner` has the bones of the `points`."""
    end, lower, _ = joints
    if min(end, lower) < 0:
        return None
    wrist, children = bones.joints[end], np.bincount(bones.parents[1:], minlength=len(bones.parents))
    outward = unit(wrist - bones.joints[lower])
    chains = []
    for leaf in np.flatnonzero(bones.below[lower] & (children == 0)).tolist():
        chain, flesh = [leaf], points[owner == leaf]
        while children[bones.parents[chain[0]]] == 1 and bones.parents[chain[0]] > lower:
            chain.insert(0, int(bones.parents[chain[0]]))
        # A forearm's twist bone is a leaf too.
        if len(flesh) and (flesh.mean(axis=0) - wrist) @ outward > 0:
            ahead = unit(flesh.mean(axis=0) - bones.joints[chain[max(len(chain) - 2, 0)]])
            last = flesh.mean(axis=0) + ahead * ((flesh - flesh.mean(axis=0)) @ ahead).max()
            chains.append((chain, np.r_[bones.joints[chain], [last]]))
    if len(chains) < 2:
        return None
    length, digits = max(lengths(line[-1] - wrist) for _, line in chains), []
    for chain, line in chains:
        left = np.r_[np.cumsum(lengths(np.diff(line, axis=0))[::-1])[::-1], 0]
        first = int(np.abs(left[:-1] - FINGER_SHARE * length).argmin())
        axis = np.array(
            [np.interp(np.linspace(-left[first], 0, AXIS_POINTS), -left, own) for own in line.T]
        ).T
        if left[first] > SHORTEST * length:
            digits.append(Digit(np.flatnonzero(bones.below[chain[first]][owner]), axis))
    if len(digits) < 2:
        return None
    # A thumb begins nearest to the wrist, and the others follow across the knuckles.
    bases = np.array([digit.axis[0] for digit in digits])
    ahead = unit(np.mean([digit.axis[-1] for digit in digits], axis=0) - wrist)
    thumb = int(np.argmin([(digit.axis[[0, -1]] @ ahead).sum() for digit in digits]))
    middles = np.array([digit.axis.mean(axis=0) for digit in digits])
    across = np.delete(middles, thumb, axis=0).mean(axis=0) - middles[thumb]
    across = unit(across - ahead * (across @ ahead))
    order = np.argsort(np.where(np.arange(len(digits)) == thumb, -np.inf, bases @ across))
    return Hand(tip, np.c_[ahead, across, np.cross(ahead, across)], tuple(digits[number] for number in order))
