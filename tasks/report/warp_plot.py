"""The time warp as a picture: what each pair of frames costs, and the curve through them."""

import numpy as np
from PIL import Image

from tasks.model.arrays import Floats, Ints
from tasks.model.timing import TimeWarp
from tasks.report.canvas import Canvas, as_png
from tasks.report.palette import ACCENT, COST, FAINT_INK, PAPER, ramp

CURVE_POINTS = 400


def cost_picture(warp: TimeWarp) -> tuple[Ints, tuple[float, float]]:
    """The source runs to the right and the target upward. Also the costs at the ends of the colour scale."""
    cost = warp.cost.T[::-1]
    known = np.isfinite(cost)
    low, high = (float(cost[known].min()), float(cost[known].max())) if known.any() else (0.0, 0.0)
    colors = ramp(COST, (np.where(known, cost, low) - low) / (high - low + 1e-9))
    colors[~known] = PAPER
    return colors, (low, high)


def extents(warp: TimeWarp) -> Floats:
    """[2, 2] the input frames at the outer edges of the cost picture's cells, for each side."""
    halves = [np.ptp(clock) / max(len(clock) - 1, 1) / 2 or 0.5 for clock in warp.cost_clocks]
    return np.array(
        [
            playback.first + np.array([clock[0] - half, clock[-1] + half])
            for playback, clock, half in zip(warp.playbacks, warp.cost_clocks, halves, strict=True)
        ]
    )


def curve(warp: TimeWarp) -> Floats:
    """[k, 2] in input frames, which run on past the end of a loop."""
    count = warp.clocks.shape[1]
    places = np.linspace(0, count - 1, CURVE_POINTS)
    return np.array(
        [
            playback.first + np.interp(places, np.arange(count), clock)
            for playback, clock in zip(warp.playbacks, warp.clocks, strict=True)
        ]
    ).T


def ticks(low: float, high: float) -> list[int]:
    """Up to 8 round numbers."""
    step = next(k * 10**power for power in range(9) for k in (1, 2, 5) if 7 * k * 10**power >= high - low)
    return list(range(int(np.ceil(low / step)) * step, int(np.floor(high)) + 1, step))


def axis_ticks(warp: TimeWarp) -> list[list[tuple[int, int]]]:
    """For each side, places on its axis and the frames that they show, which start again in a loop."""
    return [
        [(tick, play.first + (tick - play.first) % (play.period or play.count)) for tick in ticks(*limits)]
        for play, limits in zip(warp.playbacks, extents(warp), strict=True)
    ]


def warp_png(warp: TimeWarp) -> bytes:
    left, top, width, height = 56, 44, 520, 380
    canvas, (colors, scale), limits = Canvas(690, 484), cost_picture(warp), extents(warp)
    canvas.paste(
        np.asarray(Image.fromarray(colors).resize((width, height), Image.Resampling.BILINEAR)), (left, top)
    )

    def place(frames: Floats) -> Floats:
        shares = ((frames - limits[:, 0]) / np.ptp(limits, axis=1)).clip(0, 1)
        return shares * [width, -height] + [left, top + height]

    canvas.line(place(curve(warp)), PAPER, 6)
    canvas.line(place(curve(warp)), ACCENT, 3)
    across, upward = axis_ticks(warp)
    for tick, frame in across:
        canvas.text((place(np.full(2, tick))[0], top + height + 14), str(frame), 13, FAINT_INK)
    for tick, frame in upward:
        canvas.text((left - 8, place(np.full(2, tick))[1]), str(frame), 13, FAINT_INK, "rm")
    canvas.text((left + width / 2, top + height + 38), "source frame", 15)
    canvas.text((left - 30, top - 18), "target frame", 15, anchor="lm")
    bar = left + width + 22
    canvas.paste(ramp(COST, np.tile(np.linspace(1, 0, height)[:, None], 14)), (bar, top))
    canvas.text((bar + 90, top - 18), "joint distance, % of size", 15, anchor="rm")
    for value, y in zip(scale, (top + height - 6, top + 6), strict=True):
        canvas.text((bar + 22, y), f"{value:.1f}", 13, FAINT_INK, "lm")
    return as_png(canvas.finish())
