"""Values between frames, as weighted sums of whole frames."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.mesh import unit
from tasks.model.arrays import Floats, Ints
from tasks.model.timing import Playback

_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_LINEAR = np.array([[0, 1, 0, 0], [0, -1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]])


@dataclass(frozen=True, eq=False)
class Taps:
    frames: Ints  # [..., K]
    weights: Floats  # [..., K] they sum to 1

    def __getitem__(self, index: Ints | int) -> "Taps":
        return Taps(self.frames[index], self.weights[index])

    def of(self, values: Floats) -> Floats:
        """`values` [F, ...] at these times."""
        shape = self.frames.shape[:-1] + (1,) * (values.ndim - 1)
        return sum(  # type: ignore[return-value]
            self.weights[..., k].reshape(shape) * values[self.frames[..., k]]
            for k in range(self.frames.shape[-1])
        )

    def of_rotations(self, quaternions: Floats) -> Floats:
        """Likewise for quaternions [F, J, 4], with the sign of the nearest frame's."""
        near = quaternions[self.frames]
        nearest = np.take_along_axis(near, self.weights.argmax(axis=-1)[..., None, None, None], axis=-3)
        signed = np.where((near * nearest).sum(axis=-1) < 0, -1, 1) * self.weights[..., None]
        return unit(np.einsum("...kj,...kjq->...jq", signed, near))


def taps_at(playback: Playback, clock: Floats) -> Taps:
    """A cubic through the frames. Unrelated poses are joined by lines, which cannot overshoot."""
    last = playback.count - 1
    if not playback.period:
        clock = clock.clip(0, last)
    whole = np.floor(clock)
    weights = (clock - whole)[..., None] ** np.arange(4) @ (_CATMULL_ROM if playback.flowing else _LINEAR)
    frames = whole.astype(np.int64)[..., None] + np.arange(-1, 3)
    if playback.period:
        return Taps(frames % playback.period, weights)
    # Past either end the motion is continued in a straight line.
    weights += (weights[..., :1] * (frames[..., :1] < 0)) * [-1, 2, -1, 0]
    weights += (weights[..., 3:] * (frames[..., 3:] > last)) * [0, -1, 2, -1]
    return Taps(frames.clip(0, last), weights)


def seam_gap(count: int, period: int) -> Taps:
    """How far a loop overshoots its first frame. Without a repeated frame, a third difference tells."""
    if count > period:
        return Taps(np.array([period, 0]), np.array([1.0, -1.0]))
    return Taps(np.array([period - 2, period - 1, 0, 1]), np.array([-0.5, 1.5, -1.5, 0.5]))


def smoothed(values: Floats, width: float, cyclic: bool = False) -> Floats:
    """A Gaussian filter along axis 0. Unless it is cyclic, it keeps both ends, and straight lines."""
    reach = int(np.ceil(3 * width))
    if reach == 0 or len(values) < 2:
        return values
    padding = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    padded = (
        np.pad(values, padding, "wrap") if cyclic else np.pad(values, padding, "reflect", reflect_type="odd")
    )
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return np.lib.stride_tricks.sliding_window_view(padded, len(bell), axis=0) @ (bell / bell.sum())


def smoothstep(x: Floats | float) -> Floats:
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)
