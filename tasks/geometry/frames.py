"""Choose frames that stand for a clip."""

import numpy as np

from tasks.geometry.mesh import lengths, scatter
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence

SAMPLED_FRAMES = 48
PROBES = 3000
HUDDLE_WEIGHT = 0.3


def sampled_frames(count: int, most: int = SAMPLED_FRAMES) -> Ints:
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(np.int64))


def strain(sequence: MeshSequence, frames: Ints) -> Floats:
    """How unlike a rest pose each frame is: edges away from their usual lengths, and limbs drawn in."""
    probes = sequence.faces[scatter(sequence.vertices[frames[0]], sequence.faces, PROBES).face]
    corners = sequence.vertices[frames[:, None, None], probes].astype(float)
    sides = lengths(corners - np.roll(corners, 1, axis=2))
    usual = np.median(sides, axis=0)
    stretched = 2 * (np.abs(sides - usual) / (sides + usual + 1e-30)).mean(axis=(1, 2))
    spread = np.sqrt(corners[:, :, 0].var(axis=1).sum(axis=1)) + 1e-30
    return stretched + HUDDLE_WEIGHT * (1 - spread / spread.max())


def first_of_least(costs: Floats, slack: float = 1e-4) -> int:
    """The flat index of the least cost. Of near ties the first, so that rounding does not decide."""
    return int(np.argmax(costs.ravel() <= costs.min() + slack))
