"""Follow a plan, made by the search or edited by the user: fit the guide and draw both outlines."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.registration import Pins
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Ints
from tasks.model.plan import Guide, Plan
from tasks.model.rig import Outline
from tasks.rig.anatomy import with_tips
from tasks.rig.guide import fit_guide
from tasks.rig.limb_warp import Body
from tasks.rig.outline import draw_outlines
from tasks.rig.stations import STATIONS, ring_centres, stations

MARKER_PULL = 0.05


@dataclass(frozen=True, eq=False)
class Match:
    guide: Guide
    outlines: tuple[Outline, Outline]
    notes: tuple[str, ...]


def follow_plan(source: Anatomy, target: Anatomy, plan: Plan, marked: Ints | None) -> Match:
    """`marked` [k, 2] holds the proxy vertices of the user's markers."""
    sides = [_with_planned_limbs(anatomy, plan, side) for side, anatomy in enumerate((source, target))]
    one, other = (_body(anatomy, plan, side) for side, anatomy in enumerate(sides))
    pins = (
        None
        if marked is None
        else Pins(marked[:, 0], other.points[marked[:, 1]], np.full(len(marked), MARKER_PULL))
    )
    guide = fit_guide(one, other, pins)
    *outlines, notes = draw_outlines(sides[0], sides[1], plan, guide)
    return Match(guide, (outlines[0], outlines[1]), notes)


def _with_planned_limbs(anatomy: Anatomy, plan: Plan, side: int) -> Anatomy:
    wanted, found = np.array([limb.tips[side] for limb in plan.limbs]), anatomy.limbs.tips
    is_found = wanted[:, None] == anatomy.proxy.input_near(found)
    return with_tips(
        anatomy,
        np.where(is_found.any(axis=1), found[is_found.argmax(axis=1)], anatomy.proxy.vertex_near(wanted)),
    )


def _body(anatomy: Anatomy, plan: Plan, side: int) -> Body:
    """Stations evenly spaced on the source, and on the target through the plan's joints."""
    depth = []
    for limb in plan.limbs:
        knots = np.r_[[[0, 0]], limb.joints[::-1], [limb.base]]
        depth.append(np.interp(np.linspace(limb.base[0], 0, STATIONS), knots[:, 0], knots[:, side]))
    rings = stations(anatomy, ring_centres(anatomy), np.arange(len(plan.limbs)), np.array(depth))
    return Body.of(anatomy, rings, int(np.searchsorted(anatomy.frames, plan.rest[side])), coarse=False)
