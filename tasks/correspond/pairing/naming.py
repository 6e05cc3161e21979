"""What to call limbs, and how to tell the user where they are."""

import numpy as np

from tasks.correspond.pairing.proposals import NO_SLOT, Proposal
from tasks.correspond.pairing.ranking import Candidate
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


def difference(best: Candidate, second: Proposal) -> str:
    """How the second pairing differs from the best, in words."""
    names, rows = [name for name, _ in limb_names(best.proposal)], []
    for anatomy, rings, tips in zip(best.anatomies, (best.source, best.target), second.tips.T, strict=True):
        shares = anatomy.limbs.depth[:, tips] / rings.depth[:, :1]
        rows.append(np.where(shares.min(axis=0) < 1, shares.argmin(axis=0), -1).tolist())
    partners, called = (
        dict(zip(*rows, strict=True)),
        [*(f"the target's {name}" for name in names), "another limb"],
    )
    changes = [
        f"{name} to {called[partners[row]]}" if row in partners else f"{name} unpaired"
        for row, name in enumerate(names)
        if partners.get(row) != row
    ]
    return ", ".join(changes) or "the same limbs, with other tips or more of them"
