"""From the likeliest readings of a body to its limbs: their tips, joints and fingers, and the torso."""

from typing import NamedTuple

import numpy as np
import scipy

from tasks.geometry.geodesic import distance_from
from tasks.geometry.mesh import unit
from tasks.geometry.topology import half_edges
from tasks.model.anatomy import BodyPlan, Hand
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.proxy import Proxy
from tasks.model.roles import Slot
from tasks.rig.limbs.branches import shape_branches
from tasks.rig.limbs.cues import Girdles, twin_cues
from tasks.rig.limbs.readings import alike, search
from tasks.rig.limbs.survey import Survey
from tasks.rig.limbs.traits import Posed
from tasks.rig.limbs.weights import CUES
from tasks.rig.skin.bone_tree import heaviest
from tasks.rig.skin.digits import find_hand
from tasks.rig.skin.joints import limb_chain, limb_joints

MOST_READINGS, UNLIKELY = 4, 7.0  # nats behind the best
STANDING_LIFT = 0.25  # of the height: forelimbs that end lower are legs
UPRIGHT = 0.5
FACE_HEIGHT = 0.65  # of the way to the crown: rings from a lower tip would miss most of a squat head
SLENDER = 0.4  # radius over length
TORSO_MARGIN = 0.015
CENTRAL = 0.035  # in sqrt(area), from the midplane
HEAD, TAIL = Slot.head.value, Slot.tail.value


class Reading(NamedTuple):
    up: int  # among those of the survey
    branches: Ints  # [6]
    cost: float  # the negative logarithm of its probability


def likeliest_readings(survey: Survey) -> list[Reading]:
    """The best of each group that say the same, with the probability of the group. All share one up axis."""
    if len(survey.branches.inside) < 2:
        return [Reading(0, np.full(len(Slot), -1), 0.0)]
    groups = []
    for up, (traits, handicap) in enumerate(zip(survey.traits, survey.handicaps, strict=True)):
        readings, costs = search(traits, survey.evidence, CUES)
        for _ in range(3 * MOST_READINGS):
            if len(readings):
                rows = alike(traits, readings, readings[0])
                groups.append(Reading(up, readings[0], handicap - scipy.special.logsumexp(-costs[rows])))
                readings, costs = np.delete(readings, rows, axis=0), np.delete(costs, rows)
    total = scipy.special.logsumexp([-group.cost for group in groups])
    best, *others = sorted(
        (group._replace(cost=float(group.cost + total)) for group in groups), key=lambda g: g.cost
    )
    rivals = [group for group in others if group.up == best.up][: MOST_READINGS - 1]
    return [best, *rivals[:1], *(group for group in rivals[1:] if group.cost < best.cost + UNLIKELY)]


def body_plan(body: Posed, survey: Survey, reading: Reading, prominent: Ints) -> BodyPlan:
    """`prominent` are the tips that the shape alone shows."""
    branches, chosen, traits = survey.branches, reading.branches, survey.traits[reading.up]
    tips, beyond = np.full(len(Slot), -1), np.full((len(Slot), 3), np.nan)
    if (chosen < 0).all():
        return BodyPlan(
            tips, -1, beyond, prominent, np.zeros(3), np.zeros(3), False, False, reading.cost, 0.0
        )
    frame, regions = Girdles.of(traits, chosen[None, 2:]), _regions(survey, chosen)
    left, forward, upright = frame.left[0], frame.forward[0], bool(frame.upright[0] > UPRIGHT)
    if chosen[2] < 0 <= min(chosen[HEAD], chosen[4]):
        upright = bool(unit(traits.centre[chosen[HEAD]] - frame.hips[0]) @ traits.up > UPRIGHT**0.5)
    face = -1
    for slot, branch in zip(np.flatnonzero(chosen >= 0).tolist(), regions, strict=True):
        inside, along = branches.inside[branch], branches.along[branch]
        found = prominent[inside[prominent]]
        arms = body.points - body.areas[inside] @ body.points[inside] / body.areas[inside].sum()
        aside = np.abs(arms @ left) if slot <= TAIL else np.zeros(len(arms))
        scores = along - 3 * aside + (0.2 if slot > TAIL else slot == HEAD) * (arms @ forward)
        if slot == HEAD and upright:
            scores = arms @ traits.up - 2 * aside - 0.3 * np.abs(arms @ forward)
            face = _best(
                along > FACE_HEIGHT * along[_best(inside, scores)],
                arms @ forward - 2 * aside - 0.5 * np.abs(arms @ traits.up),
            )
        tips[slot] = _best(inside, scores - (aside > CENTRAL / 2))  # not on an antenna
        # A tip that stands out by itself is the end, unless it is one of two ears or horns.
        if (
            not survey.bones
            and len(found)
            and (len(found) == 1 or aside[found].min() < CENTRAL or slot > TAIL)
        ):
            tips[slot] = found[(along - 3 * aside)[found].argmax()]
    if survey.bones:
        for slot in np.flatnonzero(tips >= 0).tolist():
            joints = _joints(body, survey, tips, Slot(slot))
            beyond[slot] = np.where(
                joints < 0, np.nan, survey.bones.below[joints][:, survey.owner] @ body.areas
            )
        # Wings have bones of their own. Plates and hair are no limbs, and nothing on another limb is.
        free = ~traits.overlap[regions, :-1].any(axis=0) & (survey.evidence.slots[:-1, TAIL:].min(axis=1) < 1)
        boned = branches.tips[free & (traits.radius[:, 2:].mean(axis=1) < SLENDER * traits.length)]
        others = prominent[branches.inside[np.isin(branches.tips, boned)][:, prominent].any(axis=0)]
    else:
        others = np.setdiff1d(prominent, tips)
    standing = bool(chosen[2] >= 0 and traits.lift[chosen[2:4]].mean() < STANDING_LIFT and not upright)
    pairs = chosen[2:].reshape(2, 2)
    oddness = float(np.sum(list(twin_cues(traits, pairs[pairs[:, 0] >= 0]).values()), axis=0).max(initial=0))
    axis = traits.up if upright else forward
    return BodyPlan(tips, face, beyond, others, forward, axis, upright, standing, reading.cost, oddness)


def torso_core(body: Posed, survey: Survey, plan: BodyPlan) -> Ints:
    """All that the rig leaves to the torso, but for its bumps, and where two limbs touch.

    Limbs so end where their bones do.
    """
    bones, tips = survey.bones, plan.tips[plan.tips >= 0]
    assert bones is not None
    firsts = [_joints(body, survey, plan.tips, Slot(slot))[2] for slot in np.flatnonzero(plan.tips >= 0)]
    limb = (np.arange(1, len(firsts) + 1) @ bones.below[firsts])[survey.owner]
    bumps = shape_branches(body.graph, body.areas, body.core).inside
    bumps = bumps[~bumps[:, tips].any(axis=1)].any(axis=0) & (limb == 0)
    clearance, region = distance_from(body.graph, np.flatnonzero(limb)), np.where(bumps, len(Slot) + 1, limb)
    one, other = half_edges(body.faces)
    between = one[(region[one] > region[other]) & ((region[other] > 0) | (bumps[one] & ~bumps[other]))]
    torso = np.flatnonzero((clearance > TORSO_MARGIN) & ~bumps)
    return np.setdiff1d(np.r_[torso if len(torso) else body.core, between], tips)


def hands_of(body: Posed, survey: Survey, plan: BodyPlan, proxy: Proxy, faces: Ints) -> tuple[Hand, ...]:
    if survey.bones is None:
        return ()
    points, owner = proxy.pose / proxy.size, heaviest(survey.bones.weights)
    owner[faces[proxy.loose]] = 0  # a ring or a sword is no part of a finger
    hands = (
        find_hand(
            survey.bones, _joints(body, survey, plan.tips, slot), int(plan.tips[slot.value]), points, owner
        )
        for slot in Slot
        if slot.side and plan.tips[slot.value] >= 0
    )
    return tuple(filter(None, hands))


def _best(among: Mask, scores: Floats) -> int:
    return int(np.where(among, scores, -np.inf).argmax())


def _regions(survey: Survey, chosen: Ints) -> list[int]:
    """For each branch that was chosen, the largest that holds it and meets none of the others."""
    overlap, area = survey.traits[0].overlap, survey.traits[0].area
    regions = chosen[chosen >= 0].tolist()
    for place, branch in enumerate(regions):
        free = overlap[branch] & ~overlap[np.delete(regions, place).astype(int)].any(axis=0)
        regions[place] = _best(free[:-1], area) if place == HEAD or not survey.bones else branch
    return regions


def _joints(body: Posed, survey: Survey, tips: Ints, slot: Slot) -> Ints:
    bones, tip = survey.bones, tips[slot.value]
    assert bones is not None
    chain = limb_chain(bones, int(survey.owner[tip]), survey.owner[tips[(tips >= 0) & (tips != tip)]])
    return limb_joints(bones, chain, body.points[tip], slot.role)
