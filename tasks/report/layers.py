"""What the page paints on the meshes: the checker's coordinates, distortion and fit error."""

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import face_areas, face_centres, lengths, sum_by
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report.map_quality import NO_AREA, anisotropy
from tasks.report.rays import NearestPoints

FAINT = 0.05  # % of the diagonal: a smaller error hardly shows on the heat map


def map_layers(
    sequences: tuple[MeshSequence, MeshSequence], surface_map: SurfaceMap, target_vertices: Ints
) -> tuple[Floats, Floats, SurfacePoints]:
    """Distortion and fit error in frame 0: [N, 2] on the compatible mesh and [k, 2] at these target vertices.

    Also where those lie on the compatible mesh. The error is in % of the target's diagonal. Of two layers it
    is the source's that has one, as the target's is the target.
    """
    (source, target), faces, placed = sequences, surface_map.faces, surface_map.on_target
    real = NearestPoints(Surface.of(first_pose(target), target.faces))
    on_target, count, percent = real.surface.at(placed), len(placed), 100 / real.size
    if handover := surface_map.handover:  # what a layer folds away has no stretch of its own
        one, other = (carrier_on(surface_map, side, first_pose(sequences[side])) for side in (0, 1))
        distortion = handover.on_carrier.interpolate(handover.faces, _distortion(one, other, handover.faces))
    else:
        on_source = surface_map.on_source.interpolate(source.faces, first_pose(source))
        distortion = _distortion(on_source, on_target, faces)

    # The vertices lie on the target, so the gap shows between them, and on parts that no vertex reaches.
    exact = (surface_map.target_parent >= 0) & surface_map.layered
    laid, error, queries = faces[~exact], np.zeros(count), real.surface.points[target_vertices]
    centres = face_centres(on_target, laid)
    misses = lengths(real.surface.at(real.surface.walk(placed.face[laid[:, 0]], centres)) - centres)
    doubted = percent * misses > FAINT  # a walk is quicker, and can only overstate
    misses[doubted] = real.to(centres[doubted])[1]
    np.maximum.at(error, laid.ravel(), np.repeat(misses, 3))
    near_laid = NearestPoints(Surface.of(on_target, laid))
    found, gaps = near_laid.to(queries)
    np.maximum.at(error, found.nearest_vertex(laid), gaps)
    if surface_map.layered:
        rows, own = np.flatnonzero(exact), compact(faces[exact])[1]
        error[own] = near_laid.to(on_target[own])[1]
        found = NearestPoints(Surface.of(on_target, faces[rows])).to(queries)[0]
        found = SurfacePoints(rows[found.face], found.bary)

    heat = np.c_[distortion, percent * error]
    return heat, np.c_[found.interpolate(faces, heat[:, 0]), percent * gaps], found


def carrier_on(surface_map: SurfaceMap, side: int, points: Floats) -> Floats:
    """The vertices of the mesh that carries two layers, on these points of an input."""
    return surface_map.stations[side].carrier @ points


def _distortion(before: Floats, after: Floats, faces: Ints) -> Floats:
    """At each vertex, the geometric mean of its triangles' anisotropy."""
    shares = [areas / areas.sum() for areas in (face_areas(before, faces), face_areas(after, faces))]
    weights = (shares[0] + shares[1]) * (np.minimum(*shares) > NO_AREA)
    total, weight = sum_by(
        faces, np.c_[weights * np.log(anisotropy(before, after, faces)), weights], len(before)
    ).T
    return np.exp(total / (weight + 1e-300))
