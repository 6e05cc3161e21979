"""A limb correspondence as a user writes it: joints as shares of a limb, and gaps that the meshes fill in."""

from dataclasses import dataclass

import numpy as np

from tasks.correspond.limb_samples import base_depths
from tasks.geometry.limb_rings import with_tips
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats
from tasks.model.correspondence import LimbCorrespondence, LimbPair, Spine
from tasks.model.errors import InputError
from tasks.model.roles import Role

SIDES = ("source", "target")
DEPTH_DIGITS = 4
SHORTEST_LIMB = 0.015
MOST_OVERRUN = 1.5  # times the measured length


@dataclass(frozen=True)
class LimbDraft:
    name: str
    tips: tuple[int, int]
    lengths: tuple[float | None, float | None]  # None is measured
    joints: tuple[tuple[float, float], ...] | None  # from 0 at the base to 1 at the tip; None spaces them


def depth_at(share: float, length: float) -> float:
    return round(length * (1 - share), DEPTH_DIGITS)


def share_at(depth: float, length: float) -> float:
    """The shortest decimal that `depth_at` turns back into this depth."""
    shares = [round(1 - depth / length, digits) for digits in range(2, 2 * DEPTH_DIGITS)]
    return next((share for share in shares if depth_at(share, length) == depth), shares[-1])


def complete_draft(
    anatomies: tuple[Anatomy, Anatomy],
    limbs: tuple[LimbDraft, ...],
    spines: tuple[Spine, ...],
    rest: tuple[int, int],
    bone_length: float,
) -> LimbCorrespondence:
    pairs = []
    measured = [_lengths(anatomy, limbs, side).tolist() for side, anatomy in enumerate(anatomies)]
    for limb, one, other in zip(limbs, *measured, strict=True):
        count = max(1, round((one + other) / 2 / bone_length))
        shares = limb.joints or [((number + 0.3) / (count + 0.3),) * 2 for number in range(count)]
        joints = tuple((depth_at(share[0], one), depth_at(share[1], other)) for share in shares)
        pairs.append(LimbPair(limb.name, _role_of(limb.name), limb.tips, (one, other), joints))
    return LimbCorrespondence(tuple(pairs), spines, rest)


def _role_of(name: str) -> Role:
    """A rig file says what a limb is by its name."""
    if name.endswith(("foreleg", "arm")):
        return Role.fore
    return Role.hind if name.endswith("leg") else {"head": Role.head, "tail": Role.tail}.get(name, Role.other)


def _lengths(anatomy: Anatomy, limbs: tuple[LimbDraft, ...], side: int) -> Floats:
    def refusal(number: int, cause: str) -> InputError:
        return InputError(f"dataset.rig: limbs.{limbs[number].name}.{SIDES[side]}: {cause}.")

    tips = anatomy.proxy.vertex_near(np.array([limb.tips[side] for limb in limbs]))
    for number in np.flatnonzero(
        np.isin(tips, anatomy.core)
        & ~np.isin(tips, anatomy.limbs.tips)
        & (not (anatomy.is_compact or anatomy.bound))
    ).tolist():
        raise refusal(number, "the tip is in the middle of the torso. Give a vertex at the end of a limb")
    for number, other in np.argwhere(np.tril(tips[:, None] == tips, -1)):
        raise refusal(number, f"the tip is at that of {limbs[other].name}. Give each limb its own")
    planned = with_tips(anatomy, tips)
    lengths = base_depths(planned).round(DEPTH_DIGITS)
    for number, limb in enumerate(limbs):
        other, given = limbs[planned.limbs.meets[number].argmin()].name, limb.lengths[side]
        if lengths[number] < SHORTEST_LIMB:
            raise refusal(number, f"the tip lies on the way to that of {other}. Give the end of another limb")
        if given and given > MOST_OVERRUN * lengths[number]:
            cause = f"length is {given:g}, but the limb runs into {other} at {lengths[number]:g}"
            raise refusal(number, f"{cause}. Check both tips, or delete the length to have it measured")
        lengths[number] = given or lengths[number]
    return lengths
