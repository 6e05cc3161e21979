"""Patent steps 3-2 to 3-4 for output frames: recover both cages, rebuild both meshes, mix the vertices."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.body import Body
from tasks.blend.cage import NEW, REST, recover
from tasks.blend.cage_transfer import CageTransfer
from tasks.blend.handover import detour_shares, hidden_away, shown
from tasks.blend.rebuild import add_rebuilt
from tasks.blend.skeleton import Skeletons
from tasks.blend.stage import Stage
from tasks.blend.sweep import Sweep
from tasks.geometry.sampling import Taps
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Cast:
    """What is posed. Pairs hold the source's, then the target's."""

    bodies: tuple[Body, ...]
    sequences: tuple[MeshSequence, ...]
    transfer: CageTransfer | None  # not needed if shape and motion weights are always equal


@dataclass(frozen=True, eq=False)
class BlendedSkeletons:
    """How it is posed in every output frame."""

    skeletons: Skeletons
    taps: tuple[Taps, ...]
    shape: Floats  # [T]
    motion: Floats  # [T]
    growth: Floats  # [T] the size, against the source's
    target_size: float  # its value at shape weight 1
    sweep: Sweep
    stage: Stage
    planted: bool
    notes: tuple[str, ...]

    def shown(self) -> Mask:
        """[T, 2] whether each layer is to be drawn."""
        return shown(self.sweep.local(self.shape, np.array([0, self.sweep.last])))


@dataclass(frozen=True, eq=False)
class Frame:
    vertices: Floats  # [N, 3]
    cages: tuple[Floats, ...]
    joints: Floats  # [J, 3]


def only_vertices(cast: Cast, blended: BlendedSkeletons, vertices: Ints) -> tuple[Cast, BlendedSkeletons]:
    bodies = tuple(body.at_vertices(vertices) for body in cast.bodies)
    return replace(cast, bodies=bodies), replace(blended, sweep=blended.sweep.at_vertices(vertices))


def pose_frame(index: int, cast: Cast, blended: BlendedSkeletons) -> Frame:
    frames, handover = np.array([index]), cast.bodies[0].handover
    points, cages = pose_frames(frames, cast, blended)
    vertices, carrier = np.split(points[0], [len(cast.bodies[0].binding.bary)])
    if handover and len(carrier):
        shape = blended.sweep.local(blended.shape[index], blended.sweep.vertices)
        vertices = hidden_away(handover, vertices, carrier, shape, blended.growth[index])
    shown_cages = tuple(cage[0].astype(np.float32) for cage in cages)
    return Frame(vertices.astype(np.float32), shown_cages, blended.skeletons.joints[index])


def pose_frames(frames: Ints, cast: Cast, blended: BlendedSkeletons) -> tuple[Floats, list[Floats]]:
    """The vertices [B, N, 3] and both cages [B, C, 3] in these output frames.

    Of two layers, neither is sunk yet. The carrier's vertices follow theirs, unless only some are posed.
    """
    source, sweep = cast.bodies[0], blended.sweep
    if source.handover is None or source.layers is None:
        return _blend(frames, cast, blended, sweep.vertices, [np.ones((1, 1))] * 2)
    count, shape = len(source.binding.bary), sweep.local(blended.shape[frames], sweep.vertices)
    carrier = np.ones((len(frames), len(source.layers.bary) - 2 * count))
    parts = [np.c_[1 - share, share, carrier] for share in detour_shares(source.handover, shape)]
    delays = np.r_[sweep.vertices, sweep.vertices, sweep.carrier] if sweep.last else sweep.vertices
    total, cages = _blend(frames, cast, blended, delays, parts)
    total[:, count : 2 * count] += total[:, :count]
    return total[:, count:], cages


def _blend(
    frames: Ints, cast: Cast, blended: BlendedSkeletons, delays: Floats, parts: list[Floats]
) -> tuple[Floats, list[Floats]]:
    """The bound points, with each side's share in them scaled by its `parts`, and both cages.

    A side shows its own frame as far as it gives both shape and motion. For the rest of its share of the
    shape it shows its rest frame, with the other cage's deformation, and so keeps its own fine detail.
    Where both are one character, it takes all of the other's deformation: their frame less their rest frame.
    """
    skeletons = blended.skeletons.joints[frames], blended.skeletons.orientations[frames]
    growth, taps = blended.growth[frames], [both[frames] for both in blended.taps]
    shape, motion = (blended.sweep.local(w[frames], delays) for w in (blended.shape, blended.motion))
    own = [recover(body.cage, *skeletons, growth, at) for body, at in zip(cast.bodies, taps, strict=True)]
    bindings = [body.layers or body.binding for body in cast.bodies]
    total = np.zeros((len(frames), len(bindings[0].bary), 3))

    def add(side: int, shares: Floats, cage: Floats, at: Taps, first: int) -> None:
        body, at = cast.bodies[side], replace(at, frames=at.frames + first)
        add_rebuilt(
            total,
            shares * parts[side],
            bindings[side],
            cage,
            growth * body.cage.scale,
            cast.sequences[side].vertices,
            at,
        )

    wanted, lent = (1 - shape, shape), ((motion - shape).clip(0), (shape - motion).clip(0))
    likeness = cast.transfer.likeness if cast.transfer else 0.0
    for side, body in enumerate(cast.bodies):
        shares = wanted[side] - lent[side] + likeness * lent[1 - side]
        add(side, shares, own[side], taps[side], body.track.playback.first)
    cages = [cage[..., NEW] for cage in own]
    if cast.transfer is None:
        return total, cages

    at_rest = Taps(np.full((len(frames), 1), REST), np.ones((len(frames), 1)))
    resting = [recover(body.cage, *skeletons, growth, at_rest) for body in cast.bodies]
    for side, body in enumerate(cast.bodies):
        add(side, -likeness * lent[1 - side], resting[side], at_rest, body.rest_frame - REST)
        if lent[side].any():
            loan = cast.transfer.matrices[side] @ (own[1 - side] - resting[1 - side])[..., NEW]
            cage = resting[side].copy()
            cage[..., NEW] += (1 - likeness) * loan
            add(side, lent[side], cage, at_rest, body.rest_frame - REST)
            share = lent[side].sum(axis=1) / (wanted[side].sum(axis=1) + 1e-30)
            cages[side] = cages[side] + share[:, None, None] * (resting[side][..., NEW] + loan - cages[side])
    return total, cages
