"""The ground under the result."""

from dataclasses import dataclass

import numpy as np

from tasks.blend.contacts import lowest, sole_steps
from tasks.blend.ground import Ground
from tasks.geometry.level import to_level
from tasks.geometry.sampling import smoothed
from tasks.model.arrays import Floats, Mask

SETTLING = 0.04  # seconds


@dataclass(frozen=True, eq=False)
class Stage:
    """There is a step from each frame to the next: K = T - 1 of them or, in a loop, T."""

    ground: Ground
    up: Floats
    height: Floats  # [T] of the body
    free: Mask  # [T] frames that are not exactly an input
    movable: Mask  # [T] frames that may be moved as a whole: all but the source's own
    flowing: bool  # the frames are no set of unrelated poses
    fps: float
    belt: Floats  # [K] the ground's steps, complex
    in_place: Floats  # [K] 1 where it is the ground that moves, 0 where it is the body
    lap: tuple[complex, complex] | None  # a loop's next lap is at the level positions lap[0] * z + lap[1]

    @property
    def cyclic(self) -> bool:
        return self.lap is not None

    def onward(self, values: Floats) -> Floats:
        """[K + 1]: in a loop the frames are followed by the first again."""
        return np.concatenate([values, values[:1]]) if self.cyclic else values

    def throughout(self, values: Floats) -> Floats:
        """[K]: the less of each step's two ends."""
        values = self.onward(values)
        return np.minimum(values[1:], values[:-1])

    def eased(self, values: Floats) -> Floats:
        """A correction [T, ...] that sets in gently."""
        return smoothed(values, SETTLING * self.fps * self.flowing, self.cyclic)

    def feet(self, probes: Floats) -> tuple[Floats, Floats]:
        """From the probes [T, S, 3]: the feet's heights [T, L], and their slips on the ground [K, L]."""
        limb, feet = self.ground.limb, self.ground.feet
        heights, level = probes @ self.up - self.ground.sides[0].ground, to_level(probes, self.up)
        if self.lap:
            level = np.r_[level, self.lap[0] * level[:1] + self.lap[1]]
        steps = sole_steps(level, self.onward(heights / self.height[:, None]), limb, feet)
        return lowest(heights, limb, feet), steps - self.belt[:, None]
