"""Patent step 3-2: recover a side's cage on another skeleton.

A cage vertex hangs from an anchor on its bones, which is a mix of joints, so it stretches with them. Its arm
turns by the mean of their orientations, and never shortens, so a twisted limb is not pinched.
"""

from dataclasses import dataclass

import numpy as np

from tasks.blend.track import Track, chained, turned
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import lengths, unit
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose, Rig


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
    parents, skin, poses = rig.outline.skeleton.parents, rig.skin.toarray(), (*poses, rig.rest)
    anchors = _anchors(rig.rest, parents, skin)
    stance = chained(track.stance, parents)
    moving = quat.compose(chained(turned(track.changes, track.course, up), parents), stance)
    heading, scale = quat.from_matrix(rig.outline.heading), float(lengths(track.placement[0]))
    bones = quat.compose(quat.inverse(np.r_[moving, stance[None]]), heading)
    to_local, points = unit(skin @ bones), np.array([pose.cage for pose in poses])
    arms = points - anchors @ np.array([pose.joints for pose in poses])
    for frame, turns in enumerate(to_local):
        arms[frame] = scale * quat.rotate(turns, arms[frame])
    return HungCage(skin, anchors, arms.astype(np.float32), points, to_local.astype(np.float32), scale)


def _anchors(rest: Pose, parents: Ints, skin: Floats) -> Floats:
    """The nearest point of each bone. Where a bone branches, the nearer branches count more."""
    own, above = np.eye(len(parents))[1:], np.eye(len(parents))[parents[1:]]
    starts = rest.joints[parents[1:]]
    spans, arms = rest.joints[1:] - starts, rest.cage[:, None] - starts
    along = ((arms * spans).sum(axis=2) / (lengths(spans) ** 2 + 1e-30)).clip(0, 1)
    distance = lengths(arms - along[..., None] * spans)
    nearness = (distance / distance.max() + 1e-6) ** -4
    weights = skin[:, parents[1:]] * nearness / (nearness @ above)[:, parents[1:]]
    childless = skin * ~above.any(axis=0)
    return (weights * along) @ own + (weights * (1 - along)) @ above + childless
