from dataclasses import replace

import numpy as np
import pytest

from tasks.geometry.mesh import face_areas, unit
from tasks.model.errors import SettingsError
from tests.blend.staging import TRANSFER, collapsed, misfit, roughness


def test_both_ends_are_the_inputs(horse_camel, morph):
    assert np.abs(morph.vertices[0] - horse_camel.compatible(0)[0]).max() < 1e-5
    last = morph.timeline.target_time[-1]
    assert last == round(last)
    assert misfit(morph.vertices[-1], horse_camel.compatible(1)[round(last)]).max() < 1e-3


def test_the_middle_keeps_its_area_and_its_smoothness(horse_camel, morph):
    assert collapsed(horse_camel, morph) < 0.3
    assert (
        roughness(morph.vertices).max()
        < 1.15 * roughness(np.tile(horse_camel.compatible(0), (2, 1, 1))).max()
    )


def test_held_frames_are_the_inputs(horse_camel):
    run = horse_camel.play(start=0.75, duration=1, frames=60)
    assert np.abs(run.vertices[:19] - horse_camel.compatible(0)[np.arange(19) % 14]).max() < 1e-5
    for frame, time in zip(run.vertices[42:], run.timeline.target_time[42:], strict=True):
        assert misfit(frame, horse_camel.compatible(1)[int(time)]).max() < 1e-3


def test_ranges_choose_the_frames(horse_camel):
    run = horse_camel.play(source_range=[3, 10], target_range=[8, 20])
    assert np.abs(run.vertices[0] - horse_camel.compatible(0)[3]).max() < 1e-5
    assert misfit(run.vertices[-1], horse_camel.compatible(1)[20]).max() < 1e-3
    with pytest.raises(SettingsError, match="frames 0 to 13"):
        horse_camel.play(source_range=[0, 14])


def bone_lengths(run, pair):
    skeleton = pair.rigged.rigs[0].embedding.skeleton
    inner = np.flatnonzero((skeleton.limb >= 0) & (skeleton.limb == skeleton.limb[skeleton.parents]))
    bones = np.linalg.norm(
        run.motion.joints[:, inner] - run.motion.joints[:, skeleton.parents[inner]], axis=2
    )
    return bones @ (skeleton.limb[inner, None] == np.arange(skeleton.limb.max() + 1))


def test_limb_lengths_follow_the_shape_weight_alone(horse_camel, morph):
    lengths = bone_lengths(morph, horse_camel)
    expected = lengths[0] + np.outer(morph.timeline.shape_weight, lengths[-1] - lengths[0])
    assert (lengths / expected).mean(axis=0) == pytest.approx(1, abs=0.04)
    assert (
        lengths / expected
    ).min() > 0.9  # a bent joint draws the sections' centres together in the inputs too
    for schedule, end in (({"shape": 0}, 0), (TRANSFER, -1)):
        assert bone_lengths(horse_camel.play(**schedule), horse_camel).mean(axis=0) == pytest.approx(
            lengths[end], rel=0.06
        )


def test_transfer_takes_the_sources_steps_and_keeps_the_targets_posture(horse_camel):
    run = horse_camel.play(**TRANSFER)
    assert run.timeline.source_time.tolist() == list(range(14))
    assert (run.motion.result.contacts == run.motion.source.contacts).mean() > 0.9
    rests = [rig.embedding.frame for rig in horse_camel.rigged.rigs]
    named = replace(horse_camel.dataset, source_rest=rests[0], target_rest=rests[1])
    unplanted = replace(horse_camel, dataset=named).play(**TRANSFER, plant_feet=False)
    assert misfit(unplanted.vertices[rests[0]], horse_camel.compatible(1)[rests[1]]).max() < 0.05


def test_legs_that_rest_differently_are_measured_from_frames_in_which_they_agree(horse_camel):
    named = replace(horse_camel, dataset=replace(horse_camel.dataset, source_rest=0, target_rest=0))
    skeleton = horse_camel.rigged.rigs[0].embedding.skeleton
    legs = [joint for joint, name in enumerate(skeleton.names) if "leg" in name and not name.endswith("-1")]

    def directions(pair, shape):
        joints = pair.play(**{**TRANSFER, "shape": shape}, plant_feet=False).motion.joints
        return unit(joints[:, legs] - joints[:, skeleton.parents[legs]])

    free, kept = (
        np.linalg.norm(directions(pair, 1) - directions(pair, 0), axis=2).mean()
        for pair in (horse_camel, named)
    )
    assert free < 0.8 * kept


def test_a_mix_of_loops_is_a_loop(horse_camel):
    run = horse_camel.play(shape=0.4, motion=0.6)
    assert run.motion.cyclic
    twice = np.tile(run.vertices, (2, 1, 1))
    jerks = np.linalg.norm(np.diff(twice, 2, axis=0), axis=(1, 2))
    count = len(run.vertices)
    assert jerks[count - 2 : count].max() < 1.05 * jerks[: count - 2].max()


def test_a_sweep_changes_the_head_first(horse_camel):
    run = horse_camel.play(motion=0, sweep=0.8, frames=57)
    ahead = horse_camel.compatible(0)[0, run.faces, 2].mean(axis=1)
    horse, middle, camel = (
        np.log(face_areas(run.vertices[frame], run.faces) + 1e-12) for frame in (0, 28, 56)
    )
    head, tail = ahead > np.percentile(ahead, 90), ahead < np.percentile(ahead, 5)
    assert abs(middle - camel)[head].mean() < 0.1 * abs(middle - horse)[head].mean()
    assert abs(middle - horse)[tail].mean() < 0.1 * abs(middle - camel)[tail].mean()
    with pytest.raises(SettingsError, match="no limb 'wing'"):
        horse_camel.play(sweep=0.5, sweep_from="wing")


def test_the_target_takes_the_sources_size_unless_its_own_is_kept(horse_camel, morph):
    def area(points):
        return face_areas(points, morph.faces).sum()

    assert area(morph.vertices[-1]) == pytest.approx(area(morph.vertices[0]), rel=0.05)
    run = horse_camel.play(true_size=True)
    assert area(run.vertices[-1]) == pytest.approx(
        area(horse_camel.compatible(1)[int(run.timeline.target_time[-1])])
    )
    assert run.motion.result.sliding < 0.5
    assert run.vertices[-1, :, 1].min() == pytest.approx(run.motion.ground, abs=0.01)


def test_reshaping_gives_each_end_its_own_shape_in_place(morph):
    vertices = np.arange(0, morph.vertices.shape[1], 7)
    shapes = morph.reshape(np.array([0, len(morph.vertices) - 1]), vertices).result().value
    assert np.abs(shapes[0, 0] - morph.vertices[0, vertices]).max() < 1e-4
    assert np.abs(shapes[1, 1] - morph.vertices[-1, vertices]).max() < 1e-4
    assert np.abs(shapes[1, 0] - shapes[0, 0]).max() > 0.2


def test_the_recovered_cages_are_the_rigs_at_their_own_end(horse_camel, morph):
    rig = horse_camel.rigged.rigs[0]
    rebuilt = rig.coordinates @ morph.motion.cages[0][0]
    assert np.sqrt(((rebuilt - horse_camel.rigged.sequences[0].vertices[0]) ** 2).sum(axis=1).mean()) < 0.02
