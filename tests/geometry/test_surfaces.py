"""Measures and operations on meshes, against cases that can be worked out by hand."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from tasks.geometry.decimate import decimate
from tasks.geometry.geodesic import distance_from, edge_graph, flood, saddle_levels
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, harmonic, laplacian
from tasks.geometry.mean_shape import mean_shape
from tasks.geometry.mesh import area_normals, face_areas, signed_volume, vertex_areas
from tasks.geometry.nearest import Surface
from tasks.geometry.subdivide import number_new_vertices, split_faces
from tasks.geometry.topology import border_loops, find_edges, half_edges, twins, unique_edges
from tests.creatures import bodies, measures

TETRAHEDRON = np.r_[np.zeros((1, 3)), np.eye(3)], np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
BAR = bodies.bar(60).sequence
POINTS, FACES = BAR.vertices[0].astype(float), BAR.faces


def sheet(size=9):
    """The unit square, wound anticlockwise about +Z."""
    y, x = np.mgrid[0 : 1 : size * 1j, 0 : 1 : size * 1j].reshape(2, -1)
    low = np.flatnonzero((x < 1) & (y < 1))[:, None]
    return np.c_[x, y, 0 * x], np.r_[low + np.array([0, 1, size + 1]), low + np.array([0, size + 1, size])]


def test_area_and_volume_of_a_tetrahedron():
    points, faces = TETRAHEDRON
    assert face_areas(points, faces) == pytest.approx([0.5, 0.5, 0.5, 3**0.5 / 2])
    assert vertex_areas(points, faces)[0] == pytest.approx(0.5)
    assert signed_volume(points + 7, faces) == pytest.approx(1 / 6)
    assert signed_volume(points, faces[:, ::-1]) == pytest.approx(-1 / 6)


def test_twins_run_against_each_other_and_mark_borders_and_fins():
    tail, head = half_edges(FACES)
    assert np.array_equal(tail[twins(FACES)], head)
    assert twins(np.array([[0, 1, 2], [1, 0, 3], [0, 1, 4]])).tolist() == [-2, -1, -1] * 3


@given(st.lists(st.permutations(range(6)).map(lambda order: order[:3]), min_size=1, max_size=12))
def test_the_edge_table_agrees_with_counting(triangles):
    faces = np.array(triangles)
    pairs = np.sort(np.transpose(half_edges(faces)))
    (edges, edge_of), twin = unique_edges(faces), twins(faces)
    assert np.array_equal(edges[edge_of.ravel()], pairs) and len(edges) == len(np.unique(pairs, axis=0))
    sharing = np.bincount(edge_of.ravel())[edge_of.ravel()]
    assert np.array_equal(twin.clip(max=0), np.select([sharing == 1, sharing > 2], [-1, -2]))
    assert all(twin[twin[k]] == k != twin[k] for k in np.flatnonzero(twin >= 0))
    assert find_edges(edges, np.r_[pairs[:, ::-1], [[0, 7]]]).tolist() == [*edge_of.ravel(), -1]


@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
def test_the_mean_of_a_straight_and_a_bent_bar_is_bent_in_between_at_full_length(share):
    straight, bent, wanted = (
        bodies.bar(turn).sequence.vertices[0].astype(float) for turn in (0, 120, 120 * share)
    )
    mean = mean_shape(np.array([straight, bent]), np.array([1 - share, share]), FACES, straight)
    assert pdist(mean[::40]) == pytest.approx(pdist(wanted[::40]), abs=0.04)


def test_a_border_runs_with_the_surface_on_its_left():
    points, faces = sheet()
    (loop,) = border_loops(faces)
    assert np.cross(points[loop], points[np.roll(loop, -1)]).sum(axis=0) / 2 == pytest.approx([0, 0, 1])


def test_distances_follow_edges_and_a_flood_stops_at_a_wall():
    points, faces = sheet()
    graph = edge_graph(points, faces)
    assert distance_from(graph, np.array([0]))[[8, 80]] == pytest.approx([1, 2**0.5])
    assert np.array_equal(flood(graph, points[:, 0] != 0.5, 0), points[:, 0] < 0.5)


def test_a_lesser_peak_persists_down_to_its_saddle():
    field, path = np.array([0.0, 5, 2, 3, 1]), sp.diags([1.0, 1.0], [-1, 1], (5, 5), format="csr")
    assert (field - saddle_levels(path, field))[[0, 2, 3, 4]].tolist() == [0, 0, 1, 0]


def test_linear_functions_are_harmonic():
    points, faces = sheet()
    border = np.isin(np.arange(len(points)), border_loops(faces)[0])
    filled = harmonic(laplacian(cotangent_weights(points, faces)), border, points * border[:, None])
    assert filled == pytest.approx(points, abs=1e-9)


def test_the_screened_solver_follows_changing_weights():
    matrix, rng = laplacian(cotangent_weights(*sheet())), np.random.default_rng(0)
    solver, right = ScreenedSolver(matrix), rng.normal(size=(81, 3))
    for stiffness in (1.0, 0.01):
        pull = rng.uniform(0.1, 1, 81)
        assert (stiffness * matrix + sp.diags(pull)) @ solver.solve(right, pull, stiffness) == pytest.approx(
            right
        )


@given(st.integers(0, 2**31), st.floats(0.05, 1))
def test_splitting_any_edges_leaves_the_surface_as_it_was(seed, share):
    edges, edge_of = unique_edges(FACES)
    chosen = np.flatnonzero(np.random.default_rng(seed).random(len(edges)) < share)
    points = np.r_[POINTS, POINTS[edges[chosen]].mean(axis=1)]
    faces, parent = split_faces(FACES, number_new_vertices(chosen, edge_of, len(POINTS)), points)
    assert measures.topology(faces) == measures.SPHERE
    summed = np.zeros((len(FACES), 3))
    np.add.at(summed, parent, area_normals(points, faces))
    assert np.allclose(summed, area_normals(POINTS, FACES), atol=1e-12)


def test_decimation_keeps_topology_volume_and_chosen_vertices():
    importance = np.where(np.arange(len(POINTS)) % 200 == 3, np.inf, 1)
    coarse = decimate(POINTS, FACES, 400, importance)
    assert len(coarse.kept) == pytest.approx(400, rel=0.1)
    assert measures.topology(coarse.faces) == measures.SPHERE
    assert signed_volume(POINTS[coarse.kept], coarse.faces) > 0.85 * signed_volume(POINTS, FACES)
    assert np.isin(np.flatnonzero(np.isinf(importance)), coarse.kept).all()
    assert np.array_equal(coarse.owner[coarse.kept], np.arange(len(coarse.kept)))


def test_nearest_points_agree_with_libigl():
    queries = POINTS + np.random.default_rng(0).normal(size=POINTS.shape) * 0.015
    surface = Surface.of(POINTS, FACES)
    gaps = np.linalg.norm(surface.at(surface.nearest(queries)) - queries, axis=1)
    assert gaps == pytest.approx(measures.distance_to(BAR, 0, queries), abs=1e-3)
