import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy.spatial.transform import Rotation

from tasks.geometry.mesh import area_normals, vertex_normals
from tasks.model.appearance import Appearance, Material
from tasks.report import task as report
from tasks.report.film import Footage
from tasks.report.palette import PAPER, segment_colors
from tasks.report.pixels import wedge_normals
from tasks.report.wedges import Origins, split_wedges
from tests.inline import function_of
from tests.report.runs import hues


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)


def body_of(picture):
    """Shadows and text are grey."""
    return np.ptp(picture, axis=2) > 35


def test_the_preview_plays_every_frame_shaded_and_in_view(run):
    frames, milliseconds = [], 0
    with Image.open(run.folder / report.PREVIEW) as gif:
        for frame in ImageSequence.Iterator(gif):
            frames.append(np.asarray(frame.convert("RGB"), int))
            milliseconds += frame.info["duration"]
    assert len(frames) == 9 and milliseconds == pytest.approx(9000 / 24, abs=10)
    for frame in frames:
        body = body_of(frame)
        assert 0.05 < body.mean() < 0.5 and not body[[0, -1]].any() and not body[:, [0, -1]].any()
        assert len(np.unique(frame[body], axis=0)) > 60
        shadow = (np.ptp(frame, axis=2) < 12) & (frame[..., 0] < PAPER[0] - 15)
        assert shadow.sum() > 1000 and np.nonzero(shadow)[0].mean() > np.nonzero(body)[0].mean()
        # Going right from the paper, the body's first pixel is mostly a mix of the two.
        rows = np.flatnonzero(body.any(axis=1))[:60]
        first = (frame[rows] != PAPER).any(axis=2).argmax(axis=1)
        assert (frame[rows, first, 2] > frame[rows, first + 2, 2] + 20).mean() > 0.5
    assert frames[-1][body_of(frames[-1])].mean() > frames[0][body_of(frames[0])].mean() + 30


@pytest.mark.parametrize(("seed", "scale"), [(1, 1e-3), (2, 500)])
def test_pictures_ignore_heading_size_and_up_axis(run, seed, scale):
    sequences, rig, surface_map, morph = run.given["draw_preview"]
    turn = Rotation.random(random_state=seed).as_matrix()

    def moved(points):
        return (scale * (points @ turn.T + 3)).astype(np.float32)

    other_rig = replace(
        rig,
        embedding=replace(rig.embedding, up=turn @ rig.embedding.up),
        rest=replace(rig.rest, joints=moved(rig.rest.joints)),
        fit=replace(rig.fit, points=moved(rig.fit.points)),
    )
    other = replace(morph, sequence=replace(morph.sequence, vertices=moved(morph.sequence.vertices)))
    one = pixels(report.draw_thumbnail(sequences, rig, surface_map, morph))
    assert abs(one - pixels(report.draw_thumbnail(sequences, other_rig, surface_map, other))).mean() < 0.1


def test_a_video_has_every_frame_in_the_inputs_own_colours(run):
    (source, target), *others = run.given["draw_preview"]
    blue = Appearance((Material((0, 0, 1)),), np.zeros(len(target.faces), int))
    frames = list(report.video_frames((source, replace(target, appearance=blue)), *others))
    assert len(frames) == 9 and {(frame.shape, frame.dtype.name) for frame in frames} == {
        ((720, 1280, 3), "uint8")
    }
    assert [frame[body_of(frame)].mean(axis=0).argmax() for frame in (frames[0], frames[-1])] == [0, 2]


def test_each_layer_is_drawn_in_its_own_look_and_only_when_shown(layered):
    with Image.open(layered.folder / report.PREVIEW) as gif:
        first, _, middle, _, last = (
            np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)
        )
    assert [hues(frame) for frame in (first, middle, last)] == [
        {"red", "green"},
        {"red", "green", "blue"},
        {"blue"},
    ]
    red, green = (first[..., k] > first[..., 1 - k].astype(int) + 60 for k in (0, 1))
    assert np.nonzero(red)[0].mean() < np.nonzero(green)[0].mean()


def test_the_first_frame_is_shaded_like_the_source_itself(layered):
    sequences, _, surface_map, morph = layered.given["draw_preview"]
    wedges = split_wedges(surface_map.faces, Origins.of_morph(sequences, surface_map), None)
    facets = area_normals(morph.sequence.vertices[0], surface_map.faces)
    normals = wedge_normals(facets, wedges.faces, wedges.groups, wedges.shares)
    own = surface_map.handover.layer[wedges.vertex] == 0
    source = sequences[0]
    smooth = vertex_normals(source.vertices[0], source.faces)
    expected = surface_map.on_source[wedges.vertex[own]].interpolate(source.faces, smooth)
    assert own.sum() > source.vertices.shape[1] and normals[own] == pytest.approx(expected, abs=1e-3)


def test_a_fast_clip_is_previewed_at_its_true_speed(run):
    sequences, rig, surface_map, morph = run.given["draw_preview"]
    fast = replace(morph, timeline=replace(morph.timeline, fps=200))
    with Image.open(io.BytesIO(Footage.of(sequences, rig, surface_map, fast).pictures().preview)) as gif:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [20] * 3


def test_both_rigs_show_each_limb_in_its_colour(run):
    sequences, proxies, rigs, *_ = run.given["build_scene"]
    picture, skeleton = (
        Image.open(io.BytesIO(function_of(report.draw_rigs)(sequences, proxies, rigs))),
        rigs[0].embedding.skeleton,
    )
    limbs = segment_colors(skeleton)[skeleton.parents[skeleton.bones :]]
    hues = np.asarray(Image.fromarray(limbs[None]).convert("HSV"), int)[0, :, 0]
    for half in np.split(np.asarray(picture.convert("HSV"), int), 2, axis=1):
        assert all(((abs(half[..., 0] - hue) < 8) & (half[..., 1] > 60)).sum() > 100 for hue in hues)


def test_two_stills_get_every_file(deliver, pair):
    stills = [replace(sequence, vertices=sequence.vertices[:1]) for sequence in pair]
    run = deliver(*stills, "schedule=transfer")
    assert all((run.folder / name).stat().st_size for name in report.FILES)
    assert pixels(run.result.warp_plot).std() > 10


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere all of Open3D is imported")
def test_open3d_is_loaded_late_and_only_its_core():
    code = (
        "import sys, tasks.report.task; assert not {'open3d', 'PIL'} & set(sys.modules);"
        "from tasks.report.rays import _core; _core(); assert not {'open3d', 'dash'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
