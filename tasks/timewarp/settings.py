"""Settings of the timewarp step."""

import math
from dataclasses import dataclass

from tasks.model.errors import require


@dataclass
class TimewarpSettings:
    max_slope: float
    band: float
    smoothing: float
    joint_weights: dict[str, float]
    source_loops: bool | None
    target_loops: bool | None

    def __post_init__(self) -> None:
        require(1 <= self.max_slope <= 10, "timewarp.max_slope must be from 1 to 10.")
        require(0 <= self.band <= 500, "timewarp.band must be from 0 to 500 frames.")
        require(0 <= self.smoothing <= 100, "timewarp.smoothing must be from 0 to 100 frames.")
        require(
            all(0 <= weight < math.inf for weight in self.joint_weights.values()),
            "timewarp.joint_weights must be 0 or more.",
        )
