"""Patent step 3-2: recover a side's cage on another skeleton.

A cage vertex hangs from an anchor on its bones, which is a mix of joints, so it stretches with them. Its arm
turns by the mean of their orientations, and never shortens, so a twisted limb is not pinched.
"""

from dataclasses import dataclass

import numpy as np

from tasks.blend.track import Track, chained, turned
from tasks.geometry import quaternions as quat
from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.quaternions import rotated
from tasks.geometry.sampling import Taps
from tasks.geometry.vector import along, cross, dot
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose, Rig

NEW = slice(3)  # the columns of a recovered cage that hold its vertices
REST = -1  # the frame of a hung cage that holds the rest pose


@dataclass(frozen=True, eq=False)
class HungCage:
    """One side's cage in each frame of its range, and then at rest."""

    skin: Floats  # [C, J]
    anchors: Floats  # [C, J]
    arms: Floats  # [F + 1, C, 3] in each vertex's local frame, and the source's units
    points: Floats  # [F + 1, C, 3] in the input's own coordinates
    to_local: Floats  # [F + 1, C, 4] from the input's axes to the local frames
    scale: float  # from the input's units to the source's


def hang_cage(rig: Rig, track: Track, poses: tuple[Pose, ...], up: Floats) -> HungCage:
    parents, skin, poses = rig.embedding.skeleton.parents, rig.skin.toarray(), (*poses, rig.rest)
    anchors = _anchors(rig.rest, parents, skin)
    stance = chained(track.stance, parents)
    moving = quat.compose(chained(turned(track.changes, track.course, up), parents), stance)
    heading, scale = quat.from_matrix(rig.embedding.heading), float(lengths(track.placement[0]))
    bones = quat.compose(quat.inverse(np.r_[moving, track.rest_orientations[None]]), heading)
    to_local, points = unit(skin @ bones), np.array([pose.cage for pose in poses])
    arms = points - anchors @ np.array([pose.joints for pose in poses])
    for frame, turns in enumerate(to_local):
        arms[frame] = scale * quat.rotate(turns, arms[frame])
    return HungCage(skin, anchors, arms, points, to_local, scale)


def recover(cage: HungCage, joints: Floats, orientations: Floats, growth: Floats, taps: Taps) -> Floats:
    """[B, C, 10]: each vertex on these skeletons, in the input at `taps`, and its turn from there to here."""
    anchors, turns = cage.anchors @ joints, cage.skin @ orientations
    return _recover(anchors, turns, growth, cage.arms, cage.points, cage.to_local, taps.frames, taps.weights)


@kernel
def _recover(
    anchors: Floats,
    turns: Floats,
    growth: Floats,
    arms: Floats,
    points: Floats,
    to_local: Floats,
    frames: Ints,
    weights: Floats,
) -> Floats:
    table = np.empty((len(turns), turns.shape[1], 10))
    for b in range(len(turns)):
        for c in range(turns.shape[1]):
            arm = point = back = (0.0, 0.0, 0.0)
            back_scalar = 0.0
            for tap in range(frames.shape[1]):
                f, w = frames[b, tap], weights[b, tap]
                arm = along(arm, w, (arms[f, c, 0], arms[f, c, 1], arms[f, c, 2]))
                point = along(point, w, (points[f, c, 0], points[f, c, 1], points[f, c, 2]))
                back = along(back, w, (to_local[f, c, 0], to_local[f, c, 1], to_local[f, c, 2]))
                back_scalar += w * to_local[f, c, 3]
            axis, scalar = (turns[b, c, 0], turns[b, c, 1], turns[b, c, 2]), turns[b, c, 3]
            anchor = anchors[b, c, 0], anchors[b, c, 1], anchors[b, c, 2]
            new = along(anchor, growth[b], rotated(axis, scalar, arm))
            turn = along(along(cross(axis, back), scalar, back), back_scalar, axis)
            for x in range(3):
                table[b, c, x], table[b, c, 3 + x], table[b, c, 6 + x] = new[x], point[x], turn[x]
            table[b, c, 9] = scalar * back_scalar - dot(axis, back)
    return table


def _anchors(rest: Pose, parents: Ints, skin: Floats) -> Floats:
    """The nearest point of each bone. Where a bone branches, the nearer branches count more."""
    own, above = np.eye(len(parents))[1:], np.eye(len(parents))[parents[1:]]
    starts = rest.joints[parents[1:]]
    spans, arms = rest.joints[1:] - starts, rest.cage[:, None] - starts
    share = ((arms * spans).sum(axis=2) / (lengths(spans) ** 2 + 1e-30)).clip(0, 1)
    distance = lengths(arms - share[..., None] * spans)
    nearness = (distance / distance.max() + 1e-6) ** -4
    weights = skin[:, parents[1:]] * nearness / (nearness @ above)[:, parents[1:]]
    childless = skin * ~above.any(axis=0)
    return (weights * share) @ own + (weights * (1 - share)) @ above + childless
