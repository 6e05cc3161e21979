"""Bend one surface onto another by nearest points in both directions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import lengths, sum_by, vertex_areas, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

NORMAL_REACH = 0.04  # opposite normals count as twice this distance
OUTLIER_DISTANCE = 0.06


class Shape(NamedTuple):
    """A surface of about unit area. `tags` [n, d] are extra coordinates that keep unlike parts apart."""

    points: Floats
    faces: Ints
    tags: Floats


class Pins(NamedTuple):
    """Vertices of the moving surface, and where they must go."""

    vertices: Ints
    goals: Floats
    weights: Floats  # as an area


class Registration(NamedTuple):
    points: Floats  # the moving surface, fitted
    forward: SurfacePoints  # its vertices on the fixed surface
    backward: SurfacePoints  # the fixed surface's vertices on it
    residual: float  # mean distance both ways, with disagreeing normals counted in


def register(
    moving: Shape, fixed: Shape, stiffnesses: Iterable[float], pins: Pins | None = None, memory: float = 0.0
) -> Registration:
    """Minimise stiffness * ‖∇(y - x)‖² + Σ area * ‖y - nearest‖², once for each stiffness.

    After each round the rest shape x moves by the share `memory` toward the fit, as a soft material creeps.
    """
    points = rest = moving.points
    areas, goal_areas = vertex_areas(points, moving.faces), vertex_areas(fixed.points, fixed.faces)
    stiff = laplacian(cotangent_weights(points, moving.faces))
    solver, count = ScreenedSolver(stiff), len(points)
    surface, goal = Surface.of(points, moving.faces), Surface.of(fixed.points, fixed.faces)
    goal_normals = vertex_normals(fixed.points, fixed.faces)
    goal_keys = np.c_[fixed.points, NORMAL_REACH * goal_normals, fixed.tags]
    pinned, pinned_to = np.zeros(count), np.zeros((count, 3))
    if pins is not None:
        pinned = np.bincount(pins.vertices, pins.weights, count)
        pinned_to = sum_by(pins.vertices, pins.weights[:, None] * pins.goals, count)

    for step, stiffness in enumerate([*stiffnesses, None]):
        surface, normals = surface.moved(points), vertex_normals(points, moving.faces)
        # Between searches of the whole surface, a walk from the last match is enough.
        if step % 3 == 0:
            keys = np.c_[points, NORMAL_REACH * normals, moving.tags]
            ahead, behind = (
                goal.face_at(nearest_rows(goal_keys, keys)),
                surface.face_at(nearest_rows(keys, goal_keys)),
            )
        forward = goal.walk(ahead, points, normals, 2 * NORMAL_REACH)
        backward = surface.walk(behind, fixed.points, goal_normals, 2 * NORMAL_REACH)
        ahead, behind = forward.face, backward.face
        push, pull = goal.at(forward) - points, fixed.points - surface.at(backward)
        misfit = _misfit(push, normals, goal.normals[ahead])
        goal_misfit = _misfit(pull, goal_normals, surface.normals[behind])
        if stiffness is None:
            break
        own = areas / (1 + (misfit / OUTLIER_DISTANCE) ** 2)
        shares = backward.bary * (goal_areas / (1 + (goal_misfit / OUTLIER_DISTANCE) ** 2))[:, None]
        spread = sp.csc_matrix(
            (shares.ravel(), moving.faces[behind].ravel(), np.arange(0, shares.size + 1, 3)),
            (count, len(shares)),
        )
        weight = own + spread @ np.ones(len(shares))
        force = weight[:, None] * (points - rest) + own[:, None] * push + spread @ pull
        points = rest + solver.solve(force + pinned_to - pinned[:, None] * rest, weight + pinned, stiffness)
        rest = rest + memory * (points - rest)
    residual = (areas @ misfit / areas.sum() + goal_areas @ goal_misfit / goal_areas.sum()) / 2
    return Registration(points, forward, backward, float(residual))


def _misfit(gaps: Floats, normals: Floats, other_normals: Floats) -> Floats:
    return np.hypot(lengths(gaps), NORMAL_REACH * lengths(normals - other_normals) / 2)
