import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flows.compose import defaults
from tasks.model.errors import SettingsError
from tasks.model.rig import Skeleton
from tasks.model.roles import Role
from tasks.timewarp.postures import joint_shares
from tasks.timewarp.settings import TimewarpSettings
from tasks.timewarp.warp import find_warp
from tests.timewarp.clips import dance, gait, loop, postures

FRAMES = np.arange(100.0)
UNEVEN = FRAMES + 9 * np.sin(2 * np.pi * FRAMES / 99)


def warp(source, target, **settings):
    return find_warp(source, target, defaults(TimewarpSettings, **settings))


def uneven(**settings):
    return warp(postures(dance(UNEVEN)), postures(dance(FRAMES)), **settings).clocks[1]


def test_a_known_warp_is_recovered_whatever_the_heading():
    target = postures(dance(FRAMES))
    turning = replace(target, level=target.level * np.exp(0.1j * FRAMES)[:, None])
    assert np.abs(warp(postures(dance(UNEVEN)), turning).clocks[1] - UNEVEN).max() < 0.3


@pytest.mark.parametrize("most", [1, 1.05, 1.25])
def test_the_slope_limit_binds(most):
    slopes = np.diff(uneven(max_slope=most))
    assert slopes.min() >= 1 / most - 1e-9
    assert 1 + 0.7 * (most - 1) - 1e-9 <= slopes.max() <= most + 1e-9


@pytest.mark.parametrize("band", [0, 2, 5])
def test_the_band_binds(band):
    assert band - 0.3 <= np.abs(uneven(band=band) - FRAMES).max() <= band + 1e-9


def test_smoothing_straightens_the_curve():
    bends = [np.abs(np.diff(uneven(smoothing=width), 2)).max() for width in (0, 1.5, 20)]
    assert bends[0] > 2 * bends[1] > 4 * bends[2]


def test_joint_weights_decide_whom_the_curve_follows():
    names = tuple(f"{part}-{number}" for part in ("leg", "tail") for number in range(6))
    skeleton = Skeleton(
        names, np.arange(12) - 1, np.repeat([0, 1], 6), 12, ("leg", "tail"), (Role.hind, Role.tail)
    )
    clips = postures(np.c_["1", dance(UNEVEN)[:, :6], dance(FRAMES)[:, 6:]]), postures(dance(FRAMES))
    for weights, truth in (({"tail": 0}, UNEVEN), ({"tail": 100}, FRAMES)):
        roots = np.sqrt(joint_shares(skeleton, weights))
        weighted = [replace(clip, level=clip.level * roots, height=clip.height * roots) for clip in clips]
        assert np.abs(warp(*weighted).clocks[1] - truth).mean() < 1
    with pytest.raises(SettingsError, match="There are leg, tail"):
        joint_shares(skeleton, {"wing": 2})


@given(st.integers(10, 30), st.integers(12, 28), st.integers(1, 3), st.integers(1, 3), st.floats(0, 1))
def test_loops_are_matched_in_phase(stride, other, cycles, other_cycles, phase):
    curve = warp(loop(stride * cycles, cycles=cycles), loop(other * other_cycles, phase, other_cycles))
    lag = curve.clocks[0] / stride - curve.clocks[1] / other - phase
    assert np.abs((lag + 0.5) % 1 - 0.5).max() < 0.02
    laps = np.ptp(curve.clocks, axis=1) / [stride * cycles, other * other_cycles]
    assert laps == pytest.approx(laps.round())


def test_a_short_loop_repeats_within_a_much_longer_one():
    assert np.ptp(warp(loop(12), loop(96, seed=1)).clocks, axis=1) == pytest.approx([96, 96])


def test_a_loop_follows_a_clip_that_speeds_up():
    phases = 0.3 + FRAMES / 30 + (FRAMES / 80) ** 2
    curve = warp(loop(20), postures(gait(phases)))
    assert np.abs(curve.clocks[0] / 20 - phases).max() < 0.03


def test_a_short_clip_is_found_in_a_long_one():
    curve = warp(postures(dance(np.arange(400))), postures(dance(np.arange(210, 250))))
    assert curve.clocks[0] == pytest.approx(np.arange(210, 250), abs=0.3)
    assert "schedule.source_range" in curve.notes[0]


def test_memory_grows_with_the_band_and_not_with_the_frames_squared():
    clips = postures(dance(np.arange(6000))), postures(dance(np.arange(6000), seed=1))
    uneven()
    tracemalloc.start()
    curve = warp(*clips, band=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 6000**2
    assert max(curve.cost.shape) <= 256
