import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tasks.geometry.nearest import Surface
from tasks.model.morph import Morph, Timeline
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.model.timing import Playback
from tasks.report.layers import map_layers
from tasks.report.map_quality import anisotropy, map_figures
from tasks.report.morph_quality import morph_figures, roughness
from tasks.report.rays import NearestPoints

SIDE = 21


def sheet():
    """The unit square, and each of its vertices as a point on it."""
    y, x = np.mgrid[:SIDE, :SIDE].reshape(2, -1)
    corner = np.flatnonzero((x < SIDE - 1) & (y < SIDE - 1))[:, None]
    faces = np.r_[corner + np.array([0, 1, SIDE + 1]), corner + np.array([0, SIDE + 1, SIDE])]
    face, which = np.divmod(np.unique(faces, return_index=True)[1], 3)
    return np.c_[x, y, 0 * x] / (SIDE - 1), faces, SurfacePoints(face, np.eye(3)[which])


POINTS, FACES, OWN = sheet()
COLUMN = np.arange(SIDE * SIDE) % SIDE
OUTWARD = np.zeros(len(FACES), bool)


def to_columns(columns):
    return SurfaceMap(
        FACES,
        OWN,
        OWN[np.arange(SIDE * SIDE) - COLUMN + columns],
        np.arange(len(FACES)),
        np.full(len(FACES), -1),
    )


@given(st.floats(1, 20), st.floats(1e-4, 1e4), st.integers(0, 99))
def test_anisotropy_is_the_ratio_of_stretches(ratio, scale, seed):
    after = Rotation.random(random_state=seed).apply(POINTS * [ratio, 1, 1]) * scale
    assert anisotropy(POINTS, after, FACES) == pytest.approx(ratio, rel=1e-5)


def test_a_perfect_map_onto_a_stretched_sheet():
    figures = map_figures((POINTS, FACES), (POINTS * [3, 1, 1], FACES), to_columns(COLUMN), OUTWARD).figures
    assert (
        figures.pop("anisotropy_median") == pytest.approx(figures.pop("anisotropy_p95")) == pytest.approx(3)
    )
    assert max(figures.values()) < 1e-6


def test_a_map_that_covers_half_the_target():
    surface_map = to_columns(np.minimum(COLUMN, 10))
    figures = map_figures((POINTS, FACES), (POINTS, FACES), surface_map, OUTWARD).figures
    assert figures["target_gap_max"] == pytest.approx(50 / 2**0.5, rel=0.01)
    assert figures["target_gap_p99"] == pytest.approx(49 / 2**0.5, rel=0.01)
    assert figures["vanished"] == pytest.approx(25)

    still = MeshSequence(POINTS[None], FACES)
    _, heat, _ = map_layers((still, still), surface_map, np.arange(len(POINTS)))
    assert heat[:, 1] == pytest.approx(100 * (POINTS[:, 0] - 0.5).clip(0) / 2**0.5, abs=1e-6)


def test_a_fold_is_flipped_however_the_target_is_wound():
    folded = to_columns(np.where(COLUMN > 15, 30 - COLUMN, COLUMN))
    assert map_figures((POINTS, FACES), (POINTS, FACES), folded, OUTWARD).figures["flipped"] == pytest.approx(
        25, abs=0.1
    )
    inside_out = SurfacePoints(folded.on_target.face, folded.on_target.bary[:, ::-1])
    folded = SurfaceMap(FACES, OWN, inside_out, folded.source_parent, folded.target_parent)
    figures = map_figures((POINTS, FACES), (POINTS, FACES[:, ::-1]), folded, ~OUTWARD).figures
    assert figures["flipped"] == pytest.approx(25, abs=0.1)


@pytest.mark.parametrize("shift", [0, 1e7])
def test_nearest_points_are_found_on_any_shell_however_far_from_the_origin(shift):
    """Two sheets 0.01 apart, and a triangle without area between them."""
    points = np.r_[POINTS, POINTS + np.array([0, 0, 0.01]), [[0.5, 0.5, 0.005]]] + shift
    faces = np.r_[FACES, FACES + len(POINTS), [[len(points) - 1] * 3]]
    queries = np.random.default_rng(0).random((500, 3)) * [1, 1, 0.01]
    found, gaps = NearestPoints(Surface.of(points, faces)).to(queries + shift)
    assert np.array_equal(found.face >= len(FACES), queries[:, 2] > 0.005)
    assert gaps == pytest.approx(0.005 - abs(queries[:, 2] - 0.005), abs=1e-7)


def test_a_pinched_middle_frame_is_collapsed_and_a_moved_end_is_exact():
    pinched = POINTS.copy()
    pinched[:, 0] = np.interp(POINTS[:, 0], [0, 0.2, 1], [0, 0.02, 1])
    frames = np.array([POINTS * [1.1, 1, 1], pinched, 2 * POINTS[:, [1, 2, 0]] + 5])
    weights, still = np.array([0, 0.5, 1]), MeshSequence(POINTS[None], FACES)
    morph = Morph(MeshSequence(frames, FACES), Timeline(weights, weights, 0 * weights, 0 * weights, 24))
    figures = morph_figures((still, still), (Playback(0, 1, 24),) * 2, to_columns(COLUMN), morph)
    assert figures["collapsed"] == pytest.approx(20, abs=0.5)
    assert figures["target_end_error"] < 1e-4 < 1 < figures["source_end_error"]


def test_roughness_ignores_travel():
    travel = np.array([0, 1, 7])[:, None, None]
    assert roughness(POINTS + travel) == pytest.approx(0, abs=1e-9)
    assert roughness(POINTS * np.array([1, 1, 1.1])[:, None, None] + travel) == pytest.approx(10)
