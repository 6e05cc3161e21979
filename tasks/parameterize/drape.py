"""Carry the proxies' map to the real meshes, and refine until the target is met."""

import numpy as np

from tasks.geometry.mesh import face_centres, lengths, unit, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.proxy import Proxy
from tasks.model.surface import SurfacePoints
from tasks.parameterize.relax import relax
from tasks.parameterize.sheet import Sheet, worst_by_face

FACING_REACH = 0.01
SAMPLING_ROUNDS = 12
FITTING_ROUNDS = 5
SWEEPS = 4
MOST_PROBES = 30_000
LEAST_FACING = 0.2


class Body:
    """The welded, outward-facing main surface of an input in one frame, in units of its size."""

    def __init__(self, vertices: Floats, faces: Ints, proxy: Proxy) -> None:
        self.proxy, self.points = proxy, vertices.astype(float) / proxy.size
        self.all_faces = proxy.welded[proxy.outward(faces)]
        self.face_numbers = np.flatnonzero(proxy.body)
        self.surface = Surface.of(self.points, self.all_faces[proxy.body])
        self.vertices = np.flatnonzero(np.diff(self.surface.starts))
        self.normals = vertex_normals(self.points, self.surface.faces)
        self.coarse = Surface.of(proxy.carrier @ self.points, proxy.faces)
        self._coarse_normals = vertex_normals(self.coarse.points, proxy.faces)
        self._seats = self.surface.face_at(proxy.welded[proxy.input_near(np.arange(len(self.coarse.points)))])

    def lift(self, where: SurfacePoints) -> SurfacePoints:
        """Points of the proxy, moved to the real surface."""
        faces, points = self.coarse.faces, self.coarse.at(where)
        normals = unit(where.interpolate(faces, self._coarse_normals))
        if self.proxy.wrapped:
            return self.surface.nearest(points, normals, FACING_REACH)
        return self.surface.walk(
            self._seats[faces[where.face, where.bary.argmax(axis=1)]], points, normals, FACING_REACH
        )


def sample_map(coarse: Sheet, source: Body, target: Body, tolerance: float, most: int) -> Sheet:
    """The source's own mesh on the target, subdivided wherever the coarse map bends within a triangle."""
    flat, bent = Surface.of(coarse.source, coarse.faces), Surface.of(coarse.target, coarse.faces)

    def images(where: SurfacePoints) -> tuple[Floats, SurfacePoints]:
        start = coarse.on_target.face[coarse.faces[where.face, where.bary.argmax(axis=1)]]
        lifted = target.lift(target.coarse.walk(start, bent.at(where)))
        return target.surface.at(lifted), lifted

    shadow = source.coarse.at(source.proxy.anchors)
    where = flat.walk(flat.face_at(source.proxy.vertex_near(np.arange(len(shadow)))), shadow)
    sheet, seat = Sheet.of(source.all_faces, source.points, *images(where)), where.face
    if source.proxy.wrapped:
        probes = np.arange(0)
    else:
        probes = np.arange(len(coarse.source))
    near = source.vertices[nearest_rows(shadow[source.vertices], coarse.source[probes])]
    for _ in range(SAMPLING_ROUNDS):
        live = np.flatnonzero(source.proxy.body[sheet.parent])
        faces = sheet.faces[live]
        cast, draped = Surface.of(sheet.mix @ shadow, faces), Surface.of(sheet.target, faces)
        holder = cast.walk(cast.face_at(near), coarse.source[probes])
        near, goals = faces[holder.face, 0], coarse.target[probes]
        gaps = lengths(draped.at(draped.walk(holder.face, goals)) - goals)
        errors = worst_by_face(live[holder.face], gaps / (2 * tolerance + 0.003), len(sheet.faces))
        probes, near = probes[gaps > tolerance], near[gaps > tolerance]
        edges, edge_of = unique_edges(sheet.faces)
        long = (
            lengths(sheet.target[edges[:, 0]] - sheet.target[edges[:, 1]])[edge_of[live]].max(axis=1) / 0.04
        )
        errors[live] = np.maximum(errors[live], long)
        chosen = sheet.edges_to_split(edges, edge_of, errors, (most - len(sheet.source)) // 3, 2 * tolerance)
        if len(chosen) == 0:
            break
        where = flat.walk(seat[edges[chosen, 0]], cast.points[edges[chosen]].mean(axis=1))
        sheet, seat = sheet.split(edges, edge_of, chosen, *images(where)), np.r_[seat, where.face]
    return sheet


def settle(sheet: Sheet, live_parents: Mask, target: Body, held: Mask, tolerance: float, most: int) -> Sheet:
    """Relax the sheet on the real target, and split the triangles that cut a corner of it or miss a part."""
    surface = target.surface
    probes = target.vertices[:: len(target.vertices) // MOST_PROBES + 1]
    goals, goal_normals, near = surface.points[probes], target.normals[probes], None
    awake = np.ones(len(sheet.source), bool)
    for rounds_left in range(FITTING_ROUNDS, -1, -1):
        live = np.flatnonzero(live_parents[sheet.parent])
        faces = sheet.faces[live]
        pull = np.zeros(len(sheet.source))
        pull[np.flatnonzero(held)] = np.inf
        sheet = relax(sheet, faces, surface, target.normals, SWEEPS, pull, sheet.target, awake)
        if not rounds_left or len(sheet.source) >= most:
            break
        draped, centres = Surface.of(sheet.target, faces), face_centres(sheet.target, faces)
        below = surface.walk(sheet.on_target.face[faces[:, 0]], centres)
        misses = lengths(surface.at(below) - centres) / tolerance
        askew = (draped.normals * surface.normals[below.face]).sum(axis=1) < LEAST_FACING
        cover = (
            draped.nearest(goals, goal_normals, FACING_REACH)
            if near is None
            else draped.walk(draped.face_at(near), goals, goal_normals, FACING_REACH)
        )
        near = faces[cover.face, cover.bary.argmax(axis=1)]
        gaps = lengths(draped.at(cover) - goals) / tolerance
        errors = np.zeros(len(sheet.faces))
        errors[live] = np.maximum(
            np.maximum(misses, 1.5 * askew), worst_by_face(cover.face, gaps / 1.5, len(faces))
        )
        edges, edge_of = unique_edges(sheet.faces)
        chosen = sheet.edges_to_split(
            edges, edge_of, errors, (most - len(sheet.source)) // min(rounds_left, 2), 2 * tolerance
        )
        ends = edges[chosen]
        normals = unit(
            sheet.on_target[ends.ravel()]
            .interpolate(surface.faces, target.normals)
            .reshape(-1, 2, 3)
            .sum(axis=1)
        )
        placed = surface.walk(
            sheet.on_target.face[ends[:, 0]], sheet.target[ends].mean(axis=1), normals, FACING_REACH
        )
        awake = np.zeros(len(sheet.source) + len(chosen), bool)
        awake[faces[askew]] = awake[len(sheet.source) :] = True
        sheet = sheet.split(edges, edge_of, chosen, surface.at(placed), placed)
    return sheet
