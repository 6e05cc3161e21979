"""Let the target's feet meet the ground as the source's do."""

import numpy as np

from tasks.blend.contacts import CLEAR, TOUCHING, held, lowest, nearness, sole_steps, worst_drift
from tasks.blend.foot_targets import FootTargets
from tasks.blend.ground import CREEP, GROUND_PERCENTILE, Footing, Ground
from tasks.blend.planting import above_ground, plant
from tasks.blend.retarget.casting import STANDING, Casting
from tasks.blend.retarget.performance import Performance, Probes, limb_line, limb_of_bones
from tasks.blend.skeleton import Skeletons
from tasks.blend.stage import Stage
from tasks.geometry import quaternions as quat
from tasks.geometry.level import from_level, to_level
from tasks.geometry.mesh import lengths
from tasks.geometry.sampling import smoothstep
from tasks.geometry.skinning import rigid_moves, skinned
from tasks.model.armature import Armature
from tasks.model.arrays import Floats
from tasks.model.motion import Footwork

BRISK = 0.5  # body heights a second
TRIES, MARGIN = 4, 0.85
UNNOTICED = 0.2  # % of the height
SAME_POSE = 0.01  # radians: a clip whose last frame is this like its first is a loop


def on_the_ground(
    casting: Casting, clip: Performance, posed: Skeletons, plant_feet: bool
) -> tuple[Skeletons, Footwork, Footwork]:
    """The bones with their feet planted, and the footwork of the source and of the result."""
    source, slips = _footing(casting, 0, clip.probes, clip.fps)
    legs = _Legs(casting.armatures[1], casting.probes[1], posed)
    swinging = _swinging(source, slips, clip.fps)
    allowed = (
        100 * worst_drift(slips, source.footwork.contacts & (swinging < 0.5)) / source.height + UNNOTICED
    )
    tries, kept = [], casting.stride
    # Longer legs magnify a slip. As much of it is kept as the source has for its height, or else less.
    for tries_left in range(TRIES - 1, -1, -1):
        posed = _planted(casting, clip, legs, source, kept * slips, swinging) if plant_feet else posed
        tries.append((posed, _footing(casting, 1, legs.probes(posed), clip.fps)[0].footwork))
        if not plant_feet or (sliding := tries[-1][1].sliding) <= allowed:
            break
        kept *= MARGIN * allowed / sliding * (tries_left > 1)
    posed, footwork = min(tries, key=lambda tried: tried[1].sliding)
    return posed, source.footwork, footwork


def _swinging(source: Footing, slips: Floats, fps: float) -> Floats:
    """[T, L] from 0 to 1: the foot outruns the body. It may scrape the ground then, but is not planted."""
    if len(slips) == 0:
        return np.zeros(source.footwork.contacts.shape)
    pace = abs(source.belt) + np.abs(np.diff(source.level.mean(axis=1))).mean()
    speeds = np.pad(abs(slips), [(1, 1), (0, 0)], "edge") / max(pace, BRISK * source.height / fps)
    return smoothstep(2 * np.minimum(speeds[1:], speeds[:-1]) - 1)


def _footing(casting: Casting, side: int, probes: Floats, fps: float) -> tuple[Footing, Floats]:
    """With each foot's slips [T - 1, L], against the ground that runs under a clip that stays in place."""
    height, limb = casting.heights[side], casting.probes[side].limb
    level, heights = to_level(probes, casting.up), probes @ casting.up - casting.ground
    # A clip that hovers or sinks a little has a ground of its own. The result stands on the real one.
    own = float(np.percentile(heights.min(axis=1), GROUND_PERCENTILE))
    heights -= own * (side == 0 and abs(own) < STANDING * height)
    steps = sole_steps(level, heights / height, limb, casting.feet)
    contacts = lowest(heights, limb, casting.feet) < TOUCHING * height
    borne = steps[held(contacts)]
    belt = complex(np.median(borne.real), np.median(borne.imag)) if len(borne) else 0j
    belt *= abs(belt) * fps > CREEP * height
    depth = max(-float(heights.min()), 0.0)
    footwork = Footwork(contacts, 100 * worst_drift(steps - belt, contacts) / height, 100 * depth / height)
    return Footing(
        casting.ground, casting.ground - depth, height, level, heights, 1.0, belt, footwork
    ), steps - belt


class _Legs:
    """The target's limbs as chains that end in a tip, which is how they are planted."""

    def __init__(self, armature: Armature, probes: Probes, posed: Skeletons) -> None:
        self._armature, self._probes, self.count = armature, probes.vertices, len(armature.parents)
        lasts = [chain.bones[-1] if len(chain.bones) else 0 for chain in armature.chains]
        tips = [
            limb_line(armature, limb, posed.orientations, posed.joints)[:, -1:]
            if len(chain.bones)
            else posed.joints[:, :1]
            for limb, chain in enumerate(armature.chains)
        ]
        self.start = Skeletons(
            np.hstack([posed.joints, *tips]), np.hstack([posed.orientations, posed.orientations[:, lasts]])
        )
        self.chains = [np.r_[chain.bones, self.count + limb] for limb, chain in enumerate(armature.chains)]
        self._leader, beside = np.arange(self.count), limb_of_bones(armature) >= 0
        beside[np.concatenate([np.arange(0), *(chain.bones for chain in armature.chains)])] = False
        for bone in np.flatnonzero(beside):
            self._leader[bone] = self._leader[armature.parents[bone]]

    def whole(self, moved: Skeletons) -> Skeletons:
        """With toes and twist bones carried along, and each limb back in its socket."""
        start, leader, count = self.start, self._leader, self.count
        joints = moved.joints[:, : start.joints.shape[1]].copy()
        for chain in self.chains:
            slide = (joints - start.joints)[:, chain[0]] - (joints - start.joints)[:, 0]
            joints[:, chain] -= slide[:, None]
        turns = quat.compose(moved.orientations[:, leader], quat.inverse(start.orientations[:, leader]))
        arms = quat.rotate(turns, start.joints[:, :count] - start.joints[:, leader])
        return Skeletons(joints[:, leader] + arms, quat.compose(turns, start.orientations[:, :count]))

    def probes(self, posed: Skeletons) -> Floats:
        armature, vertices = self._armature, self._probes
        moves = rigid_moves(quat.to_matrix(posed.orientations), armature.joints, posed.joints)
        return skinned(armature.points[vertices], armature.weights[vertices], moves)


def _planted(
    casting: Casting, clip: Performance, legs: _Legs, source: Footing, slips: Floats, swinging: Floats
) -> Skeletons:
    up, feet, probes, height = casting.up, casting.feet, casting.probes[1], casting.heights[1]
    gaps = quat.to_vector(quat.shortest(quat.compose(clip.turns[-1], quat.inverse(clip.turns[0]))))
    cyclic = len(clip.turns) > 4 and lengths(gaps).max() < SAME_POSE
    count, start, growth = len(clip.turns) - int(cyclic), legs.start, height / source.height
    lap = complex(to_level(start.joints[-1, 0] - start.joints[0, 0], up))

    def closed(skeletons: Skeletons, ahead: complex) -> Skeletons:
        """With a loop's last frame again, which is left out while it is planted."""
        if not cyclic:
            return skeletons
        joints = skeletons.joints[:1] + from_level(np.array(ahead), up)
        return Skeletons(
            np.r_[skeletons.joints, joints], np.r_[skeletons.orientations, skeletons.orientations[:1]]
        )

    def probe(skeletons: Skeletons) -> Floats:
        return legs.probes(legs.whole(closed(skeletons, lap)))[:count]

    floor = casting.ground + growth * (source.floor - casting.ground)
    footing = Footing(casting.ground, floor, height, source.level, source.heights, 1.0, 0j, source.footwork)
    every, in_place = np.ones(count, bool), source.belt != 0 or (cyclic and abs(lap) < CREEP * height)
    steps = len(slips)
    stage = Stage(
        Ground(probes.vertices, probes.limb, feet, (footing,)),
        up,
        np.full(count, height),
        every,
        every,
        True,
        clip.fps,
        np.full(steps, casting.stride * source.belt),
        np.full(steps, float(in_place)),
        (1, lap) if cyclic else None,
    )
    skeletons = Skeletons(start.joints[:count], start.orientations[:count])
    if count > 2 and source.footwork.contacts.any():
        lows = lowest(source.heights[:count], casting.probes[0].limb, feet)
        # Near the ground, heights are at least the same share of the body's as in the source.
        wanted = lows * (
            casting.stride + max(growth - casting.stride, 0) * nearness(lows / source.height / 3)
        )
        wanted += swinging[:count] * (np.maximum(stage.feet(probe(skeletons))[0], CLEAR * height) - wanted)
        targets = FootTargets(wanted, slips, np.zeros_like(skeletons.joints))
        skeletons, stage = plant(skeletons, legs.chains, stage, probe, targets)
        # A game runs its ground at one speed, so the body sways instead.
        sway = from_level(np.r_[0, (stage.belt.mean() * bool(source.belt) - stage.belt).cumsum()], up)
        sway -= cyclic * np.linspace(0, 1, len(sway))[:, None] * sway[-1]
        skeletons = Skeletons(skeletons.joints + sway[:count, None], skeletons.orientations)
    return legs.whole(closed(above_ground(skeletons, stage, probe), stage.lap[1] if stage.lap else 0))
