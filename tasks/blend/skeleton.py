"""Patent step 3-1: the shared skeleton of every output frame, from blended angles and bone lengths."""

from collections.abc import Sequence
from dataclasses import dataclass

from tasks.blend.track import Track, chained, turned
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.sampling import Taps
from tasks.model.arrays import Floats, Ints

MOST_RESCALING = 4.0  # of a joint's own sliding, when it is lent to a longer or a shorter bone


@dataclass(frozen=True, eq=False)
class Skeletons:
    joints: Floats  # [T, J, 3]
    orientations: Floats  # [T, J, 4]

    def copy(self) -> "Skeletons":
        return Skeletons(self.joints.copy(), self.orientations.copy())


def mixed(pair: Sequence[Floats | float] | Floats, weight: Floats) -> Floats:
    return (1 - weight) * pair[0] + weight * pair[1]


def blend_orientations(
    tracks: tuple[Track, ...],
    taps: tuple[Taps, ...],
    parents: Ints,
    shape: Floats,
    motion: Floats,
    course: Floats,
    up: Floats,
) -> Floats:
    """[T, J, 4], from weights [T, J]. Stance follows the shape, and the change from rest the motion.

    Rotation vectors are mixed, so a joint passes through its rest angle between opposite twists.
    """
    stance = quat.from_vector(mixed([quat.to_vector(track.stance) for track in tracks], shape[..., None]))
    changes = [quat.to_vector(at.of_rotations(track.changes)) for track, at in zip(tracks, taps, strict=True)]
    change = turned(quat.from_vector(mixed(changes, motion[..., None])), course, up)
    return quat.compose(chained(change, parents), chained(stance, parents))


def blend_joints(
    tracks: tuple[Track, ...],
    taps: tuple[Taps, ...],
    parents: Ints,
    shape: Floats,
    motion: Floats,
    orientations: Floats,
) -> Floats:
    """[T, J, 3], with the root at the origin. Bone lengths follow the shape weight."""
    shape, motion = shape[..., None], motion[..., None]
    rests = [track.rest_offsets for track in tracks]
    spans = [lengths(rest)[:, None] + 1e-30 for rest in rests]
    span = mixed(spans, shape)
    slides = [
        (at.of(track.offsets) - track.rest_offsets) * (span / own).clip(1 / MOST_RESCALING, MOST_RESCALING)
        for track, at, own in zip(tracks, taps, spans, strict=True)
    ]
    joints = quat.rotate(orientations[:, parents], unit(mixed(rests, shape)) * span + mixed(slides, motion))
    for joint, parent in enumerate(parents[1:], start=1):
        joints[:, joint] += joints[:, parent]
    return joints
