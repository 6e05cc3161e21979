"""What to call limbs, and how to tell the user where they are."""

import numpy as np

from tasks.correspond.pairing.proposals import NO_SLOT, Proposal
from tasks.model.anatomy import Anatomy, BodyPlan
from tasks.model.arrays import Ints
from tasks.model.correspondence import UnpairedLimb
from tasks.model.roles import Role, Slot
from tasks.model.sequence import MeshSequence

_WORDS = {
    (Role.fore, True): "foreleg",
    (Role.hind, True): "hindleg",
    (Role.fore, False): "arm",
    (Role.hind, False): "leg",
}


def slot_name(slot: Slot, plan: BodyPlan) -> str:
    return (
        f"{'left' if slot.side > 0 else 'right'}-{_WORDS[slot.role, plan.on_all_fours]}"
        if slot.side
        else slot.name
    )


def limb_names(proposal: Proposal) -> list[tuple[str, Role]]:
    """After the source's. The ends of a body without arms or legs, and limbs without a slot, are numbered."""
    plan = proposal.plans[0]
    return [
        (f"limb-{number}", Role.other)
        if slot == NO_SLOT or not plan.has_limbs
        else (slot_name(Slot(slot), plan), Slot(slot).role)
        for number, slot in enumerate(proposal.slots[:, 0].tolist(), start=1)
    ]


def unpaired_limbs(
    anatomy: Anatomy, plan: BodyPlan, paired: Ints, sequence: MeshSequence, frame: int
) -> tuple[UnpairedLimb, ...]:
    tips = plan.unpaired(paired)
    return tuple(
        UnpairedLimb(_called(anatomy, plan, tip), vertex, tuple(sequence.vertices[frame, vertex].tolist()))
        for tip, vertex in zip(tips.tolist(), anatomy.proxy.input_near(tips).tolist(), strict=True)
    )


def _called(anatomy: Anatomy, plan: BodyPlan, tip: int) -> str:
    if tip in plan.tips and plan.has_limbs:
        return slot_name(Slot(int((plan.tips == tip).argmax())), plan)
    lows, highs = anatomy.points.min(axis=0), anatomy.points.max(axis=0)
    place = (2 * anatomy.points[tip] - lows - highs) / (highs - lows + 1e-30)
    ways = (
        (anatomy.up, "upper", "lower"),
        (plan.forward, "front", "rear"),
        (np.cross(anatomy.up, plan.forward), "left", "right"),
    )
    words = [
        ahead if place @ axis > 0 else behind for axis, ahead, behind in ways if abs(place @ axis) > 0.25
    ]
    return " ".join([*(words or ["middle"]), "limb"])


def difference(best: Proposal, second: Proposal) -> str:
    """How the second pairing differs from the best, in words."""
    names = [name for name, _ in limb_names(best)]
    called, partners = dict(zip(best.tips[:, 1].tolist(), names, strict=True)), dict(second.tips.tolist())
    changes = [
        f"{name} unpaired"
        if tip not in partners
        else f"{name} to the target's {called[partners[tip]]}"
        if partners[tip] in called
        else f"{name} to another limb"
        for name, (tip, partner) in zip(names, best.tips.tolist(), strict=True)
        if partners.get(tip) != partner
    ]
    return ", ".join(changes) or "more limbs paired"
