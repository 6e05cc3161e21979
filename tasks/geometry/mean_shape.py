"""The mean of a mesh's poses, taken over edge lengths and dihedral angles (after Winkler et al. 2010)."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import ScreenedSolver, averaging
from tasks.geometry.mesh import TINY, area_normals, lengths, unit
from tasks.geometry.rotations import rotation_about
from tasks.geometry.topology import half_edges, twins, weighted_rows
from tasks.model.arrays import Floats, Ints

ROUNDS = 3
ANCHORING = 1e-5
CRUMPLED = 0.3  # the `oddness` at which a pose counts half
X, Z = np.eye(3)[[0, 2]]


def mean_shape(poses: Floats, shares: Floats, faces: Ints, start: Floats) -> Floats:
    """For a closed mesh in the `poses` [F, n, 3]. The result stands about where the pose `start` does."""
    twin, (tail, head) = twins(faces), half_edges(faces)
    one = np.flatnonzero(twin > np.arange(len(twin)))
    other = twin[one]
    edges = poses[:, head[one]] - poses[:, tail[one]]
    normals = unit(np.stack([area_normals(pose, faces) for pose in poses]))
    a, b = normals[:, one // 3], normals[:, other // 3]
    folds, spans = np.arctan2((np.cross(a, b) * unit(edges)).sum(axis=2), (a * b).sum(axis=2)), lengths(edges)
    trust = shares[:, None] / (1 + (_oddness(folds, spans, np.c_[head, tail][one]) / CRUMPLED) ** 2)
    sides, folds = np.empty(len(twin)), np.average(folds, 0, trust)
    sides[one] = sides[other] = np.average(spans, 0, trust)

    flat = _laid_flat(sides.reshape(-1, 3))
    bearing = np.arctan2(flat[..., 1], flat[..., 0]).ravel()
    hinges = _about(Z, bearing[one]) @ _about(X, folds) @ _about(Z, np.pi - bearing[other])
    turns = _agreeing_turns(_face_frames(start, faces), np.c_[one, other] // 3, hinges)

    weights = 1 / (sides + sides.mean() / 10)
    difference = weighted_rows(np.c_[head, tail], weights[:, None] * [1, -1], len(start))
    wanted = weights[:, None] * (flat @ turns.transpose(0, 2, 1)).reshape(-1, 3)
    return start + _least_squares(difference).solve(difference.T @ (wanted - difference @ start), 1e-6)


def _oddness(folds: Floats, spans: Floats, edges: Ints) -> Floats:
    """[F, e] how far the surroundings of each edge are from their usual state."""
    logs = np.log(spans + TINY)
    odd = ((folds - np.median(folds, axis=0)) ** 2 + 4 * (logs - np.median(logs, axis=0)) ** 2).T
    ends = weighted_rows(edges, np.full(edges.shape, 0.5), edges.max() + 1)
    gathered = averaging(ends.T.tocsr())
    return (ends @ (gathered @ (ends @ (gathered @ odd)))).T


def _about(axis: Floats, angles: Floats) -> Floats:
    return rotation_about(np.tile(axis, (len(angles), 1)), angles)


def _least_squares(matrix: sp.csr_matrix) -> ScreenedSolver:
    return ScreenedSolver(matrix.T @ matrix)


def _laid_flat(sides: Floats) -> Floats:
    """Each triangle's edges [m, 3, 3] in the XY plane, with the first along X."""
    a, b, c = sides.T
    x = (a * a + c * c - b * b) / (2 * a + TINY)
    y, zero = np.sqrt((c * c - x * x).clip(TINY)), np.zeros(len(a))
    return np.stack([a, zero, zero, x - a, y, zero, -x, -y, zero], axis=1).reshape(-1, 3, 3)


def _face_frames(points: Floats, faces: Ints) -> Floats:
    x, z = unit(points[faces[:, 1]] - points[faces[:, 0]]), unit(area_normals(points, faces))
    return np.stack([x, np.cross(z, x), z], axis=2)


def _agreeing_turns(turns: Floats, pairs: Ints, hinges: Floats) -> Floats:
    """Rotations near these, with each pair's second its first times their hinge (Govindu 2004)."""
    difference = weighted_rows(pairs, np.tile([-1.0, 1.0], (len(pairs), 1)), len(turns))
    solver, turned = _least_squares(difference), np.zeros((len(turns), 3))
    for _ in range(ROUNDS):
        misfit = turns[pairs[:, 0]] @ hinges @ turns[pairs[:, 1]].transpose(0, 2, 1)
        sines = (misfit[:, [2, 0, 1], [1, 2, 0]] - misfit[:, [1, 2, 0], [2, 0, 1]]) / 2
        steps = solver.solve(difference.T @ sines - ANCHORING * turned, ANCHORING)
        turned += steps
        turns = rotation_about(unit(steps), lengths(steps)) @ turns
    return turns
