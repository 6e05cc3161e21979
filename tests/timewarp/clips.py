"""Joints that wave about, as functions of time, so that the true pairing is known."""

import numpy as np

from tasks.geometry.level import to_level
from tasks.model.timing import Playback
from tasks.timewarp.postures import Postures

UP = np.array([0.0, 1, 0])


def gait(phases, seed=0, rates=(1, 2)):
    """[F, 12, 3]. With whole rates it repeats when the phase has risen by 1."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(12, 3))
    for number, rate in enumerate(rates, start=1):
        swing = np.sin(2 * np.pi * (rate * np.asarray(phases)[:, None, None] + rng.random((12, 3))))
        points = points + 0.3 / number**2 * swing
    return points


def dance(times, seed=0):
    """Never repeats. Times are in frames."""
    return gait(np.asarray(times) / 60, seed, rates=(1, 2**0.5, 0.37))


def postures(points, period=0, cycles=1, fps=24):
    points = (points - points.mean(axis=1, keepdims=True)) / np.sqrt(12)
    return Postures(Playback(0, len(points), fps, period, cycles), to_level(points, UP), points @ UP)


def loop(period, phase=0.0, cycles=1, seed=0, fps=24):
    return postures(gait(phase + cycles * np.arange(period) / period, seed), period, cycles, fps)
