"""Make landmarks meet in a flat domain, where the map can move far without leaving the surface."""

import numpy as np

from tasks.geometry.mesh import face_areas, lengths
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats
from tasks.model.markers import PointPairs
from tasks.model.segmentation import Piece
from tasks.model.surface import SurfacePoints
from tasks.parameterize.chart import Chart

STEPS = 24
# Two that are so much further apart in the domain than on the surface lie on either side of a cut.
DETOUR, SLACK = 3.0, 0.15


def steered(
    charts: tuple[Chart, Chart], pieces: tuple[Piece, Piece], marked: PointPairs, polygon: Floats
) -> Chart:
    """The target's chart, moved within its convex polygon until its landmarks lie on the source's.

    It flows in small steps with velocities by inverse distance (Shepard 1968). Those have no scale, so an
    ear, which is a speck here, moves as a whole.
    """
    goals, places = map(_in_domain, charts, pieces, marked)
    points, flat, piece = charts[1].points[:, :3], charts[1].flat, pieces[1]
    images = (
        charts[1].plane().nearest(np.c_[goals, np.zeros(len(goals))]).interpolate(charts[1].faces, points)
    )
    misses = lengths(images - marked.target.interpolate(piece.faces, piece.points))
    radius = np.sqrt(face_areas(piece.points, piece.faces).sum() / np.pi)
    near = lengths(goals - places) < DETOUR * misses / radius + SLACK
    places, step = places[near], (goals - places)[near] / STEPS
    outward = (np.roll(polygon, -1, axis=0) - polygon) @ [[0, -1], [1, 0]]
    outward /= lengths(outward)[:, None]
    for _ in range(STEPS):
        room = ((polygon * outward).sum(axis=1) - flat @ outward.T).min(axis=1).clip(0)
        weights = room[:, None] ** 2 / (lengths(flat[:, None] - places) ** 2 + 1e-24)
        flat, places = flat + weights @ step / (1 + weights.sum(axis=1, keepdims=True)), places + step
    return charts[1]._replace(flat=flat)


def _in_domain(chart: Chart, piece: Piece, where: SurfacePoints) -> Floats:
    start = np.zeros(len(piece.faces), np.int64)
    start[chart.origin] = np.arange(len(chart.faces))
    surface = Surface.of(chart.points[:, :3], chart.faces)
    return surface.walk(start[where.face], where.interpolate(piece.faces, piece.points)).interpolate(
        chart.faces, chart.flat
    )
