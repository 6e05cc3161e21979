"""The numbers behind the page's charts."""

from typing import Any

import numpy as np
from PIL import Image

from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.morph import Timeline
from tasks.model.motion import Motion
from tasks.report.canvas import as_png
from tasks.report.page import data_address
from tasks.report.sampling import even_frames
from tasks.report.warp_plot import axis_ticks, cost_picture, curve, extents, ticks

CURVE_FRAMES = 600


def listed(values: Floats) -> list:
    return np.round(np.asarray(values, float), 4).tolist()


def chart_data(timeline: Timeline, motion: Motion, frames: Ints) -> dict[str, Any]:
    """`frames` are those that the player shows."""
    count, warp = len(timeline.shape_weight), motion.warp
    colors, scale = cost_picture(warp)
    line, limits, plotted = curve(warp), extents(warp), even_frames(count, CURVE_FRAMES)
    times = np.c_[timeline.source_time, timeline.target_time][frames]
    periods = np.array([playback.period or 1e9 for playback in warp.playbacks])
    apart = np.abs((times[:, None] - line + periods / 2) % periods - periods / 2).sum(axis=2)
    return {
        "warp": {
            "picture": data_address("image/png", as_png(Image.fromarray(colors))),
            "scale": listed(np.array(scale)),
            "limits": listed(limits),
            "ticks": axis_ticks(warp),
            "curve": listed(line),
            "places": apart.argmin(axis=1).tolist(),
        },
        "count": count,
        "ticks": [(tick, tick) for tick in ticks(0, count - 1)],
        "weights": listed(np.c_[plotted, timeline.shape_weight[plotted], timeline.motion_weight[plotted]]),
        "feet": [
            {"name": name, "spans": _spans(down)}
            for name, down in zip(motion.feet, motion.result.contacts.T, strict=True)
        ],
    }


def _spans(down: Mask) -> list[list[int]]:
    """The first frame of each contact, and the one after its last."""
    return np.flatnonzero(np.diff(down, prepend=False, append=False)).reshape(-1, 2).tolist()
