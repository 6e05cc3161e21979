"""The schedule's settings, which the timewarp and blend steps share."""

import math
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from tasks.model.errors import require

MOST_FRAMES = 100_000


class Easing(Enum):
    linear = "linear"
    smooth = "smooth"
    smoother = "smoother"
    ease_in = "ease_in"
    ease_out = "ease_out"


@dataclass
class ScheduleSettings:
    shape: float | None
    motion: float | None
    shape_keys: list[list[float]] | None
    motion_keys: list[list[float]] | None
    start: float
    duration: float | None
    easing: Easing
    frames: int | None
    fps: float | None
    frame_for_frame: bool
    source_range: list[int] | None
    target_range: list[int] | None
    sweep: float
    sweep_from: str | None
    true_size: bool
    plant_feet: bool

    def __post_init__(self) -> None:
        for name in ("shape", "motion"):
            fixed, keys = getattr(self, name), getattr(self, f"{name}_keys")
            require(fixed is None or 0 <= fixed <= 1, f"schedule.{name} must be from 0 to 1.")
            if keys is not None:
                require(
                    fixed is None,
                    f"schedule.{name} is fixed at {fixed}, so it cannot follow schedule.{name}_keys. "
                    f"Add schedule.{name}=null.",
                )
                require(
                    len(keys) > 0
                    and all(len(key) == 2 and 0 <= key[0] < math.inf and 0 <= key[1] <= 1 for key in keys)
                    and all(one[0] < other[0] for one, other in pairwise(keys)),
                    f"schedule.{name}_keys must be [seconds,weight] pairs, with rising times and weights "
                    "from 0 to 1, as in [[0,0],[1.5,1],[3,0]].",
                )
        for name in ("source_range", "target_range"):
            span = getattr(self, name)
            require(
                span is None or (len(span) == 2 and 0 <= span[0] <= span[1]),
                f"schedule.{name} must be [first,last], with 0 <= first <= last.",
            )
        require(0 <= self.start < math.inf, "schedule.start must be 0 seconds or more.")
        require(
            self.duration is None or 0 < self.duration < math.inf,
            "schedule.duration must be above 0 seconds.",
        )
        require(
            self.frames is None or 1 <= self.frames <= MOST_FRAMES,
            f"schedule.frames must be from 1 to {MOST_FRAMES}.",
        )
        require(self.fps is None or 0.1 <= self.fps <= 1000, "schedule.fps must be from 0.1 to 1000.")
        require(0 <= self.sweep <= 0.9, "schedule.sweep must be from 0 to 0.9.")
