"""Space the samples of paired limbs so that the joints of the artists' rigs meet."""

import numpy as np

from tasks.correspond.limb_samples import LIMB_SAMPLES, base_depths
from tasks.correspond.pairing.proposals import NO_SLOT
from tasks.model.anatomy import Anatomy, BodyPlan
from tasks.model.arrays import Floats, Ints

# Of a limb's length: a joint that is sunk in the torso is brought out so far, for each joint inward of it.
ROOM = 0.12
RIM = 0.98  # beyond it the torso is one level
SHORTEST = 0.5  # of the free length: a rig may begin a limb further out, but not this far


def joint_depths(anatomy: Anatomy, plan: BodyPlan, slots: Ints) -> Floats:
    """[L, 3] the depths of the wrist, the elbow and the base of each limb. NaN for no joint."""
    limbs, free = anatomy.limbs, base_depths(anatomy)
    beyond = np.where((slots == NO_SLOT)[:, None], np.nan, plan.beyond[slots])
    depths = np.array(
        [np.interp(*row) for row in zip(beyond, limbs.ring_area, limbs.ring_depth, strict=True)]
    )
    depths[:, 2] = np.fmin(RIM * free, depths[:, 2].clip(SHORTEST * free))
    room = ROOM * depths[:, 2]
    depths[:, 1] = depths[:, 1].clip(2 * room, depths[:, 2] - room)
    depths[:, 0] = depths[:, 0].clip(room / 2, np.fmin(depths[:, 1], depths[:, 2]) - room)
    return depths


def matched_depths(one: Floats, other: Floats) -> tuple[Floats, list[list[int]]]:
    """From both `joint_depths`: those of the samples [2, L, S], and the samples that are joints."""
    depths, joints = [], []
    for knots in np.stack([one, other], axis=2):
        knots = np.r_[knots[::-1][~np.isnan(knots[::-1]).any(axis=1)], [[0, 0]]]
        passed = 1 - (knots / knots[0]).mean(axis=1)
        places, count = np.rint(passed * (LIMB_SAMPLES - 1)).astype(int), np.arange(len(knots))
        places = (
            np.maximum.accumulate(places - 2 * count).clip(max=LIMB_SAMPLES - 1 - 2 * count[-1]) + 2 * count
        )
        depths.append([np.interp(np.arange(LIMB_SAMPLES), places, own) for own in knots.T])
        joints.append(places[1:-1].tolist())
    return np.swapaxes(depths, 0, 1), joints
