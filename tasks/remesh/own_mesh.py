"""The target's own mesh within the compatible one, for results that have its shape throughout."""

from dataclasses import replace

import numpy as np

from tasks.geometry.mesh import diagonal, face_areas, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Ints
from tasks.model.proxy import Proxy
from tasks.model.sequence import MeshSequence
from tasks.model.surface import OwnMesh, SurfaceMap, SurfacePoints

FACING_REACH = 0.01  # of the diagonal


def own_mesh(surface: SurfaceMap, target: MeshSequence, source_faces: Ints, proxy: Proxy) -> OwnMesh:
    count, triangles = target.vertices.shape[1], np.arange(len(target.faces))
    corners = SurfacePoints.at_vertices(target.faces, count)
    if surface.handover:
        rows = np.flatnonzero(surface.handover.layer)[:count]
    else:
        rows = len(surface.on_source) + np.arange(count)
        surface = replace(
            surface,
            on_source=SurfacePoints.joined(
                surface.on_source, _on_source(surface, target, source_faces, proxy)
            ),
            on_target=SurfacePoints.joined(surface.on_target, corners),
        )
    alone = SurfaceMap(target.faces, surface.on_source[rows], corners, np.full(len(triangles), -1), triangles)
    return OwnMesh(surface, rows, alone)


def _on_source(surface: SurfaceMap, target: MeshSequence, source_faces: Ints, proxy: Proxy) -> SurfacePoints:
    """The map read backwards."""
    points = proxy.pose.astype(float)
    laid = surface.on_target.interpolate(target.faces, points)
    rows = np.flatnonzero(face_areas(laid, surface.faces) > 0)
    normals = vertex_normals(points, proxy.outward(target.faces))
    found = Surface.of(laid, surface.faces[rows]).nearest(points, normals, FACING_REACH * diagonal(points))
    rows, own = rows[found.face], surface.subdivision(0, source_faces)
    where = surface.on_source[surface.faces[rows, 0]]  # a loose part of the target is one point there
    within = surface.source_parent[rows] >= 0
    parts = np.searchsorted(own.rows, rows[within])
    where.face[within], where.bary[within] = (
        own.parent[parts],
        np.einsum("nc,ncj->nj", found.bary[within], own.bary[parts]),
    )
    return where
