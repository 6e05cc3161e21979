"""The shape and motion weights over time."""

from collections.abc import Callable

import numpy as np

from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats
from tasks.model.errors import require
from tasks.model.schedule import Easing, ScheduleSettings

EASINGS: dict[Easing, Callable[[Floats], Floats]] = {
    Easing.linear: lambda x: x,
    Easing.smooth: smoothstep,
    Easing.smoother: lambda x: x**3 * (10 - 15 * x + 6 * x * x),
    Easing.ease_in: lambda x: x * x,
    Easing.ease_out: lambda x: x * (2 - x),
}


def least_frames(schedule: ScheduleSettings, fps: float) -> int:
    """The fewest in which every weight completes its curve."""
    ends = [0.0]
    for fixed, keys in _curves(schedule):
        if fixed is None:
            ends.append(keys[-1][0] if keys else schedule.start + (schedule.duration or 1 / fps))
    return int(np.ceil(max(ends) * fps - 1e-6)) + 1


def check_length(schedule: ScheduleSettings, fps: float) -> None:
    """A stated end may be that of the last frame's showing, which is one frame after it appears."""
    least, stated = (
        least_frames(schedule, fps),
        schedule.duration or schedule.shape_keys or schedule.motion_keys,
    )
    require(
        schedule.frames is None or schedule.frames >= least - bool(stated and least > 2),
        f"schedule.frames={schedule.frames} is too few: the weights take {least} frames at {fps:g} a second. "
        "Raise it, or shorten schedule.start, schedule.duration or the keys.",
    )


def weight_curves(schedule: ScheduleSettings, count: int, fps: float) -> Floats:
    """[2, count]: the shape weight, then the motion weight."""
    seconds, curves = np.arange(count) / fps, []
    for fixed, keys in _curves(schedule):
        if fixed is not None:
            curves.append(np.full(count, float(fixed)))
            continue
        end = seconds[-1] if schedule.duration is None else schedule.start + schedule.duration
        times, weights = np.array(keys or [[schedule.start, 0], [end, 1]], float).T
        position = np.interp(seconds, times, np.arange(len(times)))
        position[-1] = len(times) - 1
        eased = position // 1 + EASINGS[schedule.easing](position % 1)
        curves.append(np.interp(eased, np.arange(len(times)), weights))
    return np.array(curves).round(12)


def _curves(schedule: ScheduleSettings) -> list[tuple[float | None, list[list[float]] | None]]:
    return [(schedule.shape, schedule.shape_keys), (schedule.motion, schedule.motion_keys)]
