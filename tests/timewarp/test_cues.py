from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flows.compose import compose, defaults
from flows.morph_command import COMMAND
from tasks.model.errors import SettingsError
from tasks.model.schedule import Easing, ScheduleSettings
from tasks.timewarp.cues import make_cues
from tasks.timewarp.settings import TimewarpSettings
from tasks.timewarp.warp import find_warp
from tasks.timewarp.weights import check_length, weight_curves
from tests.timewarp.clips import dance, loop, postures


def cues(source, target, **schedule):
    return make_cues(
        find_warp(source, target, defaults(TimewarpSettings)), defaults(ScheduleSettings, **schedule)
    )


def once(count, seed=0, fps=24):
    return postures(dance(np.arange(count), seed), fps=fps)


RATES = st.sampled_from([12, 24, 30, 60])
CLIPS = st.builds(once, st.sampled_from([1, 2, 3, 9, 40, 150]), st.integers(0, 3), RATES) | st.builds(
    loop, st.integers(8, 70), st.floats(0, 1), st.integers(1, 2), st.integers(0, 3), RATES
)
WEIGHTS = st.sampled_from([None, 0, 0.3, 1])


@settings(max_examples=150)
@given(CLIPS, CLIPS, WEIGHTS, WEIGHTS, st.sampled_from([None, 2, 5, 200]), st.sampled_from([None, 10, 50]))
def test_time_only_runs_forward_and_stays_in_the_clips(source, target, shape, motion, frames, fps):
    result = cues(source, target, shape=shape, motion=motion, frames=frames, fps=fps)
    timeline = result.timeline
    assert len(timeline.shape_weight) == (frames or len(timeline.shape_weight))
    assert timeline.fps == (fps or source.playback.fps)
    for side, times in enumerate((timeline.source_time, timeline.target_time)):
        playback = result.playbacks[side]
        assert times.min() >= 0
        assert times.max() < playback.period if playback.period else times.max() <= playback.count - 1
        if not playback.still and motion != 1 - side:
            assert (np.diff(result.clocks[side] if playback.period else times) > 0).all()
    if shape is None and motion is None:
        assert timeline.shape_weight[[0, -1]].tolist() == [0, 1]
        assert timeline.source_time[0] % 1 == timeline.target_time[-1] % 1 == 0


def test_a_gallop_becomes_a_walk_over_five_seconds():
    result = cues(loop(14), loop(28, 0.3), frames=120)
    source, target = np.diff(result.clocks)
    assert (source[0], target[-1]) == pytest.approx((1, 1), abs=0.005)
    assert np.abs(np.diff(source)).max() < 0.03
    assert result.clocks[0, -1] > 5 * 14
    assert not result.notes


def test_each_end_plays_at_its_own_rate():
    source, target = np.diff(cues(once(80), once(120, 1, fps=30)).clocks)
    assert (source[0], target[-1]) == pytest.approx((1, 30 / 24), abs=0.005)


def test_default_lengths():
    assert len(cues(once(1), once(1)).clocks[0]) == len(cues(loop(14), loop(28)).clocks[0]) == 49
    assert len(cues(once(30), once(30)).clocks[0]) == 30
    assert len(cues(once(30), once(1), fps=48).clocks[0]) == 59
    assert len(cues(loop(14), loop(28), start=1, duration=3).clocks[0]) == 97


def test_a_clip_that_is_stretched_says_so():
    assert "times their own speed" in cues(once(30), once(30), frames=300).notes[0]


def test_transfer_has_one_frame_for_each_of_the_sources():
    repeated = replace(loop(15), playback=replace(loop(15).playback, period=14))
    for source in (once(150), loop(14), repeated, once(1)):
        result = cues(source, once(9), shape=1, motion=0, frame_for_frame=True)
        assert result.clocks[0].tolist() == list(range(source.playback.count))


@pytest.mark.parametrize("frames", [None, 31])
def test_a_mix_of_loops_holds_whole_laps_of_both(frames):
    result = cues(loop(30, cycles=2), loop(60, cycles=3), shape=0.5, motion=0.5, frames=frames)
    laps = result.lap / [30, 60]
    assert laps == pytest.approx(laps.round())


@pytest.mark.parametrize("easing", Easing)
def test_weights_wait_then_change_then_hold(easing):
    shape, motion = weight_curves(defaults(ScheduleSettings, start=1, duration=2, easing=easing), 41, 10)
    assert (shape[:11] == 0).all() and (shape[30:] == 1).all() and (np.diff(shape[10:31]) > 0).all()
    quarter = {"linear": 1 / 4, "smooth": 5 / 32, "smoother": 53 / 512, "ease_in": 1 / 16, "ease_out": 7 / 16}
    assert motion[15] == pytest.approx(quarter[easing.name])


def test_keys_set_each_weight_alone():
    schedule = defaults(ScheduleSettings, shape_keys=[[0, 0], [1, 1], [2, 0.5]], easing=Easing.linear)
    shape, motion = weight_curves(schedule, 7, 2)
    assert shape == pytest.approx([0, 0.5, 1, 0.75, 0.5, 0.5, 0.5])
    assert motion == pytest.approx(np.arange(7) / 6)


@pytest.mark.parametrize(
    "schedule",
    [
        {"shape": 1.5},
        {"motion": float("nan")},
        {"shape_keys": [[1, 0], [1, 1]]},
        {"motion": 0, "motion_keys": [[0, 1]]},
        {"source_range": [5, 2]},
        {"frames": 1},
        {"frames": 24, "duration": 3},
        {"frames": 24, "start": 23 / 24},
        {"fps": 0},
    ],
    ids=str,
)
def test_bad_schedules_are_refused_by_name(schedule):
    with pytest.raises(SettingsError, match=f"schedule.{next(iter(schedule))}"):
        check_length(defaults(ScheduleSettings, **schedule), 24)


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("morph", (None, None)),
        ("transfer", (1, 0)),
        ("shape", (None, 0)),
        ("transition", (0, None)),
        ("mix", (0.5, 0.5)),
    ],
)
def test_the_named_schedules(name, weights):
    schedule = compose(COMMAND, [f"schedule={name}"]).schedule
    assert (schedule.shape, schedule.motion) == weights


def test_lists_and_weights_come_through_the_command_line():
    words = [
        "timewarp=even",
        "timewarp.joint_weights.tail=0",
        "+timewarp.joint_weights.foreleg=3",
        "schedule.shape_keys=[[0,0],[2,1]]",
    ]
    composed = compose(COMMAND, words)
    assert composed.timewarp.band == 0
    assert composed.timewarp.joint_weights.items() >= {("foreleg", 3), ("tail", 0), ("head", 1)}
    assert composed.schedule.shape_keys == [[0, 0], [2, 1]]
