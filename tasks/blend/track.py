"""A clip's skeleton as joint angles and bone offsets, in the source's units and axes.

A bone's orientation is its change from rest after its stance, which is the turn from the source's rest pose
to this side's. So both sides give a bone the same orientation exactly when their local frames coincide.
"""

from dataclasses import dataclass

import numpy as np

from tasks.geometry import quaternions as quat
from tasks.geometry.level import headings, to_level
from tasks.geometry.sampling import Taps, seam_gap, smoothed, taps_at
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose, Rig
from tasks.model.timing import Playback

COURSE_SECONDS = 0.25  # turns quicker than this are sway, and belong to the pose
SLIGHT_TURN, SLIGHT_TRAVEL = 0.06, 0.02  # in one lap, in radians and sizes: a loop that fails to close


@dataclass(frozen=True, eq=False)
class Track:
    playback: Playback
    placement: Floats  # [3, 3] the scaled rotation from the input's own coordinates
    stance: Floats  # [J, 4] relative to the parent's
    rest_orientations: Floats  # [J, 4] in the rest frame itself, which a limb's reference frame need not be
    rest_offsets: Floats  # [J, 3] from the parent, in the axes of its orientation
    rest_root: Floats  # [3]
    changes: Floats  # [F, J, 4] from rest, relative to the parent; the root's is relative to the course
    offsets: Floats  # [F, J, 3]
    root: Floats  # [F, 3]
    course: Floats  # [F] the slow part of the heading
    steps: Floats  # [F - 1] or, in a loop, [period]: the root's level motion, complex
    lap_turn: float  # how much the course changes in one lap of a loop

    def route(self, clock: Floats) -> tuple[Floats, Floats]:
        """The course and the root's level position (complex) at these readings, lap after lap."""
        period = self.playback.period
        if not period:
            taps = taps_at(self.playback, clock)
            return taps.of(self.course), taps.of(np.r_[0, self.steps.cumsum()])
        laps = np.arange(clock.min() // period - 1, clock.max() // period + 2)
        path = np.r_[0, np.outer(np.exp(1j * self.lap_turn * laps), self.steps).cumsum()]
        unrolled = taps_at(Playback(0, len(path), self.playback.fps), clock - laps[0] * period)
        return self.course[0] + self.lap_turn * clock / period, unrolled.of(path)


def chained(local: Floats, parents: Ints) -> Floats:
    """Quaternions [..., J, 4] that are relative to the parent's, made absolute."""
    absolute = local.copy()
    for joint, parent in enumerate(parents[1:], start=1):
        absolute[..., joint, :] = quat.compose(absolute[..., parent, :], local[..., joint, :])
    return absolute


def turned(local: Floats, course: Floats, up: Floats) -> Floats:
    """Relative quaternions [T, J, 4], with the root turned about `up` by the course [T]."""
    root = quat.compose(quat.from_vector(course[:, None] * up), local[:, 0])
    return np.concatenate([root[:, None], local[:, 1:]], axis=1)


def relative(absolute: Floats, parents: Ints) -> Floats:
    local = quat.compose(quat.inverse(absolute[..., parents, :]), absolute)
    local[..., 0, :] = absolute[..., 0, :]
    return local


def make_track(
    rig: Rig, source: Rig, poses: tuple[Pose, ...], playback: Playback, references: list[Pose]
) -> Track:
    """Each joint's change is measured from its pose among the `references`."""
    parents, up, heading = rig.embedding.skeleton.parents, source.embedding.up, rig.embedding.heading
    placement = heading * source.size / rig.size
    count, poses = len(parents), (*references, *poses)
    joints = np.array([pose.joints for pose in poses]) @ placement.T
    rotations = heading @ np.array([pose.rotations for pose in poses]) @ heading.T
    stance = heading @ rig.embedding.frames @ source.embedding.frames.swapaxes(1, 2)
    above = parents.clip(0)
    offsets = np.einsum("fjba,fjb->fja", (rotations @ stance)[:, above], joints - joints[:, above])

    own = np.arange(count)
    reference = chained(relative(quat.from_matrix(rotations[:count]), parents)[own, own], parents)
    rest_offsets, offsets, root, rotations = (
        offsets[own, own],
        offsets[count:],
        joints[count:, 0],
        rotations[count:],
    )
    at_rest = chained(quat.shortest(relative(quat.from_matrix(stance), parents)), parents)

    # The heading is that of the root's rotation: the level parts of the three axes, against their rest.
    yaw = headings(to_level(rotations[:, 0].swapaxes(1, 2), up), to_level(np.eye(3), up))
    lap_turn, steps = 0.0, np.diff(to_level(root, up))
    if playback.period:
        lap_turn, steps = _lap(playback, yaw, steps, source.size)
        course = lap_turn * np.arange(playback.count) / playback.period
        course += (yaw - course).mean()
    else:
        course = (
            smoothed(yaw, COURSE_SECONDS * playback.fps) if playback.flowing else np.full(len(yaw), yaw[0])
        )
    changes = turned(
        relative(quat.compose(quat.from_matrix(rotations), quat.inverse(reference)), parents), -course, up
    )
    return Track(
        playback,
        placement,
        quat.shortest(relative(quat.compose(reference, at_rest), parents)),
        at_rest,
        rest_offsets,
        joints[0, 0],
        quat.continuous(changes) if playback.flowing else quat.shortest(changes),
        offsets,
        root,
        course,
        steps,
        lap_turn,
    )


def _lap(playback: Playback, yaw: Floats, steps: Floats, size: float) -> tuple[float, Floats]:
    """How far a loop turns in one lap, and its steps with the one across the seam."""
    gap = seam_gap(playback.count, playback.period)
    turn = float(gap.of(yaw))
    if abs(turn) <= SLIGHT_TURN + _doubt(playback, yaw):
        turn = 0.0
    if playback.count == playback.period:
        across = (steps[-1] + steps[0] * np.exp(1j * turn)) / 2
        in_place = abs(steps.sum() + across) <= _doubt(playback, np.r_[0, steps.cumsum()])
        steps = np.r_[steps, -steps.sum() if in_place else across]
    return turn, steps - steps.mean() * (not turn and abs(steps.sum()) < SLIGHT_TRAVEL * size)


def _doubt(playback: Playback, values: Floats) -> float:
    """How wrong `seam_gap` may be for these values."""
    return float(np.abs(np.diff(values, 3)).max()) if playback.count == playback.period else 0.0


def frame_taps(playback: Playback, clock: Floats, exact: Ints) -> Taps:
    """Taps that also spread a loop's gap over its laps, except in the output frames listed as `exact`."""
    taps = taps_at(playback, clock)
    if not playback.gapped:
        return taps
    # The frames drift by one gap in each lap, and jump back at the seam. Cancel that, but for a slow part.
    drift = taps.of(np.arange(playback.period) / playback.period)
    kept = np.interp(clock, clock[exact], drift[exact]) if len(exact) else 0.5
    gap = seam_gap(playback.count, playback.period)
    return Taps(
        np.c_[taps.frames, np.tile(gap.frames, (len(clock), 1))],
        np.c_[taps.weights, np.outer(kept - drift, gap.weights)],
    )
