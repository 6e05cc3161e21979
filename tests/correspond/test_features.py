"""Eyes of any make meet, borders meet, and markers combine with both."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.eyes import LIMIT, eye_errors
from flows.compose import defaults
from tasks.correspond.features.rims import rim_knots
from tasks.geometry.mesh import area_normals, lengths
from tasks.geometry.topology import border
from tasks.model.character import Character
from tasks.model.features import Kind
from tasks.model.markers import Markers, RimPair
from tasks.model.rig_settings import RigSettings
from tasks.rig.anatomy import survey
from tests.blend.staging import Pair
from tests.creatures.faces import MAKES, with_eyes
from tests.creatures.sheets import flag, mask
from tests.rig.mapping import Mapping

ELSEWHERE = {"neck": 1.25, "toward": (1, 1.1, -0.1)}


def eyes_found(sequence):
    anatomy = survey(Character.of(sequence), defaults(RigSettings))
    return np.array(
        [
            site.on_proxy.interpolate(anatomy.proxy.faces, anatomy.points)[0] * anatomy.proxy.size
            for feature in anatomy.features
            if feature.kind is Kind.eye
            for site in feature.sites
        ]
    )


def marking(source, target):
    return Markers(np.array(source, float), np.array(target, float), np.arange(len(source)) + 1)


@pytest.mark.parametrize("make", MAKES)
def test_eyes_of_any_make_are_found(make):
    animal, eyes = with_eyes(make)
    assert lengths(eyes_found(animal) - eyes).max() < LIMIT * lengths(eyes[0] - eyes[1])


@pytest.mark.parametrize("options", [{"both": False}, {"toward": (1, -0.6, -1.5)}])
def test_a_lone_spot_or_two_on_the_throat_are_no_eyes(options):
    assert len(eyes_found(with_eyes("material", **options)[0])) == 0


@pytest.mark.parametrize("makes", [("painted", "palette"), ("shell", "material"), ("hole", "hole")])
def test_eyes_meet_and_the_run_says_so(makes):
    (source, own), (target, other) = with_eyes(makes[0]), with_eyes(makes[1], **ELSEWHERE)
    mapping = Mapping(source, target)
    assert eye_errors(mapping, (own, other))[0] < LIMIT
    assert "the eyes" in mapping.rigged.match.notes[0]


def test_without_their_colours_the_same_eyes_lie_apart():
    (source, own), (target, other) = with_eyes("material"), with_eyes("material", **ELSEWHERE)
    mapping = Mapping(replace(source, appearance=None), replace(target, appearance=None))
    assert eye_errors(mapping, (own, other))[0] > 2 * LIMIT


def test_a_marker_overrules_the_eyes_only_if_it_contradicts_them():
    (source, own), (target, other) = with_eyes("material"), with_eyes("material", **ELSEWHERE)
    right = Mapping(source, target, marking(own[:1], other[:1]))
    assert eye_errors(right, (own, other)).max() < LIMIT
    cheek = with_eyes("material", neck=ELSEWHERE["neck"], toward=(1, -0.2, 0.6))[1]
    contrary = Mapping(source, target, marking(own, cheek))
    assert eye_errors(contrary, (own, cheek)).max() < LIMIT / 5
    assert not any("eyes" in note for note in contrary.rigged.match.notes)


@cache
def masks():
    return mask(), mask(width=0.85, depth=0.3, eye=(0.45, 0.1), eye_size=(0.2, 0.15), mouth=-0.6, count=47)


def round_the_left_eye(face, count):
    points, rims = face.vertices[0], border(face.faces)[0]
    rim = points[rims[lengths(points[rims, :2] - [0.3, 0.2]) < 0.36]]
    rim = rim[rim[:, 0] > 0.05]
    x, y, _ = ((rim - rim.mean(axis=0)) / np.ptp(rim, axis=0)).T
    turns = np.exp(2j * np.pi * np.arange(count) / count)
    return rim[np.abs(np.angle((x + 1j * y) / turns[:, None])).argmin(axis=1)]


@pytest.mark.parametrize("count", [0, 6])
def test_a_masks_rims_meet_untorn_with_or_without_markers_round_an_eye(count):
    points = [round_the_left_eye(face, count) for face in masks()] if count else None
    mapping = Mapping(*masks(), points and marking(*points), parameterize={"layers": 1})
    assert "the eyes, the mouths, 1 border" in mapping.rigged.match.notes[0]
    laid, target = mapping.overlay.on_target, mapping.overlay.target
    edges = np.stack(border(target.faces), axis=1)
    rims = target._replace(faces=edges[:, [0, 1, 1]])
    assert rims.distance(laid.points[border(masks()[0].faces)[0]]).max() < 1e-3
    assert laid.distance(target.points[edges[:, 0]]).max() < 0.02
    assert mapping.figures["flipped"] < 0.1
    # The eyes double in size. A tear would leave an edge that spans much of one.
    assert lengths(np.diff(laid.points[laid.faces], axis=1)).max() < 0.2
    if count:
        assert lengths(mapping.overlay.images(points[0].astype(float)) - points[1]).max() < 1e-3


def test_a_face_that_looks_another_way_is_turned_by_its_eyes():
    source, target = masks()
    turned = replace(target, vertices=target.vertices[..., [2, 1, 0]] * np.float32([1, 1, -1]))
    overlay = Mapping(source, turned).overlay
    assert np.corrcoef(overlay.on_source.points[:, 0], overlay.on_target.points[:, 2])[0, 1] < -0.95


@pytest.mark.parametrize("phase", [0.0, 0.4])
def test_two_waving_flags_meet_corner_to_corner_and_do_not_tumble(phase):
    flags = flag(frames=8), flag(width=2, columns=25, rows=14, waves=1, swing=0.25, phase=phase, frames=8)
    pair = Pair.of(*flags)
    own, other = (pair.compatible(side)[0, :, :2] / [width, 1] for side, width in enumerate((1.5, 2)))
    assert lengths(own - other).max() < 0.06
    run = pair.play(frames=7)
    for frame in run.vertices:
        facing = area_normals(frame, run.faces).sum(axis=0)
        assert facing[2] > 0.9 * lengths(facing)
        assert min(np.corrcoef(frame[:, axis], own[:, axis])[0, 1] for axis in (0, 1)) > 0.98


def test_two_clips_of_one_flag_keep_their_vertices():
    pair = Pair.of(flag(frames=6), flag(swing=0.3, waves=1, frames=6))
    assert np.allclose(pair.compatible(0)[0, :, :2], pair.compatible(1)[0, :, :2])
    assert np.ptp(pair.play(frames=5).vertices[..., 1], axis=1) == pytest.approx(1, abs=0.1)


def test_the_corners_of_two_rectangles_pair_from_either_side():
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
    oblong, none = np.roll(square * [3, 1, 1], -1, axis=0), np.zeros((0, 3))
    pair = RimPair(
        *[np.arange(4)] * 2, rim_knots([square, oblong], [square, oblong], [none, none]), (none, none)
    )
    corners, partners = np.arange(4) / 4, np.array([5, 0, 1, 4]) / 8
    assert pair.image(corners) == pytest.approx(partners)
    assert pair.swapped().image(partners) == pytest.approx(corners)
