"""Find the wrist, elbow and shoulder among a limb's bones, and the bone where a head or a tail begins."""

from itertools import combinations

import numpy as np

from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats, Ints
from tasks.model.roles import Role
from tasks.rig.skin.bone_tree import BoneTree
from tasks.rig.skin.names import Word, words_in

END_SHARE, END_SPREAD = 0.2, 0.12  # a hand or a foot, of its limb's length
RATIO_SPREAD = 0.4  # of the logarithm of the upper bone's length over the lower one's
GIRDLE_SPREAD = 0.25  # of the share of the chain that is left to a collar bone or a pelvis
NAME_SAY, FINGERS_SAY = 15.0, 1.5
MOST_BONES = 24


def limb_chain(bones: BoneTree, tip: int, other_tips: Ints) -> Ints:
    """The bones out to that of the tip, from the first that carries none of the other tips' bones."""
    chain = [tip]
    while (parent := bones.parents[chain[-1]]) > 0 and not bones.below[parent, other_tips].any():
        chain.append(int(parent))
    return np.array(chain[::-1])


def limb_joints(bones: BoneTree, chain: Ints, tip: Floats, role: Role) -> Ints:
    """[3] the bones that begin the end, the lower part and the whole of a limb; -1 for one that it lacks."""
    words = [words_in(bones.names[bone]) for bone in chain]
    arc = np.r_[0, np.cumsum(lengths(np.diff(np.r_[bones.joints[chain], [tip]], axis=0)) + 1e-6)]

    def first(*wanted: Word) -> int | None:
        return next((place for place, own in enumerate(words) if own.intersection(wanted)), None)

    if role is Role.tail:
        return np.array([-1, -1, chain[first(Word.tail) or 0]])
    if role is Role.head:
        skull = first(Word.head)
        bulkiest = (bones.areas[chain] * (1 + np.arange(len(chain)))).argmax()
        skull = int(bulkiest) if skull is None else skull
        neck = first(Word.neck)
        neck = 0 if neck is None else min(neck, skull)
        return np.array([chain[skull], -1, chain[neck]])
    if len(chain) == 1:
        return np.array([-1, -1, chain[0]])
    named = first(Word.upper), first(Word.lower), first(Word.hand, Word.foot)

    forks = np.r_[((bones.parents[:, None] == chain).sum(axis=0) - 1).clip(0, 2), 0]

    def cost(places: tuple[int, ...]) -> float:
        upper, lower, end = np.diff(arc[[*places, -1]])
        shape = np.log(upper / lower) / RATIO_SPREAD, (end / (upper + lower + end) - END_SHARE) / END_SPREAD
        agreed = sum(place == name for place, name in zip(places, named, strict=True))
        unusual = np.square([*shape, arc[places[0]] / arc[-1] / GIRDLE_SPREAD]).sum()
        return float(unusual - NAME_SAY * agreed - FINGERS_SAY * forks[places[2]])

    places = np.unique(np.linspace(0, len(chain), MOST_BONES).round().astype(int)).tolist()
    return np.r_[chain, -1][list(min(combinations(places, 3), key=cost))[::-1]]
