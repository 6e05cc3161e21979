"""Carry the proxies' map to the real meshes."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import Surface
from tasks.geometry.substrate import FACING_REACH
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints
from tasks.remesh.carrier import Carrier
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.fine_surface import FineSurface

MOST_ROUNDS = 24
FINEST = 0.008  # on the target
SPACING = 1.2  # of the coarse mesh's, where that just meets its tolerance
SPACING_RANGE = (0.6, 3.0)


def lift_map(carrier: Carrier, source: FineSurface, target: FineSurface, most: int) -> CompatibleMesh:
    """The source's own mesh on the target, subdivided until it is as fine as the coarse map needs.

    Where a tusk grows from a small patch, that patch needs many more vertices than the source gave it.
    """
    flat, count = carrier.flat, len(source.points)

    def images(where: SurfacePoints) -> SurfacePoints:
        return target.lift(carrier.images(where))

    seats = carrier.locate(source.proxy.anchors)
    placed, identity = images(seats), sp.identity(count, format="csr")
    mesh = CompatibleMesh(
        source.faces,
        np.arange(len(source.faces)),
        identity,
        source.points,
        target.fine.surface.at(placed),
        placed,
    )
    if count >= most:
        return mesh

    spacing = _spacing(
        flat.surface, carrier.bent, carrier.target.fit_of(carrier.on_target, carrier.faces).shortcut
    )
    probes = np.arange(len(carrier.bent))
    holders = source.lift(carrier.on_source).nearest_vertex(source.fine.surface.faces)
    for _ in range(MOST_ROUNDS):
        live = np.flatnonzero(source.proxy.body[mesh.parent])
        cast = Surface.of(flat.surface.at(seats), mesh.faces[live])
        wanted = np.full(len(live), np.inf)
        held = cast.walk(
            cast.face_at(holders), flat.surface.points[probes], flat.normals[probes], FACING_REACH
        )
        np.minimum.at(wanted, held.face, spacing[probes])
        errors = np.zeros(len(mesh.faces))
        holding = live[held.face]
        errors[holding] = _sides(mesh.source, mesh.faces[holding]).max(axis=1) / wanted[held.face]
        splits = mesh.choose_splits(errors, mesh.source, (most - len(mesh.source)) // 3)
        if len(splits.chosen) == 0:
            break
        unsettled = errors[holding] > 1
        probes, holders = probes[unsettled], held.nearest_vertex(cast.faces)[unsettled]
        middle, _ = flat.midpoints(seats, splits.ends)
        placed, seats = images(middle), SurfacePoints.joined(seats, middle)
        mesh = mesh.split(splits, target.fine.surface.at(placed), placed)
    return mesh


def _sides(points: Floats, faces: Ints) -> Floats:
    corners = points.take(faces, 0)
    return lengths(corners - corners[:, [1, 2, 0]])


def _spacing(flat: Surface, bent: Floats, shortcuts: Floats) -> Floats:
    """The longest edge that the mesh should have at each coarse vertex. Sag goes with its square."""
    share = (SPACING / np.sqrt(shortcuts + 1e-9)).clip(*SPACING_RANGE)
    share = np.maximum(share, FINEST / (_sides(bent, flat.faces).max(axis=1) + 1e-9))
    longest = _sides(flat.points, flat.faces).max(axis=1) * share
    corners = flat.faces.ravel()
    return np.exp(np.bincount(corners, np.repeat(np.log(longest + 1e-6), 3)) / np.bincount(corners))
