"""Patent steps 3-2 to 3-4 for one output frame: recover both cages, rebuild both meshes, mix the vertices."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.body import Body
from tasks.blend.rebuild import add_rebuilt
from tasks.blend.skeleton import Skeletons
from tasks.blend.sweep import Sweep
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import unit
from tasks.geometry.sampling import Taps
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Cast:
    """What is posed. Pairs hold the source's, then the target's."""

    bodies: tuple[Body, ...]
    sequences: tuple[MeshSequence, ...]
    lending: tuple[Floats, ...]  # may be empty if shape and motion weights are always equal


@dataclass(frozen=True, eq=False)
class Choreography:
    """How it is posed in every output frame."""

    skeletons: Skeletons
    taps: tuple[Taps, ...]
    shape: Floats  # [T]
    motion: Floats  # [T]
    target_size: float  # against the source's
    sweep: Sweep
    belt: Floats  # [T - 1] or, in a loop, [T]: how far the ground moves to the next frame, complex
    planted: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Frame:
    vertices: Floats  # [N, 3]
    cages: tuple[Floats, ...]


def only_vertices(cast: Cast, plan: Choreography, vertices: Ints) -> tuple[Cast, Choreography]:
    bodies = tuple(body.at_vertices(vertices) for body in cast.bodies)
    return replace(cast, bodies=bodies), replace(plan, sweep=plan.sweep.at_vertices(vertices))


def pose_frame(index: int, cast: Cast, plan: Choreography) -> Frame:
    """A side shows its own frame as far as it gives both shape and motion. For the rest of its share of the
    shape it shows its rest frame, with the other cage's deformation, and so keeps its own fine detail.
    """
    joints, orientations = plan.skeletons.joints[index], plan.skeletons.orientations[index]
    taps, growth = [both[index] for both in plan.taps], 1 + plan.shape[index] * (plan.target_size - 1)
    shape, motion = (plan.sweep.local(w[index], plan.sweep.vertices) for w in (plan.shape, plan.motion))
    turns = [unit(body.cage.skin @ orientations) for body in cast.bodies]
    moved, resting = [], []
    for body, turn, at in zip(cast.bodies, turns, taps, strict=True):
        cage, matrices = body.cage, growth * quat.to_matrix(turn)
        anchors = cage.anchors @ joints
        moved.append(anchors + np.einsum("cab,cb->ca", matrices, at.of(cage.arms)))
        resting.append(anchors + np.einsum("cab,cb->ca", matrices, cage.arms[-1]))

    total, cages = np.zeros((len(cast.bodies[0].binding.bary), 3)), list(moved)
    for side, body in enumerate(cast.bodies):
        cage, at, frames = body.cage, taps[side], cast.sequences[side].vertices
        wanted, given = (shape, motion) if side else (1 - shape, 1 - motion)
        own, scale = np.minimum(wanted, given), growth * cage.scale
        if own.any():
            turn = quat.compose(turns[side], at.of_rotations(cage.to_local))
            table = np.concatenate([moved[side], at.of(cage.points), turn], axis=1)
            in_input = Taps(at.frames + body.track.playback.first, at.weights)
            add_rebuilt(total, own, body.binding, table, scale, frames, in_input)
        if (lent := wanted - own).any():
            borrowed = resting[side] + cast.lending[side] @ (moved[1 - side] - resting[1 - side])
            turn = quat.compose(turns[side], cage.to_local[-1])
            table = np.concatenate([borrowed, cage.points[-1], turn], axis=1)
            add_rebuilt(
                total, lent, body.binding, table, scale, frames, Taps(np.array([body.rest_frame]), np.ones(1))
            )
            cages[side] = moved[side] + lent.sum() / wanted.sum() * (borrowed - moved[side])
    return Frame(total.astype(np.float32), tuple(cage.astype(np.float32) for cage in cages))
