"""Stands a clip on the floor, whatever its heading, place and up axis: +x is ahead and +y is up."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.model.arrays import Floats
from tasks.model.rig import Rig

WANDER = 0.25  # a body that strays by less than this share of its size is not followed
FOLLOW_SECONDS = 0.7
SIDE_VIEW, FRONT_VIEW = np.radians(22), np.radians(62)
GLIMPSE = 600  # vertices that stand for a body's extent


@dataclass(frozen=True, eq=False)
class View:
    axes: Floats  # [3, 3] rows: ahead, up and the body's right, in the clip's own axes
    yaw: float  # how far the camera stands from the body's right toward its front, in radians


@dataclass(frozen=True, eq=False)
class Framing:
    axes: Floats
    origins: Floats  # [T, 3] the point of the floor under the body, in the stage's axes and the clip's units
    size: float  # the unit of the stage

    def place(self, points: Floats, frame: int) -> Floats:
        return ((points @ self.axes.T - self.origins[frame]) / self.size).astype(np.float32)

    def place_all(self, frames: Floats) -> Floats:
        return np.array([self.place(points, frame) for frame, points in enumerate(frames)])


def view_of(rig: Rig) -> View:
    """Long bodies are seen from the side, and upright or wide ones from the front."""
    up, points = rig.embedding.up, rig.fit.points - rig.fit.points.mean(axis=0)
    bases = {
        name: joint
        for name, joint in zip(rig.embedding.skeleton.names, rig.rest.joints, strict=True)
        if name.endswith("-1")
    }

    def between(one: str, other: str) -> Floats | None:
        """From the limbs with the other word in their names to those with the one. Their tips would swing."""
        groups = [[joint for name, joint in bases.items() if word in name] for word in (one, other)]
        return np.mean(groups[0], axis=0) - np.mean(groups[1], axis=0) if all(groups) else None

    if (along := between("foreleg", "hindleg")) is not None:
        right = np.cross(along, up)
    elif (across := between("right-", "left-")) is not None:
        right = across
    else:
        narrowest = np.linalg.svd(np.cross(points, up), full_matrices=False)[2][0]
        return View(_axes(up, narrowest), float(SIDE_VIEW))
    length, height, width = (points @ _axes(up, right).T).std(axis=0)
    return View(_axes(up, right), float(FRONT_VIEW if length < 0.6 * max(height, width) else SIDE_VIEW))


def _axes(up: Floats, right: Floats) -> Floats:
    ahead = unit(np.cross(up, right))
    return np.array([ahead, up, np.cross(ahead, up)])


def glimpse(frames: Floats) -> Floats:
    """A few vertices of every frame [T, n, 3]."""
    return frames[:, :: frames.shape[1] // GLIMPSE + 1].astype(float)


def frame_clip(frames: Floats, seconds: Floats | None, axes: Floats) -> Framing:
    """The origin glides with a body that travels, and stands still otherwise.

    Without the frames' `seconds` it sticks to the body, as it must where a clip jumps back to its start.
    """
    points = glimpse(frames) @ axes.T
    size = float(lengths(np.ptp(points, axis=1)).max())
    centres = points.mean(axis=1)
    if lengths(np.ptp(centres[:, ::2], axis=0)) < WANDER * size:
        origins = np.tile((points.min(axis=(0, 1)) + points.max(axis=(0, 1))) / 2, (len(points), 1))
    else:
        origins = centres if seconds is None else _glide(centres, seconds)
        offsets = points - origins[:, None]
        origins += (offsets.min(axis=(0, 1)) + offsets.max(axis=(0, 1))) / 2
    origins[:, 1] = min(float((frame @ axes[1]).min()) for frame in frames)
    return Framing(axes, origins, size)


def _glide(path: Floats, seconds: Floats) -> Floats:
    """A straight line fitted round each moment, which unlike a moving average does not lag at the ends."""
    glided = np.empty_like(path)
    for frame, now in enumerate(seconds):
        near = slice(*np.searchsorted(seconds, [now - 3 * FOLLOW_SECONDS, now + 3 * FOLLOW_SECONDS]))
        basis = np.c_[np.ones(len(path[near])), seconds[near] - now]
        weighted = basis.T * np.exp(-0.5 * (basis[:, 1] / FOLLOW_SECONDS) ** 2)
        glided[frame] = np.linalg.solve(weighted @ basis + np.diag([0, 1e-9]), weighted @ path[near])[0]
    return glided
