"""The cues by which a reading of a body is judged. Each is a number whose weight is fitted: see weights.py.

A reading gives each `Slot` a branch or none (-1). Which of two twins is the left one says where the front is.
"""

from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.model.arrays import Floats, Ints, Mask
from tasks.rig.limbs.traits import Traits

Cues = dict[str, Floats]
SOLE, LEG = 0.08, 0.1  # a leg ends within this share of the height from the ground, and is at least so long


class Girdles(NamedTuple):
    """The body's frame, for G choices of the four limbs. Vectors are zero where nothing tells them."""

    left: Floats  # [G, 3]
    forward: Floats  # [G, 3]
    axis: Floats  # [G, 3] from the hips to the shoulders
    shoulders: Floats  # [G, 3]
    hips: Floats  # [G, 3]
    upright: Floats  # [G] 1 for a person, 0 for a horse

    @staticmethod
    def of(traits: Traits, limbs: Ints) -> "Girdles":
        """`limbs` [G, 4] are the left and right forelimb, then the left and right hind limb."""
        has_fore, has_hind = limbs[:, :1] >= 0, limbs[:, 2:3] >= 0
        bases = traits.curve[limbs, 0].reshape(-1, 2, 2, 3).mean(axis=2)
        lone = np.where(has_fore, bases[:, 0], np.where(has_hind, bases[:, 1], traits.middle))
        shoulders, hips = np.where(has_fore, bases[:, 0], lone), np.where(has_hind, bases[:, 1], lone)
        across = has_fore * _across(traits, limbs[:, :2]) + has_hind * _across(traits, limbs[:, 2:])
        forward = unit(np.cross(across, traits.up))
        axis = unit(
            np.where(has_fore & has_hind, shoulders - hips, forward + traits.up * (has_hind | has_fore))
        )
        return Girdles(
            np.cross(traits.up, forward), forward, axis, shoulders, hips, (axis @ traits.up).clip(0) ** 2
        )


def _across(traits: Traits, pairs: Ints) -> Floats:
    return unit((traits.curve[pairs[:, 0], :5] - traits.curve[pairs[:, 1], :5]).mean(axis=1))


def _dot(one: Floats, other: Floats) -> Floats:
    return (one * other).sum(axis=-1)


def twin_cues(traits: Traits, pairs: Ints) -> Cues:
    """How unlike mirror images each two branches [G, 2] are. All are 0 for true twins."""
    across, (one, other) = _across(traits, pairs), traits.curve[pairs.T]
    gaps = one - other
    askew = lengths(gaps - _dot(gaps, across[:, None])[..., None] * across[:, None]).mean(axis=1)
    middle = traits.curve[pairs, :5].mean(axis=(1, 2)) - traits.middle

    def ratio(values: Floats) -> Floats:
        return np.abs(np.log(values[pairs[:, 0]] / values[pairs[:, 1]]))

    return {
        "unequal area": ratio(traits.area),
        "unequal length": ratio(traits.length),
        "unequal girth": ratio(traits.radius[:, 5:8].mean(axis=1)),
        "askew": (askew / traits.length[pairs].mean(axis=1)).clip(max=1),
        "tilted": np.abs(across @ traits.up),
        "off centre": np.abs(_dot(middle, across)).clip(max=0.15),
    }


def _limb_cues(traits: Traits, pairs: Ints, frame: Girdles) -> Cues:
    curve, length = traits.curve[pairs], traits.length[pairs].mean(axis=1)
    mean = curve.mean(axis=1)
    size = np.log(traits.area[pairs].mean(axis=1) / 0.06)
    knee = traits.knee[pairs].mean(axis=1)
    cues = {
        "present": np.ones(len(pairs)),
        "small": (-size).clip(0),
        "large": (size - 1).clip(0),
        "length": np.log(length / 0.3),
        "stubby": np.log(traits.radius[pairs, 2:7].mean(axis=(1, 2)) / length / 0.15).clip(0),
        "conical": (
            traits.radius[pairs, :2].mean(axis=(1, 2)) / traits.radius[pairs, 4:7].mean(axis=(1, 2)) - 1.5
        ).clip(0, 2),
        "forked": traits.forks[pairs].mean(axis=1).clip(max=0.3),
        "lift": np.sqrt(traits.lift[pairs].mean(axis=1)),
        "rises": (unit(mean[:, -1] - mean[:, 0]) @ traits.up).clip(0),
        "far apart": (lengths(curve[:, 0, 0] - curve[:, 1, 0]) - 0.2).clip(0),
        "swings": traits.swing[pairs].mean(axis=1).clip(max=0.3),
        "foot ahead": np.tanh(2 * _dot(traits.foot[pairs].mean(axis=1), frame.forward)),
        "knee ahead": np.tanh(10 * _dot(knee, frame.forward)) * frame.upright,
        "hock ahead": np.tanh(10 * _dot(knee, frame.forward)) * (1 - frame.upright),
        "reaches ahead": _dot(unit(mean[:, -1] - mean[:, 0]), frame.forward) * frame.upright,
        "strides ahead": _dot(traits.stride[pairs].mean(axis=1), frame.forward),
    }
    return {name: values * (pairs[:, 0] >= 0) for name, values in cues.items()}


def girdle_cues(traits: Traits, limbs: Ints, frame: Girdles) -> Cues:
    """[G] each."""
    fore, hind = limbs[:, :2], limbs[:, 2:]
    has_fore, has_hind = fore[:, 0] >= 0, hind[:, 0] >= 0
    both, twins = has_fore & has_hind, [twin_cues(traits, pairs) for pairs in (fore, hind)]
    cues = {f"twins {name}": has_fore * twins[0][name] + has_hind * twins[1][name] for name in twins[0]}
    for role, pairs in (("fore", fore), ("hind", hind)):
        cues |= {f"{role} {name}": values for name, values in _limb_cues(traits, pairs, frame).items()}
    # An arm or a wing is off the ground, and where it points says nothing.
    cues["fore foot ahead"] *= 1 - frame.upright
    cues["fore lift"] *= 1 - frame.upright
    return cues | {
        "girdles crossed": both * (1 - _dot(_across(traits, fore), _across(traits, hind))),
        "girdles side by side": both * np.abs(_dot(frame.axis, frame.left)),
        "shoulders behind": both * (-_dot(frame.axis, frame.forward)).clip(0),
        "shoulders below": both * (-frame.axis @ traits.up).clip(0),
        "girdles close": both * (1 - lengths(frame.shoulders - frame.hips) / 0.15).clip(0),
        "fore alone": has_fore & ~has_hind,
        "fore alone on a fragment": (has_fore * 1.0 - has_hind) * traits.cut,
        "no legs": ~has_fore & ~has_hind,
    }


def end_cues(traits: Traits, frame: Girdles, role: str) -> Cues:
    """[G, K] each, for every branch as the head or as the tail."""
    near, far = (frame.shoulders, frame.hips)[:: 1 if role == "head" else -1]
    reach, base = traits.centre - near[:, None], traits.curve[:, 0]
    heading, size = unit(reach), np.log(traits.area / (0.15 if role == "head" else 0.04))
    legged = frame.left.any(axis=1, keepdims=True)
    cues = {
        "present": np.ones(1),
        "small": (-size).clip(0),
        "large": (size - 1).clip(0),
        "length": np.log(traits.length / 0.3),
        "girth": np.log(traits.radius[:, 4:8].mean(axis=1) / 0.04),
        "swells": np.log(traits.radius[:, 5:8].mean(axis=1) / traits.radius[:, 1:4].mean(axis=1)),
        "forked": traits.forks.clip(max=0.3),
        "lift": np.sqrt(traits.lift),
        "detail": traits.detail.clip(-1.5, 1.5),
        "face ahead": np.tanh(5 * frame.forward @ traits.face.T),
        "aside": np.abs(_dot(heading, frame.left[:, None])),
        "along the spine": _dot(heading, frame.axis[:, None]),
        "ahead": _dot(heading, frame.forward[:, None]),
        "above": heading @ traits.up * legged,
        "at the other end": (lengths(base - near[:, None]) - lengths(base - far[:, None]) + 0.05).clip(0),
        "without legs": ~legged,
        "beats without legs": ~legged * traits.swing.clip(max=0.3),
        "on a person": frame.upright[:, None],
    }
    return {f"{role} {name}": np.broadcast_to(values, reach.shape[:2]) for name, values in cues.items()}


def has_feet(traits: Traits) -> Mask:
    """[K] the branches that fork into two legs, as the hindquarters do."""
    overlap = traits.overlap[:-1, :-1]
    legs = overlap & (traits.area[:, None] > traits.area) & (traits.lift < SOLE) & (traits.length > LEG)
    return np.asarray(((legs @ ~overlap) & legs).any(axis=1))


def reading_cues(traits: Traits, readings: Ints) -> Cues:
    """[H] each: all the cues of these readings [H, 6]."""
    frame, rows = Girdles.of(traits, readings[:, 2:]), np.arange(len(readings))
    cues = girdle_cues(traits, readings[:, 2:], frame)
    for role, branch in zip(("head", "tail"), readings.T, strict=False):
        cues |= {
            name: values[rows, branch] * (branch >= 0)
            for name, values in end_cues(traits, frame, role).items()
        }
    head, tail = unit(traits.centre[readings[:, :2].T] - traits.middle)
    free = ~traits.overlap[readings, :-1].any(axis=1)
    # What is neither an arm, a leg nor the end of the head or the tail should not stand or swing like one.
    ends = np.r_[traits.tips, -1][readings[:, :2], None]
    unclaimed = ~traits.overlap[readings[:, 2:], :-1].any(axis=1) & (ends != traits.tips).all(axis=1)
    size = (traits.length / LEG).clip(max=1) * unclaimed
    return cues | {
        "unexplained foot": (size * (1 - traits.lift / SOLE).clip(0)).max(axis=1),
        "unexplained swing": (size * (traits.swing * traits.length).clip(max=0.08)).max(axis=1),
        "ends together": (readings[:, :2] >= 0).all(axis=1) * (1 + _dot(head, tail)),
        "unexplained": (free * np.sqrt(traits.area)).max(axis=1),
    }
