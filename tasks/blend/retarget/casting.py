"""All that is worked out once for a pair, so that each further clip costs little."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.contacts import TOUCHING, lowest
from tasks.blend.ground import GROUND_PERCENTILE
from tasks.blend.retarget.bone_map import bone_shares, carried, limb_places
from tasks.blend.retarget.performance import Performance, Probes, find_probes
from tasks.blend.retarget.reference import across, common_pose, neutral_pose
from tasks.geometry.rotations import rotation_about
from tasks.geometry.skinning import rigid_moves
from tasks.model.armature import Armature
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Rig
from tasks.model.roles import AXIAL, Role
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints

STANDING = 0.05  # of the height: a limb that ends under this is a leg


@dataclass(frozen=True, eq=False)
class Casting:
    """Pairs hold the source's, then the target's. The target is placed in the source's units and axes."""

    armatures: tuple[Armature, Armature]
    probes: tuple[Probes, Probes]
    placement: Floats  # [4, 4] of the target's own coordinates
    up: Floats
    ground: float
    heights: tuple[float, float]  # of the bodies
    shares: Floats  # [target's bones, source's]
    references: tuple[Floats, Floats]  # [B, 4] the turns into the common pose
    aimed: dict[int, Floats]  # for the limbs that point as the source's do, their `limb_places`
    feet: Ints  # limbs
    hips: tuple[Ints, Ints]  # the bones whose joints carry the body
    home: Floats  # [3] the source's hips, where the target's stand in its own pose
    stride: float  # the target's legs against the source's


def cast(
    armatures: tuple[Armature, Armature],
    sequences: tuple[MeshSequence, ...],
    rigs: tuple[Rig, ...],
    on_source: SurfacePoints,
    clip: Performance,
    source_probes: Probes,
    scale: float,
) -> Casting:
    """`on_source` has the target's vertices. `clip` is the one that the pair was mapped with."""
    (source, own), skeleton, up = armatures, rigs[0].embedding.skeleton, rigs[0].embedding.up
    limbs = [
        limb for limb in range(len(skeleton.roles)) if all(len(side.chains[limb].bones) for side in armatures)
    ]
    heading, sides = rigs[1].embedding.heading, _twins(skeleton.limb_names, limbs)
    neutral, facing = neutral_pose(source, clip, sides, up)
    # The rest frames' heading holds their sway.
    turn = np.angle(facing * across(own, own.joints @ heading.T, sides, up).conjugate())
    linear = scale * rotation_about(up, turn) @ heading
    own_heights, heights = (own.points[own.body] @ linear.T @ up, source.points[source.body] @ up)
    ground = float(np.percentile((clip.probes @ up).min(axis=1), GROUND_PERCENTILE))
    # A bind pose stands on the floor, which a clip that leaps or hovers does not show.
    if source.bound and heights.min() < ground + STANDING * np.ptp(heights) < heights.max():
        ground = float(heights.min())

    probes = find_probes(own, linear.T @ up)
    lows = lowest(
        (own.points[probes.vertices] @ linear.T @ up)[None], probes.limb, np.array(limbs, np.int64)
    )[0]
    walked = lowest(
        np.r_[clip.probes @ up - ground, [source.points[source_probes.vertices] @ up - heights.min()]],
        source_probes.limb,
        np.array(limbs, np.int64),
    ).min(axis=0)
    feet = [
        limb
        for limb, low, other in zip(limbs, lows, walked, strict=True)
        if skeleton.roles[limb] not in AXIAL
        and len(skeleton.roles) > 2
        and not (skeleton.roles[limb] is Role.fore and (source.upright or own.upright))
        and (low - own_heights.min() < STANDING * np.ptp(own_heights) or not own.bound)
        and other < (STANDING + TOUCHING) * np.ptp(heights)
    ]
    hips = [np.array([side.chains[limb].bones[0] for limb in feet] or [0]) for side in armatures]
    home = source.joints[hips[0]].mean(axis=0)
    if not source.bound:
        start = clip.joints[0, hips[0]].mean(axis=0)
        home = start + ((home - start) @ up) * up
    shift = home - linear @ own.joints[hips[1]].mean(axis=0)
    shift += (ground - own_heights.min() - shift @ up) * up
    placement = rigid_moves(linear, np.zeros(3), shift)
    target = _placed(own, placement)

    mixes = carried(sequences[0].faces, on_source, len(source.points))
    places = {limb: limb_places(source, target, limb, mixes @ source.points) for limb in limbs}
    people, sizes = source.upright and target.upright, (float(np.ptp(heights)), float(np.ptp(own_heights)))
    legs = [sum(_leg_length(side, limb) for limb in feet) for side in (source, target)]
    return Casting(
        (source, target),
        (source_probes, probes),
        placement,
        up,
        ground,
        sizes,
        bone_shares(source, target, sequences[1].faces, mixes, places, skeleton.roles),
        common_pose(source, target, clip, places, skeleton.roles, neutral),
        {
            limb: places[limb][: target.wrist(limb) + 1]
            for limb in limbs
            if people and skeleton.roles[limb] in (Role.fore, Role.hind)
        },
        np.array(feet, np.int64),
        (hips[0], hips[1]),
        home,
        legs[1] / legs[0] if feet else 1.0,
    )


def _twins(names: tuple[str, ...], limbs: list[int]) -> Ints:
    """[2, k] the left ones among these limbs, and the right ones that go with them."""
    number = {names[limb]: limb for limb in limbs}
    pairs = [(limb, number.get(name.replace("left", "right", 1), limb)) for name, limb in number.items()]
    return np.array([pair for pair in pairs if pair[0] != pair[1]], np.int64).reshape(-1, 2).T


def _placed(armature: Armature, placement: Floats) -> Armature:
    def moved(points: Floats) -> Floats:
        return points @ placement[:3, :3].T + placement[:3, 3]

    chains = tuple(replace(chain, tip=moved(chain.tip)) for chain in armature.chains)
    return replace(armature, joints=moved(armature.joints), points=moved(armature.points), chains=chains)


def _leg_length(armature: Armature, limb: int) -> float:
    """A person's steps go with the leg down to the ankle, and not with the size of the shoe."""
    arcs, knots = armature.arcs(limb), armature.chains[limb].knots
    return float(
        np.interp(knots[-1] if armature.upright and len(knots) else np.inf, np.arange(len(arcs)), arcs)
    )
