"""Settings of the timewarp step."""

import math
from dataclasses import dataclass, field

from tasks.model.errors import require

PARTS = dict.fromkeys(("head", "spine", "tail", "leg", "arm"), 1.0)


@dataclass
class TimewarpSettings:
    max_slope: float = 3.0  # the most that one clip may outpace the other; two loops are compared in strides
    band: float = 48.0  # frames that the curve may stray from an even pace; 0 pairs the frames evenly
    smoothing: float = 1.5  # frames over which the curve is smoothed
    joint_weights: dict[str, float] = field(default_factory=PARTS.copy)  # by a part of the joints' names
    source_loops: bool | None = None  # true or false overrides the detection of a loop
    target_loops: bool | None = None  # likewise

    def __post_init__(self) -> None:
        require(1 <= self.max_slope <= 10, "timewarp.max_slope must be from 1 to 10.")
        require(0 <= self.band <= 500, "timewarp.band must be from 0 to 500 frames.")
        require(0 <= self.smoothing <= 100, "timewarp.smoothing must be from 0 to 100 frames.")
        require(
            all(0 <= weight < math.inf for weight in self.joint_weights.values()),
            "timewarp.joint_weights must be 0 or more.",
        )
