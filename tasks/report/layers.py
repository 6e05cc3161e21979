"""What the page paints on the meshes: the checker's coordinates, distortion and fit error."""

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import diagonal, face_areas, face_centres
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report.map_quality import NO_AREA, anisotropy, onto_map, settle


def map_layers(
    sequences: tuple[MeshSequence, MeshSequence], surface_map: SurfaceMap, target_vertices: Ints
) -> tuple[Floats, Floats, SurfacePoints]:
    """Distortion and fit error in frame 0: [N, 2] on the compatible mesh and [k, 2] at these target vertices.

    Also where those lie on the compatible mesh. The error is in % of the target's diagonal.
    """
    (source, target), faces, placed = sequences, surface_map.faces, surface_map.on_target
    real = Surface.of(first_pose(target), target.faces)
    on_source = surface_map.on_source.interpolate(source.faces, first_pose(source))
    laid, count = Surface.of(real.at(placed), faces), len(placed)

    areas = [face_areas(points, faces) for points in (on_source, laid.points)]
    shares = [side / side.sum() for side in areas]
    weights = (shares[0] + shares[1]) * (np.minimum(*shares) > NO_AREA)
    logs = weights * np.log(anisotropy(on_source, laid.points, faces))
    total, weight = (np.bincount(faces.ravel(), np.repeat(values, 3), count) for values in (logs, weights))

    # The vertices lie on the target, so the gap shows between them, and on parts that no vertex reaches.
    error, queries = np.zeros(count), real.points[target_vertices]
    centres = settle(real, placed.face[faces[:, 0]], face_centres(laid.points, faces))[1]
    np.maximum.at(error, faces.ravel(), np.repeat(centres, 3))
    found, gaps = settle(laid, onto_map(laid, placed, real.face_at(target_vertices), queries), queries)
    np.maximum.at(error, faces[found.face, found.bary.argmax(axis=1)], gaps)

    percent = 100 / diagonal(queries)
    heat = np.c_[np.exp(total / (weight + 1e-300)), percent * error]
    return heat, np.c_[found.interpolate(faces, heat[:, 0]), percent * gaps], found
