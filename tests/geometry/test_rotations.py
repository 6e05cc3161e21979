import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tasks.geometry.mesh import unit
from tasks.geometry.rotations import best_rotation, nearest_rotation, perpendicular, rotation_about, swing

TURNS = Rotation.from_quat(np.random.default_rng(0).normal(size=(50, 4)))
DIRECTIONS = np.r_[unit(np.random.default_rng(1).normal(size=(47, 3))), np.eye(3)]


def test_rotation_about_an_axis_agrees_with_scipy():
    assert rotation_about(unit(TURNS.as_rotvec()), TURNS.magnitude()) == pytest.approx(TURNS.as_matrix())


def test_the_best_rotation_ignores_position_size_and_points_without_weight():
    fixed = 3 * DIRECTIONS @ TURNS.as_matrix()[0].T + 5
    fixed[0] = 100
    assert best_rotation(DIRECTIONS, fixed, np.arange(50.0)) == pytest.approx(TURNS.as_matrix()[0])


def test_the_nearest_rotation_is_never_a_reflection():
    assert nearest_rotation(TURNS.as_matrix() * [3, 2, -1]) == pytest.approx(TURNS.as_matrix())


@pytest.mark.parametrize("ends", [DIRECTIONS[::-1], DIRECTIONS, -DIRECTIONS], ids=["any", "same", "opposite"])
def test_a_swing_is_the_least_turn_between_two_directions(ends):
    turns = swing(DIRECTIONS, ends)
    assert np.einsum("nij,nj->ni", turns, DIRECTIONS) == pytest.approx(ends, abs=1e-6)
    assert np.linalg.det(turns) == pytest.approx(1)
    assert np.trace(turns, axis1=1, axis2=2) == pytest.approx(1 + 2 * (DIRECTIONS * ends).sum(1), abs=1e-6)


def test_perpendicular():
    assert np.linalg.norm(np.cross(perpendicular(DIRECTIONS), DIRECTIONS), axis=1) == pytest.approx(1)
