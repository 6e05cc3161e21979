import numpy as np
import pytest

from tests.blend.staging import TRANSFER, Pair, collapsed, framed, pose_error, read, roughness, uneven_copy
from tests.creatures import damage, resample


@pytest.mark.parametrize(("source", "target"), [("horse", "camel"), ("cat", "lion")])
def test_transfer_comes_near_the_published_poses(shared_data, source, target):
    truth = read(shared_data / f"{target}_poses.npz")
    pair = Pair.of(
        read(shared_data / f"{source}_poses.npz"), framed(truth, truth.vertices[:1]), source_rest=0
    )
    run = pair.play(**TRANSFER)
    assert not run.motion.planted
    assert pose_error(run.vertices, pair.compatible(1, truth.vertices), run.faces) < 1.3


def test_two_gallops_fall_into_step(shared_data):
    pair = Pair.of(read(shared_data / "horse_gallop.npz"), read(shared_data / "camel_gallop.npz"))
    run, horse = pair.play(), pair.compatible(0)
    assert (run.timeline.source_time - run.timeline.target_time) % 24 == pytest.approx(5, abs=0.6)
    assert collapsed(pair, run) < 0.3
    assert run.vertices[..., 1].min() > horse[..., 1].min() - 0.005 * np.ptp(horse[..., 1])
    assert roughness(run.vertices).max() < 1.15 * max(
        roughness(pair.compatible(side)).max() for side in (0, 1)
    )


def test_an_uneven_warp_of_a_dance_is_recovered(shared_data):
    samba = read(shared_data / "samba.npz")
    copy, times = uneven_copy(samba, 70)
    timeline = Pair.of(samba, damage.moved(resample.remeshed(copy), 3).sequence).play().timeline
    assert np.abs(np.interp(timeline.target_time, np.arange(70), times) - timeline.source_time).mean() < 0.75


def test_people_keep_their_footing(shared_data):
    run = Pair.of(read(shared_data / "samba.npz"), read(shared_data / "crane.npz")).play()
    figures = run.motion.figures()
    assert [playback.period for playback in run.motion.warp.playbacks] == [0, 0]
    assert figures["foot_sliding"] <= figures["input_foot_sliding"] + 0.5
    assert figures["ground_penetration"] <= figures["input_ground_penetration"] + 0.5
