"""From a time warp and a schedule to the weights and input times of each output frame."""

import math

import numpy as np

from tasks.model.arrays import Floats
from tasks.model.errors import require
from tasks.model.morph import Timeline
from tasks.model.schedule import MOST_FRAMES, ScheduleSettings
from tasks.model.timing import Cues, Playback, TimeWarp
from tasks.timewarp.cadence import Walker
from tasks.timewarp.weights import least_frames, weight_curves

LEAST_SECONDS = 2.0
NOTICEABLE = 0.05  # a change of speed, as a log


def make_cues(warp: TimeWarp, schedule: ScheduleSettings) -> Cues:
    fps = schedule.fps or warp.playbacks[0].fps
    walker, lap, notes = Walker(warp, fps), None, []
    fixed = schedule.shape is not None and schedule.motion is not None
    looped = fixed and warp.periodic and bool(walker.moving) and not schedule.frame_for_frame
    if not walker.moving or (schedule.motion in (0, 1) and not looped):
        clocks, speed = _solo(warp, walker, schedule, fps)
    else:
        places, speed = (_laps if looped else _duet)(warp, walker, schedule, fps)
        clocks = np.array([[walker.clock(side, place) for place in places] for side in (0, 1)])
        if looped:
            clocks, lap = clocks[:, :-1], clocks[:, -1] - clocks[:, 0]
        laps = [np.ptp(warp.clocks[side]) / warp.playbacks[side].period for side in walker.moving if looped]
        if not np.allclose(laps, np.round(laps)):
            notes.append(
                "The two loops take too long to come round together, so the result closes on another stride "
                "of the target than its first. Choose fewer strides with schedule.target_range."
            )
    if abs(math.log(speed)) > NOTICEABLE:
        notes.append(
            f"To fill {clocks.shape[1]} frames, the clips play at {speed:.2f} times their own speed. "
            "Change schedule.frames, or the input ranges, to avoid that."
        )
    clocks = np.where(np.abs(clocks - clocks.round()) < 1e-5, clocks.round(), clocks)
    times = [_input_time(playback, clock) for playback, clock in zip(warp.playbacks, clocks, strict=True)]
    shape, motion = weight_curves(schedule, clocks.shape[1], fps)
    if schedule.motion not in (0, 1):
        notes = [*warp.notes, *notes]
    return Cues(Timeline(shape, motion, times[0], times[1], fps), warp.playbacks, clocks, lap, tuple(notes))


def _input_time(playback: Playback, clock: Floats) -> Floats:
    return playback.first + (
        clock % playback.period if playback.period else clock.clip(0, playback.count - 1)
    )


def _length(schedule: ScheduleSettings, fps: float, natural: float) -> int:
    count = schedule.frames or max(round(natural), least_frames(schedule, fps))
    require(
        count <= MOST_FRAMES,
        f"The result would have {count} frames, and the limit is {MOST_FRAMES}. "
        "Lower schedule.fps, or shorten the schedule.",
    )
    return count


def _endless_length(playbacks: tuple[Playback, ...], schedule: ScheduleSettings, fps: float) -> int:
    """For loops and stills: long enough to show each loop once."""
    seconds = max(LEAST_SECONDS, *(playback.period / playback.fps for playback in playbacks))
    return _length(schedule, fps, math.ceil((seconds + schedule.start * (not schedule.duration)) * fps) + 1)


def _solo(warp: TimeWarp, walker: Walker, schedule: ScheduleSettings, fps: float) -> tuple[Floats, float]:
    """One clip gives all the motion. The other's clock only says which of its frames look alike."""
    side = int(schedule.motion == 1)
    playback = warp.playbacks[side]
    rate, last, speed = playback.fps / fps, playback.count - 1, 1.0
    endless = playback.period or playback.still
    if endless and not schedule.frame_for_frame:
        count = _endless_length((playback,), schedule, fps)
    else:
        count = _length(schedule, fps, last / rate + 1)
    if not endless and count > 1:
        speed = last / (count - 1) / rate
    clocks = np.zeros((2, count))
    if not playback.still:
        clocks[side] = rate * speed * np.arange(count)
        places = np.array([walker.place(side, reading) for reading in clocks[side].tolist()])
        places = places if warp.periodic else places.clip(0, walker.lap)
        clocks[1 - side] = [walker.clock(1 - side, place) for place in places.tolist()]
    return clocks, speed


def _whole_frame(walker: Walker, motion: float, place: float, way: int) -> float:
    """The place before (-1), after (1) or nearest (0) at which the clip in charge is on a whole frame."""
    side = walker.moving[-1 if motion > 0.5 else 0]
    return walker.place(side, round(walker.clock(side, place) + 0.49999 * way))


def _laps(
    warp: TimeWarp, walker: Walker, schedule: ScheduleSettings, fps: float
) -> tuple[list[float], float]:
    """Fixed weights on loops: whole laps, and the frame that would repeat the first."""
    weight = schedule.motion or 0.0
    start = _whole_frame(walker, weight, 0, 0)
    own = [np.ptp(warp.clocks[side]) * fps / warp.playbacks[side].fps for side in walker.moving]
    lap = own[0] ** (1 - weight) * own[-1] ** weight
    count = _length(
        schedule, fps, math.ceil(LEAST_SECONDS * fps / round(lap + 1e-9 + (lap < 1))) * round(lap)
    )
    goal = start + max(round(count / lap), 1) * walker.lap
    places, speed = walker.arrive(start, goal, np.full(count + 1, weight))
    return places, speed if schedule.frames else 1.0


def _duet(
    warp: TimeWarp, walker: Walker, schedule: ScheduleSettings, fps: float
) -> tuple[list[float], float]:
    """From a whole frame of one clip to a whole frame of the other."""
    if warp.periodic:
        motion = weight_curves(schedule, _endless_length(warp.playbacks, schedule, fps), fps)[1]
        start = _whole_frame(walker, motion[0], 0, 0)
        places = walker.walk(start, motion)
        goal = _whole_frame(walker, motion[-1], places[-1], 0)
        if goal <= start:
            goal = _whole_frame(walker, motion[-1], places[-1], 1)
        return walker.arrive(start, goal, motion) if goal > start else (places, 1.0)

    count = max(least_frames(schedule, fps), walker.lap + 1)
    for _ in range(4):  # the weights depend on the length, and the length on the pace that they set
        motion = weight_curves(schedule, count, fps)[1]
        start, goal = _whole_frame(walker, motion[0], 0, 1), _whole_frame(walker, motion[-1], walker.lap, -1)
        if goal <= start:
            start, goal = 0, walker.lap
        covered = walker.walk(start, motion)[-1] - start if count > 1 else np.inf
        count = _length(schedule, fps, max((count - 1) * (goal - start) / covered, 1) + 1)
    return walker.arrive(start, goal, weight_curves(schedule, count, fps)[1]) if count > 1 else ([start], 1.0)
