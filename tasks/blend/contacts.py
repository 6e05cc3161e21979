"""How feet meet the ground. Heights are shares of the body's height, above the ground."""

import numpy as np

from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats, Ints, Mask

TOUCHING = 0.015  # a foot whose lowest point is under this is in contact
CLEAR = 0.035  # and over this it is in the air
SOLE = 0.005  # how far above a foot's lowest point its weight is borne


def lowest(heights: Floats, limb: Ints, limbs: Ints) -> Floats:
    """[T, L]: the least of the probes' heights [T, S] in each of the limbs."""
    return np.where(limb == limbs[:, None], heights[:, None], np.inf).min(axis=2)


def nearness(heights: Floats) -> Floats:
    """1 in contact, falling to 0 in the air."""
    return smoothstep((CLEAR - heights) / (CLEAR - TOUCHING))


def sole_steps(level: Floats, heights: Floats, limb: Ints, feet: Ints) -> Floats:
    """[T - 1, L]: the level motion of the points that bear each foot's weight. Rolling is no motion."""
    steps, between = np.diff(level, axis=0), (heights[1:] + heights[:-1]) / 2
    result = np.zeros((len(steps), len(feet)), complex)
    for column, foot in enumerate(feet):
        own = between[:, limb == foot]
        weights = np.exp((own.min(axis=1, keepdims=True) - own) / SOLE)
        result[:, column] = (weights * steps[:, limb == foot]).sum(axis=1) / weights.sum(axis=1)
    return result


def held(contacts: Mask) -> Mask:
    """Steps that begin and end in contact."""
    return contacts[1:] & contacts[:-1]


def worst_drift(slips: Floats, contacts: Mask) -> float:
    """The farthest that a foot gets from where it came down, given its slip in each step [T - 1, L]."""
    drift, worst = np.zeros(slips.shape[1], complex), 0.0
    for slip, down in zip(slips, held(contacts), strict=True):
        drift = (drift + slip) * down
        worst = max(worst, np.abs(drift).max(initial=0))
    return float(worst)
