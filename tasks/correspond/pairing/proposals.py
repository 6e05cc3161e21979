"""Propose pairings of limbs: those in like slots of two body plans, and the other limbs by where they are."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy

from tasks.correspond.limb_samples import samples_of
from tasks.correspond.pairing.ends import common_ends
from tasks.geometry.limb_rings import with_tips
from tasks.geometry.mesh import lengths, unit
from tasks.model.anatomy import Anatomy, BodyPlan
from tasks.model.arrays import Floats, Ints
from tasks.model.roles import Slot

NO_SLOT = -1
# The slots that change places when a body is read back to front: on four legs, and on two.
TURNED_ROUND = {False: [1, 0, 5, 4, 3, 2], True: [0, 1, 3, 2, 5, 4]}
TURNED_COST = 20.0  # in nats: only markers make that worth it
MOST_UNLIKE = 1.3


class Proposal(NamedTuple):
    tips: Ints  # [L, 2] proxy vertices of the source and the target
    slots: Ints  # [L, 2] the values of their slots, or `NO_SLOT`
    plans: tuple[BodyPlan, BodyPlan]
    cost: float  # in nats

    def key(self) -> frozenset[tuple[int, ...]]:
        return frozenset(map(tuple, self.tips.tolist()))


def proposals(source: Anatomy, target: Anatomy, may_turn: bool) -> list[Proposal]:
    """Cheapest first. Two plans that are both back to front pair the same limbs, so their odds add up."""
    others = [*target.plans, _turned(target.plans[0])] if may_turn else target.plans
    merged: dict[frozenset[tuple[int, ...]], Proposal] = {}
    for one, other in sorted(product(source.plans, others), key=lambda plans: plans[0].cost + plans[1].cost):
        proposal = _by_slots(source, target, one, other)
        if known := merged.get(proposal.key()):
            proposal = known._replace(cost=-float(np.logaddexp(-known.cost, -proposal.cost)))
        merged[proposal.key()] = proposal
    return sorted(merged.values(), key=lambda proposal: proposal.cost)


def same_limbs(source: Anatomy, target: Anatomy) -> Proposal:
    """For two clips of one mesh: the source's limbs, on both."""
    plan = source.plans[0]
    own = _by_slots(source, source, plan, plan)
    images = target.proxy.vertex_near(source.proxy.input_near(own.tips[:, 0]))
    limbless = replace(plan, tips=np.full(len(Slot), -1), others=images[:0])
    return Proposal(np.c_[own.tips[:, 0], images], own.slots, (plan, limbless), 0.0)


def _turned(plan: BodyPlan) -> BodyPlan:
    order = TURNED_ROUND[plan.upright]
    return replace(
        plan, tips=plan.tips[order], beyond=plan.beyond[order], forward=-plan.forward, cost=TURNED_COST
    )


def _by_slots(source: Anatomy, target: Anatomy, one: BodyPlan, other: BodyPlan) -> Proposal:
    tips, cost = np.c_[one.tips, other.tips], one.cost + other.cost
    # A person's head ends at the crown and an animal's at the muzzle, but face must meet face.
    for side, (own, partner) in enumerate(((one, other), (other, one))):
        if own.face >= 0 and own.upright and not partner.upright and partner.has_limbs:
            tips[Slot.head.value, side] = own.face
    slots = np.flatnonzero((tips >= 0).all(axis=1))
    if not (slots > Slot.tail.value).any():
        tips, slots = common_ends((source, target), (one, other)), np.arange(2)
    if not one.is_rigged:  # most prominent first; a rig's limbs need not stand out at all
        slots = slots[np.argsort((tips[slots, :1] == source.limbs.tips).argmax(axis=1), kind="stable")]
    return _with_others(source, target, Proposal(tips[slots], np.c_[slots, slots], (one, other), cost))


def _with_others(source: Anatomy, target: Anatomy, proposal: Proposal) -> Proposal:
    """Limbs without a slot pair if they grow from the same limb or place, in about the same direction."""
    spare = [
        np.setdiff1d(plan.others, tips) for plan, tips in zip(proposal.plans, proposal.tips.T, strict=True)
    ]
    if not (len(spare[0]) and len(spare[1]) and all(plan.has_limbs for plan in proposal.plans)):
        return proposal
    (hosts, one), (partners, other) = map(
        _whereabouts, (source, target), proposal.plans, proposal.tips.T, spare
    )
    # Thumbs and toes would end their limb where they fork.
    may_host = np.r_[proposal.slots[:, 0] == Slot.head.value, True]
    allowed = (hosts[:, None] == partners) & may_host[hosts, None]
    unlike = np.where(allowed, lengths(one[:, None] - other), np.inf).clip(max=MOST_UNLIKE)
    rows, columns = scipy.optimize.linear_sum_assignment(unlike)
    added = np.c_[spare[0][rows], spare[1][columns]][unlike[rows, columns] < MOST_UNLIKE]
    return proposal._replace(
        tips=np.r_[proposal.tips, added], slots=np.r_[proposal.slots, np.full(added.shape, NO_SLOT)]
    )


def _whereabouts(anatomy: Anatomy, plan: BodyPlan, paired: Ints, spare: Ints) -> tuple[Ints, Floats]:
    """For each spare limb: the paired one that it grows from, or -1; and its place, direction and build."""
    count, posed = len(paired), with_tips(anatomy.as_built(), paired)
    main, rings = samples_of(posed), samples_of(with_tips(anatomy.as_built(), np.r_[paired, spare]))
    within = posed.limbs.depth[:, spare] / main.depth[:, :1]
    hosts = np.where(within.min(axis=0) < 0.9, within.argmin(axis=0), -1)
    left = np.cross(anatomy.up, plan.forward)
    axes, bases = np.c_[left, plan.axis, np.cross(plan.axis, left)], main.centre[0, :, 0]
    curves, spread = rings.centre[0, count:], np.sqrt(bases.var(axis=0).sum())
    place = (curves[:, 0] - bases.mean(axis=0)) @ axes / spread * (hosts < 0)[:, None]
    build = np.log(np.c_[rings.depth[count:, 0], rings.radius[count:].mean(axis=1)])
    return hosts, np.c_[place / 2, unit(curves[:, -1] - curves[:, 0]) @ axes, build / 2]
