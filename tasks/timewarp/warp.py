"""Patent step 3-1: the curve that pairs the frames of two clips, be they loops, stills or neither."""

from fractions import Fraction

import numpy as np

from tasks.geometry.sampling import smoothed
from tasks.model.arrays import Floats
from tasks.model.timing import Playback, TimeWarp
from tasks.timewarp.dtw import Line, best_line, stray_from
from tasks.timewarp.postures import Postures
from tasks.timewarp.settings import TimewarpSettings

PLOTTED = 256
UNEQUAL_STRIDES = 3  # when one stride lasts over this many of the other, the short one is repeated within it
LONGEST_LAP = 2000  # frames, unless the source's loop is longer
SLOPES_TRIED = 41


def find_warp(source: Postures, target: Postures, settings: TimewarpSettings) -> TimeWarp:
    playbacks = source.playback, target.playback
    periodic = all(playback.period or playback.still for playback in playbacks)
    notes: tuple[str, ...] = ()
    if any(playback.still for playback in playbacks):
        ends = [playback.period or playback.count - 1 for playback in playbacks]
        clocks = np.linspace([0, 0], ends, max(*ends, 1) + 1).T
    elif periodic:
        clocks = _pair_loops(source, target, settings)
    elif _seconds(source.playback) <= _seconds(target.playback):
        clocks, notes = _follow(source, target, "target", settings)
    else:
        clocks, notes = _follow(target, source, "source", settings)
        clocks = clocks[::-1]
    rows, columns = (_plotted(playback, clock) for playback, clock in zip(playbacks, clocks, strict=True))
    cost = 100 * np.sqrt(source.at(rows).distances(target.at(columns)))
    return TimeWarp(playbacks, clocks, periodic, cost.astype(np.float32), (rows, columns), notes)


def _seconds(playback: Playback) -> float:
    return np.inf if playback.period else (playback.count - 1) / playback.fps


def _plotted(playback: Playback, clock: Floats) -> Floats:
    first, last = (np.floor(clock[0]), np.ceil(clock[-1])) if playback.period else (0, playback.count - 1)
    return np.linspace(first, last, min(int(last - first) + 1, PLOTTED))


def _pair_loops(source: Postures, target: Postures, settings: TimewarpSettings) -> Floats:
    """Stride for stride, until both loops are back at their starts."""
    one, other = source.playback, target.playback
    longer = (one.cycle / one.fps) / (other.cycle / other.fps)
    strides = Fraction(1)  # of the target, in one of the source
    if max(longer, 1 / longer) > UNEQUAL_STRIDES:
        strides = Fraction(round(longer)) if longer > 1 else Fraction(1, round(1 / longer))
    laps = (strides * one.cycles / other.cycles).denominator
    if laps * one.period > LONGEST_LAP:
        laps = (strides * one.cycles).denominator
    count, slope = laps * one.period, float(strides) * other.cycle / one.cycle
    line = best_line(source, target, count, np.array([slope]), slope)

    # A run-up and a run-out make the lap's two ends agree, and the narrow band stops it slipping a stride.
    margin = int(np.ceil(2 * one.cycle))
    band = min(settings.band, min(one.cycle * slope, other.cycle) * max(1, 1 / slope) / 4)
    limits = slope / settings.max_slope, slope * settings.max_slope
    stray = stray_from(line, source, target, np.arange(-margin, count + margin + 1), band, limits, False)
    stray = stray[margin:-margin]
    stray = smoothed((stray - np.linspace(0, stray[-1] - stray[0], count + 1))[:-1], settings.smoothing, True)
    rows = np.arange(count + 1.0)
    return np.array([rows, line.offset + slope * rows + np.r_[stray, stray[0]]])


def _follow(
    leader: Postures, follower: Postures, side: str, settings: TimewarpSettings
) -> tuple[Floats, tuple[str, ...]]:
    """All of the leader, which does not loop, against all of the follower if the slope limit allows."""
    lead, other, most = leader.playback, follower.playback, settings.max_slope
    pace, rows = other.fps / lead.fps, np.arange(lead.count)
    pinned = _seconds(other) <= most * _seconds(lead) * (1 + 1e-9)
    if pinned:
        line = Line(0.0, (other.count - 1) / (lead.count - 1))
    else:
        line = best_line(
            leader, follower, lead.count, pace * np.geomspace(1 / most, most, SLOPES_TRIED), pace
        )
    band = min(settings.band, line.slope * lead.count) * (lead.flowing and other.flowing)
    stray = stray_from(line, leader, follower, rows, band, (pace / most, pace * most), pinned)
    clock = line.offset + line.slope * rows + smoothed(stray, settings.smoothing)
    if other.period:
        return np.array([rows, clock - clock[0] // other.period * other.period]), ()
    note = (
        f"The {side} lasts over timewarp.max_slope={most:g} times as long as the other clip, which is paired "
        f"with its frames {other.first + clock[0]:.0f} to {other.first + clock[-1]:.0f} only. "
        f"Set schedule.{side}_range to choose them."
    )
    return np.array([rows, clock.clip(0, other.count - 1)]), () if pinned else (note,)
