"""Patent steps 3-2 to 3-4 for output frames: recover both cages, rebuild both meshes, mix the vertices."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.body import Body
from tasks.blend.cage import NEW, recover
from tasks.blend.rebuild import add_rebuilt
from tasks.blend.skeleton import Skeletons
from tasks.blend.stage import Stage
from tasks.blend.sweep import Sweep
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
    growth: Floats  # [T] the size, against the source's
    target_size: float  # its value at shape weight 1
    sweep: Sweep
    stage: Stage
    planted: bool
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Frame:
    vertices: Floats  # [N, 3]
    cages: tuple[Floats, ...]


def only_vertices(cast: Cast, plan: Choreography, vertices: Ints) -> tuple[Cast, Choreography]:
    bodies = tuple(body.at_vertices(vertices) for body in cast.bodies)
    return replace(cast, bodies=bodies), replace(plan, sweep=plan.sweep.at_vertices(vertices))


def pose_frame(index: int, cast: Cast, plan: Choreography) -> Frame:
    vertices, cages = pose_frames(np.array([index]), cast, plan)
    return Frame(vertices[0].astype(np.float32), tuple(cage[0].astype(np.float32) for cage in cages))


def pose_frames(frames: Ints, cast: Cast, plan: Choreography) -> tuple[Floats, list[Floats]]:
    """The vertices [B, N, 3] and both cages [B, C, 3] in these output frames.

    A side shows its own frame as far as it gives both shape and motion. For the rest of its share of the
    shape it shows its rest frame, with the other cage's deformation, and so keeps its own fine detail.
    """
    skeletons = plan.skeletons.joints[frames], plan.skeletons.orientations[frames]
    growth, taps = plan.growth[frames], [both[frames] for both in plan.taps]
    shape, motion = (plan.sweep.local(w[frames], plan.sweep.vertices) for w in (plan.shape, plan.motion))
    own = [recover(body.cage, *skeletons, growth, at) for body, at in zip(cast.bodies, taps, strict=True)]
    if (shape != motion).any():
        at_rest = Taps(np.full((len(frames), 1), -1), np.ones((len(frames), 1)))
        resting = [recover(body.cage, *skeletons, growth, at_rest) for body in cast.bodies]

    total = np.zeros((len(frames), len(cast.bodies[0].binding.bary), 3))
    cages = [cage[..., NEW] for cage in own]
    for side, (body, at) in enumerate(zip(cast.bodies, taps, strict=True)):
        wanted, given = (shape, motion) if side else (1 - shape, 1 - motion)
        kept, scale, clip = np.minimum(wanted, given), growth * body.cage.scale, cast.sequences[side].vertices
        in_clip = replace(at, frames=at.frames + body.track.playback.first)
        add_rebuilt(total, kept, body.binding, own[side], scale, clip, in_clip)
        if (lent := wanted - kept).any():
            cage = resting[side].copy()
            cage[..., NEW] += cast.lending[side] @ (own[1 - side] - resting[1 - side])[..., NEW]
            in_clip = replace(at_rest, frames=np.full_like(at_rest.frames, body.rest_frame))
            add_rebuilt(total, lent, body.binding, cage, scale, clip, in_clip)
            share = lent.sum(axis=1) / (wanted.sum(axis=1) + 1e-30)
            cages[side] = cages[side] + share[:, None, None] * (cage[..., NEW] - cages[side])
    return total, cages
