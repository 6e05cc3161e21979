"""Bend one surface onto another by nearest points in both directions."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import lengths, sum_by, vertex_areas, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

NORMAL_REACH = 0.06  # opposite normals count as twice this distance
OUTLIER_SCALE = 0.5
SEARCH_EVERY = 3  # rounds; in between, a match only moves to a better neighbour


class Shape(NamedTuple):
    """A surface of about unit area."""

    points: Floats  # [n, 3]
    faces: Ints
    tags: Floats  # [n, d] extra coordinates that keep unlike parts apart
    emphasis: Floats  # [n] how much each vertex counts, for its area


class Pins(NamedTuple):
    """Vertices of the moving surface, and where they must go."""

    vertices: Ints
    goals: Floats
    weights: Floats  # as an area


class SurfaceFit(NamedTuple):
    points: Floats  # the moving surface, fitted
    forward: SurfacePoints  # its vertices on the fixed surface
    backward: SurfacePoints  # the fixed surface's vertices on it
    residual: float  # mean distance both ways, with disagreeing normals counted in


def register(moving: Shape, fixed: Shape, stiffnesses: Floats, pins: Pins | None = None) -> SurfaceFit:
    """Minimise stiffness * ‖∇(y - x)‖² + Σ area * ‖y - nearest‖², once for each stiffness."""
    points, count = moving.points, len(moving.points)
    areas, goal_areas = (vertex_areas(s.points, s.faces) * s.emphasis for s in (moving, fixed))
    links, goal_links = (cotangent_weights(s.points, s.faces) for s in (moving, fixed))
    solver, goal_normals = ScreenedSolver(laplacian(links)), vertex_normals(fixed.points, fixed.faces)
    goal_keys = np.hstack([fixed.points, NORMAL_REACH * goal_normals, fixed.tags])
    pins = pins or Pins(np.arange(0), np.zeros((0, 3)), np.zeros(0))

    for step in range(len(stiffnesses) + 1):
        normals = vertex_normals(points, moving.faces)
        keys = np.hstack([points, NORMAL_REACH * normals, moving.tags])
        if step % SEARCH_EVERY == 0:
            ahead, behind = nearest_rows(goal_keys, keys), nearest_rows(keys, goal_keys)
        misfit = _descend(goal_links.indptr, goal_links.indices, goal_keys, keys, ahead)
        goal_misfit = _descend(links.indptr, links.indices, keys, goal_keys, behind)
        if step == len(stiffnesses):
            break
        # The softer the surface, the less it may reach for what is far: a tusk would pull out a spike.
        doubt = OUTLIER_SCALE**2 * stiffnesses[step] ** 0.5
        drawn = np.concatenate([np.arange(count), behind, pins.vertices])
        goals = np.concatenate([fixed.points.take(ahead, 0), fixed.points, pins.goals])
        weights = np.concatenate(
            [
                areas / (1 + misfit / doubt) ** 2,
                goal_areas / (1 + goal_misfit / doubt) ** 2,
                pins.weights,
            ]
        )
        force = sum_by(drawn, weights[:, None] * (goals - moving.points.take(drawn, 0)), count)
        points = moving.points + solver.solve(force, np.bincount(drawn, weights), stiffnesses[step])

    surface, goal = Surface.of(points, moving.faces), Surface.of(fixed.points, fixed.faces)
    forward, residual = _land(goal, ahead, points, normals, areas)
    backward, goal_residual = _land(surface, behind, fixed.points, goal_normals, goal_areas)
    return SurfaceFit(points, forward, backward, (residual + goal_residual) / 2)


def _land(
    surface: Surface, near: Ints, points: Floats, normals: Floats, areas: Floats
) -> tuple[SurfacePoints, float]:
    where = surface.walk(surface.face_at(near), points, normals, 2 * NORMAL_REACH)
    turned = NORMAL_REACH * lengths(normals - surface.normals[where.face]) / 2
    return where, float(np.average(np.hypot(lengths(surface.at(where) - points), turned), weights=areas))


@kernel
def _descend(starts: Ints, neighbours: Ints, keys: Floats, wanted: Floats, match: Ints) -> Floats:
    """Move each match to nearer neighbours for as long as there is one. Returns the squared distances."""
    best = np.full(len(match), np.inf)
    for i in range(len(match)):
        centre = -1
        while centre != match[i]:
            centre = match[i]
            for slot in range(starts[centre] - 1, starts[centre + 1]):
                trial = centre if slot < starts[centre] else neighbours[slot]
                distance = 0.0
                for k in range(keys.shape[1]):
                    distance += (keys[trial, k] - wanted[i, k]) ** 2
                if distance < best[i]:
                    best[i], match[i] = distance, trial
    return best
