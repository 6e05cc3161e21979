"""Let the user's markers overrule a pairing, and make limbs where none were found."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from tasks.correspond.limb_samples import base_depths
from tasks.correspond.pairing.proposals import NO_SLOT, Proposal
from tasks.geometry.geodesic import edge_graph
from tasks.geometry.limb_rings import with_tips
from tasks.model.anatomy import Anatomy, BodyPlan
from tasks.model.arrays import Ints

OUTER = 0.8  # of a limb's length: a marker nearer to its base says nothing
AT_TIP, SHORTEST_LIMB = 0.04, 0.025  # in sqrt(area)
OVERRULED_COST = 30.0  # in nats, for each limb that markers take from its partner
MOST_LIMBS = 24


def follow_markers(anatomies: tuple[Anatomy, Anatomy], proposal: Proposal, marked: Ints) -> Proposal:
    """`marked` [k, 2] are proxy vertices."""
    sides = list(zip(anatomies, proposal.plans, proposal.tips.T, marked.T, strict=True))
    on_limb, at_peak = (
        np.stack([find(*side) for side in sides], axis=1) for find in (_limb_under, _peak_under)
    )
    pairs, counts = np.unique(on_limb[(on_limb >= 0).all(axis=1)], axis=0, return_counts=True)
    settled: list[set[int]] = [set(), set()]
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        if pair[0] in settled[0] or pair[1] in settled[1]:
            continue
        settled[0].add(pair[0])
        settled[1].add(pair[1])
        is_paired = (proposal.tips == pair).any(axis=0)
        # A tusk that is marked onto a muzzle does not take it from the head.
        if is_paired[0] == is_paired[1] or (at_peak[(on_limb == pair).all(axis=1)] == pair).all(axis=1).any():
            proposal = _with_pair(anatomies, proposal, np.array(pair))
    # The tip of a limb without a partner may grow from any place on the other's torso.
    at_tip = (on_limb == at_peak) & (on_limb >= 0)
    at_peak = np.where(at_tip[:, ::-1] & (on_limb < 0) & (at_peak < 0), marked, at_peak)
    for limbs, peaks in zip(on_limb, at_peak, strict=True):
        is_spare = ~(proposal.tips == limbs).any(axis=0)
        if (peaks >= 0).all() and is_spare.any() and not (proposal.tips == peaks).any():
            proposal = _with_pair(anatomies, proposal, peaks)
    return proposal


def _limb_under(anatomy: Anatomy, plan: BodyPlan, paired: Ints, marked: Ints) -> Ints:
    """The tip of the limb that holds each marker, or -1."""
    limbs = with_tips(anatomy, np.r_[paired, plan.unpaired(paired)])
    shares = limbs.limbs.depth[:, marked] / base_depths(limbs)[:, None]
    return np.where(shares.min(axis=0) < OUTER, limbs.limbs.tips[shares.argmin(axis=0)], -1)


def _peak_under(anatomy: Anatomy, plan: BodyPlan, paired: Ints, marked: Ints) -> Ints:
    """The tip of a limb or else of a mere bump at each marker, or -1."""
    graph, found = edge_graph(anatomy.points, anatomy.proxy.faces), np.full(len(marked), -1)
    for tips in (anatomy.peaks, np.r_[paired, plan.unpaired(paired)]):
        nearest = dijkstra(graph, indices=tips, min_only=True, return_predecessors=True, limit=AT_TIP)[2][
            marked
        ]
        found = np.where(nearest >= 0, nearest, found)
    return found


def _with_pair(anatomies: tuple[Anatomy, Anatomy], proposal: Proposal, pair: Ints) -> Proposal:
    """Partners that are left behind take each other. A pair that leaves some limb no room is not made."""
    held = proposal.tips == pair
    if held.all(axis=1).any():
        return proposal
    tips, slots = proposal.tips.copy(), proposal.slots.copy()
    rows = held.argmax(axis=0)
    if held.any(axis=0).all():
        tips[rows, 1], slots[rows, 1] = tips[rows[::-1], 1], slots[rows[::-1], 1]
    else:
        own = [
            np.r_[np.flatnonzero(plan.tips == tip), NO_SLOT][0]
            for plan, tip in zip(proposal.plans, pair, strict=True)
        ]
        kept = ~held.any(axis=1)
        tips, slots = np.r_[tips[kept], [pair]], np.r_[slots[kept], [own]]
    reach = (base_depths(with_tips(*side)) for side in zip(anatomies, tips.T, strict=True))
    if len(tips) > MOST_LIMBS or min(map(min, reach)) < SHORTEST_LIMB:
        return proposal
    return Proposal(tips, slots, proposal.plans, proposal.cost + OVERRULED_COST * held.any())
