"""Give the compatible mesh the target's own creases and rims, wherever it cuts across them in some pose."""

import numpy as np

from tasks.geometry.mesh import lengths
from tasks.geometry.substrate import Substrate
from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Ints
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.crossings import Crossings, worst_crossings
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.tuck import sticking_out

ROUNDS = 4
THIN_TIGHTENING = 0.7
LEAST_FACING = 0.1
RETRIES = 3


def follow_creases(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, most: int
) -> CompatibleMesh:
    """Split each edge where it is furthest from the target, as Douglas and Peucker (1973) do for curves.

    Two such splits on one crease are joined by an edge that lies on it.
    """
    substrate, stirred = target.fine, np.arange(len(mesh.source))
    for rounds_left in range(ROUNDS, 0, -1):
        count, rows = len(mesh.source), mesh.touching(stirred)
        if count >= most:
            break
        edges, _ = unique_edges(mesh.faces[rows[source.lying(mesh)[rows]]])
        found = worst_crossings(substrate, target.poses, mesh.on_target, edges)
        thinness = found.where.interpolate(substrate.surface.faces, target.thinness)
        errors = found.gap / (substrate.tolerance * (1 - THIN_TIGHTENING * thinness))
        over = np.flatnonzero(errors > 1)
        if len(over) == 0:
            break
        worst = over[np.argsort(-errors[over], kind="stable")[: (most - count) // min(rounds_left, 2)]]
        mesh = _split_without_folds(mesh, substrate, edges, found, worst)
        stirred = np.r_[edges[over, 0], count : len(mesh.source)]
    return mesh


def hug(mesh: CompatibleMesh, source: FineSurface, target: FineSurface, most: int) -> CompatibleMesh:
    """The same for the triangles that would stick out of the target, so that few need be tucked away."""
    stirred = np.arange(len(mesh.source))
    for rounds_left in range(ROUNDS, 0, -1):
        count, rows = len(mesh.source), mesh.touching(stirred)
        rows = rows[source.lying(mesh)[rows]]
        rows = rows[sticking_out(mesh.faces[rows], mesh.on_target, target.fine.surface, target.poses)]
        if count >= most or len(rows) == 0:
            break
        edges, edge_of = unique_edges(mesh.faces[rows])
        found = worst_crossings(target.fine, target.poses, mesh.on_target, edges)
        gaps = found.gap[edge_of]
        over = np.unique(edge_of[gaps > np.maximum(gaps.max(axis=1, keepdims=True) / 2, 1e-4)])
        need = found.gap[over] * lengths(np.diff(mesh.target[edges[over]], axis=1)[:, 0])
        worst = over[np.argsort(-need, kind="stable")[: (most - count) // min(rounds_left, 2)]]
        stirred = mesh.faces[rows, 0]
        mesh = _split_without_folds(mesh, target.fine, edges, found, worst)
        stirred = np.r_[stirred, count : len(mesh.source)]
    return mesh


def _split_without_folds(
    mesh: CompatibleMesh, substrate: Substrate, edges: Ints, found: Crossings, chosen: Ints
) -> CompatibleMesh:
    count = len(mesh.source)
    for _ in range(RETRIES + 1):
        where = found.where[chosen]
        grown = mesh.split_at(edges[chosen], found.share[chosen], substrate.surface.at(where), where)
        faces = grown.faces[grown.touching(np.arange(count, len(grown.source)))]
        folded = faces[substrate.fit_of(grown.on_target, faces).facing <= LEAST_FACING]
        if len(folded) == 0:
            break
        chosen = np.delete(chosen, folded.max(axis=1) - count)
    return grown
