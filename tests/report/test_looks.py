from dataclasses import replace

import numpy as np
import pytest

from tasks.model.morph import Morph, Timeline
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.model.timing import Playback
from tasks.report.intersections import intersecting
from tasks.report.look_quality import look_figures
from tests.creatures import solids

BOX = solids.box()
POINTS, FACES = BOX.vertices[0], BOX.faces
OWN, ROWS = SurfacePoints.at_vertices(FACES, len(POINTS)), np.arange(len(FACES))
TOP = (POINTS[FACES, 1] == 1).all(axis=1)


def figures(frames, faces=FACES, target=BOX, weights=(0, 0.5, 1), shown=None):
    """Of a morph from the box. With `shown`, the second half of its vertices is the target's layer."""
    weights, none = np.array(weights), np.full(len(faces), -1)
    surface_map = SurfaceMap(faces, OWN, OWN, np.arange(len(faces)), none)
    if len(frames[0]) > len(POINTS):
        twice, none = SurfacePoints.joined(OWN, OWN), none[: len(FACES)]
        surface_map = SurfaceMap(faces, twice, twice, np.r_[ROWS, none], np.r_[none, ROWS])
    timeline = Timeline(weights, weights, 0 * weights, 0 * weights, 24)
    morph = Morph(MeshSequence(np.array(frames, np.float32), faces), timeline, shown)
    return look_figures((BOX, target), (Playback(0, 1, 24),) * 2, surface_map, morph)


def test_a_moved_and_scaled_copy_is_flawless():
    found = figures([POINTS, POINTS + 1, 3 * POINTS[:, [1, 2, 0]] + 1000])
    assert len(found) == 7 and max(found.values()) < 0.01


def test_a_missing_lid_shows_at_the_ends_and_as_a_crack():
    # A cube's sides show in the ratio 1 : 0.45 : 0.8, and the lid in half of the views.
    share = 100 * 0.45 / 2.25 / 2
    found = figures([POINTS] * 3, FACES[~TOP])
    assert [found[key] for key in ("source_end_pixels", "target_end_pixels", "cracks")] == pytest.approx(
        [share] * 3, abs=0.3
    )


def test_an_input_that_is_open_itself_is_not_blamed_on_the_morph():
    lidless = replace(BOX, faces=np.where(TOP[:, None], FACES[:, :1], FACES))
    assert figures([POINTS] * 3, FACES[~TOP], lidless, weights=(0, 0.5, 0.9))["cracks"] == 0


def test_an_end_is_measured_only_where_it_is_reached():
    assert "target_end_pixels" not in figures([POINTS] * 3, weights=(0, 0.5, 0.9))


def test_triangles_cross_but_do_not_count_for_touching():
    floor = [[0, 0, 0], [4, 0, 0], [0, 4, 0]]
    through, standing = [[1, 1, -1], [1, 1, 1], [1, 2, 1]], [[2, 1, 0], [3, 0.5, 0], [2, 1, 1]]
    lying, beside = [[0.1, 0.1, 0], [0.5, 0.1, 0], [0.1, 0.5, 0]], [[3, 3, -1], [3, 3, 1], [3, 4, 1]]
    points = np.array([floor, through, standing, lying, beside], float).reshape(-1, 3)
    faces, every = np.arange(15).reshape(-1, 3), np.ones(5, bool)
    assert intersecting(points, faces, every).tolist() == [True, True, False, False, False]
    assert intersecting(points, faces, np.arange(5) == 1).tolist() == [False, True, False, False, False]


def test_each_layer_is_tested_against_itself_only():
    # The second box holds one corner of the first, so three of the six sides of each are cut.
    both, faces = np.r_[POINTS, POINTS + np.array([0.7, 0.6, 0.4])], np.r_[FACES, FACES + len(POINTS)]
    single, layers = (figures([both] * 3, faces, shown=shown) for shown in (None, np.ones((3, 2), bool)))
    assert 25 <= single["self_intersection"] <= 50 and single["self_intersection_pixels"] > 5
    assert layers["self_intersection"] == layers["self_intersection_pixels"] == 0
