import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.blend.staging import TRANSFER, misfit, roughness

SCHEDULES = [{}, {"frames": 120}, {"shape": 0}, {"shape": 0.5, "motion": 0.5}, {"sweep": 0.6}, TRANSFER]


def assert_sure_footed(run):
    figures = run.motion.figures()
    assert run.motion.planted
    assert figures["foot_sliding"] <= figures["input_foot_sliding"] + 0.5
    assert figures["ground_penetration"] <= figures["input_ground_penetration"] + 0.5
    assert run.motion.result.contacts.mean(axis=0).min() > 0.2


@pytest.mark.parametrize("schedule", SCHEDULES, ids=str)
def test_feet_stay_planted_and_above_the_ground(horse_camel, schedule):
    run = horse_camel.play(**schedule)
    assert len(run.motion.feet) == 4
    assert_sure_footed(run)
    assert run.vertices[..., 1].min() > horse_camel.compatible(0)[..., 1].min() - 0.005
    assert np.ptp(run.motion.joints[:, 0, 2]) < 0.3  # clips that stay in place give a result that does


def test_without_planting_feet_slide(horse_camel):
    motion = horse_camel.play(plant_feet=False).motion
    assert not motion.planted
    assert motion.result.sliding > 5


def stride(frames):
    """How far the ground moves back in a frame, under a bundled animal."""
    down = (frames[1:, :, 1] < 0.003) & (frames[:-1, :, 1] < 0.003)
    return -np.median(np.diff(frames[..., 2], axis=0)[down])


def travelling(pair, side, repeat=False):
    frames = pair.rigged.sequences[side].vertices
    step, frames = stride(frames), np.r_[frames, frames[: int(repeat)]]
    return pair.with_frames(side, frames + np.outer(np.arange(len(frames)), [0, 0, step])[:, None])


def test_travelling_loops_run_on_with_their_feet_at_rest(horse_camel):
    run = travelling(travelling(horse_camel, 0), 1, repeat=True).play(frames=96)
    assert [playback.period for playback in run.motion.warp.playbacks] == [14, 28]
    assert_sure_footed(run)
    assert np.diff(run.motion.joints[:, 0, 2]).min() > 0.02
    assert np.ptp(run.motion.joints[:, 0, 0]) < 0.25
    down = (run.vertices[1:, :, 1] < 0.01) & (run.vertices[:-1, :, 1] < 0.01)
    assert np.percentile(np.linalg.norm(np.diff(run.vertices, axis=0), axis=2)[down], 95) < 0.005


def test_a_travelling_clip_comes_to_run_in_place_without_a_jump(horse_camel):
    pair = travelling(horse_camel, 0)
    run = pair.play(frames=96)
    assert_sure_footed(run)
    speed = np.diff(run.vertices[..., 2].mean(axis=1))
    own = np.diff(pair.compatible(0)[..., 2].mean(axis=1))
    assert speed[:3] == pytest.approx(own[:3], abs=0.01)
    assert abs(speed[-10:].mean()) < 0.01
    assert abs(np.diff(speed)).max() < abs(np.diff(own)).max() + 0.02


def test_a_loop_that_turns_keeps_turning(horse_camel):
    frames = travelling(horse_camel, 0).rigged.sequences[0].vertices
    path = frames.mean(axis=1)[0] * [1, 0, 1] + np.outer(
        np.arange(14), [0, 0, stride(horse_camel.compatible(0))]
    )
    turns = Rotation.from_euler("y", 3 * np.arange(14)[:, None], degrees=True).as_matrix()
    circling = (frames - path[:, None] - [5, 0, 0]) @ turns.swapaxes(1, 2)
    pair = horse_camel.with_frames(0, circling)
    run = pair.play(shape=0, motion=0, frame_for_frame=True, frames=43)
    turned = Rotation.from_euler("y", 126, degrees=True).apply(pair.compatible(0)[0])
    assert np.abs(run.vertices[42] - turned).max() < 0.3


@pytest.mark.parametrize("repeat", [False, True])
def test_the_seam_of_a_loop_that_nearly_closes_does_not_show(horse_camel, repeat):
    frames = horse_camel.rigged.sequences[1].vertices
    frames = np.r_[frames, frames[: int(repeat)]]
    lean = (frames[0, :, 1:2] - 1) * [0.06, 0, 0]  # about 1% of the diagonal
    drifting = horse_camel.with_frames(1, frames + lean * (np.arange(len(frames)) / 28)[:, None, None])
    schedule = {"duration": 0.5, "frames": 100}
    run, clean = drifting.play(**schedule), horse_camel.play(**schedule)
    playback = run.motion.warp.playbacks[1]
    assert (playback.period, playback.gapped) == (28, True)
    assert roughness(run.vertices[14:]).max() < 1.1 * roughness(clean.vertices[14:]).max()
    assert misfit(run.vertices[-1], drifting.compatible(1)[int(run.timeline.target_time[-1])]).max() < 1e-3


@pytest.mark.parametrize("side", [0, 1])
def test_a_still_on_either_side(horse_camel, side):
    rest = horse_camel.rigged.rigs[side].embedding.frame
    run = horse_camel.play(**{("source_range", "target_range")[side]: [rest, rest]})
    assert len(run.vertices) > 48
    assert misfit(run.vertices[-side], horse_camel.compatible(side)[rest]).max() < 1e-3
    assert run.motion.result.sliding < 3
    assert run.motion.result.penetration < 0.5
