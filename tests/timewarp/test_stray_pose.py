from types import SimpleNamespace

import numpy as np
import pytest

from tasks.geometry.full_size import starts_with_stray_pose
from tasks.model.sequence import MeshSequence
from tasks.timewarp.loops import find_playback
from tasks.timewarp.ranges import used_frames
from tests.timewarp.clips import UP, dance, gait

WALK = gait(np.arange(24) / 24)
T_POSE = gait([0], rates=())[None] * [1.5, 1, 0.5]


def clip(*frames):
    return MeshSequence(np.concatenate(frames).astype(np.float32), np.arange(12).reshape(4, 3))


def test_a_t_pose_in_front_is_left_out_and_the_loop_found():
    sequence = clip(T_POSE, WALK)
    whole = used_frames(sequence, "source", SimpleNamespace(source_range=None))
    assert (whole.first, whole.count) == (1, 24)
    assert find_playback(sequence.vertices[whole.first :], UP, whole).period == 24


def test_a_range_may_ask_for_it():
    whole = used_frames(clip(T_POSE, WALK), "source", SimpleNamespace(source_range=(0, 24)))
    assert (whole.first, whole.count) == (0, 25)


@pytest.mark.parametrize(
    "frames",
    [
        [WALK],
        [dance(np.arange(40))],
        [T_POSE] * 9,
        [T_POSE, T_POSE, WALK],
        [T_POSE, WALK[:2]],
        [T_POSE, *(gait([0], seed) for seed in range(8))],
        [WALK[:1] + (T_POSE - WALK[:1]) * 0.6**k for k in range(12)],
        [T_POSE, *(WALK[:1] + (T_POSE - WALK[:1]) * k / 20 for k in range(21))],
    ],
    ids=["walk", "dance", "still", "held", "too short", "set of poses", "fast start", "recoil"],
)
def test_a_first_frame_that_belongs_to_the_motion_stays(frames):
    assert not starts_with_stray_pose(clip(*frames))
