"""Turn what is already known about the map into landmarks."""

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import diagonal, lengths
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.on_proxy import seats
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import InputError
from tasks.model.markers import Landmarks, Markers, PointPairs
from tasks.model.proxy import Proxy
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints

SAME_MESH_LANDMARKS = 400
OFF_SURFACE = 0.05  # of the diagonal


def find_landmarks(
    sequences: tuple[MeshSequence, MeshSequence], proxies: tuple[Proxy, Proxy], markers: Markers | None
) -> Landmarks | None:
    source, target = sequences
    if markers is not None:
        where = [_locate(source, markers.source, markers.rows), _locate(target, markers.target, markers.rows)]
    elif source.vertices.shape[1] == target.vertices.shape[1] and np.array_equal(source.faces, target.faces):
        spread = np.linspace(0, proxies[0].carrier.shape[0] - 1, SAME_MESH_LANDMARKS).astype(int)
        where = [
            SurfacePoints.at_vertices(source.faces, source.vertices.shape[1])[proxies[0].input_near(spread)]
        ] * 2
    else:
        return None
    near = [
        proxy.vertex_near(points.nearest_vertex(sequence.faces))
        for sequence, proxy, points in zip(sequences, proxies, where, strict=True)
    ]
    seated = PointPairs(*map(seats, proxies, (source.faces, target.faces), where))
    return Landmarks(where[0], where[1], np.stack(near, axis=1), markers is None, seated)


def _locate(sequence: MeshSequence, points: Floats, rows: Ints) -> SurfacePoints:
    surface = Surface.of(first_pose(sequence), sequence.faces)
    used = np.flatnonzero(np.diff(surface.starts))
    by_vertex = surface.walk(surface.face_at(used[nearest_rows(surface.points[used], points)]), points)
    by_face = surface.nearest(points)
    gaps = np.array([lengths(surface.at(found) - points) for found in (by_vertex, by_face)])
    far = gaps.min(axis=0) > OFF_SURFACE * diagonal(surface.points[used])
    if far.any():
        raise InputError(
            f"The marker in row {rows[far][0]} is not on the mesh. Give points as they lie in frame 0."
        )
    better = gaps[1] < gaps[0] - 1e-12
    return SurfacePoints(
        np.where(better, by_face.face, by_vertex.face),
        np.where(better[:, None], by_face.bary, by_vertex.bary),
    )
