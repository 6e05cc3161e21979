"""Which way a body faces, and what to call its limbs."""

import numpy as np

from tasks.geometry.mesh import unit
from tasks.geometry.rotations import perpendicular
from tasks.model.arrays import Floats, Ints
from tasks.rig.cues import Side
from tasks.rig.stations import stations

LEG_LIFT = 0.25  # a limb that ends lower than this share of the height is a leg
TWINS = 0.2


def _twins(side: Side) -> Ints:
    """[k, 2] left and right limbs in either order, bulkiest first."""
    pairs = np.argwhere(np.triu(side.twinness) > TWINS)
    return pairs[np.argsort(-side.bulk[pairs[:, 0]], kind="stable")]


def _curves(side: Side) -> Floats:
    return stations(side.anatomy, side.usual, np.arange(len(side.bulk)), count=9).centre[0]


def guess_forward(side: Side) -> Floats:
    """Level, and square to the line between twins. Heads are thicker than tails, and toes point ahead."""
    anatomy, twins, curves = side.anatomy, _twins(side), _curves(side)
    legs = twins[(side.lift[twins] < LEG_LIFT).all(axis=1)]
    if len(legs) == 0:
        return perpendicular(anatomy.up)
    across = (curves[twins[:, 0], :3] - curves[twins[:, 1], :3]).mean(axis=1)
    axis = unit(np.cross(np.linalg.svd(across)[2][0], anatomy.up))
    single = np.setdiff1d(np.arange(len(curves)), twins)
    girth = anatomy.limbs.ring_radius[single, : anatomy.limbs.ring_radius.shape[1] // 2].mean(axis=1)
    ahead = girth**2 @ np.sign((curves[single, 4] - curves[legs.ravel(), 0].mean(axis=0)) @ axis)
    if len(legs) == 1:
        ahead = (curves[legs[0], -1] - curves[legs[0], -3]).sum(axis=0) @ axis
    return axis if ahead >= 0 else -axis


def name_limbs(side: Side, forward: Floats) -> list[str]:
    """A name for each limb. Those that fit no familiar part are numbered."""
    twins, curves = _twins(side), _curves(side)
    names = [f"limb-{number + 1}" for number in range(len(curves))]
    low = (side.lift[twins] < LEG_LIFT).all(axis=1)
    if not low.any():
        return names
    legs = sorted(twins[low][:2], key=lambda pair: -curves[pair, 0].sum(axis=0) @ forward)
    kinds = (
        zip(legs, ("foreleg", "hindleg"), strict=True)
        if len(legs) == 2
        else zip([*legs, *twins[~low]], ("leg", "arm"), strict=False)
    )
    left = np.cross(side.anatomy.up, forward)
    for pair, kind in kinds:
        for limb, hand in zip(
            pair[np.argsort(-curves[pair, :3].sum(axis=1) @ left)], ("left", "right"), strict=True
        ):
            names[limb] = f"{hand}-{kind}"
    single = np.setdiff1d(np.arange(len(curves)), twins)
    headward = forward if len(legs) == 2 else forward + side.anatomy.up
    reach = (curves[single].mean(axis=1) - curves[twins.ravel(), 0].mean(axis=0)) @ headward
    if (reach > 0).any():
        names[single[reach.argmax()]] = "head"
    if (reach < 0).any():
        names[single[reach.argmin()]] = "tail"
    return names
