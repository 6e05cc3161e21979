"""Put the joints of a pair of limbs where the two clips really bend."""

from itertools import pairwise

import numpy as np

from tasks.correspond.limb_samples import LimbSamples
from tasks.model.arrays import Floats

FORK_ROOM = 0.45  # of its radius: how far the first joint keeps from the fork with the next limb
SHORTEST_BONE = 0.035
EVENNESS = 0.002


def choose_joints(
    one: LimbSamples, other: LimbSamples, limb: int, bone_length: float, given: list[int]
) -> list[int]:
    """The samples whose polyline best follows both centre lines in all frames, by dynamic programming.

    The `given` samples are among them.
    """
    count = one.depth.shape[1]
    spacing = np.minimum(-np.diff(one.depth[limb]), -np.diff(other.depth[limb]))
    arc = np.r_[0, np.cumsum(-np.diff(one.depth[limb] + other.depth[limb]) / 2)]
    span = arc - arc[:, None]
    tightest = np.r_[0, np.cumsum(spacing)]
    girth = (one.radius[limb] + other.radius[limb]) / 2
    cost = _sag(one.centre[:, limb]) + _sag(other.centre[:, limb])
    # The price of a joint, and a pull toward bones of the usual length, scaled like the sag of a bent bone.
    cost = cost * arc[1] + EVENNESS * (span**3 + 2 * bone_length**3)
    allowed = tightest - tightest[:, None] >= np.maximum(SHORTEST_BONE, 0.7 * girth[:, None])
    allowed[:, -1] &= span[:, -1] >= 1.5 * girth
    first = int(np.clip(np.abs(arc - FORK_ROOM * girth[0]).argmin(), 1, count // 3))
    for joint in given:
        allowed[:joint, joint + 1 :] = False
    first = min([first, *(joint - 1 for joint in given)])
    for start, end in pairwise([first, *given, count - 1]):
        allowed[start, end] = True
    best, before = np.full(count, np.inf), np.zeros(count, int)
    best[first] = 0
    for end in range(first + 1, count):
        totals = np.where(allowed[:end, end], best[:end] + cost[:end, end], np.inf)
        best[end], before[end] = totals.min(), totals.argmin()
    joints = [int(before[-1])]
    while joints[-1] != first:
        joints.append(int(before[joints[-1]]))
    return joints[::-1]


def _sag(centre: Floats) -> Floats:
    """[i, j]: the squared distance of the samples between i and j from their chord, averaged over frames."""
    centre = centre - centre.mean(axis=1, keepdims=True)
    gram = np.einsum("fik,fjk->ij", centre, centre) / len(centre)
    i, j, k = np.ogrid[: len(gram), : len(gram), : len(gram)]
    t = (k - i) / np.maximum(j - i, 1)
    s = 1 - t
    squared = (
        gram[k, k]
        + s * s * gram[i, i]
        + t * t * gram[j, j]
        + 2 * (s * t * gram[i, j] - s * gram[i, k] - t * gram[j, k])
    )
    return (squared * ((i < k) & (k < j))).sum(axis=2)
