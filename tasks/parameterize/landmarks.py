"""Slide the merged map over the target until it joins the landmarks, which lie between its vertices."""

import numpy as np

from tasks.geometry.mesh import face_areas, lengths, vertex_areas
from tasks.geometry.nearest import Surface
from tasks.geometry.relax import relax
from tasks.geometry.spline import Spline, reach_for
from tasks.geometry.substrate import FACING_REACH, Substrate
from tasks.model.arrays import Floats, Ints
from tasks.model.markers import PointPairs
from tasks.model.surface import CoarseMap, SurfacePoints

STEP, MOST_STEPS, LAST_STEPS = 0.01, 12, 3  # a longer step could cut through an ear
MOVED = 0.001
SWEEPS, PULL = 8, 50_000.0
MOST_FOLDED, NEAR = 0.005, 0.03  # in areas and in sqrt(area)


def through_landmarks(
    coarse: CoarseMap, substrates: tuple[Substrate, Substrate], marked: PointPairs
) -> CoarseMap:
    """If fetching those that are far would fold the map, it joins only the near ones."""
    (faces, on_source, before, _), (source, target) = coarse, substrates
    shape, goals = source.surface.at(on_source), target.surface.at(marked.target)
    seats = Surface.of(shape, faces).nearest(
        source.surface.at(marked.source), source.facing(marked.source), FACING_REACH
    )

    def folded(where: SurfacePoints) -> float:
        areas = face_areas(shape, faces) + face_areas(target.surface.at(where), faces)
        return float(areas[target.fit_of(where, faces).facing <= 0].sum() / 2)

    near = lengths(goals - seats.interpolate(faces, target.surface.at(before))) < NEAR
    after = _slid(shape, faces, target, before, seats, goals)
    if not near.all() and folded(after) > folded(before) + MOST_FOLDED:
        after = _slid(shape, faces, target, before, seats[near], goals[near]) if near.any() else before
    return coarse._replace(on_target=after)


def _slid(
    shape: Floats, faces: Ints, target: Substrate, where: SurfacePoints, seats: SurfacePoints, goals: Floats
) -> SurfacePoints:
    start = images = target.surface.at(where)

    def misses() -> Floats:
        return goals - seats.interpolate(faces, images)

    spline = Spline(shape, faces, seats, reach_for(misses()))
    for left in range(min(int(lengths(misses()).max() / STEP), MOST_STEPS), -LAST_STEPS, -1):
        moved = images + spline.through(misses()) / (max(left, 0) + 1)
        where = target.surface.walk(where.face, moved, target.facing(where), FACING_REACH)
        images = target.surface.at(where)
    # What was carried along is evened out, and unfolded where it met a ridge.
    pull = PULL * vertex_areas(shape, faces)
    pull[faces[seats.face][seats.bary > 0.01]] = np.inf
    return relax(shape, faces, target, where, SWEEPS, pull, awake=lengths(images - start) > MOVED)
