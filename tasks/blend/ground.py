"""Find each clip's ground, its feet, and how fast the ground runs under a clip that stays in place."""

from dataclasses import dataclass

import numpy as np

from tasks.blend.body import Body
from tasks.blend.contacts import TOUCHING, held, lowest, sole_steps, worst_drift
from tasks.geometry.level import to_level
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.sampling import taps_at
from tasks.model.arrays import Floats, Ints
from tasks.model.motion import Footwork
from tasks.model.roles import AXIAL
from tasks.model.sequence import MeshSequence

CANDIDATES, SURVEYED_FRAMES = 20_000, 24
LOW = 0.1  # a bone that never comes this near the ground needs no probes, unless it ends a limb
GROUND_PERCENTILE = 20  # of the frames' lowest points: above a stray dip, and below a gallop's flight
UPRIGHT = 0.4  # a leg's base is above the ground by this share of its length; a lying limb's is not
CREEP = 0.02  # body heights a second: a slower ground is at rest
_DIRECTIONS = unit(np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T.astype(float))


@dataclass(frozen=True, eq=False)
class Footing:
    """One side, in the source's units and axes."""

    ground: float
    floor: float  # the clip's lowest point
    height: float  # of the body
    level: Floats  # [F, S] the probes, relative to the root and its course, complex
    heights: Floats  # [F, S] above the ground
    leg: float  # the legs' mean length, or 1 without legs
    belt: complex  # the ground's motion in one frame, relative to the course
    footwork: Footwork


@dataclass(frozen=True, eq=False)
class Ground:
    probes: Ints  # [S] vertices of the compatible mesh that may be the lowest
    limb: Ints  # [S] -1 in the torso
    feet: Ints  # the limbs that stand on the ground in either clip
    sides: tuple[Footing, ...]

    @property
    def raised(self) -> float:
        """How far the target is moved up: onto the source's ground, and a little more if it dips deeper."""
        source, target = self.sides
        deeper = (target.ground - target.floor) - (source.ground - source.floor)
        return source.ground - target.ground + min(max(deeper, 0), TOUCHING * target.height)


def find_ground(bodies: tuple[Body, ...], sequences: tuple[MeshSequence, ...], faces: Ints) -> Ground:
    extents = [_extents(body, sequence) for body, sequence in zip(bodies, sequences, strict=True)]
    probes, limb = _probes(bodies, sequences, faces)
    points, levels, standing = [], [], []
    for body, sequence, (lows, highs) in zip(bodies, sequences, extents, strict=True):
        points.append(body.binding[probes].of(_frames(body, sequence)) @ body.track.placement.T)
        ground, height = np.percentile(lows, GROUND_PERCENTILE), np.median(highs - lows) + 1e-30
        levels.append((float(ground), float(lows.min()), float(height)))
        standing.append(_standing(body, points[-1] @ body.up - ground, limb, ground, height))
    feet = np.flatnonzero(standing[0] | standing[1])
    sides = (_footing(*side, limb, feet) for side in zip(bodies, points, levels, strict=True))
    return Ground(probes, limb, feet, tuple(sides))


def _frames(body: Body, sequence: MeshSequence) -> Floats:
    playback = body.track.playback
    return sequence.vertices[playback.first : playback.first + playback.count]


def _extents(body: Body, sequence: MeshSequence) -> Floats:
    """[2, F]: the surface's lowest and highest level in each frame."""
    used, up = np.flatnonzero(np.bincount(sequence.faces.ravel())), body.up @ body.track.placement
    heights = ((frame @ up)[used] for frame in _frames(body, sequence))
    return np.array([(height.min(), height.max()) for height in heights]).T


def _probes(bodies: tuple[Body, ...], sequences: tuple[MeshSequence, ...], faces: Ints) -> tuple[Ints, Ints]:
    """Each low bone's outermost vertices at rest, and its lowest in some frames, on both sides."""
    used, skeleton = np.flatnonzero(np.bincount(faces.ravel())), bodies[0].skeleton
    if handover := bodies[0].handover:  # a patch that shrinks away does not stay where it stood
        used = used[handover.ends[used] == used]
    used = used[:: len(used) // CANDIDATES + 1]
    bodies = tuple(body.at_vertices(used) for body in bodies)
    source = bodies[0].binding
    bone = (source.mixing() @ (source.coordinates @ bodies[0].cage.skin)).argmax(axis=1)
    present = np.unique(bone)
    limbs = skeleton.limb[present]
    wanted, depths = [present[limbs == limb].max() for limb in np.unique(limbs)], []
    for body, sequence in zip(bodies, sequences, strict=True):
        frames, up = _frames(body, sequence), (body.up @ body.track.placement)[:, None]
        heights = body.binding.of(frames[:: len(frames) // SURVEYED_FRAMES + 1] @ up.astype(frames.dtype))[
            ..., 0
        ]
        wanted += list(np.unique(bone[heights.min(axis=0) <= heights.min() + LOW * np.ptp(heights)]))
        depths += [heights, _DIRECTIONS @ body.rest_points(sequence).T]
    table, groups = np.concatenate(depths), [np.flatnonzero(bone == number) for number in np.unique(wanted)]
    chosen = np.unique([group[table[:, group].argmin(axis=1)] for group in groups])
    return used[chosen], skeleton.limb[bone[chosen]]


def _limb_lengths(body: Body) -> Floats:
    return np.array([lengths(body.track.rest_offsets[chain[1:]]).sum() for chain in body.chains()])


def _standing(body: Body, heights: Floats, limb: Ints, ground: float, height: float) -> Floats:
    """Which limbs touch the ground from above. Unrelated poses have no contacts."""
    chains, playback = body.chains(), body.track.playback
    touching = lowest(heights, limb, np.arange(len(chains))) < TOUCHING * height
    if not playback.still:
        touching = held(touching) & playback.flowing
    bases = body.rest_joints[[chain[0] for chain in chains]] @ body.track.placement.T @ body.up - ground
    length = _limb_lengths(body)
    # The two halves of a tube carry no torso, so they are no legs.
    bearing = (len(chains) > 2) & (length > 0) & np.array([role not in AXIAL for role in body.skeleton.roles])
    return touching.any(axis=0) & (bases > UPRIGHT * length) & bearing


def _footing(
    body: Body, points: Floats, levels: tuple[float, float, float], limb: Ints, feet: Ints
) -> Footing:
    (ground, floor, height), track, playback = levels, body.track, body.track.playback
    local = to_level(points - track.root[:, None], body.up) * np.exp(-1j * track.course)[:, None]
    heights = points @ body.up - ground
    # Two laps hold the contact that spans a loop's seam.
    clock = np.arange(2.0 * playback.period + 1 if playback.period else playback.count)
    taps, (course, root) = taps_at(playback, clock), track.route(clock)
    facing, lifts = np.exp(1j * course)[:, None], taps.of(heights) / height
    steps = sole_steps(root[:, None] + facing * taps.of(local), lifts, limb, feet)
    contacts = (lowest(lifts, limb, feet) < TOUCHING) & (playback.flowing or playback.still)
    borne = (steps / facing[:-1])[held(contacts)]
    belt = complex(np.median(borne.real), np.median(borne.imag)) if len(borne) else 0j
    if abs(belt) * playback.fps < CREEP * height:
        belt = 0j
    sliding = worst_drift(steps - belt * facing[:-1], contacts)
    footwork = Footwork(contacts[: playback.count], 100 * sliding / height, 100 * (ground - floor) / height)
    leg = float(_limb_lengths(body)[feet].mean()) if len(feet) else 1.0
    return Footing(ground, floor, height, local, heights, leg, belt, footwork)
