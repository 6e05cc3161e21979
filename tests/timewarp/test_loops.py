import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tasks.geometry.mesh import diagonal
from tasks.geometry.sampling import taps_at
from tasks.model.errors import SettingsError
from tasks.model.timing import Playback
from tasks.timewarp.loops import find_playback
from tests.timewarp.clips import UP, dance, gait


def found(points, loops=None):
    return find_playback(points, UP, Playback(0, len(points), 24), loops)


@given(st.integers(8, 60), st.integers(1, 4), st.booleans(), st.sampled_from([0, 0.01]), st.integers(0, 99))
def test_loops_are_found_wherever_they_go(stride, cycles, repeat, gap, seed):
    period = stride * cycles
    times = np.arange(period + repeat)
    points = gait(times / stride, seed)
    drift = np.random.default_rng(seed).normal(size=(12, 3)) / np.sqrt(3) * gap * diagonal(points[0])
    points = points + drift * (times / period)[:, None, None]
    turns = Rotation.from_euler("y", 0.02 * times[:, None] + seed).as_matrix()
    playback = found(40 * (points + np.outer(times, [0.3, 0, 0.1])[:, None]) @ turns)
    assert playback.cycles == cycles
    # A gap as wide as a step leaves it open whether the last frame repeats the first.
    assert abs(playback.period - period) <= (gap > 0 and stride > 30)
    assert gap or not playback.gapped


@pytest.mark.parametrize(
    "points",
    [dance(np.arange(90)), gait(np.arange(17) / 20), gait(np.arange(30) / 20), gait(np.arange(30) / 9000)],
    ids=["dance", "part of a stride", "a stride and a half", "slight motion"],
)
def test_other_clips_do_not_loop(points):
    assert found(points) == Playback(0, len(points), 24)


def test_unrelated_poses_and_stills_do_not_flow():
    for points in (np.array([gait([0], seed)[0] for seed in range(10)]), gait([0])):
        assert (found(points).flowing, found(points).period) == (False, 0)


def test_the_user_has_the_last_word():
    assert found(gait(np.arange(20) / 20), loops=False).period == 0
    assert found(gait(np.arange(17) / 20), loops=True).period > 0
    with pytest.raises(SettingsError, match="too short"):
        found(gait([0, 0.1]), loops=True)


def test_sampling_hits_the_frames_and_follows_a_line_to_its_ends():
    clock = np.linspace(0, 5, 21)
    assert taps_at(Playback(0, 6, 24), clock).of(3.0 * np.arange(6)) == pytest.approx(3 * clock)
    wave = np.sin(np.arange(16) * np.pi / 8)
    assert taps_at(Playback(0, 16, 24, 16), 9 * clock).of(wave) == pytest.approx(
        np.sin(9 * clock * np.pi / 8), abs=2e-3
    )
